local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local support = require "spec.support"
local scenes = require "spec.support.scenes"
local assert_near, simulate, vmath = support.assert_near, support.simulate, bullet3d.vmath

local function is_colliding(floor_filter, box_filter)
    local world = bullet3d.world.create()
    scenes.create_floor(world, { filter = floor_filter })
    local box = scenes.create_box(world, { filter = box_filter })
    simulate(world, 1)
    return box:get_position().y > 0
end

describe("a filter", function()
    it("needs each mask to match the other's category, over all 64 bits", function()
        for _, bit_index in ipairs { 0, 16, 40, 63 } do
            local bit = compat.lshift(1, bit_index)
            assert.is_true(is_colliding({ category_bits = bit }, { mask_bits = bit }))
            assert.is_false(is_colliding({ category_bits = bit }, { mask_bits = compat.bnot(bit) }))
            assert.is_false(is_colliding({ mask_bits = compat.bnot(bit) }, { category_bits = bit }))
        end
    end)

    it("gives an equal group_index precedence over the masks", function()
        assert.is_true(is_colliding({ group_index = 3, mask_bits = 0 }, { group_index = 3 }))
        assert.is_false(is_colliding({ group_index = -3 }, { group_index = -3 }))
        assert.is_true(is_colliding({ group_index = -3 }, { group_index = -4 }))
        assert.is_false(is_colliding({ group_index = 3, mask_bits = 0 }, { group_index = 4 }))
    end)

    it("belongs to each slot", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world)
        local body = world:create_object { position = { 0, 3, 0 }, shapes = {
            { type = "box" }, { type = "box", position = { 0, -1, 0 }, filter = { mask_bits = 0 } },
        } }
        simulate(world, 2)
        assert_near(0.5, body:get_position().y, 1e-3)
    end)

    it("lets a sleeping body fall when either side changes, and collides again when it is restored", function()
        for side = 1, 2 do
            local world = bullet3d.world.create()
            local objects = { scenes.create_floor(world), scenes.create_box(world) }
            simulate(world, 3)
            objects[side]:get_shape(1):set_filter { mask_bits = 0 }
            simulate(world, 0.2)
            assert.is_true(objects[2]:get_position().y < 0.3)
            objects[side]:get_shape(1):set_filter { mask_bits = -1 }
            simulate(world, 2)
            assert_near(0.5, objects[2]:get_position().y, 1e-3)
        end
    end)
end)

describe("a one-way shape", function()
    local function create_platform(world, fields)
        fields = fields or {}
        return world:create_object { type = "static", position = { 0, 2, 0 }, rotation = fields.rotation, shapes = {
            fields.shape or { type = "box", dimensions = { 10, 0.2, 10 }, one_way = { 0, 1, 0 } },
        } }
    end

    it("lets a body pass upward at full speed, and then supports it", function()
        for _, create_body in ipairs { scenes.create_sphere, scenes.create_box } do
            for top, shape in pairs { [2.1] = false, [2] = scenes.make_quad_mesh(10, { one_way = { 0, 1, 0 } }) } do
                local world = bullet3d.world.create()
                create_platform(world, { shape = shape })
                local body = create_body(world, { linear_velocity = { 0, 9, 0 } })
                simulate(world, 0.8)
                assert_near(1, body:get_linear_velocity().y, 1e-4)
                simulate(world, 2)
                assert_near(top + 0.5, body:get_position().y, 1e-3)
            end
        end
    end)

    it("does not lift a body that passes only partly through", function()
        local world = bullet3d.world.create()
        create_platform(world)
        local box = scenes.create_box(world, { linear_velocity = { 0, 6.2, 0 } })
        simulate(world, 2)
        assert.is_true(box:get_position().y < 0)
    end)

    it("rotates with its shape", function()
        local world = bullet3d.world.create()
        create_platform(world, { rotation = vmath.quat_rotation_x(math.pi) })
        local box = scenes.create_box(world, { position = { 0, 4, 0 } })
        simulate(world, 2)
        assert.is_true(box:get_position().y < 0)
    end)

    it("stops a fast body only from the solid side", function()
        local world = scenes.create_zero_gravity_world()
        create_platform(world)
        local rising = scenes.create_sphere(world, { position = { -2, -20, 0 }, linear_velocity = { 0, 300, 0 } })
        local falling = scenes.create_sphere(world, { position = { 2, 20, 0 }, linear_velocity = { 0, -300, 0 } })
        simulate(world, 1)
        assert_near(280, rising:get_position().y, 1e-2)
        assert_near(2.6, falling:get_position().y, 0.01)
    end)
end)

describe("callbacks", function()
    it("disable a pair that on_contact_filter rejects, with one call", function()
        local world = bullet3d.world.create()
        local call_count = 0
        local target = { on_contact_filter = function() call_count = call_count + 1; return false end }
        scenes.create_floor(world, { contact_filter_callbacks = true, callback_target = target })
        local box = scenes.create_box(world)
        simulate(world, 1)
        assert_near(-10, box:get_linear_velocity().y, 1e-4)
        assert.equal(1, call_count)
    end)

    it("disable a contact for each step in which on_pre_solve returns false", function()
        local world = bullet3d.world.create()
        local is_solid, call_count = true, 0
        local target = { on_pre_solve = function() call_count = call_count + 1; return is_solid end }
        scenes.create_floor(world, { pre_solve_callbacks = true, callback_target = target })
        local box = scenes.create_box(world)
        simulate(world, 1)
        assert.equal(60, call_count)
        assert_near(0.5, box:get_position().y, 1e-3)
        is_solid = false
        simulate(world, 0.1)
        assert_near(-1, box:get_linear_velocity().y, 1e-2)
    end)

    it("are respected by a fast body", function()
        local methods = { contact_filter_callbacks = "on_contact_filter", pre_solve_callbacks = "on_pre_solve" }
        for flag, method in pairs(methods) do
            local world = scenes.create_zero_gravity_world()
            scenes.create_floor(world, { [flag] = true, callback_target = { [method] = function() return false end } })
            local sphere = scenes.create_sphere(world, { position = { 0, 12, 0 }, linear_velocity = { 0, -300, 0 } })
            simulate(world, 1)
            assert_near(-288, sphere:get_position().y, 1e-2)
        end
    end)
end)

describe("start_static_contacts", function()
    it("decides whether a new static shape wakes the sleeping body that it overlaps", function()
        for _, is_enabled in ipairs { true, false } do
            local world = bullet3d.world.create()
            scenes.create_floor(world)
            local box = scenes.create_box(world)
            simulate(world, 3)
            world:create_object { type = "static", position = { 0.9, 0.5, 0 }, shapes = {
                { type = "box", start_static_contacts = is_enabled },
            } }
            simulate(world, 0.5)
            assert.equal(is_enabled, box:is_awake())
            assert_near(is_enabled and -0.1 or 0, box:get_position().x, 0.01)
        end
    end)
end)
