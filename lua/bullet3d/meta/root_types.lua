---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---A vector as an argument. Tables keep double precision. In a planar world z may be left out.
---@alias bullet3d.Vector vmath.vector3|number[]|{ x: number, y: number, z: number? }

---A quaternion in xyzw order, which is normalized. In a planar world it may be an angle in radians.
---@alias bullet3d.Rotation vmath.quat|number[]|{ x: number, y: number, z: number, w: number }|number

---An array of vectors, or a flat array of their components.
---@alias bullet3d.Points bullet3d.Vector[]|number[]

---Red, green, blue and optionally alpha, each from 0 to 1.
---@alias bullet3d.Color vmath.vector4|number[]

---An axis-aligned bounding box (AABB).
---@class bullet3d.Aabb
---The minimum corner.
---@field lower vmath.vector3
---The maximum corner.
---@field upper vmath.vector3

---An axis-aligned bounding box as an argument, such as an `Aabb`.
---@class bullet3d.Bounds
---The minimum corner.
---@field lower bullet3d.Vector
---The maximum corner.
---@field upper bullet3d.Vector

---What `get_version` gives.
---@class bullet3d.Version
---Such as "3.24".
---@field version string
---Such as 324.
---@field number integer
---Such as 3.
---@field major integer
---Such as 24.
---@field minor integer
