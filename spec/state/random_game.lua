-- A game of random calls over the whole public API, for the property tests of snapshots and serialization. The calls of
-- a frame depend only on its seed and on the world, so equal worlds receive equal calls.
local bullet3d = require "bullet3d"
local actions = require "spec.state.random_actions"
local support = require "spec.support"

-- `succeeded` has the functions that some game has called without an error.
local Game = { succeeded = {} }
Game.__index = Game

local STEP_DURATIONS = { 1 / 60, 1 / 60, 1 / 60, 1 / 144, 1 / 25, 0 }

-- Handles are described by what survives serialization, and numbers with all their bits.
local function describe(value)
    local kind = getmetatable(value)
    if type(value) == "number" then
        return ("%.17g"):format(value)
    elseif type(value) == "table" and not value.name then
        local keys, parts = {}, {}
        for key in pairs(value) do
            keys[#keys + 1] = key
        end
        table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
        for i, key in ipairs(keys) do
            parts[i] = key .. "=" .. describe(value[key])
        end
        return "{" .. table.concat(parts, ",") .. "}"
    elseif type(value) == "table" then
        return value.name
    elseif kind == "vmath.vector3" or kind == "vmath.quat" or kind == "vmath.vector4" then
        return describe(support.get_components(value))
    elseif type(value) == "userdata" then
        return value:is_valid() and (tostring(value):gsub("0x%x+", "")) or "destroyed " .. kind
    end
    return type(value) == "function" and "function" or tostring(value)
end

function Game:log(...)
    for i = 1, select("#", ...) do
        self.lines[#self.lines + 1] = describe((select(i, ...)))
    end
end

-- Calls bullet3d[namespace][name], and logs its results or its error. Returns whether it succeeded.
function Game:call(namespace, name, ...)
    if name == "set_substep_callback" then
        self.has_substep_callback = select(2, ...) ~= nil
    end
    local function finish(succeeded, ...)
        self:log(name, succeeded, ...)
        Game.succeeded[namespace .. "." .. name] = Game.succeeded[namespace .. "." .. name] or succeeded
        return succeeded
    end
    return finish(pcall(bullet3d[namespace][name], ...))
end

-- Callbacks are found by name, so that a deserialized world can have those of its own game.
local function create_callbacks(game)
    local target = { name = "target" }
    for _, method in ipairs { "on_contact_begin", "on_contact_end", "on_hit", "on_trigger_begin", "on_trigger_end" } do
        target[method] = function(_, event) game:log(method, event) end
    end
    function target.on_contact_filter(_, own, other) return (own:get_id() + other:get_id()) % 5 ~= 0 end
    function target.on_pre_solve(_, _, _, point) return point.y < 2 end
    return {
        target = target,
        data = { name = "data" },
        cast = function(_, hits) game:log("cast", hits) end,
        substep = function(world, time_step)
            local object = world:get_collision_objects(3)[3]
            game:log("substep", time_step, object and (pcall(object.apply_central_force, object, { 3, 5, 0 })))
        end,
    }
end

local function create_game(world)
    local game = setmetatable({ world = world, lines = {} }, Game)
    game.callbacks = create_callbacks(game)
    return game
end

function Game:serialize()
    return self.world:serialize { encode = function(value)
        for name, callback in pairs(self.callbacks) do
            if callback == value then
                return name
            end
        end
    end }
end

-- A new game with the deserialized world. The substep callback is not in the data.
function Game.deserialize(bytes, has_substep_callback)
    local game = create_game()
    game.world = assert(bullet3d.world.deserialize(bytes, { decode = function(name) return game.callbacks[name] end }))
    game.has_substep_callback = has_substep_callback
    game.world:set_substep_callback(has_substep_callback and game.callbacks.substep or nil)
    return game
end

function Game.create(seed, planar)
    local game = create_game(bullet3d.world.create { planar = planar })
    game.random = support.random(seed)
    actions.populate(game)
    return game
end

-- Everything that a script can read, less what only restates the hash.
local function log_world(game)
    local world, objects = game.world, game.world:get_collision_objects()
    game:log(world:get_state_hash(), world:get_events(), world:get_transforms(objects),
        world:get_interpolated_transforms(objects))
    for _, object in ipairs(objects) do
        game:log(object:get_id(), object:get_user_data(), object:get_activation_state())
    end
    for _ = 1, 3 do
        local origin = game.random:vector(-4, 4)
        game:log(world:cast_ray({ origin[1], 9, origin[3] }, { 0.5, -12, 0 }),
            world:overlap_shapes { type = "capsule", radius = 1, height = 1, position = origin })
    end
end

-- Makes the random calls of one frame and steps, and returns a description of all that happened.
function Game:play_frame(seed)
    self.lines, self.random = {}, support.random(seed)
    for _ = 1, self.random:integer(0, 12) do
        actions.call_random_function(self)
    end
    self:call("world", "step", self.world, self.random:pick(STEP_DURATIONS))
    for _ = 1, self.random:integer(0, 2) do
        actions.call_random_function(self)
    end
    log_world(self)
    return table.concat(self.lines, "\n")
end

return Game
