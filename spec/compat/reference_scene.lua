-- A scene whose output must be identical on every Lua version. It prints the state hash after 120 steps.
--
--   lua spec/compat/reference_scene.lua save PATH   builds it, and serializes it to PATH after 60 steps
--   lua spec/compat/reference_scene.lua load PATH   continues from PATH
local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local system = require "spec.support.system"

local mode, path = ...

local SHAPE_TYPES = { "box", "sphere", "capsule", "cylinder", "cone" }
local MASK = compat.to_int64 "8000000000000001"
local USER_DATA = { 3, -2 ^ 53, 0.1, "text\0", true }

local function create_world()
    local world, random, previous = bullet3d.world.create(), support.random(11), nil
    scenes.create_floor(world)
    for i = 1, 60 do
        local body = world:create_object {
            id = "body " .. i, user_data = USER_DATA[i], filter = { mask_bits = MASK },
            position = { random:number(-2, 2), 0.4 * i, random:number(-2, 2) }, rotation = random:rotation(),
            angular_velocity = random:vector(), shape = { type = random:pick(SHAPE_TYPES) },
        }
        if i % 10 == 0 then
            bullet3d.constraint.create_point_to_point(body, previous, { pivot_a = { 0, 1, 0 }, pivot_b = { 0, -1, 0 } })
        end
        previous = body
    end
    return world
end

local world
if mode == "save" then
    world = create_world()
    support.step_world(world, 60)
    system.write_file(path, world:serialize())
else
    world = assert(bullet3d.world.deserialize(system.read_file(path)))
end
for i, expected in ipairs(USER_DATA) do
    local body = world:get_object("body " .. i)
    assert(body:get_user_data() == expected and body:get_collision_filter_mask() == MASK)
end
support.step_world(world, 60)
print(world:get_state_hash())
