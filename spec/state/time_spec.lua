local bullet3d = require "bullet3d"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_near, assert_raises = support.assert_near, support.assert_raises

local TIME_STEP = 1 / 60

local world, body

-- A unit cube of mass 6 has moments of inertia of 1.
local function create_scene()
    world = scenes.create_zero_gravity_world()
    body = scenes.create_box(world, { mass = 6, position = { 0, 0, 0 } })
end

local function destroy_scene()
    if world:is_valid() then
        world:destroy()
    end
end

local function get_velocities()
    return world:get_velocities { body }
end

describe("a force", function()
    before_each(create_scene)
    after_each(destroy_scene)

    for _, frame_rate in ipairs { 7, 30, 60, 75, 144, 1000 } do
        it(("applied in each frame at %d Hz is constant in every substep"):format(frame_rate), function()
            local substep_count = 0
            for _ = 1, frame_rate do
                body:apply_central_force { 12, 0, 0 }
                body:apply_torque { 0, 0, 3 }
                substep_count = substep_count + world:step(1 / frame_rate)
                local time = substep_count * TIME_STEP
                assert_near({ 2 * time, 0, 0, 0, 0, 3 * time }, get_velocities(), 1e-5)
            end
            assert.equal(60, substep_count)
        end)
    end

    it("delivers force * dt in total, over frames of random length", function()
        local random, impulse = support.random(5), 0
        for _ = 1, 200 do
            local dt, force = random:pick { 0.001, 0.004, 0.03, 0.05 } * random:number(), random:number(-50, 100)
            if random:chance(0.7) then
                body:apply_central_force { 0, force, 0 }
                impulse = impulse + force * dt
            end
            world:step(dt)
        end
        world:step(TIME_STEP)
        assert_near(impulse / 6, get_velocities()[2], 1e-4)
    end)

    it("is left pending by a step of zero time, and cleared by any other", function()
        body:apply_central_force { 6, 0, 0 }
        world:step(0)
        assert_near({ 6, 0, 0 }, body:get_total_force())
        world:step(0.001)
        assert_near({ 0, 0, 0 }, body:get_total_force())
        world:step(1)
        assert_near(0.001, get_velocities()[1], 1e-8)
    end)

    it("acts only for the time that max_substeps leaves, as gravity does", function()
        local capped = support.close_after_test(bullet3d.world.create { max_substeps = 2 })
        local hovering = scenes.create_box(capped)
        hovering:apply_central_force { 0, 10, 0 }
        capped:step(1)
        assert_near({ 0, 0, 0 }, hovering:get_linear_velocity())
    end)

    it("is dropped with a body that is destroyed before its substep", function()
        body:apply_central_force { 6, 0, 0 }
        world:step(0.001)
        body:destroy()
        body = scenes.create_box(world)
        world:step(1)
        assert.same({ 0, 0, 0, 0, 0, 0 }, get_velocities())
    end)
end)

describe("the substep callback", function()
    before_each(create_scene)
    after_each(destroy_scene)

    it("runs before each substep, and its forces act for that substep alone", function()
        local speeds = {}
        world:set_substep_callback(function(given_world, time_step)
            assert(given_world == world and time_step == TIME_STEP)
            speeds[#speeds + 1] = get_velocities()[1]
            body:apply_central_force { #speeds == 2 and 360 or 0, 0, 0 }
        end)
        body:apply_central_force { 36, 0, 0 }
        world:step(4 * TIME_STEP)
        world:step(0.001)
        world:set_substep_callback(nil)
        world:step(1)
        assert_near({ 0, 0.1, 1.2, 1.3 }, speeds)
    end)

    it("may create objects with callback targets, whose events the same step reports", function()
        local begin_count = 0
        world:set_substep_callback(function()
            world:set_substep_callback(nil)
            scenes.create_box(world, { contact_events = true, pre_solve_callbacks = true, callback_target = {
                on_contact_begin = function() begin_count = begin_count + 1 end,
            } })
        end)
        world:step(2 * TIME_STEP)
        assert.equal(1, begin_count)
    end)

    it("may destroy the world, which ends the step", function()
        world:set_substep_callback(function() return get_velocities()[1] > 0 and world:destroy() end)
        body:apply_central_force { 6, 0, 0 }
        assert.equal(1, (world:step(1)))
    end)

    it("cannot step, save, restore, hash or serialize its world, and has its error raised after the step", function()
        local state, call_count = world:save_state(), 0
        world:set_substep_callback(function()
            assert_raises("stepping", world.step, world, 0)
            assert_raises("stepping", world.save_state, world)
            assert_raises("stepping", world.restore_state, world, state)
            assert_raises("stepping", world.get_state_hash, world)
            assert_raises("stepping", world.serialize, world)
            call_count = call_count + 1
            error("failure " .. call_count)
        end)
        assert_raises("failure 1", world.step, world, 3 * TIME_STEP)
        assert.equal(3, call_count)
        assert_raises("callback", world.set_substep_callback, world, {})
    end)
end)

describe("an interpolated transform", function()
    before_each(create_scene)
    after_each(destroy_scene)

    it("follows uniform motion exactly one substep late, rotating about the centre of mass", function()
        body:destroy()
        body = world:create_object {
            shapes = { { type = "sphere", position = { 1, 0, 0 } } },
            linear_velocity = { 0, 3, 0 }, angular_velocity = { 0, 0, 8 },
        }
        local time, out = 0, {}
        world:step(TIME_STEP)
        for _, dt in ipairs { 0, 0.007, 0.007, 0.007, 0.04, 0.0001, 0.02 } do
            world:step(dt)
            time = time + dt
            local expected = {
                1 - math.cos(8 * time), 3 * time - math.sin(8 * time), 0, 0, 0, math.sin(4 * time), math.cos(4 * time),
            }
            assert_near(expected, world:get_interpolated_transforms({ body }, out))
            local position, rotation = body:get_interpolated_transform()
            assert_near(expected, { position.x, position.y, position.z, rotation.x, rotation.y, rotation.z,
                rotation.w })
        end
    end)

    it("is the present one for a new, teleported or stopped object", function()
        assert_near({ 0, 0, 0 }, (body:get_interpolated_transform()))
        body:set_linear_velocity { 60, 0, 0 }
        world:step(1.5 * TIME_STEP)
        assert_near({ 0.5, 0, 0 }, (body:get_interpolated_transform()))
        body:set_position { 0, 9, 0 }
        assert_near({ 0, 9, 0 }, (body:get_interpolated_transform()))
        world:step(TIME_STEP)
        body:set_linear_velocity { 0, 0, 0 }
        world:step(TIME_STEP)
        assert_near({ 1, 9, 0 }, (body:get_interpolated_transform()))
    end)

    it("keeps a mover on the platform that carries it", function()
        body:destroy()
        local platform = scenes.create_floor(world, { type = "kinematic", linear_velocity = { 6, 0, 0 } })
        local mover = world:create_mover { position = { 0, 0.1, 0 } }
        mover:move { 0, -0.2, 0 }
        world:step(3.5 * TIME_STEP)
        local transforms = world:get_interpolated_transforms { platform, mover:get_object() }
        assert_near({ 0.25, 0.25 }, { transforms[1], transforms[8] })
    end)
end)
