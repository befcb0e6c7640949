-- LuaJIT's `bit` library, for Lua 5.4 and 5.5: operands wrap to 32 bits, and results are signed.
local check = require "bullet3d.defold.check"
local compat = require "bullet3d.compat"

local band, bor, bxor, lshift, rshift = compat.band, compat.bor, compat.bxor, compat.lshift, compat.rshift

local bit = {}

local function to_signed(bits)
    return bxor(band(bits, 0xffffffff), 0x80000000) - 0x80000000
end

-- Adding this to a float and subtracting it again rounds to the nearest integer, ties to even.
local ROUNDING_BIAS = 2 ^ 52 + 2 ^ 51

local function to_unsigned(name, value)
    local number = tonumber(value) or check.reject("bit." .. name, "each operand", "a number", value)
    local integer = compat.to_integer(number) or compat.to_integer(number % 2 ^ 32 + ROUNDING_BIAS - ROUNDING_BIAS)
    return band(integer or 0, 0xffffffff)
end

for name, combine in pairs { band = band, bor = bor, bxor = bxor } do
    bit[name] = function(first, ...)
        local result = to_unsigned(name, first)
        for i = 1, select("#", ...) do
            result = combine(result, to_unsigned(name, (select(i, ...))))
        end
        return to_signed(result)
    end
end

local SHIFTS = {
    lshift = lshift,
    rshift = rshift,
    arshift = function(bits, count) return rshift(to_signed(bits), count) end,
    rol = function(bits, count) return bor(lshift(bits, count), rshift(bits, 32 - count)) end,
    ror = function(bits, count) return bor(rshift(bits, count), lshift(bits, 32 - count)) end,
}

for name, shift in pairs(SHIFTS) do
    bit[name] = function(value, count)
        return to_signed(shift(to_unsigned(name, value), to_unsigned(name, count) % 32))
    end
end

---@param value number
---@return integer
function bit.tobit(value)
    return to_signed(to_unsigned("tobit", value))
end

---@param value number
---@return integer
function bit.bnot(value)
    return to_signed(compat.bnot(to_unsigned("bnot", value)))
end

---@param value number
---@return integer
function bit.bswap(value)
    return (compat.string_unpack(">i4", compat.string_pack("<I4", to_unsigned("bswap", value))))
end

---@param value number
---@param digit_count? integer 8 by default; a negative count gives upper case.
---@return string
function bit.tohex(value, digit_count)
    digit_count = digit_count and to_signed(to_unsigned("tohex", digit_count)) or 8
    local text = (digit_count < 0 and "%08X" or "%08x"):format(to_unsigned("tohex", value))
    return text:sub(9 - math.min(math.abs(digit_count), 8))
end

return bit
