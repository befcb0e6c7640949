-- Measures bullet3d on one model file: lua5.4 bench/models/ours.lua read|build|memory PATH.
-- Prints the CPU seconds, or the bytes held, and then the number of triangles.
local bullet3d = require "bullet3d"
local system = require "spec.support.system"
local job, path = ...

if job == "read" then
    local start = os.clock()
    local model = assert(bullet3d.model.load(path))
    print(os.clock() - start, math.floor(#model.mesh.indices / 3))
elseif job == "build" then
    local model = assert(bullet3d.model.load(path))
    local start = os.clock()
    bullet3d.geometry.from_model(model)
    print(os.clock() - start, math.floor(#model.mesh.indices / 3))
else
    local before = system.get_resident_bytes()
    local geometry = assert(bullet3d.geometry.load(path))
    print(system.get_resident_bytes() - before, math.floor(#geometry:get_mesh().indices / 3))
end
