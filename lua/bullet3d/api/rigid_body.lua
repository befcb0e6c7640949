return {
    summary = "Mass, motion and forces of objects that are not triggers.",
    guide = "worlds.md",
    receiver = "body: Object",
    text = [==[
# General
is_valid(self) -> boolean -- Whether the value is a live object other than a trigger. It never raises.
get_world(self) -> World -- The world that contains it.
get_constraints(self) -> Constraint[] -- Its constraints (joints), oldest first.
compute_aabb(self) -> Aabb -- Its exact bounds in the world.

# Mass
get_mass(self) -> number -- 0 unless it is dynamic.
get_inverse_mass(self) -> number -- 0 unless it is dynamic.
set_mass(self, mass) -- Fixes a dynamic body's mass. The inertia follows from its shapes.
set_mass_properties(self, mass, inertia: Vector, rotation?: Rotation)
    Also sets the principal moments, about the object's axes rotated by `rotation`, until the next shape edit.
set_center_of_mass(self, center: Vector?)
    Fixes the center of mass, in the unscaled frame. With nil it comes from the shapes again. The object does not move.
get_local_inertia(self) -> vector3 -- The diagonal of the inertia, in the object's axes.
get_center_of_mass_position(self) -> vector3 -- In the world.
apply_mass_from_shapes(self) -- Recomputes the mass, after entries with `start_mass_update = false`.

# Motion
property linear_velocity: Vector -- Of the center of mass, in world axes.
property angular_velocity: Vector|number -- Radians per second, in world axes. A number only in a planar world.
property linear_factor: Vector -- Multiplies forces and impulses along each world axis. 0 locks an axis.
property angular_factor: Vector|number -- Multiplies torques about each world axis. A number only in a planar world.
property gravity: Vector
    Its own acceleration. `world.set_gravity` replaces it, unless `BT_DISABLE_WORLD_GRAVITY` is set.
property linear_damping -- The fraction of linear velocity lost each second, from 0 to 1.
property angular_damping -- The fraction of angular velocity lost each second, from 0 to 1.
get_damping(self) -> linear: number, angular: number -- Both dampings.
set_damping(self, linear, angular) -- Both dampings, each from 0 to 1.
get_velocity_in_local_point(self, offset: Vector) -> vector3 -- At an offset from the center of mass, in world axes.
get_linear_velocity_from_world_point(self, point: Vector) -> vector3 -- At a point given in the world.
get_linear_velocity_from_local_point(self, point: Vector) -> vector3 -- At a point given in the object's frame.

# Forces and impulses
apply_central_force(self, force: Vector) -- At the center of mass, for the `dt` of the next `step`.
apply_force(self, force: Vector, world_point: Vector) -- At a point in the world, for the `dt` of the next `step`.
apply_force_at_relative_position(self, force: Vector, offset: Vector)
    At an offset from the center of mass, in world axes, for the `dt` of the next `step`.
apply_torque(self, torque: Vector|number) -- For the `dt` of the next `step`. A number only in a planar world.
get_total_force(self) -> vector3 -- The sum of the forces applied for the next `step`.
get_total_torque(self) -> vector3 -- The sum of the torques applied for the next `step`.
clear_forces(self) -- Zeroes both sums.
apply_central_impulse(self, impulse: Vector) -- Changes the velocity at once.
apply_impulse(self, impulse: Vector, offset: Vector) -- At an offset from the center of mass, in world axes.
apply_linear_impulse(self, impulse: Vector, world_point: Vector) -- At a point in the world.
apply_torque_impulse(self, impulse: Vector|number)
    Changes the angular velocity at once. A number only in a planar world.

# Sleep and flags
get_linear_sleeping_threshold(self) -> number -- The speed below which it may sleep; 0.8 m/s by default.
get_angular_sleeping_threshold(self) -> number -- The angular speed below which it may sleep; 1 rad/s by default.
set_sleeping_thresholds(self, linear, angular) -- The linear and angular speeds below which it may sleep.
property flags: integer -- The `BT_*` bits; 8 by default.
has_flag(self, mask: integer) -> boolean -- Whether all these bits are set.

# Constants
constant BT_DISABLE_WORLD_GRAVITY = 1 -- The body keeps its own gravity when the world's changes.
constant BT_ENABLE_GYROSCOPIC_FORCE_EXPLICIT = 2 -- Enables the gyroscopic torque, which conserves angular momentum.
constant BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_WORLD = 4 -- The same: the three flags select one method.
constant BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_BODY = 8 -- The same, and set by default.
]==],
}
