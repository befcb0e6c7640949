-- Running collections. Each has a socket, game objects, a message queue and a physics world: one for the main
-- collection, and one for each loaded collection proxy.
local bullet3d = require "bullet3d"

local collections = {}

---Creates an empty collection, and registers it under `socket`.
---@param game table
---@param socket string
---@return table collection
function collections.create(game, socket)
    local settings = game.settings
    local time_step = settings.use_fixed_timestep and settings.fixed_time_step or 1 / 60
    local collection = {
        game = game,
        socket = socket,
        world = bullet3d.world.create {
            gravity = settings.gravity, scale = settings.scale, time_step = time_step, planar = settings.is_planar,
        },
        physics_clock = { time_step = time_step, remainder = 0, time_since_step = 0 },
        fixed_clock = settings.fixed_time_step and { time_step = settings.fixed_time_step, remainder = 0 },
        instances = {}, -- By path.
        body_by_object = {},
        external_bodies = { count = 0, sweep_threshold = 64 }, -- See `bodies.find_by_object`.
        group_bits = {}, -- By group name.
        group_count = 0,
        body_count = 0, -- Includes deleted bodies.
        deleted_body_count = 0, -- Those that are still in `bodies`.
        spawned_instance_count = 0,
        spawned_collection_count = 0,
        -- Lists, in insertion order.
        scripts = {},
        proxies = {},
        bodies = {},
        kinematic_bodies = {},
        triggers = {},
        subscribed_bodies = {}, -- Those whose game object has an `on_message`.
        overdamped_bodies = {},
        moved_kinematic_bodies = {},
        driving_instances = {}, -- See transforms.lua.
        input_stack = {},
        pending_deletions = {},
        queue = {},
        timers = {},
        animations = {},
        joints = {},
        pending_forces = {},
        overlaps = {},
        pending_rays = {},
        cast_results = {},
    }
    game.collections[socket] = collection
    return collection
end

---@param collection table
---@param socket string
function collections.rename(collection, socket)
    local by_socket = collection.game.collections
    by_socket[collection.socket] = nil
    by_socket[socket], collection.socket = collection, socket
end

---Frees the world, the socket and the timers of `collection`.
---@param collection table
function collections.destroy(collection)
    local game = collection.game
    game.collections[collection.socket] = nil
    for _, timer in ipairs(collection.timers) do
        game.timer_by_handle[timer.handle] = nil
    end
    if collection.world:is_valid() then
        collection.world:destroy()
    end
end

return collections
