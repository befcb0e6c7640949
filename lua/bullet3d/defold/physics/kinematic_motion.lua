-- Kinematic target moves. A kinematic body whose game object has moved enters the step with the velocity of that
-- move, so that it carries and pushes the bodies that touch it.
local bodies = require "bullet3d.defold.physics.bodies"
local compat = require "bullet3d.compat"
local transforms = require "bullet3d.defold.runtime.transforms"
local vmath = require("bullet3d").vmath

local kinematic_motion = {}

-- The rotation vector (axis times angle) of the shortest rotation from `from` to `to`.
local function get_rotation_vector(from, to)
    local rotation = vmath.normalize(to * vmath.conj(from))
    local axis = vmath.vector3(rotation.x, rotation.y, rotation.z) * (rotation.w < 0 and -1 or 1)
    local sine = vmath.length(axis)
    return sine > 0 and axis * (2 * compat.atan2(sine, math.abs(rotation.w)) / sine) or axis
end

-- Moves `body` back along its path so that `substep_count` substeps end at its target. Returns false for a teleport.
local function begin_move(body, substep_count, duration, time_step)
    local object, start = body.object, body.move_start
    local translation, bounds = body.cached_position - start.position, object:compute_aabb()
    if vmath.length(translation) > substep_count * vmath.length(bounds.upper - bounds.lower) then
        return false
    end
    body.saved_velocities = { object:get_linear_velocity(), object:get_angular_velocity() }
    local fraction = 1 - substep_count * time_step / duration
    object:set_world_transform(start.position + translation * fraction,
        vmath.slerp(fraction, start.rotation, body.cached_rotation))
    object:set_linear_velocity(translation / duration)
    object:set_angular_velocity(get_rotation_vector(start.rotation, body.cached_rotation) / duration)
    return true
end

---@param collection table
---@param substep_count integer
---@param duration number The game time over which the game objects moved.
---@return table[] bodies To pass to `end_moves` after the step.
function kinematic_motion.begin_moves(collection, substep_count, duration)
    local moved, moving, time_step = collection.moved_kinematic_bodies, {}, collection.physics_clock.time_step
    collection.moved_kinematic_bodies = {}
    for _, body in ipairs(moved) do
        transforms.refresh(body.instance)
        if body.move_start and bodies.is_enabled(body) and begin_move(body, substep_count, duration, time_step) then
            moving[#moving + 1] = body
        end
        body.move_start = nil
    end
    return moving
end

---Puts each of `moving` exactly at its target, and restores its velocities.
---@param moving table[]
function kinematic_motion.end_moves(moving)
    for _, body in ipairs(moving) do
        if body.object:is_valid() then
            transforms.teleport(body)
            body.object:set_linear_velocity(body.saved_velocities[1])
            body.object:set_angular_velocity(body.saved_velocities[2])
        end
    end
end

return kinematic_motion
