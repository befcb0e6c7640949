-- Emulates the Lua 5.1 library on Lua 5.4 and 5.5. LuaJIT, which Defold itself uses, does not load this file.
local bit = require "bullet3d.defold.api.bit_emulation"
local compat = require "bullet3d.compat"

local lua51 = {}

local function is_float(value)
    return type(value) == "number" and not compat.is_integer(value)
end

-- Lua 5.1 has one number type, which prints without ".0".
local function to_string(value)
    return is_float(value) and ("%.14g"):format(value) or tostring(value)
end

-- Where Lua 5.1 needs an integer, it truncates.
local function format_string(pattern, ...)
    local values, index = compat.pack(...), 0
    for conversion in tostring(pattern):gmatch("%%[-+ #%d.]*(.)") do
        index = index + (conversion == "%" and 0 or 1)
        if conversion:find("[cdioxX]") and is_float(values[index]) then
            values[index] = math.modf(values[index])
        elseif conversion == "s" then
            values[index] = to_string(values[index])
        end
    end
    return string.format(pattern, compat.unpack(values, 1, values.n))
end

local function add_math_functions(library)
    library.atan2, library.mod = math.atan, math.fmod
    function library.pow(base, exponent) return base ^ exponent end
    function library.log10(x) return math.log(x, 10) end
    function library.ldexp(x, exponent) return x * 2.0 ^ exponent end
    function library.cosh(x) return (math.exp(x) + math.exp(-x)) / 2 end
    function library.sinh(x) return (math.exp(x) - math.exp(-x)) / 2 end
    function library.tanh(x) return 1 - 2 / (math.exp(2 * x) + 1) end

    function library.frexp(x)
        local digits, exponent = ("%a"):format(x):match("^(.*)p(.*)$")
        if x == 0 or not digits then
            return x, 0
        end
        return tonumber(digits .. "p-1"), tonumber(exponent) + 1
    end
end

local function add_table_functions(library)
    function library.getn(list)
        return #list
    end

    function library.maxn(list)
        local max_key = 0
        for key in pairs(list) do
            max_key = type(key) == "number" and math.max(max_key, key) or max_key
        end
        return max_key
    end
end

---@param globals table With its own copies of the standard libraries.
function lua51.add_emulation(globals)
    globals.bit, globals.tostring, globals.unpack = {}, to_string, compat.unpack
    for name, value in pairs(bit) do
        globals.bit[name] = value
    end
    add_math_functions(globals.math)
    add_table_functions(globals.table)
    globals.string.format, globals.string.gfind = format_string, string.gmatch
end

return lua51
