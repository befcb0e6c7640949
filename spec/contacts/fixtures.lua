-- Floors of every kind, and bodies to put on them.
local scenes = require "spec.support.scenes"

local fixtures = {}

local function get_zero_height() return 0 end

-- A mesh of `cell_count` by `cell_count` unit squares from x = z = 0. With `unwelded`, no two triangles share a vertex
-- index.
function fixtures.make_mesh(cell_count, height, unwelded)
    local vertices, indices = {}, {}
    local function add_vertex(x, z)
        local index = unwelded and #vertices + 1 or z * (cell_count + 1) + x + 1
        vertices[index] = { x, (height or get_zero_height)(x, z), z }
        indices[#indices + 1] = index
    end
    for z = 0, cell_count - 1 do
        for x = 0, cell_count - 1 do
            for _, offset in ipairs { { 0, 0 }, { 0, 1 }, { 1, 0 }, { 1, 0 }, { 0, 1 }, { 1, 1 } } do
                add_vertex(x + offset[1], z + offset[2])
            end
        end
    end
    return { type = "mesh", vertices = vertices, indices = indices }
end

-- The same surface as a heightfield.
function fixtures.make_heightfield(cell_count, height)
    local heights = {}
    for z = 0, cell_count do
        for x = 0, cell_count do
            heights[#heights + 1] = (height or get_zero_height)(x, z)
        end
    end
    return { type = "heightfield", heights = heights, columns = cell_count + 1, rows = cell_count + 1 }
end

local CUBE_FACES = { { 1, 5, 7, 3 }, { 2, 4, 8, 6 }, { 1, 2, 6, 5 }, { 3, 7, 8, 4 }, { 1, 3, 4, 2 }, { 5, 6, 8, 7 } }

-- One mesh of closed unit cubes with these centres, wound outward unless `inside_out`.
function fixtures.make_cube_mesh(centers, inside_out)
    local vertices, indices = {}, {}
    for _, center in ipairs(centers) do
        local base = #vertices
        for i = 0, 7 do
            vertices[base + i + 1] = {
                center[1] + i % 2 - 0.5, center[2] + math.floor(i / 2) % 2 - 0.5, center[3] + math.floor(i / 4) - 0.5,
            }
        end
        for _, face in ipairs(CUBE_FACES) do
            for _, index in ipairs(inside_out and { 1, 3, 2, 1, 4, 3 } or { 1, 2, 3, 1, 3, 4 }) do
                indices[#indices + 1] = base + face[index]
            end
        end
    end
    return { type = "mesh", vertices = vertices, indices = indices }
end

function fixtures.make_cube_hull()
    return { type = "hull", vertices = fixtures.make_cube_mesh { { 0, 0, 0 } }.vertices }
end

-- Creates a static object with the shape `definition`.
function fixtures.create_static(world, definition, position)
    return world:create_object { type = "static", position = position, shapes = { definition } }
end

-- Each creates a floor at y = 0 that covers x and z from 0 to 8.
fixtures.floors = {
    { "box", scenes.create_floor },
    { "plane", function(world) return fixtures.create_static(world, { type = "plane" }) end },
    { "mesh", function(world) return fixtures.create_static(world, fixtures.make_mesh(8)) end },
    { "heightfield", function(world) return fixtures.create_static(world, fixtures.make_heightfield(8)) end },
    { "cylinder", function(world)
        return fixtures.create_static(world, { type = "cylinder", radius = 20, height = 2 }, { 0, -1, 0 })
    end },
}

local ON_ITS_SIDE = { math.sqrt(0.5), 0, 0, math.sqrt(0.5) }

-- Bodies, and the `height` of each one's origin when it rests on y = 0.
fixtures.bodies = {
    { name = "sphere", height = 0.5, shape = { type = "sphere" } },
    { name = "box", height = 0.5, shape = { type = "box" } },
    { name = "hull", height = 0.5, shape = fixtures.make_cube_hull() },
    { name = "lying capsule", height = 0.3, shape = { type = "capsule", radius = 0.3, height = 1 },
        rotation = ON_ITS_SIDE },
    { name = "standing cylinder", height = 0.6, shape = { type = "cylinder", radius = 0.4, height = 1.2 } },
    { name = "lying cylinder", height = 0.4, shape = { type = "cylinder", radius = 0.4, height = 1.2 },
        rotation = ON_ITS_SIDE },
    { name = "cone", height = 0.5, shape = { type = "cone", radius = 0.5, height = 1 } },
}

-- Creates one of `fixtures.bodies` at x and z, `clearance` above its resting height.
function fixtures.create_body(world, body, x, clearance, z, fields)
    local definition = { position = { x, body.height + clearance, z }, rotation = body.rotation,
        shapes = { body.shape } }
    for key, value in pairs(fields or {}) do
        definition[key] = value
    end
    return world:create_object(definition)
end

return fixtures
