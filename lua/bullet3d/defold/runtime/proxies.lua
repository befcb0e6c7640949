-- Collection proxy components, and the `collectionproxy` table of scripts.
--
-- A loaded proxy has `loaded_collection`, `is_initialized` and `is_enabled`. Its time scale outlives an unload.
local check = require "bullet3d.defold.check"
local collections = require "bullet3d.defold.runtime.collections"
local hash = require "bullet3d.defold.hash"
local instances = require "bullet3d.defold.runtime.instances"
local messages = require "bullet3d.defold.runtime.messages"
local pose = require "bullet3d.defold.pose"
local scene_file = require "bullet3d.defold.files.scene_file"
local scripts = require "bullet3d.defold.runtime.scripts"
local timers = require "bullet3d.defold.runtime.timers"
local url = require "bullet3d.defold.url"

local proxies = {}

local TIME_STEP_CONTINUOUS, TIME_STEP_DISCRETE = 0, 1
local MAX_TIME_FACTOR = 1000

-- The rounding error allowed in the time that TIME_STEP_DISCRETE accumulates, as a fraction of a frame.
local TOLERANCE = 1e-9

local RESULTS = { RESULT_LOADING = -2, RESULT_ALREADY_LOADED = -3, RESULT_NOT_EXCLUDED = -4 }
local RESULT_LOAD_FAILED = -1

local function get_game(proxy)
    return proxy.instance.collection.game
end

local function log_state_error(proxy, message_id, state)
    scripts.log_error(get_game(proxy), ("the collection proxy '%s' ignores '%s': its collection is %s"):format(
        url.to_string(messages.get_url(proxy)), message_id, state))
end

local function post_reply(proxy, receiver, message_id)
    if receiver then
        messages.post(get_game(proxy), proxy, messages.get_url(receiver), hash.intern(message_id), {})
    end
end

local function set_initialized(proxy, is_initialized)
    if proxy.is_initialized ~= is_initialized then
        proxy.is_initialized = is_initialized
        instances.set_all_initialized(proxy.loaded_collection, is_initialized)
        messages.dispatch(proxy.loaded_collection)
    end
end

local function unload_collection(proxy)
    local collection = proxy.loaded_collection
    if collection then
        -- The scripts of a collection that was never initialized receive no messages.
        collection.queue = proxy.is_initialized and collection.queue or {}
        proxy.is_enabled = false
        instances.delete_all(collection, messages.dispatch)
        collections.destroy(collection)
        proxy.loaded_collection = nil
    end
end

local function load_collection(proxy)
    local game, description = get_game(proxy), proxy.description
    local path = proxy.collection_path or description.collection
    local descriptors, name = scene_file.load_descriptors(game.project, path, description.location, "/", pose.IDENTITY)
    local socket = name or "default"
    if game.collections[socket] then
        error(("%s: cannot load %s: a collection named '%s' is already loaded, and names must be unique"):format(
            description.location, path, socket), 0)
    end
    local collection = collections.create(game, socket)
    local succeeded, message = pcall(instances.create, collection, descriptors)
    if not succeeded then
        collections.destroy(collection)
        error(message, 0)
    end
    proxy.loaded_collection, proxy.is_initialized, proxy.is_enabled = collection, false, false
    proxy.on_delete = unload_collection
end

---The handlers of the messages to a proxy, by message id.
---@type table<string, fun(proxy: table, data: table, sender: table?)>
local HANDLERS = {}
proxies.MESSAGE_HANDLERS = HANDLERS

function HANDLERS.load(proxy, _, sender)
    if proxy.loaded_collection then
        return log_state_error(proxy, "load", "already loaded")
    end
    load_collection(proxy)
    post_reply(proxy, sender, "proxy_loaded")
end

HANDLERS.async_load = HANDLERS.load

local function add_loaded_handler(message_id, handler)
    HANDLERS[message_id] = function(proxy, _, sender)
        if not proxy.loaded_collection then
            return log_state_error(proxy, message_id, "not loaded")
        end
        handler(proxy, sender)
    end
end

add_loaded_handler("init", function(proxy) set_initialized(proxy, true) end)
add_loaded_handler("final", function(proxy) set_initialized(proxy, false) end)
add_loaded_handler("disable", function(proxy) proxy.is_enabled = false end)

add_loaded_handler("enable", function(proxy)
    proxy.is_enabled = true
    set_initialized(proxy, true)
end)

add_loaded_handler("unload", function(proxy, sender)
    unload_collection(proxy)
    post_reply(proxy, sender, "proxy_unloaded")
end)

function HANDLERS.set_time_step(proxy, data)
    local factor, mode = check.expect_number("set_time_step", "factor", data.factor), data.mode or TIME_STEP_CONTINUOUS
    if factor < 0 or factor > MAX_TIME_FACTOR then
        check.reject("set_time_step", "factor", "from 0 to " .. MAX_TIME_FACTOR, factor)
    elseif mode ~= TIME_STEP_CONTINUOUS and mode ~= TIME_STEP_DISCRETE then
        check.reject("set_time_step", "mode", "0 or 1", mode)
    end
    proxy.time_factor, proxy.time_mode, proxy.accumulated_time = factor, mode, 0
end

---Returns the frame time of the collection of `proxy`, for a frame of `dt` in the proxy's own collection.
---@param proxy table
---@param dt number
---@return number
function proxies.advance_time(proxy, dt)
    local scaled_dt = dt * (proxy.time_factor or 1)
    if proxy.time_mode ~= TIME_STEP_DISCRETE then
        return scaled_dt
    end
    proxy.accumulated_time = proxy.accumulated_time + scaled_dt
    if proxy.accumulated_time < dt * (1 - TOLERANCE) then
        return 0
    end
    proxy.accumulated_time = proxy.accumulated_time - dt
    return dt
end

-- The second half of `collectionproxy.load`, which runs as a timer of the calling script.
local function finish_loading(game, proxy, notify)
    proxy.is_loading = false
    if proxy.instance.is_deleted then
        return
    elseif proxy.loaded_collection then
        return notify("proxy_error", { code = RESULTS.RESULT_ALREADY_LOADED })
    end
    local succeeded, message = pcall(load_collection, proxy)
    if not succeeded then
        scripts.log_error(game, message)
        return notify("proxy_error", { code = RESULT_LOAD_FAILED })
    end
    notify("proxy_loading", { progress = 1 })
    set_initialized(proxy, true)
    notify("proxy_ready", {})
end

---@param game table
---@return table collectionproxy
function proxies.create_api(game)
    local api = {}
    for name, value in pairs(RESULTS) do
        api[name] = value
    end

    local function get_proxy(name, address)
        return instances.get_component(game, "collectionproxy." .. name, address, "collectionproxy")
    end

    function api.load(address, _, callback)
        local proxy, caller = get_proxy("load", address), game.current
        check.expect_type("collectionproxy.load", "the callback", "function", callback)
        proxy.is_loading = true
        timers.start(game, 0, false, function()
            finish_loading(game, proxy, function(message_id, data)
                scripts.call(game, caller, callback, hash.intern(message_id), data, messages.get_url(proxy))
            end)
        end)
    end

    -- Defold names the built file, whose extension ends in a "c".
    function api.set_collection(address, path)
        local proxy = get_proxy("set_collection", address)
        path = path and check.expect_type("collectionproxy.set_collection", "the path", "string", path):gsub("c$", "")
        if proxy.is_loading or proxy.loaded_collection then
            return false, proxy.is_loading and RESULTS.RESULT_LOADING or RESULTS.RESULT_ALREADY_LOADED
        elseif not proxy.description.exclude then
            return false, RESULTS.RESULT_NOT_EXCLUDED
        end
        proxy.collection_path = path
        return true
    end

    -- The host has no Live Update, so there is never a resource to download.
    for _, name in ipairs { "get_resources", "missing_resources" } do
        api[name] = function(address)
            return get_proxy(name, address) and {}
        end
    end

    return api
end

return proxies
