local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_near, assert_raises = support.assert_near, support.assert_raises
local api, objects, vmath = bullet3d.shape, bullet3d.collision_object, bullet3d.vmath
local v3 = vmath.vector3

local CLOUD = { v3(0, 0, 0), v3(1, 0, 0), v3(0.125), v3(0, 1, 0), v3(0, 0, 1), v3(1, 0, 0) }

for _, scale in ipairs { 1, 0.1 } do
    describe("Defold's shape API at scale " .. scale, function()
        local world, object, sphere, box, capsule, hull, mesh

        before_each(function()
            world = bullet3d.world.create { scale = scale }
            object = world:create_object { mass = 3, shapes = {
                { type = "sphere", diameter = 3 },
                { type = "box", dimensions = { 1, 2, 3 }, position = { 5, 0, 0 }, rotation = { 0, 1, 0, 0 } },
                { type = "capsule", diameter = 1, height = 4 },
                { type = "hull", vertices = CLOUD },
                scenes.make_quad_mesh(2, { collider = "hull" }),
            } }
            sphere, box, capsule, hull, mesh = compat.unpack(objects.get_shapes(object))
        end)
        after_each(function() world:destroy() end)

        it("numbers the slots in order, each with one handle", function()
            assert.equal(5, objects.get_shape_count(object))
            for index, shape in ipairs { sphere, box, capsule, hull, mesh } do
                assert.is_true(rawequal(shape, objects.get_shape(object, index + 0.0)))
                assert.is_true(rawequal(object, api.get_collision_object(shape)))
                assert.is_true(rawequal(world, api.get_world(shape)))
                assert.equal(index, api.get_index(shape))
                assert.equal(index - 1, api.get_type(shape))
            end
            for _, index in ipairs { 0, 6, 1.5, "1", 0 / 0 } do
                assert_raises("must be an integer between 1 and 5", objects.get_shape, object, index)
            end
        end)

        it("reads each type's own fields and no others", function()
            assert.same({ type = api.SHAPE_TYPE_SPHERE, diameter = 3 }, api.get_shape(sphere))
            assert.same({ type = api.SHAPE_TYPE_BOX, dimensions = v3(1, 2, 3) }, api.get_shape(box))
            assert.same({ type = api.SHAPE_TYPE_CAPSULE, diameter = 1, height = 4 }, api.get_shape(capsule))
            assert.same({ type = api.SHAPE_TYPE_HULL, vertices = CLOUD }, api.get_shape(hull))
            assert.same({ type = api.SHAPE_TYPE_MESH }, api.get_shape(mesh))
        end)

        it("copies definitions both ways", function()
            local definition = { type = api.SHAPE_TYPE_BOX, dimensions = v3(4, 5, 6) }
            api.set_shape(box, definition)
            definition.dimensions.x = 9
            api.get_shape(box).dimensions.y = 9
            assert.equal(v3(4, 5, 6), api.get_shape(box).dimensions)
        end)

        it("resizes each convex type, keeping the transform, mass and velocity", function()
            object:set_linear_velocity { 1, 2, 3 }
            local definitions = {
                [sphere] = { type = 0, diameter = 0.5 },
                [box] = { type = 1, dimensions = v3(2) },
                [capsule] = { type = 2, diameter = 2, height = 0.25 },
                [hull] = { type = 3, vertices = { v3(0), v3(2, 0, 0), v3(0, 2, 0), v3(2, 2, 0) } },
            }
            for shape, definition in pairs(definitions) do
                api.set_shape(shape, definition)
                assert.same(definition, api.get_shape(shape))
            end
            assert_near({ 5, 0, 0 }, (api.get_local_transform(box)))
            assert_near(3, object:get_mass())
            assert_near({ 1, 2, 3 }, object:get_linear_velocity())
        end)

        it("ignores unknown fields and a pose in set_shape, and honours __index", function()
            local defaults = { type = "sphere", radius = 2 }
            api.set_shape(sphere, setmetatable({ position = "far", colour = 1 }, { __index = defaults }))
            assert.equal(4, api.get_shape(sphere).diameter)
            assert_near({ 0, 0, 0 }, (api.get_local_transform(sphere)))
        end)

        it("moves a slot, normalising the rotation and leaving the caller's alone", function()
            local rotation = vmath.quat(0, 0, 3, 3)
            api.set_local_transform(box, v3(0, 10, 0), rotation)
            local position, turned = api.get_local_transform(box)
            assert_near({ 0, 10, 0 }, position)
            assert_near(vmath.quat_rotation_z(math.pi / 2), turned)
            assert.equal(3, rotation.w)
            assert_near({ 1, 10.5, 1.5 }, box:get_aabb().upper)
        end)

        it("rejects bad definitions and leaves the shape as it was", function()
            local refusals = {
                { box, nil, "must be a table, got nil" },
                { box, { dimensions = v3(1) }, "Missing required field 'type'" },
                { box, { type = 99 }, "Unsupported shape type" },
                { box, { type = "cube" }, "Unsupported shape type" },
                { mesh, { type = api.SHAPE_TYPE_MESH }, "Unsupported shape type" },
                { mesh, { type = "sphere", diameter = 1 }, "must match the existing shape type" },
                { box, { type = "sphere", diameter = 1 }, "must match the existing shape type" },
                { box, { type = "box" }, "Missing required field 'dimensions'" },
                { box, { type = "box", dimensions = v3(1, 0, 1) }, "greater than zero" },
                { box, { type = "box", dimensions = v3(1, 0 / 0, 1) }, "not numbers" },
                { box, { type = "box", dimensions = v3(math.huge) }, "must be finite" },
                { box, { type = "box", dimensions = vmath.vector4(1) }, "got a vmath.vector4" },
                { box, { type = "box", dimensions = { 1, 1 } }, "whose z is nil" },
                { box, { type = "box", dimensions = v3(1), half_extents = v3(1) }, "set 'dimensions' to nil" },
                { sphere, { type = "sphere", diameter = -1 }, "greater than zero" },
                { sphere, { type = "sphere", diameter = 1e100 }, "must be finite" },
                { sphere, { type = "sphere", diameter = 1e10 }, "must be between" },
                { sphere, { type = "sphere", diameter = "1" }, "must be a number" },
                { capsule, { type = "capsule", diameter = 1 }, "Missing required field 'height'" },
                { capsule, { type = "capsule", diameter = 1, height = 0 }, "greater than zero" },
                { hull, { type = "hull", vertices = { v3(0), v3(1), v3(2) } }, "at least four points" },
                { hull, { type = "hull", vertices = { v3(0), v3(1), v3(2), true } }, "vertices[4]" },
            }
            for _, refusal in ipairs(refusals) do
                local shape, before = refusal[1], api.get_shape(refusal[1])
                assert_raises({ "bullet3d.shape.set_shape", refusal[3] }, api.set_shape, shape, refusal[2])
                assert.same(before, api.get_shape(shape))
            end
        end)

        it("rejects bad transforms and leaves the shape where it was", function()
            local refusals = {
                { nil, vmath.quat(), "position (argument #2)" },
                { v3(1), nil, "rotation (argument #3)" },
                { v3(0 / 0), vmath.quat(), "not numbers" },
                { { 1e100, 0, 0 }, vmath.quat(), "must be finite" },
                { v3(1), vmath.quat(0, 0, 0, 0), "non-zero quaternion" },
                { v3(1), v3(1), "must be a rotation" },
            }
            for _, refusal in ipairs(refusals) do
                assert_raises({ "set_local_transform", refusal[3] }, api.set_local_transform, box, refusal[1],
                    refusal[2])
                assert.same({ v3(5, 0, 0), vmath.quat(0, 1, 0, 0) }, { api.get_local_transform(box) })
            end
        end)

        it("gives a non-compound object no child transform", function()
            local lone = world:create_object { shape = { type = "box" } }:get_shape(1)
            assert.same({ v3(0), vmath.quat() }, { api.get_local_transform(lone) })
            assert_raises("compound", api.set_local_transform, lone, v3(1), vmath.quat())
            assert_raises("compound", world.create_object, world, { shape = { type = "box", position = { 1, 0, 0 } } })
            assert_raises("compound", lone.destroy, lone)
            assert_raises("compound", objects.add_shape, lone:get_collision_object(), { type = "box" })
        end)

        it("is valid only for live shapes, and raises on dead ones", function()
            assert.is_true(api.is_valid(box))
            assert.matches("^Bullet3D%.bullet3d_shape = %S+ %(shape 2%) box 1 x 2 x 3 at %(5, 0, 0%)$", tostring(box))
            object:destroy()
            for _, value in ipairs { box, object, world, {}, 1, "box", io.stdout } do
                assert.is_false(api.is_valid(value))
            end
            assert.is_false(api.is_valid())
            assert.matches("^Bullet3D%.bullet3d_shape = %S+ %(destroyed%)$", tostring(box))
            assert.are_not.equal(box, scenes.create_box(world):get_shape(1))
            for name, call in pairs(api) do
                if name:find("^get_") and name ~= "get_closest_point" and name ~= "get_material_name" then
                    assert_raises("Invalid bullet3d shape handle", call, box)
                end
            end
        end)
    end)
end

describe("a shape", function()
    local world
    before_each(function() world = bullet3d.world.create() end)
    after_each(function() world:destroy() end)

    it("has constants of our own from 32", function()
        local names = {
            "CYLINDER", "CONE", "PLANE", "HEIGHTFIELD", "TET_MESH", "POLYLINE", "CIRCLE", "RECTANGLE", "POLYGON",
            "SEGMENT", "CHAIN_SEGMENT",
        }
        for i, name in ipairs(names) do
            assert.equal(31 + i, api["SHAPE_TYPE_" .. name])
        end
    end)

    it("uses scaled dimensions, but keeps its geometry unscaled", function()
        local object = world:create_object { scale = { 2, 3, 4 }, shapes = {
            { type = "box", position = { 1, 1, 1 } }, { type = "hull", vertices = CLOUD },
        } }
        local box, hull = compat.unpack(object:get_shapes())
        assert_near({ 2, 3, 4 }, box:get_shape().dimensions)
        assert_near({ 2, 3, 4 }, (box:get_local_transform()))
        assert_near({ 0, 3, 0 }, hull:get_shape().vertices[4])
        hull:set_shape(hull:get_shape())
        assert.same(CLOUD, hull:get_geometry():get_definition().vertices)
        box:set_shape { type = "box", dimensions = { 12, 12, 12 } }
        assert_near({ 6, 4, 3 }, box:get_geometry():get_definition().dimensions)
        box:set_geometry { type = "box", dimensions = { 2, 2, 2 } }
        assert_near({ 4, 6, 8 }, box:get_shape().dimensions)
        assert_raises("non-uniform scale", box.set_geometry, box, { type = "sphere" })
    end)

    it("has scaled dimensions in a planar world whatever the scale's z", function()
        local flat = support.close_after_test(bullet3d.world.create { planar = true })
        local capsule = flat:create_object { scale = { 2, 2 }, shape = { type = "capsule" } }:get_shape(1)
        assert.same({ type = api.SHAPE_TYPE_CAPSULE, diameter = 2, height = 2 }, capsule:get_shape())
        capsule:set_shape { type = "capsule", diameter = 1, height = 3 }
        assert_near({ 0.5, 2, 0 }, capsule:get_aabb().upper)
    end)

    it("stays a capsule with no straight part, whose definition can be set again", function()
        local shape = world:create_object { shape = { type = "capsule" } }:get_shape(1)
        shape:set_shape { type = "capsule", diameter = 2, total_height = 1 }
        shape:set_shape(shape:get_shape())
        assert.equal(api.SHAPE_TYPE_CAPSULE, shape:get_type())
        assert.equal(0, shape:get_shape().height)
        assert_near({ 1, 1, 1 }, shape:get_aabb().upper)
    end)

    it("reports its world transform, bounds, centre and mass", function()
        local quarter = vmath.quat_rotation_z(math.pi / 2)
        local shape = world:create_object { position = { 10, 0, 0 }, rotation = quarter, shapes = {
            { type = "box", dimensions = { 1, 2, 3 }, position = { 4, 0, 0 }, density = 2 },
        } }:get_shape(1)
        local position, rotation = shape:get_world_transform()
        assert_near({ 10, 4, 0 }, position)
        assert_near(quarter, rotation)
        assert_near({ 9, 3.5, -1.5 }, shape:get_aabb().lower)
        local padding = shape:get_padded_aabb().upper - shape:get_aabb().upper
        assert.is_true(padding.x > 0 and padding.x < 0.1)
        assert_near({ 4, 0, 0 }, shape:get_local_center())
        local properties = shape:get_mass_properties()
        assert_near(12, properties.mass)
        assert_near({ 4, 0, 0 }, properties.center)
        assert_near({ 13, 10, 5 }, properties.inertia)
    end)

    it("has an id that is never reused", function()
        local object, seen = scenes.create_box(world), {}
        for _ = 1, 20 do
            local shape = object:add_shape { type = "box" }
            assert.is_true(compat.is_integer(shape:get_id()))
            assert.is_nil(seen[shape:get_id()])
            seen[shape:get_id()] = true
            shape:destroy()
        end
    end)

    it("detaches with its transform, velocity, properties and fraction of the mass", function()
        local object = world:create_object { position = v3(0, 9, 0), mass = 8, shapes = {
            { type = "box", position = { -1, 0, 0 } },
            { type = "box", position = { 1, 0, 0 }, friction = 0.9, user_data = "wing" },
        } }
        object:set_angular_velocity { 0, 0, 2 }
        local wing = object:get_shape(2)
        assert_raises("unknown field 'shapes'", wing.detach, wing, { shapes = {} })
        local debris = wing:detach { id = "debris", restitution = 0.25 }
        assert.is_false(wing:is_valid())
        assert.equal(1, object:get_shape_count())
        assert.equal(debris, world:get_object("debris"))
        assert_near({ 1, 9, 0 }, debris:get_position())
        assert_near({ 0, 2, 0 }, debris:get_linear_velocity())
        assert_near({ 0, 0, 2 }, debris:get_angular_velocity())
        assert_near({ 4, 0.9, 0.25 }, { debris:get_mass(), debris:get_friction(), debris:get_restitution() })
        assert.equal("wing", debris:get_shape(1):get_user_data())
    end)

    it("names a changed type as the fault before the sizes that the new type lacks", function()
        local shape = world:create_object { shape = { type = "box" } }:get_shape(1)
        local definition = shape:get_shape()
        definition.type = bullet3d.shape.SHAPE_TYPE_SPHERE
        support.assert_raises("must match the existing shape type", shape.set_shape, shape, definition)
    end)
end)
