-- Creates the most specific constraint that expresses a glTF joint. glTF measures frame B relative to frame A.
local constraint = require("bullet3d.core").constraint
local compute_effective_mass = require "bullet3d.scene.effective_mass"
local document = require "bullet3d.scene.document"
local joint_limits = require "bullet3d.scene.joint_limits"
local transform = require "bullet3d.scene.transform"

local is_free, is_locked = joint_limits.is_free, joint_limits.is_locked

local joints = {}

-- Stands for an unbounded length or force.
local MAX_LENGTH, MAX_FORCE = 1e9, 1e30

local WORLD_FRAME = { position = { 0, 0, 0 }, rotation = { 0, 0, 0, 1 } }

-- Element `shift` permutes a frame's axes cyclically, so that its new axis `i` is its old axis `i + shift`.
local PERMUTATIONS = { [0] = { 0, 0, 0, 1 }, { 0.5, 0.5, 0.5, 0.5 }, { -0.5, -0.5, -0.5, 0.5 } }

---@class bullet3d.scene.Joint
---@field node_a bullet3d.scene.Node
---@field node_b bullet3d.scene.Node
---@field axes bullet3d.scene.Axes
---@field collide_connected boolean

-- A frame that belongs to no moving body is attached to the static object above it, so that collide_connected applies.
local function make_end(node)
    local body = node.body or node.static_body
    return { body = body and body.object and body or nil, frame = node.frame }
end

local function get_local_frame(joint_end, rotation_offset)
    local position, rotation =
        transform.get_relative_pose(joint_end.body and joint_end.body.frame or WORLD_FRAME, joint_end.frame)
    return position, transform.multiply_rotations(rotation, rotation_offset or WORLD_FRAME.rotation)
end

local function get_object_or_anchor(state, joint_end)
    if joint_end.body then
        return joint_end.body.object
    end
    state.anchor = state.anchor or state.create_object { type = "static", shapes = {} }
    return state.anchor
end

-- The constraint API accepts the world only as its second body. Returns the ends in that order.
local function order_ends(joint)
    if joint.a.body then
        return joint.a, joint.b
    end
    return joint.b, joint.a
end

-- Adds the frames to `params`, and calls `create` on the ends `first` and `second`. A `second` without a body is the
-- world, or the anchor object if `needs_two_bodies`.
local function create_with_frames(joint, create, first, second, params, needs_two_bodies)
    local offset_a, offset_b = joint.rotation_offsets[first], joint.rotation_offsets[second]
    local object_a = get_object_or_anchor(joint.state, first)
    local object_b = (second.body or needs_two_bodies) and get_object_or_anchor(joint.state, second) or nil
    params.collide_connected = joint.collide_connected
    params.frame_a_position, params.frame_a_rotation = get_local_frame(first, offset_a)
    if object_b then
        params.frame_b_position, params.frame_b_rotation = get_local_frame(second, offset_b)
    end
    local result = create(object_a, object_b, params)
    if not object_b then
        result:set_frame_b(get_local_frame(second, offset_b))
    end
    return result
end

-- Rotates both frames so that the glTF axis `axis` becomes the constraint's axis `target_axis`. Returns the shift.
local function align_axis(joint, axis, target_axis)
    local shift = (axis - target_axis) % 3
    joint.rotation_offsets = { [joint.a] = PERMUTATIONS[shift], [joint.b] = PERMUTATIONS[shift] }
    return shift
end

-- Returns the limits of `axis` in the convention of the constraint API, multiplied by `sign`.
local function get_limits(axis, sign)
    if is_free(axis) then
        return 1, -1
    end
    local lower, upper = math.max(axis.lower, -MAX_LENGTH), math.min(axis.upper, MAX_LENGTH)
    return math.min(sign * lower, sign * upper), math.max(sign * lower, sign * upper)
end

-- Returns the drive on axis `index` (1 to 6) with its gains as forces, or nil if there is none or nothing can move.
local function get_drive(joint, axes, index)
    local drive, locked = (axes.linear[index] or axes.angular[index - 3]).drive, {}
    for i = 1, 3 do
        locked[i], locked[i + 3] = is_locked(axes.linear[i]), is_locked(axes.angular[i])
    end
    local mass = drive and compute_effective_mass({ joint.a, joint.b }, locked, index)
    if not drive or not mass then
        return nil
    end
    local factor = drive.is_acceleration and mass or 1
    local result = { stiffness = drive.stiffness * factor, max_force = drive.max_force, velocity = drive.velocity }
    local damping = drive.damping * factor
    if drive.stiffness == 0 and drive.velocity ~= 0 then
        -- A motor has a constant force limit. The drive's force at standstill is the closest equivalent.
        result.motor_force = math.min(drive.max_force or MAX_FORCE, damping * math.abs(drive.velocity))
        return result
    elseif drive.stiffness == 0 then
        document.fail("a drive with damping, but neither stiffness nor a velocityTarget, is not supported")
    end
    -- The velocity target adds a constant force, which is the same as a shifted equilibrium.
    result.target = drive.position + damping * drive.velocity / result.stiffness
    result.frequency = math.sqrt(result.stiffness / mass) / (2 * math.pi)
    result.damping_ratio = damping / (2 * math.sqrt(result.stiffness * mass))
    return result
end

local function set_servo(driven_constraint, drive)
    driven_constraint:set_drive {
        target = drive.target, frequency = drive.frequency, damping_ratio = drive.damping_ratio,
        max_force = drive.max_force,
    }
end

local function create_distance(joint, range)
    local first, second = order_ends(joint)
    return constraint.create_distance(first.body.object, second.body and second.body.object, {
        anchor_a = first.frame.position, anchor_b = second.frame.position, min_length = range.lower,
        max_length = math.min(range.upper, MAX_LENGTH), collide_connected = joint.collide_connected,
    })
end

-- A fixed constraint keeps the present relative pose, so it applies only if the frames coincide.
local function try_create_fixed(joint)
    local position, rotation = transform.get_relative_pose(joint.a.frame, joint.b.frame)
    local first, second = order_ends(joint)
    return transform.dot(position, position) + transform.dot(rotation, rotation) < 1e-10
        and constraint.create_fixed(first.body.object, second.body and second.body.object,
            { anchor = first.frame.position, collide_connected = joint.collide_connected })
end

local function create_point_to_point(joint)
    local first, second = order_ends(joint)
    return constraint.create_point_to_point(first.body.object, second.body and second.body.object, {
        pivot_a = get_local_frame(first), pivot_b = get_local_frame(second),
            collide_connected = joint.collide_connected,
    })
end

-- The hinge angle, the slider position and their motors have the signs of glTF, in either order of the ends.
local function create_hinge(joint, axes, axis)
    local first, second = order_ends(joint)
    align_axis(joint, axis, 3)
    local hinge = create_with_frames(joint, constraint.create_hinge, first, second,
        { use_reference_frame_a = first == joint.a })
    hinge:set_hinge_limits(get_limits(axes.angular[axis], 1))
    local drive = get_drive(joint, axes, axis + 3)
    if drive and drive.motor_force then
        hinge:set_hinge_motor(true, drive.velocity, drive.motor_force * joint.state.options.time_step)
    elseif drive then
        set_servo(hinge, drive)
    end
    return hinge
end

local function create_slider(joint, axes, axis)
    local first, second = order_ends(joint)
    align_axis(joint, axis, 1)
    local slider = create_with_frames(joint, constraint.create_slider, first, second,
        { use_linear_reference_frame_a = first == joint.a })
    local lower, upper = get_limits(axes.linear[axis], 1)
    slider:set_slider_limits(lower, upper, 0, 0)
    local drive = get_drive(joint, axes, axis)
    if drive and drive.motor_force then
        slider:set_slider_motor("linear", true, drive.velocity, drive.motor_force)
    elseif drive then
        set_servo(slider, drive)
    end
    return slider
end

-- A cone-twist has a symmetric twist range, so frame A is rotated about the twist axis to the middle of the range.
local function create_cone_twist(joint, axes, angular_only)
    for i, axis in ipairs(axes.angular) do
        if axis.drive or i ~= axes.cone.axis and not is_free(axis) then
            document.fail("a cone limit together with an angular drive or another swing limit is not supported")
        end
    end
    local twist, swing_span, twist_span = axes.angular[axes.cone.axis], axes.cone.angle, math.pi
    align_axis(joint, axes.cone.axis, 1)
    if not is_free(twist) then
        local half_middle = (twist.lower + twist.upper) / 4
        twist_span = (twist.upper - twist.lower) / 2
        joint.rotation_offsets[joint.a] = transform.multiply_rotations(joint.rotation_offsets[joint.a],
            { math.sin(half_middle), 0, 0, math.cos(half_middle) })
    end
    local cone = create_with_frames(joint, constraint.create_cone_twist, joint.a, joint.b,
        { angular_only = angular_only }, true)
    cone:set_cone_twist_limits(swing_span, swing_span, twist_span)
    return cone
end

-- The six-axis types use Euler angles, which are singular where the second reaches 90 degrees. Returns the axis with
-- the smallest range, to be used as the second.
local function choose_second_euler_axis(angular)
    local best_axis, best_extent, is_constrained = 2, math.huge, false
    for _, i in ipairs { 2, 1, 3 } do
        local extent = math.max(-angular[i].lower, angular[i].upper)
        if extent < best_extent then
            best_axis, best_extent = i, extent
        end
        is_constrained = is_constrained or not is_free(angular[i])
    end
    if is_constrained and best_extent > math.pi / 2 + 1e-5 then
        document.fail("limits on several angular axes need one axis that stays within 90 degrees")
    end
    return best_axis
end

local function set_generic_drive(generic, index, drive, sign)
    if drive.motor_force then
        generic:set_6dof_motor(index, true, -drive.velocity, drive.motor_force)
        return
    elseif drive.max_force or drive.damping_ratio > 1 + 1e-5 then
        document.fail("a position drive with maxForce, or with a damping ratio above 1 (here %.3g), is not supported",
            drive.damping_ratio)
    end
    generic:enable_spring(index, true)
    generic:set_spring_stiffness(index, drive.stiffness)
    generic:set_spring_damping(index, math.max(1 - drive.damping_ratio, 0))
    generic:set_spring_equilibrium_point(index, sign * drive.target)
end

-- The six-axis types measure angles of A relative to B, the opposite of glTF. Without a second body, the world is A.
local function create_generic(joint, axes)
    local shift = align_axis(joint, choose_second_euler_axis(axes.angular), 2)
    local settings, needs_spring = {}, false
    for i = 1, 3 do
        local axis = (i + shift - 1) % 3 + 1
        settings[i] = { axis = axes.linear[axis], drive = get_drive(joint, axes, axis), sign = 1 }
        settings[i + 3] = { axis = axes.angular[axis], drive = get_drive(joint, axes, axis + 3), sign = -1 }
    end
    for _, setting in ipairs(settings) do
        needs_spring = needs_spring or setting.drive ~= nil and not setting.drive.motor_force
    end
    local create = needs_spring and constraint.create_generic_6dof_spring or constraint.create_generic_6dof
    local generic = (joint.a.body or needs_spring) and create_with_frames(joint, create, joint.a, joint.b, {}, true)
        or create_with_frames(joint, create, joint.b, joint.a, {})
    for index, setting in ipairs(settings) do
        generic:set_limit(index, get_limits(setting.axis, setting.sign))
        if setting.drive then
            set_generic_drive(generic, index, setting.drive, setting.sign)
        end
    end
    return generic
end

-- Returns the indices of the axes that are not locked at 0.
local function get_movable_axes(axes)
    local indices = {}
    for i, axis in ipairs(axes) do
        indices[#indices + 1] = (axis.lower ~= 0 or axis.upper ~= 0) and i or nil
    end
    return indices
end

local function are_unconstrained(axes)
    for _, axis in ipairs(axes) do
        if not is_free(axis) or axis.drive then
            return false
        end
    end
    return true
end

-- Expresses the limits and drives of single axes.
local function create_axis_constraint(joint, axes)
    local linear, angular = get_movable_axes(axes.linear), get_movable_axes(axes.angular)
    if #linear == 0 and are_unconstrained(axes.angular) then
        return create_point_to_point(joint)
    elseif #linear == 0 and #angular == 1 then
        return create_hinge(joint, axes, angular[1])
    elseif #linear == 1 and #angular == 0 then
        return create_slider(joint, axes, linear[1])
    end
    return #linear + #angular == 0 and try_create_fixed(joint) or create_generic(joint, axes)
end

---Appends the constraints of one joint to `constraints`. A distance or cone limit that its constraint type cannot
--- combine
---with the joint's other limits gets a constraint of its own.
---@param state bullet3d.scene.State
---@param description bullet3d.scene.Joint
function joints.create(state, description, constraints)
    local joint = {
        state = state, a = make_end(description.node_a), b = make_end(description.node_b),
        collide_connected = description.collide_connected,
    }
    if joint.a.body == joint.b.body then
        return -- The two frames cannot move relative to each other.
    end
    local axes, count = description.axes, #constraints
    local remaining = { linear = axes.linear, angular = axes.angular }
    if axes.distance then
        table.insert(constraints, create_distance(joint, axes.distance))
    end
    if axes.cone then
        local is_pinned = #get_movable_axes(axes.linear) == 0
        table.insert(constraints, create_cone_twist(joint, axes, not is_pinned))
        remaining.angular = joint_limits.make_free_axes()
        remaining.linear = is_pinned and joint_limits.make_free_axes() or axes.linear
    end
    if #constraints == count or not (are_unconstrained(remaining.linear) and are_unconstrained(remaining.angular)) then
        table.insert(constraints, create_axis_constraint(joint, remaining))
    end
end

return joints
