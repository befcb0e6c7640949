-- Synchronizes game objects and their bodies, lazily.
--
-- A game object has a local `pose` and a `world_pose`. Each of its bodies caches its transform at the last
-- synchronization. A body whose transform differs has been moved, by a step or through `bullet3d`, and its game object
-- follows it. Nothing is copied until a script reads a transform, so a body that no script reads costs nothing. Only
-- "driving" instances, whose body moves other bodies, are synchronized around each step.
local bullet3d = require "bullet3d"
local pose = require "bullet3d.defold.pose"

local vmath, collision_object = bullet3d.vmath, bullet3d.collision_object
local is_valid, get_world_transform = collision_object.is_valid, collision_object.get_world_transform

local transforms = {}

-- A game object may have a scale of 0, but its shapes may not.
local MIN_SHAPE_SCALE = 1e-3

local function get_settings(instance)
    return instance.collection.game.settings
end

---The uniform scale of the shapes of `instance`: the smallest component of its world scale, without z in 2D.
---@param instance table
---@return number
function transforms.get_shape_scale(instance)
    local scale = instance.world_pose.scale
    local z = get_settings(instance).is_planar and math.huge or math.abs(scale.z)
    return math.max(math.min(math.abs(scale.x), math.abs(scale.y), z), MIN_SHAPE_SCALE)
end

---The position and rotation of the bodies of `instance`: its world pose, projected onto the XY plane in 2D.
---@param instance table
---@return any position
---@return any rotation
function transforms.get_body_transform(instance)
    local position, rotation = instance.world_pose.position, instance.world_pose.rotation
    if get_settings(instance).is_planar then
        return vmath.vector3(position.x, position.y, 0), vmath.quat_rotation_z(pose.get_planar_angle(rotation))
    end
    return position, rotation
end

---Caches the transform of `body`, so that it does not count as a move.
---@param body table
function transforms.cache_transform(body)
    body.cached_position, body.cached_rotation = get_world_transform(body.object)
end

local function derive_local_pose(instance)
    local parent = instance.parent
    instance.pose = parent and pose.relative(parent.world_pose, instance.world_pose) or instance.world_pose
end

local function derive_world_pose(instance)
    instance.world_pose = instance.parent and pose.compose(instance.parent.world_pose, instance.pose) or instance.pose
end

-- Moves `instance` to the first of its bodies that has moved, and returns that body. In 2D it keeps its z.
local function follow_bodies(instance)
    local source
    for _, body in ipairs(instance.bodies) do
        if is_valid(body.object) then
            local position, rotation = get_world_transform(body.object)
            if position ~= body.cached_position or rotation ~= body.cached_rotation then
                body.cached_position, body.cached_rotation, body.move_start = position, rotation, nil
                source = source or body
            end
        end
    end
    if source then
        local previous, position = instance.world_pose, source.cached_position
        if get_settings(instance).is_planar then
            position = vmath.vector3(position.x, position.y, previous.position.z)
        end
        instance.world_pose = { position = position, rotation = source.cached_rotation, scale = previous.scale }
        derive_local_pose(instance)
    end
    return source
end

---Moves `body` to its game object.
---@param body table
function transforms.teleport(body)
    body.object:set_world_transform(transforms.get_body_transform(body.instance))
    transforms.cache_transform(body)
end

local function update_body(body)
    local instance = body.instance
    local position, rotation = transforms.get_body_transform(instance)
    if position ~= body.cached_position or rotation ~= body.cached_rotation then
        if body.type == "kinematic" and not body.move_start then
            body.move_start = { position = body.cached_position, rotation = body.cached_rotation }
            table.insert(instance.collection.moved_kinematic_bodies, body)
        end
        transforms.teleport(body)
    end
    local scale = transforms.get_shape_scale(instance)
    if get_settings(instance).allow_dynamic_transforms and scale ~= body.scale then
        body.object:set_scale(scale)
        body.scale = scale
    end
end

local function is_simulated(instance)
    for _, body in ipairs(instance.bodies) do
        if body.type == "dynamic" and is_valid(body.object) and body.object:is_enabled() then
            return true
        end
    end
    return false
end

-- Propagates the world pose of `instance` to its bodies and children. `source` is the body that caused the move, or
-- nil if a script did. Only a script moves dynamic bodies.
local function propagate_pose(instance, source)
    local moves_dynamic_bodies = not source and get_settings(instance).allow_dynamic_transforms
    for _, body in ipairs(instance.bodies) do
        local follows = body.type ~= "static" and (moves_dynamic_bodies or body.type ~= "dynamic")
        if follows and body ~= source and is_valid(body.object) then
            update_body(body)
        end
    end
    for _, child in ipairs(instance.children) do
        local child_source = follow_bodies(child)
        if not moves_dynamic_bodies and is_simulated(child) then
            derive_local_pose(child)
        elseif not child_source then
            derive_world_pose(child)
        end
        propagate_pose(child, child_source or source)
    end
end

---Updates `instance.pose` and `instance.world_pose`, and returns `instance`.
---@param instance table
---@return table
function transforms.refresh(instance)
    if instance.parent then
        transforms.refresh(instance.parent)
    end
    local source = follow_bodies(instance)
    if source then
        propagate_pose(instance, source)
    end
    return instance
end

local function refresh_subtree(instance)
    transforms.refresh(instance)
    for _, child in ipairs(instance.children) do
        refresh_subtree(child)
    end
end

---Sets one part of the local pose.
---@param instance table
---@param part "position"|"rotation"|"scale"
---@param value any A vmath value, whose ownership passes to `instance`.
function transforms.set(instance, part, value)
    refresh_subtree(instance)
    local previous = instance.pose
    instance.pose = { position = previous.position, rotation = previous.rotation, scale = previous.scale }
    instance.pose[part] = value
    derive_world_pose(instance)
    propagate_pose(instance, nil)
end

local function subtree_has_bodies(instance)
    for _, child in ipairs(instance.children) do
        if subtree_has_bodies(child) then
            return true
        end
    end
    return instance.bodies[1] ~= nil
end

---Registers the instances that become driving because `instance` is new or has a new parent.
---@param instance table
function transforms.register_driving_instances(instance)
    local candidate = instance.bodies[2] and instance or subtree_has_bodies(instance) and instance.parent
    while candidate do
        if candidate.bodies[1] and not candidate.is_driving then
            candidate.is_driving = true
            table.insert(instance.collection.driving_instances, candidate)
        end
        candidate = candidate.parent
    end
end

---@param instance table A game object without a parent.
---@param parent table
function transforms.attach(instance, parent)
    instance.parent, instance.sibling_index = parent, #parent.children + 1
    parent.children[instance.sibling_index] = instance
end

---Removes `instance` from its parent's children in constant time: the last sibling takes its index.
---@param instance table
function transforms.detach(instance)
    if instance.parent then
        local siblings = instance.parent.children
        local last = table.remove(siblings)
        if last ~= instance then
            siblings[instance.sibling_index], last.sibling_index = last, instance.sibling_index
        end
        instance.parent = nil
    end
end

---@param instance table
---@param parent table? Not `instance` or one of its descendants.
---@param keep_world_pose boolean Whether the world pose is preserved, instead of the local pose.
function transforms.set_parent(instance, parent, keep_world_pose)
    refresh_subtree(instance)
    transforms.detach(instance)
    if parent then
        transforms.attach(instance, transforms.refresh(parent))
        transforms.register_driving_instances(instance)
    end
    if keep_world_pose then
        derive_local_pose(instance)
    else
        derive_world_pose(instance)
        propagate_pose(instance, nil)
    end
end

---@param collection table
function transforms.refresh_driving_instances(collection)
    for _, instance in ipairs(collection.driving_instances) do
        transforms.refresh(instance)
    end
end

return transforms
