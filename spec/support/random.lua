-- A seeded generator (SplitMix64) with its own state. It produces the same sequence on every Lua version.
local compat = require "bullet3d.compat"
local bxor, rshift, to_int64 = compat.bxor, compat.rshift, compat.to_int64

local INCREMENT = to_int64 "9e3779b97f4a7c15"
local FIRST_MULTIPLIER, SECOND_MULTIPLIER = to_int64 "bf58476d1ce4e5b9", to_int64 "94d049bb133111eb"

local Random = {}
Random.__index = Random

-- 64 random bits.
function Random:bits()
    self.state = self.state + INCREMENT
    local z = self.state
    z = bxor(z, rshift(z, 30)) * FIRST_MULTIPLIER
    z = bxor(z, rshift(z, 27)) * SECOND_MULTIPLIER
    return bxor(z, rshift(z, 31))
end

-- Uniform in [low, high), by default [0, 1).
function Random:number(low, high)
    low, high = low or 0, high or 1
    return low + (high - low) * rshift(self:bits(), 11) * 2.0 ^ -53
end

-- Uniform in [low, high] or, with one argument, from 1 to that argument.
function Random:integer(low, high)
    if not high then
        low, high = 1, low
    end
    return low + tonumber(to_int64(rshift(self:bits(), 1)) % (high - low + 1))
end

function Random:chance(probability)
    return self:number() < probability
end

function Random:pick(list)
    return list[self:integer(#list)]
end

-- { x, y, z }, each in [low, high), by default [-1, 1).
function Random:vector(low, high)
    low, high = low or -1, high or 1
    return { self:number(low, high), self:number(low, high), self:number(low, high) }
end

-- A uniformly distributed point on the unit sphere, by rejection sampling.
local function sample_unit_sphere(random, dimension_count)
    while true do
        local point, squared_length = {}, 0
        for i = 1, dimension_count do
            point[i] = random:number(-1, 1)
            squared_length = squared_length + point[i] ^ 2
        end
        if squared_length > 1e-4 and squared_length <= 1 then
            for i = 1, dimension_count do
                point[i] = point[i] / math.sqrt(squared_length)
            end
            return point
        end
    end
end

-- A unit vector, { x, y, z }.
function Random:direction()
    return sample_unit_sphere(self, 3)
end

-- A unit quaternion, { x, y, z, w }.
function Random:rotation()
    return sample_unit_sphere(self, 4)
end

return function(seed)
    return setmetatable({ state = to_int64(seed or 1) }, Random)
end
