---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---@class bullet3d.mover.methods
local methods = {}

---Kinematic character controllers, for stairs, slopes and moving platforms.
---@class bullet3d.mover: bullet3d.mover.methods
local functions = {}

---Moves the character controller by collide and slide, with ground snapping. It applies no gravity.
---@param mover bullet3d.Mover
---@param translation bullet3d.Vector
---@param options? bullet3d.MoveOptions
---@return bullet3d.MoveResult
function methods.move(mover, translation, options) end

---`velocity` without its components into the last move's ground, walls and ceilings.
---@param mover bullet3d.Mover
---@param velocity bullet3d.Vector
---@param out? vmath.vector3
---@return vmath.vector3
function methods.clip_velocity(mover, velocity, out) end

---Resizes it about its feet. False, changing nothing, if it would not fit.
---@param mover bullet3d.Mover
---@param size bullet3d.MoverSize
---@return boolean
function methods.set_size(mover, size) end

---Of its feet. Setting it teleports.
---@param mover bullet3d.Mover
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_position(mover, out) end

---Of its feet. Setting it teleports.
---@param mover bullet3d.Mover
---@param position bullet3d.Vector
function methods.set_position(mover, position) end

---Its kinematic capsule, which raycasts hit and triggers detect.
---@param mover bullet3d.Mover
---@return bullet3d.Object
function methods.get_object(mover) end

---Whether the value is a live mover. It never raises.
---@param mover any
---@return boolean
function methods.is_valid(mover) end

---Removes it, with its object.
---@param mover bullet3d.Mover
function methods.destroy(mover) end

return functions
