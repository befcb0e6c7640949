-- Floors and rooms that are built from many adjacent shapes, and the bodies that move in them.
local vmath = require("bullet3d").vmath

local levels = {}

local function make_prism_vertices(side_count, radius, half_height)
    local vertices = {}
    for index = 1, side_count do
        local angle = 2 * math.pi * index / side_count
        local x, z = radius * math.cos(angle), radius * math.sin(angle)
        vertices[2 * index - 1], vertices[2 * index] = { x, -half_height, z }, { x, half_height, z }
    end
    return vertices
end

-- Each rests on a floor with its origin `height` above it.
levels.BODIES = {
    { name = "sphere", height = 0.3, shape = { type = "sphere", radius = 0.3 } },
    { name = "box", height = 0.2, shape = { type = "box", dimensions = { 0.8, 0.4, 0.7 } } },
    { name = "hull", height = 0.15, shape = { type = "hull", vertices = make_prism_vertices(6, 0.45, 0.15) } },
    { name = "cylinder", height = 0.15, shape = { type = "cylinder", radius = 0.4, height = 0.3 } },
    { name = "cone", height = 0.2, shape = { type = "cone", radius = 0.5, height = 0.4 } },
    {
        name = "lying capsule", height = 0.2,
        shape = { type = "capsule", radius = 0.2, height = 0.6, rotation = vmath.quat_rotation_x(math.pi / 2) },
    },
    {
        name = "lying cylinder", height = 0.25,
        shape = { type = "cylinder", radius = 0.25, height = 0.7, rotation = vmath.quat_rotation_x(math.pi / 2) },
    },
}

levels.PLANAR_BODIES = {
    { name = "circle", height = 0.3, shape = { type = "circle", radius = 0.3 } },
    { name = "rectangle", height = 0.2, shape = { type = "rectangle", dimensions = { 0.8, 0.4 } } },
    {
        name = "polygon", height = 0.2,
        shape = { type = "polygon", vertices = { { -0.5, -0.2 }, { 0.5, -0.2 }, { 0.2, 0.1 }, { -0.2, 0.1 } } },
    },
    {
        name = "lying capsule", height = 0.2,
        shape = { type = "capsule", radius = 0.2, height = 0.6, rotation = vmath.quat_rotation_z(math.pi / 2) },
    },
}

-- Each returns the entry of a square tile of side `size`, whose top is centred on (x, 0, z).
levels.TILES = {
    box = function(x, z, size)
        return { type = "box", dimensions = { size, 0.5, size }, position = { x, -0.25, z } }
    end,
    hull = function(x, z, size)
        local vertices = {}
        for index = 0, 7 do
            local bit_x, bit_y, bit_z = index % 2, math.floor(index / 2) % 2, math.floor(index / 4)
            vertices[index + 1] = { (bit_x - 0.5) * size, -0.1 * bit_y, (bit_z - 0.5) * size }
        end
        return { type = "hull", vertices = vertices, position = { x, 0, z } }
    end,
    mesh = function(x, z, size)
        local half = size / 2
        return {
            type = "mesh", vertices = { -half, 0, -half, half, 0, -half, half, 0, half, -half, 0, half },
            indices = { 1, 3, 2, 1, 4, 3 }, position = { x, 0, z },
        }
    end,
    heightfield = function(x, z, size)
        return {
            type = "heightfield", heights = { 0, 0, 0, 0 }, columns = 2, rows = 2, spacing = size,
            position = { x - size / 2, 0, z - size / 2 },
        }
    end,
    rectangle = function(x, _, size)
        return { type = "rectangle", dimensions = { size, 0.5 }, position = { x, -0.25 } }
    end,
    segment = function(x, _, size)
        return { type = "polyline", vertices = { { x - size / 2, 0 }, { x + size / 2, 0 } } }
    end,
}

-- Returns the entries of the tiles in `columns` along X and `rows` along Z, which are ranges { first, last }. The kind
-- of each is drawn from `kinds`.
function levels.make_tiles(random, kinds, size, columns, rows)
    local entries = {}
    for column = columns[1], columns[2] do
        for row = rows[1], rows[2] do
            entries[#entries + 1] = levels.TILES[random:pick(kinds)](column * size, row * size, size)
        end
    end
    return entries
end

-- Creates one object with all `entries`, or one for each. `fields` are those of the objects, which are static.
function levels.create_objects(world, entries, is_compound, fields)
    fields.type = fields.type or "static"
    for index = 1, is_compound and 1 or #entries do
        fields.shapes = is_compound and entries or { entries[index] }
        world:create_object(fields)
    end
end

local QUARTER_TURN = math.pi / 2

-- The rotations that turn a floor into each side of a room.
local SIDE_ROTATIONS = {
    vmath.quat_rotation_x(0), vmath.quat_rotation_x(2 * QUARTER_TURN), vmath.quat_rotation_x(QUARTER_TURN),
    vmath.quat_rotation_x(-QUARTER_TURN), vmath.quat_rotation_z(QUARTER_TURN), vmath.quat_rotation_z(-QUARTER_TURN),
}

-- Creates a closed cube about the origin. Each side has 3 by 3 tiles of random kinds, as a compound or as objects.
function levels.create_room(world, random, half_size)
    for _, rotation in ipairs(SIDE_ROTATIONS) do
        local entries =
            levels.make_tiles(random, { "box", "hull", "mesh", "heightfield" }, 2 * half_size / 3, { -1, 1 }, { -1, 1 })
        levels.create_objects(world, entries, random:integer(2) == 1,
            { rotation = rotation, position = vmath.rotate(rotation, vmath.vector3(0, -half_size, 0)) })
    end
end

levels.PROJECTILES = {
    { name = "small sphere", shapes = { { type = "sphere", radius = 0.02 } } },
    { name = "rod", shapes = { { type = "capsule", radius = 0.03, height = 1.2 } } },
    { name = "plate", shapes = { { type = "box", dimensions = { 1, 0.02, 1 } } } },
    {
        name = "compound",
        shapes = {
            { type = "sphere", radius = 0.1, position = { 0.5, 0, 0 } },
            { type = "cylinder", radius = 0.1, height = 0.3 },
        },
    },
    {
        name = "mesh",
        shapes = { {
            type = "mesh", collider = "mesh", vertices = { 0, 0, 0, 0.5, 0, 0, 0, 0.5, 0, 0, 0, 0.5 },
            indices = { 1, 3, 2, 1, 2, 4, 1, 4, 3, 2, 3, 4 },
        } },
    },
}
for _, body in ipairs(levels.BODIES) do
    table.insert(levels.PROJECTILES, { name = body.name, shapes = { body.shape } })
end

return levels
