-- The easing curves of `go.animate`. Each takes a time from 0 to 1, starts at 0 and ends at 1.
local easing = {}

local function create_power_curve(exponent)
    return function(t) return t ^ exponent end
end

local function ease_in_bounce(t)
    local remaining = (1 - t) * 2.75
    for _, arc in ipairs { { 1, 0, 0 }, { 2, 1.5, 0.75 }, { 2.5, 2.25, 0.9375 } } do
        if remaining < arc[1] then
            return 1 - (remaining - arc[2]) ^ 2 - arc[3]
        end
    end
    return 1 - (remaining - 2.625) ^ 2 - 0.984375
end

-- The "in" form of each family, in the order of Defold's constants.
local FAMILIES = {
    { "QUAD", create_power_curve(2) },
    { "CUBIC", create_power_curve(3) },
    { "QUART", create_power_curve(4) },
    { "QUINT", create_power_curve(5) },
    { "SINE", function(t) return 1 - math.cos(t * math.pi / 2) end },
    { "EXPO", function(t) return t > 0 and 2 ^ (10 * (t - 1)) or 0 end },
    { "CIRC", function(t) return 1 - math.sqrt(1 - t * t) end },
    { "ELASTIC", function(t) return t > 0 and 2 ^ (10 * (t - 1)) * math.cos((t - 1) * 2 * math.pi / 0.3) or 0 end },
    { "BACK", function(t) return t * t * (2.70158 * t - 1.70158) end },
    { "BOUNCE", ease_in_bounce },
}

local function join_curves(first, second)
    return function(t)
        return t < 0.5 and first(2 * t) / 2 or 0.5 + second(2 * t - 1) / 2
    end
end

---The curves by the values of their constants.
---@type table<integer, fun(t: number): number>
easing.curves = { [0] = create_power_curve(1) }

---@type table<string, integer>
easing.constants = { EASING_LINEAR = 0 }

for _, family in ipairs(FAMILIES) do
    local name, ease_in = family[1], family[2]
    local function ease_out(t)
        return 1 - ease_in(1 - t)
    end
    local forms = {
        IN = ease_in, OUT = ease_out, INOUT = join_curves(ease_in, ease_out), OUTIN = join_curves(ease_out, ease_in),
    }
    for _, form in ipairs { "IN", "OUT", "INOUT", "OUTIN" } do
        table.insert(easing.curves, forms[form])
        easing.constants["EASING_" .. form .. name] = #easing.curves
    end
end

---The curve through the evenly spaced samples of a `vmath.vector`.
---@param vector any
---@return fun(t: number): number
function easing.create_sampled_curve(vector)
    local samples = {}
    for i = 1, #vector do
        samples[i] = vector[i]
    end
    return function(t)
        local position = 1 + t * (#samples - 1)
        local index = math.floor(position)
        return samples[index] + ((samples[index + 1] or samples[index]) - samples[index]) * (position - index)
    end
end

return easing
