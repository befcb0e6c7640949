local bullet3d = require "bullet3d"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_near, assert_raises = support.assert_near, support.assert_raises

local function make_transforms(count, height)
    local transforms = {}
    for i = 1, count do
        table.move({ 3 * i, height, 0, 0, 0, math.sin(i), math.cos(i) }, 1, 7, #transforms + 1, transforms)
    end
    return transforms
end

local function slice(numbers, first, count)
    return table.move(numbers, first, first + count - 1, 1, {})
end

for _, planar in ipairs { false, true } do
    describe("batch calls in a " .. (planar and "planar" or "3D") .. " world", function()
        local world, definition
        before_each(function()
            world = bullet3d.world.create { planar = planar }
            definition = {
                mass = 3, user_data = "object", linear_velocity = { 1, 0, 0 },
                shapes = {
                    { type = "capsule" }, { type = "capsule", position = { 0.5, 0, 0 }, user_data = "second" },
                },
            }
        end)
        after_each(function() world:destroy() end)

        it("give the same bits as the single calls", function()
            local other = support.close_after_test(bullet3d.world.create { planar = planar })
            local transforms, moved, velocities = make_transforms(40, 0), make_transforms(40, 1), {}
            local objects, expected = world:create_objects(definition, transforms), {}
            for i = 1, 40 do
                definition.position = slice(transforms, 7 * i - 6, 3)
                definition.rotation = slice(transforms, 7 * i - 3, 4)
                expected[i] = other:create_object(definition)
            end
            assert.same(other:get_transforms(expected), world:get_transforms(objects))
            for i, object in ipairs(expected) do
                table.move({ i, -i, 2, 0.5, 1, i / 7 }, 1, 6, 6 * i - 5, velocities)
                object:set_world_transform(slice(moved, 7 * i - 6, 3), slice(moved, 7 * i - 3, 4))
                object:set_linear_velocity { i, -i, 2 }
                object:set_angular_velocity { 0.5, 1, i / 7 }
            end
            world:set_transforms(objects, moved)
            world:set_velocities(objects, velocities)
            assert.same(planar and { 1, -1, 0, 0, 0, 1 / 7 } or slice(velocities, 1, 6),
                world:get_velocities { objects[1] })
            support.step_world(world, 20)
            support.step_world(other, 20)
            assert.same(other:get_transforms(expected), world:get_transforms(objects))
            assert.same(other:get_velocities(expected), world:get_velocities(objects))
        end)

        it("create independent objects with the definition's Lua values", function()
            local objects = world:create_objects(definition, make_transforms(3, 0))
            objects[1]:get_shape(2):set_user_data("changed")
            objects[2]:destroy()
            assert.same({ objects[1], objects[3] }, world:get_collision_objects())
            assert.equal("object", objects[3]:get_user_data())
            assert.equal("second", objects[3]:get_shape(2):get_user_data())
            assert.is_nil(objects[3]:get_shape(1):get_user_data())
            assert.same({}, world:create_objects(definition, {}))
        end)

        it("are visible to the next query, however many objects they change", function()
            for _, count in ipairs { 1, 5, 300 } do
                local objects = world:create_objects({ shape = { type = "capsule" } }, make_transforms(count, 0))
                for _, height in ipairs { 0, 50 } do
                    for i, object in ipairs(objects) do
                        assert(world:overlap_point { 3 * i, height, 0 }[1] == object)
                        assert(not world:overlap_point { 3 * i, 50 - height, 0 }[1])
                    end
                    world:set_transforms(objects, make_transforms(count, 50))
                end
                for _, object in ipairs(objects) do
                    object:destroy()
                end
                assert.is_nil(world:cast_ray_closest({ 0, 50, 0 }, { 1000, 0, 0 }))
            end
        end)

        it("reuse and truncate `out`", function()
            local objects, out = world:create_objects(definition, make_transforms(2, 0)), {}
            assert.equal(out, world:get_velocities(objects, out))
            assert.same({ 1, 0, 0, 0, 0, 0 }, world:get_velocities({ objects[2] }, out))
        end)

        it("change nothing when any element is invalid", function()
            local objects = world:create_objects(definition, make_transforms(2, 0))
            local before = world:get_transforms(objects)
            local function reject_number(fragment, position, value)
                local transforms = make_transforms(2, 5)
                table.move(value, 1, #value, position, transforms)
                assert_raises(fragment, world.set_transforms, world, objects, transforms)
                assert_raises(fragment, world.create_objects, world, definition, transforms)
            end
            reject_number("transforms[9]", 9, { 0 / 0 })
            reject_number("transforms[8]", 8, { 1e10 })
            reject_number("transforms[14]", 14, { "1" })
            reject_number("zero", 11, { 0, 0, 0, 0 })
            reject_number("got 15 numbers", 15, { 1 })
            assert_raises("velocities[12]", world.set_velocities, world, objects,
                { 9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1e7 })
            definition.id = "same"
            assert_raises("'id'", world.create_objects, world, definition, make_transforms(1, 0))
            assert_raises("shape 1", world.create_objects, world, { shape = { type = "plane" } }, make_transforms(2, 0))
            local foreign = scenes.create_box(support.close_after_test(bullet3d.world.create()))
            assert_raises({ "objects[2]", "this world" }, world.set_transforms, world, { objects[1], foreign },
                make_transforms(2, 5))
            assert.same(before, world:get_transforms(objects))
            assert_near({ 1, 0, 0 }, objects[1]:get_linear_velocity())
            assert.equal(2, world:get_collision_object_count())
            objects[2]:set_type("trigger")
            assert_raises({ "objects[2]", "trigger" }, world.get_velocities, world, objects)
        end)
    end)
end
