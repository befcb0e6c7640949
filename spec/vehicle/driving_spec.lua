local bullet3d = require "bullet3d"
local fixtures = require "spec.vehicle.fixtures"
local support = require "spec.support"
local vmath, assert_near = bullet3d.vmath, support.assert_near
local create_world, create_car, drive = fixtures.create_world, fixtures.create_car, fixtures.drive

local function assert_between(lower, upper, value)
    assert_near((lower + upper) / 2, value, (upper - lower) / 2)
end

for _, ground in ipairs(fixtures.GROUND_KINDS) do
    describe("a default car on a " .. ground, function()
        it("rests at the sag of its springs, and sleeps", function()
            local car, chassis = create_car(create_world { ground = ground }, { position = vmath.vector3(0, 0.5, 0) })
            drive(car, {}, 6)
            assert_near({ 0, fixtures.RIDE_HEIGHT, 0 }, chassis:get_position(), 1e-3)
            assert_near(0.3 - fixtures.SAG, car:get_wheel(3).suspension_length, 1e-3)
            assert.is_false(chassis:is_awake())
        end)

        it("accelerates in a straight line, shifts up, stops and reverses, at any mass", function()
            for layout, mass in pairs { front = 5, rear = 1200, all = 40000 } do
                local car, chassis = create_car(create_world { ground = ground }, { drive = layout, mass = mass })
                drive(car, { throttle = 1 }, 2)
                -- The engine gives 5 m/s^2. Front wheels grip less: mu g / 2 / (1 + mu height / wheelbase).
                local acceleration = layout == "front" and 5 / (1 + fixtures.RIDE_HEIGHT / fixtures.WHEELBASE) or 5
                assert_between(0.92, 1, car:get_speed() / (2 * acceleration))
                drive(car, { throttle = 1 }, 4)
                assert.is_true(car:get_gear() > 1 and car:get_rpm() > 3000 and car:get_rpm() < 6000)
                assert_near(0, chassis:get_position().x, 0.02)
                drive(car, { brake = 1 }, 4)
                assert_near({ 0, 0, 0 }, chassis:get_linear_velocity(), 1e-3)
                assert.equal(1, car:get_gear())
                drive(car, { throttle = -0.5 }, 2)
                assert_between(-5, -4, car:get_speed())
                assert.equal(-1, car:get_gear())
            end
        end)

        it("brakes in the distance v^2 / (2 mu g)", function()
            for _, friction in ipairs { 0.3, 1 } do
                local car, chassis = create_car((create_world { ground = ground, friction = friction }))
                fixtures.set_speed(car, 20)
                local start = chassis:get_position()
                drive(car, { brake = 1 }, 8)
                assert_near(1, vmath.length(chassis:get_position() - start) / (400 / (20 * friction)), 0.03)
            end
        end)

        it("corners at up to mu g", function()
            for _, friction in ipairs { 0.4, 1 } do
                local car, chassis = create_car((create_world { ground = ground, friction = friction }))
                fixtures.set_speed(car, 25)
                drive(car, { steer = 0.3 }, 1)
                local velocity = chassis:get_linear_velocity()
                drive(car, { steer = 0.3 }, 0.5)
                assert_between(0.92, 1.01, vmath.length(chassis:get_linear_velocity() - velocity) / (5 * friction))
                assert.is_true(chassis:get_position().x > 0)
            end
        end)

        it("holds on a slope with no creep, in any direction, and rolls down when released", function()
            local slope = vmath.quat_rotation_x(0.3)
            for yaw, input in pairs { [0] = { handbrake = 1 }, [1] = { brake = 1, steer = 1 }, [3] = { brake = 1 } } do
                local car, chassis = create_car(create_world { ground = ground, rotation = slope },
                    { rotation = slope * vmath.quat_rotation_y(yaw) })
                chassis:set_activation_state(bullet3d.collision_object.DISABLE_DEACTIVATION)
                drive(car, input, 4)
                local position = chassis:get_position()
                drive(car, input, 10)
                assert_near(position, chassis:get_position(), 1e-3)
                drive(car, {}, 2)
                assert.is_true(chassis:get_position().y < position.y - 0.3)
            end
        end)
    end)
end

describe("a default car", function()
    it("follows the same path on a plane, a mesh and a heightfield", function()
        local expected
        for _, ground in ipairs(fixtures.GROUND_KINDS) do
            local car, chassis = create_car((create_world { ground = ground }))
            drive(car, { throttle = 1 }, 3)
            drive(car, { throttle = 0.3, steer = -0.3 }, 5)
            expected = expected or chassis:get_position()
            assert_near(expected, chassis:get_position(), 0.05)
        end
    end)

    it("neither rolls over nor spins in a slalom at full throttle", function()
        for _, friction in ipairs { 0.5, 1, 2 } do
            for _, layout in ipairs { "front", "rear", "all" } do
                local car, chassis = create_car(create_world { friction = friction }, { drive = layout })
                fixtures.set_speed(car, 20)
                for turn = 1, 5 do
                    drive(car, { throttle = 1, steer = turn % 2 * 2 - 1 }, 1.5, function()
                        assert_near(1, fixtures.get_up(chassis).y, 0.03)
                        assert_near(1, car:get_speed() / vmath.length(chassis:get_linear_velocity()), 0.15)
                    end)
                end
            end
        end
    end)

    it("turns slowly on the radius wheelbase / tan(steer angle)", function()
        local car, chassis = create_car((create_world()))
        drive(car, { throttle = 0.1, steer = 1 }, 4)
        assert_near(fixtures.WHEELBASE / math.tan(0.5), car:get_speed() / -chassis:get_angular_velocity().y, 0.1)
    end)

    it("locks its rear wheels with the handbrake", function()
        local car = create_car((create_world()))
        fixtures.set_speed(car, 15)
        drive(car, { handbrake = 1 }, 0.5)
        assert_near(0, car:get_wheel(1).longitudinal_slip, 1e-3)
        assert_near(-1, car:get_wheel(3).longitudinal_slip, 1e-6)
        assert_near(car:get_speed() / fixtures.RADIUS, car:get_wheel(1).angular_velocity, 0.1)
    end)

    it("climbs a kerb, from rest and at speed", function()
        for _, speed in ipairs { 0, 5, 25 } do
            local world = create_world()
            local car, chassis = create_car(world)
            fixtures.set_speed(car, speed)
            world:create_object { type = "static", friction = 1, position = { 0, 0, chassis:get_position().z - 102 },
                shape = { type = "box", dimensions = { 20, 0.3, 200 } } }
            drive(car, { throttle = 0.6 }, 3, function()
                assert.is_true(chassis:get_position().y < fixtures.RIDE_HEIGHT + 0.3)
            end)
            assert_near(fixtures.RIDE_HEIGHT + 0.15, chassis:get_position().y, 0.01)
            assert.is_true(car:get_speed() > math.max(speed, 4))
        end
    end)

    it("lands on its bump stops without the chassis touching the ground", function()
        local car, chassis = create_car(create_world(), { position = vmath.vector3(0, 20, 0) })
        drive(car, {}, 6, function() assert.is_true(chassis:get_position().y > 0.54) end)
        assert_near(fixtures.RIDE_HEIGHT, chassis:get_position().y, 1e-3)
    end)

    it("drives away with one side on ice, by its limited-slip differential", function()
        local world = create_world { friction = 0 }
        world:create_object { type = "static", friction = 1, position = { 10, -0.499, 0 },
            shape = { type = "box", dimensions = { 20, 1, 200 } } }
        local car = create_car(world, { drive = "all" })
        drive(car, { throttle = 0.4 }, 2)
        assert_between(3.2, 4, car:get_speed())
    end)

    it("tows a trailer, with the acceleration of their total mass", function()
        local world = create_world()
        local car, chassis = create_car(world)
        local body = world:create_object { position = { 0, fixtures.RIDE_HEIGHT, 4.5 }, mass = 600,
            shape = { type = "box", dimensions = { 1.6, 0.5, 2.5 } } }
        local trailer = world:create_vehicle { chassis = body,
            wheels = { { position = { -0.8, -0.2, 0.2 } }, { position = { 0.8, -0.2, 0.2 } } } }
        local hitch = bullet3d.constraint.create_point_to_point(body, chassis, { anchor = { 0, 0.6, 2.2 } })
        drive(car, { throttle = 1 }, 3)
        assert_between(9, 10, trailer:get_speed())
        assert_between(-2100, -1800, hitch:get_force().z)
        drive(car, { steer = 0.3 }, 4)
        assert.is_true(body:get_position().x > 5 and fixtures.get_up(body).y > 0.98)
        drive(car, { brake = 1 }, 8)
        assert.is_false(chassis:is_awake() or body:is_awake())
    end)

    it("rides a platform that starts to move after it has fallen asleep", function()
        local world = create_world()
        local platform = world:create_object { type = "kinematic", friction = 1, position = { 0, 1.5, 0 },
            shape = { type = "box", dimensions = { 10, 1, 10 } } }
        local car, chassis = create_car(world, { position = vmath.vector3(0, 2, 0) })
        drive(car, { brake = 1 }, 4)
        assert.is_false(chassis:is_awake())
        platform:set_linear_velocity { 0.6, 0.3, 0.8 }
        platform:set_angular_velocity { 0, 0.2, 0 }
        drive(car, { brake = 1 }, 8)
        assert_near({ 0, 0.5 + fixtures.RIDE_HEIGHT, 0 }, chassis:get_position() - platform:get_position(), 0.1)
        assert_near({ 0, 0.2, 0 }, chassis:get_angular_velocity(), 0.01)
    end)

    it("pushes dynamic ground back, conserving momentum, and weighs on it", function()
        local world = create_world()
        local raft = world:create_object { mass = 2400, friction = 1, position = { 0, 1.5, 0 },
            shape = { type = "box", dimensions = { 6, 1, 40 } } }
        local rail = bullet3d.constraint.create_slider(raft, nil, { axis = { 0, 0, 1 } })
        local car, chassis = create_car(world, { position = vmath.vector3(0, 2, 0) })
        drive(car, {}, 4)
        assert.is_false(raft:is_awake() or chassis:is_awake())
        assert_near(36000, rail:get_force().y, 50)
        drive(car, { throttle = 0.5 }, 1.5)
        assert.is_true(car:get_speed() > 3)
        assert_near(car:get_speed() / 2, raft:get_linear_velocity().z, 0.01)
    end)

    it("drives over a light plank without launching it", function()
        local world = create_world()
        local plank = world:create_object { mass = 3, friction = 1, position = { 0, 0.025, -4 },
            shape = { type = "box", dimensions = { 3, 0.05, 1 } } }
        local car, chassis = create_car(world)
        drive(car, { throttle = 0.2 }, 5, function() assert.is_true(plank:get_position().y < 0.1) end)
        assert.is_true(chassis:get_position().z < -8)
        assert_near({ 0, 0.025, -4 }, plank:get_position(), 0.3)
    end)
end)

describe("a tuned car", function()
    it("bounces at the frequency of its suspension", function()
        local world = create_world()
        local _, chassis = create_car(world, { wheel = { frequency = 2, damping_ratio = 0 } })
        local height = 0.85 - 10 / (4 * math.pi) ^ 2
        assert_near(0.5, require("spec.constraint.joint_fixtures").measure_period(world, 2,
            function() return chassis:get_position().y - height end), 0.005)
    end)

    it("is stable on very stiff suspension", function()
        local car, chassis = create_car(create_world(), { wheel = { frequency = 100 }, anti_roll = 5 })
        drive(car, { throttle = 1, steer = 0.2 }, 3)
        assert_near(0.85, chassis:get_position().y, 0.01)
    end)

    it("accelerates by torque * ratio / radius, up to the speed of max_rpm", function()
        local engine = { max_torque = 140, max_rpm = 3000, gear_ratios = { 2 }, final_drive = 3 }
        local car = create_car(create_world(), { engine = engine })
        drive(car, { throttle = 1 }, 2)
        -- Rolling resistance is 0.015 of the weight, and the wheels add 2% of inertia.
        assert_near(2 * (140 * 6 / fixtures.RADIUS / 1200 - 0.15) / 1.02, car:get_speed(), 0.05)
        drive(car, { throttle = 1 }, 12)
        assert_near(3000 * math.pi / 30 / 6 * fixtures.RADIUS, car:get_speed(), 0.02)
        assert_near(3000, car:get_rpm(), 1)
    end)

    it("rolls less with stiffer anti-roll bars", function()
        local rolls = {}
        for i, anti_roll in ipairs { 0, 1 } do
            local car = create_car(create_world(), { anti_roll = anti_roll })
            fixtures.set_speed(car, 12)
            drive(car, { steer = 0.15, throttle = 0.05 }, 3)
            rolls[i] = car:get_wheel(2).suspension_length - car:get_wheel(1).suspension_length
        end
        assert_near(3, rolls[1] / rolls[2], 0.3) -- the roll stiffness is 1 + 2 * anti_roll times the springs'
    end)

    it("drives along X in a planar world", function()
        local world = support.close_after_test(bullet3d.world.create { planar = true })
        world:create_object { type = "static", friction = 1, shapes = {} }
            :add_chain { vertices = { { 90, 0 }, { 5, 0 }, { -9, 0 } }, friction = 1 }
        local chassis = world:create_object { position = { 0, fixtures.RIDE_HEIGHT }, mass = 500,
            shape = { type = "rectangle", dimensions = { 4, 0.6 } } }
        local car = world:create_vehicle { chassis = chassis,
            wheels = { { position = { -1.3, -0.2 }, driven = true }, { position = { 1.3, -0.2 }, driven = true } } }
        drive(car, { throttle = 0.5 }, 4)
        assert_between(8.5, 10, chassis:get_linear_velocity().x)
        assert_near(fixtures.RIDE_HEIGHT, chassis:get_position().y, 0.005)
    end)
end)
