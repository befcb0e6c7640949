local bullet3d = require "bullet3d"
local parallel_scene = require "spec.world.parallel_scene"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local system = require "spec.support.system"

-- More than one period of the trials of a single thread.
local STEP_COUNT = 50

local function count_threads()
    return tonumber(system.read_file("/proc/self/status"):match("Threads:%s*(%d+)"))
end

describe("worker_count", function()
    it("is 1 by default, and is set by an option or a call", function()
        assert.equal(1, bullet3d.world.create():get_worker_count())
        local world = support.close_after_test(bullet3d.world.create { worker_count = 7 })
        assert.equal(7, world:get_worker_count())
        world:set_worker_count(64)
        assert.equal(64, world:get_worker_count())
        local copy = support.close_after_test(bullet3d.world.deserialize(world:serialize(), { worker_count = 3 }))
        assert.equal(3, copy:get_worker_count())
    end)

    it("takes the CPUs of the process for \"auto\"", function()
        local world = support.close_after_test(bullet3d.world.create { worker_count = "auto" })
        local cpu_count = tonumber((system.run_command("env -u OMP_NUM_THREADS nproc")))
        assert.equal(math.min(cpu_count, 64), world:get_worker_count())
    end)

    it("rejects other values, and keeps the count", function()
        local world = support.close_after_test(bullet3d.world.create { worker_count = 2 })
        for _, value in ipairs { 0, 65, 1.5, "all", true } do
            support.assert_raises("worker_count", world.set_worker_count, world, value)
            support.assert_raises("worker_count", bullet3d.world.create, { worker_count = value })
        end
        assert.equal(2, world:get_worker_count())
    end)

    it("changes no result, event or hit", function()
        local function run(worker_count, after_step)
            local world = support.close_after_test(parallel_scene.create_world(worker_count))
            return parallel_scene.run(world, STEP_COUNT, after_step and function(step) after_step(world, step) end)
        end
        local expected = run(1)
        assert.truthy(expected:find("contact_begin") and expected:find("trigger_begin"))
        assert.is_true(expected == run(2))
        assert.is_true(expected == run(7))
        assert.is_true(expected == run(1, function(world, step) world:set_worker_count(step % 3 + 1) end))
    end)

    it("joins its threads when the world is destroyed", function()
        collectgarbage()
        local initial_count = count_threads()
        local world = bullet3d.world.create { worker_count = "auto" }
        assert.equal(initial_count + world:get_worker_count() - 1, count_threads())
        world:destroy()
        -- The kernel removes a thread from the count shortly after it is joined.
        system.run_command("sleep 0.05")
        assert.equal(initial_count, count_threads())
    end)
end)

describe("get_statistics", function()
    it("counts objects, awake bodies, contacts and islands", function()
        local world = bullet3d.world.create()
        local empty = world:get_statistics()
        scenes.create_floor(world)
        scenes.create_box(world)
        scenes.create_box(world, { position = { 0, 1.5, 0 } })
        scenes.create_box(world, { position = { 5, 0.5, 0 } })
        scenes.create_box(world, { enabled = false })
        support.step_world(world)
        local statistics = world:get_statistics()
        assert.same({ 4, 3, 3, 2 },
            { statistics.object_count, statistics.awake_count, statistics.contact_count, statistics.island_count })
        assert.is_true(statistics.memory_bytes > empty.memory_bytes)
        support.simulate(world, 4)
        statistics = world:get_statistics()
        assert.same({ 0, 3, 0 }, { statistics.awake_count, statistics.contact_count, statistics.island_count })
    end)

    it("has the times of the last step alone", function()
        local world = bullet3d.world.create()
        scenes.create_box(world)
        support.step_world(world)
        local times = world:get_statistics().times
        assert.is_true(times.total > 0)
        support.assert_near(times.total, times.broad_phase + times.narrow_phase + times.solver + times.events
            + times.continuous + times.integration, 1e-12)
        world:step(0)
        assert.equal(0, world:get_statistics().times.total)
    end)
end)
