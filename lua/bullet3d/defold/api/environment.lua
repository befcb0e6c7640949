-- The globals that a game's scripts share.
local bullet3d = require "bullet3d"
local check = require "bullet3d.defold.check"
local create_go = require "bullet3d.defold.api.go"
local create_msg = require "bullet3d.defold.api.msg"
local create_physics = require "bullet3d.defold.api.physics"
local engine = require "bullet3d.defold.api.engine"
local factories = require "bullet3d.defold.runtime.factories"
local hash = require "bullet3d.defold.hash"
local instances = require "bullet3d.defold.runtime.instances"
local proxies = require "bullet3d.defold.runtime.proxies"
local scripts = require "bullet3d.defold.runtime.scripts"
local standard_library = require "bullet3d.defold.api.standard_library"
local timers = require "bullet3d.defold.runtime.timers"

local environment = {}

---Defold's `hash`.
---@param text string|bullet3d.defold.Hash
---@return bullet3d.defold.Hash
function environment.hash(text)
    return hash.intern(type(text) == "number" and tostring(text) or check.expect_text("hash", "the argument", text))
end

-- The callbacks of asynchronous casts are deferred until game objects are synchronized with the step.
local function add_async_casts(game, world_api)
    for _, name in ipairs { "cast_ray_async", "cast_shape_async" } do
        world_api[name] = function(world, start, translation, callback, ...)
            local owner, collection = game.current, scripts.get_collection(game)
            local function defer_result(_, hits)
                table.insert(collection.cast_results, { owner = owner, callback = callback, hits = hits })
            end
            local world_callback = type(callback) == "function" and defer_result or callback
            return bullet3d.world[name](world, start, translation, world_callback, ...)
        end
    end
end

-- The module and its namespaces are copied, so that a script that modifies one affects only its own game.
local function create_bullet3d_api(game)
    local api = {}
    for name, value in pairs(bullet3d) do
        api[name] = standard_library.copy_table(value)
    end
    api.set_world = engine.create_unsupported("bullet3d.set_world")

    function api.get_world()
        return scripts.get_collection(game).world
    end

    local function find_object(name, address)
        local body = instances.find_component(game, name, address, "collisionobject")
        if body then
            return body.object:is_valid() and body.object or nil
        end
        return type(address) == "string" and scripts.get_collection(game).world:get_object(address) or nil
    end

    function api.get_collision_object(address)
        return find_object("bullet3d.get_collision_object", address)
    end

    function api.get_rigid_body(address)
        local object = find_object("bullet3d.get_rigid_body", address)
        return bullet3d.rigid_body.is_valid(object) and object or nil
    end

    function api.get_gameobject_id(object)
        local id = bullet3d.get_gameobject_id(object)
        return id and hash.intern(id)
    end

    add_async_casts(game, api.world)
    return api
end

local function add_require(game, globals)
    local loaded, preload, is_loading = globals.package.loaded, globals.package.preload, {}
    loaded.bullet3d, loaded.socket = globals.bullet3d, globals.socket
    loaded["builtins.scripts.socket"] = globals.socket

    local function find_loader(name)
        local path = "/" .. name:gsub("%.", "/"):gsub("^/", "") .. ".lua"
        local source, cause = game.project:try_read(path)
        return source and scripts.compile(game, path, source) or check.fail("module '%s' not found: %s", name, cause)
    end

    function globals.require(name)
        if loaded[check.expect_type("require", "the name", "string", name)] == nil then
            if is_loading[name] then
                check.fail("module '%s' requires itself", name)
            end
            local loader = preload[name] or find_loader(name)
            is_loading[name] = true
            local succeeded, result = pcall(loader, name)
            is_loading[name] = nil
            if not succeeded then
                error(result, 0)
            end
            loaded[name] = result == nil and (loaded[name] or true) or result
        end
        return loaded[name]
    end
end

---@param game table
---@return table globals
function environment.create(game)
    local globals = standard_library.create_globals()
    globals.bullet3d = create_bullet3d_api(game)
    globals.vmath = globals.bullet3d.vmath
    globals.go, globals.msg, globals.physics = create_go(game), create_msg(game), create_physics(game)
    globals.factory = factories.create_api(game, "factory")
    globals.collectionfactory = factories.create_api(game, "collectionfactory")
    globals.collectionproxy, globals.timer = proxies.create_api(game), timers.create_api(game)
    globals.hash = environment.hash

    function globals.hash_to_hex(value)
        return hash.to_hex(check.expect_type("hash_to_hex", "the argument", "hash", value).text)
    end

    engine.add_modules(game, globals)
    add_require(game, globals)
    return globals
end

return environment
