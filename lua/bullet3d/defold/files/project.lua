-- A project's files by project path, in its root directory or its libraries.
local Libraries = require "bullet3d.defold.files.libraries"
local Settings = require "bullet3d.defold.files.settings"
local decode_text = require "bullet3d.defold.files.decode_text"
local text_format = require "bullet3d.defold.files.text_format"

---@class bullet3d.defold.Project
---@field root string
---@field settings bullet3d.defold.Settings
---@field is_planar boolean Whether `physics.type` is 2D.
---@field libraries bullet3d.defold.Libraries? Opened when a path is first looked up in them.
---@field cache table<string, any> The loaded resources, by path.
local Project = {}
Project.__index = Project

local SETTINGS_FILE = "/game.project"
local ENOENT = 2

local function read_file(path)
    local file, message, code = io.open(path, "rb")
    if not file then
        return nil, message, code
    end
    local bytes, cause = file:read("*a")
    file:close()
    return bytes, cause and path .. ": " .. cause
end

local function format_prefix(location)
    return location and location .. ": " or ""
end

---@param path string A project path, such as "/main/main.collection".
---@return string
function Project:get_file_path(path)
    return self.root .. (path:sub(1, 1) == "/" and "" or "/") .. path
end

---Returns the top-level directory of `path` if the project does not have it, so that a library may provide it.
---@param path string
---@return string?
function Project:get_library_directory(path)
    local directory = path:match("^/?([^/]+)/")
    return directory and select(3, read_file(self:get_file_path(directory))) == ENOENT and directory or nil
end

---Returns the bytes of a file, or nil and a message.
---@param path string
---@return string?
---@return string?
function Project:try_read_bytes(path)
    local bytes, message, code = read_file(self:get_file_path(path))
    local directory = code == ENOENT and self:get_library_directory(path)
    if not directory then
        return bytes, message
    end
    self.libraries = self.libraries or Libraries.open(self.root, self.settings:get_dependencies())
    local library_bytes, library_message = self.libraries:read_file(directory, (path:gsub("^/", "")))
    if library_bytes or library_message then
        return library_bytes, library_message
    end
    local problems = self.libraries.problems
    return nil, message .. (problems[1] and "; " or "") .. table.concat(problems, "; ")
end

---Returns the text of a file, or nil and a message.
---@param path string
---@return string?
---@return string?
function Project:try_read(path)
    local bytes, message = self:try_read_bytes(path)
    if not bytes then
        return nil, message
    end
    return decode_text(bytes, path)
end

---@param path string
---@param location string? The file and line that refer to `path`.
---@return string
function Project:read(path, location)
    local text, message = self:try_read(path)
    return text or error(format_prefix(location) .. message, 0)
end

---Returns `interpret(project, message)` for a file in Protocol Buffers text. Each file is read once.
---@generic T
---@param path string
---@param extension string The extension that `path` must have.
---@param location string? The file and line that refer to `path`.
---@param interpret fun(project: bullet3d.defold.Project, message: bullet3d.defold.Message): T
---@return T
function Project:load_resource(path, extension, location, interpret)
    if path:match("%.(%w+)$") ~= extension then
        error(("%sexpected the path of a .%s file, got '%s'"):format(format_prefix(location), extension, path), 0)
    end
    self.cache[path] = self.cache[path] or interpret(self, text_format.parse(self:read(path, location), path))
    return self.cache[path]
end

---Parses a rendering or audio file once. One that cannot be read, such as those in /builtins, has no fields.
---@param path string
---@return bullet3d.defold.Message
function Project:parse_optional(path)
    local key = "optional\0" .. path
    self.cache[key] = self.cache[key] or text_format.parse(self:try_read(path) or "", path)
    return self.cache[key]
end

function Project:close()
    if self.libraries then
        self.libraries:close()
        self.libraries = nil
    end
end

---A directory without a game.project has the default settings, but with 3D physics.
---@param root string
---@return bullet3d.defold.Project
function Project.open(root)
    local project = setmetatable({ root = root:gsub("[/\\]$", ""), cache = {} }, Project)
    local is_missing = select(3, read_file(project:get_file_path(SETTINGS_FILE))) == ENOENT
    local text = is_missing and "[physics]\ntype = 3D" or project:read(SETTINGS_FILE)
    project.settings = Settings.parse(text, SETTINGS_FILE)
    local physics_type = assert(project.settings:get_string("physics.type")):upper()
    if physics_type ~= "2D" and physics_type ~= "3D" then
        project.settings:reject("physics.type", "2D or 3D")
    end
    project.is_planar = physics_type == "2D"
    return project
end

return Project
