-- Lua's standard library for scripts. Each game gets its own copy of every table, and its own random generator.
local check = require "bullet3d.defold.check"
local compat = require "bullet3d.compat"
local hash = require "bullet3d.defold.hash"
local url = require "bullet3d.defold.url"

local standard_library = {}

-- A name that the interpreter lacks stays undefined.
local GLOBAL_NAMES = {
    "_VERSION", "assert", "bit", "collectgarbage", "coroutine", "debug", "error", "gcinfo", "getfenv", "getmetatable",
    "io", "ipairs", "jit", "math", "newproxy", "next", "os", "pairs", "pcall", "rawequal", "rawget", "rawlen", "rawset",
    "select", "setfenv", "setmetatable", "string", "table", "tonumber", "tostring", "unpack", "utf8", "xpcall",
}

---Returns a shallow copy of `value` if it is a table, and otherwise `value`.
---@generic T
---@param value T
---@return T
function standard_library.copy_table(value)
    if type(value) ~= "table" then
        return value
    end
    local copy = {}
    for key, item in pairs(value) do
        copy[key] = item
    end
    return copy
end

local SPLITMIX_INCREMENT = compat.to_int64("9e3779b97f4a7c15")
local SPLITMIX_MULTIPLIERS = { compat.to_int64("bf58476d1ce4e5b9"), compat.to_int64("94d049bb133111eb") }

-- SplitMix64. Defold also replaces Lua's generator with its own.
local function add_random_functions(library)
    local state = compat.to_int64(0)

    function library.randomseed(seed)
        seed = check.expect_type("math.randomseed", "the seed", "number", tonumber(seed) or seed)
        state = hash.decode_int64(compat.string_pack("<d", seed))
    end

    function library.random(low, high)
        state = state + SPLITMIX_INCREMENT
        local bits = compat.bxor(state, compat.rshift(state, 30)) * SPLITMIX_MULTIPLIERS[1]
        bits = compat.bxor(bits, compat.rshift(bits, 27)) * SPLITMIX_MULTIPLIERS[2]
        local fraction = compat.rshift(compat.bxor(bits, compat.rshift(bits, 31)), 11) / 2 ^ 53
        if not low then
            return fraction
        elseif not high then
            low, high = 1, low
        end
        low, high = low < 0 and math.ceil(low) or math.floor(low), high < 0 and math.ceil(high) or math.floor(high)
        if low > high then
            check.fail("math.random: the interval from %s to %s is empty", low, high)
        end
        return low + math.floor(fraction * (high - low + 1.0))
    end
end

-- Hashes and URLs are tables here, and userdata in Defold.
local function get_script_type(value)
    local type_name = type(value)
    return type_name == "table" and (hash.is_hash(value) or url.is_url(value)) and "userdata" or type_name
end

local function compare_keys(a, b)
    if type(a) == "number" and type(b) == "number" then
        return a < b
    end
    return type(a) .. tostring(a) < type(b) .. tostring(b)
end

-- `ancestors` is the set of tables that are being formatted.
local function format_pretty(value, to_string, indent, ancestors)
    if get_script_type(value) ~= "table" or ancestors[value] then
        return type(value) == "string" and indent ~= "" and ("%q"):format(value) or to_string(value)
    end
    local keys, lines = {}, {}
    for key in pairs(value) do
        keys[#keys + 1] = key
    end
    table.sort(keys, compare_keys)
    ancestors[value] = true
    for i, key in ipairs(keys) do
        local text = format_pretty(value[key], to_string, indent .. "  ", ancestors)
        lines[i] = ("%s  %s = %s"):format(indent, to_string(key), text)
    end
    ancestors[value] = nil
    return lines[1] and "{\n" .. table.concat(lines, ",\n") .. "\n" .. indent .. "}" or "{}"
end

local function add_print_functions(globals)
    local to_string = globals.tostring

    local function join_values(format_value, separator, ...)
        local texts = compat.pack(...)
        for i = 1, texts.n do
            texts[i] = format_value(texts[i], to_string, "", {})
        end
        return table.concat(texts, separator)
    end

    function globals.print(...)
        print(join_values(to_string, "\t", ...))
    end

    function globals.pprint(...)
        globals.print(join_values(format_pretty, ",\n", ...))
    end
end

-- These are LuaJIT's functions, with `globals` in place of the interpreter's global table.
local function add_luajit_loaders(globals)
    local loaded, setfenv = globals.package.loaded, globals.setfenv

    function globals.loadfile(path, mode, environment)
        return loadfile(path, mode, environment or globals)
    end

    function globals.dofile(path)
        return assert(loadfile(path, nil, globals))()
    end

    function globals.module(name, ...)
        local module = globals
        for key in name:gmatch("[^.]+") do
            module[key] = rawget(module, key) or {}
            module = module[key]
        end
        loaded[name], module._M, module._NAME, module._PACKAGE = module, module, name, name:match("^(.*%.)") or ""
        setfenv(2, module)
        for i = 1, select("#", ...) do
            select(i, ...)(module)
        end
    end

    function globals.package.seeall(module)
        setmetatable(module, { __index = globals })
    end

    for _, name in ipairs { "ffi", "jit.util", "string.buffer", "table.clear", "table.new" } do
        globals.package.preload[name] = function() return require(name) end
    end
end

---Returns a new table of globals, without `require`.
---@return table
function standard_library.create_globals()
    local globals = { type = get_script_type, package = { loaded = {}, preload = {} } }
    for _, name in ipairs(GLOBAL_NAMES) do
        globals[name] = standard_library.copy_table(rawget(_G, name))
    end
    if compat.is_luajit then
        add_luajit_loaders(globals)
    else
        require("bullet3d.defold.api.lua51").add_emulation(globals)
    end
    for name, value in pairs(globals) do
        globals.package.loaded[name] = type(value) == "table" and value or nil
    end
    add_random_functions(globals.math)
    add_print_functions(globals)

    function globals.load(chunk, name, _, environment)
        return load(chunk, name, "t", environment or globals)
    end

    globals._G, globals.loadstring = globals, globals.load
    return globals
end

---On LuaJIT, makes `library` the method table of strings, so that a function that a script adds to `string` is a
---method as in Defold. Returns the previous table, which the caller must restore with another call.
---@param library table?
---@return table?
function standard_library.swap_string_methods(library)
    if compat.is_luajit then
        local metatable = getmetatable("")
        local previous = metatable.__index
        metatable.__index = library
        return previous
    end
end

return standard_library
