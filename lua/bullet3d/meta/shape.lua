---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---@class bullet3d.shape.methods
local methods = {}

---A collision shape (collider) of an object: its geometry, local transform and properties.
---@class bullet3d.shape: bullet3d.shape.methods
---@field SHAPE_TYPE_SPHERE integer `diameter` or `radius`; optional `center`.
---@field SHAPE_TYPE_BOX integer `dimensions` or `half_extents`; optional `center` and `orientation`.
---@field SHAPE_TYPE_CAPSULE integer `diameter` or `radius`; `height` or `total_height`. Along Y, in any world.
---@field SHAPE_TYPE_HULL integer `vertices`, four or more.
---@field SHAPE_TYPE_MESH integer `vertices`, `indices`; optional `materials` and `triangle_materials`.
---@field SHAPE_TYPE_CYLINDER integer `diameter` or `radius`; `height`. Along Y.
---@field SHAPE_TYPE_CONE integer `diameter` or `radius`; `height`. Along Y, centered on half the height.
---@field SHAPE_TYPE_PLANE integer `normal`, `distance`. Solid below, and never dynamic.
---@field SHAPE_TYPE_HEIGHTFIELD integer Heightmap terrain: `heights`, `columns`, `rows`, `spacing`. Never dynamic.
---@field SHAPE_TYPE_TET_MESH integer `vertices`, `indices`. It collides by its surface.
---@field SHAPE_TYPE_POLYLINE integer `vertices`; optional `closed` and `frame_axes`.
---@field SHAPE_TYPE_CIRCLE integer Planar, and sized as a sphere.
---@field SHAPE_TYPE_RECTANGLE integer Planar, and sized as a box.
---@field SHAPE_TYPE_POLYGON integer Planar: convex `vertices`, wound either way.
---@field SHAPE_TYPE_SEGMENT integer Planar: `point1`, `point2`.
---@field SHAPE_TYPE_CHAIN_SEGMENT integer Planar, made by a chain: `ghost1`, `point1`, `point2`, `ghost2`.
local functions = {}

---Whether the value is a live shape. It never raises.
---@param shape any
---@return boolean
function methods.is_valid(shape) end

---The object that it belongs to.
---@param shape bullet3d.Shape
---@return bullet3d.Object
function methods.get_collision_object(shape) end

---The world of that object.
---@param shape bullet3d.Shape
---@return bullet3d.World
function methods.get_world(shape) end

---From 1. It decreases when an earlier shape is removed.
---@param shape bullet3d.Shape
---@return integer
function methods.get_index(shape) end

---A number that its world never uses again.
---@param shape bullet3d.Shape
---@return integer
function methods.get_id(shape) end

---A `SHAPE_TYPE_*` constant.
---@param shape bullet3d.Shape
---@return integer
function methods.get_type(shape) end

---Whether it is of that type.
---@param shape bullet3d.Shape
---@return boolean
function methods.is_chain_segment(shape) end

---The chain that created it.
---@param shape bullet3d.Shape
---@return bullet3d.Chain?
function methods.get_chain(shape) end

---A new table, in scaled dimensions. A mesh gives only its `type`.
---@param shape bullet3d.Shape
---@return bullet3d.ShapeDefinition
function methods.get_shape(shape) end

---Resizes this shape alone, in scaled dimensions. The type must stay.
---@param shape bullet3d.Shape
---@param definition bullet3d.ShapeDefinition
function methods.set_shape(shape, definition) end

---A new handle to its unscaled geometry.
---@param shape bullet3d.Shape
---@return bullet3d.Geometry
function methods.get_geometry(shape) end

---Replaces its unscaled geometry. The type may change.
---@param shape bullet3d.Shape
---@param geometry bullet3d.Geometry|bullet3d.ShapeDefinition
function methods.set_geometry(shape, geometry) end

---Replaces a rectangle of a heightfield's samples, x fastest and in scaled dimensions. Wakes only what it touches.
---@param shape bullet3d.Shape
---@param first_column integer
---@param first_row integer
---@param column_count integer
---@param heights number[]
function methods.set_heights(shape, first_column, first_row, column_count, heights) end

---In the object's frame, in scaled dimensions.
---@param shape bullet3d.Shape
---@param out_position? vmath.vector3
---@param out_rotation? vmath.quat
---@return vmath.vector3 position
---@return vmath.quat rotation
function methods.get_local_transform(shape, out_position, out_rotation) end

---Moves a shape of a compound.
---@param shape bullet3d.Shape
---@param position bullet3d.Vector
---@param rotation bullet3d.Rotation
function methods.set_local_transform(shape, position, rotation) end

---Its unscaled geometry, transform and properties.
---@param shape bullet3d.Shape
---@return bullet3d.Entry
function methods.get_definition(shape) end

---Replaces all three. Omitted fields are reset to their defaults.
---@param shape bullet3d.Shape
---@param entry bullet3d.Entry|bullet3d.Geometry
function methods.set_definition(shape, entry) end

---Removes it from a compound. Later shapes move down.
---@param shape bullet3d.Shape
---@param owner_key? integer
function methods.destroy(shape, owner_key) end

---Makes it an object of its own, with its pose, velocity and properties. The definition has no shapes.
---@param shape bullet3d.Shape
---@param definition? bullet3d.ObjectDefinition
---@param owner_key? integer
---@return bullet3d.Object
function methods.detach(shape, definition, owner_key) end

---The object's transform times the local one.
---@param shape bullet3d.Shape
---@param out_position? vmath.vector3
---@param out_rotation? vmath.quat
---@return vmath.vector3 position
---@return vmath.quat rotation
function methods.get_world_transform(shape, out_position, out_rotation) end

---Its exact bounds in the world.
---@param shape bullet3d.Shape
---@return bullet3d.Aabb
function methods.get_aabb(shape) end

---Its bounds with the contact margin.
---@param shape bullet3d.Shape
---@return bullet3d.Aabb
function methods.get_padded_aabb(shape) end

---Its center of mass, in the object's frame.
---@param shape bullet3d.Shape
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_local_center(shape, out) end

---Of this shape alone, from its density.
---@param shape bullet3d.Shape
---@return bullet3d.MassProperties
function methods.get_mass_properties(shape) end

---A raycast in world space, against this shape alone.
---@param shape bullet3d.Shape
---@param origin bullet3d.Vector
---@param translation bullet3d.Vector
---@return bullet3d.Hit?
function methods.cast_ray(shape, origin, translation) end

---True inside and on the surface.
---@param shape bullet3d.Shape
---@param point bullet3d.Vector
---@return boolean
function methods.contains_point(shape, point) end

---Its nearest point; `point` itself inside a solid.
---@param shape bullet3d.Shape
---@param point bullet3d.Vector
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_closest_point(shape, point, out) end

---The distance, negative for penetration, and the nearest point on each.
---@param shape bullet3d.Shape
---@param other bullet3d.Shape
---@param out_a? vmath.vector3
---@param out_b? vmath.vector3
---@return number distance
---@return vmath.vector3 a
---@return vmath.vector3 b
function methods.get_distance(shape, other, out_a, out_b) end

---The name in `materials` of a hit triangle.
---@param shape bullet3d.Shape
---@param triangle_index? integer
---@return string?
function methods.get_material_name(shape, triangle_index) end

---A borrowed `btCollisionShape*` in scaled dimensions, valid until its object's next edit or restore.
---@param shape bullet3d.Shape
---@return lightuserdata
function methods.get_native(shape) end

---That shape's `getName()`, such as "Box".
---@param shape bullet3d.Shape
---@return string
function methods.get_native_name(shape) end

---Claims it, once. `destroy`, `detach` and `set_owner_user_data` then need the key.
---@param shape bullet3d.Shape
---@return integer key
function methods.set_owner(shape) end

---Whether it has been claimed.
---@param shape bullet3d.Shape
---@return boolean
function methods.is_owned(shape) end

---The owner's value, which anyone may read.
---@param shape bullet3d.Shape
---@return any
function methods.get_owner_user_data(shape) end

---Sets the owner's value.
---@param shape bullet3d.Shape
---@param value any
---@param owner_key? integer
function methods.set_owner_user_data(shape, value, owner_key) end

---Whether it is a sensor, which reports overlaps and does not collide.
---@param shape bullet3d.Shape
---@return boolean
function methods.is_trigger(shape) end

---Makes it a trigger, or solid.
---@param shape bullet3d.Shape
---@param trigger boolean
function methods.set_trigger(shape, trigger) end

---Coulomb's coefficient; 0.5 by default.
---@param shape bullet3d.Shape
---@return number
function methods.get_friction(shape) end

---Coulomb's coefficient; 0.5 by default.
---@param shape bullet3d.Shape
---@param friction number
function methods.set_friction(shape, friction) end

---Bounciness: the ratio of separation speed to approach speed; 0 by default.
---@param shape bullet3d.Shape
---@return number
function methods.get_restitution(shape) end

---Bounciness: the ratio of separation speed to approach speed; 0 by default.
---@param shape bullet3d.Shape
---@param restitution number
function methods.set_restitution(shape, restitution) end

---The coefficient against rolling and spinning; 0 by default.
---@param shape bullet3d.Shape
---@return number
function methods.get_rolling_resistance(shape) end

---The coefficient against rolling and spinning; 0 by default.
---@param shape bullet3d.Shape
---@param rolling_resistance number
function methods.set_rolling_resistance(shape, rolling_resistance) end

---How two frictions combine; "mean" by default.
---@param shape bullet3d.Shape
---@return bullet3d.Mixing
function methods.get_friction_mixing(shape) end

---How two frictions combine; "mean" by default.
---@param shape bullet3d.Shape
---@param friction_mixing bullet3d.Mixing
function methods.set_friction_mixing(shape, friction_mixing) end

---How two restitutions combine; "maximum" by default.
---@param shape bullet3d.Shape
---@return bullet3d.Mixing
function methods.get_restitution_mixing(shape) end

---How two restitutions combine; "maximum" by default.
---@param shape bullet3d.Shape
---@param restitution_mixing bullet3d.Mixing
function methods.set_restitution_mixing(shape, restitution_mixing) end

---From 0, the default, to 65535. The higher of two chooses the mixing.
---@param shape bullet3d.Shape
---@return integer
function methods.get_friction_priority(shape) end

---From 0, the default, to 65535. The higher of two chooses the mixing.
---@param shape bullet3d.Shape
---@param friction_priority integer
function methods.set_friction_priority(shape, friction_priority) end

---From 0, the default, to 65535. The higher of two chooses the mixing.
---@param shape bullet3d.Shape
---@return integer
function methods.get_restitution_priority(shape) end

---From 0, the default, to 65535. The higher of two chooses the mixing.
---@param shape bullet3d.Shape
---@param restitution_priority integer
function methods.set_restitution_priority(shape, restitution_priority) end

---Makes the surface a conveyor; 0 by default.
---@param shape bullet3d.Shape
---@return number
function methods.get_tangent_speed(shape) end

---Makes the surface a conveyor; 0 by default.
---@param shape bullet3d.Shape
---@param tangent_speed number
function methods.set_tangent_speed(shape, tangent_speed) end

---The conveyor's direction in the shape's frame; +X by default.
---@param shape bullet3d.Shape
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_tangent_direction(shape, out) end

---The conveyor's direction in the shape's frame; +X by default.
---@param shape bullet3d.Shape
---@param tangent_direction bullet3d.Vector
function methods.set_tangent_direction(shape, tangent_direction) end

---Its color in drawings, instead of that of its state.
---@param shape bullet3d.Shape
---@return vmath.vector4?
function methods.get_custom_color(shape) end

---Its color in drawings, instead of that of its state.
---@param shape bullet3d.Shape
---@param custom_color bullet3d.Color?
function methods.set_custom_color(shape, custom_color) end

---Mass per unit of volume, or of area in a planar world; 1 by default.
---@param shape bullet3d.Shape
---@return number
function methods.get_density(shape) end

---Mass per unit of volume, or of area in a planar world; 1 by default.
---@param shape bullet3d.Shape
---@param density number
function methods.set_density(shape, density) end

---The properties of the surface, as one table.
---@param shape bullet3d.Shape
---@return bullet3d.SurfaceMaterial
function methods.get_surface_material(shape) end

---The properties of the surface, as one table.
---@param shape bullet3d.Shape
---@param surface_material bullet3d.SurfaceMaterial
function methods.set_surface_material(shape, surface_material) end

---Whether it is drawn; true by default.
---@param shape bullet3d.Shape
---@return boolean
function methods.get_world_drawing(shape) end

---Whether it is drawn; true by default.
---@param shape bullet3d.Shape
---@param world_drawing boolean
function methods.set_world_drawing(shape, world_drawing) end

---Collision filtering: its layers and mask.
---@param shape bullet3d.Shape
---@return bullet3d.Filter
function methods.get_filter(shape) end

---Collision filtering: its layers and mask.
---@param shape bullet3d.Shape
---@param filter bullet3d.Filter
function methods.set_filter(shape, filter) end

---The direction of its solid side, in its own frame. By default all sides are solid.
---@param shape bullet3d.Shape
---@return vmath.vector3?
function methods.get_one_way(shape) end

---The direction of its solid side, in its own frame. By default all sides are solid.
---@param shape bullet3d.Shape
---@param one_way bullet3d.Vector?
function methods.set_one_way(shape, one_way) end

---Both shapes need this for trigger events; true by default.
---@param shape bullet3d.Shape
---@return boolean
function methods.get_trigger_events(shape) end

---Both shapes need this for trigger events; true by default.
---@param shape bullet3d.Shape
---@param trigger_events boolean
function methods.set_trigger_events(shape, trigger_events) end

---Report when its contacts begin and end.
---@param shape bullet3d.Shape
---@return boolean
function methods.get_contact_events(shape) end

---Report when its contacts begin and end.
---@param shape bullet3d.Shape
---@param contact_events boolean
function methods.set_contact_events(shape, contact_events) end

---Report impacts faster than the world's `hit_threshold`.
---@param shape bullet3d.Shape
---@return boolean
function methods.get_hit_events(shape) end

---Report impacts faster than the world's `hit_threshold`.
---@param shape bullet3d.Shape
---@param hit_events boolean
function methods.set_hit_events(shape, hit_events) end

---Call the target's `on_contact_filter(own, other)` in the step.
---@param shape bullet3d.Shape
---@return boolean
function methods.get_contact_filter_callbacks(shape) end

---Call the target's `on_contact_filter(own, other)` in the step.
---@param shape bullet3d.Shape
---@param contact_filter_callbacks boolean
function methods.set_contact_filter_callbacks(shape, contact_filter_callbacks) end

---Call the target's `on_pre_solve(own, other, point, normal)` in the step.
---@param shape bullet3d.Shape
---@return boolean
function methods.get_pre_solve_callbacks(shape) end

---Call the target's `on_pre_solve(own, other, point, normal)` in the step.
---@param shape bullet3d.Shape
---@param pre_solve_callbacks boolean
function methods.set_pre_solve_callbacks(shape, pre_solve_callbacks) end

---A value whose methods, such as `on_hit(event)`, are called. The shape keeps it alive.
---@param shape bullet3d.Shape
---@return any
function methods.get_callback_target(shape) end

---A value whose methods, such as `on_hit(event)`, are called. The shape keeps it alive.
---@param shape bullet3d.Shape
---@param callback_target any
function methods.set_callback_target(shape, callback_target) end

---Its effect on character controllers.
---@param shape bullet3d.Shape
---@return bullet3d.MoverData
function methods.get_mover_data(shape) end

---Its effect on character controllers.
---@param shape bullet3d.Shape
---@param mover_data bullet3d.MoverData
function methods.set_mover_data(shape, mover_data) end

---Fills a trigger with a fluid, which gives buoyancy and drag. None by default.
---@param shape bullet3d.Shape
---@return bullet3d.Fluid?
function methods.get_fluid(shape) end

---Fills a trigger with a fluid, which gives buoyancy and drag. None by default.
---@param shape bullet3d.Shape
---@param fluid bullet3d.Fluid?
function methods.set_fluid(shape, fluid) end

---Any Lua value.
---@param shape bullet3d.Shape
---@return any
function methods.get_user_data(shape) end

---Any Lua value.
---@param shape bullet3d.Shape
---@param user_data any
function methods.set_user_data(shape, user_data) end

return functions
