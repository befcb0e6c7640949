-- Orthographic projection of mesh instances into items for depth_sort. X is right, Y is down and height is toward the
-- viewer, all in pixels.
local compat = require "bullet3d.compat"
local depth_sort = require "bullet3d.draw.depth_sort"
local framing = require "bullet3d.draw.framing"
local native = require "bullet3d.draw.native"
local style = require "bullet3d.draw.style"

local projection = {}

local function rotate_to_view(view, x, y, z)
    local right, down, toward = view.right, view.down, view.toward
    return right[1] * x + right[3] * z, down[1] * x + down[2] * y + down[3] * z,
        toward[1] * x + toward[2] * y + toward[3] * z
end

local function compute_view_aabb(view, aabbs)
    local corners = {}
    for _, aabb in ipairs(aabbs) do
        local limits = { [0] = aabb.lower, aabb.upper }
        for i = 0, 7 do
            local x, y, z = rotate_to_view(view, limits[i % 2].x, limits[math.floor(i / 2) % 2].y,
                limits[math.floor(i / 4)].z)
            table.move({ x, y, z }, 1, 3, #corners + 1, corners)
        end
    end
    return framing.compute_aabb(corners)
end

---A view in which all `aabbs` fit into the rectangle `area`.
---@param azimuth number
---@param elevation number
---@param aabbs table[]
---@param area { x: number, y: number, width: number, height: number }
---@return table view
function projection.create_view(azimuth, elevation, aabbs, area)
    local sine, cosine = math.sin(azimuth), math.cos(azimuth)
    local elevation_sine, elevation_cosine = math.sin(elevation), math.cos(elevation)
    local view = {
        right = { cosine, 0, -sine },
        down = { sine * elevation_sine, -elevation_cosine, cosine * elevation_sine },
        toward = { sine * elevation_cosine, elevation_sine, cosine * elevation_cosine },
    }
    local bounds = compute_view_aabb(view, aabbs)
    local size, center = bounds.upper - bounds.lower, (bounds.upper + bounds.lower) / 2
    view.scale = 1 / math.max(size.x / area.width, size.y / area.height, 1e-12)
    view.x = area.x + area.width / 2 - center.x * view.scale
    view.y = area.y + area.height / 2 - center.y * view.scale
    view.light = { rotate_to_view(view, compat.unpack(style.LIGHT_DIRECTION)) }
    return view
end

---@param view table
---@param x number
---@param y number
---@param z number
---@return number x, number y In pixels.
function projection.project_point(view, x, y, z)
    x, y = rotate_to_view(view, x, y, z)
    return x * view.scale + view.x, y * view.scale + view.y
end

-- Stores the instance's vertices in screen space as its `xs`, `ys` and `zs`.
local function project_vertices(view, instance)
    local vertices, stretch, m = instance.mesh.vertices, instance.stretch or 0, instance.matrix
    local ax, ay, az = rotate_to_view(view, m.m00, m.m10, m.m20)
    local bx, by, bz = rotate_to_view(view, m.m01, m.m11, m.m21)
    local cx, cy, cz = rotate_to_view(view, m.m02, m.m12, m.m22)
    local dx, dy, dz = rotate_to_view(view, m.m03, m.m13, m.m23)
    local xs, ys, zs, scale = {}, {}, {}, view.scale
    for i = 1, #vertices / 3 do
        local x, y, z = compat.unpack(vertices, 3 * i - 2, 3 * i)
        y = y + (y > 0 and stretch or -stretch)
        xs[i] = (ax * x + bx * y + cx * z + dx) * scale + view.x
        ys[i] = (ay * x + by * y + cy * z + dy) * scale + view.y
        zs[i] = (az * x + bz * y + cz * z + dz) * scale
    end
    instance.xs, instance.ys, instance.zs = xs, ys, zs
end

-- The triangle that starts at mesh.triangles[t], or nil if it is edge-on or a back face of a convex mesh.
local function create_visible_face(view, instance, t)
    local xs, ys, zs = instance.xs, instance.ys, instance.zs
    local a, c, b = compat.unpack(instance.mesh.triangles, t, t + 2) -- With Y down, the winding is reversed.
    local ux, uy, uz = xs[b] - xs[a], ys[b] - ys[a], zs[b] - zs[a]
    local vx, vy, vz = xs[c] - xs[a], ys[c] - ys[a], zs[c] - zs[a]
    local x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    local length = math.sqrt(x * x + y * y + z * z)
    if math.abs(z) <= 1e-6 * length or z < 0 and instance.mesh.is_convex then
        return nil
    elseif z < 0 then
        x, y, z, b, c = -x, -y, -z, c, b
    end
    local light, triangles, lines = view.light, instance.mesh.triangles, {}
    for corner = 0, 2 do
        if instance.mesh.is_feature_edge[t + corner] then
            lines[#lines + 1], lines[#lines + 2] = triangles[t + corner], triangles[t + (corner + 1) % 3]
        end
    end
    return {
        a, b, c,
        lines = lines,
        outline = { xs[a], ys[a], xs[b], ys[b], xs[c], ys[c] },
        planes = { -x / z, -y / z, zs[a] + (x * xs[a] + y * ys[a]) / z },
        light = (x * light[1] + y * light[2] + z * light[3]) / length,
    }
end

local function create_convex_item(instance, faces, lines)
    local item = {
        instance = instance, faces = faces, lines = lines, planes = {}, min_height = math.huge, max_height = -math.huge,
    }
    item.outline, item.is_convex_shape = native.compute_hull_2d(instance.xs, instance.ys), true
    for _, z in ipairs(instance.zs) do
        item.min_height, item.max_height = math.min(item.min_height, z), math.max(item.max_height, z)
    end
    for _, face in ipairs(faces) do
        table.move(face.planes, 1, 3, #item.planes + 1, item.planes)
        if lines ~= instance.mesh.lines then
            table.move(face.lines, 1, #face.lines, #lines + 1, lines)
        end
    end
    return item
end

-- A line is sorted as a quadrilateral two pixels wide.
local function create_line_item(instance, a, b)
    local xs, ys, zs = instance.xs, instance.ys, instance.zs
    local dx, dy = xs[b] - xs[a], ys[b] - ys[a]
    local length = math.max(math.sqrt(dx * dx + dy * dy), 1e-9)
    local x, y, slope = dx / length, dy / length, (zs[b] - zs[a]) / length
    return {
        instance = instance,
        faces = {},
        lines = { a, b },
        outline = { xs[a] + y, ys[a] - x, xs[b] + y, ys[b] - x, xs[b] - y, ys[b] + x, xs[a] - y, ys[a] + x },
        planes = { x * slope, y * slope, zs[a] + 1 - (x * xs[a] + y * ys[a]) * slope },
        min_height = math.min(zs[a], zs[b]),
        max_height = math.max(zs[a], zs[b]) + 1,
    }
end

---Adds an instance's items to `items`: one for a convex or flat shape, otherwise one for each triangle or line. An
---item also has its `instance`, its visible `faces` and its `lines`.
---@param view table
---@param instance table With a `matrix` to the world.
---@param is_flat boolean Whether the instance is a convex polygon, all of whose lines are visible.
---@param items table[]
function projection.add_items(view, instance, is_flat, items)
    local mesh, faces = instance.mesh, {}
    project_vertices(view, instance)
    for t = 1, #mesh.triangles, 3 do
        faces[#faces + 1] = create_visible_face(view, instance, t)
    end
    if #mesh.triangles == 0 then
        for i = 1, #mesh.lines, 2 do
            items[#items + 1] = create_line_item(instance, mesh.lines[i], mesh.lines[i + 1])
        end
    elseif is_flat or mesh.is_convex then
        items[#items + 1] = faces[1] and create_convex_item(instance, faces, is_flat and mesh.lines or {})
    else
        for _, face in ipairs(faces) do
            local za, zb, zc = instance.zs[face[1]], instance.zs[face[2]], instance.zs[face[3]]
            face.instance, face.faces = instance, { face }
            face.min_height, face.max_height = math.min(za, zb, zc), math.max(za, zb, zc)
            items[#items + 1] = face
        end
    end
end

---Returns the shadow that a convex item or a triangle casts on a face, as a polygon, which may be empty.
---@param view table
---@param caster table An item.
---@param face table A face that points toward the light.
---@return number[]
function projection.project_shadow(view, caster, face)
    local instance, light, xs, ys = caster.instance, view.light, {}, {}
    local a, b, c = compat.unpack(face.planes)
    local light_slope, distance_sum = light[3] - a * light[1] - b * light[2], 0
    for i = 1, caster.is_convex_shape and #instance.xs or 3 do
        local vertex = caster.is_convex_shape and i or caster[i]
        local x, y = instance.xs[vertex], instance.ys[vertex]
        local distance = (instance.zs[vertex] - a * x - b * y - c) / light_slope
        distance_sum, distance = distance_sum + distance, math.max(distance, 0)
        xs[i], ys[i] = x - distance * light[1], y - distance * light[2]
    end
    return distance_sum > 0 and depth_sort.clip_polygon(native.compute_hull_2d(xs, ys), face.outline) or {}
end

return projection
