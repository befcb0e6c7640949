local bullet3d = require "bullet3d"
local fixtures = require "spec.contacts.fixtures"
local support = require "spec.support"

local assert_near, vmath = support.assert_near, bullet3d.vmath

-- A floor at y = 0 that covers x and z from -4 to 4.
local function create_floor(world, kind, cell_count)
    return world:create_object {
        type = "static", position = { -4, 0, -4 }, scale = { 8 / cell_count, 1, 8 / cell_count },
        shape = fixtures["make_" .. kind](cell_count),
    }
end

for _, kind in ipairs { "mesh", "heightfield" } do
    describe("a rotation against a " .. kind, function()
        for _, cell_count in ipairs { 2, 90 } do
            it(("of %d triangles is exact in a cast"):format(2 * cell_count ^ 2), function()
                local world = bullet3d.world.create()
                create_floor(world, kind, cell_count)
                for _, height in ipairs { 0.3, 1, 1.9 } do
                    -- The lower edge of the plank's end is at height - 2 sin(angle) - 0.05 cos(angle).
                    local angle = math.asin(height / math.sqrt(4 + 0.05 ^ 2)) - math.atan(0.05 / 2)
                    local hit = world:cast_shape_closest({
                        type = "box", dimensions = { 4, 0.1, 1 }, position = { 0.1, height, 0.2 },
                        target_rotation = vmath.quat_rotation_z(3),
                    }, { 0.5, 0, 0.3 })
                    assert_near(angle / 3, hit.fraction, 1e-4)
                    assert_near({ 0, 1, 0 }, hit.normal, 1e-4)
                end
            end)

            it(("of %d triangles stops a fast body"):format(2 * cell_count ^ 2), function()
                local world = bullet3d.world.create { gravity = { 0, 0, 0 } }
                create_floor(world, kind, cell_count)
                for _, case in ipairs {
                    { { type = "box", dimensions = { 0.1, 0.1, 3 } }, { 90, 0, 0 } },
                    { { type = "capsule", radius = 0.05, height = 3, rotation = vmath.quat_rotation_z(math.pi / 2) },
                        { 0, 20, -100 } },
                } do
                    local body = world:create_object { position = { 0, 0.7, 0 }, shapes = { case[1] },
                        angular_velocity = case[2] }
                    support.step_world(world, 10, function() assert.is_true(body:compute_aabb().lower.y > -0.05) end)
                    body:destroy()
                end
            end)
        end
    end)
end

describe("a shape cast that hits along a line or an area", function()
    for _, shape in ipairs {
        { type = "capsule", radius = 0.5, height = 2 }, { type = "box", dimensions = { 1, 2, 1 } },
        { type = "cylinder", radius = 0.5, height = 2 },
    } do
        it("reports the middle of it for a " .. shape.type, function()
            local world = bullet3d.world.create()
            fixtures.create_static(world, { type = "box", dimensions = { 2, 8, 8 } }, { 5, 0, 0 })
            shape.position = { 0, 1, 0.3 }
            assert_near({ 4, 1, 0.3 }, world:cast_shape_closest(shape, { 10, 0, 0 }).point)
            -- Only the part from y = 3.5 to 4 touches.
            shape.position = { 0, 4.5, 0.3 }
            assert_near({ 4, 3.75, 0.3 }, world:cast_shape_closest(shape, { 10, 0, 0 }).point)
        end)
    end
end)
