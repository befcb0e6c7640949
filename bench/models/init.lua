-- The table of model files, for bench/run.lua. Each entry names a file to write and the job to do on it.
local files = require "bench.models.files"

local models = {}

local TRIANGLES = 1e6
local BYTES_LIMIT = 150

for _, file in ipairs(files) do
    models[#models + 1] = { name = "read_" .. file.name, job = "read", file = file, peer = "Assimp", target = 2 }
end
local glb = files[#files]
models[#models + 1] = { name = "build_mesh", job = "build", file = glb, peer = "Bullet", target = 1 }
models[#models + 1] = { name = "memory_mesh", job = "memory", file = glb }

models.widths = { 18, 9, 9, 16, 8, 10 }
models.heading = { "Model", "Triangles", "bullet3d", "Peer", "x Peer", "Target" }

local function write_file(file, terrain, path)
    local output = assert(io.open(path, "wb"))
    file.write(terrain, function(bytes) assert(output:write(bytes)) end)
    assert(output:close())
end

local function format_target(target, met)
    return target .. (met and " met" or " MISSED")
end

-- Returns the cells of the entry's row. `best_of` runs commands, and gives the numbers that each prints or nil.
function models.compare(entry, size, lua, peer_program, best_of)
    local terrain, reserved = files.create_terrain(TRIANGLES * size), os.tmpname()
    local path, count = reserved .. "." .. entry.file.extension, terrain.triangle_count
    write_file(entry.file, terrain, path)
    local results = best_of {
        { lua, "bench/models/ours.lua", entry.job, path }, entry.peer and { peer_program, entry.job, path },
    }
    os.remove(path)
    os.remove(reserved)
    if not results then
        return { entry.name, "FAILED" }
    end
    for _, result in ipairs(results) do
        assert(result[2] == count, entry.name .. ": triangles were lost")
    end
    local own_result = results[1][1]
    if not entry.peer then
        local bytes = own_result / count
        return { entry.name, count, ("%.0f B"):format(bytes), "", "", format_target(BYTES_LIMIT, bytes < BYTES_LIMIT) }
    end
    local peer_result = results[2][1]
    return {
        entry.name,
        count,
        ("%.1f ms"):format(own_result * 1e3),
        ("%s %.1f ms"):format(entry.peer, peer_result * 1e3),
        ("%.2f"):format(peer_result / own_result),
        format_target(entry.target, peer_result / own_result >= entry.target),
    }
end

return models
