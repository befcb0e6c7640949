-- Compares geometry.decompose with CoACD at the same hull count, as a Markdown table. `make bench-decomposition` runs
--   lua5.4 bench/decomposition.lua COACD_PROGRAM [MESH_FILE...]
-- COACD_PROGRAM may be empty. Excess is the total volume of the hulls over that of the mesh, less 1.
local bullet3d = require "bullet3d"
local meshes = require "spec.decomposition.meshes"
local system = require "spec.support.system"

local MAX_HULLS, COACD_THRESHOLD = 16, 0.05
local coacd_program = arg[1] or ""

local cases = {
    { "ring", bullet3d.geometry.create(meshes.create_ring(1, 0.25, 100, 50)) },
    { "mug", bullet3d.geometry.create(meshes.create_mug(0.05, 48)) },
    { "star", bullet3d.geometry.create(meshes.create_star(70)) },
    { "table", bullet3d.geometry.create(meshes.create_table()) },
}
for i = 2, #arg do
    cases[#cases + 1] = { arg[i]:match "[^/]*$", assert(bullet3d.geometry.load(arg[i])) }
end

-- CoACD remeshes, and so inflates, a mesh that is not manifold. So it gets welded vertices and no degenerate triangle.
local function write_welded_mesh(geometry, path)
    local mesh, numbers, vertices, triangles = geometry:get_surface_mesh(), {}, {}, {}
    local cell_size = 1e-6 * geometry:get_bounding_radius()
    local function weld(index)
        local x, y, z = mesh.vertices[3 * index - 2], mesh.vertices[3 * index - 1], mesh.vertices[3 * index]
        local key = ("%d %d %d"):format(
            math.floor(x / cell_size + 0.5), math.floor(y / cell_size + 0.5), math.floor(z / cell_size + 0.5))
        if not numbers[key] then
            vertices[#vertices + 1] = ("%.17g %.17g %.17g"):format(x, y, z)
            numbers[key] = #vertices
        end
        return numbers[key]
    end
    for i = 1, #mesh.indices, 3 do
        local a, b, c = weld(mesh.indices[i]), weld(mesh.indices[i + 1]), weld(mesh.indices[i + 2])
        if a ~= b and b ~= c and c ~= a then
            triangles[#triangles + 1] = a .. " " .. b .. " " .. c
        end
    end
    system.write_file(path, ("%d %d\n%s\n%s\n"):format(
        #vertices, #triangles, table.concat(vertices, "\n"), table.concat(triangles, "\n")))
end

local function run_coacd(geometry)
    local path = os.tmpname()
    write_welded_mesh(geometry, path)
    local lines = system.get_output_lines(("OMP_NUM_THREADS=1 %s %s %d %g"):format(
        system.quote(coacd_program), system.quote(path), MAX_HULLS, COACD_THRESHOLD))
    os.remove(path)
    local seconds, hull_count, volume = lines[#lines]:match "(%S+) (%S+) (%S+)"
    return { seconds = tonumber(seconds), hull_count = tonumber(hull_count), volume = tonumber(volume) }
end

local function run_ours(geometry, options)
    local start = os.clock()
    local hulls = geometry:decompose(options)
    local result = { seconds = os.clock() - start, hull_count = #hulls, volume = 0 }
    for _, hull in ipairs(hulls) do
        result.volume = result.volume + hull:get_volume()
    end
    return result
end

local function format_result(geometry, result)
    local excess = 100 * (result.volume / geometry:get_volume() - 1)
    return ("%d | %.1f%% | %.3f s"):format(result.hull_count, excess, result.seconds)
end

print "| Mesh | Triangles | Default: hulls | Excess | Time | At CoACD's count | Excess | Time | CoACD | Excess | Time |"
print(("| --- "):rep(11) .. "|")
for _, case in ipairs(cases) do
    local geometry, comparison = case[2], ("| "):rep(5)
    if coacd_program ~= "" then
        local peer = run_coacd(geometry)
        local ours = run_ours(geometry, { max_hulls = peer.hull_count, tolerance = 0 })
        comparison = format_result(geometry, ours) .. " | " .. format_result(geometry, peer)
    end
    print(("| %s | %.0f | %s | %s |"):format(
        case[1], #geometry:get_surface_mesh().indices / 3, format_result(geometry, run_ours(geometry)), comparison))
    io.stdout:flush()
end
