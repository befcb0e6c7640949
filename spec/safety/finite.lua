-- Checks that no NaN or infinity has entered a result or a world.
local finite = {}

local COMPONENTS = { ["vmath.vector3"] = { "x", "y", "z" }, ["vmath.quat"] = { "x", "y", "z", "w" } }

-- Raises, naming `label`, if a number in the other arguments is not finite, at any depth in tables.
function finite.assert_values(label, ...)
    for i = 1, select("#", ...) do
        local value = select(i, ...)
        if type(value) == "number" and value - value ~= 0 then
            error(("%s is not finite: %s"):format(label, value), 0)
        elseif type(value) == "table" then
            for _, item in pairs(value) do
                finite.assert_values(label, item)
            end
        elseif COMPONENTS[getmetatable(value)] then
            for _, axis in ipairs(COMPONENTS[getmetatable(value)]) do
                finite.assert_values(label, value[axis])
            end
        end
    end
end

function finite.assert_world(world)
    for _, object in ipairs(world:get_collision_objects()) do
        finite.assert_values("a pose", object:get_world_transform())
        if object:is_rigid_body() then
            finite.assert_values("a velocity", object:get_linear_velocity(), object:get_angular_velocity())
            finite.assert_values("a mass", object:get_mass(), object:get_inverse_mass())
            for _, constraint in ipairs(object:get_constraints()) do
                finite.assert_values("the impulse of a constraint", constraint:get_applied_impulse())
            end
        end
    end
    for _, body in ipairs(world:get_soft_bodies()) do
        finite.assert_values("a node", body:get_positions())
    end
    finite.assert_values("an event", world:get_events())
end

return finite
