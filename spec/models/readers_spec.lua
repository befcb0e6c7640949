local bullet3d = require "bullet3d"
local helpers = require "spec.models.helpers"
local measure = require "spec.models.measure"
local samples = require "spec.models.samples"
local support = require "spec.support"
local pack = require("bullet3d.compat").string_pack
local read_model = helpers.read_model
local assert_rejected = helpers.assert_rejected
local assert_box = helpers.assert_box
local assert_near = support.assert_near

local function replace(text, old, new)
    local first, last = text:find(old, 1, true)
    return text:sub(1, first - 1) .. new .. text:sub(last + 1)
end

describe("every mesh format", function()
    local variants = {
        ["a byte order mark"] = function(text) return "\xef\xbb\xbf" .. text end,
        ["CRLF"] = function(text) return text:gsub("\n", "\r\n") end,
        ["CR"] = function(text) return text:gsub("\n", "\r") end,
        ["tabs"] = function(text) return text:gsub(" ", "\t") end,
        ["indentation and trailing spaces"] = function(text) return "  " .. text:gsub("\n", " \n\t ") end,
        ["blank lines"] = function(text) return "\n" .. text:gsub("\n", "\n\n") end,
        ["comments"] = function(text) return "# é\n" .. text:gsub("\n", " # a\\\n#b\n") end,
        ["upper case"] = string.upper,
        ["no final newline"] = function(text) return text:sub(1, -2) end,
        ["a DOS end-of-file mark"] = function(text) return text .. "\x1a" end,
        ["decimal commas"] = function(text) return text:gsub("3%.5", "3,5") end,
        ["exponents"] = function(text) return text:gsub("3%.5", "+.35E+001") end,
    }

    for _, sample in ipairs(samples.boxes) do
        it("reads " .. sample.name .. " from bytes and from a path with spaces, accents and capitals", function()
            local directory = helpers.create_temporary_directory()
            local path = directory:write("Grüne Kiste.v2." .. sample.format:upper(), sample.bytes)
            assert_box(read_model(sample.bytes, sample.format).mesh)
            assert_box(bullet3d.model.load(path).mesh)
            assert_box(bullet3d.geometry.load(path):get_mesh())
            assert_box(bullet3d.geometry.load_bytes(sample.bytes, sample.format):get_mesh())
        end)

        for name, change in pairs(sample.text and variants or {}) do
            it("reads " .. sample.name .. " with " .. name .. " as the clean file", function()
                assert.same(read_model(sample.bytes, sample.format), read_model((change(sample.bytes)), sample.format))
            end)
        end

        if sample.format ~= "obj" then -- which has no count and no closing word
            it("rejects " .. sample.name .. " that is truncated anywhere", function()
                local needed = sample.bytes:gsub(" cube\n$", ""):gsub("\n$", "")
                for length = 0, #needed - 1 do
                    assert_rejected("(bytes): ", needed:sub(1, length), sample.format)
                end
            end)
        end
    end

    it("names UTF-16 as the cause", function()
        for _, format in ipairs { "obj", "off", "ply", "stl", "gltf", "mochi.json" } do
            assert_rejected("UTF-16", "\xff\xfe" .. samples.stl:gsub(".", "%0\0"), format)
        end
    end)

    it("gives nil and a message that names a file that cannot be read", function()
        local directory = helpers.create_temporary_directory()
        directory:run("mkdir directory.obj && mkfifo pipe.obj")
        for _, load in ipairs { bullet3d.model.load, bullet3d.geometry.load } do
            helpers.assert_failure(directory:get_path("gone.obj") .. ": No such file",
                load(directory:get_path("gone.obj")))
            helpers.assert_failure("directory.obj: Is a directory", load(directory:get_path("directory.obj")))
            helpers.assert_failure("pipe.obj: Not a regular file", load(directory:get_path("pipe.obj")))
            helpers.assert_failure("empty.stl: the file is empty", load(directory:write("empty.stl", "")))
            helpers.assert_failure("a.fbx: the extension must be one of obj,",
                load(directory:write("a.fbx", samples.obj)))
            helpers.assert_failure("bad.obj: line 2: expected a finite number, got 'x'",
                load(directory:write("bad.obj", "\nv x")))
        end
    end)

    it("raises on misuse", function()
        support.assert_raises({ "model.load", "path" }, bullet3d.model.load)
        support.assert_raises({ "format", "mochi.json" }, bullet3d.geometry.load_bytes, samples.obj, "fbx")
        support.assert_raises({ "bake_scal", "bake_scale" }, bullet3d.geometry.load, "a.obj", { bake_scal = 2 })
        support.assert_raises("path", bullet3d.geometry.load, "a.obj\0.obj")
    end)
end)

describe("numbers in text", function()
    local function assert_parsed(texts)
        local lines = {}
        for i, text in ipairs(texts) do
            lines[i] = "v 0 0 " .. text
        end
        local vertices = read_model(table.concat(lines, "\n"), "obj").mesh.vertices
        for i, text in ipairs(texts) do
            assert.equal(tonumber(text), vertices[3 * i], text)
        end
    end

    it("round to the nearest double in the hard cases", function()
        local halfway = "1.00000000000000011102230246251565404236316680908203125"
        assert_parsed { "5.", ".5", "-0", "1e-400", "4.9e-324", "2.2250738585072011e-308", "0.9007199254740993",
            "0." .. ("0"):rep(400) .. "1e401", "1" .. ("0"):rep(900) .. "e-900", "18446744073709551616e-19",
            halfway, halfway .. ("0"):rep(900) .. "1", "000000000000000000000000.1" }
        assert.equal(0, read_model("v 0 0 0e999999999", "obj").mesh.vertices[3]) -- beyond LuaJIT's tonumber
    end)

    it("agree with the C library on every length", function()
        local random, texts = support.random(6), {}
        for i = 1, 6000 do
            local pattern = "%." .. random:integer(0, 22) .. random:pick { "e", "f", "g" }
            texts[i] = pattern:format(random:number(-1, 1) * 10.0 ^ random:integer(-25, 8))
        end
        assert_parsed(texts)
    end)

    it("must be whole words, finite and in range", function()
        for _, text in ipairs { "nan", "inf", "1e999", "1e", "-", ".", "1.2.3", "0x10", "1,", "1,234.5" } do
            assert_rejected("line 1: expected a finite number", "v " .. text .. " 0 0", "obj")
        end
        assert_rejected("line 1: a vertex must be finite and within 1e+09", "v 0 0 2e9", "obj")
    end)
end)

describe("a face", function()
    -- Reads the polygon from each of its vertices, in both windings and on each axis.
    local function assert_triangulated(polygon, area, starts)
        local count = math.floor(#polygon / 2)
        for start = 0, (starts or count) - 1 do
            local lines, vertices, pattern = {}, {}, ({ "v %s %s 1", "v 1 %s %s", "v %s 1 %s" })[start % 3 + 1]
            for i = 1, count do
                lines[i] = pattern:format(polygon[2 * i - 1], polygon[2 * i])
                vertices[i] = (start + (start % 2 == 0 and i or -i)) % count + 1
            end
            local mesh = read_model(table.concat(lines, "\n") .. "\nf " .. table.concat(vertices, " "), "obj").mesh
            assert.equal(3 * (count - 2), #mesh.indices)
            assert_near(area, measure.compute_area(mesh), area * 1e-9)
            assert_near(area / 3, math.abs(measure.compute_volume(mesh)), area * 1e-9) -- so all triangles face one way
        end
    end

    it("may be concave", function()
        assert_triangulated({ 0, 0, 4, 0, 1, 1, 0, 4 }, 4)
        assert_triangulated({ 0, 0, 3, 0, 3, 3, 2, 3, 2, 1, 1, 1, 1, 3, 0, 3 }, 7)
    end)

    it("may have vertices that repeat or lie on an edge", function()
        assert_triangulated({ 0, 0, 1, 0, 2, 0, 2, 0, 2, 1, 1, 1, 1, 2, 0, 2, 0, 1, 0, 0 }, 3)
    end)

    it("may have a hole that is bridged to its polygon", function()
        assert_triangulated({ 0, 0, 4, 0, 4, 4, 0, 4, 0, 0, 1, 1, 1, 3, 3, 3, 3, 1, 1, 1 }, 12)
    end)

    it("may be any star", function()
        local random = support.random(3)
        for _ = 1, 30 do
            local polygon, count, area = {}, random:integer(5, 80), 0
            for i = 1, count do
                local radius, angle = random:number(0.1, 1), 2 * math.pi * i / count
                polygon[2 * i - 1], polygon[2 * i] = radius * math.cos(angle), radius * math.sin(angle)
            end
            for i = 1, count do
                local j = i % count + 1
                area = area + (polygon[2 * i - 1] * polygon[2 * j] - polygon[2 * j - 1] * polygon[2 * i]) / 2
            end
            assert_triangulated(polygon, area, 2)
        end
    end)

    it("may be a comb of 20,000 vertices", function()
        local polygon = { 10000, 0, 0, 0 }
        for x = 0, 9998, 2 do
            table.move({ x, 9, x + 1, 9, x + 1, 1, x + 2, 1 }, 1, 8, #polygon + 1, polygon)
        end
        assert_triangulated(polygon, 50000, 2)
    end)

    it("may have 20,000 vertices and only two ears at a time", function()
        local polygon = { 0, -1 }
        for x = -10000, 10000 do
            table.move({ -x, 1 }, 1, 2, #polygon + 1, polygon)
        end
        assert_triangulated(polygon, 20000, 2)
    end)

    it("keeps its count of triangles where it crosses itself or has no area", function()
        assert.equal(9, #read_model("v 0 0 0\nv 2 2 0\nv 2 0 0\nv 0 2 0\nv 1 -3 0\nf 1 2 3 4 5", "obj").mesh.indices)
        assert.equal(9, #read_model("v 0 0 0\nv 1 0 0\nv 2 0 0\nv 3 0 0\nv 4 0 0\nf 1 2 3 4 5", "obj").mesh.indices)
    end)
end)

describe("OBJ", function()
    local points = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

    it("keeps its vertex list and takes every form of vertex", function()
        local text = points .. "v 0 0 0 1 0.5 0.5\nvt 0 0\nf 1/9 2//9 \\\r\n 3/9/9\nf -1 -2 -3\nl 1 2\n"
        local mesh = read_model(text, "obj").mesh
        assert.same({ 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0 }, mesh.vertices)
        assert.same({ 1, 2, 3, 4, 3, 2 }, mesh.indices)
    end)

    it("takes faces before their vertices", function()
        assert.same({ 1, 2, 3 }, read_model("f 1 2 3\n" .. points, "obj").mesh.indices)
    end)

    it("keeps the names of the materials that faces use", function()
        local faces = { "", "usemtl idle\nusemtl Material #25\n", "usemtl wet stone # note\n", "usemtl\n",
            "usemtl Material #25\n", "" }
        local text = points .. table.concat(faces, "f 1 2 3\n")
        local mesh = read_model(text, "obj").mesh
        assert.same({ "Material #25", "wet stone" }, mesh.materials)
        assert.same({ 0, 1, 2, 0, 1 }, mesh.triangle_materials)
        local world = bullet3d.world.create()
        local object = world:create_object { type = "static", shape = bullet3d.geometry.load_bytes(text, "obj") }
        assert.equal("wet stone", object:get_shape(1):get_material_name(3))
    end)

    it("gives one object or group by name, with only its vertices", function()
        local text = "o Left Wall\n" .. points .. "f 1 2 3\no roof\nv 0 0 5\ng tiles red\nf 2 3 4\ng other\nf 1 2 4\n"
        assert.same({ 0, 0, 0, 1, 0, 0, 0, 1, 0 }, read_model(text, "obj", { mesh_name = "Left Wall" }).mesh.vertices)
        assert.same({ 1, 0, 0, 0, 1, 0, 0, 0, 5 }, read_model(text, "obj", { mesh_name = "red" }).mesh.vertices)
        assert.equal(6, #read_model(text, "obj", { mesh_name = "roof" }).mesh.indices)
        assert_rejected("no mesh is named 'Left'", text, "obj", { mesh_name = "Left" })
    end)

    it("names the line of each fault", function()
        assert_rejected("line 4: a face uses vertex 4, but the file has 3", points .. "f 1 2 4\nf 1 2 3", "obj")
        assert_rejected("line 4: expected a vertex index (from 1, or back from -1), got '0'", points .. "f 0 1 2",
            "obj")
        assert_rejected("got '-4'", points .. "f -4 1 2", "obj")
        assert_rejected("got the end of the file", points .. "f 1 2", "obj")
        assert_rejected("line 2: expected a finite number, got the end of the line", "\r\nv 1 2\r\n", "obj")
        assert_rejected("line 1: expected an OBJ statement, got 'v1'", "v1 2 3\n" .. points, "obj")
        assert_rejected("free-form", points .. "surf 0 1 0 1 1 2 3", "obj")
        assert_rejected("no vertices", "# nothing\n", "obj")
    end)
end)

describe("OFF", function()
    it("takes the usual headers", function()
        for _, header in ipairs { "OFF 8 6 12", "OFF8 6 0", "8 6 12", "COFF\n8 6", "OFF\n8\n6\n12" } do
            assert_box(read_model(replace(samples.off, "OFF\n8 6 12", header), "off").mesh)
        end
    end)

    it("skips colours, and takes faces that run over lines", function()
        local text = samples.off:gsub("3%.5\n", "3.5 255 0 0 255\n"):gsub("\n4 (%d %d) (%d %d)", "\n4 %1\n%2 1 0 0")
        assert_box(read_model(text, "off").mesh)
    end)

    it("reads several vertices from one line", function()
        local faces = samples.format_rows("4 %d %d %d %d 1 0 0", samples.quads)
        for keyword, columns in pairs { OFF = "", NOFF = " 0 1 0", STCOFF = " 1 0 0 1 0.5 0.5" } do
            local vertices = samples.format_rows("%s %s %s" .. columns, samples.vertices)
            for _, pattern in ipairs { "(.-)\n", "(.-)\n(.-\n)" } do
                local joined = vertices:gsub(pattern, function(first, second) return first .. " " .. (second or "") end)
                assert_box(read_model(keyword .. " 8 6 0\n" .. joined .. "\n" .. faces, "off").mesh)
            end
        end
    end)

    it("rejects wrong counts and indices", function()
        assert_rejected("line 2: the file is too short for its 4000000000 vertices", "OFF\n4000000000 1 0\n0 0 0\n",
            "off")
        assert_rejected("line 16: expected no more faces", replace(samples.off, "8 6", "8 5"), "off")
        assert_rejected("line 11: expected a vertex index", replace(samples.off, "4 0 3", "4 8 3"), "off")
        assert_rejected("three dimensions", "4OFF\n1 0 0\n0 0 0 0\n", "off")
        assert_rejected("as text, got 'BINARY'", "OFF BINARY\n", "off")
    end)
end)

describe("PLY", function()
    it("skips other properties and elements, in any order, and welds", function()
        local header = "ply\r\nformat binary_big_endian 1.0\r\nMade by me\r\nelement face 1\r\ncomment end_header\r\n"
            .. "property list uint8 float32 uv\r\nproperty list ushort uint vertex_index\r\nelement edge 1\r\n"
            .. "property char a\r\nelement vertex 4\r\nproperty short z\r\nproperty uchar red\r\nproperty double y\r\n"
            .. "property int x\r\nend_header\r\n"
        local body = pack(">BffI2I4I4I4b", 2, 0, 0, 3, 3, 2, 1, 7)
            .. samples.pack_rows(">i2Bdi4", { { -3, 9, 0.1, -1 }, { -3, 8, 0.1, -1 }, { 0, 0, 0, 1 }, { 1, 0, 0, 0 } })
        local mesh = read_model(header .. body, "ply").mesh
        assert.same({ -1, 0.1, -3, 1, 0, 0, 0, 0, 1 }, mesh.vertices)
        assert.same({ 3, 2, 1 }, mesh.indices)
    end)

    it("keeps a first data byte that looks like a line end", function()
        local mesh = read_model(replace(samples.little_ply, "end_header\n\0", "end_header\n\n"), "ply").mesh
        assert.equal(10 * 2 ^ -149, mesh.vertices[1])
    end)

    it("reads triangle strips", function()
        local text = replace(samples.ply:match("^.-0 2 3.5\n"), "face 6", "tristrips 1") .. "8 0 1 3 2 -1 4 5 7\n"
        assert.same({ 1, 2, 4, 4, 2, 3, 5, 6, 8 }, read_model(text, "ply").mesh.indices)
    end)

    it("makes a hull of a point cloud", function()
        local text = replace(samples.ply:match("^.-0 2 3.5\n"), "face 6", "face 0")
        assert.same({}, read_model(text, "ply").mesh.indices)
        local cloud = bullet3d.geometry.load_bytes(text, "ply")
        assert.equal(bullet3d.shape.SHAPE_TYPE_HULL, cloud:get_type())
        assert_near(7, cloud:hull_of():get_volume())
    end)

    it("rejects wrong headers, counts and indices", function()
        assert_rejected("too short for its 4000000000 elements 'face'", replace(samples.big_ply, "e 6", "e 4000000000"),
            "ply")
        assert_rejected("more data than the header counts", replace(samples.ply, "face 6", "face 5"), "ply")
        assert_rejected("x, y and z", replace(samples.ply, "float z", "float w"), "ply")
        assert_rejected("line 4: expected a property type", replace(samples.ply, "float x", "real x"), "ply")
        assert_rejected("line 18: expected a vertex index from 0 to 7, got 8", replace(samples.ply, "4 0 3", "4 8 3"),
            "ply")
        assert_rejected("line 10: expected the end of the line", replace(samples.ply, "\n0 0 0\n", "\n0 0 0 0\n"),
            "ply")
    end)
end)

describe("STL", function()
    it("reads every solid, or one by name", function()
        local text = samples.stl .. samples.stl:gsub("cube", "Tall One"):gsub("3%.5", "7")
        assert_near(21, measure.compute_volume(read_model(text, "stl").mesh))
        assert_near(14, measure.compute_volume(read_model(text, "stl", { mesh_name = "Tall One" }).mesh))
        assert_rejected("no mesh is named 'ball'", text, "stl", { mesh_name = "ball" })
    end)

    it("welds across a long file", function()
        local facets = samples.binary_stl:sub(85):rep(200)
        for _, bytes in ipairs { samples.stl:rep(200), pack("<c80I4", "", 2400) .. facets } do
            local mesh = read_model(bytes, "stl").mesh
            assert_near({ 24, 200 * 7 }, { #mesh.vertices, measure.compute_volume(mesh) })
        end
    end)

    it("ignores normals, and welds -0 to 0", function()
        local text = samples.stl:gsub("normal 0 0 0", "normal nan -1.#IND00 0"):gsub("vertex 0", "vertex -0", 3)
        assert_box(read_model(text, "stl").mesh)
    end)

    it("takes padding after binary facets, but no facet that is not counted", function()
        assert_box(read_model(samples.binary_stl .. "\r\n", "stl").mesh)
        assert_box(read_model(samples.binary_stl .. ("\0"):rep(340), "stl").mesh)
        assert_rejected("12 triangles take 684 bytes, but the file has 734", samples.binary_stl .. ("x"):rep(50), "stl")
        assert_rejected("40000000 triangles take", pack("<c80I4", "", 40000000), "stl")
    end)
end)
