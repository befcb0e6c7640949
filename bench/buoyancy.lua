-- Prints the CPU time of buoyancy and explosions: make run FILE=bench/buoyancy.lua
local bullet3d = require "bullet3d"

local function measure_call(run)
    local start, count = os.clock(), 0
    repeat
        for _ = 1, 10 do
            run()
        end
        count = count + 10
    until os.clock() - start > 0.1
    return (os.clock() - start) / count * 1e6
end

local function make_torus(sector_count)
    local vertices, indices = {}, {}
    for i = 0, sector_count ^ 2 - 1 do
        local ring, sector = math.floor(i / sector_count), i % sector_count
        local u, v = 2 * math.pi * ring / sector_count, 2 * math.pi * sector / sector_count
        local radius = 0.5 + 0.2 * math.cos(v)
        vertices[i + 1] = { radius * math.cos(u), 0.2 * math.sin(v), radius * math.sin(u) }
        local function get_index(ring_offset, sector_offset)
            return (ring + ring_offset) % sector_count * sector_count + (sector + sector_offset) % sector_count + 1
        end
        indices[2 * i + 1] = { get_index(0, 0), get_index(0, 1), get_index(1, 1) }
        indices[2 * i + 2] = { get_index(0, 0), get_index(1, 1), get_index(1, 0) }
    end
    return { type = "mesh", vertices = vertices, indices = indices, collider = "mesh" }
end

print("shape                 bodies  step in water (us)  explosion (us)")
for _, case in ipairs {
    { "box", 1 }, { "box", 1000 }, { "box", 10000 }, { "sphere", 1000 }, { "capsule", 1000 }, { "cylinder", 1000 },
    { "20,000-triangle mesh", 1, make_torus(100) },
} do
    local world = bullet3d.world.create()
    world:create_object { type = "trigger", shape = { type = "plane", fluid = { density = 2 } } }
    for i = 0, case[2] - 1 do
        world:create_object {
            position = { i % 100 * 4, 0, math.floor(i / 100) * 4 }, rotation = { 0.1, 0, 0.2, 1 },
            shape = case[3] or { type = case[1] },
        }:set_activation_state(bullet3d.collision_object.DISABLE_DEACTIVATION)
    end
    world:step(1 / 60)
    local step_time = measure_call(function() world:step(1 / 60) end)
    local explosion = { position = { -5, 0, 0 }, radius = 1000, impulse_per_area = 1e-6 }
    print(("%-20s %7d %19.1f %15.1f"):format(case[1], case[2], step_time,
        measure_call(function() world:apply_explosion(explosion) end)))
    world:destroy()
end
