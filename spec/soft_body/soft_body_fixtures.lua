-- Geometry definitions and measurements shared by the soft body specs.
local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local oracle = require "spec.query.oracle"
local vmath = bullet3d.vmath

local fixtures = {}

-- Soft bodies with this filter pass through each other, so a test can put several in one place.
fixtures.SAME_GROUP = { group_index = -1 }

-- A polyline of `segments` equal segments from the origin to (x, y, z).
function fixtures.make_rope(segments, x, y, z)
    local vertices = {}
    for i = 0, segments do
        vertices[i + 1] = { x * i / segments, y * i / segments, z * i / segments }
    end
    return { type = "polyline", vertices = vertices }
end

-- A horizontal square centered on the origin, with cells + 1 nodes along each side, x fastest.
function fixtures.make_cloth(cells, size)
    local cloth = oracle.make_grid_mesh(cells, 1)
    for _, vertex in ipairs(cloth.vertices) do
        vertex[1], vertex[3] = (vertex[1] / cells - 0.5) * size, (vertex[3] / cells - 0.5) * size
    end
    return cloth
end

-- A horizontal strip of square cells from the origin along +Z, with columns + 1 nodes in each row, x fastest.
function fixtures.make_strip(columns, rows, cell_size)
    local vertices, indices = {}, {}
    for row = 0, rows do
        for column = 0, columns do
            vertices[#vertices + 1] = { column * cell_size, 0, row * cell_size }
            if row < rows and column < columns then
                local node, next_row_node = #vertices, #vertices + columns + 1
                indices[#indices + 1] = { node, next_row_node, node + 1 }
                indices[#indices + 1] = { node + 1, next_row_node, next_row_node + 1 }
            end
        end
    end
    return { type = "mesh", vertices = vertices, indices = indices }
end

function fixtures.set_velocity(body, x, y, z)
    local velocities = body:get_velocities()
    for i = 1, #velocities, 3 do
        velocities[i], velocities[i + 1], velocities[i + 2] = x, y, z
    end
    body:set_velocities(velocities)
end

function fixtures.get_corner_nodes(cells)
    return { 1, cells + 1, cells * (cells + 1) + 1, (cells + 1) * (cells + 1) }
end

-- A unit cube centered on the origin, with six tetrahedra, of both orientations, in each cell.
function fixtures.make_cube(cells)
    local vertices, indices, side = {}, {}, cells + 1
    local strides = { 1, side, side * side }
    for i = 0, side * side * side - 1 do
        local x, y, z = i % side, math.floor(i / side) % side, math.floor(i / (side * side))
        vertices[i + 1] = { x / cells - 0.5, y / cells - 0.5, z / cells - 0.5 }
        for first = 1, math.max(x, y, z) < cells and 3 or 0 do
            for permutation = 0, 1 do
                local second = i + 1 + strides[first]
                local tet = { i + 1, second, second + strides[(first + permutation) % 3 + 1],
                    i + 2 + side + side * side }
                table.move(tet, 1, 4, #indices + 1, indices)
            end
        end
    end
    return { type = "tet_mesh", vertices = vertices, indices = indices }
end

function fixtures.get_point(coordinates, index)
    return vmath.vector3(coordinates[3 * index - 2], coordinates[3 * index - 1], coordinates[3 * index])
end

function fixtures.get_node(body, index)
    return fixtures.get_point(body:get_positions(), index)
end

-- The minimum, the maximum and the mean of coordinate `axis` (1 to 3) of the nodes.
function fixtures.get_range(body, axis)
    local coordinates, minimum, maximum, sum = body:get_positions(), math.huge, -math.huge, 0
    for i = axis, #coordinates, 3 do
        minimum, maximum, sum = math.min(minimum, coordinates[i]), math.max(maximum, coordinates[i]),
            sum + coordinates[i]
    end
    return minimum, maximum, sum * 3 / #coordinates
end

function fixtures.compute_volume(body)
    local mesh, sum = body:get_surface_mesh(), 0
    for i = 1, #mesh.indices, 3 do
        local a, b, c = compat.unpack(mesh.indices, i, i + 2)
        sum = sum + vmath.dot(fixtures.get_point(mesh.vertices, a),
            vmath.cross(fixtures.get_point(mesh.vertices, b), fixtures.get_point(mesh.vertices, c)))
    end
    return sum / 6
end

-- The speed of the fastest node over one more step.
function fixtures.measure_max_speed(world, body)
    local before = body:get_positions()
    world:step(1 / 60)
    local after, maximum = body:get_positions(), 0
    for i = 1, #before / 3 do
        maximum = math.max(maximum, vmath.length(fixtures.get_point(after, i) - fixtures.get_point(before, i)) * 60)
    end
    return maximum
end

return fixtures
