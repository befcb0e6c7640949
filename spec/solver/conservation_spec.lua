-- Momentum, energy, restitution and friction follow the laws of mechanics.
local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local scenes = require "spec.support.scenes"
local support = require "spec.support"

local vmath, constraint = bullet3d.vmath, bullet3d.constraint
local vector3 = vmath.vector3

local GRAVITY = 10
local AXES = { vector3(1, 0, 0), vector3(0, 1, 0), vector3(0, 0, 1) }

-- For a body whose principal axes are its own.
local function get_angular_momentum(body)
    local rotation = body:get_rotation()
    local local_velocity = vmath.rotate(vmath.conj(rotation), body:get_angular_velocity())
    return vmath.rotate(rotation, vmath.mul_per_elem(body:get_local_inertia(), local_velocity))
end

local function get_energy(bodies)
    local energy = 0
    for _, body in ipairs(bodies) do
        energy = energy + vmath.dot(get_angular_momentum(body), body:get_angular_velocity()) / 2
            + body:get_mass() * (vmath.length_sqr(body:get_linear_velocity()) / 2 + GRAVITY * body:get_position().y)
    end
    return energy
end

describe("a free body", function()
    it("keeps its angular momentum about any axis", function()
        local random = support.random(1)
        for _ = 1, 12 do
            local world = scenes.create_zero_gravity_world()
            local body = world:create_object {
                rotation = random:rotation(), angular_velocity = random:vector(-5, 5),
                shape = { type = "box", dimensions = random:vector(0.2, 2) },
            }
            local expected = get_angular_momentum(body)
            support.simulate(world, 5)
            support.assert_near(vmath.length(expected), vmath.length(get_angular_momentum(body)),
                0.001 * vmath.length(expected))
            support.assert_near(expected, get_angular_momentum(body), 0.1 * vmath.length(expected))
        end
    end)
end)

describe("a 6-DOF joint with free rotation", function()
    for index, axis in ipairs(AXES) do
        it(("lets a sphere turn steadily about axis %d"):format(index), function()
            local world = scenes.create_zero_gravity_world()
            local body = world:create_object { angular_velocity = axis * 3, shape = { type = "sphere" } }
            constraint.create_generic_6dof(body, nil, { frame_a_position = vector3(), frame_a_rotation = vmath.quat() })
            support.simulate(world, 5, function() support.assert_near(axis * 3, body:get_angular_velocity(), 1e-3) end)
        end)
    end
end)

describe("a row of touching elastic spheres", function()
    for index, case in ipairs { { 2, 0.3, 0.03 }, { 4, 2, 0.5 }, { 7, 8, 0.2 } } do
        local count, speed, radius, axis = case[1], case[2], case[3], AXES[index]
        it(("passes %g m/s through %d of radius %g"):format(speed, count, radius), function()
            local world, spheres = scenes.create_zero_gravity_world(), {}
            for i = 0, count do
                spheres[i] = world:create_object {
                    position = axis * (i == 0 and -0.2 * speed or 2 * radius * i), mass = 1,
                    linear_velocity = axis * (i == 0 and speed or 0),
                    shape = { type = "sphere", radius = radius, restitution = 1, friction = 0 },
                }
            end
            support.simulate(world, 1)
            for i = 0, count do
                support.assert_near(axis * (i == count and speed or 0), spheres[i]:get_linear_velocity(), 0.05 * speed)
            end
        end)
    end
end)

describe("static friction", function()
    for _, case in ipairs { { 0.5, 1.5 }, { 1, 1 }, { 3, 0.6 } } do
        local radius, angular_speed = case[1], case[2]
        it(("holds a box %g m from the axis of a turntable"):format(radius), function()
            local world = bullet3d.world.create()
            world:create_object {
                type = "kinematic", position = { 0, -0.5, 0 }, angular_velocity = { 0, angular_speed, 0 },
                shape = { type = "cylinder", radius = 5, height = 1, friction = 1 },
            }
            local box = world:create_object {
                position = { radius, 0.1, 0 }, linear_velocity = { 0, 0, -angular_speed * radius },
                angular_velocity = { 0, angular_speed, 0 },
                shape = { type = "box", dimensions = { 0.4, 0.2, 0.4 }, friction = 1 },
            }
            support.simulate(world, 20)
            support.assert_near(math.sqrt(radius ^ 2 + 0.1 ^ 2), vmath.length(box:get_position()), 0.01)
        end)
    end
end)

describe("a random jointed scene without motors", function()
    local FRAME_JOINTS = { "hinge", "slider", "cone_twist", "generic_6dof" }

    local function to_local(body, point)
        return vmath.rotate(vmath.conj(body:get_rotation()), point - body:get_position())
    end

    local function join(random, a, b)
        local pivot = (a:get_position() + b:get_position()) / 2
        local rotation = vmath.quat(compat.unpack(random:rotation()))
        local kind = random:integer(1, #FRAME_JOINTS + 3)
        if kind == #FRAME_JOINTS + 1 then
            constraint.create_point_to_point(a, b, { pivot_a = to_local(a, pivot), pivot_b = to_local(b, pivot) })
        elseif kind > #FRAME_JOINTS then
            constraint[kind == #FRAME_JOINTS + 2 and "create_universal" or "create_hinge2"](a, b, {
                anchor = pivot, axis1 = vmath.rotate(rotation, AXES[3]), axis2 = vmath.rotate(rotation, AXES[1]),
            })
        else
            constraint["create_" .. FRAME_JOINTS[kind]](a, b, {
                frame_a_position = to_local(a, pivot), frame_a_rotation = vmath.conj(a:get_rotation()) * rotation,
                frame_b_position = to_local(b, pivot), frame_b_rotation = vmath.conj(b:get_rotation()) * rotation,
            })
        end
    end

    -- A tree of bodies that start apart and at rest, above a floor. Half of the trees hang from a static body.
    local function create_scene(random)
        local world, bodies = bullet3d.world.create(), {}
        scenes.create_floor(world)
        local nodes = {}
        for i = 1, random:integer(2, 10) do
            local is_static = i == 1 and random:chance(0.5)
            nodes[i] = world:create_object {
                type = is_static and "static" or "dynamic", mass = not is_static and 10 ^ random:number(-1, 1) or nil,
                position = { i, random:number(3.9, 4.1), random:number(-0.1, 0.1) }, rotation = random:rotation(),
                shape = random:chance(0.7) and { type = "box", dimensions = random:vector(0.1, 0.45) }
                    or { type = "sphere", radius = random:number(0.1, 0.35) },
            }
            bodies[#bodies + 1] = not is_static and nodes[i] or nil
            if i > 1 then
                join(random, nodes[i], nodes[random:integer(math.max(i - 2, 1), i - 1)])
            end
        end
        return world, bodies
    end

    it("never gains energy", function()
        for seed = 1, tonumber(os.getenv("ENERGY_SEEDS") or 60) do
            local world, bodies = create_scene(support.random(seed))
            local initial_energy = get_energy(bodies)
            for step = 5, 300, 5 do
                support.step_world(world, 5)
                local ratio = get_energy(bodies) / initial_energy
                assert(ratio <= 1.02, ("seed %d has %.3f of its energy at step %d"):format(seed, ratio, step))
            end
        end
    end)
end)
