-- Checks the layering of a source tree: no file includes a header from a higher layer, and no directory is too large.
-- Usage: lua tools/check_includes.lua SOURCE_DIRECTORY
local system = require "spec.support.system"

local MAX_FILE_COUNT = 30

-- The subdirectories of each layered directory, from the lowest layer to the highest.
local LAYERS = {
    [""] = { "base", "geometry", "collision", "shim", "physics", "formats", "binding" },
    ["physics/"] = {
        "state", "broadphase", "contact", "body", "joint", "solver", "query", "mover", "vehicle", "soft_body", "debug",
        "world",
    },
}

local root = assert(arg[1], "usage: check_includes.lua SOURCE_DIRECTORY")
local violations = {}

local function add_violation(format, ...)
    violations[#violations + 1] = root .. "/" .. format:format(...)
end

-- Returns the index in LAYERS[parent] of the layer that contains `path`, or nil.
local function find_layer(parent, path)
    for index, name in ipairs(LAYERS[parent]) do
        if path:find(parent .. name .. "/", 1, true) == 1 then
            return index
        end
    end
end

local function check_include(path, line_number, header)
    if header:find("..", 1, true) then
        add_violation('%s:%d: include "%s" by its path from %s', path, line_number, header, root)
    end
    for parent, names in pairs(LAYERS) do
        local file_layer, header_layer = find_layer(parent, path), find_layer(parent, header)
        if file_layer and header_layer and header_layer > file_layer then
            add_violation('%s:%d: includes "%s", but %s%s is above %s%s', path, line_number, header, parent,
                names[header_layer], parent, names[file_layer])
        end
    end
end

local function check_file(path)
    for parent in pairs(LAYERS) do
        if path:find(parent, 1, true) == 1 and not find_layer(parent, path) then
            add_violation("%s: is in none of the layers %s", path, table.concat(LAYERS[parent], ", "))
        end
    end
    local line_number = 0
    for line in io.lines(root .. "/" .. path) do
        line_number = line_number + 1
        local header = line:match '^%s*#%s*include%s*["<]([^">]+)'
        if header then
            check_include(path, line_number, header)
        end
    end
end

local file_counts = {}
for _, found in ipairs(system.get_output_lines(("cd %s && find . -type f"):format(system.quote(root)))) do
    local path = found:sub(3)
    local directory = path:match "^.*/" or ""
    file_counts[directory] = (file_counts[directory] or 0) + 1
    check_file(path)
end
for directory, file_count in pairs(file_counts) do
    if file_count > MAX_FILE_COUNT then
        add_violation("%s: has %d files, and the limit is %d", directory, file_count, MAX_FILE_COUNT)
    end
end

table.sort(violations)
for _, violation in ipairs(violations) do
    io.stderr:write(violation, "\n")
end
os.exit(#violations == 0)
