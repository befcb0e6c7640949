local fixtures = require "spec.defold.fixtures"
local support = require "spec.support"
local vmath = require("bullet3d").vmath

local hash, run_frames = require("bullet3d.defold").hash, fixtures.run_frames
local assert_near, assert_raises = support.assert_near, support.assert_raises
local vector3 = vmath.vector3

for _, scale in ipairs { 1, 0.1 } do
    describe("game objects and bodies at scale " .. scale, function()
        local game, globals, go

        local function start_game(settings)
            game, globals = fixtures.create_game({
                ["/game.project"] = settings,
                ["/empty.go"] = "",
                ["/dynamic.go"] = fixtures.format_body { friction = 1 },
                ["/static.go"] = fixtures.format_body { type = "STATIC" },
                ["/kinematic.go"] = fixtures.format_body { type = "KINEMATIC", data = { 4, 0.5, 4 }, friction = 1 },
                ["/trigger.go"] = fixtures.format_body { type = "TRIGGER" },
                ["/pair.go"] = fixtures.format_body() .. fixtures.format_body { id = "sensor", type = "TRIGGER" },
            }, { scale = scale })
            go = globals.go
        end

        local function spawn(kind, position)
            return globals.bullet3d.get_collision_object(
                game:spawn("/" .. kind .. ".go", { id = kind, position = position }))
        end

        before_each(function() start_game() end)
        after_each(fixtures.clean_up)

        it("follows a falling body", function()
            local body = spawn("dynamic", { 1, 0, 0 })
            run_frames(game, 60)
            assert_near({ 1, -10 * 61 / 120, 0 }, go.get_position("/dynamic"), 1e-4)
            assert_near({ 0, -10, 0 }, go.get("/dynamic#body", "linear_velocity"), 1e-4)
            assert.equal(hash("/dynamic"), globals.bullet3d.get_gameobject_id(body))
        end)

        it("simulates all of a long frame, or as much as game.project allows", function()
            local body = spawn("dynamic")
            game:update(0.5)
            assert_near(-5, body:get_linear_velocity().y, 1e-4)
            start_game("[physics]\ntype = 3D\nmax_fixed_timesteps = 3\n")
            body = spawn("dynamic")
            game:update(0.5)
            assert_near(-0.5, body:get_linear_velocity().y)
        end)

        -- Bullet applies a force in every substep of a frame, and clears it even if the frame has none.
        for _, rate in ipairs { 20, 60, 144, 240 } do
            it(("gives a force applied in each frame the same effect at %d Hz"):format(rate), function()
                local body = spawn("dynamic")
                for _ = 1, rate do
                    body:apply_central_force(vector3(3, 0, 0))
                    game:update(1 / rate)
                end
                assert_near({ 3, -10, 0 }, body:get_linear_velocity(), 1e-4)
            end)
        end

        it("applies a force for whole substeps: all of its frame's, or none", function()
            local body = spawn("dynamic")
            for _, case in ipairs { { dt = 0.5, speed = 0 }, { dt = 0.5, speed = 1 }, { dt = 2.5, speed = 3 } } do
                body:apply_central_force(vector3(60, 0, 0))
                game:update(case.dt / 60)
                assert_near(case.speed, body:get_linear_velocity().x)
            end
        end)

        it("keeps a force until the next fixed update under use_fixed_timestep", function()
            start_game("[physics]\ntype = 3D\nuse_fixed_timestep = 1\n")
            local body = spawn("dynamic")
            body:apply_central_force(vector3(60, 0, 0))
            game:update(0.5 / 60)
            game:update(2.5 / 60)
            assert_near(1, body:get_linear_velocity().x)
        end)

        it("keeps the remaining children of a parent when some are deleted", function()
            game:spawn("/empty.go", { id = "/parent" })
            for i = 1, 6 do
                go.set_parent(game:spawn("/empty.go", { id = "/child" .. i }), "/parent")
            end
            run_frames(game)
            go.delete { "/child1", "/child4", "/child6" }
            run_frames(game)
            go.set_position(vector3(0, 5, 0), "/parent")
            for _, id in ipairs { "/child2", "/child3", "/child5" } do
                assert_near({ 0, 5, 0 }, go.get_world_position(id))
            end
        end)

        it("steps once for each fixed tick", function()
            start_game("[physics]\ntype = 3D\nuse_fixed_timestep = 1\n[engine]\nfixed_update_frequency = 10\n")
            spawn("dynamic")
            run_frames(game, 5)
            assert_near(0, go.get_position("/dynamic").y)
            run_frames(game, 1)
            assert_near(-0.1, go.get_position("/dynamic").y)
        end)

        it("moves every body but a static one with its game object", function()
            for kind, x in pairs { dynamic = 3, kinematic = 3, trigger = 3, static = 0 } do
                local body = spawn(kind)
                go.set_position(vector3(3, 0, 0), "/" .. kind)
                assert_near({ x, 0, 0 }, body:get_position(), nil, kind)
                assert_near({ 3, 0, 0 }, go.get_position("/" .. kind))
                body:set_world_transform(vector3(0, 4, 0), vmath.quat_rotation_x(1))
                assert_near({ 0, 4, 0 }, go.get_position("/" .. kind))
                assert_near(vmath.quat_rotation_x(1), go.get_rotation("/" .. kind))
            end
        end)

        it("does not move dynamic bodies without allow_dynamic_transforms", function()
            start_game("[physics]\ntype = 3D\nallow_dynamic_transforms = 0\ngravity_y = 0\n")
            local body = spawn("dynamic")
            go.set_position(vector3(3, 0, 0), "/dynamic")
            run_frames(game)
            assert_near({ 0, 0, 0 }, body:get_position())
        end)

        it("scales shapes by the smallest component, and keeps the mass", function()
            local body = spawn("dynamic")
            go.set_scale(vector3(3, 2, 4), "/dynamic")
            assert_near({ 2, 2, 2 }, body:get_shape(1):get_shape().dimensions)
            assert_near(1, go.get("/dynamic#body", "mass"))
            assert_raises("read-only", go.set, "/dynamic#body", "mass", 2)
            assert_raises("must be finite", go.set_position, vector3(0 / 0), "/dynamic")
        end)

        it("moves a body's sibling bodies and children, with no script reading them", function()
            spawn("pair")
            local child = spawn("trigger", { 2, 0, 0 })
            go.set_parent("/trigger", "/pair")
            run_frames(game, 30)
            local y = game.world:get_object("/pair#body"):get_position().y
            assert_near({ 0, y, 0 }, game.world:get_object("/pair#sensor"):get_position())
            assert_near({ 2, y, 0 }, child:get_position())
            assert_near({ 2, 0, 0 }, go.get_position("/trigger"))
        end)

        it("converts between world space and the space of a parent", function()
            local rotation, fall_distance = vmath.quat_rotation_z(math.pi / 2), 10 * 61 / 120
            game:spawn("/empty.go", { id = "/up", position = { 5, 0, 0 }, rotation = rotation })
            local body = spawn("dynamic")
            go.set_parent("/dynamic", "/up", true)
            run_frames(game, 60)
            assert_near({ -fall_distance, 5, 0 }, go.get_position("/dynamic"), 1e-4)
            assert_near({ -fall_distance, 5, 0 }, go.world_to_local_position(body:get_position(), "/up"), 1e-4)
            go.set_position(vector3(6, 0, 0), "/up")
            assert_near({ 1, -fall_distance, 0 }, body:get_position(), 1e-4)
            assert_near({ 1, -fall_distance, 0, 1 }, go.get_world_transform("/dynamic").c3, 1e-4)
            go.set_parent("/up", "/dynamic")
            assert_raises("its own ancestor", run_frames, game)
        end)

        for _, rate in ipairs { 30, 60, 144 } do
            it(("carries a rider on a platform that go.set_position moves at %d Hz"):format(rate), function()
                local platform, rider = spawn("kinematic", { 0, -0.5, 0 }), spawn("dynamic", { 0, 0.5, 0 })
                for frame = 1, 2 * rate do
                    go.set_position(vector3(frame / rate, -0.5, 0), "/kinematic")
                    game:update(1 / rate)
                end
                assert_near({ 2, -0.5, 0 }, platform:get_position())
                assert_near({ 0, 0, 0 }, platform:get_linear_velocity())
                assert_near({ 1.95, 0.5, 0 }, rider:get_position(), 0.06)
            end)
        end

        it("carries a rider on a platform that go.animate rotates", function()
            spawn("kinematic", { 0, -0.5, 0 })
            local rider = spawn("dynamic", { 2, 0.5, 0 })
            go.animate("/kinematic", "euler.y", go.PLAYBACK_ONCE_FORWARD, 90, go.EASING_LINEAR, 3)
            run_frames(game, 240)
            assert_near({ 0, 0.5, -2 }, rider:get_position(), 0.05)
        end)

        it("accepts a game object scale of zero", function()
            spawn("dynamic")
            go.animate("/dynamic", "scale", go.PLAYBACK_ONCE_FORWARD, 0, go.EASING_INBACK, 0.1)
            run_frames(game, 10)
            assert.equal(vector3(0), go.get_scale("/dynamic"))
        end)

        it("gives no velocity to a body under which a kinematic body is teleported", function()
            spawn("kinematic", { 100, -0.5, 0 })
            local rider = spawn("dynamic", { 0, 0.5, 0 })
            go.set_position(vector3(0, -0.5, 0), "/kinematic")
            run_frames(game, 10)
            assert_near({ 0, 0.5, 0 }, rider:get_position(), 0.01)
        end)

        it("disables and enables by message", function()
            local body = spawn("dynamic")
            run_frames(game, 10)
            globals.msg.post("/dynamic", "disable")
            run_frames(game, 10)
            assert.equal(0, game.world:get_collision_object_count())
            assert_near({ 0, 0, 0 }, body:get_linear_velocity())
            go.set_position(vector3(0, 7, 0), "/dynamic")
            globals.msg.post("/dynamic#body", "enable")
            globals.msg.post("/dynamic#body", "apply_force", { force = vector3(0, 70, 0), position = vector3(0, 7, 0) })
            run_frames(game)
            assert_near({ 0, 1, 0 }, body:get_linear_velocity())
            assert_near(7 + 1 / 60, go.get_position("/dynamic").y)
        end)

        it("deletes at the end of the frame, with children only if recursive", function()
            local parent, child = spawn("static", { 1, 0, 0 }), spawn("trigger", { 1, 0, 0 })
            local grandchild = spawn("kinematic", { 1, 0, 0 })
            go.set_parent("/trigger", "/static")
            go.set_parent("/kinematic", "/trigger")
            run_frames(game)
            go.delete("/static")
            assert.is_true(parent:is_valid() and go.exists("/static"))
            run_frames(game)
            assert.is_false(parent:is_valid() or go.exists("/static"))
            assert_near({ 2, 0, 0 }, go.get_position("/trigger"))
            go.delete({ hash("/trigger") }, true)
            run_frames(game)
            assert.is_false(child:is_valid() or grandchild:is_valid())
            assert_raises("no game object at 'main:/trigger'", go.get_position, "/trigger")
        end)

        it("finds bodies by URL", function()
            local bullet3d = globals.bullet3d
            local body = spawn("pair")
            assert.equal(body, bullet3d.get_rigid_body(globals.msg.url("/pair#body")))
            assert.is_true(bullet3d.get_collision_object("/pair#sensor"):is_ghost_object())
            assert.is_nil(bullet3d.get_rigid_body("/pair#sensor"))
            assert.is_nil(bullet3d.get_collision_object("/pair#absent"))
        end)

        it("tolerates a body that was destroyed through bullet3d", function()
            spawn("pair"):destroy()
            globals.physics.set_event_listener(function() end)
            go.set_position(vector3(1), "/pair")
            run_frames(game)
            go.delete("/pair")
            run_frames(game)
            assert.equal(0, game.world:get_collision_object_count())
        end)
    end)
end
