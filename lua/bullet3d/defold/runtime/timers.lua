-- Timers, and the `timer` table of scripts. They run on their collection's time, and end with their script.
local check = require "bullet3d.defold.check"
local scripts = require "bullet3d.defold.runtime.scripts"

local timers = {}

-- The rounding error allowed in the sum of frame times.
local TOLERANCE = 1e-9

---@param game table
---@param delay number
---@param repeating boolean
---@param callback function
---@return integer handle
function timers.start(game, delay, repeating, callback)
    game.timer_count = game.timer_count + 1
    local timer = {
        handle = game.timer_count,
        delay = delay,
        remaining = delay,
        elapsed = 0,
        repeating = repeating,
        callback = callback,
        owner = game.current,
    }
    game.timer_by_handle[timer.handle] = timer
    table.insert(scripts.get_collection(game).timers, timer)
    return timer.handle
end

local function find_timer(game, handle)
    local timer = game.timer_by_handle[handle]
    return timer and not (timer.owner and timer.owner.instance.is_deleted) and timer or nil
end

-- A repeating timer fires at most once a frame, and keeps its phase.
local function advance_timer(game, timer, dt)
    timer.remaining, timer.elapsed = timer.remaining - dt, timer.elapsed + dt
    if timer.remaining <= TOLERANCE then
        local elapsed = timer.elapsed
        timer.elapsed = 0
        timer.remaining = timer.delay > 0 and (timer.remaining - 2 * TOLERANCE) % timer.delay + 2 * TOLERANCE or 0
        scripts.call(game, timer.owner, timer.callback, timer.handle, elapsed)
        if not timer.repeating then
            game.timer_by_handle[timer.handle] = nil
        end
    end
end

---@param game table
---@param handle integer
function timers.cancel(game, handle)
    game.timer_by_handle[handle] = nil
end

---@param collection table
---@param dt number
function timers.update(collection, dt)
    local game, list, kept_count = collection.game, collection.timers, 0
    for i = 1, #list do
        if find_timer(game, list[i].handle) then
            advance_timer(game, list[i], dt)
        end
    end
    for i, timer in ipairs(list) do
        list[i] = nil
        game.timer_by_handle[timer.handle] = find_timer(game, timer.handle)
        if game.timer_by_handle[timer.handle] then
            kept_count = kept_count + 1
            list[kept_count] = timer
        end
    end
end

---@param game table
---@return table timer
function timers.create_api(game)
    local api = { INVALID_TIMER_HANDLE = 0xffffffff }

    local function get_timer(name, handle)
        return find_timer(game, check.expect_type(name, "the handle", "number", handle))
    end

    function api.delay(delay, repeating, callback)
        check.expect_duration("timer.delay", "the delay", delay)
        check.expect_type("timer.delay", "the callback", "function", callback)
        return timers.start(game, delay, repeating and true or false, callback)
    end

    function api.cancel(handle)
        local timer = get_timer("timer.cancel", handle)
        if timer then
            timers.cancel(game, handle)
        end
        return timer ~= nil
    end

    function api.trigger(handle)
        local timer = get_timer("timer.trigger", handle)
        if timer then
            scripts.call(game, timer.owner, timer.callback, handle, timer.elapsed)
        end
        return timer ~= nil
    end

    function api.get_info(handle)
        local timer = get_timer("timer.get_info", handle)
        return timer and { time_remaining = timer.remaining, delay = timer.delay, repeating = timer.repeating }
    end

    return api
end

return timers
