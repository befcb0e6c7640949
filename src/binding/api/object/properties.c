/* A new property is a member of ShapeProperties and a row of PROPERTIES: that gives its field, getter and setter. */
#include "binding/api/object/properties.h"

#include <string.h>

#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"
#include "physics/contact/contact.h"

typedef enum PropertyType {
    PROPERTY_NUMBER,
    PROPERTY_COEFFICIENT, /* a number that is clamped to at least 0 */
    PROPERTY_DENSITY,     /* 0, or large enough to divide by */
    PROPERTY_BOOLEAN,
    PROPERTY_PRIORITY,
    PROPERTY_MIXING,
    PROPERTY_DIRECTION,
    PROPERTY_OPTIONAL_DIRECTION, /* a direction, or none */
    PROPERTY_COLOR,
    PROPERTY_FILTER,
    PROPERTY_FLUID, /* a table, or none */
    PROPERTY_TABLE  /* of other properties */
} PropertyType;

typedef struct Property {
    Key key;
    PropertyType type;
    size_t offset, size; /* in ShapeProperties */
    Range range;
    const struct Property *members;
    size_t member_count;
} Property;

#define MEMBER(path) .offset = offsetof(ShapeProperties, path), .size = sizeof(((ShapeProperties *)nullptr)->path)
#define MEMBERS(list) .members = (list), .member_count = COUNT_OF(list)

/* Each of these is also a property by itself. */
static const Property MATERIAL[] = {
    {KEY_friction, PROPERTY_COEFFICIENT, MEMBER(material.friction)},
    {KEY_restitution, PROPERTY_COEFFICIENT, MEMBER(material.restitution)},
    {KEY_rolling_resistance, PROPERTY_COEFFICIENT, MEMBER(material.rolling_resistance)},
    {KEY_friction_mixing, PROPERTY_MIXING, MEMBER(material.friction_mixing)},
    {KEY_restitution_mixing, PROPERTY_MIXING, MEMBER(material.restitution_mixing)},
    {KEY_friction_priority, PROPERTY_PRIORITY, MEMBER(material.friction_priority)},
    {KEY_restitution_priority, PROPERTY_PRIORITY, MEMBER(material.restitution_priority)},
    {KEY_tangent_speed, PROPERTY_NUMBER, MEMBER(material.tangent_speed), .range = {-MAX_SPEED, MAX_SPEED}},
    {KEY_tangent_direction, PROPERTY_DIRECTION, MEMBER(material.tangent_direction)},
    {KEY_custom_color, PROPERTY_COLOR, MEMBER(material.custom_color)},
};

static const Property SURFACE_MATERIAL = {KEY_surface_material, PROPERTY_TABLE, MEMBERS(MATERIAL)};

static const Property MOVER_DATA[] = {
    {KEY_push_limit, PROPERTY_NUMBER, MEMBER(push_limit), .range = {0, FLT_MAX}},
    {KEY_clip_velocity, PROPERTY_BOOLEAN, MEMBER(clip_velocity)},
};

static const Property PROPERTIES[] = {
    {KEY_density, PROPERTY_DENSITY, MEMBER(density)},
    {KEY_world_drawing, PROPERTY_BOOLEAN, MEMBER(world_drawing)},
    {KEY_filter, PROPERTY_FILTER, MEMBER(filter)},
    {KEY_one_way, PROPERTY_OPTIONAL_DIRECTION, MEMBER(one_way)},
    {KEY_trigger, PROPERTY_BOOLEAN, MEMBER(trigger)},
    {KEY_trigger_events, PROPERTY_BOOLEAN, MEMBER(trigger_events)},
    {KEY_contact_events, PROPERTY_BOOLEAN, MEMBER(contact_events)},
    {KEY_hit_events, PROPERTY_BOOLEAN, MEMBER(hit_events)},
    {KEY_contact_filter_callbacks, PROPERTY_BOOLEAN, MEMBER(contact_filter_callbacks)},
    {KEY_pre_solve_callbacks, PROPERTY_BOOLEAN, MEMBER(pre_solve_callbacks)},
    {KEY_mover_data, PROPERTY_TABLE, MEMBERS(MOVER_DATA)},
    {KEY_fluid, PROPERTY_FLUID, MEMBER(fluid)},
};

typedef struct ScriptValue {
    Key key;
    int user_value;
} ScriptValue;

static const ScriptValue SCRIPT_VALUES[] = {
    {KEY_user_data, SLOT_USER_DATA},
    {KEY_owner_user_data, SLOT_OWNER_USER_DATA},
    {KEY_callback_target, SLOT_CALLBACK_TARGET},
};

static const char *const MIXINGS[] = {"average", "mean", "multiply", "minimum", "maximum", nullptr};

enum { CHANNELS = 4 };

/* In a shape entry, `false` overrides the object definition's default with none. */
static bool is_none(Input input) {
    return !is_given(input) || (input.type == LUA_TBOOLEAN && !lua_toboolean(input.L, input.index));
}

static void read_color_table(Input input, float color[CHANNELS]) {
    static const Key NAMES[][CHANNELS] = {{KEY_r, KEY_g, KEY_b, KEY_a}, {KEY_x, KEY_y, KEY_z, KEY_w}};
    bool numbered = read_length(input, CHANNELS, "numbers") > 0;
    Fields fields;
    open_loose_fields(&fields, input);
    const Key *names = NAMES[!numbered && is_given(field(&fields, KEY_x))];
    for (uint32_t i = 0; i < CHANNELS; i++) {
        Input channel = numbered ? element(&input, i + 1) : field(&fields, names[i]);
        color[i] = (float)(i < 3 ? read_number(channel, RANGE_UNIT) : read_number_or(channel, RANGE_UNIT, 1));
    }
}

static void read_color(Input input, float color[CHANNELS]) {
    memset(color, 0, CHANNELS * sizeof *color);
    if (is_none(input))
        return;
    if (input.type == LUA_TTABLE) {
        read_color_table(input, color);
        return;
    }
    const Binding *binding = get_binding(input.L);
    const float *opaque = vmath_test(input.L, input.index, binding->vector3_metatable);
    const float *floats = opaque ? opaque : vmath_test(input.L, input.index, binding->vector4_metatable);
    if (!floats)
        raise_expected(input, "a color (a vmath.vector4 or { red, green, blue, alpha }, each from 0 to 1)");
    for (int i = 0; i < CHANNELS; i++) {
        color[i] = opaque && i == 3 ? 1 : floats[i];
        if (!in_range(color[i], RANGE_UNIT))
            raise_range(input, color[i], RANGE_UNIT);
    }
}

static void push_color(lua_State *L, const float color[CHANNELS]) {
    if (color[0] == 0 && color[1] == 0 && color[2] == 0 && color[3] == 0) {
        lua_pushnil(L);
        return;
    }
    lua_getiuservalue(L, UPVALUE_BINDING, BINDING_VECTOR4_METATABLE);
    memcpy(vmath_new(L, CHANNELS, lua_gettop(L)), color, CHANNELS * sizeof *color);
    lua_replace(L, -2);
}

static double read_density(Input input) {
    double density = read_number(input, RANGE(0, MAX_MASS));
    if (density > 0 && density < MIN_MASS)
        raise_expected(input, "0 or at least %g", MIN_MASS);
    return density;
}

static Fluid read_fluid(Input input) {
    constexpr double DEFAULT_DRAG = 2;
    Fluid fluid = {};
    if (is_none(input))
        return fluid;
    Fields fields;
    open_fields(&fields, input);
    Input density = field(&fields, KEY_density);
    fluid.linear_drag = read_number_or(field(&fields, KEY_linear_drag), RANGE(0, MAX_COEFFICIENT), DEFAULT_DRAG);
    fluid.angular_drag = read_number_or(field(&fields, KEY_angular_drag), RANGE(0, MAX_COEFFICIENT), DEFAULT_DRAG);
    fluid.velocity = read_vector_or(field(&fields, KEY_velocity), MAX_SPEED, vec3_zero());
    reject_unknown_fields(&fields);
    fluid.density = read_number(density, RANGE_MASS);
    return fluid;
}

static void push_fluid(lua_State *L, Fluid fluid) {
    if (fluid.density == 0) {
        lua_pushnil(L);
        return;
    }
    lua_createtable(L, 0, 4);
    put_number(L, KEY_density, fluid.density);
    put_number(L, KEY_linear_drag, fluid.linear_drag);
    put_number(L, KEY_angular_drag, fluid.angular_drag);
    put_vector(L, KEY_velocity, fluid.velocity);
}

static void read_property(Input input, const Property *property, ShapeProperties *properties);

static void read_property_list(Fields *fields, const Property *list, size_t count, ShapeProperties *properties) {
    for (size_t i = 0; i < count; i++) {
        Input input = field(fields, list[i].key);
        if (is_given(input))
            read_property(input, &list[i], properties);
    }
}

static void read_property(Input input, const Property *property, ShapeProperties *properties) {
    void *member = (char *)properties + property->offset;
    Fields fields;
    switch (property->type) {
    case PROPERTY_NUMBER:
        *(double *)member = read_number(input, property->range);
        break;
    case PROPERTY_COEFFICIENT:
        *(double *)member = max_double(read_number(input, RANGE_WITHIN(MAX_COEFFICIENT)), 0);
        break;
    case PROPERTY_DENSITY:
        *(double *)member = read_density(input);
        break;
    case PROPERTY_BOOLEAN:
        *(bool *)member = read_boolean(input);
        break;
    case PROPERTY_PRIORITY:
        *(uint16_t *)member = (uint16_t)read_integer(input, 0, UINT16_MAX);
        break;
    case PROPERTY_MIXING:
        *(Mixing *)member = (Mixing)read_option(input, MIXINGS);
        break;
    case PROPERTY_DIRECTION:
        *(Vec3 *)member = read_direction(input);
        break;
    case PROPERTY_OPTIONAL_DIRECTION:
        *(Vec3 *)member = is_none(input) ? vec3_zero() : read_direction(input);
        break;
    case PROPERTY_COLOR:
        read_color(input, member);
        break;
    case PROPERTY_FILTER:
        open_fields(&fields, input);
        *(Filter *)member = read_filter_fields(&fields, *(Filter *)member);
        reject_unknown_fields(&fields);
        break;
    case PROPERTY_FLUID:
        *(Fluid *)member = read_fluid(input);
        break;
    case PROPERTY_TABLE:
        open_fields(&fields, input);
        read_property_list(&fields, property->members, property->member_count, properties);
        reject_unknown_fields(&fields);
        break;
    }
}

static void push_property(lua_State *L, const Property *property, const ShapeProperties *properties);

static void put_property_list(lua_State *L, const Property *list, size_t count, const ShapeProperties *properties) {
    for (size_t i = 0; i < count; i++) {
        push_key(L, list[i].key);
        push_property(L, &list[i], properties);
        lua_rawset(L, -3);
    }
}

static void push_filter(lua_State *L, Filter filter) {
    lua_createtable(L, 0, 3);
    put_bits(L, KEY_category_bits, filter.category_bits);
    put_bits(L, KEY_mask_bits, filter.mask_bits);
    put_integer(L, KEY_group_index, filter.group_index);
}

/* Only a color and a table of properties need `properties` to be safe from scripts. */
static void push_property(lua_State *L, const Property *property, const ShapeProperties *properties) {
    const void *member = (const char *)properties + property->offset;
    switch (property->type) {
    case PROPERTY_NUMBER:
    case PROPERTY_COEFFICIENT:
    case PROPERTY_DENSITY:
        lua_pushnumber(L, *(const double *)member);
        break;
    case PROPERTY_BOOLEAN:
        lua_pushboolean(L, *(const bool *)member);
        break;
    case PROPERTY_PRIORITY:
        lua_pushinteger(L, *(const uint16_t *)member);
        break;
    case PROPERTY_MIXING:
        lua_pushstring(L, MIXINGS[*(const Mixing *)member]);
        break;
    case PROPERTY_DIRECTION:
    case PROPERTY_OPTIONAL_DIRECTION:
        if (vec3_is_zero(*(const Vec3 *)member))
            lua_pushnil(L);
        else
            push_vector(L, *(const Vec3 *)member);
        break;
    case PROPERTY_COLOR:
        push_color(L, member);
        break;
    case PROPERTY_FILTER:
        push_filter(L, *(const Filter *)member);
        break;
    case PROPERTY_FLUID:
        push_fluid(L, *(const Fluid *)member);
        break;
    case PROPERTY_TABLE:
        lua_createtable(L, 0, (int)property->member_count);
        put_property_list(L, property->members, property->member_count, properties);
        break;
    }
}

static void copy_property(const Property *property, ShapeProperties *to, const ShapeProperties *from) {
    memcpy((char *)to + property->offset, (const char *)from + property->offset, property->size);
    for (size_t i = 0; i < property->member_count; i++)
        copy_property(&property->members[i], to, from);
}

static int get_property(lua_State *L) {
    const Property *property = get_descriptor(L);
    const ShapeProperties *properties = &check_slot(L, 1)->properties;
    if (property->type == PROPERTY_COLOR || property->type == PROPERTY_TABLE) {
        ShapeProperties copy = *properties;
        push_property(L, property, &copy);
    } else if (property->type == PROPERTY_DIRECTION || property->type == PROPERTY_OPTIONAL_DIRECTION) {
        Vec3 direction = *(const Vec3 *)(const void *)((const char *)properties + property->offset);
        if (!vec3_is_zero(direction))
            return return_vector(L, direction, 2);
        lua_pushnil(L);
    } else {
        push_property(L, property, properties);
    }
    return 1;
}

/* A table replaces the whole property: omitted fields are reset to their defaults. */
static int set_property(lua_State *L) {
    const Property *property = get_descriptor(L);
    ShapeProperties given = make_default_properties();
    read_property(argument(L, 2, get_key_name(property->key)), property, &given);
    Slot *slot = edit_slot(L, 1);
    ShapeProperties properties = slot->properties;
    copy_property(property, &properties, &given);
    if (is_friction_different(&slot->properties.material, &properties.material))
        slot_wake_contacts(slot);
    slot_set_properties(slot, &properties);
    return 0;
}

static int is_trigger(lua_State *L) {
    return return_boolean(L, slot_is_trigger(check_slot(L, 1)));
}

/* The stack index of the target, or 0 for none. */
static int read_target(Input input) {
    if (is_none(input))
        return 0;
    if (input.type != LUA_TTABLE && input.type != LUA_TUSERDATA)
        raise_expected(input, "a table with methods such as on_contact_begin");
    return input.index;
}

void read_property_fields(Fields *fields, SlotDef *def, ScriptValues *values) {
    read_property_list(fields, &SURFACE_MATERIAL, 1, &def->properties);
    read_property_list(fields, MATERIAL, COUNT_OF(MATERIAL), &def->properties);
    read_property_list(fields, PROPERTIES, COUNT_OF(PROPERTIES), &def->properties);
    def->start_mass_update = read_boolean_or(field(fields, KEY_start_mass_update), def->start_mass_update);
    def->start_static_contacts = read_boolean_or(field(fields, KEY_start_static_contacts), def->start_static_contacts);
    Input owner_data = field(fields, KEY_owner_user_data), target = field(fields, KEY_callback_target);
    if (is_given(owner_data))
        values->indices[SLOT_OWNER_USER_DATA] = owner_data.index;
    if (is_given(target))
        values->indices[SLOT_CALLBACK_TARGET] = read_target(target);
}

bool has_script_values(const ScriptValues *values) {
    for (size_t i = 0; i < COUNT_OF(SCRIPT_VALUES); i++)
        if (values->indices[SCRIPT_VALUES[i].user_value])
            return true;
    return false;
}

static void store_script_value(lua_State *L, int index, int anchor, int user_value, int source) {
    if (source)
        lua_pushvalue(L, source);
    else
        lua_pushnil(L);
    lua_setiuservalue(L, index, user_value);
    if (source && user_value == SLOT_CALLBACK_TARGET)
        get_handle_owner(L, anchor)->has_targets = true;
}

void store_script_values(lua_State *L, int index, int anchor, const ScriptValues *values) {
    for (size_t i = 0; i < COUNT_OF(SCRIPT_VALUES); i++)
        store_script_value(L, index, anchor, SCRIPT_VALUES[i].user_value, values->indices[SCRIPT_VALUES[i].user_value]);
}

void put_properties(lua_State *L, int index, const ShapeProperties *properties) {
    for (size_t i = 0; i < COUNT_OF(SCRIPT_VALUES); i++) {
        push_key(L, SCRIPT_VALUES[i].key);
        lua_getiuservalue(L, index, SCRIPT_VALUES[i].user_value);
        lua_rawset(L, -3);
    }
    put_property_list(L, MATERIAL, COUNT_OF(MATERIAL), properties);
    put_property_list(L, PROPERTIES, COUNT_OF(PROPERTIES), properties);
}

static int get_script_value(lua_State *L) {
    check_slot(L, 1);
    lua_getiuservalue(L, 1, ((const ScriptValue *)get_descriptor(L))->user_value);
    return 1;
}

static int set_user_data(lua_State *L) {
    mark_handle_modified(&check_slot(L, 1)->entity);
    lua_settop(L, 2);
    lua_setiuservalue(L, 1, SLOT_USER_DATA);
    return 0;
}

static int set_callback_target(lua_State *L) {
    int target = read_target(argument(L, 2, "callback_target"));
    mark_handle_modified(&edit_slot(L, 1)->entity);
    store_script_value(L, 1, 1, SLOT_CALLBACK_TARGET, target);
    return 0;
}

void check_owner_key(lua_State *L, int key) {
    const Handle *handle = lua_touserdata(L, 1);
    if (handle->owner_key && (lua_type(L, key) != LUA_TNUMBER || lua_tointeger(L, key) != handle->owner_key))
        raise_expected(argument(L, key, "owner_key"), "the key that set_owner gave, as the shape is owned");
}

static int set_owner_user_data(lua_State *L) {
    mark_handle_modified(&check_slot(L, 1)->entity);
    check_owner_key(L, 3);
    lua_settop(L, 2);
    lua_setiuservalue(L, 1, SLOT_OWNER_USER_DATA);
    return 0;
}

/* Keys guard against mistakes and are not secret. An odd multiplier gives each shape a distinct key that is far from
 * any index, and 52 bits are exact in a double. */
static int set_owner(lua_State *L) {
    const Slot *slot = check_slot(L, 1);
    Handle *handle = lua_touserdata(L, 1);
    if (handle->owner_key)
        raise_error(L, "the shape already has an owner");
    mark_handle_modified(&slot->entity);
    uint64_t mask = ((uint64_t)1 << 52) - 1;
    handle->owner_key = (lua_Integer)((slot->entity.serial & mask) * 0x9e3779b97f4a7c15U & mask);
    return return_integer(L, handle->owner_key);
}

static int is_owned(lua_State *L) {
    check_slot(L, 1);
    return return_boolean(L, ((const Handle *)lua_touserdata(L, 1))->owner_key != 0);
}

static void add_accessors(lua_State *L, const Property *list, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (list[i].key != KEY_trigger)
            add_described_method(L, NAMESPACE_SHAPE, "get_", get_key_name(list[i].key), get_property, &list[i]);
        add_described_method(L, NAMESPACE_SHAPE, "set_", get_key_name(list[i].key), set_property, &list[i]);
    }
}

void open_properties(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"is_owned", is_owned},
        {"is_trigger", is_trigger},
        {"set_callback_target", set_callback_target},
        {"set_owner", set_owner},
        {"set_owner_user_data", set_owner_user_data},
        {"set_user_data", set_user_data},
        {nullptr, nullptr},
    };
    add_methods(L, NAMESPACE_SHAPE, METHODS);
    add_accessors(L, &SURFACE_MATERIAL, 1);
    add_accessors(L, MATERIAL, COUNT_OF(MATERIAL));
    add_accessors(L, PROPERTIES, COUNT_OF(PROPERTIES));
    for (size_t i = 0; i < COUNT_OF(SCRIPT_VALUES); i++)
        add_described_method(L, NAMESPACE_SHAPE, "get_", get_key_name(SCRIPT_VALUES[i].key), get_script_value,
                             &SCRIPT_VALUES[i]);
}
