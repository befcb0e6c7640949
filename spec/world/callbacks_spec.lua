local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_near, assert_raises = support.assert_near, support.assert_raises

describe("callbacks", function()
    local world, floor
    before_each(function()
        world = bullet3d.world.create()
        floor = scenes.create_floor(world)
    end)
    after_each(function()
        if world:is_valid() then
            world:destroy()
        end
    end)

    local function create_box_with_target(target, x)
        return scenes.create_box(world, {
            position = { x or 0, 0.5, 0 }, callback_target = target, contact_events = true,
            contact_filter_callbacks = true, pre_solve_callbacks = true,
        })
    end

    local function assert_usable(body)
        body:get_shape(1):set_callback_target(nil)
        support.simulate(world, 1)
        assert_near(0.5, body:get_position().y, 2e-3)
    end

    for _, name in ipairs { "on_contact_filter", "on_pre_solve", "on_contact_begin" } do
        it(name .. " has its error raised, as it is, when the step has ended", function()
            local problem = {}
            local body, falling = create_box_with_target { [name] = function() error(problem) end },
                scenes.create_sphere(world)
            falling:set_position { 9, 9, 9 }
            local succeeded, raised = pcall(world.step, world, 3 / 60)
            assert.is_true(not succeeded and raised == problem)
            assert_near(-0.5, falling:get_linear_velocity().y)
            assert_usable(body)
        end)

        it(name .. " cannot yield", function()
            local body = create_box_with_target { [name] = function() coroutine.yield() end }
            assert_raises("attempt to yield", coroutine.wrap(world.step), world, 1 / 60)
            assert_usable(body)
        end)

        it(name .. " may be looked up by an __index that raises", function()
            local body = create_box_with_target(setmetatable({}, { __index = function(_, key)
                assert(key ~= name, "no such method")
            end }))
            assert_raises("no such method", world.step, world, 1 / 60)
            assert_usable(body)
        end)
    end

    it("inside the step cannot change or destroy the world, even from a coroutine", function()
        local rejected = 0
        local body = create_box_with_target { on_pre_solve = function(_, own)
            local object = own:get_collision_object()
            local attempts = {
                { world.destroy, world }, { world.step, world, 1 / 60 }, { world.set_gravity, world, { 0, 0, 0 } },
                { world.create_object, world, { shape = { type = "box" } } }, { object.destroy, object },
                { object.set_position, object, { 0, 9, 0 } }, { object.set_mass, object, 2 },
                { object.set_enabled, object, false }, { object.add_shape, object, { type = "box" } },
                { own.destroy, own }, { own.detach, own }, { own.set_friction, own, 1 },
                { own.set_shape, own, own:get_shape() }, { own.set_callback_target, own, {} },
                { debug.getmetatable(world).__close, world },
            }
            for _, attempt in ipairs(attempts) do
                assert_raises("stepping", coroutine.wrap(function(...) attempt[1](...) end), compat.unpack(attempt, 2))
                rejected = rejected + 1
            end
        end }
        world:step(1 / 60)
        assert.equal(15, rejected)
        assert_usable(body)
    end)

    it("inside the step may read this world and change another", function()
        local other = support.close_after_test(bullet3d.world.create())
        local seen
        create_box_with_target { on_pre_solve = function(_, own, touched, point, normal)
            seen = { touched, world:cast_ray_closest({ 0, 5, 0 }, { 0, -9, 0 }).shape == own, point.y, normal }
            scenes.create_sphere(other)
            other:step(1 / 60)
        end }
        world:step(1 / 60)
        assert.equal(floor:get_shape(1), seen[1])
        assert.is_true(seen[2])
        assert_near(0, seen[3])
        assert_near({ 0, -1, 0 }, seen[4])
        assert.equal(1, other:get_collision_object_count())
    end)

    it("after the step all run, though one raises", function()
        local count = 0
        local target = { on_contact_begin = function()
            count = count + 1
            error("number " .. count)
        end }
        create_box_with_target(target, 0)
        create_box_with_target(target, 5)
        assert_raises("number 1", world.step, world, 1 / 60)
        assert.equal(2, count)
    end)

    it("after the step may destroy their shape, and still get its end", function()
        local log = {}
        local body = create_box_with_target {
            on_contact_begin = function(_, event)
                log[event.shape_a], log[event.shape_b] = "begun", "begun"
                world:get_collision_objects()[2]:destroy()
            end,
            on_contact_end = function(_, event) log[#log + 1] = log[event.shape_a] .. log[event.shape_b] end,
        }
        support.step_world(world, 3)
        assert.is_false(body:is_valid())
        assert.same({ "begunbegun" }, { compat.unpack(log) })
    end)

    it("after the step may destroy the world, which drops the rest", function()
        local count = 0
        local target = { on_contact_begin = function()
            count = count + 1
            world:destroy()
        end }
        create_box_with_target(target, 0)
        create_box_with_target(target, 5)
        assert.equal(1, (world:step(1 / 60)))
        assert.equal(1, count)
    end)

    it("after the step may step again, and no end event precedes its begin event", function()
        local log, target = {}, {}
        function target.on_contact_begin()
            log[#log + 1] = "begin"
            if floor:is_valid() then
                floor:destroy()
                world:step(1 / 60)
            end
        end
        function target.on_contact_end()
            log[#log + 1] = "end"
        end
        create_box_with_target(target, 0)
        create_box_with_target(target, 5)
        world:step(1 / 60)
        assert.same({ "begin", "begin", "end", "end" }, log)
    end)

    it("name a dead shape that no script had seen by one handle", function()
        scenes.create_box(world, { contact_events = true })
        scenes.create_box(world, { contact_events = true, position = { 5, 0.5, 0 } })
        world:step(1 / 60)
        floor:destroy()
        world:step(1 / 60)
        local dead = {}
        for i, event in ipairs(world:get_events()) do
            dead[i] = event.shape_a:is_valid() and event.shape_b or event.shape_a
        end
        assert.equal(2, #dead)
        assert.is_true(rawequal(dead[1], dead[2]) and not dead[1]:is_valid())
    end)
end)
