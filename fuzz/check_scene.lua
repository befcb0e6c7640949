-- The check of fuzz/load_scene.c: any input either loads and steps, or gives a message and leaves the world empty.
local bullet3d = require "bullet3d"

return function(bytes)
    local world = bullet3d.world.create()
    local scene, message = bullet3d.scene.load_bytes(world, bytes, "gltf")
    if scene then
        assert(#scene.objects == world:get_collision_object_count())
        world:step(1 / 60)
    else
        assert(world:get_collision_object_count() == 0 and not tostring(message):find "scene/[%w_]+%.lua:", message)
    end
    world:destroy()
    assert(bullet3d.geometry.count() == 0, "geometry has leaked")
end
