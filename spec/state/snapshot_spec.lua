local bullet3d = require "bullet3d"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_near, assert_raises = support.assert_near, support.assert_raises

describe("a snapshot", function()
    local world, box
    before_each(function()
        world = bullet3d.world.create()
        scenes.create_floor(world)
        box = scenes.create_box(world, { id = "box", contact_events = true })
    end)
    after_each(function() world:destroy() end)

    it("brings back destroyed entities under the same handles, with their Lua values", function()
        local data, target, shape = {}, {}, box:get_shape(1)
        box:set_user_data(data)
        shape:set_callback_target(target)
        local key = shape:set_owner()
        local joint = bullet3d.constraint.create_point_to_point(box, nil, { pivot_a = { 0, 0, 0 } })
        local mover = world:create_mover { position = { 5, 0, 0 } }
        local state = world:save_state()
        local capsule = mover:get_object() -- a handle that did not exist when the state was saved
        box:destroy()
        mover:destroy()
        data.is_shared = true
        collectgarbage()
        world:restore_state(state)
        assert.is_true(box:is_valid() and shape:is_valid() and joint:is_valid() and mover:is_valid())
        assert(world:get_object("box") == box and box:get_shape(1) == shape and box:get_constraints()[1] == joint)
        assert(mover:get_object() == capsule and capsule:get_mover() == mover and box:get_mover() == nil)
        assert(box:get_user_data() == data and data.is_shared and shape:get_callback_target() == target)
        assert_raises("owner_key", shape.destroy, shape)
        shape:destroy(key)
    end)

    it("never lets a handle name another entity", function()
        local before = world:save_state()
        local first = scenes.create_sphere(world, { id = "new", user_data = "first" })
        local with_first = world:save_state()
        world:restore_state(before)
        assert.is_false(first:is_valid())
        assert.is_nil(world:get_object("new"))
        local second = scenes.create_sphere(world, { id = "new", user_data = "second" })
        local with_second = world:save_state()
        assert.is_false(first:is_valid())
        for _ = 1, 2 do
            world:restore_state(with_first)
            assert(not second:is_valid() and world:get_object("new") == first and first:get_user_data() == "first")
            world:restore_state(with_second)
            assert(not first:is_valid() and world:get_object("new") == second and second:get_user_data() == "second")
        end
    end)

    it("brings back a broken constraint, and the event that names it", function()
        box:set_position { 0, 5, 0 }
        local joint = bullet3d.constraint.create_point_to_point(box, nil, { pivot_a = { 0, 0, 0 } })
        joint:set_breaking_impulse(0.01)
        local whole = world:save_state()
        support.step_world(world)
        local broken = world:save_state()
        support.step_world(world, 2)
        world:restore_state(whole)
        assert.is_true(joint:is_valid())
        world:restore_state(broken)
        assert(not joint:is_valid() and world:get_events()[1].constraint == joint)
    end)

    it("holds pending end events and pending casts", function()
        support.step_world(world, 2)
        local shape, hit_counts = box:get_shape(1), {}
        box:destroy()
        world:cast_shape_async({ type = "sphere", radius = 1, position = { 0, 5, 0 } }, { 0, -9, 0 },
            function(_, hits) hit_counts[#hit_counts + 1] = #hits end)
        local state = world:save_state()
        for _ = 1, 2 do
            support.step_world(world)
            local event = world:get_events()[1]
            assert(event.type == "contact_end" and (event.shape_a == shape or event.shape_b == shape))
            support.step_world(world)
            collectgarbage()
            world:restore_state(state)
        end
        assert.same({ 1, 1 }, hit_counts)
    end)

    it("retains geometry without copying it, and releases it and its user data when it is collected", function()
        collectgarbage()
        local count, weak = bullet3d.geometry.count(), setmetatable({ {} }, { __mode = "v" })
        local states = {}
        box:set_user_data(weak[1])
        states[1], states[2] = world:save_state(), world:save_state()
        assert.equal(count, bullet3d.geometry.count())
        box:get_shape(1):set_shape { type = "box", dimensions = { 2, 2, 2 } }
        box:set_user_data(nil)
        collectgarbage()
        assert.equal(count + 1, bullet3d.geometry.count())
        world:restore_state(states[2])
        assert_near(1, box:get_mass())
        assert.is_not_nil(box:get_user_data())
        box:destroy()
        states[1], states[2] = nil, nil
        collectgarbage()
        collectgarbage()
        assert.equal(count - 1, bullet3d.geometry.count())
        assert.is_nil(weak[1])
    end)

    it("restores a compound across the size at which it gains a BVH", function()
        local wall, states = world:create_object { type = "static", position = { 0, 9, 0 }, shapes = {} }, {}
        for count = 1, 20 do
            wall:add_shape { type = "box", position = { 2 * count, 0, 0 } }
            states[count] = world:save_state()
        end
        for _, count in ipairs { 3, 20, 8, 9, 1, 15, 12, 19 } do
            wall:get_shape(1):destroy()
            world:restore_state(states[count])
            local hits = world:cast_ray({ 0, 9, 0 }, { 50, 0, 0 })
            assert.equal(count, #hits)
            assert.equal(count, hits[count].shape_index)
        end
    end)

    it("allocates no Lua memory when it is reused", function()
        local state = world:save_state()
        local function roll_back()
            world:save_state(state)
            world:step(1 / 60)
            world:restore_state(state)
        end
        collectgarbage()
        collectgarbage("stop")
        support.defer(collectgarbage, "restart")
        roll_back()
        local before = collectgarbage("count")
        roll_back()
        local after = collectgarbage("count")
        assert.equal(before, after)
    end)

    it("is rejected by another world, and once it is closed, with nothing changed", function()
        local other = support.close_after_test(bullet3d.world.create())
        local foreign, closed, hash = other:save_state(), world:save_state(), world:get_state_hash()
        debug.getmetatable(closed).__close(closed)
        for _, call in ipairs { world.restore_state, world.save_state } do
            assert_raises("does not belong to this world", call, world, foreign)
            assert_raises("Invalid bullet3d state handle", call, world, closed)
            assert_raises("must be a state", call, world, box)
        end
        assert.equal(hash, world:get_state_hash())
    end)

    it("restored by an event callback drops the step's other callbacks", function()
        local state, call_count = nil, 0
        local target = { on_contact_begin = function()
            call_count = call_count + 1
            world:restore_state(state)
        end }
        for x = 2, 6, 2 do
            scenes.create_box(world, { position = { x, 0.5, 0 }, contact_events = true, callback_target = target })
        end
        state = world:save_state()
        support.step_world(world)
        assert.equal(1, call_count)
    end)
end)

describe("the state hash", function()
    local function create_world()
        local world = support.close_after_test(bullet3d.world.create())
        world:create_object { id = "floor", type = "static",
            shape = { type = "heightfield", columns = 2, rows = 2, spacing = 9, heights = { 0, 0, 0, 0 } } }
        local box = scenes.create_box(world, { position = { 4, 0.5, 4 } })
        support.step_world(world, 3)
        return world, box
    end

    it("is 16 digits, and ignores queries, snapshots, steps of zero time and Lua values", function()
        local world, box = create_world()
        world:cast_ray({ 4, 9, 4 }, { 0, -20, 0 })
        world:restore_state(world:save_state())
        world:step(0)
        box:set_user_data("other")
        assert.matches("^" .. ("%x"):rep(16) .. "$", world:get_state_hash())
        assert.equal(create_world():get_state_hash(), world:get_state_hash())
    end)

    it("changes with the smallest edit, whether or not it was read before", function()
        local seen = { [create_world():get_state_hash()] = true }
        for _, edit in ipairs {
            function(_, box) box:apply_central_impulse { 1e-12, 0, 0 } end,
            function(_, box) box:set_linear_damping(1e-300) end,
            function(world) world:step(1e-6) end,
            function(world) world:get_object("floor"):set_friction(0.5 + 1e-15) end,
            function(world) world:get_object("floor"):get_shape(1):set_heights(1, 1, 1, { 1e-9 }) end,
            function(world) world:get_object("floor"):get_shape(1):set_heights(2, 1, 1, { 1e-9 }) end,
        } do
            local world, box = create_world()
            local fresh_world, fresh_box = create_world()
            world:get_state_hash()
            edit(world, box)
            edit(fresh_world, fresh_box)
            assert.equal(fresh_world:get_state_hash(), world:get_state_hash())
            assert.is_nil(seen[world:get_state_hash()])
            seen[world:get_state_hash()] = true
        end
    end)
end)
