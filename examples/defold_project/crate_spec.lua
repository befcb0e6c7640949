-- Tests the project's scripts with no engine: `busted crate_spec.lua`, from this directory or any other.
local defold = require "bullet3d.defold"

local ROOT = debug.getinfo(1, "S").source:match("^@(.*)[/\\]") or "."

describe("a dropped crate", function()
    local game, go, titles

    local function drop_crate()
        game:input("drop", { pressed = true })
        return game:get_self("/dropper").last_crate
    end

    local function simulate_seconds(seconds)
        for _ = 1, seconds * 60 do
            game:update(1 / 60)
        end
    end

    before_each(function()
        game, titles = defold.create { root = ROOT }, {}
        go = game.globals.go
        game.globals.window.set_title = function(title) table.insert(titles, title) end
        game:load("/main/main.collection")
    end)

    after_each(function()
        game:destroy()
    end)

    it("grows once when it lands, by the factor that the collection sets", function()
        local crate = drop_crate()
        simulate_seconds(4)
        assert.near(1, go.get_position(crate).y, 0.01)
        assert.same({ "Thud!" }, titles)
    end)

    it("does not change the size of later crates", function()
        drop_crate()
        simulate_seconds(2)
        local body = game.globals.bullet3d.get_collision_object(drop_crate())
        assert.equal(1, body:get_shape(1):get_shape().dimensions.x)
    end)

    it("scores in the goal, and is deleted", function()
        go.set_position(game.globals.vmath.vector3(6, 5, 0), "/dropper")
        local crate = drop_crate()
        simulate_seconds(2)
        assert.equal(1, game:get_self("/dropper").score)
        assert.is_false(go.exists(crate))
    end)
end)
