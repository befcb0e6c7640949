-- Calls every public function and metamethod with the values from argument_generators.lua, and steps the worlds.
-- Usage: lua spec/safety/api_fuzzer.lua [seed] [calls]
--
-- A list of generators whose call succeeded is recorded, and later mutated at one index, so that calls pass the
-- argument checks of every function.
local bullet3d = require "bullet3d"
local collector = require "spec.support.collector"
local compat = require "bullet3d.compat"
local finite = require "spec.safety.finite"
local random = require "spec.support.random"(tonumber(arg[1]) or 1)
local CALL_COUNT = tonumber(arg[2]) or 20000

local JOINT_TYPES = require "spec.safety.calls".JOINT_TYPES

local functions, records = {}, {}
local scratch_path = os.tmpname()
local model_path = scratch_path .. ".mochi.json"
local depth, call_count, success_count = 0, 0, 0
local call_random_function

local source = require "spec.safety.argument_generators"(random, function()
    if depth < 3 then
        call_random_function()
    end
end)
local generators, pools, add_to_pool = source.generators, source.pools, source.add_to_pool

-- Seed inputs: calls that random choice would seldom make valid, and on which others depend.
local KNOWN_CALLS = {
    ["bullet3d.get_gameobject_id"] = { "collision_object" },
    ["collision_object.add_chain"] = { "collision_object", "outline" },
    ["collision_object.add_shape"] = { "collision_object", "entry" },
    ["collision_object.set_type"] = { "collision_object", "object_type" },
    ["collision_object.set_world_transform"] = { "collision_object", "vector", "rotation" },
    ["constraint.create_distance"] = { "collision_object", "collision_object", "distance" },
    ["constraint.create_fixed"] = { "collision_object", "collision_object", "fixed" },
    ["constraint.create_gear"] = { "collision_object", "collision_object", "gear" },
    ["constraint.create_pulley"] = { "collision_object", "collision_object", "pulley" },
    ["constraint.enable_spring"] = { "constraint", "axis", "boolean" },
    ["constraint.get_6dof_axis"] = { "constraint", "index" },
    ["constraint.get_slider_motor"] = { "constraint", "motor" },
    ["constraint.set_6dof_motor"] = { "constraint", "index", "boolean", "fraction", "fraction" },
    ["constraint.set_cone_twist_limits"] = { "constraint", "fraction", "fraction", "fraction" },
    ["constraint.set_cone_twist_motor_target"] = { "constraint", "rotation" },
    ["constraint.set_drive"] = { "constraint", "drive" },
    ["constraint.set_frame_a"] = { "constraint", "vector", "rotation" },
    ["constraint.set_frame_b"] = { "constraint", "vector", "rotation" },
    ["constraint.set_hinge_axis"] = { "constraint", "vector" },
    ["constraint.set_hinge_limits"] = { "constraint", "fraction", "fraction" },
    ["constraint.set_hinge_motor"] = { "constraint", "boolean", "fraction", "fraction" },
    ["constraint.set_hinge_motor_target"] = { "constraint", "fraction", "fraction" },
    ["constraint.set_limit"] = { "constraint", "axis", "fraction", "fraction" },
    ["constraint.set_pivots"] = { "constraint", "vector", "vector" },
    ["constraint.set_slider_limits"] = { "constraint", "fraction", "fraction", "fraction", "fraction" },
    ["constraint.set_slider_motor"] = { "constraint", "motor", "boolean", "fraction", "fraction" },
    ["constraint.set_spring_damping"] = { "constraint", "axis", "fraction" },
    ["constraint.set_spring_stiffness"] = { "constraint", "axis", "extreme" },
    ["geometry.create"] = { "definition" },
    ["geometry.from_model"] = { "model" },
    ["geometry.load"] = { "string" },
    ["geometry.load_bytes"] = { "file", "format" },
    ["model.load_bytes"] = { "file", "format" },
    ["model.save"] = { "model" },
    ["mover.set_size"] = { "mover", "capsule" },
    ["scene.load"] = { "world", "string" },
    ["scene.load_bytes"] = { "world", "scene_file", "scene_format" },
    ["shape.get_distance"] = { "shape", "shape" },
    ["shape.set_definition"] = { "shape", "entry" },
    ["shape.set_friction_mixing"] = { "shape", "mixing" },
    ["shape.set_geometry"] = { "shape", "definition" },
    ["shape.set_fluid"] = { "shape", "fluid" },
    ["shape.set_heights"] = { "shape", "index", "index", "index", "heights" },
    ["shape.set_local_transform"] = { "shape", "vector", "rotation" },
    ["shape.set_mover_data"] = { "shape", "mover_data" },
    ["shape.set_restitution_mixing"] = { "shape", "mixing" },
    ["shape.set_shape"] = { "shape", "definition" },
    ["shape.set_surface_material"] = { "shape", "material" },
    ["soft_body.attach"] = { "soft_body", "index", "collision_object" },
    ["vehicle.get_wheel"] = { "vehicle", "index" },
    ["vehicle.set_input"] = { "vehicle", "vehicle_input" },
    ["vmath.matrix4_compose"] = { "vector3", "quat", "vector3" },
    ["world.cast_ray_async"] = { "world", "vector", "vector", "callback" },
    ["world.cast_shape"] = { "world", "definition", "vector" },
    ["world.cast_shape_async"] = { "world", "definition", "vector", "callback" },
    ["world.cast_shape_closest"] = { "world", "definition", "vector" },
    ["world.cast_shapes"] = { "world", "definition", "rays" },
    ["world.contact_pair_test"] = { "world", "collision_object", "collision_object" },
    ["world.contact_test"] = { "world", "collision_object" },
    ["world.create"] = { "options" },
    ["world.create_mover"] = { "world", "mover_definition" },
    ["world.create_object"] = { "world", "object_definition" },
    ["world.create_objects"] = { "world", "template", "transforms" },
    ["world.create_soft_body"] = { "world", "soft" },
    ["world.create_vehicle"] = { "world", "vehicle_definition" },
    ["world.deserialize"] = { "bytes", "decoder" },
    ["world.apply_explosion"] = { "world", "explosion" },
    ["world.overlap_aabb"] = { "world", "aabb" },
    ["world.overlap_shape"] = { "world", "definition" },
    ["world.overlap_shapes"] = { "world", "definition" },
    ["world.restore_state"] = { "world", "state" },
    ["world.serialize"] = { "world", "encoder" },
    ["world.set_substep_callback"] = { "world", "callback" },
    ["world.set_transforms"] = { "world", "objects", "transforms" },
    ["world.set_velocities"] = { "world", "objects", "rays" },
    ["world.step"] = { "world", "fraction" },
}

local LIKELY = { "fraction", "fraction", "index", "boolean", "vector", "vector", "rotation", "extreme", "nothing" }
local VMATH_KINDS = { "vector3", "vector4", "quat", "matrix4", "long_vector" }
local LIKELY_IN_VMATH = { "fraction", "extreme", "component", "vector3", "vector3", "vector4", "quat", "matrix4" }

local function add_function(namespace, name, call, receiver)
    local path = namespace .. "." .. name
    local known = KNOWN_CALLS[path]
        or path:find("^constraint%.create") and { "collision_object", "collision_object", "joint" }
        or name == "__concat" and { "string", receiver }
        or name == "__newindex" and namespace:find("^vmath") and { receiver, "component", "extreme" }
    if path == "model.save" then
        call = function(model) return bullet3d.model.save(model, model_path) end
    end
    records[#records + 1] = {
        path = path, name = name, call = call, receiver = receiver, successes = { known or nil }, success_count = 0,
        likely = namespace:find("^vmath") and LIKELY_IN_VMATH or LIKELY, weight = known and 3 or 1,
    }
end

local function add_functions(namespace, members, receiver)
    for name, member in pairs(members) do
        if type(member) == "function" then
            add_function(namespace, name, member, receiver)
        elseif type(member) == "table" and members == bullet3d then
            add_functions(name, member, name == "rigid_body" and "collision_object" or pools[name] and name)
        end
    end
end

-- Takes the metamethods from a value of each kind, so the pools must have been filled.
local function find_functions()
    add_functions("bullet3d", bullet3d)
    for _, kinds in ipairs { source.kinds, VMATH_KINDS } do
        for _, kind in ipairs(kinds) do
            local metatable = debug.getmetatable(generators[kind]())
            add_functions(metatable.__name, metatable, kind)
        end
    end
    table.sort(records, function(a, b) return a.path < b.path end)
    for _, record in ipairs(records) do
        for _ = 1, record.weight do
            functions[#functions + 1] = record
        end
    end
end

local function choose_generators(record)
    local chosen = {}
    if #record.successes > 0 and random:chance(0.9) then
        table.move(random:pick(record.successes), 1, 7, 1, chosen)
        if random:chance(0.4) then
            local choices = random:chance(0.5) and record.likely or generators
            chosen[random:integer(math.min(#chosen + 1, 7))] = random:pick(choices)
        end
        return chosen
    end
    for i = 1, random:integer(7) do
        chosen[i] = i > 1 and random:chance(0.5) and chosen[i - 1]
            or random:pick(random:chance(0.7) and record.likely or generators)
    end
    chosen[1] = random:chance(0.95) and record.receiver or chosen[1]
    return chosen
end

local function call_as_method(name, receiver, ...)
    return receiver[name](receiver, ...)
end

local function invoke(record, ...)
    if random:chance(0.1) then
        return coroutine.resume(coroutine.create(record.call), ...)
    elseif pools[record.receiver] and pools[tostring(getmetatable((...))):sub(10)] and random:chance(0.2) then
        return pcall(call_as_method, record.name, ...)
    end
    return pcall(record.call, ...)
end

function call_random_function()
    local record = random:pick(functions)
    local chosen, arguments = choose_generators(record), {}
    depth, call_count = depth + 1, call_count + 1
    for i, name in ipairs(chosen) do
        arguments[i] = generators[name]()
    end
    local succeeded, result = invoke(record, compat.unpack(arguments, 1, #chosen))
    depth = depth - 1
    if succeeded then
        success_count, record.success_count = success_count + 1, record.success_count + 1
        record.successes[math.min(#record.successes + 1, random:integer(2, 8))] = chosen
        tostring(add_to_pool(result))
    end
end

local function try_create(action, ...)
    local succeeded, result = pcall(action, ...)
    return succeeded and add_to_pool(result)
end

-- Creates a world with an entity of every kind. Each pool keeps one earlier handle, which is foreign or destroyed.
local function create_populated_world(planar)
    for _, kind in ipairs(source.kinds) do
        pools[kind] = { generators[kind]() }
    end
    local world = add_to_pool(bullet3d.world.create { planar = planar, max_substeps = 4 })
    local ground = world:create_object { type = "static", shapes = { { type = planar and "circle" or "plane" } } }
    add_to_pool(ground)
    local body = add_to_pool(world:create_object { shapes = { { type = "capsule" } } })
    add_to_pool(planar and ground:add_chain { vertices = { { 3, 0 }, { 0, -1 }, { -3, 0 } } })
    add_to_pool(world:create_mover())
    add_to_pool(world:create_vehicle { chassis = body, wheels = { { position = { 0, -1, 0 }, driven = true } } })
    add_to_pool(world:create_soft_body { geometry = { type = "polyline", vertices = { { 0, 1, 0 }, { 1, 1, 0 } } } })
    for _ = 1, 30 do
        local object = #pools.collision_object < 8 and try_create(world.create_object, world, {
            position = generators.vector(), shapes = { generators.entry() },
        })
        try_create(bullet3d.collision_object.get_shape, object, 1)
        try_create(bullet3d.geometry.create, generators.definition())
        for _, other in ipairs(object and { body, false } or {}) do
            local create = bullet3d.constraint["create_" .. random:pick(JOINT_TYPES)]
            try_create(create, object, other or nil, generators.joint())
        end
    end
    return world
end

local function arm_finalizer()
    collector.create_finalizer(function()
        if depth > 0 then
            source.mutate_reentrantly()
        end
        arm_finalizer()
    end)
end

local function step_worlds()
    for _, world in ipairs(pools.world) do
        pcall(world.step, world, 1 / 60)
        if world:is_valid() then
            local is_finite, message = pcall(finite.assert_world, world)
            assert(is_finite, ("after %d calls, %s"):format(call_count, message))
        end
    end
end

depth = math.huge -- no calls until the functions are known
local main_world
repeat
    main_world = create_populated_world(true)
until pools.constraint[1] and pools.shape[1] and pools.geometry[1]
find_functions()
depth = 0

collector.collect_frequently()
arm_finalizer()
for round = 1, math.huge do
    if round % 500 == 0 or not main_world:is_valid() then
        main_world = create_populated_world(random:chance(0.25))
    end
    call_random_function()
    if round % 20 == 0 then
        step_worlds()
    end
    if call_count >= CALL_COUNT then
        break
    end
end
os.remove(scratch_path)
os.remove(model_path)

local unreached = {}
for _, record in ipairs(records) do
    unreached[#unreached + 1] = record.success_count == 0 and record.path or nil
end
print(("survived %d calls of %d functions, of which %d succeeded"):format(call_count, #records, success_count))
print(("%d functions never succeeded: %s"):format(#unreached, table.concat(unreached, " ")))
