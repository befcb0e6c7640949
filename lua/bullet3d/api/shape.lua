return {
    summary = "A collision shape (collider) of an object: its geometry, local transform and properties.",
    guide = "shapes.md",
    receiver = "shape: Shape",
    text = [==[
# Identity
is_valid(self) -> boolean -- Whether the value is a live shape. It never raises.
get_collision_object(self) -> Object -- The object that it belongs to.
get_world(self) -> World -- The world of that object.
get_index(self) -> integer -- From 1. It decreases when an earlier shape is removed.
get_id(self) -> integer -- A number that its world never uses again.
get_type(self) -> integer -- A `SHAPE_TYPE_*` constant.
is_chain_segment(self) -> boolean -- Whether it is of that type.
get_chain(self) -> Chain? -- The chain that created it.

# Editing
get_shape(self) -> ShapeDefinition -- A new table, in scaled dimensions. A mesh gives only its `type`.
set_shape(self, definition: ShapeDefinition) -- Resizes this shape alone, in scaled dimensions. The type must stay.
get_geometry(self) -> Geometry -- A new handle to its unscaled geometry.
set_geometry(self, geometry: Geometry|ShapeDefinition) -- Replaces its unscaled geometry. The type may change.
set_heights(self, first_column: integer, first_row: integer, column_count: integer, heights: number[])
    Replaces a rectangle of a heightfield's samples, x fastest and in scaled dimensions. Wakes only what it touches.
get_local_transform(self) -> position: vector3, rotation: quat -- In the object's frame, in scaled dimensions.
set_local_transform(self, position: Vector, rotation: Rotation) -- Moves a shape of a compound.
get_definition(self) -> Entry -- Its unscaled geometry, transform and properties.
set_definition(self, entry: Entry|Geometry) -- Replaces all three. Omitted fields are reset to their defaults.
destroy(self, owner_key?: integer) -- Removes it from a compound. Later shapes move down.
detach(self, definition?: ObjectDefinition, owner_key?: integer) -> Object
    Makes it an object of its own, with its pose, velocity and properties. The definition has no shapes.

# Measurements and queries
get_world_transform(self) -> position: vector3, rotation: quat -- The object's transform times the local one.
get_aabb(self) -> Aabb -- Its exact bounds in the world.
get_padded_aabb(self) -> Aabb -- Its bounds with the contact margin.
get_local_center(self) -> vector3 -- Its center of mass, in the object's frame.
get_mass_properties(self) -> MassProperties -- Of this shape alone, from its density.
cast_ray(self, origin: Vector, translation: Vector) -> Hit? -- A raycast in world space, against this shape alone.
contains_point(self, point: Vector) -> boolean -- True inside and on the surface.
get_closest_point(self, point: Vector) -> vector3 -- Its nearest point; `point` itself inside a solid.
get_distance(self, other: Shape) -> distance: number, a: vector3, b: vector3
    The distance, negative for penetration, and the nearest point on each.
get_material_name(self, triangle_index?: integer) -> string? -- The name in `materials` of a hit triangle.

# For C++ hosts
get_native(self) -> lightuserdata
    A borrowed `btCollisionShape*` in scaled dimensions, valid until its object's next edit or restore.
get_native_name(self) -> string -- That shape's `getName()`, such as "Box".

# Ownership
set_owner(self) -> key: integer -- Claims it, once. `destroy`, `detach` and `set_owner_user_data` then need the key.
is_owned(self) -> boolean -- Whether it has been claimed.
get_owner_user_data(self) -> any -- The owner's value, which anyone may read.
set_owner_user_data(self, value: any, owner_key?: integer) -- Sets the owner's value.

# Types
type Shape -- A handle to a shape. It has the methods of `bullet3d.shape`.
alias Mixing = "average"|"mean"|"multiply"|"minimum"|"maximum" -- How two values combine. "mean" is geometric.
type SurfaceMaterial -- The physics material and color of a surface.
    .friction? -- Coulomb's coefficient; 0.5 by default.
    .restitution? -- Bounciness: the ratio of separation speed to approach speed; 0 by default.
    .rolling_resistance? -- The coefficient against rolling and spinning; 0 by default.
    .friction_mixing?: Mixing -- How two frictions combine; "mean" by default.
    .restitution_mixing?: Mixing -- How two restitutions combine; "maximum" by default.
    .friction_priority?: integer -- From 0, the default, to 65535. The higher of two chooses the mixing.
    .restitution_priority?: integer -- From 0, the default, to 65535. The higher of two chooses the mixing.
    .tangent_speed? -- Makes the surface a conveyor; 0 by default.
    .tangent_direction?: Vector -- The conveyor's direction in the shape's frame; +X by default.
    .custom_color?: Color? -- Its color in drawings, instead of that of its state.
type ShapeProperties: SurfaceMaterial -- The properties of a shape, other than geometry and transform.
    .density? -- Mass per unit of volume, or of area in a planar world; 1 by default.
    .surface_material?: SurfaceMaterial -- The properties of the surface, as one table.
    .world_drawing?: boolean -- Whether it is drawn; true by default.
    .filter?: Filter -- Collision filtering: its layers and mask.
    .one_way?: Vector? -- The direction of its solid side, in its own frame. By default all sides are solid.
    .trigger?: boolean -- Whether it is a sensor, which reports overlaps and does not collide.
    .trigger_events?: boolean -- Both shapes need this for trigger events; true by default.
    .contact_events?: boolean -- Report when its contacts begin and end.
    .hit_events?: boolean -- Report impacts faster than the world's `hit_threshold`.
    .contact_filter_callbacks?: boolean -- Call the target's `on_contact_filter(own, other)` in the step.
    .pre_solve_callbacks?: boolean -- Call the target's `on_pre_solve(own, other, point, normal)` in the step.
    .callback_target?: any -- A value whose methods, such as `on_hit(event)`, are called. The shape keeps it alive.
    .mover_data?: MoverData -- Its effect on character controllers.
    .fluid?: Fluid? -- Fills a trigger with a fluid, which gives buoyancy and drag. None by default.
    .user_data?: any -- Any Lua value.
    .owner_user_data?: any -- Any Lua value, for its owner.
type Entry: ShapeDefinition, ShapeProperties -- A shape of an object: a definition or a `geometry`, with properties.
    .geometry?: Geometry -- Instead of a definition.
    .position?: Vector -- In a compound's unscaled frame.
    .rotation?: Rotation -- In a compound's frame.
    .angle? -- Instead of `rotation`, in a planar world.
    .collider?: "hull"|"decomposition"|"mesh" -- How a mesh or tet mesh collides. Required unless the object is static.
    .start_mass_update?: boolean -- False leaves the mass as it is until `apply_mass_from_shapes`.
    .start_static_contacts?: boolean -- False keeps a new static shape from waking or reporting sleeping bodies.
type Filter -- Two shapes collide if each one's mask shares a bit with the other's category.
    .category_bits?: integer -- 64 bits; 1 by default.
    .mask_bits?: integer -- 64 bits; all, or -1, by default.
    .group_index?: integer -- Shapes of one positive group always collide, and of one negative group never.
type MoverData -- A shape's effect on movers.
    .push_limit? -- The maximum distance by which it blocks or depenetrates a mover in one move.
    .clip_velocity?: boolean -- False leaves it out of `mover.clip_velocity`.
type Fluid -- The contents of a trigger. Its surface is the trigger's top, against gravity.
    .density: number -- In the units of a shape's `density`.
    .linear_drag? -- The force for a unit of displaced mass and relative velocity; 2 by default.
    .angular_drag? -- The torque for a unit of displaced inertia and relative angular velocity; 2 by default.
    .velocity?: Vector -- The current, in world axes and relative to the trigger's object.
type MassProperties -- What `get_mass_properties` gives.
    .mass -- Volume, or area, times density.
    .center: vector3 -- In the object's frame.
    .inertia: vector3 -- The diagonal about that center, in the object's axes.

# Properties
is_trigger(self) -> boolean -- Whether it is a sensor, which reports overlaps and does not collide.
set_trigger(self, trigger: boolean) -- Makes it a trigger, or solid.
accessors SurfaceMaterial
accessors ShapeProperties

# Constants
constant SHAPE_TYPE_SPHERE = 0 -- `diameter` or `radius`; optional `center`.
constant SHAPE_TYPE_BOX = 1 -- `dimensions` or `half_extents`; optional `center` and `orientation`.
constant SHAPE_TYPE_CAPSULE = 2 -- `diameter` or `radius`; `height` or `total_height`. Along Y, in any world.
constant SHAPE_TYPE_HULL = 3 -- `vertices`, four or more.
constant SHAPE_TYPE_MESH = 4 -- `vertices`, `indices`; optional `materials` and `triangle_materials`.
constant SHAPE_TYPE_CYLINDER = 32 -- `diameter` or `radius`; `height`. Along Y.
constant SHAPE_TYPE_CONE = 33 -- `diameter` or `radius`; `height`. Along Y, centered on half the height.
constant SHAPE_TYPE_PLANE = 34 -- `normal`, `distance`. Solid below, and never dynamic.
constant SHAPE_TYPE_HEIGHTFIELD = 35 -- Heightmap terrain: `heights`, `columns`, `rows`, `spacing`. Never dynamic.
constant SHAPE_TYPE_TET_MESH = 36 -- `vertices`, `indices`. It collides by its surface.
constant SHAPE_TYPE_POLYLINE = 37 -- `vertices`; optional `closed` and `frame_axes`.
constant SHAPE_TYPE_CIRCLE = 38 -- Planar, and sized as a sphere.
constant SHAPE_TYPE_RECTANGLE = 39 -- Planar, and sized as a box.
constant SHAPE_TYPE_POLYGON = 40 -- Planar: convex `vertices`, wound either way.
constant SHAPE_TYPE_SEGMENT = 41 -- Planar: `point1`, `point2`.
constant SHAPE_TYPE_CHAIN_SEGMENT = 42 -- Planar, made by a chain: `ghost1`, `point1`, `point2`, `ghost2`.
]==],
}
