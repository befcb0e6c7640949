local bullet3d = require "bullet3d"
local helpers = require "spec.models.helpers"
local samples = require "spec.models.samples"
local support = require "spec.support"
local system = require "spec.support.system"
local pack = require("bullet3d.compat").string_pack
local read_model = helpers.read_model
local assert_failure = helpers.assert_failure
local assert_near = support.assert_near
local assert_raises = support.assert_raises
local load, save, from_model = bullet3d.model.load, bullet3d.model.save, bullet3d.geometry.from_model

-- What samples.full_json says.
local function make_full_model()
    return {
        mesh = {
            nodes_per_element = 4, vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 }, indices = { 1, 2, 3, 4 },
            skinning = { weights_per_node = 2, indices = { 1, 2, 1, 2, 1, 2, 1, 8 },
                weights = { 1, 0, 0.5, 0.5, 0.25, 0.75, 0, 1 } },
        },
        visual_mesh = {
            nodes_per_element = 3, vertices = { 0, 0, 0, 0.5, 0, 0, 0, 0.5, 0 }, indices = { 1, 2, 3 },
            skinning = { weights_per_node = 2, indices = { 1, 2, 1, 2, 1, 3 }, weights = { 1, 0, 0.5, 0.5, 0.5, 0.5 } },
        },
        constrained_nodes = { 1, 4 },
        blending = { { source_shape = "skin", indices = { 1, 2, 3, 4 }, weights = { 0.1, 0.2, 0.3, 0.4 } } },
        sdf = {
            dims = { 2, 2, 3 }, values = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, -12 },
            bounds = { min = { 0, 0, 0 }, max = { 1, 1, 2 } },
            negative_value_bounds = { min = { 0.5, 0.5, 1 }, max = { 1, 1, 2 } },
            scale = { 2, 2, 2 }, rotation = { 0, 0, 0, 1 }, translation = { 1, 0, 0 },
        },
        material = {
            type = "NeoHookean", psd_strategy = "Projection", youngs_modulus = { 1e5 }, poisson_ratio = { 0.45 },
            aniso_alpha = { 1 }, aniso_length = { 2 }, aniso_theta = { 3 }, aniso_phi = { 4 }, arap_stiffness = { 5 },
            shape_target_tensor = { 1, 2, 3, 4, 5, 6 },
        },
    }
end

describe(".mochi.json", function()
    it("gives every field in snake_case, with indices from 1", function()
        assert.same(make_full_model(), read_model(samples.full_json, "mochi.json"))
    end)

    it("is read in the legacy layout", function()
        local model, full = read_model(samples.legacy_json, "mochi.json"), make_full_model()
        full.mesh.skinning = { weights_per_node = 1, indices = { 1, 1, 2, 2 }, weights = { 1, 1, 1, 1 } }
        assert.same(full.mesh, model.mesh)
        assert.same({ 4, { 2 } }, { model.visual_mesh.skinning.weights_per_node, model.constrained_nodes })
        assert.same({ { source_shape = "skin", indices = { 1, 2, 3, 4 }, weights = { 0.5, 0.5, 0, 1 } } },
            model.blending)
        assert.same({ nodes_per_element = 3, vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0 }, indices = { 1, 2, 3 } },
            read_model('{"element_size":3,"coordinates":[0,0,0,1,0,0,0,1,0],"connectivity":[0,1,2]}',
                "mochi.json").mesh)
    end)

    it("is written in the current layout, with indices from 0", function()
        local directory = helpers.create_temporary_directory()
        local mesh = { vertices = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 } }, indices = { { 1, 2, 3 } } }
        assert.is_true(save({ mesh = mesh, constrained_nodes = { 3 } }, directory:get_path("a.mochi.json")))
        assert.equal('{"mesh":{"nodesPerElement":3,"coordinates":[0.0,0.0,0.0,1.0,0.0,0.0,0.0,1.0,0.0],'
            .. '"connectivity":[0,1,2]},"constrainedNodes":[2]}\n', directory:read("a.mochi.json"))
    end)

    it("has its normals, rotations, axes and weights normalised", function()
        assert.same({ plane = { normal = { 0, 0, 1 }, distance = 0 } },
            read_model('{"plane":{"normal":[0,0,4]}}', "json"))
        assert.same({ 0, 0.6, 0, 0.8 },
            read_model('{"box":{"halfExtents":[1,1,1],"rotation":[0,3,0,4]}}', "json").box.rotation)
        assert.equal(1, read_model(samples.rod_json:gsub("0,0,1%]", "0,0,7]"), "json").element_frame_axes[9])
        assert.same(make_full_model(), read_model(samples.full_json:gsub("0.25,0.75", "1,3"), "json"))
    end)

    it("follows SuperDex's defaults and former names", function()
        local function read_variant(pattern, replacement)
            return read_model(samples.full_json:gsub(pattern, replacement), "json")
        end
        assert.same({ 1, 1, 1 }, read_model('{"box":{}}', "json").box.half_extents)
        assert.same({ 1, 3, 4 }, read_variant("%[0, 3%]", "[3, 0, 2, 3, 0]").constrained_nodes)
        assert.equal("skin", read_variant("sourceShape", "bone_subset").blending[1].source_shape)
        assert.is_nil(read_variant('"connectivity": %[0,1,2%]', '"connectivity": []').visual_mesh)
        for alias, name in pairs { stableneohookean = "NeoHookean", ActiveStableNeoHookean = "ActiveNeoHookean",
            ARAP = "Arap" } do
            assert.equal(name, read_variant("NeoHookean", alias).material.type)
        end
    end)

    it("accepts a negative blending index only where the weight is 0", function()
        local text = samples.full_json:gsub('%[0,1,2,3%], "weights": %[0.1', '[-7,1,2,3], "weights": [0.1')
        helpers.assert_rejected("blending[0].indices[0] must be at least 0, because its weight", text, "json")
        assert.same({ 0, 2, 3, 4 }, read_model(text:gsub("%[0%.1,", "[0,"), "json").blending[1].indices)
    end)

    it("is rejected with the location and the cause", function()
        for _, case in ipairs {
            { '"connectivity": %[0,1,2,3', '"connectivity": [0,1,2,4', "mesh: connectivity[3] is 4, but there are 4" },
            { '"connectivity": %[0,1,2,3', '"connectivity": [0,1,2.5,3', "mesh.connectivity[2]: expected an integer" },
            { '"coordinates": %[0,', '"coordinates": [', "mesh.coordinates must hold a multiple of 3 numbers, got 11" },
            { '"coordinates": %[0,', '"coordinates": ["0",', "mesh.coordinates[0]: expected a number, got a string" },
            { '"nodesPerElement": 4', '"nodesPerElement": 5', "2, 3 or 4 nodes" },
            { "0,1, 0,1, 0,2", "0,1, 0,1, 0,4", "visual_mesh: skinning.indices[5] is 4" },
            { "0.25,0.75", "0,0", "weights of vertex 2" },
            { "%[0, 3%]", "[0, 4]", "constrained_nodes[1] is 4" },
            { "2,2,3", "2,2000000,2000000", "sdf.values must hold 2 x 2000000 x 2000000 numbers, got 12" },
            { "NeoHookean", "Rubber", "material.type must be NeoHookean" },
            { "%[1e5%]", "[1,2]", "material.youngsModulus needs one entry" },
            { '"sdf"', '"plane": {}, "sdf"', "exactly one of mesh, box, sphere and plane, got 2" },
            { '"sdf"', 'sdf', "line 8, column" },
        } do
            helpers.assert_rejected(case[3], samples.full_json:gsub(case[1], case[2], 1), "mochi.json")
        end
        helpers.assert_rejected("join each vertex to the next", samples.rod_json:gsub("1,2, 2,0", "2,1, 2,0"), "json")
        helpers.assert_rejected("perpendicular", samples.rod_json:gsub("%[0,0,1,", "[1,0,1,"), "json")
        helpers.assert_rejected("reverse", '{"mesh":{"nodesPerElement":2,"coordinates":[0,0,0,2,0,0,1,0,0]}}', "json")
        helpers.assert_rejected("radius must be greater than zero", '{"sphere":{"radius":-1}}', "json")
    end)
end)

for _, format in ipairs { "mochi.json", "mochi.h5" } do
    describe("saving as " .. format, function()
        local name = "rêve 1." .. format

        local function assert_round_trip(model)
            local directory = helpers.create_temporary_directory()
            assert.same({ true }, { save(model, directory:get_path(name)) })
            assert.same({ model }, { load(directory:get_path(name)) })
            assert.same(model, read_model(directory:read(name), format))
        end

        it("keeps all auxiliary data, in order", function()
            local model = make_full_model()
            model.blending[2] = { source_shape = "a@é", indices = { 8, 0, 0, 1 }, weights = { 1, 0, 0, 0.5 } }
            model.contact_skin_mesh = make_full_model().visual_mesh
            model.contact_skin_mesh.indices = { 3, 2, 1 }
            assert_round_trip(model)
        end)

        it("keeps every kind of model", function()
            for _, sample in ipairs(samples.all) do
                if sample.format == "mochi.json" or sample.format == "obj" then
                    assert_round_trip(read_model(sample.bytes, sample.format))
                end
            end
            assert_round_trip { mesh = { nodes_per_element = 2, vertices = { 0, 0, 0, 1, 0, 0 }, indices = {} } }
            assert_round_trip { mesh = { nodes_per_element = 3, vertices = { 0, 0, 0, 1, 0, 0 }, indices = {} } }
            assert_round_trip(read_model("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nusemtl é\nf 3 2 1\n", "obj"))
        end)

        it("keeps every bit of a number", function()
            local random, model = support.random(9), make_full_model()
            model.sdf.dims, model.sdf.values = { 10, 10, 10 }, { 5e-324, 1.7976931348623157e308, 2 ^ 63 }
            for i = 4, 1000 do
                model.sdf.values[i] = random:number(-1, 1) * 10.0 ^ random:integer(-300, 300)
            end
            assert_round_trip(model)
            for _ = 1, 3 do
                assert_round_trip {
                    box = { center = random:vector(), half_extents = { 0.1, 0.2, 0.3 }, rotation = random:rotation() },
                }
            end
        end)

        it("leaves the old file whole, and nothing beside it, when the write fails midway", function()
            local directory = helpers.create_temporary_directory()
            directory:write(name, "old")
            local output = directory:run_lua(([[
                local vertices = {}
                for i = 1, 30000 do vertices[i] = math.sin(i) end
                print(require("bullet3d").model.save({ mesh = { vertices = vertices } }, %q))
            ]]):format(name), "trap '' XFSZ; ulimit -f 8;")
            assert.equal("nil\t" .. name .. ": File too large\n", output)
            assert.same({ "old", "1" }, { directory:read(name), directory:run("ls -A | wc -l"):match("%d+") })
        end)

        it("leaves the old file whole when the model is bad", function()
            local directory = helpers.create_temporary_directory()
            assert_raises("sphere.radius", save, { sphere = { radius = 0 / 0 } }, directory:write(name, "old"))
            assert.equal("old", directory:read(name))
            assert_failure("gone/" .. name .. ": No such file",
                save(make_full_model(), directory:get_path("gone/" .. name)))
        end)

        it("writes the per-element material values, SDF scale and negative bounds that SuperDex requires", function()
            local path = helpers.create_temporary_directory():get_path(name)
            local model = require "spec.models.data.saved_models".tetrahedra
            local values = {}
            for i = 1, 2 * 3 * 5 do
                values[i] = i == 4 and -1 or 1 -- the sample at x = 0, y = 0, z = 3
            end
            local bounds = { min = { 1, 1, 1 }, max = { 2, 5, 9 } }
            assert(save({
                mesh = model.mesh,
                material = { youngs_modulus = 7, poisson_ratio = { 0.3, 0.4 },
                    shape_target_tensor = { 1, 2, 3, 4, 5, 6 } },
                sdf = { dims = { 2, 3, 5 }, values = values, bounds = bounds, scale = 3 },
            }, path))
            local loaded = assert(load(path))
            assert.same({ type = "NeoHookean", youngs_modulus = { 7, 7 }, poisson_ratio = { 0.3, 0.4 },
                shape_target_tensor = { 1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6 } }, loaded.material)
            assert.same({ min = { 1, 1, 5 }, max = { 2, 3, 9 } }, loaded.sdf.negative_value_bounds)
            assert.same({ 3, 3, 3 }, loaded.sdf.scale)
        end)

        it("rejects blending that SuperDex cannot load", function()
            local path, model = helpers.create_temporary_directory():get_path(name), make_full_model()
            model.blending[1].weights[2] = 1.5
            assert_failure("blending[1].weights[2] must be from 0 to 1, got 1.5", save(model, path))
            model.blending[1] = { source_shape = "a", indices = { 1 }, weights = { 1 } }
            assert_failure("one index and one weight for each of 4 vertices, got 1", save(model, path))
            assert.is_nil(io.open(path))
        end)

        it("loads every value of the files that version 2fac97d saved", function()
            for model_name, expected in pairs(require "spec.models.data.saved_models") do
                assert.same({ expected }, { load(("spec/models/data/%s.%s"):format(model_name, format)) })
            end
        end)

        it("creates the target of a dangling symbolic link", function()
            local directory = helpers.create_temporary_directory()
            directory:run("mkdir data && ln -s target data/link && ln -s data/link " .. system.quote(name))
            assert(save(make_full_model(), directory:get_path(name)))
            assert.same(make_full_model(), read_model(directory:read("data/target"), format))
            directory:run("test -L data/link && test -L " .. system.quote(name) .. " && ln -sfn link data/link")
            assert_failure("Too many levels of symbolic links", save(make_full_model(), directory:get_path(name)))
        end)

        it("keeps a link and the file's permissions", function()
            local directory = helpers.create_temporary_directory()
            directory:run("echo old > real && chmod 640 real && ln -s real " .. system.quote(name))
            save(make_full_model(), directory:get_path(name))
            assert.same(make_full_model(), read_model(directory:read("real"), format))
            assert.matches("^%-rw%-r%-%-%-%-%-", directory:run("ls -l real"))
        end)
    end)
end

describe("HDF5", function()
    local function encode_hdf5(model)
        local directory = helpers.create_temporary_directory()
        save(model, directory:get_path("a.mochi.h5"))
        return directory:read("a.mochi.h5")
    end

    it("says how to add the module when it is missing", function()
        local directory = helpers.create_temporary_directory()
        local output = directory:run_lua([[
            local bullet3d = require "bullet3d"
            package.cpath = ""
            print(select(2, bullet3d.model.load_bytes("x", "mochi.h5")))
            print(select(2, bullet3d.model.save({ plane = {} }, "a.mochi.h5")))
        ]])
        assert.equal(2, select(2, output:gsub("install libhdf5%-dev, then give WITH_HDF5=1", "")))
    end)

    it("runs the converter beside the module, and names it if it is missing", function()
        local directory = helpers.create_temporary_directory()
        local module_path = assert(package.searchpath("bullet3d.hdf5", package.cpath))
        directory:run("mkdir bullet3d && cp " .. system.quote(module_path) .. " bullet3d")
        assert.matches("cannot start /.*/bullet3d/hdf5_converter: No such file", directory:run_lua [[
            local bullet3d = require "bullet3d"
            package.cpath = "./?.so"
            print(bullet3d.model.save({ plane = {} }, "a.mochi.h5"))
        ]])
    end)

    it("works in a host without standard input that ignores SIGCHLD", function()
        assert.equal("2\n", helpers.create_temporary_directory():run_lua([[
            local model = require("bullet3d").model
            assert(model.save({ sphere = { radius = 2 } }, "a.mochi.h5"))
            print(("%d"):format(assert(model.load("a.mochi.h5")).sphere.radius))
        ]], "exec <&-; env --ignore-signal=CHLD"))
    end)

    it("reads a material with the former names and an integer type", function()
        assert.same({ type = "ActiveShapeTargetingArap", arap_stiffness = { 500 },
            shape_target_tensor = { 1, 2, 3, 4, 5, 6 } }, load("spec/models/data/legacy_material.mochi.h5").material)
    end)

    it("rejects a corrupt file without printing", function()
        local directory = helpers.create_temporary_directory()
        directory:write("a.mochi.h5", encode_hdf5(make_full_model()):sub(1, 3000))
        assert.equal("nil\ta.mochi.h5: not an HDF5 file, or one that is corrupt or truncated\n",
            directory:run_lua('print(require("bullet3d").model.load("a.mochi.h5"))'))
    end)

    it("rejects a dataset that claims more than the file holds", function()
        local dims, forged = pack("<I8I8", 8, 3), pack("<I8I8", 40000000, 3)
        -- The pattern writes a zero byte as %z, because LuaJIT ends a pattern at one.
        local bytes = encode_hdf5(read_model(samples.obj, "obj")):gsub((dims:gsub("%z", "%%z")), forged)
        helpers.assert_rejected("mesh/coordinates: the file is too short for its 120000000 values", bytes, "mochi.h5")
    end)

    it("follows no link to another file", function()
        -- A file whose one member, "plane", is an external link to "/plane" in "b.h5".
        local hex = "894844460d0a1a0a020808000000000000000000ffffffffffffffffc3000000000000003000000000000000ab5fed36"
            .. "4f484452022083ab396b83ab396b83ab396b83ab396b78021200000000ffffffffffffffffffffffffffffffff0a0200"
            .. "0100000618000001084005706c616e650d0000622e6835002f706c616e6500003c" .. ("00"):rep(62) .. "847894e1"
        local directory = helpers.create_temporary_directory()
        directory:write("a.h5", (hex:gsub("..", function(pair) return string.char(tonumber(pair, 16)) end)))
        save({ plane = {} }, directory:get_path("b.h5"))
        assert.matches("^nil\ta.h5: plane: .*links to another file",
            directory:run_lua('print(require("bullet3d").model.load("a.h5"))'))
    end)

    it("takes an embedding under either name", function()
        assert.same(make_full_model(),
            read_model(encode_hdf5(make_full_model()):gsub("embedding", "skinning\0"), "mochi.h5"))
    end)

    it("rejects a source shape that cannot name a group", function()
        local directory = helpers.create_temporary_directory()
        local model = make_full_model()
        model.blending[2] = model.blending[1]
        assert_failure("blending[2].source_shape", save(model, directory:get_path("a.mochi.h5")))
    end)
end)

describe("geometry.from_model", function()
    it("makes each kind", function()
        local shape, vmath = bullet3d.shape, bullet3d.vmath
        local rotated = from_model {
            box = { half_extents = vmath.vector3(1, 2, 3), rotation = vmath.quat_rotation_z(math.pi / 2) },
        }
        assert_near({ 2, 1, 3 }, rotated:get_aabb().upper)
        assert_near({ 1, 3, 1 },
            from_model { sphere = { radius = 1, center = { x = 0, y = 2, z = 0 } } }:get_aabb().upper)
        assert.equal(shape.SHAPE_TYPE_PLANE, from_model { plane = {} }:get_type())
        assert.equal(shape.SHAPE_TYPE_MESH, from_model(read_model(samples.obj, "obj")):get_type())
        local rod = from_model(read_model(samples.rod_json, "mochi.json")):get_definition()
        assert.same({ shape.SHAPE_TYPE_POLYLINE, true }, { rod.type, rod.closed })
    end)

    it("carries the skinning and the visual mesh, which go back into a model", function()
        local model = make_full_model()
        local geometry = from_model(model)
        assert_near(1 / 6, geometry:get_volume())
        assert.same(model.mesh, geometry:get_mesh())
        assert.same(model.visual_mesh, geometry:get_visual_mesh())
        assert_near(1 / 6, from_model { mesh = geometry:get_surface_mesh() }:get_volume())
    end)

    it("raises on a bad model, with Lua's names and indices", function()
        assert_raises("exactly one of mesh, box, sphere and plane, got 0", from_model, {})
        assert_raises({ "halfExtents", "half_extents" }, from_model, { box = { halfExtents = { 1, 1, 1 } } })
        assert_raises("box.half_extents is missing", from_model, { box = {} })
        assert_raises("indices[3] is 2, but there are 1 vertices", from_model,
            { mesh = { vertices = { 0, 0, 0 }, indices = { 1, 1, 2 } } })
        assert_raises("model.mesh.indices[1]", from_model, { mesh = { vertices = { 0, 0, 0 }, indices = { 0, 1, 1 } } })
        assert_raises(".mochi.json or .mochi.h5", save, make_full_model(), "a.obj")
    end)
end)
