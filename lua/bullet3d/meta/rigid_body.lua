---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---@class bullet3d.rigid_body.methods
local methods = {}

---Mass, motion and forces of objects that are not triggers.
---@class bullet3d.rigid_body: bullet3d.rigid_body.methods
---@field BT_DISABLE_WORLD_GRAVITY integer The body keeps its own gravity when the world's changes.
---@field BT_ENABLE_GYROSCOPIC_FORCE_EXPLICIT integer Enables the gyroscopic torque, which conserves angular momentum.
---@field BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_WORLD integer The same: the three flags select one method.
---@field BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_BODY integer The same, and set by default.
local functions = {}

---Whether the value is a live object other than a trigger. It never raises.
---@param body any
---@return boolean
function methods.is_valid(body) end

---The world that contains it.
---@param body bullet3d.Object
---@return bullet3d.World
function methods.get_world(body) end

---Its constraints (joints), oldest first.
---@param body bullet3d.Object
---@return bullet3d.Constraint[]
function methods.get_constraints(body) end

---Its exact bounds in the world.
---@param body bullet3d.Object
---@return bullet3d.Aabb
function methods.compute_aabb(body) end

---0 unless it is dynamic.
---@param body bullet3d.Object
---@return number
function methods.get_mass(body) end

---0 unless it is dynamic.
---@param body bullet3d.Object
---@return number
function methods.get_inverse_mass(body) end

---Fixes a dynamic body's mass. The inertia follows from its shapes.
---@param body bullet3d.Object
---@param mass number
function methods.set_mass(body, mass) end

---Also sets the principal moments, about the object's axes rotated by `rotation`, until the next shape edit.
---@param body bullet3d.Object
---@param mass number
---@param inertia bullet3d.Vector
---@param rotation? bullet3d.Rotation
function methods.set_mass_properties(body, mass, inertia, rotation) end

---Fixes the center of mass, in the unscaled frame. With nil it comes from the shapes again. The object does not move.
---@param body bullet3d.Object
---@param center bullet3d.Vector?
function methods.set_center_of_mass(body, center) end

---The diagonal of the inertia, in the object's axes.
---@param body bullet3d.Object
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_local_inertia(body, out) end

---In the world.
---@param body bullet3d.Object
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_center_of_mass_position(body, out) end

---Recomputes the mass, after entries with `start_mass_update = false`.
---@param body bullet3d.Object
function methods.apply_mass_from_shapes(body) end

---Of the center of mass, in world axes.
---@param body bullet3d.Object
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_linear_velocity(body, out) end

---Of the center of mass, in world axes.
---@param body bullet3d.Object
---@param linear_velocity bullet3d.Vector
function methods.set_linear_velocity(body, linear_velocity) end

---Radians per second, in world axes. A number only in a planar world.
---@param body bullet3d.Object
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_angular_velocity(body, out) end

---Radians per second, in world axes. A number only in a planar world.
---@param body bullet3d.Object
---@param angular_velocity bullet3d.Vector|number
function methods.set_angular_velocity(body, angular_velocity) end

---Multiplies forces and impulses along each world axis. 0 locks an axis.
---@param body bullet3d.Object
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_linear_factor(body, out) end

---Multiplies forces and impulses along each world axis. 0 locks an axis.
---@param body bullet3d.Object
---@param linear_factor bullet3d.Vector
function methods.set_linear_factor(body, linear_factor) end

---Multiplies torques about each world axis. A number only in a planar world.
---@param body bullet3d.Object
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_angular_factor(body, out) end

---Multiplies torques about each world axis. A number only in a planar world.
---@param body bullet3d.Object
---@param angular_factor bullet3d.Vector|number
function methods.set_angular_factor(body, angular_factor) end

---Its own acceleration. `world.set_gravity` replaces it, unless `BT_DISABLE_WORLD_GRAVITY` is set.
---@param body bullet3d.Object
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_gravity(body, out) end

---Its own acceleration. `world.set_gravity` replaces it, unless `BT_DISABLE_WORLD_GRAVITY` is set.
---@param body bullet3d.Object
---@param gravity bullet3d.Vector
function methods.set_gravity(body, gravity) end

---The fraction of linear velocity lost each second, from 0 to 1.
---@param body bullet3d.Object
---@return number
function methods.get_linear_damping(body) end

---The fraction of linear velocity lost each second, from 0 to 1.
---@param body bullet3d.Object
---@param linear_damping number
function methods.set_linear_damping(body, linear_damping) end

---The fraction of angular velocity lost each second, from 0 to 1.
---@param body bullet3d.Object
---@return number
function methods.get_angular_damping(body) end

---The fraction of angular velocity lost each second, from 0 to 1.
---@param body bullet3d.Object
---@param angular_damping number
function methods.set_angular_damping(body, angular_damping) end

---Both dampings.
---@param body bullet3d.Object
---@return number linear
---@return number angular
function methods.get_damping(body) end

---Both dampings, each from 0 to 1.
---@param body bullet3d.Object
---@param linear number
---@param angular number
function methods.set_damping(body, linear, angular) end

---At an offset from the center of mass, in world axes.
---@param body bullet3d.Object
---@param offset bullet3d.Vector
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_velocity_in_local_point(body, offset, out) end

---At a point given in the world.
---@param body bullet3d.Object
---@param point bullet3d.Vector
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_linear_velocity_from_world_point(body, point, out) end

---At a point given in the object's frame.
---@param body bullet3d.Object
---@param point bullet3d.Vector
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_linear_velocity_from_local_point(body, point, out) end

---At the center of mass, for the `dt` of the next `step`.
---@param body bullet3d.Object
---@param force bullet3d.Vector
function methods.apply_central_force(body, force) end

---At a point in the world, for the `dt` of the next `step`.
---@param body bullet3d.Object
---@param force bullet3d.Vector
---@param world_point bullet3d.Vector
function methods.apply_force(body, force, world_point) end

---At an offset from the center of mass, in world axes, for the `dt` of the next `step`.
---@param body bullet3d.Object
---@param force bullet3d.Vector
---@param offset bullet3d.Vector
function methods.apply_force_at_relative_position(body, force, offset) end

---For the `dt` of the next `step`. A number only in a planar world.
---@param body bullet3d.Object
---@param torque bullet3d.Vector|number
function methods.apply_torque(body, torque) end

---The sum of the forces applied for the next `step`.
---@param body bullet3d.Object
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_total_force(body, out) end

---The sum of the torques applied for the next `step`.
---@param body bullet3d.Object
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_total_torque(body, out) end

---Zeroes both sums.
---@param body bullet3d.Object
function methods.clear_forces(body) end

---Changes the velocity at once.
---@param body bullet3d.Object
---@param impulse bullet3d.Vector
function methods.apply_central_impulse(body, impulse) end

---At an offset from the center of mass, in world axes.
---@param body bullet3d.Object
---@param impulse bullet3d.Vector
---@param offset bullet3d.Vector
function methods.apply_impulse(body, impulse, offset) end

---At a point in the world.
---@param body bullet3d.Object
---@param impulse bullet3d.Vector
---@param world_point bullet3d.Vector
function methods.apply_linear_impulse(body, impulse, world_point) end

---Changes the angular velocity at once. A number only in a planar world.
---@param body bullet3d.Object
---@param impulse bullet3d.Vector|number
function methods.apply_torque_impulse(body, impulse) end

---The speed below which it may sleep; 0.8 m/s by default.
---@param body bullet3d.Object
---@return number
function methods.get_linear_sleeping_threshold(body) end

---The angular speed below which it may sleep; 1 rad/s by default.
---@param body bullet3d.Object
---@return number
function methods.get_angular_sleeping_threshold(body) end

---The linear and angular speeds below which it may sleep.
---@param body bullet3d.Object
---@param linear number
---@param angular number
function methods.set_sleeping_thresholds(body, linear, angular) end

---The `BT_*` bits; 8 by default.
---@param body bullet3d.Object
---@return integer
function methods.get_flags(body) end

---The `BT_*` bits; 8 by default.
---@param body bullet3d.Object
---@param flags integer
function methods.set_flags(body, flags) end

---Whether all these bits are set.
---@param body bullet3d.Object
---@param mask integer
---@return boolean
function methods.has_flag(body, mask) end

return functions
