local bullet3d = require "bullet3d"
local assert_raises = require("spec.support").assert_raises

describe("an error message suggests the fix for", function()
    local world, box

    before_each(function()
        world = bullet3d.world.create()
        box = world:create_object { shape = { type = "box" } }
    end)

    after_each(function() world:destroy() end)

    it("a dot for a colon, and a colon for a dot", function()
        assert_raises("use a colon", world.step, 1 / 60)
        assert_raises("use a colon", box.get_position)
        assert_raises("with a dot", bullet3d.world.create, bullet3d.world)
        assert_raises("with a dot", bullet3d.world.step, bullet3d.world, 1 / 60)
        assert_raises("with a dot", bullet3d.geometry.create, bullet3d.geometry, { type = "box" })
    end)

    it("assigning to a handle", function()
        assert_raises("call a setter", function() box.position = { 1, 2, 3 } end)
        assert_raises("call a setter", function() world.gravity = { 0, 0, 0 } end)
    end)

    it("unknown names", function()
        assert_raises({ "sphere", "cylinder" }, world.create_object, world, { shape = { type = "ball" } })
        assert_raises("did you mean 'type'", world.create_object, world, { shape = { type = "box" }, static = true })
        assert_raises("did you mean 'dimensions'", world.create_object, world, { shape = { type = "box", width = 2 } })
        assert_raises("did you mean 'total_height'", world.create_mover, world, { height = 2 })
    end)

    it("missing arguments", function()
        assert_raises("apply_central_force", box.apply_force, box, { 0, 1, 0 })
        assert_raises("apply_central_impulse", box.apply_impulse, box, { 0, 1, 0 })
        assert_raises("euler_to_quat", box.set_rotation, box, { 0, 45, 0 })
        assert_raises("nil for the world", bullet3d.constraint.create_point_to_point, box, { pivot_a = { 0, 0, 0 } })
    end)

    it("a module that was not required", function()
        assert.are.equal(require "bullet3d.draw", bullet3d.draw)
        assert.are.equal(require "bullet3d.defold", bullet3d.defold)
        assert.is_nil(bullet3d.drawing)
    end)
end)
