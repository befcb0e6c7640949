return {
    summary = "Defold's vectors, quaternions and matrices, in single precision.",
    guide = "defold.md",
    text = [==[
# Vectors
vector3(x?: number|vector3, y?, z?) -> vector3 -- Zero, one number for all three, a copy, or as given.
vector4(x?: number|vector4, y?, z?, w?) -> vector4 -- Zero, one number for all four, a copy, or as given.
vector(numbers?: number[]) -> vector -- An array of fixed length.
dot(a: vector3|vector4, b: vector3|vector4) -> number -- The dot product of two of one type.
cross(a: vector3, b: vector3) -> vector3 -- The cross product.
length(a: vector3|vector4|quat) -> number -- The length.
length_sqr(a: vector3|vector4|quat) -> number -- The square of the length.
normalize(a: T) -> T -- A vector or quaternion scaled to unit length. Zero gives NaN.
mul_per_elem(a: T, b: T) -> T -- The product of two vectors, component by component.
project(a: vector3, b: vector3) -> number -- The multiple of `b` that is nearest to `a`.
clamp(value: T, min: number|vector3|vector4, max: number|vector3|vector4) -> T
    A number, or each component of a vector, clamped to `min` and `max`.
lerp(t, a: T, b: T) -> T -- Linear interpolation between two numbers, vectors or quaternions. `t` is not clamped.
slerp(t, a: T, b: T) -> T -- Spherical interpolation between two unit vectors or quaternions.

# Rotations
quat(x?: number|quat, y?, z?, w?) -> quat -- The identity, a copy, or as given.
quat_axis_angle(axis: vector3, angle) -> quat -- A rotation in radians about a unit axis.
quat_rotation_x(angle) -> quat -- A rotation in radians about X.
quat_rotation_y(angle) -> quat -- A rotation in radians about Y.
quat_rotation_z(angle) -> quat -- A rotation in radians about Z.
quat_from_to(from: vector3, to: vector3) -> quat -- The shortest rotation from one unit vector to another.
quat_basis(x: vector3, y: vector3, z: vector3) -> quat -- The rotation that takes the axes to these three.
quat_matrix4(matrix: matrix4) -> quat -- The rotation of an unscaled matrix.
euler_to_quat(x: number|vector3, y?, z?) -> quat -- From degrees about X, then Z, then Y.
quat_to_euler(rotation: quat) -> x: number, y: number, z: number -- The degrees that `euler_to_quat` takes.
conj(rotation: quat) -> quat -- The conjugate, which undoes a unit rotation.
rotate(rotation: quat, vector: vector3) -> vector3 -- The vector, rotated by a unit quaternion.

# Matrices
matrix4(matrix?: matrix4) -> matrix4 -- The identity, or a copy.
matrix4_quat(rotation: quat) -> matrix4 -- The matrix of a unit rotation.
matrix4_from_quat(rotation: quat) -> matrix4 -- An older name for `matrix4_quat`.
matrix4_axis_angle(axis: vector3, angle) -> matrix4 -- A rotation in radians about a unit axis.
matrix4_rotation_x(angle) -> matrix4 -- A rotation in radians about X.
matrix4_rotation_y(angle) -> matrix4 -- A rotation in radians about Y.
matrix4_rotation_z(angle) -> matrix4 -- A rotation in radians about Z.
matrix4_translation(translation: vector3|vector4) -> matrix4 -- A translation.
matrix4_scale(x: number|vector3, y?, z?) -> matrix4 -- A scale by one number, a vector or three numbers.
matrix4_compose(translation: vector3|vector4, rotation: quat, scale: vector3) -> matrix4
    Scale, then rotation, then translation.
matrix4_look_at(eye: vector3, target: vector3, up: vector3) -> matrix4 -- From the world to a camera that faces -Z.
matrix4_perspective(fov, aspect, near, far) -> matrix4 -- A projection. `fov` is the whole vertical angle.
matrix4_frustum(left, right, bottom, top, near, far) -> matrix4 -- A perspective projection with that frustum.
matrix4_orthographic(left, right, bottom, top, near, far) -> matrix4 -- An orthographic projection.
inv(matrix: matrix4) -> matrix4 -- The inverse.
ortho_inv(matrix: matrix4) -> matrix4 -- The inverse of a rotation and a translation.

# Types
type vector3 -- Mutable, and shared by assignment. It has `+`, `-`, `==`, and `*` and `/` by a number.
    .x -- The first component.
    .y -- The second.
    .z -- The third.
type vector4 -- As `vector3`, with four components.
    .x -- The first component.
    .y -- The second.
    .z -- The third.
    .w -- The fourth.
type quat -- A rotation. `a * b` applies `b` first.
    .x -- Along the axis.
    .y -- Along the axis.
    .z -- Along the axis.
    .w -- The cosine of half the angle.
type matrix4 -- It has `*` by a matrix, a `vector4` or a number. `m00` to `m33` are its numbers, by row, then column.
    .c0: vector4 -- A copy of the first column.
    .c1: vector4 -- A copy of the second.
    .c2: vector4 -- A copy of the third.
    .c3: vector4 -- A copy of the fourth, which holds the translation.
type vector -- An array of fixed length, indexed from 1. It has `#`.
]==],
}
