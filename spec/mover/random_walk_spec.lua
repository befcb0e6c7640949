local bullet3d = require "bullet3d"
local support = require "spec.support"
local vector = require "spec.support.vector"
local oracle = require "spec.query.oracle"

local HALF_SIZE, RADIUS, TOLERANCE = 10, 0.3, 2e-4

local function get_ground_height(x, z)
    return 0.6 + 0.35 * math.sin(x * 0.9) + 0.25 * math.cos(z * 1.3 + x * 0.4)
end

local function add_ground(world, planar)
    local shape = oracle.make_grid_mesh(4 * HALF_SIZE, 0.5, get_ground_height)
    if planar then
        shape = { type = "polyline", vertices = table.move(shape.vertices, 1, 4 * HALF_SIZE + 1, 1, {}) }
    end
    return world:create_object {
        type = "static", position = { -HALF_SIZE, 0, planar and 0 or -HALF_SIZE }, shape = shape,
    }
end

local function add_obstacles(world, planar, random)
    for _, normal in ipairs { { 1, 0, 0 }, { -1, 0, 0 }, not planar and { 0, 0, 1 }, not planar and { 0, 0, -1 } } do
        if normal then
            local shape = planar and { type = "segment", point1 = { 0, -9 }, point2 = { 0, 999 } }
                or { type = "plane", normal = normal }
            world:create_object { type = "static", position = vector.scale(normal, -HALF_SIZE), shape = shape }
        end
    end
    for _ = 1, planar and 25 or 220 do
        local kind = random:pick(planar and oracle.planar_kinds or oracle.spatial_kinds)
        world:create_object {
            type = "static", shape = oracle.solids[kind](random, random:number(0.2, 2.2)).definition,
            position = { random:number(-HALF_SIZE, HALF_SIZE), random:number(0.3, 3),
                planar and 0 or random:number(-HALF_SIZE, HALF_SIZE) },
            rotation = random:chance(0.3) and { 0, 0, 0, 1 } or planar and oracle.make_z_rotation(random:number(0, 7))
                or random:rotation(),
        }
    end
end

-- Walks, runs, jumps, crouches and dashes at random, and returns where it ends.
local function run_random_walk(planar, seed, moves)
    local world = bullet3d.world.create { planar = planar }
    local random = support.random(seed)
    local ground = add_ground(world, planar):get_shape(1)
    add_obstacles(world, planar, random)
    local mover = world:create_mover { position = { 0, 6, 0 } }
    local filter, height = { ignore = mover:get_object() }, 1.8
    local velocity, travelled, grounded, result = bullet3d.vmath.vector3(), 0, 0, nil
    local heading, speed = 0, 0
    for move = 1, moves do
        if random:chance(0.04) then
            heading, speed = random:number(0, 2 * math.pi), random:pick { 0, 0.5, 4, 4, 9, 60 }
        elseif random:chance(0.005) then
            local requested_height = random:pick { 0.6, 1, 1.8 }
            height = mover:set_size { total_height = requested_height } and requested_height or height
        end
        velocity.x, velocity.z = speed * math.cos(heading), planar and 0 or speed * math.sin(heading)
        velocity.y = result and result.grounded and random:chance(0.02) and 6 or velocity.y - 10 / 60
        result = mover:move(velocity / 60)
        velocity = mover:clip_velocity(velocity)

        local position = result.position
        local body = {
            type = "capsule", radius = RADIUS - TOLERANCE, total_height = height - 2 * TOLERANCE,
            position = { position.x, position.y + height / 2, position.z },
        }
        local step = bullet3d.vmath.length(result.translation)
        if #world:overlap_shape(body, filter) > 0 then
            error(("inside geometry after move %d, at %s"):format(move, position))
        elseif not ground:cast_ray({ position.x, position.y + TOLERANCE, position.z }, { 0, -999, 0 }) then
            error(("below the floor after move %d, at %s"):format(move, position))
        elseif math.sqrt(result.translation.x ^ 2 + result.translation.z ^ 2) > speed / 60 + 0.7 then
            error(("displaced %g by move %d, to %s"):format(step, move, position))
        end
        travelled, grounded = travelled + step, grounded + (result.grounded and 1 or 0)
    end
    assert.is_true(travelled > moves / 100, "path length is too short")
    assert.is_true(grounded > moves / 5, "too few grounded moves")
    return mover:get_position()
end

describe("a mover that moves into random obstacles", function()
    for _, planar in ipairs { false, true } do
        it("neither jitters nor stays suspended in the air" .. (planar and ", in a planar world" or ""), function()
            local world = bullet3d.world.create { planar = planar }
            local random, length = support.random(21), bullet3d.vmath.length
            add_ground(world, planar)
            add_obstacles(world, planar, random)
            local mover = world:create_mover()
            for trial = 1, 150 do
                mover:set_position { random:number(-9, 9), random:number(1, 4), random:number(-9, 9) }
                local heading, speed = random:number(0, 7), random:pick { 0, 1, 4, 8 }
                local velocity, start, path, result = bullet3d.vmath.vector3(), nil, 0, nil
                for frame = 1, 400 do
                    velocity.x, velocity.z = speed * math.cos(heading), speed * math.sin(heading)
                    velocity.y = velocity.y - 10 / 60
                    result = mover:move(velocity / 60)
                    velocity = mover:clip_velocity(velocity)
                    start = frame == 340 and result.position or start
                    path = frame > 340 and path + length(result.translation) or 0
                end
                local progress = length(result.position - start)
                assert.is_true(path < 0.005 or progress > path / 10, "it jitters in trial " .. trial)
                assert.is_true(result.grounded or progress > 0.01, "it is suspended in trial " .. trial)
            end
        end)
    end
end)

describe("a random walk through random obstacles", function()
    it("never ends a move inside geometry or below the floor, in 100,000 moves", function()
        run_random_walk(false, 1, 100000)
    end)

    it("does the same in a planar world", function()
        run_random_walk(true, 2, 100000)
    end)

    it("is deterministic", function()
        assert.equal(run_random_walk(false, 3, 2000), run_random_walk(false, 3, 2000))
    end)
end)
