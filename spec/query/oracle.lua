-- Reference geometry in plain Lua, against which queries are checked. Vectors are { x, y, z }.
--
-- A solid has a `definition`, `get_support_distance(direction)` for a unit vector, and `get_signed_distance(point)`,
-- which is negative inside and exact near the surface. Those two are enough to verify a distance or a hit.
local vector = require "spec.support.vector"

local add, scale_vector, dot, cross, length = vector.add, vector.scale, vector.dot, vector.cross, vector.length
local normalize, inverse_rotate = vector.normalize, vector.inverse_rotate

local oracle = {}

function oracle.to_array(v) return { v.x, v.y, v.z } end

function oracle.make_z_rotation(angle) return { 0, 0, math.sin(angle / 2), math.cos(angle / 2) } end

local function get_radial_distance(v) return math.sqrt(v[1] ^ 2 + v[3] ^ 2) end

local function get_max_projection(points, direction)
    local best = -math.huge
    for _, point in ipairs(points) do
        best = math.max(best, dot(point, direction))
    end
    return best
end

-- The hull of `vertices`, whose faces have some of the `normals`.
local function make_polytope(definition, vertices, normals)
    return {
        definition = definition,
        get_support_distance = function(direction) return get_max_projection(vertices, direction) end,
        get_signed_distance = function(point)
            local distance = -math.huge
            for _, normal in ipairs(normals) do
                distance = math.max(distance, dot(point, normal) - get_max_projection(vertices, normal))
            end
            return distance
        end,
    }
end

local function make_capsule(definition, radius, half)
    return {
        definition = definition,
        get_support_distance = function(d) return half * math.abs(d[2]) + radius end,
        get_signed_distance = function(p) return length { p[1], math.max(math.abs(p[2]) - half, 0), p[3] } - radius end,
    }
end

local function make_box(definition, half)
    return {
        definition = definition,
        get_support_distance = function(d) return dot(half, { math.abs(d[1]), math.abs(d[2]), math.abs(d[3]) }) end,
        get_signed_distance = function(p)
            local z_distance = half[3] == 0 and -math.huge or math.abs(p[3]) - half[3]
            return math.max(math.abs(p[1]) - half[1], math.abs(p[2]) - half[2], z_distance)
        end,
    }
end

-- Constructors of solids about `size` wide, around the origin. Their random draws do not depend on `size`.
local solids = {}
oracle.solids = solids
oracle.spatial_kinds = { "sphere", "box", "capsule", "cylinder", "cone", "hull" }
oracle.planar_kinds = { "circle", "rectangle", "capsule", "polygon" }

local function draw_half_size(random, size) return random:number(0.2, 0.5) * size end

function solids.sphere(random, size)
    local radius = draw_half_size(random, size)
    return make_capsule({ type = "sphere", radius = radius }, radius, 0)
end

function solids.circle(random, size)
    local radius = draw_half_size(random, size)
    return make_capsule({ type = "circle", radius = radius }, radius, 0)
end

function solids.capsule(random, size)
    local radius, half = draw_half_size(random, size) / 2, draw_half_size(random, size)
    return make_capsule({ type = "capsule", radius = radius, height = 2 * half }, radius, half)
end

function solids.box(random, size)
    local half = scale_vector(random:vector(0.2, 0.5), size)
    return make_box({ type = "box", half_extents = half }, half)
end

function solids.rectangle(random, size)
    local half = { draw_half_size(random, size), draw_half_size(random, size), 0 }
    return make_box({ type = "rectangle", half_extents = { half[1], half[2] } }, half)
end

function solids.cylinder(random, size)
    local radius, half = draw_half_size(random, size), draw_half_size(random, size)
    return {
        definition = { type = "cylinder", radius = radius, height = 2 * half },
        get_support_distance = function(d) return half * math.abs(d[2]) + radius * get_radial_distance(d) end,
        get_signed_distance = function(p) return math.max(math.abs(p[2]) - half, get_radial_distance(p) - radius) end,
    }
end

function solids.cone(random, size)
    local radius, half = draw_half_size(random, size), draw_half_size(random, size)
    local slant = math.sqrt(radius ^ 2 + 4 * half ^ 2)
    return {
        definition = { type = "cone", radius = radius, height = 2 * half },
        get_support_distance = function(d)
            return math.max(half * d[2], radius * get_radial_distance(d) - half * d[2])
        end,
        get_signed_distance = function(p)
            return math.max(-half - p[2], (2 * half * get_radial_distance(p) + radius * (p[2] - half)) / slant)
        end,
    }
end

function solids.hull(random, size)
    local vertices, normals = {}, {}
    for i, axis in ipairs { { 1, 0, 0 }, { -1, 0, 0 }, { 0, 1, 0 }, { 0, -1, 0 }, { 0, 0, 1 }, { 0, 0, -1 } } do
        vertices[i] = scale_vector(add(axis, random:vector(), 0.3), draw_half_size(random, size))
    end
    for i = 1, 4 do
        for j = i + 1, 5 do
            for k = j + 1, 6 do
                local normal = normalize(cross(add(vertices[j], vertices[i], -1), add(vertices[k], vertices[i], -1)))
                normals[#normals + 1], normals[#normals + 2] = normal, scale_vector(normal, -1)
            end
        end
    end
    return make_polytope({ type = "hull", vertices = vertices }, vertices, normals)
end

function solids.polygon(random, size)
    local vertices, normals, radius = {}, {}, draw_half_size(random, size)
    for i = 1, 5 do
        local angle = (i + random:number(-0.3, 0.3)) * 2 * math.pi / 5
        vertices[i] = { radius * math.cos(angle), radius * math.sin(angle), 0 }
    end
    for i = 1, 5 do
        normals[i] = normalize(cross(add(vertices[i % 5 + 1], vertices[i], -1), { 0, 0, 1 }))
    end
    return make_polytope({ type = "polygon", vertices = vertices }, vertices, normals)
end

-- A triangle, defined as a flat hull, or with two vertices a segment of a planar world.
function oracle.make_primitive(a, b, c)
    if not c then
        local direction = normalize(add(b, a, -1))
        local side = cross(direction, { 0, 0, 1 })
        return make_polytope({ type = "segment", point1 = a, point2 = b }, { a, b },
            { direction, scale_vector(direction, -1), side, scale_vector(side, -1) })
    end
    local vertices, normal = { a, b, c }, normalize(cross(add(b, a, -1), add(c, a, -1)))
    local normals = { normal, scale_vector(normal, -1) }
    for i = 1, 3 do
        normals[i + 2] = normalize(cross(add(vertices[i % 3 + 1], vertices[i], -1), normal))
    end
    return make_polytope({ type = "hull", vertices = { a, b, c, c } }, vertices, normals)
end

-- `solid` rotated by `rotation` and moved to `position`. Its definition is a valid query shape or shape entry.
function oracle.transform_solid(solid, position, rotation)
    local definition = { position = position, rotation = rotation }
    for key, value in pairs(solid.definition) do
        definition[key] = definition[key] or value
    end
    return {
        definition = definition,
        get_support_distance = function(d)
            return dot(position, d) + solid.get_support_distance(inverse_rotate(rotation, d))
        end,
        get_signed_distance = function(p)
            return solid.get_signed_distance(inverse_rotate(rotation, add(p, position, -1)))
        end,
    }
end

-- The fraction at which a ray hits a triangle, or nil.
function oracle.intersect_triangle(origin, translation, a, b, c)
    local ab, ac, offset = add(b, a, -1), add(c, a, -1), add(origin, a, -1)
    local p, q = cross(translation, ac), cross(offset, ab)
    local determinant = dot(ab, p)
    local u, v, fraction = dot(offset, p) / determinant, dot(translation, q) / determinant, dot(ac, q) / determinant
    return u >= 0 and v >= 0 and u + v <= 1 and fraction > 0 and fraction <= 1 and fraction or nil
end

-- A mesh definition of `cell_count` by `cell_count` squares of side `spacing` from the origin,
-- at the heights `height(x, z)`.
function oracle.make_grid_mesh(cell_count, spacing, height)
    local vertices, indices = {}, {}
    for row = 0, cell_count do
        for column = 0, cell_count do
            local x, z = column * spacing, row * spacing
            vertices[#vertices + 1] = { x, height and height(x, z) or 0, z }
            if row < cell_count and column < cell_count then
                local i, next_row = #vertices, #vertices + cell_count + 1
                table.move({ i, next_row, i + 1, i + 1, next_row, next_row + 1 }, 1, 6, #indices + 1, indices)
            end
        end
    end
    return { type = "mesh", vertices = vertices, indices = indices }
end

return oracle
