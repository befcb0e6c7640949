local bullet3d = require "bullet3d"
local scenes = require "spec.support.scenes"
local support = require "spec.support"

describe("heavy loads", function()
    for _, mass in ipairs { 100, 1000 } do
        it("rest on a box that is " .. mass .. " times lighter", function()
            local world = bullet3d.world.create()
            scenes.create_floor(world)
            scenes.create_box(world)
            local load = scenes.create_box(world, { position = { 0.02, 1.6, 0 }, mass = mass })
            support.simulate(world, 6)
            support.assert_near({ 0.02, 1.5, 0 }, load:get_position(), 0.02)
        end)
    end

    it("swing on a chain whose links are 100 times lighter", function()
        local world = bullet3d.world.create()
        local link
        for i = 1, 10 do
            local previous = link
            link = scenes.create_box(world, { position = { i - 0.5, 0, 0 }, scale = 0.5, mass = i == 10 and 100 or 1 })
            bullet3d.constraint.create_point_to_point(link, previous, {
                pivot_a = { -0.5, 0, 0 }, pivot_b = previous and { 0.5, 0, 0 },
            })
        end
        support.simulate(world, 6, function() assert.is_true(bullet3d.vmath.length(link:get_position()) < 10) end)
    end)
end)

describe("a stack of ten", function()
    for _, case in ipairs { { size = 0.1, rate = 60 }, { size = 1, rate = 30 } } do
        it(("boxes of side %g stands and sleeps at %d steps a second"):format(case.size, case.rate), function()
            local world = bullet3d.world.create { time_step = 1 / case.rate }
            scenes.create_floor(world)
            local top
            for i = 1, 10 do
                local position = bullet3d.vmath.vector3(0.02 * math.sin(7 * i), i - 0.5, 0.02 * math.cos(3 * i))
                top = scenes.create_box(world, { position = position * case.size, scale = case.size })
            end
            world:step(10)
            support.assert_near(9.5, top:get_position().y / case.size, 0.03)
            assert.is_false(top:is_awake())
        end)
    end
end)

describe("a world with a small scale and gravity in meters", function()
    for _, scale in ipairs { 0.1, 0.01 } do
        it("bounces a sphere at a scale of " .. scale, function()
            local world = bullet3d.world.create { scale = scale }
            scenes.create_floor(world)
            local sphere = scenes.create_sphere(world, { position = { 0, 2.5, 0 }, restitution = 0.8 })
            local max_height = 0
            world:step(0.8)
            support.simulate(world, 1, function() max_height = math.max(max_height, sphere:get_position().y - 0.5) end)
            support.assert_near(2 * 0.8 ^ 2, max_height, 0.15)
        end)

        it("reports no contact at a visible separation at a scale of " .. scale, function()
            local world = bullet3d.world.create { scale = scale }
            scenes.create_floor(world)
            local target = { on_pre_solve = function() error "on_pre_solve was called for separated shapes" end }
            local sphere = scenes.create_sphere(world, {
                position = { 0, 0.65, 0 }, pre_solve_callbacks = true, callback_target = target,
            })
            assert.same({}, world:contact_test(sphere))
            world:step(1 / 60)
        end)
    end
end)

describe("a hit's impulse", function()
    it("is the momentum that the body loses, for any time of impact within a substep", function()
        for i = 1, 50 do
            local world = bullet3d.world.create()
            scenes.create_floor(world)
            scenes.create_sphere(world, { position = { 0, 0.6 + i / 500, 0 }, mass = 2, hit_events = true })
            local events = scenes.record_events(world, 30)
            assert.equal(1, #events)
            support.assert_near(2 * (events[1].approach_speed + 10 / 60), events[1].impulse, 0.01)
        end
    end)
end)
