-- The joints of `physics.create_joint`, in 2D projects. Each is stored by id on its first body.
local bullet3d = require "bullet3d"
local check = require "bullet3d.defold.check"
local compat = require "bullet3d.compat"
local joint_types = require "bullet3d.defold.physics.joint_types"
local pose = require "bullet3d.defold.pose"
local scripts = require "bullet3d.defold.runtime.scripts"

local vmath = bullet3d.vmath

local joints = {}

local CREATION_ONLY = { collide_connected = true, reference_angle = true, local_axis_a = true }
local NON_NEGATIVE = {
    length = true, max_length = true, frequency = true, damping = true, max_motor_torque = true, max_motor_force = true,
}
local MAX_LENGTH = 1e9 -- The largest coordinate of a world.
local LIMIT_PAIRS = { lower_angle = "upper_angle", lower_translation = "upper_translation" }

local function read_property(name, key, value, default)
    if value == nil then
        return default
    elseif type(default) ~= "number" then
        return scripts.copy_value(check.expect_type(name, key, check.get_type_name(default), value))
    elseif check.expect_number(name, key, value) < 0 and NON_NEGATIVE[key] then
        check.reject(name, key, "0 or more", value)
    elseif key == "length" and value > MAX_LENGTH then
        check.reject(name, key, ("at most %g"):format(MAX_LENGTH), value)
    end
    return value
end

-- An omitted property takes its default. As in Defold, unknown fields are ignored.
local function read_properties(name, joint_type, fields)
    fields = check.expect_type(name, "properties", "table", fields or {})
    local properties = { collide_connected = read_property(name, "collide_connected", fields.collide_connected, false) }
    for key, default in pairs(joint_type.defaults) do
        properties[key] = read_property(name, key, fields[key], default)
    end
    for lower, upper in pairs(LIMIT_PAIRS) do
        if properties.enable_limit and properties[lower] and properties[lower] > properties[upper] then
            check.fail("%s: %s must not exceed %s, got %g and %g", name, lower, upper, properties[lower],
                properties[upper])
        end
    end
    return properties
end

local function read_anchor(name, argument_name, anchor)
    check.expect_type(name, argument_name, "vmath.vector3", anchor)
    return vmath.vector3(anchor.x, anchor.y, 0)
end

local function get_axis_angle(name, axis)
    if axis and axis.x == 0 and axis.y == 0 then
        check.fail("%s: local_axis_a must have a non-zero x or y, got %s", name, tostring(axis))
    end
    return axis and compat.atan2(axis.y, axis.x) or 0
end

local function find_joint(body, id)
    local joint = body.joints and body.joints[id]
    return joint and joint.constraint:is_valid() and joint or nil
end

-- Box2D's angles do not wrap, so `joint.angle` accumulates the change since the last call.
local function update_angle(joint)
    local rotation = vmath.conj(joint.objects[1]:get_rotation()) * joint.objects[2]:get_rotation()
    local change = pose.get_planar_angle(rotation) - joint.properties.reference_angle - joint.angle
    joint.angle = joint.angle + (change + math.pi) % (2 * math.pi) - math.pi
    return joint.angle
end

---@param name string The function name for error messages.
---@param type_constant any
---@param id any
---@param joint_bodies table[] Body A and body B.
---@param anchors any[] In the local space of each.
---@param fields table?
function joints.create(name, type_constant, id, joint_bodies, anchors, fields)
    local joint_type, body = joint_types.BY_CONSTANT[type_constant], joint_bodies[1]
    local collection = body.instance.collection
    id = check.expect_text(name, "the joint id", id)
    if not joint_type then
        check.reject(name, "the joint type", "a physics.JOINT_TYPE_ constant", type_constant)
    elseif find_joint(body, id) then
        check.fail("%s: %s#%s already has a joint '%s'", name, body.instance.path, body.id, id)
    end
    local properties = read_properties(name, joint_type, fields)
    local joint = {
        type = joint_type,
        properties = properties,
        objects = { body.object, joint_bodies[2].object },
        anchors = { read_anchor(name, "position_a", anchors[1]), read_anchor(name, "position_b", anchors[2]) },
        axis_angle = get_axis_angle(name, properties.local_axis_a),
        angle = 0,
        scale = collection.game.settings.scale,
    }
    -- At creation only, Defold passes the torque to Box2D unscaled.
    properties.max_motor_torque = properties.max_motor_torque and properties.max_motor_torque / joint.scale
    joint.constraint = bullet3d.constraint.create_generic_6dof_spring(joint.objects[1], joint.objects[2], {
        frame_a_position = joint.anchors[1],
        frame_a_rotation = vmath.quat_rotation_z(joint.axis_angle),
        frame_b_position = joint.anchors[2],
        frame_b_rotation = vmath.quat_rotation_z(joint.axis_angle - (properties.reference_angle or 0)),
        collide_connected = properties.collide_connected,
    })
    local succeeded, message = pcall(joint_type.configure, joint)
    if not succeeded then
        joint.constraint:destroy()
        check.fail("%s: %s", name, message)
    end
    body.joints = body.joints or {}
    body.joints[id] = joint
    table.insert(collection.joints, joint)
end

---Returns the joint `id` of `body`. Deleting either body destroys a joint.
---@param name string
---@param body table
---@param id any
---@return table joint
function joints.get(name, body, id)
    id = check.expect_text(name, "the joint id", id)
    local joint = find_joint(body, id)
    if not joint then
        check.fail("%s: %s#%s has no joint '%s'", name, body.instance.path, body.id, id)
    end
    return joint --[[@as table]]
end

---@param name string
---@param body table
---@param id any
function joints.destroy(name, body, id)
    joints.get(name, body, id).constraint:destroy()
    body.joints[check.expect_text(name, "the joint id", id)] = nil
end

---@param name string
---@param joint table
---@param fields table
function joints.set_properties(name, joint, fields)
    local previous, properties = joint.properties, read_properties(name, joint.type, fields)
    for key in pairs(CREATION_ONLY) do
        properties[key] = previous[key]
    end
    joint.properties = properties
    local succeeded, message = pcall(joint.type.configure, joint)
    if not succeeded then
        joint.properties = previous
        joint.type.configure(joint)
        check.fail("%s: %s", name, message)
    end
end

local function get_joint_speed(joint)
    local a, b = joint.objects[1], joint.objects[2]
    if not joint.type.has_linear_speed then
        return b:get_angular_velocity().z - a:get_angular_velocity().z
    end
    local anchor = joint_types.get_world_anchor(joint, 2)
    local velocity = b:get_linear_velocity_from_world_point(anchor) - a:get_linear_velocity_from_world_point(anchor)
    return vmath.dot(velocity, joint_types.get_world_axis(joint)) * joint.scale
end

---Defold returns `joint_translation` and a slider's `joint_speed` in metres, without dividing by `scale`.
---@param joint table
---@return table properties With the read-only ones.
function joints.get_properties(joint)
    local properties, coordinate = {}, joint.type.coordinate
    for key, value in pairs(joint.properties) do
        properties[key] = scripts.copy_value(value)
    end
    if coordinate then
        properties[coordinate] = coordinate == "joint_angle" and update_angle(joint)
            or joint.constraint:get_6dof_position(1) * joint.scale
        properties.joint_speed = get_joint_speed(joint)
    end
    return properties
end

---The force on body B over the last substep.
---@param joint table
---@return any
function joints.get_reaction_force(joint)
    return -joint.constraint:get_force()
end

---The torque on body B over the last substep. Defold divides Box2D's torque by `scale` only once.
---@param joint table
---@return number
function joints.get_reaction_torque(joint)
    return -joint.constraint:get_torque().z * joint.scale
end

---Updates the joints of `collection` for one substep, and removes the destroyed ones from its list.
---@param collection table
function joints.prepare_substep(collection)
    local alive = {}
    for _, joint in ipairs(collection.joints) do
        if joint.constraint:is_valid() then
            alive[#alive + 1] = joint
            if joint.type.coordinate == "joint_angle" then
                update_angle(joint)
            elseif joint.type.update and joint.constraint:is_active() then
                joint.type.update(joint)
            end
        end
    end
    collection.joints = alive
end

return joints
