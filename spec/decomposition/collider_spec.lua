local bullet3d = require "bullet3d"
local bullet_host = require "bullet_host"
local meshes = require "spec.decomposition.meshes"
local fixtures = require "spec.native.fixtures"
local support = require "spec.support"
local vector = require "spec.support.vector"

local assert_near = support.assert_near

-- A U in the XY plane: 3 wide, 2 high and 1 deep, with a notch from (1, 1) to (2, 2).
local U_CELLS = { { 0, 0, 0 }, { 1, 0, 0 }, { 2, 0, 0 }, { 0, 1, 0 }, { 2, 1, 0 } }

describe('collider = "decomposition"', function()
    local MUG = bullet3d.geometry.create(meshes.create_mug(0.08, 16))
    local RING = bullet3d.geometry.create(meshes.create_ring(1, 0.2, 24, 8))
    local world
    before_each(function() world = fixtures.create_world() end)

    local function create_decomposed(geometry, definition)
        definition = definition or {}
        definition.shape = { geometry = geometry, collider = "decomposition" }
        return world:create_object(definition)
    end

    local function create_u(definition)
        return create_decomposed(bullet3d.geometry.create(meshes.create_polycube(U_CELLS)), definition)
    end

    local function create_floor()
        world:create_object { type = "static", shape = { type = "plane" } }
    end

    it("is one slot with the mesh's geometry and mass, whose hulls are cached and not counted", function()
        collectgarbage()
        local count = bullet3d.geometry.count()
        local mesh = bullet3d.geometry.create(meshes.create_table())
        local first, second = create_decomposed(mesh), create_decomposed(mesh)
        local shape = first:get_shape(1)
        assert.same({ 1, bullet3d.shape.SHAPE_TYPE_MESH, count + 1 },
            { first:get_shape_count(), shape:get_type(), bullet3d.geometry.count() })
        assert_near(36, first:get_mass(), 1e-9)
        assert.equal("decomposition", shape:get_definition().collider)
        assert.equal(shape:get_native(), second:get_shape(1):get_native())
        assert.equal(5, #bullet_host.describe_shape(shape:get_native()).children)
    end)

    it("is solid for queries, without internal faces", function()
        local shape = create_u({ type = "static", scale = { 2, 1, 1 } }):get_shape(1)
        assert.is_true(shape:contains_point { 3, 0.5, 0.5 })
        assert.is_false(shape:contains_point { 3, 1.5, 0.5 })
        assert_near({ 3, 1, 0.5 }, shape:get_closest_point { 3, 1.4, 0.5 })
        local function list_entries(origin)
            local list = {}
            for i, hit in ipairs(world:cast_ray(origin, { 20, 0, 0 })) do
                list[i] = hit.point.x
            end
            return list
        end
        assert_near({ 0 }, list_entries { -1, 0.5, 0.5 })
        assert_near({ 0, 4 }, list_entries { -1, 1.5, 0.5 })
        assert.is_nil(world:cast_ray_closest({ 0.5, 0.5, 0.5 }, { 20, 0, 0 }))
        local sphere = { type = "sphere", radius = 0.25, position = { 3, 5, 0.5 } }
        assert_near((5 - 1.25) / 10, world:cast_shape_closest(sphere, { 0, -10, 0 }).fraction, 1e-6)
        assert.same({}, world:overlap_shape { type = "sphere", radius = 0.45, position = { 3, 1.5, 0.5 } })
        assert_near(1, (shape:get_distance(create_u({ position = { 7, 0, 0 } }):get_shape(1))), 1e-6)
    end)

    it("gives Bullet the same hulls, natively and in an export", function()
        local object = create_decomposed(MUG, { type = "static", scale = { 1.5, 1, 2 } })
        local host = fixtures.create_bullet_world()
        host:add_body(object:get_native_shape(), { 0, 0, 0 }, { 0, 0, 0, 1 })
        fixtures.assert_equal_raycasts(world, host, { 0, 0.5, 0 })
        fixtures.assert_equal_raycasts(world, fixtures.import_world(world), { 0, 0.5, 0 })
    end)

    for _, speed in ipairs { 0, 80 } do
        it(("lets a mug hold a ball that arrives at %g m/s"):format(speed), function()
            create_floor()
            local mug = create_decomposed(MUG, { mass = 5 })
            local ball = world:create_object {
                position = { 0, 2, 0 }, linear_velocity = { 0, -speed, 0 }, shape = { type = "sphere", radius = 0.25 },
            }
            support.simulate(world, 2)
            assert_near(0.08 + 0.25, ball:get_position().y, 0.02 * math.sqrt(4.2))
            assert_near({ 0, 0, 0 }, mug:get_position(), 0.01)
        end)

        it(("lets rings that fall at %g m/s drop over a post and stack"):format(speed), function()
            create_floor()
            world:create_object { type = "static", shape = { type = "cylinder", radius = 0.6, height = 4 } }
            for i = 1, 2 do
                local ring = create_decomposed(RING, { position = { 0, 3, 0 }, linear_velocity = { 0, -speed, 0 } })
                support.simulate(world, 1.5)
                assert_near(0.4 * i - 0.2, ring:get_position().y, 0.03)
            end
        end)
    end

    it("rests on a mesh floor and falls asleep", function()
        world:create_object {
            type = "static",
            shape = { type = "mesh", vertices = { -9, 0, -9, 30, 0, -9, -9, 0, 30 }, indices = { 1, 3, 2 } },
        }
        local object = create_decomposed(bullet3d.geometry.create(meshes.create_table()), { position = { 0, 0.2, 0 } })
        support.simulate(world, 4)
        assert_near({ 0, 0, 0 }, object:get_position(), 0.005)
        assert.is_false(object:is_awake())
    end)

    for _, kind in ipairs { "box", "sphere" } do
        it(("lets a %s slide over the seams between its hulls"):format(kind), function()
            local cells = {}
            for x = 0, 11 do -- a flat top at y = 1, on teeth
                cells[#cells + 1] = { x, 0, 0 }
                for y = -1, x % 4 < 3 and -6 or 0, -1 do
                    cells[#cells + 1] = { x, y, 0 }
                end
            end
            local rotation = vector.quat_from_axis_angle({ 0, 1, 0 }, 0.5)
            create_decomposed(bullet3d.geometry.create(meshes.create_polycube(cells)),
                { type = "static", friction = 0, rotation = rotation })
            local velocity = vector.rotate(rotation, { 5, 0, 0 })
            local body = world:create_object {
                position = vector.rotate(rotation, { 0.5, 1.25, 0.5 }), rotation = rotation, scale = 0.5,
                linear_velocity = velocity, shape = { type = kind },
            }
            support.simulate(world, 2, function() assert_near(velocity, body:get_linear_velocity(), 0.02) end)
        end)
    end

    it("continues bit-identically in a deserialized world", function()
        create_floor()
        create_u { rotation = { 0.2, 0.1, 0.3, 1 }, position = { 0, 1, 0 } }
        support.step_world(world, 30)
        local copy = support.close_after_test(assert(bullet3d.world.deserialize(world:serialize())))
        support.step_world(world, 30)
        support.step_world(copy, 30)
        assert.equal(world:get_state_hash(), copy:get_state_hash())
    end)

    it("carries a mover", function()
        create_u { type = "static" }
        local result = world:create_mover { position = { 1.5, 3, 0.5 } }:move { 0, -9, 0 }
        assert_near({ 1.5, 1, 0.5 }, result.position)
    end)
end)
