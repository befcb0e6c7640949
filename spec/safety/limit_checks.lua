-- Passes each input a value at its limit, which must be accepted, and values past it, which must be rejected.
local bullet3d = require "bullet3d"

local BOX, UP, IDENTITY = { type = "box" }, { 0, 1, 0 }, { 0, 0, 0, 1 }
local world, object, shape

local function make_x_vector(x)
    return { x, 0, 0 }
end

local function create_geometry(definition)
    return bullet3d.geometry.create(definition)
end

local function make_setter(name, wrap)
    return function(x) object[name](object, wrap and wrap(x) or x) end
end

local function make_option_setter(name, wrap)
    return function(x) bullet3d.world.create { [name] = wrap and wrap(x) or x } end
end

local function make_soft_body_setter(name)
    return function(x)
        world:create_soft_body { geometry = { type = "polyline", vertices = { 0, 0, 0, 1, 0, 0 } }, [name] = x }
    end
end

-- Each row has the closed interval that its functions accept. `min` defaults to -max.
local RANGES = {
    {
        max = 1e9,
        make_setter("set_position", make_x_vector),
        make_setter("set_gravity", make_x_vector),
        make_option_setter("gravity", make_x_vector),
        function(x) world:set_gravity(make_x_vector(x)) end,
        function(x) world:create_object { position = make_x_vector(x), shape = BOX } end,
        function(x) world:create_object { center_of_mass = make_x_vector(x), shape = BOX } end,
        function(x) shape:set_local_transform(make_x_vector(x), IDENTITY) end,
        function(x) create_geometry { type = "hull", vertices = { 0, 0, 0, 0, 1, 0, 0, 0, 1, x, 0, 0 } } end,
        function(x) create_geometry { type = "plane", distance = x } end,
        function(x) create_geometry { type = "heightfield", columns = 2, rows = 2, heights = { 0, 0, 0, x } } end,
        function(x) world:cast_ray(make_x_vector(x), UP) end,
        function(x) world:cast_rays { x, 0, 0, 0, 1, 0 } end,
        function(x) world:overlap_point(make_x_vector(x)) end,
        function(x) world:create_mover { position = make_x_vector(x) } end,
        function(x) world:create_mover { position = { 0, 9, 0 } }:move(make_x_vector(x)) end,
        function(x) bullet3d.constraint.create_point_to_point(object, nil, { pivot_a = make_x_vector(x) }) end,
    },
    {
        max = 1e12,
        function(x) world:cast_ray(UP, make_x_vector(x)) end,
        function(x) world:cast_shape({ type = "sphere", radius = 1 }, make_x_vector(x)) end,
        function(x) world:overlap_aabb { lower = make_x_vector(-math.abs(x)), upper = UP } end,
    },
    {
        min = 1e-6, max = 1e9,
        function(x) create_geometry { type = "sphere", radius = x } end,
        function(x) shape:set_shape { type = "box", half_extents = { 1, x, 1 } } end,
        function(x)
            create_geometry { type = "heightfield", columns = 2, rows = 2, spacing = x, heights = { 0, 0, 0, 0 } }
        end,
        function(x) world:overlap_shape { type = "cylinder", radius = x, height = 1 } end,
        make_soft_body_setter("radius"),
    },
    { min = 1e-6, max = 1e6, make_setter("set_scale"), make_option_setter("scale") },
    {
        max = 1e6,
        make_setter("set_linear_velocity", make_x_vector), make_setter("set_angular_velocity", make_x_vector),
        make_setter("set_linear_factor", make_x_vector), make_setter("set_friction"), make_setter("set_restitution"),
        function(x) shape:set_tangent_speed(x) end,
    },
    { min = 1e-30, max = 1e30, make_setter("set_mass"), make_soft_body_setter("mass") },
    {
        max = 1e30,
        make_setter("apply_central_force", make_x_vector),
        make_setter("apply_central_impulse", make_x_vector),
        make_setter("apply_torque", make_x_vector),
    },
    { min = 1e-6, max = 10, make_option_setter("time_step") },
    { min = 1, max = 1000, step = 1, make_option_setter("solver_iterations") },
    { min = 1, max = 100000, step = 1, make_option_setter("max_substeps") },
    { min = 0, max = 100000, step = 1, function(x) world:step(x / 60) end },
}

local count = 0

-- Calls `attempt` on a fresh world, which must still step afterwards.
local function run_in_new_world(attempt, value)
    world = bullet3d.world.create()
    object = world:create_object { shapes = { { type = "box", half_extents = { 1, 1, 1 } } } }
    shape = object:get_shape(1)
    local succeeded, message = pcall(attempt, value)
    world:step(1 / 60)
    world:destroy()
    return succeeded, message
end

local function assert_rejected(attempt, value, reason)
    local succeeded, message = run_in_new_world(attempt, value)
    local line = debug.getinfo(attempt, "S").linedefined
    assert(not succeeded, ("line %d accepts %s"):format(line, value))
    assert(message:find(reason) and not message:find("memory"), message)
    count = count + 1
end

for _, range in ipairs(RANGES) do
    local min, max = range.min or -range.max, range.max
    local below, above = min - (range.step or math.abs(min) * 1e-9), max + (range.step or max * 1e-9)
    for _, attempt in ipairs(range) do
        assert(run_in_new_world(attempt, min))
        assert(run_in_new_world(attempt, max))
        for _, value in ipairs { below, above, 1e300, -1e300, math.huge, 0 / 0 } do
            assert_rejected(attempt, value, "bullet3d%.")
        end
    end
end

-- Returns a table of `power` + 1 items, whose length is 2 ^ power if the `#` operator searches by doubling.
local function make_sparse_list(power, item)
    local source = { "local item = ... return {" }
    for exponent = 0, power do
        source[#source + 1] = ("[%.0f] = item,"):format(2 ^ exponent)
    end
    return load(table.concat(source) .. "}")(item)
end

-- LuaJIT's lengths end at 2 ^ 31, and Lua 5.5 randomizes the search so that no sparse table has such a length.
local powers = {}
for _, power in ipairs { 28, 32, 40 } do
    powers[#powers + 1] = #make_sparse_list(power, 1) == 2 ^ power and power or nil
end
assert(#powers == 3 or _VERSION ~= "Lua 5.4")

for _, attempt in ipairs {
    function(power) create_geometry { type = "hull", vertices = make_sparse_list(power, UP) } end,
    function(power) create_geometry { type = "polyline", vertices = make_sparse_list(power, 1) } end,
    function(power)
        create_geometry { type = "mesh", vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0 },
            indices = make_sparse_list(power, 1) }
    end,
    function(power)
        create_geometry { type = "heightfield", columns = 2, rows = 2, heights = make_sparse_list(power, 1) }
    end,
    function(power) world:create_object { shapes = make_sparse_list(power - 8, BOX) } end,
    function(power) world:cast_rays(make_sparse_list(power, 1)) end,
    function(power) world:get_transforms(make_sparse_list(power, object)) end,
    function(power) world:cast_ray(UP, UP, { ignore = make_sparse_list(power, object) }) end,
    function(power) make_soft_body_setter("pinned")(make_sparse_list(power, 1)) end,
    function(power) bullet3d.vmath.vector(make_sparse_list(power + 1, 1)) end,
    function(power)
        bullet3d.geometry.from_model { mesh = { vertices = make_sparse_list(power, 1), indices = { 1, 2, 3 } } }
    end,
} do
    for _, power in ipairs(powers) do
        assert_rejected(attempt, power, "at most")
    end
end

assert_rejected(function(side)
    create_geometry { type = "heightfield", columns = side, rows = side, heights = { 0 } }
end, 50000000, "heights")
assert_rejected(function(vertex_count)
    local vertices = {}
    for i = 1, 3 * vertex_count do
        vertices[i] = i
    end
    world:create_soft_body { geometry = { type = "polyline", vertices = vertices } }
end, 250001, "at most 250000")

print(("rejected %d values"):format(count))
