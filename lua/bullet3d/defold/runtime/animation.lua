-- `go.animate` and `go.cancel_animations`.
local vmath = require("bullet3d").vmath
local check = require "bullet3d.defold.check"
local easing = require "bullet3d.defold.runtime.easing"
local messages = require "bullet3d.defold.runtime.messages"
local hash = require "bullet3d.defold.hash"
local properties = require "bullet3d.defold.runtime.properties"
local scripts = require "bullet3d.defold.runtime.scripts"
local url = require "bullet3d.defold.url"

local animation = {}

-- The rounding error allowed in the sum of frame times, and in a curve's final value of 1.
local TOLERANCE = 1e-9

local function map_forward(t) return t end
local function map_backward(t) return 1 - t end
local function map_pingpong(t) return 1 - math.abs(1 - 2 * t) end

-- By the values of Defold's constants.
local PLAYBACKS = {
    [0] = { name = "NONE" },
    { name = "ONCE_FORWARD", map_time = map_forward },
    { name = "ONCE_BACKWARD", map_time = map_backward },
    { name = "ONCE_PINGPONG", map_time = map_pingpong },
    { name = "LOOP_FORWARD", map_time = map_forward, loops = true },
    { name = "LOOP_BACKWARD", map_time = map_backward, loops = true },
    { name = "LOOP_PINGPONG", map_time = map_pingpong, loops = true },
}

animation.PLAYBACKS = PLAYBACKS

local SPLAT_CONSTRUCTORS = { ["vmath.vector3"] = vmath.vector3, ["vmath.vector4"] = vmath.vector4 }
local ANIMATABLE = { number = true, ["vmath.vector3"] = true, ["vmath.vector4"] = true, ["vmath.quat"] = true }

local function overlaps_property(property, id)
    return property.id == id or property.key == id or property.id == id:match("^(.*)%.[xyzw]$")
end

-- `owner.animations` is the set of an owner's tweens. `collection.animations` lists all of them in creation order.
local function stop_tween(tween)
    tween.stopped, tween.property.owner.animations[tween] = true, nil
end

-- When its delay ends, a tween reads its start value and cancels the other started tweens of the same property.
local function start_tween(tween)
    local property = tween.property
    tween.from = property:get() or tween.to
    for other in pairs(property.owner.animations) do
        if other ~= tween and other.from and overlaps_property(other.property, property.id) then
            stop_tween(other)
        end
    end
end

local function complete_tween(game, tween)
    local owner = tween.property.owner
    local address = owner.instance and messages.get_url(owner) or url.new(owner.collection.socket, owner.path)
    stop_tween(tween)
    scripts.call(game, tween.caller, tween.callback, address, hash.intern(tween.property.id))
end

local function advance_tween(game, tween, dt)
    tween.time = tween.time + dt
    if tween.time < 0 then
        return
    elseif not tween.from then
        start_tween(tween)
    end
    local playback = tween.playback
    local t = tween.duration > 0 and tween.time / tween.duration or 1
    local done = not playback.loops and t >= 1 - TOLERANCE
    local fraction = tween.curve(playback.map_time(done and 1 or t % 1))
    local is_at_target = math.abs(fraction - 1) < TOLERANCE
    tween.property:set(is_at_target and tween.to or vmath.lerp(fraction, tween.from, tween.to))
    if done then
        complete_tween(game, tween)
    end
end

---@param collection table
---@param dt number
function animation.update(collection, dt)
    local game, list, kept_count = collection.game, collection.animations, 0
    for i = 1, #list do
        local tween = list[i]
        local owner = tween.property.owner
        if (owner.instance or owner).is_deleted then
            stop_tween(tween)
        elseif not tween.stopped then
            scripts.call_protected(game, nil, function(_, message)
                stop_tween(tween)
                scripts.report_error(game, message)
            end, advance_tween, game, tween, dt)
        end
    end
    for i, tween in ipairs(list) do
        list[i] = nil
        if not tween.stopped then
            kept_count = kept_count + 1
            list[kept_count] = tween
        end
    end
end

local function read_target(property, to)
    local kind = check.get_type_name(property:get() or to)
    if not ANIMATABLE[kind] then
        check.fail("go.animate: the property '%s' is a %s, which cannot be animated", property.id, kind)
    elseif type(to) == "number" and SPLAT_CONSTRUCTORS[kind] then
        return SPLAT_CONSTRUCTORS[kind](to)
    end
    return scripts.copy_value(check.expect_type("go.animate", "the target value", kind, to))
end

local function read_curve(curve)
    if check.get_type_name(curve) == "vmath.vector" and #curve > 0 then
        return easing.create_sampled_curve(curve)
    end
    return easing.curves[curve]
        or check.reject("go.animate", "the easing", "a go.EASING_ constant or a vector", curve)
end

---Adds the functions and constants to `go`.
---@param game table
---@param go table
function animation.extend_go(game, go)
    for name, value in pairs(easing.constants) do
        go[name] = value
    end
    for value, playback in pairs(PLAYBACKS) do
        go["PLAYBACK_" .. playback.name] = value
    end

    function go.animate(address, id, playback, to, curve, duration, delay, callback)
        local property = properties.find(game, "go.animate", address, id)
        property:check_writable()
        local tween = {
            property = property,
            playback = PLAYBACKS[playback]
                or check.reject("go.animate", "playback", "a go.PLAYBACK_ constant", playback),
            to = read_target(property, to),
            curve = read_curve(curve),
            duration = check.expect_duration("go.animate", "the duration", duration),
            time = -check.expect_duration("go.animate", "the delay", delay or 0),
            callback = callback and check.expect_type("go.animate", "the callback", "function", callback),
            caller = game.current,
        }
        if tween.playback.map_time then
            property.owner.animations = property.owner.animations or {}
            property.owner.animations[tween] = true
            table.insert((property.owner.instance or property.owner).collection.animations, tween)
        end
    end

    function go.cancel_animations(address, id)
        id = id and check.expect_text("go.cancel_animations", "the property", id)
        for tween in pairs(properties.get_owner(game, "go.cancel_animations", address).animations or {}) do
            if not id or overlaps_property(tween.property, id) then
                stop_tween(tween)
            end
        end
    end
end

return animation
