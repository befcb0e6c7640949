local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local support = require "spec.support"
local scenes = require "spec.support.scenes"
local assert_near, record_events = support.assert_near, scenes.record_events

describe("contact events", function()
    it("are reported only if either shape enables them", function()
        for enabled_index = 0, 2 do
            local world = bullet3d.world.create()
            scenes.create_floor(world, { contact_events = enabled_index == 1 })
            scenes.create_box(world, { position = { 0, 1, 0 }, contact_events = enabled_index == 2 })
            assert.equal(math.min(enabled_index, 1), #record_events(world, 240))
        end
    end)

    it("name the slots, with a point and a normal from a to b", function()
        local world = bullet3d.world.create()
        local level = world:create_object { type = "static", contact_events = true, shapes = {
            scenes.make_quad_mesh(4), scenes.make_quad_mesh(4, { position = { 10, 0, 0 } }),
        } }
        local sphere = scenes.create_sphere(world, { position = { 11, 2, 0.5 } })
        local event = record_events(world, 60)[1]
        local sign = event.shape_a == level:get_shape(2) and 1 or -1
        assert.equal("contact_begin", event.type)
        assert.equal(level:get_shape(2), sign == 1 and event.shape_a or event.shape_b)
        assert.equal(sphere:get_shape(1), sign == 1 and event.shape_b or event.shape_a)
        assert_near({ 11, 0, 0.5 }, event.point)
        assert_near({ 0, sign, 0 }, event.normal)
    end)

    it("come in pairs for each bounce, even within one call", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world)
        scenes.create_sphere(world, { position = { 0, 1.75, 0 }, restitution = 1, contact_events = true })
        world:step(5)
        local events = world:get_events()
        assert.equal(10, #events)
        for i, event in ipairs(events) do
            assert.equal(i % 2 == 1 and "contact_begin" or "contact_end", event.type)
        end
    end)

    it("reach kinematic bodies against static and kinematic ones", function()
        for _, type in ipairs { "static", "kinematic" } do
            local world = scenes.create_zero_gravity_world()
            scenes.create_box(world, { type = type })
            scenes.create_sphere(world, {
                type = "kinematic", position = { -2, 0.5, 0 }, linear_velocity = { 2, 0, 0 }, contact_events = true,
            })
            local _, counts = record_events(world, 120)
            assert.same({ contact_begin = 1, contact_end = 1 }, counts)
        end
    end)

    local end_causes = {
        ["the object is destroyed"] = function(box) box:destroy() end,
        ["the shape is destroyed"] = function(box) box:get_shape(1):destroy() end,
        ["the object is disabled"] = function(box) box:set_enabled(false) end,
        ["the shape is refiltered"] = function(box) box:get_shape(1):set_filter { mask_bits = 0 } end,
        ["the object is teleported"] = function(box) box:set_position { 500, 0, 0 } end,
        ["the object becomes static"] = function(box) box:set_type("static") end,
        ["events are disabled and it separates"] = function(box)
            box:get_shape(1):set_contact_events(false)
            box:set_linear_velocity { 0, 50, 0 }
        end,
    }
    for name, end_contact in pairs(end_causes) do
        it("end exactly once for a sleeping body when " .. name, function()
            local world = bullet3d.world.create()
            scenes.create_floor(world)
            local box = scenes.create_box(world, { contact_events = true })
            local begin_events = record_events(world, 200)
            assert.is_false(box:is_awake())
            end_contact(box)
            local end_events = record_events(world, 30)
            assert.same({ 1, 1, "contact_end" }, { #begin_events, #end_events, end_events[1].type })
            assert.is_true(rawequal(begin_events[1].shape_a, end_events[1].shape_a))
            assert.is_true(rawequal(begin_events[1].shape_b, end_events[1].shape_b))
        end)
    end

    it("do not end and restart for a resized shape that stays in contact", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world)
        local shape = scenes.create_box(world, { contact_events = true }):get_shape(1)
        assert.equal(1, #record_events(world, 30))
        shape:set_shape { type = "box", dimensions = { 2, 1, 2 } }
        assert.equal(0, #record_events(world, 30))
        shape:set_shape { type = "box", dimensions = { 2, 1.4, 2 } }
        assert.equal(0, #record_events(world, 200))
    end)

    it("begin for a sleeping body when they are enabled", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world)
        local box = scenes.create_box(world)
        record_events(world, 200)
        box:get_shape(1):set_contact_events(true)
        assert.equal("contact_begin", record_events(world, 1)[1].type)
        assert.is_false(box:is_awake())
    end)
end)

describe("hit events", function()
    local function record_hits(speed, height, threshold)
        local world = bullet3d.world.create { gravity = { 0, 0, 0 }, hit_threshold = threshold }
        scenes.create_floor(world)
        scenes.create_sphere(world, {
            position = { 0, height, 0 }, linear_velocity = { 0, -speed, 0 }, mass = 2, hit_events = true,
        })
        return (record_events(world, 120))
    end

    it("give the approach speed and the total impulse, once", function()
        for i = 0, 40 do
            local events = record_hits(3, 1 + i * 0.00123)
            assert.equal(1, #events)
            assert_near(3, events[1].approach_speed)
            assert_near(6, events[1].impulse, 1e-3)
            assert_near({ 0, 0, 0 }, events[1].point)
        end
    end)

    it("require an approach speed above hit_threshold", function()
        assert.equal(0, #record_hits(0.9, 1))
        assert.equal(1, #record_hits(0.9, 1, 0.5))
        assert.equal(0, #record_hits(3, 1, 4))
    end)
end)

describe("a trigger", function()
    it("reports the steps in which a visitor enters and leaves, and does not slow it", function()
        local world = scenes.create_zero_gravity_world()
        local trigger = scenes.create_box(world, { type = "trigger" })
        local sphere = scenes.create_sphere(world, { position = { -2.05, 0.5, 0 }, linear_velocity = { 6, 0, 0 } })
        local events = record_events(world, 60)
        assert.same({ 2, "trigger_begin", 11, "trigger_end", 31 },
            { #events, events[1].type, events[1].step, events[2].type, events[2].step })
        assert.equal(trigger:get_shape(1), events[2].trigger_shape)
        assert.equal(sphere:get_shape(1), events[2].visitor_shape)
        assert_near({ 6, 0, 0 }, sphere:get_linear_velocity())
    end)

    it("tests shapes, not bounding boxes", function()
        local world = scenes.create_zero_gravity_world()
        world:create_object { type = "trigger", shape = { type = "sphere", radius = 1 } }
        world:create_object { position = { 1.8, 1.8, 1.8 }, shape = { type = "sphere", radius = 1 } }
        assert.equal(0, #record_events(world, 5))
    end)

    it("detects static, kinematic and sleeping visitors, but not triggers", function()
        local world = scenes.create_zero_gravity_world()
        scenes.create_box(world, { type = "static" })
        scenes.create_box(world, { type = "kinematic", position = { 2, 0, 0 } })
        local sleeping_box = scenes.create_box(world, { position = { -2, 0, 0 } })
        scenes.create_box(world, { type = "trigger", position = { 0, 0, 3 } })
        record_events(world, 200)
        world:create_object { type = "trigger", shape = { type = "sphere", radius = 5 } }
        local _, counts = record_events(world, 200)
        assert.same({ trigger_begin = 3 }, counts)
        assert.is_false(sleeping_box:is_awake())
    end)

    it("needs trigger_events on both shapes", function()
        for disabled_index = 1, 2 do
            local world = scenes.create_zero_gravity_world()
            scenes.create_box(world, { type = "trigger", trigger_events = disabled_index ~= 1 })
            scenes.create_sphere(world, { trigger_events = disabled_index ~= 2 })
            assert.equal(0, #record_events(world, 5))
        end
    end)

    it("as a slot has mass, ignores its own body and has no collision response", function()
        local world = bullet3d.world.create()
        local floor = scenes.create_floor(world)
        local body = world:create_object { position = { 0, 3, 0 }, shapes = {
            { type = "box" }, { type = "box", position = { 0, -0.8, 0 }, trigger = true },
        } }
        local events = record_events(world, 200)
        assert_near(2, body:get_mass())
        assert_near(0.5, body:get_position().y, 1e-3)
        assert.equal(1, #events)
        assert.equal(floor:get_shape(1), events[1].visitor_shape)
    end)

    it("may be a mesh", function()
        local world = bullet3d.world.create()
        world:create_object { type = "static", shapes = { scenes.make_quad_mesh(4, { trigger = true }) } }
        scenes.create_sphere(world, { position = { 0, 1, 0 } })
        local _, counts = record_events(world, 60)
        assert.same({ trigger_begin = 1, trigger_end = 1 }, counts)
    end)

    it("can be toggled, with an end event for each begin event", function()
        local world = bullet3d.world.create()
        local floor = scenes.create_floor(world, { contact_events = true }):get_shape(1)
        scenes.create_box(world)
        record_events(world, 200)
        floor:set_trigger(true)
        assert.same({ contact_end = 1, trigger_begin = 1 }, select(2, record_events(world, 5)))
        floor:set_trigger(false)
        assert.same({ trigger_end = 1, contact_begin = 1 }, select(2, record_events(world, 100)))
    end)
end)

describe("a randomly edited world", function()
    local SHAPE_TYPES = { "sphere", "box", "capsule", "cylinder" }

    local function apply_random_edit(world, random, objects)
        local index = random:integer(60)
        local object, action = objects[index], random:integer(7)
        if not object then
            local function make_entry()
                return {
                    type = random:pick(SHAPE_TYPES), position = random:vector(-0.5, 0.5), trigger = random:chance(0.1),
                }
            end
            objects[index] = world:create_object {
                position = { random:number(-3, 3), random:number(1, 5), random:number(-3, 3) },
                rotation = random:rotation(), contact_events = true, hit_events = true,
                shapes = { make_entry(), random:chance(0.3) and make_entry() or nil },
            }
        elseif action == 1 then
            object:destroy()
            objects[index] = nil
        elseif action == 2 then
            object:set_enabled(not object:is_enabled())
        elseif action == 3 then
            object:get_shape(1):set_filter { mask_bits = random:pick { -1, -1, 2 } }
        elseif action == 4 then
            object:get_shape(1):set_geometry { type = random:pick(SHAPE_TYPES) }
        elseif action == 5 then
            object:set_type(random:pick { "dynamic", "dynamic", "kinematic", "static", "trigger" })
        end
    end

    -- Returns a log of all events and of the final transforms, and checks that begins and ends alternate.
    local function run_scene(query)
        local world = bullet3d.world.create()
        local random, objects, log, active_pairs = support.random(7), {}, {}, {}
        local floor = scenes.create_floor(world)
        local function step_and_log()
            for _, event in ipairs((record_events(world, 1))) do
                local a, b = event.shape_a or event.trigger_shape, event.shape_b or event.visitor_shape
                local kind, phase = event.type:match("^(%a+)_?(%a*)$")
                log[#log + 1] = ("%s %a"):format(event.type, event.impulse or 0)
                if kind ~= "hit" then
                    local key = ("%s %p %p"):format(kind, a, b)
                    assert.equal(phase == "end", active_pairs[key] ~= nil)
                    active_pairs[key] = phase == "begin" and event or nil
                end
            end
        end
        for _ = 1, 400 do
            apply_random_edit(world, random, objects)
            query(world)
            step_and_log()
        end
        for index = 1, 60 do
            if objects[index] then
                log[#log + 1] = ("%a"):rep(7):format(compat.unpack(world:get_transforms { objects[index] }))
                objects[index]:destroy()
            end
        end
        floor:destroy()
        step_and_log()
        assert.is_nil(next(active_pairs))
        return log
    end

    it("ends bit-identical in a fresh world, regardless of interleaved queries", function()
        local first = run_scene(function() end)
        assert.is_true(#first > 500)
        assert.same(first, run_scene(function(world)
            for x = -5, 5 do
                world:cast_ray({ x, 9, 0 }, { 0, -20, 0 })
            end
        end))
    end)
end)
