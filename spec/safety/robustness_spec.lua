-- Cases in which plain Bullet keeps a dangling pointer, propagates an invalid value or is not deterministic.
local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local JOINT_TYPES = require "spec.safety.calls".JOINT_TYPES
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_near, assert_raises, step_world = support.assert_near, support.assert_raises, support.step_world

local IDENTITY = { 0, 0, 0, 1 }

-- Joins two bodies, the second of which is one unit above the first.
local function create_joint(name, a, b, collide_connected)
    return bullet3d.constraint["create_" .. name](a, b, {
        pivot_a = { 0, 1, 0 }, pivot_b = { 0, 0, 0 },
        frame_a_position = { 0, 1, 0 }, frame_a_rotation = IDENTITY,
        frame_b_position = { 0, 0, 0 }, frame_b_rotation = IDENTITY,
        anchor = b:get_position(), axis1 = { 0, 1, 0 }, axis2 = { 1, 0, 0 }, collide_connected = collide_connected,
    })
end

describe("a constraint", function()
    for _, name in ipairs(JOINT_TYPES) do
        it("does not constrain a body that reuses the memory of its destroyed body, as a " .. name, function()
            for _, collide_connected in ipairs { false, true } do
                local world = scenes.create_zero_gravity_world()
                local lower = scenes.create_sphere(world)
                local upper = scenes.create_sphere(world, { position = { 0, 1.5, 0 } })
                local joint = create_joint(name, lower, upper, collide_connected)
                step_world(world)
                upper:destroy()
                local successor = scenes.create_sphere(world, { position = { 5, 0, 0 }, linear_velocity = { 1, 0, 0 } })
                step_world(world, 60)
                assert.is_false(joint:is_valid())
                assert.same({}, lower:get_constraints())
                assert_near({ 0, 0.5, 0 }, lower:get_position())
                assert_near({ 6, 0, 0 }, successor:get_position())
            end
        end)
    end

    it("that kept its bodies from colliding lets one rest on the other once it breaks", function()
        local world = bullet3d.world.create()
        local lower = scenes.create_box(world, { type = "static" })
        local upper = scenes.create_box(world, { position = { 0, 1.5, 0 } })
        local joint = create_joint("hinge", lower, upper, false)
        step_world(world, 10)
        assert.same({}, upper:get_contacts())
        joint:set_breaking_impulse(0.01)
        step_world(world, 120)
        assert.is_false(joint:is_valid())
        assert_near({ 0, 1.5, 0 }, upper:get_position(), 0.01)
    end)
end)

describe("an invalid value", function()
    for name, attempt in pairs {
        ["a NaN velocity"] = function(body) body:set_linear_velocity { 0 / 0, 0, 0 } end,
        ["a NaN angular velocity"] = function(body) body:set_angular_velocity(bullet3d.vmath.vector3(0 / 0)) end,
        ["a NaN force"] = function(body) body:apply_central_force { 0, 0 / 0, 0 } end,
        ["a speed of 1e9"] = function(body) body:set_linear_velocity { 1e9, 0, 0 } end,
        ["a NaN position"] = function(body) body:set_position { 0, 0, 0 / 0 } end,
        ["a zero quaternion"] = function(body) body:set_world_transform({ 9, 9, 9 }, { 0, 0, 0, 0 }) end,
    } do
        it("such as " .. name .. " raises, and leaves the body and the one on it simulated", function()
            local world = bullet3d.world.create()
            local floor, lower = scenes.create_floor(world), scenes.create_box(world)
            local upper = scenes.create_box(world, { position = { 0, 1.5, 0 } })
            step_world(world, 10)
            assert_raises("bullet3d.", attempt, lower)
            step_world(world, 10)
            assert_near({ 0, 0.5, 0 }, lower:get_position(), 0.01)
            floor:destroy()
            step_world(world, 60)
            assert_near({ 0, -10, 0 }, lower:get_linear_velocity(), 0.01)
            assert_near({ 0, -10, 0 }, upper:get_linear_velocity(), 0.01)
        end)
    end

    it("that a step would produce, by pushing a body past the limits, is clamped", function()
        local world = scenes.create_zero_gravity_world()
        local ball = scenes.create_sphere(world, { position = { 1e9 - 1, 0, 0 } })
        ball:apply_central_force { 1e30, 0, 0 }
        step_world(world, 2)
        assert_near({ 1e6, 0, 0 }, ball:get_linear_velocity())
        assert_near({ 1e9, 0, 0 }, ball:get_position())
        ball:set_position { 0, 0, 0 }
        ball:set_linear_velocity { 1, 0, 0 }
        step_world(world, 60)
        assert_near({ 1, 0, 0 }, ball:get_position())
    end)
end)

describe("80 mixed bodies with constraints", function()
    local KINDS = { "box", "sphere", "capsule", "cylinder", "cone" }

    -- Returns their exact poses after 400 steps. `perturb_heap` runs before each body is created and before each step.
    local function simulate(perturb_heap)
        local world = bullet3d.world.create()
        local random, bodies = support.random(7), {}
        scenes.create_floor(world)
        for i = 1, 80 do
            perturb_heap()
            bodies[i] = world:create_object {
                position = { math.floor(i / 8) % 3 * 1.1, 1 + i % 8 + math.floor(i / 24) * 9, random:number(0, 0.2) },
                shapes = { { type = KINDS[i % #KINDS + 1], rotation = random:rotation() } },
            }
            if i % 4 == 2 then
                create_joint(JOINT_TYPES[math.floor(i / 4) % #JOINT_TYPES + 1], bodies[i - 1], bodies[i], false)
            end
        end
        step_world(world, 400, perturb_heap)
        return ("%a "):rep(80 * 7):format(compat.unpack(world:get_transforms(bodies)))
    end

    it("end bit-identical in a fresh world, while another one perturbs the heap", function()
        local other = bullet3d.world.create()
        local random, crates = support.random(8), {}
        assert.equal(simulate(function() end), simulate(function()
            local index = random:integer(20)
            if crates[index] then
                crates[index]:destroy()
            end
            crates[index] = scenes.create_box(other, { position = random:vector() })
            step_world(other)
        end))
    end)
end)
