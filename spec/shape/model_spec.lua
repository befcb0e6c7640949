-- Random edits, against a plain Lua model of the slots and rays by brute force.
local bullet3d = require "bullet3d"
local support = require "spec.support"
local vector = require "spec.support.vector"
local assert_near, dot = support.assert_near, vector.dot

local function transform_ray(frame, origin, translation)
    local p = frame.position
    return vector.inverse_rotate(frame.rotation, { origin[1] - p[1], origin[2] - p[2], origin[3] - p[3] }),
        vector.inverse_rotate(frame.rotation, translation)
end

-- The fraction at which a ray from outside enters the slot, or nil.
local function intersect_slot(slot, origin, translation)
    local first, last = -math.huge, math.huge
    if slot.radius then
        local a, b = dot(translation, translation), dot(origin, translation)
        local discriminant = b * b - a * (dot(origin, origin) - slot.radius ^ 2)
        first = discriminant >= 0 and (-b - math.sqrt(discriminant)) / a or -1
    else
        for axis, half in ipairs(slot.half_extents) do
            local a, b = (-half - origin[axis]) / translation[axis], (half - origin[axis]) / translation[axis]
            first, last = math.max(first, math.min(a, b)), math.min(last, math.max(a, b))
        end
    end
    return first > 0 and first <= 1 and first <= last and first or nil
end

local function find_closest_hit(objects, origin, translation)
    local best, best_slot, best_index = math.huge, nil, nil
    for _, object in ipairs(objects) do
        for index, slot in ipairs(object.enabled and object.slots or {}) do
            local fraction = intersect_slot(slot, transform_ray(slot, transform_ray(object, origin, translation)))
            if fraction and fraction < best then
                best, best_slot, best_index = fraction, slot, index
            end
        end
    end
    return best_slot, best_index, best
end

local function run_random_edits(seed)
    local random = support.random(seed)
    local world = support.close_after_test(bullet3d.world.create { gravity = { 0, 0, 0 } })
    local objects, dead = {}, {}

    local function resize(slot, kind)
        slot.type = kind
        slot.radius = kind == "sphere" and random:number(0.3, 1.5) or nil
        slot.half_extents = kind == "box" and random:vector(0.3, 1.5) or nil
        return { type = kind, radius = slot.radius, half_extents = slot.half_extents }
    end

    local function make_slot()
        local slot = { position = random:vector(-4, 4), rotation = random:rotation() }
        local entry = resize(slot, random:pick { "sphere", "box" })
        entry.position, entry.rotation, entry.user_data = slot.position, slot.rotation, slot
        return slot, entry
    end

    local function create()
        local object, entries = { position = random:vector(-8, 8), rotation = random:rotation(), slots = {} }, {}
        for i = 1, random:chance(0.1) and 40 or random:integer(0, 3) do
            object.slots[i], entries[i] = make_slot()
        end
        object.enabled, object.handle = true, world:create_object {
            type = random:pick { "static", "kinematic" }, position = object.position, rotation = object.rotation,
            shapes = entries,
        }
        for i, slot in ipairs(object.slots) do
            slot.handle = object.handle:get_shape(i)
        end
        objects[#objects + 1] = object
    end

    local object_edits = {
        function(object)
            local slot, entry = make_slot()
            slot.handle = object.handle:add_shape(entry)
            object.slots[#object.slots + 1] = slot
        end,
        function(object)
            object.position, object.rotation = random:vector(-8, 8), random:rotation()
            object.handle:set_world_transform(object.position, object.rotation)
        end,
        function(object)
            object.enabled = random:chance(0.7)
            object.handle:set_enabled(object.enabled)
        end,
        function(object, index)
            object.handle:destroy()
            dead[#dead + 1] = table.remove(objects, index).handle
            for _, slot in ipairs(object.slots) do
                dead[#dead + 1] = slot.handle
            end
        end,
        function() world:step(1 / 60) end,
    }
    local slot_edits = {
        function(slot) slot.handle:set_shape(resize(slot, slot.type)) end,
        function(slot) slot.handle:set_geometry(resize(slot, random:pick { "sphere", "box" })) end,
        function(slot)
            slot.position, slot.rotation = random:vector(-4, 4), random:rotation()
            slot.handle:set_local_transform(slot.position, slot.rotation)
        end,
        function(slot, object, index)
            slot.handle:destroy()
            dead[#dead + 1] = table.remove(object.slots, index).handle
        end,
    }

    local hit_count = 0
    for _ = 1, 600 do
        if #objects < 3 or random:chance(0.12) then
            create()
        end
        local index = random:integer(#objects)
        local object = objects[index]
        if #object.slots > 0 and random:chance(0.6) then
            index = random:integer(#object.slots)
            random:pick(slot_edits)(object.slots[index], object, index)
        else
            random:pick(object_edits)(object, index)
        end
        if object.handle:is_valid() then
            assert(object.handle:get_shape_count() == #object.slots)
            for i, slot in ipairs(object.slots) do
                assert(object.handle:get_shape(i) == slot.handle and slot.handle:get_index() == i)
                assert(slot.handle:get_user_data() == slot)
            end
        end
        local origin, translation = random:vector(-10, 10), random:vector(-20, 20)
        local hit = world:cast_ray_closest(origin, translation)
        local slot, slot_index, fraction = find_closest_hit(objects, origin, translation)
        assert.equal(slot and slot.handle, hit and hit.shape)
        if hit then
            hit_count = hit_count + 1
            assert.equal(slot_index, hit.shape_index)
            assert_near(fraction, hit.fraction, 1e-9)
        end
    end
    assert.is_true(hit_count > 50)
    for _, handle in ipairs(dead) do
        assert(not handle:is_valid())
    end
end

describe("random creates, edits, removals and destroys", function()
    for seed = 1, 3 do
        it("agree with a plain model, from seed " .. seed, function() run_random_edits(seed) end)
    end
end)
