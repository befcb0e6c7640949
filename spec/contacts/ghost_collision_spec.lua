-- Adjacent triangles and segments act as one surface.
local bullet3d = require "bullet3d"
local fixtures = require "spec.contacts.fixtures"
local support = require "spec.support"

local assert_near, simulate = support.assert_near, support.simulate

for _, kind in ipairs { "mesh", "heightfield" } do
    local make_floor = fixtures["make_" .. kind]

    describe("coplanar " .. kind .. " chunks in separate objects", function()
        for _, body in ipairs(fixtures.bodies) do
            it("do not disturb a sliding " .. body.name, function()
                local world, chunk = bullet3d.world.create(), bullet3d.geometry.create(make_floor(4))
                for i = 0, 15 do
                    fixtures.create_static(world, chunk, { i % 4 * 4, 0, math.floor(i / 4) * 4 })
                end
                -- Along a grid line, along a seam, and diagonally. Each path is z and the velocity along x and z.
                for _, path in ipairs { { 2, 6, 0 }, { 4, 1.7, 0 }, { 1.3, 4, 3 }, { 14.2, 3.1, -5 } } do
                    local velocity, max_error = { path[2], 0, path[3] }, 0
                    local object = fixtures.create_body(world, body, 1.53, 0, path[1],
                        { friction = 0, linear_velocity = velocity })
                    simulate(world, 2, function()
                        max_error = math.max(max_error, math.abs(object:get_position().y - body.height))
                    end)
                    assert_near(0, max_error, 2e-3)
                    assert_near(velocity, object:get_linear_velocity(), 0.01)
                    object:destroy()
                end
            end)
        end
    end)

    describe("a flat " .. kind, function()
        it("does not deflect a bouncing sphere", function()
            local world, random = bullet3d.world.create(), support.random(4)
            fixtures.create_static(world, make_floor(8))
            for _ = 1, 20 do
                local radius = random:number(0.05, 0.6)
                local sphere = world:create_object {
                    position = { 4 + random:number(-0.3, 0.3) * radius, random:number(1, 6),
                        4 + random:number(-0.3, 0.3) * radius },
                    shape = { type = "sphere", radius = radius }, restitution = 0.8,
                }
                simulate(world, 2)
                local velocity = sphere:get_linear_velocity()
                assert_near({ 0, 0 }, { velocity.x, velocity.z }, 1e-3)
                sphere:destroy()
            end
        end)

        it("gives a tumbling body without friction no horizontal impulse", function()
            local world, random = bullet3d.world.create(), support.random(5)
            fixtures.create_static(world, make_floor(24))
            for _, body in ipairs(fixtures.bodies) do
                for _ = 1, 3 do
                    local x, z = random:number(-4, 4), random:number(-4, 4)
                    local object = fixtures.create_body(world, body, 12, 1, 12, {
                        friction = 0, rotation = random:rotation(), linear_velocity = { x, 0, z },
                        angular_velocity = random:vector(-3, 3),
                    })
                    simulate(world, 2)
                    local velocity = object:get_linear_velocity()
                    assert_near({ x, z }, { velocity.x, velocity.z }, 0.01, body.name)
                    object:destroy()
                end
            end
        end)

        it("lets a sphere roll off its boundary", function()
            local world = bullet3d.world.create()
            fixtures.create_static(world, make_floor(4))
            local sphere = world:create_object { position = { 4.1, 0.49, 2.3 }, shape = { type = "sphere" } }
            simulate(world, 2)
            assert.is_true(sphere:get_position().y < -1 and sphere:get_position().x > 4.5)
        end)
    end)
end

describe("the vertices of a straight chain", function()
    for _, case in ipairs {
        { { type = "circle" } }, { { type = "rectangle" } }, { { type = "capsule", radius = 0.3, height = 0.4 } },
        { { type = "polygon", vertices = { { -0.6, -0.5 }, { 0.6, -0.5 }, { 0, 1 } } } },
    } do
        it("give no horizontal impulse to a " .. case[1].type .. " that slides, tumbles or bounces", function()
            local world, random, vertices = bullet3d.world.create { planar = true }, support.random(6), {}
            for i = 0, 100 do
                vertices[i + 1] = { 20 - 0.4 * i, 0 }
            end
            world:create_object({ type = "static", shapes = {} }):add_chain { vertices = vertices, friction = 0 }
            for trial = 1, 12 do
                local speed, is_dropped = random:number(-8, 8), trial > 4
                local object = world:create_object {
                    position = { random:number(-1, 1), is_dropped and random:number(1.2, 4) or 0.5 }, shape = case[1],
                    rotation = is_dropped and random:number(0, 6) or 0, linear_velocity = { speed, 0 }, friction = 0,
                    restitution = trial > 8 and 0.7 or 0,
                }
                simulate(world, 2)
                assert_near(speed, object:get_linear_velocity().x, 0.01)
                assert.is_true(object:get_position().y > 0.2)
                object:destroy()
            end
        end)
    end
end)

describe("a hole in a heightfield", function()
    for _, body in ipairs(fixtures.bodies) do
        it("lets a " .. body.name .. " fall through beside its edge", function()
            local world, floor = bullet3d.world.create(), fixtures.make_heightfield(3)
            floor.spacing, floor.holes = 4, { 5 }
            fixtures.create_static(world, floor)
            local object = fixtures.create_body(world, body, 4.51, 0.1, 6)
            simulate(world, 1)
            assert_near({ 4.51, body.height + 0.1 - 5, 6 }, object:get_position(), 0.1)
        end)
    end
end)
