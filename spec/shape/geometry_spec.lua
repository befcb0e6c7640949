local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_near, assert_raises = support.assert_near, support.assert_raises
local geometry, kinds, v3 = bullet3d.geometry, bullet3d.shape, bullet3d.vmath.vector3
local pi = math.pi

local CORNERS = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 }
local FACES = { 1, 3, 2, 1, 2, 4, 1, 4, 3, 2, 3, 4 }

-- A definition, the upper corner of its bounds, and its volume or area.
local SAMPLES = {
    { { type = "sphere" }, { 0.5, 0.5, 0.5 }, pi / 6 },
    { { type = "sphere", radius = 1, center = { 1, 2, 3 } }, { 2, 3, 4 }, 4 * pi / 3 },
    { { type = "box" }, { 0.5, 0.5, 0.5 }, 1 },
    { { type = "box", half_extents = { 1, 2, 3 }, orientation = { 0, 0, 1, 1 } }, { 2, 1, 3 }, 48 },
    { { type = "capsule" }, { 0.5, 1, 0.5 }, pi / 4 + pi / 6 },
    { { type = "capsule", diameter = 2, total_height = 5 }, { 1, 2.5, 1 }, 3 * pi + 4 * pi / 3 },
    { { type = "cylinder" }, { 0.5, 1, 0.5 }, pi / 2 },
    { { type = "cone", radius = 1, height = 3 }, { 1, 1.5, 1 }, pi },
    { { type = "hull", vertices = CORNERS }, { 1, 1, 1 }, 1 / 6 },
    { { type = "mesh", vertices = CORNERS, indices = FACES }, { 1, 1, 1 }, 1 / 6 },
    { { type = "tet_mesh", vertices = CORNERS, indices = { { 1, 3, 2, 4 } } }, { 1, 1, 1 }, 1 / 6 },
    { { type = "heightfield", columns = 3, rows = 4, spacing = { 2, 5 }, heights = CORNERS }, { 4, 1, 15 } },
    { { type = "polyline", vertices = { { 0, 0 }, { 1, 2 }, { 3, 1 } }, closed = true }, { 3, 2, 0 } },
    { { type = "circle", diameter = 2 }, { 1, 1, 0 }, pi },
    { { type = "rectangle", dimensions = { 2, 4 } }, { 1, 2, 0 }, 8 },
    { { type = "polygon", vertices = { -1, 0, 0, 1, 1, 0 } }, { 1, 1, 0 }, 1 },
    { { type = "segment", point1 = { 0, 0 }, point2 = { x = 3, y = 4 } }, { 3, 4, 0 } },
}

describe("geometry", function()
    for number, sample in ipairs(SAMPLES) do
        local definition, upper, volume = compat.unpack(sample)
        it(("%d, a %s, has its bounds and volume, also when made from its definition"):format(number, definition.type),
            function()
                local first = geometry.create(definition)
                for _, made in ipairs { first, geometry.create(first:get_definition()) } do
                    assert.equal(kinds["SHAPE_TYPE_" .. definition.type:upper()], made:get_type())
                    assert.matches("^Bullet3D%.bullet3d_geometry = %S+ %(" .. definition.type, tostring(made))
                    assert_near(upper, made:get_aabb().upper)
                    if volume then
                        assert_near(volume, made:get_volume())
                    end
                end
            end)
    end

    it("makes a plane with a unit normal", function()
        assert.same({ type = kinds.SHAPE_TYPE_PLANE, normal = v3(0, 0, 1), distance = 2 },
            geometry.create { type = "plane", normal = { 0, 0, 5 }, distance = 2 }:get_definition())
    end)

    it("makes a sphere of a capsule that is no taller than it is wide", function()
        local squat = { type = "capsule", radius = 1, total_height = 2 }
        assert.same({ type = kinds.SHAPE_TYPE_SPHERE, diameter = 2 }, geometry.create(squat):get_definition())
        local world = support.close_after_test(bullet3d.world.create { planar = true })
        assert.equal(kinds.SHAPE_TYPE_CIRCLE, world:create_object { shape = squat }:get_shape(1):get_type())
    end)

    it("measures the bounding radius from the origin", function()
        assert_near(7, geometry.create { type = "box", half_extents = { 2, 3, 6 } }:get_bounding_radius())
        assert_near(6, geometry.create { type = "sphere", radius = 1, center = { 3, 4, 0 } }:get_bounding_radius())
    end)

    it("gives meshes back flat, in double precision, with their materials", function()
        local vertices = { 0.1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 }
        local definition = {
            type = kinds.SHAPE_TYPE_MESH, vertices = vertices, indices = FACES,
            materials = { "ice", "mud" }, triangle_materials = { 2, 0, 1, 1 },
        }
        local mesh = geometry.create(definition)
        assert.same(definition, mesh:get_definition())
        assert.same({ nodes_per_element = 3, vertices = vertices, indices = FACES }, mesh:get_mesh())
        assert.same({}, mesh:get_visual_mesh().vertices)
        assert.same({}, geometry.create { type = "box" }:get_mesh().vertices)
        local loop = geometry.create { type = "polyline", vertices = CORNERS, closed = true }
        local edges = { 1, 2, 2, 3, 3, 4, 4, 1 }
        assert.same({ nodes_per_element = 2, vertices = CORNERS, indices = edges }, loop:get_mesh())
    end)

    it("gives a surface that encloses the same volume", function()
        local surface = geometry.create { type = "box", dimensions = { 1, 2, 3 } }:get_surface_mesh()
        assert.same({ 24, 36 }, { #surface.vertices, #surface.indices })
        surface.type = "mesh"
        assert_near(6, geometry.create(surface):get_volume())
    end)

    it("builds the convex hull of a mesh", function()
        local hull = geometry.create { type = "mesh", vertices = CORNERS, indices = { 1, 2, 3, 1, 2, 4 } }:hull_of()
        assert.equal(kinds.SHAPE_TYPE_HULL, hull:get_type())
        assert_near(1 / 6, hull:get_volume())
    end)

    it("lives while a handle or a slot of any world holds it", function()
        collectgarbage()
        collectgarbage()
        local before = geometry.count()
        local worlds = { bullet3d.world.create(), bullet3d.world.create() }
        local shape
        do
            local cube = geometry.create { type = "box" }
            worlds[1]:create_object { shape = cube }
            shape = worlds[2]:create_object { shape = cube }:get_shape(1)
            local other = shape:get_geometry()
            assert.is_true(other == cube and not rawequal(other, cube))
            other:release()
            assert.is_true(cube:is_valid() and not other:is_valid() and other ~= cube)
            assert_raises("released", other.get_volume, other)
            assert_raises("released", worlds[1].create_object, worlds[1], { shape = other })
            debug.getmetatable(cube).__close(cube)
        end
        worlds[1]:destroy()
        assert_near({ 1, 1, 1 }, shape:get_shape().dimensions)
        assert.equal(before + 1, geometry.count())
        worlds[2]:destroy()
        assert.equal(before, geometry.count())
    end)

    it("names what is wrong with a definition", function()
        local refusals = {
            { { type = "sphere", raduis = 1 }, "unknown field 'raduis'; did you mean 'radius'?" },
            { { type = "box", size = { 1, 1, 1 } }, "did you mean 'dimensions'?" },
            { { type = "box", 1 }, "must have only named fields" },
            { { type = "sphere", radius = 1, diameter = 2 }, "has both 'diameter' and 'radius'" },
            { { type = "capsule", height = 1, total_height = 2 }, "has both 'height' and 'total_height'" },
            { { type = "hull", vertices = { 1, 2, 3, 4 } }, "three numbers for each point" },
            { { type = "mesh", vertices = CORNERS, indices = {} }, "at least one triangle" },
            { { type = "mesh", vertices = CORNERS, indices = { 1, 2 } }, "a multiple of 3" },
            { { type = "mesh", vertices = CORNERS, indices = { 0, 1, 2 } }, "indices[1] (argument #1)" },
            { scenes.make_quad_mesh(1, { materials = { "ice" }, triangle_materials = { 1, 2 } }),
                "triangle_materials[2]" },
            { scenes.make_quad_mesh(1, { materials = { "ice" }, triangle_materials = { 1 } }),
                "each of the 2 triangles" },
            { { type = "plane", normal = { 0, 0, 0 } }, "must not be zero" },
            { { type = "heightfield", columns = 2, rows = 2, heights = { 1, 2, 3 } }, "columns * rows = 4" },
            { { type = "polygon", vertices = { { 0, 0 }, { 4, 0 }, { 1, 1 }, { 0, 4 } } }, "convex" },
        }
        for _, refusal in ipairs(refusals) do
            assert_raises({ "bullet3d.geometry.create", refusal[2] }, geometry.create, refusal[1])
        end
    end)

    it("counts the hull of a mesh only while a handle holds it", function()
        collectgarbage()
        collectgarbage()
        local before = bullet3d.geometry.count()
        local world = support.close_after_test(bullet3d.world.create())
        local mesh = bullet3d.geometry.create {
            type = "tet_mesh", vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 }, indices = { 1, 2, 3, 4 },
        }
        local object = world:create_object { shape = { geometry = mesh, collider = "hull" } }
        assert.equal(before + 1, bullet3d.geometry.count())
        mesh:hull_of():release()
        assert.equal(before + 1, bullet3d.geometry.count())
        local hull = mesh:hull_of()
        assert.equal(before + 2, bullet3d.geometry.count())
        object:destroy()
        mesh:release()
        assert.equal(before + 1, bullet3d.geometry.count())
        hull:release()
        assert.equal(before, bullet3d.geometry.count())
    end)

    it("takes a collider from the object's definition, so that a static mesh can become debris", function()
        local world = support.close_after_test(bullet3d.world.create())
        local wall = world:create_object { type = "static", shapes = {
            { type = "tet_mesh", vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 }, indices = { 1, 2, 3, 4 } },
        } }
        support.assert_near(1 / 6, wall:get_shape(1):detach({ collider = "hull" }):get_mass())
    end)
end)
