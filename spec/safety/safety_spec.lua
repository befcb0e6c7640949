local bullet3d = require "bullet3d"
local collector = require "spec.support.collector"
local compat = require "bullet3d.compat"
local subprocess = require "spec.safety.subprocess"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local system = require "spec.support.system"
local assert_near, assert_raises = support.assert_near, support.assert_raises
local quote, run = system.quote, subprocess.run

local CUBE = { type = "box", dimensions = { 2, 2, 2 } }

-- A table with `fields` whose every read first calls `mutate`.
local function make_reentrant_table(fields, mutate)
    return setmetatable({}, { __index = function(_, key)
        pcall(mutate)
        return fields[key]
    end })
end

describe("a misbehaving script", function()
    it("cannot crash a world or fill it with NaN with random calls", function()
        for seed = 1, 2 do
            local output = run("spec/safety/api_fuzzer.lua " .. seed .. " 30000")
            assert.is_true(tonumber(output:match("^survived %d+ calls .* (%d+) succeeded\n")) > 10000)
        end
    end)

    it("cannot crash a call from a finalizer that runs at any of its allocations", function()
        assert.matches("^survived %d%d%d+ interruptions", run("spec/safety/finalizers.lua", { seconds = 120 }))
    end)

    it("gets an error where an __index destroys the owner in mid-call", function()
        local attempts = {
            function(_, shape, mutate) shape:set_shape(make_reentrant_table(CUBE, mutate)) end,
            function(_, shape, mutate)
                shape:set_local_transform(make_reentrant_table({ 1, 2, 3 }, mutate), { 0, 0, 0, 1 })
            end,
            function(_, shape, mutate) shape:set_definition(make_reentrant_table({ type = "sphere" }, mutate)) end,
            function(_, shape, mutate) shape:set_filter(make_reentrant_table({ mask_bits = 1 }, mutate)) end,
            function(_, shape, mutate) shape:detach(make_reentrant_table({}, mutate)) end,
            function(object, _, mutate) object:add_shape(make_reentrant_table({ type = "box" }, mutate)) end,
            function(object, _, mutate) object:set_position(make_reentrant_table({ x = 1, y = 2, z = 3 }, mutate)) end,
            function(object, _, mutate) object:apply_force({ 1, 0, 0 }, make_reentrant_table({ 1, 2, 3 }, mutate)) end,
        }
        for _, attempt in ipairs(attempts) do
            for _, owner_name in ipairs { "object", "world" } do
                local owners = { world = bullet3d.world.create() }
                owners.object = scenes.create_box(owners.world)
                assert_raises("Invalid bullet3d", attempt, owners.object, owners.object:get_shape(1), function()
                    owners[owner_name]:destroy()
                end)
            end
        end
    end)

    it("gets an error where a later entry releases the geometry of an earlier one", function()
        local world = bullet3d.world.create()
        local geometry = bullet3d.geometry.create { type = "box" }
        local later = make_reentrant_table({ type = "sphere" }, function() geometry:release() end)
        assert_raises({ "shape 1", "released" }, world.create_object, world, { id = "a", shapes = { geometry, later } })
        assert.equal(0, world:get_collision_object_count())
        assert.is_nil(world:get_object("a"))
    end)

    it("cannot yield from an __index, and leaves the shape as it was", function()
        local world = bullet3d.world.create()
        local shape = scenes.create_box(world):get_shape(1)
        local definition = setmetatable({}, { __index = function() return coroutine.yield() end })
        assert_raises("yield", coroutine.wrap(shape.set_shape), shape, definition)
        assert_near({ 1, 1, 1 }, shape:get_shape().dimensions)
    end)

    it("gets an error for huge and cyclic tables", function()
        local world = bullet3d.world.create()
        local cycle = {}
        cycle[1] = cycle
        assert_raises("vertices[1]", bullet3d.geometry.create, { type = "hull", vertices = cycle })
        assert_raises("shapes[1]", world.create_object, world, { shapes = cycle })
        local many, geometry = {}, bullet3d.geometry.create { type = "box" }
        for i = 1, 1000001 do
            many[i] = geometry
        end
        assert_raises("at most 1000000 shapes", world.create_object, world, { shapes = many })
    end)

    it("cannot hang a call with a sparse table to fill", function()
        local world = bullet3d.world.create()
        local sparse = {}
        for power = 40, 0, -1 do
            sparse[2 ^ power] = 1
        end
        local out = world:get_transforms({ scenes.create_box(world) }, sparse)
        assert.same({ 0, 0.5, 0, 0, 0, 0, 1 }, { compat.unpack(out, 1, 8) })
    end)

    it("cannot reach a metatable, nor corrupt anything by calling metamethods on other values", function()
        local world = bullet3d.world.create()
        local object = scenes.create_box(world)
        for _, handle in ipairs { world, object, object:get_shape(1), object:get_shape(1):get_geometry() } do
            assert.matches("^bullet3d%.", getmetatable(handle))
            for _, name in ipairs { "__gc", "__close", "__tostring" } do
                local metamethod = debug.getmetatable(handle)[name]
                for _, other in ipairs(metamethod and { io.stdout, {}, 1, bullet3d.vmath.vector3() } or {}) do
                    assert_raises("must be a", metamethod, other)
                end
            end
        end
        assert.is_true(object:is_valid())
    end)

    it("has its world destroyed after the step if it finalizes it in mid-step", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world)
        scenes.create_box(world, { pre_solve_callbacks = true, callback_target = {
            on_pre_solve = function() debug.getmetatable(world).__gc(world) end,
        } })
        world:step(1 / 60)
        assert.is_false(world:is_valid())
    end)

    it("finds that handles resurrected by a finalizer are invalid", function()
        local saved
        do
            local holder = {}
            holder.finalizer = collector.create_finalizer(function() saved, holder.finalizer = holder, nil end)
            holder.object = scenes.create_box(bullet3d.world.create())
            holder.shape = holder.object:get_shape(1)
            holder.geometry = holder.shape:get_geometry()
        end
        collectgarbage()
        collectgarbage()
        for _, handle in pairs(saved) do
            assert.is_false(handle:is_valid())
            assert.matches("^Bullet3D", tostring(handle))
        end
        assert_raises("its world has been destroyed", saved.shape.get_shape, saved.shape)
    end)

    it("can use the module from finalizers, early and late, while the state closes", function()
        local source = [[
            local create_finalizer = require("spec.support.collector").create_finalizer
            local bullet3d, late_world
            EARLY = create_finalizer(function()
                print(late_world:is_valid(), bullet3d.geometry.count(), select(2, pcall(bullet3d.world.create)))
            end)
            bullet3d = require "bullet3d"
            LATE = create_finalizer(function()
                late_world = bullet3d.world.create()
                print(late_world:create_object { mass = 1.5, shape = { type = "box" } }:get_mass())
            end)
        ]]
        assert.equal("1.5\nfalse\t0\tbullet3d.world.create: the Lua state is closing\n", run("-e " .. quote(source)))
    end)
end)

describe("requiring the module", function()
    it("sets no globals", function()
        local source = [[
            setmetatable(_G, { __newindex = function(_, name) error(name) end })
            io.write(type(require "bullet3d"))
        ]]
        assert.equal("table", run("-e " .. quote(source)))
    end)

    it("again gives a module that takes the same handles", function()
        local world = bullet3d.world.create()
        local again = package.loadlib(package.searchpath("bullet3d.core", package.cpath), "luaopen_bullet3d_core")()
        assert.is_true(again.world.is_valid(world))
    end)
end)

describe("memory", function()
    -- The threshold of a collection grows with Lua's heap, so this runs in a process that has run no other spec.
    it("that only dropped geometry holds is collected, though Lua's own heap hardly grows", function()
        local max_count = run("-e " .. quote [[
            local bullet3d, heights, max_count = require "bullet3d", {}, 0
            for i = 1, 500 * 500 do
                heights[i] = 0
            end
            if not require("bullet3d.compat").is_luajit then
                collectgarbage "generational"
            end
            for _ = 1, 100 do
                bullet3d.geometry.create { type = "heightfield", columns = 500, rows = 500, heights = heights }
                max_count = math.max(max_count, bullet3d.geometry.count())
            end
            print(max_count)
        ]])
        assert(tonumber(max_count) < 50, "live geometries: " .. max_count)
    end)

    it("stays constant while objects are created and destroyed", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world, { contact_events = true, callback_target = {} })
        local function create_and_destroy(first)
            for frame = first, first + 999 do
                local crate = scenes.create_box(world, { id = "crate" .. frame, user_data = {}, callback_target = {} })
                crate:add_shape { type = "sphere", user_data = {} }
                world:step(1 / 60)
                crate:destroy()
            end
            collectgarbage()
            return collectgarbage("count")
        end
        local baseline = create_and_destroy(1)
        assert.is_true(create_and_destroy(1001) - baseline < 16)
    end)
end)
