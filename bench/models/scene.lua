-- Times scene.load_bytes at two sizes, to show that it is linear: make run FILE=bench/models/scene.lua
local bullet3d = require "bullet3d"
local samples = require "spec.scene.samples"

local HINGE = { limits = { { linearAxes = { 0, 1, 2 }, max = 0 }, { angularAxes = { 0, 1 }, max = 0 } } }

local function make_instance(i)
    return { name = "rock", mesh = 0, scale = { 1 + i % 7, 1, 1 + i % 3 } }
end

local function make_jointed_body(i)
    return { name = "link", motion = {}, collider = { geometry = { shape = 0 } },
        joint = i > 1 and { connectedNode = i - 2, joint = 0 } or nil }
end

for _, case in ipairs { { "mesh instances", make_instance }, { "jointed bodies", make_jointed_body } } do
    for _, node_count in ipairs { 5000, 50000 } do
        local nodes = {}
        for i = 1, node_count do
            nodes[i] = case[2](i)
            nodes[i].translation = { i % 250 * 10, 0, math.floor(i / 250) * 12 }
        end
        local bytes, world = samples.make_scene { nodes = nodes, joints = { HINGE } }, bullet3d.world.create()
        collectgarbage()
        local start = os.clock()
        assert(#assert(bullet3d.scene.load_bytes(world, bytes, "gltf")).objects == node_count)
        local seconds = os.clock() - start
        print(("%-15s %6d nodes %8.1f ms %6.1f us a node"):format(case[1], node_count, 1e3 * seconds,
            1e6 * seconds / node_count))
        world:destroy()
    end
end
