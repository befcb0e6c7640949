local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local defold = require "bullet3d.defold"
local fixtures = require "spec.defold.fixtures"
local support = require "spec.support"

local hash, assert_near, assert_raises = defold.hash, support.assert_near, support.assert_raises

describe("the Defold host's readers", function()
    after_each(fixtures.clean_up)

    local function create_body(text, files)
        files = files or {}
        files["/a.collisionobject"], files["/a.go"] = text, fixtures.format_component("body", "/a.collisionobject")
        local game = fixtures.create_game(files)
        game:spawn("/a.go", { id = "/a" })
        return game.world:get_object("/a#body"), game
    end

    describe("game.project", function()
        local FILES = {
            ["/game.project"] = "[project]\ntitle = A = B\n\n"
                .. "[physics]\ntype = 3D\ngravity_x = 1.5\ngravity_y=-3\nscale = 0.1\n",
            ["/a.go"] = fixtures.format_body(),
        }

        it("sets gravity and scale", function()
            local game, globals = fixtures.create_game(FILES)
            assert_near({ 1.5, -3, 0 }, game.world:get_gravity())
            assert_near(8, globals.bullet3d.get_rigid_body(game:spawn("/a.go")):get_linear_sleeping_threshold())
            assert.equal("A = B", globals.sys.get_config_string("project.title"))
            assert.equal(7, globals.sys.get_config_int("project.absent", 7))
        end)

        it("is overridden by options", function()
            local game, globals = fixtures.create_game(FILES, { gravity = { 0, 0, 2 }, scale = 0.5 })
            assert_near({ 0, 0, 2 }, game.world:get_gravity())
            assert_near(1.6, globals.bullet3d.get_rigid_body(game:spawn("/a.go")):get_linear_sleeping_threshold())
        end)

        it("names the collection that load takes by default", function()
            local game, globals = fixtures.create_game {
                ["/game.project"] = "[bootstrap]\nmain_collection = /sub/start.collectionc\n",
                ["/sub/start.collection"] = 'name: "start"\n' .. fixtures.format_instance("a", "/a.go"),
                ["/a.go"] = "",
            }
            game:load()
            assert.equal("url: [start:/a]", tostring(globals.msg.url("/a")))
        end)

        for text, fragments in pairs {
            ["[physics]\n\ngravity_y = -9,8\n"] = { "/game.project:3:", "physics.gravity_y must be a number", "-9,8" },
            ["[physics]\ntype = 4D\n"] = { "/game.project:2:", "must be 2D or 3D" },
            ["[physics]\ngravity\n"] = { "/game.project:2:", "key = value" },
            ["[physics]\ntype\u{A0}= 3D\n"] = { "/game.project:2:", "non-ASCII character" },
            ["scale = 1\n"] = { "/game.project:1:", "[section]" },
        } do
            it("reports: " .. fragments[2], function()
                assert_raises(fragments, fixtures.create_game, { ["/game.project"] = text })
            end)
        end
    end)

    describe(".collisionobject", function()
        it("gives Defold's model of a body", function()
            local body = create_body(fixtures.format_collision_object {
                mass = 3, friction = 0.25, restitution = 0.75, offset = "x: 2.0\n", group = "a", masks = { "b", "a" },
                extra = "linear_damping: 0.125\nangular_damping: 0.5\nlocked_rotation: true\nbullet: true",
            })
            assert_near({ 3, 0.25, 0.75 }, { body:get_mass(), body:get_friction(), body:get_restitution() })
            assert_near({ 0.125, 0.5 }, { body:get_damping() })
            assert_near({ 0, 0, 0 }, body:get_angular_factor())
            assert_near({ 0, 0, 0 }, body:get_center_of_mass_position())
            assert_near({ 2, 0, 0 }, (body:get_shape(1):get_local_transform()))
            assert.same({ 1, 3 }, { body:get_collision_filter_group(), body:get_collision_filter_mask() })
            assert.equal("multiply", body:get_shape(1):get_friction_mixing())
            assert.equal("multiply", body:get_shape(1):get_restitution_mixing())
        end)

        it("reads each shape from its part of the data, with the .convexshape last", function()
            local body = create_body([[
                type: 2 mass: 0 friction: 0 restitution: 0 group: "a" collision_shape: "/a.convexshape"
                embedded_collision_shape {
                  shapes { shape_type: TYPE_CAPSULE index: 1 count: 2 rotation { z: 1 w: 0 } }
                  shapes { shape_type: TYPE_SPHERE index: 0 count: 1 }
                  shapes { shape_type: TYPE_HULL index: 3 count: 12 }
                  data: [2.5E-1, 0.5f, 3, 0,0,0, 1,0,0, 0,1,0, 0,0,1] # a comment
                }]], { ["/a.convexshape"] = "shape_type: TYPE_BOX\ndata: 1\ndata: 2\ndata: 3\n" })
            local shapes = body:get_shapes()
            assert.is_true(body:is_static())
            assert_near({ 1, 3 }, { shapes[1]:get_shape().diameter, shapes[1]:get_shape().height })
            assert_near({ 0, 0, 1, 0 }, (select(2, shapes[1]:get_local_transform())))
            assert_near(0.5, shapes[2]:get_shape().diameter)
            assert_near({ 0, 0, 1 }, shapes[3]:get_shape().vertices[4])
            assert_near({ 2, 4, 6 }, shapes[4]:get_shape().dimensions)
        end)

        it("loads a mesh, or its hull, from a glTF file, for any type", function()
            local function tetrahedron(s)
                return compat.string_pack("<" .. ("f"):rep(12), 0, 0, 0, s, 0, 0, 0, s, 0, 0, 0, s)
            end
            local files = {
                ["/a.bin"] = tetrahedron(1) .. tetrahedron(2) .. string.char(0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3),
                ["/a.gltf"] = [[{ "asset": { "version": "2.0" }, "buffers": [{ "uri": "a.bin", "byteLength": 108 }],
                    "bufferViews": [{ "buffer": 0, "byteLength": 108 }],
                    "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
                        { "bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC3" },
                        { "bufferView": 0, "byteOffset": 96, "componentType": 5121, "count": 12, "type": "SCALAR" }],
                    "meshes": [{ "name": "small", "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 2 }] },
                        { "name": "large", "primitives": [{ "attributes": { "POSITION": 1 }, "indices": 2 }] }],
                    "nodes": [{ "mesh": 0 }, { "mesh": 1 }], "scenes": [{ "nodes": [0, 1] }] }]],
            }
            local shapes = create_body([[
                type: COLLISION_OBJECT_TYPE_DYNAMIC mass: 1 friction: 0 restitution: 0 group: "a"
                embedded_collision_shape {
                  shapes { shape_type: TYPE_MESH mesh_scene: "/a.gltf" mesh_name: "large" }
                  shapes { shape_type: TYPE_HULL mesh_scene: "/a.gltf" mesh_index: 0 }
                }]], files):get_shapes()
            assert.equal(bullet3d.shape.SHAPE_TYPE_MESH, shapes[1]:get_type())
            assert_near({ 2, 2, 2 }, shapes[1]:get_aabb().upper)
            assert.equal(bullet3d.shape.SHAPE_TYPE_HULL, shapes[2]:get_type())
            assert_near({ 1, 1, 1 }, shapes[2]:get_aabb().upper)
        end)

        it("shares geometry until an object changes its own", function()
            local a, game = create_body(fixtures.format_collision_object())
            local b = game.globals.bullet3d.get_rigid_body(game:spawn("/a.go"))
            assert.is_true(a:get_shape(1):get_geometry() == b:get_shape(1):get_geometry())
            game.globals.physics.set_shape("/a#body", "main", { type = 1, dimensions = bullet3d.vmath.vector3(3) })
            assert_near({ 1, 1, 1 }, b:get_shape(1):get_shape().dimensions)
        end)

        for _, case in ipairs {
            { "mass: 1.0", "mass: heavy", 2, "mass must be a finite number, got heavy" },
            { "mass: 1.0", "mass: 1,5", 2, "expected the name of a field, got '5'" },
            { "mass: 1.0", "mass: 0.0", 2, "must be above 0" },
            { "mass: 1.0", "mass 1.0", 2, "expected ':' or '{' after mass" },
            { "mass: 1.0", "mass: 1.0\nmass: 2.0", 3, "mass is given twice" },
            { "mass: 1.0\n", "", 1, "the field mass is missing" },
            { "DYNAMIC", "STATIC", 2, "must be 0" },
            { "DYNAMIC", "WOBBLY", 1, "must be one of COLLISION_OBJECT_TYPE_DYNAMIC" },
            { 'group: "all"', 'group: "all', 5, "no closing quote" },
            { 'group: "all"', 'group: "a\\ll"', 5, "expected an escape" },
            { 'group: "all"', "group: all", 5, "must be a quoted string" },
            { "count: 3", "count: 4", 14, "are outside the 3 numbers" },
            { "count: 3", "count: 2", 8, "a box takes 3" },
            { "data: 0.5\n}", "data: -0.5\n}", 8, "greater than zero" },
            { "data: 0.5\n}", "data: 0.5", 7, "embedded_collision_shape has no closing '}'" },
            { "rotation {", "rotation { w: 0", 12, "non-zero quaternion" },
            { "embedded_collision_shape", "other", 1, "at least one shape" },
            { "^", "<<<<<<< HEAD\n", 1, "got '<<<<<<< HEAD'" },
            { "^", 'collision_shape: "/a.tilemap"\n', 1, "does not support tilemap" },
            { "^", 'collision_shape: "/a.png"\n', 1, "expected the path of a .convexshape" },
            { "^", ("a {"):rep(100000), 1, "nested more than" },
        } do
            it("reports: " .. case[4], function()
                local text = fixtures.format_collision_object():gsub(case[1], case[2], 1)
                assert_raises({ ("/a.collisionobject:%d:"):format(case[3]), case[4] }, create_body, text)
            end)
        end
    end)

    describe(".collection", function()
        local FILES = {
            ["/game.project"] = "[physics]\ntype = 3D\ngravity_y = -2\n",
            ["/a.script"] = 'go.property("n", 1) go.property("m", 1) go.property("k", 1) go.property("to", msg.url())',
            ["/a.go"] = fixtures.format_script("/a.script", fixtures.format_property("n", "NUMBER", "2.0")
                .. fixtures.format_property("m", "NUMBER", "2.0") .. fixtures.format_property("k", "NUMBER", "2.0"))
                .. fixtures.format_component("art", "/absent.sprite")
                .. fixtures.format_embedded("tune", "sound", "not { protobuf\n"),
            ["/sub/inner.collection"] = 'name: "inner"\n'
                .. fixtures.format_instance("child", "/a.go", 'position { x: 1 } component_properties { id: "script"\n'
                    .. fixtures.format_property("m", "NUMBER", "3.0") .. fixtures.format_property("k", "NUMBER", "3.0")
                    .. fixtures.format_property("to", "URL", "parent#body") .. "}")
                .. 'embedded_instances { id: "parent" children: "child" position { y: 1 } data: '
                .. fixtures.quote_string(fixtures.format_body { type = "STATIC", group = "caf\\303\\251" }) .. "}\n",
            ["/main.collection"] = [[
                name: "main"
                collection_instances {
                  id: "level" collection: "/sub/inner.collection"
                  position { x: 10 } rotation { z: 0.70710678 w: 0.70710678 } scale3 { x: 2 y: 2 z: 2 }
                  instance_properties { id: "child" properties { id: "script" ]]
                .. fixtures.format_property("k", "NUMBER", "4.0") .. "} }\n}\n",
        }

        for name, convert in pairs {
            ["unchanged"] = function(text) return text end,
            ["with Windows line endings"] = function(text) return (text:gsub("\n", "\r\n")) end,
            ["with a byte order mark"] = function(text) return "\u{FEFF}" .. text end,
            ["with no final newline"] = function(text) return (text:gsub("\n$", "")) end,
        } do
            it("reads nested collections " .. name, function()
                local files = {}
                for path, text in pairs(FILES) do
                    files[path] = convert(text)
                end
                local game, globals = fixtures.create_game(files)
                game:load("/main.collection")
                local self, go = game:get_self("/level/child#script"), globals.go
                assert_near({ 0, -2, 0 }, game.world:get_gravity())
                assert_near({ 8, 0, 0 }, game.world:get_object("/level/parent#body"):get_position())
                assert_near({ 2, 2, 2 }, globals.physics.get_shape("/level/parent#body", "main").dimensions)
                assert_near({ 8, 2, 0 }, go.get_world_position("/level/child"))
                assert_near({ 1, 0, 0 }, go.get_position("/level/child"))
                assert.equal(hash("/level/parent"), go.get_parent("/level/child"))
                assert.equal(hash("café"), globals.physics.get_group("/level/parent#body"))
                assert.same({ 2, 3, 4, "[main:/level/parent#body]" }, { self.n, self.m, self.k, "" .. self.to })
            end)
        end

        it("finds the line of an error in text that is embedded twice", function()
            local text = 'name: "main"\nembedded_instances {\n  id: "a"\n  data: '
                .. fixtures.quote_string(fixtures.format_body { friction = "much" }) .. "\n}\n"
            local line = select(2, text:sub(1, (text:find("much"))):gsub("\n", "")) + 1
            local game = fixtures.create_game { ["/a.collection"] = text }
            assert_raises({ ("/a.collection:%d:"):format(line), "friction" }, game.load, game, "/a.collection")
        end)

        for fragment, text in pairs {
            ["absent.go"] = fixtures.format_instance("b", "/absent.go"),
            ["used twice"] = fixtures.format_instance("a", "/a.go"),
            ["no game object 'c'"] = fixtures.format_instance("b", "/a.go", 'children: "c"'),
            ["form a cycle"] = fixtures.format_instance("b", "/a.go", 'children: "b"'),
            ["contains itself"] = 'collection_instances { id: "b" collection: "/a.collection" }',
            ["is not a vector3"] = fixtures.format_instance("b", "/b.go",
                'component_properties { id: "script" ' .. fixtures.format_property("n", "VECTOR3", "1, 2") .. "}"),
            ["must be a number, got hash"] = fixtures.format_instance("b", "/b.go",
                'component_properties { id: "script" ' .. fixtures.format_property("n", "HASH", "x") .. "}"),
        } do
            it("creates nothing when it reports: " .. fragment, function()
                local game, globals = fixtures.create_game {
                    ["/a.collection"] = fixtures.format_instance("a", "/a.go") .. text,
                    ["/a.go"] = fixtures.format_body(),
                    ["/b.go"] = fixtures.format_script("/b.script"),
                    ["/b.script"] = 'go.property("n", 1)',
                }
                assert.matches("^/a%.collection:%d+: ", assert_raises(fragment, game.load, game, "/a.collection"))
                assert.equal(0, game.world:get_collision_object_count())
                assert.is_false(globals.go.exists("/a"))
                fixtures.run_frames(game)
            end)
        end

        it("names UTF-16, or an empty file, as the cause", function()
            local game = fixtures.create_game { ["/a.collection"] = "\xFF\xFEn\0a\0", ["/b.collection"] = "" }
            assert_raises({ "/b.collection:1:", "empty" }, game.load, game, "/b.collection")
            assert_raises({ "/a.collection:1:", "UTF-16" }, game.load, game, "/a.collection")
        end)
    end)
end)
