---@meta bullet3d.love
-- Generated from lua/bullet3d/api/ by `make reference`.

---A debug renderer for LÖVE 11.
---@class bullet3d.love
local functions = {}

---Draws the world to the current render target, which needs a depth buffer. The graphics state is preserved.
---@param world bullet3d.World
---@param camera bullet3d.Camera
---@param options? bullet3d.DrawOptions
function functions.draw(world, camera, options) end

---A LÖVE mesh of the geometry's surface, with vertex positions and normals.
---@param geometry bullet3d.Geometry
---@return any
function functions.create_mesh(geometry) end

return functions
