-- A world with an entity of each kind and a geometry of each kind. The samples in samples/ are this world, and so are
-- the seeds of the fuzzer.
local bullet3d = require "bullet3d"
local scenes = require "spec.support.scenes"

local sample_scene = { TARGET = {}, cast_count = 0 }

local function count_cast()
    sample_scene.cast_count = sample_scene.cast_count + 1
end

function sample_scene.encode(value)
    return value == count_cast and "cast" or "target"
end

function sample_scene.decode(text)
    return text == "cast" and count_cast or sample_scene.TARGET
end

local CORNERS, IDENTITY = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 }, { 0, 0, 0, 1 }

local SPATIAL_SHAPES = {
    { type = "box" }, { type = "sphere" }, { type = "capsule" }, { type = "cylinder" }, { type = "cone" },
    { type = "hull", vertices = CORNERS },
    { type = "tet_mesh", vertices = CORNERS, indices = { 1, 2, 3, 4 }, collider = "hull" },
    { type = "mesh", vertices = CORNERS, indices = { 1, 3, 2, 1, 2, 4, 1, 4, 3, 2, 3, 4 }, collider = "mesh" },
}
local PLANAR_SHAPES = {
    { type = "rectangle" }, { type = "circle" }, { type = "capsule" },
    { type = "polygon", vertices = { { 0, 0 }, { 1, 0 }, { 0, 1 } } },
}

local function create_floor(world)
    local floor = world:create_object { id = "floor", type = "static", shapes = {} }
    if world:is_planar() then
        floor:add_chain { vertices = { { 30, 0 }, { 5, 0 }, { -5, 0 }, { -30, 0 } } }
        floor:add_shape { type = "segment", point1 = { 40, 0 }, point2 = { 41, 0 } }
        floor:add_shape { type = "polyline", vertices = { { 50, 0 }, { 51, 1 }, { 52, 0 } } }
    else
        floor:add_shape { type = "plane" }
        floor:add_shape {
            type = "heightfield", position = { 40, 1, 0 }, columns = 3, rows = 2, spacing = 1,
            heights = { 0, 1, 0, 1, 0, 1 }, holes = { 2 }, materials = { "ice" }, cell_materials = { 1, 1 },
        }
    end
end

local function create_constraints(world, definition)
    local a = world:create_object { id = "linked", position = { 20, 5, 0 }, shape = definition }
    local frames = {
        frame_a_position = { 0, 0, 0 }, frame_a_rotation = IDENTITY,
        frame_b_position = { 0, 0, 0 }, frame_b_rotation = IDENTITY,
    }
    local axes = { anchor = { 20, 5, 0 }, axis1 = { 0, 1, 0 }, axis2 = { 0, 0, 1 } }
    for _, kind in ipairs { "hinge", "cone_twist", "slider", "generic_6dof", "generic_6dof_spring" } do
        local b = world:create_object { position = { 20, 5, 0 }, shape = definition, filter = { group_index = -1 } }
        bullet3d.constraint["create_" .. kind](a, b, frames)
    end
    for _, kind in ipairs { "universal", "hinge2" } do
        local b = world:create_object { position = { 20, 5, 0 }, shape = definition, filter = { group_index = -1 } }
        bullet3d.constraint["create_" .. kind](a, b, axes)
    end
    local pendulum = world:create_object { id = "pendulum", position = { 12, 5, 0 }, shape = definition }
    bullet3d.constraint.create_point_to_point(pendulum, nil, { pivot_a = { -2, 0, 0 } })
end

function sample_scene.create(planar)
    local world = bullet3d.world.create { planar = planar, gravity = { 0, -9, 0 } }
    local definitions = planar and PLANAR_SHAPES or SPATIAL_SHAPES
    local box = bullet3d.geometry.create(definitions[1])
    create_floor(world)
    world:create_object {
        id = "resting", position = { 0, 0.5, 0 }, shape = box, mass = 3, friction = 0.75, user_data = 42,
        contact_events = true, callback_target = sample_scene.TARGET,
    }
    local compound = world:create_object { id = "compound", position = { -25, 1, 0 }, shapes = {} }
    for i = 1, 10 do
        compound:add_shape(definitions[i] or box):set_local_transform({ 1.5 * i, 0, 0 }, IDENTITY)
    end
    world:create_object { id = "disabled", shape = box, enabled = false, user_data = "text" }
    create_constraints(world, box)
    local rope = world:create_soft_body { geometry = { type = "polyline",
        vertices = { 60, 5, 0, 61, 5, 0, 62, 5, 0 } } }
    rope:attach(1, world:create_object { type = "static", position = { 60, 6, 0 }, shape = box })
    if not planar then
        world:create_soft_body { geometry = scenes.make_quad_mesh(2), position = { 70, 2, 0 }, pinned = { 1 } }
    end
    world:create_mover { position = { 3, 0, 0 } }:move { 0, -0.1, 0 }
    local removed = world:create_object { position = { -3, 0.5, 0 }, shape = box, contact_events = true }
    world:step(0.5)
    compound:apply_torque { 0, 0, 1 }
    rope:apply_force { 1, 0, 0 }
    world:step(0.005)
    removed:destroy()
    world:cast_shape_async({ geometry = box, position = { 0, 5, 0 } }, { 0, -9, 0 }, count_cast, { ignore = compound })
    return world
end

return sample_scene
