-- An active ragdoll: drives hold an arm out, raise it, and are overpowered by a heavy load.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"
local constraint, vmath = bullet3d.constraint, bullet3d.vmath

local world = bullet3d.world.create()

local function create_part(x, y, mass, dimensions)
    return world:create_object {
        position = { x, y, 0 }, mass = mass, angular_damping = 0.9, shape = { type = "box", dimensions = dimensions },
    }
end

local torso = create_part(0, 1.2, 40, { 0.4, 0.6, 0.2 })
local upper_arm, forearm = create_part(0.4, 1.4, 2, { 0.3, 0.1, 0.1 }), create_part(0.7, 1.4, 1.5, { 0.3, 0.08, 0.08 })
constraint.create_fixed(torso, nil)
local shoulder = constraint.create_cone_twist(upper_arm, torso, { anchor = { 0.25, 1.4, 0 }, axis = { 1, 0, 0 } })
local elbow = constraint.create_hinge(forearm, upper_arm, { anchor = { 0.55, 1.4, 0 }, axis = { 0, 0, 1 } })
shoulder:set_cone_twist_limits(1.4, 1.4, 0.5)
elbow:set_hinge_limits(0, 2.4)

local function set_pose(shoulder_angle, elbow_angle)
    shoulder:set_drive { target = vmath.quat_rotation_z(shoulder_angle), frequency = 15, max_force = 40 }
    elbow:set_drive { target = elbow_angle, frequency = 15, max_force = 30 }
end

local function simulate_and_report(label)
    world:step(8)
    print(("%s: the forearm is %.1f m up, and the shoulder applies %.0f N m"):format(label, forearm:get_position().y,
        vmath.length(shoulder:get_torque())))
end

set_pose(0, 0)
simulate_and_report("held out")
set_pose(1, 0.5)
simulate_and_report("raised")
forearm:set_mass(30)
simulate_and_report("loaded")
