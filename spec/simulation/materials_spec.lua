local bullet3d = require "bullet3d"
local support = require "spec.support"
local scenes = require "spec.support.scenes"
local assert_near, simulate, vmath = support.assert_near, support.simulate, bullet3d.vmath

-- Returns the effective friction coefficient, from a sliding box's loss of speed over 0.2 s.
local function measure_friction(floor_fields, box_fields, direction)
    local world = bullet3d.world.create()
    scenes.create_floor(world, floor_fields)
    local box = scenes.create_box(world, box_fields)
    box:set_linear_velocity((direction or vmath.vector3(1, 0, 0)) * 5)
    simulate(world, 0.2)
    return (5 - vmath.length(box:get_linear_velocity())) / 2
end

-- Returns the ratio of a body's rebound speed to `speed`, in zero gravity.
local function measure_restitution(floor_fields, fields, speed, height, create_body)
    local world = scenes.create_zero_gravity_world()
    scenes.create_floor(world, floor_fields)
    local body = (create_body or scenes.create_sphere)(world, fields)
    body:set_position { 0, height or 1, 0 }
    body:set_linear_velocity { 0, -speed, 0 }
    simulate(world, 2)
    return body:get_linear_velocity().y / speed
end

describe("friction", function()
    it("stops a box after v^2 / (2 mu g)", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world)
        local box = scenes.create_box(world, { linear_velocity = { 5, 0, 0 } })
        simulate(world, 2)
        assert_near({ 2.5, 0.5, 0 }, box:get_position(), 0.05)
    end)

    it("is the same in every direction", function()
        for angle = 0, 90, 15 do
            local direction = vmath.vector3(math.cos(math.rad(angle)), 0, math.sin(math.rad(angle)))
            assert_near(0.5, measure_friction(nil, nil, direction), 0.005)
        end
    end)

    for mixing, expected in pairs { average = 0.5, mean = 0.4, multiply = 0.16, minimum = 0.2, maximum = 0.8 } do
        it("mixes by " .. mixing, function()
            local floor = { friction = 0.8, friction_mixing = mixing }
            local box = { friction = 0.2, friction_mixing = mixing }
            assert_near(expected, measure_friction(floor, box), 0.005)
        end)
    end

    it("takes the mixing of the higher priority, and on a tie the later one", function()
        local floor = { friction = 0.8, friction_mixing = "maximum" }
        assert_near(0.8, measure_friction(floor, { friction = 0.2, friction_mixing = "minimum" }), 0.005)
        local high_priority = { friction = 0.2, friction_mixing = "minimum", friction_priority = 1 }
        assert_near(0.2, measure_friction(floor, high_priority), 0.005)
    end)

    it("holds a box on a slope below the friction angle, and lets it slide above", function()
        for degrees, acceleration in pairs { [25] = 0, [30] = 10 * (0.5 - 0.5 * math.sqrt(0.75)) } do
            local angle = math.rad(degrees)
            local world = bullet3d.world.create { gravity = { 10 * math.sin(angle), -10 * math.cos(angle), 0 } }
            scenes.create_floor(world)
            local box = scenes.create_box(world)
            simulate(world, 1.5)
            assert_near(acceleration * 1.5, box:get_linear_velocity().x, 0.01)
            assert_near(acceleration * 1.5 ^ 2 / 2, box:get_position().x, 0.02)
        end
    end)

    it("belongs to each slot, meshes included", function()
        local world = bullet3d.world.create()
        world:create_object { type = "static", shapes = {
            scenes.make_quad_mesh(20, { position = { 0, 0, 0 }, friction = 0 }),
            scenes.make_quad_mesh(20, { position = { 0, 0, 20 } }),
        } }
        local frictionless_box = scenes.create_box(world, { linear_velocity = { 3, 0, 0 } })
        local default_box = scenes.create_box(world, { position = { 0, 0.5, 20 }, linear_velocity = { 3, 0, 0 } })
        simulate(world, 1)
        assert_near(3, frictionless_box:get_linear_velocity().x, 1e-3)
        assert_near(0, default_box:get_linear_velocity().x, 1e-3)
    end)

    it("changes immediately, also through surface_material", function()
        local world = bullet3d.world.create()
        local floor = scenes.create_floor(world, { friction = 0 }):get_shape(1)
        local box = scenes.create_box(world, { linear_velocity = { 5, 0, 0 } })
        simulate(world, 0.5)
        local material = floor:get_surface_material()
        material.friction = 0.5
        floor:set_surface_material(material)
        simulate(world, 0.5)
        assert_near(2.5, box:get_linear_velocity().x, 0.01)
    end)

    it("turns a sliding sphere into a rolling one at 5/7 of its speed", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world)
        local sphere = scenes.create_sphere(world, { linear_velocity = { 7, 0, 0 } })
        simulate(world, 3)
        assert_near({ 5, 0, 0 }, sphere:get_linear_velocity(), 1e-3)
    end)

    it("causes no ghost collision for a box or a sphere on a tiled floor", function()
        for _, create_body in ipairs { scenes.create_box, scenes.create_sphere } do
            for _, speed in ipairs { 0.3, 2, 5, 40 } do
                local world = bullet3d.world.create()
                for x = -1, math.ceil(speed * 3) + 1 do
                    scenes.create_box(world, { type = "static", position = { x, -0.5, 0 } })
                end
                local body = create_body(world, { friction = 0, linear_velocity = { speed, 0, 0 } })
                simulate(world, 3, function() assert_near(0.5, body:get_position().y, 2e-3) end)
                assert_near(speed * 3, body:get_position().x, speed * 0.01)
            end
        end
    end)
end)

describe("restitution", function()
    it("equals the configured value, from any height", function()
        for i = 0, 199 do
            assert_near(1, measure_restitution(nil, { restitution = 1 }, 2, 0.6 + i * 0.00173), 1e-5)
        end
        for _, value in ipairs { 0, 0.3, 0.8, 1.5 } do
            assert_near(value, measure_restitution(nil, { restitution = value }, 7, 1.03), 1e-5)
            assert_near(value, measure_restitution(nil, { restitution = value }, 7, 1.03, scenes.create_box), 5e-3)
        end
    end)

    it("holds at a speed of 200", function()
        assert_near(1, measure_restitution(nil, { restitution = 1 }, 200, 10), 1e-4)
    end)

    it("mixes independently of friction, by its own priority", function()
        local floor = { restitution = 0.8, friction_priority = 9 }
        assert_near(0.8, measure_restitution(floor, { restitution = 0.5 }, 5), 1e-5)
        local sphere = { restitution = 0.5, restitution_mixing = "multiply", restitution_priority = 1 }
        assert_near(0.4, measure_restitution(floor, sphere, 5), 1e-5)
    end)

    it("holds at slow speeds down to 0.05 m/s, and gives no bounce below", function()
        for _, speed in ipairs { 0.9, 0.3, 0.06 } do
            assert_near(0.9, measure_restitution(nil, { restitution = 0.9 }, speed, 0.55), 1e-5)
        end
        assert_near(0, measure_restitution(nil, { restitution = 1 }, 0.04, 0.55), 1e-3)
    end)

    it("neither gains nor loses height at 1, and reaches e^2 of it otherwise", function()
        for restitution, seconds in pairs { [1] = 20, [0.5] = 0.9 } do
            local world = bullet3d.world.create()
            scenes.create_floor(world)
            local sphere = scenes.create_sphere(world, { position = { 0, 3.5, 0 }, restitution = restitution })
            simulate(world, seconds)
            local max_height = 0
            simulate(world, 2, function() max_height = math.max(max_height, sphere:get_position().y - 0.5) end)
            assert_near(3 * restitution ^ 2, max_height, 0.08)
        end
    end)

    it("swaps the velocities of equal spheres", function()
        local world = scenes.create_zero_gravity_world()
        local a = scenes.create_sphere(world, { restitution = 1, linear_velocity = { 4, 0, 0 } })
        local b = scenes.create_sphere(world, { position = { 2.01, 0.5, 0 } })
        simulate(world, 1)
        assert_near({ 0, 0, 0 }, a:get_linear_velocity())
        assert_near({ 4, 0, 0 }, b:get_linear_velocity())
    end)
end)

describe("rolling resistance", function()
    it("slows a rolling sphere by 5/7 of the larger coefficient times g", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world, { rolling_resistance = 0.14 })
        local sphere = scenes.create_sphere(world, {
            rolling_resistance = 0.01, linear_velocity = { 3, 0, 0 }, angular_velocity = { 0, 0, -6 },
        })
        simulate(world, 1)
        assert_near(2, sphere:get_linear_velocity().x, 0.01)
        simulate(world, 3)
        assert_near({ 0, 0, 0 }, sphere:get_linear_velocity(), 1e-3)
    end)

    it("does not affect a polyhedron", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world)
        local box = scenes.create_box(world, { friction = 0, rolling_resistance = 1, angular_velocity = { 0, 2, 0 } })
        simulate(world, 1)
        assert_near(2, box:get_angular_velocity().y, 1e-3)
    end)
end)

describe("a conveyor", function()
    local function measure_load_velocity(floor_fields, box_fields)
        local world = bullet3d.world.create()
        scenes.create_floor(world, floor_fields)
        local box = scenes.create_box(world, box_fields)
        simulate(world, 4)
        return box:get_linear_velocity()
    end

    it("moves its load along +X at any tangent_speed", function()
        assert_near({ 2, 0, 0 }, measure_load_velocity { tangent_speed = 2 }, 1e-3)
        assert_near({ -0.2, 0, 0 }, measure_load_velocity { tangent_speed = -0.2 }, 1e-3)
    end)

    it("runs along tangent_direction in the shape's frame", function()
        assert_near({ 0, 0, 2 }, measure_load_velocity { tangent_speed = 2, tangent_direction = { 0, 0, 1 } }, 1e-3)
        assert_near({ 0, 0, -2 },
            measure_load_velocity { tangent_speed = 2, rotation = vmath.quat_rotation_y(math.pi / 2) }, 1e-3)
    end)

    it("adds the load's own tangent_speed", function()
        assert_near({ 3, 0, 0 }, measure_load_velocity({ tangent_speed = 2 }, { tangent_speed = 1 }), 1e-3)
    end)

    it("wakes its load when it starts", function()
        local world = bullet3d.world.create()
        local conveyor, box = scenes.create_floor(world), scenes.create_box(world)
        simulate(world, 3)
        assert.is_false(box:is_awake())
        conveyor:get_shape(1):set_tangent_speed(1)
        simulate(world, 1)
        assert_near(1, box:get_linear_velocity().x, 1e-3)
    end)
end)

describe("density", function()
    it("determines the distribution of momentum", function()
        local world = scenes.create_zero_gravity_world()
        local heavy = scenes.create_sphere(world, { density = 3, linear_velocity = { 4, 0, 0 } })
        local light = scenes.create_sphere(world, { position = { 2, 0.5, 0 } })
        simulate(world, 1)
        assert_near(3, heavy:get_linear_velocity().x, 0.01)
        assert_near(3, light:get_linear_velocity().x, 0.02)
    end)

    it("of zero leaves a body that still falls and rests", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world)
        local box = scenes.create_box(world, { density = 0, position = { 0, 2, 0 } })
        simulate(world, 2)
        assert_near(0.5, box:get_position().y, 1e-3)
    end)
end)
