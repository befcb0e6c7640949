---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---@class bullet3d.world.methods
local methods = {}

---Worlds: stepping, object creation, raycasts and other queries, snapshots and save games.
---@class bullet3d.world: bullet3d.world.methods
local functions = {}

---An empty world.
---@param options? bullet3d.WorldOptions
---@return bullet3d.World
function functions.create(options) end

---Frees the world and its contents immediately. `<close>` and collection do the same.
---@param world bullet3d.World
function methods.destroy(world) end

---Whether the value is a live world. It never raises.
---@param world any
---@return boolean
function methods.is_valid(world) end

---Whether it simulates in the XY plane.
---@param world bullet3d.World
---@return boolean
function methods.is_planar(world) end

---Simulates `dt` seconds with a fixed timestep, and accumulates the remainder for the next call.
---@param world bullet3d.World
---@param dt number
---@return integer substeps
---@return number remainder
function methods.step(world, dt) end

---It runs before each substep, and may change the world. Its forces act for that substep.
---@param world bullet3d.World
---@param callback bullet3d.OnSubstep?
function methods.set_substep_callback(world, callback) end

---The events of the last call of `step`, in a deterministic order.
---@param world bullet3d.World
---@return bullet3d.Event[]
function methods.get_events(world) end

---The acceleration of each body without `BT_DISABLE_WORLD_GRAVITY`. A change wakes them.
---@param world bullet3d.World
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_gravity(world, out) end

---The acceleration of each body without `BT_DISABLE_WORLD_GRAVITY`. A change wakes them.
---@param world bullet3d.World
---@param gravity bullet3d.Vector
function methods.set_gravity(world, gravity) end

---The number of workers, with the calling thread.
---@param world bullet3d.World
---@return integer
function methods.get_worker_count(world) end

---The threads of a step and of batched casts. Results do not change.
---@param world bullet3d.World
---@param worker_count bullet3d.WorkerCount
function methods.set_worker_count(world, worker_count) end

---Counts, memory use, and the time that each stage of the last `step` took.
---@param world bullet3d.World
---@return bullet3d.Statistics
function methods.get_statistics(world) end

---A snapshot of the whole simulation state. Passing an earlier `state` overwrites it and reuses its memory.
---@param world bullet3d.World
---@param state? bullet3d.State
---@return bullet3d.State
function methods.save_state(world, state) end

---Rolls this world back or forward to a snapshot that it saved.
---@param world bullet3d.World
---@param state bullet3d.State
function methods.restore_state(world, state) end

---16 hexadecimal digits, equal for equal simulations, for desync detection.
---@param world bullet3d.World
---@return string
function methods.get_state_hash(world) end

---The whole world, geometry included, for a save game.
---@param world bullet3d.World
---@param options? bullet3d.SerializeOptions
---@return string
function methods.serialize(world, options) end

---A world that continues as the serialized one would, or nil and a message for truncated, damaged or newer data.
---@param bytes string
---@param options? bullet3d.DeserializeOptions
---@return bullet3d.World? world
---@return string? message
function functions.deserialize(bytes, options) end

---A body or trigger (sensor), immediately visible to queries.
---@param world bullet3d.World
---@param definition bullet3d.ObjectDefinition
---@return bullet3d.Object
function methods.create_object(world, definition) end

---One object for each seven numbers: position, then rotation. It creates all of them or none.
---@param world bullet3d.World
---@param definition bullet3d.ObjectDefinition
---@param transforms number[]
---@return bullet3d.Object[]
function methods.create_objects(world, definition, transforms) end

---A kinematic character controller.
---@param world bullet3d.World
---@param definition? bullet3d.MoverDefinition
---@return bullet3d.Mover
function methods.create_mover(world, definition) end

---Puts wheels on a dynamic object.
---@param world bullet3d.World
---@param definition bullet3d.VehicleDefinition
---@return bullet3d.Vehicle
function methods.create_vehicle(world, definition) end

---A rope, a cloth or a soft volume.
---@param world bullet3d.World
---@param definition bullet3d.SoftBodyDefinition
---@return bullet3d.SoftBody
function methods.create_soft_body(world, definition) end

---The object with that id.
---@param world bullet3d.World
---@param id string
---@return bullet3d.Object?
function methods.get_object(world, id) end

---The enabled objects.
---@param world bullet3d.World
---@param max_results? integer
---@return bullet3d.Object[]
function methods.get_collision_objects(world, max_results) end

---The number of enabled objects.
---@param world bullet3d.World
---@return integer
function methods.get_collision_object_count(world) end

---All soft bodies, oldest first.
---@param world bullet3d.World
---@return bullet3d.SoftBody[]
function methods.get_soft_bodies(world) end

---A raycast: all hits on the segment from `origin` to `origin + translation`, nearest first.
---@param world bullet3d.World
---@param origin bullet3d.Vector
---@param translation bullet3d.Vector
---@param filter? bullet3d.QueryFilter
---@param max_results? integer
---@return bullet3d.Hit[]
function methods.cast_ray(world, origin, translation, filter, max_results) end

---A raycast: the closest hit on the segment from `origin` to `origin + translation`.
---@param world bullet3d.World
---@param origin bullet3d.Vector
---@param translation bullet3d.Vector
---@param filter? bullet3d.QueryFilter
---@return bullet3d.Hit?
function methods.cast_ray_closest(world, origin, translation, filter) end

---A shape cast (sweep): all hits of a convex shape that moves by `translation`, nearest first.
---@param world bullet3d.World
---@param shape bullet3d.QueryShape
---@param translation bullet3d.Vector
---@param filter? bullet3d.QueryFilter
---@param max_results? integer
---@return bullet3d.Hit[]
function methods.cast_shape(world, shape, translation, filter, max_results) end

---A shape cast (sweep): the closest hit of a convex shape that moves by `translation`.
---@param world bullet3d.World
---@param shape bullet3d.QueryShape
---@param translation bullet3d.Vector
---@param filter? bullet3d.QueryFilter
---@return bullet3d.Hit?
function methods.cast_shape_closest(world, shape, translation, filter) end

---As `cast_ray`, but asynchronous: `callback` gets the hits at the end of the next step.
---@param world bullet3d.World
---@param origin bullet3d.Vector
---@param translation bullet3d.Vector
---@param callback bullet3d.OnHits
---@param filter? bullet3d.QueryFilter
---@param max_results? integer
function methods.cast_ray_async(world, origin, translation, callback, filter, max_results) end

---As `cast_shape`, but asynchronous: `callback` gets the hits at the end of the next step.
---@param world bullet3d.World
---@param shape bullet3d.QueryShape
---@param translation bullet3d.Vector
---@param callback bullet3d.OnHits
---@param filter? bullet3d.QueryFilter
---@param max_results? integer
function methods.cast_shape_async(world, shape, translation, callback, filter, max_results) end

---The nearest hit of many rays, each six numbers: origin, then translation. Reusing `out` allocates nothing.
---@param world bullet3d.World
---@param rays number[]
---@param filter? bullet3d.QueryFilter
---@param out? table
---@return bullet3d.RayResults
function methods.cast_rays(world, rays, filter, out) end

---As `cast_rays` for a convex shape. Each cast is six numbers: position, then translation.
---@param world bullet3d.World
---@param shape bullet3d.QueryShape
---@param casts number[]
---@param filter? bullet3d.QueryFilter
---@param out? table
---@return bullet3d.RayResults
function methods.cast_shapes(world, shape, casts, filter, out) end

---The objects that contain the point.
---@param world bullet3d.World
---@param point bullet3d.Vector
---@param filter? bullet3d.QueryFilter
---@param max_results? integer
---@return bullet3d.Object[]
function methods.overlap_point(world, point, filter, max_results) end

---The objects with a shape whose AABB overlaps `aabb`.
---@param world bullet3d.World
---@param aabb bullet3d.Bounds
---@param filter? bullet3d.QueryFilter
---@param max_results? integer
---@return bullet3d.Object[]
function methods.overlap_aabb(world, aabb, filter, max_results) end

---The objects that touch a convex shape.
---@param world bullet3d.World
---@param shape bullet3d.QueryShape
---@param filter? bullet3d.QueryFilter
---@param max_results? integer
---@return bullet3d.Object[]
function methods.overlap_shape(world, shape, filter, max_results) end

---The shapes that touch a convex shape.
---@param world bullet3d.World
---@param shape bullet3d.QueryShape
---@param filter? bullet3d.QueryFilter
---@param max_results? integer
---@return bullet3d.Shape[]
function methods.overlap_shapes(world, shape, filter, max_results) end

---The current contacts of `object` with all others. Its own filter is ignored.
---@param world bullet3d.World
---@param object bullet3d.Object
---@param filter? bullet3d.QueryFilter
---@param max_results? integer
---@return bullet3d.Contact[]
function methods.contact_test(world, object, filter, max_results) end

---The current contacts between two objects. Their filters are ignored.
---@param world bullet3d.World
---@param object_a bullet3d.Object
---@param object_b bullet3d.Object
---@param max_results? integer
---@return bullet3d.Contact[]
function methods.contact_pair_test(world, object_a, object_b, max_results) end

---Applies an outward impulse to each dynamic shape in range, in proportion to its projected area.
---@param world bullet3d.World
---@param explosion bullet3d.Explosion
function methods.apply_explosion(world, explosion) end

---Seven numbers for each object: position, then rotation. Reusing `out` allocates nothing.
---@param world bullet3d.World
---@param objects bullet3d.Object[]
---@param out? number[]
---@return number[]
function methods.get_transforms(world, objects, out) end

---Teleports the objects: the inverse of `get_transforms`.
---@param world bullet3d.World
---@param objects bullet3d.Object[]
---@param transforms number[]
function methods.set_transforms(world, objects, transforms) end

---Six numbers for each body: linear, then angular velocity. Reusing `out` allocates nothing.
---@param world bullet3d.World
---@param objects bullet3d.Object[]
---@param out? number[]
---@return number[]
function methods.get_velocities(world, objects, out) end

---The inverse of `get_velocities`.
---@param world bullet3d.World
---@param objects bullet3d.Object[]
---@param velocities number[]
function methods.set_velocities(world, objects, velocities) end

---As `get_transforms`, with interpolation between the last two substeps at alpha = remainder / `time_step`.
---@param world bullet3d.World
---@param objects bullet3d.Object[]
---@param out? number[]
---@return number[]
function methods.get_interpolated_transforms(world, objects, out) end

---The line segments of the selected layers.
---@param world bullet3d.World
---@param out? table
---@param layers? bullet3d.DebugLayers
---@return bullet3d.DebugLines
function methods.get_debug_lines(world, out, layers) end

---A `.bullet` file, and a message for each thing that the format cannot express.
---@param world bullet3d.World
---@return string bytes
---@return string[] omissions
function methods.export_bullet(world) end

return functions
