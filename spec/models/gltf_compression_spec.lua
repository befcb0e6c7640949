local helpers = require "spec.models.helpers"
local measure = require "spec.models.measure"
local samples = require "spec.models.samples"

local function read_mesh(changes)
    return helpers.read_model(samples.make_gltf(changes), "gltf").mesh
end

local function assert_rejected(fragment, changes)
    helpers.assert_rejected(fragment, samples.make_gltf(changes), "gltf")
end

describe("Draco compression", function()
    local stream = samples.read_fixture "box.drc"

    it("decodes positions and indices", function()
        helpers.assert_box(read_mesh(samples.make_draco(stream)))
    end)

    it("decodes joints and weights", function()
        local changes = samples.make_draco(stream)
        changes.nodes, changes.skins = '[{"mesh":0,"skin":0},{},{"translation":[0,3,0]}]', '[{"joints":[1,2]}]'
        assert.same({ 0, 0, 0, 1, 5, 3.5 }, measure.compute_bounds(read_mesh(changes)))
    end)

    it("is not decoded if the file has uncompressed accessors", function()
        helpers.assert_box(read_mesh { meshes = '[{"primitives":[{"attributes":{"POSITION":0},"indices":1,'
            .. '"extensions":{"KHR_draco_mesh_compression":{"bufferView":0,"attributes":{"POSITION":0}}}}]}]' })
    end)

    it("reports a truncated stream or a wrong attribute id", function()
        for length = 1, #stream - 1, 7 do
            assert_rejected("KHR_draco_mesh_compression: the compressed data is corrupt",
                samples.make_draco(stream:sub(1, length)))
        end
        for _, id in ipairs { 0, 9 } do
            local changes = samples.make_draco(stream)
            changes.meshes = changes.meshes:gsub('"POSITION":1', '"POSITION":' .. id)
            assert_rejected(("no attribute %d with 3 components for POSITION"):format(id), changes)
        end
    end)
end)

describe("meshopt compression", function()
    local attributes, triangles = samples.read_fixture "attributes.meshopt", samples.read_fixture "triangles.meshopt"

    local function make_variant(pattern, replacement)
        local changes = samples.make_meshopt(attributes, "NONE", triangles, "TRIANGLES")
        changes.bufferViews = changes.bufferViews:gsub(pattern, replacement)
        return changes
    end

    it("decodes each mode, and the exponential filter", function()
        helpers.assert_box(read_mesh(samples.make_meshopt(attributes, "NONE", triangles, "TRIANGLES")))
        helpers.assert_box(read_mesh(samples.make_meshopt(samples.read_fixture "exponential.meshopt", "EXPONENTIAL",
            samples.read_fixture "indices.meshopt", "INDICES")))
    end)

    it("is read under its KHR name", function()
        helpers.assert_box(read_mesh(make_variant("EXT_", "KHR_")))
    end)

    it("is not decoded if the fallback buffer has data", function()
        helpers.assert_box(read_mesh {
            bufferViews = '[{"buffer":0,"byteLength":96,"extensions":{"KHR_meshopt_compression":{"buffer":7}}},'
                .. '{"buffer":0,"byteOffset":96,"byteLength":72}]',
        })
    end)

    it("names the library version that version 1 of the vertex codec needs", function()
        local _, message = require("bullet3d").model.load_bytes(
            samples.make_gltf(samples.make_meshopt("\xa1" .. ("\0"):rep(3), "NONE", triangles, "TRIANGLES")), "gltf")
        local header = require("spec.support.system").run_command "cc -dM -E -include meshoptimizer.h -x c /dev/null"
        local supported = tonumber(header:match "MESHOPTIMIZER_VERSION (%d+)") >= 230
        assert.matches(supported and "corrupt" or "needs meshoptimizer 0.23 or later", message, 1, true)
    end)

    it("rejects parameters that the codec does not allow", function()
        assert_rejected("invalid mode 'ATTRIBUTES' for count 8 and byteStride 6", make_variant(':12,', ':6,'))
        assert_rejected("invalid mode 'TRIANGLES' for count 35", make_variant('"count":36', '"count":35'))
        assert_rejected("unsupported filter 'QUATERNION' for byteStride 12", make_variant("NONE", "QUATERNION"))
        assert_rejected("too few for 400000000 elements", make_variant('"count":8', '"count":400000000'))
        assert_rejected("bufferViews[0]: meshopt: the compressed data is corrupt",
            samples.make_meshopt(attributes:sub(1, -2), "NONE", triangles, "TRIANGLES"))
    end)
end)
