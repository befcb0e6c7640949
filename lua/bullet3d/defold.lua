-- Runs a Defold project's physics scripts with no engine. See docs/defold-host.md.
local Project = require "bullet3d.defold.files.project"
local bodies = require "bullet3d.defold.physics.bodies"
local bullet3d = require "bullet3d"
local cameras = require "bullet3d.defold.api.camera"
local check = require "bullet3d.defold.check"
local collections = require "bullet3d.defold.runtime.collections"
local compat = require "bullet3d.compat"
local environment = require "bullet3d.defold.api.environment"
local factories = require "bullet3d.defold.runtime.factories"
local frame = require "bullet3d.defold.runtime.frame"
local instances = require "bullet3d.defold.runtime.instances"
local messages = require "bullet3d.defold.runtime.messages"
local pose = require "bullet3d.defold.pose"
local properties = require "bullet3d.defold.runtime.properties"
local proxies = require "bullet3d.defold.runtime.proxies"
local scene_file = require "bullet3d.defold.files.scene_file"
local standard_library = require "bullet3d.defold.api.standard_library"
local url = require "bullet3d.defold.url"

local vmath = bullet3d.vmath

local defold = { hash = environment.hash }

-- A larger `dt` indicates milliseconds passed as seconds, or an absolute time.
local MAX_FRAME_SECONDS = 1000

---@class bullet3d.defold.Options
---@field root? string The directory that contains game.project; "." by default.
---@field scale? number In location of `physics.scale`.
---@field gravity? any In location of `physics.gravity_x`, `_y` and `_z`.
---@field on_error? fun(message: any) Receives the errors of scripts, which are then not raised.
---@field on_message? fun(receiver: any, message_id: any, message: table, sender: any) Receives messages to the engine.

---@class bullet3d.defold.SpawnOptions
---@field id? string|bullet3d.defold.Hash
---@field position? any
---@field rotation? any
---@field scale? any A vector or a number.
---@field properties? table Values for the `go.property` names of its scripts.

---@class bullet3d.defold.Game
---@field world any That of the main collection.
---@field globals table The global environment of its scripts.
---@field package state table
local Game = { __name = "bullet3d.defold.game" }
Game.__index = Game

-- The components that process messages, and those with computed properties, by kind.
local MESSAGE_HANDLERS = {
    camera = cameras.MESSAGE_HANDLERS,
    collectionproxy = proxies.MESSAGE_HANDLERS,
    collisionobject = bodies.MESSAGE_HANDLERS,
}
local COMPUTED_PROPERTIES = { camera = cameras.COMPUTED_PROPERTIES }

local function read_settings(project, options)
    local settings = project.settings
    local frequency = settings:get_number("engine.fixed_update_frequency")
    if frequency ~= 0 and (frequency < 1 or frequency > 10000) then
        settings:reject("engine.fixed_update_frequency", "0, or from 1 to 10000")
    end
    -- The engine's default of 2 would drop most of a long frame, and it has no effect in 2D.
    local limits_substeps = settings.entries["physics.max_fixed_timesteps"] and not project.is_planar
    return {
        is_planar = project.is_planar,
        scale = options.scale or math.min(math.max(settings:get_number("physics.scale"), 0.01), 1),
        gravity = options.gravity or {
            settings:get_number("physics.gravity_x"),
            settings:get_number("physics.gravity_y"),
            project.is_planar and 0 or settings:get_number("physics.gravity_z"),
        },
        fixed_time_step = frequency > 0 and 1 / frequency,
        use_fixed_timestep = settings:get_boolean("physics.use_fixed_timestep") and frequency > 0,
        max_substeps = limits_substeps and math.max(math.floor(settings:get_number("physics.max_fixed_timesteps")), 1)
            or math.huge,
        allow_dynamic_transforms = settings:get_boolean("physics.allow_dynamic_transforms"),
        contact_impulse_limit = settings:get_number("physics.contact_impulse_limit"),
    }
end

-- The state that a game's collections share. The modules under bullet3d.defold call this table `game`.
local function create_state(project, settings)
    local state = {
        project = project,
        settings = settings,
        message_handlers = MESSAGE_HANDLERS,
        computed_properties = COMPUTED_PROPERTIES,
        current = nil, -- The script component that is running.
        loading = nil, -- The script whose top level is running.
        failure = nil, -- The first error of a script in this call.
        collections = {}, -- By socket.
        script_files = {}, -- By path.
        cameras = {},
        timer_by_handle = {},
        timer_count = 0,
        elapsed_time = 0,
    }
    state.main_collection = collections.create(state, "main")
    return state
end

---Creates a game with an empty world, from the settings in the project's game.project.
---@param options? bullet3d.defold.Options
---@return bullet3d.defold.Game
function defold.create(options)
    options = check.expect_options("defold.create", options, { "root", "scale", "gravity", "on_error", "on_message" })
    local project = Project.open(check.expect_type("defold.create", "root", "string", options.root or "."))
    local state = create_state(project, read_settings(project, options))
    for _, name in ipairs { "on_error", "on_message" } do
        state[name] = options[name] and check.expect_type("defold.create", name, "function", options[name])
    end
    state.globals = environment.create(state)
    state.string_library = state.globals.string
    return setmetatable({ world = state.main_collection.world, globals = state.globals, state = state }, Game)
end

local function get_live_state(name, game)
    if getmetatable(game) ~= Game then
        check.reject(name, "self", "a game (call it with a colon)", game)
    elseif not game.world:is_valid() then
        check.fail("%s: the game has been destroyed", name)
    end
    return game.state
end

-- Runs `action(main_collection, ...)`, and then raises the first error of a script.
local function run_action(name, state, action, ...)
    if state.is_running then
        check.fail("%s cannot be called from inside the game", name)
    end
    state.is_running = true
    local string_methods = standard_library.swap_string_methods(state.string_library)
    local succeeded, result = pcall(action, state.main_collection, ...)
    standard_library.swap_string_methods(string_methods)
    local failure = state.failure
    state.is_running, state.failure = false, nil
    if not succeeded or failure then
        error(failure or result, 0)
    end
    return result
end

local function load_collection(collection, path)
    local descriptors, name = scene_file.load_descriptors(collection.game.project, path, nil, "/", pose.IDENTITY)
    if name and not next(collection.instances) and not collection.queue[1] then
        collections.rename(collection, name)
    end
    instances.initialize(instances.create(collection, descriptors))
    messages.dispatch(collection)
end

---Adds a collection's game objects to the game, and runs their `init` functions.
---@param path? string A project path; by default `bootstrap.main_collection`.
function Game:load(path)
    local state = get_live_state("game:load", self)
    path = path or state.project.settings:get_string("bootstrap.main_collection"):gsub("c$", "")
    run_action("game:load", state, load_collection, check.expect_type("game:load", "the path", "string", path))
end

-- Tests may write vectors and rotations as plain tables, as elsewhere in the rock.
local function read_pose_part(part, value)
    if check.get_type_name(value) == "table" then
        local numbers = value.x and { value.x, value.y, value.z, value.w } or value
        local count = part == "rotation" and 4 or 3
        local succeeded, converted = pcall(count == 4 and vmath.quat or vmath.vector3, compat.unpack(numbers))
        if not succeeded or #numbers ~= count then
            check.fail("game:spawn: the %s must have %d numbers", part, count)
        end
        value = converted
    end
    return value == nil and pose.IDENTITY[part] or properties.read_pose_part("game:spawn", part, value)
end

---Adds a game object from a .go file, and runs its `init` functions.
---@param path string A project path.
---@param options? bullet3d.defold.SpawnOptions
---@return bullet3d.defold.Hash id
function Game:spawn(path, options)
    local state = get_live_state("game:spawn", self)
    check.expect_type("game:spawn", "the path", "string", path)
    options = check.expect_options("game:spawn", options, { "id", "position", "rotation", "scale", "properties" })
    local id = options.id and check.expect_text("game:spawn", "id", options.id)
    if id and not id:find("^/?[^#:/.][^#:]*$") then
        check.fail("game:spawn: id must be a path such as '/crate', got '%s'", id)
    end
    local spawn_pose = {
        position = read_pose_part("position", options.position),
        rotation = read_pose_part("rotation", options.rotation),
        scale = read_pose_part("scale", options.scale),
    }
    local values = options.properties and check.expect_type("game:spawn", "properties", "table", options.properties)
    return run_action("game:spawn", state, function(collection)
        local id_path = id and url.resolve_path(id)
        local spawned_id = factories.spawn(collection, { prototype = path }, id_path, spawn_pose, values)
        messages.dispatch(collection)
        return spawned_id
    end)
end

---Runs one frame.
---@param dt number Seconds.
function Game:update(dt)
    local state = get_live_state("game:update", self)
    if check.expect_duration("game:update", "dt", dt) > MAX_FRAME_SECONDS then
        check.reject("game:update", "dt", "at most " .. MAX_FRAME_SECONDS .. " seconds", dt)
    end
    run_action("game:update", state, function(collection)
        state.elapsed_time = state.elapsed_time + dt
        frame.run(collection, dt)
    end)
end

---Calls `on_input` in the game objects that have input focus.
---@param action_id? string|bullet3d.defold.Hash Nil for a movement of the mouse.
---@param action? table Such as `{ pressed = true, value = 1 }`.
---@return boolean consumed
function Game:input(action_id, action)
    local state = get_live_state("game:input", self)
    action_id = action_id and defold.hash(check.expect_text("game:input", "the action id", action_id))
    action = check.expect_type("game:input", "the action", "table", action or {})
    return run_action("game:input", state, frame.dispatch_input, action_id, action)
end

---The `self` of a script, for a test to inspect.
---@param address any Such as "/player#script" or "level:/player". Without a fragment, the first script.
---@return table
function Game:get_self(address)
    local state = get_live_state("game:get_self", self)
    local instance, fragment = instances.get(state, "game:get_self", address)
    local first = not fragment and instance.scripts[1]
    return (first or instances.get_component(state, "game:get_self", address, "script")).self
end

local function destroy_game(main_collection)
    local state = main_collection.game
    local succeeded, message = pcall(instances.delete_all, main_collection, messages.dispatch)
    for _, collection in pairs(state.collections) do
        collections.destroy(collection)
    end
    state.project:close()
    if not succeeded then
        error(message, 0)
    end
end

---Runs every script's `final` and destroys the worlds. A second call does nothing.
function Game:destroy()
    if self.world:is_valid() then
        run_action("game:destroy", self.state, destroy_game)
    end
end

Game.__close = Game.destroy

return defold
