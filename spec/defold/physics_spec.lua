local fixtures = require "spec.defold.fixtures"
local support = require "spec.support"
local vector3 = require("bullet3d").vmath.vector3

local hash, run_frames = require("bullet3d.defold").hash, fixtures.run_frames
local assert_near, assert_raises = support.assert_near, support.assert_raises

describe("physics.* in the Defold host", function()
    local game, globals, physics

    local SCRIPT = [[
        function on_message(self, id, message)
            if id == hash("do") then
                action(self)
            else
                message.kind, message.to = id, go.get_id()
                log(message)
            end
        end]]

    local function start_game(settings, options)
        local script, masks = fixtures.format_script("/a.script"), { "floor", "ball", "zone" }
        local function format_ball(kind, extra)
            return fixtures.format_body { type = kind, shape = "SPHERE", group = "ball", masks = masks, extra = extra }
        end
        game, globals = fixtures.create_game({
            ["/game.project"] = settings,
            ["/a.script"] = SCRIPT,
            ["/script.go"] = script,
            ["/floor.go"] =
                fixtures.format_body { type = "STATIC", data = { 9, 0.5, 9 }, group = "floor", masks = masks },
            ["/ball.go"] = script .. format_ball("DYNAMIC"),
            ["/scriptless.go"] = format_ball("DYNAMIC"),
            ["/eventless.go"] = script .. format_ball("DYNAMIC", "event_contact: false\nevent_collision: false"),
            ["/pillar.go"] = format_ball("KINEMATIC"),
            ["/wall.go"] = script .. format_ball("STATIC"),
            ["/crate.go"] = script .. fixtures.format_body { group = "ball", masks = masks },
            ["/hero.go"] = script .. format_ball("KINEMATIC"),
            ["/zone.go"] = script
                .. fixtures.format_body { type = "TRIGGER", group = "zone", masks = { "ball", "zone" } },
        }, options)
        physics = globals.physics
        game:spawn("/floor.go", { id = "/floor", position = { 0, -0.5, 0 } })
    end

    local function spawn(kind, position, id)
        return globals.bullet3d.get_collision_object(
            game:spawn("/" .. kind .. ".go", { id = id or kind, position = position }))
    end

    -- Has a script call `action(self)` at the start_game of the next frame.
    local function call_as_script(action)
        game:spawn("/script.go", { id = "/script" })
        globals.action = action
        globals.msg.post("/script", "do")
    end

    local function get_logged(kind, receiver)
        local found = {}
        for _, message in ipairs(globals.logged) do
            local matches = message.kind == hash(kind) and (not receiver or message.to == hash(receiver))
            found[#found + 1] = matches and message or nil
        end
        return found
    end

    before_each(function() start_game() end)
    after_each(fixtures.clean_up)

    describe("messages", function()
        it("report each contact point, until the body sleeps", function()
            spawn("ball", { 1, 0.5, 0 }):set_linear_velocity { 0, -2, 0 }
            run_frames(game)
            local contact, collision = get_logged("contact_point_response"), get_logged("collision_response")
            assert.same({ 1, 1 }, { #contact, #collision })
            contact, collision = contact[1], collision[1]
            assert_near({ 1, 0, 0 }, contact.position, 1e-3)
            assert_near({ 0, 1, 0 }, contact.normal)
            assert_near(2 + 1 / 6, contact.applied_impulse, 1e-3)
            assert.same({ 1, math.huge }, { contact.mass, contact.other_mass })
            for _, message in ipairs { contact, collision } do
                assert.same({ hash("/floor"), hash("floor"), hash("floor"), hash("ball") },
                    { message.other_id, message.other_group, message.group, message.own_group })
                assert_near({ 0, -0.5, 0 }, message.other_position)
            end
            run_frames(game, 300)
            globals.logged = {}
            run_frames(game)
            assert.same({}, globals.logged)
        end)

        it("reach both sides once, with the other's velocity less their own", function()
            physics.set_gravity(vector3())
            spawn("ball", { 0, 5, 0 }, "a"):set_linear_velocity { 0, 0, 1e-3 }
            spawn("ball", { 0.999, 5, 0 }, "b")
            run_frames(game)
            for id, sign in pairs { ["/a"] = -1, ["/b"] = 1 } do
                local contacts = get_logged("contact_point_response", id)
                assert.equal(1, #contacts)
                assert_near({ sign, 0, 0 }, contacts[1].normal, 1e-3)
                assert.is_true(contacts[1].relative_velocity.z * sign > 0)
            end
        end)

        it("let a kinematic character push itself out of the floor", function()
            spawn("hero", { 0, 0.6, 0 })
            globals.go.set_position(vector3(0, 0.3, 0), "/hero")
            run_frames(game)
            local contact = get_logged("contact_point_response")[1]
            assert_near({ 0, 0.2, 0 }, contact.normal * contact.distance)
            assert_near({ 0, 0.3, 0 }, globals.go.get_position("/hero"))
        end)

        it("report to a kinematic body another that has no script, in every frame", function()
            game:spawn("/pillar.go", { id = "/pillar", position = { 0.9, 5, 0 } })
            spawn("hero", { 0, 5, 0 })
            run_frames(game, 3)
            assert.equal(3, #get_logged("contact_point_response"))
            assert_near(0.1, get_logged("contact_point_response")[3].distance)
        end)

        it("report a kinematic body to a static one, and give each message its own vectors", function()
            spawn("wall", { 0, 5, 0 })
            spawn("pillar", { 0.9, 5, 0 })
            spawn("crate", { 5, 0.5, 0 })
            run_frames(game)
            local contact = get_logged("contact_point_response", "/wall")[1]
            assert_near({ -0.1, 0, 0 }, contact.normal * contact.distance)
            assert_near({ 0.5, 5, 0 }, contact.position)
            local is_seen, contacts = {}, get_logged("contact_point_response", "/crate")
            assert.equal(4, #contacts)
            for _, message in ipairs(contacts) do
                for _, key in ipairs { "position", "normal", "relative_velocity", "other_position" } do
                    assert.is_nil(is_seen[message[key]], key)
                    is_seen[message[key]] = true
                end
            end
        end)

        it("need the switch on either side, and an impulse at the limit", function()
            spawn("eventless", { 0, 5, 0 }, "a")
            spawn("eventless", { 0.9, 5, 0 }, "b")
            spawn("eventless", { 0, 0.5, 0 }, "c")
            run_frames(game)
            assert.same({ 1, 1 }, { #get_logged("collision_response"), #get_logged("collision_response", "/c") })
            start_game("[physics]\ntype = 3D\ncontact_impulse_limit = 1\n")
            spawn("ball", { 0, 0.5, 0 })
            run_frames(game, 5)
            assert.same({}, globals.logged)
        end)

        it("report when a trigger is entered and left", function()
            spawn("zone", { 0, 5, 0 })
            spawn("scriptless", { 0, 7, 0 })
            run_frames(game, 70)
            local messages = get_logged("trigger_response")
            assert.same({ 2, true, false }, { #messages, messages[1].enter, messages[2].enter })
            assert.same({ hash("/scriptless"), hash("ball"), hash("zone") },
                { messages[1].other_id, messages[1].other_group, messages[1].own_group })
            assert.is_true(#get_logged("collision_response") > 5)
            assert.same({}, get_logged("contact_point_response"))
        end)

        it("report triggers that overlap triggers, and a visitor that is deleted", function()
            spawn("zone", { 0, 5, 0 }, "a")
            spawn("zone", { 0.5, 5, 0 }, "b")
            run_frames(game, 3)
            assert.same({ 1, 1 }, { #get_logged("trigger_response", "/a"), #get_logged("trigger_response", "/b") })
            globals.go.delete("/b")
            run_frames(game, 2)
            assert.is_false(get_logged("trigger_response", "/a")[2].enter)
        end)

        it("name objects that were created without a file", function()
            local shape = { type = "box" }
            game.world:create_object { id = "/rock#1", type = "static", position = { 0, 4, 0 }, shape = shape }
            spawn("ball", { 0, 5, 0 })
            run_frames(game)
            assert.equal(hash("/rock"), get_logged("collision_response")[1].other_id)
        end)
    end)

    describe("listeners", function()
        it("get a frame's events at once, in place of messages", function()
            local batches = {}
            spawn("ball", { 0, 0.5, 0 })
            spawn("zone", { 0, 0.6, 0 })
            call_as_script(function(self)
                self.name = "me"
                physics.set_event_listener(function(me, events) batches[#batches + 1] = { me.name, events } end)
                physics.raycast_async(vector3(5, 1, 0), vector3(5, -1, 0), { hash("floor") }, 9)
            end)
            run_frames(game)
            assert.same({ 1, "me", {} }, { #batches, batches[1][1], globals.logged })
            local by_type = {}
            for _, event in ipairs(batches[1][2]) do
                by_type[event.type] = event
            end
            local contact = by_type[hash("contact_point_event")]
            local ball = contact.a.id == hash("/ball") and contact.a or contact.b
            assert_near({ 0, 1, 0 }, ball.normal)
            assert_near({ 0, 0.5, 0 }, ball.instance_position, 1e-3)
            assert_near(1 / 6, contact.applied_impulse, 1e-3)
            assert.is_true(by_type[hash("trigger_event")].enter)
            assert.equal(9, by_type[hash("ray_cast_response")].request_id)
            assert.is_not_nil(by_type[hash("collision_event")].a.position)
            physics.set_event_listener(nil)
            run_frames(game)
            assert.same({ 1, 1 }, { #batches, #get_logged("contact_point_response") })
        end)

        it("get them one by one from set_listener", function()
            local types = {}
            spawn("scriptless", { 0, 0.5, 0 })
            physics.set_listener(function(_, kind) table.insert(types, kind) end)
            run_frames(game)
            assert.same({ hash("collision_event"), hash("contact_point_event") }, types)
        end)
    end)

    describe("rays", function()
        local from, to = vector3(0, 10, 0), vector3(0, -10, 0)

        it("hit the requested groups, and never triggers", function()
            spawn("zone", { 0, 7, 0 })
            spawn("scriptless", { 0, 4.5, 0 })
            local groups = { hash("floor"), hash("ball"), hash("zone"), hash("unknown") }
            local hit = physics.raycast(from, to, groups)
            assert.same({ hash("/scriptless"), hash("ball") }, { hit.id, hit.group })
            assert_near({ 0.25, 5, 1 }, { hit.fraction, hit.position.y, hit.normal.y })
            assert.equal(1, #physics.raycast(from, to, groups, {}))
            assert_near(0.5, physics.raycast(from, to, groups, { all = true })[2].fraction)
            assert.equal(hash("/floor"), physics.raycast(from, to, { hash("floor") }).id)
            assert.is_nil(physics.raycast(from, to, {}, { all = true }))
            assert.is_nil(physics.raycast(from, from, groups))
        end)

        it("return asynchronous results by message", function()
            call_as_script(function()
                physics.raycast_async(from, to, { hash("floor") }, 3)
                physics.raycast_async(from, to, { hash("ball") })
            end)
            run_frames(game)
            local response = get_logged("ray_cast_response")[1]
            assert_near({ 3, 0.5 }, { response.request_id, response.fraction })
            assert.equal(0, get_logged("ray_cast_missed")[1].request_id)
            assert_raises("between 0 and 255", physics.raycast_async, from, to, {}, 256)
        end)

        it("find a kinematic body where its game object was put", function()
            local found
            spawn("hero", { 0, 5, 0 })
            globals.go.set_position(vector3(0, 5.5, 0), "/hero")
            globals.bullet3d.world.cast_ray_async(game.world, from, to - from, function(_, hits) found = hits[1] end)
            run_frames(game)
            assert_near({ 0, 6, 0 }, found.point)
        end)

        it("give bullet3d's callbacks the script, log their errors, and drop those of deleted scripts", function()
            local errors, seen = {}, {}
            start_game(nil, { on_error = function(message) table.insert(errors, message) end })
            local function cast(callback)
                globals.bullet3d.world.cast_ray_async(game.world, from, to - from, callback)
            end
            local function record_hit(self, hits)
                table.insert(seen, { self.name, #hits, globals.go.get_id() })
                globals.go.delete()
                cast(record_hit)
            end
            call_as_script(function(self)
                self.name = "me"
                cast(function() error("oops") end)
                cast(record_hit)
            end)
            run_frames(game, 3)
            assert.same({ { "me", 1, hash("/script") } }, seen)
            assert.equal(1, #errors)
        end)
    end)

    it("changes groups and masks", function()
        local ball = spawn("scriptless", { 0, 0.5, 0 })
        run_frames(game, 300)
        assert.is_true(physics.get_maskbit("/scriptless#body", "floor"))
        physics.set_maskbit("/scriptless#body", hash("floor"), false)
        physics.set_group("/scriptless#body", "zone")
        assert.is_false(physics.get_maskbit("/scriptless#body", "floor"))
        assert.equal(hash("zone"), physics.get_group("/scriptless#body"))
        assert.same({ 4, 6 }, { ball:get_collision_filter_group(), ball:get_collision_filter_mask() })
        run_frames(game, 60)
        assert.is_true(ball:get_position().y < -4)
        assert_raises("'lava' is not registered", physics.set_group, "/scriptless#body", "lava")
    end)

    it("keeps 64 groups distinct", function()
        local masks = {}
        for i = 1, 63 do
            masks[i] = "group" .. i
        end
        game, globals = fixtures.create_game {
            ["/a.go"] = fixtures.format_body { masks = masks }, ["/b.go"] = fixtures.format_body { group = "extra" },
        }
        game:spawn("/a.go", { id = "/a" })
        physics = globals.physics
        physics.set_maskbit("/a#body", "group2", false)
        physics.set_group("/a#body", "group63")
        assert.same({ true, false, true }, { physics.get_maskbit("/a#body", "group1"),
            physics.get_maskbit("/a#body", "group2"), physics.get_maskbit("/a#body", "group63") })
        assert_raises("more than 64 collision groups", game.spawn, game, "/b.go")
        assert.is_not_nil(physics.raycast(vector3(0, 2, 0), vector3(), { "group1", "group63" }))
        assert.is_nil(physics.raycast(vector3(0, 2, 0), vector3(), { "group1", "group62" }))
    end)

    it("reads and writes shapes in script units at any scale", function()
        start_game("[physics]\ntype = 3D\nscale = 0.1\n")
        local ball = spawn("scriptless")
        assert.same({ type = physics.SHAPE_TYPE_SPHERE, diameter = 1 }, physics.get_shape("/scriptless#body", "main"))
        physics.set_shape("/scriptless#body", hash("main"), { type = physics.SHAPE_TYPE_SPHERE, diameter = 4 })
        assert_near({ 2, 2, 2 }, ball:compute_aabb().upper)
        assert_raises("has no shape 'other'", physics.get_shape, "/scriptless#body", "other")
    end)

    it("wakes bodies, changes mass, and rejects the 2D functions", function()
        local ball = spawn("scriptless", { 0, 0.5, 0 })
        run_frames(game, 300)
        assert.is_false(ball:is_active())
        physics.wakeup("/scriptless#body")
        assert.is_true(ball:is_active())
        physics.update_mass("/scriptless#body", 4)
        assert_near(4, ball:get_mass())
        assert_raises("physics.create_joint is for 2D", physics.create_joint)
        assert_raises("no collisionobject component at 'main:/scriptless#x'", physics.wakeup, "/scriptless#x")
    end)
end)
