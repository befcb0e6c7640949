local bullet3d = require "bullet3d"
local fixtures = require "spec.soft_body.soft_body_fixtures"
local support = require "spec.support"
local vmath = bullet3d.vmath
local assert_near, simulate = support.assert_near, support.simulate
local get_node, get_range = fixtures.get_node, fixtures.get_range

local RADIUS = 0.01

describe("a soft body", function()
    local world
    before_each(function()
        world = bullet3d.world.create()
    end)
    after_each(function()
        world:destroy()
    end)

    local function create_cloth(height, definition)
        definition = definition or {}
        definition.geometry, definition.position = fixtures.make_cloth(4, 0.4), { 0, height, 0 }
        definition.filter = definition.filter or fixtures.SAME_GROUP
        return world:create_soft_body(definition)
    end

    local function create_floor(definition)
        definition = definition or {}
        definition.type, definition.shape = definition.type or "static", { type = "plane" }
        return world:create_object(definition)
    end

    -- The top of each is at y = 1.
    for name, entry in pairs {
        sphere = { type = "sphere", radius = 3, position = { 0, -2, 0 } },
        box = { type = "box", dimensions = { 2, 2, 2 } },
        capsule = { type = "capsule", radius = 3, height = 2, position = { 0, -3, 0 } },
        cylinder = { type = "cylinder", radius = 1, height = 2 },
        cone = { type = "cone", radius = 1, height = 2, rotation = { 1, 0, 0, 0 } },
        hull = { type = "hull", vertices = { { -2, 1, -2 }, { 2, 1, -2 }, { 0, 1, 2 }, { 0, 0, 0 } } },
        mesh = { geometry = bullet3d.geometry.create(fixtures.make_cloth(7, 2)), position = { 0.1, 1, 0.2 } },
        plane = { type = "plane", position = { 0, 1, 0 } },
        heightfield = { type = "heightfield", columns = 3, rows = 2, spacing = 2, heights = { 1, 1, 1, 1, 1, 1 },
            position = { -2, 0, -1 } },
        tet_mesh = { geometry = bullet3d.geometry.create(fixtures.make_cube(2)), position = { 0, 0.5, 0 } },
    } do
        it("rests on a compound's " .. name, function()
            world:create_object { type = "static", shapes = { { type = "box", position = { 9, 9, 9 } }, entry } }
            local cloth = create_cloth(1.5)
            local rope = world:create_soft_body {
                geometry = fixtures.make_rope(4, 0.4, 0, 0), position = { -0.2, 1.5, 0 }, filter = fixtures.SAME_GROUP,
            }
            simulate(world, 2)
            assert_near({ 0, 1 + RADIUS, 0 }, get_node(cloth, 13), 0.015)
            assert_near(1 + RADIUS, get_node(rope, 3).y, 0.005)
            assert_near(0, fixtures.measure_max_speed(world, cloth), 0.01)
        end)
    end

    it("drapes over a sphere without entering it", function()
        world:create_object { type = "static", shape = { type = "sphere" } }
        local cloth = world:create_soft_body {
            geometry = fixtures.make_cloth(16, 2), position = { 0, 0.7, 0 }, damping = 0.5,
        }
        simulate(world, 3)
        for i = 1, 17 * 17 do
            assert.is_true(vmath.length(get_node(cloth, i)) > 0.5 + RADIUS - 1e-3)
        end
        assert_near(0.5 + RADIUS, select(2, get_range(cloth, 2)), 0.01)
        assert.is_true(get_node(cloth, 1).y < -0.4)
    end)

    it("rests in a concave edge of a mesh", function()
        world:create_object { type = "static", friction = 0, shape = { type = "mesh",
            vertices = { { -2, 2, -2 }, { -2, 2, 2 }, { 0, 0, -2 }, { 0, 0, 2 }, { 2, 2, -2 }, { 2, 2, 2 } },
            indices = { 1, 2, 3, 3, 2, 4, 3, 4, 5, 5, 4, 6 } } }
        local rope = world:create_soft_body {
            geometry = fixtures.make_rope(5, 0, 0, 1), position = { 1, 2, 0 }, damping = 0.8,
        }
        simulate(world, 5)
        assert_near({ RADIUS * math.sqrt(2), RADIUS * math.sqrt(2) },
            { get_range(rope, 2), (select(2, get_range(rope, 2))) }, 1e-3)
    end)

    for _, speed in ipairs { 20, 500, 1e5 } do
        it(("does not tunnel through a thin mesh at a speed of %g, from either side"):format(speed), function()
            world:set_gravity { 0, 0, 0 }
            world:create_object { type = "static", shape = fixtures.make_cloth(3, 40) }
            local above, below = create_cloth(1, { mass = 1 }), create_cloth(-1, { mass = 1 })
            above:apply_force { 0, -60 * speed, 0 }
            below:apply_force { 0, 60 * speed, 0 }
            simulate(world, 0.5, function()
                assert.is_true(get_range(above, 2) > 0 and select(2, get_range(below, 2)) < 0)
            end)
        end)
    end

    it("does not tunnel through a thin mesh that moves toward it", function()
        world:set_gravity { 0, 0, 0 }
        local moving_mesh = world:create_object { type = "kinematic", position = { 0, -3, 0 },
            linear_velocity = { 0, 90, 0 },
            shapes = { { geometry = bullet3d.geometry.create(fixtures.make_cloth(1, 4)), collider = "mesh" } } }
        local cloth = create_cloth(0)
        simulate(world, 0.2)
        assert.is_true(get_range(cloth, 2) > moving_mesh:get_position().y)
    end)

    it("slides to a stop in the distance that friction gives", function()
        create_floor { friction = 0.8 }
        local cloth = create_cloth(RADIUS, { mass = 1, friction = 0.2 })
        cloth:apply_force { 4 * 60, 0, 0 }
        simulate(world, 2)
        assert_near(4 ^ 2 / (2 * 0.4 * 10), get_node(cloth, 13).x, 0.05)
    end)

    it("sticks to a slope or slides down it, according to its friction", function()
        create_floor()
        world:set_gravity { 3, -10, 0 }
        local rough, smooth = create_cloth(RADIUS), create_cloth(RADIUS, { friction = 0 })
        simulate(world, 1)
        assert_near(0, get_node(rough, 13).x, 1e-3)
        assert_near(1.5, get_node(smooth, 13).x, 0.01)
    end)

    it("follows a moving platform and a conveyor", function()
        world:create_object { type = "kinematic", position = { 0, -0.5, 0 }, linear_velocity = { 0, 0.5, 1 },
            shape = { type = "box", dimensions = { 20, 1, 20 }, tangent_speed = 2 } }
        local cloth = create_cloth(RADIUS)
        simulate(world, 1)
        local before = get_node(cloth, 13)
        simulate(world, 1)
        assert_near({ 2, 0.5, 1 }, get_node(cloth, 13) - before, 0.01)
    end)

    it("respects filters", function()
        create_floor { filter = { category_bits = 2, mask_bits = 1 + 4, group_index = -3 } }
        local cases = {
            [{}] = true, [{ category_bits = 4, mask_bits = 2 }] = true, [{ mask_bits = 1 }] = false,
            [{ category_bits = 8 }] = false, [{ group_index = -3 }] = false,
        }
        for filter, is_colliding in pairs(cases) do
            local cloth = create_cloth(0.5, { filter = filter })
            simulate(world, 1)
            assert.equal(is_colliding, get_range(cloth, 2) > 0)
            cloth:destroy()
        end
    end)

    it("passes triggers and disabled objects", function()
        create_floor():set_enabled(false)
        world:create_object { type = "trigger", shape = { type = "box" } }
        world:create_object { type = "static", shape = { type = "box", trigger = true } }
        local cloth = create_cloth(1)
        simulate(world, 1)
        assert_near(-4, (get_range(cloth, 2)), 0.01)
    end)

    it("passes a one-way platform upward, and lands on it", function()
        world:create_object { type = "static",
            shape = { type = "box", dimensions = { 4, 0.2, 4 }, one_way = { 0, 1, 0 } } }
        local cloth = create_cloth(-1, { mass = 1 })
        cloth:apply_force { 0, 7 * 60, 0 }
        simulate(world, 3)
        assert_near(0.1 + RADIUS, (get_range(cloth, 2)), 1e-3)
    end)

    it("depenetrates slowly from a floor that it was created in", function()
        create_floor()
        local cube = world:create_soft_body { geometry = fixtures.make_cube(2), position = { 0, 0.4, 0 } }
        simulate(world, 2, function()
            assert.is_true(get_range(cube, 2) < 0.06)
        end)
        assert_near(RADIUS, (get_range(cube, 2)), 1e-3)
    end)

    it("falls when its floor is destroyed", function()
        local ground, cloth = create_floor(), create_cloth(0.1)
        simulate(world, 3)
        ground:destroy()
        simulate(world, 1)
        assert_near(RADIUS - 5, (get_range(cloth, 2)), 0.01)
    end)

    it("transfers momentum to a sleeping body that it hits", function()
        world:set_gravity { 0, 0, 0 }
        local box = world:create_object { position = { 3, 0, 0 }, mass = 3,
            shape = { type = "box", dimensions = { 1, 2, 2 } } }
        local cube = world:create_soft_body { geometry = fixtures.make_cube(1), mass = 1 }
        simulate(world, 3)
        assert.is_false(box:is_awake())
        cube:apply_force { 4 * 60, 0, 0 }
        simulate(world, 1)
        local before = select(3, get_range(cube, 1))
        simulate(world, 1)
        assert_near(4, 3 * box:get_linear_velocity().x + select(3, get_range(cube, 1)) - before, 0.05)
        assert.is_true(box:get_linear_velocity().x > 0.99 and box:get_linear_velocity().x < 2.01)
    end)

    it("catches a sphere as a net, and holds it still", function()
        world:create_soft_body {
            geometry = fixtures.make_cloth(12, 2), pinned = fixtures.get_corner_nodes(12), mass = 2, damping = 0.5,
        }
        local sphere = world:create_object { position = { 0, 2, 0 }, mass = 5, linear_damping = 0.5,
            angular_damping = 0.5, shape = { type = "sphere", radius = 0.4 } }
        simulate(world, 12)
        assert.is_true(sphere:get_position().y > -0.1 and sphere:get_position().y < 0.4)
        assert_near({ 0, 0, 0 }, sphere:get_linear_velocity(), 0.05)
    end)

    it("supports a box as a volumetric body", function()
        create_floor()
        world:create_soft_body { geometry = fixtures.make_cube(3), position = { 0, 0.5 + RADIUS, 0 }, mass = 5 }
        local box = world:create_object { position = { 0, 1.3, 0 }, mass = 5,
            shape = { type = "box", dimensions = { 1.2, 0.4, 1.2 } } }
        simulate(world, 4)
        assert_near({ 0, 1.2 + 2 * RADIUS, 0 }, box:get_position(), 0.03)
        assert_near({ 0, 0, 0 }, box:get_linear_velocity(), 0.02)
    end)

    it("lies still on a far lighter box without pressing it into the floor", function()
        create_floor()
        local box = world:create_object { position = { 0, 0.25, 0 }, mass = 1,
            shape = { type = "box", dimensions = { 2, 0.5, 2 } } }
        local cube = world:create_soft_body { geometry = fixtures.make_cube(2), position = { 0, 1.2, 0 }, mass = 30 }
        simulate(world, 4)
        assert_near({ 0, 0.25, 0 }, box:get_position(), 0.01)
        assert_near(0.5 + RADIUS, (get_range(cube, 2)), 0.01)
        assert_near(0, fixtures.measure_max_speed(world, cube), 0.02)
    end)

    it("is never pressed through the floor", function()
        world:create_object { type = "static", shape = fixtures.make_cloth(2, 10) }
        local cloth = create_cloth(RADIUS)
        local heavy_box = world:create_object { position = { 0, 3, 0 }, mass = 1000, shape = { type = "box" } }
        simulate(world, 3)
        assert_near(RADIUS, (get_range(cloth, 2)), 1e-3)
        assert_near(0.51, heavy_box:get_position().y, 0.02)
    end)

    it("is pushed aside by a kinematic object that is moved by its position", function()
        world:set_gravity { 0, 0, 0 }
        local pusher = world:create_object { type = "kinematic", position = { -1, 0, 0 }, shape = { type = "box" } }
        local rope = world:create_soft_body { geometry = fixtures.make_rope(4, 0, 0, 0.4) }
        simulate(world, 1, function(step)
            pusher:set_position { step / 15 - 1, 0, 0 }
        end)
        assert.is_true(get_range(rope, 1) > 3.4)
    end)

    it("collides in a planar world, and stays in the plane", function()
        local planar_world = bullet3d.world.create { planar = true }
        planar_world:create_object { type = "static", shape = { type = "rectangle", dimensions = { 1, 1 } } }
        planar_world:create_object {
            type = "static", shape = { type = "segment", point1 = { 2, 0 }, point2 = { 9, 0 } },
        }
        local draped = planar_world:create_soft_body {
            geometry = fixtures.make_rope(20, 2, 0, 0), position = { -1, 1 }, bending = 0,
        }
        local lying = planar_world:create_soft_body { geometry = fixtures.make_rope(5, 2, 0, 0), position = { 3, 1 } }
        lying:apply_force { 0, 0, 100 }
        simulate(planar_world, 3)
        assert_near({ 0, 0.5 + RADIUS, 0 }, get_node(draped, 11), 0.02)
        assert.is_true(get_node(draped, 1).y < 0.2)
        assert_near({ 3, RADIUS, 0 }, get_node(lying, 1), 1e-3)
    end)

    it("has the given node radius, by default one centimeter at the world's scale", function()
        local scaled_world = bullet3d.world.create { scale = 0.1, gravity = { 0, -100, 0 } }
        scaled_world:create_object { type = "static", shape = { type = "plane" } }
        local default_rope = scaled_world:create_soft_body {
            geometry = fixtures.make_rope(2, 10, 0, 0), position = { 0, 1, 0 },
        }
        local thick_rope = scaled_world:create_soft_body {
            geometry = fixtures.make_rope(2, 10, 0, 0), position = { 0, 1, 5 }, radius = 0.4 }
        simulate(scaled_world, 2)
        assert_near({ 0.1, 0.4 }, { get_range(default_rope, 2), (get_range(thick_rope, 2)) }, 1e-3)
    end)
end)
