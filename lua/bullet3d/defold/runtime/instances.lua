-- Game objects ("instances"): creation from descriptors, lookup by address, and deletion.
local bodies = require "bullet3d.defold.physics.bodies"
local check = require "bullet3d.defold.check"
local hash = require "bullet3d.defold.hash"
local pose = require "bullet3d.defold.pose"
local scripts = require "bullet3d.defold.runtime.scripts"
local transforms = require "bullet3d.defold.runtime.transforms"
local url = require "bullet3d.defold.url"

local instances = {}

-- The lists of a collection that each frame traverses. Their items are instances or components.
local FRAME_LISTS = {
    "scripts", "proxies", "kinematic_bodies", "triggers", "subscribed_bodies", "overdamped_bodies",
    "driving_instances", "input_stack",
}

local function add_component(instance, prototype, descriptor)
    local collection, kind = instance.collection, prototype.kind
    local component = {
        id = prototype.id, kind = kind, prototype = prototype, description = prototype.description, instance = instance,
    }
    if kind == "collisionobject" then
        bodies.create(component)
    elseif kind == "script" then
        scripts.create(collection.game, component, prototype, descriptor)
        table.insert(instance.scripts, component)
        table.insert(collection.scripts, component)
        instance.is_subscribed = instance.is_subscribed or component.script.on_message ~= nil
    else
        table.insert(instance.other_components, component)
        if kind == "collectionproxy" then
            table.insert(collection.proxies, component)
        elseif kind == "camera" then
            table.insert(collection.game.cameras, component)
        end
    end
    instance.components[prototype.id] = component
end

-- Appends each instance to `created` before adding its components, which can fail.
local function build_instances(collection, descriptors, created)
    local instance_by_descriptor = {}
    for _, descriptor in ipairs(descriptors) do
        local path, parent = descriptor.path, instance_by_descriptor[descriptor.parent]
        if collection.instances[path] then
            local prefix = descriptor.location and descriptor.location .. ": " or ""
            error(("%sthe id '%s' is already in use"):format(prefix, path), 0)
        end
        local instance = {
            collection = collection,
            path = path,
            id = hash.intern(path),
            prefix = descriptor.prefix,
            children = {},
            pose = descriptor.pose,
            world_pose = parent and pose.compose(parent.world_pose, descriptor.pose) or descriptor.pose,
            components = {}, -- By id. The next three lists partition them.
            bodies = {},
            scripts = {},
            other_components = {},
        }
        created[#created + 1], instance_by_descriptor[descriptor] = instance, instance
        collection.instances[path] = instance
        if parent then
            transforms.attach(instance, parent)
        end
        for _, prototype in ipairs(descriptor.prototype) do
            add_component(instance, prototype, descriptor)
        end
        transforms.register_driving_instances(instance)
        if instance.is_subscribed then
            local subscribed = collection.subscribed_bodies
            table.move(instance.bodies, 1, #instance.bodies, #subscribed + 1, subscribed)
        end
    end
end

local function remove_instance(instance)
    for _, body in ipairs(instance.bodies) do
        bodies.destroy(body)
    end
    transforms.detach(instance)
    instance.collection.instances[instance.path], instance.is_deleted = nil, true
    for _, component in ipairs(instance.other_components) do
        if component.on_delete then
            component:on_delete()
        end
    end
end

local function filter_alive(list)
    local alive = {}
    for _, item in ipairs(list) do
        alive[#alive + 1] = not (item.instance or item).is_deleted and item or nil
    end
    return alive
end

-- Removes deleted instances and their components from the lists of `collection`. Compacting `bodies` is amortized:
-- it waits until half of them are deleted.
local function compact_lists(collection)
    for _, name in ipairs(FRAME_LISTS) do
        collection[name] = filter_alive(collection[name])
    end
    collection.game.cameras = filter_alive(collection.game.cameras)
    if 2 * collection.deleted_body_count > #collection.bodies then
        collection.bodies, collection.deleted_body_count = filter_alive(collection.bodies), 0
    end
end

---Creates all of the game objects, or none if an error is raised. It does not run their `init` functions.
---@param collection table
---@param descriptors bullet3d.defold.InstanceDescriptor[] Parents before their children.
---@return table[] instances
function instances.create(collection, descriptors)
    local created, group_count = {}, collection.group_count
    local succeeded, message = pcall(build_instances, collection, descriptors, created)
    if not succeeded then
        for i = #created, 1, -1 do
            remove_instance(created[i])
        end
        compact_lists(collection)
        bodies.truncate_groups(collection, group_count)
        error(message, 0)
    end
    return created
end

-- Calls `init` or `final` in the scripts of `instance`, unless it is already in the resulting state.
local function set_initialized(instance, is_initialized)
    if (instance.is_initialized or false) ~= is_initialized then
        instance.is_initialized = is_initialized
        for _, component in ipairs(instance.scripts) do
            scripts.call(instance.collection.game, component, component.script[is_initialized and "init" or "final"])
        end
    end
end

---@param list table[] Instances.
function instances.initialize(list)
    for _, instance in ipairs(list) do
        set_initialized(instance, true)
    end
end

---Runs `init` or `final` throughout `collection`, in creation order.
---@param collection table
---@param is_initialized boolean
function instances.set_all_initialized(collection, is_initialized)
    local list = collection.scripts
    for i = 1, #list do
        set_initialized(list[i].instance, is_initialized)
    end
end

---Returns an id such as "/instance3" that is not in use.
---@param collection table
---@return string
function instances.generate_path(collection)
    local path
    repeat
        path = "/instance" .. collection.spawned_instance_count
        collection.spawned_instance_count = collection.spawned_instance_count + 1
    until not collection.instances[path]
    return path
end

---Schedules `instance` for deletion at the end of the frame. The bones of its models are always deleted with it.
---@param instance table
---@param recursive boolean
function instances.mark_for_deletion(instance, recursive)
    for _, child in ipairs(instance.children) do
        if recursive or child.is_bone then
            instances.mark_for_deletion(child, recursive)
        end
    end
    if not instance.is_marked_for_deletion then
        instance.is_marked_for_deletion = true
        table.insert(instance.collection.pending_deletions, instance)
    end
end

---Runs `final` for the marked instances and removes them. Their children keep their world pose under the grandparent.
---@param collection table
---@param dispatch fun(collection: table) Delivers messages while the marked instances can still receive them.
function instances.delete_pending(collection, dispatch)
    while collection.pending_deletions[1] do
        local marked = collection.pending_deletions
        collection.pending_deletions = {}
        for _, instance in ipairs(marked) do
            set_initialized(instance, false)
        end
        dispatch(collection)
        for _, instance in ipairs(marked) do
            for i = #instance.children, 1, -1 do
                transforms.set_parent(instance.children[i], instance.parent, true)
            end
            remove_instance(instance)
        end
        compact_lists(collection)
    end
end

---Deletes every instance that has a script or a component with a lifetime, before `collection` is destroyed.
---@param collection table
---@param dispatch fun(collection: table)
function instances.delete_all(collection, dispatch)
    for _, list in ipairs { collection.scripts, collection.proxies, collection.game.cameras } do
        for _, component in ipairs(list) do
            if component.instance.collection == collection then
                instances.mark_for_deletion(component.instance, false)
            end
        end
    end
    instances.delete_pending(collection, dispatch)
end

local function resolve_address(game, name, address)
    return url.resolve(name, address, scripts.get_collection(game).socket, game.current)
end

---Returns the game object at `address` or nil, and the fragment of `address`.
---@param game table
---@param name string The function name for error messages.
---@param address any
---@return table?
---@return string?
function instances.find_in_any_collection(game, name, address)
    local socket, path, fragment = resolve_address(game, name, address)
    local collection = game.collections[socket]
    return collection and collection.instances[path], fragment
end

---As `find_in_any_collection`, but raises if a script addresses a game object outside its own collection.
---@param game table
---@param name string
---@param address any
---@return table?
---@return string?
function instances.find(game, name, address)
    local instance, fragment = instances.find_in_any_collection(game, name, address)
    if instance and game.current and instance.collection ~= game.current.instance.collection then
        check.fail("%s: a script can only access game objects in its own collection '%s', got '%s'", name,
            game.current.instance.collection.socket, url.format(resolve_address(game, name, address)))
    end
    return instance, fragment
end

---As `find`, but the game object must exist.
---@param game table
---@param name string
---@param address any
---@return table
---@return string?
function instances.get(game, name, address)
    local instance, fragment = instances.find(game, name, address)
    if not instance then
        local hint = game.current and "" or " (outside a script, an address must begin with '/')"
        check.fail("%s: there is no game object at '%s'%s", name, url.format(resolve_address(game, name, address)),
            hint)
    end
    return instance --[[@as table]], fragment
end

local function select_component(kind, instance, fragment)
    if not instance then
        return nil
    elseif fragment then
        local component = instance.components[fragment]
        return component and component.kind == kind and component or nil
    end
    local candidates = kind == "collisionobject" and instance.bodies or instance.other_components
    for _, component in ipairs(candidates) do
        if component.kind == kind then
            return component
        end
    end
end

---Returns the component of `kind` at `address`, or nil. Without a fragment, that is the object's first of that kind.
---@param game table
---@param name string
---@param address any
---@param kind string
---@return table?
function instances.find_component(game, name, address, kind)
    return select_component(kind, instances.find(game, name, address))
end

---As `find_component`, but the component must exist.
---@param game table
---@param name string
---@param address any
---@param kind string
---@param any_collection boolean? Whether it may be outside the calling script's collection.
---@return table
function instances.get_component(game, name, address, kind, any_collection)
    local find = any_collection and instances.find_in_any_collection or instances.find
    local component = select_component(kind, find(game, name, address))
    if not component then
        check.fail("%s: there is no %s component at '%s'", name, kind, url.format(resolve_address(game, name, address)))
    end
    return component --[[@as table]]
end

---@param instance table
---@param parent table?
---@param keep_world_pose boolean
function instances.set_parent(instance, parent, keep_world_pose)
    local ancestor = parent
    while ancestor do
        if ancestor == instance then
            check.fail("set_parent: %s would be its own ancestor", instance.path)
        end
        ancestor = ancestor.parent
    end
    transforms.set_parent(instance, parent, keep_world_pose)
end

return instances
