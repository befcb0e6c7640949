#include "binding/definitions/object_definition.h"

#include "binding/runtime/results.h"

const char *const OBJECT_TYPE_NAMES[] = {"dynamic", "static", "kinematic", "trigger", nullptr};
const char *const COLLIDER_NAMES[] = {"hull", "mesh", "decomposition", nullptr};

const TuningField TUNING_FIELDS[] = {
    {KEY_linear_damping, offsetof(Tuning, linear_damping), {0, 1}},
    {KEY_angular_damping, offsetof(Tuning, angular_damping), {0, 1}},
    {KEY_linear_sleeping_threshold, offsetof(Tuning, linear_sleeping_threshold), {0, FLT_MAX}},
    {KEY_angular_sleeping_threshold, offsetof(Tuning, angular_sleeping_threshold), {0, FLT_MAX}},
    {KEY_ccd_motion_threshold, offsetof(Tuning, ccd_motion_threshold), {0, FLT_MAX}},
    {KEY_ccd_swept_sphere_radius, offsetof(Tuning, ccd_swept_sphere_radius), {0, FLT_MAX}},
    {KEY_contact_processing_threshold, offsetof(Tuning, contact_processing_threshold), {-FLT_MAX, FLT_MAX}},
    {.key = KEY_COUNT},
};

static void read_collider(Fields *fields, SlotDef *def) {
    Input collider = field(fields, KEY_collider);
    if (is_given(collider))
        def->collider = (Collider)(COLLIDER_HULL + read_option(collider, COLLIDER_NAMES));
}

void read_entry(Input input, SlotDef *def, Entry *entry) {
    if (read_source_handle(input, &entry->source))
        return;
    if (input.type != LUA_TTABLE)
        raise_expected(input, "a geometry or a table such as { type = \"box\" }");
    Fields fields;
    open_fields(&fields, input);
    read_source_fields(&fields, DEFINITION_CREATE, &entry->source);
    def->local = read_pose_fields(&fields, def->local);
    if (!has_unread_fields(&fields))
        return;
    read_collider(&fields, def);
    Input user_data = field(&fields, KEY_user_data);
    if (is_given(user_data))
        entry->values.indices[SLOT_USER_DATA] = user_data.index;
    read_property_fields(&fields, def, &entry->values);
    reject_unknown_fields(&fields);
}

static ObjectType read_object_type(Input input, ObjectType fallback) {
    GeometryKind kind = find_kind(input);
    if (kind != GEOMETRY_KIND_COUNT)
        raise_input(input,
                    "must be \"dynamic\", \"static\", \"kinematic\" or \"trigger\", got a type of shape; "
                    "did you mean shape = { type = \"%s\" }?",
                    get_kind_traits(kind)->name);
    return (ObjectType)read_option_or(input, OBJECT_TYPE_NAMES, (int)fallback);
}

Vec3 read_inertia(Input input) {
    Vec3 inertia = read_axial_vector(input, FLT_MAX);
    for (int axis = 0; axis < 3; axis++) {
        double moment = vec3_component(inertia, axis);
        if (moment != 0 && !in_range(moment, RANGE_MASS))
            raise_input(input, "must have components that are 0 or between %g and %g, got %.14g", MIN_MASS, MAX_MASS,
                        moment);
    }
    return inertia;
}

static Vec3 read_axial_vector_or(Input input, double limit, Vec3 fallback) {
    return is_given(input) ? read_axial_vector(input, limit) : fallback;
}

static void read_common_fields(Fields *fields, ObjectFields *object) {
    ObjectDef *def = &object->def;
    def->type = read_object_type(field(fields, KEY_type), def->type);
    def->transform = read_pose_fields(fields, def->transform);
    def->linear_velocity = read_vector_or(field(fields, KEY_linear_velocity), MAX_SPEED, def->linear_velocity);

    /* Defold gives a mass of 0 to every object that is not dynamic. */
    Input mass = field(fields, KEY_mass);
    bool massless = def->type != OBJECT_DYNAMIC && mass.type == LUA_TNUMBER && lua_tonumber(mass.L, mass.index) == 0;
    def->mass = massless ? 0 : read_number_or(mass, RANGE_MASS, def->mass);

    Input id = field(fields, KEY_id), user_data = field(fields, KEY_user_data);
    if (is_given(id) && id.type != LUA_TSTRING)
        raise_expected(id, "a string");
    object->id = is_given(id) ? id.index : 0;
    object->user_data = is_given(user_data) ? user_data.index : 0;
}

static void read_mass_distribution(Fields *fields, ObjectDef *def) {
    Input center = field(fields, KEY_center_of_mass), inertia = field(fields, KEY_inertia);
    Input rotation = field(fields, KEY_inertia_rotation);
    def->has_center_of_mass = is_given(center);
    def->center_of_mass = read_vector_or(center, MAX_COORDINATE, vec3_zero());
    def->has_inertia = is_given(inertia);
    if (def->has_inertia && def->mass == 0)
        raise_input(inertia, "requires the field 'mass'");
    if (is_given(rotation) && !def->has_inertia)
        raise_input(rotation, "requires the field 'inertia'");
    def->inertia = def->has_inertia ? read_inertia(inertia) : vec3_zero();
    def->inertia_rotation = read_rotation_or(rotation, quat_identity());
}

static void read_motion_settings(Fields *fields, ObjectDef *def) {
    def->enabled = read_boolean_or(field(fields, KEY_enabled), def->enabled);
    def->angular_velocity = read_axial_vector_or(field(fields, KEY_angular_velocity), MAX_SPEED, def->angular_velocity);
    def->linear_factor = read_vector_or(field(fields, KEY_linear_factor), MAX_COEFFICIENT, def->linear_factor);
    def->angular_factor = read_axial_vector_or(field(fields, KEY_angular_factor), MAX_COEFFICIENT, def->angular_factor);
    Input gravity = field(fields, KEY_gravity), flags = field(fields, KEY_flags);
    Input activation = field(fields, KEY_activation_state);
    def->has_gravity = is_given(gravity);
    def->gravity = read_vector_or(gravity, MAX_ACCELERATION, vec3_zero());
    if (is_given(flags))
        def->tuning.flags = read_unchecked_integer(flags);
    if (is_given(activation))
        def->activation = (int32_t)read_integer(activation, ACTIVE_TAG, DISABLE_SIMULATION);
    for (const TuningField *each = TUNING_FIELDS; each->key != KEY_COUNT; each++) {
        double *value = (double *)(void *)((char *)&def->tuning + each->offset);
        *value = read_number_or(field(fields, each->key), each->range, *value);
    }
}

void read_object_fields(Fields *fields, ObjectFields *object) {
    read_common_fields(fields, object);
    if (!has_unread_fields(fields))
        return;
    read_collider(fields, &object->slot);
    read_property_fields(fields, &object->slot, &object->values);
    if (!has_unread_fields(fields))
        return;
    Input scale = field(fields, KEY_scale);
    if (is_given(scale))
        object->def.scale = read_scale(scale);
    read_mass_distribution(fields, &object->def);
    read_motion_settings(fields, &object->def);
}

static size_t count_slots(lua_State *L) {
    return check_object(L, 1)->slot_count;
}

const EntityId *push_slot_ids(lua_State *L, uint32_t *count) {
    EntityId *ids = push_scratch_for(L, count_slots, sizeof *ids);
    const Object *object = check_object(L, 1);
    *count = object->slot_count;
    for (uint32_t i = 0; i < object->slot_count; i++)
        ids[i] = object_get_slot(object, i)->entity.id;
    return ids;
}

void push_shape_definition(lua_State *L, int index) {
    enum { FIELD_COUNT = 28 };
    Geometry **handle = push_geometry_handle(L);
    if (index > 1 && !test_entity(L, index, ENTITY_SLOT))
        raise_error(L, "a finalizer destroyed a shape of the object during the call");
    const Slot *slot = check_slot(L, index);
    bool compound = slot_get_object(slot)->compound;
    SlotDef def = slot_get_def(slot);
    *handle = geometry_retain(def.geometry);
    lua_createtable(L, 0, FIELD_COUNT);
    push_key(L, KEY_geometry);
    lua_pushvalue(L, -3);
    lua_rawset(L, -3);
    if (compound) {
        put_vector(L, KEY_position, def.local.p);
        put_rotation(L, KEY_rotation, def.local.q);
    }
    if (def.collider != COLLIDER_DEFAULT)
        put_string(L, KEY_collider, COLLIDER_NAMES[def.collider - COLLIDER_HULL]);
    put_properties(L, index, &def.properties);
}
