---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---Where to put a scene, and how to name its objects.
---@class bullet3d.SceneOptions
---Of the scene's origin.
---@field position? bullet3d.Vector
---About the scene's origin.
---@field rotation? bullet3d.Rotation
---Prepended to each node name to form the object's id.
---@field id_prefix? string

---Everything that a load created. Destroying the objects unloads it.
---@class bullet3d.Scene
---In depth-first order of their nodes.
---@field objects bullet3d.Object[]
---In depth-first order of their nodes.
---@field constraints bullet3d.Constraint[]
