-- Finalizers and garbage collector settings, whose interfaces differ between the Lua versions.
-- luacheck: read globals newproxy
local is_luajit = require("bullet3d.compat").is_luajit

local collector = {}

-- Returns a value whose collection calls `finalize`. LuaJIT finalizes only userdata.
function collector.create_finalizer(finalize)
    if not is_luajit then
        return setmetatable({}, { __gc = finalize })
    end
    local proxy = newproxy(true)
    getmetatable(proxy).__gc = finalize
    return proxy
end

local function set_incremental_mode(pause, step_multiplier, log2_step_size)
    if is_luajit then
        collectgarbage("setpause", pause)
        collectgarbage("setstepmul", step_multiplier)
    elseif _VERSION == "Lua 5.4" then
        collectgarbage("incremental", pause, step_multiplier, log2_step_size)
    else
        collectgarbage "incremental"
        collectgarbage("param", "pause", pause)
        collectgarbage("param", "stepmul", step_multiplier)
    end
end

-- Makes the collector run a full cycle at every allocation. A multiplier of 0 means unlimited work, but for Lua 5.4.
function collector.collect_at_every_allocation()
    set_incremental_mode(1, _VERSION == "Lua 5.4" and 1000 or 0, 40)
end

-- Makes collections frequent, at a fraction of the cost of `collect_at_every_allocation`.
function collector.collect_frequently()
    if is_luajit then
        set_incremental_mode(101, 400)
    elseif _VERSION == "Lua 5.4" then
        collectgarbage("generational", 1)
    else
        collectgarbage "generational"
        collectgarbage("param", "minormul", 1)
    end
end

function collector.restore_defaults()
    set_incremental_mode(200, _VERSION == "Lua 5.4" and 100 or 200, 13)
end

return collector
