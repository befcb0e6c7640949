---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---A running project.
---@class bullet3d.Game
---The main collection's. A body's id in it is its URL, such as "/ball#body".
---@field world bullet3d.World
---What its scripts see as globals.
---@field globals table
local Game = {}

---Adds a collection, by default the project's main one, and runs each `init`.
---@param path? string
function Game:load(path) end

---Adds a .go file, and returns the hash of its id.
---@param path string
---@param options? bullet3d.SpawnOptions
---@return any id
function Game:spawn(path, options) end

---Runs one frame of `dt` seconds.
---@param dt number
function Game:update(dt) end

---Calls `on_input` where there is input focus.
---@param action_id? any
---@param action? table
---@return boolean consumed
function Game:input(action_id, action) end

---A script's `self`. Without a fragment, that of the object's first script.
---@param url any
---@return table
function Game:get_self(url) end

---Runs each `final` and destroys the worlds. `<close>` does the same.
function Game:destroy() end

---What `defold.create` takes.
---@class bullet3d.GameOptions
---The project's directory; "." by default.
---@field root? string
---Overrides the project's `physics.scale`.
---@field scale? number
---Overrides the project's.
---@field gravity? bullet3d.Vector
---Receives the errors of scripts, which are then not raised.
---@field on_error? fun(message: any)
---Receives messages for the engine's sockets, and for components other than scripts and collision objects.
---@field on_message? fun(receiver: any, message_id: any, message: table, sender: any)

---What `Game:spawn` takes.
---@class bullet3d.SpawnOptions
---A string or a hash.
---@field id? any
---In the world.
---@field position? bullet3d.Vector
---In the world.
---@field rotation? bullet3d.Rotation
---Of the game object.
---@field scale? bullet3d.Vector|number
---Values for the `go.property` names of its scripts.
---@field properties? table
