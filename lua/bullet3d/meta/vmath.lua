---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---Defold's vectors, quaternions and matrices, in single precision.
---@class bullet3d.vmath
local functions = {}

---Zero, one number for all three, a copy, or as given.
---@param x? number|vmath.vector3
---@param y? number
---@param z? number
---@return vmath.vector3
function functions.vector3(x, y, z) end

---Zero, one number for all four, a copy, or as given.
---@param x? number|vmath.vector4
---@param y? number
---@param z? number
---@param w? number
---@return vmath.vector4
function functions.vector4(x, y, z, w) end

---An array of fixed length.
---@param numbers? number[]
---@return vmath.vector
function functions.vector(numbers) end

---The dot product of two of one type.
---@param a vmath.vector3|vmath.vector4
---@param b vmath.vector3|vmath.vector4
---@return number
function functions.dot(a, b) end

---The cross product.
---@param a vmath.vector3
---@param b vmath.vector3
---@return vmath.vector3
function functions.cross(a, b) end

---The length.
---@param a vmath.vector3|vmath.vector4|vmath.quat
---@return number
function functions.length(a) end

---The square of the length.
---@param a vmath.vector3|vmath.vector4|vmath.quat
---@return number
function functions.length_sqr(a) end

---A vector or quaternion scaled to unit length. Zero gives NaN.
---@generic T
---@param a T
---@return T
function functions.normalize(a) end

---The product of two vectors, component by component.
---@generic T
---@param a T
---@param b T
---@return T
function functions.mul_per_elem(a, b) end

---The multiple of `b` that is nearest to `a`.
---@param a vmath.vector3
---@param b vmath.vector3
---@return number
function functions.project(a, b) end

---A number, or each component of a vector, clamped to `min` and `max`.
---@generic T
---@param value T
---@param min number|vmath.vector3|vmath.vector4
---@param max number|vmath.vector3|vmath.vector4
---@return T
function functions.clamp(value, min, max) end

---Linear interpolation between two numbers, vectors or quaternions. `t` is not clamped.
---@generic T
---@param t number
---@param a T
---@param b T
---@return T
function functions.lerp(t, a, b) end

---Spherical interpolation between two unit vectors or quaternions.
---@generic T
---@param t number
---@param a T
---@param b T
---@return T
function functions.slerp(t, a, b) end

---The identity, a copy, or as given.
---@param x? number|vmath.quat
---@param y? number
---@param z? number
---@param w? number
---@return vmath.quat
function functions.quat(x, y, z, w) end

---A rotation in radians about a unit axis.
---@param axis vmath.vector3
---@param angle number
---@return vmath.quat
function functions.quat_axis_angle(axis, angle) end

---A rotation in radians about X.
---@param angle number
---@return vmath.quat
function functions.quat_rotation_x(angle) end

---A rotation in radians about Y.
---@param angle number
---@return vmath.quat
function functions.quat_rotation_y(angle) end

---A rotation in radians about Z.
---@param angle number
---@return vmath.quat
function functions.quat_rotation_z(angle) end

---The shortest rotation from one unit vector to another.
---@param from vmath.vector3
---@param to vmath.vector3
---@return vmath.quat
function functions.quat_from_to(from, to) end

---The rotation that takes the axes to these three.
---@param x vmath.vector3
---@param y vmath.vector3
---@param z vmath.vector3
---@return vmath.quat
function functions.quat_basis(x, y, z) end

---The rotation of an unscaled matrix.
---@param matrix vmath.matrix4
---@return vmath.quat
function functions.quat_matrix4(matrix) end

---From degrees about X, then Z, then Y.
---@param x number|vmath.vector3
---@param y? number
---@param z? number
---@return vmath.quat
function functions.euler_to_quat(x, y, z) end

---The degrees that `euler_to_quat` takes.
---@param rotation vmath.quat
---@return number x
---@return number y
---@return number z
function functions.quat_to_euler(rotation) end

---The conjugate, which undoes a unit rotation.
---@param rotation vmath.quat
---@return vmath.quat
function functions.conj(rotation) end

---The vector, rotated by a unit quaternion.
---@param rotation vmath.quat
---@param vector vmath.vector3
---@return vmath.vector3
function functions.rotate(rotation, vector) end

---The identity, or a copy.
---@param matrix? vmath.matrix4
---@return vmath.matrix4
function functions.matrix4(matrix) end

---The matrix of a unit rotation.
---@param rotation vmath.quat
---@return vmath.matrix4
function functions.matrix4_quat(rotation) end

---An older name for `matrix4_quat`.
---@param rotation vmath.quat
---@return vmath.matrix4
function functions.matrix4_from_quat(rotation) end

---A rotation in radians about a unit axis.
---@param axis vmath.vector3
---@param angle number
---@return vmath.matrix4
function functions.matrix4_axis_angle(axis, angle) end

---A rotation in radians about X.
---@param angle number
---@return vmath.matrix4
function functions.matrix4_rotation_x(angle) end

---A rotation in radians about Y.
---@param angle number
---@return vmath.matrix4
function functions.matrix4_rotation_y(angle) end

---A rotation in radians about Z.
---@param angle number
---@return vmath.matrix4
function functions.matrix4_rotation_z(angle) end

---A translation.
---@param translation vmath.vector3|vmath.vector4
---@return vmath.matrix4
function functions.matrix4_translation(translation) end

---A scale by one number, a vector or three numbers.
---@param x number|vmath.vector3
---@param y? number
---@param z? number
---@return vmath.matrix4
function functions.matrix4_scale(x, y, z) end

---Scale, then rotation, then translation.
---@param translation vmath.vector3|vmath.vector4
---@param rotation vmath.quat
---@param scale vmath.vector3
---@return vmath.matrix4
function functions.matrix4_compose(translation, rotation, scale) end

---From the world to a camera that faces -Z.
---@param eye vmath.vector3
---@param target vmath.vector3
---@param up vmath.vector3
---@return vmath.matrix4
function functions.matrix4_look_at(eye, target, up) end

---A projection. `fov` is the whole vertical angle.
---@param fov number
---@param aspect number
---@param near number
---@param far number
---@return vmath.matrix4
function functions.matrix4_perspective(fov, aspect, near, far) end

---A perspective projection with that frustum.
---@param left number
---@param right number
---@param bottom number
---@param top number
---@param near number
---@param far number
---@return vmath.matrix4
function functions.matrix4_frustum(left, right, bottom, top, near, far) end

---An orthographic projection.
---@param left number
---@param right number
---@param bottom number
---@param top number
---@param near number
---@param far number
---@return vmath.matrix4
function functions.matrix4_orthographic(left, right, bottom, top, near, far) end

---The inverse.
---@param matrix vmath.matrix4
---@return vmath.matrix4
function functions.inv(matrix) end

---The inverse of a rotation and a translation.
---@param matrix vmath.matrix4
---@return vmath.matrix4
function functions.ortho_inv(matrix) end

return functions
