local bullet3d = require "bullet3d"
local assert_near = require("spec.support").assert_near

describe("a mover's interpolated transform", function()
    local world, mover
    before_each(function()
        world = bullet3d.world.create()
        mover = world:create_mover()
    end)

    local function get_interpolated_position()
        return (mover:get_object():get_interpolated_transform())
    end

    it("is between the last two substeps for moves in the substep callback", function()
        world:set_substep_callback(function()
            mover:move { 1, 0, 0 }
            mover:move { 0, 0, 2 }
        end)
        world:step(2.25 / 60)
        assert_near({ 1.25, 0, 2.5 }, get_interpolated_position())
    end)

    it("is its position after a move between steps, or a teleport", function()
        mover:move { 1, 0, 0 }
        world:step(1.25 / 60)
        assert_near({ 1, 0, 0 }, get_interpolated_position())
        world:set_substep_callback(function() mover:set_position { 5, 0, 0 } end)
        world:step(1 / 60)
        assert_near({ 5, 0, 0 }, get_interpolated_position())
    end)
end)
