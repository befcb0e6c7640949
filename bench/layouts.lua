-- Building blocks of the benchmark scenes.
local compat = require "bullet3d.compat"

local layouts = {}

local function append(list, ...)
    for _, value in ipairs { ... } do
        list[#list + 1] = value
    end
end
layouts.append = append

-- Points come in opposite pairs, which keeps the center of mass at the origin, where stock Bullet assumes it.
function layouts.add_hull_geometry(scene, radius, vertex_count)
    local points = {}
    for _ = 1, vertex_count / 2 do
        local x, y, z = compat.unpack(scene.random:direction())
        append(points, x * radius, y * radius, z * radius, -x * radius, -y * radius, -z * radius)
    end
    return scene:add_geometry("hull", points)
end

-- A sphere, a box, a capsule and a hull, each with a bounding radius of at most 1.3 * `radius`.
function layouts.add_mixed_geometries(scene, radius)
    return {
        scene:add_geometry("sphere", { radius }),
        scene:add_geometry("box", { 0.8 * radius, 0.6 * radius, 0.7 * radius }),
        scene:add_geometry("capsule", { 0.6 * radius, 1.2 * radius }),
        layouts.add_hull_geometry(scene, 1.2 * radius, 16),
    }
end

-- Calls `callback(x, y, z)` at each point of a grid that is centered on the Y axis and rises from y = 0.
function layouts.for_each_grid_point(columns, layers, spacing, callback)
    local center = (columns - 1) / 2
    for layer = 0, layers - 1 do
        for row = 0, columns - 1 do
            for column = 0, columns - 1 do
                callback((column - center) * spacing, layer * spacing, (row - center) * spacing)
            end
        end
    end
end

local function add_jitter(scene, x, y, z, amount)
    local offset = scene.random:vector(-amount, amount)
    return { x + offset[1], y + offset[2], z + offset[3] }
end

-- Its top is at y = 0.
function layouts.add_floor(scene, half_width)
    scene:add_body(scene:add_geometry("box", { half_width, 1, half_width }), 0, { 0, -1, 0 })
end

function layouts.add_container(scene, half_width, height)
    layouts.add_floor(scene, half_width + 2)
    for _, side in ipairs { -half_width - 1, half_width + 1 } do
        scene:add_body(scene:add_geometry("box", { 1, height, half_width }), 0, { side, height, 0 })
        scene:add_body(scene:add_geometry("box", { half_width, height, 1 }), 0, { 0, height, side })
    end
end

-- A grid of bodies above a container. `choose_body()` returns the geometry and mass of each.
function layouts.add_pile(scene, columns, layers, spacing, choose_body)
    columns = scene:scale_count(columns, 2)
    layouts.add_container(scene, columns * spacing / 2 + 0.2, layers * spacing)
    layouts.for_each_grid_point(columns, layers, spacing, function(x, y, z)
        local geometry, mass = choose_body()
        scene:add_body(geometry, mass, add_jitter(scene, x, y + spacing, z, 0.04), scene.random:rotation())
    end)
end

function layouts.add_uniform_mass_pile(scene, geometries, columns, layers)
    layouts.add_pile(scene, columns, layers, 1.4, function() return scene.random:pick(geometries), 1 end)
end

-- 8,000 mixed, rotated, static shapes in a cube, as bodies or as one compound. Returns a function that gives a point
-- in free space between them, and a translation from it.
function layouts.add_static_shapes(scene, as_compound)
    local side, geometries = scene:scale_count(20, 3), layouts.add_mixed_geometries(scene, 1)
    local random, transforms, children = scene.random, {}, {}
    layouts.for_each_grid_point(side, side, 4, function(x, y, z)
        local geometry, position, rotation = random:pick(geometries), add_jitter(scene, x, y, z, 0.5), random:rotation()
        if as_compound then
            append(children, geometry)
            append(transforms, position[1], position[2], position[3], compat.unpack(rotation))
        else
            scene:add_body(geometry, 0, position, rotation)
        end
    end)
    if as_compound then
        scene:add_body(scene:add_geometry("compound", transforms, children), 0, { 0, 0, 0 })
    end
    return function(length)
        local x, y, z = compat.unpack(random:direction())
        local function pick_grid_corner() return 4 * random:integer(0, side) end
        return pick_grid_corner() - 2 * side, pick_grid_corner() - 2, pick_grid_corner() - 2 * side,
            x * length, y * length, z * length
    end
end

function layouts.get_terrain_height(x, z)
    return 3 * math.sin(0.11 * x) * math.cos(0.13 * z) + 0.4 * math.sin(0.5 * x + 0.3 * z)
end

local function add_terrain_mesh(scene, samples)
    local points, triangles = {}, {}
    for i = 0, samples * samples - 1 do
        local x, z = i % samples, math.floor(i / samples)
        append(points, x, layouts.get_terrain_height(x, z), z)
        if x > 0 and z > 0 then
            append(triangles, i - samples, i, i - samples + 1, i - samples + 1, i, i + 1)
        end
    end
    return scene:add_geometry("mesh", points, triangles)
end

local function add_terrain_heightfield(scene, samples)
    local heights = {}
    for i = 0, samples * samples - 1 do
        heights[i + 1] = layouts.get_terrain_height(i % samples, math.floor(i / samples))
    end
    return scene:add_geometry("heightfield", heights, { samples })
end

-- Terrain of 200,000 triangles, as a "mesh" or a "heightfield", from x = z = 0. Returns a function that gives a point
-- above it and a downward translation from that point, and then the terrain's width.
function layouts.add_terrain(scene, kind)
    local samples, random = 2 * scene:scale_count(159, 2), scene.random
    scene:add_body((kind == "mesh" and add_terrain_mesh or add_terrain_heightfield)(scene, samples), 0, { 0, 0, 0 })
    return function(length)
        local heading, pitch = random:number(0, 2 * math.pi), random:number(0.1, 1.2)
        local horizontal = length * math.cos(pitch)
        return random:number(2, samples - 3), random:number(4.5, 8), random:number(2, samples - 3),
            horizontal * math.cos(heading), -length * math.sin(pitch), horizontal * math.sin(heading)
    end, samples - 1
end

-- Eleven parts that lie along X: half length, X and Z offsets, parent index, joint type and joint limit.
local RAGDOLL = {
    { 0.15, 0, 0 },
    { 0.2, 0.36, 0, 1, "cone", 0.4 },
    { 0.12, 0.7, 0, 2, "cone", 0.6 },
    { 0.22, -0.38, 0.13, 1, "cone", 0.8 },
    { 0.22, -0.38, -0.13, 1, "cone", 0.8 },
    { 0.22, -0.83, 0.13, 4, "hinge", 2 },
    { 0.22, -0.83, -0.13, 5, "hinge", 2 },
    { 0.16, 0.72, 0.26, 2, "cone", 1.2 },
    { 0.16, 0.72, -0.26, 2, "cone", 1.2 },
    { 0.16, 1.05, 0.26, 8, "hinge", 2 },
    { 0.16, 1.05, -0.26, 9, "hinge", 2 },
}

function layouts.add_ragdolls(scene, columns)
    local geometries = {}
    for i, part in ipairs(RAGDOLL) do
        geometries[i] = scene:add_geometry("box", { part[1], 0.08, 0.09 })
    end
    layouts.add_floor(scene, 2 * columns + 10)
    layouts.for_each_grid_point(columns, 1, 2.5, function(x, _, z)
        local first, y = #scene.bodies, scene.random:number(1, 3)
        for i, part in ipairs(RAGDOLL) do
            local half_length, offset_x, offset_z, parent, kind, limit = compat.unpack(part)
            scene:add_body(geometries[i], 1, { x + offset_x, y, z + offset_z }, nil, scene.random:vector(-3, 3))
            if parent then
                local pivot_x = offset_x - (offset_x > 0 and half_length or -half_length)
                scene:add_joint(kind, first + parent, first + i, { x + pivot_x, y, z + offset_z }, limit)
            end
        end
    end)
end

-- Unit boxes that rest apart on a floor.
function layouts.add_resting_boxes(scene, columns)
    local box = scene:add_geometry("box", { 0.5, 0.5, 0.5 })
    layouts.add_floor(scene, columns + 2)
    layouts.for_each_grid_point(columns, 1, 2, function(x, _, z) scene:add_body(box, 1, { x, 0.5, z }) end)
end

return layouts
