-- The differences between Lua 5.4, Lua 5.5 and LuaJIT 2.1 that the library's Lua code meets. Each function behaves as
-- its counterpart in Lua 5.4. No global is changed.
--
-- luacheck: std max, ignore jit
---@diagnostic disable: deprecated, undefined-field

---A 64-bit integer. On LuaJIT it is a number if a double holds it exactly, and an `int64_t` cdata otherwise.
---@alias bullet3d.int64 integer

---@class bullet3d.compat
---@field to_int64 fun(value: number|string): bullet3d.int64 From a number or hex digits. `+` and `*` on it wrap.
---@field format_int64 fun(value: bullet3d.int64): string 16 hexadecimal digits.
---@field band fun(a: bullet3d.int64, b: bullet3d.int64): bullet3d.int64
---@field bor fun(a: bullet3d.int64, b: bullet3d.int64): bullet3d.int64
---@field bxor fun(a: bullet3d.int64, b: bullet3d.int64): bullet3d.int64
---@field bnot fun(a: bullet3d.int64): bullet3d.int64
---@field lshift fun(a: bullet3d.int64, count: integer): bullet3d.int64 `count` is from 0 to 63.
---@field rshift fun(a: bullet3d.int64, count: integer): bullet3d.int64 A logical shift. `count` is from 0 to 63.
---@field string_pack fun(format: string, ...): string
---@field string_unpack fun(format: string, bytes: string, position?: integer): ...
---@field utf8 utf8lib
---@field compile_vmath_fields fun(vmath: table) Lets LuaJIT compile access to the fields of vmath values.
local compat = {}

local jit = package.loaded.jit
compat.is_luajit = jit ~= nil

compat.unpack = table.unpack or unpack

---@type fun(...): table
compat.pack = table.pack or function(...)
    return { n = select("#", ...), ... }
end

-- LuaJIT ignores `__len` on a table, unless it was built with the Lua 5.2 extensions, which include `rawlen`.
---@type fun(value: table|string): integer
compat.rawlen = rawlen or function(value)
    return #value
end

---@type fun(y: number, x: number): number
compat.atan2 = math.atan2 or math.atan

---Converts a number with an integral value in the range of a 64-bit integer. Returns nil for any other value.
---@param value any
---@return integer?
function compat.to_integer(value)
    if type(value) ~= "number" then
        return nil
    elseif math.tointeger then
        return math.tointeger(value)
    end
    return value % 1 == 0 and value >= -2 ^ 63 and value < 2 ^ 63 and value + 0 or nil
end

---Whether `value` has the integer subtype or, on LuaJIT, which has none, an integral value.
---@param value any
---@return boolean
function compat.is_integer(value)
    if math.type then
        return math.type(value) == "integer"
    end
    return compat.to_integer(value) ~= nil
end

if not compat.is_luajit then
    compat.string_pack, compat.string_unpack, compat.utf8 = string.pack, string.unpack, utf8

    -- LuaJIT cannot parse these operators.
    compat.band, compat.bor, compat.bxor, compat.bnot, compat.lshift, compat.rshift = assert(load [[
        return function(a, b) return a & b end, function(a, b) return a | b end, function(a, b) return a ~ b end,
            function(a) return ~a end, function(a, n) return a << n end, function(a, n) return a >> n end
    ]])()

    function compat.to_int64(value)
        return type(value) == "string" and tonumber(value, 16) or compat.bor(value --[[@as integer]], 0)
    end

    function compat.format_int64(value)
        return ("%016x"):format(value)
    end

    function compat.compile_vmath_fields() end

    return compat
end

local bit = require "bit"
local ffi = require "ffi"
local int64_t, float_pointer = ffi.typeof "int64_t", ffi.typeof "float *"

-- Returns the cdata `bits` as a number if the conversion is exact.
local function normalize_int64(bits)
    local number = tonumber(bits)
    return number < 2 ^ 63 and int64_t(number) == bits and number or bits
end

function compat.to_int64(value)
    if type(value) ~= "string" then
        return int64_t(value)
    end
    return int64_t(tonumber("0" .. value:sub(1, -9), 16)) * 2 ^ 32 + tonumber(value:sub(-8), 16)
end

function compat.format_int64(value) return bit.tohex(int64_t(value), 16) end
function compat.band(a, b) return normalize_int64(bit.band(int64_t(a), int64_t(b))) end
function compat.bor(a, b) return normalize_int64(bit.bor(int64_t(a), int64_t(b))) end
function compat.bxor(a, b) return normalize_int64(bit.bxor(int64_t(a), int64_t(b))) end
function compat.bnot(a) return normalize_int64(bit.bnot(int64_t(a))) end
function compat.lshift(a, count) return normalize_int64(bit.lshift(int64_t(a), count)) end
function compat.rshift(a, count) return normalize_int64(bit.rshift(int64_t(a), count)) end

-- A C metamethod aborts a trace, so one `v.x` would keep the caller's whole loop in the interpreter. These Lua
-- metamethods compile to a load or a store, and pass every invalid access to the C ones, which raise the error.
local function replace_field_metamethods(metatable, offsets)
    local get_field, set_field = metatable.__index, metatable.__newindex
    local cast, get_metatable, type = ffi.cast, debug.getmetatable, type
    function metatable.__index(value, key)
        local offset = offsets[key]
        if offset and get_metatable(value) == metatable then
            return cast(float_pointer, value)[offset]
        end
        return get_field(value, key)
    end
    function metatable.__newindex(value, key, number)
        local offset = offsets[key]
        if offset and type(number) == "number" and get_metatable(value) == metatable then
            cast(float_pointer, value)[offset] = number
        else
            return set_field(value, key, number)
        end
    end
end

function compat.compile_vmath_fields(vmath)
    -- Without the compiler, the FFI is slower than a C call.
    if jit.status() then
        replace_field_metamethods(debug.getmetatable(vmath.vector3()), { x = 0, y = 1, z = 2 })
        replace_field_metamethods(debug.getmetatable(vmath.vector4()), { x = 0, y = 1, z = 2, w = 3 })
        replace_field_metamethods(debug.getmetatable(vmath.quat()), { x = 0, y = 1, z = 2, w = 3 })
    end
end

-- These come from the compat53 rock. They load on first use, so a game that only simulates does not need that rock.
function compat.string_pack(...) return require("compat53.string").pack(...) end
function compat.string_unpack(...) return require("compat53.string").unpack(...) end
compat.utf8 = setmetatable({}, { __index = function(_, name) return require("compat53.utf8")[name] end })

return compat
