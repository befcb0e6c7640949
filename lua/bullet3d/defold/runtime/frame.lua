-- One frame of a collection, in the order of the engine.
local animation = require "bullet3d.defold.runtime.animation"
local instances = require "bullet3d.defold.runtime.instances"
local messages = require "bullet3d.defold.runtime.messages"
local proxies = require "bullet3d.defold.runtime.proxies"
local scripts = require "bullet3d.defold.runtime.scripts"
local step = require "bullet3d.defold.physics.step"
local timers = require "bullet3d.defold.runtime.timers"

local frame = {}

-- Scripts that were created during this frame come after the first `script_count`, and wait for the next frame.
local function call_scripts(collection, script_count, callback_name, dt)
    local game, list = collection.game, collection.scripts
    for i = 1, script_count do
        local component = list[i]
        if component.script[callback_name] and component.instance.is_initialized then
            scripts.call(game, component, component.script[callback_name], dt)
        end
    end
    messages.dispatch(collection)
end

---@param collection table
---@param dt number Seconds.
function frame.run(collection, dt)
    local use_fixed_timestep, fixed_clock = collection.game.settings.use_fixed_timestep, collection.fixed_clock
    local script_count = #collection.scripts
    messages.dispatch(collection)
    for _, proxy in ipairs(collection.proxies) do
        if proxy.is_enabled then
            frame.run(proxy.loaded_collection, proxies.advance_time(proxy, dt))
        end
    end
    timers.update(collection, dt)
    for _ = 1, fixed_clock and step.advance_clock(fixed_clock, dt) or 0 do
        call_scripts(collection, script_count, "fixed_update", fixed_clock.time_step)
        if use_fixed_timestep then
            step.run_fixed(collection)
        end
    end
    call_scripts(collection, script_count, "update", dt)
    animation.update(collection, dt)
    if not use_fixed_timestep then
        step.run_variable(collection, dt)
    end
    call_scripts(collection, script_count, "late_update", dt)
    instances.delete_pending(collection, messages.dispatch)
end

---Dispatches an action down the input stack of `collection` until a script returns true. An enabled proxy on a game
---object in the stack forwards it to its own collection.
---@param collection table
---@param action_id bullet3d.defold.Hash?
---@param action table
---@return boolean consumed
function frame.dispatch_input(collection, action_id, action)
    local game, stack = collection.game, collection.input_stack
    for i = #stack, 1, -1 do
        local consumed = false
        for _, component in ipairs(stack[i].other_components) do
            if component.loaded_collection and component.is_enabled then
                consumed = frame.dispatch_input(component.loaded_collection, action_id, action) or consumed
            end
        end
        for _, component in ipairs(stack[i].scripts) do
            consumed = scripts.call(game, component, component.script.on_input, action_id, action) == true or consumed
        end
        if consumed then
            return true
        end
    end
    return false
end

return frame
