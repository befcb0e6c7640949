-- Script components: compiling them, their properties, and calling into them.
local vmath = require("bullet3d").vmath
local check = require "bullet3d.defold.check"
local url = require "bullet3d.defold.url"

local scripts = {}

local CALLBACKS = { "init", "final", "fixed_update", "update", "late_update", "on_message", "on_input", "on_reload" }

local COPIERS = {
    url = url.copy,
    ["vmath.vector3"] = vmath.vector3,
    ["vmath.vector4"] = vmath.vector4,
    ["vmath.quat"] = vmath.quat,
    ["vmath.matrix4"] = vmath.matrix4,
}

local PROPERTY_TYPES = {
    number = true, boolean = true, hash = true, url = true,
    ["vmath.vector3"] = true, ["vmath.vector4"] = true, ["vmath.quat"] = true,
}

---A copy of a vmath value or a URL; any other value as it is.
---@generic T
---@param value T
---@return T
function scripts.copy_value(value)
    local copier = COPIERS[check.get_type_name(value)]
    return copier and copier(value) or value
end

---The collection of the running script, or the main collection outside a script.
---@param game table
---@return table
function scripts.get_collection(game)
    return game.current and game.current.instance.collection or game.main_collection
end

---Compiles a Lua file of the project, with the game's globals as its environment.
---@param game table
---@param path string
---@param source string
---@return function
function scripts.compile(game, path, source)
    local chunk, message = load(source, "@" .. path, "t", game.globals)
    return chunk or error(tostring(message):find(":%d+:") and message or ("%s:1: %s"):format(path, message), 0)
end

-- As in Defold, a file runs once however many objects use it, and its callbacks are taken out of the globals.
local function run_file(game, path, location)
    local chunk = scripts.compile(game, path, game.project:read(path, location))
    local script = { path = path, defaults = {} }
    local outer_script, outer_component = game.loading, game.current
    game.loading, game.current = script, nil
    local succeeded, message = pcall(chunk)
    game.loading, game.current = outer_script, outer_component
    for _, name in ipairs(CALLBACKS) do
        script[name] = rawget(game.globals, name)
        rawset(game.globals, name, nil)
    end
    return succeeded and script or error(message, 0)
end

---`go.property`.
---@param game table
---@param name string
---@param default any
function scripts.declare_property(game, name, default)
    check.expect_type("go.property", "the name", "string", name)
    if not game.loading then
        check.fail("go.property can only be called at the top level of a script")
    elseif not PROPERTY_TYPES[check.get_type_name(default)] then
        check.reject("go.property", name, "a number, boolean, hash, url, vector3, vector4 or quat", default)
    end
    game.loading.defaults[name] = scripts.copy_value(default)
end

-- A string `value` for a URL property is resolved relative to `component`.
local function assign_property(component, name, value, location)
    local default = component.script.defaults[name]
    if default == nil then
        return
    elseif type(value) == "string" and url.is_url(default) then
        value = url.new(url.resolve(location, value, component.instance.collection.socket, component))
    end
    if check.get_type_name(value) ~= check.get_type_name(default) then
        error(("%s: the property %s of %s must be a %s, got %s"):format(
            location, name, component.script.path, check.get_type_name(default), check.get_type_name(value)), 0)
    end
    component.self[name] = scripts.copy_value(value)
end

---Sets a component's `script` and `self`. Overrides of properties that the script lacks are ignored.
---@param game table
---@param component table
---@param prototype table The component in the .go file.
---@param descriptor bullet3d.defold.InstanceDescriptor
function scripts.create(game, component, prototype, descriptor)
    local script = game.script_files[prototype.path] or run_file(game, prototype.path, prototype.location)
    game.script_files[prototype.path] = script
    component.script, component.self = script, {}
    for name, default in pairs(script.defaults) do
        assign_property(component, name, url.is_url(default) and url.to_string(default) or default, prototype.path)
    end
    local layers = { prototype.properties }
    for _, overrides in ipairs(descriptor.overrides) do
        layers[#layers + 1] = overrides[component.id]
    end
    for _, layer in ipairs(layers) do
        for name, override in pairs(layer) do
            assign_property(component, name, override.value, override.location)
        end
    end
    for name, value in pairs(descriptor.properties or {}) do
        assign_property(component, check.expect_text("properties", "each key", name), value, descriptor.path)
    end
end

---Logs an error that does not interrupt the caller, as in Defold.
---@param game table
---@param message any
function scripts.log_error(game, message)
    if game.on_error then
        game.on_error(message)
    else
        io.stderr:write("bullet3d.defold: ", tostring(message), "\n")
    end
end

---Reports a script's error. Without `on_error`, the first is raised when the current `Game` method ends.
---@param game table
---@param message any
function scripts.report_error(game, message)
    if game.on_error or game.failure then
        scripts.log_error(game, message)
    else
        game.failure = message or "a script raised nil"
    end
end

---Calls `action(...)` as `component`, which may be nil, and passes an error to `on_failure`.
---@param game table
---@param component table?
---@param on_failure fun(game: table, message: any)
---@param action function
---@param ... any
---@return any result
function scripts.call_protected(game, component, on_failure, action, ...)
    local outer = game.current
    game.current = component
    local succeeded, result = xpcall(action, debug.traceback, ...)
    game.current = outer
    if not succeeded then
        return on_failure(game, result)
    end
    return result
end

---Calls `callback(self, ...)` for a component, unless it has been deleted. With no component, `self` is nil.
---@param game table
---@param component table?
---@param callback function?
---@param ... any
---@return any
function scripts.call(game, component, callback, ...)
    if callback and not (component and component.instance.is_deleted) then
        local self = component and component.self
        return scripts.call_protected(game, component, scripts.report_error, callback, self, ...)
    end
end

return scripts
