-- Times soft bodies beside Bullet's and Jolt's at equal stretch, and prints a table in Markdown:
--   lua5.4 bench/soft_bodies/run.lua BULLET_PROGRAM JOLT_PROGRAM [NAME]
-- A program may be empty. The mean strain of the edges at our default settings is the limit. Each engine then runs at
-- the lowest quality that meets it.
local bullet3d = require "bullet3d"
local fixtures = require "spec.soft_body.soft_body_fixtures"
local system = require "spec.support.system"

local FRAME_COUNT, ROUND_COUNT, DEFAULT_ITERATIONS, MAX_QUALITY, TARGET = 120, 3, 10, 512, 2

-- A strain below this is invisible, so the limit is never lower.
local MIN_STRAIN = 1e-3

local SCENES = {
    { name = "cloth", geometry = fixtures.make_cloth(63, 2), height = 0.6, sphere_radius = 0.5, floor_height = -2 },
    { name = "rope", geometry = fixtures.make_rope(199, 4, 0, 0), height = 0, floor_height = -5, pinned = { 1 },
        bending = 0 },
    { name = "volume", geometry = fixtures.make_cube(8), height = 1, floor_height = 0 },
}

-- Jolt requires a positive volume.
local function orient_tetrahedron(geometry, nodes)
    local vmath, edges = bullet3d.vmath, {}
    for i = 1, 3 do
        edges[i] = fixtures.get_point(geometry.vertices[nodes[i + 1] + 1], 1)
            - fixtures.get_point(geometry.vertices[nodes[1] + 1], 1)
    end
    local is_positive = vmath.dot(vmath.cross(edges[1], edges[2]), edges[3]) > 0
    return is_positive and nodes or { nodes[2], nodes[1], nodes[3], nodes[4] }
end

-- The simplices of a geometry, as lists of zero-based nodes.
local function list_simplices(geometry)
    local mesh = bullet3d.geometry.create(geometry):get_surface_mesh()
    local size, indices, simplices = 3, mesh.indices, {}
    if geometry.type == "tet_mesh" then
        size, indices = 4, geometry.indices
    end
    for i = 1, geometry.type == "polyline" and #geometry.vertices - 1 or 0 do
        simplices[i] = { i - 1, i }
    end
    for first = 1, #indices, size do
        local simplex = {}
        for k = 1, size do
            simplex[k] = indices[first + k - 1] - 1
        end
        simplices[#simplices + 1] = size == 4 and orient_tetrahedron(geometry, simplex) or simplex
    end
    return simplices
end

-- The distinct edges, and the edges between the opposite nodes of adjacent triangles.
local function list_edges(simplices)
    local edges, bending_edges, opposite_nodes = {}, {}, {}
    for _, simplex in ipairs(simplices) do
        for i = 1, #simplex do
            for j = i + 1, #simplex do
                local key = math.min(simplex[i], simplex[j]) .. " " .. math.max(simplex[i], simplex[j])
                local opposite = #simplex == 3 and simplex[6 - i - j]
                if opposite_nodes[key] == nil then
                    edges[#edges + 1], opposite_nodes[key] = { simplex[i], simplex[j] }, opposite
                elseif opposite then
                    bending_edges[#bending_edges + 1] = { opposite, opposite_nodes[key] }
                end
            end
        end
    end
    return edges, bending_edges
end

-- The format is that of bench/soft_bodies/scene.hpp. Returns the edges.
local function save_scene(scene, path)
    local simplices, nodes = list_simplices(scene.geometry), {}
    local edges, bending_edges = list_edges(simplices)
    for i, vertex in ipairs(scene.geometry.vertices) do
        local inverse_mass = scene.pinned and i == 1 and 0 or #scene.geometry.vertices
        nodes[i] = { vertex[1], vertex[2] + scene.height, vertex[3], inverse_mass }
    end
    local size, file = #simplices[1], assert(io.open(path, "w"))
    file:write(FRAME_COUNT, " ", scene.sphere_radius or 0, " ", scene.floor_height, "\n")
    for _, rows in ipairs { nodes,
        edges, bending_edges, size == 3 and simplices or {}, size == 4 and simplices or {} } do
        file:write(#rows, "\n")
        for _, row in ipairs(rows) do
            file:write(table.concat(row, " "), "\n")
        end
    end
    assert(file:close())
    return edges
end

local function measure_edge(positions, edge)
    local a, b = 3 * edge[1], 3 * edge[2]
    return math.sqrt((positions[a + 1] - positions[b + 1]) ^ 2 + (positions[a + 2] - positions[b + 2]) ^ 2
        + (positions[a + 3] - positions[b + 3]) ^ 2)
end

local function run_ours(scene, edges, quality)
    local world = bullet3d.world.create { solver_iterations = quality }
    world:create_object { type = "static", position = { 0, scene.floor_height - 1, 0 },
        shape = { type = "box", half_extents = { 10, 1, 10 } } }
    if scene.sphere_radius then
        world:create_object { type = "static", shape = { type = "sphere", radius = scene.sphere_radius } }
    end
    local body = world:create_soft_body { geometry = scene.geometry, position = { 0, scene.height, 0 }, mass = 1,
        radius = 0.01, pinned = scene.pinned, bending = scene.bending }
    local rest_positions, positions, seconds, strain = body:get_positions(), {}, 0, 0
    for _ = 1, FRAME_COUNT do
        local start = os.clock()
        world:step(1 / 60)
        seconds = seconds + os.clock() - start
        body:get_positions(positions)
        for _, edge in ipairs(edges) do
            strain = strain + math.abs(measure_edge(positions, edge) / measure_edge(rest_positions, edge) - 1) / #edges
        end
    end
    assert(body:is_awake(), "the body fell asleep, so its time is not comparable")
    local height = select(3, fixtures.get_range(body, 2))
    world:destroy()
    return { seconds = seconds / FRAME_COUNT, strain = strain / FRAME_COUNT, height = height, quality = quality }
end

local function run_peer(program, path, quality)
    local output, succeeded = system.run_command(("%s %s %d"):format(system.quote(program),
        system.quote(path), quality))
    local seconds, strain, height = output:match("(%S+) (%S+) (%S+)")
    assert(succeeded and seconds, program .. " failed")
    return { seconds = tonumber(seconds), strain = tonumber(strain) or math.huge, height = tonumber(height) or 0 / 0,
        quality = quality }
end

-- Raises the argument of `run` by a quarter at a time.
local function match_strain(run, max_strain)
    local result = run(1)
    while result.strain > max_strain and result.quality < MAX_QUALITY do
        local factor = result.strain > 8 * max_strain and 2 or 1.25
        result = run(math.min(math.ceil(result.quality * factor), MAX_QUALITY))
    end
    for _ = 2, ROUND_COUNT do
        result.seconds = math.min(result.seconds, run(result.quality).seconds)
    end
    return result
end

local function format_result(result)
    return result and ("%.3f ms, strain %.3f%%, height %.2f, quality %d"):format(
        1e3 * result.seconds, 100 * result.strain, result.height, result.quality) or ""
end

local function compare_engines(scene)
    local path = os.tmpname()
    local edges = save_scene(scene, path)
    local default = run_ours(scene, edges, DEFAULT_ITERATIONS)
    local max_strain, peers, ratio = math.max(default.strain, MIN_STRAIN), {}, math.huge
    local ours = match_strain(function(quality) return run_ours(scene, edges, quality) end, max_strain)
    ours = ours.quality > DEFAULT_ITERATIONS and default or ours
    for i = 1, 2 do
        peers[i] = (arg[i] or "") ~= ""
            and match_strain(function(quality) return run_peer(arg[i], path, quality) end, max_strain)
        ratio = peers[i] and math.min(ratio, peers[i].seconds / ours.seconds) or ratio
    end
    os.remove(path)
    print(("| %s | %s | %s | %s | %s | %.2f | %d %s |"):format(scene.name, format_result(default), format_result(ours),
        format_result(peers[1]), format_result(peers[2]), ratio, TARGET, ratio >= TARGET and "met" or "MISSED"))
end

print("| Scene | bullet3d by default | bullet3d | Bullet | Jolt | x the faster peer | Target |")
print(("| --- "):rep(7) .. "|")
for _, scene in ipairs(SCENES) do
    if not arg[3] or arg[3] == scene.name then
        compare_engines(scene)
    end
end
