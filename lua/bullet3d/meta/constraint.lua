---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---@class bullet3d.constraint.methods
local methods = {}

---Joints between two bodies, or a body and the world.
---@class bullet3d.constraint: bullet3d.constraint.methods
---@field CONSTRAINT_TYPE_POINT_TO_POINT integer A ball-and-socket (spherical) joint.
---@field CONSTRAINT_TYPE_HINGE integer A revolute joint.
---@field CONSTRAINT_TYPE_CONE_TWIST integer A swing-twist joint.
---@field CONSTRAINT_TYPE_GENERIC_6DOF integer Six degrees of freedom.
---@field CONSTRAINT_TYPE_GENERIC_6DOF_SPRING integer Six degrees of freedom with springs.
---@field CONSTRAINT_TYPE_SLIDER integer A prismatic joint.
---@field CONSTRAINT_TYPE_UNIVERSAL integer A Cardan joint.
---@field CONSTRAINT_TYPE_HINGE2 integer A steered wheel on a spring.
---@field CONSTRAINT_TYPE_FIXED integer A weld.
---@field CONSTRAINT_TYPE_DISTANCE integer A rod, rope or spring.
---@field CONSTRAINT_TYPE_GEAR integer A pair of gears.
---@field CONSTRAINT_TYPE_PULLEY integer A pulley.
local functions = {}

---A ball-and-socket (spherical) joint. A nil `body_b` stands for the world.
---@param body_a bullet3d.Object
---@param body_b bullet3d.Object?
---@param params bullet3d.PivotParams
---@return bullet3d.Constraint
function functions.create_point_to_point(body_a, body_b, params) end

---A revolute joint: it rotates about the frames' Z.
---@param body_a bullet3d.Object
---@param body_b bullet3d.Object?
---@param params bullet3d.FrameParams
---@return bullet3d.Constraint
function functions.create_hinge(body_a, body_b, params) end

---A swing-twist joint for ragdolls: it twists about the frames' X, and swings within a cone.
---@param body_a bullet3d.Object
---@param body_b bullet3d.Object?
---@param params bullet3d.FrameParams
---@return bullet3d.Constraint
function functions.create_cone_twist(body_a, body_b, params) end

---A prismatic joint: it translates along the frames' X.
---@param body_a bullet3d.Object
---@param body_b bullet3d.Object?
---@param params bullet3d.FrameParams
---@return bullet3d.Constraint
function functions.create_slider(body_a, body_b, params) end

---Has a limit and a motor on each of six axes. By default only rotation is free.
---@param body_a bullet3d.Object
---@param body_b bullet3d.Object?
---@param params bullet3d.FrameParams
---@return bullet3d.Constraint
function functions.create_generic_6dof(body_a, body_b, params) end

---As `create_generic_6dof`, with a spring on any axis.
---@param body_a bullet3d.Object
---@param body_b bullet3d.Object
---@param params bullet3d.FrameParams
---@return bullet3d.Constraint
function functions.create_generic_6dof_spring(body_a, body_b, params) end

---A Cardan joint: it rotates about both axes.
---@param body_a bullet3d.Object
---@param body_b bullet3d.Object
---@param params bullet3d.AxisParams
---@return bullet3d.Constraint
function functions.create_universal(body_a, body_b, params) end

---A wheel: it steers about and springs along `axis1`, and spins about `axis2`.
---@param body_a bullet3d.Object
---@param body_b bullet3d.Object
---@param params bullet3d.AxisParams
---@return bullet3d.Constraint
function functions.create_hinge2(body_a, body_b, params) end

---A weld joint: it keeps the present relative pose.
---@param body_a bullet3d.Object
---@param body_b bullet3d.Object?
---@param params? bullet3d.FixedParams
---@return bullet3d.Constraint
function functions.create_fixed(body_a, body_b, params) end

---A rod, a rope or a spring between two anchors.
---@param body_a bullet3d.Object
---@param body_b bullet3d.Object?
---@param params bullet3d.DistanceParams
---@return bullet3d.Constraint
function functions.create_distance(body_a, body_b, params) end

---Body B rotates `-ratio` times as far as body A, without drift.
---@param body_a bullet3d.Object
---@param body_b bullet3d.Object?
---@param params bullet3d.GearParams
---@return bullet3d.Constraint
function functions.create_gear(body_a, body_b, params) end

---A rope over two fixed points: `length_a + ratio * length_b` never grows.
---@param body_a bullet3d.Object
---@param body_b bullet3d.Object?
---@param params bullet3d.PulleyParams
---@return bullet3d.Constraint
function functions.create_pulley(body_a, body_b, params) end

---Whether the value is a live constraint. It never raises.
---@param joint any
---@return boolean
function methods.is_valid(joint) end

---Removes it, and wakes both bodies.
---@param joint bullet3d.Constraint
function methods.destroy(joint) end

---A `CONSTRAINT_TYPE_*` constant.
---@param joint bullet3d.Constraint
---@return integer
function methods.get_type(joint) end

---Such as "cone_twist".
---@param joint bullet3d.Constraint
---@return string
function methods.get_type_name(joint) end

---The first body.
---@param joint bullet3d.Constraint
---@return bullet3d.Object
function methods.get_body_a(joint) end

---The second body, or nil for the world.
---@param joint bullet3d.Constraint
---@return bullet3d.Object?
function methods.get_body_b(joint) end

---The world of its bodies.
---@param joint bullet3d.Constraint
---@return bullet3d.World
function methods.get_world(joint) end

---Whether its bodies collide with each other.
---@param joint bullet3d.Constraint
---@return boolean
function methods.get_collide_connected(joint) end

---As last set; true by default.
---@param joint bullet3d.Constraint
---@return boolean
function methods.is_enabled(joint) end

---A disabled constraint applies no force, and its bodies collide.
---@param joint bullet3d.Constraint
---@param enabled boolean
function methods.set_enabled(joint, enabled) end

---Whether it and both bodies are enabled.
---@param joint bullet3d.Constraint
---@return boolean
function methods.is_active(joint) end

---The impulse that it applied in the last substep.
---@param joint bullet3d.Constraint
---@return number
function methods.get_applied_impulse(joint) end

---The reaction force on body A over the last substep, in world axes.
---@param joint bullet3d.Constraint
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_force(joint, out) end

---The reaction torque on body A about the pivot, likewise.
---@param joint bullet3d.Constraint
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_torque(joint, out) end

---The applied impulse that destroys it; `math.huge` by default.
---@param joint bullet3d.Constraint
---@return number
function methods.get_breaking_impulse(joint) end

---The applied impulse that destroys it; `math.huge` by default.
---@param joint bullet3d.Constraint
---@param breaking_impulse number
function methods.set_breaking_impulse(joint, breaking_impulse) end

---Of a point-to-point, each in its body's frame.
---@param joint bullet3d.Constraint
---@param out_a? vmath.vector3
---@param out_b? vmath.vector3
---@return vmath.vector3 a
---@return vmath.vector3 b
function methods.get_pivots(joint, out_a, out_b) end

---Of a point-to-point, each in its body's frame.
---@param joint bullet3d.Constraint
---@param pivot_a bullet3d.Vector
---@param pivot_b bullet3d.Vector
function methods.set_pivots(joint, pivot_a, pivot_b) end

---In the first body's frame. For the types that have frames.
---@param joint bullet3d.Constraint
---@param out_position? vmath.vector3
---@param out_rotation? vmath.quat
---@return vmath.vector3 position
---@return vmath.quat rotation
function methods.get_frame_a(joint, out_position, out_rotation) end

---In the second body's frame, or in the world.
---@param joint bullet3d.Constraint
---@param out_position? vmath.vector3
---@param out_rotation? vmath.quat
---@return vmath.vector3 position
---@return vmath.quat rotation
function methods.get_frame_b(joint, out_position, out_rotation) end

---For a hinge, a slider and the generic types.
---@param joint bullet3d.Constraint
---@param position bullet3d.Vector
---@param rotation bullet3d.Rotation
function methods.set_frame_a(joint, position, rotation) end

---For a hinge, a slider and the generic types.
---@param joint bullet3d.Constraint
---@param position bullet3d.Vector
---@param rotation bullet3d.Rotation
function methods.set_frame_b(joint, position, rotation) end

---Whether a hinge or cone-twist lets its pivots separate.
---@param joint bullet3d.Constraint
---@return boolean
function methods.is_angular_only(joint) end

---Lets the pivots of a hinge or cone-twist separate.
---@param joint bullet3d.Constraint
---@param angular_only boolean
function methods.set_angular_only(joint, angular_only) end

---A servo on a hinge, slider or cone-twist. Nil removes it.
---@param joint bullet3d.Constraint
---@param drive bullet3d.Drive?
function methods.set_drive(joint, drive) end

---As last set, with the defaults filled in.
---@param joint bullet3d.Constraint
---@return bullet3d.Drive?
function methods.get_drive(joint) end

---From -pi to pi.
---@param joint bullet3d.Constraint
---@return number
function methods.get_hinge_angle(joint) end

---Free by default.
---@param joint bullet3d.Constraint
---@return number lower
---@return number upper
function methods.get_hinge_limits(joint) end

---Equal limits lock it, and reversed ones free it. `bias` is 0.3 and `relaxation` 1 by default.
---@param joint bullet3d.Constraint
---@param lower number
---@param upper number
---@param bias? number
---@param relaxation? number
function methods.set_hinge_limits(joint, lower, upper, bias, relaxation) end

---As last set.
---@param joint bullet3d.Constraint
---@return boolean enabled
---@return number target_velocity
---@return number max_impulse
function methods.get_hinge_motor(joint) end

---`max_impulse` is for each substep.
---@param joint bullet3d.Constraint
---@param enabled boolean
---@param target_velocity number
---@param max_impulse number
function methods.set_hinge_motor(joint, enabled, target_velocity, max_impulse) end

---Sets the motor's velocity to reach `angle` in that time.
---@param joint bullet3d.Constraint
---@param angle number
---@param time_step number
function methods.set_hinge_motor_target(joint, angle, time_step) end

---In the body's frame, for a hinge without a `body_b`.
---@param joint bullet3d.Constraint
---@param axis bullet3d.Vector
function methods.set_hinge_axis(joint, axis) end

---As last set.
---@param joint bullet3d.Constraint
---@return number swing_span_1
---@return number swing_span_2
---@return number twist_span
function methods.get_cone_twist_limits(joint) end

---Half angles about Z, Y and X. The last three are 1, 0.3 and 1 by default.
---@param joint bullet3d.Constraint
---@param swing_span_1 number
---@param swing_span_2 number
---@param twist_span number
---@param softness? number
---@param bias? number
---@param relaxation? number
function methods.set_cone_twist_limits(joint, swing_span_1, swing_span_2, twist_span, softness, bias, relaxation) end

---From 0 to pi.
---@param joint bullet3d.Constraint
---@return number
function methods.get_twist_angle(joint) end

---True on the limit too.
---@param joint bullet3d.Constraint
---@return boolean
function methods.is_past_swing_limit(joint) end

---The motor has unlimited strength.
---@param joint bullet3d.Constraint
---@param enabled boolean
function methods.enable_cone_twist_motor(joint, enabled) end

---Of body A against body B or, with `constraint_space`, of frame A against frame B.
---@param joint bullet3d.Constraint
---@param rotation bullet3d.Rotation
---@param constraint_space? boolean
function methods.set_cone_twist_motor_target(joint, rotation, constraint_space) end

---Frame B minus frame A, along X.
---@param joint bullet3d.Constraint
---@return number
function methods.get_slider_position(joint) end

---By default it slides freely and cannot rotate.
---@param joint bullet3d.Constraint
---@return number lower_linear
---@return number upper_linear
---@return number lower_angular
---@return number upper_angular
function methods.get_slider_limits(joint) end

---Equal limits lock an axis, and reversed ones free it.
---@param joint bullet3d.Constraint
---@param lower_linear number
---@param upper_linear number
---@param lower_angular number
---@param upper_angular number
function methods.set_slider_limits(joint, lower_linear, upper_linear, lower_angular, upper_angular) end

---As last set.
---@param joint bullet3d.Constraint
---@param motor "linear"|"angular"
---@return boolean enabled
---@return number target_velocity
---@return number max_force
function methods.get_slider_motor(joint, motor) end

---A positive velocity raises the position, and lowers the angle.
---@param joint bullet3d.Constraint
---@param motor "linear"|"angular"
---@param enabled boolean
---@param target_velocity number
---@param max_force number
function methods.set_slider_motor(joint, motor, enabled, target_velocity, max_force) end

---As given at creation.
---@param joint bullet3d.Constraint
---@return boolean
function methods.get_use_linear_reference_frame_a(joint) end

---Axes 1 to 3 are linear, and 4 to 6 angular.
---@param joint bullet3d.Constraint
---@param axis integer
---@return number lower
---@return number upper
function methods.get_limit(joint, axis) end

---Axes 1 to 3 are linear, and 4 to 6 angular. Equal limits lock one, and reversed ones free it.
---@param joint bullet3d.Constraint
---@param axis integer
---@param lower number
---@param upper number
function methods.set_limit(joint, axis, lower, upper) end

---True for a range or a lock.
---@param joint bullet3d.Constraint
---@param axis integer
---@return boolean
function methods.is_limited(joint, axis) end

---B minus A, along axis 1 to 3.
---@param joint bullet3d.Constraint
---@param axis integer
---@return number
function methods.get_6dof_position(joint, axis) end

---A against B, about axis 1 to 3.
---@param joint bullet3d.Constraint
---@param axis integer
---@return number
function methods.get_6dof_angle(joint, axis) end

---Angular axis 1 to 3, in the world.
---@param joint bullet3d.Constraint
---@param axis integer
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_6dof_axis(joint, axis, out) end

---As last set.
---@param joint bullet3d.Constraint
---@param axis integer
---@return boolean enabled
---@return number target_velocity
---@return number max_force
---@return number bounce
function methods.get_6dof_motor(joint, axis) end

---A positive velocity lowers a position, and raises an angle. `bounce` is the restitution at the limits.
---@param joint bullet3d.Constraint
---@param axis integer
---@param enabled boolean
---@param target_velocity number
---@param max_force number
---@param bounce? number
function methods.set_6dof_motor(joint, axis, enabled, target_velocity, max_force, bounce) end

---Of a universal, hinge2, distance or pulley, in the world.
---@param joint bullet3d.Constraint
---@param out_a? vmath.vector3
---@param out_b? vmath.vector3
---@return vmath.vector3 a
---@return vmath.vector3 b
function methods.get_anchors(joint, out_a, out_b) end

---Of a universal or hinge2, in the world.
---@param joint bullet3d.Constraint
---@param out_axis1? vmath.vector3
---@param out_axis2? vmath.vector3
---@return vmath.vector3 axis1
---@return vmath.vector3 axis2
function methods.get_axes(joint, out_axis1, out_axis2) end

---Of a universal or hinge2, about each axis.
---@param joint bullet3d.Constraint
---@return number angle1
---@return number angle2
function methods.get_angles(joint) end

---For a generic spring or a hinge2.
---@param joint bullet3d.Constraint
---@param axis integer
---@param enabled boolean
function methods.enable_spring(joint, axis, enabled) end

---Force per unit of displacement.
---@param joint bullet3d.Constraint
---@param axis integer
---@param stiffness number
function methods.set_spring_stiffness(joint, axis, stiffness) end

---For a hinge2, force per unit of speed. For a generic spring, from 0 to 1, where 1 is undamped.
---@param joint bullet3d.Constraint
---@param axis integer
---@param damping number
function methods.set_spring_damping(joint, axis, damping) end

---The rest position. Without `value`, the present pose; without `axis`, that on all axes.
---@param joint bullet3d.Constraint
---@param axis? integer
---@param value? number
function methods.set_spring_equilibrium_point(joint, axis, value) end

return functions
