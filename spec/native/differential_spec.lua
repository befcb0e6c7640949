-- Bullet as the oracle of our own bounds, support points, distances and joint angles. shapes_spec.lua compares rays.
local bullet3d = require "bullet3d"
local bullet_host = require "bullet_host"
local fixtures = require "spec.native.fixtures"
local support = require "spec.support"
local vector = require "spec.support.vector"

local assert_near, get_components = support.assert_near, support.get_components

local function create_placed_shape(world, kind, random, spread)
    local position, rotation = random:vector(-spread, spread), random:rotation()
    local shape = world:create_object {
        type = "static", position = position, rotation = rotation, shape = kind.definition,
        scale = random:chance(0.5) and kind.scale or 1,
    }:get_shape(1)
    return shape, position, rotation
end

describe("against Bullet", function()
    for index, kind in ipairs(fixtures.CONVEX_KINDS) do
        local title = ("a %s (%d) has the same "):format(kind.definition.type, index)

        it(title .. "bounds", function()
            local world, random = fixtures.create_world(), support.random(index)
            for _ = 1, 20 do
                local shape, position, rotation = create_placed_shape(world, kind, random, 5)
                local ours, native = shape:get_aabb(), shape:get_native()
                local conservative = bullet_host.get_aabb(native, position, rotation)
                for name, sign in pairs { lower = -1, upper = 1 } do
                    for axis = 1, 3 do
                        local direction, bound = { 0, 0, 0 }, get_components(ours[name])[axis]
                        direction[axis] = sign
                        assert_near(bullet_host.get_support(native, position, rotation, direction)[axis], bound, 1e-6)
                        assert(sign * (conservative[name][axis] - bound) > -1e-6, "outside btCollisionShape::getAabb")
                    end
                end
            end
        end)

        -- The closest point to a plane with the normal -direction is the support point along `direction`.
        it(title .. "support points", function()
            local world, random = fixtures.create_world(), support.random(index)
            for _ = 1, 20 do
                local shape, position, rotation = create_placed_shape(world, kind, random, 1)
                local direction = random:direction()
                local plane = world:create_object {
                    type = "static", shape = { type = "plane", normal = vector.scale(direction, -1), distance = -9 },
                }
                local expected = bullet_host.get_support(shape:get_native(), position, rotation, direction)
                local distance, point = shape:get_distance(plane:get_shape(1))
                assert_near(9 - vector.dot(expected, direction), distance, 1e-9)
                assert_near(expected, point, 1e-5)
            end
        end)

        it(title .. "distances and penetration depths", function()
            local world, random = fixtures.create_world(), support.random(index)
            local counts = { separated = 0, penetrating = 0 }
            for _, other_kind in ipairs(fixtures.CONVEX_KINDS) do
                for trial = 1, 12 do
                    local spread = trial % 2 == 0 and 2.5 or 0.6
                    local a, position_a, rotation_a = create_placed_shape(world, kind, random, spread)
                    local b, position_b, rotation_b = create_placed_shape(world, other_kind, random, spread)
                    local expected = bullet_host.compute_distance(
                        a:get_native(), position_a, rotation_a, b:get_native(), position_b, rotation_b)
                    -- On a curved shape, Bullet's EPA stops at 128 vertices.
                    assert_near(expected, a:get_distance(b), expected > 0 and 1e-5 or 2e-3, other_kind.definition.type)
                    local state = expected > 0 and "separated" or "penetrating"
                    counts[state] = counts[state] + 1
                end
            end
            assert.is_true(counts.separated > 10 and counts.penetrating > 10)
        end)
    end

    local function get_three(joint, getter)
        return { getter(joint, 1), getter(joint, 2), getter(joint, 3) }
    end

    local function compare_six_axes(joint, native)
        assert_near(native.angles, get_three(joint, joint.get_6dof_angle), 1e-6)
        assert_near(native.positions, get_three(joint, joint.get_6dof_position), 1e-6)
    end

    local function rotate_body(body, axis, angle)
        local rotation = get_components(body:get_rotation())
        body:set_rotation(vector.multiply_quats(vector.quat_from_axis_angle(axis, angle), rotation))
    end

    local COMPARISONS = {
        hinge = function(joint, native) assert_near(native.angle, joint:get_hinge_angle(), 1e-6) end,
        slider = function(joint, native) assert_near(native.position, joint:get_slider_position(), 1e-6) end,
        cone_twist = function(joint, native) assert_near(native.twist_angle, joint:get_twist_angle(), 1e-6) end,
        generic_6dof = compare_six_axes, generic_6dof_spring = compare_six_axes,
        universal = compare_six_axes, hinge2 = compare_six_axes,
    }
    local REQUIRES_BODY_B = { generic_6dof_spring = true, universal = true, hinge2 = true }

    for joint_type, compare in pairs(COMPARISONS) do
        it(("a %s has the same angles and positions"):format(joint_type), function()
            local world, random, joints = fixtures.create_world(), support.random(#joint_type), {}
            local function create_body()
                return world:create_object {
                    position = random:vector(), rotation = random:rotation(),
                    shapes = { { type = "box" }, { type = "cone", position = random:vector() } },
                }
            end
            for i = 1, 24 do
                local a = create_body()
                local b = (i % 2 == 0 or REQUIRES_BODY_B[joint_type]) and create_body() or nil
                local axes = random:rotation()
                local params = {
                    frame_a_position = random:vector(), frame_a_rotation = random:rotation(),
                    frame_b_position = random:vector(), frame_b_rotation = random:rotation(),
                    use_reference_frame_a = i % 4 < 2,
                }
                if joint_type == "slider" then
                    params.use_linear_reference_frame_a = i % 4 < 2
                elseif joint_type == "universal" or joint_type == "hinge2" then
                    params = {
                        anchor = random:vector(),
                        axis1 = vector.rotate(axes, { 0, 1, 0 }), axis2 = vector.rotate(axes, { 1, 0, 0 }),
                    }
                end
                joints[i] = bullet3d.constraint["create_" .. joint_type](a, b, params)
                if joint_type == "cone_twist" then
                    joints[i]:set_cone_twist_limits(1, 1, 1)
                end
                if joint_type == "universal" then
                    -- We measure Cardan angles, which equal Bullet's Euler angles while the axes are perpendicular.
                    rotate_body(a, params.axis1, random:number(-3, 3))
                    rotate_body(b, params.axis2, random:number(-1.4, 1.4))
                else
                    a:set_world_transform(random:vector(), random:rotation())
                end
            end
            local natives = fixtures.import_world(world):get_joints()
            assert.equal(#joints, #natives)
            for i, joint in ipairs(joints) do
                compare(joint, natives[i])
            end
        end)
    end
end)
