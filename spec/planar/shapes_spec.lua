local bullet3d = require "bullet3d"
local support = require "spec.support"
local oracle = require "spec.query.oracle"

local assert_near, assert_raises = support.assert_near, support.assert_raises
local TRIANGLE = { { 0, 0 }, { 3, 0 }, { 0, 3 } }

local world
before_each(function() world = bullet3d.world.create { planar = true } end)
after_each(function() world:destroy() end)

local function create_static(shape, position)
    return world:create_object { type = "static", shape = shape, position = position }
end

local function get_height_at(x)
    local hit = world:cast_ray_closest({ x, 50 }, { 0, -100 })
    return hit and hit.point.y
end

describe("each planar kind", function()
    -- A definition with its top at x = 0, and an edit that doubles that height.
    local KINDS = {
        circle = { { radius = 1 }, function(data) data.diameter = 4 end },
        rectangle = { { half_extents = { 3, 1 } }, function(data) data.dimensions = data.dimensions * 2 end },
        capsule = { { radius = 0.5, height = 1 }, function(data) data.height = 3 end },
        polygon = { { vertices = { { -1, 0 }, { 1, 0 }, { 0, 1 } } }, function(data) data.vertices[3].y = 2 end },
        segment = { { point1 = { -1, 1 }, point2 = { 1, 1 } }, function(data) data.point2.y = 3 end },
        polyline = { { vertices = { { -2, 0 }, { -1, 1 }, { 1, 1 } } }, function(data) data.vertices[3].y = 3 end },
    }
    for kind, case in pairs(KINDS) do
        local definition, edit = case[1], case[2]
        definition.type = kind

        it(kind .. " is read and edited through its slot", function()
            local shape = create_static(definition):get_shape(1)
            assert_near(1, get_height_at(0))
            local data = shape:get_shape()
            assert.equal(bullet3d.shape["SHAPE_TYPE_" .. kind:upper()], data.type)
            shape:set_shape(data)
            assert.same(data, shape:get_shape())
            edit(data)
            shape:set_shape(data)
            assert_near(2, get_height_at(0))
        end)

        it(kind .. " can replace another", function()
            local shape = create_static { type = "circle", radius = 5 }:get_shape(1)
            shape:set_geometry(definition)
            assert.equal(bullet3d.shape["SHAPE_TYPE_" .. kind:upper()], shape:get_type())
            assert_near(1, get_height_at(0))
        end)
    end
end)

describe("a polygon", function()
    it("may wind either way", function()
        for i, vertices in ipairs { TRIANGLE, { TRIANGLE[3], TRIANGLE[2], TRIANGLE[1] } } do
            local object =
                world:create_object { position = { 10 * i, 0 }, shape = { type = "polygon", vertices = vertices } }
            assert_near(4.5, object:get_mass())
            assert_near({ math.sqrt(0.5), math.sqrt(0.5), 0 },
                world:cast_ray_closest({ 10 * i + 1, 9 }, { 0, -9 }).normal)
        end
    end)

    it("is rejected with the vertex where it is concave or crosses itself", function()
        assert_raises("vertex 4", create_static, { type = "polygon", vertices = { 0, 0, 4, 0, 4, 4, 2, 1, 0, 4 } })
        assert_raises("vertex", create_static, { type = "polygon", vertices = { 0, 0, 2, 2, 2, 0, 0, 2 } })
        local star = {}
        for i = 1, 5 do
            star[i] = { math.cos(i * 4 * math.pi / 5), math.sin(i * 4 * math.pi / 5) }
        end
        assert_raises("vertex", create_static, { type = "polygon", vertices = star })
    end)
end)

describe("mass and inertia come from area", function()
    local function assert_mass(shape, mass, inertia, center)
        local object = world:create_object { shape = shape, density = 2 }
        assert_near(2 * mass, object:get_mass())
        assert_near(center or { 0, 0, 0 }, object:get_center_of_mass_position())
        object:apply_torque_impulse { 0, 0, 1 }
        assert_near({ 0, 0, 1 / (2 * inertia) }, object:get_angular_velocity())
    end

    it("for a circle", function() assert_mass({ type = "circle", radius = 2 }, 4 * math.pi, 8 * math.pi) end)
    it("for a rectangle", function() assert_mass({ type = "rectangle", dimensions = { 2, 3 } }, 6, 6 * 13 / 12) end)
    it("for a polygon", function() assert_mass({ type = "polygon", vertices = TRIANGLE }, 4.5, 4.5, { 1, 1, 0 }) end)
    it("for a capsule", function()
        -- A 2 x 2 square, and two half discs whose flat sides are 1 from the centre.
        assert_mass({ type = "capsule", radius = 1, height = 2 }, 4 + math.pi,
            8 / 3 + math.pi * (1.5 + 8 / (3 * math.pi)))
    end)
end)

describe("kinds of the wrong world", function()
    it("are rejected as shapes", function()
        for _, kind in ipairs { "sphere", "box", "cylinder", "cone", "plane" } do
            assert_raises({ kind, "planar" }, create_static, { type = kind })
        end
        local shape = create_static { type = "circle" }:get_shape(1)
        assert_raises("planar", shape.set_geometry, shape, { type = "sphere" })
        local spatial = support.close_after_test(bullet3d.world.create())
        for _, kind in ipairs { "circle", "rectangle" } do
            assert_raises({ kind, "planar" }, spatial.create_object, spatial, { shape = { type = kind } })
        end
    end)

    it("and kinds without an inside are rejected as query shapes", function()
        local segment =
            world:create_object { type = "static", shapes = {} }:add_chain { vertices = TRIANGLE }:get_segments()[1]
        for _, query in ipairs {
            { type = "sphere", radius = 1 }, { type = "box", dimensions = { 1, 1, 1 } },
            { type = "polyline", vertices = TRIANGLE }, { type = "segment", point1 = { 0, 0 }, point2 = { 1, 0 } },
            segment:get_shape(), { geometry = segment:get_geometry() },
        } do
            assert_raises({ "Unsupported shape type", "convex" }, world.overlap_shape, world, query)
            assert_raises({ "Unsupported shape type", "convex" }, world.cast_shape, world, query, { 1, 0 })
        end
    end)
end)

describe("planar queries", function()
    it("take vectors without z and angles for rotations", function()
        local floor = create_static({ type = "rectangle", dimensions = { 20, 2 } }, { 0, -1 })
        local square = { type = "rectangle", dimensions = { 1, 1 }, position = { 0, 2 }, angle = math.pi / 4 }
        assert_near((2 - math.sqrt(0.5)) / 4, world:cast_shape_closest(square, { 0, -4 }).fraction, 1e-9)
        local rod = { type = "capsule", radius = 0.5, height = 6, position = { 0, 2 }, angle = math.pi / 2 }
        rod.target_rotation = math.pi
        assert_near(1 / 3, world:cast_shape_closest(rod, { 0.01, 0 }).fraction, 1e-4)
        assert.same({ floor }, world:overlap_point { 3, -1 })
        assert.same({ floor }, world:overlap_aabb { lower = { 0, 0 }, upper = { 1, 1 } })
        assert.same({ floor:get_shape(1) }, world:cast_rays { 0, 1, 0, 0, -2, 0 }.shape)
    end)

    it("ignore z, and reject a rotation out of the plane", function()
        local disc = create_static { type = "circle", radius = 1 }
        assert_near({ 0, 1, 0 }, world:cast_ray_closest({ 0, 2, 7 }, { 0, -2, 3 }).point)
        assert.same({ disc }, world:overlap_shape { type = "circle", radius = 1, position = { 1, 0, 9 } })
        assert_raises("must not be zero", world.cast_ray, world, { 0, 0, -5 }, { 0, 0, 10 })
        assert_raises("planar", world.cast_shape, world,
            { type = "circle", radius = 1, target_rotation = { 1, 0, 0, 1 } },
            { 1, 0 })
    end)

    it("give two contact points along an edge, in the plane", function()
        create_static({ type = "rectangle", dimensions = { 20, 2 } }, { 0, -1 })
        local contacts = world:contact_test(create_static({ type = "rectangle" }, { 0, 0.4 }))
        assert.equal(2, #contacts)
        for _, contact in ipairs(contacts) do
            assert_near({ 0.5, 0, -0.1 }, { math.abs(contact.position_a.x), contact.position_a.z, contact.distance })
            assert_near({ 0, 1, 0 }, contact.normal_on_b)
        end
    end)
end)

describe("planar bodies", function()
    for name, floor in pairs {
        rectangle = { type = "rectangle", dimensions = { 20, 2 }, center = { 0, -1 } },
        segment = { type = "segment", point1 = { -10, 0 }, point2 = { 10, 0 } },
        polyline = { type = "polyline", vertices = { { -10, 0 }, { -3, 0 }, { 0, 0 }, { 10, 0 } } },
    } do
        it("rest at their exact height on a " .. name, function()
            create_static(floor)
            local heights = {}
            for i, case in ipairs {
                { { type = "circle", radius = 0.4 }, 0.4 }, { { type = "rectangle", dimensions = { 1, 0.6 } }, 0.3 },
                { { type = "capsule", radius = 0.3, height = 1 }, 0.8 },
                { { type = "polygon", vertices = { -1, -0.2, 1, -0.2, 0, 1 } }, 0.2 },
            } do
                heights[world:create_object { position = { 3 * i - 9, 1.5 }, shape = case[1] }] = case[2]
            end
            support.simulate(world, 3)
            for object, height in pairs(heights) do
                assert_near(height, object:get_position().y, 2e-3)
            end
        end)
    end

    it("take no velocity, force or gravity out of the plane", function()
        world:set_gravity { 0, 0, 5 }
        local body = world:create_object { shape = { type = "rectangle" }, linear_velocity = { 0, 0, 1 } }
        body:set_linear_factor { 1, 1, 1 }
        body:set_angular_factor { 1, 1, 1 }
        body:set_linear_velocity { 1, 0, 1 }
        body:set_angular_velocity { 1, 1, 1 }
        body:apply_torque_impulse { 1, 1, 0 }
        body:apply_impulse({ 0, 0, 1 }, { 1, 1, 0 })
        body:apply_central_force { 0, 0, 9 }
        support.simulate(world, 1)
        assert_near({ 1, 0, 0 }, body:get_position())
        assert_near({ 0, 0, 1 }, body:get_angular_velocity())
        assert_near(oracle.make_z_rotation(1), body:get_rotation(), 1e-4)
    end)

    it("that are created deeply overlapping separate within the plane", function()
        world:set_gravity { 0, 0 }
        local square = { type = "rectangle", dimensions = { 4, 4 } }
        local a, b = world:create_object { shape = square }, world:create_object { shape = square, position = { 2, 0 } }
        support.simulate(world, 4)
        assert.is_true(b:get_position().x - a:get_position().x > 3.99)
        assert.same({ 0, 0 }, { a:get_position().z, b:get_position().z })
    end)

    it("rotate by their inertia about z, whatever the rotation of a long child", function()
        local rod = world:create_object { mass = 1,
            shapes = { { type = "rectangle", dimensions = { 0.2, 4 }, angle = 0.8 } } }
        rod:apply_torque_impulse { 0, 0, 1 }
        assert_near({ 0, 0, 12 / (0.04 + 16) }, rod:get_angular_velocity())
        rod:set_rotation { 1, 0, 0, 2 }
        assert_near({ 0, 0, 0, 1 }, rod:get_rotation())
    end)

    it("stay exactly in the plane through a tumbling pile", function()
        create_static { type = "polyline", vertices = { { -4, 30 }, { -3, 0 }, { 3, 0 }, { 4, 30 } } }
        local random, bodies = support.random(4), {}
        for i = 1, 80 do
            bodies[i] = world:create_object {
                shape = oracle.solids[random:pick(oracle.planar_kinds)](random, 1).definition,
                position = { random:number(-2, 2), 1 + i / 4 }, angle = random:number(0, 7),
            }
        end
        support.simulate(world, 6)
        local poses = world:get_transforms(bodies)
        for i = 0, #poses - 1, 7 do
            assert.same({ 0, 0, 0 }, { poses[i + 3], poses[i + 4], poses[i + 5] })
            assert.is_true(poses[i + 2] > 0 and math.abs(poses[i + 1]) < 4)
        end
    end)

    it("stand in a stack of ten, and sleep", function()
        create_static { type = "segment", point1 = { -5, 0 }, point2 = { 5, 0 } }
        local top
        for i = 1, 10 do
            top = world:create_object { shape = { type = "rectangle" }, position = { 0, i - 0.5 } }
        end
        support.simulate(world, 8)
        assert_near(9.5, top:get_position().y, 0.02)
        assert_near(0, top:get_position().x, 0.02)
        assert.is_false(top:is_awake())
    end)

    it("do not tunnel through a segment", function()
        create_static { type = "segment", point1 = { 5, -50 }, point2 = { 5, 50 } }
        local bullet = world:create_object { shape = { type = "circle", radius = 0.05 }, linear_velocity = { 400, 0 } }
        support.step_world(world, 10)
        assert.is_true(bullet:get_position().x < 5)
    end)

    it("have the same properties and events as in 3D", function()
        create_static { type = "segment", point1 = { -50, 0 }, point2 = { 50, 0 } }
        world:create_object { type = "trigger", shape = { type = "circle" }, position = { 1.5, 0.6 } }
        local puck = world:create_object {
            shape = { type = "rectangle", dimensions = { 0.5, 0.2 }, contact_events = true },
            position = { 0, 0.1 }, linear_velocity = { 5, 0 },
        }
        local seen = {}
        support.simulate(world, 2, function()
            for _, event in ipairs(world:get_events()) do
                seen[#seen + 1] = event.type
            end
        end)
        assert.same({ "contact_begin", "trigger_begin", "trigger_end" }, seen)
        assert_near(25 / (2 * 0.5 * 10), puck:get_position().x, 0.1)
    end)
end)
