local compat = require "bullet3d.compat"
local vmath = require("bullet3d").vmath
local support = require "spec.support"
local assert_near, assert_raises = support.assert_near, support.assert_raises
local vector3, vector4, quat, matrix4 = vmath.vector3, vmath.vector4, vmath.quat, vmath.matrix4

local X, Y, Z = vector3(1, 0, 0), vector3(0, 1, 0), vector3(0, 0, 1)
local RIGHT_ANGLE, SQRT_HALF = math.pi / 2, math.sqrt(0.5)

-- Calls `check(rotation, direction)` on many seeded pairs.
local function for_random_rotations(check)
    local random = support.random(5)
    for _ = 1, 200 do
        check(quat(compat.unpack(random:rotation())), vector3(compat.unpack(random:direction())))
    end
end

local function transform_point(matrix, x, y, z)
    local v = matrix * vector4(x, y, z, 1)
    return { v.x / v.w, v.y / v.w, v.z / v.w }
end

describe("vmath on vectors", function()
    it("takes dot and cross products", function()
        assert.equal(32, vmath.dot(vector3(1, 2, 3), vector3(4, 5, 6)))
        assert.equal(70, vmath.dot(vector4(1, 2, 3, 4), vector4(5, 6, 7, 8)))
        assert.equal(vector3(-3, 6, -3), vmath.cross(vector3(1, 2, 3), vector3(4, 5, 6)))
        assert_raises({ "#2", "vmath.dot" }, vmath.dot, X, vector4())
        assert_raises("got vmath.quat", vmath.dot, quat(), quat())
        assert_raises("got vmath.vector4", vmath.cross, vector4(), vector4())
    end)

    it("measures and normalises", function()
        for value, size in pairs { [vector3(2, 3, 6)] = 7, [vector4(1, 2, 2, 4)] = 5, [quat(2, 4, 5, 6)] = 9 } do
            assert.equal(size, vmath.length(value))
            assert.equal(size * size, vmath.length_sqr(value))
            assert_near(value.z / size, vmath.normalize(value).z)
            assert_near(1, vmath.length(vmath.normalize(value)))
        end
        local undefined = vmath.normalize(vector3())
        assert.is_true(undefined.x ~= undefined.x)
    end)

    it("multiplies by element and projects", function()
        assert.equal(vector3(4, 10, 18), vmath.mul_per_elem(vector3(1, 2, 3), vector3(4, 5, 6)))
        assert.equal(vector4(2, 4, 6, 8), vmath.mul_per_elem(vector4(1, 2, 3, 4), vector4(2)))
        assert.equal(0.5, vmath.project(vector3(1, 1, 0), vector3(2, 0, 0)))
        assert_raises("greater than zero", vmath.project, X, vector3())
    end)

    it("clamps to numbers or vectors", function()
        assert.same({ 1, 1.5, 2 }, { vmath.clamp(0, 1, 2), vmath.clamp(1.5, 1, 2), vmath.clamp(9, 1, 2) })
        assert.equal(vector3(0, 2, 3), vmath.clamp(vector3(-1, 2, 9), 0, vector3(1, 5, 3)))
        assert.equal(vector4(1, 2, 3, 3), vmath.clamp(vector4(0, 0, 9, 9), vector4(1, 2, 0, 0), 3))
        assert_raises("number expected", vmath.clamp, 1, X, 2)
        assert_raises("vmath.vector3 expected", vmath.clamp, X, vector4(), 2)
    end)

    it("interpolates along a line, and past its ends", function()
        assert.equal(25, vmath.lerp(1.5, 10, 20))
        assert.equal(vector3(0.75, 0.25, 0), vmath.lerp(0.25, X, Y))
        assert.equal(vector4(-1), vmath.lerp(-1, vector4(1), vector4(3)))
        assert.equal(quat(0.5, 0, 0, 0.5), vmath.lerp(0.5, quat(), quat(1, 0, 0, 0)))
        assert_raises("#3", vmath.lerp, 0.5, X, 1)
    end)

    it("interpolates along an arc", function()
        assert_near({ math.sqrt(0.75), 0.5, 0 }, vmath.slerp(1 / 3, X, Y))
        assert_near({ -1, 0, 0 }, vmath.slerp(2, X, Y))
        assert_near({ SQRT_HALF, 0, 0, SQRT_HALF }, vmath.slerp(0.5, vector4(1, 0, 0, 0), vector4(0, 0, 0, 1)))
        assert_near(X, vmath.slerp(0.3, X, X))
        local halfway = vmath.slerp(0.5, X, -X)
        assert_near({ 0, 1 }, { halfway.x, vmath.length(halfway) })
    end)
end)

describe("vmath on rotations", function()
    it("rotates right-handedly about each axis", function()
        assert_near(Z, vmath.rotate(vmath.quat_rotation_x(RIGHT_ANGLE), Y))
        assert_near(X, vmath.rotate(vmath.quat_rotation_y(RIGHT_ANGLE), Z))
        assert_near(Y, vmath.rotate(vmath.quat_rotation_z(RIGHT_ANGLE), X))
        assert_near(Y, vmath.rotate(vmath.quat_axis_angle(vmath.normalize(vector3(1)), 2 * math.pi / 3), X))
        assert_near({ 2, 0, 0, 0 }, vmath.quat_axis_angle(X * 2, math.pi))
    end)

    it("conjugates", function()
        assert.equal(quat(-1, -2, -3, 4), vmath.conj(quat(1, 2, 3, 4)))
    end)

    it("interpolates along the shortest arc", function()
        local far_sign = vmath.quat_rotation_z(1 + 2 * math.pi)
        assert_near(vmath.quat_rotation_z(0.25), vmath.slerp(0.25, quat(), far_sign))
        assert_near(quat(), vmath.slerp(0.5, quat(), quat(0, 0, 0, -1)))
    end)

    it("finds the shortest rotation between directions, opposite ones too", function()
        assert_near(vmath.quat_rotation_z(RIGHT_ANGLE), vmath.quat_from_to(X, Y))
        for_random_rotations(function(q, v)
            for _, target in ipairs { vmath.rotate(q, v), v, -v } do
                assert_near(target, vmath.rotate(vmath.quat_from_to(v, target), v))
            end
        end)
    end)

    it("reads a rotation from a basis or a matrix", function()
        for_random_rotations(function(q)
            assert_near(q, vmath.quat_basis(vmath.rotate(q, X), vmath.rotate(q, Y), vmath.rotate(q, Z)))
            assert_near(q, vmath.quat_matrix4(vmath.matrix4_quat(q)))
        end)
        assert_near({ 0, 0, 0, math.sqrt(7) / 2 }, vmath.quat_matrix4(vmath.matrix4_scale(2)))
    end)

    it("takes Euler angles in degrees, in the order Y, Z, X", function()
        assert_near({ 0.2706, 0.2706, 0.6533, 0.6533 }, vmath.euler_to_quat(0, 45, 90), 1e-4)
        local expected = vmath.quat_rotation_y(math.rad(20)) * vmath.quat_rotation_z(math.rad(30))
            * vmath.quat_rotation_x(math.rad(10))
        assert_near(expected, vmath.euler_to_quat(vector3(10, 20, 30)))
        assert_near({ 10, 20, 30 }, { vmath.quat_to_euler(expected) }, 1e-4)
    end)

    it("snaps Euler angles near the poles", function()
        assert_near({ 0, 45, 90 }, { vmath.quat_to_euler(vmath.euler_to_quat(0, 45, 89)) }, 1e-3)
        assert_near({ 0, -120, -90 }, { vmath.quat_to_euler(vmath.euler_to_quat(0, -120, -90)) }, 1e-3)
        assert_near(88, select(3, vmath.quat_to_euler(vmath.euler_to_quat(0, 45, 88))), 1e-2)
    end)
end)

describe("vmath on matrices", function()
    it("rotates as the quat does", function()
        for_random_rotations(function(q, v)
            assert_near(vmath.rotate(q, v), transform_point(vmath.matrix4_quat(q), v.x, v.y, v.z))
            assert.equal(vmath.matrix4_quat(q), vmath.matrix4_from_quat(q))
        end)
        assert_near(Z, transform_point(vmath.matrix4_rotation_x(RIGHT_ANGLE), 0, 1, 0))
        assert_near(X, transform_point(vmath.matrix4_rotation_y(RIGHT_ANGLE), 0, 0, 1))
        assert_near(Y, transform_point(vmath.matrix4_rotation_z(RIGHT_ANGLE), 1, 0, 0))
        assert_near(Y, transform_point(vmath.matrix4_axis_angle(vmath.normalize(vector3(1)), 2 * math.pi / 3), 1, 0, 0))
    end)

    it("translates, scales and composes", function()
        assert_near({ 2, 3, 4 }, transform_point(vmath.matrix4_translation(vector4(1, 2, 3, 9)), 1, 1, 1))
        assert_near({ 2, 2, 2 }, transform_point(vmath.matrix4_scale(2), 1, 1, 1))
        assert_near({ 2, 3, 4 }, transform_point(vmath.matrix4_scale(2, 3, 4), 1, 1, 1))
        assert_near({ 2, 3, 4 }, transform_point(vmath.matrix4_scale(vector3(2, 3, 4)), 1, 1, 1))
        local composed = vmath.matrix4_compose(vector3(10, 20, 30), vmath.quat_rotation_z(RIGHT_ANGLE),
            vector3(2, 3, 4))
        assert_near({ 7, 22, 34 }, transform_point(composed, 1, 1, 1))
        assert_raises("#3", vmath.matrix4_scale, 1, 2)
    end)

    it("looks down -Z", function()
        local view = vmath.matrix4_look_at(vector3(5, 1, 0), vector3(0, 1, 0), Y)
        assert_near({ 0, 0, -5 }, transform_point(view, 0, 1, 0))
        assert_near({ 1, 2, 0 }, transform_point(view, 5, 3, -1))
        assert_near({ 0, 0, -1 }, transform_point(vmath.matrix4_look_at(Y, vector3(), Y), 0, 0, 0))
    end)

    it("projects the view volume onto the cube from -1 to 1", function()
        local perspective = vmath.matrix4_perspective(RIGHT_ANGLE, 2, 1, 10)
        assert_near({ -1, -1, -1 }, transform_point(perspective, -2, -1, -1))
        assert_near({ 1, 1, 1 }, transform_point(perspective, 20, 10, -10))
        local frustum = vmath.matrix4_frustum(-1, 3, -2, 4, 2, 20)
        assert_near({ -1, -1, -1 }, transform_point(frustum, -1, -2, -2))
        assert_near({ 1, 1, 1 }, transform_point(frustum, 30, 40, -20))
        local orthographic = vmath.matrix4_orthographic(-1, 3, -2, 4, 2, 20)
        assert_near({ -1, -1, -1 }, transform_point(orthographic, -1, -2, -2))
        assert_near({ 1, 1, 1 }, transform_point(orthographic, 3, 4, -20))
        assert_near(0.5, vmath.matrix4_perspective(RIGHT_ANGLE, 2, 0, 10).m00)
    end)

    it("inverts", function()
        for_random_rotations(function(q, v)
            local rigid = vmath.matrix4_compose(v, q, vector3(1))
            assert_near(matrix4(), vmath.ortho_inv(rigid) * rigid)
            local general = vmath.matrix4_frustum(-1, 3, -2, 4, 2, 20) * rigid
            assert_near(matrix4(), vmath.inv(general) * general, 1e-4)
        end)
        assert.is_false(math.abs(vmath.inv(vmath.matrix4_scale(0)).m00) < math.huge)
    end)
end)
