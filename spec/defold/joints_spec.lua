local fixtures = require "spec.defold.fixtures"
local support = require "spec.support"
local vmath = require("bullet3d").vmath

local run_frames, vector3 = fixtures.run_frames, vmath.vector3
local assert_near, assert_raises = support.assert_near, support.assert_raises

-- `unit` is a metre in script units. The body is a disc of radius 0.5 m and mass 2, so its inertia is 0.25 kg m².
for _, unit in ipairs { 1, 50 } do
    describe(("a 2D joint in the Defold host, with %d units to a metre,"):format(unit), function()
        local MASS, INERTIA, GRAVITY = 2, 0.25, 10
        local game, globals, physics, body

        -- Joins a static "/base" at the origin to "/body" at (x, y) metres.
        local function create_joint(type_name, x, y, properties, options)
            options = options or {}
            local disc = { shape = "SPHERE", data = { unit / 2 } }
            game, globals = fixtures.create_game {
                ["/game.project"] = ("[physics]\nscale = %g\ngravity_y = %g"):format(1 / unit,
                    -(options.gravity or GRAVITY) * unit),
                ["/base.go"] = fixtures.format_body { type = "STATIC", shape = disc.shape, data = disc.data },
                ["/body.go"] = fixtures.format_body { mass = MASS, shape = disc.shape, data = disc.data },
            }
            physics = globals.physics
            game:spawn("/base.go", { id = "/base", rotation = vmath.quat_rotation_z(options.base_angle or 0) })
            game:spawn("/body.go", { id = "/body", position = { x * unit, y * unit, 0 } })
            body = globals.bullet3d.get_rigid_body("/body#body")
            physics.create_joint(physics["JOINT_TYPE_" .. type_name], "/base#body", "joint", vector3(), "/body#body",
                (options.anchor_b or vector3()) * unit, properties)
        end

        local function get_position()
            return body:get_position() / unit
        end

        local function get_properties()
            return physics.get_joint_properties("/base#body", "joint")
        end

        after_each(fixtures.clean_up)

        it("as FIXED, is a rope that is slack until max_length and then swings", function()
            create_joint("FIXED", 1, 0, { max_length = 2 * unit }, { base_angle = 2 })
            run_frames(game, 20)
            assert_near({ 1, -GRAVITY * 20 * 21 / 7200, 0 }, get_position(), 1e-4)
            local min_x = 0
            for _ = 1, 120 do
                run_frames(game)
                assert.is_true(vmath.length(get_position()) < 2.01)
                min_x = math.min(min_x, get_position().x)
            end
            assert.is_true(min_x < -1)
        end)

        it("as a rigid SPRING, is a pendulum of the right period, and also pushes", function()
            create_joint("SPRING", 3 * math.sin(0.1), -3 * math.cos(0.1), { length = 3 * unit })
            run_frames(game, math.floor(60 * math.pi * math.sqrt(3 / GRAVITY) + 0.5))
            assert_near({ -3 * math.sin(0.1), -3 * math.cos(0.1), 0 }, get_position(), 0.01)
            create_joint("SPRING", 0, 3, { length = 3 * unit })
            run_frames(game, 20)
            assert_near({ 0, 3, 0 }, get_position(), 0.01)
        end)

        for _, type_name in ipairs { "SPRING", "WHEEL" } do
            it(("as a soft %s, sags by gravity over the squared angular frequency"):format(type_name), function()
                local rest = type_name == "SPRING" and 2 or 0
                create_joint(type_name, 0, -rest,
                    { length = rest * unit, frequency = 1, damping = 1, local_axis_a = vector3(0, 1, 0) })
                run_frames(game, 100)
                assert_near({ 0, -rest - GRAVITY / (2 * math.pi) ^ 2, 0 }, get_position(), 0.005)
            end)
        end

        it("as HINGE, stops at its limits, which are relative to reference_angle", function()
            for side, angle in pairs { [1] = -0.5, [-1] = 0.25 } do
                create_joint("HINGE", side, 0,
                    { enable_limit = true, lower_angle = -0.6, upper_angle = 0.15, reference_angle = 0.1 },
                    { anchor_b = vector3(-side, 0, 0) })
                run_frames(game, 60)
                assert_near(angle - 0.1, get_properties().joint_angle, 0.01)
                assert_near({ side * math.cos(angle), side * math.sin(angle), 0 }, get_position(), 0.01)
            end
        end)

        for _, type_name in ipairs { "HINGE", "WHEEL" } do
            it(("as %s, has a motor whose torque is in newton metres at creation"):format(type_name), function()
                create_joint(type_name, 0, 0, { enable_motor = true, motor_speed = 9, max_motor_torque = 1 })
                run_frames(game, 30)
                assert_near(0.5 / INERTIA, body:get_angular_velocity().z, 0.01)
                assert_near(unit, get_properties().max_motor_torque)
                physics.set_joint_properties("/base#body", "joint", get_properties())
                run_frames(game, 30)
                assert_near(1 / INERTIA, get_properties().joint_speed, 0.01)
                assert_near({ 0, 0, 0 }, get_position(), 0.005)
            end)
        end

        it("as HINGE, counts whole turns, and resets omitted properties", function()
            create_joint("HINGE", 0, 0, { enable_motor = true, motor_speed = -10, max_motor_torque = 1000 })
            game:update(1)
            assert_near(-10, get_properties().joint_angle, 0.1)
            physics.set_joint_properties("/base#body", "joint", { collide_connected = true })
            local properties = get_properties()
            assert.same({ false, 0, false },
                { properties.enable_motor, properties.motor_speed, properties.collide_connected })
        end)

        it("as SLIDER, moves along local_axis_a between limits, with a motor speed in metres per second", function()
            local properties = {
                local_axis_a = vector3(4, -3, 0), enable_limit = true, lower_translation = -unit,
                upper_translation = 2 * unit, reference_angle = -math.pi / 2,
            }
            create_joint("SLIDER", 0, 0, properties, { base_angle = math.pi / 2 })
            run_frames(game, 60)
            assert_near({ -0.6, -0.8, 0 }, get_position(), 0.01)
            assert_near(vmath.quat(), body:get_rotation(), 1e-3)
            properties.enable_motor, properties.motor_speed, properties.max_motor_force = true, 1.5, 1000 * unit
            physics.set_joint_properties("/base#body", "joint", properties)
            run_frames(game, 60)
            assert_near({ 0.3, 0.4, 0 }, get_position(), 0.02)
            assert_near({ 0.5, 1.5 }, { get_properties().joint_translation, get_properties().joint_speed }, 0.02)
        end)

        it("as WELD, is rigid, or an angular spring", function()
            create_joint("WELD", 1, 0, nil, { anchor_b = vector3(-1, 0, 0) })
            run_frames(game, 60)
            assert_near({ 1, 0, 0 }, get_position(), 0.005)
            create_joint("WELD", 1, 0, { frequency = 4, damping = 1 }, { anchor_b = vector3(-1, 0, 0) })
            run_frames(game, 110)
            -- Box2D's stiffness is the inertia about the centre of mass times the squared angular frequency.
            local angle = math.asin(-get_position().y)
            assert_near(MASS * GRAVITY * math.cos(angle) / (INERTIA * (8 * math.pi) ^ 2), angle, 0.005)
        end)

        it("reports the reaction on body B", function()
            local weight = MASS * GRAVITY * unit
            create_joint("FIXED", 0, -2, { max_length = 2 * unit })
            run_frames(game, 30)
            assert_near({ 0, weight, 0 }, physics.get_joint_reaction_force("/base#body", "joint"), weight / 100)
            create_joint("WELD", 1, 0, nil, { anchor_b = vector3(-1, 0, 0) })
            run_frames(game, 30)
            assert_near({ 0, weight, 0 }, physics.get_joint_reaction_force("/base#body", "joint"), weight / 100)
            -- The weight acts 1 m from the anchor, and Defold returns newton metres times `unit`.
            assert_near(weight, physics.get_joint_reaction_torque("/base#body", "joint"), weight / 100)
        end)

        it("lets its bodies sleep", function()
            create_joint("FIXED", 0, -2, { max_length = 2 * unit })
            run_frames(game, 200)
            assert.is_false(body:is_awake())
        end)

        it("ends with destroy_joint or with either body", function()
            create_joint("WELD", 0, 0)
            physics.destroy_joint("/base#body", "joint")
            assert_raises("/base#body has no joint 'joint'", get_properties)
            assert.same({}, body:get_constraints())
            create_joint("FIXED", 0, -1, { max_length = unit })
            globals.go.delete("/body")
            run_frames(game, 2)
            assert_raises("has no joint", get_properties)
        end)

        it("rejects invalid arguments, and changes nothing", function()
            create_joint("HINGE", 0, 0, { motor_speed = 3 })
            local function create_another(type_value, id, properties)
                physics.create_joint(type_value, "/base#body", id, vector3(), "/body#body", vector3(), properties)
            end
            assert_raises("already has a joint 'joint'", create_another, 0, "joint")
            assert_raises("a physics.JOINT_TYPE_ constant, got 9", create_another, 9, "b")
            assert_raises("length must be 0 or more, got -1", create_another, 0, "b", { length = -1 })
            assert_raises("physics.create_joint", create_another, 0, "b", { length = 1e30 })
            assert_raises("local_axis_a must have", create_another, 3, "b", { local_axis_a = vector3(0, 0, 1) })
            assert_raises("lower_angle must not exceed upper_angle", physics.set_joint_properties, "/base#body",
                "joint", { enable_limit = true, lower_angle = 1 })
            assert.same({ 1, 3 }, { #body:get_constraints(), get_properties().motor_speed })
        end)
    end)
end
