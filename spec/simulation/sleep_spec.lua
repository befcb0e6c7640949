local bullet3d = require "bullet3d"
local support = require "spec.support"
local scenes = require "spec.support.scenes"
local assert_near, simulate, vmath = support.assert_near, support.simulate, bullet3d.vmath

-- Creates `height` boxes with small random offsets, each `separation` above the one below.
local function create_stack(world, random, x, height, separation)
    local boxes = {}
    for i = 1, height do
        boxes[i] = scenes.create_box(world, {
            position = { x + random:number(-0.03, 0.03), i * (1 + separation) - 0.5, random:number(-0.03, 0.03) },
            rotation = vmath.quat_rotation_y(random:number(-0.1, 0.1)),
        })
    end
    return boxes
end

describe("stacks of ten", function()
    local function create_ten_stacks(world)
        local random, stacks = support.random(5), {}
        scenes.create_floor(world)
        for i = 1, 10 do
            stacks[i] = create_stack(world, random, 4 * i, 10, (i - 1) * 0.005)
        end
        return stacks
    end

    it("stand and sleep", function()
        local world = bullet3d.world.create()
        local stacks = create_ten_stacks(world)
        simulate(world, 10)
        for i, boxes in ipairs(stacks) do
            assert_near({ 4 * i, 9.5, 0 }, boxes[10]:get_position(), 0.15)
            assert_near(9.5, boxes[10]:get_position().y, 0.01)
            assert.is_false(boxes[10]:is_awake())
        end
    end)

    it("stand with sleeping disabled", function()
        local world = bullet3d.world.create()
        local stacks = create_ten_stacks(world)
        for _, boxes in ipairs(stacks) do
            boxes[1]:set_activation_state(bullet3d.collision_object.DISABLE_DEACTIVATION)
        end
        simulate(world, 30)
        for i, boxes in ipairs(stacks) do
            assert_near({ 4 * i, 9.5, 0 }, boxes[10]:get_position(), 0.15)
            assert.is_true(boxes[10]:is_awake())
        end
    end)
end)

describe("an exactly aligned stack", function()
    it("stays aligned", function()
        local world = bullet3d.world.create()
        local top
        scenes.create_floor(world)
        for i = 1, 10 do
            top = scenes.create_box(world, { position = { 0, i - 0.5, 0 } })
        end
        simulate(world, 5)
        assert_near({ 0, 9.5, 0 }, top:get_position(), 0.01)
    end)
end)

describe("a slow body", function()
    it("does not fall asleep while it translates or rotates", function()
        for _, speed in ipairs { 0.5, 0.06, 0.002 } do
            local world = scenes.create_zero_gravity_world()
            local drifting = scenes.create_box(world, { linear_velocity = { speed, 0, 0 } })
            local rotating = scenes.create_box(world, { position = { 0, 9, 0 }, angular_velocity = { 0, speed, 0 } })
            simulate(world, 10)
            assert_near(10 * speed, drifting:get_position().x)
            assert_near(vmath.quat_rotation_y(10 * speed), rotating:get_rotation())
        end
    end)

    it("does not fall asleep while it rolls", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world)
        local sphere = scenes.create_sphere(world, {
            linear_velocity = { 0.06, 0, 0 }, angular_velocity = { 0, 0, -0.12 },
        })
        simulate(world, 10)
        assert_near(0.6, sphere:get_position().x, 1e-3)
    end)
end)

describe("a sleeping stack", function()
    local support_edits = {
        ["is destroyed"] = function(support_object) support_object:destroy() end,
        ["is disabled"] = function(support_object) support_object:set_enabled(false) end,
        ["loses its shape"] = function(support_object) support_object:get_shape(1):destroy() end,
        ["is moved"] = function(support_object) support_object:set_position { 9, 0.5, 0 } end,
        ["has its shape moved"] = function(support_object)
            support_object:get_shape(1):set_local_transform({ 9, 0, 0 }, { 0, 0, 0, 1 })
        end,
        ["becomes a trigger"] = function(support_object) support_object:set_type("trigger") end,
    }
    for name, edit_support in pairs(support_edits) do
        it("falls when its support " .. name, function()
            local world = bullet3d.world.create()
            scenes.create_floor(world)
            local base = scenes.create_box(world, { type = "static" })
            scenes.create_box(world, { position = { 0, 1.5, 0 } })
            local top = scenes.create_box(world, { position = { 0, 2.5, 0 } })
            simulate(world, 3)
            assert.is_false(top:is_awake())
            edit_support(base)
            simulate(world, 2)
            assert_near(1.5, top:get_position().y, 2e-3)
        end)
    end

    it("wakes on a change of gravity, an impulse and an impact", function()
        local changes = {
            function(world) world:set_gravity { 0, 10, 0 } end,
            function(_, box) box:apply_central_impulse { 0, 9, 0 } end,
            function(world)
                scenes.create_sphere(world, { position = { -2, 1.5, 0 }, mass = 9, linear_velocity = { 20, 0, 0 } })
            end,
        }
        for _, change in ipairs(changes) do
            local world = bullet3d.world.create()
            scenes.create_floor(world)
            local boxes = create_stack(world, support.random(1), 0, 2, 0)
            simulate(world, 3)
            local before = boxes[2]:get_position()
            assert.is_false(boxes[2]:is_awake())
            change(world, boxes[2])
            simulate(world, 0.5)
            assert.is_true(vmath.length(boxes[2]:get_position() - before) > 1)
        end
    end)

    it("stays asleep after a change elsewhere on its floor", function()
        local world = bullet3d.world.create()
        local floor, box = scenes.create_floor(world), scenes.create_box(world)
        simulate(world, 3)
        floor:add_shape { type = "box", position = { 20, 1, 0 } }
        scenes.create_box(world, { position = { -20, 1, 0 } })
        simulate(world, 1)
        assert.is_false(box:is_awake())
    end)
end)

describe("sleep", function()
    it("does not freeze a small oscillation whose period matches the time to sleep", function()
        local world = bullet3d.world.create()
        local x, y = math.sin(0.05), -math.cos(0.05)
        local pendulum = world:create_object { position = { x, y, 0 }, shape = { type = "sphere", radius = 0.1 } }
        bullet3d.constraint.create_point_to_point(pendulum, nil, { pivot_a = { -x, -y, 0 } })
        support.simulate(world, 20, function() assert.is_true(pendulum:is_awake()) end)
    end)

    for _, scale in ipairs { 1, 0.1, 0.01 } do
        it("lets a slow conveyor carry its load at a scale of " .. scale, function()
            local world = bullet3d.world.create { scale = scale }
            scenes.create_floor(world, { tangent_speed = 0.03 })
            local box = scenes.create_box(world)
            support.simulate(world, 10)
            support.assert_near(0.3, box:get_position().x, 0.01)
        end)

        it("starts two seconds after a landing at a scale of " .. scale, function()
            local world = bullet3d.world.create { scale = scale }
            scenes.create_floor(world)
            local box = scenes.create_box(world, { position = { 0, 3, 0 } })
            support.simulate(world, 3)
            assert.is_false(box:is_awake())
        end)
    end

    it("ends on a slope when a shape loses its friction", function()
        local world = bullet3d.world.create { gravity = { 2, -10, 0 } }
        local floor, box = scenes.create_floor(world), scenes.create_box(world)
        simulate(world, 3)
        assert.is_false(box:is_awake())
        floor:get_shape(1):set_friction(0)
        simulate(world, 1)
        assert_near(2, box:get_linear_velocity().x, 0.01)
    end)

    it("hides a sleeping body from a new static shape without start_static_contacts", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world)
        local box = scenes.create_box(world)
        simulate(world, 3)
        scenes.create_box(world, {
            type = "static", position = { 0.9, 0.5, 0 }, start_static_contacts = false, contact_events = true,
        })
        assert.same({}, (scenes.record_events(world, 30)))
        box:activate()
        assert.equal(1, select(2, scenes.record_events(world, 30)).contact_begin)
    end)
end)
