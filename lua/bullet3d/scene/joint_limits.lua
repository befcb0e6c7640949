-- Merges the limits and drives of an element of `physicsJoints` into one description for each axis.
local document = require "bullet3d.scene.document"

local joint_limits = {}

---A force or torque of `stiffness * (position - x) + damping * (velocity - v)`.
---@class bullet3d.scene.Drive
---@field stiffness number
---@field damping number
---@field position number
---@field velocity number
---@field max_force number?
---@field is_acceleration boolean Whether the gains are multiplied by the effective mass.

---@class bullet3d.scene.Range
---@field lower number -math.huge if unbounded
---@field upper number math.huge if unbounded

---@class bullet3d.scene.Axis: bullet3d.scene.Range
---@field drive bullet3d.scene.Drive?

---@class bullet3d.scene.Axes
---@field linear bullet3d.scene.Axis[] X, Y and Z.
---@field angular bullet3d.scene.Axis[]
---@field distance bullet3d.scene.Range? Between the origins of the frames.
---@field cone { axis: integer, angle: number }? The maximum angle between that axis of the two frames.

function joint_limits.make_free_axes()
    local axes = {}
    for i = 1, 3 do
        axes[i] = { lower = -math.huge, upper = math.huge }
    end
    return axes
end

local function intersect_range(range, lower, upper)
    range.lower, range.upper = math.max(range.lower, lower), math.min(range.upper, upper)
    if range.lower > range.upper then
        document.fail("the joint's limits allow no value: min %g is greater than max %g", range.lower, range.upper)
    end
    return range
end

local function add_drive(axis, drive)
    if drive.stiffness == 0 and drive.damping == 0 or drive.max_force == 0 then
        return
    elseif axis.drive then
        document.fail("more than one drive or spring on an axis is not supported")
    end
    axis.drive = drive
end

local function read_axis_indices(limit, key)
    local indices, seen = {}, {}
    for i, value in ipairs(document.get_array(limit, key, "number")) do
        indices[i] = document.check_index(value, 3, "axes") + 1
        if seen[indices[i]] then
            document.fail("%s lists axis %d twice", key, value)
        end
        seen[indices[i]] = true
    end
    return indices
end

local function add_radial_limit(axes, kind, indices, lower, upper)
    if kind == "linear" and #indices == 3 then
        axes.distance = intersect_range(axes.distance or { lower = 0, upper = math.huge }, lower, upper)
    elseif kind == "angular" and #indices == 2 and lower == 0 and not axes.cone then
        axes.cone = { axis = 6 - indices[1] - indices[2], angle = upper }
    else
        document.fail("a limit from %g to %g on %d %s axes together is not supported", lower, upper, #indices, kind)
    end
end

local function add_limit(axes, limit)
    if (limit.linearAxes == nil) == (limit.angularAxes == nil) then
        document.fail("a limit must have exactly one of linearAxes and angularAxes")
    end
    local kind = limit.linearAxes and "linear" or "angular"
    local indices = read_axis_indices(limit, kind .. "Axes")
    local lower, upper = document.get(limit, "min", "number", -math.huge),
        document.get(limit, "max", "number", math.huge)
    local stiffness = document.get_non_negative(limit, "stiffness")
    local is_radial = #indices > 1
    if is_radial then
        lower = math.max(lower, 0)
    end
    intersect_range({ lower = lower, upper = upper }, lower, upper)
    if #indices == 0 or lower == (is_radial and 0 or -math.huge)
        and upper >= (is_radial and kind == "angular" and math.pi or math.huge) then
        return
    elseif stiffness and (lower ~= upper or is_radial and upper ~= 0) then
        document.fail("a soft limit (stiffness %g) from %g to %g is not supported", stiffness, lower, upper)
    elseif is_radial and upper ~= 0 then
        return add_radial_limit(axes, kind, indices, lower, upper)
    end
    for _, index in ipairs(indices) do
        if stiffness then
            add_drive(axes[kind][index],
                { stiffness = stiffness, damping = document.get_non_negative(limit, "damping", 0),
                position = lower, velocity = 0, is_acceleration = false })
        else
            intersect_range(axes[kind][index], lower, upper)
        end
    end
end

local function read_drive(axes, drive)
    document.get_required(drive, "type", "string")
    document.get_required(drive, "mode", "string")
    local candidates = document.get_choice(drive, "type", { linear = axes.linear, angular = axes.angular })
    add_drive(candidates[document.check_index(document.get_required(drive, "axis", "number"), 3, "axes") + 1], {
        stiffness = document.get_non_negative(drive, "stiffness", 0),
        damping = document.get_non_negative(drive, "damping", 0),
        position = document.get(drive, "positionTarget", "number", 0),
        velocity = document.get(drive, "velocityTarget", "number", 0),
        max_force = document.get_non_negative(drive, "maxForce"),
        is_acceleration = document.get_choice(drive, "mode", { force = false, acceleration = true }),
    })
end

function joint_limits.is_locked(axis)
    return axis.lower == axis.upper
end

function joint_limits.is_free(axis)
    return axis.lower == -math.huge and axis.upper == math.huge
end

---@return bullet3d.scene.Axes
function joint_limits.read(json)
    local axes = { linear = joint_limits.make_free_axes(), angular = joint_limits.make_free_axes() }
    for _, limit in ipairs(document.get_array(json, "limits", "table", nil, {})) do
        add_limit(axes, limit)
    end
    for _, drive in ipairs(document.get_array(json, "drives", "table", nil, {})) do
        read_drive(axes, drive)
    end
    for i = 1, 3 do
        local angular = axes.angular[i]
        if angular.lower <= -math.pi and angular.upper >= math.pi then
            angular.lower, angular.upper = -math.huge, math.huge
        elseif angular.lower == -math.huge or angular.upper == math.huge then
            intersect_range(angular, -math.pi, math.pi)
        end
        for _, axis in ipairs { axes.linear[i], angular } do
            axis.drive = not joint_limits.is_locked(axis) and axis.drive or nil
        end
    end
    return axes
end

return joint_limits
