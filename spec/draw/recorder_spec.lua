-- spec/draw/replay.test.js tests the page in a browser.
local bullet3d = require "bullet3d"
local draw = require "bullet3d.draw"
local encode = require "bullet3d.draw.encode"
local scenes = require "spec.draw.scenes"
local support = require "spec.support"
local system = require "spec.support.system"

local assert_raises = support.assert_raises

local function get_json(html)
    return html:match '<script id="recording" type="application/json">(.-)</script>'
end

describe("draw.recorder", function()
    it("writes a self-contained page, in which ids and titles stay text", function()
        local world = scenes.create_spatial_world()
        world:create_object { id = "</script><!--", shape = { type = "box" } }
        local recorder = draw.recorder(world, { title = "<b>/*{script}*/%1" })
        world:destroy()
        local html = recorder:html()
        assert.matches([["id":"\u003c/script>\u003c!--"]], get_json(html), 1, true)
        assert.matches("<title>&#60;b&#62;/*{script}*/%1</title>", html, 1, true)
        assert.is_nil(html:find "src=" or html:find "href=" or html:find "https?:" or html:find "\nimport ")
        assert_raises("has been destroyed", recorder.capture, recorder)
    end)

    it("records edits, sleep and destruction at their frames", function()
        local world = bullet3d.world.create()
        local object = world:create_object { shape = { type = "box", dimensions = { 2, 2, 2 } } }
        local recorder = draw.recorder(world)
        object:get_shape(1):set_friction(0.1)
        recorder:capture(0.5)
        object:get_shape(1):set_shape { type = "box", dimensions = { 4, 6, 8 } }
        recorder:capture(0.5)
        object:set_awake(false)
        recorder:capture(0.25)
        object:destroy()
        recorder:capture(0.25)
        local json = get_json(recorder:html())
        assert.matches('"times":[0,0.5,1,1.25,1.5]', json, 1, true)
        assert.matches('"masses":[[0,8],[2,192]],"track":[[0,"awake"],[3,"sleeping"],[4,false]]', json, 1, true)
        assert.matches('"mesh":0}],[2,{"matrix":[2,0,0,0,0,3,0,0,0,0,4,0],"mesh":0}],[4,false]]', json, 1, true)
        assert_raises("dt must be", recorder.capture, recorder, -1)
    end)

    it("records an object only while it is enabled", function()
        local world = bullet3d.world.create()
        local object = world:create_object { shape = { type = "box" } }
        object:set_enabled(false)
        local recorder = draw.recorder(world)
        assert.matches('"objects":[]', get_json(recorder:html()), 1, true)
        for _, is_enabled in ipairs { true, false, true } do
            object:set_enabled(is_enabled)
            recorder:capture()
        end
        assert.matches('"track":[[1,"awake"],[2,false],[3,"awake"]]', get_json(recorder:html()), 1, true)
    end)

    it("stores equal meshes once", function()
        local world = bullet3d.world.create()
        for _ = 1, 5 do
            world:create_object { shape = { type = "hull", vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 } } }
        end
        assert.equal(1, select(2, get_json(draw.recorder(world):html()):gsub('"triangles"', "")))
    end)

    it("keeps 500 bodies that move in each of 600 frames under 10 MB", function()
        local world = scenes.create_moving_bodies(500)
        local recorder = draw.recorder(world)
        support.step_world(world, 600, function() recorder:capture() end)
        local size = #recorder:html()
        assert.is_true(size > 500 * 600 * 20 and size < 10e6)
    end)

    it("stores the unchanged lines of a layer once", function()
        local function measure_growth(static_count)
            local world = bullet3d.world.create()
            for i = 0, static_count do
                world:create_object {
                    type = i > 0 and "static" or nil, position = { 2 * i, 0, 0 }, shape = { type = "box" },
                }
            end
            local recorder = draw.recorder(world, {
                aabbs = true, bounds = { lower = { 0, 0, 0 }, upper = { 1, 1, 1 } },
            })
            local initial_size = #recorder:html()
            support.step_world(world, 10, function() recorder:capture() end)
            return #recorder:html() - initial_size
        end
        support.assert_near(measure_growth(1), measure_growth(50), 2)
    end)

    it("adds annotations to the next frame only, and validates them", function()
        local recorder = draw.recorder(bullet3d.world.create())
        recorder:add_text({ 1, 2 }, "<\255")
        for _, arguments in ipairs {
            { "from must be", { 0 / 0, 0, 0 }, { 0, 0, 0 } },
            { "to must be", { 0, 0, 0 } },
            { "color must be", { 0, 0, 0 }, { 1, 1, 1 }, { 255, 0, 0 } },
            { "color must be", { 0, 0, 0 }, { 1, 1, 1 }, { 1, 0 } },
        } do
            assert_raises({ "add_line", arguments[1] }, recorder.add_line, recorder, arguments[2], arguments[3],
                arguments[4])
        end
        assert_raises({ "add_text", "text must be a string" }, recorder.add_text, recorder, { 0, 0, 0 }, 5)
        assert_raises("call it with a colon", recorder.add_text, { 0, 0, 0 }, "text")
        recorder:capture()
        recorder:capture()
        assert.matches(
            '"annotations":[[1,{"lines":"","texts":[{"position":[1,2,0],"text":"\\u003c\u{FFFD}"}]}],[2,false]]',
            get_json(recorder:html()), 1, true)
    end)

    it("reports an error at the line of its caller", function()
        local world = bullet3d.world.create()
        for _, action in ipairs {
            function() draw.recorder(world, { labels = 1 }) end,
            function() draw.recorder(world, { label = true }) end,
            function() draw.svg() end,
            function() draw.recorder(world):capture "soon" end,
        } do
            assert.matches("^[^:]*recorder_spec.lua:%d+: ", (select(2, pcall(action))))
        end
    end)

    describe("save", function()
        local directory, path, recorder
        before_each(function()
            directory, recorder = system.create_temporary_directory(), draw.recorder(scenes.create_planar_world())
            path = directory .. "/replay.html"
            system.write_file(path, "old")
        end)
        after_each(function()
            system.remove_directory(directory)
        end)

        local function run_in_directory(command)
            return system.get_output_lines(("cd %s && %s"):format(system.quote(directory), command))
        end

        it("replaces a file through a symbolic link, and keeps its permissions", function()
            run_in_directory "chmod 640 replay.html && ln -s replay.html link.html"
            assert.is_true(recorder:save(directory .. "/link.html"))
            assert.equal(recorder:html(), system.read_file(path))
            assert.same({ "link.html lrwxrwxrwx", "replay.html -rw-r-----" }, run_in_directory "stat -c '%n %A' *")
        end)

        it("returns the cause of a failure", function()
            assert.same({ nil, path .. "/a.html: Not a directory" }, { recorder:save(path .. "/a.html") })
        end)

        it("rejects a path with a zero byte", function()
            assert_raises({ "path", "zero byte" }, recorder.save, recorder, path .. "\0.html")
            assert.equal("old", system.read_file(path))
        end)
    end)

    it("encodes base64 as RFC 4648 does, without padding", function()
        for bytes, text in pairs { [""] = "", f = "Zg", fo = "Zm8", foobar = "Zm9vYmFy", ["\255\254\253"] = "//79" } do
            assert.equal(text, encode.to_base64(bytes))
        end
    end)
end)
