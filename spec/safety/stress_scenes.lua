-- Scenes within the limits that trigger worst cases of time or memory.
-- Usage: lua spec/safety/stress_scenes.lua name
local bullet3d = require "bullet3d"
local finite = require "spec.safety.finite"

local BOX, PLANE = { type = "box" }, { type = "plane" }

local function add_terrain(world, side)
    local heights = {}
    for i = 1, side * side do
        heights[i] = i * 7 % 5 / 10
    end
    local shape = { type = "heightfield", columns = side, rows = side, heights = heights }
    world:create_object { type = "static", shape = shape }
end

local function make_cloth_mesh(side)
    local vertices, indices = {}, {}
    for i = 0, side * side - 1 do
        vertices[i + 1] = { i % side, 0, math.floor(i / side) }
        if i % side < side - 1 and math.floor(i / side) < side - 1 then
            indices[#indices + 1] = { i + 1, i + side + 1, i + 2 }
            indices[#indices + 1] = { i + 2, i + side + 1, i + side + 2 }
        end
    end
    return { type = "mesh", vertices = vertices, indices = indices }
end

local scenes = {}

function scenes.longest_step(world)
    world:create_object { type = "static", shape = PLANE }
    world:create_object { linear_velocity = { 1e6, 0, 0 }, angular_velocity = { 1e6, 1e6, 0 }, shape = BOX }
    assert(world:step(100000 / 60) == 100000)
end

function scenes.huge_body_at_max_speed(world)
    add_terrain(world, 60)
    world:create_object {
        position = { 0, 1e9 - 1, 0 }, linear_velocity = { 1e6, -1e6, 0 }, angular_velocity = { 1, 1, 1 },
        shape = { type = "cylinder", radius = 1e9, height = 2e9 },
    }
    world:step(3 / 60)
end

function scenes.thin_body_at_max_angular_speed(world)
    add_terrain(world, 200)
    world:create_object {
        position = { 100, 80, 100 }, angular_velocity = { 1e6, 1e5, 1e6 },
        shape = { type = "box", dimensions = { 200, 1, 1 } },
    }
    world:step(5 / 60)
end

function scenes.tumbling_inside_terrain(world)
    add_terrain(world, 300)
    world:create_object {
        position = { 150, 9, 150 }, angular_velocity = { 300, 200, 100 },
        shape = { type = "box", dimensions = { 400, 300, 200 } },
    }
    world:step(2 / 60)
end

function scenes.sphere_on_a_vertex_of_many_triangles(world)
    local vertices, indices, count = { { 0, 0, 0 } }, {}, 30000
    for i = 1, count do
        vertices[i + 1] = { math.cos(2 * math.pi * i / count), -1, math.sin(2 * math.pi * i / count) }
        indices[i] = { 1, i % count + 2, i + 1 }
    end
    world:create_object { type = "static", shape = { type = "mesh", vertices = vertices, indices = indices } }
    local ball = world:create_object { position = { 0, 0.5, 0 }, shape = { type = "sphere" } }
    world:step(2 / 60)
    assert(math.abs(ball:get_position().y - 0.5) < 1e-3, "the apex does not support the sphere")
end

function scenes.coincident_bodies(world)
    local spread = 0
    for _ = 1, 3000 do
        world:create_object { shape = BOX }
    end
    world:step(3 / 60)
    for _, object in ipairs(world:get_collision_objects()) do
        spread = math.max(spread, bullet3d.vmath.length(object:get_position()))
    end
    assert(spread > 0.5, "the bodies have not started to separate")
end

function scenes.coincident_statics(world)
    for _ = 1, 10000 do
        world:create_object { type = "static", shape = BOX }
    end
    world:create_object { shape = { type = "sphere" } }
    world:step(1 / 60)
    world:create_mover():move { 1, 0, 0 }
end

function scenes.coincident_constraints(world)
    local a, b = world:create_object { shape = BOX }, world:create_object { shape = BOX }
    for _ = 1, 20000 do
        bullet3d.constraint.create_point_to_point(a, b, { pivot_a = { 0, 0, 0 }, pivot_b = { 0, 0, 0 } })
    end
    world:step(1 / 60)
    a:destroy()
end

function scenes.largest_cloth(world)
    world:create_object { type = "static", shape = PLANE }
    world:create_soft_body { geometry = make_cloth_mesh(500), pinned = { 1 } }
    world:step(1 / 60)
end

function scenes.fast_cloth_along_terrain(world)
    add_terrain(world, 100)
    world:create_soft_body { geometry = make_cloth_mesh(20), position = { 0, 1, 0 } }:apply_force { 1e30, 0, 1e30 }
    world:step(2 / 60)
end

function scenes.fast_cloth_into_terrain(world)
    add_terrain(world, 100)
    local body = world:create_soft_body { geometry = make_cloth_mesh(20), position = { 40.3, 9, 40.6 } }
    body:apply_force { 0, -1e30, 0 }
    world:step(1 / 60)
    local positions = body:get_positions()
    for i = 2, #positions, 3 do
        assert(positions[i] > 0 and positions[i] < 1, "a node is not on the ground")
    end
end

function scenes.long_casts_and_moves(world)
    add_terrain(world, 200)
    local disc = {
        type = "cylinder", radius = 1e3, height = 1, position = { 0, 2e3, 0 }, target_rotation = { 1, 0, 0, 0.01 },
    }
    assert(#world:cast_shape(disc, { 0, -1e12, 0 }) == 1)
    assert(world:cast_ray_closest({ -1, 0.25, 0.5 }, { 1e12, 0, 1e12 }))
    world:create_mover { radius = 1e3, total_height = 1e4, position = { 100, -5, 100 } }:move { 1e8, 0, 1e8 }
    world:create_mover { radius = 1e-6, step_height = 1e9, snap_distance = 1e9 }:move { 9e8, 0, 9e8 }
end

if ... == "spec.safety.stress_scenes" then
    return scenes
end
local world = bullet3d.world.create()
scenes[...](world)
finite.assert_world(world)
print("survived")
