-- Runs a finalizer that mutates the scene at each allocation of each call in turn. The call must return or raise one
-- of our errors.
local calls = require "spec.safety.calls"
local collector = require "spec.support.collector"

-- Compiling traces only adds allocations, each of which costs a full collection here.
if require("bullet3d.compat").is_luajit then
    require("jit").off()
end

local MUTATIONS = {
    function(scene) scene.world:destroy() end,
    function(scene) scene.object:destroy() end,
    function(scene) scene.shape:destroy() end,
    function(scene) scene.mesh:release() end,
    function(scene) scene.shape:set_geometry { type = "sphere" } end,
    function(scene) scene.world:step(1 / 60) end,
    function(scene)
        local state = scene.world:save_state()
        scene.object:destroy()
        scene.world:restore_state(state)
    end,
    function(scene) scene.world:create_object { id = "new", shapes = { { type = "box" }, { type = "box" } } } end,
    function(scene)
        scene.object:add_shape { type = "box" }
        scene.shapes = scene.object:get_shapes()
    end,
}

local countdown, interrupt

local function arm_finalizer()
    collector.create_finalizer(function()
        if not countdown then
            return
        end
        countdown = countdown - 1
        if countdown == 0 then
            countdown = nil
            pcall(interrupt)
        else
            arm_finalizer()
        end
    end)
end

-- Whether the call made at least `allocation` allocations.
local function run_interrupted(call, mutate, allocation)
    local scene, interrupted = calls.create_scene(), false
    interrupt = function()
        interrupted = true
        mutate(scene)
    end
    collector.collect_at_every_allocation()
    collectgarbage()
    countdown = allocation
    arm_finalizer()
    local succeeded, message = pcall(call.run, scene)
    countdown = nil
    collector.restore_defaults()
    collectgarbage()
    assert(succeeded or interrupted and message:find("bullet3d%."), call.name .. ": " .. tostring(message))
    for index, shape in ipairs(scene.shapes or {}) do
        assert(not shape:is_valid() or scene.object:get_shape(shape:get_index()) == shape, index)
    end
    if scene.world:is_valid() then
        scene.world:step(1 / 60)
    end
    return interrupted
end

local count = 0
for _, call in ipairs(calls) do
    local stride = call.finalizer_stride or 1
    for i, mutate in ipairs(MUTATIONS) do
        local allocation = 1 + math.floor((i - 1) * stride / #MUTATIONS)
        while run_interrupted(call, mutate, allocation) do
            allocation, count = allocation + stride, count + 1
        end
    end
end
interrupt = nil
collectgarbage()
collectgarbage()
assert(require "bullet3d".geometry.count() == 0, "geometry has leaked")
print(("survived %d interruptions"):format(count))
