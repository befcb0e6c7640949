-- The argument checks of bullet3d.love, which need no LÖVE. spec/love tests the rendering.
local bullet3d = require "bullet3d"
local bullet3d_love = require "bullet3d.love"
local assert_raises = require("spec.support").assert_raises

describe("bullet3d.love", function()
    it("validates the arguments of draw", function()
        local world, draw = bullet3d.world.create(), bullet3d_love.draw
        local camera = { position = { 0, 0, 5 }, target = bullet3d.vmath.vector3() }
        assert_raises({ "bullet3d.love.draw", "a live world" }, draw, nil, camera)
        assert_raises({ "camera.position", "got nil" }, draw, world)
        assert_raises({ "camera.target", "finite" }, draw, world, { position = { 0, 0, 5 }, target = { 0 / 0, 0, 0 } })
        assert_raises("must differ", draw, world, { position = { 1, 2, 3 }, target = { 1, 2, 3 } })
        assert_raises({ "camera.fov", "radians" }, draw, world, {
            position = { 0, 0, 5 }, target = { 0, 0, 0 }, fov = 60,
        })
        assert_raises({ "unknown field 'contact'", "contacts" }, draw, world, camera, { contact = true })
        assert_raises("runs only in LÖVE", draw, world, camera)
    end)

    it("validates the argument of create_mesh", function()
        assert_raises("a live geometry", bullet3d_love.create_mesh, { type = "box" })
        assert_raises("no triangles", bullet3d_love.create_mesh, bullet3d.geometry.create { type = "plane" })
    end)
end)
