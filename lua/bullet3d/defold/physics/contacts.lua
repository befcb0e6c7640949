-- Finds the contacts and trigger overlaps of a step, for the bodies that have a subscriber: a game object with an
-- `on_message`, or every body while the collection has a physics listener.
local bodies = require "bullet3d.defold.physics.bodies"
local compat = require "bullet3d.compat"

local contacts = {}

local EMPTY = {}

---The listener of `physics.set_event_listener` or `set_listener`, unless its script has been deleted.
---@param collection table
---@return table?
function contacts.get_listener(collection)
    local listener = collection.physics_listener
    return listener and not (listener.owner and listener.owner.instance.is_deleted) and listener or nil
end

local function get_subscribed_groups(collection)
    if contacts.get_listener(collection) then
        return -1
    end
    local bits = 0
    for _, body in ipairs(collection.subscribed_bodies) do
        bits = compat.bor(bits, body.group_bit)
    end
    return bits
end

-- Queries the shapes that `body` touches now, only among `subscribed_groups` unless `body` itself is subscribed.
local function test_contacts(collection, body, subscribed_groups)
    local mask_bits = body.instance.is_subscribed and body.mask_bits or compat.band(body.mask_bits, subscribed_groups)
    if mask_bits == 0 or not bodies.is_enabled(body) then
        return EMPTY
    end
    local filter = { category_bits = body.group_bit, mask_bits = mask_bits, include_triggers = body.type == "trigger" }
    return collection.world:contact_test(body.object, filter)
end

---The state of a body at the end of a step. It is read once, however many contacts the body has.
---@class bullet3d.defold.BodyState
---@field body table
---@field group bullet3d.defold.Hash
---@field is_moving boolean
---@field velocity any Nil for a trigger.
---@field mass number?
---@field position any Of its game object. `events` fills it on first use.

---Returns the state of the body of `object`, which is cached in `states`.
---@param collection table
---@param states table<any, bullet3d.defold.BodyState> By collision object.
---@param object any
---@return bullet3d.defold.BodyState
function contacts.get_state(collection, states, object)
    local state = states[object]
    if not state then
        local body = bodies.find_by_object(collection, object)
        state = { body = body, group = body.group, is_moving = body.type ~= "static" and object:is_active() }
        if not object:is_ghost_object() then
            -- Defold reports the mass of an immovable body as 0 in 2D, and as infinite in 3D.
            local mass = object:get_mass()
            state.mass = (mass > 0 or collection.game.settings.is_planar) and mass or math.huge
            state.velocity = object:get_linear_velocity()
        end
        states[object] = state
    end
    return state
end

local function append_point(points_by_body, body, point)
    local points = points_by_body[body] or {}
    points_by_body[body], points[#points + 1] = points, point
end

-- The step solves no pair without a dynamic body. Returns the points of the pairs that have a kinematic body instead,
-- by body and in the form of `get_contacts`.
local function find_unsolved_points(collection)
    local points_by_body = {}
    local subscribed_groups = collection.kinematic_bodies[1] and get_subscribed_groups(collection)
    for _, body in ipairs(collection.kinematic_bodies) do
        for _, contact in ipairs(test_contacts(collection, body, subscribed_groups)) do
            if contact.object_b:is_static_or_kinematic() then
                local other = bodies.find_by_object(collection, contact.object_b)
                append_point(points_by_body, body, {
                    shape = contact.shape_a, other_shape = contact.shape_b, other_object = contact.object_b,
                    point = contact.position_a, normal = -contact.normal_on_b, distance = contact.distance, impulse = 0,
                })
                if other.type == "static" then
                    append_point(points_by_body, other, {
                        shape = contact.shape_b, other_shape = contact.shape_a, other_object = body.object,
                        point = contact.position_b, normal = contact.normal_on_b, distance = contact.distance,
                        impulse = 0,
                    })
                end
            end
        end
    end
    return points_by_body
end

---The contact points between one shape of `own` and one of `other`: `points[first]` to `points[last]`.
---@class bullet3d.defold.Manifold
---@field own bullet3d.defold.BodyState
---@field other bullet3d.defold.BodyState
---@field points table[] In the form of `get_contacts`, from the side of `own`.
---@field first integer
---@field last integer

-- Appends the manifolds in `points` that have a moving body and an impulse of at least `contact_impulse_limit`.
local function add_manifolds(collection, states, body, points, manifolds)
    local impulse_limit = collection.game.settings.contact_impulse_limit
    local own, first, max_impulse = contacts.get_state(collection, states, body.object), 1, 0
    for i = 1, #points do
        local point, next_point = points[i], points[i + 1]
        if point.impulse > max_impulse then
            max_impulse = point.impulse
        end
        if not next_point or next_point.other_shape ~= point.other_shape or next_point.shape ~= point.shape then
            local other = contacts.get_state(collection, states, point.other_object)
            if max_impulse >= impulse_limit and (own.is_moving or other.is_moving) then
                manifolds[#manifolds + 1] = { own = own, other = other, points = points, first = first, last = i }
            end
            first, max_impulse = i + 1, 0
        end
    end
end

---Collects the manifolds of the step that has just run, from the side of each subscribed body. Call it before any
---body is moved.
---@param collection table
---@param states table<any, bullet3d.defold.BodyState>
---@return bullet3d.defold.Manifold[]
function contacts.collect_manifolds(collection, states)
    local manifolds, unsolved_points = {}, find_unsolved_points(collection)
    -- A sleeping dynamic body can touch an awake body only if that one is kinematic.
    local skips_sleeping_bodies = not collection.kinematic_bodies[1]
    for _, body in ipairs(contacts.get_listener(collection) and collection.bodies or collection.subscribed_bodies) do
        if body.type ~= "trigger" and bodies.is_enabled(body)
            and not (skips_sleeping_bodies and body.type == "dynamic" and not body.object:is_active()) then
            local points, extra_points = body.object:get_contacts(), unsolved_points[body] or EMPTY
            table.move(extra_points, 1, #extra_points, #points + 1, points)
            if points[1] then
                add_manifolds(collection, states, body, points, manifolds)
            end
        end
    end
    return manifolds
end

---Whether `overlaps` has the pair of the bodies `a` and `b`, in either order.
---@param overlaps table
---@param a table
---@param b table
---@return boolean
function contacts.has_overlap(overlaps, a, b)
    return overlaps[a] and overlaps[a][b] or overlaps[b] and overlaps[b][a] or false
end

---The pairs `{ trigger, other }` that overlap now. They are queried, since Defold's triggers, unlike the world's, also
---detect each other.
---@param collection table
---@return table overlaps An array, with an index for `has_overlap`.
function contacts.find_overlaps(collection)
    local overlaps, subscribed_groups = {}, collection.triggers[1] and get_subscribed_groups(collection)
    for _, trigger in ipairs(collection.triggers) do
        for _, contact in ipairs(test_contacts(collection, trigger, subscribed_groups)) do
            local other = bodies.find_by_object(collection, contact.object_b)
            if contact.distance <= 0 and not contacts.has_overlap(overlaps, trigger, other) then
                overlaps[#overlaps + 1] = { trigger, other }
                overlaps[trigger] = overlaps[trigger] or {}
                overlaps[trigger][other] = true
            end
        end
    end
    return overlaps
end

return contacts
