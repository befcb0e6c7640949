-- Converts meshes to LÖVE Mesh objects.
local gpu_meshes = {}

local POSITION = { "VertexPosition", "float", 3 }
local FACE_FORMAT = { POSITION }
local LINE_FORMAT = { POSITION, { "OtherEnd", "float", 4 } }
local NORMAL_FORMAT = { POSITION, { "VertexNormal", "float", 3 } }

-- `create_with_normals` smooths the normals at a vertex whose faces meet at less than about 32 degrees.
local SMOOTH_MIN_COSINE = 0.85

local function get_vertex(vertices, index)
    return vertices[3 * index - 2], vertices[3 * index - 1], vertices[3 * index]
end

local function build_face_vertices(vertices)
    local rows = {}
    for i = 1, #vertices / 3 do
        rows[i] = { get_vertex(vertices, i) }
    end
    return rows
end

-- Four vertices for each line. The side is relative to the direction toward the other end.
local function build_line_vertices(vertices, lines)
    local rows = {}
    for i = 1, #lines do
        local x, y, z = get_vertex(vertices, lines[i])
        local other_x, other_y, other_z = get_vertex(vertices, lines[i % 2 == 1 and i + 1 or i - 1])
        rows[2 * i - 1] = { x, y, z, other_x, other_y, other_z, 1 }
        rows[2 * i] = { x, y, z, other_x, other_y, other_z, -1 }
    end
    return rows
end

local function create_indexed_mesh(format, rows, indices)
    local mesh = love.graphics.newMesh(format, rows, "triangles", "dynamic")
    mesh:setVertexMap(indices)
    return mesh
end

---@param mesh bullet3d.draw.Mesh
---@return any? faces For the `face` and `shadow` shaders; nil without triangles.
---@return any? lines For the `line` shader; nil without lines.
function gpu_meshes.create(mesh)
    local quad_indices = {}
    for first = 1, 2 * #mesh.lines, 4 do
        table.move({ first, first + 1, first + 2, first, first + 2, first + 3 }, 1, 6, #quad_indices + 1, quad_indices)
    end
    return mesh.triangles[1] and create_indexed_mesh(FACE_FORMAT, build_face_vertices(mesh.vertices), mesh.triangles),
        mesh.lines[1] and create_indexed_mesh(LINE_FORMAT, build_line_vertices(mesh.vertices, mesh.lines), quad_indices)
end

---Replaces the vertices in the results of `create`.
---@param mesh bullet3d.draw.Mesh
---@param vertices number[]
---@param faces? any
---@param lines? any
function gpu_meshes.set_vertices(mesh, vertices, faces, lines)
    if faces then
        faces:setVertices(build_face_vertices(vertices))
    end
    if lines then
        lines:setVertices(build_line_vertices(vertices, mesh.lines))
    end
end

local function normalize(x, y, z)
    local length = math.sqrt(x * x + y * y + z * z)
    if length == 0 then
        return 0, 0, 0
    end
    return x / length, y / length, z / length
end

-- Returns the unit normal of each corner's triangle, and the angle at that corner as a fourth number.
local function compute_corner_normals(vertices, indices)
    local normals = {}
    for corner = 1, #indices do
        local first = corner - (corner - 1) % 3
        local x, y, z = get_vertex(vertices, indices[corner])
        local next_x, next_y, next_z = get_vertex(vertices, indices[first + corner % 3])
        local previous_x, previous_y, previous_z = get_vertex(vertices, indices[first + (corner + 1) % 3])
        local ux, uy, uz = normalize(next_x - x, next_y - y, next_z - z)
        local vx, vy, vz = normalize(previous_x - x, previous_y - y, previous_z - z)
        normals[corner] = { normalize(uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx) }
        normals[corner][4] = math.acos(math.max(math.min(ux * vx + uy * vy + uz * vz, 1), -1))
    end
    return normals
end

---Creates an unindexed triangle mesh. The normal of a corner is the angle-weighted mean over the faces at its vertex
---that are within SMOOTH_MIN_COSINE of its own, so curved surfaces are smooth and sharp edges stay sharp.
---@param surface { vertices: number[], indices: integer[] }
---@return any mesh
function gpu_meshes.create_with_normals(surface)
    local normals, normals_by_vertex, rows = compute_corner_normals(surface.vertices, surface.indices), {}, {}
    for corner, index in ipairs(surface.indices) do
        normals_by_vertex[index] = normals_by_vertex[index] or {}
        table.insert(normals_by_vertex[index], normals[corner])
    end
    for corner, index in ipairs(surface.indices) do
        local own, sum_x, sum_y, sum_z = normals[corner], 0, 0, 0
        for _, other in ipairs(normals_by_vertex[index]) do
            if own[1] * other[1] + own[2] * other[2] + own[3] * other[3] >= SMOOTH_MIN_COSINE then
                local weight = other[4]
                sum_x, sum_y, sum_z = sum_x + weight * other[1], sum_y + weight * other[2], sum_z + weight * other[3]
            end
        end
        local x, y, z = get_vertex(surface.vertices, index)
        rows[corner] = { x, y, z, normalize(sum_x, sum_y, sum_z) }
    end
    return love.graphics.newMesh(NORMAL_FORMAT, rows, "triangles", "static")
end

return gpu_meshes
