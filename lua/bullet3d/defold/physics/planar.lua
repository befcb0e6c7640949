-- Where a 2D project's bodies, which Defold simulates with Box2D, differ from those of a 3D project.
local bullet3d = require "bullet3d"
local check = require "bullet3d.defold.check"

local vmath, shape_api, is_valid = bullet3d.vmath, bullet3d.shape, bullet3d.collision_object.is_valid

local planar = {}

-- Damping. Box2D divides the velocity by 1 + time_step * damping in each step, which is an exponential decay. The
-- library's damping is 1 - exp(-rate), which loses precision as `rate` grows, so the host applies any excess itself.

local MAX_DECAY_RATE = 20
local VELOCITY_BY_DAMPING = { linear_damping = "linear_velocity", angular_damping = "angular_velocity" }

---@param body table
---@param key "linear_damping"|"angular_damping"
---@param damping number Box2D's coefficient, which has no upper limit. A negative one acts as 0.
function planar.set_damping(body, key, damping)
    local collection = body.instance.collection
    local time_step = collection.physics_clock.time_step
    local rate = math.log(1 + time_step * math.max(damping, 0)) / time_step
    body.object["set_" .. key](body.object, 1 - math.exp(-math.min(rate, MAX_DECAY_RATE)))
    body[key] = damping
    if rate > MAX_DECAY_RATE and not body.excess_damping then
        body.excess_damping = {}
        table.insert(collection.overdamped_bodies, body)
    end
    if body.excess_damping then
        local factor = rate > MAX_DECAY_RATE and math.exp((MAX_DECAY_RATE - rate) * time_step) or nil
        body.excess_damping[VELOCITY_BY_DAMPING[key]] = factor
    end
end

---Applies the damping above MAX_DECAY_RATE for one substep.
---@param collection table
function planar.apply_excess_damping(collection)
    for _, body in ipairs(collection.overdamped_bodies) do
        local object = body.object
        if body.type == "dynamic" and is_valid(object) and object:is_awake() then
            for key, factor in pairs(body.excess_damping) do
                object["set_" .. key](object, object["get_" .. key](object) * factor)
            end
        end
    end
end

-- Forces. Box2D steps by the frame time, so a force delivers force * dt in a frame of any length.

---@param body table
---@param force any
---@param position any In world space.
function planar.queue_force(body, force, position)
    table.insert(body.instance.collection.pending_forces, {
        object = body.object,
        force = check.expect_type("apply_force", "force", "vmath.vector3", force),
        position = check.expect_type("apply_force", "position", "vmath.vector3", position),
    })
end

---Applies the queued forces as impulses over `dt`.
---@param collection table
---@param dt number
function planar.apply_forces(collection, dt)
    local forces = collection.pending_forces
    collection.pending_forces = {}
    for _, entry in ipairs(forces) do
        if is_valid(entry.object) and entry.object:is_enabled() then
            entry.object:apply_linear_impulse(entry.force * dt, entry.position)
        end
    end
end

-- Shapes. Scripts name a circle a sphere, a rectangle a box, and a polygon a hull.

---Returns `shape` in the form of `physics.get_shape`.
---@param shape any
---@return table
function planar.get_shape(shape)
    local definition = shape:get_shape()
    if definition.diameter then
        return { type = shape_api.SHAPE_TYPE_SPHERE, diameter = definition.diameter }
    elseif definition.dimensions then
        return { type = shape_api.SHAPE_TYPE_BOX, dimensions = definition.dimensions }
    end
    return { type = shape_api.SHAPE_TYPE_HULL, vertices = definition.vertices }
end

---@param shape any
---@param definition table In the form of `physics.set_shape`.
function planar.set_shape(shape, definition)
    local current_type = planar.get_shape(shape).type
    if check.expect_type("physics.set_shape", "the definition", "table", definition).type ~= current_type then
        check.reject("physics.set_shape", "type", "the shape's current type, " .. current_type, definition.type)
    elseif current_type == shape_api.SHAPE_TYPE_SPHERE then
        shape:set_shape { type = "circle", diameter = definition.diameter }
    elseif current_type == shape_api.SHAPE_TYPE_BOX then
        local dimensions = check.expect_type("physics.set_shape", "dimensions", "vmath.vector3", definition.dimensions)
        shape:set_shape { type = "rectangle", dimensions = { dimensions.x, dimensions.y } }
    else
        shape:set_shape { type = "polygon", vertices = definition.vertices }
    end
end

---Mirrors the shapes of `body` along a local axis, unless they are already in that state.
---@param body table
---@param axis "x"|"y"
---@param is_flipped boolean
function planar.set_flip(body, axis, is_flipped)
    body.flipped_axes = body.flipped_axes or { x = false, y = false }
    if body.flipped_axes[axis] == is_flipped then
        return
    end
    for _, shape in ipairs(body.object:get_shapes()) do
        local position, rotation = shape:get_local_transform()
        local vertices = shape:get_shape().vertices
        if vertices then
            for _, vertex in ipairs(vertices) do
                vertex[axis] = -vertex[axis]
            end
            shape:set_shape { type = "polygon", vertices = vertices }
        end
        position[axis] = -position[axis]
        shape:set_local_transform(position, vmath.conj(rotation))
    end
    body.flipped_axes[axis] = is_flipped
end

return planar
