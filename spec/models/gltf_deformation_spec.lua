local helpers = require "spec.models.helpers"
local measure = require "spec.models.measure"
local samples = require "spec.models.samples"
local assert_near = require("spec.support").assert_near

local function read_mesh(changes)
    return helpers.read_model(samples.make_gltf(samples.make_deformable(changes)), "gltf").mesh
end

local function assert_rejected(fragment, changes)
    helpers.assert_rejected(fragment, samples.make_gltf(samples.make_deformable(changes)), "gltf")
end

local function assert_shape(expected_volume, expected_bounds, mesh)
    assert_near(expected_bounds, measure.compute_bounds(mesh), 1e-12)
    assert_near(expected_volume, measure.compute_volume(mesh), 1e-12)
end

describe("glTF morph targets", function()
    local weighted_meshes = samples.make_deformable().meshes:gsub("%[0,0,0%]", "[1,0,0]")

    it("have no effect with zero weights", function()
        helpers.assert_box(read_mesh { nodes = '[{"mesh":0}]' })
    end)

    it("are applied with the mesh's weights, before the node transform", function()
        assert_shape(56, { 10, 0, 0, 12, 4, 7 },
            read_mesh { meshes = weighted_meshes, nodes = '[{"mesh":0,"translation":[10,0,0]}]' })
    end)

    it("prefer the node's weights, separately for each node", function()
        local nodes = '[{"mesh":0,"weights":[-0.5,0,0]},{"mesh":0},{"mesh":0,"weights":[2,0,0]}]'
        assert_shape(7 * (1 / 8 + 8 + 27), { 0, 0, 0, 3, 6, 10.5 },
            read_mesh { meshes = weighted_meshes, nodes = nodes, scenes = false })
    end)

    it("may be sparse, or have no positions", function()
        -- Raising the vertex that both triangles of a 1 by 2 face share, by 0.5, adds a pyramid of volume 1/3.
        assert_shape(7 + 1 / 3, { 0, 0, 0, 1, 2, 4 }, read_mesh { nodes = '[{"mesh":0,"weights":[0,0.25,9]}]' })
    end)

    it("must match the vertex count", function()
        local accessors = samples.make_deformable().accessors:gsub('8,"type":"VEC3","sparse', '7,"type":"VEC3","sparse')
        assert_rejected("targets[1]: accessors[7]: expected a count of 8, got 7", { accessors = accessors })
        assert_rejected("weights[1] must be a number", { nodes = '[{"mesh":0,"weights":[0,"a"]}]' })
    end)
end)

describe("a glTF skin", function()
    local function make_nodes(root_joint, child_height, weights)
        return ('[{"mesh":0,"skin":0,"translation":[9,9,9],"weights":[%s,0,0]},{"children":[2]%s},'
            .. '{"translation":[0,%s,0]}]'):format(weights or 0, root_joint, child_height)
    end

    it("leaves a mesh in its bind pose unchanged, and overrides the node transform", function()
        assert_shape(7, { 0, 0, 0, 1, 2, 3.5 }, read_mesh { nodes = make_nodes("", 2) })
    end)

    it("blends the joints of all sets, inside or outside the scene", function()
        for _, scenes in ipairs { '[{"nodes":[0]}]', '[{"nodes":[0,1]}]', '[{"nodes":[1,0]}]' } do
            assert_shape(21, { 5, 0, 0, 6, 6, 3.5 },
                read_mesh { nodes = make_nodes(',"translation":[5,0,0]', 7), scenes = scenes })
        end
    end)

    it("follows rotated and scaled joints", function()
        assert_shape(14, { -2, 0, 0, 0, 2, 3.5 },
            read_mesh { nodes = make_nodes(',"rotation":[0,0,1,1],"scale":[2,1,1]', 2) })
    end)

    it("keeps the winding outward under a mirrored joint", function()
        assert_shape(7, { 0, 0, -3.5, 1, 2, 0 }, read_mesh { nodes = make_nodes(',"scale":[1,1,-1]', 2) })
    end)

    it("is applied after morph targets", function()
        assert_shape(2 * 8 * 7, { 0, 0, 0, 2, 8, 7 }, read_mesh { nodes = make_nodes("", 7, 1) })
    end)

    it("uses identity matrices if inverseBindMatrices is absent", function()
        assert_shape(21, { 0, 0, 0, 1, 6, 3.5 }, read_mesh { nodes = make_nodes("", 5), skins = '[{"joints":[1,2]}]' })
    end)

    it("must have every joint that a vertex uses", function()
        assert_rejected("vertex 2 uses joint 1, but the skin has 1 joints", { skins = '[{"joints":[1]}]' })
        assert_rejected("skins[0]: nodes[5] is missing", { skins = '[{"joints":[1,5]}]' })
        assert_rejected("3 joints need as many", { skins = '[{"joints":[0,1,2],"inverseBindMatrices":6}]' })
    end)
end)
