local bullet3d = require "bullet3d"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local assert_near, assert_raises = support.assert_near, support.assert_raises
local api, vmath = bullet3d.world, bullet3d.vmath

describe("a world", function()
    for _, scale in ipairs { 1, 0.1 } do
        it("has gravity in script units at scale " .. scale, function()
            local world = support.close_after_test(api.create { scale = scale })
            assert.equal(vmath.vector3(0, -10, 0), api.get_gravity(world))
            local ball = scenes.create_sphere(world)
            api.set_gravity(world, vmath.vector3(3, 0, 0))
            support.simulate(world, 1)
            assert_near({ 3, 0, 0 }, api.get_gravity(world))
            assert_near({ 3, 0, 0 }, ball:get_linear_velocity())
        end)
    end

    it("steps in fixed substeps and carries the remainder", function()
        local world = support.close_after_test(api.create { time_step = 0.25 })
        assert.same({ 2, 0.125 }, { world:step(0.625) })
        assert.same({ 0, 0.125 }, { world:step(0) })
        assert.same({ 1, 0 }, { world:step(0.125) })
    end)

    it("runs exactly one substep for every step(1 / 60)", function()
        local world = support.close_after_test(api.create())
        for _ = 1, 10000 do
            assert(world:step(1 / 60) == 1)
        end
    end)

    it("drops time past max_substeps", function()
        local world = support.close_after_test(api.create { max_substeps = 2 })
        assert.equal(2, (world:step(1)))
        assert.equal(0, (world:step(0)))
    end)

    it("rejects a bad dt and bad options", function()
        local world = support.close_after_test(api.create())
        assert_raises("dt (argument #2) must be at least 0", world.step, world, -1)
        assert_raises("must be finite", world.step, world, 0 / 0)
        assert_raises("must be a number, got nil", world.step, world)
        assert_raises("bullet3d.world.step", world.step, world, 1e9)
        assert_raises("argument #1 must be a world, got 0.5", world.step, 0.5)
        assert_raises("did you mean 'time_step'?", api.create, { timestep = 1 })
        assert_raises("options.solver_iterations", api.create, { solver_iterations = 0 })
        assert_raises("options.planar", api.create, { planar = 1 })
    end)

    it("lists its enabled objects, triggers included", function()
        local world = support.close_after_test(api.create())
        local cube, trigger, off = scenes.create_box(world), scenes.create_box(world, { type = "trigger" }),
            scenes.create_box(world)
        off:set_enabled(false)
        assert.equal(2, api.get_collision_object_count(world))
        assert.same({ cube, trigger }, api.get_collision_objects(world))
        assert.equal(2, #api.get_collision_objects(world, 0))
        assert.equal(1, #api.get_collision_objects(world, 1))
        assert_raises("must be an integer between", api.get_collision_objects, world, -1)
    end)

    it("finds objects by ids, which are unique while they live", function()
        local world, other = support.close_after_test(api.create()), api.create()
        local cube = scenes.create_box(world, { id = "cube" })
        scenes.create_box(other, { id = "cube" })
        assert_raises('already has an object with the id "cube"', scenes.create_box, world, { id = "cube" })
        assert.equal(cube, world:get_object("cube"))
        assert.equal("cube", cube:get_id())
        cube:destroy()
        assert.is_nil(world:get_object("cube"))
        assert.equal(scenes.create_sphere(world, { id = "cube" }), world:get_object("cube"))
    end)

    it("is destroyed with its contents, by destroy or by __close", function()
        local escaped, cube
        do
            local world = api.create()
            escaped, cube = world, scenes.create_box(world)
            assert.is_true(api.is_valid(world))
            assert.matches("^Bullet3D%.bullet3d_world = %S+ %(1 object%)$", tostring(world))
            debug.getmetatable(world).__close(world)
        end
        assert.is_false(api.is_valid(escaped) or cube:is_valid() or api.is_valid(cube) or api.is_valid())
        assert.matches("^Bullet3D%.bullet3d_world = %S+ %(destroyed%)$", tostring(escaped))
        assert_raises("Invalid bullet3d world handle", escaped.step, escaped, 0)
        assert_raises("Invalid bullet3d world handle", escaped.destroy, escaped)
        assert_raises("its world has been destroyed", cube.get_position, cube)
        local again = api.create()
        again:destroy()
        debug.getmetatable(again).__close(again)
    end)

    it("is kept alive by any handle, and collected after the last, whatever its user data holds", function()
        local weak, held = setmetatable({}, { __mode = "k" }), {}
        do
            local world = api.create()
            weak[world], held.shape = true, scenes.create_box(world, { user_data = world }):get_shape(1)
        end
        collectgarbage()
        collectgarbage()
        assert.equal(1, (held.shape:get_world():step(1 / 60)))
        held.shape = nil
        collectgarbage()
        collectgarbage()
        assert.is_nil(next(weak))
    end)

    it("keeps its objects when their handles are dropped", function()
        local world = support.close_after_test(api.create())
        local marks = setmetatable({ [scenes.create_box(world)] = "kept" }, { __mode = "k" })
        collectgarbage()
        assert.equal("kept", marks[world:get_collision_objects()[1]])
    end)

    it("takes vectors without z, and angles, only if it is planar", function()
        local flat = support.close_after_test(api.create { planar = true, gravity = { 1, 2 } })
        local wheel = flat:create_object {
            position = { 3, 4 }, angle = 1, angular_velocity = 2, shape = { type = "circle" },
        }
        assert_near({ 1, 2, 0 }, flat:get_gravity())
        assert_near({ 3, 4, 0 }, wheel:get_position())
        assert_near(vmath.quat_rotation_z(1), wheel:get_rotation())
        assert_near({ 0, 0, 2 }, wheel:get_angular_velocity())
        assert_raises("could be two points with z or three without", flat.create_object, flat,
            { type = "static", shape = { type = "polyline", vertices = { -5, 0, 0, 0, 5, 0 } } })
        local world = support.close_after_test(api.create())
        assert_raises("whose z is nil", scenes.create_box, world, { position = { 3, 4 } })
        assert_raises("unknown field 'angle'", scenes.create_box, world, { angle = 1 })
    end)
end)

describe("create_object", function()
    local world
    before_each(function() world = api.create() end)
    after_each(function() world:destroy() end)

    it("takes every field of a definition", function()
        local object = world:create_object {
            type = "dynamic", position = { x = 1, y = 2, z = 3 }, rotation = { 0, 2, 0, 0 }, scale = 2,
            linear_velocity = vmath.vector3(4, 5, 6), angular_velocity = { 7, 8, 9 }, linear_damping = 0.25,
            angular_damping = 0.5, mass = 7, center_of_mass = { 0, -0.25, 0 }, shape = { type = "box" },
        }
        assert.same({ vmath.vector3(1, 2, 3), vmath.quat(0, 1, 0, 0) }, { object:get_world_transform() })
        assert_near({ 4, 5, 6 }, object:get_linear_velocity())
        assert_near({ 7, 8, 9 }, object:get_angular_velocity())
        assert.same({ 0.25, 0.5 }, { object:get_damping() })
        assert_near(7, object:get_mass())
        assert_near({ 1, 1.5, 3 }, object:get_center_of_mass_position())
    end)

    it("says what is wrong, and creates nothing", function()
        local box = { type = "box" }
        local refusals = {
            { { type = "box" }, 'did you mean shape = { type = "box" }?' },
            { { type = "solid", shape = box }, '"dynamic", "static", "kinematic" or "trigger"' },
            { { radius = 1 }, "did you mean 'shape'?" },
            { { postion = { 0, 0, 0 }, shape = box }, "did you mean 'position'?" },
            { { velocity = { 0, 0, 0 }, shape = box }, "did you mean 'linear_velocity'?" },
            { {}, "got neither" },
            { { shape = box, shapes = { box } }, "got both" },
            { { shapes = box }, "did you mean 'shape'?" },
            { { shape = "box" }, "definition.shape (argument #2) must be a geometry or a table" },
            { { shapes = { box, { type = "sphere", radius = 0 } } }, "definition.shapes[2].radius" },
            { { shapes = { box, { type = "box", mass = 1 } } }, "did you mean 'density'?" },
            { { shapes = { box, { type = "plane" } } }, "shape 2: a plane is never dynamic" },
            { { shape = scenes.make_quad_mesh(1) }, 'collider = "hull"' },
            { { shape = { type = "circle" } }, "planar" },
            { { shape = box, mass = 0 }, "greater than zero" },
            { { shape = box, position = { 0, 0, 0, 1 } }, "must have 3 numbers" },
            { { shape = box, position = { 1e10, 0, 0 } }, "must be between" },
        }
        collectgarbage()
        collectgarbage()
        local geometries = bullet3d.geometry.count()
        for _, refusal in ipairs(refusals) do
            refusal[1].id = "rejected"
            assert_raises({ "bullet3d.world.create_object", refusal[2] }, world.create_object, world, refusal[1])
            assert.is_nil(world:get_object("rejected"))
            assert.equal(0, world:get_collision_object_count())
            assert.equal(geometries, bullet3d.geometry.count())
        end
    end)
end)

describe("bullet3d", function()
    after_each(function() bullet3d.set_world(nil) end)

    it("makes a current world on first use, and again if that is destroyed", function()
        local first = bullet3d.get_world()
        assert.equal(first, bullet3d.get_world())
        first:destroy()
        assert.is_true(bullet3d.get_world():is_valid())
        assert_raises("Invalid bullet3d world handle", bullet3d.set_world, first)
    end)

    it("looks objects up in the current world", function()
        local world = support.close_after_test(api.create())
        local body = scenes.create_box(world, { id = "/cube#body" })
        local zone = scenes.create_box(world, { id = "zone", type = "trigger" })
        assert.is_nil(bullet3d.get_collision_object("zone"))
        bullet3d.set_world(world)
        assert.equal(body, bullet3d.get_collision_object("/cube#body"))
        assert.equal(body, bullet3d.get_rigid_body("/cube#body"))
        assert.equal(zone, bullet3d.get_collision_object("zone"))
        assert.is_nil(bullet3d.get_rigid_body("zone"))
        assert.is_nil(bullet3d.get_rigid_body("nothing"))
        assert.equal("/cube", bullet3d.get_gameobject_id(body))
        assert.equal("zone", bullet3d.get_gameobject_id(zone))
        assert.is_nil(bullet3d.get_gameobject_id(scenes.create_box(world)))
        zone:destroy()
        assert_raises("Invalid bullet3d collision object handle", bullet3d.get_gameobject_id, zone)
    end)

    it("reports Bullet's version", function()
        local version = bullet3d.get_version()
        assert.equal(3, version.major)
        assert.equal(100 * version.major + version.minor, version.number)
        assert.equal(("%d.%02d"):format(version.major, version.minor), version.version)
    end)

    it("has one function for each call and its method", function()
        local world = support.close_after_test(api.create())
        local cube = scenes.create_box(world)
        assert.equal(api.step, world.step)
        assert.equal(bullet3d.shape.set_shape, cube:get_shape(1).set_shape)
        assert.equal(bullet3d.rigid_body.get_mass, cube.get_mass)
        assert.equal(bullet3d.collision_object.is_valid, cube.is_valid)
        assert.equal(bullet3d.collision_object.get_world, cube.get_world)
    end)
end)
