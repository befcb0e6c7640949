-- Named argument generators for api_fuzzer.lua: valid, mistyped, destroyed, foreign, extreme and reentrant values.
local compat = require "bullet3d.compat"
local system = require "spec.support.system"
local vmath = require "bullet3d".vmath

local HANDLE_KINDS = {
    "world", "collision_object", "shape", "geometry", "constraint", "soft_body", "mover", "chain", "vehicle",
}
local NUMBERS = {
    0, 1, 2, 3, 4, -1, 0.5, 0.1, 1 / 60, 1e-6, 1e-30, 1e-320, 1e6, -1e6, 1e9, -1e9, 1e12, 1e30, 3e38, 1e100, 0 / 0,
    math.huge, -math.huge, compat.to_integer(2 ^ 63 - 1024), compat.lshift(1, 63),
}
local STRINGS = {
    "", "a", "b#c", "box", "static", "dynamic", "kinematic", "trigger", "mean", "hull", "linear", "angular", "obj",
    "%s%n", "\0", ("x"):rep(300),
}
local TETRAHEDRON = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 }

-- Each limit, and the numbers on either side of it.
local number_count = #NUMBERS
for c_type, text in system.read_file("src/base/limits.h"):gmatch("constexpr (%S+) M[%u_]+ = ([%d.e-]+);") do
    local limit = tonumber(text)
    local step = c_type == "double" and limit * 1e-15 or 1
    table.move({ limit, -limit, limit - step, limit + step }, 1, 4, #NUMBERS + 1, NUMBERS)
end
assert(#NUMBERS > number_count, "found no limit in src/base/limits.h")

local pools, generators = {}, {}
local random, call_reentrantly

local function add_to_pool(value)
    local kind = type(value) == "userdata" and tostring(getmetatable(value)):match("^bullet3d%.(.*)")
    local pool = pools[kind]
    if pool then
        pool[#pool < 10 and #pool + 1 or random:integer(#pool)] = value
    end
    return value
end

local function mutate_reentrantly()
    if not random:chance(0.3) then
        return
    end
    local handle = generators[random:pick(HANDLE_KINDS)]()
    if handle and random:chance(0.1) then
        pcall(getmetatable(handle) == "bullet3d.geometry" and handle.release or handle.destroy, handle)
    else
        call_reentrantly()
    end
end

local function run_callback()
    mutate_reentrantly()
    if random:chance(0.01) then
        (random:chance(0.5) and error or coroutine.yield)({})
    end
    return random:chance(0.9)
end

local function generate_any()
    return generators[random:pick(generators)]()
end

local function make_reentrant_table(fields)
    return setmetatable({}, { __index = function(_, key)
        mutate_reentrantly()
        return fields[key]
    end })
end

-- Randomly corrupts one field of a valid table, or wraps the table in a reentrant __index.
local function corrupt(fields)
    if random:chance(0.3) then
        local keys = {}
        for key in pairs(fields) do
            keys[#keys + 1] = key
        end
        table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
        local key = random:pick(keys)
        if type(fields[key]) == "number" and random:chance(0.7) then
            fields[key] = random:pick(NUMBERS)
        else
            fields[key] = generate_any()
        end
    end
    return random:chance(0.1) and make_reentrant_table(fields) or fields
end

local function generate_vector()
    return corrupt(random:vector(-2, 2))
end

local function generate_size()
    return random:number(0.1, 2)
end

local function copy_list(flat)
    return corrupt(table.move(flat, 1, #flat, 1, {}))
end

local DEFINITIONS = {
    function() return { type = "sphere", radius = generate_size() } end,
    function() return { type = "box", dimensions = corrupt { generate_size(), generate_size(), generate_size() } } end,
    function() return { type = "capsule", radius = generate_size(), total_height = 2 * generate_size() } end,
    function()
        return { type = random:pick { "cylinder", "cone" }, radius = generate_size(), height = generate_size() }
    end,
    function() return { type = "hull", vertices = copy_list(TETRAHEDRON) } end,
    function()
        return { type = "mesh", vertices = copy_list(TETRAHEDRON), indices = copy_list { 1, 3, 2, 1, 2, 4 } }
    end,
    function() return { type = "tet_mesh", vertices = copy_list(TETRAHEDRON), indices = copy_list { 1, 2, 3, 4 } } end,
    function() return { type = "plane", normal = generate_vector(), distance = -generate_size() } end,
    function()
        return {
            type = "heightfield", columns = 3, rows = 2, spacing = 1, heights = copy_list { 0, 1, 0, 1, 0, 1 },
            holes = random:chance(0.5) and copy_list { 2 } or nil, materials = { "sand" },
            cell_materials = copy_list { 1, 0 },
        }
    end,
    function() return { type = "polyline", vertices = copy_list { 0, 0, 0, 1, 0, 0, 1, 1, 0 }, closed = false } end,
    function() return { type = "circle", radius = generate_size() } end,
    function() return { type = "rectangle", dimensions = corrupt { generate_size(), generate_size() } } end,
    function() return { type = "polygon", vertices = copy_list { 0, 0, 1, 0, 1, 1, 0, 2 } } end,
    function() return { type = "segment", point1 = corrupt { 0, 0 }, point2 = { 1, 0 } } end,
}

local function generate_entry()
    local fields = random:chance(0.3) and { geometry = generators.geometry() } or random:pick(DEFINITIONS)()
    fields.density, fields.friction, fields.restitution = generate_size(), generate_size(), random:number()
    fields.collider = fields.indices and random:pick { "hull", "mesh" }
    fields.contact_events, fields.hit_events, fields.trigger = true, true, random:chance(0.1)
    fields.fluid = fields.trigger and generators.fluid() or nil
    fields.contact_filter_callbacks, fields.pre_solve_callbacks = random:chance(0.2), random:chance(0.2)
    fields.callback_target = random:chance(0.3) and generators.target() or nil
    return corrupt(fields)
end

local function add_generator(name, generator)
    generators[#generators + 1], generators[name] = name, generator
end

for _, kind in ipairs(HANDLE_KINDS) do
    pools[kind] = {}
    add_generator(kind, function()
        local handle = pools[kind][1]
        for _ = 1, handle and 8 or 0 do
            handle = random:pick(pools[kind])
            if handle:is_valid() or random:chance(0.2) then
                break
            end
        end
        return handle
    end)
end
add_generator("nothing", function() return nil end)
add_generator("boolean", function() return random:chance(0.5) end)
add_generator("bits", function() return random:bits() end)
add_generator("extreme", function() return random:pick(NUMBERS) end)
add_generator("fraction", function() return random:number(0, 0.1) end)
add_generator("index", function() return random:integer(3) end)
add_generator("string", function() return random:pick(STRINGS) end)
add_generator("object_type", function() return random:pick { "dynamic", "static", "kinematic", "trigger" } end)
add_generator("mixing", function() return random:pick { "average", "mean", "multiply", "minimum", "maximum" } end)
add_generator("motor", function() return random:pick { "linear", "angular" } end)
add_generator("axis", function() return random:integer(6) end)
add_generator("format", function() return random:pick { "obj", "obj", "off", "ply", "stl", "glb", "mochi.json" } end)
add_generator("file", function() return ("v 0 0 0\nv 1 0 0\nv 0 %s 0\nf 1 2 3\n"):format(random:pick(NUMBERS)) end)
add_generator("scene_file", function() return random:pick(require("spec.scene.samples").all).bytes end)
add_generator("scene_format", function() return "gltf" end)
add_generator("vector", generate_vector)
add_generator("vector3", function() return vmath.vector3(random:pick(NUMBERS), 1, random:number()) end)
add_generator("rotation", function() return corrupt(random:rotation()) end)
add_generator("quat", function() return vmath.quat(random:pick(NUMBERS), 0, 0, 1) end)
add_generator("vector4", function() return vmath.vector4(random:pick(NUMBERS), 1, 0, random:number()) end)
add_generator("matrix4", function() return vmath.matrix4_scale(random:pick(NUMBERS)) end)
add_generator("long_vector", function() return vmath.vector { random:pick(NUMBERS), 1, 2 } end)
add_generator("component", function() return random:pick { "x", "w", "m00", "m33", "c3", 1, 4 } end)
add_generator("foreign", function() return random:pick { io.stdout, type, coroutine.create(print), {} } end)
add_generator("callback", function() return mutate_reentrantly end)
add_generator("target", function() return setmetatable({}, { __index = function() return run_callback end }) end)
add_generator("cyclic", function()
    local cycle = {}
    cycle[1], cycle.shape, cycle.shapes, cycle.vertices, cycle.x = cycle, cycle, cycle, cycle, cycle
    return cycle
end)
add_generator("sparse", function()
    local sparse = {}
    for power = random:pick { 16, 40 }, 0, -1 do
        sparse[2 ^ power] = 1
    end
    return sparse
end)
add_generator("definition", function() return corrupt(random:pick(DEFINITIONS)()) end)
add_generator("entry", generate_entry)
add_generator("object_definition", function()
    return corrupt {
        type = random:chance(0.5) and generators.object_type() or nil, position = generate_vector(),
        scale = 1, mass = generate_size(), linear_velocity = generate_vector(), id = random:pick(STRINGS),
        shapes = { generate_entry() },
    }
end)
add_generator("options", function()
    return corrupt {
        planar = random:chance(0.3), scale = 1, gravity = generate_vector(), max_substeps = 4, time_step = 1 / 60,
        solver_iterations = 4, hit_threshold = 0,
    }
end)
add_generator("filter", function() return corrupt { category_bits = 1, mask_bits = random:bits(), group_index = 0 } end)
add_generator("query_filter", function()
    return corrupt { ignore = { generators.collision_object() }, report_initial_overlaps = true }
end)
add_generator("objects", function() return corrupt { generators.collision_object() or false } end)
add_generator("transforms", function() return corrupt { 0, 5, 0, 0, 0, 0, 1 } end)
add_generator("template", function() return corrupt { shapes = { generators.entry() } } end)
add_generator("heights", function() return corrupt { 0.5, -0.5 } end)
-- A state or the bytes of some world, if it can be saved now.
local states = {}
add_generator("state", function()
    local world = generators.world()
    local succeeded, state = pcall(world and world.save_state, world)
    states[random:integer(math.min(#states + 1, 4))] = succeeded and state or states[1]
    return random:chance(0.5) and succeeded and state or states[random:integer(4)]
end)
add_generator("bytes", function()
    local world = generators.world()
    return (select(2, pcall(world and world.serialize, world, { encode = type })))
end)
add_generator("encoder", function() return corrupt { encode = function() return mutate_reentrantly() or "" end } end)
add_generator("decoder", function() return corrupt { decode = function() return mutate_reentrantly() or {} end } end)
add_generator("rays", function() return corrupt { 0, 5, 0, 0, -10, 0 } end)
add_generator("aabb", function() return corrupt { lower = corrupt { -3, -3, -3 }, upper = corrupt { 3, 3, 3 } } end)
add_generator("joint", function()
    return corrupt {
        pivot_a = generate_vector(), pivot_b = generate_vector(), frame_a_position = generate_vector(),
        frame_b_position = generate_vector(),
        frame_a_rotation = random:rotation(), frame_b_rotation = random:rotation(),
        anchor = generate_vector(), axis1 = { 0, 1, 0 }, axis2 = { 1, 0, 0 },
    }
end)
add_generator("fixed", function() return corrupt { anchor = generate_vector() } end)
add_generator("distance", function()
    return corrupt {
        anchor_a = generate_vector(), anchor_b = generate_vector(), min_length = 0, max_length = generate_size(),
        frequency = generate_size(), damping_ratio = 1,
    }
end)
add_generator("gear", function() return corrupt { axis_a = generate_vector(), axis_b = { 0, 0, 1 }, ratio = 2 } end)
add_generator("pulley", function()
    return corrupt {
        anchor_a = generate_vector(), anchor_b = generate_vector(), ground_a = generate_vector(),
        ground_b = generate_vector(), ratio = generate_size(),
    }
end)
add_generator("drive", function()
    local target = random:chance(0.3) and random:rotation() or generate_size()
    return corrupt { target = target, frequency = 5, damping_ratio = 1, max_force = generate_size() }
end)
add_generator("soft", function()
    return corrupt {
        geometry = random:chance(0.3) and generators.geometry() or random:pick(DEFINITIONS)(),
        position = generate_vector(),
        mass = generate_size(), stiffness = random:number(), bending = generate_size(), radius = 0.1,
        pinned = corrupt { 1 },
    }
end)
add_generator("capsule", function() return corrupt { radius = 0.3, total_height = 1 + generate_size() } end)
add_generator("mover_definition", function()
    return corrupt {
        radius = generate_size(), position = generate_vector(), step_height = generate_size(),
        snap_distance = generate_size(), max_slope = 1,
    }
end)
add_generator("vehicle_definition", function()
    local function generate_wheel()
        return corrupt {
            position = generate_vector(), radius = generate_size(), width = 0.2, suspension_length = generate_size(),
            frequency = 2, damping_ratio = 0.5, max_steer_angle = random:number(), driven = true, friction = 1,
            max_brake_torque = 10, max_handbrake_torque = 10,
        }
    end
    return corrupt {
        chassis = generators.collision_object(), wheels = corrupt { generate_wheel(), generate_wheel() },
        engine = corrupt { max_torque = 5, max_rpm = 5000, gear_ratios = corrupt { 2, 1 }, final_drive = 3 },
        forward = { 1, 0, 0 }, anti_roll = 1,
    }
end)
add_generator("vehicle_input", function()
    return corrupt { throttle = random:number(-1, 1), steer = 1, brake = 0, handbrake = random:integer(0, 1) }
end)
add_generator("material", function()
    return corrupt { friction = generate_size(), rolling_resistance = 0.1, tangent_speed = 1 }
end)
add_generator("mover_data", function() return corrupt { push_limit = generate_size(), clip_velocity = false } end)
add_generator("fluid", function()
    return corrupt { density = generate_size(), linear_drag = 1, angular_drag = 1, velocity = generate_vector() }
end)
add_generator("explosion", function()
    return corrupt {
        position = generate_vector(), radius = generate_size(), falloff = generate_size(), impulse_per_area = 5,
        filter = generators.query_filter(),
    }
end)
add_generator("outline", function()
    return corrupt { vertices = copy_list { -2, 0, 0, 0, -1, 0, 2, 0, 0 }, loop = false }
end)
add_generator("model", function()
    local mesh = corrupt { nodes_per_element = 3, vertices = copy_list(TETRAHEDRON), indices = copy_list { 1, 2, 3 } }
    return corrupt { mesh = mesh }
end)

-- Reentrant arguments call `on_reentry` from their metamethods and callbacks, when they do not destroy something.
return function(random_generator, on_reentry)
    random, call_reentrantly = random_generator, on_reentry
    return {
        generators = generators, pools = pools, kinds = HANDLE_KINDS, add_to_pool = add_to_pool,
        mutate_reentrantly = mutate_reentrantly,
    }
end
