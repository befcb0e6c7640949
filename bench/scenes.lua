-- The scenes that all three engines run. `target` is the target speedup over Jolt.
local compat = require "bullet3d.compat"
local layouts = require "bench.layouts"

local scenes = {}

local function define(name, target, build)
    table.insert(scenes, { name = name, target = target, build = build })
end

local ENVIRONMENTS = {
    shapes = function(scene) return layouts.add_static_shapes(scene) end,
    compound = function(scene) return layouts.add_static_shapes(scene, true) end,
    mesh = function(scene) return layouts.add_terrain(scene, "mesh") end,
    heightfield = function(scene) return layouts.add_terrain(scene, "heightfield") end,
}

-- For each kind of query: its length, the number of distinct queries, and the number of passes.
local QUERIES = {
    rays = { 40, 20000, 3 },
    batch = { 40, 20000, 3 },
    sweeps = { 10, 4000, 2 },
    batch_sweeps = { 10, 4000, 2 },
    overlaps = { 5, 10000, 3 },
}

local function define_query(name, kind, environment, target, reuses_out)
    define(name, target, function(scene)
        local next_query, data = ENVIRONMENTS[environment](scene), {}
        local length, count, repeats = compat.unpack(QUERIES[kind])
        for _ = 1, scene:scale_repeats(count) do
            layouts.append(data, next_query(length))
        end
        scene:set_workload(kind, { data = data, repeats = repeats, reuses_out = reuses_out })
    end)
end

local QUERY_TARGETS = {
    rays = 1, rays_out = 1.3, batch = 2.5, sweeps = 1, sweeps_out = 1.3, batch_sweeps = 2.5, overlaps = 1.3,
}

for _, prefix in ipairs { "rays", "rays_out", "batch", "sweeps", "sweeps_out", "batch_sweeps", "overlaps" } do
    local kind, out_count = prefix:gsub("_out$", "")
    for _, environment in ipairs { "shapes", "compound", "mesh", "heightfield" } do
        local name = prefix .. "_" .. environment
        define_query(name, kind, environment, QUERY_TARGETS[prefix], out_count > 0)
    end
end

-- Times the steps that follow the first fall. `build` may return options for Scene:set_workload.
local function define_steps(name, target, build)
    define(name, target, function(scene)
        local options = build(scene) or {}
        options.warmup = options.warmup or scene:scale_repeats(90)
        options.repeats = options.repeats or scene:scale_repeats(120)
        scene:set_workload("steps", options)
    end)
end

local function add_mixed_pile(scene)
    layouts.add_uniform_mass_pile(scene, layouts.add_mixed_geometries(scene, 0.5), 11, 10)
end

define_steps("pile", 3.3, add_mixed_pile)

define_steps("pile_events", 2, function(scene)
    add_mixed_pile(scene)
    return { events = true }
end)

-- Bodies are recreated at their initial positions: above the resting ones, but often overlapping a falling one.
define_steps("pile_churn", 2, function(scene)
    layouts.add_uniform_mass_pile(scene, layouts.add_mixed_geometries(scene, 0.5), 25, 2)
    for _, body in ipairs(scene.bodies) do
        body.position[2] = body.position[2] + (body.mass > 0 and 1.5 or 0)
    end
    return { churn = math.ceil(#scene.bodies / 60) }
end)

define_steps("pile_cylinders", 2, function(scene)
    layouts.add_uniform_mass_pile(scene, { scene:add_geometry("cylinder", { 0.45, 0.8 }) }, 10, 6)
end)

define_steps("pile_large_hulls", 2, function(scene)
    layouts.add_uniform_mass_pile(scene,
        { layouts.add_hull_geometry(scene, 0.55, 200), layouts.add_hull_geometry(scene, 0.6, 200) }, 8, 5)
end)

-- Large bodies land on small ones: radii range from 0.1 to 2.
define_steps("pile_uneven", 2, function(scene)
    local radii, geometries, random = { 0.1, 0.2, 0.35, 0.5 }, {}, scene.random
    for i, radius in ipairs(radii) do
        geometries[i] = layouts.add_mixed_geometries(scene, radius)
    end
    layouts.add_pile(scene, 10, 10, 1.4, function()
        local i = random:integer(#radii)
        return random:pick(geometries[i]), 4 * radii[i] ^ 3
    end)
    local large_geometries = layouts.add_mixed_geometries(scene, 2)
    layouts.for_each_grid_point(math.floor(scene:scale_count(10, 2) / 4), 1, 5.5, function(x, _, z)
        scene:add_body(random:pick(large_geometries), 32, { x, 18, z }, random:rotation())
    end)
end)

-- Each body is a lattice of 64 boxes and spheres.
define_steps("pile_compounds", 2, function(scene)
    local parts = { scene:add_geometry("box", { 0.2, 0.2, 0.2 }), scene:add_geometry("sphere", { 0.2 }) }
    local transforms, children = {}, {}
    layouts.for_each_grid_point(4, 4, 0.45, function(x, y, z)
        layouts.append(transforms, x, y - 0.675, z, 0, 0, 0, 1)
        layouts.append(children, parts[x * z > 0 and 1 or 2])
    end)
    local lattice = scene:add_geometry("compound", transforms, children)
    layouts.add_pile(scene, 4, 4, 3.2, function() return lattice, 1 end)
end)

-- Each is one box thick, and its rows overlap by half a box.
local function add_pyramids(scene, columns, row_count)
    local box, spacing = scene:add_geometry("box", { 0.5, 0.5, 0.5 }), row_count + 2
    scene.stack_tops = {}
    layouts.add_floor(scene, columns * spacing)
    layouts.for_each_grid_point(columns, 1, spacing, function(x, _, z)
        for row = 0, row_count - 1 do
            for column = 0, row_count - 1 - row do
                scene:add_body(box, 1, { x + column - (row_count - 1 - row) / 2, row + 0.5, z })
            end
        end
        table.insert(scene.stack_tops, #scene.bodies)
    end)
    return { warmup = 1, repeats = scene:scale_repeats(200) }
end

define_steps("pyramid", 7.2, function(scene) return add_pyramids(scene, 1, scene:scale_count(50, 2)) end)
define_steps("pyramids", 6.6, function(scene) return add_pyramids(scene, scene:scale_count(5, 2), 10) end)

define_steps("stacks", 2, function(scene)
    local box, columns = scene:add_geometry("box", { 0.5, 0.5, 0.5 }), scene:scale_count(6, 2)
    scene.stack_tops = {}
    layouts.add_floor(scene, 2 * columns + 12)
    layouts.for_each_grid_point(columns, 1, 4, function(x, _, z)
        for level = 1, 10 do
            scene:add_body(box, 1, { x + scene.random:number(-0.02, 0.02), level - 0.5, z })
        end
        table.insert(scene.stack_tops, #scene.bodies)
    end)
    return { repeats = scene:scale_repeats(510) }
end)

for _, environment in ipairs { "mesh", "heightfield" } do
    define_steps("roll_" .. environment, 2.3, function(scene)
        local _, width = layouts.add_terrain(scene, environment)
        local geometries, columns, random = layouts.add_mixed_geometries(scene, 0.5), scene:scale_count(25, 2),
            scene.random
        layouts.for_each_grid_point(columns, 1, 0.6 * width / columns, function(x, _, z)
            x, z = x + width / 2, z + width / 2
            scene:add_body(random:pick(geometries), 1, { x, layouts.get_terrain_height(x, z) + 1.2, z },
                random:rotation(), { random:number(-3, 3), 0, random:number(-3, 3) })
        end)
    end)
end

local function add_bodies_among_static(scene)
    local geometries, random, columns = layouts.add_mixed_geometries(scene, 0.5), scene.random,
        scene:scale_count(123, 2)
    layouts.add_floor(scene, 1.5 * columns + 20)
    layouts.for_each_grid_point(columns, 1, 3, function(x, _, z)
        scene:add_body(random:pick(geometries), 0, { x, 0.4, z }, random:rotation())
    end)
    local dynamic_columns = scene:scale_count(18, 2)
    layouts.for_each_grid_point(dynamic_columns, 1, 2.9 * columns / dynamic_columns, function(x, _, z)
        scene:add_body(random:pick(geometries), 1, { x, 2, z }, random:rotation(),
            { random:number(-6, 6), 0, random:number(-6, 6) })
    end)
end

define_steps("among_static", 2.2, add_bodies_among_static)

define_steps("sleeping", 2, function(scene)
    layouts.add_resting_boxes(scene, scene:scale_count(142, 2))
    return { warmup = 2, asleep = true, repeats = scene:scale_repeats(60) }
end)

define_steps("ragdolls", 2, function(scene)
    layouts.add_ragdolls(scene, scene:scale_count(10, 2))
    return { warmup = 1, repeats = scene:scale_repeats(180) }
end)

-- A character walks a circle at 5 m/s. The data are its initial position and then each move's x and z.
define("mover", 2, function(scene)
    local _, width = layouts.add_terrain(scene, "mesh")
    local radius, step_length = 0.3 * width, 5 / 60
    local x, z = width / 2, width / 2 - radius
    local data = { x, layouts.get_terrain_height(x, z) + 0.2, z }
    for i = 1, scene:scale_repeats(10000) do
        local heading = i * step_length / radius
        layouts.append(data, step_length * math.cos(heading), step_length * math.sin(heading))
    end
    scene:set_workload("walk", { data = data })
end)

for _, kind in ipairs { "create", "teleport", "resize", "destroy" } do
    define(kind, 0.5, function(scene)
        layouts.add_resting_boxes(scene, scene:scale_count(70, 2))
        scene:set_workload(kind, { warmup = kind == "create" and 0 or 2 })
    end)
end

-- The other engines have no batch calls, and make one call for each body.
for _, row in ipairs {
    { "create_objects", "create" }, { "set_transforms", "teleport" },
    { "set_velocities", "set_velocity", 10 }, { "get_velocities", "get_velocity", 10 },
} do
    define(row[1], 1.5, function(scene)
        layouts.add_resting_boxes(scene, scene:scale_count(70, 2))
        scene:set_workload(row[2], { warmup = row[2] == "create" and 0 or 2, repeats = row[3], is_batch = true })
    end)
end

for _, row in ipairs { { "rollback_pile", add_mixed_pile }, { "rollback_among", add_bodies_among_static } } do
    define(row[1], 2, function(scene)
        row[2](scene)
        scene:set_workload("rollback", { warmup = scene:scale_repeats(90), repeats = scene:scale_repeats(60) })
    end)
end

for _, scene in ipairs(scenes) do
    scenes[scene.name] = scene
end
return scenes
