-- Groups the colliders of a scene into bodies, and creates their objects.
local bullet3d = require "bullet3d.core"
local document = require "bullet3d.scene.document"
local transform = require "bullet3d.scene.transform"

local bodies = {}

---@class bullet3d.scene.Collider
---@field node bullet3d.scene.Node
---@field frame bullet3d.scene.Frame
---@field source bullet3d.scene.Source
---@field properties table Shape properties.
---@field is_optional boolean? A render mesh without triangles is skipped.

---@class bullet3d.scene.Body
---@field node bullet3d.scene.Node
---@field frame bullet3d.scene.Frame
---@field type string
---@field motion table? The JSON of `motion`.
---@field colliders bullet3d.scene.Collider[]
---@field definition table? For `world.create_object`, unless the body is empty.
---@field inertia number[]? Principal moments.
---@field inertia_rotation number[]?
---@field object any

-- In glTF, the mode that is earlier in this order takes precedence, and an absent mode yields to any other.
local COMBINE_PRIORITIES = { average = 4, minimum = 3, maximum = 2, multiply = 1 }

local MIN_OBJECT_SCALE, MAX_OBJECT_SCALE = 1e-6, 1e6
local IDENTITY = { matrix = transform.make_scale_matrix(1, 1, 1), rotation = { 0, 0, 0, 1 } }

local function add_body(state, node, frame, type)
    local body = { node = node, frame = frame, type = type, colliders = {} }
    state.bodies[#state.bodies + 1] = body
    return body
end

local function add_collider(body, collider)
    local matrix, dot = collider.frame.matrix, transform.dot
    if dot(matrix[1], matrix[1]) + dot(matrix[2], matrix[2]) + dot(matrix[3], matrix[3]) > 0 then
        body.colliders[#body.colliders + 1] = collider
    end
end

local function read_source(state, node, json)
    -- Early drafts have `shape` directly in the collider.
    local geometry = json.shape and not json.geometry and json or document.get_required(json, "geometry", "table")
    local source = { shape = document.resolve(geometry, "shape", state.shapes_extension, "shapes") }
    local mesh, root = document.get(geometry, "mesh", "number"), document.get(geometry, "node", "number")
    if (source.shape and 1 or 0) + (mesh and 1 or 0) + (root and 1 or 0) ~= 1 then
        document.fail("geometry must have exactly one of shape, mesh and node")
    end
    source.mesh = mesh and document.check_index(mesh, state.document.mesh_count, "meshes")
    source.root = root and state.get_node(root)
    source.is_root_transformed = source.root and source.root ~= node
    source.convex_hull = not source.shape and document.get(geometry, "convexHull", "boolean", false)
    return source
end

local function read_material(state, json)
    local material = document.resolve(json, "physicsMaterial", state.physics_extension, "physicsMaterials")
    local properties = {
        friction = material and document.get_non_negative(material, "dynamicFriction", 0.6),
        restitution = material and document.get_non_negative(material, "restitution", 0),
    }
    for _, name in ipairs { "friction", "restitution" } do
        local key = name .. "Combine"
        properties[name .. "_priority"] = material and document.get_choice(material, key, COMBINE_PRIORITIES)
        properties[name .. "_mixing"] = material and material[key] or "average"
    end
    return properties
end

local function read_collider(state, node, json, properties)
    local filter = document.resolve(json, "collisionFilter", state.physics_extension, "collisionFilters")
    properties.filter = filter and state.filters:add(filter)
    return { node = node, frame = node.frame, source = read_source(state, node, json), properties = properties }
end

-- Assigns the triggers that a compound trigger lists to `owner`.
local function merge_triggers(state, node, indices, owner)
    for _, index in ipairs(indices) do
        local member = state.get_node(index)
        local ancestor = member
        while ancestor and ancestor ~= node and not (type(ancestor.physics) == "table" and ancestor.physics.motion) do
            ancestor = ancestor.parent
        end
        if ancestor ~= node or member == node or not document.get(member, "physics", "table", {}).trigger then
            document.fail("trigger.nodes lists nodes[%d], which is not a descendant with a trigger on the same body",
                index)
        end
        member.trigger_owner = owner
    end
end

---Adds the body, collider and trigger of `node`. Its ancestors must have been added.
---@param state bullet3d.scene.State
---@param node bullet3d.scene.Node
function bodies.add_physics_node(state, node)
    node.body, node.static_body = node.parent and node.parent.body, node.parent and node.parent.static_body
    local physics = document.get(node, "physics", "table", {})
    local motion, collider = document.get(physics, "motion", "table"), document.get(physics, "collider", "table")
    local trigger = document.get(physics, "trigger", "table")
    if node.instances and next(physics) then
        document.fail("KHR_physics_rigid_bodies is not supported on a node with EXT_mesh_gpu_instancing")
    end
    if motion then
        local type = document.get(motion, "isKinematic", "boolean") and "kinematic" or "dynamic"
        node.body = add_body(state, node, node.frame, type)
        node.body.motion = motion
    elseif collider and not node.body then
        node.static_body = add_body(state, node, node.frame, "static")
    end
    local body = node.body or collider and node.static_body
    if collider then
        add_collider(body, read_collider(state, node, collider, read_material(state, collider)))
    end
    if trigger then
        local owner = node.trigger_owner or body or add_body(state, node, node.frame, "trigger")
        local indices = document.get_array(trigger, "nodes", "number")
        if indices and trigger.geometry then
            document.fail("a trigger must not have both geometry and nodes")
        elseif indices then
            merge_triggers(state, node, indices, owner)
        else
            add_collider(owner, read_collider(state, node, trigger, { trigger = true, density = 0 }))
        end
    end
end

---Adds a static body for each instance of the mesh of `node`, in a file without physics.
---@param state bullet3d.scene.State
---@param node bullet3d.scene.Node
function bodies.add_mesh_node(state, node)
    if not node.mesh then
        return
    end
    local source = { mesh = node.mesh, node = (node.is_skinned or node.has_weights) and node or nil }
    local node_frame = node.is_skinned and transform.compose(state.options, IDENTITY) or node.frame
    for i = 1, node.instances and #node.instances or 1 do
        local frame = node.instances and transform.compose(node_frame, node.instances[i]) or node_frame
        add_collider(add_body(state, node, frame, "static"),
            { node = node, frame = frame, source = source, properties = {}, is_optional = true })
    end
end

-- Meshes are shared across scales if the object carries the scale. That is exact for a uniform scale, and for a single
-- mesh in the body's own frame. Any other scale is baked into the geometry.
local function choose_scale(body)
    local scales, colliders = transform.get_axis_scales(body.frame.stretch), body.colliders
    local has_mesh = false
    for _, collider in ipairs(colliders) do
        has_mesh = has_mesh or not collider.source.shape
    end
    if not has_mesh or not scales or math.min(scales[1], scales[2], scales[3]) < MIN_OBJECT_SCALE
        or math.max(scales[1], scales[2], scales[3]) > MAX_OBJECT_SCALE then
        return { 1, 1, 1 }
    elseif transform.is_uniform(scales) then
        local scale = transform.is_close(scales[1], 1) and 1 or scales[1]
        return { scale, scale, scale }
    end
    return #colliders == 1 and colliders[1].frame == body.frame and scales or { 1, 1, 1 }
end

-- Returns nil for an optional collider without triangles.
local function make_entry(state, body, collider, scale)
    local frame, source = collider.frame, collider.source
    local signs = source.shape and frame.signs or { 1, 1, 1 } -- An implicit shape ignores the sign of its scale.
    local matrix = transform.multiply_matrices(frame.stretch,
        transform.make_scale_matrix(signs[1] / scale[1], signs[2] / scale[2], signs[3] / scale[3]))
    local geometry, fields = state.geometry:get(source, matrix)
    if not geometry then
        if not collider.is_optional then
            document.fail("the mesh has no %s", source.convex_hull and "vertices" or "triangles")
        end
        return nil
    end
    local entry = collider.properties
    for key, value in pairs(fields or {}) do
        entry[key] = value
    end
    local position, rotation = transform.get_relative_pose(body.frame, frame)
    rotation = entry.rotation and transform.multiply_rotations(rotation, entry.rotation) or rotation
    entry.geometry, entry.rotation = geometry, nil
    if not transform.is_identity_pose(position, rotation) then
        entry.position, entry.rotation = transform.divide_components(position, scale), rotation
    end
    return entry
end

local function read_dynamics(world, body, definition)
    local motion = body.motion
    local inertia = document.get_array(motion, "inertiaDiagonal", "number", 3)
    local orientation = inertia and document.get_array(motion, "inertiaOrientation", "number", 4)
    definition.mass = document.get_non_negative(motion, "mass")
    if definition.mass == 0 then -- infinite, and so is the inertia that follows from it
        definition.mass, definition.linear_factor, inertia = nil, { 0, 0, 0 }, inertia or { 0, 0, 0 }
    end
    body.inertia = inertia
    body.inertia_rotation = orientation
        and transform.mirror_rotation(transform.normalize_rotation(orientation), body.frame.signs)
    local factor, gravity = document.get(motion, "gravityFactor", "number", 1), world:get_gravity()
    if factor ~= 1 then
        definition.gravity = { gravity.x * factor, gravity.y * factor, gravity.z * factor }
        definition.flags = bullet3d.rigid_body.BT_DISABLE_WORLD_GRAVITY
            + bullet3d.rigid_body.BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_BODY
    end
end

local function read_motion(world, body, definition)
    local motion, frame = body.motion, body.frame
    local function read_velocity(key, sign)
        local velocity = document.get_array(motion, key, "number", 3)
        return velocity and transform.rotate(frame.rotation,
            transform.multiply_components(velocity, transform.add_scaled({ 0, 0, 0 }, frame.signs, sign)))
    end
    definition.linear_velocity = read_velocity("linearVelocity", 1)
    definition.angular_velocity = read_velocity("angularVelocity", frame.signs[1] * frame.signs[2] * frame.signs[3])
    local center = document.get_array(motion, "centerOfMass", "number", 3)
    definition.center_of_mass = center
        and transform.divide_components(transform.apply_linear(frame.stretch, center), definition.scale)
    if body.type == "dynamic" then
        read_dynamics(world, body, definition)
    end
end

---Creates the geometry of `body` and sets its `definition`. Does not change the world.
---@param state bullet3d.scene.State
---@param body bullet3d.scene.Body
function bodies.define(state, body)
    local scale, entries = choose_scale(body), {}
    for _, collider in ipairs(body.colliders) do
        state.current_node = collider.node
        entries[#entries + 1] = make_entry(state, body, collider, scale)
    end
    state.current_node = body.node
    if #entries == 0 and not body.motion then
        return
    end
    local definition = { type = body.type, position = body.frame.position, rotation = body.frame.rotation,
        scale = scale }
    if #entries == 1 and not entries[1].position then
        definition.shape = entries[1]
    else
        definition.shapes = entries
    end
    if body.motion then
        read_motion(state.world, body, definition)
    end
    body.definition = definition
end

---Creates the object of a body that has a definition.
---@param state bullet3d.scene.State
---@param body bullet3d.scene.Body
function bodies.create(state, body)
    body.object = state.create_object(body.definition)
    if body.inertia then -- It is set afterwards, because the mass may come from the shapes.
        body.object:set_mass_properties(body.object:get_mass(), body.inertia, body.inertia_rotation)
    end
end

return bodies
