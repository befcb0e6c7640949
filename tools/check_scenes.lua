-- Loads the samples of the glTF physics extensions, and checks their counts and their behaviour when stepped.
-- Usage: make run FILE="tools/check_scenes.lua DIRECTORY"
-- The directory's README.md has a table with the columns File, Dynamic bodies, Kinematic bodies, Colliders (static),
-- Triggers and Joints.
local bullet3d = require "bullet3d"
local check_listed_files = require "tools.check_listed_files"

local directory = assert(..., "usage: check_scenes.lua DIRECTORY")

local function check_near(expected, actual, tolerance, label)
    assert(math.abs(actual - expected) <= tolerance, ("%s: expected %g, got %g"):format(label, expected, actual))
end

local function simulate(world, seconds, after_step)
    for _ = 1, seconds * 60 do
        world:step(1 / 60)
        if after_step then
            after_step()
        end
    end
end

local function count_contents(scene)
    local counts = { dynamic = 0, kinematic = 0, static = 0, trigger = 0 }
    local collider_count, static_count, trigger_count = 0, 0, 0
    for _, object in ipairs(scene.objects) do
        counts[object:get_type()] = counts[object:get_type()] + 1
        for _, shape in ipairs(object:get_shapes()) do
            if shape:is_trigger() then
                trigger_count = trigger_count + 1
            else
                collider_count, static_count = collider_count + 1, static_count + (object:is_static() and 1 or 0)
            end
        end
    end
    return {
        ["Dynamic bodies"] = counts.dynamic, ["Kinematic bodies"] = counts.kinematic, ["Triggers"] = trigger_count,
        ["Colliders (static)"] = ("%d (%d)"):format(collider_count, static_count), ["Joints"] = #scene.constraints,
    }
end

-- The expected values follow from the sizes, positions and parameters in each file.
local BEHAVIOURS = {}

BEHAVIOURS["Filtering.glb"] = function(world)
    simulate(world, 4)
    -- The ground's top is at 0.152 and the static cubes' at 2.704. The compound rests on its green part, 1.261 up.
    for id, height in pairs { DynamicBlue = 0.652, DynamicGreen = 3.204, ["DynamicGreen.001"] = 0.652,
        DynamicCompound = 3.204 - 1.261 } do
        check_near(height, world:get_object(id):get_position().y, 0.03, id)
    end
end

BEHAVIOURS["JointTypes.glb"] = function(world, scene)
    local function get_world_position(joint, body, get_frame, pivot_index)
        local position = joint:get_type_name() == "point_to_point" and select(pivot_index, joint:get_pivots())
            or get_frame(joint)
        return body:get_position() + bullet3d.vmath.rotate(body:get_rotation(), position)
    end
    -- The greatest distance between the frames of the joints that have linear freedom, by body A.
    local ranges = { ["Cube.007"] = 0.5, ["Cube.009"] = 0.25 * math.sqrt(3), ["Cube.020"] = 1.5 }
    local slider, slider_positions = world:get_object("Cube.007"):get_constraints()[1], {}
    simulate(world, 2)
    simulate(world, 60, function()
        for _, joint in ipairs(scene.constraints) do
            local a, b = joint:get_body_a(), joint:get_body_b()
            local distance = bullet3d.vmath.length(get_world_position(joint, a, joint.get_frame_a, 1)
                - get_world_position(joint, b, joint.get_frame_b, 2))
            check_near(0, distance, (ranges[a:get_id()] or 0) + 0.05, "the frames on " .. a:get_id())
        end
        slider_positions[#slider_positions + 1] = slider:get_slider_position()
    end)
    table.sort(slider_positions)
    check_near(1, slider_positions[#slider_positions] - slider_positions[1], 0.02, "the slider's travel")
    check_near(2.3, world:get_object("Cube.011"):get_position().y, 0.005, "the fixed joint")
    check_near(-1.57, world:get_object("Cube.017"):get_angular_velocity().z, 0.01, "the velocity drive")
    -- A spring of 10 N/m with its rest position at 1.2 m carries 10 N, so the frames settle 0.2 m apart.
    check_near(3.47 + 0.2, world:get_object("Cube.019"):get_position().y, 0.05, "the position drive")
end

BEHAVIOURS["Materials_Friction.glb"] = function(world)
    simulate(world, 1.5)
    local soap, honey = world:get_object("Soap2.001"), world:get_object("HoneyCombWalls")
    assert(soap:get_linear_velocity().z > honey:get_linear_velocity().z + 0.5, "the soap must slide faster")
end

BEHAVIOURS["RigidBodies_CollisionFilter_03.gltf"] = function(world, scene)
    simulate(world, 3)
    -- Only one cube of each body collides with the ground: the lower of the first, and the upper of the second.
    check_near(1.5, scene.objects[1]:get_position().y, 0.02, "the upright body")
    check_near(-0.5, scene.objects[2]:get_position().y, 0.02, "the inverted body")
end

BEHAVIOURS["RigidBodies_Materials_01.gltf"] = function(world, scene)
    local heights = { 0, 0 }
    simulate(world, 1)
    simulate(world, 1, function()
        for i = 1, 2 do
            heights[i] = math.max(heights[i], scene.objects[i]:get_position().y - 1)
        end
    end)
    check_near(0, heights[1], 0.02, "the bounce with the minimum restitution")
    check_near(4 * 0.5 ^ 2, heights[2], 0.1, "the bounce with the maximum restitution")
end

BEHAVIOURS["RigidBodies_MotionProperties_03.gltf"] = function(world, scene)
    simulate(world, 2)
    check_near(0, bullet3d.vmath.length(scene.objects[1]:get_position() - bullet3d.vmath.vector3(2, 0, 0)), 1e-5,
        "the distance from (2, 0, 0)")
end

BEHAVIOURS["ShapeTypes.glb"] = function(world, scene)
    local ground, landed = world:get_object("StaticMesh"), {}
    simulate(world, 2, function()
        for _, contact in ipairs(ground:get_contacts()) do
            landed[contact.other_object] = true
        end
    end)
    for _, object in ipairs(scene.objects) do
        assert(object == ground or landed[object], object:get_id() .. " must land on the static mesh")
    end
end

BEHAVIOURS["Triggers.glb"] = function(world)
    local entered = {}
    simulate(world, 2, function()
        for _, event in ipairs(world:get_events()) do
            if event.type == "trigger_begin" and event.visitor_shape:get_collision_object():get_id() == "Cube" then
                entered[event.trigger_shape:get_collision_object():get_id()] = true
            end
        end
    end)
    assert(entered.ChildA and entered.ChildB and entered.Standalone, "the cube must enter all three triggers")
    check_near(0.34 * 0.168 / 2, world:get_object("Cube"):compute_aabb().lower.y, 0.01, "the cube on the floor")
end

local function check_row(row)
    local name, world = row.File:gsub("`", ""), bullet3d.world.create()
    local scene = assert(bullet3d.scene.load(world, directory .. "/" .. name))
    for column, actual in pairs(count_contents(scene)) do
        assert(tostring(actual) == row[column], ("%s: expected %s, got %s"):format(column, row[column], actual))
    end
    assert(BEHAVIOURS[name], "no behaviour check")(world, scene)
end

check_listed_files(directory .. "/README.md", check_row)
