-- Double-precision transforms of glTF nodes. A vector is { x, y, z } and a rotation is { x, y, z, w }.
local transform = {}

---Three columns, and optionally a fourth for the translation.
---@alias bullet3d.scene.Matrix number[][]

---@class bullet3d.scene.Transform
---@field matrix bullet3d.scene.Matrix
---@field rotation number[] The rotation factor of `matrix`.

---A global transform, whose linear part is factored as `rotation` times `stretch`.
---@class bullet3d.scene.Frame: bullet3d.scene.Transform
---@field position number[]
---@field stretch bullet3d.scene.Matrix Diagonal, unless the node is sheared.
---@field signs number[] -1 for each mirrored axis, otherwise 1.

-- Relative tolerance for equal scale factors, and for absent shear or rotation. glTF exporters compute in float32.
local TOLERANCE = 1e-5

function transform.dot(a, b)
    return a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
end

function transform.cross(a, b)
    return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
end

---Returns `a + b * factor`.
function transform.add_scaled(a, b, factor)
    return { a[1] + b[1] * factor, a[2] + b[2] * factor, a[3] + b[3] * factor }
end

function transform.multiply_components(a, b)
    return { a[1] * b[1], a[2] * b[2], a[3] * b[3] }
end

function transform.divide_components(a, b)
    return { a[1] / b[1], a[2] / b[2], a[3] / b[3] }
end

local dot, cross, add_scaled = transform.dot, transform.cross, transform.add_scaled

function transform.rotate(q, v)
    local half = cross(q, v)
    return add_scaled(add_scaled(v, half, 2 * q[4]), cross(q, half), 2)
end

local function conjugate(q)
    return { -q[1], -q[2], -q[3], q[4] }
end

function transform.inverse_rotate(q, v)
    return transform.rotate(conjugate(q), v)
end

function transform.normalize_rotation(q)
    local length = math.sqrt(dot(q, q) + q[4] * q[4])
    return { q[1] / length, q[2] / length, q[3] / length, q[4] / length }
end

---Returns the rotation by `b` and then by `a`.
function transform.multiply_rotations(a, b)
    local q = add_scaled(add_scaled(cross(a, b), a, b[4]), b, a[4])
    q[4] = a[4] * b[4] - dot(a, b)
    return q
end

---Returns the rotation `r` for which `diag(signs) * q = r * diag(signs)`.
function transform.mirror_rotation(q, signs)
    local determinant = signs[1] * signs[2] * signs[3]
    return { q[1] * signs[1] * determinant, q[2] * signs[2] * determinant, q[3] * signs[3] * determinant, q[4] }
end

---Applies the linear part of `m`.
function transform.apply_linear(m, v)
    local a, b, c, x, y, z = m[1], m[2], m[3], v[1], v[2], v[3]
    return { a[1] * x + b[1] * y + c[1] * z, a[2] * x + b[2] * y + c[2] * z, a[3] * x + b[3] * y + c[3] * z }
end

local apply_linear = transform.apply_linear

---Returns the affine matrix that applies `inner` and then `outer`.
function transform.multiply_matrices(outer, inner)
    local translation = add_scaled(outer[4], apply_linear(outer, inner[4]), 1)
    return { apply_linear(outer, inner[1]), apply_linear(outer, inner[2]), apply_linear(outer, inner[3]), translation }
end

function transform.make_scale_matrix(x, y, z)
    return { { x, 0, 0 }, { 0, y, 0 }, { 0, 0, z }, { 0, 0, 0 } }
end

function transform.is_close(a, b)
    return math.abs(a - b) <= TOLERANCE * math.max(math.abs(a), math.abs(b))
end

---Returns the absolute values of the diagonal of `m`, or nil if `m` has shear.
---@return number[]?
function transform.get_axis_scales(m)
    local scales = {}
    for i = 1, 3 do
        local column = m[i]
        scales[i] = math.abs(column[i])
        if math.abs(column[i % 3 + 1]) + math.abs(column[(i + 1) % 3 + 1]) > TOLERANCE * scales[i] then
            return nil
        end
    end
    return scales
end

function transform.is_uniform(scales)
    return transform.is_close(scales[1], scales[2]) and transform.is_close(scales[1], scales[3])
end

---Returns the global frame of the transform `child` under `parent`.
---@param parent bullet3d.scene.Transform|bullet3d.scene.Frame
---@param child bullet3d.scene.Transform
---@return bullet3d.scene.Frame
function transform.compose(parent, child)
    local matrix = transform.multiply_matrices(parent.matrix, child.matrix)
    local rotation = parent.signs and transform.mirror_rotation(child.rotation, parent.signs) or child.rotation
    rotation = transform.multiply_rotations(parent.rotation, rotation)
    local inverse, stretch, signs = conjugate(rotation), { [4] = { 0, 0, 0 } }, {}
    for i = 1, 3 do
        stretch[i] = transform.rotate(inverse, matrix[i])
        signs[i] = stretch[i][i] < 0 and -1 or 1
    end
    return { matrix = matrix, rotation = rotation, position = matrix[4], stretch = stretch, signs = signs }
end

---Returns the position and rotation of `frame` relative to `reference`, ignoring the scale of both.
---@return number[] position
---@return number[] rotation
function transform.get_relative_pose(reference, frame)
    local inverse = conjugate(reference.rotation)
    return transform.rotate(inverse, add_scaled(frame.position, reference.position, -1)),
        transform.multiply_rotations(inverse, frame.rotation)
end

function transform.is_identity_pose(position, rotation)
    return dot(position, position) == 0 and dot(rotation, rotation) < 1e-24
end

return transform
