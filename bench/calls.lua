-- Prints the CPU time of single calls and batches on the running Lua: make run LTO=1 LUA=luajit FILE=bench/calls.lua
-- Each case has a loop of its own, so that LuaJIT compiles it as it would a game's.
local bullet3d = require "bullet3d"

local BODY_COUNT = 1000

local world = bullet3d.world.create()
world:create_object { type = "static", shape = { type = "plane" } }
local bodies, rays = {}, {}
for i = 0, BODY_COUNT - 1 do
    local x, y, z = i % 10 * 1.5, math.floor(i / 100) + 0.5, math.floor(i / 10) % 10 * 1.5
    bodies[i + 1] = world:create_object { position = { x, y, z }, shape = { type = "box" } }
    bodies[i + 1]:set_activation_state(bullet3d.collision_object.DISABLE_DEACTIVATION)
    table.move({ x, 20 + y, z, 0, -40, 0 }, 1, 6, #rays + 1, rays)
end
world:step(1)

local LOOP_TEMPLATE = [[
    local vmath, world, bodies, rays = ...
    local body, box, out, sum = bodies[1], { type = "box" }, {}, 0
    local shape, v, q, down = body:get_shape(1), vmath.vector3(0, 0.5, 0), vmath.quat(), vmath.vector3(0, -40, 0)
    return function(count) for i = 1, count do %s end end
]]

-- Returns the CPU seconds per execution of `statement`: the minimum over five batches of at least 10 ms each.
local function measure_statement(statement)
    local run_loop = assert(load(LOOP_TEMPLATE:format(statement)))(bullet3d.vmath, world, bodies, rays)
    local count, minimum, batch_count = 1, math.huge, 0
    while batch_count < 5 do
        local start = os.clock()
        run_loop(count)
        local seconds = os.clock() - start
        if seconds < 0.01 then
            count = count * 2
        else
            minimum, batch_count = math.min(minimum, seconds / count), batch_count + 1
        end
    end
    return minimum
end

local STEP, READ_TRANSFORMS = "world:step(1 / 60)", "world:get_transforms(bodies, out)"

local times = {}
print "| Statement | ns |\n| --- | --- |"
for _, statement in ipairs {
    STEP, READ_TRANSFORMS, "world:cast_rays(rays, nil, out)", "sum = sum + body:get_mass()", "body:get_position()",
    "body:get_position(v)", "body:get_world_transform(v, q)", "sum = sum + body:get_position(v).y",
    "sum = sum + v.x + v.y + v.z", "v.x = 0", "out[1] = v + v", "out[1] = vmath.vector3(i, 0, 0)",
    "body:set_linear_velocity(v)", "body:set_linear_velocity { 0, 1, 0 }", "shape:get_filter()",
    "world:cast_ray_closest({ 3, 20, 3 }, down)", "world:create_object { shape = box }:destroy()",
} do
    times[statement] = measure_statement(statement)
    print(("| `%s` | %.1f |"):format(statement, times[statement] * 1e9))
end

local fraction = times[READ_TRANSFORMS] / times[STEP]
print(("\nReading %d transforms takes %.1f%% of their step, and the limit is 10%%."):format(BODY_COUNT, 100 * fraction))
os.exit(fraction < 0.1)
