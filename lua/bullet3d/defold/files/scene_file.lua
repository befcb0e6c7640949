-- Reads .go, .collection, factory and proxy files, and flattens a collection to a list of instance descriptors.
local vmath = require("bullet3d").vmath
local collision_file = require "bullet3d.defold.files.collision_file"
local compat = require "bullet3d.compat"
local hash = require "bullet3d.defold.hash"
local pose = require "bullet3d.defold.pose"

local scene_file = {}

local MAX_INSTANCES = 1000000

---The data from which one game object is created.
---@class bullet3d.defold.InstanceDescriptor
---@field path string Its id.
---@field prefix string The base path of its relative URLs.
---@field prototype table[] Its components.
---@field pose bullet3d.defold.Pose
---@field parent bullet3d.defold.InstanceDescriptor?
---@field overrides table<string, table>[] Layers of script properties by component; later layers take precedence.
---@field properties table? Script properties from a script or a test, with the highest precedence.
---@field location string? The file and line that declare it.

-- Script properties.

local PROPERTY_TYPES = { "number", "hash", "url", "vector3", "vector4", "quat", "boolean" }

local function parse_numbers(text, count)
    local numbers = {}
    for field in (text .. ","):gmatch("([^,]*),") do
        local number = tonumber(field)
        if not (number and math.abs(number) < math.huge) then
            return nil
        end
        numbers[#numbers + 1] = compat.to_integer(number) or number
    end
    return #numbers == count and numbers or nil
end

local function create_numeric_reader(count, construct)
    return function(text)
        local numbers = parse_numbers(text, count)
        return numbers and construct(compat.unpack(numbers))
    end
end

-- A URL stays text, since each instance resolves it against its own path.
local PROPERTY_READERS = {
    number = create_numeric_reader(1, tonumber),
    hash = hash.intern,
    url = tostring,
    vector3 = create_numeric_reader(3, vmath.vector3),
    vector4 = create_numeric_reader(4, vmath.vector4),
    quat = create_numeric_reader(4, vmath.quat),
    boolean = function(text) return ({ ["true"] = true, ["false"] = false })[text] end,
}

local function read_properties(message)
    local properties = {}
    for _, property in ipairs(message:get_repeated("properties", "block")) do
        local kind = property:get_enum("type", "PROPERTY_TYPE_", PROPERTY_TYPES)
        local text = property:get_required("value", "string")
        local value = PROPERTY_READERS[kind](text)
        if value == nil then
            property:fail("value", "'%s' is not a %s", text, kind)
        end
        properties[property:get_required("id", "string")] = { value = value, location = property:get_location() }
    end
    return properties
end

local function read_by_id(message, field, read)
    local by_id = {}
    for _, block in ipairs(message:get_repeated(field, "block")) do
        by_id[block:get_required("id", "string")] = read(block)
    end
    return by_id
end

-- Game objects.

local function read_factory(_, message)
    return { prototype = message:get_required("prototype", "string"), location = message:get_location("prototype") }
end

local function read_proxy(_, message)
    return {
        collection = message:get_required("collection", "string"),
        location = message:get_location("collection"),
        exclude = message:get_optional("exclude", "boolean", false),
    }
end

local COMPONENT_READERS = {
    collectionproxy = read_proxy,
    collisionobject = collision_file.read,
    factory = read_factory,
    collectionfactory = read_factory,
}

local function read_unique_id(block, used_ids)
    local id = block:get_required("id", "string")
    if used_ids[id] then
        block:fail("id", "the id '%s' is used twice", id)
    end
    used_ids[id] = true
    return id
end

local function read_prototype(project, message)
    local components, used_ids = {}, {}
    for _, block in ipairs(message:get_repeated("components", "block")) do
        local path, location = block:get_required("component", "string"), block:get_location("component")
        local kind = path:match("%.(%w+)$") or block:fail("component", "'%s' has no file extension", path)
        components[#components + 1] = {
            id = read_unique_id(block, used_ids),
            kind = kind,
            path = path,
            location = location,
            description = COMPONENT_READERS[kind]
                and project:load_resource(path, kind, location, COMPONENT_READERS[kind]),
            properties = kind == "script" and read_properties(block),
        }
    end
    for _, block in ipairs(message:get_repeated("embedded_components", "block")) do
        local kind = block:get_required("type", "string")
        if kind == "script" then
            block:fail("type", "a script cannot be embedded")
        end
        components[#components + 1] = {
            id = read_unique_id(block, used_ids),
            kind = kind,
            embedding_block = not COMPONENT_READERS[kind] and block or nil,
            description = COMPONENT_READERS[kind] and COMPONENT_READERS[kind](project, block:parse_embedded("data")),
        }
    end
    return components
end

---Parses the file of a component that the host does not simulate, on first use. A missing file has no fields.
---@param project bullet3d.defold.Project
---@param prototype table A component of a .go file.
---@return bullet3d.defold.Message
function scene_file.get_component_data(project, prototype)
    prototype.data = prototype.data or prototype.embedding_block and prototype.embedding_block:parse_embedded("data")
        or project:parse_optional(prototype.path)
    return prototype.data
end

---The components of a .go file.
---@param project bullet3d.defold.Project
---@param path string
---@param location string?
---@return table[]
function scene_file.load_prototype(project, path, location)
    return project:load_resource(path, "go", location, read_prototype)
end

-- Collections.

local function link_children(instances)
    local by_id = {}
    for _, instance in ipairs(instances) do
        by_id[instance.id] = instance
    end
    for _, instance in ipairs(instances) do
        for _, id in ipairs(instance.block:get_repeated("children", "string")) do
            local child = by_id[id] or instance.block:fail("children", "there is no game object '%s'", id)
            if child.parent then
                instance.block:fail("children", "'%s' has two parents", id)
            end
            child.parent = instance
            table.insert(instance.children, child)
        end
    end
end

-- The same instances, with each parent before its children.
local function sort_parents_first(instances)
    local ordered = {}
    for _, instance in ipairs(instances) do
        ordered[#ordered + 1] = not instance.parent and instance or nil
    end
    for _, instance in ipairs(ordered) do
        instance.is_sorted = true
        table.move(instance.children, 1, #instance.children, #ordered + 1, ordered)
    end
    for _, instance in ipairs(instances) do
        if not instance.is_sorted then
            instance.block:fail("children", "the parents of '%s' form a cycle", instance.id)
        end
        instance.block = nil
    end
    return ordered
end

local function read_instances(project, message)
    local instances, used_ids = {}, {}
    for _, field in ipairs { "instances", "embedded_instances" } do
        for _, block in ipairs(message:get_repeated(field, "block")) do
            local path = field == "instances" and block:get_required("prototype", "string")
            instances[#instances + 1] = {
                id = read_unique_id(block, used_ids),
                block = block,
                location = block:get_location("id"),
                prototype = path and scene_file.load_prototype(project, path, block:get_location("prototype"))
                    or read_prototype(project, block:parse_embedded("data")),
                pose = pose.read(block),
                overrides = read_by_id(block, "component_properties", read_properties),
                children = {},
            }
        end
    end
    link_children(instances)
    return sort_parents_first(instances)
end

local function read_instance_properties(block)
    return read_by_id(block, "properties", read_properties)
end

-- `loading_paths` holds the paths of the collections that are being read.
local function load_collection(project, path, location, loading_paths)
    if loading_paths[path] then
        error(("%s: %s contains itself"):format(location, path), 0)
    end
    return project:load_resource(path, "collection", location, function(_, message)
        if not next(message.fields) then
            message:fail(nil, "the file is empty, but a collection has at least a name")
        end
        local instances, nested, used_ids = read_instances(project, message), {}, {}
        local entry_count = #instances
        loading_paths[path] = true
        for i, block in ipairs(message:get_repeated("collection_instances", "block")) do
            local inner = block:get_required("collection", "string")
            nested[i] = {
                id = read_unique_id(block, used_ids),
                collection = load_collection(project, inner, block:get_location("collection"), loading_paths),
                pose = pose.read(block),
                overrides = read_by_id(block, "instance_properties", read_instance_properties),
            }
            entry_count = entry_count + 1 + nested[i].collection.entry_count
        end
        loading_paths[path] = nil
        if entry_count > MAX_INSTANCES then
            message:fail(nil, "the collection has more than %d game objects and collections", MAX_INSTANCES)
        end
        local name = message:get_optional("name", "string")
        return { name = name, instances = instances, nested = nested, entry_count = entry_count }
    end)
end

-- `outer` is the chain of enclosing collections, innermost first: each has its `prefix`, `overrides` and `outer`.
local function flatten_collection(collection, prefix, frame, outer, descriptors)
    local descriptor_by_instance = {}
    for _, instance in ipairs(collection.instances) do
        local path, overrides, layer = prefix .. instance.id, { instance.overrides }, outer
        while layer do
            overrides[#overrides + 1] = layer.overrides[path:sub(#layer.prefix + 1)]
            layer = layer.outer
        end
        descriptor_by_instance[instance] = {
            path = path,
            prefix = prefix,
            prototype = instance.prototype,
            pose = instance.parent and instance.pose or pose.compose(frame, instance.pose),
            parent = descriptor_by_instance[instance.parent],
            overrides = overrides,
            location = instance.location,
        }
        descriptors[#descriptors + 1] = descriptor_by_instance[instance]
    end
    for _, nested in ipairs(collection.nested) do
        local layer = { prefix = prefix .. nested.id .. "/", overrides = nested.overrides, outer = outer }
        flatten_collection(nested.collection, layer.prefix, pose.compose(frame, nested.pose), layer, descriptors)
    end
    return descriptors
end

---The game objects of a collection and of those inside it, parents first, and the collection's name.
---@param project bullet3d.defold.Project
---@param path string
---@param location string? The file and line that refer to `path`.
---@param prefix string The prefix of their ids.
---@param frame bullet3d.defold.Pose
---@return bullet3d.defold.InstanceDescriptor[]
---@return string?
function scene_file.load_descriptors(project, path, location, prefix, frame)
    local collection = load_collection(project, path, location, {})
    return flatten_collection(collection, prefix, frame, nil, {}), collection.name
end

return scene_file
