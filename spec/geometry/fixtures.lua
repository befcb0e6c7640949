-- Sample shapes for the geometry specs. Vectors are { x, y, z }.
local vector = require "spec.support.vector"

local fixtures = {}

function fixtures.map(list, transform)
    local results = {}
    for i, item in ipairs(list) do
        results[i] = transform(item, i)
    end
    return results
end

-- The vertices of a box, x fastest.
function fixtures.make_box_vertices(half, center)
    local points = {}
    for i = 0, 7 do
        local signs = { i % 2 * 2 - 1, math.floor(i / 2) % 2 * 2 - 1, math.floor(i / 4) * 2 - 1 }
        points[i + 1] = vector.add(center or { 0, 0, 0 },
            fixtures.map(signs, function(sign, k) return sign * half[k] end))
    end
    return points
end

-- Outward triangles over `make_box_vertices`, in the order -x, +x, -y, +y, -z, +z.
function fixtures.make_box_indices()
    return {
        1, 5, 7, 1, 7, 3, 2, 4, 8, 2, 8, 6, 1, 2, 6, 1, 6, 5, 3, 7, 8, 3, 8, 4, 1, 3, 4, 1, 4, 2, 5, 6, 8, 5, 8, 7,
    }
end

-- Six tetrahedra over `make_box_vertices`, three of each orientation.
function fixtures.make_box_tetrahedra()
    return { 1, 2, 4, 8, 1, 2, 6, 8, 1, 3, 4, 8, 1, 3, 7, 8, 1, 5, 6, 8, 1, 5, 7, 8 }
end

-- The triangles of a mesh with flat arrays, each as three points.
function fixtures.get_triangles(mesh)
    local triangles = {}
    for i, index in ipairs(mesh.indices) do
        local triangle_index = math.floor((i + 2) / 3)
        triangles[triangle_index] = triangles[triangle_index] or {}
        table.insert(triangles[triangle_index], table.move(mesh.vertices, 3 * index - 2, 3 * index, 1, {}))
    end
    return triangles
end

-- Positive for a closed mesh that winds outward.
function fixtures.compute_signed_volume(mesh)
    local volume = 0
    for _, triangle in ipairs(fixtures.get_triangles(mesh)) do
        volume = volume + vector.dot(triangle[1], vector.cross(triangle[2], triangle[3])) / 6
    end
    return volume
end

-- A definition of uneven ground, as a "heightfield" or a "mesh", and its samples as points.
function fixtures.make_terrain(random, kind, columns, rows, roughness)
    local heights, points, indices = {}, {}, {}
    for i = 1, columns * rows do
        local column, row = (i - 1) % columns, math.floor((i - 1) / columns)
        heights[i] = random:number(0, roughness)
        points[i] = { 0.7 * column, heights[i], 0.7 * row }
        if column > 0 and row > 0 then
            table.move({ i - columns - 1, i - 1, i - columns, i, i - columns, i - 1 }, 1, 6, #indices + 1, indices)
        end
    end
    if kind == "mesh" then
        return { type = kind, vertices = points, indices = indices }, points
    end
    return { type = kind, heights = heights, columns = columns, rows = rows, spacing = 0.7 }, points
end

return fixtures
