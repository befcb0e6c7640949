-- Benchmarks without a peer engine. Each `measure(size)` runs in a new process and should return at most `limit`.
local compat = require "bullet3d.compat"
local Scene = require "bench.scene"
local layouts = require "bench.layouts"
local system = require "spec.support.system"

local costs = {}

local function define(name, unit, limit, measure)
    costs[name] = { name = name, unit = unit, limit = limit, measure = measure }
    table.insert(costs, costs[name])
end

-- Returns the CPU seconds per call: the minimum over five batches of at least 10 ms each.
local function measure_call_time(call)
    local function measure_batch(count)
        local start = os.clock()
        for _ = 1, count do
            call()
        end
        return os.clock() - start
    end
    local count, minimum = 100, math.huge
    while measure_batch(count) < 0.01 do
        count = count * 2
    end
    for _ = 1, 5 do
        minimum = math.min(minimum, measure_batch(count))
    end
    return minimum / count
end

local BOX = { type = "box", dimensions = { 1, 1, 1 } }

-- `prepare(bullet3d, world, box)` returns a one-line function, which is timed relative to one that calls math.abs.
local function define_call(name, limit, prepare)
    define(name, "math.abs calls", limit, function()
        local bullet3d = require "bullet3d"
        local world = bullet3d.world.create()
        local call, abs, number = prepare(bullet3d, world, world:create_object { shapes = { BOX } }), math.abs, -1.5
        return measure_call_time(call) / measure_call_time(function() return abs(number) end)
    end)
end

local function define_accessor(namespace, name, limit, make_argument, suffix)
    define_call(name .. (suffix or ""), limit, function(bullet3d, _, box)
        local accessor, handle = bullet3d[namespace][name], namespace == "shape" and box:get_shape(1) or box
        if not make_argument then
            return function() return accessor(handle) end
        end
        local argument = make_argument(bullet3d.vmath)
        return function() return accessor(handle, argument) end
    end)
end

local function make_vector(vmath) return vmath.vector3(1, 2, 3) end

define_accessor("shape", "get_type", 2)
define_accessor("shape", "get_friction", 2)
define_accessor("rigid_body", "get_mass", 2)
define_accessor("collision_object", "get_position", 5)
define_accessor("collision_object", "get_position", 3, make_vector, "_filling")
define_accessor("collision_object", "get_rotation", 5)
define_accessor("rigid_body", "get_linear_velocity", 5)
define_accessor("rigid_body", "get_linear_velocity", 3, make_vector, "_filling")
define_accessor("rigid_body", "set_linear_velocity", 5, make_vector)
define_accessor("rigid_body", "apply_central_force", 5, make_vector)

define_call("get_hinge_angle", nil, function(bullet3d, _, box)
    local frame = { frame_a_position = bullet3d.vmath.vector3(), frame_a_rotation = bullet3d.vmath.quat() }
    local get, hinge = bullet3d.constraint.get_hinge_angle, bullet3d.constraint.create_hinge(box, nil, frame)
    return function() return get(hinge) end
end)

define_call("vmath_field", nil, function(bullet3d)
    local v = make_vector(bullet3d.vmath)
    return function() return v.x end
end)

define_call("vmath_add", nil, function(bullet3d)
    local v = make_vector(bullet3d.vmath)
    return function() return v + v end
end)

-- Swaps between two sizes, so that every call is a real edit.
local function make_resize_call(bullet3d, shape)
    local set_shape, a, b = bullet3d.shape.set_shape, shape:get_shape(), shape:get_shape()
    a.dimensions = a.dimensions * 1.25
    return function() a, b = b, a; return set_shape(shape, b) end
end

define_call("set_shape", 60, function(bullet3d, _, box)
    return make_resize_call(bullet3d, box:get_shape(1))
end)

define_call("set_shape_of_1024", 180, function(bullet3d, world)
    local entries = {}
    layouts.for_each_grid_point(16, 4, 1.5, function(x, y, z)
        table.insert(entries, { type = "box", dimensions = BOX.dimensions, position = { x, y + 5, z } })
    end)
    return make_resize_call(bullet3d, world:create_object { shapes = entries }:get_shape(500))
end)

-- The ratio of a call's cost with 40,000 boxes to its cost with 400. `prepare` is as for define_call, and also
-- receives the boxes' geometry.
local function define_growth(name, limit, prepare)
    define(name, "times, 40,000 to 400", limit, function(size)
        local bullet3d = require "bullet3d"
        local function measure_with_columns(columns)
            local world = bullet3d.world.create()
            local geometry, boxes = bullet3d.geometry.create(BOX), {}
            layouts.for_each_grid_point(columns, 1, 2, function(x, y, z)
                table.insert(boxes, world:create_object { shape = geometry, position = { x, y, z } })
            end)
            world:step(1 / 60)
            local box = boxes[math.floor((#boxes + columns) / 2)]
            local seconds = measure_call_time(prepare(bullet3d, world, box, geometry))
            world:destroy()
            return seconds
        end
        return measure_with_columns(Scene.new(size):scale_count(200, 2)) / measure_with_columns(20)
    end)
end

define_growth("growth_move_and_cast", 3, function(bullet3d, world, box)
    local vector3 = bullet3d.vmath.vector3
    local position, other_position, origin, down = vector3(-7, 2, 3), vector3(7, 2, -3), vector3(7, 9, -3),
        vector3(0, -20, 0)
    return function()
        position, other_position = other_position, position
        box:set_position(position)
        return world:cast_ray_closest(origin, down)
    end
end)

define_growth("growth_set_shape", 3, function(bullet3d, _, box)
    return make_resize_call(bullet3d, box:get_shape(1))
end)

define_growth("growth_create_and_destroy", 3, function(_, world, _, geometry)
    local definition = { shape = geometry, position = { 0, 0.5, 0 } }
    return function() world:create_object(definition):destroy() end
end)

-- Returns the step time of mixed shapes in a container. The pile has a similar height in planar and 3D worlds.
local function measure_pile_step(size, planar)
    local scene = Scene.new(size)
    if planar then
        local geometries, columns = {
            scene:add_geometry("circle", { 0.5 }),
            scene:add_geometry("rectangle", { 0.4, 0.3 }),
            scene:add_geometry("capsule", { 0.3, 0.6 }),
        }, scene:scale_count(100)
        local half_width, wall = 0.7 * columns + 0.2, scene:add_geometry("rectangle", { 1, 14 })
        scene.planar = true
        scene:add_body(scene:add_geometry("rectangle", { half_width + 2, 1 }), 0, { 0, -1, 0 })
        scene:add_body(wall, 0, { -half_width - 1, 14, 0 })
        scene:add_body(wall, 0, { half_width + 1, 14, 0 })
        for i = 0, 10 * columns - 1 do
            local x, half_angle = 1.4 * (i % columns - (columns - 1) / 2), scene.random:number(0, math.pi)
            scene:add_body(scene.random:pick(geometries), 1, { x, 1.4 * (math.floor(i / columns) + 1), 0 },
                { 0, 0, math.sin(half_angle), math.cos(half_angle) })
        end
    else
        layouts.add_uniform_mass_pile(scene, { compat.unpack(layouts.add_mixed_geometries(scene, 0.5), 1, 3) }, 10, 10)
    end
    scene:set_workload("steps", { warmup = scene:scale_repeats(90), repeats = scene:scale_repeats(120) })
    return (require("bench.engine").run(scene))
end

local function measure_scene(name, size)
    local scene = Scene.new(size)
    require("bench.scenes")[name].build(scene)
    return (require("bench.engine").run(scene))
end

define("rollback_to_step", "times a pile's step", 0.33, function(size)
    return measure_scene("rollback_pile", size) / measure_scene("pile", size)
end)

-- Returns a function that steps 300 falling boxes, which were created in turn with static ones, and saves a state.
local function prepare_snapshots(static_count)
    local bullet3d = require "bullet3d"
    local world, geometry = bullet3d.world.create(), bullet3d.geometry.create(BOX)
    for i = 1, 300 do
        world:create_object { shape = geometry, position = { 2 * i, -9, 0 } }
        for k = 1, static_count / 300 do
            world:create_object { type = "static", shape = geometry, position = { 2 * i, 0, 2 * k } }
        end
    end
    local function step_and_save(state)
        world:step(1 / 60)
        return world:save_state(state)
    end
    return step_and_save, step_and_save()
end

define("snapshot_growth", "times, 15,000 to 300", 2, function()
    local function measure_with_static(static_count)
        local step_and_save, state = prepare_snapshots(static_count)
        return measure_call_time(function() return step_and_save(state) end)
    end
    return measure_with_static(15000) / measure_with_static(300)
end)

define("planar_step", "times a 3D step", 1, function(size)
    return measure_pile_step(size, true) / measure_pile_step(size, false)
end)

-- Two identical games of falling boxes, with `script` on each box if given: one runs game:update, the other only
-- world:step. Returns the ratio of their times.
local function measure_defold_host(boxes_per_side, script)
    local defold, root = require "bullet3d.defold", system.create_temporary_directory()
    system.write_file(root .. "/box.script", script or "")
    system.write_file(root .. "/box.go", (script and 'components { id: "script" component: "/box.script" }' or "") .. [[
        embedded_components { id: "body" type: "collisionobject" data:
        'type: COLLISION_OBJECT_TYPE_DYNAMIC mass: 1 friction: 0.5 restitution: 0 group: "a" mask: "a"'
        'embedded_collision_shape { shapes { shape_type: TYPE_BOX index: 0 count: 3 } data: [0.5, 0.5, 0.5] }' }]])
    local function create_game()
        local game = defold.create { root = root }
        game.world:create_object { type = "static", shape = { type = "plane" } }
        layouts.for_each_grid_point(boxes_per_side, 10, 1.2, function(x, y, z)
            game:spawn("/box.go", { position = { x + y / 4, y + 1, z } })
        end)
        return game
    end
    local hosted, bare, hosted_seconds, bare_seconds = create_game(), create_game().world, 0, 0
    system.remove_directory(root)
    for _ = 1, 120 do
        local start = os.clock()
        hosted:update(1 / 60)
        local middle = os.clock()
        bare:step(1 / 60)
        hosted_seconds, bare_seconds = hosted_seconds + middle - start, bare_seconds + os.clock() - middle
    end
    return hosted_seconds / bare_seconds
end

define("defold_host_update", "times a bare step", 1.2, function(size)
    return measure_defold_host(Scene.new(size):scale_count(10, 2))
end)

define("defold_contact_messages", "times a bare step", 10, function(size)
    local script = "function on_message(self, message_id, message, sender) self.other_id = message.other_id end"
    return measure_defold_host(Scene.new(size):scale_count(4, 2), script)
end)

define("set_heights", "us for 16 x 16 of 1025 x 1025", 330, function(size)
    local world, side, heights, patch = require("bullet3d").world.create(), Scene.new(size):scale_count(1025, 2), {}, {}
    for i = 1, side * side do
        heights[i] = layouts.get_terrain_height((i - 1) % side, math.floor((i - 1) / side))
    end
    for i = 1, 16 * 16 do
        patch[i] = math.sin(i)
    end
    local definition = { type = "heightfield", columns = side, rows = side, heights = heights }
    local shape, edit_count = world:create_object { type = "static", shape = definition }:get_shape(1), 0
    return 1e6 * measure_call_time(function()
        edit_count = edit_count + 1
        shape:set_heights(edit_count * 37 % (side - 16) + 1, edit_count * 101 % (side - 16) + 1, 16, patch)
        world:step(1 / 60)
    end)
end)

define("batch_garbage", "bytes a call", 0, function()
    local world = require("bullet3d").world.create()
    world:create_object { shape = BOX }
    local rays = { 0, 5, 0, 0, -9, 0, 3, 5, 0, 0, -9, 0 }
    local out = world:cast_rays(rays)
    collectgarbage("stop")
    local before = collectgarbage("count")
    for _ = 1, 100 do
        world:cast_rays(rays, nil, out)
    end
    return (collectgarbage("count") - before) * 1024 / 100
end)

local function measure_kilobytes_per_item(count, create)
    local items, before = {}, system.get_resident_bytes()
    for i = 1, count do
        items[i] = create(i)
    end
    return (system.get_resident_bytes() - before) / 1024 / #items
end

define("memory_empty_world", "KB", 256, function()
    local create = require("bullet3d").world.create
    return measure_kilobytes_per_item(200, function() return create() end)
end)

define("memory_object", "KB", 2, function(size)
    local bullet3d = require "bullet3d"
    local world = bullet3d.world.create()
    local definition, count = { shape = bullet3d.geometry.create(BOX), position = {} },
        Scene.new(size):scale_count(100000)
    return measure_kilobytes_per_item(count, function(i)
        definition.position[1], definition.position[2], definition.position[3] = i % 300 * 2, 0, math.floor(i / 300) * 2
        local object = world:create_object(definition)
        if i == count then
            world:step(1 / 60)
        end
        return object
    end)
end)

define("pile_mesh_mugs", "ms a step", 6, function(size)
    return require("bench.mesh_mugs").measure_step_time(Scene.new(size):scale_repeats(90))
end)

define("memory_snapshot", "KB, 300 of 15,300", nil, function()
    local step_and_save = prepare_snapshots(15000)
    return measure_kilobytes_per_item(100, function() return step_and_save() end)
end)

define("require", "ms", 10, function()
    local start = os.clock()
    require "bullet3d"
    return (os.clock() - start) * 1000
end)

return costs
