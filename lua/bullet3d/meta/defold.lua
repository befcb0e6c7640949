---@meta bullet3d.defold
-- Generated from lua/bullet3d/api/ by `make reference`.

---Runs a Defold project's physics scripts with no engine.
---@class bullet3d.defold
local functions = {}

---A game with an empty world, from the settings in its game.project.
---@param options? bullet3d.GameOptions
---@return bullet3d.Game
function functions.create(options) end

---The `hash` that scripts get.
---@param text string
---@return any
function functions.hash(text) end

return functions
