-- The `resource` and `font` functions that have results. A resource is the hash of its path, and what a script
-- creates or sets is stored so that it reads back.
local buffers = require "bullet3d.defold.api.buffer"
local check = require "bullet3d.defold.check"
local hash = require "bullet3d.defold.hash"
local timers = require "bullet3d.defold.runtime.timers"

local resources = {}

local PROPERTY_KINDS = { "atlas", "buffer", "font", "material", "render_target", "texture", "tile_source" }

local function read_path(key, path)
    return check.expect_text("resource." .. key, "the path", path)
end

---@param game table
---@param modules table<string, table>
function resources.add_functions(game, modules)
    local api, data_by_path, request_count = modules.resource, {}, 0

    -- Returns a request id, and calls `callback(self, request_id, result)` in the next frame.
    local function start_request(callback, result)
        request_count = request_count + 1
        local request_id = request_count
        if callback then
            timers.start(game, 0, false, function(self) callback(self, request_id, result) end)
        end
        return request_id
    end

    -- As in `go.property("skin", resource.material("/skin.material"))`.
    for _, kind in ipairs(PROPERTY_KINDS) do
        api[kind] = function(path)
            return hash.intern(read_path(kind, path or ""))
        end
    end

    for _, key in ipairs { "create_atlas", "create_sound_data", "create_texture", "set_atlas", "set_buffer" } do
        api[key] = function(path, data)
            data_by_path[read_path(key, path)] = data
            return key:find("^create") and hash.intern(read_path(key, path)) or nil
        end
    end

    function api.create_buffer(path, options)
        path = read_path("create_buffer", path)
        data_by_path[path] = check.expect_type("resource.create_buffer", "the options", "table", options).buffer
        return hash.intern(path)
    end

    function api.create_texture_async(path, options, _, callback)
        path = read_path("create_texture_async", path)
        data_by_path[path] = options
        return hash.intern(path), start_request(callback, { path = hash.intern(path) })
    end

    function api.get_atlas(path)
        return data_by_path[read_path("get_atlas", path)]
            or { texture = hash.intern(""), animations = {}, geometries = {} }
    end

    function api.get_buffer(path)
        path = read_path("get_buffer", path)
        return data_by_path[path] or check.fail("resource.get_buffer: the host does not read buffer files, so '%s' has "
            .. "no data before resource.create_buffer or resource.set_buffer", path)
    end

    function api.get_texture_info(path)
        local options = data_by_path[hash.get_text(path)] or {}
        return {
            handle = 1, width = options.width or 1, height = options.height or 1, depth = options.depth or 1,
            page_count = 1, mipmaps = 1, flags = options.flags or 1, type = options.type or 0,
        }
    end

    function api.load(path)
        local bytes, message = game.project:try_read_bytes(read_path("load", path))
        return bytes and buffers.create_from_bytes(bytes) or check.fail("resource.load: %s", message)
    end

    function modules.font.prewarm_text(_, _, callback)
        return start_request(callback, true)
    end

    local function load_buffer(path)
        local bytes, message = game.project:try_read_bytes(path)
        return bytes and buffers.create_from_bytes(bytes), message
    end

    function modules.sys.load_buffer(path)
        local buffer, message = load_buffer(check.expect_type("sys.load_buffer", "the path", "string", path))
        return buffer or check.fail("sys.load_buffer: %s", message)
    end

    function modules.sys.load_buffer_async(path, callback)
        local buffer = load_buffer(check.expect_type("sys.load_buffer_async", "the path", "string", path))
        local status = modules.sys[buffer and "REQUEST_STATUS_FINISHED" or "REQUEST_STATUS_ERROR_NOT_FOUND"]
        return start_request(callback, { status = status, buffer = buffer })
    end
end

return resources
