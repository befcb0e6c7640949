-- Writes the specs' sample files of one format to a directory, as the fuzzer's initial corpus.
-- Usage, from the root of the checkout: lua5.4 fuzz/write_seeds.lua FORMAT DIRECTORY
local system = require "spec.support.system"

local format, directory = ...
if format == "world" then
    local sample_scene = require "spec.state.sample_scene"
    for _, planar in ipairs { false, true } do
        local bytes = sample_scene.create(planar):serialize { encode = sample_scene.encode }
        system.write_file(("%s/seed-%s"):format(directory, planar and "planar" or "3d"), bytes)
    end
    return
end
for index, sample in ipairs(require(format == "scene" and "spec.scene.samples" or "spec.models.samples").all) do
    if sample.format:match("%w+$") == format then
        system.write_file(("%s/seed-%d"):format(directory, index), sample.bytes)
    end
end
