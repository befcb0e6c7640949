local assert = require "luassert"
local bullet3d = require "bullet3d"
local assert_failure = require("spec.models.helpers").assert_failure
local samples = require "spec.scene.samples"

local helpers = {}

-- A collider of shape 0.
helpers.CUBE = { geometry = { shape = 0 } }

-- Loads a description for samples.make_scene into `world`, or into a new one. Returns the scene and the world.
function helpers.load_scene(description, options, world)
    world = world or bullet3d.world.create { gravity = description.gravity }
    local scene, message = bullet3d.scene.load_bytes(world, samples.make_scene(description), "gltf", options)
    assert.is_nil(message)
    return scene, world
end

-- Asserts that loading fails with `fragment` in the message, and leaves the world empty.
function helpers.assert_rejected(fragment, description)
    local world = bullet3d.world.create()
    assert_failure(fragment, bullet3d.scene.load_bytes(world, samples.make_scene(description), "gltf"))
    assert.equal(0, world:get_collision_object_count())
end

-- Returns the lower and then the upper corner of the bounds of a shape.
function helpers.get_bounds(shape)
    local aabb = shape:get_aabb()
    return { aabb.lower.x, aabb.lower.y, aabb.lower.z, aabb.upper.x, aabb.upper.y, aabb.upper.z }
end

return helpers
