local bullet3d = require "bullet3d"
local helpers = require "spec.models.helpers"
local measure = require "spec.models.measure"
local samples = require "spec.models.samples"
local pack = require("bullet3d.compat").string_pack
local assert_near = require("spec.support").assert_near

local function read_mesh(changes, options)
    return helpers.read_model(samples.make_gltf(changes), "gltf", options).mesh
end

local function assert_rejected(fragment, changes, options)
    helpers.assert_rejected(fragment, samples.make_gltf(changes), "gltf", options)
end

local function format_meshes(json)
    return ('[{"primitives":[%s]}]'):format(json)
end

local function format_accessors(positions, indices)
    return ("[%s,%s]"):format(positions or '{"bufferView":0,"componentType":5126,"count":8,"type":"VEC3"}',
        indices or '{"bufferView":1,"componentType":5123,"count":36,"type":"SCALAR"}')
end

describe("glTF nodes", function()
    it("are baked: scale, rotation, translation, then the parent's", function()
        local mesh = read_mesh { nodes = '[{"children":[1],"matrix":[1,0,0,0, 0,1,0,0, 0,0,2,0, 10,0,0,1]},'
            .. '{"mesh":0,"scale":[3,1,1],"rotation":[0,0,0.70710678,0.70710678],"translation":[0,0,1]}]' }
        assert_near({ 8, 0, 2, 10, 3, 9 }, measure.compute_bounds(mesh), 1e-12)
    end)

    it("keep a mirrored solid solid", function()
        assert_near(7, measure.compute_volume(read_mesh { nodes = '[{"mesh":0,"scale":[-1,1,1]}]' }))
        local nodes = '[{"children":[1],"scale":[1,-1,1]},{"mesh":0,"scale":[-1,1,1]}]'
        assert_near(7, measure.compute_volume(read_mesh { nodes = nodes }))
    end)

    it("come from the default scene alone", function()
        helpers.assert_box(read_mesh {
            scene = "1", scenes = '[{"nodes":[0]},{"nodes":[1]}]', nodes = '[{"mesh":0,"scale":[2,2,2]},{"mesh":0}]',
        })
    end)

    it("are not read if the default scene is empty", function()
        assert_rejected("no vertices", { scenes = '[{},{"nodes":[0]}]' })
    end)

    it("may be without a scene, or absent", function()
        assert_near(14, measure.compute_volume(read_mesh { scenes = false,
            nodes = '[{"mesh":0},{"children":[0],"scale":[2,1,1]}]' }))
        helpers.assert_box(read_mesh { scenes = false, nodes = false })
    end)

    it("do not transform a mesh that has a skin", function()
        helpers.assert_box(read_mesh { nodes = '[{"mesh":0,"skin":0,"translation":[5,5,5]}]' })
    end)

    it("may hold instances", function()
        local mesh = read_mesh {
            nodes = '[{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}}]',
        }
        assert.same({ 8 * 36, 27 * 3, { 0, 0, 0, 2, 4, 7 } },
            { #mesh.indices, #mesh.vertices, measure.compute_bounds(mesh) })
    end)

    it("must form a tree of bounded depth", function()
        assert_rejected("nodes[0] has two parents, or is its own ancestor",
            { nodes = '[{"children":[1]},{"children":[0]}]' })
        local chain = {}
        for i = 1, 1000 do
            chain[i] = ('{"children":[%d]},'):format(i)
        end
        assert_rejected("deeper than the limit of 1000", { nodes = "[" .. table.concat(chain) .. '{"mesh":0}]' })
        helpers.assert_rejected("maximum parsing depth", ("["):rep(100000), "gltf")
    end)

    it("cannot multiply a small file past the limit", function()
        local primitives = ('{"attributes":{"POSITION":0},"indices":1}'):rep(2100, ",")
        assert_rejected("more than the limit of 50000000 triangles",
            { scenes = false, nodes = "[" .. ('{"mesh":0}'):rep(2100, ",") .. "]", meshes = format_meshes(primitives) })
    end)
end)

describe("a glTF mesh", function()
    local primitive = '"primitives":[{"attributes":{"POSITION":0},"indices":1}]'
    local level = {
        scenes = '[{"nodes":[0,1,2]}]',
        nodes = '[{"mesh":0},{"name":"Tower","children":[3],"scale":[2,1,1]},{"mesh":2,"scale":[3,1,1]},{"mesh":1}]',
        meshes = ('[{"name":"a",#},{"name":"b",#},{"name":"a",#},{"name":"spare",#}]'):gsub("#", primitive),
    }

    local function get_volume(options)
        return measure.compute_volume(read_mesh(level, options))
    end

    it("is selected by its name, its node's name or its index, and stays where its nodes put it", function()
        assert_near({ 42, 28, 14, 14, 21, 7 },
            { get_volume(), get_volume { mesh_name = "a" }, get_volume { mesh_name = "b" },
            get_volume { mesh_name = "Tower" }, get_volume { mesh_index = 3 }, get_volume { mesh_name = "spare" } })
    end)

    it("is distinguished from meshes of the same name by an index, which otherwise yields to the name", function()
        assert_near({ 21, 14 },
            { get_volume { mesh_name = "a", mesh_index = 3 }, get_volume { mesh_name = "b", mesh_index = 1 } })
    end)

    it("must be there", function()
        assert_rejected("no mesh is named 'c'", level, { mesh_name = "c" })
        assert_rejected("mesh_index is 5, but the file has 4 meshes", level, { mesh_index = 5 })
        helpers.assert_rejected("mesh_name needs a format", samples.ply, "ply", { mesh_name = "a" })
        helpers.assert_rejected("mesh_index needs a format", samples.obj, "obj", { mesh_index = 1 })
    end)

    it("keeps material names", function()
        local triangle = '{"attributes":{"POSITION":0},"indices":1%s}'
        local mesh = read_mesh {
            materials = '[{"name":"ice"},{},{"name":"gr\\u00e4s"}]',
            accessors = format_accessors(nil, '{"bufferView":1,"componentType":5123,"count":3,"type":"SCALAR"}'),
            meshes = format_meshes(table.concat({ triangle:format(""), triangle:format(',"material":2'),
                triangle:format(',"material":1'), triangle:format(',"material":0') }, ",")),
        }
        assert.same({ { "gräs", "ice" }, { 0, 1, 0, 2 } }, { mesh.materials, mesh.triangle_materials })
        assert.equal(9, #mesh.vertices)
    end)

    it("may be a strip, a fan or points", function()
        local function read_indices(mode)
            return read_mesh {
                accessors = format_accessors('{"bufferView":0,"componentType":5126,"count":5,"type":"VEC3"}'),
                meshes = format_meshes(('{"attributes":{"POSITION":0},"mode":%d}'):format(mode)),
            }.indices
        end
        assert.same({ 1, 2, 3, 2, 4, 3, 3, 4, 5 }, read_indices(5))
        assert.same({ 1, 2, 3, 1, 3, 4, 1, 4, 5 }, read_indices(6))
        assert.same({}, read_indices(0))
    end)

    it("may be interleaved, quantized and sparse", function()
        local mesh = read_mesh {
            extensionsRequired = '["KHR_mesh_quantization","KHR_texture_transform"]',
            buffers = samples.embed_buffer(pack("<bbbx bbbx bbbx B bbb", 127, 0, 0, 0, -128, 0, 9, 9, 9, 2, 0, 0, 127)),
            bufferViews = '[{"buffer":0,"byteLength":12,"byteStride":4},{"buffer":0,"byteOffset":12,"byteLength":4}]',
            accessors = format_accessors('{"bufferView":0,"componentType":5120,"normalized":true,"count":3,'
                .. '"type":"VEC3","sparse":{"count":1,"indices":{"bufferView":1,"componentType":5121},'
                .. '"values":{"bufferView":1,"byteOffset":1}}}'),
            meshes = format_meshes('{"attributes":{"POSITION":0}}'),
        }
        assert.same({ 1, 0, 0, 0, -1, 0, 0, 0, 1 }, mesh.vertices)
    end)

    it("reads an accessor without a buffer view as zeros", function()
        local mesh = read_mesh {
            accessors = format_accessors('{"componentType":5126,"count":3,"type":"VEC3"}'),
            nodes = '[{"mesh":0,"translation":[1,2,3]}]', meshes = format_meshes('{"attributes":{"POSITION":0}}'),
        }
        assert.same({ { 1, 2, 3 }, { 1, 1, 1 } }, { mesh.vertices, mesh.indices })
        assert_rejected("count 30000000, without a bufferView, exceeds the size of the file",
            { accessors = format_accessors('{"componentType":5126,"count":30000000,"type":"VEC3"}') })
    end)

    it("is rejected where it reaches past its data", function()
        assert_rejected("primitives[0]: accessors[0]: 4000000000 elements extend past the end of bufferViews[0]",
            { accessors = format_accessors('{"bufferView":0,"componentType":5126,"count":4000000000,"type":"VEC3"}') })
        assert_rejected("but there are 7 positions",
            { accessors = format_accessors('{"bufferView":0,"componentType":5126,"count":7,"type":"VEC3"}') })
        assert_rejected("bufferViews[0] extends past the end",
            { bufferViews = '[{"buffer":0,"byteOffset":99,"byteLength":96}]' })
        assert_rejected("meshes[1] is missing", { nodes = '[{"mesh":1}]' })
        assert_rejected("expected glTF 2, got 1.0", { asset = '{"version":"1.0"}' })
    end)
end)

describe("a glTF document", function()
    it("may have a later version, but not a later minVersion", function()
        helpers.assert_box(read_mesh { asset = '{"version":"2.7","minVersion":"2.0"}' })
        assert_rejected("requires glTF 2.1", { asset = '{"version":"2.7","minVersion":"2.1"}' })
        assert_rejected("expected glTF 2, got 20.0", { asset = '{"version":"20.0"}' })
    end)

    it("may require extensions that do not change meshes", function()
        helpers.assert_box(read_mesh {
            extensionsRequired = '["KHR_node_visibility","KHR_implicit_shapes","KHR_physics_rigid_bodies"]',
        })
        assert_rejected("requires the unsupported extension CESIUM_RTC", { extensionsRequired = '["CESIUM_RTC"]' })
    end)

    it("may have an escaped NUL in a string", function()
        helpers.assert_box(read_mesh({ nodes = '[{"mesh":0,"name":"a\\u0000"}]' }, { mesh_name = "a" }))
    end)
end)

describe("a glTF buffer", function()
    local function make_gltf_with_uri(uri)
        return samples.make_gltf { buffers = ('[{"byteLength":168,"uri":"%s"}]'):format(uri) }
    end

    it("may be in a GLB whose JSON is not padded, or follow a byte order mark", function()
        helpers.assert_box(helpers.read_model(samples.make_glb(nil, 1), "glb").mesh)
        helpers.assert_box(helpers.read_model("\xef\xbb\xbf" .. samples.make_gltf(), "gltf").mesh)
    end)

    it("must be inside the model's directory, or have a buffer extension", function()
        local directory = helpers.create_temporary_directory()
        directory:run("mkdir -p 'level/raw data' level2 && ln -s ../level2/box.dat level/link.bin")
        directory:write("level/box.dat", samples.gltf_buffer)
        directory:write("level2/box.dat", samples.gltf_buffer)
        directory:write("level2/box.GLBUF", samples.gltf_buffer)
        directory:write("level/raw data/bö.bin", samples.gltf_buffer)
        directory:write("level2/box.bin", samples.gltf_buffer)
        local function load(uri)
            return bullet3d.model.load(directory:write("level/a.gltf", make_gltf_with_uri(uri)))
        end
        for _, uri in ipairs { "raw%20data/b%C3%B6.bin", "./raw data/bö.bin", "raw data\\\\bö.bin", "box.dat",
            "../level2/box.bin", "%2e%2e/level2/box.GLBUF" } do
            helpers.assert_box(load(uri).mesh)
        end
        for _, uri in ipairs { "../level2/box.dat", "%2e%2e/level2/box.dat", "link.bin", "../missing.dat" } do
            helpers.assert_failure("must be inside the model's directory, or have an extension such as .bin", load(uri))
        end
        for _, prefix in ipairs { "", "file://" } do
            helpers.assert_failure("must be a relative path", load(prefix .. directory:get_path("level2/box.bin")))
        end
        helpers.assert_failure("buffers[0]: 'gone.bin': No such file", load("gone.bin"))
    end)

    it("must be embedded in a model that is given as bytes", function()
        helpers.assert_rejected("'box.bin' must be embedded", make_gltf_with_uri("box.bin"), "gltf")
        helpers.assert_rejected("not base64", make_gltf_with_uri("data:;base64,AA!A"), "gltf")
    end)
end)
