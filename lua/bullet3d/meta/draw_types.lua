---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---Records the frames of a replay.
---@class bullet3d.Recorder
local Recorder = {}

---Adds a frame, `dt` seconds after the last; 1/60 by default.
---@param dt? number
function Recorder:capture(dt) end

---Adds a line to the next captured frame.
---@param from bullet3d.Vector
---@param to bullet3d.Vector
---@param color? bullet3d.Color
function Recorder:add_line(from, to, color) end

---Adds text at a point in the world to the next captured frame.
---@param position bullet3d.Vector
---@param text string
function Recorder:add_text(position, text) end

---Writes the replay as one HTML file. It replaces a file atomically, keeps its permissions and follows symbolic links.
---@param path string
---@return boolean? saved
---@return string? message
function Recorder:save(path) end

---The text of that file. It also works after the world is destroyed.
---@return string
function Recorder:html() end

---The camera, text and layers of a view.
---@class bullet3d.ViewOptions: bullet3d.DebugLayers
---Written above the image.
---@field title? string
---Writes each object's id on it.
---@field labels? boolean
---The camera's angle in radians about Y from +Z; 0.55 by default, or 0 in a planar world.
---@field azimuth? number
---Radians above the horizon; 0.45 by default, or 0 in a planar world.
---@field elevation? number
---The region to show. By default, all that can move and the static shapes of similar size.
---@field bounds? bullet3d.Bounds

---What `svg` takes.
---@class bullet3d.StillOptions: bullet3d.ViewOptions
---Pixels; 800 by default.
---@field width? integer
---Pixels; 500 by default.
---@field height? integer
---Lists the colors of the object states; true by default.
---@field legend? boolean
