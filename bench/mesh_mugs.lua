-- Twenty dynamic mugs with `collider = "mesh"`, which fall into a bin: the benchmark of mesh against mesh.
local random = require "spec.support.random"

local mesh_mugs = {}

local RADIUS, HEIGHT, WALL_THICKNESS, SIDE_COUNT = 0.045, 0.1, 0.006, 24
local BIN_HALF_WIDTH, MUG_COUNT = 0.2, 20

-- Appends a grid of quads that wraps around in its second parameter. `get_point(row, column)` gives x, y and z.
local function append_tube(mesh, row_count, column_count, get_point)
    local first = #mesh.vertices
    for row = 0, row_count do
        for column = 0, column_count - 1 do
            table.insert(mesh.vertices, { get_point(row, column) })
            if row > 0 then
                local a, b = first + row * column_count + column + 1,
                first + row * column_count + (column + 1) % column_count + 1
                table.insert(mesh.indices, { a - column_count, a, b })
                table.insert(mesh.indices, { a - column_count, b, b - column_count })
            end
        end
    end
end

-- A surface of revolution with a half torus for its handle.
local function define_mug()
    local mesh, inner_radius = { type = "mesh", vertices = {}, indices = {} }, RADIUS - WALL_THICKNESS
    local profile = {
        { 0, 0 }, { RADIUS, 0 }, { RADIUS, HEIGHT }, { inner_radius, HEIGHT }, { inner_radius, WALL_THICKNESS },
        { 0, WALL_THICKNESS },
    }
    append_tube(mesh, #profile - 1, SIDE_COUNT, function(row, column)
        local radius, angle = profile[row + 1][1], 2 * math.pi * column / SIDE_COUNT
        return radius * math.cos(angle), profile[row + 1][2] - HEIGHT / 2, radius * math.sin(angle)
    end)
    append_tube(mesh, 10, 8, function(row, column)
        local along, around = math.pi * row / 10, 2 * math.pi * column / 8
        local distance = 0.3 * HEIGHT + WALL_THICKNESS * math.cos(around)
        return RADIUS - WALL_THICKNESS / 2 + distance * math.sin(along), -distance * math.cos(along),
            WALL_THICKNESS * math.sin(around)
    end)
    return mesh
end

-- Returns the world and its mugs.
function mesh_mugs.create_world()
    local bullet3d = require "bullet3d"
    local world, generator, mugs = bullet3d.world.create(), random(1), {}
    local offset = BIN_HALF_WIDTH + 1
    for _, position in ipairs { { 0, -1, 0 }, { offset, 1, 0 }, { -offset, 1, 0 }, { 0, 1, offset },
        { 0, 1, -offset } } do
        world:create_object { type = "static", position = position,
            shape = { type = "box", half_extents = { 1, 1, 1 } } }
    end
    local shape = { geometry = bullet3d.geometry.create(define_mug()), collider = "mesh" }
    for i = 0, MUG_COUNT - 1 do
        mugs[i + 1] = world:create_object {
            position = { (i % 2 - 0.5) * 0.18, 0.1 + math.floor(i / 4) * 0.18, (math.floor(i / 2) % 2 - 0.5) * 0.18 },
            rotation = generator:rotation(), mass = 0.3, shape = shape,
        }
        mugs[i + 1]:force_activation_state(bullet3d.collision_object.DISABLE_DEACTIVATION)
    end
    return world, mugs
end

-- Returns the CPU milliseconds of a step, over the `step_count` steps that follow the fall.
function mesh_mugs.measure_step_time(step_count)
    local world = mesh_mugs.create_world()
    for _ = 1, 30 do
        world:step(1 / 60)
    end
    local start = os.clock()
    for _ = 1, step_count do
        world:step(1 / 60)
    end
    return (os.clock() - start) * 1000 / step_count
end

return mesh_mugs
