-- The `go` table of scripts.
local vmath = require("bullet3d").vmath
local animation = require "bullet3d.defold.runtime.animation"
local check = require "bullet3d.defold.check"
local hash = require "bullet3d.defold.hash"
local instances = require "bullet3d.defold.runtime.instances"
local messages = require "bullet3d.defold.runtime.messages"
local properties = require "bullet3d.defold.runtime.properties"
local scripts = require "bullet3d.defold.runtime.scripts"
local transforms = require "bullet3d.defold.runtime.transforms"
local url = require "bullet3d.defold.url"

local COPIERS = { position = vmath.vector3, rotation = vmath.quat, scale = vmath.vector3 }

local function add_transform_functions(game, go)
    local function get_refreshed(name, address)
        return transforms.refresh((instances.get(game, name, address)))
    end

    local function get_world_matrix(name, address)
        local world = get_refreshed(name, address).world_pose
        return vmath.matrix4_compose(world.position, world.rotation, world.scale)
    end

    for part, copy in pairs(COPIERS) do
        local getter, world_getter, setter = "go.get_" .. part, "go.get_world_" .. part, "go.set_" .. part
        go["get_" .. part] = function(address)
            return copy(get_refreshed(getter, address).pose[part])
        end
        go["get_world_" .. part] = function(address)
            return copy(get_refreshed(world_getter, address).world_pose[part])
        end
        go["set_" .. part] = function(value, address)
            value = properties.read_pose_part(setter, part, value)
            transforms.set(instances.get(game, setter, address), part, value)
        end
    end

    for name, frame in pairs { get_scale_uniform = "pose", get_world_scale_uniform = "world_pose" } do
        go[name] = function(address)
            local scale = get_refreshed("go." .. name, address)[frame].scale
            return math.min(scale.x, scale.y, scale.z)
        end
    end

    function go.set_scale_xy(scale, address)
        local instance = get_refreshed("go.set_scale_xy", address)
        scale = properties.read_pose_part("go.set_scale_xy", "scale", scale)
        scale.z = instance.pose.scale.z
        transforms.set(instance, "scale", scale)
    end

    function go.get_world_transform(address)
        return get_world_matrix("go.get_world_transform", address)
    end

    function go.update_world_transform(address)
        get_refreshed("go.update_world_transform", address)
    end

    function go.world_to_local_position(position, address)
        check.expect_type("go.world_to_local_position", "the position", "vmath.vector3", position)
        local inverse = vmath.inv(get_world_matrix("go.world_to_local_position", address))
        local point = inverse * vmath.vector4(position.x, position.y, position.z, 1)
        return vmath.vector3(point.x, point.y, point.z)
    end

    function go.world_to_local_transform(matrix, address)
        check.expect_type("go.world_to_local_transform", "the transform", "vmath.matrix4", matrix)
        return vmath.inv(get_world_matrix("go.world_to_local_transform", address)) * matrix
    end
end

local function add_object_functions(game, go)
    function go.get_id(path)
        if path == nil then
            return instances.get(game, "go.get_id", nil).id
        end
        check.expect_type("go.get_id", "the path", "string", path)
        return hash.intern(url.resolve_path(path, game.current) or "")
    end

    function go.exists(address)
        return instances.find_in_any_collection(game, "go.exists", address) ~= nil
    end

    function go.get_parent(address)
        local parent = instances.get(game, "go.get_parent", address).parent
        return parent and parent.id
    end

    function go.set_parent(address, parent, keep_world)
        local instance = instances.get(game, "go.set_parent", address)
        local receiver = url.new(instance.collection.socket, instance.path)
        messages.post(game, game.current, receiver, hash.intern("set_parent"), {
            parent_id = parent ~= nil and instances.get(game, "go.set_parent", parent).id or nil,
            keep_world_transform = keep_world and 1 or 0,
        })
    end

    function go.delete(address, recursive)
        if type(address) == "boolean" then
            address, recursive = nil, address
        end
        if check.get_type_name(address) ~= "table" then
            return instances.mark_for_deletion(instances.get(game, "go.delete", address), recursive)
        end
        local targets = {}
        for _, item in pairs(address) do
            targets[#targets + 1] = instances.find(game, "go.delete", item)
        end
        table.sort(targets, function(a, b) return a.path < b.path end)
        for _, instance in ipairs(targets) do
            instances.mark_for_deletion(instance, recursive)
        end
    end

    go.delete_all = go.delete
end

local function add_property_functions(game, go)
    function go.property(name, default)
        scripts.declare_property(game, name, default)
    end

    function go.get(address, id)
        local property = properties.find(game, "go.get", address, id)
        local value = property:get()
        if value == nil then
            check.fail("go.get: the host does not simulate %s components, so '%s' has no value before go.set",
                property.owner.kind, property.id)
        end
        return value
    end

    function go.set(address, id, value)
        properties.find(game, "go.set", address, id):set(value)
    end
end

---@param game table
---@return table go
return function(game)
    local go = {}
    add_transform_functions(game, go)
    add_object_functions(game, go)
    add_property_functions(game, go)
    animation.extend_go(game, go)
    return go
end
