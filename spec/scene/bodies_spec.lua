local bullet3d = require "bullet3d"
local helpers = require "spec.scene.helpers"
local support = require "spec.support"
local vector = require "spec.support.vector"
local assert_near, assert_rejected, get_bounds = support.assert_near, helpers.assert_rejected, helpers.get_bounds
local CUBE, load_scene = helpers.CUBE, helpers.load_scene

local ROTATION_90_Z = { 0, 0, math.sqrt(0.5), math.sqrt(0.5) }

describe("an implicit shape", function()
    local function load_shape(type, parameters, scale)
        local scene = load_scene { shapes = { { type = type, [type] = parameters } },
            nodes = { { collider = CUBE, scale = scale } } }
        return scene.objects[1]:get_shape(1)
    end

    local function assert_shape(expected_type, half_extents, volume, shape, volume_tolerance)
        local x, y, z = half_extents[1], half_extents[2], half_extents[3]
        assert.equal(bullet3d.shape["SHAPE_TYPE_" .. expected_type], shape:get_type())
        assert_near({ -x, -y, -z, x, y, z }, get_bounds(shape))
        assert_near(1, shape:get_geometry():get_volume() / volume, volume_tolerance)
    end

    it("has the default sizes of the specification", function()
        assert_shape("SPHERE", { 0.5, 0.5, 0.5 }, math.pi / 6, load_shape "sphere")
        assert_shape("BOX", { 0.5, 0.5, 0.5 }, 1, load_shape("box", {}))
        assert_shape("CYLINDER", { 0.25, 0.25, 0.25 }, math.pi / 32, load_shape "cylinder")
        assert_shape("CAPSULE", { 0.25, 0.5, 0.25 }, math.pi / 32 + math.pi / 48, load_shape "capsule")
    end)

    it("stays exact under a scale that preserves its type, whatever the sign", function()
        assert_shape("SPHERE", { 6, 6, 6 }, 288 * math.pi, load_shape("sphere", { radius = 2 }, { -3, 3, 3 }))
        assert_shape("BOX", { 1, 3, 6 }, 144, load_shape("box", { size = { 1, 2, 3 } }, { 2, -3, 4 }))
        assert_shape("CYLINDER", { 1, 2, 1 }, 4 * math.pi, load_shape("cylinder", nil, { 4, 8, -4 }))
    end)

    it("becomes a hull if it is tapered or scaled non-uniformly", function()
        assert_shape("HULL", { 1, 2, 3 }, 8 * math.pi, load_shape("sphere", { radius = 1 }, { 1, 2, 3 }), 0.02)
        assert_shape("HULL", { 2, 1.5, 2 }, 7 * math.pi,
            load_shape("cylinder", { height = 3, radiusTop = 1, radiusBottom = 2 }), 0.01)
        assert_near({ -2, -2.5, -2, 2, 3.5, 2 },
            get_bounds(load_shape("capsule", { height = 3, radiusTop = 2, radiusBottom = 1 })))
    end)

    it("is a cone if one radius is 0, with its tip at that end", function()
        for sign, parameters in pairs { [1] = { radiusTop = 0, radiusBottom = 1 },
            [-1] = { radiusTop = 1, radiusBottom = 0 } } do
            parameters.height = 4
            local shape = load_shape("cylinder", parameters, { 1, -1, 1 })
            assert_shape("CONE", { 1, 2, 1 }, 4 * math.pi / 3, shape)
            assert_near(0.25, shape:get_world():cast_ray_closest({ 5, sign, 0 }, { -5, 0, 0 }).point.x, 1e-4)
        end
    end)

    it("is an exact hull for a sheared box", function()
        local shape = load_scene { nodes = {
            { children = { 1 }, scale = { 3, 1, 1 } },
            { collider = CUBE, rotation = vector.quat_from_axis_angle({ 0, 0, 1 }, math.pi / 4) },
        } }.objects[1]:get_shape(1)
        assert_shape("HULL", { 3 * math.sqrt(0.5), math.sqrt(0.5), 0.5 }, 3, shape)
    end)

    it("may be an infinite, single-sided or double-sided plane", function()
        for _, case in ipairs {
            { parameters = {}, x = 50, from_above = true },
            { parameters = { sizeX = 4, sizeZ = 20 }, x = 1, from_above = true, from_below = false },
            { parameters = { sizeX = 4, sizeZ = 20, doubleSided = true }, x = 1, from_above = true, from_below = true },
            { parameters = { sizeX = 4, sizeZ = 20, doubleSided = true }, x = 3, from_above = false },
        } do
            for side, is_stopped in pairs { [1] = case.from_above, [-1] = case.from_below } do
                local world = load_shape("plane", case.parameters):get_world()
                world:set_gravity { 0, -10 * side, 0 }
                local ball = world:create_object { position = { case.x, side, 8 }, shape = { type = "sphere" } }
                support.simulate(world, 1)
                assert.equal(is_stopped, ball:get_position().y * side > 0)
            end
        end
    end)

    it("is rejected with its node's name if it is invalid or not supported", function()
        for fragment, shape in pairs {
            ["type 'torus' is not supported"] = { type = "torus" },
            ["radius must be positive, got 0"] = { type = "sphere", sphere = { radius = 0 } },
            ["size must be an array of length 3"] = { type = "box", box = { size = { 1, 1 } } },
            ["a plane must have both sizeX and sizeZ"] = { type = "plane", plane = { sizeX = 1 } },
        } do
            assert_rejected("nodes[0] 'Prop': " .. fragment,
                { shapes = { shape }, nodes = { { name = "Prop", collider = CUBE } } })
        end
    end)
end)

describe("colliders", function()
    it("belong to the nearest node with motion, and are otherwise static", function()
        local objects = load_scene { nodes = {
            { motion = {}, children = { 1, 3 }, translation = { 10, 0, 0 }, rotation = ROTATION_90_Z, collider = CUBE },
            { children = { 2 }, translation = { 2, 0, 0 }, mesh = 0 },
            { collider = CUBE, translation = { 1, 0, 0 }, scale = { 2, 1, 1 } },
            { motion = { isKinematic = true, mass = 5 }, translation = { 0, 0, 4 }, collider = CUBE },
            { collider = CUBE, children = { 5 } },
            { collider = CUBE },
        } }.objects
        local summary = {}
        for i, object in ipairs(objects) do
            summary[i] = object:get_type() .. " " .. object:get_shape_count()
        end
        assert.same({ "dynamic 2", "kinematic 1", "static 1", "static 1" }, summary)
        assert_near({ 9.5, 2, -0.5, 10.5, 4, 0.5 }, get_bounds(objects[1]:get_shape(2)))
        assert_near(3, objects[1]:get_mass())
        assert_near({ 10, 0, 4 }, objects[2]:get_position())
    end)

    it("may be triangle meshes or convex hulls, shared among scaled compounds", function()
        local nodes = {}
        for i = 0, 1 do
            nodes[2 * i + 1] = { motion = {}, children = { 2 * i + 1 }, scale = { i + 1, i + 1, i + 1 },
                collider = { geometry = { mesh = 0 } } }
            nodes[2 * i + 2] = { translation = { 3, 0, 0 }, scale = { 1, 2, 1 },
                collider = { geometry = { mesh = 0, convexHull = true } } }
        end
        local objects = load_scene { nodes = nodes }.objects
        for i, type in ipairs { "SHAPE_TYPE_MESH", "SHAPE_TYPE_HULL" } do
            assert.equal(bullet3d.shape[type], objects[1]:get_shape(i):get_type())
            assert.is_true(objects[1]:get_shape(i):get_geometry() == objects[2]:get_shape(i):get_geometry())
        end
        assert_near({ 21, 8 * 21 }, { objects[1]:get_mass(), objects[2]:get_mass() })
        assert_near({ 6, 0, 0, 8, 8, 7 }, get_bounds(objects[2]:get_shape(2)))
    end)

    it("need triangles, unless they are convex hulls", function()
        local changes = { meshes = '[{"primitives":[{"attributes":{"POSITION":0},"mode":0}]}]' }
        local scene = load_scene { nodes = { { motion = {},
            collider = { geometry = { mesh = 0, convexHull = true } } } }, changes = changes }
        assert_near(7, scene.objects[1]:get_mass())
        assert_rejected("the mesh has no triangles",
            { nodes = { { collider = { geometry = { mesh = 0 } } } }, changes = changes })
    end)

    it("may use the fields of earlier drafts", function()
        local objects = load_scene {
            nodes = {
                { translation = { 0, 0, 10 }, collider = { geometry = { node = 2 } } }, { collider = { shape = 0 } },
                { mesh = 0, children = { 3 } }, { mesh = 0, translation = { 5, 0, 0 } },
            },
            changes = { scenes = '[{"nodes":[0,1]}]',
                extensions = '{"KHR_collision_shapes":{"shapes":[{"type":"box"}]}}' },
        }.objects
        assert.equal(2, #objects)
        assert_near({ 0, 0, 10, 6, 2, 13.5 }, get_bounds(objects[1]:get_shape(1)))
    end)
end)

describe("motion", function()
    local function load_body(motion, node)
        node = node or {}
        node.motion, node.collider = motion, CUBE
        local scene, world = load_scene { nodes = { node } }
        return scene.objects[1], world
    end

    it("has its centre of mass and velocities in node space", function()
        local body = load_body({ mass = 3, centerOfMass = { 1, 0, 0 }, linearVelocity = { 1, 0, 0 },
            angularVelocity = { 0, 2, 0 } },
            { rotation = ROTATION_90_Z, scale = { 4, 1, 1 } })
        assert_near(3, body:get_mass())
        assert_near({ 0, 4, 0 }, body:get_center_of_mass_position())
        assert_near({ 0, 1, 0 }, body:get_linear_velocity())
        assert_near({ -2, 0, 0 }, body:get_angular_velocity())
    end)

    it("has an inertia about its principal axes", function()
        local body = load_body { inertiaDiagonal = { 1, 2, 4 }, inertiaOrientation = { 0, 0, 1, 2 } }
        body:apply_torque_impulse { -0.8, 0.6, 0 } -- along the second principal axis
        assert_near({ -0.4, 0.3, 0 }, body:get_angular_velocity())
    end)

    it("treats a zero mass or moment as infinite", function()
        local body, world = load_body { mass = 0, inertiaDiagonal = { 0, 2, 0 } }
        body:apply_central_impulse { 1, 1, 1 }
        body:apply_torque_impulse { 1, 1, 1 }
        support.simulate(world, 0.5)
        assert_near({ 0, 0, 0 }, body:get_position())
        assert_near({ 0, 0.5, 0 }, body:get_angular_velocity())
    end)

    it("multiplies gravity", function()
        local body, world = load_body { gravityFactor = -0.5 }
        support.simulate(world, 1)
        assert_near({ 0, 5, 0 }, body:get_linear_velocity())
    end)

    it("needs no collider", function()
        local object = load_scene { nodes = { { motion = { mass = 4 } } } }.objects[1]
        assert_near({ 4, 0 }, { object:get_mass(), object:get_shape_count() })
    end)
end)

describe("a trigger", function()
    it("on a body moves with it and adds no mass", function()
        local body = load_scene { nodes = {
            { motion = {}, collider = CUBE, children = { 1 } }, { trigger = CUBE, translation = { 3, 0, 0 } },
        } }.objects[1]
        assert.is_true(body:get_shape(2):is_trigger())
        assert_near(1, body:get_mass())
        assert_near({ 0, 0, 0 }, body:get_center_of_mass_position())
    end)

    it("merges the descendants that it lists into one object, which reports overlaps", function()
        local scene, world = load_scene { nodes = {
            { name = "zone", trigger = { nodes = { 1, 2 } }, children = { 1, 2, 3 } },
            { trigger = CUBE }, { trigger = CUBE, translation = { 0, -3, 0 } },
            { name = "other", trigger = CUBE, translation = { 9, 0, 0 } },
            { motion = {}, collider = CUBE, translation = { 0, 2, 0 } },
        } }
        local entered = {}
        support.simulate(world, 1.5, function()
            for _, event in ipairs(world:get_events()) do
                entered[#entered + 1] = event.type == "trigger_begin" and event.trigger_shape or nil
            end
        end)
        assert.same({ 3, "trigger" }, { #scene.objects, world:get_object("other"):get_type() })
        assert.same(world:get_object("zone"):get_shapes(), entered)
        assert_rejected("trigger.nodes lists nodes[1], which is not a descendant",
            { nodes = { { trigger = { nodes = { 1 } } }, { trigger = CUBE } } })
    end)
end)

describe("physics materials", function()
    local function make_collider(shape, material)
        return { geometry = { shape = shape }, physicsMaterial = material }
    end

    it("combine by the mode that comes first in the specification", function()
        local modes = { "average", "minimum", "maximum", "multiply" }
        local expected = { 0.5, 0.2, 0.8, 0.16, 0.5 } -- The last is for two absent modes.
        for i = 1, 5 do
            for j = 1, 5 do
                local scene, world = load_scene {
                    shapes = { { type = "box", box = { size = { 4, 0.2, 4 } } }, { type = "plane" } },
                    materials = { { dynamicFriction = 0.2, frictionCombine = modes[i] },
                        { dynamicFriction = 0.8, frictionCombine = modes[j] } },
                    nodes = {
                        { translation = { 0, 0.1, 0 }, motion = { linearVelocity = { 9, 0, 0 } },
                            collider = make_collider(0, 0) },
                        { collider = make_collider(1, 1) },
                    },
                }
                support.simulate(world, 0.5)
                assert_near(9 - 5 * expected[math.min(i, j)], scene.objects[1]:get_linear_velocity().x, 0.09)
            end
        end
    end)

    it("have the defaults of the specification, unlike a collider without a material", function()
        local objects = load_scene {
            materials = { {}, { restitution = 0.7, restitutionCombine = "multiply" } },
            nodes = { { collider = make_collider(0, 0) }, { collider = make_collider(0, 1) }, { collider = CUBE } },
        }.objects
        assert_near({ 0.6, 0.7, 0.5 },
            { objects[1]:get_friction(), objects[2]:get_restitution(), objects[3]:get_friction() })
        assert.equal("multiply", objects[2]:get_shape(1):get_restitution_mixing())
    end)
end)

describe("collision filters", function()
    local band = require("bullet3d.compat").band

    local function can_collide(a, b)
        a, b = a:get_shape(1):get_filter(), b:get_shape(1):get_filter()
        return band(a.category_bits, b.mask_bits) ~= 0 and band(b.category_bits, a.mask_bits) ~= 0
    end

    local function make_scene(filters)
        local nodes = {}
        for i = 1, #filters do
            nodes[i] = { collider = { geometry = { shape = 0 }, collisionFilter = i - 1 } }
        end
        return { filters = filters, nodes = nodes }
    end

    it("follow the allowlists and denylists of both colliders", function()
        local function accepts(filter, other)
            local listed = table.concat(filter.collideWithSystems or filter.notCollideWithSystems or {})
            local is_listed = listed ~= ""
                and table.concat(other.collisionSystems or {}):find("[" .. listed .. "]") ~= nil
            return is_listed == (filter.collideWithSystems ~= nil)
        end
        local random = support.random(4)
        local function pick_systems()
            local names = {}
            for name in ("abcd"):gmatch "." do
                names[#names + 1] = random:chance(0.4) and name or nil
            end
            return #names > 0 and names or nil
        end
        for _ = 1, 20 do
            local filters = {}
            for i = 1, 6 do
                filters[i] = { collisionSystems = pick_systems(),
                    [random:pick { "collideWithSystems", "notCollideWithSystems" }] = pick_systems() }
            end
            local objects = load_scene(make_scene(filters)).objects
            for i, a in ipairs(filters) do
                for j, b in ipairs(filters) do
                    assert.equal(accepts(a, b) and accepts(b, a), can_collide(objects[i], objects[j]))
                end
            end
        end
    end)

    it("match by name across the scenes of one world, and accept objects with the default filter", function()
        local function make_filter(name)
            return { collisionSystems = { name }, collideWithSystems = { name } }
        end
        local first, world = load_scene(make_scene { make_filter "a", make_filter "b" })
        local second = load_scene(make_scene { make_filter "b" }, nil, world)
        assert.is_false(can_collide(first.objects[1], second.objects[1]))
        assert.is_true(can_collide(first.objects[2], second.objects[1]))
        assert.is_true(can_collide(first.objects[2], world:create_object { shape = { type = "box" } }))
    end)

    it("are limited to 52 systems", function()
        local filters = {}
        for i = 1, 52 do
            filters[i] = { collisionSystems = { "s" .. i }, notCollideWithSystems = { "s" .. i } }
        end
        local objects = load_scene(make_scene(filters)).objects
        assert.same({ false, true }, { can_collide(objects[52], objects[52]), can_collide(objects[51], objects[52]) })
        filters[53] = { collisionSystems = { "s53" } }
        assert_rejected("nodes[52]: the world's scenes have more than the limit of 52", make_scene(filters))
    end)
end)
