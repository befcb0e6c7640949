local bullet3d = require "bullet3d"
local fixtures = require "spec.vehicle.fixtures"
local support = require "spec.support"
local vmath, assert_near, assert_raises = bullet3d.vmath, support.assert_near, support.assert_raises
local create_world, create_car, drive = fixtures.create_world, fixtures.create_car, fixtures.drive

describe("a vehicle", function()
    it("reports each wheel's pose and ground, and reuses `out`", function()
        local world, ground = create_world()
        local car, chassis = create_car(world)
        drive(car, { steer = 1 }, 1)
        local wheel = car:get_wheel(2)
        assert_near({ 0.8, fixtures.RADIUS, -1.3 }, wheel.position, 1e-3)
        local axle = vmath.rotate(wheel.rotation, vmath.vector3(1, 0, 0))
        assert_near(fixtures.WHEELBASE / (fixtures.WHEELBASE / math.tan(0.5) - 0.8), axle.z / axle.x, 1e-3)
        assert.is_true(wheel.grounded)
        assert.equal(ground:get_shape(1), wheel.ground_shape)
        local position = wheel.position
        chassis:set_position { 0, 9, 0 }
        world:step(1 / 60)
        assert.equal(wheel, car:get_wheel(1, wheel))
        assert.is_true(rawequal(position, wheel.position))
        assert.same({ false, 0.3 }, { wheel.grounded, wheel.suspension_length, wheel.ground_shape })
    end)

    it("spins a wheel by the distance that it rolls", function()
        local car = create_car((create_world()))
        drive(car, { throttle = 0.2 }, 1)
        local wheel = car:get_wheel(1)
        assert_near(vmath.quat_rotation_x((wheel.position.z + 1.3) / fixtures.RADIUS), wheel.rotation, 0.01)
    end)

    it("wakes when its ground changes, and not for an unchanged input or a distant edit", function()
        local edits = {
            function(ground) ground:destroy() end,
            function(ground) ground:set_enabled(false) end,
            function(ground) ground:set_position { 0, -1, 0 } end,
            function(ground) ground:set_friction(0) end,
            function(ground) ground:get_shape(1):set_heights(65, 65, 1, { -1 }) end,
            function(ground)
                ground:get_world():create_object { type = "static", position = { 0.8, 0, 1.3 },
                    shape = { type = "sphere", radius = 0.1 } }
            end,
        }
        for _, edit in ipairs(edits) do
            local world, ground = create_world { ground = "heightfield" }
            local car, chassis = create_car(world)
            drive(car, { handbrake = 1 }, 3)
            ground:get_shape(1):set_heights(1, 1, 1, { 2 })
            drive(car, { handbrake = 1 }, 0.1)
            assert.is_false(chassis:is_awake())
            edit(ground)
            world:step(1 / 60)
            assert.is_true(chassis:is_awake())
        end
    end)

    it("ignores triggers and the shapes that its filter excludes", function()
        local world = create_world()
        local slab = { type = "box", dimensions = { 9, 0.2, 9 } }
        world:create_object { type = "trigger", shape = slab }
        world:create_object { type = "static", shape = slab, filter = { category_bits = 2 } }
        local car, chassis = create_car(world, { filter = { mask_bits = 1 } })
        drive(car, {}, 1)
        assert_near(fixtures.RIDE_HEIGHT, chassis:get_position().y, 1e-3)
    end)

    it("is skipped by a query's `ignore`, and has wheels in the debug lines", function()
        local world, ground = create_world()
        local car = create_car(world)
        for _, ignore in ipairs { car, { car } } do
            assert.equal(ground, world:cast_ray_closest({ 0, 5, 0 }, { 0, -9, 0 }, { ignore = ignore }).object)
        end
        local count = world:get_debug_lines().count
        car:destroy()
        assert.is_true(count > world:get_debug_lines().count)
    end)

    it("leaves its chassis when destroyed, and is destroyed with it", function()
        local world = create_world()
        local car, chassis = create_car(world)
        assert.equal(car, chassis:get_vehicle())
        drive(car, {}, 3)
        car:destroy()
        world:step(2)
        assert.is_nil(chassis:get_vehicle())
        assert_near(0.3, chassis:get_position().y, 0.01)
        car, chassis = create_car(world)
        chassis:destroy()
        assert.is_false(car:is_valid())
        assert_raises("vehicle", car.get_speed, car)
    end)

    it("continues bit-identically after a restore, after serialization, and with more workers", function()
        local function create_traffic(worker_count)
            local world, car = create_world { ground = "mesh", worker_count = worker_count }, nil
            for i = 1, 40 do
                car = create_car(world, { position = vmath.vector3(3 * i, 0, 0) })
                car:set_input { throttle = 1, steer = math.sin(i) }
            end
            world:step(1)
            return world, car
        end
        local world, car = create_traffic(1)
        local state, copy = world:save_state(), assert(bullet3d.world.deserialize(world:serialize()))
        world:step(1)
        local expected = world:get_state_hash()
        car:set_input { brake = 1 }
        assert.not_equal(expected, world:get_state_hash())
        car:destroy()
        world:restore_state(state)
        assert.is_true(car:is_valid())
        for _, other in ipairs { world, support.close_after_test(copy), (create_traffic(3)) } do
            other:step(1)
            assert.equal(expected, other:get_state_hash())
        end
    end)

    it("rejects bad definitions and input", function()
        local world, ground = create_world()
        local car, chassis = create_car(world)
        local body, wheels = world:create_object { shape = { type = "box" } }, { { position = { 0, 0, 0 } } }
        for message, definition in pairs {
            ["dynamic"] = { chassis = ground, wheels = wheels },
            ["already"] = { chassis = chassis, wheels = wheels },
            ["at least one wheel"] = { chassis = body, wheels = {} },
            ["wheels[1].radius"] = { chassis = body, wheels = { { position = { 0, 0, 0 }, radius = 0 } } },
            ["did you mean 'driven'"] = { chassis = body, wheels = { { position = { 0, 0, 0 }, drive = true } } },
            ["perpendicular"] = { chassis = body, wheels = wheels, forward = { 0, 1, 1 } },
            ["previous ratio"] = { chassis = body, wheels = wheels, engine = { gear_ratios = { 1, 2 } } },
            ["does not belong"] = { chassis = select(2, create_car(create_world(), nil)), wheels = wheels },
        } do
            assert_raises(message, world.create_vehicle, world, definition)
        end
        assert.is_nil(body:get_vehicle())
        assert_raises("throttle", car.set_input, car, { throttle = 2 })
        assert_raises("did you mean 'brake'", car.set_input, car, { brakes = 1 })
        assert_raises("index", car.get_wheel, car, 5)
        assert_raises("table", car.get_wheel, car, 1, 1)
    end)
end)
