---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---A perspective camera whose up is +Y.
---@class bullet3d.Camera
---In the world.
---@field position bullet3d.Vector
---The point at the center of the view.
---@field target bullet3d.Vector
---The vertical field of view in radians; pi / 3 by default.
---@field fov? number

---What `draw` takes.
---@class bullet3d.DrawOptions: bullet3d.DebugLayers
---Draws solid rigid bodies between their last two substeps.
---@field interpolate? boolean
---Draws shapes as lines instead of solids.
---@field wireframe? boolean
---Whether solids cast shadows; true by default.
---@field shadows? boolean
