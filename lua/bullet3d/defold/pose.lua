-- Poses: a position, a rotation and a scale, as vmath values. The values in a pose are replaced, never changed, so
-- poses can share them.
local compat = require "bullet3d.compat"
local vmath = require("bullet3d").vmath

local pose = {}

---@class bullet3d.defold.Pose
---@field position any
---@field rotation any
---@field scale any

---@type bullet3d.defold.Pose
pose.IDENTITY = { position = vmath.vector3(), rotation = vmath.quat(), scale = vmath.vector3(1) }

---Transforms `child` from the local space of `parent` to the space that contains `parent`.
---@param parent bullet3d.defold.Pose
---@param child bullet3d.defold.Pose
---@return bullet3d.defold.Pose
function pose.compose(parent, child)
    return {
        position = parent.position + vmath.rotate(parent.rotation, vmath.mul_per_elem(parent.scale, child.position)),
        rotation = parent.rotation * child.rotation,
        scale = vmath.mul_per_elem(parent.scale, child.scale),
    }
end

-- A component of `scale` that is 0 has no inverse, so that component of `vector` is unchanged.
local function divide_by_scale(vector, scale)
    return vmath.vector3(
        scale.x ~= 0 and vector.x / scale.x or vector.x,
        scale.y ~= 0 and vector.y / scale.y or vector.y,
        scale.z ~= 0 and vector.z / scale.z or vector.z
    )
end

---The inverse of `compose`: `world` in the local space of `parent`.
---@param parent bullet3d.defold.Pose
---@param world bullet3d.defold.Pose
---@return bullet3d.defold.Pose
function pose.relative(parent, world)
    local inverse_rotation = vmath.conj(parent.rotation)
    return {
        position = divide_by_scale(vmath.rotate(inverse_rotation, world.position - parent.position), parent.scale),
        rotation = inverse_rotation * world.rotation,
        scale = divide_by_scale(world.scale, parent.scale),
    }
end

---The angle about Z that Defold's 2D physics takes from `rotation`.
---@param rotation any
---@return number
function pose.get_planar_angle(rotation)
    local x, y, z, w = rotation.x, rotation.y, rotation.z, rotation.w
    return compat.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
end

local function read_vector(block, default)
    return block:get_optional("x", "number", default), block:get_optional("y", "number", default),
        block:get_optional("z", "number", default)
end

---The pose in a block of a collection or a collision shape. An omitted part is the identity.
---@param message bullet3d.defold.Message
---@return bullet3d.defold.Pose
function pose.read(message)
    local position, rotation = message:get_optional("position", "block"), message:get_optional("rotation", "block")
    local scale = message:get_optional("scale3", "block")
    if rotation then
        local x, y, z = read_vector(rotation, 0)
        rotation = vmath.quat(x, y, z, rotation:get_optional("w", "number", 1))
        if vmath.length_sqr(rotation) == 0 then
            message:fail("rotation", "rotation must be a non-zero quaternion")
        end
    end
    return {
        position = position and vmath.vector3(read_vector(position, 0)) or pose.IDENTITY.position,
        rotation = rotation or pose.IDENTITY.rotation,
        scale = scale and vmath.vector3(read_vector(scale, 1))
            or vmath.vector3(message:get_optional("scale", "number", 1)),
    }
end

return pose
