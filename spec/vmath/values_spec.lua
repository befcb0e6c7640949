local compat = require "bullet3d.compat"
local vmath = require("bullet3d").vmath
local support = require "spec.support"
local assert_near, assert_raises, get_components = support.assert_near, support.assert_raises, support.get_components
local vector3, vector4, quat, matrix4 = vmath.vector3, vmath.vector4, vmath.quat, vmath.matrix4

local NAN = 0 / 0

local function round_to_float32(number)
    return (compat.string_unpack("f", compat.string_pack("f", number)))
end

describe("vmath constructors", function()
    it("create vectors from nothing, one number, a vector or components", function()
        assert.same({ 0, 0, 0 }, get_components(vector3()))
        assert.same({ 2, 2, 2 }, get_components(vector3(2)))
        assert.same({ 1, 2, 3 }, get_components(vector3(vector3(1, 2, 3))))
        assert.same({ 0, 0, 0, 0 }, get_components(vector4()))
        assert.same({ 2, 2, 2, 2 }, get_components(vector4(2)))
        assert.same({ 1, 2, 3, 4 }, get_components(vector4(vector4(1, 2, 3, 4))))
    end)

    it("create the identity, and do not normalise a quat", function()
        assert.same({ 0, 0, 0, 1 }, get_components(quat()))
        assert.same({ 1, 2, 3, 4 }, get_components(quat(quat(1, 2, 3, 4))))
        assert.same({ 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 }, get_components(matrix4()))
    end)

    it("copy, where assignment shares", function()
        for construct, field in pairs { [vector3] = "x", [vector4] = "y", [quat] = "z", [matrix4] = "m12" } do
            local original = construct()
            local shared, copy = original, construct(original)
            original[field] = 7
            assert.same({ "userdata", 7, 0 }, { type(copy), shared[field], copy[field] })
        end
    end)

    it("reject other forms, naming the function and the argument", function()
        assert_raises("bad argument #3 to 'vmath.vector3' (number expected, got no value)", vector3, 1, 2)
        assert_raises("got nil", vector3, nil)
        assert_raises("vmath.vector3 expected, got vmath.vector4", vector3, vector4())
        assert_raises("#4", vector4, 1, 2, 3)
        assert_raises("vmath.quat expected, got number", quat, 1)
        assert_raises("vmath.matrix4 expected", matrix4, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)
    end)

    it("store float32", function()
        assert.equal(round_to_float32(0.1), vector3(0.1).x)
        assert.equal(math.huge, vector3(1e100).y)
        assert.equal(2 ^ 24, (vector3(2 ^ 24) + vector3(1)).z)
    end)
end)

describe("vmath fields", function()
    it("are written and read one by one", function()
        for _, value in ipairs { vector4(), quat() } do
            value.x, value.y, value.z, value.w = 1, 2, 3, 4
            assert.same({ 1, 2, 3, 4 }, get_components(value))
        end
    end)

    it("name a matrix's row and then its column", function()
        local m = matrix4()
        m.c3 = vector4(1, 2, 3, 4)
        m.m10 = 5
        assert.same({ 1, 2, 3, 4 }, { m.m03, m.m13, m.m23, m.m33 })
        assert.equal(vector4(1, 5, 0, 0), m.c0)
        m.c0.x = 9
        assert.equal(1, m.m00)
    end)

    it("must be spelled in full", function()
        for _, value in ipairs { vector3(), vector4(), quat(), matrix4() } do
            for _, key in ipairs { "xyz", "x\0", "", "v", "{", "m04", "m000", "c4", "m0", 1, true, {} } do
                assert_raises("only has fields", function() return value[key] end)
                assert_raises("only has fields", function() value[key] = 1 end)
            end
        end
        assert_raises("only has fields x, y and z, not 'w'", function() return vector3().w end)
    end)

    it("take numbers only", function()
        local v, m = vector3(1), matrix4()
        assert_raises("number expected, got string", function() v.x = "2" end)
        assert_raises("number expected, got nil", function() m.m00 = nil end)
        assert_raises("vmath.vector4 expected", function() m.c0 = v end)
        assert.same({ 1, 1 }, { v.x, m.m00 })
    end)
end)

describe("vmath operators", function()
    it("add, subtract, negate and scale vectors", function()
        for _, construct in ipairs { vector3, vector4 } do
            local a, b = construct(1, 2, 3, 4), construct(10, 30, 50, 70)
            assert.equal(construct(11, 32, 53, 74), a + b)
            assert.equal(construct(9, 28, 47, 66), b - a)
            assert.equal(construct(-1, -2, -3, -4), -a)
            assert.equal(construct(2, 4, 6, 8), a * 2)
            assert.equal(construct(2, 4, 6, 8), 2 * a)
            assert.equal(construct(1, 3, 5, 7), b / 10)
            assert.equal(construct(1, 2, 3, 4), a)
        end
    end)

    it("multiply quats by Hamilton's rule", function()
        assert.equal(quat(0, 0, 1, 0), quat(1, 0, 0, 0) * quat(0, 1, 0, 0))
        assert.equal(quat(24, 48, 48, -6), quat(1, 2, 3, 4) * quat(5, 6, 7, 8))
    end)

    it("multiply a matrix by a matrix, a column or a number", function()
        local move, grow = vmath.matrix4_translation(vector3(1, 2, 3)), vmath.matrix4_scale(2)
        assert_near({ 3, 4, 5, 1 }, move * grow * vector4(1))
        assert_near({ 4, 6, 8, 1 }, grow * move * vector4(1))
        assert.equal(vector4(3, 6, 9, 3), (move * 3).c3)
        assert.equal(move * 3, 3 * move)
    end)

    it("reject every other combination", function()
        local v, w, q, m = vector3(1), vector4(1), quat(), matrix4()
        for _, pair in ipairs { { v, v }, { q, v }, { m, v }, { w, m }, { q, 2 }, { 2, q }, { v, "2" } } do
            assert_raises("expected", function() return pair[1] * pair[2] end)
        end
        for _, pair in ipairs { { v, 1 }, { 1, v }, { v, w }, { w, q } } do
            assert_raises("expected", function() return pair[1] + pair[2] end)
        end
        assert_raises("expected", function() return 1 / v end)
        assert_raises("arithmetic", function() return q + q end)
    end)

    it("compare exactly, and only within a type", function()
        assert.is_true(vector3(1, 2, 3) == vector3(1, 2, 3))
        assert.is_false(vector3(1, 2, 3) == vector3(1, 2, 3.000001))
        assert.is_false(vector4(0, 0, 0, 1) == quat())
        assert.is_false(quat() == quat(0, 0, 0, -1))
        assert.is_false(matrix4() == matrix4() * 2)
        assert.is_false(io.stdout == vector3())
    end)
end)

describe("NaN in a vmath value", function()
    it("is stored and read back, but rejected as an operand", function()
        local v, q, m = vector3(0, NAN, 0), quat(), matrix4()
        q.w, m.m33 = NAN, NAN
        assert.is_true(v.y ~= v.y and (-v).y ~= (-v).y)
        assert_raises("not numbers", vmath.length, v)
        assert_raises("not numbers", function() return vector3() + v end)
        assert_raises("not numbers", function() return 2 * v end)
        assert_raises("not numbers", function() return quat() * q end)
        assert_raises("not numbers", function() return m * vector4() end)
        assert.equal(math.huge, vmath.length(vector3(math.huge)))
    end)
end)

describe("the string form of a vmath value", function()
    it("matches its constructor, with a matrix row by row", function()
        assert.equal("vmath.vector3(1, 2.5, -0)", tostring(vector3(1, 2.5, -0.0)))
        assert.equal("vmath.vector4(0.10000000149012, 0, 0, 0)", tostring(vector4(0.1, 0, 0, 0)))
        assert.equal("vmath.quat(0, 0, 0, 1)", tostring(quat()))
        assert.equal("vmath.matrix4(1, 0, 0, 5, 0, 1, 0, 6, 0, 0, 1, 7, 0, 0, 0, 1)",
            tostring(vmath.matrix4_translation(vector3(5, 6, 7))))
    end)

    it("is appended to a string, but not put before one", function()
        for _, value in ipairs { vector3(), vector4(), quat(), matrix4() } do
            assert.equal("at " .. tostring(value), "at " .. value)
            assert_raises("string expected", function() return value .. "!" end)
        end
    end)
end)

describe("vmath.vector", function()
    it("is a float array of fixed length that compares by identity", function()
        local v = vmath.vector { 0.1, {}, 3 }
        v[3] = 4
        assert.same({ 3, round_to_float32(0.1), 0, 4 }, { #v, v[1], v[2], v[3] })
        assert.equal("vmath.vector (size: 3)", tostring(v))
        assert.equal(0, #vmath.vector())
        assert.is_false(vmath.vector { 1 } == vmath.vector { 1 })
    end)

    it("rejects an index outside it", function()
        local v = vmath.vector { 1, 2 }
        for _, index in ipairs { 0, 3, 1.5, "x", compat.lshift(1, 63) } do
            assert_raises("between 1 and 2", function() return v[index] end)
            assert_raises("between 1 and 2", function() v[index] = 1 end)
        end
        assert_raises("table expected", vmath.vector, 3)
    end)
end)

describe("vmath metatables", function()
    local values = { vector3(), vector4(), quat(), matrix4(), vmath.vector { 1 } }

    it("are hidden", function()
        for _, value in ipairs(values) do
            assert.is_string(getmetatable(value))
        end
    end)

    it("reject values of other types when reached by the debug library", function()
        for _, value in ipairs(values) do
            for name, method in pairs(debug.getmetatable(value)) do
                if type(method) == "function" and name ~= "__eq" then
                    assert_raises("bad argument", method)
                    for _, invalid_value in ipairs { 1, "twelve bytes", {}, vmath.matrix4_scale } do
                        assert_raises("bad argument", method, invalid_value, "x", 1)
                    end
                end
            end
        end
    end)
end)
