-- Seeded property tests of levels that are built from many adjacent shapes.
local bullet3d = require "bullet3d"
local support = require "spec.support"
local levels = require "spec.support.levels"
local scenes = require "spec.support.scenes"
local vmath, assert_near = bullet3d.vmath, support.assert_near

describe("a tiled floor", function()
    local function simulate_on(entries, is_compound, planar, fields, step_count)
        local world = support.close_after_test(bullet3d.world.create { planar = planar })
        levels.create_objects(world, entries, is_compound, { friction = fields.friction })
        local body = world:create_object(fields)
        support.step_world(world, step_count)
        return body
    end

    -- Moves `body` over tiles of `kinds` and over one box, and compares the results.
    local function compare_floors(random, body, kinds, planar, speed, bounces)
        local size, step_count = random:number(0.5, 1.5), speed > 10 and 12 or bounces and 25 or 45
        local yaw = random:pick { 0, math.pi / 2, random:number(-3, 3) }
        local fields = {
            shapes = { body.shape }, friction = random:pick { 0, 0.1, 0.3 }, restitution = bounces and 0.5 or 0,
            position = {
                random:number(-0.5, 0.5), body.height + (bounces and random:number(0.1, 0.5) or 0),
                planar and 0 or random:number(-0.5, 0.5),
            },
            rotation = not planar and vmath.quat_rotation_y(yaw) or nil,
            linear_velocity = { speed, bounces and -random:number(0, speed) or 0, 0 },
        }
        local row_count = planar and 0 or math.ceil(2.5 / size)
        local columns = { -3, math.ceil((speed * step_count / 60 + 2) / size) }
        local tiles = levels.make_tiles(random, kinds, size, columns, { -row_count, row_count })
        local actual = simulate_on(tiles, random:chance(0.5), planar, fields, step_count)
        local box = levels.TILES[planar and "rectangle" or "box"](0, 0, 100)
        local expected = simulate_on({ box }, false, planar, fields, step_count)
        local label = ("%s at %g m/s"):format(table.concat(kinds, ", "), speed)
        assert_near(expected:get_position(), actual:get_position(), 0.02, label)
        assert_near(expected:get_linear_velocity(), actual:get_linear_velocity(), 0.05 + 0.01 * speed, label)
    end

    for _, planar in ipairs { false, true } do
        local tilings = planar and { { "rectangle" }, { "segment", "rectangle" } }
            or { { "box" }, { "box", "hull", "mesh", "heightfield" } }
        for index, body in ipairs(planar and levels.PLANAR_BODIES or levels.BODIES) do
            for _, bounces in ipairs { false, true } do
                local title = "acts as one box on a %s%s that %s"
                it(title:format(planar and "planar " or "", body.name, bounces and "bounces" or "slides"), function()
                    local random = support.random(index)
                    for _, kinds in ipairs(tilings) do
                        for _, speed in ipairs { 0.5, 3, 8, 40 } do
                            compare_floors(random, body, kinds, planar, speed, bounces)
                        end
                    end
                end)
            end
        end
    end

    it("lets a box start from rest at an edge between tiles", function()
        local world = bullet3d.world.create()
        levels.create_objects(world, levels.make_tiles(support.random(1), { "box" }, 1, { 0, 4 }, { 0, 0 }), false, {})
        local box = scenes.create_box(world, { friction = 0 })
        support.step_world(world, 30)
        box:set_gravity { 2, -10, 0 }
        support.simulate(world, 1)
        assert_near({ 2, 0, 0 }, box:get_linear_velocity(), 0.01)
    end)

    it("acts as one box as a dynamic compound", function()
        local world = bullet3d.world.create()
        scenes.create_floor(world, { position = { 0, -1, 0 } })
        local tiles = levels.make_tiles(support.random(1), { "box" }, 1, { -1, 8 }, { -1, 1 })
        levels.create_objects(world, tiles, true, { type = "dynamic", mass = 1000 })
        local box = scenes.create_box(world, { friction = 0, linear_velocity = { 5, 0, 0 } })
        support.simulate(world, 1)
        assert_near({ 5, 0.5, 0 }, box:get_position(), 0.02)
    end)

    it("continues into a ramp whose foot is flush with it", function()
        local slope, speed = 0.15, 3
        local world = bullet3d.world.create()
        local vertices = {}
        for _, z in ipairs { -9, 9 } do
            for _, corner in ipairs { { 0, 0 }, { 0, -1 }, { 20, 20 * slope }, { 20, -1 } } do
                vertices[#vertices + 1] = { corner[1], corner[2], z }
            end
        end
        scenes.create_floor(world, { position = { -100, -0.5, 0 } })
        world:create_object { type = "static", shape = { type = "hull", vertices = vertices } }
        local box =
            scenes.create_box(world, { position = { -1, 0.5, 0 }, friction = 0, linear_velocity = { speed, 0, 0 } })
        local max_height = 0
        support.simulate(world, 3, function() max_height = math.max(max_height, box:get_position().y - 0.5) end)
        -- It rises by v^2 / 2g, less the little that the impact with the slope takes.
        assert_near(speed ^ 2 / 20, max_height, 0.04)
    end)

    it("still blocks a body at a step or a wall", function()
        for _, case in ipairs { { levels.BODIES[2], 0.01 }, { levels.BODIES[5], 0.01 }, { levels.BODIES[5], 2 } } do
            for _, speed in ipairs { 1, 30 } do
                local world = bullet3d.world.create()
                scenes.create_floor(world)
                local step = { type = "box", dimensions = { 10, 2, 10 } }
                world:create_object { type = "static", position = { 6, case[2] - 1, 0 }, shape = step }
                local body = world:create_object {
                    shape = case[1].shape, position = { 0, case[1].height, 0 }, friction = 0,
                    linear_velocity = { speed, 0, 0 },
                }
                body:set_angular_factor { 0, 0, 0 }
                support.simulate(world, 1)
                assert(body:get_position().x < 1, ("%s at %g m/s"):format(case[1].name, speed))
            end
        end
    end)
end)

describe("a near miss", function()
    local SHAPES = {
        sphere = { type = "sphere", radius = 0.05 }, box = { type = "box", dimensions = { 0.1, 0.1, 0.1 } },
        capsule = { type = "capsule", radius = 0.05, height = 0.2 },
        cylinder = { type = "cylinder", radius = 0.05, height = 0.2 },
    }
    for name, shape in pairs(SHAPES) do
        it("does not deflect a " .. name, function()
            local random = support.random(2)
            for _, obstacle in ipairs { SHAPES.sphere, SHAPES.box, SHAPES.capsule, SHAPES.cylinder } do
                for trial = 1, 16 do
                    local world, speed = scenes.create_zero_gravity_world(), random:pick { 0.7, 2, 6, 40 }
                    world:create_object { type = trial % 2 == 0 and "static" or "dynamic", shape = obstacle }
                    local body = world:create_object {
                        shape = shape, restitution = random:pick { 0, 0.9 }, linear_velocity = { speed, 0, 0 },
                        position = { -0.2 - random:number(0, speed / 60), 0, 0.1 + random:number(0.0005, 0.01) },
                    }
                    support.simulate(world, 0.5)
                    assert_near({ speed, 0, 0 }, body:get_linear_velocity(), 1e-3)
                end
            end
        end)
    end
end)

describe("a closed room", function()
    local HALF_SIZE, SPEEDS = 3, { 5, 30, 200, 2000 }

    local function create_bodies(world, random)
        local bodies = {}
        for index = 0, 11 do
            local speed = random:pick(SPEEDS)
            bodies[index + 1] = world:create_object {
                shapes = levels.PROJECTILES[index % #levels.PROJECTILES + 1].shapes, rotation = random:rotation(),
                position = { (index % 3 - 1) * 1.7, math.floor(index / 3) % 2 * 2.5 - 1, index < 6 and -1.2 or 1.2 },
                restitution = random:pick { 0, 0.5, 1 }, friction = random:pick { 0, 0.5 },
                linear_velocity = random:vector(-speed, speed), angular_velocity = random:vector(-speed / 4, speed / 4),
            }
        end
        return bodies
    end

    it("keeps every body inside at any speed", function()
        for seed = 1, 10 do
            local world, random = support.close_after_test(bullet3d.world.create()), support.random(seed)
            levels.create_room(world, random, HALF_SIZE)
            local bodies = create_bodies(world, random)
            support.step_world(world, 45, function()
                for index, body in ipairs(bodies) do
                    local position = body:get_center_of_mass_position()
                    if math.max(math.abs(position.x), math.abs(position.y), math.abs(position.z)) > HALF_SIZE then
                        error(("seed %d: body %d is at %s"):format(seed, index, tostring(position)))
                    end
                end
            end)
        end
    end)

    it("gives results that depend neither on distant bodies nor on the worker count", function()
        local function get_positions(distant_count, worker_count)
            local world = support.close_after_test(bullet3d.world.create { worker_count = worker_count })
            local random = support.random(4)
            for index = 1, distant_count do
                scenes.create_box(world, { position = { 100 + 3 * index, 0, 0 }, linear_velocity = { 0, 50, 0 } })
            end
            levels.create_room(world, random, HALF_SIZE)
            local bodies, positions = create_bodies(world, random), {}
            support.step_world(world, 20)
            for index, body in ipairs(bodies) do positions[index] = tostring(body:get_position()) end
            return positions
        end
        assert.same(get_positions(0, 1), get_positions(50, 1))
        assert.same(get_positions(0, 1), get_positions(50, 3))
    end)

    it("keeps a mover inside at any speed, among fast bodies", function()
        for seed = 1, 6 do
            local world, random = support.close_after_test(bullet3d.world.create()), support.random(seed)
            levels.create_room(world, random, HALF_SIZE)
            create_bodies(world, random)
            local mover = world:create_mover { position = { 0, -HALF_SIZE, 0 } }
            support.step_world(world, 40, function()
                local distance = random:pick(SPEEDS) / 60
                mover:move(random:vector(-distance, distance))
                local feet = mover:get_position()
                local center = { feet.x, feet.y + 0.9, feet.z }
                assert_near({ 0, 0, 0 }, center, HALF_SIZE - 0.29, "seed " .. seed)
            end)
        end
    end)
end)
