local api = require "bullet3d.api"
local bullet3d = require "bullet3d"
local system = require "spec.support.system"

local function get_public_names(table_of_names)
    local names = {}
    for name, value in pairs(table_of_names) do
        if not name:find "^__" then
            names[name] = type(value) == "number" and value or type(value)
        end
    end
    return names
end

-- Asserts that a result has the fields of the described type, and no others.
local function check_fields(type_name, result)
    local fields = {}
    for _, field in ipairs(api.get_all_fields(api.types[type_name])) do
        fields[field.name] = field.type
        assert(field.optional or type_name == "Event" or result[field.name] ~= nil, type_name .. "." .. field.name)
    end
    for name, value in pairs(result) do
        assert(fields[name], ("%s.%s is not described"):format(type_name, name))
        if fields[name] == "vector3" then
            assert.are.equal("vmath.vector3", getmetatable(value))
        end
    end
end

describe("the API's description", function()
    for _, namespace in ipairs(api.namespaces) do
        it("has the names and constants of " .. namespace.name, function()
            local described = {}
            for _, entry in ipairs(namespace.entries) do
                if not entry.is_type and not entry.class then
                    assert.is_nil(described[entry.name], entry.full_name)
                    described[entry.name] = entry.value or "function"
                end
            end
            for _, other in ipairs(namespace.key == "root" and api.namespaces or {}) do
                described[other.key] = other ~= namespace and not other.is_module and "table" or nil
            end
            assert.are.same(described, get_public_names(api.get_table(namespace)))
        end)
    end

    it("distinguishes methods from other functions", function()
        local world = bullet3d.world.create { planar = true }
        local object = world:create_object { shapes = { { type = "circle" } } }
        local handles = {
            World = world,
            Object = object,
            Shape = object:get_shape(1),
            Geometry = object:get_shape(1):get_geometry(),
            Constraint = bullet3d.constraint.create_point_to_point(object, nil, { pivot_a = { 0, 0 } }),
            Mover = world:create_mover(),
            Vehicle = world:create_vehicle { chassis = object, wheels = { { position = { 0, 0, 0 } } } },
            Chain = world:create_object { type = "static", shapes = {} }:add_chain { vertices = { 1, 1, 2, 1 } },
            SoftBody = world:create_soft_body { geometry = { type = "polyline", vertices = { 0, 0, 1, 0 } } },
        }
        for _, namespace in ipairs(api.namespaces) do
            for _, entry in ipairs(namespace.handle and namespace.entries or {}) do
                assert.are.equal(entry.is_method or false, handles[namespace.handle][entry.name] ~= nil, entry.name)
            end
        end
    end)

    it("has the methods of a recorder and a game", function()
        local game = require("bullet3d.defold").create { root = "examples/defold_project" }
        require("spec.support").close_after_test(game)
        for class, value in pairs { Game = game, Recorder = require("bullet3d.draw").recorder(game.world) } do
            local described, found = {}, get_public_names(getmetatable(value))
            for _, entry in ipairs(api.types[class].namespace.entries) do
                described[entry.name] = entry.class == class and "function" or nil
            end
            found.new = nil
            assert.are.same(described, found)
        end
    end)

    it("documents every entry, and names only types that it describes", function()
        local function check_types(variables)
            for _, variable in ipairs(variables or {}) do
                for name in variable.type:gmatch "%u%l%w*" do
                    assert(api.types[name], name)
                end
            end
        end
        for _, namespace in ipairs(api.namespaces) do
            for _, entry in ipairs(namespace.entries) do
                assert.is_truthy(entry.description:find "%.$", entry.full_name)
                check_types(entry.parameters)
                check_types(entry.results)
                check_types(entry.fields)
            end
        end
    end)

    it("has the fields of results", function()
        local world = bullet3d.world.create()
        world:create_object { type = "static", shape = { type = "plane" } }
        local box = world:create_object {
            position = { 0, 0.6, 0 }, linear_velocity = { 0, -3, 0 }, shapes = { { type = "box", hit_events = true } },
        }
        local shape = box:get_shape(1)
        world:step(0.2)
        check_fields("Event", world:get_events()[1])
        check_fields("Hit", world:cast_ray_closest({ 0, 5, 0 }, { 0, -9, 0 }))
        check_fields("RayResults", world:cast_rays { 0, 5, 0, 0, -9, 0 })
        check_fields("Contact", world:contact_test(box)[1])
        check_fields("ObjectContact", box:get_contacts()[1])
        check_fields("MoveResult", world:create_mover { position = { 5, 0.1, 0 } }:move { 0, -1, 0 })
        check_fields("DebugLines", world:get_debug_lines())
        check_fields("Entry", shape:get_definition())
        check_fields("SurfaceMaterial", shape:get_surface_material())
        check_fields("MassProperties", shape:get_mass_properties())
        check_fields("Filter", shape:get_filter())
        check_fields("MoverData", shape:get_mover_data())
        check_fields("Aabb", shape:get_aabb())
        check_fields("Mesh", shape:get_geometry():get_surface_mesh())
        check_fields("Version", bullet3d.get_version())
    end)

    it("has only fields that the binding knows", function()
        local keys = system.read_file "src/binding/runtime/keys.def"
        for _, entry in pairs(api.types) do
            local is_native = not entry.namespace.is_module and entry.namespace.key ~= "vmath"
            for _, field in ipairs(is_native and entry.fields or {}) do
                assert.is_truthy(keys:find("KEY(" .. field.name .. ")", 1, true), entry.name .. "." .. field.name)
            end
        end
    end)

    it("matches the annotations and reference pages", function()
        local files, stale = dofile "tools/reference.lua", {}
        for _, path in ipairs(system.get_output_lines "ls docs/reference/* lua/bullet3d/meta/*") do
            stale[#stale + 1] = files[path] ~= system.read_file(path) and path or nil
            files[path] = nil
        end
        stale[#stale + 1] = next(files)
        assert.are.same({}, stale, "run `make reference`")
    end)
end)
