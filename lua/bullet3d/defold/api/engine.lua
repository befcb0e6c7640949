-- Builds the modules that engine_api.lua lists.
local ENGINE_API = require "bullet3d.defold.api.engine_api"
local check = require "bullet3d.defold.check"
local easing = require "bullet3d.defold.runtime.easing"
local instances = require "bullet3d.defold.runtime.instances"
local messages = require "bullet3d.defold.runtime.messages"

local engine = {}

-- Each takes the game and the modules by name, and adds the definitions of `implemented` functions.
local IMPLEMENTATIONS = {
    (require "bullet3d.defold.api.buffer").add_functions,
    (require "bullet3d.defold.api.camera").add_functions,
    (require "bullet3d.defold.api.playback").add_functions,
    (require "bullet3d.defold.api.resources").add_functions,
    (require "bullet3d.defold.api.system").add_functions,
}

local B2D_NAMESPACES = { "body", "chain", "fixture", "joint", "shape", "world" }

---Returns a function that raises an error, which names it and says how to supply it.
---@param name string
---@param reason string?
---@return function
function engine.create_unsupported(name, reason)
    return function()
        check.fail("%s is not part of the Defold host%s; supply it through game.globals", name,
            reason and " (" .. reason .. ")" or "")
    end
end

local function create_stub(game, name, component_kind, result)
    return function(address)
        if component_kind then
            instances.get_component(game, name, address, component_kind, true)
        end
        if result ~= nil then
            return messages.copy_data(result)
        end
    end
end

local function add_constants(module, prefix, names)
    local value = -1
    for name, explicit_value in names:gmatch("([%w_]+)=?(%S*)") do
        value = tonumber(explicit_value) or value + 1
        module[prefix .. name] = value
    end
end

local function create_module(game, module_name, entry)
    local module = messages.copy_data(entry.values or {})
    for key in (entry.ignored or ""):gmatch("%S+") do
        module[key] = create_stub(game, module_name .. "." .. key, entry.component)
    end
    for key, result in pairs(entry.results or {}) do
        module[key] = create_stub(game, module_name .. "." .. key, entry.component, result)
    end
    for key in (entry.unsupported or ""):gmatch("%S+") do
        module[key] = engine.create_unsupported(module_name .. "." .. key, entry.reason)
    end
    for prefix, names in pairs(entry.constants or {}) do
        add_constants(module, prefix, names)
    end
    return module
end

-- Every function in a namespace of `b2d` raises the same error, so they are not listed.
local function add_b2d_namespaces(b2d)
    for _, namespace in ipairs(B2D_NAMESPACES) do
        b2d[namespace] = setmetatable({}, {
            __index = function(_, key)
                local name = ("b2d.%s.%s"):format(namespace, tostring(key))
                return tostring(key):find("^%l") and engine.create_unsupported(name, ENGINE_API.b2d.reason) or nil
            end,
        })
    end
    add_constants(b2d.body, "B2_", "STATIC_BODY KINEMATIC_BODY DYNAMIC_BODY")
end

---Adds the engine's modules to `globals`.
---@param game table
---@param globals table
function engine.add_modules(game, globals)
    local modules = {}
    for name, entry in pairs(ENGINE_API) do
        modules[name] = create_module(game, name, entry)
        globals[name] = modules[name]
    end
    for name, value in pairs(easing.constants) do
        modules.gui[name] = value
    end
    add_b2d_namespaces(modules.b2d)
    for _, add_functions in ipairs(IMPLEMENTATIONS) do
        add_functions(game, modules)
    end
end

return engine
