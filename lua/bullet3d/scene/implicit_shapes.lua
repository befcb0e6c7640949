-- Converts the shapes of KHR_implicit_shapes to geometry definitions.
local document = require "bullet3d.scene.document"
local transform = require "bullet3d.scene.transform"

local implicit_shapes = {}

-- The unit circle as 32 points { cos, sin }. Bisection needs only sqrt, so the points are the same on every platform.
local CIRCLE = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }
while #CIRCLE < 32 do
    local points = {}
    for i, a in ipairs(CIRCLE) do
        local b = CIRCLE[i % #CIRCLE + 1]
        local x, y = a[1] + b[1], a[2] + b[2]
        local length = math.sqrt(x * x + y * y)
        points[2 * i - 1], points[2 * i] = a, { x / length, y / length }
    end
    CIRCLE = points
end

local function add_ring(points, y, radius)
    for i = 1, radius > 0 and #CIRCLE or 1 do
        points[#points + 1] = { radius * CIRCLE[i][1], y, radius * CIRCLE[i][2] }
    end
    return points
end

local function add_sphere(points, center_y, radius)
    for i = 1, radius > 0 and #CIRCLE / 2 + 1 or 1 do
        add_ring(points, center_y + radius * CIRCLE[i][1], radius * CIRCLE[i][2])
    end
    return points
end

local function transform_points(matrix, points)
    for i, point in ipairs(points) do
        points[i] = transform.apply_linear(matrix, point)
    end
    return points
end

local function make_hull(matrix, points)
    return { type = "hull", vertices = transform_points(matrix, points) }
end

local function get_size(parameters, key, default)
    local size = document.get(parameters, key, "number", default)
    if size and size <= 0 then
        document.fail("%s must be positive, got %g", key, size)
    end
    return size
end

local function get_radii(parameters)
    local top = document.get_non_negative(parameters, "radiusTop", 0.25)
    local bottom = document.get_non_negative(parameters, "radiusBottom", 0.25)
    if top + bottom == 0 then
        document.fail("radiusTop and radiusBottom must not both be 0")
    end
    return top, bottom
end

-- Each takes the shape's parameters, its scale matrix, and that matrix's diagonal if it has no shear. It returns a
-- geometry definition, and optionally a table of additional entry fields.
local CONVERTERS = {}

function CONVERTERS.sphere(parameters, matrix, scales)
    local radius = get_size(parameters, "radius", 0.5)
    if scales and transform.is_uniform(scales) then
        return { type = "sphere", radius = radius * scales[1] }
    end
    return make_hull(matrix, add_sphere({}, 0, radius))
end

function CONVERTERS.box(parameters, matrix, scales)
    local size = document.get_array(parameters, "size", "number", 3, { 1, 1, 1 })
    if math.min(size[1], size[2], size[3]) <= 0 then
        document.fail("size must be positive, got (%g, %g, %g)", size[1], size[2], size[3])
    elseif scales then
        return { type = "box", dimensions = transform.multiply_components(size, scales) }
    end
    local points = {}
    for x = -0.5, 0.5 do
        for y = -0.5, 0.5 do
            for z = -0.5, 0.5 do
                points[#points + 1] = transform.multiply_components(size, { x, y, z })
            end
        end
    end
    return make_hull(matrix, points)
end

function CONVERTERS.capsule(parameters, matrix, scales)
    local height, top, bottom = document.get_non_negative(parameters, "height", 0.5), get_radii(parameters)
    if not (scales and transform.is_uniform(scales) and transform.is_close(top, bottom)) then
        return make_hull(matrix, add_sphere(add_sphere({}, height / 2, top), -height / 2, bottom))
    elseif height == 0 then
        return { type = "sphere", radius = top * scales[1] }
    end
    return { type = "capsule", radius = top * scales[1], height = height * scales[1] }
end

function CONVERTERS.cylinder(parameters, matrix, scales)
    local height, top, bottom = get_size(parameters, "height", 0.5), get_radii(parameters)
    if scales and transform.is_close(scales[1], scales[3]) then
        local definition = { type = "cylinder", radius = math.max(top, bottom) * scales[1],
            height = height * scales[2] }
        if transform.is_close(top, bottom) then
            return definition
        elseif top == 0 or bottom == 0 then
            definition.type = "cone"
            return definition, bottom == 0 and { rotation = { 1, 0, 0, 0 } } or nil
        end
    end
    return make_hull(matrix, add_ring(add_ring({}, height / 2, top), -height / 2, bottom))
end

function CONVERTERS.plane(parameters, matrix)
    local size_x, size_z = get_size(parameters, "sizeX"), get_size(parameters, "sizeZ")
    local is_double_sided = document.get(parameters, "doubleSided", "boolean", false)
    local normal = transform.cross(matrix[3], matrix[1])
    if size_x and size_z then
        local x, z = size_x / 2, size_z / 2
        local vertices = transform_points(matrix, { { -x, 0, -z }, { -x, 0, z }, { x, 0, z }, { x, 0, -z } })
        return { type = "mesh", vertices = vertices, indices = { 1, 2, 3, 1, 3, 4 } },
            { collider = "mesh", one_way = not is_double_sided and normal or nil }
    elseif size_x or size_z or is_double_sided then
        document.fail("a plane must have both sizeX and sizeZ, or be infinite and single-sided")
    end
    return { type = "plane", normal = normal }
end

---@param shape table An element of `KHR_implicit_shapes.shapes`.
---@param matrix bullet3d.scene.Matrix Its scale and shear, without mirroring.
---@return table definition
---@return table? entry_fields
function implicit_shapes.convert(shape, matrix)
    local name = document.get_required(shape, "type", "string")
    local convert = document.get_choice(shape, "type", CONVERTERS)
    return convert(document.get(shape, name, "table", {}), matrix, transform.get_axis_scales(matrix))
end

return implicit_shapes
