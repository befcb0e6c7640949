return {
    summary = "Worlds: stepping, object creation, raycasts and other queries, snapshots and save games.",
    guide = "worlds.md",
    receiver = "world: World",
    text = [==[
# Creation and stepping
create(options?: WorldOptions) -> World -- An empty world.
destroy(self) -- Frees the world and its contents immediately. `<close>` and collection do the same.
is_valid(self) -> boolean -- Whether the value is a live world. It never raises.
is_planar(self) -> boolean -- Whether it simulates in the XY plane.
step(self, dt) -> substeps: integer, remainder: number
    Simulates `dt` seconds with a fixed timestep, and accumulates the remainder for the next call.
set_substep_callback(self, callback: OnSubstep?)
    It runs before each substep, and may change the world. Its forces act for that substep.
get_events(self) -> Event[] -- The events of the last call of `step`, in a deterministic order.
property gravity: Vector -- The acceleration of each body without `BT_DISABLE_WORLD_GRAVITY`. A change wakes them.
get_worker_count(self) -> integer -- The number of workers, with the calling thread.
set_worker_count(self, worker_count: WorkerCount) -- The threads of a step and of batched casts. Results do not change.
get_statistics(self) -> Statistics -- Counts, memory use, and the time that each stage of the last `step` took.

# Rollback and save games
save_state(self, state?: State) -> State
    A snapshot of the whole simulation state. Passing an earlier `state` overwrites it and reuses its memory.
restore_state(self, state: State) -- Rolls this world back or forward to a snapshot that it saved.
get_state_hash(self) -> string -- 16 hexadecimal digits, equal for equal simulations, for desync detection.
serialize(self, options?: SerializeOptions) -> string -- The whole world, geometry included, for a save game.
deserialize(bytes: string, options?: DeserializeOptions) -> world: World?, message: string?
    A world that continues as the serialized one would, or nil and a message for truncated, damaged or newer data.

# Contents
create_object(self, definition: ObjectDefinition) -> Object
    A body or trigger (sensor), immediately visible to queries.
create_objects(self, definition: ObjectDefinition, transforms: number[]) -> Object[]
    One object for each seven numbers: position, then rotation. It creates all of them or none.
create_mover(self, definition?: MoverDefinition) -> Mover -- A kinematic character controller.
create_vehicle(self, definition: VehicleDefinition) -> Vehicle -- Puts wheels on a dynamic object.
create_soft_body(self, definition: SoftBodyDefinition) -> SoftBody -- A rope, a cloth or a soft volume.
get_object(self, id: string) -> Object? -- The object with that id.
get_collision_objects(self, max_results?: integer) -> Object[] -- The enabled objects.
get_collision_object_count(self) -> integer -- The number of enabled objects.
get_soft_bodies(self) -> SoftBody[] -- All soft bodies, oldest first.

# Raycasts and shape casts
cast_ray(self, origin: Vector, translation: Vector, filter?: QueryFilter, max_results?: integer) -> Hit[]
    A raycast: all hits on the segment from `origin` to `origin + translation`, nearest first.
cast_ray_closest(self, origin: Vector, translation: Vector, filter?: QueryFilter) -> Hit?
    A raycast: the closest hit on the segment from `origin` to `origin + translation`.
cast_shape(self, shape: QueryShape, translation: Vector, filter?: QueryFilter, max_results?: integer) -> Hit[]
    A shape cast (sweep): all hits of a convex shape that moves by `translation`, nearest first.
cast_shape_closest(self, shape: QueryShape, translation: Vector, filter?: QueryFilter) -> Hit?
    A shape cast (sweep): the closest hit of a convex shape that moves by `translation`.
cast_ray_async(self, origin: Vector, translation: Vector, callback: OnHits, filter?: QueryFilter, max_results?: integer)
    As `cast_ray`, but asynchronous: `callback` gets the hits at the end of the next step.
cast_shape_async(self, shape: QueryShape, translation: Vector, callback: OnHits, filter?: QueryFilter,
    max_results?: integer)
    As `cast_shape`, but asynchronous: `callback` gets the hits at the end of the next step.
cast_rays(self, rays: number[], filter?: QueryFilter, out?: table) -> RayResults
    The nearest hit of many rays, each six numbers: origin, then translation. Reusing `out` allocates nothing.
cast_shapes(self, shape: QueryShape, casts: number[], filter?: QueryFilter, out?: table) -> RayResults
    As `cast_rays` for a convex shape. Each cast is six numbers: position, then translation.

# Overlaps and contacts
overlap_point(self, point: Vector, filter?: QueryFilter, max_results?: integer) -> Object[]
    The objects that contain the point.
overlap_aabb(self, aabb: Bounds, filter?: QueryFilter, max_results?: integer) -> Object[]
    The objects with a shape whose AABB overlaps `aabb`.
overlap_shape(self, shape: QueryShape, filter?: QueryFilter, max_results?: integer) -> Object[]
    The objects that touch a convex shape.
overlap_shapes(self, shape: QueryShape, filter?: QueryFilter, max_results?: integer) -> Shape[]
    The shapes that touch a convex shape.
contact_test(self, object: Object, filter?: QueryFilter, max_results?: integer) -> Contact[]
    The current contacts of `object` with all others. Its own filter is ignored.
contact_pair_test(self, object_a: Object, object_b: Object, max_results?: integer) -> Contact[]
    The current contacts between two objects. Their filters are ignored.

# Explosions
apply_explosion(self, explosion: Explosion)
    Applies an outward impulse to each dynamic shape in range, in proportion to its projected area.

# Batches
get_transforms(self, objects: Object[], out?: number[]) -> number[]
    Seven numbers for each object: position, then rotation. Reusing `out` allocates nothing.
set_transforms(self, objects: Object[], transforms: number[]) -- Teleports the objects: the inverse of `get_transforms`.
get_velocities(self, objects: Object[], out?: number[]) -> number[]
    Six numbers for each body: linear, then angular velocity. Reusing `out` allocates nothing.
set_velocities(self, objects: Object[], velocities: number[]) -- The inverse of `get_velocities`.

# For renderers
get_interpolated_transforms(self, objects: Object[], out?: number[]) -> number[]
    As `get_transforms`, with interpolation between the last two substeps at alpha = remainder / `time_step`.
get_debug_lines(self, out?: table, layers?: DebugLayers) -> DebugLines -- The line segments of the selected layers.

# For Bullet
export_bullet(self) -> bytes: string, omissions: string[]
    A `.bullet` file, and a message for each thing that the format cannot express.

# Types
type World -- A handle to a world. It has the methods of `bullet3d.world`.
type WorldOptions -- What `world.create` takes.
    .gravity?: Vector -- (0, -10, 0) by default.
    .scale? -- Meters in one of your units; 1 by default. It sets tolerances, and values stay in your units.
    .time_step? -- The fixed timestep: the seconds in a substep; 1/60 by default.
    .max_substeps?: integer -- The maximum in one `step`, which drops the excess time. Unlimited by default.
    .solver_iterations?: integer -- The maximum number of solver iterations in a substep; 10 by default.
    .hit_threshold? -- The minimum approach speed for a "hit" event; 1 by default.
    .planar?: boolean -- Simulate in the XY plane.
    .worker_count?: WorkerCount -- 1 by default.
alias WorkerCount = integer|"auto" -- From 1 to 64, with the calling thread, or the CPUs that the process may use.
type Statistics -- What `get_statistics` returns.
    .object_count: integer -- The enabled objects.
    .awake_count: integer -- The bodies that are not asleep.
    .contact_count: integer -- The contact manifolds, asleep or not.
    .island_count: integer -- The groups of connected bodies that the last substep solved.
    .memory_bytes: integer -- An estimate, with snapshots and without shared geometry.
    .times: StageTimes
type StageTimes -- Seconds of wall-clock time in the last call of `step`.
    .broad_phase
    .narrow_phase
    .solver
    .events
    .continuous
    .integration
    .total
alias OnSubstep = fun(world: World, time_step: number) -- What `set_substep_callback` takes.
type State -- A snapshot from `save_state`. `<close>` and collection free it.
type SerializeOptions -- What `serialize` takes.
    .encode?: fun(value: any): string -- Called once for each Lua value that is not a boolean, number or string.
type DeserializeOptions -- What `deserialize` takes.
    .decode?: fun(text: string): any -- The inverse of `encode`.
    .worker_count?: WorkerCount -- 1 by default.
type QueryShape: ShapeDefinition -- A convex definition with all its sizes, or a convex `geometry`, and its pose.
    .geometry?: Geometry -- Instead of a definition.
    .position?: Vector -- The start position.
    .rotation?: Rotation -- The start rotation.
    .angle? -- Instead of `rotation`, in a planar world.
    .target_rotation?: Rotation -- The rotation at the end of a cast.
type QueryFilter -- Selects the shapes that a query tests.
    .category_bits?: integer -- Must share a bit with the shape's mask. All 64 by default.
    .mask_bits?: integer -- Must share a bit with the shape's category. All 64 by default.
    .group_index?: integer -- If it is not 0 and equals the shape's, positive finds and negative skips.
    .include_triggers?: boolean -- True by default.
    .ignore?: Object|Mover|Vehicle|Object[]|Mover[]|Vehicle[] -- Objects, movers and vehicles to skip.
    .report_initial_overlaps?: boolean -- A cast also reports the objects that it overlaps at its start.
type Explosion -- What `apply_explosion` takes.
    .position: Vector -- Its center.
    .radius: number -- Shapes within this distance get the full impulse.
    .impulse_per_area: number -- The impulse for a unit of projected area. A negative value pulls inward.
    .falloff? -- The distance beyond `radius` over which the impulse fades to zero; 0 by default.
    .filter?: QueryFilter -- The shapes that it affects.
type Hit -- The result of a raycast or shape cast.
    .object: Object -- What was hit.
    .shape: Shape -- Which of its shapes.
    .shape_index?: integer -- That shape's index. Nil for an initial overlap.
    .triangle_index?: integer -- For a mesh, tet mesh or heightfield; a polyline's edge.
    .fraction -- Of the translation, from 0 to 1.
    .point: vector3 -- On the surface, in the world.
    .normal: vector3 -- Of unit length, out of the surface. Zero for an initial overlap.
    .initial_overlap: boolean -- The cast overlapped the shape at its start.
    .inside: boolean -- The ray's origin is inside the shape.
alias OnHits = fun(self: any, hits: Hit[])
    Receives the hits of an asynchronous cast. `self` is the world, or in the Defold host the script.
type RayResults -- The result of `cast_rays` and `cast_shapes`.
    .shape: (Shape|false)[] -- The nearest shape for each cast, or false.
    .fraction: number[] -- For each cast; 1 for a miss.
    .normal: number[] -- Three numbers for each cast; zero for a miss.
type Contact -- A point at which two shapes touch.
    .object_a: Object -- The first object given.
    .object_b: Object -- The other.
    .shape_a: Shape -- Of `object_a`.
    .shape_b: Shape -- Of `object_b`.
    .position_a: vector3 -- The point on `shape_a`.
    .position_b: vector3 -- The point on `shape_b`.
    .normal_on_b: vector3 -- Of unit length, from b towards a.
    .distance -- Negative for penetration.
alias EventType = "contact_begin"|"contact_end"|"hit"|"trigger_begin"|"trigger_end"|"constraint_broken"
    The type of event.
type Event -- An event of a step. It has only the fields of its type, and may hold dead handles.
    .type: EventType -- The type of event.
    .shape_a: Shape -- Of contacts and hits.
    .shape_b: Shape -- Of contacts and hits.
    .point: vector3 -- Of "contact_begin" and "hit".
    .normal: vector3 -- Of "contact_begin" and "hit", from a to b.
    .approach_speed -- Of "hit".
    .impulse -- Of "hit" and "constraint_broken".
    .trigger_shape: Shape -- Of trigger events.
    .visitor_shape: Shape -- Of trigger events.
    .constraint: Constraint -- Of "constraint_broken".
type DebugLayers -- The layers of a debug view. Only `shapes` is on by default.
    .shapes?: boolean -- Shapes and soft bodies.
    .constraints?: boolean -- The frames and limits of joints.
    .contacts?: boolean -- Contact points, with their impulses.
    .aabbs?: boolean -- The bounding box of each object.
    .centers_of_mass?: boolean -- The center of mass and principal axes of each dynamic body.
    .velocities?: boolean -- Linear and angular velocities.
type DebugLines -- What `get_debug_lines` gives.
    .count: integer -- The number of lines.
    .points: number[] -- Six numbers for each: both ends, in the world.
    .colors: number[] -- Three numbers for each: red, green and blue, from 0 to 1.
]==],
}
