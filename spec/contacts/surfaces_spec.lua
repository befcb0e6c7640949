local bullet3d = require "bullet3d"
local fixtures = require "spec.contacts.fixtures"
local scenes = require "spec.support.scenes"
local support = require "spec.support"

local assert_near, simulate = support.assert_near, support.simulate

local world
local function use_new_world()
    before_each(function() world = bullet3d.world.create() end)
    after_each(function() world:destroy() end)
end

local function make_block_floor(cells)
    local centers = {}
    for i = 0, cells * cells - 1 do
        centers[i + 1] = { i % cells + 0.5, -0.5, math.floor(i / cells) + 0.5 }
    end
    return fixtures.make_cube_mesh(centers)
end

local FLOORS = {
    { "mesh", fixtures.make_mesh(24) },
    { "mesh of unwelded triangles", fixtures.make_mesh(24, nil, true) },
    { "mesh of adjacent blocks", make_block_floor(24) },
    { "heightfield", fixtures.make_heightfield(24) },
}

for _, floor in ipairs(FLOORS) do
    describe("the internal edges of a " .. floor[1], function()
        use_new_world()

        for _, body in ipairs(fixtures.bodies) do
            it("do not disturb a sliding " .. body.name, function()
                fixtures.create_static(world, floor[2])
                -- Along a grid line, between two, and diagonally.
                for _, path in ipairs { { 2, 5, 0 }, { 4.5, 5, 0 }, { 6.3, 4, 3 } } do
                    local object = fixtures.create_body(world, body, 2, 0, path[1],
                        { friction = 0, linear_velocity = { path[2], 0, path[3] } })
                    local max_height_error = 0
                    simulate(world, 4, function()
                        max_height_error = math.max(max_height_error, math.abs(object:get_position().y - body.height))
                    end)
                    assert_near(0, max_height_error, 2e-3)
                    assert_near({ path[2], 0, path[3] }, object:get_linear_velocity(), 0.01)
                    object:destroy()
                end
            end)

            it("do not stop a " .. body.name .. " that slides with a small penetration", function()
                fixtures.create_static(world, floor[2])
                local object = fixtures.create_body(world, body, 2, -0.01, 6.3,
                    { friction = 0, linear_velocity = { 4, 0, 3 } })
                simulate(world, 1)
                assert_near({ 4, 0, 3 }, object:get_linear_velocity(), 0.01)
            end)
        end

        it("do not stop a sweep that starts with a small penetration", function()
            fixtures.create_static(world, floor[2])
            local random = support.random(11)
            for _, kind in ipairs { "box", "sphere", "cylinder", "cone" } do
                for _ = 1, 50 do
                    local shape = kind == "box" and { dimensions = { 1, 1, 1 } }
                        or { diameter = 1, height = kind ~= "sphere" and 1 or nil }
                    shape.type = kind
                    shape.position = { random:number(8, 16), 0.5 - random:number(0, 1e-3), random:number(8, 16) }
                    assert.is_nil(world:cast_shape_closest(shape, { random:number(-5, 5), 0, random:number(-5, 5) }))
                end
            end
        end)

        it("give a dropped sphere no lateral impulse", function()
            fixtures.create_static(world, floor[2])
            for _, position in ipairs { { 2, 2 }, { 4.01, 2.02 }, { 6.1, 2.5 }, { 8.5, 2.55 } } do
                local sphere = scenes.create_sphere(world, { position = { position[1], 3, position[2] } })
                simulate(world, 2)
                assert_near({ position[1], 0.5, position[2] }, sphere:get_position(), 1e-3)
            end
        end)
    end)
end

for _, kind in ipairs { "mesh", "heightfield" } do
    describe("the active edges of a " .. kind, function()
        use_new_world()

        for _, slope in ipairs { 0.05, 2 } do
            local function get_ridge_height(x) return -slope * math.abs(x - 4) end

            it("hold a plank across a ridge of slope " .. slope, function()
                fixtures.create_static(world, fixtures["make_" .. kind](8, get_ridge_height))
                local plank = world:create_object { position = { 4, 0.1, 4.3 },
                    shape = { type = "box", dimensions = { 3, 0.2, 1 } } }
                simulate(world, 0.5)
                assert_near({ 4, 0.1, 4.3 }, plank:get_position(), 2e-3)
            end)

            it("stop a swept box on a peak of slope " .. slope, function()
                fixtures.create_static(world, fixtures["make_" .. kind](8,
                    function(x, z) return get_ridge_height(x) + get_ridge_height(z) end))
                local box = { type = "box", dimensions = { 3, 1, 3 }, position = { 4.2, 2.5, 3.9 } }
                local hit = world:cast_shape_closest(box, { 0, -4, 0 })
                assert_near(0.5, hit.fraction)
                assert_near({ 4, 0, 4 }, hit.point)
                assert_near({ 0, 1, 0 }, hit.normal)
            end)
        end

        it("wedge a sphere in a valley", function()
            fixtures.create_static(world, fixtures["make_" .. kind](8, function(x) return math.abs(x - 4) end))
            local sphere = scenes.create_sphere(world, { position = { 4.1, 1, 4.3 } })
            simulate(world, 4)
            assert_near({ 4, math.sqrt(0.5), 4.3 }, sphere:get_position(), 5e-3)
        end)

        it("stop a sphere that hits the boundary from outside", function()
            world:set_gravity { 0, 0, 0 }
            fixtures.create_static(world, fixtures["make_" .. kind](8, function(x) return -x end))
            local sphere = scenes.create_sphere(world, { position = { -2, 0, 4.3 }, linear_velocity = { 2, 0, 0 } })
            simulate(world, 2)
            assert_near({ -0.5, 0, 4.3 }, sphere:get_position(), 0.01)
        end)

        it("stop a swept box that lands flat, at any position", function()
            fixtures.create_static(world, fixtures["make_" .. kind](8))
            local random = support.random(3)
            for _ = 1, 200 do
                local box = { type = "box", dimensions = { random:number(0.2, 2), 1, random:number(0.2, 2) },
                    position = { random:number(1, 7), 2.5, random:number(1, 7) } }
                assert_near(0.5, world:cast_shape_closest(box,
                    { random:number(-2, 2), -4, random:number(-2, 2) }).fraction)
            end
        end)
    end)
end

describe("a rotated and non-uniformly scaled mesh, far from the origin,", function()
    use_new_world()

    for _, body in ipairs(fixtures.bodies) do
        it("does not disturb a sliding " .. body.name, function()
            world:create_object { type = "static", position = { 99990, 0, 100000 }, scale = { 3, 1, 0.7 },
                rotation = { 0, math.sin(0.2), 0, math.cos(0.2) }, shapes = { fixtures.make_mesh(24) } }
            local object = fixtures.create_body(world, body, 1e5, 0, 1e5,
                { friction = 0, linear_velocity = { 5, 0, -1 } })
            simulate(world, 3)
            assert_near(body.height, object:get_position().y, 1e-3)
            assert_near({ 5, 0, -1 }, object:get_linear_velocity(), 0.01)
        end)
    end
end)

describe("the internal vertices of a straight polyline", function()
    local vertices = {}
    for i = 0, 24 do
        vertices[i + 1] = { i, 0 }
    end

    for _, shape in ipairs { { type = "circle" }, { type = "rectangle" } } do
        for _, side in ipairs { 1, -1 } do
            it(("do not disturb a %s that slides %s it"):format(shape.type, side > 0 and "over" or "under"), function()
                local planar = bullet3d.world.create { planar = true, gravity = { 0, -10 * side } }
                fixtures.create_static(planar, { type = "polyline", vertices = vertices })
                local object = planar:create_object { position = { 2, 0.5 * side }, shape = shape, friction = 0,
                    linear_velocity = { 5, 0 } }
                simulate(planar, 4)
                assert_near({ 22, 0.5 * side, 0 }, object:get_position(), 1e-3)
                assert_near({ 5, 0, 0 }, object:get_linear_velocity(), 1e-3)
            end)
        end
    end
end)

describe("a deeply penetrating body", function()
    use_new_world()

    for _, body in ipairs(fixtures.bodies) do
        it("leaves a mesh on the side of its centre: " .. body.name, function()
            world:set_gravity { 0, 0, 0 }
            fixtures.create_static(world, fixtures.make_mesh(8))
            local above = fixtures.create_body(world, body, 2.2, -0.15, 2.3)
            local below = fixtures.create_body(world, body, 5.2, 0.15 - 2 * body.height, 5.3)
            simulate(world, 2)
            assert.is_true(above:get_position().y > body.height - 0.03)
            assert.is_true(below:get_position().y < 0.03 - body.height)
        end)

        for _, floor in ipairs { { type = "plane" }, fixtures.make_heightfield(8) } do
            it("rises out of a " .. floor.type .. " from below its centre: " .. body.name, function()
                fixtures.create_static(world, floor)
                local object = fixtures.create_body(world, body, 4.2, -body.height - 0.1, 4.3)
                simulate(world, 3)
                assert_near(body.height, object:get_position().y, 0.03)
            end)
        end
    end
end)

describe("a thin body that tumbles onto hills", function()
    use_new_world()

    local function get_hill_height(x, z) return 0.3 * math.sin(x) * math.cos(0.7 * z) end

    for _, thin in ipairs {
        { "plate", { type = "box", dimensions = { 1, 0.01, 1 } } },
        { "flat hull", { type = "hull", vertices = { -0.5, 0, -0.5, 0.5, 0, -0.5, 0.5, 0, 0.5, -0.5, 0, 0.5 } } },
        { "collinear hull", { type = "hull", vertices = { -0.5, 0, 0, -0.2, 0, 0, 0.2, 0, 0, 0.5, 0, 0 } } },
        { "sheet", scenes.make_quad_mesh(1, { collider = "mesh" }) },
    } do
        it("stays on top of the mesh: " .. thin[1], function()
            fixtures.create_static(world, fixtures.make_mesh(40, get_hill_height))
            local random, objects = support.random(5), {}
            for i = 0, 35 do
                objects[i + 1] = world:create_object { shape = thin[2], rotation = random:rotation(), position = {
                    7 + i % 6 * 5 + random:number(), random:number(1, 8), 7 + math.floor(i / 6) * 5 + random:number(),
                } }
            end
            simulate(world, 4)
            for _, object in ipairs(objects) do
                local position = object:get_position()
                assert_near(get_hill_height(position.x, position.z), position.y, 0.15)
            end
        end)
    end
end)

describe("a moving mesh", function()
    use_new_world()

    -- Its flat bottom extends from 3 to 5 on both axes.
    local bowl = fixtures.make_mesh(8, function(x, z) return math.max(math.abs(x - 4), math.abs(z - 4), 1) - 1 end)
    bowl.collider = "mesh"

    for _, body in ipairs(fixtures.bodies) do
        it("lifts a " .. body.name .. " that lies in it", function()
            world:create_object { type = "kinematic", shape = bowl, linear_velocity = { 0, 0.5, 0 } }
            local object = fixtures.create_body(world, body, 4, 0.1, 4)
            simulate(world, 4)
            assert_near(2 + body.height, object:get_position().y, 0.01)
        end)
    end

    it("carries a ball while it falls freely and lands", function()
        scenes.create_floor(world)
        world:create_object { position = { 0, 0.3, 0 }, shape = bowl, mass = 20 }
        local sphere = scenes.create_sphere(world, { position = { 4, 1, 4 } })
        simulate(world, 3)
        assert_near({ 4, 0.5, 4 }, sphere:get_position(), 0.02)
    end)

    it("is hollow", function()
        scenes.create_floor(world)
        local cube = fixtures.make_cube_mesh { { 0, 0, 0 } }
        cube.collider = "mesh"
        world:create_object { position = { 0, 3.5, 0 }, shape = cube, type = "kinematic" }
        local sphere = world:create_object { position = { 0, 3.5, 0 }, shape = { type = "sphere", radius = 0.2 } }
        simulate(world, 2)
        assert_near({ 0, 3.2, 0 }, sphere:get_position(), 1e-3)
    end)

    it("rests on another", function()
        fixtures.create_static(world, fixtures.make_mesh(8))
        local cube = fixtures.make_cube_mesh { { 0, 0, 0 } }
        cube.collider = "mesh"
        world:create_object { position = { 4, 0.5, 4 }, shape = cube }
        local top = world:create_object { position = { 4.1, 1.6, 4.2 }, shape = cube }
        simulate(world, 4)
        assert_near({ 4.1, 1.5, 4.2 }, top:get_position(), 0.02)
    end)
end)
