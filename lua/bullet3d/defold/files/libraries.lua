-- A project's library dependencies, read from the archives that the editor saved in .internal/lib.
local Settings = require "bullet3d.defold.files.settings"
local decode_text = require "bullet3d.defold.files.decode_text"

---@class bullet3d.defold.Libraries
---@field archives table[] The open archives.
---@field mounts table<string, { archive: table, root: string, path: string }> By top-level directory name.
---@field problems string[] A message for each library that could not be mounted.
local Libraries = {}
Libraries.__index = Libraries

local ARCHIVE_DIRECTORY = "/.internal/lib"

-- An archive is named "<SHA-1 of its URL>-<ETag>.zip".
local function find_archive_path(zip, directory, url)
    local prefix, names = zip.compute_sha1(url) .. "-", zip.list_directory(directory) or {}
    table.sort(names)
    for _, name in ipairs(names) do
        if name:sub(1, #prefix) == prefix and name:sub(-4) == ".zip" then
            return directory .. "/" .. name
        end
    end
    error(("there is no archive %s/%s*.zip; run Project > Fetch Libraries in the editor"):format(directory, prefix), 0)
end

-- Returns the directory of the first game.project in `archive`, with a trailing "/" unless it is the top level.
local function find_library_root(archive, path)
    for _, name in ipairs(archive:list_entries()) do
        if name == "game.project" or name:sub(-13) == "/game.project" then
            return name:sub(1, -13)
        end
    end
    error(path .. " contains no game.project", 0)
end

local function expect_result(prefix, result, message)
    return result or error(prefix .. message, 0)
end

local function mount_library(libraries, project_root, url)
    local is_installed, zip = pcall(require, "bullet3d.zip")
    if not is_installed then
        error("archives need the module bullet3d.zip: install libzip-dev and libmd-dev, then reinstall bullet3d", 0)
    end
    local path = find_archive_path(zip, project_root .. ARCHIVE_DIRECTORY, url)
    local archive = expect_result(path .. ": ", zip.open(path))
    table.insert(libraries.archives, archive)
    local root = find_library_root(archive, path)
    local file = path .. ":" .. root .. "game.project"
    local bytes = expect_result(file .. ": ", archive:read_entry(root .. "game.project"))
    local settings = Settings.parse(expect_result("", decode_text(bytes, file)), file)
    for directory in (settings:get_string("library.include_dirs") or ""):gmatch("[^,%s]+") do
        libraries.mounts[directory:match("^/*(.-)/*$")] = { archive = archive, root = root, path = path }
    end
end

---Mounts the `library.include_dirs` of each of `urls`. A later library shadows a directory of an earlier one.
---@param project_root string
---@param urls string[]
---@return bullet3d.defold.Libraries
function Libraries.open(project_root, urls)
    local libraries = setmetatable({ archives = {}, mounts = {}, problems = {} }, Libraries)
    for _, url in ipairs(urls) do
        local succeeded, message = pcall(mount_library, libraries, project_root, url)
        if not succeeded then
            table.insert(libraries.problems, ("the library %s is unavailable: %s"):format(url, message))
        end
    end
    return libraries
end

---Returns the bytes of a file, or nil and a message. Returns no message if no library provides its directory.
---@param directory string The top-level directory of `path`.
---@param path string A project path without its leading "/".
---@return string?
---@return string?
function Libraries:read_file(directory, path)
    local mount = self.mounts[directory]
    if not mount then
        return nil
    end
    local bytes, cause = mount.archive:read_entry(mount.root .. path)
    return bytes, cause and ("%s:%s%s: %s"):format(mount.path, mount.root, path, cause)
end

function Libraries:close()
    for _, archive in ipairs(self.archives) do
        archive:close()
    end
end

return Libraries
