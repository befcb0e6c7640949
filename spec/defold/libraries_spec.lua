local fixtures = require "spec.defold.fixtures"
local support = require "spec.support"
local system = require "spec.support.system"

local assert_near, assert_raises = support.assert_near, support.assert_raises

local URLS = { "https://libraries.invalid/a.zip", "https://libraries.invalid/b.zip" }

-- The editor's name for the archive of `url`. sha1sum is the oracle for the digest.
local function get_archive_path(url, etag)
    local digest = system.get_output_lines("printf %s " .. system.quote(url) .. " | sha1sum")[1]:sub(1, 40)
    return ("/.internal/lib/%s-%s.zip"):format(digest, etag or "")
end

-- Returns the bytes of an archive of `files`, from the zip program.
local function create_archive(files, zip_options)
    local root = fixtures.write_project(files)
    system.get_output_lines(("cd %s && zip -qr %s archive.zip *"):format(system.quote(root), zip_options or ""))
    return system.read_file(root .. "/archive.zip")
end

local function create_library(value)
    return create_archive {
        ["/game.project"] = "[library]\ninclude_dirs = shared\n", ["/shared/m.lua"] = "return " .. value,
    }
end

describe("a library dependency in the Defold host", function()
    after_each(fixtures.clean_up)

    local function create_game(files, dependencies)
        files["/game.project"] = "[physics]\ntype = 3D\n[project]\n" .. (dependencies or "dependencies#0 = " .. URLS[1])
        return fixtures.create_game(files)
    end

    for _, case in ipairs {
        { root = "", zip_options = "-0", include_dirs = "one two" },
        { root = "/repository-1.0", zip_options = "-9", include_dirs = "one,two" },
        { root = "/a/b", zip_options = "-D -fz", include_dirs = "one, two/" },
    } do
        it(("mounts '%s' from '%s/' of a zip %s"):format(case.include_dirs, case.root, case.zip_options), function()
            local game, globals = create_game {
                [get_archive_path(URLS[1], "InYxIg==")] = create_archive({
                    [case.root .. "/game.project"] = "\u{FEFF}[library]\r\ninclude_dirs = " .. case.include_dirs,
                    [case.root .. "/one/deep/m.lua"] = "return #'" .. ("x"):rep(100000) .. "'",
                    [case.root .. "/two/a.go"] = fixtures.format_script("/two/a.script")
                        .. fixtures.format_body { mass = 7 },
                    [case.root .. "/two/a.script"] = "function init() log(require 'one.deep.m') end",
                    [case.root .. "/private/m.lua"] = "return 1",
                    [case.root .. "/top.lua"] = "return 1",
                }, case.zip_options),
            }
            game:spawn("/two/a.go", { id = "/a" })
            assert.same({ 100000 }, globals.logged)
            assert_near(7, globals.go.get("/a#body", "mass"))
            assert_raises("module 'private.m' not found", globals.require, "private.m")
            assert_raises("module 'top' not found", globals.require, "top")
            assert_raises({ ".zip:", "one/absent.lua" }, globals.require, "one.absent")
        end)
    end

    it("is shadowed by a later library, and by a directory of the project", function()
        local first, second = create_library(1), create_library(2)
        local function load_module(dependencies, files)
            files = files or {}
            files[get_archive_path(URLS[1])], files[get_archive_path(URLS[2], "e")] = first, second
            return select(2, create_game(files, dependencies)).require("shared.m")
        end
        assert.equal(2, load_module(("dependencies#10 = %s\ndependencies#9 = %s"):format(URLS[2], URLS[1])))
        assert.equal(1, load_module(("dependencies = %s,%s"):format(URLS[2], URLS[1])))
        assert.equal(1, load_module()) -- The archive of a URL that is not listed is unused.
        assert.equal(3, load_module(nil, { ["/shared/m.lua"] = "return 3" }))
        assert_raises("not found", load_module, nil, { ["/shared/other.lua"] = "" })
    end)

    it("supplies a mesh", function()
        local game = create_game {
            ["/a.go"] = fixtures.format_embedded("body", "collisionobject", [[
                type: COLLISION_OBJECT_TYPE_STATIC mass: 0 friction: 0 restitution: 0 group: "a"
                embedded_collision_shape { shapes { shape_type: TYPE_MESH mesh_scene: "/art/a.obj" } }]]),
            [get_archive_path(URLS[1])] = create_archive {
                ["/game.project"] = "[library]\ninclude_dirs = art",
                ["/art/a.obj"] = "v 0 0 0\nv 2 0 0\nv 0 3 4\nf 1 2 3\n",
            },
        }
        game:spawn("/a.go", { id = "/a" })
        assert_near({ 2, 3, 4 }, game.world:get_object("/a#body"):compute_aabb().upper)
    end)

    it("is not opened while the project has every file", function()
        local game, globals = create_game { ["/own/m.lua"] = "return 5" }
        assert.equal(5, globals.require("own.m"))
        assert.is_nil(game.state.project.libraries)
    end)

    it("is named by its URL when its archive is missing or invalid", function()
        local function expect_error(fragment, archive)
            local _, globals = create_game { [get_archive_path(URLS[1])] = archive }
            assert_raises({ URLS[1], fragment }, globals.require, "shared.m")
        end
        expect_error("Fetch Libraries", nil)
        expect_error("Not a zip archive", "<html>404</html>")
        expect_error("Not a zip archive", create_library(1):sub(1, -30))
        expect_error("contains no game.project", create_archive { ["/shared/m.lua"] = "" })
        expect_error("game.project:1: expected '[section]'", create_archive { ["/game.project"] = "?" })
    end)

    it("fails the checksum of a damaged entry", function()
        local _, globals = create_game { [get_archive_path(URLS[1])] = create_library(1):gsub("return 1", "return 2") }
        assert_raises({ "shared/m.lua", "CRC error" }, globals.require, "shared.m")
    end)

    it("cannot be read after its archive is closed", function()
        local root = fixtures.write_project { ["/a.zip"] = create_library(1) }
        local archive = assert(require("bullet3d.zip").open(root .. "/a.zip"))
        assert.equal("return 1", archive:read_entry("shared/m.lua"))
        archive:close()
        archive:close()
        assert_raises("the archive is closed", archive.read_entry, archive, "shared/m.lua")
    end)
end)
