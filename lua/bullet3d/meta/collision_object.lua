---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---@class bullet3d.collision_object.methods
local methods = {}

---Functions common to bodies and triggers (sensors): lifetime, transform, shapes and sleep.
---@class bullet3d.collision_object: bullet3d.collision_object.methods
---@field ACTIVE_TAG integer Activation state: awake.
---@field ISLAND_SLEEPING integer Activation state: asleep.
---@field WANTS_DEACTIVATION integer Activation state: ready to sleep.
---@field DISABLE_DEACTIVATION integer Activation state: never sleeps.
---@field DISABLE_SIMULATION integer Activation state: never moves.
---@field CF_DYNAMIC_OBJECT integer The flags of a dynamic body.
---@field CF_STATIC_OBJECT integer Set on static bodies and triggers.
---@field CF_KINEMATIC_OBJECT integer Set on kinematic bodies.
---@field CF_NO_CONTACT_RESPONSE integer Set on triggers.
---@field CF_CUSTOM_MATERIAL_CALLBACK integer Never set.
---@field CF_CHARACTER_OBJECT integer Never set.
---@field CF_DISABLE_VISUALIZE_OBJECT integer Never set.
---@field CF_DISABLE_SPU_COLLISION_PROCESSING integer Never set.
---@field CO_COLLISION_OBJECT integer An internal type that no object has.
---@field CO_RIGID_BODY integer The internal type of bodies.
---@field CO_GHOST_OBJECT integer The internal type of triggers.
---@field CO_SOFT_BODY integer An internal type that no object has.
---@field CO_HF_FLUID integer An internal type that no object has.
local functions = {}

---Whether the value is a live object. It never raises.
---@param object any
---@return boolean
function methods.is_valid(object) end

---Removes it, with its shapes and constraints.
---@param object bullet3d.Object
function methods.destroy(object) end

---The world that contains it.
---@param object bullet3d.Object
---@return bullet3d.World
function methods.get_world(object) end

---The `id` that it was given.
---@param object bullet3d.Object
---@return string?
function methods.get_id(object) end

---The vehicle whose chassis it is.
---@param object bullet3d.Object
---@return bullet3d.Vehicle?
function methods.get_vehicle(object) end

---The mover whose capsule it is.
---@param object bullet3d.Object
---@return bullet3d.Mover?
function methods.get_mover(object) end

---A definition from which `create_object` makes a copy. It has no `id`.
---@param object bullet3d.Object
---@return bullet3d.ObjectDefinition
function methods.get_definition(object) end

---Any Lua value.
---@param object bullet3d.Object
---@return any
function methods.get_user_data(object) end

---Any Lua value.
---@param object bullet3d.Object
---@param user_data any
function methods.set_user_data(object, user_data) end

---Whether it takes part in steps and queries.
---@param object bullet3d.Object
---@return boolean
function methods.is_enabled(object) end

---Disabling takes it out of the world and zeroes its velocities.
---@param object bullet3d.Object
---@param enabled boolean
function methods.set_enabled(object, enabled) end

---How it moves and collides.
---@param object bullet3d.Object
---@return bullet3d.ObjectType
function methods.get_type(object) end

---How it moves and collides.
---@param object bullet3d.Object
---@param type bullet3d.ObjectType
function methods.set_type(object, type) end

---Of its origin. Setting it teleports, and keeps the velocities.
---@param object bullet3d.Object
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_position(object, out) end

---Of its origin. Setting it teleports, and keeps the velocities.
---@param object bullet3d.Object
---@param position bullet3d.Vector
function methods.set_position(object, position) end

---About its origin. Setting it keeps the velocities.
---@param object bullet3d.Object
---@param out? vmath.quat
---@return vmath.quat
function methods.get_rotation(object, out) end

---About its origin. Setting it keeps the velocities.
---@param object bullet3d.Object
---@param rotation bullet3d.Rotation
function methods.set_rotation(object, rotation) end

---Its position and rotation.
---@param object bullet3d.Object
---@param out_position? vmath.vector3
---@param out_rotation? vmath.quat
---@return vmath.vector3 position
---@return vmath.quat rotation
function methods.get_world_transform(object, out_position, out_rotation) end

---For rendering: interpolation between the last two substeps. A teleport is not interpolated.
---@param object bullet3d.Object
---@param out_position? vmath.vector3
---@param out_rotation? vmath.quat
---@return vmath.vector3 position
---@return vmath.quat rotation
function methods.get_interpolated_transform(object, out_position, out_rotation) end

---Teleports it, and keeps the velocities.
---@param object bullet3d.Object
---@param position bullet3d.Vector
---@param rotation bullet3d.Rotation
function methods.set_world_transform(object, position, rotation) end

---Of all its shapes. A non-uniform scale that a shape cannot represent is an error.
---@param object bullet3d.Object
---@param out? vmath.vector3
---@return vmath.vector3
function methods.get_scale(object, out) end

---Of all its shapes. A non-uniform scale that a shape cannot represent is an error.
---@param object bullet3d.Object
---@param scale bullet3d.Vector|number
function methods.set_scale(object, scale) end

---The number of its shapes.
---@param object bullet3d.Object
---@return integer
function methods.get_shape_count(object) end

---A shape by its index, from 1.
---@param object bullet3d.Object
---@param index integer
---@return bullet3d.Shape
function methods.get_shape(object, index) end

---All its shapes, in order.
---@param object bullet3d.Object
---@return bullet3d.Shape[]
function methods.get_shapes(object) end

---Appends a shape to a compound.
---@param object bullet3d.Object
---@param entry bullet3d.Entry|bullet3d.Geometry
---@return bullet3d.Shape
function methods.add_shape(object, entry) end

---Adds one-sided terrain to a compound in a planar world.
---@param object bullet3d.Object
---@param definition bullet3d.ChainDefinition
---@return bullet3d.Chain
function methods.add_chain(object, definition) end

---The setter changes every shape, and the getter reads the first.
---@param object bullet3d.Object
---@return number
function methods.get_friction(object) end

---The setter changes every shape, and the getter reads the first.
---@param object bullet3d.Object
---@param friction number
function methods.set_friction(object, friction) end

---The setter changes every shape, and the getter reads the first.
---@param object bullet3d.Object
---@return number
function methods.get_restitution(object) end

---The setter changes every shape, and the getter reads the first.
---@param object bullet3d.Object
---@param restitution number
function methods.set_restitution(object, restitution) end

---Replaces the collision filter of every shape.
---@param object bullet3d.Object
---@param filter bullet3d.Filter
function methods.set_filter(object, filter) end

---The category bits of all its shapes together.
---@param object bullet3d.Object
---@return integer
function methods.get_collision_filter_group(object) end

---The mask bits of all its shapes together.
---@param object bullet3d.Object
---@return integer
function methods.get_collision_filter_mask(object) end

---For C++ hosts: a borrowed `btCollisionShape*` of all its shapes, valid until its next edit or restore.
---@param object bullet3d.Object
---@return lightuserdata
function methods.get_native_shape(object) end

---Its solid contact points in the last substep.
---@param object bullet3d.Object
---@return bullet3d.ObjectContact[]
function methods.get_contacts(object) end

---False while it sleeps, or is in `DISABLE_SIMULATION`.
---@param object bullet3d.Object
---@return boolean
function methods.is_awake(object) end

---The same as `is_awake`.
---@param object bullet3d.Object
---@return boolean
function methods.is_active(object) end

---Wakes it or puts it to sleep.
---@param object bullet3d.Object
---@param awake boolean
function methods.set_awake(object, awake) end

---Wakes a dynamic body or, with `force`, any object.
---@param object bullet3d.Object
---@param force? boolean
function methods.activate(object, force) end

---One of the activation constants.
---@param object bullet3d.Object
---@return integer
function methods.get_activation_state(object) end

---Has no effect in `DISABLE_DEACTIVATION` or `DISABLE_SIMULATION`.
---@param object bullet3d.Object
---@param state integer
function methods.set_activation_state(object, state) end

---Sets the state, whatever it was.
---@param object bullet3d.Object
---@param state integer
function methods.force_activation_state(object, state) end

---Seconds spent under the sleeping thresholds. It may sleep after 2.
---@param object bullet3d.Object
---@return number
function methods.get_deactivation_time(object) end

---Seconds spent under the sleeping thresholds. It may sleep after 2.
---@param object bullet3d.Object
---@param deactivation_time number
function methods.set_deactivation_time(object, deactivation_time) end

---The `CF_*` bits of its type.
---@param object bullet3d.Object
---@return integer
function methods.get_collision_flags(object) end

---Whether all these bits are set.
---@param object bullet3d.Object
---@param mask integer
---@return boolean
function methods.has_collision_flag(object, mask) end

---`CO_RIGID_BODY`, or `CO_GHOST_OBJECT` for a trigger.
---@param object bullet3d.Object
---@return integer
function methods.get_internal_type(object) end

---True for a static body and for a trigger.
---@param object bullet3d.Object
---@return boolean
function methods.is_static(object) end

---True for a kinematic body.
---@param object bullet3d.Object
---@return boolean
function methods.is_kinematic(object) end

---True for all but a dynamic body.
---@param object bullet3d.Object
---@return boolean
function methods.is_static_or_kinematic(object) end

---True for all but a trigger.
---@param object bullet3d.Object
---@return boolean
function methods.has_contact_response(object) end

---True for all but a trigger.
---@param object bullet3d.Object
---@return boolean
function methods.is_rigid_body(object) end

---True for a trigger.
---@param object bullet3d.Object
---@return boolean
function methods.is_ghost_object(object) end

---A contact with a larger separation is not solved; 1e18 m by default.
---@param object bullet3d.Object
---@return number
function methods.get_contact_processing_threshold(object) end

---A contact with a larger separation is not solved; 1e18 m by default.
---@param object bullet3d.Object
---@param contact_processing_threshold number
function methods.set_contact_processing_threshold(object, contact_processing_threshold) end

---If positive, continuous collision detection (CCD) starts at this motion per substep. Fast bodies always have it.
---@param object bullet3d.Object
---@return number
function methods.get_ccd_motion_threshold(object) end

---If positive, continuous collision detection (CCD) starts at this motion per substep. Fast bodies always have it.
---@param object bullet3d.Object
---@param ccd_motion_threshold number
function methods.set_ccd_motion_threshold(object, ccd_motion_threshold) end

---Kept for Defold's scripts. It has no effect, as the real shapes are swept.
---@param object bullet3d.Object
---@return number
function methods.get_ccd_swept_sphere_radius(object) end

---Kept for Defold's scripts. It has no effect, as the real shapes are swept.
---@param object bullet3d.Object
---@param ccd_swept_sphere_radius number
function methods.set_ccd_swept_sphere_radius(object, ccd_swept_sphere_radius) end

return functions
