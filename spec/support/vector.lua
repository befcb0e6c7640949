-- Double-precision vector math for expected values. A vector is { x, y, z } and a quaternion is { x, y, z, w }.
local vector = {}

-- Returns a + b * factor. `factor` defaults to 1.
function vector.add(a, b, factor)
    factor = factor or 1
    return { a[1] + b[1] * factor, a[2] + b[2] * factor, a[3] + b[3] * factor }
end

function vector.subtract(a, b)
    return vector.add(a, b, -1)
end

function vector.scale(v, factor)
    return { v[1] * factor, v[2] * factor, v[3] * factor }
end

function vector.dot(a, b)
    return a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
end

function vector.cross(a, b)
    return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
end

function vector.length(v)
    return math.sqrt(vector.dot(v, v))
end

function vector.normalize(v)
    return vector.scale(v, 1 / vector.length(v))
end

function vector.rotate(q, v)
    local t = vector.scale(vector.cross(q, v), 2)
    return vector.add(vector.add(v, t, q[4]), vector.cross(q, t))
end

function vector.inverse_rotate(q, v)
    return vector.rotate({ -q[1], -q[2], -q[3], q[4] }, v)
end

-- Returns the rotation by `b` and then by `a`.
function vector.multiply_quats(a, b)
    local q = vector.add(vector.add(vector.scale(b, a[4]), a, b[4]), vector.cross(a, b))
    q[4] = a[4] * b[4] - vector.dot(a, b)
    return q
end

function vector.quat_from_axis_angle(axis, angle)
    local q = vector.scale(vector.normalize(axis), math.sin(angle / 2))
    q[4] = math.cos(angle / 2)
    return q
end

return vector
