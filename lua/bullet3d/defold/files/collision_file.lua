-- Reads .collisionobject and .convexshape files. Every object created from one file shares its geometry.
local bullet3d = require "bullet3d"
local pose = require "bullet3d.defold.pose"

local vmath = bullet3d.vmath

local collision_file = {}

local OBJECT_TYPES = { "dynamic", "kinematic", "static", "trigger" }
local SHAPE_TYPES = { "sphere", "box", "capsule", "hull", "mesh" }
local DATA_COUNTS = { sphere = 1, box = 3, capsule = 2 }

local function get_spatial_definition(kind, data)
    if kind == "sphere" then
        return { type = kind, radius = data[1] }
    elseif kind == "box" then
        return { type = kind, half_extents = data }
    elseif kind == "capsule" and data[2] == 0 then
        return { type = kind, radius = data[1], total_height = 2 * data[1] }
    elseif kind == "capsule" then
        return { type = kind, radius = data[1], height = data[2] }
    end
    return { type = kind, vertices = data }
end

local function get_planar_definition(kind, data)
    if kind == "sphere" then
        return { type = "circle", radius = data[1] }
    elseif kind == "box" then
        return { type = "rectangle", half_extents = { data[1], data[2] } }
    end
    local vertices = {}
    for i = 1, #data, 3 do
        vertices[#vertices + 1] = { data[i], data[i + 1] }
    end
    return { type = "polygon", vertices = vertices }
end

local function read_shape_type(project, message)
    local kind = message:get_enum("shape_type", "TYPE_", SHAPE_TYPES)
    if project.is_planar and (kind == "capsule" or kind == "mesh") then
        message:fail("shape_type", "2D physics has no %s shape; for 3D, set physics.type = 3D in game.project", kind)
    end
    return kind
end

local function create_geometry(project, message, kind, data)
    if kind == "mesh" then
        message:fail("shape_type", "a mesh needs a mesh_scene, in a .collisionobject file")
    elseif DATA_COUNTS[kind] and #data ~= DATA_COUNTS[kind] then
        message:fail(nil, "a %s takes %d of the numbers in data, got %d", kind, DATA_COUNTS[kind], #data)
    elseif kind == "hull" and #data % 3 ~= 0 then
        message:fail(nil, "a hull takes 3 of the numbers in data for each vertex, got %d in total", #data)
    end
    local get_definition = project.is_planar and get_planar_definition or get_spatial_definition
    local succeeded, result = pcall(bullet3d.geometry.create, get_definition(kind, data))
    return succeeded and result or message:fail(nil, "%s", result)
end

local function load_mesh(project, path, options)
    if not project:get_library_directory(path) then
        return bullet3d.geometry.load(project:get_file_path(path), options)
    end
    local bytes, cause = project:try_read_bytes(path)
    if not bytes then
        return nil, cause
    end
    return bullet3d.geometry.load_bytes(bytes, path:match("[^.]*$"), options)
end

local function load_scene_geometry(project, message, kind, scene)
    local name = message:get_optional("mesh_name", "string", "")
    local index = message:get_optional("mesh_index", "integer", -1)
    local key = table.concat({ scene, kind, index, name }, "\0")
    if not project.cache[key] then
        local options = index >= 0 and { mesh_index = index + 1 } or { mesh_name = name ~= "" and name or nil }
        local mesh, cause = load_mesh(project, scene, options)
        if not mesh then
            message:fail("mesh_scene", "%s", cause)
        end
        project.cache[key] = kind == "hull" and assert(mesh):hull_of() or mesh
    end
    return project.cache[key]
end

local function read_geometry(project, message, kind, data)
    local scene = message:get_optional("mesh_scene", "string", "")
    if scene ~= "" and (kind == "mesh" or kind == "hull") then
        return load_scene_geometry(project, message, kind, scene)
    end
    local first, count = message:get_optional("index", "integer", 0), message:get_optional("count", "integer", 0)
    if first < 0 or count < 0 or first > #data or count > #data - first then
        message:fail("index", "index %d and count %d are outside the %d numbers of data", first, count, #data)
    end
    return create_geometry(project, message, kind, table.move(data, first + 1, first + count, 1, {}))
end

local function read_convex_shape(project, message)
    return create_geometry(project, message, read_shape_type(project, message), message:get_repeated("data", "number"))
end

-- The entries for `world.create_object`, and the index of each that has an id.
local function read_shapes(project, message)
    local entries, indices = {}, {}
    local embedded = message:get_optional("embedded_collision_shape", "block")
    local data = embedded and embedded:get_repeated("data", "number")
    for i, shape in ipairs(embedded and embedded:get_repeated("shapes", "block") or {}) do
        local kind, local_pose = read_shape_type(project, shape), pose.read(shape)
        local position, rotation = local_pose.position, local_pose.rotation
        if project.is_planar then
            position, rotation = { position.x, position.y, 0 }, vmath.quat_rotation_z(pose.get_planar_angle(rotation))
        end
        entries[i] = {
            geometry = read_geometry(project, shape, kind, data),
            position = position,
            rotation = rotation,
            collider = kind == "mesh" and "mesh" or nil,
        }
        indices[shape:get_optional("id", "string", "")] = i
    end
    indices[""] = nil
    local path = message:get_optional("collision_shape", "string", "")
    if path:find("%.tilemap$") or path:find("%.tilegrid$") then
        message:fail("collision_shape", "the host does not support tilemap collision shapes, got '%s'", path)
    elseif path ~= "" then
        local location = message:get_location("collision_shape")
        entries[#entries + 1] = { geometry = project:load_resource(path, "convexshape", location, read_convex_shape) }
    end
    if #entries == 0 then
        message:fail(nil, "a collision object needs at least one shape")
    end
    return entries, indices
end

local function read_damping(project, message, name)
    return math.min(math.max(message:get_optional(name, "number", 0), 0), project.is_planar and math.huge or 1)
end

---@param project bullet3d.defold.Project
---@param message bullet3d.defold.Message
---@return table description
function collision_file.read(project, message)
    local kind = message:get_enum("type", "COLLISION_OBJECT_TYPE_", OBJECT_TYPES)
    local mass = message:get_required("mass", "number")
    if kind == "dynamic" and mass <= 0 or kind ~= "dynamic" and mass ~= 0 then
        local expected = kind == "dynamic" and "above 0" or "0"
        message:fail("mass", "the mass of a %s object must be %s, got %s", kind, expected, mass)
    end
    local shapes, shape_indices = read_shapes(project, message)
    return {
        location = message:get_location(),
        type = kind,
        mass = mass,
        friction = message:get_required("friction", "number"),
        restitution = message:get_required("restitution", "number"),
        group = message:get_required("group", "string"),
        masks = message:get_repeated("mask", "string"),
        shapes = shapes,
        shape_indices = shape_indices,
        linear_damping = read_damping(project, message, "linear_damping"),
        angular_damping = read_damping(project, message, "angular_damping"),
        locked_rotation = message:get_optional("locked_rotation", "boolean", false),
        event_collision = message:get_optional("event_collision", "boolean", true),
        event_contact = message:get_optional("event_contact", "boolean", true),
        event_trigger = message:get_optional("event_trigger", "boolean", true),
    }
end

return collision_file
