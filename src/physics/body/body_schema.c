#include "physics/body/body_schema.h"

#include <string.h>

#include "physics/body/compound_edit.h"
#include "physics/state/compound/chain.h"
#include "physics/state/compound/compound_bvh.h"
#include "physics/state/compound/compound_mass.h"
#include "physics/state/compound/slot_array.h"
#include "physics/state/proxy/proxy_tree.h"
#include "physics/state/schema/common_schemas.h"
#include "physics/state/sleep.h"

// clang-format off
#define SCHEMA_TYPE MassSums
DEFINE_SCHEMA(MASS_SUMS_SCHEMA,
    {1, MEMBER(origin), AS_POSITION},
    {2, MEMBER(mass), AS_FINITE},
    {3, MEMBER(moment), AS_FINITE},
    {4, MEMBER(inertia), AS_FINITE},
    {5, MEMBER(peak_mass), AS_NOT_NEGATIVE},
    {6, MEMBER(peak_inertia), AS_NOT_NEGATIVE},
    {7, MEMBER(term_count), AS_UNSIGNED(MAX_SLOTS)});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE CompoundMass
DEFINE_SCHEMA(COMPOUND_MASS_SCHEMA,
    {1, MEMBER(weighted), AS_RECORD(MassSums, MASS_SUMS_SCHEMA)},
    {2, MEMBER(massless), AS_RECORD(MassSums, MASS_SUMS_SCHEMA)},
    {3, MEMBER(inner_radius), AS_DOUBLES(0, HUGE_VAL)},
    {4, MEMBER(removal_count), AS_UNSIGNED(UINT32_MAX)});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE Object
DEFINE_SCHEMA(OBJECT_SCHEMA,
    ENTITY_FIELDS,
    {3, MEMBER(type), AS_UNSIGNED(OBJECT_TRIGGER)},
    {4, MEMBER(compound), AS_BOOL},
    {5, MEMBER(enabled), AS_BOOL},
    {6, MEMBER(activation), AS_SIGNED},
    {7, MEMBER(transform), AS_TRANSFORM},
    {8, MEMBER(scale), AS_DOUBLES(MIN_SCALE, MAX_SCALE)},
    {9, MEMBER(center), AS_POSITION},
    {10, MEMBER(linear_velocity), AS_VELOCITY},
    {11, MEMBER(angular_velocity), AS_VELOCITY},
    {12, MEMBER(gravity), AS_DOUBLES_WITHIN(MAX_ACCELERATION)},
    {13, MEMBER(force), AS_DOUBLES_WITHIN(2 * MAX_FORCE)},
    {14, MEMBER(torque), AS_DOUBLES_WITHIN(2 * MAX_FORCE)},
    {15, MEMBER(linear_factor), AS_DOUBLES_WITHIN(MAX_COEFFICIENT)},
    {16, MEMBER(angular_factor), AS_DOUBLES_WITHIN(MAX_COEFFICIENT)},
    {17, MEMBER(mass.total), AS_DOUBLES(MIN_MASS, MAX_MASS)},
    {18, MEMBER(mass.inverse), AS_NOT_NEGATIVE},
    {19, MEMBER(mass.inverse_inertia), AS_NOT_NEGATIVE},
    {20, MEMBER(mass.frame), AS_TRANSFORM},
    {21, MEMBER(mass.total_is_fixed), AS_BOOL},
    {22, MEMBER(mass.center_is_fixed), AS_BOOL},
    {23, MEMBER(has_explicit_inertia), AS_BOOL},
    {24, MEMBER(explicit_inertia), AS_NOT_NEGATIVE},
    {25, MEMBER(explicit_axes), AS_ROTATION},
    {26, OPTIONAL_MEMBER(compound_mass), AS_RECORD(CompoundMass, COMPOUND_MASS_SCHEMA)},
    {27, MEMBER(tuning.linear_damping), AS_DOUBLES(0, 1)},
    {28, MEMBER(tuning.angular_damping), AS_DOUBLES(0, 1)},
    {29, MEMBER(tuning.linear_sleeping_threshold), AS_NOT_NEGATIVE},
    {30, MEMBER(tuning.angular_sleeping_threshold), AS_NOT_NEGATIVE},
    {31, MEMBER(tuning.deactivation_time), AS_FINITE},
    {32, MEMBER(tuning.flags), AS_SIGNED},
    {33, MEMBER(tuning.ccd_motion_threshold), AS_NOT_NEGATIVE},
    {34, MEMBER(tuning.ccd_swept_sphere_radius), AS_NOT_NEGATIVE},
    {35, MEMBER(tuning.contact_processing_threshold), AS_FINITE},
    {36, MEMBER(previous_transform), AS_TRANSFORM, .is_unhashed = true},
    {37, MEMBER(previous_substep), AS_UNSIGNED(MAX_SERIAL), .is_unhashed = true},
    {38, MEMBER(rest), AS_TRANSFORM},
    {39, MEMBER(rest_velocity), AS_VELOCITY},
    {40, MEMBER(mass.stable_inertia), AS_NOT_NEGATIVE},
    {41, MEMBER(proxy.travel), AS_NOT_NEGATIVE},
    {42, MEMBER(proxy.rotation_sum), AS_FINITE},
    {43, MEMBER(proxy.bounds), AS_ANY_DOUBLES},
    {44, MEMBER(proxy.fat_bounds), AS_ANY_DOUBLES},
    {45, MEMBER(proxy.edited_bounds), AS_ANY_DOUBLES},
    {46, MEMBER(proxy.needs_pairs), AS_BOOL},
    {47, MEMBER(proxy.needs_sweep), AS_BOOL},
    {0, MEMBER(bounding_radius), AS_DERIVED},
    {0, MEMBER(rotational_radius), AS_DERIVED},
    {0, MEMBER(inner_radius), AS_DERIVED},
    {0, MEMBER(slot_count), AS_DERIVED},
    {0, MEMBER(first_slot), AS_DERIVED},
    {0, ARRAY_MEMBER(slots), AS_DERIVED},
    {0, MEMBER(trigger_count), AS_DERIVED},
    {0, MEMBER(fluid_count), AS_DERIVED},
    {0, MEMBER(reporting_count), AS_DERIVED},
    {0, MEMBER(unbounded_count), AS_DERIVED},
    {0, MEMBER(list_index), AS_DERIVED},
    {0, MEMBER(mover), AS_DERIVED},
    {0, MEMBER(vehicle), AS_DERIVED},
    {0, MEMBER(first_joint_edge), AS_DERIVED},
    {0, MEMBER(proxy.used_colors), AS_DERIVED},
    {0, MEMBER(proxy.leaf), AS_CACHE},
    {0, MEMBER(proxy.layer), AS_CACHE},
    {0, MEMBER(compound_bvh), AS_CACHE});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE Slot
DEFINE_SCHEMA(SLOT_SCHEMA,
    ENTITY_FIELDS,
    {3, MEMBER(object), AS_LINK(ENTITY_OBJECT)},
    {4, MEMBER(chain), AS_NULLABLE_LINK(ENTITY_CHAIN)},
    {5, MEMBER(geometry), AS_GEOMETRY},
    {6, MEMBER(collider), AS_UNSIGNED(COLLIDER_DECOMPOSITION)},
    {7, MEMBER(local), AS_TRANSFORM},
    {8, MEMBER(shape.transform), AS_TRANSFORM},
    {9, MEMBER(wakes_from), AS_UNSIGNED(MAX_SERIAL)},
    {10, MEMBER(properties.filter), AS_RECORD(Filter, FILTER_SCHEMA)},
    {11, MEMBER(properties.trigger), AS_BOOL},
    {12, MEMBER(properties.trigger_events), AS_BOOL},
    {13, MEMBER(properties.contact_events), AS_BOOL},
    {14, MEMBER(properties.hit_events), AS_BOOL},
    {15, MEMBER(properties.contact_filter_callbacks), AS_BOOL},
    {16, MEMBER(properties.pre_solve_callbacks), AS_BOOL},
    {17, MEMBER(properties.world_drawing), AS_BOOL, .is_unhashed = true},
    {18, MEMBER(properties.clip_velocity), AS_BOOL},
    {19, MEMBER(properties.push_limit), AS_DOUBLES(0, FLT_MAX)},
    {20, MEMBER(properties.density), AS_DOUBLES(0, MAX_MASS)},
    {21, MEMBER(properties.one_way), AS_DIRECTION},
    {22, MEMBER(properties.material.friction), AS_DOUBLES_WITHIN(MAX_COEFFICIENT)},
    {23, MEMBER(properties.material.restitution), AS_DOUBLES_WITHIN(MAX_COEFFICIENT)},
    {24, MEMBER(properties.material.rolling_resistance), AS_DOUBLES(0, MAX_COEFFICIENT)},
    {25, MEMBER(properties.material.tangent_speed), AS_DOUBLES_WITHIN(MAX_SPEED)},
    {26, MEMBER(properties.material.tangent_direction), AS_DIRECTION},
    {27, MEMBER(properties.material.custom_color), AS_FLOATS_IN(0, 1), .is_unhashed = true},
    {28, MEMBER(properties.material.friction_mixing), AS_UNSIGNED(MIXING_MAXIMUM)},
    {29, MEMBER(properties.material.restitution_mixing), AS_UNSIGNED(MIXING_MAXIMUM)},
    {30, MEMBER(properties.material.friction_priority), AS_UNSIGNED(UINT16_MAX)},
    {31, MEMBER(properties.material.restitution_priority), AS_UNSIGNED(UINT16_MAX)},
    {32, MEMBER(shape.scale), AS_DOUBLES(MIN_SCALE / 2, 2 * MAX_SCALE)},
    {33, MEMBER(properties.fluid.density), AS_DOUBLES(0, MAX_MASS)},
    {34, MEMBER(properties.fluid.linear_drag), AS_DOUBLES(0, MAX_COEFFICIENT)},
    {35, MEMBER(properties.fluid.angular_drag), AS_DOUBLES(0, MAX_COEFFICIENT)},
    {36, MEMBER(properties.fluid.velocity), AS_DOUBLES_WITHIN(MAX_SPEED)},
    {0, MEMBER(shape.geometry), AS_DERIVED},
    {0, MEMBER(shape.planar), AS_DERIVED},
    {0, MEMBER(at_origin), AS_DERIVED},
    {0, MEMBER(array_position), AS_DERIVED},
    {0, MEMBER(leaf), AS_CACHE},
    {0, MEMBER(has_leaf), AS_CACHE});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE Chain
DEFINE_SCHEMA(CHAIN_SCHEMA,
    ENTITY_FIELDS,
    {3, MEMBER(first_segment), AS_LINK(ENTITY_SLOT)},
    {4, MEMBER(segment_count), AS_UNSIGNED_IN(1, MAX_SLOTS)},
    {5, MEMBER(loop), AS_BOOL});
#undef SCHEMA_TYPE
// clang-format on

/* Objects */

static void initialize_object(Entity *entity) {
    ((Object *)entity)->proxy.layer = LAYER_NONE;
}

static bool load_object(Entity *entity, Error *) {
    object_update_world_counts((Object *)entity, 1);
    return true;
}

static bool reserve_object_caches(Entity *entity, const Entity *saved) {
    Object *object = (Object *)entity;
    const Object *source = (const Object *)saved;
    if (!source->compound_mass)
        return true;
    if (!object->compound_bvh && !(object->compound_bvh = calloc(1, sizeof(CompoundBvh))))
        return false;
    Bvh *tree = &object->compound_bvh->tree;
    return source->slot_count <= tree->leaf_count || bvh_reserve(tree, source->slot_count - tree->leaf_count);
}

/* Inserts all slots into an empty tree, and otherwise only `slot`, unless that is nullptr. */
static void insert_missing_leaves(const Object *object, Slot *slot) {
    CompoundBvh *bvh = object->compound_bvh;
    if (bvh && bvh->tree.leaf_count == 0)
        for (uint32_t i = 0; i < object->slot_count; i++)
            compound_bvh_insert_leaf(bvh, object_get_slot(object, i));
    if (bvh && slot && !slot->has_leaf)
        compound_bvh_insert_leaf(bvh, slot);
    if (bvh && bvh->tree.leaf_count == object->slot_count)
        bvh_flush(&bvh->tree);
}

static bool is_finite_aabb(Aabb box) {
    return vec3_within(box.lower, 2 * MAX_STORED_LENGTH) && vec3_within(box.upper, 2 * MAX_STORED_LENGTH) &&
           vec3_min_component(aabb_half_extents(box)) >= 0;
}

static bool validate_object(Entity *entity, Error *error) {
    Object *object = (Object *)entity;
    if (object->compound ? object->slot_count > MAX_UNINDEXED_SLOTS && !object->compound_mass
                         : object->slot_count != 1 || object->compound_mass)
        return fail(error, "the object has the wrong number of shapes");
    bool is_dynamic = object->type == OBJECT_DYNAMIC;
    if (object->mass.inverse != (is_dynamic ? 1 / object->mass.total : 0) ||
        (!is_dynamic && !vec3_is_zero(object->mass.inverse_inertia)))
        return fail(error, "the object's mass does not match its type");
    if ((object->list_index[LIST_AWAKE] != 0) !=
        ((is_dynamic || object->type == OBJECT_KINEMATIC) && object->enabled && object_is_awake(object)))
        return fail(error, "the list of awake objects does not match the object's activation state");
    if (proxy_is_in_tree(object) ? !is_finite_aabb(object->proxy.bounds) || !is_finite_aabb(object->proxy.fat_bounds)
                                 : !aabb_is_empty(object->proxy.fat_bounds))
        return fail(error, "the object's bounds are invalid");
    if (!reserve_object_caches(entity, entity))
        return fail_memory(error);
    insert_missing_leaves(object, nullptr);
    object_update_radii(object);
    return true;
}

static void invalidate_object_caches(Entity *entity, const Entity *saved) {
    Object *object = (Object *)entity;
    const Object *source = (const Object *)saved;
    Proxy *proxy = &object->proxy;
    if (!source || proxy_get_target_layer(source) != proxy->layer)
        proxy_remove_leaf(object);
    else if (proxy->layer != LAYER_NONE && !(vec3_equal(proxy->fat_bounds.lower, source->proxy.fat_bounds.lower) &&
                                             vec3_equal(proxy->fat_bounds.upper, source->proxy.fat_bounds.upper)))
        bvh_move_deferred(&entity->world->trees[proxy->layer], proxy->leaf, source->proxy.fat_bounds);
    if (!source && object->compound_bvh) {
        bvh_free(&object->compound_bvh->tree);
        free(object->compound_bvh);
        object->compound_bvh = nullptr;
    }
}

static void update_object_caches(Entity *entity) {
    proxy_update_layer((Object *)entity);
    insert_missing_leaves((Object *)entity, nullptr);
}

const EntityType OBJECT_TYPE = {
    .schema = &OBJECT_SCHEMA,
    .marks_changes = true,
    .initialize = initialize_object,
    .load = load_object,
    .validate = validate_object,
    .reserve_caches = reserve_object_caches,
    .invalidate_caches = invalidate_object_caches,
    .update_caches = update_object_caches,
};

/* Slots */

static bool is_near_shape(const Shape *a, const Shape *b) {
    constexpr double TOLERANCE = 1e-9;
    return vec3_within(vec3_sub(a->transform.p, b->transform.p), TOLERANCE * (1 + vec3_length(a->transform.p))) &&
           fabs(quat_dot(a->transform.q, b->transform.q)) >= 1 - TOLERANCE &&
           vec3_within(vec3_sub(vec3_div(a->scale, b->scale), vec3_splat(1)), TOLERANCE);
}

/* The stored transform and scale are kept, since computing them again could round differently. */
static bool load_slot(Entity *entity, Error *error) {
    Slot *slot = (Slot *)entity;
    Object *object = slot_get_object(slot);
    SlotDef def = slot_get_def(slot);
    Shape shape;
    if (!slot->geometry || object->slot_count == MAX_SLOTS)
        return fail(error, "the shape has no geometry, or its object has too many shapes");
    if (!slot_def_init_shape(object, object->type, object->scale, &def, &shape, error))
        return false;
    if (!is_near_shape(&shape, &slot->shape))
        return fail(error, "the shape's transform does not match its definition");
    if (!slot_array_reserve(object, 1))
        return fail_memory(error);
    slot->shape.geometry = shape.geometry;
    slot->shape.planar = shape.planar;
    slot->at_origin = transform_is_identity(slot->shape.transform);
    slot_array_append(object, slot);
    object_update_slot_counts(object, slot, 1);
    entity->world->slot_count++;
    return true;
}

static bool validate_slot(Entity *entity, Error *error) {
    const Slot *slot = (const Slot *)entity;
    const Chain *chain = (const Chain *)world_get_entity(entity->world, slot->chain);
    const Slot *first = chain ? world_get_slot(entity->world, chain->first_segment) : nullptr;
    return !chain ||
           (first->object == slot->object && slot_get_index(slot) - slot_get_index(first) < chain->segment_count) ||
           fail(error, "the shape is not a segment of its chain");
}

static void invalidate_slot_caches(Entity *entity, const Entity *) {
    Slot *slot = (Slot *)entity;
    CompoundBvh *bvh = slot->has_leaf ? slot_get_object(slot)->compound_bvh : nullptr;
    if (bvh)
        bvh_remove(&bvh->tree, slot->leaf);
    slot->has_leaf = false;
}

static void update_slot_caches(Entity *entity) {
    insert_missing_leaves(slot_get_object((Slot *)entity), (Slot *)entity);
}

const EntityType SLOT_TYPE = {
    .schema = &SLOT_SCHEMA,
    .marks_changes = true,
    .load = load_slot,
    .validate = validate_slot,
    .invalidate_caches = invalidate_slot_caches,
    .update_caches = update_slot_caches,
};

/* Chains */

static bool validate_chain(Entity *entity, Error *error) {
    const Chain *chain = (const Chain *)entity;
    const Slot *first = world_get_slot(entity->world, chain->first_segment);
    const Object *object = slot_get_object(first);
    bool is_valid = object->compound && chain->segment_count <= object->slot_count - slot_get_index(first);
    for (uint32_t i = 0; is_valid && i < chain->segment_count; i++)
        is_valid = chain_get_segment(chain, i)->chain == entity->id.index;
    return is_valid || fail(error, "the chain's segments are invalid");
}

const EntityType CHAIN_TYPE = {.schema = &CHAIN_SCHEMA, .marks_changes = true, .validate = validate_chain};
