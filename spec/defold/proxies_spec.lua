local fixtures = require "spec.defold.fixtures"
local support = require "spec.support"
local vector3 = require("bullet3d").vmath.vector3

local hash, run_frames = require("bullet3d.defold").hash, fixtures.run_frames
local assert_near, assert_raises = support.assert_near, support.assert_raises

local function format_proxy(id, path, extra)
    return fixtures.format_embedded(id, "collectionproxy", ('collection: "%s"\n%s'):format(path, extra or ""))
end

describe("a collection proxy in the Defold host", function()
    local game, globals, errors

    -- Runs `action` in the script at `address`, in the next frame.
    local function call_in_script(address, action)
        globals.action = action
        globals.msg.post(address, "call")
        run_frames(game)
    end

    -- Posts each of the message ids to "/a#proxy" from "/a#script", and returns what was logged in that frame.
    local function post_to_proxy(...)
        local ids = { ... }
        globals.logged = {}
        call_in_script("/a#script", function()
            for _, id in ipairs(ids) do
                globals.msg.post("#proxy", id)
            end
        end)
        return globals.logged
    end

    local ON_MESSAGE = [[
        function on_message(self, id, message, sender)
            if id == hash("call") then action(self) else log(id .. sender) end
        end ]]

    before_each(function()
        errors = {}
        game, globals = fixtures.start_script(ON_MESSAGE, {
            ["/a.go"] = format_proxy("proxy", "/level.collection") .. format_proxy("twin", "/level.collection")
                .. format_proxy("broken", "/broken.collection", "exclude: true")
                .. fixtures.format_body { type = "STATIC", data = { 9, 0.5, 9 } },
            ["/level.collection"] = 'name: "level"\n' .. fixtures.format_instance("a", "/b.go", "position { y: 1 }"),
            ["/b.go"] = fixtures.format_script("/b.script") .. fixtures.format_body()
                .. format_proxy("proxy", "/inner.collection") .. fixtures.format_embedded("factory", "factory",
                    'prototype: "/c.go"'),
            ["/b.script"] = ON_MESSAGE .. [[
                function init(self) self.time = 0 log("init") msg.post(".", "acquire_input_focus") end
                function update(self, dt) self.time = self.time + dt end
                function on_input() log("input") return true end
                function final() log("final") end]],
            ["/inner.collection"] = 'name: "inner"\n' .. fixtures.format_instance("c", "/c.go"),
            ["/c.go"] = fixtures.format_script("/c.script"),
            ["/c.script"] = 'function init() log(tostring(msg.url())) end function final() log("inner final") end',
            ["/broken.collection"] = 'name: "broken"\n' .. fixtures.format_instance("a", "/absent.go"),
        }, { on_error = function(message) table.insert(errors, message) end })
    end)

    after_each(fixtures.clean_up)

    it("runs init and final once each, at the messages that Defold does", function()
        assert.same({ "[proxy_loaded][main:/a#proxy]" }, post_to_proxy("async_load"))
        assert.same({ "init" }, post_to_proxy("init"))
        assert.equal(0, game:get_self("level:/a").time)
        assert.same({}, post_to_proxy("enable"))
        assert_near(1 / 60, game:get_self("level:/a").time)
        assert.same({ "final" }, post_to_proxy("disable", "final"))
        assert_near(1 / 60, game:get_self("level:/a").time)
        assert.same({ "[proxy_unloaded][main:/a#proxy]" }, post_to_proxy("unload"))
        assert.same({ "init", "final", "[proxy_loaded][main:/a#proxy]", "[proxy_unloaded][main:/a#proxy]" },
            post_to_proxy("load", "enable", "unload"))
        assert.equal(2, #post_to_proxy("load", "unload")) -- Neither init nor final runs.
        assert.same({}, errors)
    end)

    it("has its own world, ids, gravity and ray casts", function()
        post_to_proxy("load", "init")
        local world, hit
        call_in_script("/a#script", function() globals.msg.post("#proxy", "enable") end)
        call_in_script("level:/a#script", function()
            world = globals.bullet3d.get_world()
            globals.physics.set_gravity(vector3(0, -20, 0))
            hit = globals.physics.raycast(vector3(5, 5, 0), vector3(5, -5, 0), { hash("all") })
            globals.factory.create("#factory")
        end)
        run_frames(game, 59)
        assert.is_nil(hit)
        assert.equal("url: [level:/instance0#script]", globals.logged[#globals.logged])
        assert_near({ 0, -10 / 60 - 20, 0 }, globals.go.get("level:/a#body", "linear_velocity"), 1e-4)
        assert_near({ 0, -10, 0 }, game.world:get_gravity())
        assert.equal(1, game.world:get_collision_object_count())
        post_to_proxy("unload")
        assert.is_false(world:is_valid())
    end)

    it("exchanges messages across sockets, but rejects go.* across them", function()
        post_to_proxy("load")
        call_in_script("/a#script", function() globals.msg.post("level:/a#script", "early") end)
        assert.same({ "init", "[early][main:/a#script]" }, post_to_proxy("enable"))
        call_in_script("/a#script", function()
            globals.log(globals.go.exists("level:/a"))
            globals.go.get_position("level:/a")
        end)
        assert.is_true(globals.logged[3])
        assert.matches("only access game objects in its own collection 'main', got 'level:/a'", errors[1], 1, true)
    end)

    for _, case in ipairs { { 0.5, 0, 4.5 }, { 0.5, 1, 4 }, { 0, 0, 0 }, { 3, 0, 27 } } do
        it(("scales time by %g in mode %d"):format(case[1], case[2]), function()
            post_to_proxy("load")
            globals.msg.post("/a#proxy", "set_time_step", { factor = case[1], mode = case[2] })
            globals.msg.post("/a#proxy", "enable")
            run_frames(game, 9)
            assert_near(case[3] / 60, game:get_self("level:/a").time)
            assert_near(-math.floor(case[3]) / 6, globals.go.get("level:/a#body", "linear_velocity").y)
        end)
    end

    it("gets input only while its game object has the focus", function()
        post_to_proxy("load", "enable")
        assert.is_false(game:input("jump"))
        globals.msg.post("/a", "acquire_input_focus")
        run_frames(game)
        assert.is_true(game:input("jump"))
        post_to_proxy("disable")
        assert.is_false(game:input("jump"))
    end)

    for name, remove in pairs {
        ["its game object is deleted"] = function()
            globals.go.delete("/a")
            run_frames(game)
        end,
        ["the game is destroyed"] = function() game:destroy() end,
    } do
        it("unloads nested collections when " .. name, function()
            post_to_proxy("load", "enable")
            globals.msg.post("level:/a#proxy", "load")
            globals.msg.post("level:/a#proxy", "enable")
            run_frames(game)
            local body = globals.bullet3d.get_rigid_body("level:/a#body")
            globals.logged = {}
            remove()
            assert.same({ "final", "inner final" }, globals.logged)
            assert.is_false(body:is_valid() or globals.go.exists("inner:/c"))
        end)
    end

    it("reports a duplicate name, a missing file and a message in the wrong state", function()
        post_to_proxy("enable", "load", "load")
        globals.msg.post("/a#twin", "load")
        globals.msg.post("/a#broken", "load")
        globals.msg.post("/a#proxy", "set_time_step", { factor = -1 })
        run_frames(game)
        for i, fragment in ipairs {
            "ignores 'enable': its collection is not loaded", "ignores 'load': its collection is already loaded",
            "a collection named 'level' is already loaded", "absent.go", "factor must be from 0 to 1000, got -1",
        } do
            assert.matches(fragment, errors[i], 1, true)
        end
    end)

    it("loads through collectionproxy.load, and takes another collection if it is excluded", function()
        local api = globals.collectionproxy
        local function load_with_callback()
            globals.logged = {}
            call_in_script("/a#script", function()
                api.load("#broken", nil, function(_, id, _, sender) globals.log(id .. sender) end)
            end)
            return globals.logged
        end
        assert.same({ "[proxy_error][main:/a#broken]" }, load_with_callback())
        assert.same({ false, api.RESULT_NOT_EXCLUDED }, { api.set_collection("/a#proxy", "/inner.collectionc") })
        assert.is_true(api.set_collection("/a#broken", "/level.collectionc"))
        assert.same({ "[proxy_loading][main:/a#broken]", "init", "[proxy_ready][main:/a#broken]" },
            load_with_callback())
        assert.same({ false, api.RESULT_ALREADY_LOADED }, { api.set_collection("/a#broken") })
        assert_raises("no collectionproxy component", api.load, "/a#body")
    end)
end)
