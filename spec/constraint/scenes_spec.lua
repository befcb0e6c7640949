local bullet3d = require "bullet3d"
local fixtures = require "spec.constraint.joint_fixtures"
local support = require "spec.support"
local vmath = bullet3d.vmath
local assert_near, simulate = support.assert_near, support.simulate

local function get_anchor_error(joint)
    local a, b = joint:get_frame_a(), joint:get_frame_b()
    return vmath.length(fixtures.to_world_point(joint:get_body_a(), { a.x, a.y, a.z })
        - fixtures.to_world_point(joint:get_body_b(), { b.x, b.y, b.z }))
end

-- Returns the ragdoll's bodies and joints. `unit` is one meter in world units.
local function create_ragdoll(world, unit, random)
    local parts, joints = {}, {}
    local along_y = vmath.quat_rotation_z(math.pi / 2)
    local function add_part(x, y, radius, height, mass)
        parts[#parts + 1] = world:create_object {
            position = { x * unit, y * unit, 0 }, mass = mass, angular_damping = 0.85, linear_damping = 0.05,
            linear_velocity = { random:number(-1.5, 1.5) * unit, 0, random:number(-1.5, 1.5) * unit },
            shape = { type = "capsule", radius = radius * unit, height = height * unit },
        }
        return parts[#parts]
    end
    local function add_joint(a, b, x, y, span)
        local frames = span and { frame_a_rotation = along_y, frame_b_rotation = along_y }
        local joint = fixtures.create_joint(span and "cone_twist" or "hinge", a, b, { x * unit, y * unit, 0 }, frames)
        if span then
            joint:set_cone_twist_limits(span, span, 0.3)
        else
            joint:set_hinge_limits(0, 2)
        end
        joints[#joints + 1] = joint
    end
    local pelvis, chest = add_part(0, 2, 0.13, 0.1, 12), add_part(0, 2.35, 0.14, 0.2, 20)
    add_joint(pelvis, chest, 0, 2.15, 0.4)
    add_joint(chest, add_part(0, 2.72, 0.1, 0.05, 5), 0, 2.6, 0.6)
    for side = -1, 1, 2 do
        local thigh, arm = add_part(0.11 * side, 1.62, 0.07, 0.3, 8), add_part(0.25 * side, 2.35, 0.05, 0.2, 2)
        add_joint(pelvis, thigh, 0.11 * side, 1.85, 0.8)
        add_joint(thigh, add_part(0.11 * side, 1.18, 0.05, 0.32, 4), 0.11 * side, 1.4)
        add_joint(chest, arm, 0.25 * side, 2.5, 1.3)
        add_joint(arm, add_part(0.25 * side, 2.05, 0.04, 0.2, 1.5), 0.25 * side, 2.2)
    end
    return parts, joints
end

local function assert_finite(object)
    for _, value in ipairs { object:get_position(), object:get_rotation(), object:get_linear_velocity(),
        object:get_angular_velocity() } do
        for _, number in ipairs(support.get_components(value)) do
            assert(math.abs(number) < 1e10, "not finite: " .. tostring(value))
        end
    end
end

fixtures.describe_at_each_scale(describe, "constraints", function(create_world, scale)
    for seed = 1, 10 do
        it(("let ragdoll %d come to rest with its anchors coincident"):format(seed), function()
            local world = create_world { 0, -10 / scale, 0 }
            world:create_object { type = "static", shape = { type = "plane" } }
            local parts, joints = create_ragdoll(world, 1 / scale, support.random(seed))
            simulate(world, 20)
            for _, part in ipairs(parts) do
                assert.is_false(part:is_awake())
                assert.is_true(part:get_position().y > 0.03 / scale and part:get_position().y < 0.6 / scale)
            end
            for _, joint in ipairs(joints) do
                assert_near(0, get_anchor_error(joint), 0.005 / scale)
            end
        end)
    end

    it("hold 50 times a link's mass on a chain, with at most 2% stretch", function()
        local world = create_world(fixtures.GRAVITY)
        local last_link = fixtures.create_static_body(world)
        for i = 1, 10 do
            local link = fixtures.create_sphere(world, { 0, -i, 0 }, { radius = 0.4, mass = i == 10 and 50 or 1 })
            fixtures.create_joint("point_to_point", last_link, link, { 0, 0.5 - i, 0 })
            last_link = link
        end
        simulate(world, 10)
        assert_near(-10, last_link:get_position().y, 0.2)
    end)

    it("add no energy to a swinging chain", function()
        local world = create_world(fixtures.GRAVITY)
        local links = { [0] = fixtures.create_static_body(world) }
        for i = 1, 20 do
            links[i] = fixtures.create_sphere(world, { i / 2, 0, 0 }, { radius = 0.2 })
            fixtures.create_joint("point_to_point", links[i - 1], links[i], { i / 2 - 0.25, 0, 0 })
        end
        local _, maximum = fixtures.measure_range(world, 20, function()
            local energy = 0
            for _, link in ipairs(links) do
                energy = energy + 10 * link:get_position().y + vmath.length_sqr(link:get_linear_velocity()) / 2
                    + 0.016 * vmath.length_sqr(link:get_angular_velocity()) / 2
            end
            return energy
        end)
        assert.is_true(maximum < 1)
    end)

    it("support and drive a car", function()
        local world = create_world(fixtures.GRAVITY)
        world:create_object { type = "static", friction = 1, shape = { type = "plane" } }
        local body = world:create_object {
            position = { 0, 1, 0 }, mass = 800, shape = { type = "box", dimensions = { 1.6, 0.4, 4 } } }
        local axles = {}
        for i = 1, 4 do
            local anchor = { i % 2 * 2 - 1, 0.4, i <= 2 and 1.5 or -1.5 }
            axles[i] = fixtures.create_joint("hinge2", body,
                fixtures.create_sphere(world, anchor, { radius = 0.4, mass = 20 }), anchor,
                { axis1 = { 0, 1, 0 }, axis2 = { 1, 0, 0 } })
            axles[i]:set_limit(6, 0, 0)
            axles[i]:set_spring_stiffness(3, 20000)
            axles[i]:set_spring_damping(3, 2000)
        end
        simulate(world, 4)
        assert_near(1 - 8000 / 4 / 20000, body:get_position().y, 0.01)
        for _, axle in ipairs(axles) do
            axle:set_6dof_motor(4, true, -10, 300)
        end
        simulate(world, 5)
        assert_near({ 0, 0, 4 }, body:get_linear_velocity(), 0.05)
    end)

    it("hold a body with locked rotation", function()
        local world = create_world(fixtures.GRAVITY)
        local sphere = fixtures.create_sphere(world, { 3, 1, 2 }, { radius = 0.1 })
        sphere:set_angular_factor(fixtures.ZERO)
        fixtures.create_joint("point_to_point", sphere, nil)
        simulate(world, 1)
        assert_near({ 3, 1, 2 }, sphere:get_position())
    end)

    for _, name in ipairs(fixtures.TYPES) do
        it("work in a planar world as a " .. name, function()
            local world = bullet3d.world.create { planar = true, scale = scale }
            local static_body = world:create_object { type = "static", shape = { type = "circle" } }
            local pendulum = world:create_object { position = { 0, -2 }, shape = { type = "circle", radius = 0.02 } }
            pendulum:set_activation_state(bullet3d.collision_object.DISABLE_DEACTIVATION)
            fixtures.create_joint(name, static_body, pendulum)
            pendulum:set_linear_velocity { 0.2, 0 }
            if name == "slider" then
                simulate(world, 5)
                assert_near({ 1, -2, 0 }, pendulum:get_position())
            else
                local period = fixtures.measure_period(world, 9, function() return pendulum:get_position().x end)
                assert_near(2 * math.pi * math.sqrt(0.2), period, 0.01)
                assert_near(2, vmath.length(pendulum:get_position()), 1e-3)
                assert.equal(0, pendulum:get_position().z)
            end
        end)
    end
end)

describe("unsatisfiable constraints", function()
    local MAGNITUDES = { 0, 1e-30, 1e-3, 1, 1e6, 1e38 }

    local function configure_joint(joint, name, pick, pick_magnitude)
        if name == "hinge" then
            joint:set_hinge_limits(-pick_magnitude(), pick_magnitude())
            joint:set_hinge_motor(true, pick_magnitude(), pick_magnitude())
        elseif name == "cone_twist" then
            joint:set_cone_twist_limits(pick_magnitude(), pick_magnitude(), pick_magnitude(), pick { 0, 1 },
                pick { 0, 1 }, pick { 0, 1 })
            joint:enable_cone_twist_motor(pick { true, false })
        elseif name == "slider" then
            joint:set_slider_limits(pick_magnitude(), pick_magnitude(), pick_magnitude(), pick_magnitude())
            joint:set_slider_motor(pick { "linear", "angular" }, true, -pick_magnitude(), pick_magnitude())
        elseif name ~= "point_to_point" then
            local axis = pick { 1, 2, 3, 4, 5, 6 }
            joint:set_limit(axis, pick_magnitude(), pick_magnitude())
            joint:set_6dof_motor(axis, true, pick_magnitude(), pick_magnitude())
            if name == "hinge2" or name == "generic_6dof_spring" then
                joint:enable_spring(axis, true)
                joint:set_spring_stiffness(axis, pick_magnitude())
                joint:set_spring_damping(axis, name == "hinge2" and pick_magnitude() or pick { 0, 0.5, 1 })
            end
        end
    end

    for seed, name in ipairs(fixtures.TYPES) do
        it("leave every number finite, as a " .. name, function()
            local random = support.random(seed)
            local function pick(list)
                return random:pick(list)
            end
            for _ = 1, 150 do
                local world = bullet3d.world.create()
                local bodies = {}
                for i = 1, 2 do
                    bodies[i] = fixtures.create_sphere(world, { pick { 0, 1 }, pick { 0, 2 }, 0 },
                        { type = pick { false, false, "static", "kinematic" } or nil, mass = pick { 1e-20, 1, 1e20 } })
                    bodies[i]:set_linear_factor(pick { fixtures.ZERO, { 1, 1, 1 }, { 1, 0, 1 }, { 3, 3, 3 } })
                    bodies[i]:set_angular_factor(pick { fixtures.ZERO, { 1, 1, 1 }, { 0, 1, 0 }, { 5, 1, 0.1 } })
                end
                local joint = fixtures.create_joint(name, bodies[1], bodies[2], { pick { 0, 1, 1e6 }, 0, 0 })
                configure_joint(joint, name, pick, function() return pick(MAGNITUDES) end)
                bodies[2]:set_rotation(pick { fixtures.IDENTITY, { 0, 1, 0, 0 }, { 0, 1, 0, 1 }, { 0, 0, 1, 1 } })
                support.step_world(world, 20)
                assert_finite(bodies[1])
                assert_finite(bodies[2])
                assert.is_true(joint:get_applied_impulse() < math.huge)
            end
        end)
    end

    it("still give axes at gimbal lock", function()
        local world = bullet3d.world.create()
        local sphere = fixtures.create_sphere(world, fixtures.ZERO)
        local joint = fixtures.create_joint("generic_6dof", sphere, nil)
        sphere:set_rotation { 0.5, 0.5, -0.5, 0.5 }
        for axis = 1, 3 do
            assert_near(1, vmath.length(joint:get_6dof_axis(axis)))
        end
    end)
end)
