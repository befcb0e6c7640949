-- The part of `scene.load` that turns a parsed glTF file into objects and constraints. It first defines every object
-- without touching the world, and then creates them. If that fails, it destroys what it has created.
local GeometryCache = require "bullet3d.scene.geometry_cache"
local bodies = require "bullet3d.scene.bodies"
local document = require "bullet3d.scene.document"
local filters = require "bullet3d.scene.filters"
local joint_limits = require "bullet3d.scene.joint_limits"
local joints = require "bullet3d.scene.joints"
local transform = require "bullet3d.scene.transform"

---The transform of the scene's origin, and other settings.
---@class bullet3d.scene.Options: bullet3d.scene.Transform
---@field id_prefix string
---@field time_step number The world's.

---@class bullet3d.scene.State
---@field world any
---@field options bullet3d.scene.Options
---@field document bullet3d.scene.Document
---@field geometry bullet3d.scene.GeometryCache
---@field filters bullet3d.scene.Filters
---@field shapes_extension table
---@field physics_extension table
---@field get_node fun(index: number): bullet3d.scene.Node
---@field create_object fun(definition: table): any
---@field current_node bullet3d.scene.Node? The node that an error message names.
---@field bodies bullet3d.scene.Body[]
---@field objects any[]
---@field anchor any The static object that stands for the world in joints that need two bodies.

-- Links the nodes and computes their global frames. Returns whether any node uses the physics extension.
local function link_nodes(state)
    local nodes, nodes_by_index, has_physics = state.document.nodes, {}, false
    for i, node in ipairs(nodes) do
        local parent = nodes_by_index[node.parent_index]
        nodes_by_index[node.index], node.parent = node, parent
        if parent then
            parent.children = parent.children or {}
            table.insert(parent.children, node)
        end
        if i <= state.document.scene_node_count then
            node.frame = transform.compose(parent and parent.frame or state.options, node)
        end
        has_physics = has_physics or node.physics ~= nil
    end
    function state.get_node(index)
        return nodes_by_index[document.check_index(index, #nodes, "nodes")]
    end
    return has_physics
end

local function read_joints(state)
    local list, axes_by_json = {}, {}
    for i = 1, state.document.scene_node_count do
        local node = state.document.nodes[i]
        state.current_node = node
        local joint = node.physics and document.get(node.physics, "joint", "table")
        if joint then
            local connected_node = state.get_node(document.get_required(joint, "connectedNode", "number"))
            if not connected_node.frame then
                document.fail("connectedNode %d is not in the scene", connected_node.index)
            end
            document.get_required(joint, "joint", "number")
            local json = document.resolve(joint, "joint", state.physics_extension, "physicsJoints") --[[@as table]]
            axes_by_json[json] = axes_by_json[json] or joint_limits.read(json)
            list[#list + 1] = {
                node_a = node, node_b = connected_node, axes = axes_by_json[json],
                collide_connected = document.get(joint, "enableCollision", "boolean", false),
            }
        end
    end
    return list
end

-- The first body with a name keeps it. Later ones, and those whose id the world already has, get a numeric suffix.
local function assign_ids(state)
    local used_ids, duplicates, last_suffixes = {}, {}, {}
    local function try_id(body, id)
        if used_ids[id] or state.world:get_object(id) then
            return false
        end
        used_ids[id], body.definition.id = true, id
        return true
    end
    for _, body in ipairs(state.bodies) do
        local name = body.definition and body.node.name or ""
        if name ~= "" and not try_id(body, state.options.id_prefix .. name) then
            duplicates[#duplicates + 1] = body
        end
    end
    for _, body in ipairs(duplicates) do
        local id = state.options.id_prefix .. body.node.name
        repeat
            last_suffixes[id] = (last_suffixes[id] or 1) + 1
        until try_id(body, id .. "_" .. last_suffixes[id])
    end
end

local function build_scene(state)
    local extensions = document.get(state.document, "extensions", "table", {})
    state.physics_extension = document.get(extensions, "KHR_physics_rigid_bodies", "table", {})
    state.shapes_extension = document.get(extensions, "KHR_implicit_shapes", "table")
        or document.get(extensions, "KHR_collision_shapes", "table", {})
    local add_node = link_nodes(state) and bodies.add_physics_node or bodies.add_mesh_node
    for i = 1, state.document.scene_node_count do
        state.current_node = state.document.nodes[i]
        add_node(state, state.current_node)
    end
    local joint_list = read_joints(state)
    state.current_node = nil
    state.filters:assign_bits()
    for _, body in ipairs(state.bodies) do
        bodies.define(state, body)
    end
    assign_ids(state)

    local scene = { objects = state.objects, constraints = {} }
    for _, body in ipairs(state.bodies) do
        state.current_node = body.node
        if body.definition then
            bodies.create(state, body)
        end
    end
    for _, joint in ipairs(joint_list) do
        state.current_node = joint.node_a
        joints.create(state, joint, scene.constraints)
    end
    state.filters:commit(state.world)
    return scene
end

---@param options bullet3d.scene.Options
---@param parsed bullet3d.scene.Document
---@param create_mesh fun(file: lightuserdata, parts: table[], convex_hull: boolean?): any, string?
---@param file lightuserdata
---@return table? scene
---@return string? message
return function(world, options, parsed, create_mesh, file)
    local objects = {}
    local state = {
        world = world, options = options, document = parsed, bodies = {}, objects = objects,
        filters = filters.create(world),
        geometry = GeometryCache.create(function(parts, convex_hull) return create_mesh(file, parts, convex_hull) end),
    }
    function state.create_object(definition)
        local index = #objects + 1
        objects[index] = false -- Grows the array first, so that an allocation failure cannot lose the object.
        objects[index] = world:create_object(definition)
        return objects[index]
    end

    local succeeded, result = pcall(build_scene, state)
    for i = succeeded and 0 or #objects, 1, -1 do
        if objects[i] and objects[i]:is_valid() then
            objects[i]:destroy()
        end
    end
    state.geometry:release()
    if succeeded then
        return result
    end
    -- An error of the public API begins with a source position, which means nothing to the author of the file.
    local node, message = state.current_node, tostring(result):gsub("^.-:%d+: (bullet3d%.)", "%1", 1)
    if node then
        message = ("nodes[%d]%s: %s"):format(node.index, node.name and " '" .. node.name .. "'" or "", message)
    end
    return nil, message
end
