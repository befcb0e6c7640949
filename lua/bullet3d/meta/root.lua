---@meta bullet3d
-- Generated from lua/bullet3d/api/ by `make reference`.

---3D physics for game scripts, on Bullet, with Defold's API.
---@class bullet3d
---@field world bullet3d.world
---@field collision_object bullet3d.collision_object
---@field rigid_body bullet3d.rigid_body
---@field shape bullet3d.shape
---@field geometry bullet3d.geometry
---@field constraint bullet3d.constraint
---@field mover bullet3d.mover
---@field vehicle bullet3d.vehicle
---@field chain bullet3d.chain
---@field soft_body bullet3d.soft_body
---@field model bullet3d.model
---@field scene bullet3d.scene
---@field vmath bullet3d.vmath
---@field draw bullet3d.draw
---@field love bullet3d.love
---@field defold bullet3d.defold
local functions = {}

---The signature and meaning of a function, a namespace, a handle's methods, or anything by its name, such as "cast_ray"
---or "Hit". Other text is searched for. With no argument, an overview.
---@param subject? any
---@return string
function functions.help(subject) end

---A readable description of a handle, alive or dead, or of a definition, hit, contact, move result or event.
---@param value any
---@return string
function functions.describe(value) end

---Of the Bullet in use.
---@return bullet3d.Version
function functions.get_version() end

---The current world. A default one is created if there is none, or it has been destroyed.
---@return bullet3d.World
function functions.get_world() end

---Makes a world the current one. Nil clears it.
---@param world? bullet3d.World
function functions.set_world(world) end

---The current world's object with that id. The Defold host takes any URL.
---@param id string
---@return bullet3d.Object?
function functions.get_collision_object(id) end

---As `get_collision_object`, but nil for a trigger.
---@param id string
---@return bullet3d.Object?
function functions.get_rigid_body(id) end

---The part of its id before any `#`. In the Defold host, a hash of that.
---@param object bullet3d.Object
---@return string?
function functions.get_gameobject_id(object) end

return functions
