-- Collisions of edges and triangles: with rigid shapes, with other soft bodies, and within one body.
local bullet3d = require "bullet3d"
local fixtures = require "spec.soft_body.soft_body_fixtures"
local support = require "spec.support"
local vmath = bullet3d.vmath
local assert_near, simulate = support.assert_near, support.simulate
local get_node, get_range = fixtures.get_node, fixtures.get_range

describe("the surface of a soft body", function()
    local world
    before_each(function()
        world = bullet3d.world.create()
    end)
    after_each(function()
        world:destroy()
    end)

    local PYRAMID = { { -0.05, -0.05, -0.05 }, { 0.05, -0.05, -0.05 }, { 0.05, -0.05, 0.05 }, { -0.05, -0.05, 0.05 },
        { 0, 0.05, 0 } }

    -- Each fits in a cube of 0.1 about the origin, and reaches its top.
    local function make_small_shapes()
        return {
            sphere = { type = "sphere", radius = 0.05 },
            box = { type = "box", dimensions = { 0.1, 0.1, 0.1 } },
            capsule = { type = "capsule", radius = 0.03, height = 0.04 },
            cylinder = { type = "cylinder", radius = 0.05, height = 0.1 },
            cone = { type = "cone", radius = 0.05, height = 0.1 },
            hull = { type = "hull", vertices = PYRAMID },
            mesh = { type = "mesh", vertices = PYRAMID, indices = { 1, 5, 2, 2, 5, 3, 3, 5, 4, 4, 5, 1 } },
            heightfield = { type = "heightfield", columns = 3, rows = 3, spacing = 0.05,
                heights = { 0, 0, 0, 0, 0.05, 0, 0, 0, 0 } },
        }
    end

    for name, shape in pairs(make_small_shapes()) do
        for _, speed in ipairs { 2, 300 } do
            it(("stops a triangle at a %s between its nodes, at a speed of %g"):format(name, speed), function()
                world:set_gravity { 0, 0, 0 }
                world:create_object { type = "static", shape = shape }
                local triangle = world:create_soft_body { position = { 0, 0.3, 0 }, geometry = {
                    type = "mesh", vertices = { { -1, 0, -1 }, { 2, 0, -1 }, { -1, 0, 2 } }, indices = { 1, 2, 3 } } }
                fixtures.set_velocity(triangle, 0, -speed, 0)
                simulate(world, 0.3 / speed + 0.02)
                assert.is_true(select(3, get_range(triangle, 2)) > 0)
            end)
        end

        if name ~= "mesh" and name ~= "heightfield" then
            it(("supports a small dynamic %s inside one triangle"):format(name), function()
                world:create_soft_body { geometry = fixtures.make_cloth(1, 2), pinned = { 1, 2, 3, 4 } }
                local object = world:create_object { position = { -0.4, 0.3, -0.3 }, shape = shape }
                simulate(world, 1)
                assert_near(0.009, object:compute_aabb().lower.y, 1e-3)
                assert_near({ -0.4, 0.05, -0.3 }, object:get_position(), 0.1)
            end)
        end
    end

    for name, shape in pairs {
        box = { type = "box", dimensions = { 0.04, 2, 0.04 } },
        cylinder = { type = "cylinder", radius = 0.02, height = 2 },
        capsule = { type = "capsule", radius = 0.005, height = 2 },
        mesh = { type = "mesh", vertices = { { 0, -1, 0 }, { 0, 1, 0 }, { 0, 0, 0.1 } }, indices = { 1, 2, 3 } },
    } do
        it("hangs a rope on a thin " .. name .. " between two nodes", function()
            world:create_object { type = "static", rotation = vmath.quat_rotation_x(math.pi / 2), shape = shape }
            local rope = world:create_soft_body {
                geometry = fixtures.make_rope(9, 1.8, 0, 0), position = { -0.9, 0.5, 0 }, bending = 0, damping = 0.8 }
            simulate(world, 2)
            assert_near(0, math.max(get_node(rope, 5).y, get_node(rope, 6).y), 0.1)
            assert.is_true(get_node(rope, 1).y < -0.6 and get_node(rope, 10).y < -0.6)
        end)
    end

    for _, speed in ipairs { 10, 1000 } do
        it(("takes the momentum of a projectile at a speed of %g"):format(speed), function()
            world:set_gravity { 0, 0, 0 }
            local cube = world:create_soft_body { geometry = fixtures.make_cube(1), mass = 1000 }
            local projectile = world:create_object { position = { -2, 0.1, 0.2 }, mass = 0.01,
                linear_velocity = { speed, 0, 0 }, shape = { type = "sphere", radius = 0.01 } }
            simulate(world, 0.25)
            assert.is_true(projectile:get_position().x < -0.5)
            assert.is_true(projectile:get_linear_velocity().x < 1e-3 * speed and select(3, get_range(cube, 1)) > 0)
        end)
    end

    it("slides over the edges of a flat mesh as over a plane", function()
        world:create_object { type = "static", friction = 0, shape = fixtures.make_cloth(20, 8) }
        local cloth = world:create_soft_body { geometry = fixtures.make_cloth(2, 0.5), position = { -3, 0.01, 0.03 } }
        fixtures.set_velocity(cloth, 3, 0, 1)
        simulate(world, 1.5, function()
            assert_near(0.01, select(2, get_range(cloth, 2)), 5e-4)
        end)
        assert_near({ 3, 0, 1 }, fixtures.get_point(cloth:get_velocities(), 5), 0.03)
    end)

    it("moves with a conveyor's friction at its edges", function()
        for _, x in ipairs { -0.5, 0.5 } do
            world:create_object { type = "static", position = { x, -0.05, 0 },
                shape = { type = "box", dimensions = { 0.1, 0.1, 20 }, tangent_speed = 1,
                    tangent_direction = { 0, 0, 1 } } }
        end
        local rod = world:create_soft_body { geometry = fixtures.make_rope(1, 4, 0, 0), position = { -2, 0.01, 0 } }
        simulate(world, 1)
        assert_near({ 0, 0, 1 }, fixtures.get_point(rod:get_velocities(), 1), 0.01)
    end)

    it("catches a circle on a segment in a planar world", function()
        local planar_world = bullet3d.world.create { planar = true }
        planar_world:create_soft_body {
            geometry = fixtures.make_rope(1, 4, 0, 0), position = { -2, 0 }, pinned = { 1, 2 } }
        local circle = planar_world:create_object { position = { 0.3, 1 }, shape = { type = "circle", radius = 0.1 } }
        local rope = planar_world:create_soft_body { geometry = fixtures.make_rope(2, 0.5, 0, 0), position = { -1, 1 } }
        simulate(planar_world, 1.5)
        assert_near({ 0.3, 0.109, 0 }, circle:get_position(), 2e-3)
        assert_near(0.02, get_node(rope, 1).y, 1e-3)
        planar_world:destroy()
    end)

    it("collides with the solid side of a chain only", function()
        local planar_world = support.close_after_test(bullet3d.world.create { planar = true, gravity = { 0, 0 } })
        local ground = planar_world:create_object { type = "static", shapes = {} }
        ground:add_chain { vertices = { { 9, 0 }, { 5, 0 }, { 0, 0 }, { -5, 0 }, { -9, 0 } } }
        local above = planar_world:create_soft_body { geometry = fixtures.make_rope(2, 1, 0, 0), position = { 1, 0.5 } }
        local below = planar_world:create_soft_body {
            geometry = fixtures.make_rope(2, 1, 0, 0), position = { -3, -0.5 } }
        fixtures.set_velocity(above, 0, -2, 0)
        fixtures.set_velocity(below, 0, 2, 0)
        simulate(planar_world, 1)
        assert_near({ 0.01, 1.5 }, { get_node(above, 2).y, get_node(below, 2).y }, 0.02)
    end)

    describe("among soft bodies", function()
        for name, geometry in pairs {
            rope = fixtures.make_rope(6, 0.5, 0, 0.2),
                cloth = fixtures.make_cloth(4, 0.5), volume = fixtures.make_cube(1),
        } do
            it("supports a " .. name .. " on a net", function()
                local net = world:create_soft_body {
                    geometry = fixtures.make_cloth(5, 2), pinned = fixtures.get_corner_nodes(5), damping = 0.9 }
                local body = world:create_soft_body {
                    geometry = geometry, position = { 0.03, 0.8, 0.02 }, damping = 0.9 }
                simulate(world, 2.5)
                assert.is_true(get_range(body, 2) > get_range(net, 2))
                assert_near(0, fixtures.measure_max_speed(world, body), 0.05)
            end)
        end

        it("hangs one rope across another", function()
            world:create_soft_body { geometry = fixtures.make_rope(3, 0, 0, 2),
                position = { 0, 0, -1 }, pinned = { 1, 4 } }
            local rope = world:create_soft_body {
                geometry = fixtures.make_rope(9, 1.8, 0, 0), position = { -0.9, 0.3, 0 }, bending = 0, damping = 0.8 }
            simulate(world, 2)
            assert_near(0, select(2, get_range(rope, 2)), 0.12)
        end)

        for _, speed in ipairs { 1, 200 } do
            it(("conserves momentum in an impact at a speed of %g, without crossing"):format(speed), function()
                world:set_gravity { 0, 0, 0 }
                local function create_triangle(size, y, mass)
                    return world:create_soft_body { position = { 0, y, 0 }, mass = mass, geometry = { type = "mesh",
                        vertices = { { -size, 0, -size }, { 2 * size, 0, -size }, { -size, 0, 2 * size } },
                        indices = { 1, 2, 3 } } }
                end
                local lower, upper = create_triangle(1, 0, 3), create_triangle(0.5, 0.2, 1)
                fixtures.set_velocity(upper, 0, -speed, 0)
                simulate(world, 0.2 / speed + 0.05)
                local lower_y, upper_y = select(3, get_range(lower, 2)), select(3, get_range(upper, 2))
                assert.is_true(upper_y > lower_y)
                local momentum = 0
                for node = 1, 3 do
                    momentum = momentum + lower:get_velocities()[3 * node - 1]
                        + upper:get_velocities()[3 * node - 1] / 3
                end
                assert_near(-speed, momentum, 1e-3 * speed)
            end)
        end

        it("respects filters", function()
            world:create_soft_body {
                geometry = fixtures.make_cloth(1, 2), pinned = { 1, 2, 3, 4 }, filter = { category_bits = 2 } }
            local blocked = world:create_soft_body {
                geometry = fixtures.make_cloth(1, 0.2), position = { 0.5, 0.2, 0 } }
            local passing = world:create_soft_body {
                geometry = fixtures.make_cloth(1, 0.2), position = { -0.5, 0.2, 0 }, filter = { mask_bits = 1 } }
            simulate(world, 1)
            assert_near({ 0.02, -4.8 }, { get_range(blocked, 2), (get_range(passing, 2)) }, 0.01)
        end)
    end)

    for _, self_collision in ipairs { true, false } do
        local title = self_collision and "rests on itself with self_collision" or "passes through itself by default"
        it(title, function()
            -- A strip that is folded over itself, with the lower layer pinned.
            local geometry, pinned = fixtures.make_strip(2, 16, 0.1), {}
            for i, vertex in ipairs(geometry.vertices) do
                if vertex[3] > 0.85 then
                    geometry.vertices[i] = { vertex[1] * 0.8 + 0.02, 0.1, 1.7 - vertex[3] }
                else
                    pinned[#pinned + 1] = i
                end
            end
            local strip = world:create_soft_body {
                geometry = geometry, pinned = pinned,
                    bending = 0, damping = 0.9, self_collision = self_collision or nil }
            simulate(world, 1.5)
            if self_collision then
                assert_near(0.02, get_node(strip, 3 * 15 + 2).y, 0.002)
            else
                assert.is_true(get_node(strip, 3 * 15 + 2).y < -0.3)
            end
        end)
    end

    it("does not disturb a flat cloth of large radius with self_collision", function()
        world:set_gravity { 0, 0, 0 }
        local cloth = world:create_soft_body {
            geometry = fixtures.make_cloth(4, 0.4), radius = 0.2, self_collision = true }
        local positions = cloth:get_positions()
        simulate(world, 0.25)
        assert_near(positions, cloth:get_positions(), 1e-5)
    end)
end)
