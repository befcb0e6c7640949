-- Worlds with every shape type and every object state.
local bullet3d = require "bullet3d"

local scenes = {}

local function make_grid(columns, get_height)
    local vertices, indices, heights = {}, {}, {}
    for i = 0, columns * columns - 1 do
        local x, z = i % columns, math.floor(i / columns)
        heights[i + 1] = get_height(x, z)
        table.move({ x / 4, heights[i + 1], z / 4 }, 1, 3, #vertices + 1, vertices)
        if x < columns - 1 and z < columns - 1 then
            local a, b = i + 1, i + 1 + columns
            table.move({ a, b, a + 1, a + 1, b, b + 1 }, 1, 6, #indices + 1, indices)
        end
    end
    return vertices, indices, heights
end

local TETRAHEDRON = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 }

-- Each object's id is the type of its shape.
function scenes.create_spatial_world()
    local world = bullet3d.world.create()
    local function add_object(object_type, shape, position)
        return world:create_object { id = shape.type, type = object_type, shapes = { shape }, position = position }
    end
    local vertices, indices, heights = make_grid(9, function(x, z) return 0.5 + 0.4 * math.sin(x) * math.cos(z / 2) end)
    add_object("static", { type = "plane" })
    add_object("static", { type = "heightfield", heights = heights, columns = 9, rows = 9, spacing = 0.25 },
        { -5, 0, -3 })
    add_object("static", { type = "mesh", vertices = vertices, indices = indices }, { -2, 0, -3 })
    add_object("kinematic", { type = "tet_mesh", vertices = TETRAHEDRON, indices = { 1, 2, 3, 4 }, collider = "hull" })
    add_object("dynamic", { type = "box" }, { -4, 0.5, 2 }):set_awake(false)
    add_object("dynamic", { type = "sphere" }, { -2, 1.5, 2 })
    add_object("dynamic", { type = "capsule", custom_color = { 1, 0.25, 0.25 } }, { 0, 1, 2 })
    add_object("trigger", { type = "cylinder", radius = 0.8 }, { 2, 1, 2 })
    add_object("dynamic", { type = "cone", height = 1 }, { 2, 0.5, 2 })
    add_object("dynamic", { type = "hull", vertices = TETRAHEDRON }, { 4, 0, 2 })
    vertices, indices = make_grid(9, function() return 0 end)
    local cloth = { type = "mesh", vertices = vertices, indices = indices }
    local rope = { type = "polyline", vertices = { 0, 0, 0, 0.5, 0, 0, 1, 0, 0, 1.5, 0, 0, 2, 0, 0 } }
    world:create_soft_body { geometry = cloth, position = { 2, 3, -3 }, pinned = { 1, 9, 73, 81 } }
    world:create_soft_body { geometry = rope, position = { -1, 3, -2 }, pinned = { 1 } }
    return world
end

function scenes.create_planar_world()
    local world = bullet3d.world.create { planar = true }
    local function add_object(object_type, shape, position)
        return world:create_object { id = shape.type, type = object_type, shapes = { shape }, position = position }
    end
    add_object("static", { type = "segment", point1 = { -6, 0 }, point2 = { 0, 0 } })
    add_object("static", { type = "polyline", vertices = { { 0, 0 }, { 3, 0 }, { 5, 1 } } })
    local chain_object = world:create_object { id = "chain_segment", type = "static", shapes = {} }
    chain_object:add_chain { vertices = { { 5, 1 }, { 6, 3 } } }
    add_object("dynamic", { type = "circle" }, { 4, 2 })
    add_object("dynamic", { type = "rectangle" }, { -5, 0.5 }):set_awake(false)
    add_object("kinematic", { type = "capsule" }, { -3, 1 })
    add_object("dynamic", { type = "polygon", vertices = { { 0, 0 }, { 1, 0 }, { 0.5, 1 } } }, { -1, 1 })
    world:create_object { type = "trigger", shape = { type = "rectangle", dimensions = { 2, 2 } }, position = { 2, 1 } }
    return world
end

-- Mixed bodies that translate and rotate in every frame, and accelerate without colliding.
function scenes.create_moving_bodies(count)
    local world, shape_types = bullet3d.world.create(), { "box", "sphere", "capsule", "cylinder" }
    for i = 0, count - 1 do
        world:create_object {
            id = "body " .. i,
            shape = { type = shape_types[i % 4 + 1] },
            scale = 1 + i / count / 4,
            position = { i % 8 * 3, math.floor(i / 64) * 3, math.floor(i / 8) % 8 * 3 },
            linear_velocity = { 0.1, 0.2, 0.3 },
            angular_velocity = { 1, 2, i % 5 },
        }
    end
    return world
end

return scenes
