local subprocess = require "spec.safety.subprocess"

describe("input past a limit", function()
    it("is rejected in bounded time and memory, while the limit itself is accepted", function()
        assert.matches("^rejected %d%d%d+ values", subprocess.run("spec/safety/limit_checks.lua", {
            seconds = 10, megabytes = 150,
        }))
    end)
end)

describe("input within the limits", function()
    it("gives finite results in any combination", function()
        assert.equal("survived 1100 scenes\n", subprocess.run("spec/safety/extreme_values.lua 1 1100"))
    end)

    it("does not hang when a soft body and an attached body diverge", function()
        assert.equal("survived 1 scenes\n", subprocess.run("spec/safety/extreme_values.lua 6555", { seconds = 5 }))
    end)

    local names = {}
    for name in pairs(require "spec.safety.stress_scenes") do
        names[#names + 1] = name
    end
    table.sort(names)
    for _, name in ipairs(names) do
        it("neither hangs nor exhausts memory with " .. name:gsub("_", " "), function()
            assert.equal("survived\n", subprocess.run("spec/safety/stress_scenes.lua " .. name, { seconds = 20 }))
        end)
    end
end)

describe("the memory of the process", function()
    it("stays constant while entities of every kind are created, edited and destroyed", function()
        assert.matches("^survived 20000 frames", subprocess.run("spec/safety/soak.lua frames 20000"))
    end)

    it("stays under 200 MB while worlds are dropped without being destroyed", function()
        assert.matches("^survived 10000 worlds", subprocess.run("spec/safety/soak.lua worlds 10000"))
    end)
end)
