-- A reader and writer of serialized worlds that follows docs/world-format.md, independently of the library.
local compat = require "bullet3d.compat"

local format = { SIGNATURE = "\137B3W\r\n\26\n", BLOCKS = 0x40 }

-- 64-bit FNV-1a in four 16-bit limbs, which every Lua computes exactly. The prime is 2^40 + 0x1b3.
function format.compute_checksum(bytes)
    local a, b, c, d = 0x2325, 0x8422, 0x9ce4, 0xcbf2
    for i = 1, #bytes do
        a = compat.bxor(a, bytes:byte(i))
        local a2 = a * 0x1b3
        local b2 = b * 0x1b3 + math.floor(a2 / 65536)
        local c2 = c * 0x1b3 + a * 256 + math.floor(b2 / 65536)
        a, b, c, d = a2 % 65536, b2 % 65536, c2 % 65536, (d * 0x1b3 + b * 256 + math.floor(c2 / 65536)) % 65536
    end
    return compat.string_pack("<I2I2I2I2", a, b, c, d)
end

-- Returns a list of { tag, wire_type, payload }.
function format.parse_fields(bytes)
    local fields, position = {}, 1
    while position <= #bytes do
        local field = {}
        field.tag, field.wire_type, field.payload, position = compat.string_unpack("<I2Bs4", bytes, position)
        fields[#fields + 1] = field
    end
    return fields
end

function format.join_fields(fields)
    local parts = {}
    for i, field in ipairs(fields) do
        parts[i] = compat.string_pack("<I2Bs4", field.tag, field.wire_type, field.payload)
    end
    return table.concat(parts)
end

-- Returns a list of { tag, fields }.
function format.parse_sections(bytes)
    local sections = format.parse_fields(bytes:sub(21, -9))
    for i, section in ipairs(sections) do
        sections[i] = { tag = section.tag, fields = format.parse_fields(section.payload:sub(5)) }
    end
    return sections
end

-- Adds a header and a correct checksum.
function format.join_sections(sections, version)
    local fields = {}
    for i, section in ipairs(sections) do
        local payload = compat.string_pack("<s4", format.join_fields(section.fields))
        fields[i] = { tag = section.tag, wire_type = format.BLOCKS, payload = payload }
    end
    local body = format.join_fields(fields)
    local bytes = format.SIGNATURE .. compat.string_pack("<I4I8", version or 1, 28 + #body) .. body
    return bytes .. format.compute_checksum(bytes)
end

-- Names the first field in which two serialized worlds differ, or returns nil.
function format.find_difference(expected, actual)
    if expected == actual then
        return nil
    end
    local actual_sections = format.parse_sections(actual)
    for i, section in ipairs(format.parse_sections(expected)) do
        local other = actual_sections[i] or { fields = {} }
        for k, field in ipairs(section.fields) do
            if other.tag ~= section.tag or not other.fields[k] or other.fields[k].payload ~= field.payload then
                return ("section %d with the tag %d differs in the field %d"):format(i, section.tag, field.tag)
            end
        end
    end
    return "there are more sections or fields than expected"
end

return format
