-- Changes single values of the sample worlds and repairs the checksum, which leaves the reader's validation as the only
-- guard. MUTATION_COUNT=5000, under `make sanitize`, searches further.
local check_world = require "fuzz.check_world"
local format = require "spec.state.world_format"
local sample_scene = require "spec.state.sample_scene"
local support = require "spec.support"
local compat = require "bullet3d.compat"

local MUTATION_COUNT = tonumber(os.getenv "MUTATION_COUNT") or 20

local NUMBERS = { 0, 1, -1, 0.5, 1e-300, 1e-9, 1e6, -1e9, 1e15, 1e30, 1e149, math.huge, -math.huge, 0 / 0 }

local function make_item(random, wire_type)
    local size = wire_type % 16
    if wire_type == 0x38 or wire_type == 0x34 then
        local number = random:pick(NUMBERS)
        return compat.string_pack(size == 8 and "<d" or "<f",
            size == 4 and math.min(math.max(number, -1e38), 1e38) or number)
    end
    return string.char(random:pick { 0, 1, 2, random:integer(0, 60), random:integer(0, 255) })
        .. (random:chance(0.9) and "\0" or "\255"):rep(size - 1)
end

local mutate_fields

local function mutate_blocks(random, payload)
    local blocks, position = {}, 1
    while position <= #payload do
        blocks[#blocks + 1], position = compat.string_unpack("<s4", payload, position)
    end
    local index = random:integer(#blocks)
    local is_record, fields = pcall(format.parse_fields, blocks[index])
    blocks[index] = is_record and #fields > 0 and format.join_fields(mutate_fields(random, fields)) or ""
    for i, block in ipairs(blocks) do
        blocks[i] = compat.string_pack("<s4", block)
    end
    return table.concat(blocks)
end

function mutate_fields(random, fields)
    local index = random:integer(#fields)
    local field, copy = fields[index], table.move(fields, 1, #fields, 1, {})
    local payload, size = field.payload, field.wire_type % 16
    if random:chance(0.05) then
        table.remove(copy, index)
        return copy
    elseif field.wire_type == format.BLOCKS then
        payload = mutate_blocks(random, payload)
    else
        local start = size * random:integer(0, math.floor(#payload / size) - 1)
        payload = payload:sub(1, start) .. make_item(random, field.wire_type) .. payload:sub(start + size + 1)
    end
    copy[index] = { tag = field.tag, wire_type = field.wire_type, payload = payload }
    return copy
end

for _, planar in ipairs { false, true } do
    describe("a mutated " .. (planar and "planar" or "3D") .. " world", function()
        it("is rejected, or works", function()
            local SECTION_WORLD = 3
            local random, world = support.random(MUTATION_COUNT), support.close_after_test(sample_scene.create(planar))
            local sections, loaded_count = format.parse_sections(world:serialize { encode = sample_scene.encode }), 0
            local candidates = {}
            for _, section in ipairs(sections) do
                for _ = 1, section.tag == SECTION_WORLD and #sections or 1 do
                    candidates[#candidates + 1] = section
                end
            end
            for _ = 1, MUTATION_COUNT do
                local section = random:pick(candidates)
                local fields = section.fields
                section.fields = mutate_fields(random, fields)
                loaded_count = loaded_count + (check_world(format.join_sections(sections)) and 1 or 0)
                section.fields = fields
            end
            assert.is_true(loaded_count > 0 and loaded_count < MUTATION_COUNT)
        end)
    end)
end
