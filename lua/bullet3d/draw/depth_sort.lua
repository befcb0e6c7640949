-- The painter's algorithm: orders convex items back to front, by a topological sort of their occlusion graph.
-- A polygon is a flat array x1, y1, x2, y2, ... that winds from +X toward +Y.
local depth_sort = {}

---Returns the part of `polygon` inside the convex `clip_polygon` (Sutherland-Hodgman).
---@param polygon number[]
---@param clip_polygon number[]
---@return number[]
function depth_sort.clip_polygon(polygon, clip_polygon)
    local ax, ay = clip_polygon[#clip_polygon - 1], clip_polygon[#clip_polygon]
    for w = 1, #clip_polygon, 2 do
        local length = #polygon
        if length == 0 then
            break
        end
        local dx, dy, clipped, count = clip_polygon[w] - ax, clip_polygon[w + 1] - ay, {}, 0
        local px, py = polygon[length - 1], polygon[length]
        local previous_side = dx * (py - ay) - dy * (px - ax)
        for i = 1, length, 2 do
            local x, y = polygon[i], polygon[i + 1]
            local side = dx * (y - ay) - dy * (x - ax)
            if (side < 0) ~= (previous_side < 0) then
                local fraction = previous_side / (previous_side - side)
                clipped[count + 1], clipped[count + 2], count = px + (x - px) * fraction, py + (y - py) * fraction,
                    count + 2
            end
            if side >= 0 then
                clipped[count + 1], clipped[count + 2], count = x, y, count + 2
            end
            px, py, previous_side = x, y, side
        end
        polygon, ax, ay = clipped, clip_polygon[w], clip_polygon[w + 1]
    end
    return polygon
end

-- In square pixels. A smaller overlap is rounding error between items that share an edge.
local MIN_OVERLAP_AREA = 0.02

-- Returns nothing if the area of `polygon` is below MIN_OVERLAP_AREA.
local function compute_centroid(polygon)
    local area, x, y, x0, y0 = 0, 0, 0, polygon[1], polygon[2]
    for i = 3, #polygon - 3, 2 do
        local ux, uy, vx, vy = polygon[i] - x0, polygon[i + 1] - y0, polygon[i + 2] - x0, polygon[i + 3] - y0
        local triangle_area = (ux * vy - uy * vx) / 2
        area, x, y = area + triangle_area, x + triangle_area * (ux + vx) / 3, y + triangle_area * (uy + vy) / 3
    end
    if area > MIN_OVERLAP_AREA then
        return x0 + x / area, y0 + y / area
    end
end

---A convex solid, triangle or line in screen space. Height increases toward the viewer.
---@class bullet3d.draw.Item
---@field outline number[]
---@field planes number[] Three numbers a, b, c for each visible face, whose height is a * x + b * y + c.
---@field min_height number
---@field max_height number
---@field [string] any

local function get_height(item, x, y)
    local planes, height = item.planes, item.max_height
    for i = 1, #planes, 3 do
        height = math.min(height, planes[i] * x + planes[i + 1] * y + planes[i + 2])
    end
    return height
end

-- Convex items that do not intersect have the same order throughout their overlap, so its centroid decides.
local function order_pair(a, b)
    local height_difference = a.min_height >= b.max_height and 1 or b.min_height >= a.max_height and -1
    if not height_difference then
        local x, y = compute_centroid(depth_sort.clip_polygon(a.outline, b.outline))
        height_difference = x and get_height(a, x, y) - get_height(b, x, y) or 0
    end
    if height_difference ~= 0 then
        table.insert(height_difference > 0 and a.occluded or b.occluded, height_difference > 0 and b or a)
    end
end

local function update_screen_bounds(item, width, height)
    local outline, left, right, top, bottom = item.outline, math.huge, -math.huge, math.huge, -math.huge
    for i = 1, #outline, 2 do
        left, right = math.min(left, outline[i]), math.max(right, outline[i])
        top, bottom = math.min(top, outline[i + 1]), math.max(bottom, outline[i + 1])
    end
    item.left, item.right = math.max(left, 0), math.min(right, width)
    item.top, item.bottom = math.max(top, 0), math.min(bottom, height)
    return item.left <= item.right and item.top <= item.bottom
end

local function insert_into_cell(item, cell)
    for _, other in ipairs(cell) do
        if other.last_tested ~= item and other.left < item.right and item.left < other.right
            and other.top < item.bottom and item.top < other.bottom then
            other.last_tested = item
            order_pair(item, other)
        end
    end
    cell[#cell + 1] = item
end

-- Fills each item's `occluded` list. A uniform grid with about four cells for each item finds the overlapping pairs.
local function build_occlusion_graph(items, width, height)
    local size, cells = math.max(math.sqrt(width * height / #items) / 2, 1), {}
    local columns = math.floor(width / size) + 1
    for _, item in ipairs(items) do
        item.occluded = {}
        for row = math.floor(item.top / size), math.floor(item.bottom / size) do
            for column = math.floor(item.left / size), math.floor(item.right / size) do
                local index = row * columns + column
                cells[index] = cells[index] or {}
                insert_into_cell(item, cells[index])
            end
        end
    end
end

---Returns the items that overlap an image of `width` by `height`, farthest first.
---@param items bullet3d.draw.Item[]
---@param width number
---@param height number
---@return bullet3d.draw.Item[]
function depth_sort.sort_items(items, width, height)
    local visible, sorted = {}, {}
    for _, item in ipairs(items) do
        visible[#visible + 1] = update_screen_bounds(item, width, height) and item or nil
    end
    build_occlusion_graph(visible, width, height)
    for _, root in ipairs(visible) do
        local stack = root.is_visited and {} or { root }
        root.is_visited = true
        while stack[1] do
            local farther = table.remove(stack[#stack].occluded)
            if not farther then
                sorted[#sorted + 1] = table.remove(stack)
            elseif not farther.is_visited then
                farther.is_visited, stack[#stack + 1] = true, farther
            end
        end
    end
    return sorted
end

return depth_sort
