-- Concave meshes for the decomposition specs and benchmark. Each function returns a closed mesh definition.
local meshes = {}

local function create_mesh()
    return { type = "mesh", vertices = {}, indices = {} }
end

local function append(list, ...)
    for i = 1, select("#", ...) do
        list[#list + 1] = (select(i, ...))
    end
end

-- Appends a grid that is periodic in both directions. `get_point(u, v)` takes fractions from 0 to 1.
local function append_periodic_grid(mesh, u_count, v_count, get_point)
    local base = #mesh.vertices / 3
    local function get_index(u, v)
        return math.floor(base + u % u_count * v_count + v % v_count + 1)
    end
    for u = 0, u_count - 1 do
        for v = 0, v_count - 1 do
            append(mesh.vertices, get_point(u / u_count, v / v_count))
            local a, b, c, d = get_index(u, v), get_index(u + 1, v), get_index(u + 1, v + 1), get_index(u, v + 1)
            append(mesh.indices, a, c, b, a, d, c)
        end
    end
    return mesh
end

-- Revolves the closed `profile` of { radius, y } points about Y.
function meshes.revolve(profile, sector_count)
    return append_periodic_grid(create_mesh(), sector_count, #profile, function(u, v)
        local point, angle = profile[math.floor(v * #profile + 0.5) + 1], 2 * math.pi * u
        return point[1] * math.cos(angle), point[2], point[1] * math.sin(angle)
    end)
end

-- A torus about Y, with 2 * sector_count * side_count triangles.
function meshes.create_ring(major_radius, minor_radius, sector_count, side_count)
    local profile = {}
    for i = 1, side_count do
        local angle = 2 * math.pi * i / side_count
        profile[i] = { major_radius + minor_radius * math.cos(angle), minor_radius * math.sin(angle) }
    end
    return meshes.revolve(profile, sector_count)
end

-- A cup of radius 0.5 and height 1 on y = 0, whose wall and bottom are `thickness` thick.
function meshes.create_cup(thickness, sector_count)
    local inner = 0.5 - thickness
    return meshes.revolve({ { 0, 0 }, { 0.5, 0 }, { 0.5, 1 }, { inner, 1 }, { inner, thickness }, { 0, thickness } },
        sector_count)
end

-- That cup, with a ring as its handle on +X.
function meshes.create_mug(thickness, sector_count)
    return append_periodic_grid(meshes.create_cup(thickness, sector_count), sector_count, 8, function(u, v)
        local radius = 0.2 + 0.04 * math.cos(2 * math.pi * v)
        return 0.74 + radius * math.cos(2 * math.pi * u), 0.5 + radius * math.sin(2 * math.pi * u),
            -0.04 * math.sin(2 * math.pi * v)
    end)
end

-- A sphere with six large lobes, with about 2 * resolution ^ 2 triangles.
function meshes.create_star(resolution)
    local mesh = append_periodic_grid(create_mesh(), resolution, resolution, function(u, v)
        local polar, azimuth = math.pi * v * resolution / (resolution - 1), 2 * math.pi * u
        local x, y, z = math.sin(polar) * math.cos(azimuth), -math.cos(polar), math.sin(polar) * math.sin(azimuth)
        local radius = 0.35 + x ^ 8 + 0.8 * y ^ 8 + 0.6 * z ^ 8
        return radius * x, radius * y, radius * z
    end)
    return mesh
end

-- The boundary of the unit cubes at the { x, y, z } integer `cells`.
function meshes.create_polycube(cells)
    local mesh, is_filled = create_mesh(), {}
    for _, cell in ipairs(cells) do
        is_filled[table.concat(cell, " ")] = true
    end
    for _, cell in ipairs(cells) do
        for face = 0, 5 do
            local axis, side, neighbor = face % 3 + 1, math.floor(face / 3), { cell[1], cell[2], cell[3] }
            neighbor[axis] = neighbor[axis] + 2 * side - 1
            if not is_filled[table.concat(neighbor, " ")] then
                local base = math.floor(#mesh.vertices / 3)
                for _, corner in ipairs { { 0, 0 }, { side, 1 - side }, { 1, 1 }, { 1 - side, side } } do
                    local offset = { [axis] = side, [axis % 3 + 1] = corner[1], [(axis + 1) % 3 + 1] = corner[2] }
                    append(mesh.vertices, cell[1] + offset[1], cell[2] + offset[2], cell[3] + offset[3])
                end
                append(mesh.indices, base + 1, base + 2, base + 3, base + 1, base + 3, base + 4)
            end
        end
    end
    return mesh
end

-- A top of 6 x 1 x 4 on four legs of 1 x 3 x 1.
function meshes.create_table()
    local cells = {}
    for x = 0, 5 do
        for z = 0, 3 do
            for y = x % 5 == 0 and z % 3 == 0 and 0 or 3, 3 do
                cells[#cells + 1] = { x, y, z }
            end
        end
    end
    return meshes.create_polycube(cells)
end

return meshes
