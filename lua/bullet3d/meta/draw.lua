---@meta bullet3d.draw
-- Generated from lua/bullet3d/api/ by `make reference`.

---Debug views of a world: SVG stills and HTML replays.
---@class bullet3d.draw
local functions = {}

---Renders the current state of the world as SVG text.
---@param world bullet3d.World
---@param options? bullet3d.StillOptions
---@return string
function functions.svg(world, options) end

---Starts a replay, whose first frame is the current state.
---@param world bullet3d.World
---@param options? bullet3d.ViewOptions
---@return bullet3d.Recorder
function functions.recorder(world, options) end

return functions
