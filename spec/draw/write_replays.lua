-- Writes the pages and stills that replay.test.js opens. Usage: lua spec/draw/write_replays.lua OUTPUT_DIRECTORY
local bullet3d = require "bullet3d"
local draw = require "bullet3d.draw"
local scenes = require "spec.draw.scenes"
local system = require "spec.support.system"

local output_directory = assert(arg[1], "missing OUTPUT_DIRECTORY")

local RED, BLUE = { 1, 0, 0 }, { 0, 0, 1 }
local MARKUP = '</script><!-- <img src=x onerror="document.title=1"> ]]> &amp; \u{2028} /*{script}*/ %1'

local function save_replay(name, recorder)
    assert(recorder:save(("%s/%s.html"):format(output_directory, name)))
end

local function save_still(name, world, options)
    system.write_file(("%s/%s.svg"):format(output_directory, name), draw.svg(world, options))
end

local function create_front_view()
    return { azimuth = 0, elevation = 0, bounds = { lower = { -4, -2, -1 }, upper = { 4, 2, 1 } } }
end

-- The world is not stepped, so only the edits change it.
local function write_edits()
    local world = bullet3d.world.create()
    local sphere = world:create_object {
        id = "sphere", position = { -2, 0, 0 }, shape = { type = "sphere" }, custom_color = RED, mass = 2.5,
        linear_velocity = { 1.5, -20, 0 },
    }
    local box = world:create_object { position = { 2, 0, 0 }, shape = { type = "box" }, custom_color = BLUE }
    world:create_object { id = "sensor", type = "trigger", position = { 0, -1.5, 0 }, shape = { type = "box" } }
    local recorder = draw.recorder(world, create_front_view())
    for frame = 1, 60 do
        if frame == 10 then
            recorder:add_line({ -3, 1.5, 0 }, { -1, 1.5, 0 }, { 0, 1, 0 })
            recorder:add_text({ 2, 1.5, 0 }, MARKUP:sub(1, 9))
        elseif frame == 20 then
            sphere:get_shape(1):set_shape { type = "sphere", diameter = 2 }
            sphere:set_mass(4)
            sphere:set_linear_velocity { 0, 0.003, -0.004 }
        elseif frame == 40 then
            box:destroy()
            sphere:set_position { 2, 0, 0 }
        end
        recorder:capture()
    end
    save_replay("edits", recorder)
end

-- A sphere at 1.5 along the body's X axis shows its rotation. Each frame has a different largest quaternion component.
local function write_rotations()
    local world = bullet3d.world.create()
    local body = world:create_object {
        shapes = { { type = "sphere", radius = 0.2, position = { 1.5, 0, 0 }, custom_color = RED } },
    }
    local recorder = draw.recorder(world, create_front_view())
    local root3 = math.sqrt(3)
    for _, rotation in ipairs { { root3, 1, 0, 0 }, { 1, -root3, 0, 0 }, { 0, 0, root3, 1 }, { 0, 0, 1, -root3 } } do
        body:set_rotation(rotation)
        recorder:capture()
    end
    save_replay("rotations", recorder)
end

local function write_layers()
    local world = bullet3d.world.create()
    local function create_box(position, dimensions)
        return world:create_object { position = position, shape = { type = "box", dimensions = dimensions } }
    end
    local function make_frame(position)
        return { frame_a_position = position, frame_a_rotation = { 0, 0, 0, 1 } }
    end
    world:create_object { type = "static", shape = { type = "plane" } }
    create_box({ -2, 0.5, 0 }, { 1, 1, 1 })
    create_box({ -2, 1.3, 0 }, { 0.6, 0.6, 0.6 })
    world:create_object {
        position = { -1, 0.4, 1 }, linear_velocity = { 3, 0, 0 }, shape = { type = "sphere", radius = 0.4 },
    }
    local constraint = bullet3d.constraint
    constraint.create_hinge(create_box({ 0, 2, 0 }, { 1, 0.1, 0.6 }), nil, make_frame { -0.6, 0, 0 })
        :set_hinge_limits(-0.6, 1.2)
    constraint.create_cone_twist(create_box({ 2, 2, 0 }, { 1, 0.15, 0.15 }), nil, make_frame { -0.6, 0, 0 })
        :set_cone_twist_limits(0.8, 0.4, 0.5)
    constraint.create_slider(create_box({ 2, 0.8, 0 }, { 0.4, 0.4, 0.4 }), nil, make_frame { 0, 0, 0 })
        :set_slider_limits(-0.8, 0.5, 0, 0)
    local options = {
        title = "Debug layers", elevation = 0.3, azimuth = 0.35,
        constraints = true, contacts = true, aabbs = true, centers_of_mass = true, velocities = true,
    }
    local recorder = draw.recorder(world, options)
    for _ = 1, 20 do
        world:step(1 / 60)
        recorder:capture()
    end
    save_replay("layers", recorder)
    save_still("layers", world, options)
end

local function write_shape_types(name)
    local world = scenes["create_" .. name .. "_world"]()
    world:create_object { id = MARKUP, type = "static", shapes = { { type = "capsule" } }, position = { 0, 4, 0 } }
    local options = { title = MARKUP, labels = true }
    save_replay(name, draw.recorder(world, options))
    save_still(name, world, options)
end

write_edits()
write_rotations()
write_layers()
write_shape_types "spatial"
write_shape_types "planar"
system.write_file(output_directory .. "/markup.txt", MARKUP)
