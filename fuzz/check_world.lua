-- Returns the function that the fuzzers call with a serialized world. Whatever loads must step, answer queries, roll
-- back, serialize and be destroyed.
local bullet3d = require "bullet3d"
local sample_scene = require "spec.state.sample_scene"

local function use_world(world)
    local objects, state = world:get_collision_objects(), world:save_state()
    world:get_events()
    world:step(1 / 60)
    world:cast_ray({ -40, 0.5, 0 }, { 80, 0, 0 })
    for index, object in ipairs(objects) do
        object:get_contacts()
        local mover = object:get_mover()
        if mover then
            mover:move { 0.1, -0.1, 0 }
        elseif index % 2 == 0 then
            object:destroy()
        end
    end
    world:step(1 / 60)
    world:restore_state(state)
    world:get_state_hash()
    world:serialize { encode = sample_scene.encode }
end

-- Returns whether the world loaded. An error such as a position out of range is acceptable; a crash is not.
return function(bytes)
    local world, message = bullet3d.world.deserialize(bytes, { decode = sample_scene.decode })
    if not world then
        assert(type(message) == "string")
        return false
    end
    pcall(use_world, world)
    world:destroy()
    return true
end
