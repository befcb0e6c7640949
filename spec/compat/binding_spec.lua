-- The behaviour that depends on src/binding/runtime/lua_compat.h.
local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_raises = support.assert_raises

describe("a 64-bit mask", function()
    local world, object, shape

    before_each(function()
        world = bullet3d.world.create()
        object = scenes.create_box(world)
        shape = object:get_shape(1)
    end)

    local function is_hit(mask_bits)
        return world:cast_ray_closest({ 0, 5, 0 }, { 0, -9, 0 }, { mask_bits = mask_bits }) ~= nil
    end

    it("keeps every bit through a setter and each getter", function()
        for _, digits in ipairs { "8000000000000001", "7fffffffffffffff", "0020000000000001", "fffffffffffffffe" } do
            shape:set_filter { category_bits = compat.to_int64(digits), mask_bits = compat.to_int64(digits) }
            shape:set_filter(shape:get_filter())
            for _, bits in ipairs {
                shape:get_filter().category_bits, shape:get_definition().filter.mask_bits,
                object:get_collision_filter_group(), object:get_collision_filter_mask(),
            } do
                assert.equal(digits, compat.format_int64(bits))
            end
        end
    end)

    it("filters by each bit alone", function()
        for index = 0, 63 do
            shape:set_filter { category_bits = 2 ^ index }
            assert.is_true(is_hit(compat.lshift(1, index)))
            assert.is_false(is_hit(compat.bnot(compat.lshift(1, index))))
        end
    end)

    it("is returned as a number where a double holds it", function()
        for _, bits in ipairs { 5, -1, -2, 2 ^ 60, -2 ^ 63 } do
            shape:set_filter { mask_bits = compat.to_int64(bits) }
            assert.same({ "number", bits }, { type(shape:get_filter().mask_bits), shape:get_filter().mask_bits })
        end
    end)

    it("must be an integer of 64 bits", function()
        for _, bits in ipairs { 0.5, 2 ^ 64, -2 ^ 64, math.huge, 0 / 0, "1" } do
            assert_raises({ "mask_bits", "must be an integer" }, shape.set_filter, shape, { mask_bits = bits })
        end
    end)

    it("may be a uint64_t, but no other cdata #needs_luajit", function()
        local ffi = require "ffi"
        shape:set_filter { mask_bits = ffi.new("uint64_t", compat.to_int64 "bfffffffffffffff") }
        assert.equal("bfffffffffffffff", compat.format_int64(shape:get_filter().mask_bits))
        for _, bits in ipairs { ffi.new("int32_t", 1), ffi.new "int64_t[1]", ffi.new "complex", ffi.typeof "int" } do
            assert_raises("got a cdata", shape.set_filter, shape, { mask_bits = bits })
        end
        assert_raises("got a cdata", object.set_mass, object, ffi.new("int64_t", 1))
    end)
end)

describe("a dropped world", function()
    for name, create_cycle in pairs {
        ["an object's user data"] = function(world, object) object:set_user_data { world, object } end,
        ["a shape's user data"] = function(world, object) object:get_shape(1):set_user_data(world) end,
        ["a callback target"] = function(world) scenes.create_box(world, { callback_target = { world } }) end,
        ["a pending cast"] = function(world)
            world:cast_ray_async({ 0, 1, 0 }, { 0, -1, 0 }, function() return world end)
        end,
    } do
        it("is collected when " .. name .. " refers to it", function()
            local worlds = setmetatable({}, { __mode = "k" })
            coroutine.wrap(function()
                local world = bullet3d.world.create()
                worlds[world] = true
                create_cycle(world, scenes.create_box(world))
            end)()
            collectgarbage()
            collectgarbage()
            assert.is_nil(next(worlds))
        end)
    end

    it("keeps its user data while the handle of one shape is reachable", function()
        local shape = scenes.create_box(bullet3d.world.create(), { user_data = { "kept" } }):get_shape(1)
        collectgarbage()
        collectgarbage()
        assert.same({ "kept" }, shape:get_collision_object():get_user_data())
    end)
end)

describe("an error that unwinds C frames", function()
    it("keeps its value, and leaves the world usable, in a loop that LuaJIT compiles", function()
        local world, failure = bullet3d.world.create(), {}
        scenes.create_floor(world)
        local box = scenes.create_box(world, {
            pre_solve_callbacks = true, callback_target = { on_pre_solve = function() error(failure) end },
        })
        local raising_table = setmetatable({}, { __index = function() error(failure) end })
        for _ = 1, 200 do
            box:set_awake(true)
            assert.equal(failure, select(2, pcall(world.step, world, 1 / 60)))
            assert.equal(failure, select(2, pcall(world.create_object, world, { shapes = { raising_table } })))
        end
        assert.equal(2, world:get_collision_object_count())
        support.assert_near({ 0, 0.5, 0 }, box:get_position(), 0.01)
    end)
end)

describe("a field of a vmath value", function()
    it("rounds to float32 and keeps NaN, in a loop that LuaJIT compiles", function()
        local vmath = bullet3d.vmath
        for _, value in ipairs { vmath.vector3(), vmath.vector4(), vmath.quat() } do
            local error_sum, nan_count = 0, 0
            for i = 1, 1000 do
                value.x, value.y, value.z = 2 ^ 24 + 1, i, 0 / 0
                error_sum = error_sum + math.abs(value.x - 2 ^ 24) + math.abs(value.y - i)
                nan_count = nan_count + (value.z ~= value.z and 1 or 0)
            end
            assert.same({ 0, 1000 }, { error_sum, nan_count })
        end
    end)

    it("that does not exist raises an error at the caller's line", function()
        assert_raises({ "binding_spec.lua", "not 'w'" }, function() return -bullet3d.vmath.vector3().w end)
    end)
end)

describe("a long batch of results", function()
    it("is written raw and in order, and truncates a longer table", function()
        local world, objects, expected_transforms, expected_velocities = bullet3d.world.create(), {}, {}, {}
        for i = 1, 300 do
            objects[i] = scenes.create_box(world, {
                position = { i, 0.1, -i }, rotation = { 0, 1, 0, 0 }, linear_velocity = { 1, 2, i },
                angular_velocity = { -i, 3, 4 },
            })
            table.move({ i, 0.1, -i, 0, 1, 0, 0 }, 1, 7, #expected_transforms + 1, expected_transforms)
            table.move({ 1, 2, i, -i, 3, 4 }, 1, 6, #expected_velocities + 1, expected_velocities)
        end
        local out = setmetatable({}, { __newindex = error })
        assert.same(expected_transforms, world:get_transforms(objects, out))
        assert.same(expected_velocities, world:get_velocities(objects, out))
    end)
end)
