-- Collision object components ("bodies"), and the named groups that filter them.
local bullet3d = require "bullet3d"
local check = require "bullet3d.defold.check"
local compat = require "bullet3d.compat"
local hash = require "bullet3d.defold.hash"
local planar = require "bullet3d.defold.physics.planar"
local transforms = require "bullet3d.defold.runtime.transforms"

local is_valid = bullet3d.collision_object.is_valid

local bodies = {}

local MAX_GROUPS = 64

-- Bits are assigned to groups in order of first use.
local function allocate_group_bit(collection, name)
    if name ~= "" and not collection.group_bits[name] then
        if collection.group_count == MAX_GROUPS then
            error(("there are more than %d collision groups"):format(MAX_GROUPS), 0)
        end
        collection.group_bits[name] = compat.lshift(1, collection.group_count)
        collection.group_count = collection.group_count + 1
    end
    return collection.group_bits[name] or 0
end

---Frees the bits of all groups but the first `count`.
---@param collection table
---@param count integer
function bodies.truncate_groups(collection, count)
    for name, bit in pairs(collection.group_bits) do
        collection.group_bits[name] = (count == MAX_GROUPS or compat.rshift(bit, count) == 0) and bit or nil
    end
    collection.group_count = count
end

local function is_planar(body)
    return body.instance.collection.game.settings.is_planar
end

---@param body table
---@param key "linear_damping"|"angular_damping"
---@return number
function bodies.get_damping(body, key)
    return is_planar(body) and (body[key] or 0) or body.object["get_" .. key](body.object)
end

---@param body table
---@param key "linear_damping"|"angular_damping"
---@param damping number
function bodies.set_damping(body, key, damping)
    if is_planar(body) then
        planar.set_damping(body, key, damping)
    else
        body.object["set_" .. key](body.object, damping)
    end
end

-- Bullet multiplies the materials of a pair and keeps the centre of mass at the origin. Box2D's rules are the
-- library's defaults.
local function create_object(collection, body, description)
    local is_solid, is_3d = description.type ~= "trigger", not is_planar(body)
    local position, rotation = transforms.get_body_transform(body.instance)
    body.group_bit, body.mask_bits = allocate_group_bit(collection, description.group), 0
    for _, name in ipairs(description.masks) do
        body.mask_bits = compat.bor(body.mask_bits, allocate_group_bit(collection, name))
    end
    body.scale = transforms.get_shape_scale(body.instance)
    body.object = collection.world:create_object {
        id = body.instance.path .. "#" .. body.id,
        type = description.type,
        position = position,
        rotation = rotation,
        scale = body.scale,
        shapes = description.shapes,
        mass = description.mass > 0 and description.mass or nil,
        center_of_mass = is_3d and { 0, 0, 0 } or nil,
        linear_damping = is_3d and description.linear_damping or nil,
        angular_damping = is_3d and description.angular_damping or nil,
        friction = is_solid and description.friction or nil,
        restitution = is_solid and description.restitution or nil,
        friction_mixing = is_3d and "multiply" or nil,
        restitution_mixing = is_3d and "multiply" or nil,
        filter = { category_bits = body.group_bit, mask_bits = body.mask_bits },
    }
    if is_solid and not is_3d then
        planar.set_damping(body, "linear_damping", description.linear_damping)
        planar.set_damping(body, "angular_damping", description.angular_damping)
    end
    if is_solid and description.locked_rotation then
        body.object:set_angular_factor { 0, 0, 0 }
    end
end

---Creates the collision object of `body` in its collection's world.
---@param body table
function bodies.create(body)
    local description, collection = body.description, body.instance.collection
    body.type, body.group = description.type, hash.intern(description.group)
    local succeeded, cause = pcall(create_object, collection, body, description)
    if not succeeded then
        error(("%s: %s#%s: %s"):format(description.location, body.instance.path, body.id, cause), 0)
    end
    transforms.cache_transform(body)
    collection.body_count = collection.body_count + 1
    collection.body_by_object[body.object], body.serial_number = body, collection.body_count
    table.insert(body.instance.bodies, body)
    table.insert(collection.bodies, body)
    if body.type == "trigger" or body.type == "kinematic" then
        table.insert(body.type == "trigger" and collection.triggers or collection.kinematic_bodies, body)
    end
end

---@param body table
function bodies.destroy(body)
    local collection = body.instance.collection
    collection.body_by_object[body.object] = nil
    collection.deleted_body_count = collection.deleted_body_count + 1
    if is_valid(body.object) then
        body.object:destroy()
    end
end

-- LuaJIT has no ephemeron tables, so the bodies of destroyed external objects are swept when their count has doubled.
local function sweep_external_bodies(collection)
    local external = collection.external_bodies
    external.count = 0
    for object, body in pairs(collection.body_by_object) do
        if body.is_external and is_valid(object) then
            external.count = external.count + 1
        elseif body.is_external then
            collection.body_by_object[object] = nil
        end
    end
    external.sweep_threshold = 2 * external.count + #collection.bodies + 64
end

---Returns the body of `object`. An external object, one from `world.create_object`, gets a placeholder body.
---@param collection table
---@param object any
---@return table
function bodies.find_by_object(collection, object)
    local body, external = collection.body_by_object[object], collection.external_bodies
    if not body then
        if external.count >= external.sweep_threshold then
            sweep_external_bodies(collection)
        end
        body = {
            object = object,
            instance = { id = hash.intern(bullet3d.get_gameobject_id(object) or "") },
            group = hash.intern(""),
            description = {},
            is_external = true,
            serial_number = math.huge,
        }
        collection.body_by_object[object], external.count = body, external.count + 1
    end
    return body
end

---Whether the collision object of `body` is in the world.
---@param body table
---@return boolean
function bodies.is_enabled(body)
    return is_valid(body.object) and body.object:is_enabled()
end

---The bit of a group that some object of the collection of `body` has used.
---@param body table
---@param name string The function name for error messages.
---@param group any
---@return bullet3d.int64
function bodies.get_group_bit(body, name, group)
    local text = check.expect_text(name, "the group", group)
    local bit = body.instance.collection.group_bits[text]
    if not bit then
        check.fail("%s: the collision group '%s' is not registered", name, text)
    end
    return bit
end

---@param body table
---@param group_bit bullet3d.int64
---@param mask_bits bullet3d.int64
function bodies.set_filter(body, group_bit, mask_bits)
    for _, shape in ipairs(body.object:get_shapes()) do
        shape:set_filter { category_bits = group_bit, mask_bits = mask_bits }
    end
    body.group_bit, body.mask_bits = group_bit, mask_bits
end

---The handlers of the messages to a body, by message id.
---@type table<string, fun(body: table, data: table)>
local HANDLERS = {}
bodies.MESSAGE_HANDLERS = HANDLERS

function HANDLERS.disable(body)
    body.object:set_enabled(false)
end

function HANDLERS.enable(body)
    if not body.object:is_enabled() then
        transforms.refresh(body.instance)
        transforms.teleport(body)
        body.move_start = nil
        body.object:set_enabled(true)
    end
end

function HANDLERS.apply_force(body, data)
    if body.type == "trigger" then
        return
    elseif is_planar(body) then
        planar.queue_force(body, data.force, data.position)
    else
        body.object:apply_force(data.force, data.position)
    end
end

return bodies
