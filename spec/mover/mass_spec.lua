local bullet3d = require "bullet3d"
local support = require "spec.support"
local create_level = require "spec.mover.level_fixture"

local assert_near = support.assert_near
local GRAVITY = 10

for _, planar in ipairs { false, true } do
    describe(planar and "a planar mover with mass" or "a 3D mover with mass", function()
        local level, world
        before_each(function()
            level = create_level(planar)
            world = level.world
        end)
        after_each(function() level:destroy() end)

        local function create_body(x, y, width, height, mass, friction)
            local shape = planar and { type = "rectangle", dimensions = { width, height } }
                or { type = "box", dimensions = { width, height, 1 } }
            return world:create_object { position = { x, y, 0 }, shape = shape, mass = mass, friction = friction }
        end

        -- A plank of 4 x 0.1 whose top is at y = 0, on a hinge at its centre with limits of 0.2 radians.
        local function create_seesaw(mass)
            local plank = create_body(0, -0.05, 4, 0.1, mass)
            local hinge = bullet3d.constraint.create_hinge(plank, nil, {
                frame_a_position = { 0, 0, 0 }, frame_a_rotation = { 0, 0, 0, 1 },
            })
            hinge:set_hinge_limits(-0.2, 0.2)
            return plank, hinge
        end

        -- Friction holds a body against mass * GRAVITY * 0.5.
        for _, case in ipairs { { 80, 500, true }, { 120, 500, false }, { 1e5, 500, false }, { 1e3, 6000, true },
            { 1e5, math.huge, true }, { 1, 0, false } } do
            local mass, force, moves = case[1], case[2], case[3]
            local verb = moves and "moves" or "cannot move"
            it(("%s %g kg with a max_push_force of %g"):format(verb, mass, force), function()
                level:create_floor()
                local body = create_body(1.3, 0.5, 2, 1, mass)
                local mover = level:create_mover(0, 0, { max_push_force = force ~= 500 and force or nil })
                level:run_frames(mover, 1, 120)
                local displacement = body:get_position().x - 1.3
                assert.is_true(moves and displacement > 1 or not moves and math.abs(displacement) < 0.01, displacement)
                assert.is_true(mover:get_position().x < displacement + 0.01)
            end)
        end

        for _, moves_per_second in ipairs { 15, 60, 240 } do
            it(("accelerates a body by force / mass at %d moves a second"):format(moves_per_second), function()
                level:create_floor { friction = 0 }
                local body, mover = create_body(0.8, 0.5, 1, 1, 1000, 0), level:create_mover(0, 0)
                for _ = 1, 2 * moves_per_second do
                    mover:move { 4 / moves_per_second, -0.01, 0 }
                    world:step(1 / moves_per_second)
                end
                assert_near(2 * 500 / 1000, body:get_linear_velocity().x, 0.04)
            end)
        end

        it("gains no force from several moves in one substep, and stops pushing with its moves", function()
            level:create_floor { friction = 0 }
            local body, mover = create_body(0.8, 0.5, 1, 1, 100, 0), level:create_mover(0, 0)
            for _ = 1, 50 do
                mover:move { 0.1, 0, 0 }
            end
            support.step_world(world, 10)
            assert_near(500 / 60 / 100, body:get_linear_velocity().x, 1e-4)
        end)

        for _, plank_mass in ipairs { 0.2, 20, 500 } do
            it(("tips a sleeping seesaw of %g kg towards its own side"):format(plank_mass), function()
                for _, side in ipairs { -1, 1 } do
                    local plank, hinge = create_seesaw(plank_mass)
                    support.simulate(world, 3)
                    local mover = level:create_mover(1.5 * side, 0)
                    local result = level:run_frames(mover, 0, 120)
                    assert.is_true(result.grounded)
                    assert_near(-0.2 * side, hinge:get_hinge_angle(), 0.005)
                    assert_near(-1.5 * math.sin(0.2), result.position.y, 0.02)
                    mover:destroy()
                    plank:destroy()
                end
            end)
        end

        for _, case in ipairs { { 50, -0.2 }, { 90, 0.2 } } do
            it(("balances a seesaw against %g kg by their weights"):format(case[1]), function()
                local _, hinge = create_seesaw(20)
                create_body(-1.5, 0.1, 0.6, 0.2, case[1])
                local result = level:run_frames(level:create_mover(1.5, 0), 0, 150)
                assert.is_true(result.grounded)
                assert_near(case[2], hinge:get_hinge_angle(), 0.01)
            end)
        end

        it("repeats its push and its weight bit for bit after a restore", function()
            create_seesaw(20)
            create_body(1.2, 0.25, 0.5, 0.5, 30)
            local mover = level:create_mover(0.5, 0)
            level:run_frames(mover, 1, 15)
            mover:move { 0.05, 0, 0 }
            local state, hashes = world:save_state(), {}
            for i = 1, 2 do
                world:step(1 / 60)
                level:run_frames(mover, 1, 30)
                hashes[i] = world:get_state_hash()
                world:restore_state(state)
            end
            assert.equal(hashes[1], hashes[2])
        end)

        it("leaves a seesaw level with a mass of 0", function()
            local _, hinge = create_seesaw(20)
            level:run_frames(level:create_mover(1.5, 0, { mass = 0 }), 0, 60)
            assert_near(0, hinge:get_hinge_angle(), 1e-3)
        end)

        it("compresses a spring by its weight over the stiffness, and leaves the body's mass as it was", function()
            local anchor, platform = level:create_block(5, 5, 6, 6), create_body(0, -0.5, 1, 1, 10)
            local spring = bullet3d.constraint.create_generic_6dof_spring(anchor, platform, {
                frame_a_position = { -5.5, -6, 0 }, frame_a_rotation = { 0, 0, 0, 1 },
                frame_b_position = { 0, 0, 0 }, frame_b_rotation = { 0, 0, 0, 1 },
            })
            for axis = 4, 6 do
                spring:set_limit(axis, 0, 0)
            end
            spring:set_limit(2, 1, -1)
            spring:enable_spring(2, true)
            spring:set_spring_stiffness(2, 4000)
            spring:set_spring_damping(2, 0)
            local inertia = platform:get_local_inertia()
            local result = level:run_frames(level:create_mover(0, 0, { mass = 90 }), 0, 180)
            assert_near(-(90 + 10) * GRAVITY / 4000, result.position.y, 0.005)
            assert.same({ 10, 0.1, inertia },
                { platform:get_mass(), platform:get_inverse_mass(), platform:get_local_inertia() })
        end)

        for _, mass in ipairs { 1e-3, 0.1, 5 } do
            it(("stands steadily on a body of %g kg, which falls asleep"):format(mass), function()
                level:create_floor()
                for _, case in ipairs { { -10, 0, 0.5 }, { 0, 0.4, 0.5 }, { 10, -0.3, 0.04 } } do
                    local x, offset, height = case[1], case[2], case[3]
                    local body = create_body(x, height / 2, 1, height, mass)
                    local mover = level:create_mover(x + offset, height)
                    level:run_frames(mover, 0, 240, { on_frame = function(result)
                        assert(result.grounded)
                        assert_near({ x + offset, height, 0 }, result.position, 0.003)
                    end })
                    assert_near({ x, height / 2, 0 }, body:get_position(), 0.003)
                    assert.is_false(body:is_awake())
                end
            end)
        end

        it("walks over light boards without moving them", function()
            level:create_floor()
            local boards = {}
            for i = 1, 5 do
                boards[i] = create_body(1.05 * i, 0.05, 1, 0.1, 0.05)
            end
            assert_near({ 7, 0, 0 }, level:run_frames(level:create_mover(0, 0), 2, 210).position, 0.01)
            for i, board in ipairs(boards) do
                assert_near({ 1.05 * i, 0.05, 0 }, board:get_position(), 0.02)
            end
        end)

        it("stands steadily on a stack of light boxes", function()
            level:create_floor()
            for i = 1, 3 do
                create_body(0, 0.5 * i - 0.25, 1, 0.5, 0.5)
            end
            level:run_frames(level:create_mover(0.2, 1.5), 0, 240, { on_frame = function(result)
                assert_near({ 0.2, 1.5, 0 }, result.position, 0.02)
            end })
        end)

        it("does not spin a body that falls with it", function()
            local body, mover = create_body(0, -0.5, 1, 1, 1), level:create_mover(0.3, 0)
            local result = level:run_frames(mover, 0, 30)
            assert.is_true(result.grounded)
            assert_near(-GRAVITY / 2, body:get_linear_velocity().y, 0.01)
            assert_near({ 0, 0, 0 }, body:get_angular_velocity(), 0.35) -- the first substep starts from rest
        end)

        it("does not push the body that it stands in", function()
            level:create_floor { friction = 0 }
            local kind = planar and "rectangle" or "box"
            local cart = world:create_object { friction = 0, mass = 20, shapes = {
                { type = kind, dimensions = { 4, 0.2, planar and 0 or 2 }, position = { 0, 0.1, 0 } },
                { type = kind, dimensions = { 0.2, 1, planar and 0 or 2 }, position = { 1, 0.7, 0 } },
            } }
            level:run_frames(level:create_mover(0, 0.2), 2, 90)
            assert_near(0, cart:get_position().x, 0.02)
        end)
    end)
end
