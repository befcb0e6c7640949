-- Dynamic bodies with `collider = "mesh"`, and thin hulls.
local bullet3d = require "bullet3d"
local fixtures = require "spec.contacts.fixtures"
local support = require "spec.support"

local assert_near, simulate = support.assert_near, support.simulate

-- One mesh of closed boxes, each given by its centre and its dimensions, times `scale`.
local function make_box_mesh(boxes, scale)
    local centers = {}
    for i = 1, #boxes do
        centers[i] = { 0, 0, 0 }
    end
    local mesh = fixtures.make_cube_mesh(centers)
    for i, vertex in ipairs(mesh.vertices) do
        local box = boxes[math.ceil(i / 8)]
        for axis = 1, 3 do
            vertex[axis] = scale * (box[axis] + vertex[axis] * box[axis + 3])
        end
    end
    mesh.collider = "mesh"
    return mesh
end

-- A table that stands on y = 0. Its top reaches from y = 0.46 to 0.5.
local TABLE = { { 0, 0.48, 0, 0.6, 0.04, 0.5 } }
for i = 0, 3 do
    TABLE[i + 2] = { (i % 2 - 0.5) * 0.5, 0.23, (math.floor(i / 2) - 0.5) * 0.4, 0.05, 0.46, 0.05 }
end

for _, floor in ipairs(fixtures.floors) do
    describe("a table mesh on a " .. floor[1], function()
        it("rests on the surface after a fall, at any rotation and size", function()
            local random = support.random(2)
            for trial = 1, 9 do
                local world = bullet3d.world.create()
                floor[2](world)
                local body = world:create_object {
                    position = { 4.2, random:number(1.5, 3), 4.3 }, rotation = random:rotation(),
                    shape = make_box_mesh(TABLE, 2 ^ (trial % 3 - 1)),
                }
                simulate(world, 4)
                assert_near(0, body:compute_aabb().lower.y, 0.005)
            end
        end)

        if floor[1] ~= "cylinder" then
            it("rises from a start with one edge of its top wholly below the surface", function()
                for _, depth in ipairs { 0.02, 0.041, 0.1 } do
                    local world = bullet3d.world.create()
                    floor[2](world)
                    local body = world:create_object {
                        position = { 4.2, 1, 4.3 }, rotation = bullet3d.vmath.quat_rotation_x(math.pi - 0.2),
                        shape = make_box_mesh(TABLE, 1),
                    }
                    body:set_position { 4.2, 1 - body:compute_aabb().lower.y - depth, 4.3 }
                    simulate(world, 3)
                    assert_near(0, body:compute_aabb().lower.y, 0.005, "depth " .. depth)
                end
            end)
        end
    end)
end

describe("dynamic meshes", function()
    it("stand in a stack where they touch only by crossing edges", function()
        local world, top = bullet3d.world.create(), nil
        fixtures.create_static(world, fixtures.make_mesh(8))
        for level = 1, 4 do
            top = world:create_object {
                position = { 4.1, 0.21 * level - 0.1, 4.2 },
                rotation = bullet3d.vmath.quat_rotation_y(level * math.pi / 4),
                shape = make_box_mesh({ { 0, 0, 0, 1, 0.2, 1 } }, 1),
            }
        end
        simulate(world, 3)
        assert_near({ 4.1, 0.7, 4.2 }, top:get_position(), 0.005)
    end)

    it("do not pass into each other in a heap", function()
        local world, random, bodies = bullet3d.world.create(), support.random(3), {}
        fixtures.create_static(world, fixtures.make_heightfield(8,
            function(x, z) return 0.4 * (math.abs(x - 4) + math.abs(z - 4)) end))
        for i = 1, 8 do
            bodies[i] = world:create_object {
                position = { 4 + (i % 2 - 0.5) * 0.3, 0.2 + 0.5 * i, 4 }, rotation = random:rotation(),
                shape = make_box_mesh(TABLE, 0.4),
            }
        end
        simulate(world, 4)
        for i, body in ipairs(bodies) do
            assert.is_true(body:get_position().y > 0)
            for j = 1, i - 1 do
                assert.is_true(body:get_shape(1):get_distance(bodies[j]:get_shape(1)) > -0.002)
            end
        end
    end)
end)

describe("thin hulls that fall flat onto each other", function()
    for _, case in ipairs { { 3, 0.02 }, { 4, 0.01 }, { 6, 0.02 }, { 6, 0.005 }, { 20, 0.01 } } do
        local side_count, thickness = case[1], case[2]
        it(("stack without overlap, with %d sides and a thickness of %g"):format(side_count, thickness), function()
            local world, vertices, top = bullet3d.world.create(), {}, nil
            fixtures.create_static(world, { type = "plane" })
            for i = 1, 2 * side_count do
                local angle = 2 * math.pi * i / side_count
                vertices[i] = { 0.3 * math.cos(angle), i <= side_count and 0 or thickness, 0.3 * math.sin(angle) }
            end
            for level = 1, 10 do
                top = world:create_object {
                    position = { 0.01 * math.sin(level), 0.1 * level, 0 },
                    shape = { type = "hull", vertices = vertices },
                    rotation = bullet3d.vmath.quat_rotation_y(0.4 * level),
                }
            end
            simulate(world, 3)
            assert_near(9 * thickness, top:get_position().y, thickness / 2)
        end)
    end
end)
