/* collision_object.get_definition: the inverse of world.create_object. */
#include "binding/definitions/object_definition.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"

enum { MAX_FIELD_COUNT = 32 };

static void put_mass(lua_State *L, const ObjectDef *def) {
    if (def->mass > 0)
        put_number(L, KEY_mass, def->mass);
    if (def->has_center_of_mass)
        put_vector(L, KEY_center_of_mass, def->center_of_mass);
    if (def->has_inertia) {
        put_vector(L, KEY_inertia, def->inertia);
        put_rotation(L, KEY_inertia_rotation, def->inertia_rotation);
    }
}

static void put_object_fields(lua_State *L, const ObjectDef *def) {
    put_string(L, KEY_type, OBJECT_TYPE_NAMES[def->type]);
    put_boolean(L, KEY_enabled, def->enabled);
    put_vector(L, KEY_position, def->transform.p);
    put_rotation(L, KEY_rotation, def->transform.q);
    put_vector(L, KEY_scale, def->scale);
    put_vector(L, KEY_linear_velocity, def->linear_velocity);
    put_vector(L, KEY_angular_velocity, def->angular_velocity);
    put_vector(L, KEY_linear_factor, def->linear_factor);
    put_vector(L, KEY_angular_factor, def->angular_factor);
    put_mass(L, def);
    if (def->has_gravity)
        put_vector(L, KEY_gravity, def->gravity);
    if (def->activation)
        put_integer(L, KEY_activation_state, def->activation);
    put_integer(L, KEY_flags, def->tuning.flags);
    for (const TuningField *field = TUNING_FIELDS; field->key != KEY_COUNT; field++)
        put_number(L, field->key, *(const double *)(const void *)((const char *)&def->tuning + field->offset));
}

static void push_entry(lua_State *L, EntityId slot) {
    push_entity(L, 1, ENTITY_SLOT, slot);
    int handle = lua_gettop(L);
    push_shape_definition(L, handle);
    lua_replace(L, handle);
    lua_settop(L, handle);
}

static int get_definition(lua_State *L) {
    uint32_t slot_count;
    const EntityId *slots = push_slot_ids(L, &slot_count);
    ObjectDef def = object_get_def(check_object(L, 1));
    lua_createtable(L, 0, MAX_FIELD_COUNT);
    put_object_fields(L, &def);
    push_key(L, KEY_user_data);
    lua_getiuservalue(L, 1, OBJECT_USER_DATA);
    lua_rawset(L, -3);
    push_key(L, def.compound ? KEY_shapes : KEY_shape);
    if (def.compound)
        lua_createtable(L, (int)slot_count, 0);
    for (uint32_t i = 0; i < slot_count; i++) {
        push_entry(L, slots[i]);
        if (def.compound)
            lua_rawseti(L, -2, i + 1);
    }
    lua_rawset(L, -3);
    return 1;
}

void open_object_definition_writer(lua_State *L) {
    add_method(L, NAMESPACE_COLLISION_OBJECT, "get_definition", get_definition);
}
