-- `stiffness`, `bending` and `damping` against closed forms, at several mesh resolutions.
local bullet3d = require "bullet3d"
local fixtures = require "spec.soft_body.soft_body_fixtures"
local support = require "spec.support"
local assert_near, simulate = support.assert_near, support.simulate
local get_node, get_range = fixtures.get_node, fixtures.get_range

local GRAVITY = 10

describe("the material of a soft body", function()
    local world
    before_each(function()
        world = bullet3d.world.create()
    end)
    after_each(function()
        world:destroy()
    end)

    local function list_nodes(count)
        local nodes = {}
        for i = 1, count do
            nodes[i] = i
        end
        return nodes
    end

    -- Young's modulus over density, from docs/soft-bodies.md.
    local function get_specific_modulus(stiffness, factor)
        return factor * stiffness / (1 - stiffness)
    end

    for _, segments in ipairs { 4, 30, 200 } do
        it(("stretches a rod of %d segments by g L^2 / 2 over its specific modulus"):format(segments), function()
            local rope = world:create_soft_body {
                geometry = fixtures.make_rope(segments, 0, -2, 0), pinned = { 1 }, stiffness = 0.5, damping = 0.999 }
            simulate(world, 2.5)
            assert_near(-2 - GRAVITY * 2 ^ 2 / 2 / get_specific_modulus(0.5, 200), get_node(rope, segments + 1).y, 1e-3)
        end)
    end

    -- A beam of length L deflects by L (L / bending)^3 / 8. It is clamped midway between its pinned nodes.
    local function compute_deflection(length, bending)
        return length * (length / bending) ^ 3 / 8
    end

    for _, segments in ipairs { 10, 40, 200 } do
        it(("bends a rod of %d segments as a cantilever"):format(segments), function()
            local length = 1 + 0.5 / segments
            local rod = world:create_soft_body { geometry = fixtures.make_rope(segments, length, 0, 0),
                pinned = { 1, 2 }, bending = 1.5, damping = 0.999 }
            simulate(world, 2.5)
            local expected = compute_deflection(length * (1 - 0.5 / segments), 1.5)
            assert_near(-expected, get_node(rod, segments + 1).y, 0.03 * expected)
        end)
    end

    for _, rows in ipairs { 10, 24, 48 } do
        it(("bends a shell of %d rows as a cantilever"):format(rows), function()
            local strip = world:create_soft_body { geometry = fixtures.make_strip(3, rows, 1 / rows),
                pinned = list_nodes(8), bending = 1.5, damping = 0.999 }
            simulate(world, 2.5)
            local expected = compute_deflection(1 - 0.5 / rows, 1.5)
            -- Parallel diagonals let a narrow strip twist as it bends, which makes it up to a quarter more compliant.
            assert_near(-1.125 * expected, get_node(strip, 4 * rows + 2).y, 0.125 * expected)
        end)
    end

    for _, rows in ipairs { 8, 32 } do
        it(("stretches a shell of %d rows by the modulus of its lengthwise edges"):format(rows), function()
            world:set_gravity { 0, 0, GRAVITY }
            local strip = world:create_soft_body { geometry = fixtures.make_strip(4, rows, 2 / rows),
                pinned = list_nodes(5), stiffness = 0.5, bending = 0, damping = 0.999 }
            simulate(world, 2.5)
            local expected = GRAVITY * 2 ^ 2 / 2 / get_specific_modulus(0.5, 200)
            assert_near(2 + expected, get_node(strip, 5 * rows + 3).z, 0.1 * expected)
        end)
    end

    it("compresses a volume under a load by the same amount at each resolution, and keeps its volume", function()
        world:create_object { type = "static", friction = 0, shape = { type = "plane" } }
        local cubes, loads = {}, {}
        for i, cells in ipairs { 2, 5 } do
            cubes[i] = world:create_soft_body { geometry = fixtures.make_cube(cells), position = { 3 * i, 0.51, 0 },
                mass = 100, stiffness = 0.1, friction = 0, damping = 0.999 }
            loads[i] = world:create_object { position = { 3 * i, 1.12, 0 }, mass = 100, linear_damping = 0.999,
                shape = { type = "box", dimensions = { 2, 0.2, 2 } } }
            loads[i]:set_angular_factor { 0, 0, 0 }
        end
        simulate(world, 2)
        -- The mean stress is the load and half the body's own weight. A cubic lattice is not isotropic, hence the 30%.
        local expected, strains = 1.5 * GRAVITY / get_specific_modulus(0.1, 3000), {}
        for i, cube in ipairs(cubes) do
            strains[i] = 1.12 - loads[i]:get_position().y
            assert_near(expected, strains[i], 0.3 * expected)
            assert_near(1, fixtures.compute_volume(cube), 0.005)
        end
        assert_near(strains[1], strains[2], 0.1 * expected)
    end)

    for _, segments in ipairs { 16, 200 } do
        it(("hangs a chain of %d segments as a catenary"):format(segments), function()
            -- A length of 2 sinh 1 over a span of 2 hangs as cosh x. It starts as a V.
            local sinh, cosh, vertices = (math.exp(1) - math.exp(-1)) / 2, (math.exp(1) + math.exp(-1)) / 2, {}
            for i = 0, segments do
                local x = 2 * i / segments - 1
                vertices[i + 1] = { x, (math.abs(x) - 1) * math.sqrt(sinh ^ 2 - 1), 0 }
            end
            local chain = world:create_soft_body { geometry = { type = "polyline", vertices = vertices },
                pinned = { 1, segments + 1 }, bending = 0, damping = 0.99 }
            simulate(world, 3)
            for i = 1, segments + 1 do
                local node = get_node(chain, i)
                assert_near((math.exp(node.x) + math.exp(-node.x)) / 2 - cosh, node.y, 3e-3)
            end
        end)
    end

    it("removes the fraction `damping` of the speed in a second, at any resolution and time step", function()
        for _, case in ipairs { { 2, 1 / 30 }, { 12, 1 / 240 } } do
            local scene = bullet3d.world.create { gravity = { 0, 0, 0 }, time_step = case[2] }
            local cloth = scene:create_soft_body { geometry = fixtures.make_cloth(case[1], 1), damping = 0.6 }
            fixtures.set_velocity(cloth, 0, 2, 0)
            scene:step(1)
            assert_near({ 0, 0.8, 0 }, fixtures.get_point(cloth:get_velocities(), 1), 1e-4)
            scene:destroy()
        end
    end)

    it("stretches less with more solver iterations", function()
        local function measure_sag(iterations)
            local scene = bullet3d.world.create { solver_iterations = iterations }
            local cloth = scene:create_soft_body {
                geometry = fixtures.make_cloth(8, 1), pinned = fixtures.get_corner_nodes(8), damping = 0.99 }
            simulate(scene, 1.5)
            local sag = -get_range(cloth, 2)
            scene:destroy()
            return sag
        end
        assert.is_true(measure_sag(40) < 0.6 * measure_sag(5))
    end)

    describe("in wind", function()
        local AIR_DENSITY = 1.2

        it("falls flat at the terminal velocity of a plate", function()
            local cloth = world:create_soft_body { geometry = fixtures.make_cloth(1, 1), mass = 0.24, bending = 5 }
            cloth:set_wind { 0, 0, 0 }
            simulate(world, 1.5)
            assert_near(-math.sqrt(2 * 0.24 * GRAVITY / AIR_DENSITY),
                fixtures.get_point(cloth:get_velocities(), 1).y, 0.01)
            cloth:set_wind(nil)
            simulate(world, 1)
            assert_near(-12, fixtures.get_point(cloth:get_velocities(), 1).y, 0.02)
        end)

        it("has lift as well as drag when it is inclined", function()
            world:set_gravity { 0, 0, 0 }
            local angle, speed = -0.3, 10
            local plate = world:create_soft_body {
                geometry = fixtures.make_cloth(1, 2), mass = 1e4, rotation = bullet3d.vmath.quat_rotation_z(angle) }
            plate:set_wind { speed, 0, 0 }
            world:step(1 / 60)
            local normal = bullet3d.vmath.vector3(-math.sin(angle), math.cos(angle), 0)
            local force = normal * (AIR_DENSITY / 2 * 4 * speed * speed * normal.x)
            assert_near(force, fixtures.get_point(plate:get_velocities(), 1) * 1e4 * 60, 0.1)
        end)

        it("drags a rod by its diameter, and a volume by its windward faces", function()
            world:set_gravity { 0, 0, 0 }
            local rod = world:create_soft_body { geometry = fixtures.make_rope(4, 0, 2, 0), mass = 1e4, radius = 0.1 }
            local cube = world:create_soft_body { geometry = fixtures.make_cube(1), mass = 1e4, position = { 5, 0, 0 } }
            for body, area in pairs { [rod] = 0.4, [cube] = 1 } do
                body:set_wind { 0, 0, 10 }
                world:step(1 / 60)
                body:set_wind(nil)
                simulate(world, 0.5)
                local velocity = fixtures.get_point(body:get_velocities(), 1)
                assert_near(AIR_DENSITY / 2 * area * 100, velocity.z * 1e4 * 60, 0.3 * area * 60)
            end
        end)

        it("carries a very light cloth along without overshoot", function()
            world:set_gravity { 0, 0, 0 }
            local cloth = world:create_soft_body { geometry = fixtures.make_cloth(4, 1), mass = 1e-6 }
            cloth:set_wind { 0, 30, 0 }
            simulate(world, 0.5)
            assert_near({ 0, 30, 0 }, fixtures.get_point(cloth:get_velocities(), 13), 0.1)
        end)
    end)
end)
