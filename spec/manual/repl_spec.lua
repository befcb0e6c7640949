local api = require "bullet3d.api"
local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local run_lua = require "spec.manual.run_lua"

-- LuaJIT's -l does not assign the module to a global.
local PROMPT_ARGUMENTS = [[-e 'bullet3d = require "bullet3d"' -i]]

local function assert_contains(text, ...)
    for _, fragment in ipairs { ... } do
        assert(text:find(fragment, 1, true), ("expected %q in:\n%s"):format(fragment, text))
    end
end

describe("bullet3d.help", function()
    local help = bullet3d.help

    it("is not loaded before it is used", function()
        local output = run_lua("-l bullet3d -", [[
            package.loaded["bullet3d.compat"] = nil
            for name in pairs(package.loaded) do io.write(name:match "^bullet3d%..*" or "") end]])
        assert.are.equal("bullet3d.core", output)
    end)

    it("gives an overview whose example works at the prompt", function()
        assert_contains(help(), "bullet3d.world ", "bullet3d.draw ")
        local example = help():match "Try:\n(.-\n)\n"
        assert_contains(run_lua(PROMPT_ARGUMENTS, example), "dynamic object at (", "mass: 1\n")
    end)

    it("explains a function, given itself or any spelling of its name", function()
        local text = help(bullet3d.world.cast_ray_closest)
        assert_contains(text, "bullet3d.world.cast_ray_closest(world, origin, translation, [filter]) -> Hit or nil",
            "world:cast_ray_closest(origin, translation, [filter])", "[include_triggers]")
        for _, name in ipairs { "cast_ray_closest", "world:cast_ray_closest", "bullet3d.world.cast_ray_closest" } do
            assert.are.equal(text, help(name))
        end
        assert_contains(help "get_position", "collision_object.get_position(object, [out])", "mover.get_position")
        assert_contains(help(require("bullet3d.draw").svg), "bullet3d.draw.svg(world, [options])")
    end)

    it("lists a namespace, and the methods of a handle", function()
        local world = bullet3d.world.create()
        local box = world:create_object { shape = { type = "box" } }
        assert_contains(help(bullet3d.shape), "detach(shape, [definition], [owner_key])", "SHAPE_TYPE_BOX")
        assert_contains(help(box), "set_position(object, position)", "apply_force(body, force, world_point)")
        assert_contains(help(require("bullet3d.draw").recorder(world)), "Recorder:capture([dt])")
        assert_contains(help(bullet3d.vmath.quat()), "A rotation")
        box:destroy()
        assert_contains(help(box), "get_mass")
    end)

    it("has a page for everything that is described", function()
        for _, namespace in ipairs(api.namespaces) do
            assert_contains(help(api.get_table(namespace)), namespace.summary)
            for _, entry in ipairs(namespace.entries) do
                assert_contains(help(entry.full_name):gsub("%s+", " "), entry.description)
            end
        end
    end)

    it("searches for other text, and says when it has nothing", function()
        assert_contains(help "conveyor", "bullet3d.shape.set_tangent_speed")
        assert_contains(help "raycast", "bullet3d.world.cast_ray_closest")
        assert_contains(help "getPosition", "bullet3d.mover.get_position")
        assert_contains(help "%[(", "Nothing in bullet3d")
        assert_contains(help(nil), "misspelt")
        for _, value in ipairs { print, {}, 0 / 0, false, io.stdout } do
            assert_contains(help(value), "no help")
        end
    end)
end)

describe("bullet3d.describe", function()
    local describe = bullet3d.describe
    local world, box

    before_each(function()
        world = bullet3d.world.create()
        box = world:create_object {
            id = "crate", position = { 0, 1, 0 }, shapes = { { type = "box", dimensions = { 1, 2, 3 } } },
        }
    end)

    after_each(function() world:destroy() end)

    it("gives the state of each kind of handle, and says when it is destroyed", function()
        local planar_world = bullet3d.world.create { planar = true }
        local ground = planar_world:create_object { type = "static", shapes = {} }
        local shape = box:get_shape(1)
        local cases = {
            { ground:add_chain { vertices = { { 1, 0 }, { 0, 0 } } },
                "chain of 1 segment", "chain_segment, shape 1" },
            { planar_world, "planar world with 1 object", "gravity: (0, -10, 0)" },
            { bullet3d.constraint.create_point_to_point(box, nil, { pivot_a = { 0, 1, 0 } }),
                "point_to_point constraint", 'body_a: dynamic object "crate"' },
            { world:create_mover { position = { 5, 0, 0 } }, "feet at (5, 0, 0)", "radius: 0.3", "total_height: 1.8" },
            { world:create_soft_body { geometry = { type = "polyline", vertices = { 0, 0, 0, 1, 0, 0 } } },
                "2 nodes", "last node: { 1, 0, 0 }" },
            { world:create_object { type = "trigger", shape = { type = "sphere" } }, "trigger object at (0, 0, 0)" },
            { box, 'dynamic object "crate" at (0, 1, 0)', "mass: 6\n", "1: box, shape 1" },
        }
        assert_contains(describe(shape), "box, shape 1 of", "dimensions: (1, 2, 3)", "upper bound: (0.5, 2, 1.5)")
        local geometry = shape:get_geometry()
        assert_contains(describe(geometry), "box geometry", "volume: 6")
        geometry:release()
        assert.are.equal("released geometry", describe(geometry))
        for _, case in ipairs(cases) do
            assert_contains(describe(case[1]), compat.unpack(case, 2))
            case[1]:destroy()
            assert_contains(describe(case[1]), "destroyed ")
        end
        assert.are.equal("destroyed shape", describe(shape))
    end)

    it("names definitions, hits, contacts, move results and events", function()
        local floor = world:create_object { type = "static", shape = { type = "plane", contact_events = true } }
        assert_contains(describe(floor:get_shape(1)), "plane, shape 1", "normal: (0, 1, 0)")
        assert_contains(describe(box:get_shape(1):get_shape()), "box definition\n", 'type: "box"')
        assert_contains(describe { shape = { type = "sphere", radius = 2 } }, "object definition\n", "radius: 2")
        assert_contains(describe(world:cast_ray_closest({ 0, 4, 0 }, { 0, -4, 0 })), "hit\n", "fraction: 0.5",
            "point: (0, 2, 0)")
        assert_contains(describe(world:contact_test(box)[1]), "contact\n", "object_b: static object")
        assert_contains(describe(world:create_mover { position = { 5, 0, 0 } }:move { 1, 0, 0 }), "move result\n",
            "grounded")
        world:step(1 / 60)
        local event = world:get_events()[1]
        box:destroy()
        assert_contains(describe(event), "contact_begin event\n", "destroyed shape")
    end)

    it("is safe with cycles, metamethods, large tables and odd values", function()
        local cycle = {}
        cycle.again, cycle[cycle], cycle[1.5] = cycle, print, 0 / 0
        box:set_user_data { box = box, cycle = cycle }
        assert_contains(describe(box), "again: (a cycle)", "nan")
        local raising_metatable = { __index = error, __len = error, __pairs = error, __tostring = error, __eq = error }
        assert_contains(describe(setmetatable({ a = setmetatable({}, raising_metatable) }, raising_metatable)), "a: {}")

        local wide, numbers = {}, {}
        for i = 1, 1000 do
            numbers[i], wide["key" .. i] = i, { numbers, numbers, wide = { { { { 1 } } } } }
        end
        assert_contains(describe(numbers), "12, ... 1000 in all }")
        assert.is_true(select(2, describe(wide):gsub("\n", "")) <= 400)
        assert_contains(describe(("x"):rep(5000)), "(5000 bytes)")
        assert.are.equal("nil", describe(nil))
        assert.are.equal('"a\\nb"', describe "a\nb")
        assert_contains(describe(io.stdout), "userdata: ")
        assert_contains(describe(bullet3d.vmath.matrix4()), "vmath.matrix4(1, 0")
    end)
end)
