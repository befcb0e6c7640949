-- Random calls of every function of a world and its contents. They and their parameter types come from the API
-- description, so a new function is called as soon as it is described, and a new type is an error until it has a
-- generator here.
local api = require "bullet3d.api"
local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"

local actions = {}

local MAX_OBJECT_COUNT = 40

-- Namespaces and functions that do not act on a world's state, or that the tests call themselves.
local EXCLUDED = {}
for name in ([[root geometry model scene vmath draw defold love world.create world.destroy world.step world.save_state
    world.restore_state world.serialize world.deserialize world.get_state_hash world.get_statistics
    world.set_worker_count world.get_worker_count world.export_bullet world.get_debug_lines]]):gmatch "%S+" do
    EXCLUDED[name] = true
end

-- Geometry

local TETRAHEDRON = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 }

local function make_convex_definition(game, kind)
    local random, planar = game.random, game.world:is_planar()
    kind = kind or random:pick(planar and { "circle", "rectangle", "capsule", "polygon" }
        or { "sphere", "box", "box", "capsule", "cylinder", "cone", "hull" })
    local size = random:number(0.3, 0.7)
    return ({
        circle = { type = "circle", radius = size },
        rectangle = { type = "rectangle", half_extents = { size, 0.4 }, orientation = size },
        polygon = { type = "polygon", vertices = { { 0, 0 }, { size, 0 }, { size, 1 }, { 0, size } } },
        sphere = { type = "sphere", radius = size },
        box = { type = "box", half_extents = random:vector(0.3, 0.7) },
        hull = { type = "hull", vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, size, size, size } },
    })[kind] or { type = kind, radius = size, height = 0.8 }
end

local function make_fluid(random)
    return {
        density = random:pick { 0.5, 3, 1000 }, linear_drag = random:number(0, 3), velocity = random:vector(-1, 1),
    }
end

local function make_entry(game, is_child)
    local random, entry = game.random, make_convex_definition(game)
    if random:chance(0.1) and not game.world:is_planar() then
        entry = { type = "mesh", vertices = TETRAHEDRON, indices = { 1, 3, 2, 1, 2, 4, 1, 4, 3, 2, 3, 4 },
            collider = random:pick { "hull", "mesh" }, materials = { "ice" }, triangle_materials = { 1, 1, 1, 1 } }
    end
    entry.position = is_child and random:vector(-1, 1) or nil
    entry.contact_events, entry.hit_events, entry.trigger = random:chance(0.6), random:chance(0.3), random:chance(0.08)
    entry.fluid = entry.trigger and make_fluid(random) or nil
    entry.contact_filter_callbacks, entry.pre_solve_callbacks = random:chance(0.1), random:chance(0.1)
    entry.callback_target = random:chance(0.3) and game.callbacks.target or nil
    entry.restitution = random:chance(0.2) and 0.6 or 0
    return entry
end

local function make_position(random)
    return { random:number(-4, 4), random:number(0.5, 3), random:number(-4, 4) }
end

local function make_object_definition(game)
    local random = game.random
    local definition = {
        type = random:pick { "dynamic", "dynamic", "dynamic", "dynamic", "static", "kinematic", "trigger" },
        position = make_position(random), mass = random:chance(0.3) and 4 or nil,
        id = random:chance(0.3) and "id" .. random:integer(12) or nil, user_data = random:pick { 1, 0.5, "text", true },
    }
    if random:chance(0.3) then
        definition.shape = make_entry(game)
    else
        definition.shapes = {}
        for i = 1, random:pick { 1, 1, 1, 2, 3, 8, 11 } do
            definition.shapes[i] = make_entry(game, true)
        end
    end
    return definition
end

local function make_soft_body_definition(game)
    local random = game.random
    local geometries = {
        { type = "polyline", vertices = { 0, 0, 0, 0.5, 0, 0, 1, 0.2, 0, 1.5, 0, 0 } },
        { type = "mesh", vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0 }, indices = { 1, 2, 3, 3, 2, 4 } },
        not game.world:is_planar() and { type = "tet_mesh", vertices = TETRAHEDRON, indices = { 1, 2, 3, 4 } } or nil,
    }
    return {
        geometry = random:pick(geometries), position = { random:number(-2, 2), random:number(0.2, 2), 0 },
        stiffness = random:pick { 1, 0.1 }, bending = random:pick { 0, 0.2, 20 }, self_collision = random:chance(0.3),
        pinned = { random:chance(0.3) and 1 or nil },
    }
end

-- Handles. Each finder lists those of a game that belong to one object, or that need none.

local FINDERS = {
    World = function(game) return { game.world } end,
    Object = function(_, object) return { object } end,
    Shape = function(_, object) return object:get_shapes() end,
    Constraint = function(_, object) return object:is_rigid_body() and object:get_constraints() or {} end,
    Mover = function(_, object) return { object:get_mover() } end,
    Vehicle = function(_, object) return { object:get_vehicle() } end,
    SoftBody = function(game) return game.world:get_soft_bodies() end,
    Chain = function(_, object)
        local count = object:get_shape_count()
        return { count > 0 and object:get_shape(count):get_chain() or nil }
    end,
}

-- The floor has no handle here, so that it stays. A disabled object is found by its id.
local function find_handle(game, type)
    local objects = game.world:get_collision_objects()
    objects[#objects + 1] = game.world:get_object("id" .. game.random:integer(12))
    local offset = game.random:integer(#objects)
    for i = 1, #objects do
        local object = objects[(offset + i) % #objects + 1]
        local handles = object:get_id() ~= "floor" and FINDERS[type](game, object) or {}
        if #handles > 0 then
            return game.random:pick(handles)
        end
    end
end

-- Arguments

local function make_rotation(game)
    return game.world:is_planar() and game.random:number(-3, 3) or game.random:rotation()
end

local function make_joint_parameters(game, extra)
    extra.collide_connected = game.random:chance(0.3)
    return extra
end

local function repeat_numbers(count, make_numbers)
    local numbers = {}
    for _ = 1, count do
        local more = make_numbers()
        table.move(more, 1, #more, #numbers + 1, numbers)
    end
    return numbers
end

-- By type, or by "name: type" where a parameter's type is not specific enough. Each takes the game, its random
-- generator and the call's first argument.
local GENERATORS = {
    number = function(_, random) return random:number(0.05, 1) end,
    integer = function(_, random) return random:integer(3) end,
    boolean = function(_, random) return random:chance(0.6) end,
    string = function(_, random) return "id" .. random:integer(12) end,
    any = function(game, random) return random:pick { game.callbacks.data, random:number(), "other", false } end,
    table = function(game) return game.callbacks.target end,
    Vector = function(_, random) return random:vector(-2, 2) end,
    Rotation = make_rotation,
    Color = function(_, random) return random:vector(0, 1) end,
    Mixing = function(_, random) return random:pick { "average", "mean", "multiply", "minimum", "maximum" } end,
    ObjectType = function(_, random) return random:pick { "dynamic", "dynamic", "static", "kinematic", "trigger" } end,
    Filter = function(_, random) return { category_bits = random:integer(3),
        mask_bits = random:pick { -1, -1, 1 } } end,
    QueryFilter = function(game) return { ignore = find_handle(game, "Object") } end,
    Bounds = function() return { lower = { -2, 0, -2 }, upper = { 2, 2, 2 } } end,
    Entry = function(game) return make_entry(game, game.random:chance(0.7)) end,
    Geometry = function(game) return make_convex_definition(game) end,
    ObjectDefinition = make_object_definition,
    SoftBodyDefinition = make_soft_body_definition,
    SurfaceMaterial = function(_, random) return { friction = random:number(), rolling_resistance = 0.1 } end,
    MoverData = function(_, random) return { push_limit = random:number(), clip_velocity = random:chance(0.5) } end,
    Fluid = function(_, random) return make_fluid(random) end,
    Explosion = function(_, random)
        return { position = make_position(random), radius = 2, falloff = 1, impulse_per_area = random:number(-1, 3) }
    end,
    MoverDefinition = function(_, random) return { position = make_position(random) } end,
    MoverSize = function(_, random) return { total_height = random:number(1, 2) } end,
    MoveOptions = function(_, random) return { drop_through = random:chance(0.2) } end,
    VehicleDefinition = function(game, random)
        local wheels = {}
        for i = 1, random:integer(2, 4) do
            wheels[i] = { position = { i % 2 * 2 - 1, -0.5, i > 2 and 1 or -1 }, suspension_length = 1.5,
                driven = i > 1, max_steer_angle = i > 2 and 0 or 0.5 }
        end
        return { chassis = find_handle(game, "Object"), wheels = wheels }
    end,
    VehicleInput = function(_, random)
        return { throttle = random:pick { 0, 1, -0.5 }, steer = random:number(-1, 1), handbrake = random:integer(0, 1) }
    end,
    CallbackTarget = function(game) return game.callbacks.target end,
    OnHits = function(game) return game.callbacks.cast end,
    OnSubstep = function(game) return game.callbacks.substep end,
    ChainDefinition = function() return { vertices = { { 2, 0 }, { 1, -0.2 }, { 0, 0 }, { -2, 0.3 } } } end,
    QueryShape = function(game, random)
        local definition = make_convex_definition(game)
        definition.position = make_position(random)
        return definition
    end,
    ShapeDefinition = function(game, _, shape)
        local definition = shape and shape:get_shape() or {}
        for _, kind in ipairs { "sphere", "box", "capsule", "cylinder", "cone", "hull", "circle", "rectangle" } do
            if definition.type == bullet3d.shape["SHAPE_TYPE_" .. kind:upper()] then
                return make_convex_definition(game, kind)
            end
        end
    end,
    PivotParams = function(game, random)
        return make_joint_parameters(game, { pivot_a = random:vector(-1, 1), pivot_b = random:vector(-1, 1) })
    end,
    FrameParams = function(game, random)
        return make_joint_parameters(game, {
            frame_a_position = random:vector(-1, 1), frame_a_rotation = make_rotation(game),
            frame_b_position = random:vector(-1, 1), frame_b_rotation = make_rotation(game),
        })
    end,
    AxisParams = function(game, random)
        return make_joint_parameters(game, { anchor = make_position(random), axis1 = { 0, 1, 0 }, axis2 = { 0, 0, 1 } })
    end,
    FixedParams = function(game, random) return make_joint_parameters(game, { anchor = make_position(random) }) end,
    DistanceParams = function(game, random)
        return make_joint_parameters(game, { anchor_a = make_position(random), anchor_b = make_position(random),
            min_length = random:chance(0.5) and 0 or nil, frequency = random:chance(0.5) and 2 or nil })
    end,
    GearParams = function(game, random)
        return make_joint_parameters(game, { axis_a = { 0, 0, 1 }, axis_b = random:vector(1, 2), ratio = 2 })
    end,
    PulleyParams = function(game, random)
        return make_joint_parameters(game, { anchor_a = make_position(random), anchor_b = make_position(random),
            ground_a = { -2, 6, 0 }, ground_b = { 2, 6, 0 }, ratio = random:number(0.5, 2) })
    end,
    Drive = function(game, random)
        return { target = random:chance(0.5) and make_rotation(game) or random:number(), max_force = 20 }
    end,
    ["Object[]"] = function(game) return { find_handle(game, "Object"), (find_handle(game, "Object")) } end,
    ["position: Vector"] = function(_, random) return make_position(random) end,
    ["scale: Vector"] = function(_, random) return random:number(0.7, 1.3) end,
    ["inertia: Vector"] = function(_, random) return random:vector(0.2, 1) end,
    ["linear_factor: Vector"] = function(_, random) return random:pick { { 1, 1, 1 }, { 1, 1, 0 } } end,
    ["angular_factor: Vector"] = function(_, random) return random:pick { { 1, 1, 1 }, { 0, 1, 0 } } end,
    ["gravity: Vector"] = function(_, random) return { random:number(-1, 1), -10, 0 } end,
    ["axis: integer"] = function(_, random) return random:integer(random:pick { 3, 6 }) end,
    ["state: integer"] = function(_, random) return random:integer(5) end,
    ["breaking_impulse: number"] = function(_, random) return random:number(0.01, 0.5) end,
    ["rays: number[]"] = function() return { 0, 9, 0, 1, -12, 0, 2, 9, 1, 0, -12, 0 } end,
    ["casts: number[]"] = function() return { 0, 9, 0, 1, -12, 0 } end,
    ["heights: number[]"] = function(_, random) return repeat_numbers(2,
        function() return random:vector(0, 0.3) end) end,
    ["positions: number[]"] = function(_, random) return repeat_numbers(4,
        function() return make_position(random) end) end,
    ["velocities: number[]"] = function(_, random) return repeat_numbers(4,
        function() return random:vector(-2, 2) end) end,
    ["transforms: number[]"] = function(_, random)
        return repeat_numbers(2, function() return table.move({ 0, 0, 0.6, 0.8 }, 1, 4, 4, make_position(random)) end)
    end,
}

for type in pairs(FINDERS) do
    GENERATORS[type] = function(game) return find_handle(game, type) end
end

-- Calls whose arguments depend on each other. Each returns them all.
local ARGUMENT_LISTS = {
    ["shape.detach"] = function(game) return find_handle(game, "Shape"), { user_data = "detached" } end,
    ["shape.set_heights"] = function(game, random)
        local floor = game.world:get_object("floor")
        return floor:get_shape(floor:get_shape_count()), random:integer(5), random:integer(5), 3,
            GENERATORS["heights: number[]"](game, random)
    end,
    ["world.cast_shapes"] = function(game) return game.world, make_convex_definition(game), { 0, 9, 0, 1, -12, 0 } end,
}

local function find_generator(parameter)
    local type = parameter.type:gsub("%?$", ""):match "^[^|]+"
    if type:find '^"' then
        local options = {}
        for option in parameter.type:gmatch '"(.-)"' do
            options[#options + 1] = option
        end
        return function(_, random) return random:pick(options) end
    end
    return GENERATORS[parameter.name .. ": " .. type] or GENERATORS[type]
end

local function create_action(namespace, entry)
    local path, generators = namespace.key .. "." .. entry.name, {}
    for i, parameter in ipairs(ARGUMENT_LISTS[path] and {} or entry.parameters) do
        if not parameter.name:find "^out" then
            generators[i] = find_generator(parameter)
                or error(("%s: add a generator for %s: %s"):format(path, parameter.name, parameter.type))
        end
    end
    local function generate_arguments(game, random)
        local arguments = {}
        for i, parameter in ipairs(entry.parameters) do
            local is_omitted = (parameter.optional or parameter.type:find "%?$") and random:chance(0.4)
            if generators[i] and not is_omitted then
                arguments[i] = generators[i](game, random, arguments[1])
            end
        end
        return compat.unpack(arguments, 1, #entry.parameters)
    end
    return { path = path, namespace = namespace.key, name = entry.name,
        generate_arguments = ARGUMENT_LISTS[path] or generate_arguments }
end

-- `actions.edits` has the functions that can change a world.
local getters, weighted_edits = {}, {}
actions.edits = {}
for _, namespace in ipairs(api.namespaces) do
    for _, entry in ipairs(EXCLUDED[namespace.key] and {} or namespace.entries) do
        if entry.kind == "function" and not EXCLUDED[namespace.key .. "." .. entry.name]
            and not entry.name:find "^get_native" then
            local action, prefix = create_action(namespace, entry), entry.name:match "^%l+"
            local is_getter = prefix == "get" or prefix == "is" or prefix == "has"
            table.insert(is_getter and getters or actions.edits, action)
            for _ = 1, is_getter and 0 or (prefix == "destroy" or prefix == "move" or prefix == "add") and 3 or 1 do
                weighted_edits[#weighted_edits + 1] = action
            end
        end
    end
end

local function create_object(game)
    game:call("world", "create_object", game.world, make_object_definition(game))
end

-- A call that raises an error, as on a constraint of another type, is tried again with other arguments.
function actions.call_action(game, action)
    for _ = 1, 4 do
        if game:call(action.namespace, action.name, action.generate_arguments(game, game.random)) then
            return
        end
    end
end

function actions.call_random_function(game)
    local random, count = game.random, game.world:get_collision_object_count()
    if count < MAX_OBJECT_COUNT / 4 then
        create_object(game)
    elseif count > MAX_OBJECT_COUNT then
        game:call("collision_object", "destroy", find_handle(game, "Object"))
    else
        actions.call_action(game, random:pick(random:chance(0.8) and weighted_edits or getters))
    end
end

-- A floor of several kinds of geometry, some objects, and whatever else each creator makes.
function actions.populate(game)
    local floor = game.world:create_object { id = "floor", type = "static", shapes = {}, contact_events = true }
    if game.world:is_planar() then
        floor:add_chain { vertices = { { 30, 3 }, { 5, 0 }, { 0, 0 }, { -5, 0 }, { -30, 3 } } }
    else
        floor:add_shape { type = "plane" }
        floor:add_shape { type = "heightfield", columns = 8, rows = 8, spacing = 1, position = { -4, 0, -4 },
            heights = repeat_numbers(16, function() return { 0.1, 0.3, 0.2, 0 } end), holes = { 3 } }
    end
    for _ = 1, MAX_OBJECT_COUNT / 3 do
        create_object(game)
    end
    game.world:create_object { type = "trigger", position = { 3, 0, 0 }, scale = 5, fluid = make_fluid(game.random),
        shape = make_convex_definition(game, game.world:is_planar() and "rectangle" or "box") }
    local door = game.world:create_object { position = { 0, 4, 0 }, shapes = { make_convex_definition(game) } }
    bullet3d.constraint.create_hinge(door, nil, { frame_a_position = { 1, 0, 0 }, frame_a_rotation = { 0, 0, 0, 1 } })
    for _, action in ipairs(actions.edits) do
        if action.name:find "^create_" or action.name:find "^add_" then
            actions.call_action(game, action)
        end
    end
end

return actions
