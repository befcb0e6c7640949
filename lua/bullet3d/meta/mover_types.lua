---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---A handle to a character, from `world.create_mover`. It has the methods of `bullet3d.mover`.
---@class bullet3d.Mover: bullet3d.mover.methods

---The size of its capsule.
---@class bullet3d.MoverSize
---0.3 m at first.
---@field radius? number
---From feet to head; 1.8 m at first.
---@field total_height? number

---What `world.create_mover` takes.
---@class bullet3d.MoverDefinition: bullet3d.MoverSize
---Of its feet.
---@field position? bullet3d.Vector
---The highest step that it walks up; 0.3 m by default.
---@field step_height? number
---The steepest slope that it stands on, in radians; pi / 4 by default.
---@field max_slope? number
---The deepest drop that it walks down without leaving the ground; 0.3 m by default.
---@field snap_distance? number
---What it collides with.
---@field filter? bullet3d.Filter

---What `move` takes.
---@class bullet3d.MoveOptions
---Starts a fall through the one-way shapes under it.
---@field drop_through? boolean

---What `move` gives.
---@class bullet3d.MoveResult
---Where its feet are now.
---@field position vmath.vector3
---How far they went.
---@field translation vmath.vector3
---Whether it stands on something.
---@field grounded boolean
---Of that surface.
---@field ground_normal? vmath.vector3
---What it stands on.
---@field ground_shape? bullet3d.Shape
---Of that surface; zero in the air.
---@field ground_velocity vmath.vector3
---Up to 16 walls, ceilings and landings, in order.
---@field hits bullet3d.Hit[]
