local defold = require "bullet3d.defold"
local fixtures = require "spec.defold.fixtures"
local support = require "spec.support"

local hash, run_frames = defold.hash, fixtures.run_frames
local assert_near, assert_raises = support.assert_near, support.assert_raises

local start_game = fixtures.start_script

describe("a script in the Defold host", function()
    after_each(fixtures.clean_up)

    it("gets its callbacks in the engine's order", function()
        local game, globals = start_game [[
            function init(self) self.name = "me" log("init") msg.post("#", "hello") end
            function on_message(self, id) log("message") end
            function fixed_update(self, dt) log("fixed " .. math.floor(1 / dt + 0.5)) end
            function update(self, dt) log("update " .. math.floor(1 / dt + 0.5)) go.delete() end
            function late_update(self) log("late") end
            function final(self) log("final " .. self.name) end]]
        game:update(1 / 30)
        game:update(1 / 30)
        assert.same({ "init", "message", "fixed 60", "fixed 60", "update 30", "late", "final me" }, globals.logged)
        assert.is_nil(globals.init)
    end)

    it("runs final when the game is closed, and then rejects calls", function()
        local game, globals = start_game "function final() log(bullet3d.world.is_valid(bullet3d.get_world())) end"
        getmetatable(game).__close(game)
        game:destroy()
        assert.same({ true }, globals.logged)
        assert.is_false(game.world:is_valid())
        assert_raises("has been destroyed", game.update, game, 0)
    end)

    it("has properties of its own", function()
        local game, globals = start_game [[
            go.property("speed", vmath.vector3(1, 2, 3)) go.property("on", true) go.property("kind", hash("x"))
            go.property("me", msg.url()) go.property("other", msg.url("#body"))
            go.property("skin", resource.material("/a.material"))]]
        game:spawn("/a.go", { id = "b", properties = { on = false, kind = hash("y"), unknown = 1 } })
        globals.go.set("/a#script", "speed.y", 7)
        local a, b = game:get_self("/a"), game:get_self("/b#script")
        assert_near({ 1, 7, 3 }, a.speed)
        assert_near({ 1, 2, 3 }, globals.go.get("/b#script", hash("speed")))
        assert.same({ true, false, hash("x"), hash("y") }, { a.on, b.on, a.kind, b.kind })
        assert.same({ "url: [main:/b#script]", "url: [main:/b#body]" }, { tostring(b.me), tostring(b.other) })
        assert.is_nil(b.unknown)
        assert_raises("on must be a boolean, got 1", globals.go.set, "/a#script", "on", 1)
        assert_raises("has no property 'slow'", globals.go.get, "/a#script", "slow")
        assert_raises("top level", globals.go.property, "late", 1)
    end)

    it("resolves URLs relative to its collection", function()
        local game, globals = fixtures.create_game {
            ["/a.script"] = [[function init()
                for _, text in ipairs { ".", "#", "#x", "b", "b#x", "/b#x", "other:/b", "@render:" } do
                    log("" .. msg.url(text))
                end
                local url = msg.url(nil, go.get_id("b"), "x")
                url.fragment = "y"
                log("" .. url)
                log(url == msg.url("b#y") and url.path == hash("/in/b") and type(url))
            end]],
            ["/a.go"] = fixtures.format_script("/a.script"),
            ["/in.collection"] = fixtures.format_instance("a", "/a.go"),
            ["/a.collection"] = 'name: "m" collection_instances { id: "in" collection: "/in.collection" }',
        }
        game:load("/a.collection")
        assert.same({ "[m:/in/a]", "[m:/in/a#script]", "[m:/in/a#x]", "[m:/in/b]", "[m:/in/b#x]", "[m:/b#x]",
            "[other:/b]", "[@render:]", "[m:/in/b#y]", "userdata" }, globals.logged)
        assert_raises("is not a URL", globals.msg.url, "a#b#c")
    end)

    describe("with messages", function()
        it("gets a copy, and can reply to the sender", function()
            local game, globals = start_game [[
                function update()
                    local message = { deep = { at = vmath.vector3(1) }, id = hash("x") }
                    msg.post("/b", "ping", message)
                    message.deep.at.x = 5
                end
                function on_message(self, id, message, sender)
                    log(go.get_id() .. " " .. id .. " " .. sender)
                    if id == hash("ping") then
                        assert(message.deep.at.x == 1 and message.id == hash("x"))
                        msg.post(sender, hash("pong"))
                    end
                end]]
            game:spawn("/a.go", { id = "/b" })
            run_frames(game)
            assert.same({ "[/b] [ping] [main:/a#script]", "[/b] [ping] [main:/b#script]",
                "[/a] [pong] [main:/b#script]", "[/b] [pong] [main:/b#script]" }, globals.logged)
        end)

        it("cannot block a frame with endless replies", function()
            local game, globals = start_game 'function on_message() log(1) msg.post("#", "again") end'
            globals.msg.post("/a", "go")
            run_frames(game)
            assert.is_true(#globals.logged >= 10)
        end)

        it("passes messages for the engine to on_message, and logs those with no receiver", function()
            local received, errors = {}, {}
            start_game('function init() msg.post("#art", "flash") msg.post("@system:", "exit") msg.post("b", "hi") end',
                { ["/a.go"] = fixtures.format_component("art", "/a.sprite") }, {
                    on_message = function(receiver, id) table.insert(received, receiver .. id) end,
                    on_error = function(message) table.insert(errors, message) end,
                })
            assert.same({ "[main:/a#art][flash]", "[@system:][exit]" }, received)
            assert.same({ "there is no receiver at 'main:/b' for the message 'hi' from 'main:/a#script'" }, errors)
        end)

        it("gets input while it has the focus", function()
            local game, globals = start_game [[
                function init() msg.post(".", "acquire_input_focus") end
                function on_input(self, id, action) log(go.get_id() .. id) return action.pressed end]]
            game:spawn("/a.go", { id = "/b" })
            assert.is_true(game:input("jump", { pressed = true }))
            assert.is_false(game:input("run"))
            assert.same({ "[/b][jump]", "[/b][run]", "[/a][run]" }, globals.logged)
        end)
    end)

    describe("with errors", function()
        it("names its file and line, once the frame is over", function()
            local game, globals = start_game "function update()\n error('oops')\nend function late_update() log(1) end"
            assert_raises("/a.script:2: oops", game.update, game, 0)
            assert.same({ 1 }, globals.logged)
            assert_raises("/a.script:2: go.set_position", start_game, "function init()\n go.set_position(5)\nend")
            assert_raises("/a.script:1:", start_game, "function (")
        end)

        it("passes them to on_error, and continues", function()
            local errors = {}
            local game = start_game("function update() error('oops') end", nil,
                { on_error = function(message) table.insert(errors, message) end })
            run_frames(game, 2)
            assert.equal(2, #errors)
            assert.matches("/a.script:1: oops", errors[2], 1, true)
        end)

        it("names engine API that the host lacks, which a test can supply", function()
            local game, globals = start_game 'function update() zlib.inflate("#a") image.load("#b") end'
            assert_raises({ "/a.script:1:", "zlib.inflate", "game.globals" }, game.update, game, 0)
            globals.zlib = { inflate = globals.log }
            assert_raises("image.load", game.update, game, 0)
            globals.image.load = globals.log
            run_frames(game)
            assert.same({ "#a", "#a", "#b" }, globals.logged)
        end)

        it("gets an error for invalid arguments of the game's methods", function()
            local game = start_game ""
            assert_raises({ "game:update", "dt", "got -1" }, game.update, game, -1)
            assert_raises("with a colon", game.update, 1 / 60)
            assert_raises("unknown field 'pos'", game.spawn, game, "/a.go", { pos = { 0, 0, 0 } })
            assert_raises("must have 3 numbers", game.spawn, game, "/a.go", { position = { 1 } })
            assert_raises("'/a' is already in use", game.spawn, game, "/a.go", { id = "/a" })
            assert_raises("expected the path of a .go file", game.spawn, game, "/a.script")
            assert_raises("unknown field 'directory'", defold.create, { directory = "." })
        end)
    end)

    describe("with factories", function()
        local function files()
            return {
                ["/a.go"] = fixtures.format_embedded("one", "factory", 'prototype: "/b.go"\n')
                    .. fixtures.format_component("many", "/a.collectionfactory"),
                ["/a.collectionfactory"] = 'prototype: "/b.collection"',
                ["/b.collection"] = fixtures.format_instance("b", "/b.go", "position { x: 1 }"),
                ["/b.go"] = fixtures.format_script("/b.script") .. fixtures.format_body(),
                ["/b.script"] = 'go.property("n", 1) function init(me) log(me.n) end function update() log("up") end',
            }
        end

        it("creates objects that initialize at once, and update from the next frame", function()
            local game, globals = start_game([[function update(self)
                go.set_position(vmath.vector3(0, 9, 0))
                self.id = self.id or factory.create("#one", nil, nil, { n = 5 }, 2)
            end]], files(), { gravity = { 0, 0, 0 } })
            run_frames(game)
            assert.same({ 5 }, globals.logged)
            run_frames(game)
            assert.same({ 5, "up" }, globals.logged)
            assert.equal(hash("/instance0"), game:get_self("/a").id)
            assert_near({ 1, 10, 1 }, game.world:get_object("/instance0#body"):compute_aabb().upper)
        end)

        it("loads in the background, and takes another prototype", function()
            local game, globals = start_game([[function init()
                factory.load("#one", function(self, url, loaded)
                    factory.set_prototype(url, "/a.goc")
                    log(loaded and factory.get_status(url) == factory.STATUS_LOADED)
                end)
            end]], files())
            run_frames(game)
            assert.same({ true }, globals.logged)
            assert.is_nil(globals.bullet3d.get_collision_object(globals.factory.create("/a#one")))
            assert_raises("no factory component at 'main:/a#many'", globals.factory.create, "/a#many")
        end)

        it("creates collections", function()
            local _, globals = start_game([[function init()
                ids = collectionfactory.create("#many", vmath.vector3(0, 2, 0), nil, { [hash("/b")] = { n = 3 } })
            end]], files())
            assert.equal(hash("/collection0/b"), globals.ids[hash("/b")])
            assert_near({ 1, 2, 0 }, globals.go.get_position("/collection0/b"))
            assert.same({ 3 }, globals.logged)
        end)
    end)

    describe("with time", function()
        it("runs timers, which end with their script", function()
            local game, globals = start_game [[function init()
                timer.delay(0.5, false, function(self, handle, elapsed) log(("once %.2f"):format(elapsed)) end)
                timer.delay(0.25, true, function() log("again") end)
                assert(timer.cancel(timer.delay(0, false, error)))
            end]]
            run_frames(game, 29)
            assert.same({ "again" }, globals.logged)
            run_frames(game, 16)
            assert.same({ "again", "once 0.50", "again", "again" }, globals.logged)
            globals.go.delete("/a")
            run_frames(game, 60)
            assert.equal(4, #globals.logged)
        end)

        it("animates properties", function()
            local game, globals = start_game([[function init()
                go.animate(".", "position.x", go.PLAYBACK_ONCE_FORWARD, 8, go.EASING_INQUAD, 1, 0.5,
                    function(self, url, property) log(url .. property) end)
                go.animate(".", "position.y", go.PLAYBACK_LOOP_PINGPONG, 4, go.EASING_LINEAR, 4)
                go.animate(".", "euler.y", go.PLAYBACK_LOOP_FORWARD, 360, go.EASING_LINEAR, 4)
                go.animate("#art", "tint.w", go.PLAYBACK_ONCE_FORWARD, 0, go.EASING_OUTBOUNCE, 1)
            end]], { ["/a.go"] = fixtures.format_component("art", "/a.sprite") })
            local go = globals.go
            run_frames(game, 60)
            assert_near({ 2, 2, 0 }, go.get_position("/a"))
            assert_near(globals.vmath.quat_rotation_y(math.pi / 2), go.get_rotation("/a"))
            run_frames(game, 120)
            assert_near({ 8, 2, 0 }, go.get_position("/a"))
            assert_near(270, go.get("/a", "euler.y"), 1e-3)
            assert.same({ "[main:/a][position.x]" }, globals.logged)
            go.cancel_animations("/a", "position")
            run_frames(game, 30)
            assert_near({ 8, 2, 0 }, go.get_position("/a"))
        end)

        it("has easing curves that run from 0 to 1", function()
            local easing = require "bullet3d.defold.runtime.easing"
            assert.equal(40, #easing.curves)
            for name, value in pairs(easing.constants) do
                assert_near({ 0, 1 }, { easing.curves[value](0), easing.curves[value](1) }, 1e-9, name)
            end
            assert_near(1 - 0.75 ^ 3, easing.curves[easing.constants.EASING_OUTCUBIC](0.25))
            assert_near(7.5625 * 0.2 ^ 2, easing.curves[easing.constants.EASING_OUTBOUNCE](0.2))
        end)
    end)

    describe("in its library", function()
        it("requires modules from the root, once", function()
            local _, globals = start_game('log(require("sub.m").n) log(require("sub.m").n)',
                { ["/sub/m.lua"] = "count = (count or 0) + 1 return { n = count, v = vmath.vector3() }" })
            assert.same({ 1, 1 }, globals.logged)
            assert_raises("module 'sub.absent' not found", globals.require, "sub.absent")
        end)

        it("has hashes", function()
            local _, globals = start_game ""
            assert.equal("hash: [a]", tostring(globals.hash("a")))
            assert.equal(1, ({ [hash("a")] = 1 })[globals.hash(hash("a"))])
            assert.are_not.same(hash("a"), hash("b"))
            assert.equal("a2bc06d97f580aab", globals.hash_to_hex(hash("my_hash")))
            assert.equal("userdata", globals.type(hash("a")))
        end)

        it("has LuaJIT's bit", function()
            local bit = select(2, start_game "").bit
            assert.same({ 7, 2, 4, -1 }, { bit.bor(1, 2, 4.0), bit.band(6, 3), bit.bxor(5, 1), bit.bnot(0) })
            assert.same({ -1, 1 }, { bit.tobit(2 ^ 32 - 1), bit.tobit(1.25) })
            assert.same({ -0x80000000, 0x00ffffff, -1, 1, 0x45678123, 0x67812345, 0x78563412 }, {
                bit.lshift(1, 31), bit.rshift(-256, 8), bit.arshift(-256, 8), bit.lshift(1, 32),
                bit.rol(0x12345678, 12), bit.ror(0x12345678, 12), bit.bswap(0x12345678),
            })
            assert.same({ "ffffffff", "00FF" }, { bit.tohex(-1), bit.tohex(255, -4) })
        end)

        it("has what Lua 5.1 has", function()
            local _, globals = start_game [[
                log(string.format("%d%% %s %5.1f", 2.7, 3.0, 1)) log(tostring(4 / 2)) log(select("#", unpack { 1, 2 }))
                log(math.pow(2, 3) + table.getn { 1 } + math.atan2(0, 1) + math.log10(100))
                log(math.ldexp(math.frexp(-12))) log((math.frexp(12))) log(loadstring("return go")() == go)
                print = log pprint { b = { 1 }, a = "x" }]]
            assert.same({ "2% 3   1.0", "2", 2, 11, -12, 0.75, true, '{\n  a = "x",\n  b = {\n    1 = 1\n  }\n}' },
                globals.logged)
        end)

        it("has the same random sequence on every Lua version", function()
            -- The first outputs of SplitMix64 from a state of 0 are 0xe220a8397b1dcdaf and 0x6e789e6aa1b965f4.
            local random = select(2, start_game "").math.random
            assert.same({ 0xe220a839, 0x6e789e6a }, { random(0, 2 ^ 32 - 1), random(0, 2 ^ 32 - 1) })
        end)

        it("has Defold's own Lua semantics #needs_luajit", function()
            local _, globals = start_game([[
                function string.shout(text) return text:upper() end
                log("n" .. 4 / 2) log(("%d"):format(1.5)) log(string.rep("a", 1.5)) log(("a"):shout())
                log(setfenv(function() return x end, { x = 3 })()) log(getfenv(1) == _G)
                log(require("ffi").sizeof("int32_t")) log(require("old").get_hash() == hash("a"))]],
                { ["/old.lua"] = 'module(..., package.seeall) function get_hash() return hash("a") end' })
            assert.same({ "n2", "1", "a", "A", 3, true, 4, true }, globals.logged)
            assert.is_true(globals.string.format == string.format and globals.tostring == tostring)
            assert.is_nil(("").shout or rawget(_G, "old"))
        end)

        it("shares nothing with another game, or with the Lua state", function()
            local SOURCE = [[
                counter = (counter or 0) + 1
                assert(not (math.mine or vmath.mine or bullet3d.world.mine or require("m").mine))
                math.mine, vmath.mine, bullet3d.world.mine, require("m").mine = true, true, true, true
                math.randomseed(1.5)]]
            local a, first = start_game(SOURCE, { ["/m.lua"] = "return {}" })
            local b, second = start_game(SOURCE, { ["/m.lua"] = "return {}" })
            local samples = { first.math.random(1000), first.math.random(1000) }
            assert.same(samples, { second.math.random(1000), second.math.random(1000) })
            assert.are_not.equal(samples[1], samples[2])
            assert.same({ 1, 1 }, { first.counter, second.counter })
            assert.is_true(first.bullet3d.get_world() == a.world and a.world ~= b.world)
            assert.is_nil(rawget(_G, "counter") or rawget(math, "mine") or require("bullet3d").world.mine)
        end)
    end)
end)
