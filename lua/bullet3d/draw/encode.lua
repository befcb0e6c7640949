-- Text encodings for SVG and HTML output.
local compat = require "bullet3d.compat"

local encode = {}

local ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

-- The two base64 digits of each 12-bit value.
local DIGIT_PAIRS = {}
for bits = 0, 4095 do
    DIGIT_PAIRS[bits] = string.char(ALPHABET:byte(math.floor(bits / 64) + 1), ALPHABET:byte(bits % 64 + 1))
end

local HIGH_NIBBLES = {}
for byte = 0, 255 do
    HIGH_NIBBLES[byte] = math.floor(byte / 16)
end

-- Bytes encoded at a time, which bounds the size of the table of pieces. A multiple of three.
local BLOCK_SIZE = 3 * 4096

local CONTROL_CHARACTER, REPLACEMENT_CHARACTER = "[^\32-\255]", "\u{FFFD}"

---Base64 without padding.
---@param bytes string
---@return string
function encode.to_base64(bytes)
    local blocks, byte = {}, string.byte
    for start = 1, #bytes, BLOCK_SIZE do
        local pieces, count = {}, 0
        for i = start, math.min(start + BLOCK_SIZE - 1, #bytes), 3 do
            local a, b, c = byte(bytes, i, i + 2)
            b, c = b or 0, c or 0
            pieces[count + 1], pieces[count + 2] = DIGIT_PAIRS[a * 16 + HIGH_NIBBLES[b]], DIGIT_PAIRS[b % 16 * 256 + c]
            count = count + 2
        end
        blocks[#blocks + 1] = table.concat(pieces)
    end
    return table.concat(blocks):sub(1, math.ceil(#bytes * 4 / 3))
end

---As string.format, for formats without a comma. The decimal separator is a point in every locale.
---@param format string
---@param ... number
---@return string
function encode.format_numbers(format, ...)
    return (format:format(...):gsub(",", "."))
end

---@param m any A vmath.matrix4.
---@return number[] elements Its first three rows.
function encode.flatten_matrix(m)
    return { m.m00, m.m01, m.m02, m.m03, m.m10, m.m11, m.m12, m.m13, m.m20, m.m21, m.m22, m.m23 }
end

local function escape_json_character(character)
    return ("\\u%04x"):format(character:byte())
end

---JSON without any "<", so it is safe in a script element. A table with string keys is an object, any other an array.
---@param value any Strings must be UTF-8, and numbers finite.
---@return string
function encode.to_json(value)
    if type(value) == "string" then
        return '"' .. value:gsub('["\\<]', escape_json_character):gsub(CONTROL_CHARACTER, escape_json_character) .. '"'
    elseif type(value) == "number" then
        local integer = compat.to_integer(value)
        return integer and ("%d"):format(integer) or encode.format_numbers("%.7g", value)
    elseif type(value) ~= "table" then
        return tostring(value)
    end
    local pieces = {}
    if type(next(value)) == "string" then
        for key, item in pairs(value) do
            pieces[#pieces + 1] = encode.to_json(key) .. ":" .. encode.to_json(item)
        end
        table.sort(pieces)
        return "{" .. table.concat(pieces, ",") .. "}"
    end
    for i, item in ipairs(value) do
        pieces[i] = encode.to_json(item)
    end
    return "[" .. table.concat(pieces, ",") .. "]"
end

---Replaces what XML forbids: invalid UTF-8, surrogates and noncharacters by U+FFFD, and control characters by spaces.
---@param text string
---@return string
function encode.sanitize_text(text)
    text = text:gsub("\xED[\xA0-\xBF][\x80-\xBF]", REPLACEMENT_CHARACTER)
    local pieces, start = {}, 1
    repeat
        local _, invalid_position = compat.utf8.len(text, start)
        pieces[#pieces + 1] = text:sub(start, (invalid_position or 0) - 1)
        start = (invalid_position or 0) + 1
    until not invalid_position
    text = table.concat(pieces, REPLACEMENT_CHARACTER):gsub(CONTROL_CHARACTER, " ")
    return (text:gsub("\xEF\xBF[\xBE\xBF]", REPLACEMENT_CHARACTER))
end

---Escapes `text` for XML or HTML.
---@param text string
---@return string
function encode.escape_markup(text)
    return (encode.sanitize_text(text):gsub("[<>&\"']", function(character)
        return ("&#%d;"):format(character:byte())
    end))
end

return encode
