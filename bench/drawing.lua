-- Prints the CPU time of the debug views at two scene sizes: `make run FILE=bench/drawing.lua LTO=1`.
local bullet3d = require "bullet3d"
local draw = require "bullet3d.draw"

local FRAME_COUNT = 30

-- Static boxes, and bodies that fall beside them and never collide.
local function create_world(static_count, moving_count)
    local world = bullet3d.world.create()
    for i = 1, static_count + moving_count do
        world:create_object {
            type = i <= static_count and "static" or "dynamic",
            position = { i % 100 * 2, 0, math.floor(i / 100) * 2 },
            shape = { type = i % 2 == 0 and "box" or "capsule" },
        }
    end
    return world
end

local function measure_milliseconds(action)
    local start = os.clock()
    action()
    return (os.clock() - start) * 1000
end

print "| Static | Moving | First frame, ms | Capture, ms | Page, ms | Debug lines, ms | SVG, ms |"
print "| --- | --- | --- | --- | --- | --- | --- |"
for _, counts in ipairs { { 200, 10 }, { 2000, 10 }, { 0, 100 }, { 0, 1000 } } do
    local world, capture_time, recorder = create_world(counts[1], counts[2]), 0, nil
    local first_frame_time = measure_milliseconds(function() recorder = draw.recorder(world) end)
    for _ = 1, FRAME_COUNT do
        world:step(1 / 60)
        capture_time = capture_time + measure_milliseconds(function() recorder:capture() end) / FRAME_COUNT
    end
    local lines = world:get_debug_lines()
    print(("| %d | %d | %.1f | %.3f | %.1f | %.2f | %.0f |"):format(counts[1], counts[2], first_frame_time,
        capture_time,
        measure_milliseconds(function() recorder:html() end),
        measure_milliseconds(function() world:get_debug_lines(lines) end),
        measure_milliseconds(function() draw.svg(world) end)))
end
