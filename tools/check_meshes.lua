-- Loads every model file in a directory's README.md and checks it against the figures that its tables give.
-- Usage: make run WITH_HDF5=1 FILE="tools/check_meshes.lua DIRECTORY"
-- The columns are File, Triangles or Surface triangles, AABB min, AABB max, Volume and Area. A cell that holds no
-- number is not checked, and "within N%" in a row's Notes loosens its volume and area.
local bullet3d = require "bullet3d"
local check_listed_files = require "tools.check_listed_files"
local measure = require "spec.models.measure"

local directory = assert(..., "usage: check_meshes.lua DIRECTORY")
local TOLERANCE = 1e-5

local function parse_numbers(cell)
    local numbers = {}
    for word in (cell or ""):gmatch("%S+") do
        local numerator, denominator = word:match("^(%d+)/(%d+)$")
        numbers[#numbers + 1] = numerator and numerator / denominator or tonumber(word)
    end
    return numbers
end

-- An open mesh has no volume in the table, and a point cloud has no triangles, though its geometry is a hull.
local function measure_file(path)
    local model = assert(bullet3d.model.load(path))
    local geometry = assert(bullet3d.geometry.load(path))
    local box = geometry:get_aabb()
    local surface = model.mesh and model.mesh.nodes_per_element == 3 and model.mesh or geometry:get_surface_mesh()
    local triangles = math.floor(#surface.indices / 3)
    return {
        ["Triangles"] = { triangles },
        ["Surface triangles"] = { triangles },
        ["AABB min"] = { box.lower.x, box.lower.y, box.lower.z },
        ["AABB max"] = { box.upper.x, box.upper.y, box.upper.z },
        ["Volume"] = { geometry:get_volume() },
        ["Area"] = { measure.compute_area(surface) },
    }
end

local function check_row(row)
    local percent = (row.Notes or ""):match("within ([%d.]+)%%")
    for column, actual in pairs(measure_file(directory .. "/" .. row.File)) do
        local expected, size = parse_numbers(row[column]), 0
        for _, number in ipairs(expected) do
            size = math.max(size, math.abs(number))
        end
        local tolerance = percent and (column == "Volume" or column == "Area") and percent / 100 or TOLERANCE
        for i, number in ipairs(expected) do
            local close = math.abs(actual[i] - number) <= tolerance * size + 1e-12
            assert(close, ("%s expected %s, got %s"):format(column, row[column], table.concat(actual, " ")))
        end
    end
end

check_listed_files(directory .. "/README.md", check_row)
