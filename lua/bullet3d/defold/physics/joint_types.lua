-- Box2D's six joints, each as a configuration of one generic 6-DOF spring constraint in a planar world.
--
-- The constraint's angle is that of A against B, and its linear motor lowers the position. Box2D measures both as B
-- against A, so angles and motor speeds change sign here.
local compat = require "bullet3d.compat"
local vmath = require("bullet3d").vmath

local joint_types = {}

-- The constraint's axes: along the X and Y of frame A, and about Z.
local AXIAL, LATERAL, ANGULAR = 1, 2, 6

-- A distance joint's frame is realigned when its direction has rotated by more than this many radians.
local MIN_REALIGNMENT_ANGLE = 1e-5

---The world position of the anchor `side` (1 for A, 2 for B) of `joint`.
---@param joint table
---@param side integer
---@return any
function joint_types.get_world_anchor(joint, side)
    local position, rotation = joint.objects[side]:get_world_transform()
    return position + vmath.rotate(rotation, joint.anchors[side])
end

---The X axis of frame A, in world space.
---@param joint table
---@return any
function joint_types.get_world_axis(joint)
    local angle = joint.axis_angle
    return vmath.rotate(joint.objects[1]:get_rotation(), vmath.vector3(math.cos(angle), math.sin(angle), 0))
end

local function get_inverse_inertia(object)
    local inertia = object:get_local_inertia().z
    return object:get_inverse_mass() > 0 and inertia > 0 and object:get_angular_factor().z / inertia or 0
end

local function get_inverse_effective_mass(joint, axis)
    local sum = 0
    for side, object in ipairs(joint.objects) do
        if axis == ANGULAR then
            sum = sum + get_inverse_inertia(object)
        else
            local offset = joint_types.get_world_anchor(joint, side) - object:get_center_of_mass_position()
            local jacobian = vmath.cross(offset, joint_types.get_world_axis(joint)).z
            sum = sum + object:get_inverse_mass() + get_inverse_inertia(object) * jacobian * jacobian
        end
    end
    return sum
end

local function free_axis(joint, axis)
    joint.constraint:set_limit(axis, 1, -1)
end

-- Frees `axis` and, if `frequency` is above 0, puts a spring about `rest_value` on it.
local function set_spring(joint, axis, rest_value)
    local constraint, properties = joint.constraint, joint.properties
    local inverse_mass = get_inverse_effective_mass(joint, axis)
    local has_spring = properties.frequency > 0 and inverse_mass > 0
    free_axis(joint, axis)
    constraint:enable_spring(axis, has_spring)
    if has_spring then
        constraint:set_spring_stiffness(axis, (2 * math.pi * properties.frequency) ^ 2 / inverse_mass)
        constraint:set_spring_damping(axis, 1 - math.min(properties.damping, 1))
        constraint:set_spring_equilibrium_point(axis, rest_value)
    end
end

local function set_spring_or_lock(joint, axis, rest_value)
    set_spring(joint, axis, rest_value)
    if joint.properties.frequency == 0 then
        joint.constraint:set_limit(axis, rest_value, rest_value)
    end
end

local function set_optional_limit(joint, axis, lower, upper)
    if joint.properties.enable_limit then
        joint.constraint:set_limit(axis, lower, upper)
    else
        free_axis(joint, axis)
    end
end

-- `max_motor_torque` is stored as scripts read it: Box2D's torque divided by `scale`. That is `scale` times the torque
-- in script units.
local function set_angular_motor(joint)
    local properties = joint.properties
    joint.constraint:set_6dof_motor(ANGULAR, properties.enable_motor, -properties.motor_speed,
        properties.max_motor_torque / joint.scale)
end

-- The constraint has no distance row, so frame A is kept pointing at anchor B. Returns whether it was realigned.
local function align_with_anchors(joint)
    local direction = joint_types.get_world_anchor(joint, 2) - joint_types.get_world_anchor(joint, 1)
    direction = vmath.rotate(vmath.conj(joint.objects[1]:get_rotation()), direction)
    local angle = compat.atan2(direction.y, direction.x)
    if direction.x == 0 and direction.y == 0 or math.abs(angle - joint.axis_angle) < MIN_REALIGNMENT_ANGLE then
        return false
    end
    joint.axis_angle = angle
    joint.constraint:set_frame_a(joint.anchors[1], vmath.quat_rotation_z(angle))
    return true
end

local function free_all_but_distance(joint)
    align_with_anchors(joint)
    free_axis(joint, LATERAL)
    free_axis(joint, ANGULAR)
end

local X_AXIS = vmath.vector3(1, 0, 0)

---By the values of the JOINT_TYPE_ constants. `defaults` has the properties, `configure` applies them, `update` runs
---before each substep, and `coordinate` is the read-only property that `joint_speed` is the rate of.
joint_types.BY_CONSTANT = {
    [0] = {
        name = "SPRING",
        defaults = { length = 1, frequency = 0, damping = 0 },
        configure = function(joint)
            free_all_but_distance(joint)
            set_spring_or_lock(joint, AXIAL, joint.properties.length)
        end,
        update = function(joint)
            if align_with_anchors(joint) and joint.properties.frequency > 0 then
                set_spring(joint, AXIAL, joint.properties.length)
            end
        end,
    },
    {
        name = "FIXED",
        defaults = { max_length = 0 },
        configure = function(joint)
            free_all_but_distance(joint)
            joint.constraint:set_limit(AXIAL, -joint.properties.max_length, joint.properties.max_length)
        end,
        update = align_with_anchors,
    },
    {
        name = "HINGE",
        coordinate = "joint_angle",
        defaults = {
            reference_angle = 0, enable_limit = false, lower_angle = 0, upper_angle = 0, enable_motor = false,
            motor_speed = 0, max_motor_torque = 0,
        },
        configure = function(joint)
            set_optional_limit(joint, ANGULAR, -joint.properties.upper_angle, -joint.properties.lower_angle)
            set_angular_motor(joint)
        end,
    },
    {
        name = "SLIDER",
        coordinate = "joint_translation",
        has_linear_speed = true,
        defaults = {
            local_axis_a = X_AXIS, reference_angle = 0, enable_limit = false, lower_translation = 0,
            upper_translation = 0, enable_motor = false, motor_speed = 0, max_motor_force = 0,
        },
        configure = function(joint)
            local properties = joint.properties
            set_optional_limit(joint, AXIAL, properties.lower_translation, properties.upper_translation)
            joint.constraint:set_limit(ANGULAR, 0, 0)
            -- Defold passes `motor_speed` to Box2D unscaled, in metres per second.
            joint.constraint:set_6dof_motor(AXIAL, properties.enable_motor, -properties.motor_speed / joint.scale,
                properties.max_motor_force)
        end,
    },
    {
        name = "WELD",
        defaults = { reference_angle = 0, frequency = 0, damping = 0 },
        configure = function(joint)
            set_spring_or_lock(joint, ANGULAR, 0)
        end,
    },
    {
        name = "WHEEL",
        coordinate = "joint_translation",
        defaults = {
            local_axis_a = X_AXIS, frequency = 0, damping = 0, enable_motor = false, motor_speed = 0,
            max_motor_torque = 0,
        },
        configure = function(joint)
            set_spring(joint, AXIAL, 0)
            set_angular_motor(joint)
        end,
    },
}

return joint_types
