local bullet3d = require "bullet3d"
local support = require "spec.support"

local assert_near, PI = support.assert_near, math.pi

local function create_world(planar)
    return support.close_after_test(bullet3d.world.create { planar = planar })
end

local function create_ball(world, x, fields)
    fields = fields or {}
    fields.position, fields.shape = { x, 0, 0 }, { type = "sphere", radius = 1 }
    fields.mass = not fields.type and PI or nil
    return world:create_object(fields)
end

describe("an explosion", function()
    local ANGLE = 0.5
    local sine, cosine = math.sin(ANGLE), math.cos(ANGLE)
    local CORNERS = { -1, -1, -1, 1, -1, -1, -1, 1, -1, 1, 1, -1, -1, -1, 1, 1, -1, 1, -1, 1, 1, 1, 1, 1 }
    local tangent = math.sqrt((4 * cosine) ^ 2 - sine ^ 2)
    -- The name, shape, scale, projected area along X after a rotation by ANGLE about Z, and whether it is planar.
    for _, case in ipairs {
        { "a sphere", { type = "sphere", radius = 1 }, 2, 4 * PI },
        { "a box", { type = "box" }, { 1, 2, 3 }, 6 * cosine + 3 * sine },
        { "a hull", { type = "hull", vertices = CORNERS }, { 0.5, 1, 1.5 }, 6 * cosine + 3 * sine },
        { "a capsule", { type = "capsule", radius = 1, height = 4 }, 1, PI + 8 * cosine },
        { "a cylinder", { type = "cylinder", radius = 1, height = 4 }, { 2, 1, 2 }, 4 * PI * sine + 16 * cosine },
        { "a cone", { type = "cone", radius = 1, height = 4 }, 1, tangent + sine * (PI - math.atan(tangent / sine)) },
        { "a flat cone", { type = "cone", radius = 1, height = 0.2 }, 1, PI * sine },
        { "an open mesh", { type = "mesh", vertices = { 0, 0, 0, 0, 2, 0, 0, 0, 3 }, indices = { 1, 2, 3 },
            collider = "mesh" }, 1, 3 * cosine },
        { "a circle", { type = "circle", radius = 1 }, 2, 4, true },
        { "a rectangle", { type = "rectangle", dimensions = { 1, 1 } }, { 3, 2 }, 2 * cosine + 3 * sine, true },
        { "a planar capsule", { type = "capsule", radius = 1, height = 4 }, 1, 2 + 4 * cosine, true },
        { "a polygon", { type = "polygon", vertices = { { 0, 0 }, { 1, 0 }, { 0, 2 } } }, 1, 2 * cosine, true },
    } do
        it("pushes " .. case[1] .. " by its projected area", function()
            local world = create_world(case[5])
            local body = world:create_object {
                shape = case[2], scale = case[3], mass = 2,
                rotation = { 0, 0, math.sin(ANGLE / 2), math.cos(ANGLE / 2) },
            }
            world:apply_explosion { position = { -1e6, 0, 0 }, radius = 2e6, impulse_per_area = 2 }
            assert_near({ case[4], 0, 0 }, body:get_linear_velocity(), 1e-4)
        end)
    end

    it("fades linearly with the distance of the closest point, and wakes only what it pushes", function()
        local world = create_world()
        world:set_gravity { 0, 0, 0 }
        local near, faded, far = create_ball(world, 3), create_ball(world, -7), create_ball(world, 10)
        world:step(3)
        world:apply_explosion { position = { 0, 0, 0 }, radius = 5, falloff = 4, impulse_per_area = 8 }
        assert_near({ 8, 0, 0 }, near:get_linear_velocity())
        assert_near({ -6, 0, 0 }, faded:get_linear_velocity())
        assert.same({ true, true, false }, { near:is_awake(), faded:is_awake(), far:is_awake() })
    end)

    it("spins a compound by the impulse on each shape", function()
        local world = create_world()
        local body = world:create_object {
            shapes = { { type = "box", position = { 0, 2, 0 } }, { type = "box", position = { 0, -2, 0 } } },
        }
        world:apply_explosion { position = { -1, 2, 0 }, radius = 1, impulse_per_area = 3 }
        assert_near({ 1.5, 0, 0 }, body:get_linear_velocity())
        assert_near({ 0, 0, -6 / (2 * (1 / 6 + 4)) }, body:get_angular_velocity())
    end)

    it("inside a shape pushes its centre away, or up from the centre itself", function()
        local world = create_world()
        local offset, centered = create_ball(world, 0.5), create_ball(world, 0)
        world:apply_explosion { position = { 0, 0, 0 }, radius = 0, impulse_per_area = 2 }
        assert_near({ 2, 0, 0 }, offset:get_linear_velocity())
        assert_near({ 0, 2, 0 }, centered:get_linear_velocity())
    end)

    it("pulls with a negative impulse, and skips filtered shapes, triggers and kinematic bodies", function()
        local world = create_world()
        local pulled, ignored = create_ball(world, 2), create_ball(world, 4)
        local skipped = {
            ignored, create_ball(world, 6, { filter = { category_bits = 2 } }),
            create_ball(world, 8, { trigger = true }), create_ball(world, 10, { type = "kinematic" }),
        }
        world:apply_explosion {
            position = { 0, 0, 0 }, radius = 20, impulse_per_area = -1, filter = { mask_bits = 1, ignore = ignored },
        }
        assert_near({ -1, 0, 0 }, pulled:get_linear_velocity())
        for _, body in ipairs(skipped) do
            assert_near({ 0, 0, 0 }, body:get_linear_velocity(), 0)
        end
    end)

    it("rejects bad input and changes nothing", function()
        local world = create_world()
        create_ball(world, 2)
        local hash = world:get_state_hash()
        for _, case in ipairs {
            { "position", nil }, { "radius", nil }, { "radius", -1 }, { "falloff", 0 / 0 }, { "impulse_per_area", nil },
            { "impulse_per_area", math.huge }, { "filter", { mask = 1 } }, { "fallof", 1 },
        } do
            local explosion = { position = { 0, 0, 0 }, radius = 5, impulse_per_area = 1 }
            explosion[case[1]] = case[2]
            support.assert_raises({ case[1], "argument #2" }, world.apply_explosion, world, explosion)
        end
        assert.equal(hash, world:get_state_hash())
    end)
end)
