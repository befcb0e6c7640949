-- The `sys`, `socket`, `types`, `http` and `json` functions that have results. None of them writes a file or uses the
-- network.
local check = require "bullet3d.defold.check"
local hash = require "bullet3d.defold.hash"
local messages = require "bullet3d.defold.runtime.messages"
local serialization = require "bullet3d.defold.api.serialization"
local timers = require "bullet3d.defold.runtime.timers"
local url = require "bullet3d.defold.url"

local system = {}

local TYPE_NAMES = {
    hash = "hash", url = "url", vector = "vmath.vector", vector3 = "vmath.vector3", vector4 = "vmath.vector4",
    quat = "vmath.quat", matrix4 = "vmath.matrix4",
}

local function add_config_functions(settings, sys)
    function sys.get_config_string(key, default)
        return settings:get_string(key) or default
    end

    function sys.get_config_number(key, default)
        return settings:get_number(key, default or 0)
    end

    function sys.get_config_int(key, default)
        local number = settings:get_number(key, default or 0)
        return number < 0 and math.ceil(number) or math.floor(number)
    end

    function sys.get_config_boolean(key, default)
        return settings:get_boolean(key, default)
    end

    sys.get_config = sys.get_config_string
end

-- Save files last as long as the game, so a test never reads or overwrites a player's files.
local function add_save_functions(sys)
    local bytes_by_path = {}

    function sys.get_save_file(application_id, file_name)
        return ("/saves/%s/%s"):format(check.expect_type("sys.get_save_file", "the id", "string", application_id),
            check.expect_type("sys.get_save_file", "the file name", "string", file_name))
    end

    function sys.save(path, data)
        check.expect_type("sys.save", "the path", "string", path)
        bytes_by_path[path] = serialization.encode("sys.save", data)
        return true
    end

    function sys.load(path)
        local bytes = bytes_by_path[check.expect_type("sys.load", "the path", "string", path)]
        return bytes and serialization.decode("sys.load", bytes) or {}
    end

    function sys.exists(path)
        local file = io.open(check.expect_type("sys.exists", "the path", "string", path))
        if file then
            file:close()
        end
        return file ~= nil or bytes_by_path[path] ~= nil
    end

    function sys.serialize(data) return serialization.encode("sys.serialize", data) end
    function sys.deserialize(bytes) return serialization.decode("sys.deserialize", bytes) end
end

local function add_sys_functions(game, sys)
    function sys.get_sys_info()
        return {
            system_name = "Linux", system_version = "", api_version = "", language = "en", device_language = "en",
            territory = "US", device_ident = "", gmt_offset = 0,
        }
    end

    function sys.get_application_path()
        return game.project.root
    end

    function sys.load_resource(path)
        return game.project:try_read_bytes(check.expect_type("sys.load_resource", "the path", "string", path))
    end

    function sys.exit(code)
        messages.post(game, game.current, url.new("@system"), hash.intern("exit"), { code = code })
    end

    function sys.reboot()
        messages.post(game, game.current, url.new("@system"), hash.intern("reboot"), {})
    end
end

local function load_dkjson(name)
    local is_installed, dkjson = pcall(require, "dkjson")
    if not is_installed then
        check.fail("%s needs the module dkjson: luarocks install dkjson", name)
    end
    return dkjson
end

local function add_json_functions(json)
    local null = setmetatable({}, { __name = "json.null", __tojson = function() return "null" end })
    json.null = null

    function json.decode(text, options)
        check.expect_type("json.decode", "the text", "string", text)
        local null_value = options and options.decode_null_as_userdata and null or nil
        local value, position, message = load_dkjson("json.decode").decode(text, 1, null_value, nil, nil)
        if message or text:find("%S", position) then
            check.fail("json.decode: %s", message or ("unexpected text after the value, at byte " .. position))
        end
        return value
    end

    -- dkjson encodes an empty table as an array unless its metatable says otherwise.
    local function mark_empty_tables(value, depth)
        if type(value) ~= "table" or value == null or depth > 64 then
            return value
        end
        local copy = next(value) == nil and setmetatable({}, { __jsontype = "object" }) or {}
        for key, item in pairs(value) do
            copy[key] = mark_empty_tables(item, depth + 1)
        end
        return copy
    end

    function json.encode(value, options)
        local keeps_arrays = options and options.encode_empty_table_as_object == false
        return load_dkjson("json.encode").encode(keeps_arrays and value or mark_empty_tables(value, 1))
    end
end

---@param game table
---@param modules table<string, table>
function system.add_functions(game, modules)
    add_config_functions(game.project.settings, modules.sys)
    add_save_functions(modules.sys)
    add_sys_functions(game, modules.sys)
    add_json_functions(modules.json)
    for name, type_name in pairs(TYPE_NAMES) do
        modules.types["is_" .. name] = function(value)
            return check.get_type_name(value) == type_name
        end
    end

    -- The clock starts at the real time and follows game time, so that it agrees with `dt` at any speed of the host.
    local start_time = os.time()
    function modules.socket.gettime()
        return start_time + game.elapsed_time
    end

    -- Status 0 is what Defold reports when there is no connection.
    function modules.http.request(address, _, callback)
        check.expect_type("http.request", "the callback", "function", callback)
        timers.start(game, 0, false, function(self)
            callback(self, hash.intern("http_response"), { status = 0, response = "", headers = {}, url = address })
        end)
    end
end

return system
