return {
    summary = "Functions common to bodies and triggers (sensors): lifetime, transform, shapes and sleep.",
    guide = "worlds.md",
    receiver = "object: Object",
    text = [==[
# Lifetime
is_valid(self) -> boolean -- Whether the value is a live object. It never raises.
destroy(self) -- Removes it, with its shapes and constraints.
get_world(self) -> World -- The world that contains it.
get_id(self) -> string? -- The `id` that it was given.
get_vehicle(self) -> Vehicle? -- The vehicle whose chassis it is.
get_mover(self) -> Mover? -- The mover whose capsule it is.
get_definition(self) -> ObjectDefinition -- A definition from which `create_object` makes a copy. It has no `id`.
property user_data: any -- Any Lua value.
is_enabled(self) -> boolean -- Whether it takes part in steps and queries.
set_enabled(self, enabled: boolean) -- Disabling takes it out of the world and zeroes its velocities.
property type: ObjectType -- How it moves and collides.

# Transform
property position: Vector -- Of its origin. Setting it teleports, and keeps the velocities.
property rotation: Rotation -- About its origin. Setting it keeps the velocities.
get_world_transform(self) -> position: vector3, rotation: quat -- Its position and rotation.
get_interpolated_transform(self) -> position: vector3, rotation: quat
    For rendering: interpolation between the last two substeps. A teleport is not interpolated.
set_world_transform(self, position: Vector, rotation: Rotation) -- Teleports it, and keeps the velocities.
property scale: Vector|number -- Of all its shapes. A non-uniform scale that a shape cannot represent is an error.

# Shapes
get_shape_count(self) -> integer -- The number of its shapes.
get_shape(self, index: integer) -> Shape -- A shape by its index, from 1.
get_shapes(self) -> Shape[] -- All its shapes, in order.
add_shape(self, entry: Entry|Geometry) -> Shape -- Appends a shape to a compound.
add_chain(self, definition: ChainDefinition) -> Chain -- Adds one-sided terrain to a compound in a planar world.
property friction -- The setter changes every shape, and the getter reads the first.
property restitution -- The setter changes every shape, and the getter reads the first.
set_filter(self, filter: Filter) -- Replaces the collision filter of every shape.
get_collision_filter_group(self) -> integer -- The category bits of all its shapes together.
get_collision_filter_mask(self) -> integer -- The mask bits of all its shapes together.
get_native_shape(self) -> lightuserdata
    For C++ hosts: a borrowed `btCollisionShape*` of all its shapes, valid until its next edit or restore.
get_contacts(self) -> ObjectContact[] -- Its solid contact points in the last substep.

# Sleep
is_awake(self) -> boolean -- False while it sleeps, or is in `DISABLE_SIMULATION`.
is_active(self) -> boolean -- The same as `is_awake`.
set_awake(self, awake: boolean) -- Wakes it or puts it to sleep.
activate(self, force?: boolean) -- Wakes a dynamic body or, with `force`, any object.
get_activation_state(self) -> integer -- One of the activation constants.
set_activation_state(self, state: integer) -- Has no effect in `DISABLE_DEACTIVATION` or `DISABLE_SIMULATION`.
force_activation_state(self, state: integer) -- Sets the state, whatever it was.
property deactivation_time -- Seconds spent under the sleeping thresholds. It may sleep after 2.

# Bullet's flags and settings
get_collision_flags(self) -> integer -- The `CF_*` bits of its type.
has_collision_flag(self, mask: integer) -> boolean -- Whether all these bits are set.
get_internal_type(self) -> integer -- `CO_RIGID_BODY`, or `CO_GHOST_OBJECT` for a trigger.
is_static(self) -> boolean -- True for a static body and for a trigger.
is_kinematic(self) -> boolean -- True for a kinematic body.
is_static_or_kinematic(self) -> boolean -- True for all but a dynamic body.
has_contact_response(self) -> boolean -- True for all but a trigger.
is_rigid_body(self) -> boolean -- True for all but a trigger.
is_ghost_object(self) -> boolean -- True for a trigger.
property contact_processing_threshold -- A contact with a larger separation is not solved; 1e18 m by default.
property ccd_motion_threshold
    If positive, continuous collision detection (CCD) starts at this motion per substep. Fast bodies always have it.
property ccd_swept_sphere_radius -- Kept for Defold's scripts. It has no effect, as the real shapes are swept.

# Constants
constant ACTIVE_TAG = 1 -- Activation state: awake.
constant ISLAND_SLEEPING = 2 -- Activation state: asleep.
constant WANTS_DEACTIVATION = 3 -- Activation state: ready to sleep.
constant DISABLE_DEACTIVATION = 4 -- Activation state: never sleeps.
constant DISABLE_SIMULATION = 5 -- Activation state: never moves.
constant CF_DYNAMIC_OBJECT = 0 -- The flags of a dynamic body.
constant CF_STATIC_OBJECT = 1 -- Set on static bodies and triggers.
constant CF_KINEMATIC_OBJECT = 2 -- Set on kinematic bodies.
constant CF_NO_CONTACT_RESPONSE = 4 -- Set on triggers.
constant CF_CUSTOM_MATERIAL_CALLBACK = 8 -- Never set.
constant CF_CHARACTER_OBJECT = 16 -- Never set.
constant CF_DISABLE_VISUALIZE_OBJECT = 32 -- Never set.
constant CF_DISABLE_SPU_COLLISION_PROCESSING = 64 -- Never set.
constant CO_COLLISION_OBJECT = 1 -- An internal type that no object has.
constant CO_RIGID_BODY = 2 -- The internal type of bodies.
constant CO_GHOST_OBJECT = 4 -- The internal type of triggers.
constant CO_SOFT_BODY = 8 -- An internal type that no object has.
constant CO_HF_FLUID = 16 -- An internal type that no object has.

# Types
type Object -- A handle to a body or trigger. It has the methods of `collision_object` and `rigid_body`.
alias ObjectType = "dynamic"|"static"|"kinematic"|"trigger"
    Moved by forces; fixed; moved only by its velocity; or a sensor, which reports overlaps and does not collide.
type ObjectDefinition: ShapeProperties -- An object, with `shape` or `shapes`. Shape properties are their defaults.
    .shape?: Entry|Geometry -- Its only shape, which has no local transform.
    .shapes?: (Entry|Geometry)[] -- The shapes of a compound, which can be added to and moved.
    .type?: ObjectType -- "dynamic" by default.
    .id?: string -- Unique in the world.
    .position?: Vector -- Of its origin.
    .rotation?: Rotation -- About its origin.
    .angle? -- Instead of `rotation`, in a planar world.
    .scale?: Vector|number -- 1 by default.
    .linear_velocity?: Vector -- Of the center of mass.
    .angular_velocity?: Vector|number -- Radians per second, in world axes. A number only in a planar world.
    .linear_damping? -- The fraction of linear velocity lost each second, from 0 to 1.
    .angular_damping? -- The fraction of angular velocity lost each second, from 0 to 1.
    .mass? -- Fixes the total, also through shape edits. By default it comes from the shapes.
    .center_of_mass?: Vector -- Fixes the center, in the unscaled frame. By default it comes from the shapes.
    .inertia?: Vector|number -- Principal moments, as in `set_mass_properties`. Requires `mass`.
    .inertia_rotation?: Rotation -- Of the principal axes in the object's frame. Requires `inertia`.
    .enabled?: boolean -- True by default.
    .linear_factor?: Vector -- As `set_linear_factor`.
    .angular_factor?: Vector|number -- As `set_angular_factor`.
    .gravity?: Vector -- As `set_gravity`. The world's by default.
    .flags?: integer -- As `set_flags`.
    .activation_state?: integer -- As `force_activation_state`.
    .linear_sleeping_threshold? -- As `set_sleeping_thresholds`.
    .angular_sleeping_threshold? -- As `set_sleeping_thresholds`.
    .ccd_motion_threshold? -- As `set_ccd_motion_threshold`.
    .ccd_swept_sphere_radius? -- As `set_ccd_swept_sphere_radius`.
    .contact_processing_threshold? -- As `set_contact_processing_threshold`.
    .collider?: "hull"|"decomposition"|"mesh" -- The default for its meshes and tet meshes.
    .user_data?: any -- The object's own.
type ObjectContact -- What `get_contacts` lists.
    .shape: Shape -- The object's own.
    .other_shape: Shape -- The shape that it touches.
    .other_object: Object -- The object of `other_shape`.
    .point: vector3 -- On `shape`.
    .normal: vector3 -- Towards `other_shape`.
    .distance -- Negative for penetration.
    .impulse -- The normal impulse at the point in the last substep.
]==],
}
