-- Reports a step to scripts: as events for the collection's listener, or else as messages to the game objects.
--
-- Both forms are a "sink" with the functions `add_manifold`, `add_overlap`, `add_trigger`, `add_ray` and `flush`.
local contacts = require "bullet3d.defold.physics.contacts"
local hash = require "bullet3d.defold.hash"
local messages = require "bullet3d.defold.runtime.messages"
local rays = require "bullet3d.defold.physics.rays"
local scripts = require "bullet3d.defold.runtime.scripts"
local transforms = require "bullet3d.defold.runtime.transforms"
local vector3 = require("bullet3d").vmath.vector3

local events = {}

local COLLISION_RESPONSE, COLLISION_EVENT = hash.intern("collision_response"), hash.intern("collision_event")
local CONTACT_RESPONSE, CONTACT_EVENT = hash.intern("contact_point_response"), hash.intern("contact_point_event")
local TRIGGER_RESPONSE, TRIGGER_EVENT = hash.intern("trigger_response"), hash.intern("trigger_event")
local RAY_RESPONSE, RAY_MISSED = hash.intern("ray_cast_response"), hash.intern("ray_cast_missed")

-- An event is reported if either body has its `switch` on.
local function is_switched_on(switch, a, b)
    return a.description[switch] or b.description[switch]
end

-- The world position of the game object of `state`. The caller must copy it.
local function get_position(state)
    if not state.position then
        local body = state.body
        state.position = body.is_external and body.object:get_position()
            or transforms.refresh(body.instance).world_pose.position
    end
    return state.position
end

-- The items of a message batch. `own` and `other` are body states whose `position` has been read.

local function emit_collision(item, deliver)
    local other, group = item.other, item.other.group
    deliver(COLLISION_RESPONSE, {
        other_id = other.body.instance.id, other_position = vector3(other.position), other_group = group, group = group,
        own_group = item.own.group,
    })
end

-- Each side has its own manifold, so the `point` vectors pass to the messages without a copy.
local function emit_manifold(manifold, deliver)
    local own, other, points = manifold.own, manifold.other, manifold.points
    if is_switched_on("event_collision", own.body, other.body) then
        emit_collision(manifold, deliver)
    end
    local own_group, other_group, other_id = own.group, other.group, other.body.instance.id
    for i = manifold.first, is_switched_on("event_contact", own.body, other.body) and manifold.last or 0 do
        local point = points[i]
        deliver(CONTACT_RESPONSE, {
            position = point.point, normal = -point.normal, relative_velocity = other.velocity - own.velocity,
            distance = -point.distance, applied_impulse = point.impulse, life_time = 0, mass = own.mass,
            other_mass = other.mass, other_id = other_id, other_position = vector3(other.position),
            other_group = other_group, group = other_group, own_group = own_group,
        })
    end
end

local function emit_trigger(item, deliver)
    local group = item.other_body.group
    deliver(TRIGGER_RESPONSE, {
        other_id = item.other_body.instance.id, other_group = group, group = group, own_group = item.body.group,
        enter = item.enter,
    })
end

local function create_message_sink(collection)
    local sink, batch_by_body = {}, {}

    -- Appends `item` to the messages from `body` to its game object, unless that has no `on_message`.
    local function add_item(body, item)
        local batch = batch_by_body[body]
        if batch then
            batch[#batch + 1] = item
        elseif body.instance.is_subscribed and not body.instance.is_deleted then
            batch_by_body[body] = { item }
            messages.post_batch(body, batch_by_body[body])
        end
    end

    function sink.add_manifold(manifold)
        get_position(manifold.other)
        manifold.emit = emit_manifold
        add_item(manifold.own.body, manifold)
    end

    function sink.add_overlap(a, b)
        get_position(a)
        get_position(b)
        add_item(a.body, { emit = emit_collision, own = a, other = b })
        add_item(b.body, { emit = emit_collision, own = b, other = a })
    end

    function sink.add_trigger(a, b, enter)
        add_item(a, { emit = emit_trigger, body = a, other_body = b, enter = enter })
        add_item(b, { emit = emit_trigger, body = b, other_body = a, enter = enter })
    end

    function sink.add_ray(ray, message_id, data)
        if ray.sender then
            messages.post(collection.game, nil, messages.get_url(ray.sender), message_id, data)
        end
    end

    function sink.flush() end

    return sink
end

local function describe_body(body, position)
    return { id = body.instance.id, group = body.group, position = position and vector3(position) }
end

local function describe_contact_side(own, other, position, normal)
    return {
        id = own.body.instance.id, group = own.group, position = position, normal = normal,
        relative_velocity = other.velocity - own.velocity, instance_position = vector3(get_position(own)),
        mass = own.mass,
    }
end

local function create_listener_sink(collection, listener)
    local sink, list = {}, {}

    local function add_event(event_type, event)
        event.type, list[#list + 1] = event_type, event
    end

    function sink.add_overlap(a, b)
        local event = { a = describe_body(a.body, get_position(a)), b = describe_body(b.body, get_position(b)) }
        add_event(COLLISION_EVENT, event)
    end

    -- Both sides have the manifold, and the older body reports it.
    function sink.add_manifold(manifold)
        local a, b = manifold.own, manifold.other
        if a.body.serial_number > b.body.serial_number then
            return
        elseif is_switched_on("event_collision", a.body, b.body) then
            sink.add_overlap(a, b)
        end
        for i = manifold.first, is_switched_on("event_contact", a.body, b.body) and manifold.last or 0 do
            local point = manifold.points[i]
            add_event(CONTACT_EVENT, {
                a = describe_contact_side(a, b, point.point, -point.normal),
                b = describe_contact_side(b, a, point.point + point.normal * point.distance, point.normal),
                distance = -point.distance,
                applied_impulse = point.impulse,
            })
        end
    end

    function sink.add_trigger(a, b, enter)
        add_event(TRIGGER_EVENT, { a = describe_body(a), b = describe_body(b), enter = enter })
    end

    function sink.add_ray(_, event_type, data)
        add_event(event_type, data)
    end

    function sink.flush()
        if not listener.is_batched then
            for _, event in ipairs(list) do
                local event_type = event.type
                event.type = nil
                scripts.call(collection.game, listener.owner, listener.callback, event_type, event)
            end
        elseif list[1] then
            scripts.call(collection.game, listener.owner, listener.callback, list)
        end
    end

    return sink
end

-- Reports each pair of `overlaps` that `other_overlaps` lacks.
local function report_overlap_changes(sink, overlaps, other_overlaps, enter)
    for _, pair in ipairs(overlaps) do
        local a, b = pair[1], pair[2]
        if not contacts.has_overlap(other_overlaps, a, b) and is_switched_on("event_trigger", a, b) then
            sink.add_trigger(a, b, enter)
        end
    end
end

local function report_overlaps(collection, states, sink)
    local overlaps = contacts.find_overlaps(collection)
    for _, pair in ipairs(overlaps) do
        if is_switched_on("event_collision", pair[1], pair[2]) then
            local a = contacts.get_state(collection, states, pair[1].object)
            local b = contacts.get_state(collection, states, pair[2].object)
            if a.is_moving or b.is_moving then
                sink.add_overlap(a, b)
            end
        end
    end
    report_overlap_changes(sink, collection.overlaps, overlaps, false)
    report_overlap_changes(sink, overlaps, collection.overlaps, true)
    collection.overlaps = overlaps
end

local function report_rays(collection, sink)
    local pending_rays = collection.pending_rays
    collection.pending_rays = {}
    for _, ray in ipairs(pending_rays) do
        if not (ray.sender and ray.sender.instance.is_deleted) then
            local hit = rays.cast(collection, ray)[1]
            local data = hit or {}
            data.request_id = ray.request_id
            sink.add_ray(ray, hit and RAY_RESPONSE or RAY_MISSED, data)
        end
    end
end

---Reports `manifolds`, the trigger overlaps and the queued ray casts. Game objects must be synchronized with the step.
---@param collection table
---@param states table<any, bullet3d.defold.BodyState>
---@param manifolds bullet3d.defold.Manifold[]
function events.report(collection, states, manifolds)
    local listener = contacts.get_listener(collection)
    local sink = listener and create_listener_sink(collection, listener) or create_message_sink(collection)
    for _, manifold in ipairs(manifolds) do
        sink.add_manifold(manifold)
    end
    report_overlaps(collection, states, sink)
    report_rays(collection, sink)
    sink.flush()
end

return events
