local bullet3d = require "bullet3d"
local helpers = require "spec.models.helpers"
local measure = require "spec.models.measure"
local samples = require "spec.models.samples"
local support = require "spec.support"
local vector = require "spec.support.vector"
local geometry, read_model, assert_near = bullet3d.geometry, helpers.read_model, support.assert_near

local ROTATION_90_Z = { 0, 0, math.sqrt(0.5), math.sqrt(0.5) } -- about Z

describe("baking", function()
    it("scales, then rotates, then moves", function()
        local options = { bake_scale = { 3, 1, 2 }, bake_rotation = ROTATION_90_Z, bake_position = { 10, 0, 0 } }
        assert_near({ 8, 0, 0, 10, 3, 7 },
            measure.compute_bounds(geometry.load_bytes(samples.obj, "obj", options):get_mesh()), 1e-12)
    end)

    it("keeps a mirrored solid solid", function()
        for _, scale in ipairs { { -1, 1, 1 }, { -1, -1, 1 }, -1 } do
            assert_near(7,
                measure.compute_volume(geometry.load_bytes(samples.obj, "obj", { bake_scale = scale }):get_mesh()))
            local tet = geometry.load_bytes(samples.legacy_json, "mochi.json", { bake_scale = scale })
            assert_near({ 1 / 6, 1 / 6 }, { tet:get_volume(), measure.compute_volume(tet:get_surface_mesh()) })
        end
        local visual = read_model(samples.legacy_json, "mochi.json", { bake_scale = { 1, 1, -1 } }).visual_mesh
        assert.same({ 1, 3, 2 }, visual.indices)
    end)

    it("moves a sphere, and rejects to make it an ellipsoid", function()
        local sphere = '{"sphere":{"center":[1,0,0],"radius":2}}'
        assert.same({ center = { -3, 0, 0 }, radius = 6 },
            read_model(sphere, "json", { bake_scale = { -3, 3, 3 } }).sphere)
        helpers.assert_rejected("a sphere requires a uniform", sphere, "json", { bake_scale = { 1, 2, 1 } })
    end)

    it("stretches and mirrors a box, and rejects to shear it", function()
        local box = '{"box":{"halfExtents":[1,2,3],"rotation":[0,0,%s,1]}}'
        assert_near({ 1, 10, 3 }, read_model(box:format(1), "json", { bake_scale = { 5, 1, 1 } }).box.half_extents)
        assert_near({ 0, 0, -0.6, 0.8 },
            read_model(box:format(0.75), "json", { bake_scale = { -1, 1, 4 } }).box.rotation)
        helpers.assert_rejected("shear", box:format(0.75), "json", { bake_scale = { 5, 1, 1 } })
    end)

    it("tilts a plane with its points", function()
        local options = { bake_scale = { 3 / 4, -4 / 3, 1 } } -- turns 3x + 4y <= 5 into 4x - 3y <= 5
        local plane = read_model('{"plane":{"normal":[3,4,0],"distance":1}}', "json", options).plane
        assert_near({ 0.8, -0.6, 0 }, plane.normal)
        assert_near(1, plane.distance)
    end)

    it("keeps a rod's axes perpendicular to its edges", function()
        local rod = '{"mesh":{"nodesPerElement":2,"coordinates":[0,0,0,1,1,0]},"elementFrameAxes":[-1,1,0]}'
        assert_near({ -0.8, 0.6, 0 }, read_model(rod, "json", { bake_scale = { 3, 4, 1 } }).element_frame_axes)
    end)

    it("transforms a rod's axes as normals", function()
        local rod = '{"mesh":{"nodesPerElement":2,"coordinates":[0,0,0,1,0,0]},"elementFrameAxes":[0,1,1]}'
        assert_near({ 0, -0.8, 0.6 }, read_model(rod, "json", { bake_scale = { 1, -3, 4 } }).element_frame_axes)
    end)

    it("transforms the contact skin mesh", function()
        local text = samples.full_json:gsub("visualMesh", "contactSkinMesh")
        local mesh = read_model(text, "json", { bake_scale = { -2, 4, 1 } }).contact_skin_mesh
        assert.same({ { 0, 0, 0, -1, 0, 0, 0, 2, 0 }, { 1, 3, 2 } }, { mesh.vertices, mesh.indices })
    end)

    it("mirrors a distance grid with its mesh", function()
        local text = samples.full_json:gsub('"rotation": %[0,0,0,1%]', '"rotation": [1,2,3,4]')
        local function transform_point(sdf)
            local scaled = { sdf.scale[1] * 0.3, sdf.scale[2] * 0.5, sdf.scale[3] * 0.7 }
            return vector.add(vector.rotate(sdf.rotation, scaled), sdf.translation)
        end
        local point = transform_point(read_model(text, "json").sdf)
        for _, scale in ipairs { { -3, 3, 3 }, { 3, -3, -3 }, { -3, -3, -3 } } do
            local expected = vector.rotate(ROTATION_90_Z,
                { point[1] * scale[1], point[2] * scale[2], point[3] * scale[3] })
            local sdf = read_model(text, "json", { bake_scale = scale, bake_rotation = ROTATION_90_Z }).sdf
            assert_near(expected, transform_point(sdf), 1e-12)
        end
    end)

    it("moves a distance grid with a uniform scale, and drops it with any other", function()
        local sdf = read_model(samples.full_json, "json", { bake_scale = 3, bake_rotation = ROTATION_90_Z }).sdf
        assert_near({ 6, 6, 6 }, sdf.scale)
        assert_near({ 0, 3, 0 }, sdf.translation)
        assert_near(ROTATION_90_Z, sdf.rotation)
        assert.is_nil(read_model(samples.full_json, "json", { bake_scale = { 1, 2, 1 } }).sdf)
    end)

    it("rejects a zero scale, and a result beyond the limits", function()
        support.assert_raises({ "bake_scale", "zero" }, geometry.load_bytes, samples.obj, "obj",
            { bake_scale = { 1, 0, 1 } })
        helpers.assert_rejected("after baking", samples.obj, "obj", { bake_position = { 1e9, 0, 0 } })
    end)
end)

describe("the file cache", function()
    after_each(function() geometry.enable_file_cache(false) end)

    local function count_live_geometry()
        collectgarbage()
        collectgarbage()
        return geometry.count()
    end

    it("is disabled by default", function()
        local directory = helpers.create_temporary_directory()
        local path = directory:write("a.obj", samples.obj)
        assert.is_false(geometry.load(path) == geometry.load(path))
    end)

    it("shares geometry by path and options, outlives handles, and gives each caller its own", function()
        local directory = helpers.create_temporary_directory()
        local path = directory:write("a.obj", samples.obj)
        geometry.enable_file_cache(true)
        local first, second = geometry.load(path), geometry.load(path, { bake_scale = 1 })
        assert.is_true(first == second)
        for _, options in ipairs { { bake_scale = 2 }, { bake_position = { 0, 1, 0 } }, { mesh_name = "cube" },
            { bake_rotation = ROTATION_90_Z } } do
            assert.is_false(first == geometry.load(path, options))
            assert.is_true(geometry.load(path, options) == geometry.load(path, options))
        end
        first:release()
        assert.is_true(second:is_valid())
        second:release()
        os.remove(path)
        geometry.enable_file_cache(true)
        assert_near(7, geometry.load(path):get_volume())
    end)

    it("is cleared by path, or whole, and frees its geometry then", function()
        local directory = helpers.create_temporary_directory()
        local a, b, before = directory:write("a.obj", samples.obj), directory:write("b.obj", samples.obj),
            count_live_geometry()
        geometry.enable_file_cache(true)
        geometry.load(a):release()
        geometry.load(a, { bake_scale = 2 }):release()
        geometry.load(b):release()
        assert.equal(before + 3, count_live_geometry())
        geometry.clear_file_cache(a)
        geometry.clear_file_cache("never loaded")
        assert.equal(before + 1, geometry.count())
        local changed = geometry.load(directory:write("a.obj", samples.obj:gsub("3%.5", "7")))
        geometry.clear_file_cache()
        assert.equal(before + 1, geometry.count())
        assert_near(14, changed:get_volume())
        changed:release()
    end)

    it("keeps no failure, and is emptied when it is rotated off", function()
        local directory = helpers.create_temporary_directory()
        local before = count_live_geometry()
        geometry.enable_file_cache(true)
        assert.is_nil(geometry.load(directory:get_path("a.obj")))
        geometry.load(directory:write("a.obj", samples.obj)):release()
        geometry.enable_file_cache(false)
        assert.equal(before, geometry.count())
    end)

    it("survives finalizers that clear it during a load #needs_lua54", function()
        local directory = helpers.create_temporary_directory()
        local path, runs = directory:write("a.obj", samples.obj), 0
        local metatable = { __gc = function()
            runs = runs + 1
            geometry.enable_file_cache(runs % 3 > 0)
            geometry.clear_file_cache()
        end }
        -- How often the collector runs depends on the heap that earlier specs have left.
        local mode = collectgarbage("generational")
        finally(function() collectgarbage(mode) end)
        local i = 0
        while runs < 3000 do
            i = i + 1
            setmetatable({}, metatable)
            assert_near(7 * (i % 3 + 1), geometry.load(path, { bake_scale = { i % 3 + 1, 1, 1 } }):get_volume())
        end
        collectgarbage()
    end)
end)
