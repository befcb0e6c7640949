-- Seeded properties. Two convex shapes touch at a point exactly when the point lies on both and a plane through it has
-- one on each side, so each result is verified with the oracle's support and signed distances.
local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local support = require "spec.support"
local vector = require "spec.support.vector"
local oracle = require "spec.query.oracle"

local unpack = compat.unpack
local add, scale_vector, dot = vector.add, vector.scale, vector.dot
local to_array, transform_solid = oracle.to_array, oracle.transform_solid
local ORIGIN, IDENTITY = { 0, 0, 0 }, { 0, 0, 0, 1 }
local ROUND_COUNT = 40

local function assert_within(expected, actual, tolerance, label)
    if not (math.abs(expected - actual) <= tolerance) then -- luacheck: ignore 581 (NaN must fail)
        error(("%s: expected %.12g within %g, got %.12g"):format(label, expected, tolerance, actual), 2)
    end
end

local SPACES = {
    {
        name = "3D",
        kinds = oracle.spatial_kinds,
        direction = function(random) return random:direction() end,
        rotation = function(random) return random:rotation() end,
    },
    {
        name = "planar",
        planar = true,
        kinds = oracle.planar_kinds,
        direction = function(random) return vector.rotate(oracle.make_z_rotation(random:number(0, 7)), { 1, 0, 0 }) end,
        rotation = function(random) return oracle.make_z_rotation(random:number(0, 7)) end,
    },
}

local function draw_size(random)
    return 10 ^ random:number(-2, 3)
end

-- Adds a solid at `position`: alone, or as the rotated and offset child of a scaled and rotated compound.
local function add_target(world, space, random, kind, size, position)
    local seed, rotation = random:bits(), space.rotation(random)
    local solid = transform_solid(oracle.solids[kind](support.random(seed), size), position, rotation)
    if random:chance(0.5) then
        local shape = oracle.solids[kind](support.random(seed), size).definition
        return solid, world:create_object { type = "static", position = position, rotation = rotation, shape = shape }
    end
    local scale, object_rotation, offset =
        random:number(0.5, 4), space.rotation(random), scale_vector(space.direction(random), size)
    local inverse = { -object_rotation[1], -object_rotation[2], -object_rotation[3], object_rotation[4] }
    local child = transform_solid(oracle.solids[kind](support.random(seed), size / scale),
        scale_vector(offset, 1 / scale), vector.multiply_quats(inverse, rotation))
    return solid, world:create_object {
        type = "static", position = add(position, vector.rotate(object_rotation, offset), -1),
        rotation = object_rotation, scale = scale,
        shapes = { child.definition },
    }
end

local function assert_touching(moved, target, point, normal, tolerance)
    assert_within(1, vector.length(normal), 1e-6, "length of the normal")
    assert_within(0, target.get_signed_distance(point), tolerance, "point on the target")
    assert_within(0, moved.get_signed_distance(point), tolerance, "point on the query shape")
    assert_within(dot(point, normal), target.get_support_distance(normal), tolerance, "target behind the plane")
    assert_within(-dot(point, normal), moved.get_support_distance(scale_vector(normal, -1)), tolerance,
        "query shape in front of the plane")
end

local POINT = { get_support_distance = function() return 0 end, get_signed_distance = vector.length, definition = {} }

local function run_rounds(space, seed, action)
    local random = support.random(seed)
    for _ = 1, ROUND_COUNT do
        local world = bullet3d.world.create { planar = space.planar }
        action(world, random, draw_size(random))
        world:destroy()
    end
end

for _, space in ipairs(SPACES) do
    for target_number, target_kind in ipairs(space.kinds) do
        describe(("in a %s world, against a %s"):format(space.name, target_kind), function()
            it("a ray enters at the surface", function()
                run_rounds(space, target_number, function(world, random, size)
                    local target, object = add_target(world, space, random, target_kind, size, ORIGIN)
                    local origin = scale_vector(space.direction(random), 3 * size)
                    local translation =
                        scale_vector(add(scale_vector(space.direction(random), 0.03 * size), origin, -1), 1.5)
                    local hit = assert(world:cast_ray_closest(origin, translation))
                    local point = add(origin, translation, hit.fraction)
                    assert_touching(transform_solid(POINT, point, IDENTITY), target, to_array(hit.point),
                        to_array(hit.normal), 1e-5 * size)
                    assert(dot(to_array(hit.normal), translation) < 0)
                    assert.equal(hit.fraction, object:get_shape(1):cast_ray(origin, translation).fraction)
                end)
            end)

            it("points are inside or have a closest point", function()
                run_rounds(space, target_number, function(world, random, size)
                    local target, object = add_target(world, space, random, target_kind, size, ORIGIN)
                    local point, shape =
                        scale_vector(space.direction(random), random:number(0, size)), object:get_shape(1)
                    local inside, closest =
                        target.get_signed_distance(point) <= 0, to_array(shape:get_closest_point(point))
                    assert.equal(inside, shape:contains_point(point))
                    assert.same({ inside and object or nil }, world:overlap_point(point))
                    local offset = add(point, closest, -1)
                    assert_within(0, inside and vector.length(offset) or target.get_signed_distance(closest),
                        1e-5 * size, "closest point")
                    if vector.length(offset) > 0.01 * size then
                        assert_within(dot(closest, vector.normalize(offset)),
                            target.get_support_distance(vector.normalize(offset)), 1e-4 * size, "plane")
                    end
                end)
            end)

            for number, kind in ipairs(space.kinds) do
                local seed = 10 * target_number + number

                it("a swept " .. kind .. " stops where it touches, and overlaps only from there on", function()
                    run_rounds(space, seed, function(world, random, size)
                        local target = add_target(world, space, random, target_kind, size, ORIGIN)
                        local solid, rotation = oracle.solids[kind](random, size), space.rotation(random)
                        local start = scale_vector(space.direction(random), 3 * size)
                        local translation =
                            scale_vector(add(scale_vector(space.direction(random), 0.06 * size), start, -1), 1.5)
                        local hit =
                            assert(world:cast_shape_closest(transform_solid(solid, start, rotation).definition,
                                translation))
                        local hit_position, normal = add(start, translation, hit.fraction), to_array(hit.normal)
                        assert_touching(transform_solid(solid, hit_position, rotation), target, to_array(hit.point),
                            normal, 1e-4 * size)
                        assert(dot(normal, translation) < 0)
                        for count, step in pairs { [0] = 1e-4, [1] = -1e-4 } do
                            local moved = transform_solid(solid, add(hit_position, normal, step * size), rotation)
                            assert.equal(count, #world:overlap_shape(moved.definition))
                        end
                    end)
                end)

                it("a " .. kind .. " that passes at a small separation has no hit", function()
                    run_rounds(space, seed, function(world, random, size)
                        local target = add_target(world, space, random, target_kind, size, ORIGIN)
                        local solid, rotation = oracle.solids[kind](random, size), space.rotation(random)
                        local side = space.direction(random)
                        local direction =
                            vector.normalize(vector.cross(side, space.planar and { 0, 0, 1 } or random:direction()))
                        local touching_offset = target.get_support_distance(side)
                            + transform_solid(solid, ORIGIN, rotation).get_support_distance(scale_vector(side, -1))
                        local start = add(scale_vector(side, touching_offset + 1e-4 * size), direction, -3 * size)
                        assert.same({},
                            world:cast_shape(transform_solid(solid, start, rotation).definition,
                                scale_vector(direction, 6 * size)))
                    end)
                end)

                it("the distance to a " .. kind .. " is their separation", function()
                    run_rounds(space, seed, function(world, random, size)
                        local a, object_a = add_target(world, space, random, target_kind, size, ORIGIN)
                        local position = scale_vector(space.direction(random), 2 * size)
                        local b, object_b = add_target(world, space, random, kind, size, position)
                        local distance, on_a, on_b = object_a:get_shape(1):get_distance(object_b:get_shape(1))
                        local offset = add(to_array(on_b), to_array(on_a), -1)
                        local normal = vector.normalize(offset)
                        assert_within(0, a.get_signed_distance(to_array(on_a)), 1e-4 * size, "point on a")
                        assert_within(0, b.get_signed_distance(to_array(on_b)), 1e-4 * size, "point on b")
                        assert_within(vector.length(offset), distance, 1e-4 * size, "distance between the points")
                        assert_within(-b.get_support_distance(scale_vector(normal, -1))
                            - a.get_support_distance(normal), distance, 1e-4 * size, "separation")
                    end)
                end)

                it("a " .. kind .. " travels as far when both are 100,000 from the origin", function()
                    run_rounds(space, seed, function(world, random, size)
                        local solid, rotation = oracle.solids[kind](random, size), space.rotation(random)
                        local start, far = scale_vector(space.direction(random), 3 * size),
                            scale_vector(space.direction(random), 1e5)
                        local translation, target_seed, fractions = scale_vector(start, -1), random:bits(), {}
                        for i, center in ipairs { ORIGIN, far } do
                            add_target(world, space, support.random(target_seed), target_kind, size, center)
                            local query = transform_solid(solid, add(center, start), rotation).definition
                            fractions[i] = {
                                world:cast_shape_closest(query, translation).fraction,
                                world:cast_ray_closest(query.position, translation).fraction,
                            }
                        end
                        support.assert_near(fractions[1], fractions[2], 1e-4 / 3)
                    end)
                end)
            end
        end)
    end
end

-- The three vertices of each triangle of `mesh`.
local function get_triangles(mesh)
    local triangles = {}
    for i = 1, #mesh.indices, 3 do
        local function get_vertex(k)
            return table.move(mesh.vertices, 3 * mesh.indices[k] - 2, 3 * mesh.indices[k], 1, {})
        end
        triangles[#triangles + 1] = { get_vertex(i), get_vertex(i + 1), get_vertex(i + 2) }
    end
    return triangles
end

-- Definitions of the concave kinds, about `size` wide.
local SURFACES = {}

function SURFACES.mesh(random, size)
    return oracle.make_grid_mesh(3, size / 3, function() return random:number(0, 0.3) * size end)
end

function SURFACES.heightfield(random, size)
    local heights = {}
    for i = 1, 16 do
        heights[i] = random:number(0, 0.3) * size
    end
    return { type = "heightfield", heights = heights, columns = 4, rows = 4, spacing = size / 3 }
end

function SURFACES.tet_mesh(_, size)
    local vertices = { ORIGIN, { size, 0, 0 }, { 0, size, 0 }, { 0, 0, size }, { size, size, size } }
    return { type = "tet_mesh", vertices = vertices, indices = { 1, 2, 3, 4, 2, 3, 4, 5 } }
end

function SURFACES.polyline(random, size)
    local vertices = {}
    for i = 1, 7 do
        vertices[i] = { (i - 1) * size / 6, random:number(0, 0.3) * size, 0 }
    end
    return { type = "polyline", vertices = vertices }
end

local function get_primitives(definition)
    if definition.type ~= "polyline" then
        local geometry = support.close_after_test(bullet3d.geometry.create(definition))
        return get_triangles(geometry:get_surface_mesh())
    end
    local edges = {}
    for i = 2, #definition.vertices do
        edges[i - 1] = { definition.vertices[i - 1], definition.vertices[i] }
    end
    return edges
end

-- Adds a rotated, non-uniformly scaled surface. Returns its primitives in the world frame, and a point on one of them.
local function add_surface(world, space, random, kind, size)
    local definition, rotation = SURFACES[kind](random, size), space.rotation(random)
    local scale = { random:number(0.7, 1.5), random:number(0.7, 1.5), space.planar and 1 or random:number(0.7, 1.5) }
    local object = world:create_object { type = "static", rotation = rotation, scale = scale, shapes = { definition } }
    local primitives = get_primitives(definition)
    for _, vertices in ipairs(primitives) do
        for i, p in ipairs(vertices) do
            vertices[i] = vector.rotate(rotation, { p[1] * scale[1], p[2] * scale[2], p[3] * scale[3] })
        end
    end
    local a, b, c = unpack(random:pick(primitives))
    return primitives, scale_vector(add(add(a, b), c or b), 1 / 3), object
end

for number, surface in ipairs { "mesh", "heightfield", "tet_mesh", "polyline" } do
    local space = SPACES[surface == "polyline" and 2 or 1]
    describe("against a " .. surface, function()
        if not space.planar then
            it("a ray hits each triangle that brute force finds", function()
                run_rounds(space, number, function(world, random, size)
                    local triangles, target_point = add_surface(world, space, random, surface, size)
                    local origin = add(target_point, random:direction(), 3 * size)
                    local translation, expected = scale_vector(add(target_point, origin, -1), 2), {}
                    for _, vertices in ipairs(triangles) do
                        expected[#expected + 1] = oracle.intersect_triangle(origin, translation, unpack(vertices))
                    end
                    table.sort(expected)
                    local hits = world:cast_ray(origin, translation)
                    assert.equal(#expected, #hits)
                    for i, hit in ipairs(hits) do
                        assert_within(expected[i], hit.fraction, 1e-9, "fraction")
                        local primitive = oracle.make_primitive(unpack(triangles[hit.triangle_index]))
                        assert_within(0, primitive.get_signed_distance(to_array(hit.point)), 1e-5 * size,
                            "point on the named triangle")
                    end
                    assert.same(hits[1], world:cast_ray_closest(origin, translation))
                end)
            end)
        end

        for _, kind in ipairs(space.kinds) do
            it("a swept " .. kind .. " stops at the first primitive that it touches", function()
                run_rounds(space, number, function(world, random, size)
                    local primitives, target_point = add_surface(world, space, random, surface, size)
                    local solid, rotation = oracle.solids[kind](random, size / 2), space.rotation(random)
                    local start = add(target_point, space.direction(random), 4 * size)
                    local query, translation =
                        transform_solid(solid, start, rotation).definition, add(target_point, start, -1)
                    local hit = assert(world:cast_shape_closest(query, translation))
                    local hit_position, normal = add(start, translation, hit.fraction), to_array(hit.normal)
                    local primitive = oracle.make_primitive(unpack(primitives[hit.triangle_index]))
                    assert_touching(transform_solid(solid, hit_position, rotation), primitive, to_array(hit.point),
                        normal, 1e-4 * size)
                    assert.equal(1,
                        #world:overlap_shape(transform_solid(solid, add(hit_position, normal, -1e-4 * size),
                            rotation).definition))

                    local reference_world = support.close_after_test(bullet3d.world.create { planar = space.planar })
                    for _, vertices in ipairs(primitives) do
                        reference_world:create_object { type = "static",
                            shape = oracle.make_primitive(unpack(vertices)).definition }
                    end
                    assert_within(reference_world:cast_shape_closest(query, translation).fraction, hit.fraction,
                        1e-4 / 4, "first primitive")
                end)
            end)
        end
    end)
end

describe("against a plane", function()
    for number, kind in ipairs(oracle.spatial_kinds) do
        it("a swept " .. kind .. " stops at its lowest point", function()
            run_rounds(SPACES[1], number, function(world, random, size)
                local normal, height = random:direction(), random:number(-size, size)
                world:create_object { type = "static", shape = { type = "plane", normal = normal, distance = height } }
                local start = scale_vector(normal, height + 2 * size)
                local solid = transform_solid(oracle.solids[kind](random, size), start, random:rotation())
                local translation = scale_vector(add(scale_vector(normal, -2), random:direction()), 3 * size)
                local hit = world:cast_shape_closest(solid.definition, translation)
                local separation = -solid.get_support_distance(scale_vector(normal, -1)) - height
                assert_within(separation / -dot(translation, normal), hit.fraction, 1e-9, "fraction")
                assert_within(height, dot(to_array(hit.point), normal), 1e-5 * size, "point")
                support.assert_near(normal, hit.normal)
            end)
        end)
    end
end)

describe("internal edges", function()
    it("are watertight, and give a ray one hit for each crossing", function()
        run_rounds(SPACES[1], 1, function(world, random, size)
            local mesh = oracle.make_grid_mesh(4, size, function() return random:number(0, 0.1) * size end)
            local position, rotation = scale_vector(random:direction(), random:pick { 0, 1e5 }), random:rotation()
            world:create_object { type = "static", position = position, rotation = rotation, shape = mesh }
            for _ = 1, 50 do
                local vertex = random:pick { 7, 8, 9, 12, 13, 14, 17, 18, 19 }
                local from, to = mesh.vertices[vertex], mesh.vertices[vertex + random:pick { 1, 4, 5 }]
                local target_point = add(from, add(to, from, -1), random:pick { 0, 0.5, random:number(0, 0.9) })
                local translation = vector.rotate(rotation, scale_vector(add({ 0, -2, 0 }, random:direction()), size))
                local origin = add(add(position, vector.rotate(rotation, target_point)), translation, -0.5)
                local hits = world:cast_ray(origin, translation)
                assert(#hits == 1 and math.abs(hits[1].fraction - 0.5) < 1e-6)
            end
        end)
    end)

    local FLOORS = {
        plane = function() return { { type = "plane" } } end,
        mesh = function() return { oracle.make_grid_mesh(10, 1) } end,
        heightfield = function()
            local heights = {}
            for i = 1, 121 do heights[i] = 0 end
            return { { type = "heightfield", heights = heights, columns = 11, rows = 11 } }
        end,
        ["floor of boxes"] = function()
            local tiles = {}
            for i = 0, 99 do
                tiles[i + 1] = { type = "box", position = { i % 10 + 0.5, -0.5, math.floor(i / 10) + 0.5 } }
            end
            return tiles
        end,
    }
    for name, floor in pairs(FLOORS) do
        it("of a " .. name .. " stop no sweep that starts on it and runs along it", function()
            local world = support.close_after_test(bullet3d.world.create())
            world:create_object { type = "static", shapes = floor() }
            local random = support.random(5)
            for _, kind in ipairs(oracle.spatial_kinds) do
                for _ = 1, ROUND_COUNT do
                    local solid, rotation = oracle.solids[kind](random, 1), random:pick { IDENTITY, random:rotation() }
                    local height = transform_solid(solid, ORIGIN, rotation).get_support_distance { 0, -1, 0 }
                    local query =
                        transform_solid(solid, { random:number(4, 6), height, random:number(4, 6) },
                            rotation).definition
                    assert.same({}, world:cast_shape(query, { random:number(-3, 3), 0, random:number(-3, 3) }))
                end
            end
        end)
    end
end)
