local fixtures = require "spec.defold.fixtures"
local support = require "spec.support"
local vmath = require("bullet3d").vmath

local hash, run_frames, vector3 = require("bullet3d.defold").hash, fixtures.run_frames, vmath.vector3
local assert_near, assert_raises = support.assert_near, support.assert_raises

describe("a 2D project in the Defold host", function()
    local game, globals, go, physics

    local function start_game(gravity)
        game, globals = fixtures.create_game {
            ["/game.project"] = ("[physics]\nscale = 0.02\ngravity_y = %d\ngravity_z = 9\n"):format(gravity or -500),
            ["/a.script"] = "function on_message(self, id, message) message.id = id log(message) end",
            ["/ground.go"] = fixtures.format_body { type = "STATIC", data = { 200, 10, 1 } },
            ["/circle.go"] = fixtures.format_script("/a.script")
                .. fixtures.format_body { shape = "SPHERE", data = { 16 }, mass = 2 },
            ["/box.go"] = fixtures.format_body { data = { 10, 5, 99 }, offset = "x: 30 y: 4 z: 7\n" },
            ["/triangle.go"] = fixtures.format_body { shape = "HULL", data = { 0, 0, 5, 30, 0, 6, 0, 60, 7 } },
            ["/capsule.go"] = fixtures.format_body { shape = "CAPSULE", data = { 1, 2 } },
        }
        go, physics = globals.go, globals.physics
    end

    local function spawn(kind, options)
        options = options or {}
        options.id = kind
        return globals.bullet3d.get_rigid_body(game:spawn("/" .. kind .. ".go", options))
    end

    before_each(function() start_game() end)
    after_each(fixtures.clean_up)

    it("collides shapes at any z, and keeps the z of each game object", function()
        spawn("ground", { position = { 0, 0, -50 } })
        spawn("circle", { position = { 3, 60, 0.5 } })
        run_frames(game, 60)
        assert.is_true(game.world:is_planar())
        assert_near({ 3, 26, 0.5 }, go.get_position("/circle"), 0.3)
        assert.equal(0.5, go.get_position("/circle").z)
        local contact = globals.logged[#globals.logged]
        assert.same({ hash("contact_point_response"), 2, 0 }, { contact.id, contact.mass, contact.other_mass })
        assert_near({ 0, 1, 0 }, contact.normal)
        assert_near({ 0, 0, -50 }, contact.other_position)
    end)

    it("drops the z of rays and of gravity", function()
        spawn("ground", { position = { 0, 0, -50 } })
        local hit = physics.raycast(vector3(100, 50, 7), vector3(100, -50, -90), { hash("all") })
        assert_near({ 100, 10, 0 }, hit.position)
        assert_near(0.4, hit.fraction)
        assert.is_nil(physics.raycast(vector3(0, 0, 100), vector3(0, 0, -100), { hash("all") }))
        assert_near({ 0, -500, 0 }, physics.get_gravity())
    end)

    it("puts the centre of mass at the centroid, and scales by the smaller of x and y", function()
        assert_near({ 10, 20, 0 }, spawn("triangle"):get_center_of_mass_position())
        local box = spawn("box", { scale = { 3, 2, 0.1 }, rotation = vmath.quat_rotation_z(math.pi / 2) })
        assert_near({ -8, 60, 0 }, box:get_center_of_mass_position(), 1e-4)
        assert_near({ 2, 80 }, { box:compute_aabb().upper.x, box:compute_aabb().upper.y }, 1e-4)
    end)

    it("rotates bodies about Z only", function()
        local box = spawn("box")
        go.set_rotation(vmath.quat_rotation_z(1) * vmath.quat_rotation_x(0.5), "/box")
        assert_near(vmath.quat_rotation_z(1), box:get_rotation())
    end)

    for _, damping in ipairs { 0.5, 8, 300 } do
        it(("divides the velocity by 1 + dt * %g in each step"):format(damping), function()
            start_game(0)
            spawn("circle")
            go.set("/circle#body", "linear_damping", damping)
            go.set("/circle#body", "angular_damping", damping / 2)
            go.set("/circle#body", "linear_velocity", vector3(1000, 0, 0))
            go.set("/circle#body", "angular_velocity", vector3(0, 0, 10))
            game:update(2 / 60)
            assert.equal(damping, go.get("/circle#body", "linear_damping"))
            assert_near(1000 / (1 + damping / 60) ^ 2, go.get("/circle#body", "linear_velocity").x, 1e-3)
            assert_near(10 / (1 + damping / 120) ^ 2, go.get("/circle#body", "angular_velocity").z)
        end)
    end

    for _, rate in ipairs { 24, 60, 144 } do
        it(("delivers force * dt for an apply_force message at %d Hz"):format(rate), function()
            start_game(0)
            local circle = spawn("circle")
            globals.msg.post("/circle#body", "apply_force", { force = vector3(720, 0, 0), position = vector3() })
            for _ = 1, 4 do
                game:update(1 / rate)
            end
            assert_near({ 720 / rate / 2, 0, 0 }, circle:get_linear_velocity())
        end)
    end

    it("mirrors shapes with set_hflip and set_vflip", function()
        local box, triangle = spawn("box", { scale = 2 }), spawn("triangle")
        for _, address in ipairs { "/box#body", "/triangle#body" } do
            physics.set_hflip(address, true)
            physics.set_hflip(address, true)
        end
        assert_near({ -60, 8, 0 }, box:get_center_of_mass_position())
        assert_near({ -10, 20, 0 }, triangle:get_center_of_mass_position())
        physics.set_vflip("/triangle#body", true)
        physics.set_hflip("/triangle#body", false)
        assert_near({ 10, -20, 0 }, triangle:get_center_of_mass_position())
    end)

    it("reads and writes shapes under their 3D names", function()
        local circle, box = spawn("circle"), spawn("box")
        assert.same({ type = physics.SHAPE_TYPE_SPHERE, diameter = 32 }, physics.get_shape("/circle#body", "main"))
        physics.set_shape("/circle#body", "main", { type = physics.SHAPE_TYPE_SPHERE, diameter = 8 })
        assert_near(4, circle:compute_aabb().upper.x)
        local definition = physics.get_shape("/box#body", "main")
        assert.same({ physics.SHAPE_TYPE_BOX, 20 }, { definition.type, definition.dimensions.x })
        physics.set_shape("/box#body", "main", { type = definition.type, dimensions = vector3(2, 6, 0) })
        assert_near({ 31, 7 }, { box:compute_aabb().upper.x, box:compute_aabb().upper.y })
        assert_raises("the shape's current type", physics.set_shape, "/circle#body", "main", definition)
    end)

    it("names what it does not support", function()
        assert_raises({ "/capsule.go:", "2D physics has no capsule", "physics.type = 3D" }, spawn, "capsule")
        assert_raises({ "b2d.get_body", "Box2D API" }, globals.b2d.get_body, "#body")
        assert_raises({ "b2d.body.apply_torque", "Box2D API" }, globals.b2d.body.apply_torque)
        assert_raises({ "tilemap.get_tile", "does not support tilemaps" }, globals.tilemap.get_tile)
    end)
end)
