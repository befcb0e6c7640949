-- Checks that memory does not grow with time.
-- Usage: lua spec/safety/soak.lua frames|worlds count
local bullet3d = require "bullet3d"
local random = require "spec.support.random"(1)
local JOINT_TYPES = require "spec.safety.calls".JOINT_TYPES
local is_sanitized = require "spec.safety.subprocess".is_sanitized
local system = require "spec.support.system"

local KINDS = { "box", "sphere", "capsule", "cylinder", "cone" }
local ROPE = { type = "polyline", vertices = { 0, 0, 0, 1, 0, 0, 2, 0, 0 } }
local TARGET = { on_contact_begin = function() end, on_pre_solve = function() end }
local JOINT = {
    pivot_a = { 0, 0, 0 }, pivot_b = { 0, 1, 0 }, anchor = { 0, 1, 0 }, axis1 = { 0, 1, 0 }, axis2 = { 1, 0, 0 },
    frame_a_position = { 0, 0, 0 }, frame_a_rotation = { 0, 0, 0, 1 },
    frame_b_position = { 0, 1, 0 }, frame_b_rotation = { 0, 0, 0, 1 },
}

local function get_peak_megabytes()
    return is_sanitized and 0 or system.get_peak_resident_bytes() / 2 ^ 20
end

local function create_object(world, id)
    return world:create_object {
        id = id, position = { random:number(-3, 3), 1, random:number(-3, 3) }, user_data = {},
        contact_events = true, hit_events = true, pre_solve_callbacks = true, callback_target = TARGET,
        shapes = { { type = random:pick(KINDS) }, { type = "sphere", radius = 0.8, trigger = true } },
    }
end

local function attach_rope(world, object)
    local rope = world:create_soft_body { geometry = ROPE, position = { 0, 2, 0 } }
    rope:attach(1, object)
    return rope
end

-- The entity that an edit returns is destroyed when that edit next runs.
local EDITS = {
    attach_rope,
    function(_, a) a:add_shape { type = random:pick(KINDS), position = random:vector(), user_data = {} } end,
    function(_, a) a:get_shape(1):set_geometry { type = "sphere", radius = random:number(0.2, 0.6) } end,
    function(_, a) a:set_scale(random:number(0.5, 1.5)) end,
    function(_, a) a:set_enabled(not a:is_enabled()) end,
    function(_, a) a:set_type(random:pick { "static", "kinematic", "dynamic" }) end,
    function(_, a) return a:add_shape { type = "box", position = random:vector() }:detach() end,
    function(_, a, b) return a ~= b and bullet3d.constraint["create_" .. random:pick(JOINT_TYPES)](a, b, JOINT) end,
    function(_, a)
        local points = {}
        for i = 1, 12 do
            points[i] = random:direction()
        end
        a:get_shape(1):set_geometry { type = "hull", vertices = points }
    end,
    function(world)
        local mover = world:create_mover { position = random:vector(0, 3) }
        mover:move(random:vector())
        return mover
    end,
    function(world) world:cast_ray_async({ 0, 9, 0 }, { 0, -10, 0 }, function() end) end,
    function(world) world:overlap_shapes { type = "sphere", radius = 2 } end,
}

local function replace_entity(list, index, value)
    if list[index] and list[index]:is_valid() then
        list[index]:destroy()
    end
    list[index] = value
end

local soaks = {}

function soaks.frames(count)
    local world = bullet3d.world.create()
    local objects, created, baseline = {}, {}, nil
    world:create_object { type = "static", shape = { type = "plane" } }
    for frame = 1, count do
        replace_entity(objects, (frame - 1) % 12 + 1, create_object(world, "object" .. frame))
        local edit = random:integer(#EDITS)
        replace_entity(created, edit, EDITS[edit](world, random:pick(objects), random:pick(objects)))
        world:step(1 / 60)
        world:get_events()
        baseline = frame == math.floor(count / 5) and get_peak_megabytes() or baseline
    end
    local peak = get_peak_megabytes()
    assert(peak - baseline < 1, ("grew from %.1f MB to %.1f MB"):format(baseline, peak))
    return peak
end

function soaks.worlds(count)
    for _ = 1, count do
        local world = bullet3d.world.create()
        world:create_object { type = "static", shape = { type = "plane" } }
        for _ = 1, 4 do
            create_object(world)
        end
        attach_rope(world, create_object(world))
        world:step(1 / 60)
    end
    local peak = get_peak_megabytes()
    assert(peak < 200, ("took %.1f MB"):format(peak))
    return peak
end

print(("survived %d %s in %.1f MB"):format(arg[2], arg[1], soaks[arg[1]](tonumber(arg[2]))))
