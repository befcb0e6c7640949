-- Definitions of every shape kind, and worlds that are destroyed after each test.
local bullet3d = require "bullet3d"
local bullet_host = require "bullet_host"
local support = require "spec.support"

local fixtures = {}

local CUBE_VERTICES = {}
for i = 0, 7 do
    CUBE_VERTICES[i + 1] = { i % 2 - 0.5, math.floor(i / 2) % 2 - 0.5, math.floor(i / 4) - 0.5 }
end
fixtures.CUBE_MESH = {
    type = "mesh", vertices = CUBE_VERTICES,
    indices = {
        1, 5, 7, 1, 7, 3, 2, 4, 8, 2, 8, 6, 1, 2, 6, 1, 6, 5, 3, 7, 8, 3, 8, 4, 1, 3, 4, 1, 4, 2, 5, 6, 8, 5, 8, 7,
    },
}

local function make_ellipsoid_points(count)
    local random, points = support.random(count), {}
    for i = 1, count do
        local direction = random:direction()
        points[i] = { 0.2 + 0.9 * direction[1], 0.5 * direction[2], 0.7 * direction[3] }
    end
    return points
end

local UNIFORM, AXISYMMETRIC, NON_UNIFORM = { 1.5, 1.5, 1.5 }, { 0.7, 1.6, 0.7 }, { 0.6, 1.7, 1.2 }

-- Each has Bullet's name for the shape, a definition and a scale that the kind accepts.
fixtures.CONVEX_KINDS = {
    { name = "SPHERE", scale = UNIFORM, definition = { type = "sphere", radius = 0.6 } },
    { name = "Box", scale = NON_UNIFORM, definition = { type = "box", dimensions = { 0.8, 1.2, 1.6 } } },
    { name = "CapsuleShape", scale = UNIFORM, definition = { type = "capsule", radius = 0.4, height = 1 } },
    { name = "CylinderY", scale = AXISYMMETRIC, definition = { type = "cylinder", radius = 0.6, height = 1.1 } },
    { name = "Cone", scale = AXISYMMETRIC, definition = { type = "cone", radius = 0.7, height = 1.3 } },
    { name = "Convex", scale = NON_UNIFORM, definition = { type = "hull", vertices = make_ellipsoid_points(9) } },
    { name = "Convex", scale = NON_UNIFORM, definition = { type = "hull", vertices = make_ellipsoid_points(200) } },
}

fixtures.OTHER_KINDS = {
    { name = "SPHERE", scale = UNIFORM, definition = { type = "sphere", center = { 0.3, -0.2, 0.1 } } },
    { name = "Box", scale = UNIFORM,
        definition = { type = "box", center = { 0.2, 0.3, 0 }, orientation = { 0.2, 0.4, 0.1, 0.9 } } },
    { name = "BVHTRIANGLEMESH", scale = NON_UNIFORM, definition = fixtures.CUBE_MESH },
    { name = "Convex", scale = NON_UNIFORM, definition = {
        type = "mesh", vertices = CUBE_VERTICES, indices = fixtures.CUBE_MESH.indices, collider = "hull",
    } },
    { name = "BVHTRIANGLEMESH", scale = NON_UNIFORM, definition = {
        type = "tet_mesh", vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, -1, -1, 0.3 },
        indices = { 1, 2, 3, 4, 1, 3, 4, 5 },
    } },
    { name = "HEIGHTFIELD", scale = NON_UNIFORM, definition = {
        type = "heightfield", columns = 4, rows = 3, spacing = { 0.4, 0.7 },
        heights = { 0.2, 0.9, 0.3, 0.5, 0.7, 0.2, 1, 0.4, 0.3, 0.8, 0.2, 0.6 },
    } },
    { name = "STATICPLANE", scale = NON_UNIFORM,
        definition = { type = "plane", normal = { 0.3, 1, -0.2 }, distance = 0.25 } },
}

fixtures.PLANAR_KINDS = {
    { name = "SPHERE", scale = UNIFORM, definition = { type = "circle", radius = 0.6, center = { 0.1, 0.2 } } },
    { name = "Box", scale = NON_UNIFORM, definition = { type = "rectangle", dimensions = { 0.8, 1.4 } } },
    { name = "CapsuleShape", scale = UNIFORM, definition = { type = "capsule", radius = 0.4, height = 1 } },
    { name = "Convex", scale = NON_UNIFORM,
        definition = { type = "polygon", vertices = { { -1, -0.4 }, { 1, -0.4 }, { 0.6, 0.5 }, { -0.2, 0.8 } } } },
    { name = "Convex", scale = NON_UNIFORM, definition = { type = "segment", point1 = { -1, 0 }, point2 = { 1, 1 } } },
    { name = "BVHTRIANGLEMESH", scale = NON_UNIFORM,
        definition = { type = "polyline", closed = true, vertices = { { -1, 0 }, { 0, 0.2 }, { 1, 0 }, { 0, 1 } } } },
}

function fixtures.create_world(options)
    return support.close_after_test(bullet3d.world.create(options))
end

-- A btDiscreteDynamicsWorld. Create it after the world whose shapes it borrows, so that it is destroyed first.
function fixtures.create_bullet_world()
    local host = bullet_host.create_world()
    support.defer(host.destroy, host)
    return host
end

function fixtures.import_world(world)
    local host = fixtures.create_bullet_world()
    assert(host:import((world:export_bullet())), "btBulletWorldImporter rejected the file")
    return host
end

-- Casts 150 rays at points near `center` in both worlds, and asserts equal results. Rays start 8 away; `up`, if given,
-- is a direction to start from. Bullet's convex raycast is iterative: it is up to 4e-4 off on a
-- sphere, and a ray that is tangent to an edge may differ.
function fixtures.assert_equal_raycasts(world, host, center, up)
    local random, hit_count, mismatch_count = support.random(5), 0, 0
    for _ = 1, 150 do
        local direction, target, origin, translation = random:direction(), random:vector(-1, 1), {}, {}
        for axis = 1, 3 do
            local is_used = axis < 3 or not world:is_planar()
            origin[axis] = is_used and center[axis] + 8 * direction[axis] + (up and 9 * up[axis] or 0) or 0
            translation[axis] = is_used and 2 * (center[axis] + target[axis] - origin[axis]) or 0
        end
        local ours, theirs = world:cast_ray_closest(origin, translation), host:cast_ray(origin, translation)
        local starts_inside = #world:overlap_point(origin) > 0
        if ours and theirs then
            hit_count = hit_count + 1
            support.assert_near(theirs.fraction, ours.fraction, 4e-4 / 16, "fraction")
            local normal = support.get_components(ours.normal)
            local cosine = normal[1] * theirs.normal[1] + normal[2] * theirs.normal[2] + normal[3] * theirs.normal[3]
            mismatch_count = mismatch_count + (cosine < 0.999 and 1 or 0)
        elseif (ours or theirs) and not starts_inside then
            mismatch_count = mismatch_count + 1
        end
    end
    assert(hit_count >= 8, "only " .. hit_count .. " rays hit")
    assert(mismatch_count <= 1, mismatch_count .. " rays differ in their normal, or hit in one world only")
end

return fixtures
