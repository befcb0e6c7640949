local bullet3d = require "bullet3d"
local support = require "spec.support"
local create_level = require "spec.mover.level_fixture"

local assert_near, assert_raises = support.assert_near, support.assert_raises
local ONE_WAY = { one_way = { 0, 1, 0 } }

for _, planar in ipairs { false, true } do
    describe(planar and "a planar mover" or "a 3D mover", function()
        local level, world
        before_each(function()
            level = create_level(planar)
            world = level.world
        end)
        after_each(function() level:destroy() end)

        local function create_box(x, y, overrides)
            return world:create_object {
                position = { x, y, 0 }, shape = { type = planar and "rectangle" or "box" },
                mass = overrides and overrides.mass,
            }
        end

        it("is a kinematic capsule that rays hit", function()
            local mover = level:create_mover(0, 1)
            mover:move { 2, 0, 0 }
            local hit = world:cast_ray_closest({ 2, 9, 0 }, { 0, -9, 0 })
            assert.same({ mover:get_object(), "kinematic" }, { hit.object, hit.object:get_type() })
            assert_near({ 2, 2.8, 0 }, hit.point)
            assert_near({ 1.7, 2, 0 }, world:cast_ray_closest({ 0, 2, 0 }, { 9, 0, 0 }).point)
        end)

        it("crouches, and fails to stand up under a ledge", function()
            level:create_floor()
            level:create_block(1, 1.2, 3, 2)
            local mover = level:create_mover(0, 0)
            assert_near(0.7, mover:move { 2, 0, 0 }.position.x)
            assert.is_true(mover:set_size { total_height = 1 })
            assert_near({ 2, 0, 0 }, mover:move { 1.3, 0, 0 }.position)
            assert.is_false(mover:set_size { total_height = 1.8 })
            assert_near(1, mover:get_object():get_shape(1):get_aabb().upper.y)
            assert.is_true(mover:set_size { total_height = 1.2 })
            mover:move { 2, 0, 0 }
            assert.is_true(mover:set_size { radius = 0.5, total_height = 2 })
            assert_near({ 4.5, 2, planar and 0 or 0.5 }, mover:get_object():get_shape(1):get_aabb().upper)
            assert.is_false(mover:set_size { radius = 1.5, total_height = 3 })
            assert_near({ 4, 0, 0 }, mover:get_position())
        end)

        it("can grow wider on a slope", function()
            level:create_ramp(0, 30, 10)
            local mover = level:create_mover(5, 5)
            mover:move { 0, -9, 0 }
            assert.is_true(mover:set_size { radius = 0.6 })
            assert_near({ 5, 5 / math.sqrt(3) + 0.6 * (2 / math.sqrt(3) - 1), 0 }, mover:get_position())
        end)

        for _, velocity in ipairs { { 2, 0, 0 }, { 0, 5, 0 }, { -3, -30, 0 } } do
            it(("follows a platform that moves at (%d, %d)"):format(velocity[1], velocity[2]), function()
                local platform = level:create_block(-2, -1, 2, 0, { type = "kinematic" })
                local mover = level:create_mover(0, 0)
                mover:move { 0, 0, 0 }
                platform:set_linear_velocity(velocity)
                local result = level:run_frames(mover, 1, 60, { on_frame = function(r) assert(r.grounded) end })
                assert_near(velocity, result.ground_velocity)
                assert_near({ velocity[1] + 1, velocity[2], 0 }, mover:get_position(), 1e-4)
                support.step_world(world, 60)
                assert_near({ 2 * velocity[1] + 1, 2 * velocity[2], 0 }, mover:get_position(), 1e-4)
                assert_near({ 0, 0, 0 }, mover:get_object():get_linear_velocity())
            end)
        end

        it("follows a platform that a script teleports", function()
            local platform, mover = level:create_block(-2, -1, 2, 0, { type = "kinematic" }), level:create_mover(1, 0)
            mover:move { 0, 0, 0 }
            platform:set_position { 3, 1.5, 0 }
            assert_near({ 4, 2, 0 }, mover:move { 0, -0.01, 0 }.position)
        end)

        it("is pushed off its platform by a wall", function()
            level:create_block(-2, -1, 2, 0, { type = "kinematic", linear_velocity = { 2, 0, 0 } })
            level:create_block(1, 0.1, 2, 3)
            local mover = level:create_mover(0, 0)
            assert_near({ 0.7, 0, 0 }, level:run_frames(mover, 0, 60).position)
            assert.is_false(level:run_frames(mover, 0, 60).grounded)
        end)

        it("is carried by a conveyor", function()
            level:create_floor { tangent_speed = 2 }
            local mover = level:create_mover(0, 0)
            assert_near({ 2, 0, 0 }, level:run_frames(mover, 0, 60).ground_velocity)
            assert_near({ 2, 0, 0 }, mover:get_position())
        end)

        it("is pushed by a kinematic wall", function()
            level:create_floor()
            level:create_block(-2, 0, -1, 3, { type = "kinematic", linear_velocity = { 3, 0, 0 } })
            local mover = level:create_mover(0, 0)
            level:run_frames(mover, 0, 60)
            assert_near({ 2.3, 0, 0 }, mover:move { 0, 0, 0 }.position, 1e-4)
        end)

        it("falls when its ground is removed", function()
            for _, remove in ipairs {
                function(floor) floor:destroy() end,
                function(floor) floor:set_enabled(false) end,
                function(floor) floor:get_shape(1):set_trigger(true) end,
            } do
                local floor, mover = level:create_floor(), level:create_mover(0, 0)
                level:run_frames(mover, 0, 2)
                remove(floor)
                support.step_world(world)
                assert_near({ 0, -1, 0 }, mover:move { 0, -1, 0 }.position)
                mover:destroy()
            end
        end)

        it("pushes a box along at its own speed, asleep or not", function()
            level:create_floor()
            local box, mover = create_box(1.5, 0.5, { mass = 40 }), level:create_mover(0, 0)
            support.simulate(world, 3)
            level:run_frames(mover, 2, 180)
            assert.is_true(mover:get_position().x > 5.5)
            assert_near({ mover:get_position().x + 0.8, 0.5, 0 }, box:get_position(), 0.06)
            assert.is_true(box:get_linear_velocity().x < 2.1)
        end)

        it("cannot push a box through a wall", function()
            level:create_floor()
            level:create_block(3, 0, 3.1, 3)
            local box, mover = create_box(1.5, 0.5), level:create_mover(0, 0)
            level:run_frames(mover, 4, 180)
            assert_near({ 2.5, 1.7 }, { box:get_position().x, mover:get_position().x }, 0.02)
        end)

        it("stands on a box without disturbing it, and supports one on top", function()
            level:create_floor()
            local below, above, mover = create_box(0, 0.5), create_box(0, 3.4), level:create_mover(0, 1.05)
            above:set_angular_factor { 0, 0, 0 }
            local result = level:run_frames(mover, 0, 240)
            assert.equal(below:get_shape(1), result.ground_shape)
            assert_near({ 0, 1, 0 }, result.position, 0.01)
            assert_near({ 0, 0.5, 0 }, below:get_position(), 0.01)
            assert_near(3.3, above:get_position().y, 0.05)
        end)

        it("enters and leaves a trigger, which never blocks it", function()
            level:create_floor()
            local triggers = {
                level:create_block(1, 1, 2, 2, { type = "trigger" }),
                level:create_block(3, 1, 4, 2, { trigger = true }),
            }
            local mover, events = level:create_mover(0, 0), {}
            level:run_frames(mover, 5, 60, {
                on_frame = function()
                    for _, event in ipairs(world:get_events()) do
                        assert.equal(mover:get_object():get_shape(1), event.visitor_shape)
                        events[#events + 1] = { event.type, event.trigger_shape:get_collision_object() }
                    end
                end,
            })
            assert_near(5, mover:get_position().x, 1e-4)
            assert.same({
                { "trigger_begin", triggers[1] }, { "trigger_end", triggers[1] },
                { "trigger_begin", triggers[2] }, { "trigger_end", triggers[2] },
            }, events)
        end)

        it("applies its filter, also when that is changed on its shape", function()
            level:create_block(1, 0, 2, 3, { filter = { category_bits = 2 } })
            level:create_block(3, 0, 4, 3, { filter = { group_index = -1 } })
            level:create_block(5, 0, 6, 3)
            local mover = level:create_mover(0, 0, { filter = { mask_bits = 1, group_index = -1 } })
            assert_near(4.7, mover:move { 9, 0, 0 }.position.x)
            mover:get_object():get_shape(1):set_filter { mask_bits = -1, group_index = 0 }
            assert_near(4.3, mover:move { -9, 0, 0 }.position.x)
        end)

        it("is stopped by another mover", function()
            level:create_floor()
            level:create_mover(2, 0)
            assert_near({ 1.4, 0, 0 }, level:run_frames(level:create_mover(0, 0), 3, 60).position, 1e-4)
        end)

        it("is pushed by a shape no further in a move than its push_limit", function()
            level:create_block(0.1, -5, 9, 5, { mover_data = { push_limit = 0.05 } })
            local mover = level:create_mover(0, 0)
            assert_near({ -0.05, 0, 0 }, mover:move { 0, 0, 0 }.translation)
            assert_near({ 0.15, 0, 0 }, mover:move { 0.2, 0, 0 }.translation)
            level:create_block(-9, -5, -1, 5, { mover_data = { push_limit = 0 } })
            assert_near({ -3, 0, 0 }, mover:move { -3, 0, 0 }.translation)
        end)

        it("keeps its velocity against a shape that does not clip", function()
            level:create_block(1, -5, 2, 5, { mover_data = { clip_velocity = false } })
            local mover = level:create_mover(0, 0)
            assert_near(0.7, mover:move { 2, 0, 0 }.position.x)
            assert_near({ 3, 0, 0 }, mover:clip_velocity { 3, 0, 0 })
        end)

        for name, build in pairs {
            block = function() return level:create_block(-3, 0.8, 3, 1, ONE_WAY) end,
            sheet = function()
                return level:create_surface({ { -3, 1 }, { -0.1, 1 }, { 0.4, 1 }, { 3, 1 } }, ONE_WAY)
            end,
        } do
            it("jumps up through a one-way " .. name .. ", stands on it and drops through", function()
                level:create_floor()
                local platform, mover = build(), level:create_mover(-4, 0)
                assert_near({ 0, 0, 0 }, level:run_frames(mover, 4, 60).position, 1e-4)
                assert_near(0, level:run_frames(mover, 0.3, 90, { jump = 4 }).position.y)
                local result = level:run_frames(mover, 0, 90, { jump = 5.5 })
                assert.equal(platform:get_shape(1), result.ground_shape)
                assert_near(1, result.position.y)
                assert.is_false(mover:move({ 0, 0, 0 }, { drop_through = true }).grounded)
                assert_near(0, level:run_frames(mover, -0.5, 60).position.y)
                assert.is_true(mover:move({ 0, -1, 0 }, { drop_through = true }).grounded)
                assert_near(1, level:run_frames(mover, 0, 90, { jump = 5.5 }).position.y)
            end)
        end

        it("stands on one level of a one-way sheet with its head in another", function()
            level:create_surface({ { -3, 0 }, { 3, 0 }, { 3, 1 }, { -3, 1 } }, ONE_WAY)
            assert_near({ 1, 0, 0 }, level:run_frames(level:create_mover(0, 0.3), 1, 60).position, 1e-4)
        end)

        it("lands on a one-way platform that rises to meet it", function()
            level:create_block(-3, -0.1, 3, 0, {
                type = "kinematic", linear_velocity = { 0, 4, 0 }, one_way = { 0, 1, 0 },
            })
            local mover = level:create_mover(0, 1)
            level:run_frames(mover, 0, 60)
            assert_near({ 0, 4, 0 }, mover:get_position(), 1e-4)
        end)

        describe("that starts inside", function()
            local function depenetrate(x, y)
                return level:create_mover(x, y):move { 0, 0, 0 }.position
            end

            it("a floor or a wall is moved by the minimum translation", function()
                level:create_floor()
                level:create_block(5, 0, 9, 9)
                assert_near({ 0, 0, 0 }, depenetrate(0, -0.4))
                assert_near({ 4.7, 0, 0 }, depenetrate(5.5, -0.1), 1e-4)
            end)

            it("a slope is lifted straight up", function()
                level:create_ramp(0, 30, 10)
                assert_near({ 5, 5 / math.sqrt(3) + 0.3 * (2 / math.sqrt(3) - 1), 0 }, depenetrate(5, 5 / math.sqrt(3)))
            end)

            it("a surface of small triangles ends on top", function()
                local points = {}
                for i = 1, 41 do
                    points[i] = { i / 4 - 5, 0 }
                end
                level:create_surface(points)
                assert_near({ 0.1, 0, 0 }, depenetrate(0.1, -0.6), 1e-4)
            end)

            it("adjacent blocks is depenetrated", function()
                for x = -3, 2 do
                    for y = -4, -1 do
                        level:create_block(x, y, x + 1, y + 1)
                    end
                end
                assert_near(0, depenetrate(0.1, -2.5).y, 1e-4)
            end)

            it("a dynamic body is depenetrated", function()
                create_box(0.3, 1)
                assert_near({ -0.5, 0, 0 }, depenetrate(0, 0), 1e-4)
            end)
        end)
    end)
end

describe("a mover", function()
    local level, world
    before_each(function()
        level = create_level(false)
        world = level.world
    end)
    after_each(function() level:destroy() end)

    it("follows a rotating platform", function()
        level:create_block(-5, -1, 5, 0, { type = "kinematic", angular_velocity = { 0, math.pi / 2, 0 } })
        local mover = level:create_mover(3, 0)
        level:run_frames(mover, 0, 60)
        assert_near({ 0, 0, -3 }, mover:get_position(), 1e-3)
        assert_near({ -1.5 * math.pi, 0, 0 }, mover:move { 0, 0, 0 }.ground_velocity, 1e-3)
    end)

    it("has the same defaults at any scale", function()
        local large = bullet3d.world.create { scale = 0.01 }
        assert_near({ 0.3, 1.8, 0.3 }, large:create_mover():get_object():get_shape(1):get_aabb().upper, 1e-3)
    end)

    it("follows its object when a script teleports it", function()
        level:create_floor()
        local mover = level:create_mover(0, 0)
        mover:move { 0, 0, 0 }
        mover:get_object():set_position { 4, 5, 6 }
        assert_near({ 4, 5, 6 }, mover:get_position())
        assert_near({ 5, 5, 6 }, mover:move { 1, 0, 0 }.position)
    end)

    it("is destroyed with its object, and leaks no geometry", function()
        collectgarbage()
        local count = bullet3d.geometry.count()
        local first, second = level:create_mover(0, 0), level:create_mover(2, 0)
        local object = first:get_object()
        first:set_size { radius = 0.2 }
        first:destroy()
        second:get_object():destroy()
        assert.same({ false, false, false }, { first:is_valid(), second:is_valid(), object:is_valid() })
        assert.equal(count, bullet3d.geometry.count())
        assert_raises("Invalid bullet3d mover handle", first.move, first, { 0, 0, 0 })
        assert.matches("mover", tostring(first))
        support.step_world(world)
    end)

    it("still walks when a script has destroyed its shape", function()
        level:create_floor()
        local mover = level:create_mover(0, 0)
        mover:get_object():get_shape(1):destroy()
        assert.is_true(mover:set_size { radius = 0.4 })
        assert_near({ 1, 0, 0 }, level:run_frames(mover, 1, 60).position, 1e-4)
    end)

    it("rejects new geometry for its shape, and names set_size", function()
        local mover = level:create_mover(0, 0)
        local shape, capsule = mover:get_object():get_shape(1), { type = "capsule", radius = 1, height = 1 }
        for _, setter in ipairs { shape.set_shape, shape.set_geometry, shape.set_definition } do
            assert_raises("set_size", setter, shape, capsule)
        end
        local definition = shape:get_definition()
        definition.friction = 0.25
        shape:set_definition(definition)
        assert_near({ 0.25, 1.8 }, { shape:get_friction(), shape:get_aabb().upper.y })
    end)

    it("is taken by `ignore`, alone or in an array", function()
        local floor, mover, other = level:create_floor(), level:create_mover(0, 0), level:create_mover(0, 3)
        local function cast(ignore)
            return world:cast_ray_closest({ 0, 9, 0 }, { 0, -20, 0 }, { ignore = ignore }).object
        end
        assert.equal(mover:get_object(), cast(other))
        assert.equal(floor, cast { other:get_object(), mover })
        other:destroy()
        assert_raises("Invalid bullet3d mover handle", cast, other)
    end)

    it("rejects bad input and changes nothing", function()
        for fragment, definition in pairs {
            mass = { mass = -1 }, max_push_force = { max_push_force = 0 / 0 },
            radius = { radius = 0 }, max_slope = { max_slope = 45 }, step_height = { step_height = -1 },
            total_height = { total_hieght = 2 }, position = { position = { 0 / 0, 0, 0 } },
        } do
            assert_raises(fragment, world.create_mover, world, definition)
        end
        assert.equal(0, world:get_collision_object_count())
        local mover = level:create_mover(9e8, 0)
        assert_raises("translation", mover.move, mover, { math.huge, 0, 0 })
        assert_raises("from the origin", mover.move, mover, { 9e8, 0, 0 })
        assert_raises("drop_through", mover.move, mover, { 1, 0, 0 }, { drop_thru = true })
        assert_raises("radius", mover.set_size, mover, { radius = -1 })
        assert_near({ 9e8, 0, 0 }, mover:get_position())
    end)

    it("cannot move while its world is stepping", function()
        local mover = level:create_mover(5, 0)
        local target = { on_pre_solve = function() mover:move { 1, 0, 0 } end }
        level:create_floor { pre_solve_callbacks = true, callback_target = target }
        world:create_object { position = { 0, 0.5, 0 }, shape = { type = "box" } }
        assert_raises("stepping", support.step_world, world, 2)
    end)
end)
