-- The binary records of a replay, all little-endian. replay/recording.js decodes them.
local compat = require "bullet3d.compat"
local style = require "bullet3d.draw.style"

local binary = {}

local abs, floor, pack = math.abs, math.floor, compat.string_pack

-- "Smallest three" in 48 bits. From the highest: the index of the largest component, which is made positive, and the
-- other three in order, in 15 bits each.
local function quantize_rotation(numbers, offset)
    local largest = 1
    for i = 2, 4 do
        largest = abs(numbers[offset + i]) > abs(numbers[offset + largest]) and i or largest
    end
    local bits, scale = largest - 1, (numbers[offset + largest] < 0 and -16383 or 16383) * math.sqrt(2)
    for i = 1, 4 do
        if i ~= largest then
            bits = bits * 32768 + floor(numbers[offset + i] * scale + 16383.5)
        end
    end
    return bits
end

-- A shared exponent in 40 bits. From the highest: the exponent plus 100, and x, y and z plus 1024 in 11 bits each.
local function quantize_velocity(x, y, z)
    local exponent = math.ceil(math.log(math.max(abs(x), abs(y), abs(z), 2 ^ -90) / 1023, 2))
    exponent = math.max(math.min(exponent, 27), -100)
    local scale = 2 ^ -exponent
    return (((exponent + 100) * 2048 + floor(x * scale + 1024.5)) * 2048 + floor(y * scale + 1024.5)) * 2048
        + floor(z * scale + 1024.5)
end

---A motion record of 23 bytes: the position as three float32, the rotation and the linear velocity.
---@param transforms number[] From `world.get_transforms`.
---@param index integer Of the transform.
---@param velocity any A vmath.vector3.
---@return string
function binary.pack_motion(transforms, index, velocity)
    local offset = 7 * (index - 1)
    return pack("<fffI6I5", transforms[offset + 1], transforms[offset + 2], transforms[offset + 3],
        quantize_rotation(transforms, offset + 3), quantize_velocity(velocity.x, velocity.y, velocity.z))
end

---@param motion string
---@return number x, number y, number z
function binary.unpack_position(motion)
    local x, y, z = compat.string_unpack("<fff", motion)
    return x, y, z
end

---Unsigned LEB128.
---@param value integer
---@return string
function binary.pack_varint(value)
    if value < 128 then
        return string.char(value)
    end
    return string.char(value % 128 + 128) .. binary.pack_varint(floor(value / 128))
end

---Three float32 for each vertex.
---@param vertices number[]
---@return string
function binary.pack_vertices(vertices)
    local pieces = {}
    for i = 1, #vertices, 3 do
        pieces[#pieces + 1] = pack("<fff", vertices[i], vertices[i + 1], vertices[i + 2])
    end
    return table.concat(pieces)
end

---A line record of 27 bytes: the color, and both end points as float32.
---@param color integer
---@param ... number Six coordinates.
---@return string
function binary.pack_line(color, ...)
    return pack("<I3ffffff", color, ...)
end

---The records of lines `first` to `last` of a result of `world.get_debug_lines`.
---@param lines table
---@param first integer
---@param last integer
---@return string
function binary.pack_lines(lines, first, last)
    local pieces = {}
    for i = first, last do
        local color = style.pack_color(compat.unpack(lines.colors, 3 * i - 2, 3 * i))
        pieces[#pieces + 1] = binary.pack_line(color, compat.unpack(lines.points, 6 * i - 5, 6 * i))
    end
    return table.concat(pieces)
end

return binary
