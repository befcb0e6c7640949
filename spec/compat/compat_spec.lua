local compat = require "bullet3d.compat"
local support = require "spec.support"
local format_int64, to_int64 = compat.format_int64, compat.to_int64

describe("bullet3d.compat", function()
    it("operates on all 64 bits", function()
        local a, b = to_int64 "f0f0f0f0f0f0f0f1", to_int64 "8000ffff0000ff03"
        assert.equal("8000f0f00000f001", format_int64(compat.band(a, b)))
        assert.equal("f0f0fffff0f0fff3", format_int64(compat.bor(a, b)))
        assert.equal("70f00f0ff0f00ff2", format_int64(compat.bxor(a, b)))
        assert.equal("0f0f0f0f0f0f0f0e", format_int64(compat.bnot(a)))
        assert.equal("0f0f0f0f0f0f0f10", format_int64(compat.lshift(a, 4)))
        assert.equal("0f0f0f0f0f0f0f0f", format_int64(compat.rshift(a, 4)))
    end)

    it("returns a number where a double holds the result", function()
        assert.same({ 2 ^ 40, -2, 1, -2 ^ 63 }, {
            compat.lshift(1, 40), compat.bnot(1), compat.rshift(-1, 63), compat.lshift(1, 63),
        })
    end)

    it("converts only integral numbers in the range of an integer", function()
        assert.same({ 3, -2 ^ 63 }, { compat.to_integer(3.0), compat.to_integer(-2 ^ 63) })
        for _, value in ipairs { 0.5, 2 ^ 63, math.huge, 0 / 0, "3", {} } do
            assert.is_nil(compat.to_integer(value))
            assert.is_false(compat.is_integer(value))
        end
    end)

    it("gives the specs' generator the reference output of SplitMix64", function()
        local random = support.random(0)
        assert.equal("e220a8397b1dcdaf", format_int64(random:bits()))
        assert.equal("6e789e6aa1b965f4", format_int64(random:bits()))
    end)
end)
