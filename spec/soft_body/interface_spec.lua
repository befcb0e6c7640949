local bullet3d = require "bullet3d"
local fixtures = require "spec.soft_body.soft_body_fixtures"
local support = require "spec.support"
local vmath = bullet3d.vmath
local assert_near, assert_raises, simulate = support.assert_near, support.assert_raises, support.simulate
local get_node, get_point = fixtures.get_node, fixtures.get_point

describe("a soft body", function()
    local world
    before_each(function()
        world = bullet3d.world.create()
    end)
    after_each(function()
        if world:is_valid() then
            world:destroy()
        end
    end)

    local function create_soft_body(definition)
        return bullet3d.world.create_soft_body(world, definition)
    end

    it("starts at its transform, with a node for each vertex", function()
        local rope = create_soft_body {
            geometry = fixtures.make_rope(2, 2, 0, 0), position = { 1, 2, 3 },
            rotation = vmath.quat_rotation_z(math.pi / 2) }
        assert_near({ 1, 2, 3, 1, 3, 3, 1, 4, 3 }, bullet3d.soft_body.get_positions(rope))
        assert.is_true(rawequal(world, rope:get_world()))
        assert.matches("^Bullet3D%.bullet3d_soft_body%(rod%) = .*3 nodes", tostring(rope))
    end)

    it("fills and truncates an out table", function()
        local out = { 9, 9, 9, 9, 9, 9, 9, 9 }
        assert.is_true(rawequal(out, create_soft_body { geometry = fixtures.make_rope(1, 1, 0, 0) }:get_positions(out)))
        assert.same({ 0, 0, 0, 1, 0, 0 }, out)
    end)

    it("keeps its geometry alive for as long as it lives", function()
        collectgarbage()
        collectgarbage()
        local before = bullet3d.geometry.count()
        local geometry = bullet3d.geometry.create(fixtures.make_cloth(2, 1))
        local cloth = create_soft_body { geometry = geometry }
        geometry:release()
        simulate(world, 0.1)
        assert.equal(8 * 3, #cloth:get_surface_mesh().indices)
        assert.equal(before + 1, bullet3d.geometry.count())
        cloth:destroy()
        assert.equal(before, bullet3d.geometry.count())
    end)

    it("has the surface of its geometry, at its current position", function()
        local geometry = bullet3d.geometry.create(fixtures.make_cube(2))
        local cube = create_soft_body { geometry = geometry, position = { 0, 5, 0 } }
        simulate(world, 1)
        local rest, current = geometry:get_surface_mesh(), cube:get_surface_mesh()
        assert.equal(26 * 3, #current.vertices)
        assert.same(rest.indices, current.indices)
        assert_near(rest.vertices, current.vertices, 0.006)
        assert.same({}, create_soft_body { geometry = fixtures.make_rope(2, 1, 0, 0) }:get_surface_mesh().indices)
    end)

    describe("from a model", function()
        local TET = {
            nodes_per_element = 4, vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 }, indices = { 1, 2, 3, 4 } }
        local function make_visual_mesh(vertices, skinning)
            return { nodes_per_element = 3, vertices = vertices, indices = { 1, 2, 3 }, skinning = skinning }
        end

        it("pins its constrained nodes only on request", function()
            local geometry = bullet3d.geometry.from_model { mesh = TET, constrained_nodes = { 3 } }
            local pinned_body = create_soft_body { geometry = geometry, pinned = true, filter = fixtures.SAME_GROUP }
            local free = create_soft_body { geometry = geometry, filter = fixtures.SAME_GROUP }
            simulate(world, 1)
            assert_near({ 0, 1, 0 }, get_node(pinned_body, 3), 0)
            assert_near({ 0, -4, 0 }, get_node(free, 3), 0.01)
        end)

        it("carries a visual mesh that is embedded in a volume", function()
            local weights = { 0.25, 0.25, 0.25, 0.25, 0.5, 0.5, 0, 0, 0, 0, 0, 1 }
            local geometry = bullet3d.geometry.from_model { mesh = TET, visual_mesh = make_visual_mesh(
                { 0.25, 0.25, 0.25, 0.5, 0, 0, 0, 0, 1 },
                { weights_per_node = 4, indices = { 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4 }, weights = weights }) }
            local body = create_soft_body { geometry = geometry, pinned = { 1 }, stiffness = 0.001 }
            simulate(world, 0.7)
            local skin = body:get_visual_mesh()
            assert.same({ 1, 2, 3 }, skin.indices)
            assert_near((get_node(body, 1) + get_node(body, 2) + get_node(body, 3) + get_node(body, 4)) / 4,
                get_point(skin.vertices, 1))
            assert_near((get_node(body, 1) + get_node(body, 2)) / 2, get_point(skin.vertices, 2))
            assert_near(get_node(body, 4), get_point(skin.vertices, 3))
        end)

        it("rotates a visual mesh with the segments of a rod", function()
            local geometry = bullet3d.geometry.from_model {
                mesh = { nodes_per_element = 2, vertices = { 0, 0, 0, 1, 0, 0, 2, 0, 0 }, indices = { 1, 2, 2, 3 } },
                visual_mesh = make_visual_mesh({ 0.5, 0.1, 0, 2, 0.1, 0, 2, 0, 0.1 },
                    { weights_per_node = 1, indices = { 1, 2, 2 }, weights = { 1, 1, 1 } }) }
            local rope = create_soft_body { geometry = geometry, pinned = { 1 }, damping = 0.95 }
            simulate(world, 10)
            assert_near({ 0.1, -0.5, 0, 0.1, -2, 0, 0, -2, 0.1 }, rope:get_visual_mesh().vertices, 0.01)
        end)

        it("binds a visual mesh without skinning to the nearest nodes", function()
            local geometry = bullet3d.geometry.from_model {
                mesh = TET, visual_mesh = make_visual_mesh { 1.5, 0, 0, 0, 1.5, 0, 0, 0, 1.5 } }
            local body = create_soft_body { geometry = geometry, pinned = { 1 } }
            simulate(world, 0.5)
            for i = 1, 3 do
                assert_near(get_node(body, i + 1) * 1.5, get_point(body:get_visual_mesh().vertices, i), 0.01)
            end
        end)
    end)

    it("sets its positions, of pinned nodes too, and keeps its velocities", function()
        local rope = create_soft_body { geometry = fixtures.make_rope(1, 1, 0, 0), pinned = { 1 } }
        rope:set_velocities { 1, 1, 1, 0, 0, 2 }
        rope:set_positions { 5, 5, 0, 5, 4, 0 }
        assert.same({ 5, 5, 0, 5, 4, 0 }, rope:get_positions())
        local out = { 9, 9, 9, 9, 9, 9, 9 }
        assert.is_true(rawequal(out, rope:get_velocities(out)))
        assert.same({ 0, 0, 0, 0, 0, 2 }, out)
        world:step(1 / 60)
        assert_near({ 5, 5, 0, 5, 4, 2 / 60 }, rope:get_positions(), 1e-3)
    end)

    it("rejects a bad flat array without a change", function()
        local rope = create_soft_body { geometry = fixtures.make_rope(1, 1, 0, 0) }
        assert_raises({ "positions", "2 nodes", "got 3" }, rope.set_positions, rope, { 1, 2, 3 })
        assert_raises("positions[6]", rope.set_positions, rope, { 1, 2, 3, 4, 5, 0 / 0 })
        assert_raises("velocities[4]", rope.set_velocities, rope, { 1, 2, 3, 1e7, 5, 6 })
        assert_raises("velocities", rope.set_velocities, rope)
        assert_raises("velocity", rope.set_wind, rope, "north")
        assert.same({ 0, 0, 0, 1, 0, 0 }, rope:get_positions())
        assert.same({ 0, 0, 0, 0, 0, 0 }, rope:get_velocities())
    end)

    describe("under a ray cast", function()
        local function assert_hit(expected, hit)
            for _, key in ipairs { "fraction", "point", "normal", "node" } do
                assert_near(expected[key], hit[key], 1e-5)
            end
        end

        it("reports the triangles of a shell from either side, and on their shared edges", function()
            local cloth = create_soft_body { geometry = fixtures.make_cloth(2, 2), position = { 0, 1, 0 } }
            assert_hit({ fraction = 0.5, point = { 0.9, 1, -0.8 }, normal = { 0, 1, 0 }, node = 3 },
                cloth:cast_ray({ 0.9, 3, -0.8 }, { 0, -4, 0 }))
            assert_hit({ fraction = 0.25, point = { 0, 1, 0 }, normal = { 0, -1, 0 }, node = 5 },
                cloth:cast_ray({ -1, 0, -1 }, { 4, 4, 4 }))
            assert.is_nil(cloth:cast_ray({ 1.1, 3, 0 }, { 0, -4, 0 }))
            assert.is_nil(cloth:cast_ray({ 0, 3, 0 }, { 0, -1.9, 0 }))
            assert_raises("must not be zero", cloth.cast_ray, cloth, { 0, 3, 0 }, { 0, 0, 0 })
        end)

        it("reports the nearest face of a volume, where it is now", function()
            local cube = create_soft_body { geometry = fixtures.make_cube(1) }
            simulate(world, 1)
            local y = get_node(cube, 8).y - 0.1
            assert_hit({ fraction = 0.375, point = { 0.5, y, 0.4 }, normal = { 1, 0, 0 }, node = 8 },
                cube:cast_ray({ 2, y, 0.4 }, { -4, 0, 0 }))
        end)

        it("reports the capsules of a rod, in a planar world too", function()
            for _, planar in ipairs { false, true } do
                local scene = bullet3d.world.create { planar = planar }
                local rope = scene:create_soft_body { geometry = fixtures.make_rope(2, 2, 0, 0), radius = 0.25 }
                assert_hit({ fraction = 0.375, point = { 1.7, 0.25, 0 }, normal = { 0, 1, 0 }, node = 3 },
                    rope:cast_ray({ 1.7, 1, 0 }, { 0, -2, 0 }))
                assert.is_nil(rope:cast_ray({ 2.3, 1, 0 }, { 0, -2, 0 }))
                scene:destroy()
            end
        end)
    end)

    it("gives the same results in fresh worlds", function()
        local function run_scene()
            local fresh_world = bullet3d.world.create()
            fresh_world:create_object { type = "static", shape = { type = "plane" } }
            for i = 1, 3 do
                fresh_world:create_object {
                    position = { i - 2, 0.3, 0.1 * i }, shape = { type = "sphere", radius = 0.3 },
                }
            end
            local cloth = fresh_world:create_soft_body { geometry = fixtures.make_cloth(8, 3), position = { 0, 1, 0 } }
            simulate(fresh_world, 1)
            return cloth:get_positions()
        end
        assert.same(run_scene(), run_scene())
    end)

    describe("in a scene with every kind of coupling", function()
        local function populate(scene)
            scene:create_object { type = "static", shape = { type = "plane" } }
            local box = scene:create_object { position = { 0, 0.5, 0 }, shape = { type = "box" } }
            local load = scene:create_object { position = { 2, 2, 0 }, shape = { type = "sphere", radius = 0.2 } }
            scene:create_soft_body { geometry = fixtures.make_cloth(6, 2), position = { 0, 1.1, 0 },
                self_collision = true }:set_wind { 1, 0, 0 }
            scene:create_soft_body { geometry = fixtures.make_cube(1), position = { 0.1, 1.7, 0 }, stiffness = 0.1 }
            scene:create_soft_body { geometry = fixtures.make_rope(30, 1.8, 0, 0), position = { 0, 2, 0 },
                pinned = { 1 } }:attach(31, load)
            box:apply_central_impulse { 1, 0, 0 }
        end

        local function record_state(scene, seconds)
            simulate(scene, seconds)
            local state = { scene:get_state_hash() }
            for i, body in ipairs(scene:get_soft_bodies()) do
                state[i + 1] = body:get_positions()
            end
            return state
        end

        it("continues identically after a restore, under the same handles", function()
            populate(world)
            simulate(world, 0.3)
            local state, bodies = world:save_state(), world:get_soft_bodies()
            local expected = record_state(world, 0.3)
            bodies[1]:destroy()
            bodies[3]:unpin(31)
            bodies[3]:pin(9)
            create_soft_body { geometry = fixtures.make_cube(1) }
            simulate(world, 0.1)
            world:restore_state(state)
            assert.same(bodies, world:get_soft_bodies())
            assert.same(expected, record_state(world, 0.3))
        end)

        it("is unaffected by queries and by steps of no time", function()
            local other = support.close_after_test(bullet3d.world.create())
            populate(world)
            populate(other)
            simulate(other, 0.3, function()
                other:cast_ray_closest({ 0, 5, 0 }, { 0, -10, 0 })
                other:get_soft_bodies()[1]:cast_ray({ 0, 5, 0 }, { 0, -10, 0 })
                other:step(0)
            end)
            assert.same(record_state(world, 0.3), record_state(other, 0))
        end)

        it("gives the same results with any number of workers", function()
            local parallel_world = support.close_after_test(bullet3d.world.create { worker_count = 3 })
            for _, scene in ipairs { world, parallel_world } do
                populate(scene)
                scene:create_soft_body { geometry = fixtures.make_cloth(47, 2), position = { 5, 0.02, 0 } }
                for i = 1, 8 do
                    scene:create_soft_body { geometry = fixtures.make_rope(40, 2, 0, 0), position = { 0, 1, 3 + i },
                        pinned = { 1 } }
                end
            end
            assert.same(record_state(world, 0.1), record_state(parallel_world, 0.1))
        end)

        it("continues identically after serialization", function()
            populate(world)
            simulate(world, 0.3)
            world:get_soft_bodies()[2]:apply_force { 5, 0, 0 }
            local copy = support.close_after_test(assert(bullet3d.world.deserialize(world:serialize())))
            assert.same(record_state(world, 0.3), record_state(copy, 0.3))
        end)
    end)

    it("is invalid once it or its world is destroyed", function()
        local box = world:create_object { shape = { type = "box" } }
        local first = create_soft_body { geometry = fixtures.make_cube(1) }
        local second = create_soft_body { geometry = fixtures.make_cloth(1, 1) }
        first:attach(1, box)
        second:attach(1, box)
        first:destroy()
        simulate(world, 0.1)
        assert.is_true(second:is_valid())
        world:destroy()
        for _, body in ipairs { first, second } do
            assert.is_false(bullet3d.soft_body.is_valid(body))
            assert.is_string(tostring(body))
            assert_raises("Invalid bullet3d soft body handle", body.get_positions, body)
            assert_raises("Invalid bullet3d soft body handle", body.destroy, body)
        end
    end)

    it("names the geometry types that it accepts", function()
        assert_raises({ "polyline", "mesh", "tet_mesh", "got a box" }, create_soft_body, {
            geometry = { type = "box" },
        })
        assert_raises("geometry", create_soft_body, {})
        assert_raises({ "250000 vertices", "250001" }, create_soft_body, {
            geometry = fixtures.make_rope(250000, 1000, 0, 0),
        })
        local planar_world = bullet3d.world.create { planar = true }
        assert_raises({ "planar", "polyline", "got a tet_mesh" }, planar_world.create_soft_body, planar_world,
            { geometry = bullet3d.geometry.create(fixtures.make_cube(1)) })
        assert_raises({ "vertex 2", "plane" }, planar_world.create_soft_body, planar_world,
            { geometry = bullet3d.geometry.create(fixtures.make_rope(1, 1, 0, 1)) })
    end)

    it("rejects bad input", function()
        local line = fixtures.make_rope(2, 1, 0, 0)
        for key, value in pairs { mass = 0, stiffness = 2, damping = -1, bending = -1, radius = 0, friction = "a" } do
            assert_raises(key, create_soft_body, { geometry = line, [key] = value })
        end
        assert_raises("stiffness", create_soft_body, { geometry = line, stifness = 1 })
        assert_raises({ "pinned", "between 1 and 3" }, create_soft_body, { geometry = line, pinned = { 4 } })
        assert_raises({ "pinned", "list of nodes" }, create_soft_body, { geometry = line, pinned = 1 })
        local rope = create_soft_body { geometry = line }
        local other = bullet3d.world.create()
        assert_raises("between 1 and 3", rope.pin, rope, 0)
        assert_raises("between 1 and 3", rope.unpin, rope, 4)
        assert_raises("does not belong to", rope.attach, rope, 1, other:create_object { shape = { type = "box" } })
        assert_raises("force", rope.apply_force, rope, 1, { 0 / 0, 0, 0 })
        assert_raises("out", rope.get_positions, rope, 1)
    end)

    it("survives a definition that destroys its world or releases its geometry", function()
        local geometry = bullet3d.geometry.create(fixtures.make_rope(2, 1, 0, 0))
        local function make_reentrant_definition(action)
            return setmetatable({ geometry = geometry }, { __index = function(_, key)
                if key == "mass" then
                    action()
                end
            end })
        end
        assert.equal(9, #create_soft_body(make_reentrant_definition(function() geometry:release() end)):get_positions())
        geometry = fixtures.make_rope(2, 1, 0, 0)
        assert_raises("Invalid bullet3d world handle", create_soft_body,
            make_reentrant_definition(function() world:destroy() end))
    end)
end)
