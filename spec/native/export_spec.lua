local bullet3d = require "bullet3d"
local bullet_host = require "bullet_host"
local fixtures = require "spec.native.fixtures"
local support = require "spec.support"
local vector = require "spec.support.vector"

local assert_near, constraint = support.assert_near, bullet3d.constraint
local ORIGIN, IDENTITY = { 0, 0, 0 }, { 0, 0, 0, 1 }
local DAMPING = 0.9

local function index_by_name(host)
    local bodies = {}
    for _, body in ipairs(host:get_bodies()) do
        bodies[body.name or #bodies + 1] = body
    end
    return bodies
end

local function create_damped(world, definition)
    definition.linear_damping, definition.angular_damping = DAMPING, DAMPING
    local object = world:create_object(definition)
    object:set_activation_state(bullet3d.collision_object.DISABLE_DEACTIVATION)
    return object
end

-- Imports `world`, runs both for `seconds`, and compares the centre of mass of each named dynamic body.
local function compare_rest_positions(world, seconds, tolerance)
    local host = fixtures.import_world(world)
    host:step(60 * seconds, DAMPING)
    support.simulate(world, seconds)
    local bodies, count = index_by_name(host), 0
    for _, object in ipairs(world:get_collision_objects()) do
        if object:get_type() == "dynamic" then
            local id = object:get_id()
            assert_near(object:get_center_of_mass_position(), bodies[id].position, tolerance, id)
            count = count + 1
        end
    end
    assert.is_true(count > 0)
end

describe("export_bullet, read by btBulletWorldImporter,", function()
    for _, kinds in ipairs { fixtures.CONVEX_KINDS, fixtures.OTHER_KINDS, fixtures.PLANAR_KINDS } do
        local planar = kinds == fixtures.PLANAR_KINDS
        for index, kind in ipairs(kinds) do
            it(("keeps the surface of a %s (%d)"):format(kind.definition.type, index), function()
                for _, scale in ipairs { 1, kind.scale } do
                    local world, position = fixtures.create_world { planar = planar }, { 1, 2, 0 }
                    world:create_object {
                        type = "static", position = position, rotation = { 0, 0, 0.2, 1 }, scale = scale,
                        [scale == 1 and "shape" or "shapes"] = scale == 1 and kind.definition or { kind.definition },
                    }
                    local host = fixtures.import_world(world)
                    -- The importer makes a stock btCapsuleShape, whose raycast is inexact.
                    if kind.definition.type == "capsule" then
                        local aabb = bullet_host.get_aabb(host:get_bodies()[1].shape, ORIGIN, IDENTITY)
                        assert_near(vector.scale({ 0.4, 0.9, 0.4 }, scale == 1 and 1 or 1.5), aabb.upper, 1e-6)
                    else
                        local up = kind.definition.type == "plane" and { 0, 2, 0 } or nil
                        fixtures.assert_equal_raycasts(world, host, position, up)
                    end
                end
            end)
        end
    end

    local FLOORS = {
        plane = { type = "plane" },
        box = { type = "box", dimensions = { 60, 2, 10 }, center = { 0, -1, 0 } },
        mesh = { type = "mesh", vertices = { -9, 0, -9, 90, 0, -9, -9, 0, 90 }, indices = { 1, 3, 2 } },
        heightfield = { type = "heightfield", columns = 2, rows = 2, spacing = 80, heights = { 0, 0, 0, 0 } },
    }
    for name, floor in pairs(FLOORS) do
        it("has bodies of every kind come to rest where ours do, on a " .. name, function()
            local world = fixtures.create_world()
            world:create_object { type = "static", shape = floor }
            local cube, on_side = fixtures.CUBE_MESH, vector.quat_from_axis_angle({ 1, 0, 0 }, math.pi / 2)
            local entries = {
                { type = "sphere" }, { type = "box" }, { type = "capsule", rotation = on_side },
                { type = "cylinder", height = 1 }, { type = "cone", height = 1 },
                { type = "hull", vertices = cube.vertices },
                { type = "box", position = { 0.4, 0, 0.3 } },
                { type = "mesh", vertices = cube.vertices, indices = cube.indices, collider = "hull" },
            }
            if name == "box" then
                entries[#entries + 1] =
                    { type = "mesh", vertices = cube.vertices, indices = cube.indices, collider = "mesh" }
            end
            -- The drop is short: Bullet adds one contact point in each step, so a body tilts and shifts as it lands.
            for i, entry in ipairs(entries) do
                create_damped(world, { id = entry.type .. i, position = { 3 * i, 0.53, 2 }, shapes = { entry } })
            end
            create_damped(world, { id = "compound", position = { 1, 0.28, 2 }, scale = 0.5, shapes = {
                { type = "box", density = 5 }, { type = "box", position = { 0.5, 0, 1 } },
            } })
            compare_rest_positions(world, 3, 0.03)
        end)
    end

    it("keeps planar bodies in their plane, and at rest where ours are", function()
        local world = fixtures.create_world { planar = true }
        world:create_object { type = "static", shape = { type = "segment", point1 = { -9, 0 }, point2 = { 9, 0 } } }
        for i, kind in ipairs { "circle", "rectangle" } do
            create_damped(world, { id = kind, position = { 2 * i, 0.7 }, shape = { type = kind } })
        end
        create_damped(world, { id = "polygon", position = { -2, 0.6 }, shape = fixtures.PLANAR_KINDS[4].definition })
        compare_rest_positions(world, 3, 0.03)
    end)

    it("holds a box on a slope by the same friction", function()
        local world, tilt = fixtures.create_world(), vector.quat_from_axis_angle({ 0, 0, 1 }, math.atan(0.4))
        world:create_object { type = "static", rotation = tilt, shape = FLOORS.box }
        create_damped(world, {
            id = "box", position = vector.rotate(tilt, { 0, 0.5, 0 }), rotation = tilt, shape = { type = "box" },
        })
        compare_rest_positions(world, 3, 0.01)
    end)

    -- Each joint holds a body 1 to the right of its pivot, and gravity takes the body to a limit or to equilibrium.
    local JOINTS = {
        point_to_point = function() end,
        hinge = function(joint) joint:set_hinge_limits(-0.4, 0.7) end,
        cone_twist = function(joint) joint:set_cone_twist_limits(0.5, 0.9, 0.2) end,
        slider = function(joint) joint:set_slider_limits(-0.3, 0.6, 0, 0) end,
        generic_6dof = function(joint)
            joint:set_limit(2, -0.2, 0.5)
            joint:set_limit(6, -0.3, 0.6)
        end,
        generic_6dof_spring = function(joint)
            joint:set_limit(2, -2, 2)
            joint:set_limit(6, 0, 0)
            joint:enable_spring(2, true)
            joint:set_spring_stiffness(2, 40)
        end,
        universal = function(joint) joint:set_limit(5, -0.3, 0.6) end,
        hinge2 = function(joint) joint:set_limit(4, -0.3, 0.6) end,
    }
    local REQUIRES_BODY_B = { generic_6dof_spring = true, universal = true, hinge2 = true }
    for joint_type, configure in pairs(JOINTS) do
        it(("has a body on a %s come to rest where ours does"):format(joint_type), function()
            local world = fixtures.create_world()
            local frame = joint_type == "slider" and vector.quat_from_axis_angle({ 0, 0, 1 }, 1) or IDENTITY
            for variant = 1, REQUIRES_BODY_B[joint_type] and 2 or 4 do
                local pivot, has_anchor = { 0, 3, 5 * variant }, variant <= 2
                local body = create_damped(world, {
                    id = "variant " .. variant, position = vector.add(pivot, { 0.75, 0, 0 }),
                    shapes = { { type = "box", position = { 0.25, 0, 0 } } },
                })
                local anchor = has_anchor
                    and world:create_object { type = "static", position = pivot, shape = { type = "box" } } or nil
                local ends = { { body, { -0.75, 0, 0 } }, { anchor, has_anchor and ORIGIN or pivot } }
                local a, b = ends[variant == 2 and 2 or 1], ends[variant == 2 and 1 or 2]
                local params = {
                    frame_a_position = a[2], frame_a_rotation = frame,
                    frame_b_position = b[2], frame_b_rotation = frame,
                }
                if joint_type == "point_to_point" then
                    params = { pivot_a = a[2], pivot_b = b[2] }
                elseif joint_type == "universal" or joint_type == "hinge2" then
                    params = { anchor = pivot, axis1 = { 0, 1, 0 }, axis2 = { 0, 0, 1 } }
                elseif joint_type == "hinge" or joint_type == "slider" then
                    params[joint_type == "hinge" and "use_reference_frame_a" or "use_linear_reference_frame_a"] =
                        variant % 2 == 0
                end
                configure(constraint["create_" .. joint_type](a[1], b[1], params))
            end
            compare_rest_positions(world, 8, 0.02)
        end)
    end

    it("keeps names, masses, materials, gravity and joint settings", function()
        local world = fixtures.create_world { gravity = { 1, -3, 2 } }
        local a = world:create_object {
            id = "/crate#body", mass = 7, friction = 0.36, restitution = 0.4, restitution_mixing = "multiply",
            linear_velocity = { 1, 2, 3 }, angular_velocity = { 4, 5, 6 }, linear_damping = 0.25,
            filter = { category_bits = 4, mask_bits = 6 }, shape = { type = "sphere", radius = 0.5 },
        }
        local b = world:create_object { type = "kinematic", shape = { type = "box" } }
        local params = { pivot_a = ORIGIN, pivot_b = ORIGIN }
        constraint.create_point_to_point(a, b, params):set_breaking_impulse(12)
        constraint.create_point_to_point(a, nil, params):set_enabled(false)

        local bytes, omissions = world:export_bullet()
        assert.same({}, omissions)
        assert.equal("BULLETd", bytes:sub(1, 7))
        local host = fixtures.import_world(world)
        local body, joints, records = host:get_bodies()[1], host:get_joints(), bullet_host.read_bodies(bytes)
        assert.equal("/crate#body", body.name)
        assert_near({ 7, 0.6, 0.4 }, { body.mass, body.friction, body.restitution }, 1e-12)
        assert_near({ 1, -3, 2 }, body.gravity, 1e-12)
        assert.same({ 12, true, false }, { joints[1].breaking_impulse, joints[1].enabled, joints[1].collide_connected })
        assert.is_false(joints[2].enabled)
        assert.same({ { 1, 2, 3 }, { 4, 5, 6 } }, { records[1].linear_velocity, records[1].angular_velocity })
        assert.same({ 0.25, 4, 6 }, { records[1].linear_damping, records[1].filter_group, records[1].filter_mask })
        assert_near(1 / (0.4 * 7 * 0.25), records[1].inverse_inertia[1], 1e-12)
        local CF_KINEMATIC_OBJECT = 2
        assert.equal(CF_KINEMATIC_OBJECT, records[2].collision_flags)
    end)

    it("stores shared geometry once, and gives equal bytes for equal worlds", function()
        local function export(object_count)
            local world, geometry = fixtures.create_world(), bullet3d.geometry.create(fixtures.CUBE_MESH)
            for i = 1, object_count do
                world:create_object { type = "static", position = { i, 0, 0 }, scale = 1 + i % 2, shape = geometry }
            end
            return world:export_bullet(), fixtures.import_world(world):get_bodies()
        end
        local bytes, bodies = export(4)
        assert.equal(bodies[1].shape, bodies[3].shape)
        assert.equal(bodies[2].shape, bodies[4].shape)
        assert.not_equal(bodies[1].shape, bodies[2].shape)
        assert.is_true(bytes == export(4))
        assert.same({}, select(2, export(0)))
    end)

    it("lists what the file cannot express", function()
        local world, box = fixtures.create_world(), { type = "box" }
        world:create_object { id = "zone", type = "trigger", shape = box }
        local disabled = world:create_object { position = { 1, 2, 3 }, shape = box }
        local belt = world:create_object { id = "belt", shapes = {
            { type = "box", tangent_speed = 1 }, { type = "box", trigger = true }, { type = "box", friction = 0 },
        } }
        constraint.create_point_to_point(belt, disabled, { pivot_a = ORIGIN, pivot_b = ORIGIN })
        disabled:set_enabled(false)
        constraint.create_slider(belt, nil, { frame_a_position = ORIGIN, frame_a_rotation = IDENTITY })
            :set_slider_motor("linear", true, 1, 1)
        world:create_soft_body { geometry = fixtures.CUBE_MESH }
        assert.same({
            'object "zone": a trigger is not exported',
            "object at (1, 2, 3): a disabled object is not exported",
            'object "belt": shape 1: tangent_speed is not exported',
            'object "belt": shape 2: a trigger is not exported',
            'object "belt": shape 3: its material is replaced by the first shape\'s',
            "object at (1, 2, 3): its constraint is not exported",
            'object "belt": the motor of a constraint is not exported',
            "a soft body is not exported",
        }, select(2, world:export_bullet()))
        assert.equal(2, #bullet_host.describe_shape(index_by_name(fixtures.import_world(world)).belt.shape).children)
    end)
end)
