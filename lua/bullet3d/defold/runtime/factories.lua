-- Spawning, and the `factory` and `collectionfactory` tables of scripts.
local check = require "bullet3d.defold.check"
local hash = require "bullet3d.defold.hash"
local instances = require "bullet3d.defold.runtime.instances"
local messages = require "bullet3d.defold.runtime.messages"
local properties = require "bullet3d.defold.runtime.properties"
local scene_file = require "bullet3d.defold.files.scene_file"
local timers = require "bullet3d.defold.runtime.timers"
local transforms = require "bullet3d.defold.runtime.transforms"

local factories = {}

---Creates a game object from a .go file, and returns its id.
---@param collection table
---@param source { prototype: string, location: string? }
---@param path string? Its id; by default a new one.
---@param pose bullet3d.defold.Pose
---@param values table? Script properties.
---@return bullet3d.defold.Hash
function factories.spawn(collection, source, path, pose, values)
    local prototype = scene_file.load_prototype(collection.game.project, source.prototype, source.location)
    path = path or instances.generate_path(collection)
    instances.initialize(instances.create(collection, {
        { path = path, prefix = "/", prototype = prototype, pose = pose, overrides = {}, properties = values },
    }))
    return hash.intern(path)
end

local function spawn_collection(collection, source, _, pose, values)
    local prefix = "/collection" .. collection.spawned_collection_count
    local project, ids = collection.game.project, {}
    local descriptors = scene_file.load_descriptors(project, source.prototype, source.location, prefix .. "/", pose)
    for _, descriptor in ipairs(descriptors) do
        local id = hash.intern(descriptor.path:sub(#prefix + 1))
        ids[id], descriptor.properties = hash.intern(descriptor.path), values and (values[id] or values[id.text])
    end
    collection.spawned_collection_count = collection.spawned_collection_count + 1
    instances.initialize(instances.create(collection, descriptors))
    return ids
end

-- A part that `arguments` omits is that of the factory's game object.
local function read_pose(name, component, arguments)
    local world, pose = transforms.refresh(component.instance).world_pose, {}
    for _, part in ipairs { "position", "rotation", "scale" } do
        pose[part] = arguments[part] ~= nil and properties.read_pose_part(name, part, arguments[part]) or world[part]
    end
    return pose
end

---@param game table
---@param kind "factory"|"collectionfactory"
---@return table
function factories.create_api(game, kind)
    local api = { STATUS_UNLOADED = 0, STATUS_LOADING = 1, STATUS_LOADED = 2 }
    local spawn = kind == "factory" and factories.spawn or spawn_collection

    local function get_factory(name, address)
        return instances.get_component(game, kind .. "." .. name, address, kind)
    end

    function api.create(address, position, rotation, values, scale)
        local name, component = kind .. ".create", get_factory("create", address)
        local pose = read_pose(name, component, { position = position, rotation = rotation, scale = scale })
        values = values and check.expect_type(name, "the properties", "table", values)
        return spawn(component.instance.collection, component.source or component.description, nil, pose, values)
    end

    -- Defold names the built file, whose extension ends in a "c".
    function api.set_prototype(address, path)
        local component = get_factory("set_prototype", address)
        path = path and check.expect_type(kind .. ".set_prototype", "the prototype", "string", path):gsub("c$", "")
        component.source = path and { prototype = path }
    end

    -- Files are read when they are first needed, so there is nothing to load or unload.
    function api.get_status(address)
        return get_factory("get_status", address) and api.STATUS_LOADED
    end

    function api.unload(address)
        get_factory("unload", address)
    end

    function api.load(address, callback)
        local own_url = messages.get_url(get_factory("load", address))
        check.expect_type(kind .. ".load", "the callback", "function", callback)
        timers.start(game, 0, false, function(self)
            callback(self, own_url, true)
        end)
    end

    return api
end

return factories
