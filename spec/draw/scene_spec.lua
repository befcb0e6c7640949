-- The retained scene must follow every edit through the change log: it is compared with one built from scratch.
local Scene = require "bullet3d.draw.scene"
local bullet3d = require "bullet3d"
local encode = require "bullet3d.draw.encode"
local scenes = require "spec.support.scenes"
local support = require "spec.support"

local TETRAHEDRON = { type = "hull", vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 } }

local function describe_scene(scene)
    local descriptions = {}
    for index, node in pairs(scene.nodes) do
        local instance = node.instance
        descriptions[index] = node.owner and { node.owner.index, instance and {
            tostring(instance.mesh), encode.flatten_matrix(instance.matrix), instance.stretch, instance.color,
            instance.is_trigger,
        } } or { node.id, node.state, node.is_moving }
    end
    return descriptions
end

local function assert_current(scene, world)
    local fresh_scene = Scene.new()
    fresh_scene:update(world)
    assert.same(describe_scene(fresh_scene), describe_scene(scene))
end

local EDITS = {
    destroy = function(object) object:destroy() end,
    set_enabled = function(object) object:set_enabled(false) end,
    set_type = function(object) object:set_type "trigger" end,
    set_scale = function(object) object:set_scale(2) end,
    set_position = function(object) object:set_position { 0, 9, 0 } end,
    set_transforms = function(object) object:get_world():set_transforms({ object }, { 0, 9, 0, 0, 0, 0, 1 }) end,
    add_shape = function(object) object:add_shape(TETRAHEDRON) end,
    activate = function(object) object:activate(true) end,
    ["shape.destroy"] = function(_, shape) shape:destroy() end,
    ["shape.detach"] = function(_, shape) shape:detach() end,
    ["shape.set_shape"] = function(_, shape) shape:set_shape { type = "box", dimensions = { 1, 2, 3 } } end,
    ["shape.set_geometry"] = function(_, shape) shape:set_geometry(TETRAHEDRON) end,
    ["shape.set_local_transform"] = function(_, shape) shape:set_local_transform({ 1, 0, 0 }, { 0, 1, 0, 1 }) end,
    ["shape.set_custom_color"] = function(_, shape) shape:set_custom_color { 1, 0, 0 } end,
    ["shape.set_world_drawing"] = function(_, shape) shape:set_world_drawing(false) end,
    ["shape.set_trigger"] = function(_, shape) shape:set_trigger(true) end,
}

describe("the retained scene", function()
    for name, edit in pairs(EDITS) do
        it("follows " .. name .. " on a static, a sleeping and an awake object", function()
            for _, state in ipairs { "static", "sleeping", "awake" } do
                local world, scene = scenes.create_zero_gravity_world(), Scene.new()
                local object = world:create_object {
                    type = state == "static" and state or nil, shapes = { { type = "box" }, { type = "capsule" } },
                }
                support.simulate(world, state == "sleeping" and 3 or 0.1)
                assert.equal(state, scene:update(world)[1].state)
                edit(object, object:get_shape(1))
                local objects, shapes, removed = scene:update(world)
                assert.is_true(#objects + #shapes + #removed > 0 or name == "activate")
                assert_current(scene, world)
            end
        end)
    end

    it("follows each set_heights, which may otherwise edit a geometry in place", function()
        local world, scene = bullet3d.world.create(), Scene.new()
        local shape = world:create_object {
            type = "static", shape = { type = "heightfield", heights = { 0, 0, 0, 0 }, columns = 2, rows = 2 },
        }:get_shape(1)
        for height = 1, 3 do
            shape:set_heights(1, 1, 1, { height })
            assert.equal(height, select(2, scene:update(world))[1].instance.mesh.vertices[2])
        end
    end)

    for name, edit in pairs(EDITS) do
        it("follows a restore that undoes " .. name, function()
            local world, scene = scenes.create_zero_gravity_world(), Scene.new()
            local object = world:create_object { type = "static", shapes = { { type = "box" }, { type = "capsule" } } }
            local state = world:save_state()
            edit(object, object:get_shape(1))
            scene:update(world)
            world:restore_state(state)
            scene:update(world)
            assert_current(scene, world)
        end)
    end

    it("follows random edits, collisions and sleep, at any update interval", function()
        local world, random, objects, edits = bullet3d.world.create(), support.random(4), {}, {}
        for name in pairs(EDITS) do
            edits[#edits + 1] = name
        end
        table.sort(edits)
        scenes.create_floor(world)
        local observers = { [1] = Scene.new(), [7] = Scene.new(), [400] = Scene.new() }
        for step = 0, 1200 do
            local index = random:integer(20)
            local object = objects[index]
            if not (object and object:is_valid()) then
                objects[index] = scenes.create_box(world, {
                    position = { random:number(-9, 9), 1, random:number(-9, 9) },
                })
            elseif not object:is_enabled() then
                object:set_enabled(true)
            elseif object:get_shape_count() > 0 and random:chance(0.1) then
                pcall(EDITS[random:pick(edits)], object, object:get_shape(1)) -- set_shape rejects a change of type.
            end
            world:step(1 / 60)
            for interval, scene in pairs(observers) do
                if step % interval == 0 then
                    scene:update(world)
                end
                if step % 200 == 0 and step % interval == 0 or step == 1197 and interval == 7 then
                    assert_current(scene, world)
                end
            end
        end
    end)

    it("reports nothing for static and sleeping objects that did not change", function()
        local world, scene = bullet3d.world.create(), Scene.new()
        scenes.create_floor(world)
        for i = 1, 40 do
            scenes.create_box(world, { type = i % 2 == 0 and "static" or nil, position = { 2 * i, 0.5, 0 } })
        end
        local falling = scenes.create_sphere(world, { position = { -500, 0, 0 } })
        assert.equal(42, #scene:update(world))
        support.step_world(world)
        assert.is_true(#scene:update(world) <= 22, "the first step reports no static object without contacts")
        support.simulate(world, 3)
        scene:update(world)
        support.step_world(world)
        for _, nodes in ipairs { scene:update(world) } do
            for _, node in ipairs(nodes) do
                assert.equal(falling, scene.handles[(node.owner or node).index])
            end
        end
    end)

    it("catches up after more changes than the log holds, and after the log grows", function()
        local world, scene, other_scene = bullet3d.world.create(), Scene.new(), Scene.new()
        local first, second = scenes.create_box(world), scenes.create_box(world)
        scene:update(world)
        first:destroy()
        for i = 1, 5000 do
            second:set_position { i, 0, 0 }
        end
        scene:update(world)
        assert_current(scene, world)
        for _ = 1, 2 do
            second:set_type(second:is_static() and "dynamic" or "static")
            for i = 1, 200 do
                scenes.create_box(world, { type = "static", position = { i, 5, 0 } })
            end
            other_scene:update(world)
            scene:update(world)
            assert_current(scene, world)
        end
    end)

    it("does not keep its world alive", function()
        local scene, references = Scene.new(), setmetatable({}, { __mode = "v" })
        local function observe_world()
            references[1] = bullet3d.world.create()
            references[1]:create_object { shape = TETRAHEDRON }
            scene:update(references[1])
        end
        collectgarbage "stop"
        observe_world()
        collectgarbage "restart"
        collectgarbage()
        assert.is_nil(references[1])
    end)
end)
