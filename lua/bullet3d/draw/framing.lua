-- Chooses the region that a view shows. An AABB is { lower = vector3, upper = vector3 }.
local compat = require "bullet3d.compat"
local vmath = require("bullet3d").vmath

local framing = {}

-- A static shape that is more than this many times the size of all moving shapes together is background.
local BACKGROUND_RATIO = 8

---@param vertices number[] Three numbers for each.
---@return table aabb
function framing.compute_aabb(vertices)
    local lower, upper = { math.huge, math.huge, math.huge }, { -math.huge, -math.huge, -math.huge }
    for i, value in ipairs(vertices) do
        local axis = (i - 1) % 3 + 1
        lower[axis], upper[axis] = math.min(lower[axis], value), math.max(upper[axis], value)
    end
    return { lower = vmath.vector3(compat.unpack(lower)), upper = vmath.vector3(compat.unpack(upper)) }
end

---@param aabb table
---@return number[] coordinates Of `lower`, then of `upper`.
function framing.flatten_aabb(aabb)
    local lower, upper = aabb.lower, aabb.upper
    return { lower.x, lower.y, lower.z, upper.x, upper.y, upper.z }
end

---@param aabbs table[]
---@return table aabb A cube of side 2 if `aabbs` is empty.
function framing.compute_union(aabbs)
    local corners = {}
    for _, aabb in ipairs(aabbs) do
        table.move(framing.flatten_aabb(aabb), 1, 6, #corners + 1, corners)
    end
    return framing.compute_aabb(corners[1] and corners or { -1, -1, -1, 1, 1, 1 })
end

---@param aabb table
---@return number
function framing.get_diagonal(aabb)
    return vmath.length(aabb.upper - aabb.lower)
end

---Returns the AABBs that a view should contain: all of `moving`, and those of `static` that are not background.
---@param moving table[]
---@param static table[]
---@return table[]
function framing.select_aabbs(moving, static)
    local limit = moving[1] and BACKGROUND_RATIO * framing.get_diagonal(framing.compute_union(moving)) or math.huge
    local selected = table.move(moving, 1, #moving, 1, {})
    for _, aabb in ipairs(static) do
        selected[#selected + 1] = framing.get_diagonal(aabb) <= limit and aabb or nil
    end
    return selected[1] and selected or { framing.compute_union(selected) }
end

-- The projection of the center of `aabb` onto a plane, in the frame of the plane's mesh.
local function project_center(plane_matrix, aabb)
    local center = (aabb.lower + aabb.upper) / 2
    local point = vmath.inv(plane_matrix) * vmath.vector4(center.x, center.y, center.z, 1)
    point.y = 0
    return point
end

---Returns the point of a plane that is nearest to `aabb`, as an AABB, or nil if the plane is far from `aabb`.
---@param plane_matrix any From the frame of the plane's mesh to the world.
---@param aabb table
---@return table? aabb
function framing.find_plane_point(plane_matrix, aabb)
    local projected = plane_matrix * project_center(plane_matrix, aabb)
    local point = vmath.vector3(projected.x, projected.y, projected.z)
    local is_near = vmath.length(point - aabb.lower) <= BACKGROUND_RATIO * framing.get_diagonal(aabb)
    return is_near and { lower = point, upper = point } or nil
end

---Centers a plane's grid under `aabb`, with a cell size of 1, 2 or 5 times a power of ten.
---@param plane_matrix any From the frame of the plane's mesh to the world.
---@param aabb table
---@return any matrix To apply before `plane_matrix`.
function framing.get_grid_matrix(plane_matrix, aabb)
    local center, min_size = project_center(plane_matrix, aabb), math.max(framing.get_diagonal(aabb), 1e-6) / 16
    local decade = 10 ^ math.floor(math.log(min_size, 10))
    local size = decade * (min_size <= 2 * decade and 2 or min_size <= 5 * decade and 5 or 10)
    size = size / vmath.length(plane_matrix.c0)
    local origin = vmath.vector3(math.floor(center.x / size) * size, 0, math.floor(center.z / size) * size)
    return vmath.matrix4_compose(origin, vmath.quat(), vmath.vector3(size))
end

return framing
