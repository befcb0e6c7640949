-- The format of `sys.serialize`, which is the host's own. A value is a tag letter, a length, ":" and that many bytes.
-- A table's length is its number of pairs instead, and the keys and values follow it.
local check = require "bullet3d.defold.check"
local compat = require "bullet3d.compat"
local hash = require "bullet3d.defold.hash"
local url = require "bullet3d.defold.url"
local vmath = require("bullet3d").vmath

local serialization = {}

local MAX_DEPTH = 32
local NON_FINITE_NUMBERS = { inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0, ["-nan"] = 0 / 0 }

local function encode_number(number)
    return (compat.is_integer(number) and "%d" or "%.17g"):format(number)
end

local function decode_number(text)
    return NON_FINITE_NUMBERS[text] or tonumber(text)
end

local function create_vmath_codec(tag, construct, field_names)
    local function encode(value)
        return (field_names:gsub("%S+", function(field) return encode_number(value[field]) end))
    end
    local function decode(text)
        local value, next_number = construct(), text:gmatch("%S+")
        for field in field_names:gmatch("%S+") do
            value[field] = decode_number(next_number() or "") or 0
        end
        return value
    end
    return { tag = tag, encode = encode, decode = decode }
end

local CODECS = {
    string = { tag = "s", encode = tostring, decode = tostring },
    number = { tag = "n", encode = encode_number, decode = decode_number },
    boolean = { tag = "b", encode = tostring, decode = function(text) return text == "true" end },
    hash = { tag = "h", encode = hash.get_text, decode = hash.intern },
    url = { tag = "u", encode = url.to_string, decode = function(text) return url.new(url.split("url", text)) end },
    ["vmath.vector3"] = create_vmath_codec("v", vmath.vector3, "x y z"),
    ["vmath.vector4"] = create_vmath_codec("w", vmath.vector4, "x y z w"),
    ["vmath.quat"] = create_vmath_codec("q", vmath.quat, "x y z w"),
    ["vmath.matrix4"] = create_vmath_codec("m", vmath.matrix4,
        "m00 m01 m02 m03 m10 m11 m12 m13 m20 m21 m22 m23 m30 m31 m32 m33"),
}

local DECODERS = {}
for _, codec in pairs(CODECS) do
    DECODERS[codec.tag] = codec.decode
end

local function encode_value(name, value, depth)
    local type_name = check.get_type_name(value)
    local codec = CODECS[type_name]
    if codec then
        local text = codec.encode(value)
        return codec.tag .. #text .. ":" .. text
    elseif type(value) ~= "table" then
        check.fail("%s: cannot serialize a %s", name, type_name)
    elseif depth > MAX_DEPTH then
        check.fail("%s: the table is cyclic, or is more than %d tables deep", name, MAX_DEPTH)
    end
    local parts = {}
    for key, item in pairs(value) do
        parts[#parts + 1] = encode_value(name, key, depth + 1) .. encode_value(name, item, depth + 1)
    end
    return "t" .. #parts .. ":" .. table.concat(parts)
end

---@param name string The function name for error messages.
---@param value table
---@return string
function serialization.encode(name, value)
    return encode_value(name, check.expect_type(name, "the data", "table", value), 1)
end

-- Returns the value at `position`, and the position after it.
local function decode_value(name, bytes, position, depth)
    local tag, digits, start = bytes:match("^(%l)(%d+):()", position)
    local length = tonumber(digits or "")
    local is_valid = length and length <= #bytes - start + 1 and (DECODERS[tag] or tag == "t" and depth <= MAX_DEPTH)
    if not is_valid then
        check.fail("%s: the data is not from the host's sys.serialize, or is damaged at byte %d", name, position)
    elseif tag ~= "t" then
        return DECODERS[tag](bytes:sub(start, start + length - 1)), start + length
    end
    local result = {}
    for _ = 1, length do
        local key, value_position = decode_value(name, bytes, start, depth + 1)
        result[key], start = decode_value(name, bytes, value_position, depth + 1)
    end
    return result, start
end

---@param name string
---@param bytes string
---@return table
function serialization.decode(name, bytes)
    return (decode_value(name, check.expect_type(name, "the data", "string", bytes), 1, 1))
end

return serialization
