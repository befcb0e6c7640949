-- Builds small worlds from values at and within the limits, in any combination, then steps, edits and queries them.
-- Usage: lua spec/safety/extreme_values.lua [first seed] [last seed]
local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local finite = require "spec.safety.finite"
local create_random = require "spec.support.random"

local TETRAHEDRON = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 }
local TRIANGLE = { 0, 0, 0, 1, 0, 0, 0, 1, 0 }
local JOINT_TYPES = require "spec.safety.calls".JOINT_TYPES

local random, extreme_probability, planar

-- Returns about `typical` or, with `extreme_probability`, `min`, `max` or a log-uniform value between them.
local function sample_magnitude(min, max, typical)
    if not random:chance(extreme_probability) then
        return (typical or 1) * random:number(0.5, 1)
    end
    return random:pick { min, max, min * (max / min) ^ random:number() }
end

local function sample_signed(max)
    return random:pick { -1, -1, 0, 1, 1 } * sample_magnitude(1e-200, max)
end

local function sample_vector(max)
    return { sample_signed(max), sample_signed(max), planar and 0 or sample_signed(max) }
end

local function sample_size()
    return sample_magnitude(1e-6, 1e9)
end

local function sample_coefficient()
    return sample_magnitude(1e-30, 1e6)
end

local function sample_rotation()
    local angle = random:chance(0.5) and random:number(-2, 2) or 0
    return (planar or angle == 0) and { 0, 0, math.sin(angle), math.cos(angle) } or random:rotation()
end

local function scale_points(flat)
    local factors, points = { sample_size(), sample_size(), sample_size() }, {}
    for i, number in ipairs(flat) do
        points[i] = number * factors[(i - 1) % 3 + 1]
    end
    return points
end

local function make_capsule()
    return { type = "capsule", radius = sample_size(), height = sample_size() }
end

local function make_polyline()
    return { type = "polyline", vertices = scale_points(TRIANGLE) }
end

local function make_mesh()
    local indices = { 1, 3, 2, not planar and 1 or nil, not planar and 2 or nil, not planar and 4 or nil }
    return { type = "mesh", vertices = scale_points(planar and TRIANGLE or TETRAHEDRON), indices = indices }
end

local function make_tet_mesh()
    return { type = "tet_mesh", vertices = scale_points(TETRAHEDRON), indices = { 1, 2, 3, 4 } }
end

local SPATIAL_SHAPES = {
    make_capsule, make_polyline, make_mesh, make_tet_mesh,
    function() return { type = "sphere", radius = sample_size() } end,
    function() return { type = "box", half_extents = { sample_size(), sample_size(), sample_size() } } end,
    function() return { type = random:pick { "cylinder", "cone" }, radius = sample_size(), height = sample_size() } end,
    function() return { type = "hull", vertices = scale_points(TETRAHEDRON) } end,
    function() return { type = "plane", normal = random:direction(), distance = sample_signed(1e9) } end,
    function()
        local heights = { sample_signed(1e9), sample_signed(1e9), sample_signed(1e9), sample_signed(1e9) }
        return { type = "heightfield", columns = 2, rows = 2, spacing = sample_size(), heights = heights }
    end,
}
local PLANAR_SHAPES = {
    make_capsule, make_polyline,
    function() return { type = "circle", radius = sample_size() } end,
    function() return { type = "rectangle", half_extents = { sample_size(), sample_size() } } end,
    function() return { type = "polygon", vertices = scale_points(TRIANGLE) } end,
    function() return { type = "segment", point1 = sample_vector(1e9), point2 = sample_vector(1e9) } end,
}

local function make_posed_shape()
    local shape = random:pick(planar and PLANAR_SHAPES or SPATIAL_SHAPES)()
    shape.position, shape.rotation = sample_vector(1e9), sample_rotation()
    return shape
end

local function make_entry()
    local shape = make_posed_shape()
    shape.collider = shape.indices and random:pick { "hull", "mesh" }
    shape.density = sample_magnitude(1e-30, 1e30)
    shape.friction, shape.restitution = sample_coefficient(), sample_coefficient()
    shape.rolling_resistance = random:chance(0.3) and sample_coefficient() or 0
    shape.tangent_speed = random:chance(0.2) and sample_signed(1e6) or 0
    shape.contact_events, shape.hit_events = true, true
    return shape
end

-- Values that are each within the limits may be rejected in combination, but only with one of our errors.
local function try_call(receiver, name, ...)
    local results = compat.pack(pcall(receiver[name], receiver, ...))
    assert(results[1] or results[2]:find("bullet3d%.[%w_.]+: "), results[2])
    finite.assert_values("the result of " .. name, results)
    return results[1] and results[2] or nil
end

local function add_object(world)
    return try_call(world, "create_object", {
        type = random:pick { "dynamic", "dynamic", "dynamic", "static", "kinematic" },
        position = sample_vector(1e9), rotation = sample_rotation(), scale = sample_magnitude(1e-6, 1e6),
        linear_velocity = sample_vector(1e6), angular_velocity = { sample_signed(1e6), sample_signed(1e6),
            sample_signed(1e6) },
        center_of_mass = random:chance(0.1) and sample_vector(1e9) or nil,
        shapes = { make_entry(), random:chance(0.3) and make_entry() or nil },
    })
end

local function add_joint(a, b)
    local created, joint = pcall(bullet3d.constraint["create_" .. random:pick(JOINT_TYPES)], a, a ~= b and b or nil, {
        pivot_a = sample_vector(1e9), pivot_b = sample_vector(1e9), frame_a_position = sample_vector(1e9),
        frame_b_position = sample_vector(1e9),
        frame_a_rotation = sample_rotation(), frame_b_rotation = sample_rotation(),
        collide_connected = random:chance(0.5),
        anchor = sample_vector(1e9), axis1 = { 0, 1, 0 }, axis2 = { 1, 0, 0 },
    })
    for _ = 1, created and 3 or 0 do
        local axis = random:integer(6)
        local function sample_limit() return sample_signed(random:pick { 1e6, 1e9, 1e30, 3e38 }) end
        local function sample_strength() return sample_magnitude(1e-30, 3e38) end
        for _, setting in ipairs {
            { "set_limit", axis, sample_limit(), sample_limit() },
            { "set_6dof_motor", axis, true, sample_limit(), sample_strength() },
            { "enable_spring", axis, true }, { "set_spring_stiffness", axis, sample_strength() },
            { "set_spring_damping", axis, sample_strength() }, { "set_spring_equilibrium_point", axis, sample_limit() },
            { "set_hinge_limits", sample_limit(), sample_limit(), sample_strength(), sample_strength() },
            { "set_hinge_motor", true, sample_limit(), sample_strength() },
            { "set_slider_limits", sample_limit(), sample_limit(), sample_limit(), sample_limit() },
            { "set_slider_motor", random:pick { "linear", "angular" }, true, sample_limit(), sample_strength() },
            { "set_cone_twist_limits", sample_strength(), sample_strength(), sample_strength(), sample_strength(),
                sample_strength(), sample_strength() },
            { "enable_cone_twist_motor", true }, { "set_cone_twist_motor_target", sample_rotation() },
        } do
            if random:chance(0.4) then
                try_call(joint, compat.unpack(setting))
            end
        end
    end
end

local function add_soft_body(world, object)
    local body = try_call(world, "create_soft_body", {
        geometry = random:pick { make_polyline, make_mesh, make_tet_mesh }(), position = sample_vector(1e9),
        mass = sample_magnitude(1e-30, 1e30),
        stiffness = sample_magnitude(1e-30, 1), bending = sample_size(), radius = sample_size(),
        friction = sample_coefficient(),
        pinned = { random:chance(0.3) and 1 or nil },
    })
    if body and random:chance(0.7) then
        try_call(body, "attach", 2, object)
        try_call(body, "apply_force", 3, sample_vector(1e30))
    end
end

local function add_mover(world)
    local mover = try_call(world, "create_mover", {
        position = sample_vector(1e9), radius = sample_size(), total_height = sample_size(),
        step_height = sample_size(), snap_distance = sample_size(),
    })
    for _ = 1, mover and 3 or 0 do
        try_call(mover, "move", sample_vector(1e9))
        try_call(mover, "clip_velocity", sample_vector(1e6))
    end
end

local ACTIONS = {
    add_soft_body, add_mover,
    function(_, a, b) add_joint(a, b) end,
    function(_, a, b) add_joint(b, a) end,
    function(_, a) try_call(a, "apply_force", sample_vector(1e30), sample_vector(1e9)) end,
    function(_, a) try_call(a, "apply_impulse", sample_vector(1e30), sample_vector(1e9)) end,
    function(_, a) try_call(a, random:pick { "set_linear_factor", "set_angular_factor" }, sample_vector(1e6)) end,
    function(_, a)
        local function sample_mass() return sample_magnitude(1e-30, 1e30) end
        try_call(a, "set_mass_properties", sample_mass(), { sample_mass(), sample_mass(), sample_mass() })
    end,
    function(world)
        try_call(world, "cast_ray", sample_vector(1e9), sample_vector(1e12), { report_initial_overlaps = true })
    end,
    function(world)
        local shape = make_posed_shape()
        shape.target_rotation = sample_rotation()
        try_call(world, "cast_shape", shape, sample_vector(1e12))
        try_call(world, "overlap_shapes", make_posed_shape())
    end,
    function(world, a, b)
        try_call(world, "contact_test", a)
        try_call(a:get_shape(1), "get_distance", b:get_shape(1))
        try_call(a:get_shape(1), "get_closest_point", sample_vector(1e9))
    end,
}

local function run_scene(seed)
    random = create_random(seed)
    extreme_probability, planar = random:pick { 0.03, 0.1, 0.3, 0.8 }, random:chance(0.2)
    local time_step = sample_magnitude(1e-6, 10, 1 / 30)
    local world = bullet3d.world.create {
        planar = planar, gravity = sample_vector(1e9), scale = sample_magnitude(1e-6, 1e6), time_step = time_step,
    }
    local objects = {}
    while #objects < 4 do
        objects[#objects + 1] = add_object(world)
    end
    for _ = 1, 6 do
        random:pick(ACTIONS)(world, random:pick(objects), random:pick(objects))
        world:step(2 * time_step)
        finite.assert_world(world)
    end
end

local first = tonumber(arg[1]) or 1
local last = tonumber(arg[2]) or first
for seed = first, last do
    local survived, message = pcall(run_scene, seed)
    assert(survived, ("seed %d: %s"):format(seed, message))
end
print(("survived %d scenes"):format(last - first + 1))
