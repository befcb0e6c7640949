---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---A handle to a constraint. It has the methods of `bullet3d.constraint`.
---@class bullet3d.Constraint: bullet3d.constraint.methods

---What every creator takes.
---@class bullet3d.ConstraintParams
---Whether the two bodies collide; false by default.
---@field collide_connected? boolean

---For a point-to-point.
---@class bullet3d.PivotParams: bullet3d.ConstraintParams
---In the first body's frame.
---@field pivot_a bullet3d.Vector
---In the second body's frame. Without one, in the world, and by default where `pivot_a` is.
---@field pivot_b? bullet3d.Vector

---For a hinge, cone-twist, slider or generic type.
---@class bullet3d.FrameParams: bullet3d.ConstraintParams
---In the first body's frame.
---@field frame_a_position bullet3d.Vector
---In the first body's frame.
---@field frame_a_rotation bullet3d.Rotation
---In the second body's frame, and required with one.
---@field frame_b_position? bullet3d.Vector
---In the second body's frame, and required with one.
---@field frame_b_rotation? bullet3d.Rotation
---A hinge or cone-twist lets its pivots part.
---@field angular_only? boolean
---Reverses a hinge's angle.
---@field use_reference_frame_a? boolean
---False reverses a slider's position.
---@field use_linear_reference_frame_a? boolean

---For a universal or hinge2.
---@class bullet3d.AxisParams: bullet3d.ConstraintParams
---In the world.
---@field anchor bullet3d.Vector
---In the world. It turns with the first body.
---@field axis1 bullet3d.Vector
---In the world, at right angles to `axis1`. It turns with the second body.
---@field axis2 bullet3d.Vector
