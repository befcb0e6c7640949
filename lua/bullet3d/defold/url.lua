-- Defold's URLs, `socket:/path#fragment`, and the resolution of relative ones.
local check = require "bullet3d.defold.check"
local hash = require "bullet3d.defold.hash"

local url = {}

---@class bullet3d.defold.Url
---@field socket bullet3d.defold.Hash?
---@field path bullet3d.defold.Hash?
---@field fragment bullet3d.defold.Hash?

-- The parts are stored as strings in the array part.
local Url = { __name = "url" }
local PARTS = { socket = 1, path = 2, fragment = 3 }

local function get_part_index(name)
    return PARTS[name] or check.fail("a url only has the fields socket, path and fragment, not '%s'", tostring(name))
end

function Url.__index(self, name)
    local text = self[get_part_index(name)]
    return text and hash.intern(text) or nil
end

function Url.__newindex(self, name, value)
    self[get_part_index(name)] = value ~= nil and check.expect_text("url", name, value)
end

function Url.__eq(a, b)
    return getmetatable(a) == getmetatable(b) and a[1] == b[1] and a[2] == b[2] and a[3] == b[3]
end

---@param socket string|false|nil
---@param path string|false|nil
---@param fragment string|false|nil
---@return string
function url.format(socket, path, fragment)
    return (socket and socket .. ":" or "") .. (path or "") .. (fragment and "#" .. fragment or "")
end

---@param value any A URL.
---@return string
function url.to_string(value)
    return url.format(value[1], value[2], value[3])
end

local function to_concat_operand(value)
    return getmetatable(value) == Url and "[" .. url.to_string(value) .. "]" or value
end

function Url.__tostring(self)
    return "url: " .. to_concat_operand(self)
end

function Url.__concat(left, right)
    return to_concat_operand(left) .. to_concat_operand(right)
end

---@param socket string|false|nil
---@param path string|false|nil
---@param fragment string|false|nil
---@return bullet3d.defold.Url
function url.new(socket, path, fragment)
    return setmetatable({ socket or false, path or false, fragment or false }, Url)
end

---@param value any
---@return boolean
function url.is_url(value)
    return getmetatable(value) == Url
end

---@param value any A URL.
---@return bullet3d.defold.Url
function url.copy(value)
    return url.new(value[1], value[2], value[3])
end

---Makes a path absolute, relative to the component `caller`, or to the root if `caller` is nil.
---@param path string
---@param caller table?
---@return string?
function url.resolve_path(path, caller)
    if path == "" or path == "." then
        return caller and caller.instance.path
    end
    return path:byte() == 47 and path or (caller and caller.instance.prefix or "/") .. path
end

---Splits the URL `text`. An omitted part is nil.
---@param name string The function name for error messages.
---@param text string
---@return string? socket
---@return string? path
---@return string? fragment
function url.split(name, text)
    local socket, rest = text:match("^([^:#]*):(.*)$")
    local path, fragment = (rest or text):match("^([^:#]*)#?([^:#]*)$")
    if not path then
        check.fail("%s: '%s' is not a URL of the form socket:/path#fragment", name, text)
    end
    return socket ~= "" and socket or nil, path ~= "" and path or nil, fragment ~= "" and fragment or nil
end

local function resolve_text(name, text, default_socket, caller)
    if text == "" or text == "#" then
        return default_socket, caller and caller.instance.path, caller and caller.id
    end
    local socket, path, fragment = url.split(name, text)
    return socket or default_socket, url.resolve_path(path or "", not socket and caller or nil), fragment
end

---Resolves the address `value`: nil, a string, a hash or a URL.
---@param name string The function name for error messages.
---@param value any
---@param default_socket string The socket of the caller's collection.
---@param caller table? The calling component.
---@return string socket
---@return string? path
---@return string? fragment
function url.resolve(name, value, default_socket, caller)
    if value == nil or type(value) == "string" then
        return resolve_text(name, value or "", default_socket, caller)
    elseif hash.is_hash(value) then
        return default_socket, value.text, nil
    elseif not url.is_url(value) then
        check.reject(name, "the address", "a string, a hash or a url", value)
    end
    local path = url.resolve_path(value[2] or "", not value[1] and caller or nil)
    return value[1] or default_socket, path, value[3] or nil
end

return url
