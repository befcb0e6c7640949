-- Runs one scene or cost on bullet3d and prints its numbers: lua5.4 bench/ours.lua NAME [SIZE] [REPEAT_FACTOR].
-- REPEAT_FACTOR multiplies the number of queries or steps, so that they dominate a profile.
local name, size, repeat_factor = arg[1], tonumber(arg[2] or 1), tonumber(arg[3] or 1)
local cost, description = require("bench.costs")[name], require("bench.scenes")[name]

if cost then
    print(cost.measure(size))
elseif description then
    local scene = require("bench.scene").new(size)
    description.build(scene)
    if #scene.workload.data > 0 and scene.workload.kind ~= "walk" or scene.workload.kind == "steps" then
        scene.workload.repeats = scene.workload.repeats * repeat_factor
    end
    local seconds, count, sum, transforms = require("bench.engine").run(scene)
    print(seconds, count, sum)
    print(table.concat(transforms, " "))
else
    error(("unknown benchmark '%s'"):format(name), 0)
end
