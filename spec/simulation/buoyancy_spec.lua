local bullet3d = require "bullet3d"
local support = require "spec.support"

local vmath, assert_near, simulate = bullet3d.vmath, support.assert_near, support.simulate
local GRAVITY, PI = 10, math.pi

-- Returns a world with water of density 1000 below y = 0, and the water's shape.
local function create_sea(fluid, planar)
    local world = support.close_after_test(bullet3d.world.create { gravity = { 0, -GRAVITY, 0 }, planar = planar })
    local water = world:create_object {
        type = "trigger", position = { 0, -50, 0 }, fluid = fluid or { density = 1000 },
        shape = { type = planar and "rectangle" or "box", dimensions = { 400, 100, not planar and 400 or nil } },
    }
    return world, water:get_shape(1)
end

local function create_raft(world, fields)
    fields = fields or {}
    fields.shape, fields.density = { type = "box", dimensions = { 4, 1, 4 } }, fields.density or 500
    return world:create_object(fields)
end

local function create_sleeping_raft()
    local world, water = create_sea()
    local raft = create_raft(world)
    simulate(world, 5)
    assert.is_false(raft:is_awake())
    return world, water, raft
end

-- Returns the submerged volume and the horizontal offset (x, z) of its centroid from the centre of mass, from the
-- velocities after one substep. An explicit, isotropic inertia makes the angular velocity parallel to the torque.
local function measure_displacement(definition, planar)
    local world = create_sea({ density = 1000 }, planar)
    local body, mass = world:create_object(definition), 1e5
    body:set_mass_properties(mass, { mass, mass, mass })
    world:step(1 / 60)
    local force, spin = mass * (60 * body:get_linear_velocity().y + GRAVITY), body:get_angular_velocity()
    return force / (1000 * GRAVITY), 60 * mass * spin.z / force, -60 * mass * spin.x / force
end

local function rotate_z(angle)
    return { 0, 0, math.sin(angle / 2), math.cos(angle / 2) }
end

local CUBE = { -1, -1, -1, 1, -1, -1, -1, 1, -1, 1, 1, -1, -1, -1, 1, 1, -1, 1, -1, 1, 1, 1, 1, 1 }
local CUBE_TRIANGLES = {
    1, 5, 7, 1, 7, 3, 2, 4, 8, 2, 8, 6, 1, 2, 6, 1, 6, 5, 3, 7, 8, 3, 8, 4, 1, 3, 4, 1, 4, 2, 5, 6, 8, 5, 8, 7,
}

local function reverse_list(list)
    local reversed = {}
    for i, value in ipairs(list) do
        reversed[#list + 1 - i] = value
    end
    return reversed
end

describe("the submerged volume", function()
    local CUBES = {
        { "a box", { type = "box", half_extents = { 1, 1, 1 } } },
        { "a hull", { type = "hull", vertices = CUBE } },
        { "a mesh", { type = "mesh", vertices = CUBE, indices = CUBE_TRIANGLES, collider = "mesh" } },
        { "an inward mesh",
            { type = "mesh", vertices = CUBE, indices = reverse_list(CUBE_TRIANGLES), collider = "mesh" } },
        { "a decomposition", { type = "mesh", vertices = CUBE, indices = CUBE_TRIANGLES, collider = "decomposition" } },
        { "a tet mesh", { type = "tet_mesh", vertices = CUBE, collider = "mesh",
            indices = { 1, 2, 3, 5, 2, 3, 4, 8, 2, 5, 6, 8, 3, 5, 7, 8, 2, 3, 5, 8 } } },
        { "a rectangle", { type = "rectangle", half_extents = { 1, 1 } }, true },
        { "a polygon", { type = "polygon", vertices = { { -1, -1 }, { 1, -1 }, { 1, 1 }, { -1, 1 } } }, true },
    }
    for _, case in ipairs(CUBES) do
        it("of " .. case[1] .. ", scaled and heeled, follows the wall-sided formula", function()
            local angle, width, height, length = 0.2, 4, 3, case[3] and 1 or 5
            local volume, x, z = measure_displacement(
                { shape = case[2], scale = { 2, 1.5, 2.5 }, rotation = rotate_z(angle) }, case[3])
            local draft = height / 2
            local metacentric_radius = width ^ 2 / (12 * draft)
            local lever = math.sin(angle) * (metacentric_radius * (1 + math.tan(angle) ^ 2 / 2) - draft / 2)
            assert_near({ width * draft * length, -lever, 0 }, { volume, x, z }, 1e-4)
        end)
    end

    local function compute_segment_area(depth)
        return math.acos(1 - depth) - (1 - depth) * math.sqrt(depth * (2 - depth))
    end
    local function compute_cap_volume(depth)
        return PI * depth ^ 2 * (3 - depth) / 3
    end
    local SPHERE, CIRCLE = { type = "sphere", radius = 1 }, { type = "circle", radius = 1 }
    local CAPSULE = { type = "capsule", radius = 1, height = 4 }
    local CYLINDER, CONE = { type = "cylinder", radius = 1, height = 4 }, { type = "cone", radius = 1, height = 4 }
    local SHEET = { type = "mesh", vertices = { -1.5, -2, 0, 1.5, -2, 0, 1.5, 2, 0, -1.5, 2, 0 },
        indices = { 1, 2, 3, 1, 3, 4 }, collider = "mesh" }
    -- The name, shape, height of its origin, rotation about Z, volume, and whether it is planar.
    for _, case in ipairs {
        { "a sphere", SPHERE, 0.4, 1, compute_cap_volume(0.6) },
        { "a sunken sphere", SPHERE, -5, 0, 4 * PI / 3 },
        { "an upright cylinder", CYLINDER, 0.5, 0, 1.5 * PI },
        { "a tilted cylinder", CYLINDER, 0.5, 0.6, PI * (2 - 0.5 / math.cos(0.6)) },
        { "a horizontal cylinder", CYLINDER, 0.3, PI / 2, 4 * compute_segment_area(0.7) },
        { "a cylinder cut through its base's centre", CYLINDER, 2 * math.cos(0.7), 0.7, 2 / 3 * math.tan(0.7) },
        { "a cone, apex down", CONE, -1, PI, PI * 0.75 ^ 2 },
        { "a horizontal cone", CONE, 0, PI / 2, 2 * PI / 3 },
        { "a tilted capsule", CAPSULE, 0.5, 0.6, PI * (2 - 0.5 / math.cos(0.6)) + 2 * PI / 3 },
        { "a tilted capsule's cap", CAPSULE, 2 * math.cos(0.3) + 0.5, 0.3, compute_cap_volume(0.5) },
        { "a horizontal capsule", CAPSULE, -0.3, PI / 2, 4 * compute_segment_area(1.3) + compute_cap_volume(1.3) },
        { "an open mesh, as thick as 1% of its diagonal", SHEET, 1, 0, 3 * 0.05 },
        { "a circle", CIRCLE, -0.4, 0, compute_segment_area(1.4), true },
        { "a tilted planar capsule", CAPSULE, 0.5, 0.6, 2 * (2 - 0.5 / math.cos(0.6)) + PI / 2, true },
        { "a horizontal planar capsule", CAPSULE, 0.3, PI / 2, 4 * 0.7 + compute_segment_area(0.7), true },
    } do
        it("of " .. case[1] .. " matches its closed form", function()
            local definition = { shape = case[2], position = { 0, case[3], 0 }, rotation = rotate_z(case[4]) }
            assert_near(case[5], (measure_displacement(definition, case[6])), 1e-5)
        end)
    end

    it("of a scaled, tilted cylinder has its centroid where the wall-sided formula puts it", function()
        local angle, radius, draft = 0.3, 2, 1
        local volume, x = measure_displacement { shape = CYLINDER, scale = { 2, 0.5, 2 }, rotation = rotate_z(angle) }
        local lever = math.sin(angle) * (radius ^ 2 / (4 * draft) * (1 + math.tan(angle) ^ 2 / 2) - draft / 2)
        assert_near({ PI * radius ^ 2 * draft, -lever }, { volume, x }, 1e-4)
    end)

    it("of a compound sums its shapes, except triggers", function()
        local volume, x, z = measure_displacement { shapes = {
            { type = "box", position = { 2, -1, 1 } }, { type = "box", position = { -2, 0, -1 } },
            { type = "box", position = { 0, -3, 0 }, trigger = true, density = 0 },
        } }
        assert_near({ 1.5, 2 / 3, 1 / 3 }, { volume, x, z })
    end)
end)

describe("a fluid", function()
    for _, density in ipairs { 0.01, 1, 30, 250, 500, 900 } do
        it(("floats a box of density %g at its Archimedean draft, and lets it sleep"):format(density), function()
            local world = create_sea()
            local raft = create_raft(world, { density = density, position = { 0, 2, 0 }, rotation = rotate_z(0.2) })
            simulate(world, 30)
            assert_near(0.5 - density / 1000, raft:get_position().y, 1e-3)
            assert_near(1, vmath.rotate(raft:get_rotation(), vmath.vector3(0, 1, 0)).y)
            assert.is_false(raft:is_awake())
            assert_near({ 1, 1, 1 }, raft:get_linear_factor(), 0)
        end)
    end

    it("brings a thin, light plank and a light ball to rest from far below", function()
        local world = create_sea()
        local plank = world:create_object {
            position = { 9, -5, 0 }, shape = { type = "box", dimensions = { 2, 0.02, 1 } },
        }
        local ball = world:create_object { position = { 0, -5, 0 }, shape = { type = "sphere", radius = 0.2 } }
        simulate(world, 20)
        assert_near(0.01, plank:get_position().y, 1e-3)
        local depth = 0.2 - ball:get_position().y
        assert_near(0.001, depth ^ 2 * (0.6 - depth) / (4 * 0.2 ^ 3), 1e-4)
        assert.is_false(plank:is_awake() or ball:is_awake())
    end)

    it("floats a planar body", function()
        local world = create_sea(nil, true)
        local raft = world:create_object {
            angle = 0.3, density = 300, shape = { type = "rectangle", dimensions = { 4, 1 } },
        }
        simulate(world, 20)
        assert_near(0.2, raft:get_position().y, 1e-3)
    end)

    for _, density in ipairs { 10, 300 } do
        it(("sinks a raft of density %g by the weight of its cargo"):format(density), function()
            local world = create_sea()
            local raft = create_raft(world, { density = density })
            world:create_object { position = { 0, 1, 0 }, mass = 1600, shape = { type = "box" } }
            simulate(world, 30)
            assert_near(0.5 - density / 1000 - 0.1, raft:get_position().y, 2e-3)
        end)
    end

    it("without drag gives the heave period of a spring", function()
        local world = create_sea { density = 1000, linear_drag = 0, angular_drag = 0 }
        local raft = create_raft(world, { position = { 0, 0.2, 0 } })
        local frequency = math.sqrt(GRAVITY / 0.5)
        simulate(world, 5, function(step)
            assert_near(0.2 * math.cos(frequency * (step + 0.5) / 60), raft:get_position().y, 2e-3)
        end)
    end)

    it("rights a capsized boat with a keel", function()
        local world = create_sea()
        local boat = world:create_object { rotation = rotate_z(2.8), shapes = {
            { type = "capsule", radius = 1, height = 4, density = 100, rotation = { 1, 0, 0, 1 } },
            { type = "box", dimensions = { 0.2, 0.5, 2 }, position = { 0, -1.5, 0 }, density = 11000 },
        } }
        simulate(world, 40)
        assert_near({ 0, 1, 0 }, vmath.rotate(boat:get_rotation(), vmath.vector3(0, 1, 0)), 2e-3)
    end)

    it("carries light and heavy bodies at the velocity of its current", function()
        local world = create_sea { density = 1000, velocity = { 0.3, 0, -0.1 } }
        local heavy, light = create_raft(world), create_raft(world, { density = 1, position = { 0, 0, 20 } })
        simulate(world, 20)
        assert_near({ 0.3, 0, -0.1 }, heavy:get_linear_velocity(), 1e-4)
        assert_near({ 0.3, 0, -0.1 }, light:get_linear_velocity(), 1e-4)
    end)

    it("gives a sinking body its terminal velocity, and damps its rotation at the rate of angular_drag", function()
        local world = create_sea { density = 1000, linear_drag = 4, angular_drag = 0.5 }
        local stone = world:create_object {
            position = { 0, -2, 0 }, density = 2000, angular_velocity = { 0, 3, 0 }, shape = { type = "sphere" },
        }
        simulate(world, 8)
        assert_near(-GRAVITY / 4, stone:get_linear_velocity().y, 1e-4)
        assert_near(3 * math.exp(-0.25 * 8), stone:get_angular_velocity().y, 5e-3)
    end)

    it("is stable at the greatest drag", function()
        local world = create_sea { density = 1000, linear_drag = 1e6, angular_drag = 1e6 }
        local raft = create_raft(world, { linear_velocity = { 5, -5, 0 }, angular_velocity = { 1, 2, 3 } })
        simulate(world, 5)
        assert_near({ 0, 0, 0 }, raft:get_linear_velocity(), 1e-3)
        assert_near({ 0, 0, 0 }, raft:get_angular_velocity(), 1e-3)
    end)

    it("counts once where two triggers overlap, and lies in layers where their surfaces differ", function()
        local world = create_sea()
        local function add_fluid(level, density)
            world:create_object { type = "trigger", position = { 0, level - 5, 0 }, fluid = { density = density },
                shape = { type = "box", dimensions = { 20, 10, 20 } } }
        end
        add_fluid(0, 1000)
        add_fluid(0.25, 800)
        local raft = create_raft(world)
        simulate(world, 20)
        assert_near(0.5 - (500 - 0.25 * 800) / 1000, raft:get_position().y, 1e-3)
    end)

    it("has its surface against gravity, for a box, a sphere and a plane", function()
        for _, shape in ipairs {
            { type = "box", dimensions = { 20, 20, 20 } }, { type = "sphere", radius = 10 },
            { type = "plane", normal = { -1, 0, 0 }, distance = 10 },
        } do
            local world = support.close_after_test(bullet3d.world.create { gravity = { GRAVITY, 0, 0 } })
            world:create_object { type = "trigger", fluid = { density = 2 }, shape = shape }
            local ball = world:create_object { position = { -11, 0, 0 }, shape = { type = "sphere" } }
            simulate(world, 20)
            assert_near({ -10, 0, 0 }, ball:get_position(), 1e-3)
        end
    end)

    it("obeys filters, and ignores trigger_events", function()
        local world, water = create_sea()
        water:set_trigger_events(false)
        local raft = create_raft(world)
        local filtered = create_raft(world, { position = { 9, 0, 0 }, filter = { mask_bits = 2 } })
        simulate(world, 1)
        assert_near({ 0, -GRAVITY }, { raft:get_linear_velocity().y, filtered:get_linear_velocity().y })
    end)

    for _, case in ipairs {
        { "is removed", function(water) water:set_fluid(nil) end },
        { "becomes lighter", function(water) water:set_fluid { density = 100 } end },
        { "is filtered out", function(water) water:set_filter { mask_bits = 2 } end },
        { "is destroyed", function(water) water:get_collision_object():destroy() end },
        { "is disabled", function(water) water:get_collision_object():set_enabled(false) end },
        { "is teleported", function(water) water:get_collision_object():set_position { 0, -80, 0 } end },
        { "shrinks", function(water) water:set_shape { type = "box", dimensions = { 400, 50, 400 } } end },
    } do
        it("wakes a floating body when it " .. case[1], function()
            local world, water, raft = create_sleeping_raft()
            case[2](water)
            simulate(world, 1)
            assert.is_true(raft:get_position().y < -2)
        end)
    end

    it("lifts a sleeping body when a kinematic trigger rises to it", function()
        local world = support.close_after_test(bullet3d.world.create())
        world:create_object { type = "static", shape = { type = "plane" } }
        local raft = create_raft(world, { position = { 0, 0.5, 0 } })
        local flood = world:create_object { type = "kinematic", position = { 0, -11, 0 },
            shape = { type = "box", dimensions = { 20, 20, 20 }, trigger = true, fluid = { density = 1000 } } }
        simulate(world, 5)
        assert.is_false(raft:is_awake())
        flood:set_linear_velocity { 0, 0.2, 0 }
        simulate(world, 20)
        assert_near(3, raft:get_position().y, 0.01)
    end)

    it("continues identically after a restore and after serialization", function()
        local world, water = create_sea { density = 1000, linear_drag = 1, angular_drag = 3, velocity = { 1, 0, 0 } }
        create_raft(world, { rotation = rotate_z(0.5) })
        create_raft(world, { position = { 9, 1, 0 }, density = 1 })
        simulate(world, 0.5)
        local state, copy = world:save_state(), assert(bullet3d.world.deserialize(world:serialize()))
        simulate(world, 1)
        local expected = world:get_state_hash()
        water:set_fluid(nil)
        world:restore_state(state)
        for _, replay in ipairs { world, support.close_after_test(copy) } do
            simulate(replay, 1)
            assert.equal(expected, replay:get_state_hash())
        end
    end)

    it("is a property with defaults, which bad input leaves unchanged", function()
        local _, water = create_sea()
        support.assert_raises("density", water.set_fluid, water, {})
        support.assert_raises("density", water.set_fluid, water, { density = 0 })
        support.assert_raises("linear_drag", water.set_fluid, water, { density = 1, linear_drag = -1 })
        support.assert_raises("velocity", water.set_fluid, water, { density = 1, velocity = { 0 / 0, 0, 0 } })
        support.assert_raises("'density'", water.set_fluid, water, { densty = 1 })
        local expected = { density = 1000, linear_drag = 2, angular_drag = 2, velocity = vmath.vector3() }
        assert.same(expected, water:get_fluid())
        assert.same(expected, water:get_definition().fluid)
        water:set_fluid(nil)
        assert.is_nil(water:get_fluid())
    end)
end)
