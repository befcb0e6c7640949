-- Helpers that every spec may use: `local support = require "spec.support"`.
local compat = require "bullet3d.compat"

local support = {}

local AXES = { "x", "y", "z", "w" }

-- Returns the numbers in a number, a vmath value, an array or an { x =, y =, z = } table.
local function get_components(value)
    if type(value) == "number" then
        return { value }
    elseif type(value) == "table" then
        return value.x and { value.x, value.y, value.z, value.w } or value
    end
    local type_name = getmetatable(value)
    local components = {}
    if type_name == "vmath.matrix4" then
        for i = 0, 15 do
            components[i + 1] = value["m" .. math.floor(i / 4) .. i % 4]
        end
    elseif type_name == "vmath.vector3" or type_name == "vmath.vector4" or type_name == "vmath.quat" then
        for i = 1, type_name == "vmath.vector3" and 3 or 4 do
            components[i] = value[AXES[i]]
        end
    else
        error("expected a number, a vector or a rotation, got " .. tostring(value), 3)
    end
    return components
end
support.get_components = get_components

local function is_within_tolerance(expected, actual, tolerance, sign)
    for i, number in ipairs(expected) do
        local is_near = number == sign * actual[i] or math.abs(number - sign * actual[i]) <= tolerance
        if not is_near then
            return false
        end
    end
    return true
end

local function compare_components(expected, actual, tolerance, label, allow_negation)
    tolerance = tolerance or 1e-5
    expected, actual = get_components(expected), get_components(actual)
    local is_near = #expected == #actual and (is_within_tolerance(expected, actual, tolerance, 1)
        or allow_negation and is_within_tolerance(expected, actual, tolerance, -1))
    if not is_near then
        require("luassert")(false, ("%sexpected (%s) within %g, got (%s)"):format(
            label and label .. ": " or "", table.concat(expected, ", "), tolerance, table.concat(actual, ", ")), 3)
    end
end

-- Asserts that each component is within `tolerance` (1e-5). Takes numbers, vmath values and tables, in any mix; a
-- matrix4 is in row-major order. A vmath.quat on either side makes it a comparison of rotations. NaN always fails.
function support.assert_near(expected, actual, tolerance, label)
    local is_rotation = getmetatable(expected) == "vmath.quat" or getmetatable(actual) == "vmath.quat"
    compare_components(expected, actual, tolerance, label, is_rotation)
end

-- As `assert_near`, where a quaternion and its negation are the same rotation.
function support.assert_near_rotation(expected, actual, tolerance, label)
    compare_components(expected, actual, tolerance, label, true)
end

-- Asserts that `action(...)` raises an error that contains the plain text `fragments`, or each of a list of them.
-- Returns the message.
function support.assert_raises(fragments, action, ...)
    local check = require "luassert"
    fragments = type(fragments) == "table" and fragments or { fragments }
    local succeeded, message = pcall(action, ...)
    check(not succeeded, ("expected an error with %q, got none"):format(table.concat(fragments, '", "')), 2)
    for _, fragment in ipairs(fragments) do
        check(tostring(message):find(fragment, 1, true), ("expected an error with %q, got: %s"):format(
            fragment, tostring(message)), 2)
    end
    return message
end

local deferred_calls

local function run_deferred_calls()
    while #deferred_calls > 0 do
        local call = table.remove(deferred_calls)
        call[1](compat.unpack(call, 2, call.n))
    end
    return nil, true
end

-- Calls `action(...)` when the current test ends, whether it passes or fails. The last call deferred runs first.
function support.defer(action, ...)
    if not deferred_calls then
        deferred_calls = {}
        require("busted").subscribe({ "test", "end" }, run_deferred_calls)
    end
    deferred_calls[#deferred_calls + 1] = compat.pack(action, ...)
end

-- Returns `value`, and calls its `__close` metamethod when the current test ends: a portable `<close>`.
function support.close_after_test(value)
    support.defer(debug.getmetatable(value).__close, value)
    return value
end

-- Runs `step_count` (1) steps of 1/60 s, calling `after_each(step_number)` if given.
function support.step_world(world, step_count, after_each)
    for i = 1, step_count or 1 do
        world:step(1 / 60)
        if after_each then
            after_each(i)
        end
    end
end

-- As `step_world`, for a number of seconds.
function support.simulate(world, seconds, after_each)
    support.step_world(world, math.floor(seconds * 60 + 0.5), after_each)
end

-- `support.random(seed)` creates a generator: see spec/support/random.lua.
support.random = require "spec.support.random"

return support
