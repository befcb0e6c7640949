-- Render meshes. All primitives of one type share a unit mesh, which keeps replays small and allows instancing.
local bullet3d = require "bullet3d"
local native = require "bullet3d.draw.native"

local vmath = bullet3d.vmath

local meshes = {}

---@class bullet3d.draw.Mesh
---@field vertices number[] Three numbers for each.
---@field triangles integer[] Three one-based indices for each, counterclockwise from outside.
---@field lines integer[] Two indices for each feature edge or line segment.
---@field is_feature_edge table<integer, boolean> Whether the edge that starts at triangles[i] is in `lines`.
---@field is_convex? boolean Its back faces can be culled.
---@field is_sphere? boolean
---@field coarse? bullet3d.draw.Mesh A lower level of detail.
---@field geometry? any Keeps the source geometry alive, and so its key unique.

-- Sectors in a full circle. Solids have fewer than `geometry.get_surface_mesh` gives, so that hundreds render quickly.
local SOLID_SECTOR_COUNT, COARSE_SECTOR_COUNT, PLANAR_SECTOR_COUNT = 24, 12, 48

-- An edge is a feature edge if the normals of its two triangles have a smaller dot product than this.
local PRIMITIVE_MIN_COSINE, MESH_MIN_COSINE, HULL_MIN_COSINE, BOUNDARY_ONLY = 0.5, 0.85, 0.9999, -2

local function append(list, ...)
    table.move({ ... }, 1, select("#", ...), #list + 1, list)
end

---@return bullet3d.draw.Mesh
local function create_triangle_mesh(source, min_cosine, is_convex)
    local lines, is_feature_edge = {}, {}
    if source.indices[1] then
        lines, is_feature_edge = native.find_feature_edges(source.vertices, source.indices, min_cosine)
    end
    return {
        vertices = source.vertices,
        triangles = source.indices,
        lines = lines,
        is_feature_edge = is_feature_edge,
        is_convex = is_convex,
    }
end

---@param vertices number[]
---@param closed? boolean
---@return bullet3d.draw.Mesh
function meshes.create_polyline(vertices, closed)
    local count, lines = math.floor(#vertices / 3), {}
    for i = 1, closed and count or count - 1 do
        append(lines, i, i % count + 1)
    end
    return { vertices = vertices, triangles = {}, lines = lines, is_feature_edge = {} }
end

---The number of unit cells from the center of the plane mesh to each of its edges.
local GRID_HALF_SIZE = 40

-- A square that faces +Y, with grid lines.
local function create_plane_mesh()
    local size = GRID_HALF_SIZE
    local vertices, lines = { -size, 0, -size, -size, 0, size, size, 0, size, size, 0, -size }, {}
    for offset = -size, size do
        local count = math.floor(#vertices / 3)
        append(vertices, offset, 0, -size, offset, 0, size, -size, 0, offset, size, 0, offset)
        append(lines, count + 1, count + 2, count + 3, count + 4)
    end
    local triangles = { 1, 2, 3, 1, 3, 4 }
    return { vertices = vertices, triangles = triangles, lines = lines, is_feature_edge = {}, is_convex = true }
end

local PLANE_MESH = create_plane_mesh()

-- Radii, half heights and half extents are all 1.
local UNIT_DEFINITIONS = {
    sphere = { type = "sphere", radius = 1 },
    capsule = { type = "capsule", radius = 1, height = 2 },
    cylinder = { type = "cylinder", radius = 1, height = 2 },
    cone = { type = "cone", radius = 1, height = 2 },
    box = { type = "box", half_extents = { 1, 1, 1 } },
    circle = { type = "circle", radius = 1 },
    rectangle = { type = "rectangle", half_extents = { 1, 1 } },
}

local function create_unit_mesh(type_name, planar)
    local geometry = bullet3d.geometry.create(UNIT_DEFINITIONS[type_name])
    local function tessellate(sector_count)
        return create_triangle_mesh(native.tessellate(geometry, sector_count, planar), PRIMITIVE_MIN_COSINE, not planar)
    end
    local mesh = tessellate(planar and PLANAR_SECTOR_COUNT or SOLID_SECTOR_COUNT)
    if type_name == "circle" then
        -- A radial line shows the circle's angle.
        append(mesh.vertices, 0, 0, 0)
        append(mesh.lines, 1, PLANAR_SECTOR_COUNT + 1)
    elseif not planar and type_name ~= "box" then
        mesh.coarse, mesh.is_sphere = tessellate(COARSE_SECTOR_COUNT), type_name == "sphere"
        mesh.coarse.is_sphere = mesh.is_sphere
    end
    geometry:release()
    return mesh
end

local unit_meshes = { [false] = {}, [true] = {} } -- By `planar`, then by type name.

local function instantiate_primitive(type_name, definition, planar)
    local radius = definition.radius or definition.diameter and definition.diameter / 2
    local size, stretch = definition.half_extents or definition.dimensions and definition.dimensions / 2, nil
    if type_name == "capsule" then
        size, stretch = vmath.vector3(radius), (definition.height or 0) / 2 / radius - 1
    elseif radius then
        size = vmath.vector3(radius, definition.height and definition.height / 2 or radius, radius)
    end
    local cache = unit_meshes[planar]
    cache[type_name] = cache[type_name] or create_unit_mesh(type_name, planar)
    local center, orientation = definition.center or vmath.vector3(), definition.orientation or vmath.quat()
    return { mesh = cache[type_name], matrix = vmath.matrix4_compose(center, orientation, size), stretch = stretch }
end

local function instantiate_plane(definition)
    local normal = definition.normal
    local rotation = normal.y < -0.9999 and vmath.quat(1, 0, 0, 0) or vmath.quat_from_to(vmath.vector3(0, 1, 0), normal)
    local matrix = vmath.matrix4_compose(normal * definition.distance, rotation, vmath.vector3(1))
    return { mesh = PLANE_MESH, matrix = matrix, is_plane = true }
end

local function flatten_points(points)
    if type(points[1]) == "number" then
        return points
    end
    local coordinates = {}
    for _, point in ipairs(points) do
        append(coordinates, point.x, point.y, point.z)
    end
    return coordinates
end

local function create_geometry_mesh(type_name, geometry)
    if type_name == "segment" or type_name == "chain_segment" then
        local definition = geometry:get_definition()
        return meshes.create_polyline(flatten_points { definition.point1, definition.point2 })
    elseif type_name == "polyline" then
        return meshes.create_polyline(geometry:get_mesh().vertices, geometry:get_definition().closed)
    end
    local surface, is_hull = geometry:get_surface_mesh(), type_name == "hull"
    if is_hull and not surface.indices[1] then
        return meshes.create_polyline(flatten_points(geometry:get_definition().vertices))
    end
    return create_triangle_mesh(surface, is_hull and HULL_MIN_COSINE or MESH_MIN_COSINE, is_hull)
end

local TYPE_NAMES = {}
for name, value in pairs(bullet3d.shape) do
    TYPE_NAMES[value] = name:find "^SHAPE_TYPE_" and name:match("^SHAPE_TYPE_(.*)"):lower() or nil
end

-- By geometry key. An entry lasts while an instance refers to its mesh.
local geometry_meshes = setmetatable({}, { __mode = "v" })

---A mesh with a transform.
---@class bullet3d.draw.Instance
---@field mesh bullet3d.draw.Mesh
---@field matrix any From the mesh's frame to the object's.
---@field stretch? number Added to the magnitude of each vertex's y before `matrix`, to give a capsule its height.
---@field is_plane? boolean Its mesh needs framing.get_grid_matrix too, which depends on the view.
---@field is_trigger? boolean
---@field color? integer The shape's custom color.

local function instantiate_geometry(geometry, planar)
    local type_name = TYPE_NAMES[geometry:get_type()]
    if UNIT_DEFINITIONS[type_name] then
        return instantiate_primitive(type_name, geometry:get_definition(), planar)
    elseif type_name == "plane" then
        return instantiate_plane(geometry:get_definition())
    end
    local key = native.get_geometry_key(geometry)
    local mesh = geometry_meshes[key]
    if not mesh then
        mesh = create_geometry_mesh(type_name, geometry)
        mesh.geometry, geometry_meshes[key] = geometry, mesh
    end
    return { mesh = mesh, matrix = vmath.matrix4() }
end

---@param shape any
---@param planar boolean
---@return bullet3d.draw.Instance instance Without `is_trigger` and `color`.
function meshes.instantiate_shape(shape, planar)
    local geometry = shape:get_geometry()
    local instance = instantiate_geometry(geometry, planar)
    if not rawequal(instance.mesh.geometry, geometry) then
        geometry:release()
    end
    -- The local position already includes the object's scale.
    local position, rotation = shape:get_local_transform()
    instance.matrix = vmath.matrix4_compose(position, vmath.quat(), shape:get_collision_object():get_scale())
        * vmath.matrix4_quat(rotation) * instance.matrix
    return instance
end

---@param soft_body any
---@return bullet3d.draw.Mesh mesh In world coordinates.
function meshes.create_soft_body_mesh(soft_body)
    local surface = soft_body:get_surface_mesh()
    if surface.indices[1] then
        return create_triangle_mesh(surface, BOUNDARY_ONLY)
    end
    local geometry = soft_body:get_geometry()
    local closed = geometry:get_definition().closed
    geometry:release()
    return meshes.create_polyline(soft_body:get_positions(), closed)
end

---@param soft_body any
---@param mesh bullet3d.draw.Mesh From `create_soft_body_mesh`.
---@return number[] vertices The current value of mesh.vertices.
function meshes.get_soft_body_vertices(soft_body, mesh)
    return mesh.triangles[1] and soft_body:get_surface_mesh().vertices or soft_body:get_positions()
end

return meshes
