-- A scene with every kind of entity, for host.c. Returns its final state as text.
local bullet3d = require "bullet3d"
local calls = require "spec.safety.calls"
local steps = select(2, ...)

local ZERO, IDENTITY = { 0, 0, 0 }, { 0, 0, 0, 1 }

local scene = calls.create_scene()
local world = scene.world
local kinds = { "box", "sphere", "cylinder", "capsule", "cone" }
local previous
for i = 1, math.floor(steps / 4) do
    local position = { i % 3 * 0.4, 3 + i * 0.7, 0 }
    local body = world:create_object { position = position, shape = { type = kinds[i % #kinds + 1] } }
    if i % 4 == 0 then
        bullet3d.constraint["create_" .. calls.JOINT_TYPES[i / 4 % 8 + 1]](body, previous, {
            pivot_a = ZERO, pivot_b = ZERO, anchor = position, axis1 = { 0, 1, 0 }, axis2 = { 1, 0, 0 },
            frame_a_position = ZERO, frame_a_rotation = IDENTITY, frame_b_position = ZERO, frame_b_rotation = IDENTITY,
        })
    end
    previous = body
end
local mover = world:create_mover { position = { -6, 0, 0 } }
world:create_soft_body { geometry = scene.mesh, position = { 9, 1, 0 } }
for _ = 1, steps do
    mover:move { 0.05, -0.1, 0 }
    world:step(1 / 60)
end

local lines = { bullet3d.geometry.count(), #world:cast_ray({ 0, 50, 0 }, { 0, -60, 0 }) }
for _, number in ipairs(world:get_transforms(world:get_collision_objects())) do
    lines[#lines + 1] = ("%a"):format(number)
end
return table.concat(lines, "\n")
