local ENGINE_API = require "bullet3d.defold.api.engine_api"
local fixtures = require "spec.defold.fixtures"
local support = require "spec.support"
local vmath = require("bullet3d").vmath

local hash, run_frames, vector3 = require("bullet3d.defold").hash, fixtures.run_frames, vmath.vector3
local assert_near, assert_raises = support.assert_near, support.assert_raises

describe("the engine API in the Defold host", function()
    local game, globals

    -- Calls `action` in a script, whose messages are logged by id.
    local function call_in_script(action)
        globals.action = action
        globals.msg.post("/a#script", "call")
        game:update(0)
    end

    local function log_callback(_, id, message, sender)
        globals.log { id.text, sender.fragment.text, message }
    end

    before_each(function()
        local embed = fixtures.format_embedded
        game, globals = fixtures.start_script([[
            function on_message(self, id) if id == hash("call") then action() else log(id) end end]], {
            ["/game.project"] = "[display]\nwidth = 800\nheight = 400\n[game]\nlevel = -2.5\n",
            ["/a.go"] = embed("sprite", "sprite", 'textures { texture: "/a.atlas" }\ndefault_animation: "idle"')
                .. embed("model", "model", "") .. embed("sound", "sound", "gain: 0.25")
                .. embed("music", "sound", "looping: 1") .. embed("label", "label", 'text: "a" color { x: 0.5 w: 1 }')
                .. embed("flat", "camera", "near_z: -1 far_z: 1 orthographic_projection: 1 orthographic_zoom: 2")
                .. embed("camera", "camera", "fov: 1.5707963 near_z: 0.5 far_z: 100 auto_aspect_ratio: 1")
                .. embed("tilemap", "tilemap", "") .. fixtures.format_component("particlefx", "/a.particlefx"),
            ["/a.atlas"] = [[
                animations { id: "hit" images {} images {} images {} fps: 6 }
                animations { id: "walk" images {} playback: PLAYBACK_LOOP_FORWARD }]],
            ["/a.particlefx"] = [[
                emitters { id: "once" mode: PLAY_MODE_ONCE duration: 0.5 }
                emitters { id: "loop" mode: PLAY_MODE_LOOP }]],
            ["/data/a.txt"] = "a\r\n\0",
        })
    end)

    after_each(fixtures.clean_up)

    it("defines exactly the functions of its table, and accepts the calls that it ignores", function()
        for module_name, entry in pairs(ENGINE_API) do
            local expected, actual = {}, {}
            for _, field in ipairs { "implemented", "ignored", "unsupported" } do
                for name in (entry[field] or ""):gmatch("%S+") do
                    expected[name] = true
                    local succeeded, message = pcall(globals[module_name][name], "/a#" .. module_name)
                    assert(field == "implemented" or succeeded == (field == "ignored"), message)
                end
            end
            for name, result in pairs(entry.results or {}) do
                expected[name] = true
                assert.same(result, globals[module_name][name]("/a#" .. module_name))
            end
            for name, value in pairs(globals[module_name]) do
                actual[name] = type(value) == "function" or nil
            end
            assert.same(expected, actual, module_name)
            assert.is_nil(globals[module_name].undefined_field)
        end
        assert_raises("no sprite component at 'main:/a#model'", globals.sprite.set_hflip, "/a#model", true)
    end)

    it("has numbers for constants", function()
        local window, liveupdate = globals.window, globals.liveupdate
        assert.same({ 0, 2, 4 },
            { window.WINDOW_EVENT_FOCUS_LOST, window.WINDOW_EVENT_RESIZED, window.WINDOW_EVENT_DEICONIFIED })
        assert.same({ 0, -1 }, { liveupdate.LIVEUPDATE_OK, liveupdate.LIVEUPDATE_INVALID_HEADER })
        assert.equal(globals.go.EASING_OUTBACK, globals.gui.EASING_OUTBACK)
    end)

    it("prefers the project's settings, then the engine's defaults, then the caller's", function()
        local sys = globals.sys
        assert.same({ 800, 128, 7, 0, -2 }, {
            sys.get_config_int("display.width", 1), sys.get_config_int("sprite.max_count", 1),
            sys.get_config_int("game.absent", 7), sys.get_config_int("game.absent"), sys.get_config_int("game.level"),
        })
        assert.same({ "2D", true }, { sys.get_config_string("physics.type"), sys.get_config_boolean("display.vsync") })
        assert.is_nil(sys.get_config_string("game.absent"))
    end)

    it("completes a flipbook after its frames, unless it loops or is replaced", function()
        local sprite = globals.sprite
        assert.equal(hash("idle"), globals.go.get("/a#sprite", "animation"))
        sprite.play_flipbook("/a#sprite", "hit", log_callback, { playback_rate = 2 })
        run_frames(game, 14)
        assert.same({}, globals.logged)
        run_frames(game)
        assert.same({ { "animation_done", "sprite", { id = hash("hit"), current_tile = 3 } } }, globals.logged)
        sprite.play_flipbook("/a#sprite", "hit", log_callback)
        sprite.play_flipbook("/a#sprite", hash("walk"), log_callback)
        run_frames(game, 100)
        assert.equal(1, #globals.logged)
        assert.equal(hash("walk"), globals.go.get("/a#sprite", "animation"))
    end)

    it("posts the completion to the calling script when there is no callback", function()
        call_in_script(function()
            globals.sprite.play_flipbook("#sprite", "hit")
            globals.sound.play("#sound", { delay = 0.5 })
            globals.model.play_anim("#model", "jump", globals.go.PLAYBACK_ONCE_BACKWARD)
        end)
        run_frames(game, 100)
        assert.same({ hash("animation_done"), hash("model_animation_done"), hash("sound_done") }, globals.logged)
    end)

    it("drops the completion of a cancelled animation, or of a deleted component", function()
        globals.model.play_anim("/a#model", "jump", globals.go.PLAYBACK_ONCE_FORWARD, nil, log_callback)
        globals.model.cancel("/a#model")
        run_frames(game, 70)
        globals.sound.play("/a#sound", nil, log_callback)
        globals.go.delete("/a")
        run_frames(game, 70)
        assert.same({}, globals.logged)
    end)

    it("pauses, stops and loops sounds", function()
        local sound = globals.sound
        local step_id, music_id = sound.play("/a#sound", nil, log_callback), sound.play("/a#music", nil, log_callback)
        run_frames(game, 30)
        sound.pause("/a#sound", true)
        run_frames(game, 100)
        sound.pause("/a#sound", false)
        run_frames(game, 29)
        assert.same({}, globals.logged)
        sound.stop("/a#music")
        sound.stop("/a#music")
        run_frames(game, 2)
        assert.same({ { "sound_done", "sound", { play_id = step_id } },
            { "sound_stopped", "music", { play_id = music_id } } }, globals.logged)
    end)

    it("reports the states of particle emitters", function()
        local states = { once = {}, loop = {} }
        globals.particlefx.play("/a#particlefx", function(_, _, id, state) table.insert(states[id.text], state) end)
        run_frames(game, 120)
        assert.same({ once = { 1, 2, 3, 0 }, loop = { 1, 2 } }, states)
        globals.particlefx.stop("/a#particlefx")
        run_frames(game, 70)
        assert.same({ once = { 1, 2, 3, 0 }, loop = { 1, 2, 3, 0 } }, states)
    end)

    it("reads component properties from their files, and stores changes", function()
        local go = globals.go
        assert.same({ 0.25, "a" }, { go.get("/a#sound", "gain"), globals.label.get_text("/a#label") })
        assert_near({ 0.5, 0, 0, 1 }, go.get("/a#label", "color"))
        go.set("/a#sprite", "tint.w", 0.5)
        globals.label.set_text("/a#label", 12)
        assert_near({ 1, 1, 1, 0.5 }, go.get("/a#sprite", "tint"))
        assert_near({ 1, 1, 1, 1 }, go.get("/a#model", "tint"))
        assert.equal("12", globals.label.get_text("/a#label"))
        assert_raises("has no value before go.set", go.get, "/a#model", "custom")
    end)

    it("gives a bone a game object that follows its model and is deleted with it", function()
        local go, bone = globals.go, globals.model.get_go("/a#model", "hand")
        assert.equal(bone, globals.model.get_go("/a#model", hash("hand")))
        go.set_position(vector3(1, 2, 3), "/a")
        assert_near({ 1, 2, 3 }, go.get_world_position(bone))
        go.delete("/a")
        run_frames(game)
        assert.is_false(go.exists(bone))
    end)

    it("converts between the screen and the world through a camera", function()
        local camera = globals.camera
        globals.go.set_position(vector3(10, 0, 0), "/a")
        globals.go.set_rotation(vmath.quat_rotation_y(math.pi / 2), "/a")
        -- The camera faces -X with a vertical field of view of 90 degrees, and the window's aspect ratio is 2.
        assert_near({ 6, 4, -8 }, camera.screen_to_world(vector3(800, 400, 4)), 1e-4)
        assert_near({ 9.5, 0, 0 }, camera.screen_xy_to_world(400, 200))
        assert_near({ 600, 100, 4 }, camera.world_to_screen(vector3(6, -2, -4), "/a#camera"), 1e-3)
        local clip = globals.go.get("/a#camera", "projection") * camera.get_view() * vmath.vector4(6, -2, -4, 1)
        assert_near({ 0.5, -0.5 }, { clip.x / clip.w, clip.y / clip.w })
        globals.msg.post("/a#camera", "disable")
        run_frames(game)
        assert_near({ 10, 100, -200 }, camera.screen_to_world(vector3(800, 400, 0)), 1e-3)
        globals.window.set_size(1600, 1600)
        camera.set_orthographic_mode("/a#flat", camera.ORTHO_MODE_AUTO_FIT)
        assert.equal(2, camera.get_orthographic_auto_zoom())
    end)

    it("saves and loads in memory", function()
        local sys = globals.sys
        local data = {
            1, 0.1, "a\0:3", [hash("k")] = { false, math.huge }, url = globals.msg.url("a:/b#c"), v = vector3(1, 2, 3),
            q = vmath.quat_rotation_x(1), m = vmath.matrix4_rotation_z(2),
        }
        local path = sys.get_save_file("game", "slot")
        assert.same({ false, {} }, { sys.exists(path), sys.load(path) })
        assert.is_true(sys.save(path, data) and sys.exists(path))
        assert.same(data, sys.load(path))
        assert.is_nil(io.open(path))
        assert_raises("is damaged at byte", sys.deserialize, sys.serialize(data):sub(1, -2))
        assert_raises("cannot serialize a function", sys.serialize, { print })
        assert.equal("a\r\n\0", sys.load_resource("/data/a.txt"))
    end)

    it("encodes and decodes JSON", function()
        local json = globals.json
        assert.same({ a = { 1, "é", {} } }, json.decode('{"a": [1, "\\u00e9", {}], "b": null}'))
        assert.equal(json.null, json.decode("[null]", { decode_null_as_userdata = true })[1])
        assert.equal('{"a":[1,null,{}]}', json.encode { a = { 1, json.null, {} } })
        assert_raises("json.decode", json.decode, "{} x")
    end)

    it("has buffers", function()
        local buffer = globals.buffer
        local declaration = { { name = hash("p"), type = buffer.VALUE_TYPE_INT16, count = 2 } }
        local source, target = buffer.create(2, declaration), buffer.create(3, declaration)
        local stream = buffer.get_stream(source, "p")
        stream[3], stream[4] = 258, -1
        buffer.copy_buffer(target, 0, source, 1, 1)
        assert.same({ 3, 4 }, { #target, #stream })
        assert.equal("\2\1\255\255" .. ("\0"):rep(8), buffer.get_bytes(target, "p"))
        assert_raises("the source offset must be an integer from 0 to 0", buffer.copy_buffer, target, 0, source, 1, 2)
        assert.equal(source, globals.resource.get_buffer(globals.resource.create_buffer("/b", { buffer = source })))
        assert.equal("a\r\n\0", buffer.get_bytes(globals.resource.load("/data/a.txt"), "data"))
    end)

    it("fails each HTTP request in a later frame, and advances socket.gettime by game time", function()
        local start_time = globals.socket.gettime()
        globals.http.request("https://host.invalid/", "GET", function(_, _, result) globals.log(result.status) end)
        assert.same({}, globals.logged)
        game:update(0.25)
        assert.same({ 0 }, globals.logged)
        assert_near(0.25, globals.socket.gettime() - start_time)
    end)
end)
