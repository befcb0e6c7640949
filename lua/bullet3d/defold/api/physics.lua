-- The `physics` table of scripts: Defold's older functions, which take URLs and group names.
local bodies = require "bullet3d.defold.physics.bodies"
local bullet3d = require "bullet3d"
local check = require "bullet3d.defold.check"
local compat = require "bullet3d.compat"
local hash = require "bullet3d.defold.hash"
local instances = require "bullet3d.defold.runtime.instances"
local joint_types = require "bullet3d.defold.physics.joint_types"
local joints = require "bullet3d.defold.physics.joints"
local planar = require "bullet3d.defold.physics.planar"
local rays = require "bullet3d.defold.physics.rays"
local scripts = require "bullet3d.defold.runtime.scripts"

local function add_world_functions(game, physics)
    for name, is_batched in pairs { set_event_listener = true, set_listener = false } do
        physics[name] = function(callback)
            scripts.get_collection(game).physics_listener = callback and {
                callback = check.expect_type("physics." .. name, "the listener", "function", callback),
                owner = game.current,
                is_batched = is_batched,
            }
        end
    end

    function physics.get_gravity()
        return scripts.get_collection(game).world:get_gravity()
    end

    function physics.set_gravity(gravity)
        scripts.get_collection(game).world:set_gravity(gravity)
    end

    function physics.raycast(from, to, groups, options)
        local collection = scripts.get_collection(game)
        local ray = rays.create(collection, "physics.raycast", from, to, groups)
        local all = options ~= nil and check.expect_type("physics.raycast", "options", "table", options).all
        local hits = rays.cast(collection, ray, all)
        return options and hits[1] and hits or hits[1]
    end

    function physics.raycast_async(from, to, groups, request_id)
        local collection = scripts.get_collection(game)
        local ray = rays.create(collection, "physics.raycast_async", from, to, groups)
        ray.sender, ray.request_id = game.current, compat.to_integer(request_id or 0)
        if not ray.request_id or ray.request_id < 0 or ray.request_id > 255 then
            check.reject("physics.raycast_async", "request_id", "an integer between 0 and 255", request_id)
        end
        table.insert(collection.pending_rays, ray)
    end

    physics.ray_cast = physics.raycast_async -- Its deprecated name.
end

local function get_named_shape(name, body, id)
    id = check.expect_text(name, "the shape id", id)
    local index = body.description.shape_indices[id]
        or check.fail("%s: %s#%s has no shape '%s'", name, body.instance.path, body.id, id)
    return body.object:get_shape(index)
end

-- Each of these takes the function's name, the body that its first argument addresses, and the other arguments.
local BODY_FUNCTIONS, PLANAR_BODY_FUNCTIONS = {}, {}

function BODY_FUNCTIONS.get_shape(name, body, id)
    local shape = get_named_shape(name, body, id)
    return body.object:get_world():is_planar() and planar.get_shape(shape) or shape:get_shape()
end

function BODY_FUNCTIONS.set_shape(name, body, id, definition)
    local set_shape = body.object:get_world():is_planar() and planar.set_shape or bullet3d.shape.set_shape
    set_shape(get_named_shape(name, body, id), definition)
end

function BODY_FUNCTIONS.get_group(_, body)
    return body.group
end

function BODY_FUNCTIONS.set_group(name, body, group)
    bodies.set_filter(body, bodies.get_group_bit(body, name, group), body.mask_bits)
    body.group = hash.intern(check.expect_text(name, "the group", group))
end

function BODY_FUNCTIONS.get_maskbit(name, body, group)
    return compat.band(body.mask_bits, bodies.get_group_bit(body, name, group)) ~= 0
end

function BODY_FUNCTIONS.set_maskbit(name, body, group, value)
    local bit = bodies.get_group_bit(body, name, group)
    check.expect_type(name, "the value", "boolean", value)
    local mask_bits = value and compat.bor(body.mask_bits, bit) or compat.band(body.mask_bits, compat.bnot(bit))
    bodies.set_filter(body, body.group_bit, mask_bits)
end

function BODY_FUNCTIONS.wakeup(_, body)
    body.object:activate(true)
end

function BODY_FUNCTIONS.update_mass(_, body, mass)
    body.object:set_mass(mass)
end

PLANAR_BODY_FUNCTIONS.destroy_joint = joints.destroy

function PLANAR_BODY_FUNCTIONS.get_joint_properties(name, body, id)
    return joints.get_properties(joints.get(name, body, id))
end

function PLANAR_BODY_FUNCTIONS.set_joint_properties(name, body, id, properties)
    joints.set_properties(name, joints.get(name, body, id), properties)
end

function PLANAR_BODY_FUNCTIONS.get_joint_reaction_force(name, body, id)
    return joints.get_reaction_force(joints.get(name, body, id))
end

function PLANAR_BODY_FUNCTIONS.get_joint_reaction_torque(name, body, id)
    return joints.get_reaction_torque(joints.get(name, body, id))
end

function PLANAR_BODY_FUNCTIONS.set_hflip(_, body, flip)
    planar.set_flip(body, "x", flip and true or false)
end

function PLANAR_BODY_FUNCTIONS.set_vflip(_, body, flip)
    planar.set_flip(body, "y", flip and true or false)
end

local function add_body_functions(game, physics)
    local function get_body(name, address, is_planar_only)
        if is_planar_only and not game.settings.is_planar then
            check.fail("%s is for 2D physics only", name)
        end
        return instances.get_component(game, name, address, "collisionobject")
    end

    for functions, is_planar_only in pairs { [BODY_FUNCTIONS] = false, [PLANAR_BODY_FUNCTIONS] = true } do
        for key, action in pairs(functions) do
            local name = "physics." .. key
            physics[key] = function(address, ...)
                return action(name, get_body(name, address, is_planar_only), ...)
            end
        end
    end

    function physics.create_joint(joint_type, address_a, id, position_a, address_b, position_b, properties)
        local name = "physics.create_joint"
        local joint_bodies = { get_body(name, address_a, true), get_body(name, address_b, true) }
        joints.create(name, joint_type, id, joint_bodies, { position_a, position_b }, properties)
    end
end

---@param game table
---@return table physics
return function(game)
    local physics = {}
    for _, kind in ipairs { "SPHERE", "BOX", "CAPSULE", "HULL", "MESH" } do
        physics["SHAPE_TYPE_" .. kind] = bullet3d.shape["SHAPE_TYPE_" .. kind]
    end
    for value, joint_type in pairs(joint_types.BY_CONSTANT) do
        physics["JOINT_TYPE_" .. joint_type.name] = value
    end
    add_world_functions(game, physics)
    add_body_functions(game, physics)
    return physics
end
