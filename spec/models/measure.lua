-- Measurements of a triangle mesh with flat arrays, computed independently of bullet3d.
local measure = {}

-- Calls `visit` with each triangle's first vertex and the cross product of its edges.
local function for_each_triangle(mesh, visit)
    local v = mesh.vertices
    for i = 1, #mesh.indices, 3 do
        local a, b, c = 3 * mesh.indices[i] - 2, 3 * mesh.indices[i + 1] - 2, 3 * mesh.indices[i + 2] - 2
        local ux, uy, uz = v[b] - v[a], v[b + 1] - v[a + 1], v[b + 2] - v[a + 2]
        local wx, wy, wz = v[c] - v[a], v[c + 1] - v[a + 1], v[c + 2] - v[a + 2]
        visit(v[a], v[a + 1], v[a + 2], uy * wz - uz * wy, uz * wx - ux * wz, ux * wy - uy * wx)
    end
end

function measure.compute_area(mesh)
    local sum = 0
    for_each_triangle(mesh, function(_, _, _, nx, ny, nz) sum = sum + math.sqrt(nx * nx + ny * ny + nz * nz) end)
    return sum / 2
end

-- Negative for a mesh that is inside out.
function measure.compute_volume(mesh)
    local sum = 0
    for_each_triangle(mesh, function(x, y, z, nx, ny, nz) sum = sum + x * nx + y * ny + z * nz end)
    return sum / 6
end

-- Returns the minimum x, y and z, then the maximum.
function measure.compute_bounds(mesh)
    local huge = math.huge
    local bounds = { huge, huge, huge, -huge, -huge, -huge }
    for i, value in ipairs(mesh.vertices) do
        local axis = (i - 1) % 3 + 1
        bounds[axis], bounds[axis + 3] = math.min(bounds[axis], value), math.max(bounds[axis + 3], value)
    end
    return bounds
end

return measure
