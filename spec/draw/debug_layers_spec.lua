local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local framing = require "bullet3d.draw.framing"
local scenes = require "spec.support.scenes"
local style = require "bullet3d.draw.style"
local support = require "spec.support"
local vector = require "spec.support.vector"

local assert_near, constraint, vmath = support.assert_near, bullet3d.constraint, bullet3d.vmath

local ZERO, IDENTITY = { 0, 0, 0 }, { 0, 0, 0, 1 }

-- Returns the lines of one layer as { from, to }, only those of one color if `color_name` is given.
local function get_lines(world, layer, color_name)
    local result, lines = world:get_debug_lines(nil, { shapes = false, [layer] = true }), {}
    for i = 1, result.count do
        local color = style.pack_color(compat.unpack(result.colors, 3 * i - 2, 3 * i))
        if not color_name or color == style.COLORS[color_name] then
            lines[#lines + 1] = {
                { compat.unpack(result.points, 6 * i - 5, 6 * i - 3) }, { compat.unpack(result.points, 6 * i - 2,
                    6 * i) },
            }
        end
    end
    return lines
end

local function get_distance(a, b)
    return vector.length(vector.subtract(a, b))
end

local function has_end_point(lines, point, tolerance)
    for _, line in ipairs(lines) do
        if math.min(get_distance(line[1], point), get_distance(line[2], point)) < (tolerance or 1e-3) then
            return true
        end
    end
    return false
end

describe("the layers of world.get_debug_lines", function()
    it("are off by default, except shapes, and are concatenated", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world)
        local box = scenes.create_box(world, { linear_velocity = { 1, 0, 0 } })
        constraint.create_point_to_point(scenes.create_sphere(world, { position = { 0, 5, 0 } }), nil, {
            pivot_a = ZERO,
        })
        support.step_world(world)
        local layers, total = {}, world:get_debug_lines().count
        assert.equal(0, world:get_debug_lines(nil, { shapes = false }).count)
        for _, name in ipairs(style.OVERLAY_LAYERS) do
            assert.is_true(#get_lines(world, name) > 0, name)
            layers[name], total = true, total + #get_lines(world, name)
        end
        local transforms = world:get_transforms { box }
        assert.equal(total, world:get_debug_lines({}, layers).count)
        assert.same(transforms, world:get_transforms { box })
    end)

    it("are validated", function()
        local world = bullet3d.world.create()
        support.assert_raises({ "layers", "a table" }, world.get_debug_lines, world, nil, true)
        support.assert_raises({ "layers.contacts", "boolean" }, world.get_debug_lines, world, nil, { contacts = 1 })
        support.assert_raises({ "aabb", "aabbs" }, world.get_debug_lines, world, nil, { aabb = true })
    end)

    it("bound the drawn shapes of each enabled object, except planes", function()
        local world = bullet3d.world.create()
        world:create_object { type = "static", shape = { type = "plane" } }
        scenes.create_box(world):set_enabled(false)
        world:create_object { position = { 1, 2, 3 }, rotation = vmath.quat_rotation_z(math.pi / 4), shapes = {
            { type = "box" }, { type = "sphere", position = { 0, 0, 2 } }, {
                type = "sphere", radius = 9, world_drawing = false,
            },
        } }
        local lines = world:get_debug_lines(nil, { shapes = false, aabbs = true })
        local aabb, half_diagonal = framing.compute_aabb(lines.points), math.sqrt(0.5)
        assert.equal(12, lines.count)
        assert_near({ 1 - half_diagonal, 2 - half_diagonal, 2.5 }, aabb.lower)
        assert_near({ 1 + half_diagonal, 2 + half_diagonal, 5.5 }, aabb.upper)
    end)

    for _, scale in ipairs { 1, 0.1 } do
        it("mark each dynamic body's center of mass, 0.2 m long at scale " .. scale, function()
            local world = bullet3d.world.create { scale = scale }
            scenes.create_floor(world)
            world:create_object { position = { 1, 2, 3 }, shapes = {
                { type = "box", density = 3 }, { type = "box", position = { 4, 0, 0 } },
            } }
            local lines = get_lines(world, "centers_of_mass")
            assert.equal(3, #lines)
            for _, line in ipairs(lines) do
                assert_near({ 2, 2, 3 }, line[1])
                assert_near(0.2 / scale, get_distance(line[1], line[2]))
            end
        end)
    end

    it("show the displacement and the rotation of a quarter second", function()
        local world = bullet3d.world.create()
        local box = scenes.create_box(world)
        assert.same({}, get_lines(world, "velocities"))
        box:set_linear_velocity { 4, 0, -8 }
        assert_near({ 1, 0.5, -2 }, get_lines(world, "velocities")[1][2])
        box:set_linear_velocity(ZERO)
        box:set_angular_velocity { 0, -2 * math.pi, 0 }
        local lines, center = get_lines(world, "velocities"), { 0, 0.5, 0 }
        local start, tip = vector.subtract(lines[1][1], center), vector.subtract(lines[#lines][1], center)
        assert_near({ 0, -0.3 ^ 2, 0 }, vector.cross(start, tip))
    end)

    for _, planar in ipairs { false, true } do
        it(("show each contact once, with its impulse on the lighter body (planar: %s)"):format(planar), function()
            local world = bullet3d.world.create { planar = planar }
            local round = { type = planar and "circle" or "sphere" }
            world:create_object { position = { 0, 1.5, 0 }, mass = 1, shape = round }
            world:create_object { position = { 0, 0.5, 0 }, mass = 3, shape = round }
            world:create_object { type = "static", position = { 0, -0.5, 0 }, shape = round }
            support.simulate(world, 1)
            assert.equal(4, #get_lines(world, "contacts", "contact"))
            -- An arrow is 2 s times the impulse over the mass, and the impulse is the supported weight times 1/60 s.
            local arrows = get_lines(world, "contacts", "impulse")
            assert.equal(6, #arrows)
            assert.is_true(has_end_point(arrows, { 0, 1 + 2 * 10 / 60, 0 }, 0.02))
            assert.is_true(has_end_point(arrows, { 0, 2 * 40 / 60 / 3, 0 }, 0.02))
        end)
    end
end)

describe("the constraints layer", function()
    local FRAME_ROTATION = vector.quat_from_axis_angle({ 1, 2, 3 }, 0.7)
    local ANCHOR = { 1, 2, 3 }

    -- Joins a sphere at ANCHOR to a second body or, if `other_type` is "none", to the world.
    local function create_joint(type_name, other_type, params)
        local world = scenes.create_zero_gravity_world()
        local function create_body(object_type)
            return scenes.create_sphere(world, { type = object_type, position = ANCHOR })
        end
        params = params or {}
        params.frame_a_position, params.frame_a_rotation = ZERO, FRAME_ROTATION
        params.frame_b_position, params.frame_b_rotation = ZERO, FRAME_ROTATION
        local body = create_body "dynamic"
        local other = other_type ~= "none" and create_body(other_type) or nil
        return world, constraint["create_" .. type_name](body, other, params), body
    end

    local function get_indicators(world)
        local tips = {}
        for _, line in ipairs(get_lines(world, "constraints", "constraint")) do
            if math.abs(get_distance(line[1], line[2]) - 0.5) < 1e-6 then
                tips[#tips + 1] = vector.add(line[1], vector.subtract(line[2], line[1]), 0.4 / 0.5)
            end
        end
        return tips
    end

    -- The sector's last line ends at the upper limit.
    local function assert_at_upper_angle(world)
        local limits, indicators = get_lines(world, "constraints", "limit"), get_indicators(world)
        assert.equal(1, #indicators)
        assert_near(limits[#limits][2], indicators[1], 5e-3)
    end

    -- One frame is at the end of the range, and the other at its origin.
    local function assert_at_upper_position(world, lower, upper)
        local range, origins = get_lines(world, "constraints", "limit")[1], get_lines(world, "constraints")[1]
        assert_near(upper - lower, get_distance(range[1], range[2]))
        assert_near(upper, get_distance(origins[1], origins[2]), 5e-3)
        assert.is_true(has_end_point({ origins }, range[2], 5e-3))
    end

    it("shows both frames of an active constraint", function()
        local world = bullet3d.world.create()
        local body = scenes.create_box(world)
        local joint = constraint.create_hinge(body, nil, {
            frame_a_position = { 1, 0, 0 }, frame_a_rotation = IDENTITY,
        })
        body:set_world_transform({ 0, 5, 0 }, vmath.quat_rotation_z(math.pi / 2))
        local x_axes = get_lines(world, "constraints", "axis_x")
        assert_near({ 0, 6, 0 }, x_axes[1][1])
        assert_near({ 0, 6.25, 0 }, x_axes[1][2])
        assert_near({ 1, 0.5, 0 }, x_axes[2][1])
        assert_near({ 1.15, 0.5, 0 }, x_axes[2][2])
        assert.same({}, get_lines(world, "constraints", "limit"))
        joint:set_enabled(false)
        assert.same({}, get_lines(world, "constraints"))
    end)

    -- Each joint is driven to one limit of an asymmetric range, so a wrong sign or frame fails.
    for _, other_type in ipairs { "none", "static", "dynamic" } do
        for _, use_frame_a in ipairs { false, true } do
            local variant = ("(body B: %s, frame A: %s)"):format(other_type, use_frame_a)

            it("shows a hinge at its limit " .. variant, function()
                local world, hinge = create_joint("hinge", other_type, { use_reference_frame_a = use_frame_a })
                hinge:set_hinge_limits(-0.2, 0.9, 0.3, 0)
                hinge:set_hinge_motor(true, 2, 100)
                support.simulate(world, 1)
                assert_near(0.9, hinge:get_hinge_angle(), 5e-3)
                assert_at_upper_angle(world)
            end)

            it("shows a slider at its limits " .. variant, function()
                local world, slider = create_joint("slider", other_type, { use_linear_reference_frame_a = use_frame_a })
                slider:set_slider_limits(-0.2, 0.9, 0, 0)
                slider:set_slider_motor("linear", true, 2, 1000)
                support.simulate(world, 1)
                assert_at_upper_position(world, -0.2, 0.9)
                slider:set_slider_limits(0, 0, -0.2, 0.9)
                slider:set_slider_motor("angular", true, -2, 1000)
                support.simulate(world, 1.5)
                assert_at_upper_angle(world)
            end)
        end

        for axis = 1, 6 do
            it(("shows axis %d of a generic_6dof at its limit (body B: %s)"):format(axis, other_type), function()
                local world, joint = create_joint("generic_6dof", other_type)
                for other_axis = 1, 6 do
                    -- Other angles are locked away from zero, so the order of the Euler angles matters.
                    local value = axis > 3 and other_axis > 3 and 0.3 or 0
                    joint:set_limit(other_axis, value, value)
                end
                joint:set_limit(axis, -0.2, 0.9)
                joint:set_6dof_motor(axis, true, axis <= 3 and -2 or 2, 1000)
                support.simulate(world, 1.5)
                if axis <= 3 then
                    assert_at_upper_position(world, -0.2, 0.9)
                else
                    assert_at_upper_angle(world)
                end
            end)
        end
    end

    it("shows the swing cone and the twist range of a cone_twist", function()
        local world, cone, body = create_joint("cone_twist", "none")
        assert.same({}, get_lines(world, "constraints", "limit"))
        cone:set_cone_twist_limits(1, 0.5, 0.6, 0.5)
        local function to_world(direction)
            return vector.add(ANCHOR, vector.rotate(FRAME_ROTATION, direction), 0.4)
        end
        local limits = get_lines(world, "constraints", "limit")
        assert.is_true(has_end_point(limits, to_world { math.cos(0.5), math.sin(0.5), 0 }))
        assert.is_true(has_end_point(limits, to_world { math.cos(0.25), 0, math.sin(0.25) }))
        local swing, twist = vector.quat_from_axis_angle({ 0, 1, 1 }, 0.2),
            vector.quat_from_axis_angle({ 1, 0, 0 }, 0.3)
        local inverse_frame = { -FRAME_ROTATION[1], -FRAME_ROTATION[2], -FRAME_ROTATION[3], FRAME_ROTATION[4] }
        local frame = vector.multiply_quats(FRAME_ROTATION, vector.multiply_quats(swing, twist))
        body:set_rotation(vector.multiply_quats(frame, inverse_frame))
        limits = get_lines(world, "constraints", "limit")
        assert_near(to_world(vector.rotate(swing, { 1, 0, 0 })), get_indicators(world)[1])
        assert_near(limits[#limits][2], get_indicators(world)[2])
    end)
end)
