-- Bodies, joints and measurements shared by the constraint specs.
local bullet3d = require "bullet3d"
local vmath = bullet3d.vmath

local fixtures = {}

fixtures.ZERO = { 0, 0, 0 }
fixtures.IDENTITY = { 0, 0, 0, 1 }
fixtures.GRAVITY = { 0, -10, 0 }
fixtures.TYPES = {
    "point_to_point", "hinge", "cone_twist", "generic_6dof", "generic_6dof_spring", "slider", "universal", "hinge2",
}

-- Calls `define(create_world, scale)` for each world scale. `create_world(gravity)` defaults to zero gravity.
function fixtures.describe_at_each_scale(describe, title, define)
    for _, scale in ipairs { 1, 0.1 } do
        describe(("%s, at scale %g,"):format(title, scale), function()
            define(function(gravity)
                return bullet3d.world.create { scale = scale, gravity = gravity or fixtures.ZERO }
            end, scale)
        end)
    end
end

-- Creates a sphere that never sleeps. With the default mass (1) and radius (0.5), its moment of inertia is 0.1.
function fixtures.create_sphere(world, position, definition)
    definition = definition or {}
    local sphere = world:create_object {
        type = definition.type,
        position = position,
        rotation = definition.rotation,
        mass = not definition.type and (definition.mass or 1) or nil,
        shapes = { { type = "sphere", radius = definition.radius or 0.5 } },
    }
    if not definition.can_sleep then
        sphere:set_activation_state(bullet3d.collision_object.DISABLE_DEACTIVATION)
    end
    return sphere
end

function fixtures.create_static_body(world, position)
    return fixtures.create_sphere(world, position or fixtures.ZERO, { type = "static", can_sleep = true })
end

-- Parameters valid for every constraint type: a joint at the world point `anchor` between unrotated bodies.
function fixtures.make_params(a, b, anchor, overrides)
    anchor = vmath.vector3(anchor[1], anchor[2], anchor[3])
    local local_anchor_a, local_anchor_b = anchor - a:get_position(), b and anchor - b:get_position()
    local params = {
        pivot_a = local_anchor_a, frame_a_position = local_anchor_a, frame_a_rotation = fixtures.IDENTITY,
        pivot_b = local_anchor_b, frame_b_position = local_anchor_b, frame_b_rotation = fixtures.IDENTITY,
        anchor = anchor, axis1 = { 0, 0, 1 }, axis2 = { 0, 1, 0 },
    }
    for key, value in pairs(overrides or {}) do
        params[key] = value
    end
    return params
end

function fixtures.create_joint(name, a, b, anchor, overrides)
    return bullet3d.constraint["create_" .. name](a, b, fixtures.make_params(a, b, anchor or fixtures.ZERO, overrides))
end

function fixtures.to_world_point(object, point)
    return object:get_position() + vmath.rotate(object:get_rotation(), vmath.vector3(point[1], point[2], point[3]))
end

-- Steps for `seconds`, and returns the minimum and the maximum value of `measure()`.
function fixtures.measure_range(world, seconds, measure)
    local minimum, maximum = math.huge, -math.huge
    for _ = 1, math.floor(seconds * 60 + 0.5) do
        world:step(1 / 60)
        local value = measure()
        assert(value == value, "measure() returned NaN")
        minimum, maximum = math.min(minimum, value), math.max(maximum, value)
    end
    return minimum, maximum
end

-- Steps for `seconds`, and returns the mean time between rising zero crossings of `measure()`.
function fixtures.measure_period(world, seconds, measure)
    local first_time, last_time, period_count, previous = nil, nil, -1, measure()
    for step = 1, seconds * 60 do
        world:step(1 / 60)
        local current = measure()
        if previous < 0 and current >= 0 then
            last_time = (step - current / (current - previous)) / 60
            first_time, period_count = first_time or last_time, period_count + 1
        end
        previous = current
    end
    return (last_time - first_time) / period_count
end

return fixtures
