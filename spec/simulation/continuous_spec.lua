local bullet3d = require "bullet3d"
local support = require "spec.support"
local scenes = require "spec.support.scenes"
local assert_near, simulate = support.assert_near, support.simulate

local CUBE = {}
for i = 0, 7 do
    CUBE[i + 1] = { i % 2 * 0.4 - 0.2, math.floor(i / 2) % 2 * 0.4 - 0.2, math.floor(i / 4) * 0.4 - 0.2 }
end

local PROJECTILES = {
    small_sphere = { { type = "sphere", radius = 0.02 } },
    box = { { type = "box" } },
    hull = { { type = "hull", vertices = CUBE } },
    rod = { { type = "capsule", radius = 0.03, height = 2 } },
    plate = { { type = "box", dimensions = { 1, 0.02, 1 } } },
    compound = {
        { type = "sphere", radius = 0.1, position = { 0.5, 0, 0 } }, { type = "cylinder", radius = 0.1, height = 0.3 },
    },
}

local WALLS = {
    ["a thin box"] = { type = "box", dimensions = { 4000, 0.01, 4000 } },
    ["a mesh"] = scenes.make_quad_mesh(4000),
    ["a heightfield"] = {
        type = "heightfield", heights = { 0, 0, 0, 0 }, columns = 2, rows = 2, spacing = 4000,
        position = { -2000, 0, -2000 },
    },
}

describe("a fast body", function()
    for wall_name, wall in pairs(WALLS) do
        for name, shapes in pairs(PROJECTILES) do
            it(("as a %s does not tunnel through %s"):format(name, wall_name), function()
                local random = support.random(3)
                for _, speed in ipairs { 5, 20, 60, 200, 1000 } do
                    for trial = 1, 20 do
                        local world = bullet3d.world.create()
                        world:create_object { type = "static", shapes = { wall } }
                        local body = world:create_object {
                            shapes = shapes, position = { 0, random:number(2, 4), 0 }, rotation = random:rotation(),
                            linear_velocity = { random:number(0, speed), -speed, 0 },
                            angular_velocity = trial % 2 == 0 and random:vector(-20, 20) or nil,
                        }
                        simulate(world, 1)
                        assert(body:get_center_of_mass_position().y > 0, ("speed %g, trial %d"):format(speed, trial))
                    end
                end
            end)
        end
    end

    it("stays in a closed box through repeated bounces", function()
        local world = bullet3d.world.create()
        local walls = {}
        for axis = 1, 3 do
            for _, side in ipairs { -3, 3 } do
                local position, dimensions = { 0, 0, 0 }, { 6.1, 6.1, 6.1 }
                position[axis], dimensions[axis] = side, 0.05
                walls[#walls + 1] = { type = "box", position = position, dimensions = dimensions }
            end
        end
        world:create_object { type = "static", shapes = walls }
        local random, bodies = support.random(11), {}
        for i = 1, 20 do
            bodies[i] = world:create_object {
                shapes = i % 2 == 0 and PROJECTILES.small_sphere or PROJECTILES.hull, restitution = 0.95,
                position = random:vector(-2, 2), linear_velocity = random:vector(-150, 150),
            }
        end
        simulate(world, 5)
        for _, body in ipairs(bodies) do
            assert_near({ 0, 0, 0 }, body:get_position(), 3)
        end
    end)

    it("hits a dynamic body and conserves momentum", function()
        local world = scenes.create_zero_gravity_world()
        local box = scenes.create_box(world, { mass = 9, linear_velocity = { 2, 0, 0 } })
        scenes.create_sphere(world, { position = { -20, 0.5, 0 }, mass = 1, linear_velocity = { 502, 0, 0 } })
        simulate(world, 0.2)
        assert_near(52, box:get_linear_velocity().x, 0.1)
    end)

    it("collides with a fast approaching body, even in the first substep", function()
        for _, type in ipairs { "dynamic", "kinematic" } do
            for _, speed in ipairs { 0, 200, 300, 400 } do
                for distance = 2, 12 do
                    local world = scenes.create_zero_gravity_world()
                    local sphere = scenes.create_sphere(world, { linear_velocity = { speed, 0, 0 } })
                    local other = scenes.create_sphere(world, {
                        type = type, position = { distance, 0.5, 0 }, linear_velocity = { -300, 0, 0 },
                    })
                    simulate(world, 0.1)
                    assert(sphere:get_position().x < other:get_position().x,
                        ("%s, %g, %g"):format(type, speed, distance))
                end
            end
        end
    end)

    it("is not stopped by a trigger or a filtered slot", function()
        local world = scenes.create_zero_gravity_world()
        world:create_object { type = "static", shapes = {
            { type = "box", trigger = true }, { type = "box", position = { 7, 0, 0 }, filter = { mask_bits = 0 } },
        } }
        local sphere = scenes.create_sphere(world, { position = { -12, 0, 0 }, linear_velocity = { 300, 0, 0 } })
        simulate(world, 1)
        assert_near(288, sphere:get_position().x, 1e-2)
    end)

    it("loses no distance on the floor that it rolls on", function()
        local world = bullet3d.world.create()
        world:create_object { type = "static", shapes = { scenes.make_quad_mesh(400) } }
        local sphere = scenes.create_sphere(world, {
            linear_velocity = { 100, 0, 0 }, angular_velocity = { 0, 0, -200 },
        })
        simulate(world, 1)
        assert_near({ 100, 0.5, 0 }, sphere:get_position(), 0.01)
    end)

    it("stops at a thin plate that is itself moving fast", function()
        for i = 1, 10 do
            local world = scenes.create_zero_gravity_world()
            local plate = world:create_object {
                position = { 10 + i * 0.37, 0, 0 }, linear_velocity = { 0, -5, 0 },
                shape = { type = "box", dimensions = { 0.1, 4, 4 } },
            }
            local projectile = scenes.create_sphere(world, { scale = 0.1, linear_velocity = { 300, 0, 0 } })
            world:step(0.2)
            assert.is_true(projectile:get_position().x < plate:get_position().x)
        end
    end)

    it("collides with another head-on", function()
        for i = 1, 10 do
            local world = scenes.create_zero_gravity_world()
            local left = scenes.create_sphere(world, { linear_velocity = { 200, 0, 0 } })
            local right = scenes.create_sphere(world, {
                position = { 10 + i * 0.37, 0.5, 0 }, linear_velocity = { -200, 0, 0 },
            })
            world:step(1)
            support.assert_near(1, right:get_position().x - left:get_position().x, 0.01)
        end
    end)

    it("that is kinematic hits a sleeping sphere", function()
        for _, speed in ipairs { 10, 30, 100 } do
            local world = scenes.create_zero_gravity_world()
            local sphere = scenes.create_sphere(world, { position = { 3.3, 0, 0 }, scale = 0.2 })
            world:step(3)
            world:create_object {
                type = "kinematic", linear_velocity = { speed, 0, 0 },
                shape = { type = "box", dimensions = { 0.1, 4, 4 } },
            }
            world:step(1)
            support.assert_near({ speed, 0, 0 }, sphere:get_linear_velocity(), 0.01)
        end
    end)
end)

describe("an impact within a substep", function()
    local ROUND_AND_FLAT = { { type = "sphere", radius = 0.25 }, { type = "box", dimensions = { 0.5, 0.5, 0.5 } } }

    local function create_wall(world, x, fields)
        fields = fields or {}
        fields.type, fields.position = fields.type or "static", { x + (x > 0 and 0.05 or -0.05), 0, 0 }
        fields.shape = { type = "box", dimensions = { 0.1, 400, 400 } }
        return world:create_object(fields)
    end

    it("leaves the body where the reflected path ends", function()
        for _, shape in ipairs(ROUND_AND_FLAT) do
            for _, restitution in ipairs { 0, 0.5, 1 } do
                local world = scenes.create_zero_gravity_world()
                create_wall(world, 1.25)
                local body = world:create_object {
                    shape = shape, friction = 0, restitution = restitution, linear_velocity = { 180, 60, 0 },
                }
                support.step_world(world)
                assert_near({ 1 - 2 * restitution, 1, 0 }, body:get_position(), 1e-3)
                assert_near({ -180 * restitution, 60, 0 }, body:get_linear_velocity(), 0.01)
                assert_near({ 0, 0, 0 }, body:get_angular_velocity(), 0.05)
            end
        end
    end)

    it("is followed by further ones", function()
        local world = scenes.create_zero_gravity_world()
        create_wall(world, 1.25)
        create_wall(world, -1.25)
        local sphere = world:create_object {
            shape = ROUND_AND_FLAT[1], friction = 0, restitution = 1, linear_velocity = { 8.5 * 60, 0, 0 },
        }
        support.step_world(world)
        assert_near({ 0.5, 0, 0 }, sphere:get_position(), 0.02) -- two periods of 4 m, and 0.5 m
    end)

    it("applies Coulomb friction", function()
        -- A solid sphere slips until it rolls, at 5/7 of its speed.
        for _, case in ipairs { { 0.05, 60 - 0.05 * 120 }, { 1, 60 * 5 / 7 } } do
            local world = scenes.create_zero_gravity_world()
            create_wall(world, 1.25, { friction = case[1] })
            local sphere =
                world:create_object { shape = ROUND_AND_FLAT[1], friction = case[1], linear_velocity = { 120, 60, 0 } }
            support.step_world(world)
            assert_near({ 0, case[2], 0 }, sphere:get_linear_velocity(), 0.01)
        end
    end)

    it("is relative to a kinematic shape", function()
        local world = scenes.create_zero_gravity_world()
        create_wall(world, 1.25, { type = "kinematic", linear_velocity = { -60, 0, 0 } })
        local sphere =
            world:create_object { shape = ROUND_AND_FLAT[1], restitution = 1, linear_velocity = { 60, 0, 0 } }
        support.step_world(world)
        assert_near({ -180, 0, 0 }, sphere:get_linear_velocity(), 0.01)
        assert_near({ 0.5 - 1.5, 0, 0 }, sphere:get_position(), 1e-3)
    end)

    it("gives one begin, one hit and one end event", function()
        for _, shape in ipairs(ROUND_AND_FLAT) do
            local world = scenes.create_zero_gravity_world()
            create_wall(world, 1.25, { contact_events = true, hit_events = true })
            world:create_object { shape = shape, mass = 2, restitution = 0.5, linear_velocity = { 180, 0, 0 } }
            local events = scenes.record_events(world, 5)
            assert.equal(3, #events)
            assert.same({ "contact_begin", "hit", "contact_end" }, { events[1].type, events[2].type, events[3].type })
            assert_near({ -1, 0, 0 }, events[2].normal, 1e-6)
            assert_near(1.25, events[2].point.x, 1e-3)
            assert_near(180, events[2].approach_speed, 0.01)
            assert_near(2 * 180 * 1.5, events[2].impulse, 0.1)
        end
    end)

    it("obeys a pre-solve callback", function()
        for _, is_solid in ipairs { true, false } do
            local world = scenes.create_zero_gravity_world()
            local target = { on_pre_solve = function() return is_solid end }
            create_wall(world, 1.25, { pre_solve_callbacks = true, callback_target = target })
            local sphere = world:create_object { shape = ROUND_AND_FLAT[1], linear_velocity = { 180, 0, 0 } }
            support.step_world(world)
            assert_near(is_solid and 1 or 3, sphere:get_position().x, 1e-3)
        end
    end)

    it("stops a falling stack in order", function()
        for _, speed in ipairs { 12, 20, 40, 100 } do
            for trial = 1, 5 do
                local world, boxes = bullet3d.world.create(), {}
                scenes.create_floor(world)
                for index = 1, 5 do
                    boxes[index] = world:create_object {
                        position = { 0, 3 + trial * speed / 300 + 0.3 * index, 0 }, linear_velocity = { 0, -speed, 0 },
                        shape = { type = "box", dimensions = { 1, 0.3, 1 } },
                    }
                end
                -- No box may sink into the one below by more than half of its height.
                simulate(world, 0.5, function()
                    for index = 2, #boxes do
                        local distance = boxes[index]:get_position().y - boxes[index - 1]:get_position().y
                        assert(distance > 0.15, ("speed %g, box %d: %g m"):format(speed, index, distance))
                    end
                end)
            end
        end
    end)

    it("keeps the joints of a chain closed", function()
        local vmath, random = bullet3d.vmath, support.random(5)
        local half_link = vmath.vector3(0.2, 0, 0)
        for trial = 1, 12 do
            local world, links, speed = scenes.create_zero_gravity_world(), {}, random:number(10, 40)
            world:create_object {
                type = "static", position = { random:number(0, 2), random:number(-3, -2), 0 },
                shape = { type = "box", dimensions = { 0.2, 0.2, 6 } },
            }
            for index = 1, 6 do
                links[index] = world:create_object {
                    position = half_link * (2 * index - 2), linear_velocity = { 0, -speed, 0 },
                    shape = { type = "box", dimensions = { 0.4, 0.14, 0.14 } },
                }
                if index > 1 then
                    bullet3d.constraint.create_point_to_point(links[index - 1], links[index],
                        { pivot_a = half_link, pivot_b = -half_link })
                end
            end
            local function get_pivot(link, offset)
                return link:get_position() + vmath.rotate(link:get_rotation(), offset)
            end
            simulate(world, 0.5, function()
                for index = 2, #links do
                    local gap = get_pivot(links[index - 1], half_link) - get_pivot(links[index], -half_link)
                    assert(vmath.length(gap) < 0.1, ("trial %d: %g m"):format(trial, vmath.length(gap)))
                end
            end)
            local speed_sum = 0
            for _, link in ipairs(links) do speed_sum = speed_sum - link:get_linear_velocity().y end
            assert(speed_sum < 0.95 * #links * speed, ("trial %d: no impact"):format(trial))
        end
    end)
end)

describe("a trigger", function()
    local function create_gate(world, x, thickness)
        return world:create_object {
            type = "trigger", position = { x, 0, 0 }, shape = { type = "box", dimensions = { thickness, 8, 8 } },
        }:get_shape(1)
    end

    -- Returns "+name" for each begin event and "-name" for each end event.
    local function record_crossings(world, step_count, names)
        local words = {}
        for index, event in ipairs((scenes.record_events(world, step_count))) do
            words[index] = (event.type == "trigger_begin" and "+" or "-") .. names[event.trigger_shape]
        end
        return table.concat(words, " ")
    end

    it("reports each fast body that crosses it", function()
        local random = support.random(7)
        for name, shapes in pairs(PROJECTILES) do
            for _, type in ipairs { "dynamic", "kinematic" } do
                for _, speed in ipairs { 30, 200, 3000 } do
                    local world = scenes.create_zero_gravity_world()
                    create_gate(world, 0, 0.01)
                    world:create_object {
                        type = type, shapes = shapes, position = { random:number(-4, -3), 0, 0 },
                        rotation = random:rotation(), linear_velocity = { speed, 0, 0 },
                    }
                    local _, counts = scenes.record_events(world, 15)
                    assert(counts.trigger_begin == #shapes and counts.trigger_end == #shapes, name)
                end
            end
        end
    end)

    it("gives the events of one substep in the order of the path", function()
        local world = scenes.create_zero_gravity_world()
        local names = {}
        for _, gate in ipairs { { "e", 10, 3 }, { "b", 3, 0.01 }, { "d", 8.4, 1 }, { "a", 0, 1 }, { "c", 5, 0.01 } } do
            names[create_gate(world, gate[2], gate[3])] = gate[1]
        end
        world:create_object { shape = { type = "sphere", radius = 0.05 }, linear_velocity = { 600, 0, 0 } }
        assert.equal("+a -a +b -b +c -c +d +e -d", record_crossings(world, 1, names))
        assert.equal("-e", record_crossings(world, 3, names))
    end)

    it("sees the path of a bounce, and nothing behind the wall", function()
        local world = scenes.create_zero_gravity_world()
        local names = { [create_gate(world, 1, 0.01)] = "front", [create_gate(world, 3, 0.01)] = "behind" }
        scenes.create_box(world, { type = "static", position = { 2.2, 0, 0 }, trigger_events = false })
        world:create_object {
            shape = { type = "sphere", radius = 0.05 }, restitution = 1, linear_velocity = { 300, 0, 0 },
        }
        assert.equal("+front -front +front -front", record_crossings(world, 2, names))
    end)

    it("on a fast body reports the shapes that it passes", function()
        local world = scenes.create_zero_gravity_world()
        scenes.create_box(world, { type = "static", position = { 3, 0, 0 }, scale = 0.1 })
        local probe = world:create_object {
            shape = { type = "sphere", radius = 0.1, trigger = true }, linear_velocity = { 600, 0, 0 },
        }
        assert.equal("+probe -probe", record_crossings(world, 2, { [probe:get_shape(1)] = "probe" }))
    end)
end)

describe("a body that makes many revolutions in a substep", function()
    it("ends at the angle that its angular velocity gives", function()
        local world = scenes.create_zero_gravity_world()
        local box = scenes.create_box(world, { angular_velocity = { 0, 0, 6000 } })
        support.step_world(world)
        support.assert_near_rotation({ 0, 0, math.sin(50), math.cos(50) }, box:get_rotation())
    end)
end)
