-- The ray casts of `physics.raycast` and `physics.raycast_async`.
local bodies = require "bullet3d.defold.physics.bodies"
local check = require "bullet3d.defold.check"
local compat = require "bullet3d.compat"
local vmath = require("bullet3d").vmath

local rays = {}

---Checks the arguments of a ray cast. In 2D the z of `from` and `to` is dropped.
---@param collection table
---@param name string The function name for error messages.
---@param from any
---@param to any
---@param groups any
---@return table ray
function rays.create(collection, name, from, to, groups)
    local origin = vmath.vector3(check.expect_type(name, "from", "vmath.vector3", from))
    local translation = check.expect_type(name, "to", "vmath.vector3", to) - origin
    if collection.game.settings.is_planar then
        origin.z, translation.z = 0, 0
    end
    local mask_bits = 0
    for _, group in pairs(check.expect_type(name, "groups", "table", groups)) do
        mask_bits = compat.bor(mask_bits, collection.group_bits[check.expect_text(name, "each group", group)] or 0)
    end
    return {
        origin = origin,
        translation = translation,
        filter = { mask_bits = mask_bits, include_triggers = false },
        has_length = translation.x ~= 0 or translation.y ~= 0 or translation.z ~= 0,
    }
end

---The hits of `ray` in the form of `physics.raycast`, nearest first.
---@param collection table
---@param ray table
---@param all boolean? Whether to return every hit, instead of only the nearest.
---@return table[]
function rays.cast(collection, ray, all)
    local world, max_results = collection.world, all and 0 or 1
    local hits = ray.has_length and world:cast_ray(ray.origin, ray.translation, ray.filter, max_results) or {}
    for i, hit in ipairs(hits) do
        local body = bodies.find_by_object(collection, hit.object)
        local id, group = body.instance.id, body.group
        hits[i] = { fraction = hit.fraction, position = hit.point, normal = hit.normal, id = id, group = group }
    end
    return hits
end

return rays
