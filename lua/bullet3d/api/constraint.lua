return {
    summary = "Joints between two bodies, or a body and the world.",
    guide = "constraints.md",
    receiver = "joint: Constraint",
    text = [==[
# Creation
create_point_to_point(body_a: Object, body_b: Object?, params: PivotParams) -> Constraint
    A ball-and-socket (spherical) joint. A nil `body_b` stands for the world.
create_hinge(body_a: Object, body_b: Object?, params: FrameParams) -> Constraint
    A revolute joint: it rotates about the frames' Z.
create_cone_twist(body_a: Object, body_b: Object?, params: FrameParams) -> Constraint
    A swing-twist joint for ragdolls: it twists about the frames' X, and swings within a cone.
create_slider(body_a: Object, body_b: Object?, params: FrameParams) -> Constraint
    A prismatic joint: it translates along the frames' X.
create_generic_6dof(body_a: Object, body_b: Object?, params: FrameParams) -> Constraint
    Has a limit and a motor on each of six axes. By default only rotation is free.
create_generic_6dof_spring(body_a: Object, body_b: Object, params: FrameParams) -> Constraint
    As `create_generic_6dof`, with a spring on any axis.
create_universal(body_a: Object, body_b: Object, params: AxisParams) -> Constraint
    A Cardan joint: it rotates about both axes.
create_hinge2(body_a: Object, body_b: Object, params: AxisParams) -> Constraint
    A wheel: it steers about and springs along `axis1`, and spins about `axis2`.
create_fixed(body_a: Object, body_b: Object?, params?: FixedParams) -> Constraint
    A weld joint: it keeps the present relative pose.
create_distance(body_a: Object, body_b: Object?, params: DistanceParams) -> Constraint
    A rod, a rope or a spring between two anchors.
create_gear(body_a: Object, body_b: Object?, params: GearParams) -> Constraint
    Body B rotates `-ratio` times as far as body A, without drift.
create_pulley(body_a: Object, body_b: Object?, params: PulleyParams) -> Constraint
    A rope over two fixed points: `length_a + ratio * length_b` never grows.

# All types
is_valid(self) -> boolean -- Whether the value is a live constraint. It never raises.
destroy(self) -- Removes it, and wakes both bodies.
get_type(self) -> integer -- A `CONSTRAINT_TYPE_*` constant.
get_type_name(self) -> string -- Such as "cone_twist".
get_body_a(self) -> Object -- The first body.
get_body_b(self) -> Object? -- The second body, or nil for the world.
get_world(self) -> World -- The world of its bodies.
get_collide_connected(self) -> boolean -- Whether its bodies collide with each other.
is_enabled(self) -> boolean -- As last set; true by default.
set_enabled(self, enabled: boolean) -- A disabled constraint applies no force, and its bodies collide.
is_active(self) -> boolean -- Whether it and both bodies are enabled.
get_applied_impulse(self) -> number -- The impulse that it applied in the last substep.
get_force(self) -> vector3 -- The reaction force on body A over the last substep, in world axes.
get_torque(self) -> vector3 -- The reaction torque on body A about the pivot, likewise.
property breaking_impulse -- The applied impulse that destroys it; `math.huge` by default.

# Pivots and frames
get_pivots(self) -> a: vector3, b: vector3 -- Of a point-to-point, each in its body's frame.
set_pivots(self, pivot_a: Vector, pivot_b: Vector) -- Of a point-to-point, each in its body's frame.
get_frame_a(self) -> position: vector3, rotation: quat -- In the first body's frame. For the types that have frames.
get_frame_b(self) -> position: vector3, rotation: quat -- In the second body's frame, or in the world.
set_frame_a(self, position: Vector, rotation: Rotation) -- For a hinge, a slider and the generic types.
set_frame_b(self, position: Vector, rotation: Rotation) -- For a hinge, a slider and the generic types.
is_angular_only(self) -> boolean -- Whether a hinge or cone-twist lets its pivots separate.
set_angular_only(self, angular_only: boolean) -- Lets the pivots of a hinge or cone-twist separate.

# Drives
set_drive(self, drive: Drive?) -- A servo on a hinge, slider or cone-twist. Nil removes it.
get_drive(self) -> Drive? -- As last set, with the defaults filled in.

# Hinge
get_hinge_angle(self) -> number -- From -pi to pi.
get_hinge_limits(self) -> lower: number, upper: number -- Free by default.
set_hinge_limits(self, lower, upper, bias?, relaxation?)
    Equal limits lock it, and reversed ones free it. `bias` is 0.3 and `relaxation` 1 by default.
get_hinge_motor(self) -> enabled: boolean, target_velocity: number, max_impulse: number -- As last set.
set_hinge_motor(self, enabled: boolean, target_velocity, max_impulse) -- `max_impulse` is for each substep.
set_hinge_motor_target(self, angle, time_step) -- Sets the motor's velocity to reach `angle` in that time.
set_hinge_axis(self, axis: Vector) -- In the body's frame, for a hinge without a `body_b`.

# Cone-twist
get_cone_twist_limits(self) -> swing_span_1: number, swing_span_2: number, twist_span: number -- As last set.
set_cone_twist_limits(self, swing_span_1, swing_span_2, twist_span, softness?, bias?, relaxation?)
    Half angles about Z, Y and X. The last three are 1, 0.3 and 1 by default.
get_twist_angle(self) -> number -- From 0 to pi.
is_past_swing_limit(self) -> boolean -- True on the limit too.
enable_cone_twist_motor(self, enabled: boolean) -- The motor has unlimited strength.
set_cone_twist_motor_target(self, rotation: Rotation, constraint_space?: boolean)
    Of body A against body B or, with `constraint_space`, of frame A against frame B.

# Slider
get_slider_position(self) -> number -- Frame B minus frame A, along X.
get_slider_limits(self) -> lower_linear: number, upper_linear: number, lower_angular: number, upper_angular: number
    By default it slides freely and cannot rotate.
set_slider_limits(self, lower_linear, upper_linear, lower_angular, upper_angular)
    Equal limits lock an axis, and reversed ones free it.
get_slider_motor(self, motor: "linear"|"angular") -> enabled: boolean, target_velocity: number, max_force: number
    As last set.
set_slider_motor(self, motor: "linear"|"angular", enabled: boolean, target_velocity, max_force)
    A positive velocity raises the position, and lowers the angle.
get_use_linear_reference_frame_a(self) -> boolean -- As given at creation.

# Six degrees of freedom (6-DOF)
get_limit(self, axis: integer) -> lower: number, upper: number -- Axes 1 to 3 are linear, and 4 to 6 angular.
set_limit(self, axis: integer, lower, upper)
    Axes 1 to 3 are linear, and 4 to 6 angular. Equal limits lock one, and reversed ones free it.
is_limited(self, axis: integer) -> boolean -- True for a range or a lock.
get_6dof_position(self, axis: integer) -> number -- B minus A, along axis 1 to 3.
get_6dof_angle(self, axis: integer) -> number -- A against B, about axis 1 to 3.
get_6dof_axis(self, axis: integer) -> vector3 -- Angular axis 1 to 3, in the world.
get_6dof_motor(self, axis: integer) -> enabled: boolean, target_velocity: number, max_force: number, bounce: number
    As last set.
set_6dof_motor(self, axis: integer, enabled: boolean, target_velocity, max_force, bounce?)
    A positive velocity lowers a position, and raises an angle. `bounce` is the restitution at the limits.
get_anchors(self) -> a: vector3, b: vector3 -- Of a universal, hinge2, distance or pulley, in the world.
get_axes(self) -> axis1: vector3, axis2: vector3 -- Of a universal or hinge2, in the world.
get_angles(self) -> angle1: number, angle2: number -- Of a universal or hinge2, about each axis.

# Springs
enable_spring(self, axis: integer, enabled: boolean) -- For a generic spring or a hinge2.
set_spring_stiffness(self, axis: integer, stiffness) -- Force per unit of displacement.
set_spring_damping(self, axis: integer, damping)
    For a hinge2, force per unit of speed. For a generic spring, from 0 to 1, where 1 is undamped.
set_spring_equilibrium_point(self, axis?: integer, value?)
    The rest position. Without `value`, the present pose; without `axis`, that on all axes.

# Constants
constant CONSTRAINT_TYPE_POINT_TO_POINT = 1 -- A ball-and-socket (spherical) joint.
constant CONSTRAINT_TYPE_HINGE = 2 -- A revolute joint.
constant CONSTRAINT_TYPE_CONE_TWIST = 3 -- A swing-twist joint.
constant CONSTRAINT_TYPE_GENERIC_6DOF = 4 -- Six degrees of freedom.
constant CONSTRAINT_TYPE_GENERIC_6DOF_SPRING = 5 -- Six degrees of freedom with springs.
constant CONSTRAINT_TYPE_SLIDER = 6 -- A prismatic joint.
constant CONSTRAINT_TYPE_UNIVERSAL = 7 -- A Cardan joint.
constant CONSTRAINT_TYPE_HINGE2 = 8 -- A steered wheel on a spring.
constant CONSTRAINT_TYPE_FIXED = 9 -- A weld.
constant CONSTRAINT_TYPE_DISTANCE = 10 -- A rod, rope or spring.
constant CONSTRAINT_TYPE_GEAR = 11 -- A pair of gears.
constant CONSTRAINT_TYPE_PULLEY = 12 -- A pulley.

# Types
type Constraint -- A handle to a constraint. It has the methods of `bullet3d.constraint`.
type ConstraintParams -- What every creator takes.
    .collide_connected?: boolean -- Whether the two bodies collide; false by default.
type PivotParams: ConstraintParams -- For a point-to-point.
    .anchor?: Vector -- In the world, instead of the pivots.
    .pivot_a?: Vector -- In the first body's frame.
    .pivot_b?: Vector -- In the second body's frame. Without one, in the world, and by default where `pivot_a` is.
type FrameParams: ConstraintParams -- For a hinge, cone-twist, slider or generic type.
    .anchor?: Vector -- In the world; the position of body A by default. Only with `axis`.
    .axis?: Vector -- In the world, instead of the frames. Not for the generic types.
    .frame_a_position?: Vector -- In the first body's frame.
    .frame_a_rotation?: Rotation -- In the first body's frame.
    .frame_b_position?: Vector -- In the second body's frame, and required with one.
    .frame_b_rotation?: Rotation -- In the second body's frame, and required with one.
    .angular_only?: boolean -- A hinge or cone-twist lets its pivots separate.
    .use_reference_frame_a?: boolean -- Reverses a hinge's angle.
    .use_linear_reference_frame_a?: boolean -- False reverses a slider's position.
type AxisParams: ConstraintParams -- For a universal or hinge2.
    .anchor: Vector -- In the world.
    .axis1: Vector -- In the world. It rotates with the first body.
    .axis2: Vector -- In the world, at right angles to `axis1`. It rotates with the second body.
type FixedParams: ConstraintParams -- For a fixed constraint.
    .anchor?: Vector -- In the world; the position of body A by default.
type DistanceParams: ConstraintParams -- For a distance constraint.
    .anchor_a: Vector -- In the world.
    .anchor_b: Vector -- In the world.
    .min_length?: number -- The present distance by default, or 0 with a spring.
    .max_length?: number -- The present distance by default, or unlimited with a spring.
    .frequency?: number -- In hertz, of a spring whose rest length is the present distance.
    .damping_ratio?: number -- Of the spring; 0 by default.
type GearParams: ConstraintParams -- For a gear constraint.
    .axis_a: Vector -- In the world. It rotates with body A.
    .axis_b: Vector -- In the world. It rotates with body B.
    .ratio?: number -- Not 0; 1 by default.
type PulleyParams: ConstraintParams -- For a pulley.
    .anchor_a: Vector -- In the world.
    .anchor_b: Vector -- In the world.
    .ground_a: Vector -- The fixed point from which body A hangs.
    .ground_b: Vector -- The fixed point from which body B hangs.
    .ratio?: number -- Positive; 1 by default.
type Drive -- A spring-damper towards a target, with a force limit.
    .target: number|Rotation -- A hinge's angle, a slider's position or a cone-twist's rotation.
    .frequency?: number -- In hertz; 5 by default.
    .damping_ratio?: number -- 1, critical damping, by default.
    .max_force?: number -- A force for a slider, and otherwise a torque; `math.huge` by default.
]==],
}
