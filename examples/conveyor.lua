-- A conveyor carries parcels through a scanner and drops them in a bin. The scanner and the bin are triggers.
pcall(dofile, (arg[0]:gsub("[^/]*$", "checkout.lua", 1))) -- not needed once the rock is installed
local bullet3d = require "bullet3d"

local world = bullet3d.world.create()
world:create_object {
    type = "static", position = { 3, 1.9, 0 },
    shape = { type = "box", dimensions = { 8, 0.2, 1 }, tangent_speed = 2, trigger_events = false },
}
world:create_object { id = "scanner", type = "trigger", position = { 5, 2.5, 0 }, shape = { type = "box" } }
world:create_object {
    id = "bin", type = "trigger", position = { 8, 0, 0 }, shape = { type = "box", dimensions = { 3, 1, 2 } },
}
for i = 1, 3 do
    world:create_object {
        id = "parcel " .. i, position = { 3 - i, 2.2, 0 }, shape = { type = "box", dimensions = { 0.4, 0.4, 0.4 } },
    }
end

for frame = 1, 360 do
    world:step(1 / 60)
    for _, event in ipairs(world:get_events()) do
        if event.type == "trigger_begin" then
            local trigger_id = event.trigger_shape:get_collision_object():get_id()
            local parcel = event.visitor_shape:get_collision_object()
            print(("%.1f s: %s enters the %s, moving on at %.1f m/s"):format(
                frame / 60, parcel:get_id(), trigger_id, parcel:get_linear_velocity().x))
            if trigger_id == "bin" then
                parcel:destroy()
            end
        end
    end
end
