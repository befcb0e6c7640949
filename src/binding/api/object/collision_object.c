/* bullet3d.collision_object. Its scalar settings are in tuning.c. */
#include <stdio.h>

#include "binding/definitions/object_definition.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"
#include "physics/body/motion.h"
#include "physics/contact/contact_points.h"
#include "physics/state/sleep.h"

enum { CF_STATIC_OBJECT = 1, CF_KINEMATIC_OBJECT = 2, CF_NO_CONTACT_RESPONSE = 4 };
enum { CO_RIGID_BODY = 2, CO_GHOST_OBJECT = 4 };

static const Constant CONSTANTS[] = {
    {"ACTIVE_TAG", ACTIVE_TAG},
    {"ISLAND_SLEEPING", ISLAND_SLEEPING},
    {"WANTS_DEACTIVATION", WANTS_DEACTIVATION},
    {"DISABLE_DEACTIVATION", DISABLE_DEACTIVATION},
    {"DISABLE_SIMULATION", DISABLE_SIMULATION},
    {"CF_DYNAMIC_OBJECT", 0},
    {"CF_STATIC_OBJECT", CF_STATIC_OBJECT},
    {"CF_KINEMATIC_OBJECT", CF_KINEMATIC_OBJECT},
    {"CF_NO_CONTACT_RESPONSE", CF_NO_CONTACT_RESPONSE},
    {"CF_CUSTOM_MATERIAL_CALLBACK", 8},
    {"CF_CHARACTER_OBJECT", 16},
    {"CF_DISABLE_VISUALIZE_OBJECT", 32},
    {"CF_DISABLE_SPU_COLLISION_PROCESSING", 64},
    {"CO_COLLISION_OBJECT", 1},
    {"CO_RIGID_BODY", CO_RIGID_BODY},
    {"CO_GHOST_OBJECT", CO_GHOST_OBJECT},
    {"CO_SOFT_BODY", 8},
    {"CO_HF_FLUID", 16},
    {nullptr, 0},
};

static int return_nothing_or_raise(lua_State *L, bool succeeded, const Error *error) {
    if (!succeeded)
        raise_failure(L, error);
    return 0;
}

/* Lifetime and identity */

static int destroy(lua_State *L) {
    object_destroy(edit_object(L, 1));
    release_dead_handles(L, 1);
    return 0;
}

static int get_id(lua_State *L) {
    check_object(L, 1);
    lua_getiuservalue(L, 1, OBJECT_ID);
    return 1;
}

static int get_user_data(lua_State *L) {
    check_object(L, 1);
    lua_getiuservalue(L, 1, OBJECT_USER_DATA);
    return 1;
}

static int set_user_data(lua_State *L) {
    mark_handle_modified(&check_object(L, 1)->entity);
    lua_settop(L, 2);
    lua_setiuservalue(L, 1, OBJECT_USER_DATA);
    return 0;
}

static int is_enabled(lua_State *L) {
    return return_boolean(L, check_object(L, 1)->enabled);
}

static int set_enabled(lua_State *L) {
    bool enabled = read_boolean(argument(L, 2, "enabled"));
    object_set_enabled(edit_object(L, 1), enabled);
    return 0;
}

/* Type, and Bullet's flags for it */

static int get_type(lua_State *L) {
    lua_pushstring(L, OBJECT_TYPE_NAMES[check_object(L, 1)->type]);
    return 1;
}

static int set_type(lua_State *L) {
    ObjectType type = (ObjectType)read_option(argument(L, 2, "type"), OBJECT_TYPE_NAMES);
    Error error;
    return return_nothing_or_raise(L, object_set_type(edit_object(L, 1), type, &error), &error);
}

static int32_t compute_collision_flags(const Object *object) {
    static const int32_t FLAGS[] = {[OBJECT_STATIC] = CF_STATIC_OBJECT,
                                    [OBJECT_KINEMATIC] = CF_KINEMATIC_OBJECT,
                                    [OBJECT_TRIGGER] = CF_STATIC_OBJECT | CF_NO_CONTACT_RESPONSE};
    return FLAGS[object->type];
}

static int get_collision_flags(lua_State *L) {
    return return_integer(L, compute_collision_flags(check_object(L, 1)));
}

static int has_collision_flag(lua_State *L) {
    int32_t mask = read_unchecked_integer(argument(L, 2, "mask"));
    return return_boolean(L, (compute_collision_flags(check_object(L, 1)) & mask) == mask);
}

static int get_internal_type(lua_State *L) {
    return return_integer(L, check_object(L, 1)->type == OBJECT_TRIGGER ? CO_GHOST_OBJECT : CO_RIGID_BODY);
}

/* The method `name` returns `expected` if the object has any of `flags`, and else the opposite. */
typedef struct FlagTest {
    const char *name;
    int32_t flags;
    bool expected;
} FlagTest;

static const FlagTest FLAG_TESTS[] = {
    {"is_static", CF_STATIC_OBJECT, true},
    {"is_kinematic", CF_KINEMATIC_OBJECT, true},
    {"is_static_or_kinematic", CF_STATIC_OBJECT | CF_KINEMATIC_OBJECT, true},
    {"has_contact_response", CF_NO_CONTACT_RESPONSE, false},
    {"is_rigid_body", CF_NO_CONTACT_RESPONSE, false},
    {"is_ghost_object", CF_NO_CONTACT_RESPONSE, true},
};

static int test_flags(lua_State *L) {
    const FlagTest *test = get_descriptor(L);
    return return_boolean(L, ((compute_collision_flags(check_object(L, 1)) & test->flags) != 0) == test->expected);
}

/* Pose and scale */

static int get_position(lua_State *L) {
    return return_vector(L, check_object(L, 1)->transform.p, 2);
}

static int get_rotation(lua_State *L) {
    return return_rotation(L, check_object(L, 1)->transform.q, 2);
}

static int get_world_transform(lua_State *L) {
    return return_pose(L, check_object(L, 1)->transform, 2);
}

static int get_interpolated_transform(lua_State *L) {
    return return_pose(L, object_get_interpolated_transform(check_object(L, 1)), 2);
}

static int teleport_object(lua_State *L, Object *object, Vec3 position, Quat rotation) {
    Error error;
    return return_nothing_or_raise(L, object_set_transform(object, transform(position, rotation), &error), &error);
}

static int set_position(lua_State *L) {
    Vec3 position = read_vector(argument(L, 2, "position"), MAX_COORDINATE);
    Object *object = edit_object(L, 1);
    return teleport_object(L, object, position, object->transform.q);
}

static int set_rotation(lua_State *L) {
    Quat rotation = read_rotation(argument(L, 2, "rotation"));
    Object *object = edit_object(L, 1);
    return teleport_object(L, object, object->transform.p, rotation);
}

static int set_world_transform(lua_State *L) {
    Vec3 position = read_vector(argument(L, 2, "position"), MAX_COORDINATE);
    Quat rotation = read_rotation(argument(L, 3, "rotation"));
    return teleport_object(L, edit_object(L, 1), position, rotation);
}

static int get_scale(lua_State *L) {
    return return_vector(L, check_object(L, 1)->scale, 2);
}

static int set_scale(lua_State *L) {
    Vec3 scale = read_scale(argument(L, 2, "scale"));
    Error error;
    return return_nothing_or_raise(L, object_set_scale(edit_object(L, 1), scale, &error), &error);
}

/* Sleep */

static int get_activation_state(lua_State *L) {
    return return_integer(L, check_object(L, 1)->activation);
}

static int change_activation(lua_State *L, bool force) {
    int32_t state = read_unchecked_integer(argument(L, 2, "state"));
    object_set_activation(edit_object(L, 1), state, force);
    return 0;
}

static int set_activation_state(lua_State *L) {
    return change_activation(L, false);
}

static int force_activation_state(lua_State *L) {
    return change_activation(L, true);
}

static int activate(lua_State *L) {
    bool force = read_boolean_or(argument(L, 2, "force"), false);
    Object *object = edit_object(L, 1);
    if (force || object->type == OBJECT_DYNAMIC)
        object_wake(object);
    return 0;
}

static int is_awake(lua_State *L) {
    return return_boolean(L, object_is_awake(check_object(L, 1)));
}

static int set_awake(lua_State *L) {
    bool awake = read_boolean(argument(L, 2, "awake"));
    Object *object = edit_object(L, 1);
    if (!awake)
        object_set_activation(object, ISLAND_SLEEPING, false);
    else if (object->type == OBJECT_DYNAMIC)
        object_wake(object);
    return 0;
}

/* Shapes and their shared properties */

static int get_shape_count(lua_State *L) {
    return return_integer(L, check_object(L, 1)->slot_count);
}

static int get_shape(lua_State *L) {
    const Object *object = check_object(L, 1);
    lua_Integer index = read_integer(argument(L, 2, "index"), 1, object->slot_count);
    push_entity(L, 1, ENTITY_SLOT, object_get_slot(object, index - 1)->entity.id);
    return 1;
}

static int get_shapes(lua_State *L) {
    uint32_t count;
    const EntityId *ids = push_slot_ids(L, &count);
    push_entities(L, 1, ENTITY_SLOT, ids, count);
    return 1;
}

typedef struct Coefficient {
    const char *name;
    size_t offset; /* in ShapeProperties */
} Coefficient;

static const Coefficient COEFFICIENTS[] = {
    {"friction", offsetof(ShapeProperties, material.friction)},
    {"restitution", offsetof(ShapeProperties, material.restitution)},
};

static double *get_coefficient_pointer(ShapeProperties *properties, const Coefficient *coefficient) {
    return (double *)(void *)((char *)properties + coefficient->offset);
}

static int get_coefficient(lua_State *L) {
    const Object *object = check_object(L, 1);
    if (object->slot_count > 0)
        return return_number(L, *get_coefficient_pointer(&object_get_slot(object, 0)->properties, get_descriptor(L)));
    ShapeProperties defaults = make_default_properties();
    return return_number(L, *get_coefficient_pointer(&defaults, get_descriptor(L)));
}

static int set_coefficient(lua_State *L) {
    const Coefficient *coefficient = get_descriptor(L);
    double value = read_number(argument(L, 2, coefficient->name), RANGE_WITHIN(MAX_COEFFICIENT));
    const Object *object = edit_object(L, 1);
    for (uint32_t i = 0; i < object->slot_count; i++) {
        ShapeProperties properties = object_get_slot(object, i)->properties;
        *get_coefficient_pointer(&properties, coefficient) = value;
        slot_set_properties(object_get_slot(object, i), &properties);
    }
    return 0;
}

static int set_filter(lua_State *L) {
    Input input = argument(L, 2, "filter");
    if (!is_given(input))
        raise_expected(input, "a table");
    Filter filter = read_filter_or(input, make_default_properties().filter);
    const Object *object = edit_object(L, 1);
    for (uint32_t i = 0; i < object->slot_count; i++) {
        Slot *slot = object_get_slot(object, i);
        ShapeProperties properties = slot->properties;
        properties.filter = filter;
        slot_set_properties(slot, &properties);
    }
    return 0;
}

/* The union of the shapes' bits, so that a query with this filter matches whatever any shape collides with. */
static Filter compute_filter_union(lua_State *L) {
    const Object *object = check_object(L, 1);
    if (!object->enabled)
        raise_error(L, "the object is disabled, and so not in a world");
    Filter filter_union = {};
    for (uint32_t i = 0; i < object->slot_count; i++) {
        filter_union.category_bits |= object_get_slot(object, i)->properties.filter.category_bits;
        filter_union.mask_bits |= object_get_slot(object, i)->properties.filter.mask_bits;
    }
    return filter_union;
}

static int get_collision_filter_group(lua_State *L) {
    return return_bits(L, compute_filter_union(L).category_bits);
}

static int get_collision_filter_mask(lua_State *L) {
    return return_bits(L, compute_filter_union(L).mask_bits);
}

/* Contacts */

/* A ContactData with ids in place of slot pointers, which scripts could invalidate. */
typedef struct ContactResult {
    EntityId shape, other_shape, other_object;
    Vec3 point, normal;
    double distance, impulse;
} ContactResult;

static size_t count_contacts(lua_State *L) {
    return object_get_contact_data(check_object(L, 1), nullptr, 0);
}

static void push_contact(lua_State *L, const ContactResult *contact) {
    lua_createtable(L, 0, 7);
    put_entity(L, KEY_shape, 1, ENTITY_SLOT, contact->shape);
    put_entity(L, KEY_other_shape, 1, ENTITY_SLOT, contact->other_shape);
    put_entity(L, KEY_other_object, 1, ENTITY_OBJECT, contact->other_object);
    put_vector(L, KEY_point, contact->point);
    put_vector(L, KEY_normal, contact->normal);
    put_number(L, KEY_distance, contact->distance);
    put_number(L, KEY_impulse, contact->impulse);
}

static int get_contacts(lua_State *L) {
    ContactData *points = push_scratch_for(L, count_contacts, sizeof(ContactData) + sizeof(ContactResult));
    size_t count = object_get_contact_data(check_object(L, 1), points, SIZE_MAX);
    ContactResult *contacts = (ContactResult *)(void *)(points + count);
    for (size_t i = 0; i < count; i++) {
        const ContactData *source = &points[i];
        contacts[i] = (ContactResult){.shape = source->own->entity.id,
                                      .other_shape = source->other->entity.id,
                                      .other_object = slot_get_object(source->other)->entity.id,
                                      .point = source->point,
                                      .normal = source->normal,
                                      .distance = source->distance,
                                      .impulse = source->impulse};
    }
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        push_contact(L, &contacts[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static void describe_object(const Entity *entity, char *text, size_t size) {
    const Object *object = (const Object *)entity;
    char shapes[128];
    if (object->slot_count == 1)
        describe_definition(&object_get_slot(object, 0)->geometry->def, slot_get_scale(object_get_slot(object, 0)),
                            shapes, sizeof shapes);
    else
        (void)snprintf(shapes, sizeof shapes, "compound of %u shapes", object->slot_count);
    Vec3 position = object->transform.p;
    (void)snprintf(text, size, "%s%s %s at (%g, %g, %g)", object->enabled ? "" : "disabled ",
                   OBJECT_TYPE_NAMES[object->type], shapes, position.x, position.y, position.z);
}

static const luaL_Reg METHODS[] = {
    {"activate", activate},
    {"destroy", destroy},
    {"force_activation_state", force_activation_state},
    {"get_activation_state", get_activation_state},
    {"get_collision_filter_group", get_collision_filter_group},
    {"get_collision_filter_mask", get_collision_filter_mask},
    {"get_collision_flags", get_collision_flags},
    {"get_contacts", get_contacts},
    {"get_id", get_id},
    {"get_internal_type", get_internal_type},
    {"get_interpolated_transform", get_interpolated_transform},
    {"get_position", get_position},
    {"get_rotation", get_rotation},
    {"get_scale", get_scale},
    {"get_shape", get_shape},
    {"get_shape_count", get_shape_count},
    {"get_shapes", get_shapes},
    {"get_type", get_type},
    {"get_user_data", get_user_data},
    {"get_world", entity_get_world},
    {"get_world_transform", get_world_transform},
    {"has_collision_flag", has_collision_flag},
    {"is_active", is_awake},
    {"is_awake", is_awake},
    {"is_enabled", is_enabled},
    {"is_valid", entity_is_valid},
    {"set_activation_state", set_activation_state},
    {"set_awake", set_awake},
    {"set_enabled", set_enabled},
    {"set_filter", set_filter},
    {"set_position", set_position},
    {"set_rotation", set_rotation},
    {"set_scale", set_scale},
    {"set_type", set_type},
    {"set_user_data", set_user_data},
    {"set_world_transform", set_world_transform},
    {nullptr, nullptr},
};

void open_collision_object(lua_State *L) {
    static const EntityText TEXT = {.describe = describe_object};
    Namespace space = NAMESPACE_COLLISION_OBJECT;
    set_entity_text(L, ENTITY_OBJECT, &TEXT);
    add_constants(L, space, CONSTANTS);
    add_methods(L, space, METHODS);
    for (size_t i = 0; i < COUNT_OF(FLAG_TESTS); i++)
        add_described_method(L, space, "", FLAG_TESTS[i].name, test_flags, &FLAG_TESTS[i]);
    for (size_t i = 0; i < COUNT_OF(COEFFICIENTS); i++) {
        add_described_method(L, space, "get_", COEFFICIENTS[i].name, get_coefficient, &COEFFICIENTS[i]);
        add_described_method(L, space, "set_", COEFFICIENTS[i].name, set_coefficient, &COEFFICIENTS[i]);
    }
}
