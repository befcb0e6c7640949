-- Steps the world of a collection, and reports the results to its scripts.
--
-- Every call of `world:step` covers a whole number of substeps, so the world has no remainder of its own. A force then
-- acts on each substep of the call, as in Defold.
local contacts = require "bullet3d.defold.physics.contacts"
local events = require "bullet3d.defold.physics.events"
local joints = require "bullet3d.defold.physics.joints"
local kinematic_motion = require "bullet3d.defold.physics.kinematic_motion"
local messages = require "bullet3d.defold.runtime.messages"
local planar = require "bullet3d.defold.physics.planar"
local scripts = require "bullet3d.defold.runtime.scripts"
local transforms = require "bullet3d.defold.runtime.transforms"
local rigid_body = require("bullet3d").rigid_body

local step = {}

-- The rounding error allowed in accumulated frame times, as a fraction of a time step.
local TOLERANCE = 1e-6

---Adds `dt` to the accumulator `clock`, and returns the number of whole time steps that it takes out.
---@param clock { time_step: number, remainder: number }
---@param dt number
---@return integer
function step.advance_clock(clock, dt)
    local step_count = math.floor((clock.remainder + dt) / clock.time_step + TOLERANCE)
    clock.remainder = clock.remainder + dt - step_count * clock.time_step
    return step_count
end

local function filter_valid_hits(hits)
    local valid_hits = {}
    for _, hit in ipairs(hits) do
        valid_hits[#valid_hits + 1] = hit.object:is_valid() and hit or nil
    end
    return valid_hits
end

-- As in Defold, an error in one of these callbacks is only logged.
local function deliver_cast_results(collection)
    local results = collection.cast_results
    collection.cast_results = {}
    for _, result in ipairs(results) do
        local owner = result.owner
        if not (owner and owner.instance.is_deleted) then
            local self, hits = owner and owner.self or collection.world, filter_valid_hits(result.hits)
            scripts.call_protected(collection.game, owner, scripts.log_error, result.callback, self, hits)
        end
    end
end

local function step_world(collection, substep_count)
    local world, time_step = collection.world, collection.physics_clock.time_step
    if not (collection.joints[1] or collection.overdamped_bodies[1]) then
        return world:step(substep_count * time_step)
    end
    for _ = 1, substep_count do
        joints.prepare_substep(collection)
        planar.apply_excess_damping(collection)
        world:step(time_step)
    end
end

local function call_and_report(collection, action, ...)
    local succeeded, message = pcall(action, collection, ...)
    if not succeeded then
        scripts.report_error(collection.game, message)
    end
end

-- `elapsed_time` is the game time since the last step.
local function run_substeps(collection, substep_count, elapsed_time)
    transforms.refresh_driving_instances(collection)
    local moving_bodies, states = kinematic_motion.begin_moves(collection, substep_count, elapsed_time), {}
    local succeeded, message = pcall(step_world, collection, substep_count)
    local manifolds = contacts.collect_manifolds(collection, states)
    kinematic_motion.end_moves(moving_bodies)
    if not succeeded then
        scripts.report_error(collection.game, message)
    end
    transforms.refresh_driving_instances(collection)
    events.report(collection, states, manifolds)
    deliver_cast_results(collection)
    messages.dispatch(collection)
end

---Runs the step of one fixed update.
---@param collection table
function step.run_fixed(collection)
    local time_step = collection.physics_clock.time_step
    call_and_report(collection, planar.apply_forces, time_step)
    run_substeps(collection, 1, time_step)
end

-- Bullet clears forces after every frame, even one with no substep. So a force that a script applies in each frame
-- has the same effect at any frame rate.
local function clear_forces(collection)
    for _, body in ipairs(collection.bodies) do
        if body.type == "dynamic" and rigid_body.is_valid(body.object) then
            rigid_body.clear_forces(body.object)
        end
    end
end

---Runs the substeps that are due after a frame of `dt` seconds.
---@param collection table
---@param dt number
function step.run_variable(collection, dt)
    local clock = collection.physics_clock
    local substep_count, elapsed_time = step.advance_clock(clock, dt), clock.time_since_step + dt
    clock.time_since_step = substep_count > 0 and 0 or elapsed_time
    call_and_report(collection, planar.apply_forces, dt)
    if substep_count > 0 then
        run_substeps(collection, math.min(substep_count, collection.game.settings.max_substeps), elapsed_time)
    else
        clear_forces(collection)
    end
end

return step
