-- A ragdoll of ten parts, on cone-twists and hinges with limits, is pushed and collapses.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"
local constraint, vmath = bullet3d.constraint, bullet3d.vmath

local world = bullet3d.world.create()
world:create_object { type = "static", shape = { type = "plane" } }

local function create_part(x, y, radius, length)
    return world:create_object {
        position = { x, y, 0 }, density = 1000, angular_damping = 0.5, rolling_resistance = 0.1,
        shape = { type = "capsule", radius = radius, total_height = length },
    }
end

-- The parts start unrotated, so a joint's local position is `anchor` minus the part's position.
local joints = {}
local function create_joint(create, a, b, x, y, rotation)
    local anchor = vmath.vector3(x, y, 0)
    joints[#joints + 1] = create(a, b, {
        frame_a_position = anchor - a:get_position(), frame_a_rotation = rotation,
        frame_b_position = anchor - b:get_position(), frame_b_rotation = rotation,
    })
    return joints[#joints]
end
local function create_cone_twist(a, b, x, y, swing)
    create_joint(constraint.create_cone_twist, a, b, x, y, vmath.quat_rotation_z(math.pi / 2))
        :set_cone_twist_limits(swing, swing, 0.4)
end
local function create_hinge(a, b, x, y, lower, upper)
    create_joint(constraint.create_hinge, a, b, x, y, vmath.quat_rotation_y(math.pi / 2)):set_hinge_limits(lower, upper)
end

local torso, head = create_part(0, 1.2, 0.16, 0.6), create_part(0, 1.65, 0.11, 0.26)
create_cone_twist(head, torso, 0, 1.5, 0.6)
for side = -1, 1, 2 do
    local arm, leg = 0.23 * side, 0.1 * side
    local upper_arm, thigh = create_part(arm, 1.3, 0.05, 0.3), create_part(leg, 0.675, 0.07, 0.45)
    create_cone_twist(upper_arm, torso, arm, 1.45, 1.5)
    create_hinge(create_part(arm, 1, 0.045, 0.3), upper_arm, arm, 1.15, -2.4, 0)
    create_cone_twist(thigh, torso, leg, 0.9, 1)
    create_hinge(create_part(leg, 0.225, 0.06, 0.45), thigh, leg, 0.45, 0, 2.4)
end

torso:apply_central_impulse { 10, 0, -60 }
for tick = 0, 6 do
    print(("%.1f s: the head is %.2f m up"):format(tick / 2, head:get_position().y))
    world:step(0.5)
end

local function get_world_point(body, position)
    return body:get_position() + vmath.rotate(body:get_rotation(), position)
end
local max_separation = 0
for _, joint in ipairs(joints) do
    local offset = get_world_point(joint:get_body_a(), (joint:get_frame_a()))
        - get_world_point(joint:get_body_b(), (joint:get_frame_b()))
    max_separation = math.max(max_separation, vmath.length(offset))
end
print(("the largest separation in its %d joints is %.1f mm"):format(#joints, max_separation * 1000))
