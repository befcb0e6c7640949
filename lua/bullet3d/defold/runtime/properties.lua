-- The properties that `go.get`, `go.set` and `go.animate` reach.
local vmath = require("bullet3d").vmath
local bodies = require "bullet3d.defold.physics.bodies"
local check = require "bullet3d.defold.check"
local component_defaults = require "bullet3d.defold.runtime.component_defaults"
local instances = require "bullet3d.defold.runtime.instances"
local scripts = require "bullet3d.defold.runtime.scripts"
local transforms = require "bullet3d.defold.runtime.transforms"
local url = require "bullet3d.defold.url"

local properties = {}

-- The maximum length of each part of a pose, which keeps bodies within the limits of the world.
local MAX_LENGTHS = { position = 1e9, rotation = 1e9, euler = 1e9, scale = 1e6 }

---Checks and copies one part of a pose. A scale may be a number.
---@param name string The function name for error messages.
---@param part "position"|"rotation"|"scale"|"euler"
---@param value any
---@return any
function properties.read_pose_part(name, part, value)
    if part == "scale" and type(value) == "number" then
        value = vmath.vector3(value)
    end
    check.expect_type(name, "the " .. part, part == "rotation" and "vmath.quat" or "vmath.vector3", value)
    local has_numbers, length = pcall(vmath.length, value)
    if not has_numbers or length > MAX_LENGTHS[part] then
        check.fail("%s: the %s must be finite and within %g, got %s", name, part, MAX_LENGTHS[part], tostring(value))
    elseif part == "rotation" and length == 0 then
        check.fail("%s: the rotation must be a non-zero quaternion", name)
    end
    return scripts.copy_value(value)
end

-- An accessor has `get(game, owner, key)` and, unless it is read-only, `set(game, owner, key, value, name)`. The owner
-- is a game object or a component. `get` returns a value that the caller owns.

local POSE = {}

function POSE.get(_, instance, part)
    return scripts.copy_value(transforms.refresh(instance).pose[part])
end

function POSE.set(_, instance, part, value, name)
    transforms.set(instance, part, properties.read_pose_part(name, part, value))
end

-- Angles read back as they were set, beyond 360 degrees too, until the rotation is changed by other means.
local EULER = {}

function EULER.get(_, instance)
    local rotation = transforms.refresh(instance).pose.rotation
    return rotation == instance.euler_rotation and vmath.vector3(instance.euler)
        or vmath.vector3(vmath.quat_to_euler(rotation))
end

function EULER.set(_, instance, _, value, name)
    local euler = properties.read_pose_part(name, "euler", value)
    transforms.set(instance, "rotation", vmath.euler_to_quat(euler))
    instance.euler, instance.euler_rotation = euler, instance.pose.rotation
end

local BODY = {}

function BODY.get(_, body, key)
    return body.object["get_" .. key](body.object)
end

function BODY.set(_, body, key, value)
    body.object["set_" .. key](body.object, value)
end

local DAMPING = {}

function DAMPING.get(_, body, key)
    return bodies.get_damping(body, key)
end

function DAMPING.set(_, body, key, value, name)
    bodies.set_damping(body, key, check.expect_number(name, key, value))
end

local SCRIPT = {}

function SCRIPT.get(_, component, key)
    return scripts.copy_value(component.self[key])
end

function SCRIPT.set(_, component, key, value, name)
    check.expect_type(name, key, check.get_type_name(component.script.defaults[key]), value)
    component.self[key] = scripts.copy_value(value)
end

-- A component that the host does not simulate, such as a sprite, stores the values that it is given.
local STORED = {}

function STORED.get(game, component, key)
    local value = component.values and component.values[key]
    if value == nil then
        value = component_defaults.get(game, component, key)
    end
    return scripts.copy_value(value)
end

function STORED.set(_, component, key, value)
    component.values = component.values or {}
    component.values[key] = scripts.copy_value(value)
end

properties.get_stored, properties.set_stored = STORED.get, STORED.set

local INSTANCE_ACCESSORS = { position = POSE, rotation = POSE, scale = POSE, euler = EULER }
local BODY_ACCESSORS = {
    linear_velocity = BODY,
    angular_velocity = BODY,
    linear_damping = DAMPING,
    angular_damping = DAMPING,
    mass = { get = BODY.get },
}

local function get_accessor(owner, key)
    if owner.components then
        return INSTANCE_ACCESSORS[key]
    elseif owner.object then
        return BODY_ACCESSORS[key]
    elseif owner.script then
        return owner.script.defaults[key] ~= nil and SCRIPT or nil
    end
    local computed_properties = owner.instance.collection.game.computed_properties[owner.kind]
    return computed_properties and computed_properties[key] and { get = computed_properties[key] } or STORED
end

local ELEMENTS = { ["vmath.vector3"] = "xyz", ["vmath.vector4"] = "xyzw", ["vmath.quat"] = "xyzw" }

local function has_element(value, element)
    return (ELEMENTS[check.get_type_name(value)] or ""):find(element) ~= nil
end

local function describe_owner(owner)
    return owner.instance and url.format(nil, owner.instance.path, owner.id) or owner.path
end

---The game object or component that an address names. No address means the caller's game object.
---@param game table
---@param name string
---@param address any
---@return table
function properties.get_owner(game, name, address)
    local instance, fragment = instances.get(game, name, address == nil and "." or address)
    return not fragment and instance or instance.components[fragment]
        or check.fail("%s: %s has no component '%s'", name, instance.path, fragment) --[[@as table]]
end

---One property of one owner, such as "position" or "position.x".
---@class bullet3d.defold.Property
---@field game table
---@field name string The function name for error messages.
---@field owner table
---@field id string
---@field key string The id without its element.
---@field element string?
---@field accessor table
local Property = {}
Property.__index = Property

---@param game table
---@param name string
---@param address any
---@param id any
---@return bullet3d.defold.Property
function properties.find(game, name, address, id)
    local owner = properties.get_owner(game, name, address)
    id = check.expect_text(name, "the property", id)
    local key, element = id:match("^(.+)%.([xyzw])$")
    local accessor = get_accessor(owner, key or id)
    if accessor == STORED and element and STORED.get(game, owner, key) == nil then
        key, element = nil, nil
    end
    if not accessor or element and not has_element(accessor.get(game, owner, key), element) then
        check.fail("%s: %s has no property '%s'", name, describe_owner(owner), id)
    end
    return setmetatable(
        { game = game, name = name, owner = owner, id = id, key = key or id, element = element, accessor = accessor },
        Property)
end

---Nil only for a property of an unsimulated component that has no default, until it is set.
---@return any
function Property:get()
    local value = self.accessor.get(self.game, self.owner, self.key)
    return self.element and value[self.element] or value
end

function Property:check_writable()
    if not self.accessor.set then
        check.fail("%s: the property '%s' of %s is read-only", self.name, self.id, describe_owner(self.owner))
    end
end

---@param value any
function Property:set(value)
    self:check_writable()
    if self.element then
        local vector = self.accessor.get(self.game, self.owner, self.key)
        vector[self.element] = check.expect_type(self.name, self.id, "number", value)
        value = vector
    end
    self.accessor.set(self.game, self.owner, self.key, value, self.name)
end

return properties
