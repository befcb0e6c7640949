-- Run by host.c, which passes a function that makes allocations fail after a given count. Each call fails at each of
-- its allocations in turn, and must then have changed nothing.
local fail_after = ...
local bullet3d = require "bullet3d"
local calls = require "spec.safety.calls"
local finite = require "spec.safety.finite"

local function describe_scene(scene)
    local lines = { tostring(scene.world:get_object("new")), tostring(scene.world:get_object("debris")) }
    for _, object in ipairs(scene.world:get_collision_objects()) do
        lines[#lines + 1] = ("%s %s %d"):format(object, object:get_mass(), #object:get_constraints())
        for _, shape in ipairs(object:get_shapes()) do
            lines[#lines + 1] = ("%s %s"):format(shape, shape:get_user_data())
        end
    end
    lines[#lines + 1] = #scene.world:get_soft_bodies()
    -- A mesh caches its hull on first use, so create it here to make the geometry count independent of the call.
    scene.mesh:hull_of()
    collectgarbage()
    return (table.concat(lines, "\n"):gsub("0x%x+", "")) .. "\n" .. bullet3d.geometry.count()
end

-- Describing a scene creates its handles, so the scene under test is described only after the call.
local function describe_fresh_scene()
    local scene = calls.create_scene()
    local description = describe_scene(scene)
    scene.world:destroy()
    scene.mesh:release()
    return description
end

local initial_description = describe_fresh_scene()
local failure_count = 0

-- Whether the call made more than `allowed_count` allocations.
local function run_with_failure(call, allocator, allowed_count)
    local scene = calls.create_scene()
    fail_after(allowed_count, allocator)
    local succeeded, message = pcall(call.run, scene)
    local failed = fail_after()
    if not succeeded then
        local label = ("%s, with %s failing after %d: "):format(call.name, allocator, allowed_count)
        assert(failed and message:find("not enough memory"), label .. message)
        assert(call.is_non_atomic or describe_scene(scene) == initial_description, label .. "the scene has changed")
        if scene.check_unchanged then
            scene.check_unchanged()
        end
    end
    scene.world:step(1 / 60)
    finite.assert_world(scene.world)
    scene.world:destroy()
    scene.mesh:release()
    return failed
end

for _, allocator in ipairs { "lua", "native", "native once" } do
    local previous_count = failure_count
    for _, call in ipairs(calls) do
        local allowed_count = 0
        while run_with_failure(call, allocator, allowed_count) do
            allowed_count, failure_count = allowed_count + 1, failure_count + 1
        end
    end
    assert(failure_count > previous_count, "no allocation failed for " .. allocator)
end
collectgarbage()
assert(bullet3d.geometry.count() == 0, "geometry has leaked")
return ("survived %d failed allocations"):format(failure_count)
