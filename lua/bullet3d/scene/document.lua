-- Typed access to the JSON of the physics extensions. Invalid values raise a message without a source position, which
-- the loader prefixes with the node.
local compat = require "bullet3d.compat"

local document = {}

---The parsed file, from src/binding/formats/scene_table.c.
---@class bullet3d.scene.Document
---@field nodes bullet3d.scene.Node[] In preorder, beginning with those of the default scene.
---@field scene_node_count integer
---@field mesh_count integer
---@field extensions any The JSON of the root `extensions`.

---@class bullet3d.scene.Node: bullet3d.scene.Transform
---@field index integer Zero-based, as are `parent_index` and `mesh`.
---@field parent_index integer?
---@field name string?
---@field physics any The JSON of its KHR_physics_rigid_bodies extension.
---@field mesh integer?
---@field is_skinned boolean?
---@field has_weights boolean? Whether it overrides the morph weights of its mesh.
---@field instances bullet3d.scene.Transform[]? From EXT_mesh_gpu_instancing.
---@field parent bullet3d.scene.Node? This field and the following ones are set during loading.
---@field children bullet3d.scene.Node[]?
---@field frame bullet3d.scene.Frame Absent outside the default scene.
---@field body bullet3d.scene.Body? The nearest body with `motion`, at or above the node.
---@field static_body bullet3d.scene.Body? The nearest static body, at or above the node.
---@field trigger_owner bullet3d.scene.Body? The body of the compound trigger that lists the node.

function document.fail(format, ...)
    error(format:format(...), 0)
end

local TYPE_NAMES = { table = "an object or array", number = "a number", string = "a string", boolean = "a boolean" }

---Returns `object[key]`, which must have the Lua type `expected_type`, or `default` if it is absent.
---@return any
function document.get(object, key, expected_type, default)
    local value = object[key]
    if value == nil then
        return default
    elseif type(value) ~= expected_type then
        document.fail("%s must be %s, got %s", key, TYPE_NAMES[expected_type], TYPE_NAMES[type(value)])
    end
    return value
end

---@return any
function document.get_required(object, key, expected_type)
    if object[key] == nil then
        document.fail("%s is missing", key)
    end
    return document.get(object, key, expected_type)
end

---@return any
function document.get_non_negative(object, key, default)
    local value = document.get(object, key, "number", default)
    if value and value < 0 then
        document.fail("%s must not be negative, got %g", key, value)
    end
    return value
end

---Returns the array `object[key]`, whose elements must have the Lua type `element_type`, or `default` if it is absent.
---@param length integer? The required length.
---@return any
function document.get_array(object, key, element_type, length, default)
    local array = document.get(object, key, "table")
    if not array then
        return default
    elseif length and #array ~= length or #array == 0 and next(array) ~= nil then
        document.fail("%s must be an array%s", key, length and (" of length %d"):format(length) or "")
    end
    for i, element in ipairs(array) do
        if type(element) ~= element_type then
            document.fail("%s[%d] must be %s", key, i - 1, TYPE_NAMES[element_type])
        end
    end
    return array
end

---Returns `choices[object[key]]`, or nil if the member is absent.
---@return any
function document.get_choice(object, key, choices)
    local name = document.get(object, key, "string")
    if name and choices[name] == nil then
        document.fail("%s '%s' is not supported", key, name)
    end
    return choices[name]
end

---Validates a zero-based index into the list called `list_name`.
---@return integer
function document.check_index(value, count, list_name)
    local index = compat.to_integer(value)
    if not index or index < 0 or index >= count then
        document.fail("%s[%.14g] is missing", list_name, value)
    end
    return index --[[@as integer]]
end

---Returns the element of the array `owner[list_name]` whose zero-based index is `object[key]`, or nil if that is
--- absent.
---@return table?
function document.resolve(object, key, owner, list_name)
    local index = document.get(object, key, "number")
    if not index then
        return nil
    end
    local list = document.get(owner, list_name, "table", {})
    local item = list[document.check_index(index, #list, list_name) + 1]
    if type(item) ~= "table" then
        document.fail("%s[%d] must be an object", list_name, index)
    end
    return item
end

return document
