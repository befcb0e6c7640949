local helpers = require "spec.scene.helpers"
local support = require "spec.support"
local vector = require "spec.support.vector"
local assert_near, to_array = support.assert_near, support.get_components

local UNIT_AXES = { [0] = { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }
local FRAME_ROTATION = vector.quat_from_axis_angle({ 1, 2, 3 }, 0.8)
local FRAME_POSITION = { 3, 4, 5 }
local MASS, INERTIA = 4, 2

-- Which of the two frames is on the moving body, and what holds the other.
local ARRANGEMENTS = {
    { name = "B on a body and A in the world", sign = 1 },
    { name = "A on a body and B in the world", sign = -1 },
    { name = "B on a body and A on a static collider", sign = 1, collider = helpers.CUBE },
    { name = "A on a body and B on a static collider", sign = -1, collider = helpers.CUBE },
}

local function lock(kind, axes)
    return { [kind .. "Axes"] = axes, min = 0, max = 0 }
end

-- Limits that lock every axis but `axis` of `kind`, followed by `limit`.
local function lock_all_but(kind, axis, limit)
    return { lock(kind == "linear" and "angular" or "linear", { 0, 1, 2 }),
        lock(kind, { (axis + 1) % 3, (axis + 2) % 3 }), limit }
end

-- The frames coincide at the body's centre of mass, unless `offset` displaces the body in the frame's axes.
local function make_description(arrangement, joint, offset)
    local position = vector.add(FRAME_POSITION, vector.rotate(FRAME_ROTATION, offset or { 0, 0, 0 }))
    local nodes = {
        { name = "body", translation = position, children = { 1 }, collider = helpers.CUBE,
            motion = { mass = MASS, inertiaDiagonal = { INERTIA, INERTIA, INERTIA } } },
        { name = "frame", rotation = FRAME_ROTATION, translation = vector.subtract(FRAME_POSITION, position) },
        { name = "base", translation = FRAME_POSITION, rotation = FRAME_ROTATION, collider = arrangement.collider },
    }
    nodes[arrangement.sign == 1 and 3 or 2].joint = { connectedNode = arrangement.sign == 1 and 1 or 2, joint = 0 }
    return { nodes = nodes, joints = { joint }, gravity = { 0, 0, 0 } }
end

-- A joint between a body and a fixed frame. Its methods use glTF's convention: B relative to A, in the frames' axes.
local Fixture = {}
Fixture.__index = Fixture

local function create_fixture(arrangement, joint, offset)
    local scene, world = helpers.load_scene(make_description(arrangement, joint, offset))
    local body = world:get_object "body"
    body:set_sleeping_thresholds(0, 0)
    return setmetatable({ scene = scene, world = world, body = body, sign = arrangement.sign }, Fixture)
end

function Fixture:get_type_names()
    local names = {}
    for i, constraint in ipairs(self.scene.constraints) do
        names[i] = constraint:get_type_name()
    end
    return table.concat(names, " ")
end

-- Simulates under a constant force or torque, against viscous drag if `is_damped`.
function Fixture:apply_load(kind, load, seconds, is_damped)
    local world_load = vector.scale(vector.rotate(FRAME_ROTATION, load), self.sign)
    self.body:set_damping(is_damped and 0.9 or 0, is_damped and 0.9 or 0)
    for _ = 1, seconds * 60 do
        self.body[kind == "linear" and "apply_central_force" or "apply_torque"](self.body, world_load)
        self.world:step(1 / 60)
    end
end

function Fixture:to_frame(world_vector)
    return vector.scale(vector.inverse_rotate(FRAME_ROTATION, world_vector), self.sign)
end

-- The offset, or the rotation vector.
function Fixture:get_displacement(kind)
    if kind == "linear" then
        return self:to_frame(vector.subtract(to_array(self.body:get_position()), FRAME_POSITION))
    end
    local q = to_array(self.body:get_rotation())
    local sine = vector.length(q)
    return self:to_frame(vector.scale(q, sine > 0 and 2 * math.asin(sine) / sine * (q[4] < 0 and -1 or 1) or 0))
end

function Fixture:get_velocity(kind)
    return self:to_frame(to_array(self.body["get_" .. kind .. "_velocity"](self.body)))
end

-- Calls `test` for each linear and angular axis, with the mass or inertia on that axis.
local function for_each_axis(test)
    for kind, mass in pairs { linear = MASS, angular = INERTIA } do
        for axis = 0, 2 do
            test(kind, axis, UNIT_AXES[axis], mass)
        end
    end
end

-- Limits that leave both translation and rotation free on `axis`, which needs a six-axis constraint.
local function lock_four_axes(_, axis, limit)
    local others = { (axis + 1) % 3, (axis + 2) % 3 }
    return { lock("linear", others), lock("angular", others), limit }
end

for _, arrangement in ipairs(ARRANGEMENTS) do
    describe("a joint with " .. arrangement.name, function()
        it("stops at each end of a signed range", function()
            for_each_axis(function(kind, axis, unit)
                for _, make_limits in ipairs { lock_all_but, lock_four_axes } do
                    local limits = make_limits(kind, axis, { [kind .. "Axes"] = { axis }, min = -0.3, max = 2 })
                    local fixture = create_fixture(arrangement, { limits = limits })
                    assert.equal(make_limits == lock_four_axes and "generic_6dof" or kind == "linear" and "slider"
                        or "hinge",
                        fixture:get_type_names())
                    for _, limit in ipairs { 2, -0.3 } do
                        fixture:apply_load(kind, vector.scale(unit, limit > 0 and 20 or -20), 2, true)
                        assert_near(vector.scale(unit, limit), fixture:get_displacement(kind), 0.01)
                    end
                end
            end)
        end)

        it("accelerates to the target of a velocity drive, with at most maxForce", function()
            for_each_axis(function(kind, axis, unit, mass)
                for _, make_limits in ipairs { lock_all_but, lock_four_axes } do
                    local fixture = create_fixture(arrangement, { limits = make_limits(kind, axis), drives = {
                        { type = kind, axis = axis, mode = "force", velocityTarget = -1, damping = 1e4,
                            maxForce = 2 * mass } } })
                    support.simulate(fixture.world, 0.25)
                    assert_near(vector.scale(unit, -0.5), fixture:get_velocity(kind), 0.01)
                    support.simulate(fixture.world, 0.5)
                    assert_near(vector.scale(unit, -1), fixture:get_velocity(kind), 0.01)
                end
            end)
        end)

        it("settles where a position drive balances a load", function()
            for_each_axis(function(kind, axis, unit, mass)
                for mode, factor in pairs { force = mass, acceleration = 1 } do
                    for _, make_limits in ipairs { lock_all_but, lock_four_axes } do
                        local fixture = create_fixture(arrangement, { limits = make_limits(kind, axis), drives = { {
                            type = kind, axis = axis, mode = mode, positionTarget = 0.5, velocityTarget = 1,
                            stiffness = 100 * factor, damping = 15 * factor } } })
                        fixture:apply_load(kind, vector.scale(unit, 10 * mass), 1.5)
                        assert_near(vector.scale(unit, 0.5 + 15 / 100 + 10 / 100), fixture:get_displacement(kind),
                            0.005)
                    end
                end
            end)
        end)

        it("is a ball joint or a fixed joint if the linear axes are locked", function()
            local ball = create_fixture(arrangement, { limits = { lock("linear", { 0 }), lock("linear", { 2, 1 }) } })
            local fixed = create_fixture(arrangement,
                { limits = { lock("linear", { 0, 2, 1 }), lock("angular", { 0, 2, 1 }) } })
            for fixture, speed in pairs { [ball] = 1, [fixed] = 0 } do
                fixture:apply_load("linear", { 9, 9, 9 }, 0.5)
                fixture:apply_load("angular", { 0, 2 * INERTIA, 0 }, 0.5)
                assert_near({ 0, 0, 0 }, fixture:get_displacement "linear", 1e-3)
                assert_near({ 0, speed, 0 }, fixture:get_velocity "angular", 1e-3)
            end
            assert.equal("point_to_point", ball:get_type_names())
        end)

        it("is a rope if three linear axes share a range", function()
            local fixture = create_fixture(arrangement, { limits = { { linearAxes = { 0, 1, 2 }, max = 1.5 } } })
            fixture:apply_load("linear", { 10, 20, -20 }, 3, true)
            assert_near({ 0.5, 1, -1 }, fixture:get_displacement "linear", 0.01)
        end)

        it("limits the force of a position drive on a hinge or slider", function()
            for_each_axis(function(kind, axis, unit, mass)
                local fixture = create_fixture(arrangement, { limits = lock_all_but(kind, axis), drives = { {
                    type = kind, axis = axis, mode = "force", positionTarget = 2, stiffness = 1e4,
                        maxForce = mass } } })
                support.simulate(fixture.world, 0.5)
                assert_near(vector.scale(unit, 0.5), fixture:get_velocity(kind), 0.01)
            end)
        end)

        it("limits the swing to a cone, and the twist to a signed range", function()
            for axis = 0, 2 do
                local swing_axes = { (axis + 1) % 3, (axis + 2) % 3 }
                local diagonal = vector.normalize(vector.add(UNIT_AXES[swing_axes[1]], UNIT_AXES[swing_axes[2]]))
                for _, case in ipairs { { diagonal, 0.6 }, { UNIT_AXES[axis], 0.9 },
                    { vector.scale(UNIT_AXES[axis], -1), 0.2 } } do
                    local fixture = create_fixture(arrangement, { limits = { lock("linear", { 0, 1, 2 }),
                        { angularAxes = swing_axes, max = 0.6 }, { angularAxes = { axis }, min = -0.2, max = 0.9 } } })
                    assert.equal("cone_twist", fixture:get_type_names())
                    fixture:apply_load("angular", vector.scale(case[1], 10), 1.5, true)
                    assert_near(vector.scale(case[1], case[2]), fixture:get_displacement "angular", 0.02)
                end
            end
        end)

        it("pulls frames that do not coincide together", function()
            for _, limits in ipairs { { lock("linear", { 0, 1, 2 }) }, lock_all_but("angular", 1),
                { lock("linear", { 0, 1, 2 }), lock("angular", { 0, 1, 2 }) } } do
                local description = make_description(arrangement, { limits = limits })
                description.nodes[1].translation = vector.add(FRAME_POSITION, { 0.2, 0, 0.1 })
                local _, world = helpers.load_scene(description)
                support.simulate(world, 1)
                assert_near(FRAME_POSITION, world:get_object("body"):get_position(), 0.005)
            end
        end)
    end)
end

describe("a joint", function()
    local arrangement = ARRANGEMENTS[3]

    it("treats a soft limit with equal bounds as a spring", function()
        local fixture = create_fixture(arrangement, { limits = { lock("angular", { 0, 1, 2 }),
            { linearAxes = { 0, 1, 2 }, min = 0, max = 0, stiffness = 400, damping = 60 } } })
        fixture:apply_load("linear", { 40, -80, 20 }, 2)
        assert_near({ 0.1, -0.2, 0.05 }, fixture:get_displacement "linear", 0.002)
    end)

    it("uses the moment of inertia about the hinge for a drive in acceleration mode", function()
        local fixture = create_fixture(arrangement, { limits = lock_all_but("angular", 2), drives = {
            { type = "angular", axis = 2, mode = "acceleration", stiffness = 100, damping = 15 } } }, { 2, 0, 0 })
        fixture:apply_load("angular", { 0, 0, 10 * (INERTIA + MASS * 2 ^ 2) }, 2)
        assert_near({ 0, 0, 0.1 }, fixture:get_displacement "angular", 0.002)
    end)

    it("combines a cone with linear ranges as two constraints", function()
        local fixture = create_fixture(arrangement, { limits = { lock("linear", { 0, 1 }),
            { linearAxes = { 2 }, max = 0.5 }, { angularAxes = { 0, 1 }, max = 0.4 } } })
        assert.equal("cone_twist generic_6dof", fixture:get_type_names())
        fixture:apply_load("linear", { 9, 9, 9 }, 2, true)
        fixture:apply_load("angular", { 9, 0, 0 }, 2, true)
        assert_near({ 0, 0, 0.5 }, fixture:get_displacement "linear", 0.01)
        assert_near({ 0.4, 0, 0 }, fixture:get_displacement "angular", 0.02)
    end)

    it("takes its frames from nodes under a non-uniform scale, and honours enableCollision", function()
        local scene = helpers.load_scene { joints = { { limits = lock_all_but("angular", 2) } }, nodes = {
            { motion = {}, collider = helpers.CUBE, scale = { 2, 3, 4 }, children = { 1 } },
            { translation = { 1, 1, 1 }, rotation = FRAME_ROTATION,
                joint = { connectedNode = 2, joint = 0, enableCollision = true } },
            { motion = {}, collider = helpers.CUBE, translation = { 2, 3, 4 }, rotation = FRAME_ROTATION },
        } }
        local position, rotation = scene.constraints[1]:get_frame_a()
        assert_near({ 2, 3, 4 }, position)
        assert_near(FRAME_ROTATION, rotation)
        assert.is_true(scene.constraints[1]:get_collide_connected())
    end)

    it("that cannot be expressed is an error that names its node", function()
        for fragment, joint in pairs {
            ["a limit from 0 to 1 on 2 linear axes together"] = { limits = { { linearAxes = { 0, 1 }, max = 1 } } },
            ["a limit from 0 to 1 on 3 angular axes together"] = { limits = { { angularAxes = { 0, 1, 2 },
                max = 1 } } },
            ["a soft limit (stiffness 5) from -1 to 1"] = { limits = { { linearAxes = { 0 }, min = -1, max = 1,
                stiffness = 5 } } },
            ["the joint's limits allow no value"] = { limits = { { linearAxes = { 0 }, min = 1 },
                { linearAxes = { 0 }, max = 0 } } },
            ["limits on several angular axes need one axis"] = { limits = { { angularAxes = { 0 }, min = -2,
                max = 2 } } },
            ["a position drive with maxForce"] = { drives = { { type = "linear", mode = "force", axis = 0,
                stiffness = 1, maxForce = 1 } } },
        } do
            helpers.assert_rejected("nodes[2] 'base': " .. fragment, make_description(arrangement, joint))
        end
    end)
end)
