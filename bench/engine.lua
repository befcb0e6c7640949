-- Runs a scene on bullet3d, written as a script would be. bench/peers/driver.hpp does the same for the other engines.
local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local system = require "spec.support.system"

local vector3 = bullet3d.vmath.vector3
local engine = {}

local TIME_STEP = 1 / 60
local STEPPING_KINDS = { steps = true, rollback = true }
local WORKER_COUNT = tonumber(os.getenv("BENCH_WORKERS") or 1)

-- CPU time for one worker, and wall-clock time for more.
local function get_seconds()
    return WORKER_COUNT == 1 and os.clock() or tonumber((system.run_command("date +%s.%N")))
end

local function define_by_half_extents(numbers) return { half_extents = numbers } end
local function define_by_radius(numbers) return { radius = numbers[1], height = numbers[2] } end

local DEFINITIONS = {
    sphere = define_by_radius,
    circle = define_by_radius,
    capsule = define_by_radius,
    cylinder = define_by_radius,
    box = define_by_half_extents,
    rectangle = define_by_half_extents,
    hull = function(numbers) return { vertices = numbers } end,
    mesh = function(numbers, indices) return { vertices = numbers, indices = indices } end,
    heightfield = function(numbers, indices) return { heights = numbers, columns = indices[1], rows = indices[1] } end,
}

-- A geometry, or the list of entries of a compound.
local function create_shape(source, previous_shapes)
    if source.type ~= "compound" then
        local definition = DEFINITIONS[source.type](source.numbers, source.indices)
        definition.type = source.type
        return bullet3d.geometry.create(definition)
    end
    local entries = {}
    for i, child in ipairs(source.indices) do
        entries[i] = {
            geometry = previous_shapes[child],
            position = { compat.unpack(source.numbers, 7 * i - 6, 7 * i - 4) },
            rotation = { compat.unpack(source.numbers, 7 * i - 3, 7 * i) },
        }
    end
    return entries
end

local function define_object(body, shape, workload)
    local dynamic = body.mass > 0
    return {
        type = dynamic and "dynamic" or "static",
        [type(shape) == "table" and "shapes" or "shape"] = shape,
        position = body.position,
        rotation = body.rotation,
        mass = dynamic and body.mass or nil,
        linear_velocity = dynamic and body.velocity or nil,
        contact_events = workload.events,
    }
end

local function create_joint(joint, scene, objects)
    local function get_local_pivot(index)
        return vector3(compat.unpack(joint.pivot)) - vector3(compat.unpack(scene.bodies[index].position))
    end
    local frames = {
        frame_a_position = get_local_pivot(joint.a),
        frame_a_rotation = bullet3d.vmath.quat(),
        frame_b_position = get_local_pivot(joint.b),
        frame_b_rotation = bullet3d.vmath.quat(),
    }
    local a, b, limit = objects[joint.a], objects[joint.b], joint.limit
    if joint.type == "hinge" then
        bullet3d.constraint.create_hinge(a, b, frames):set_hinge_limits(0, limit)
    else
        bullet3d.constraint.create_cone_twist(a, b, frames):set_cone_twist_limits(limit, limit, limit)
    end
end

-- The scene's world, with the definitions of its objects and the indices of the dynamic ones.
local Instance = {}
Instance.__index = Instance

local function create_instance(scene)
    local instance = setmetatable({ workload = scene.workload, objects = {}, definitions = {}, dynamic = {} }, Instance)
    instance.world = bullet3d.world.create { planar = scene.planar, worker_count = WORKER_COUNT }
    local shapes = {}
    for i, source in ipairs(scene.geometries) do
        shapes[i] = create_shape(source, shapes)
    end
    for i, body in ipairs(scene.bodies) do
        instance.definitions[i] = define_object(body, shapes[body.geometry], scene.workload)
        if body.mass > 0 then
            table.insert(instance.dynamic, i)
        end
    end
    return instance
end

function Instance:add_object(index)
    local object = self.world:create_object(self.definitions[index])
    if self.definitions[index].mass and STEPPING_KINDS[self.workload.kind] and not self.workload.asleep then
        object:force_activation_state(bullet3d.collision_object.DISABLE_DEACTIVATION)
    end
    self.objects[index] = object
end

function Instance:populate(scene)
    for i, body in ipairs(scene.bodies) do
        if body.mass == 0 or self.workload.kind ~= "create" then
            self:add_object(i)
        end
        -- Drop static definitions, so that the garbage collector does not traverse them during the measurement.
        if body.mass == 0 then
            self.definitions[i] = false
        end
    end
    for _, joint in ipairs(scene.joints) do
        create_joint(joint, scene, self.objects)
    end
    self:cast_probe_ray()
    for _ = 1, self.workload.warmup do
        self.world:step(TIME_STEP)
    end
    if self.workload.asleep then
        for _, index in ipairs(self.dynamic) do
            self.objects[index]:set_awake(false)
        end
        self.world:step(TIME_STEP)
    end
end

-- Casts one ray, which forces any deferred broad-phase update.
function Instance:cast_probe_ray()
    self.world:cast_ray_closest({ 0, 100, 0 }, { 0, -200, 0 })
end

function Instance:get_transforms()
    local dynamic = {}
    for i, index in ipairs(self.dynamic) do
        dynamic[i] = self.objects[index]
    end
    return self.world:get_transforms(dynamic)
end

local function split_queries(data)
    local origins, translations = {}, {}
    for i = 1, #data / 6 do
        origins[i] = vector3(compat.unpack(data, 6 * i - 5, 6 * i - 3))
        translations[i] = vector3(compat.unpack(data, 6 * i - 2, 6 * i))
    end
    return origins, translations
end

-- Each prepares its input and returns a function that runs one pass, which returns its operation count and two
-- checksums.
local WORKLOADS = {}

function WORKLOADS.rays(instance, data)
    local world, origins, translations = instance.world, split_queries(data)
    local out = instance.workload.reuses_out and {} or nil
    return function()
        local hit_count, fraction_sum = 0, 0
        for i = 1, #origins do
            local hit = world:cast_ray_closest(origins[i], translations[i], nil, out)
            if hit then
                hit_count, fraction_sum = hit_count + 1, fraction_sum + hit.fraction
            end
        end
        return #origins, hit_count, fraction_sum
    end
end

-- `cast(out)` runs the batch of `data`.
local function create_batch_pass(data, cast)
    local out = cast()
    return function()
        cast(out)
        local hit_count, fraction_sum, shape, fraction = 0, 0, out.shape, out.fraction
        for i = 1, #data / 6 do
            if shape[i] then
                hit_count, fraction_sum = hit_count + 1, fraction_sum + fraction[i]
            end
        end
        return #data / 6, hit_count, fraction_sum
    end
end

function WORKLOADS.batch(instance, data)
    return create_batch_pass(data, function(out) return instance.world:cast_rays(data, nil, out) end)
end

local function make_capsule()
    return { type = "capsule", radius = 0.3, height = 1.2 }
end

function WORKLOADS.batch_sweeps(instance, data)
    local capsule = make_capsule()
    return create_batch_pass(data, function(out) return instance.world:cast_shapes(capsule, data, nil, out) end)
end

function WORKLOADS.sweeps(instance, data)
    local world, origins, translations = instance.world, split_queries(data)
    local capsule, out = make_capsule(), instance.workload.reuses_out and {} or nil
    return function()
        local hit_count, fraction_sum = 0, 0
        for i = 1, #origins do
            capsule.position = origins[i]
            local hit = world:cast_shape_closest(capsule, translations[i], nil, out)
            if hit then
                hit_count, fraction_sum = hit_count + 1, fraction_sum + hit.fraction
            end
        end
        return #origins, hit_count, fraction_sum
    end
end

function WORKLOADS.overlaps(instance, data)
    local world, centers, translations = instance.world, split_queries(data)
    for i, translation in ipairs(translations) do
        centers[i] = centers[i] + translation
    end
    local sphere = { type = "sphere", radius = 2 }
    return function()
        local overlap_count = 0
        for i = 1, #centers do
            sphere.position = centers[i]
            overlap_count = overlap_count + #world:overlap_shape(sphere)
        end
        return #centers, overlap_count, 0
    end
end

function WORKLOADS.steps(instance)
    local world, workload, dynamic, recreated_count = instance.world, instance.workload, instance.dynamic, 0
    return function()
        for _ = 1, workload.churn do
            local index = dynamic[recreated_count % #dynamic + 1]
            recreated_count = recreated_count + 1
            instance.objects[index]:destroy()
            instance:add_object(index)
        end
        world:step(TIME_STEP)
        return 1, workload.events and #world:get_events() or 0, 0
    end
end

function WORKLOADS.walk(instance, data)
    local mover = instance.world:create_mover { position = { data[1], data[2], data[3] } }
    local translation = vector3(0, -0.05, 0)
    return function()
        local grounded, height_sum = 0, 0
        for i = 4, #data, 2 do
            translation.x, translation.z = data[i], data[i + 1]
            local result = mover:move(translation)
            grounded, height_sum = grounded + (result.grounded and 1 or 0), height_sum + result.position.y
        end
        return (#data - 3) / 2, grounded, height_sum
    end
end

local function for_each_dynamic(instance, edit)
    return function()
        for _, index in ipairs(instance.dynamic) do
            edit(instance.objects[index], index)
        end
        instance:cast_probe_ray()
        return #instance.dynamic, 0, 0
    end
end

-- One batch call for all dynamic bodies. `make_numbers` gives a body's numbers from its start position.
local function call_batch(instance, make_numbers, call)
    local objects, numbers = {}, {}
    for i, index in ipairs(instance.dynamic) do
        local own = make_numbers(instance.definitions[index].position)
        objects[i] = instance.objects[index]
        table.move(own, 1, #own, #numbers + 1, numbers)
    end
    return function()
        call(instance.world, objects, numbers)
        instance:cast_probe_ray()
        return #instance.dynamic, 0, 0
    end
end

local function make_velocities(start) return { start[3], 1, start[1], 0, 1, 0 } end

function WORKLOADS.set_velocity(instance)
    return call_batch(instance, make_velocities, bullet3d.world.set_velocities)
end

function WORKLOADS.get_velocity(instance)
    return call_batch(instance, make_velocities, bullet3d.world.get_velocities)
end

-- Times one save and one restore with a step between them, which is not timed. A second step advances the scene.
function WORKLOADS.rollback(instance)
    local world = instance.world
    local state = world:save_state()
    local function step()
        local start = os.clock()
        world:step(TIME_STEP)
        return os.clock() - start
    end
    return function()
        local untimed_seconds = step()
        world:save_state(state)
        untimed_seconds = untimed_seconds + step()
        world:restore_state(state)
        return 1, 0, 0, untimed_seconds
    end
end

function WORKLOADS.create(instance)
    if instance.workload.is_batch then
        local definition = instance.definitions[instance.dynamic[1]]
        return call_batch(instance, function(start) return { start[1], start[2], start[3], 0, 0, 0, 1 } end,
            function(world, _, transforms) world:create_objects(definition, transforms) end)
    end
    return for_each_dynamic(instance, function(_, index) instance:add_object(index) end)
end

function WORKLOADS.teleport(instance)
    if instance.workload.is_batch then
        return call_batch(instance, function(start) return { -start[3], 3, start[1], 0, 0, 0, 1 } end,
            bullet3d.world.set_transforms)
    end
    local position = vector3(0, 3, 0)
    return for_each_dynamic(instance, function(object, index)
        local start = instance.definitions[index].position
        position.x, position.z = -start[3], start[1]
        object:set_position(position)
    end)
end

function WORKLOADS.resize(instance)
    local box = { type = "box", half_extents = vector3(0.6) }
    return for_each_dynamic(instance, function(object) object:get_shape(1):set_shape(box) end)
end

function WORKLOADS.destroy(instance)
    return for_each_dynamic(instance, function(object) object:destroy() end)
end

-- Returns the CPU seconds of one operation, the two checksums summed over all passes, and, after steps, the transforms
-- of the dynamic bodies. Empties `scene`.
function engine.run(scene)
    local instance, workload = create_instance(scene), scene.workload
    instance:populate(scene)
    local run_pass = WORKLOADS[workload.kind](instance, workload.data)
    scene.geometries, scene.bodies, scene.joints, workload.data = nil, nil, nil, nil
    collectgarbage()
    local operations, count, sum, start = 0, 0, 0, get_seconds()
    for _ = 1, workload.repeats do
        local pass_operations, pass_count, pass_sum, untimed_seconds = run_pass()
        start = start + (untimed_seconds or 0)
        operations, count, sum = operations + pass_operations, count + pass_count, sum + pass_sum
    end
    local seconds = get_seconds() - start
    return seconds / operations, count, sum, workload.kind == "steps" and instance:get_transforms() or {}
end

-- Evaluates any engine's final `transforms` with the scene's exact shapes. Returns the mean height, the maximum
-- penetration depth, and the number of stacks that are still standing.
function engine.evaluate_transforms(scene, transforms)
    local instance, height_sum, depth, standing_count, height_changes = create_instance(scene), 0, 0, 0, {}
    local world = instance.world
    for i, index in ipairs(instance.dynamic) do
        local definition, height = instance.definitions[index], transforms[7 * i - 5]
        height_sum, height_changes[index] = height_sum + height, height - definition.position[2]
        definition.position = { compat.unpack(transforms, 7 * i - 6, 7 * i - 4) }
        definition.rotation = { compat.unpack(transforms, 7 * i - 3, 7 * i) }
    end
    for index = 1, #scene.bodies do
        instance:add_object(index)
    end
    -- Jointed bodies do not collide, so their overlap is ignored.
    local joined = {}
    for _, joint in ipairs(scene.joints) do
        joined[instance.objects[joint.b]] = instance.objects[joint.a]
    end
    for _, index in ipairs(instance.dynamic) do
        for _, contact in ipairs(world:contact_test(instance.objects[index])) do
            if joined[contact.object_a] ~= contact.object_b and joined[contact.object_b] ~= contact.object_a then
                depth = math.max(depth, -contact.distance)
            end
        end
    end
    for _, index in ipairs(scene.stack_tops or {}) do
        standing_count = standing_count + (height_changes[index] > -0.5 and 1 or 0)
    end
    world:destroy()
    return height_sum / #instance.dynamic, depth, standing_count
end

return engine
