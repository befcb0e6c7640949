local bullet3d = require "bullet3d"
local fixtures = require "spec.contacts.fixtures"
local support = require "spec.support"

local assert_near, simulate = support.assert_near, support.simulate

for _, floor in ipairs(fixtures.floors) do
    describe("on a " .. floor[1], function()
        local world
        before_each(function()
            world = bullet3d.world.create()
            floor[2](world)
        end)
        after_each(function() world:destroy() end)

        for _, body in ipairs(fixtures.bodies) do
            it("a " .. body.name .. " rests where it was dropped, at its exact height", function()
                -- On a grid, these are over a vertex, an edge, a diagonal and a face.
                local positions, objects = { { 2, 2 }, { 5, 2.5 }, { 2.5, 5.5 }, { 5.3, 5.4 } }, {}
                for i, position in ipairs(positions) do
                    objects[i] = fixtures.create_body(world, body, position[1], 0.3, position[2])
                end
                simulate(world, 4)
                for i, position in ipairs(positions) do
                    assert_near(body.height, objects[i]:get_position().y, 1e-3)
                    assert_near({ position[1], body.height, position[2] }, objects[i]:get_position(), 0.02)
                    assert_near({ 0, 0, 0 }, objects[i]:get_linear_velocity(), 1e-3)
                end
            end)
        end

        it("a cone lies along its side", function()
            -- The side lies 1 / sqrt(5) from the middle of the base, and half that from the origin.
            local tilt = math.pi / 2 + math.atan(0.5)
            local cone = world:create_object { position = { 4, 0.3, 4 },
                shape = { type = "cone", radius = 0.5, height = 1 },
                rotation = { math.sin(tilt / 2), 0, 0, math.cos(tilt / 2) } }
            simulate(world, 3)
            assert_near(0.5 / math.sqrt(5), cone:get_position().y, 1e-3)
        end)

        it("a tilted cylinder settles on its cap", function()
            local cylinder = world:create_object { position = { 4, 0.6, 4 }, rotation = { 0.1, 0, 0.07, 0.9925 },
                shape = { type = "cylinder", radius = 0.5, height = 0.6 } }
            simulate(world, 5)
            assert_near(0.3, cylinder:get_position().y, 1e-3)
            assert_near({ 0, 0, 0 }, cylinder:get_angular_velocity(), 1e-3)
        end)

        it("flat, collinear and one-point hulls lie on the surface", function()
            local clouds = {
                { -0.5, 0, -0.5, 0.5, 0, -0.5, 0.5, 0, 0.5, -0.5, 0, 0.5 },
                { -0.5, 0, 0, -0.2, 0, 0, 0.2, 0, 0, 0.5, 0, 0 },
                { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 },
            }
            local objects = {}
            for i, cloud in ipairs(clouds) do
                objects[i] = world:create_object { position = { 2 * i, 0.3, 4.2 },
                    shape = { type = "hull", vertices = cloud } }
            end
            simulate(world, 3)
            for i, object in ipairs(objects) do
                assert_near(0, object:get_position().y, 5e-3, "cloud " .. i)
            end
        end)

        for _, winding in ipairs { "outward", "inward" } do
            it("a cube mesh wound " .. winding .. " rests at half its side", function()
                local cube = fixtures.make_cube_mesh({ { 0, 0, 0 } }, winding == "inward")
                cube.collider = "mesh"
                local object = world:create_object { position = { 4.2, 1, 4.3 }, rotation = { 0.05, 0.2, 0, 0.9785 },
                    shape = cube }
                simulate(world, 4)
                assert_near(0.5, object:get_position().y, 2e-3)
                assert_near({ 0, 0, 0 }, object:get_linear_velocity(), 1e-3)
            end)
        end

        for _, stack in ipairs {
            { "hulls", fixtures.make_cube_hull() }, { "cylinders", { type = "cylinder", radius = 0.5, height = 1 } },
        } do
            it("six " .. stack[1] .. " stand in a stack", function()
                local random, top = support.random(7), nil
                for level = 1, 6 do
                    local half_angle = random:number(0, 0.5)
                    local x, z = random:number(3.98, 4.02), random:number(3.98, 4.02)
                    top = world:create_object { shape = stack[2], position = { x, 1.01 * level - 0.5, z },
                        rotation = { 0, math.sin(half_angle), 0, math.cos(half_angle) } }
                end
                simulate(world, 8)
                assert_near(5.5, top:get_position().y, 0.016)
                assert_near({ 4, 5.5, 4 }, top:get_position(), 0.1)
            end)
        end
    end)
end

describe("a small moving mesh", function()
    it("has a contact with a large box at any of its vertices", function()
        local cube = bullet3d.geometry.create({ type = "box" }):get_surface_mesh()
        cube.type, cube.collider = "mesh", "mesh"
        local random = support.random(7)
        for _ = 1, 3000 do
            local world = bullet3d.world.create { gravity = { 0, 0, 0 } }
            world:create_object {
                type = "static", position = { 0, -1, 0 }, shape = { type = "box", dimensions = { 400, 2, 400 } },
            }
            local x, z = random:number(-70, 70), random:number(-70, 70)
            local body = world:create_object { rotation = random:rotation(), shape = cube }
            body:set_position { x, -body:compute_aabb().lower.y - 0.005, z }
            world:step(1 / 60)
            assert.is_true(#body:get_contacts() > 0)
            world:destroy()
        end
    end)
end)

describe("a tumbling body comes to rest", function()
    local on_side = bullet3d.vmath.quat_rotation_z(math.pi / 2)
    local cube = bullet3d.geometry.create({ type = "box" }):get_surface_mesh()
    cube.type, cube.collider = "mesh", "mesh"
    local cases = {
        { { type = "sphere", radius = 500 }, { type = "box" } },
        { { type = "sphere", radius = 500 }, { type = "cone", height = 1 } },
        { { type = "capsule", radius = 500, height = 50, rotation = on_side }, { type = "box" } },
        { { type = "cylinder", radius = 500, height = 50, rotation = on_side }, { type = "box" } },
        { { type = "cone", radius = 2000, height = 40, position = { 30, 480, 0 } }, { type = "cone", height = 1 } },
        { { type = "box", dimensions = { 4000, 1000, 4000 } }, cube },
        { { type = "circle", radius = 500 }, { type = "rectangle" }, planar = true },
    }
    for _, case in ipairs(cases) do
        it(("as a %s on a large %s"):format(case[2].type, case[1].type), function()
            local random = support.random(3)
            for _ = 1, 8 do
                local world = bullet3d.world.create { planar = case.planar }
                local ground = world:create_object { type = "static", position = { 0, -500, 0 }, shapes = { case[1] } }
                local body = world:create_object {
                    position = { random:number(-1, 1), 3, 0 }, angular_damping = 0.5, shape = case[2],
                    rotation = case.planar and random:number(0, 6) or random:rotation(),
                }
                simulate(world, 6)
                assert_near(0, body:get_shape(1):get_distance(ground:get_shape(1)), 0.002)
            end
        end)
    end
end)
