local bullet3d = require "bullet3d"
local helpers = require "spec.scene.helpers"
local measure = require "spec.models.measure"
local model_helpers = require "spec.models.helpers"
local model_samples = require "spec.models.samples"
local samples = require "spec.scene.samples"
local support = require "spec.support"
local vector = require "spec.support.vector"
local assert_near, get_bounds, load_scene = support.assert_near, helpers.get_bounds, helpers.load_scene

local function get_ids(scene)
    local ids = {}
    for i, object in ipairs(scene.objects) do
        ids[i] = object:get_id() or false
    end
    return ids
end

describe("a scene without physics extensions", function()
    it("has a static object for each mesh node of the default scene", function()
        local scene, world = load_scene {
            nodes = { { children = { 1 }, translation = { 10, 0, 0 } }, { name = "wall", mesh = 0 }, { mesh = 0 } },
            changes = { scenes = '[{"nodes":[0]}]' },
        }
        assert.same({ { "wall" }, {}, "static" }, { get_ids(scene), scene.constraints, scene.objects[1]:get_type() })
        assert_near({ 10.5, 2, 1 }, world:cast_ray_closest({ 10.5, 9, 1 }, { 0, -9, 0 }).point)
    end)

    it("shares one geometry among rotated and scaled instances, and another among mirrored ones", function()
        local random, nodes = support.random(1), {}
        for i = 1, 40 do
            local scale = { random:number(0.5, 3), random:number(0.5, 3), random:number(0.5, 3) * (i > 30 and -1 or 1) }
            nodes[i] = { mesh = 0, rotation = random:rotation(), translation = random:vector(), scale = scale }
        end
        local objects = load_scene { nodes = nodes }.objects
        for i, object in ipairs(objects) do
            assert.is_true(object:get_shape(1):get_geometry() == objects[i > 30 and 31
                or 1]:get_shape(1):get_geometry())
        end
    end)

    it("puts meshes where model.load does, under any hierarchy of transforms", function()
        local random = support.random(2)
        for _ = 1, 40 do
            local nodes = {}
            for i = 1, 3 do
                local size = random:number(0.5, 2)
                nodes[i] = {
                    children = i < 3 and { i } or nil, mesh = i == 3 and 0 or nil, translation = random:vector(),
                    rotation = random:pick { random:rotation(), { 0, 0, 0, 1 }, { 0, 1, 0, 1 } },
                    scale = random:pick { { size, size, size }, { -size, size, size }, { size, -2, 3 },
                        { 1, size, 1 } },
                }
            end
            if random:chance(0.3) then
                nodes[2] = { children = { 2 }, matrix = { 0, -2, 0, 0, 1, 0, 0.5, 0, 0, 0, -3, 0, 1, 2, 3, 1 } }
            end
            local mesh = model_helpers.read_model(samples.make_scene { nodes = nodes }, "gltf").mesh
            local shape = load_scene { nodes = nodes }.objects[1]:get_shape(1)
            assert_near(measure.compute_bounds(mesh), get_bounds(shape), 1e-4)
            assert_near(1, shape:get_mass_properties().mass / measure.compute_volume(mesh), 1e-5)
        end
    end)

    it("has an object for each GPU instance", function()
        local objects = load_scene { nodes = { {
            mesh = 0, name = "tree", translation = { 5, 0, 0 },
            extensions = { EXT_mesh_gpu_instancing = { attributes = { TRANSLATION = 0 } } },
        } } }.objects
        assert.equal(8, #objects)
        for i, vertex in ipairs(model_samples.vertices) do
            assert_near(vector.add(vertex, { 5, 0, 0 }), objects[i]:get_position())
            assert.is_true(objects[i]:get_shape(1):get_geometry() == objects[1]:get_shape(1):get_geometry())
        end
    end)

    it("applies morph weights and skins, and keeps material names", function()
        local changes = model_samples.make_deformable {
            nodes = '[{"mesh":0,"skin":0,"translation":[9,9,9]},{"children":[2]},{"translation":[0,7,0]},'
                .. '{"mesh":0,"weights":[1,0,0]},{"mesh":0}]',
            materials = '[{"name":"ice"}]',
        }
        changes.meshes = changes.meshes:gsub('"indices"', '"material":0,%0')
        local objects = load_scene({ nodes = {}, changes = changes }, { position = { 1, 0, 0 } }).objects
        for i, expected in ipairs { { 1, 0, 0, 2, 6, 3.5 }, { 1, 0, 0, 3, 4, 7 }, { 1, 0, 0, 2, 2, 3.5 } } do
            assert_near(expected, get_bounds(objects[i]:get_shape(1)))
        end
        assert.equal("ice", objects[3]:get_shape(1):get_material_name(1))
    end)

    it("skips meshes without triangles, and nodes with a zero scale", function()
        local meshes = '[{"primitives":[{"attributes":{"POSITION":0},"mode":1}]}]'
        assert.same({}, load_scene { nodes = { { mesh = 0 } }, changes = { meshes = meshes } }.objects)
        assert.same({}, load_scene { nodes = { { mesh = 0, scale = { 0, 0, 0 } } } }.objects)
    end)
end)

describe("scene.load", function()
    it("reads a GLB file, and a glTF file with an external buffer", function()
        local directory, world = model_helpers.create_temporary_directory(), bullet3d.world.create()
        directory:write("box.bin", model_samples.gltf_buffer)
        for name, bytes in pairs { ["Level 1.GLB"] = model_samples.make_glb(),
            ["a.gltf"] = model_samples.make_gltf { buffers = '[{"byteLength":168,"uri":"box.bin"}]' } } do
            local scene = assert(bullet3d.scene.load(world, directory:write(name, bytes)))
            assert_near({ 0, 0, 0, 1, 2, 3.5 }, get_bounds(scene.objects[1]:get_shape(1)))
        end
    end)

    it("applies the position and rotation options to poses and velocities", function()
        local object = load_scene({ nodes = {
            { translation = { 1, 0, 0 }, collider = helpers.CUBE, motion = { linearVelocity = { 2, 0, 0 } } },
        } }, { position = { 0, 0, 5 }, rotation = { 0, 0, 1, 1 } }).objects[1]
        assert_near({ 0, 1, 5 }, object:get_position())
        assert_near({ 0, 2, 0 }, object:get_linear_velocity())
        support.assert_near_rotation({ 0, 0, math.sqrt(0.5), math.sqrt(0.5) }, object:get_rotation())
    end)

    it("makes unique ids from node names", function()
        local description = { nodes = { { mesh = 0, name = "a" }, { mesh = 0, name = "a" }, { mesh = 0, name = "a_2" },
            { mesh = 0 } } }
        local scene, world = load_scene(description)
        assert.same({ "a", "a_3", "a_2", false }, get_ids(scene))
        assert.same({ "a_4", "a_5", "a_2_2", false }, get_ids(load_scene(description, nil, world)))
        assert.same({ "b/a", "b/a_3", "b/a_2", false }, get_ids(load_scene(description, { id_prefix = "b/" }, world)))
    end)

    it("is undone by destroying the objects, which frees the geometry at once", function()
        collectgarbage()
        collectgarbage()
        local geometry_count = bullet3d.geometry.count()
        local scene, world = load_scene(samples.make_full_scene())
        for _, object in ipairs(scene.objects) do
            object:destroy()
        end
        assert.same({ 0, geometry_count, false },
            { world:get_collision_object_count(), bullet3d.geometry.count(), scene.constraints[1]:is_valid() })
    end)

    it("returns a message that names the file and the node, and leaves the world as it was", function()
        local directory, world = model_helpers.create_temporary_directory(), bullet3d.world.create()
        local sleeper = world:create_object { shape = { type = "box" }, id = "existing" }
        sleeper:set_awake(false)
        local function assert_failure(fragment, name, bytes)
            local path = bytes and directory:write(name, bytes) or directory:get_path(name)
            model_helpers.assert_failure(path .. ": " .. fragment, bullet3d.scene.load(world, path))
            world:step(1 / 60)
            assert.same({ { sleeper }, false }, { world:get_collision_objects(), sleeper:is_awake() })
        end
        assert_failure("No such file", "missing.glb")
        assert_failure("the file is empty", "empty.glb", "")
        assert_failure("the extension must be gltf or glb", "a.obj", model_samples.obj)
        assert_failure("nodes[1] 'Lamp': meshes[3] is missing", "a.gltf", samples.make_scene { nodes = {
            { collider = helpers.CUBE }, { name = "Lamp", collider = { geometry = { mesh = 3 } } } } })
        assert_failure("nodes[1] 'Far': bullet3d.world.create_object: ", "a.gltf", samples.make_scene { nodes = {
            { collider = helpers.CUBE }, { name = "Far", translation = { 1e10, 0, 0 }, collider = helpers.CUBE } } })
    end)

    it("raises on invalid arguments", function()
        local world, bytes = bullet3d.world.create(), model_samples.make_gltf()
        support.assert_raises({ "scene.load", "world" }, bullet3d.scene.load, "a.glb")
        support.assert_raises({ "scene.load", "path" }, bullet3d.scene.load, world)
        support.assert_raises({ "format", "gltf or glb" }, bullet3d.scene.load_bytes, world, bytes, "obj")
        support.assert_raises({ "prefix", "id_prefix" }, bullet3d.scene.load_bytes, world, bytes, "gltf",
            { id_prefx = "a" })
        support.assert_raises("planar", bullet3d.scene.load_bytes, bullet3d.world.create { planar = true }, bytes,
            "gltf")
    end)

    it("loads or explains a scene in which any one value is replaced", function()
        local function collect_members(parent, members)
            for key, value in pairs(parent) do
                members[#members + 1] = { parent, key }
                if type(value) == "table" then
                    collect_members(value, members)
                end
            end
            return members
        end
        local description, members, failure_count = samples.make_full_scene(), {}, 0
        for _, list in pairs(description) do
            for _, item in ipairs(list) do
                collect_members(item, members)
            end
        end
        local world = bullet3d.world.create()
        for _, member in ipairs(members) do
            local parent, key = member[1], member[2]
            local original = parent[key]
            for _, value in ipairs(type(original) == "number" and { -1, 1e300, "text" } or { 0, { 7 } }) do
                parent[key] = value
                local scene, message = bullet3d.scene.load_bytes(world, samples.make_scene(description), "gltf")
                for _, object in ipairs(scene and scene.objects or {}) do
                    object:destroy()
                end
                assert.equal(0, world:get_collision_object_count())
                assert.is_true(scene ~= nil or message:find "nodes" and not message:find "%.lua:", message)
                failure_count = failure_count + (scene and 0 or 1)
            end
            parent[key] = original
        end
        assert.is_true(failure_count > #members)
    end)
end)
