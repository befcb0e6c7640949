-- Defold's hashes. They are interned and immutable, so they compare with `==` and work as table keys.
local compat = require "bullet3d.compat"

local hash = {}

---@class bullet3d.defold.Hash
---@field text string The hashed string.

local Hash = { __name = "hash" }

function Hash.__tostring(self)
    return "hash: [" .. self.text .. "]"
end

local function to_concat_operand(value)
    return getmetatable(value) == Hash and "[" .. value.text .. "]" or value
end

function Hash.__concat(left, right)
    return to_concat_operand(left) .. to_concat_operand(right)
end

function Hash.__newindex()
    error("a hash cannot be changed", 2)
end

local interned = setmetatable({}, { __mode = "v" })

---@param text string
---@return bullet3d.defold.Hash
function hash.intern(text)
    local interned_hash = interned[text]
    if not interned_hash then
        interned_hash = setmetatable({ text = text }, Hash)
        interned[text] = interned_hash
    end
    return interned_hash
end

---@param value any
---@return boolean
function hash.is_hash(value)
    return getmetatable(value) == Hash
end

---The text of a hash or a string, and nil for anything else.
---@param value any
---@return string?
function hash.get_text(value)
    if type(value) == "string" then
        return value
    end
    return getmetatable(value) == Hash and value.text or nil
end

local MULTIPLIER, SHIFT = compat.to_int64("c6a4a7935bd1e995"), 47

local function xor_shift(word)
    return compat.bxor(word, compat.rshift(word, SHIFT))
end

local function mix_word(state, word)
    return compat.bxor(state * MULTIPLIER, xor_shift(word * MULTIPLIER) * MULTIPLIER)
end

---Converts eight little-endian bytes to a 64-bit integer.
---@param bytes string
---@return bullet3d.int64
function hash.decode_int64(bytes)
    return compat.to_int64(("%02x"):rep(8):format(bytes:reverse():byte(1, 8)))
end

---The 64-bit MurmurHash2A of `text`, as sixteen hexadecimal digits.
---@param text string
---@return string
function hash.to_hex(text)
    local padded, state = text .. ("\0"):rep(8), 0
    for start = 1, #text + 1, 8 do
        state = mix_word(state, hash.decode_int64(padded:sub(start, start + 7)))
    end
    return compat.format_int64(xor_shift(xor_shift(mix_word(state, #text)) * MULTIPLIER))
end

return hash
