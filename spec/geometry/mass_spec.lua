local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local fixtures = require "spec.geometry.fixtures"
local support = require "spec.support"
local vector = require "spec.support.vector"

local pi = math.pi

-- `inertia` is for a mass of 1.
local function assert_mass(definition, mass, center, inertia, planar)
    local world = bullet3d.world.create { planar = planar }
    local body = world:create_object(definition)
    support.assert_near(mass, body:get_mass(), 1e-9 * mass, "mass")
    support.assert_near(center, body:get_center_of_mass_position(), 1e-5, "centre")
    local actual = body:get_local_inertia()
    if planar then
        support.assert_near(inertia, actual.z / mass, 1e-6 * inertia, "inertia")
    else
        support.assert_near(inertia, actual / mass, 1e-6 * math.max(compat.unpack(inertia)), "inertia")
    end
end

local function get_box_inertia(x, y, z)
    return { (y * y + z * z) / 12, (z * z + x * x) / 12, (x * x + y * y) / 12 }
end

local function flip_triangles(indices, stride)
    for i = 1, #indices, 3 * stride do
        indices[i], indices[i + 1] = indices[i + 1], indices[i]
    end
    return indices
end

local ORIGIN, HALF, CENTER = { 0, 0, 0 }, { 0.5, 1, 1.5 }, { 4, -5, 6 }

describe("the mass of", function()
    it("a sphere is exact, in a compound too", function()
        assert_mass({ shape = { type = "sphere", radius = 1 } }, 4 * pi / 3, ORIGIN, { 0.4, 0.4, 0.4 })
        assert_mass({ shapes = { { type = "sphere", radius = 1, center = CENTER } } }, 4 * pi / 3, CENTER,
            { 0.4, 0.4, 0.4 })
    end)

    it("a box follows its density and its baked orientation", function()
        assert_mass({ shape = { type = "box", half_extents = HALF, density = 3 } }, 18, ORIGIN,
            get_box_inertia(1, 2, 3))
        local rotated = { type = "box", half_extents = HALF,
            orientation = vector.quat_from_axis_angle({ 0, 0, 1 }, pi / 2) }
        assert_mass({ shape = rotated }, 6, ORIGIN, get_box_inertia(2, 1, 3))
    end)

    it("a capsule counts its caps", function()
        local capsule = { type = "capsule", diameter = 1, height = 1 }
        assert_mass({ shape = capsule }, 5 * pi / 12, ORIGIN, { 0.3025, 0.115, 0.3025 })
    end)

    it("a cylinder is exact", function()
        assert_mass({ shape = { type = "cylinder", radius = 2, height = 3 } }, 12 * pi, ORIGIN, { 1.75, 2, 1.75 })
    end)

    it("a cone lies a quarter of the way up", function()
        local across = 3 / 20 * 2 ^ 2 + 3 / 80 * 3 ^ 2
        assert_mass({ shape = { type = "cone", radius = 2, height = 3 } }, 4 * pi, { 0, -0.75, 0 },
            { across, 1.2, across })
    end)

    it("a hull has no margin, whatever its size", function()
        for _, side in ipairs { 0.001, 0.1, 1, 1000 } do
            local cube = { type = "hull", vertices = fixtures.make_box_vertices { side / 2, side / 2, side / 2 } }
            assert_mass({ shape = cube }, side ^ 3, ORIGIN, get_box_inertia(side, side, side))
        end
    end)

    it("a tetrahedron lies at the mean of its vertices", function()
        local vertices = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }
        assert_mass({ shape = { type = "hull", vertices = vertices } }, 1 / 6, { 0.25, 0.25, 0.25 },
            { 0.075, 0.075, 0.075 })
    end)

    for name, indices in pairs {
        outward = fixtures.make_box_indices(),
        inward = flip_triangles(fixtures.make_box_indices(), 1),
        ["both ways"] = flip_triangles(fixtures.make_box_indices(), 5),
    } do
        it("a closed mesh that winds " .. name .. " is that of its solid", function()
            local mesh = bullet3d.geometry.create {
                type = "mesh", vertices = fixtures.make_box_vertices(HALF, CENTER), indices = indices,
            }
            assert_mass({ shape = { geometry = mesh, collider = "mesh" } }, 6, CENTER, get_box_inertia(1, 2, 3))
            support.assert_near(6, fixtures.compute_signed_volume(mesh:get_surface_mesh()), 1e-9)
        end)
    end

    it("a closed mesh excludes a cavity", function()
        local vertices, indices = fixtures.make_box_vertices { 1, 1, 1 }, fixtures.make_box_indices()
        table.move(fixtures.make_box_vertices { 0.5, 0.5, 0.5 }, 1, 8, 9, vertices)
        table.move(fixtures.map(flip_triangles(fixtures.make_box_indices(), 1), function(i) return i + 8 end), 1, 36,
            37, indices)
        local inertia = (8 * 4 / 6 - 1 / 6) / 7
        local shape = { type = "mesh", vertices = vertices, indices = indices, collider = "mesh" }
        assert_mass({ shape = shape }, 7, ORIGIN, { inertia, inertia, inertia })
    end)

    it("a tet mesh takes tetrahedra of either orientation", function()
        local solid = bullet3d.geometry.create {
            type = "tet_mesh", vertices = fixtures.make_box_vertices(HALF, CENTER),
            indices = fixtures.make_box_tetrahedra(),
        }
        assert_mass({ shape = { geometry = solid, collider = "mesh" } }, 6, CENTER, get_box_inertia(1, 2, 3))
        assert.equal(36, #solid:get_surface_mesh().indices)
        support.assert_near(6, fixtures.compute_signed_volume(solid:get_surface_mesh()), 1e-9)
    end)

    it("a scaled shape is that of its scaled dimensions", function()
        local hull = { type = "hull", vertices = fixtures.make_box_vertices(HALF, { 1, 1, 1 }) }
        assert_mass({ shape = hull, scale = { 2, 3, 4 } }, 144, { 2, 3, 4 }, get_box_inertia(2, 6, 12))
        local cylinder = { type = "cylinder", radius = 1, height = 1 }
        assert_mass({ shape = cylinder, scale = { 2, 3, 2 } }, 12 * pi, ORIGIN, { 1.75, 2, 1.75 })
        local rotated = { type = "box", dimensions = { 1, 1, 1 },
            rotation = vector.quat_from_axis_angle({ 0, 0, 1 }, pi / 2) }
        assert_mass({ shapes = { rotated }, scale = { 3, 1, 1 } }, 3, ORIGIN, get_box_inertia(3, 1, 1))
    end)

    local tube = table.move(fixtures.make_box_indices(), 1, 24, 1, {})
    for name, shape in pairs {
        ["a flat hull"] = { type = "hull", vertices = fixtures.make_box_vertices({ 1, 0, 1 }, CENTER) },
        ["a collinear hull"] = { type = "hull", vertices = fixtures.make_box_vertices({ 1, 0, 0 }, CENTER) },
        ["a one-point hull"] = { type = "hull", vertices = fixtures.make_box_vertices(ORIGIN, CENTER) },
        ["an open mesh"] = { type = "mesh", vertices = fixtures.make_box_vertices(HALF, CENTER), indices = tube },
    } do
        it(name .. " is usable, though it has no volume", function()
            local world = bullet3d.world.create()
            local geometry = bullet3d.geometry.create(shape)
            local body = world:create_object {
                shape = { geometry = geometry, collider = shape.type == "mesh" and "mesh" or nil },
            }
            local inertia = support.get_components(body:get_local_inertia())
            assert.equal(0, geometry:get_volume())
            assert.is_true(body:get_mass() > 0)
            assert.is_true(math.min(compat.unpack(inertia)) > 1e-5 * math.max(compat.unpack(inertia)))
            support.assert_near(CENTER, body:get_center_of_mass_position())
        end)
    end
end)

describe("in a planar world, mass comes from the area of", function()
    it("a circle", function()
        assert_mass({ shape = { type = "circle", radius = 2 } }, 4 * pi, ORIGIN, 2, true)
    end)

    it("a rectangle, scaled too", function()
        assert_mass({ shape = { type = "rectangle", dimensions = { 2, 3 } } }, 6, ORIGIN, 13 / 12, true)
        assert_mass({ shape = { type = "rectangle", dimensions = { 1, 1 } }, scale = { 2, 3, 1 } }, 6, ORIGIN, 13 / 12,
            true)
    end)

    it("a capsule", function()
        -- A 2 by 3 rectangle, and two half discs moved out from their own centroids by the parallel axis theorem.
        local centroid = 4 / (3 * pi)
        local inertia = 6 * 13 / 12 + pi * (1 / 2 - centroid ^ 2 + (1.5 + centroid) ^ 2)
        assert_mass({ shape = { type = "capsule", radius = 1, height = 3 } }, 6 + pi, ORIGIN, inertia / (6 + pi), true)
    end)

    it("a polygon, in either winding", function()
        for _, vertices in ipairs { { { 0, 0 }, { 3, 0 }, { 0, 6 } }, { { 0, 0 }, { 0, 6 }, { 3, 0 } } } do
            assert_mass({ shape = { type = "polygon", vertices = vertices } }, 9, { 1, 2, 0 }, (9 + 36) / 18, true)
        end
    end)
end)
