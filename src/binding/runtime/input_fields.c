/* The fields of tables, and the errors for unknown fields. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "binding/runtime/input.h"

/* Longer than every Key. A name that exceeds it gets no suggestion. */
enum { MAX_NAME_LENGTH = 40 };

/* An error message lists the valid fields only if there are at most this many. */
enum { MAX_LISTED_FIELDS = 16 };

static bool key_set_contains(const uint64_t *set, Key key) {
    return set[key / 64] >> key % 64 & 1;
}

static void key_set_add(uint64_t *set, Key key) {
    set[key / 64] |= (uint64_t)1 << key % 64;
}

void open_loose_fields(Fields *fields, Input input) {
    if (input.type != LUA_TTABLE)
        raise_expected(input, "a table");
    if (!input.parent)
        pad_arguments(input.L);
    *fields = (Fields){.input = input, .look_up_all = true};
}

void open_fields(Fields *fields, Input input) {
    open_loose_fields(fields, input);
    lua_State *L = input.L;
    const Binding *binding = get_binding(L);
    fields->look_up_all = get_metatable_address(L, input.index) != nullptr;
    lua_pushnil(L);
    while (lua_next(L, input.index)) {
        Key key = find_key(L, binding, -2);
        if (key == KEY_COUNT) {
            fields->has_unknown_key = fields->look_up_all = true;
            lua_pop(L, 2);
            return;
        }
        key_set_add(fields->present, key);
        lua_pop(L, 1);
    }
}

void open_optional_fields(Fields *fields, Input input) {
    if (is_given(input))
        open_fields(fields, input);
    else
        *fields = (Fields){.input = input};
}

Input field(Fields *fields, Key key) {
    lua_State *L = fields->input.L;
    Input input = {.L = L, .parent = &fields->input, .name = get_key_name(key), .flat = fields->input.flat};
    key_set_add(fields->requested, key);
    if (!fields->look_up_all && !key_set_contains(fields->present, key))
        return input;
    push_key(L, key);
    input.type = lua_gettable(L, fields->input.index);
    if (input.type == LUA_TNIL) {
        lua_pop(L, 1);
        return input;
    }
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    input.index = lua_gettop(L);
    return input;
}

/* The optimal string alignment distance, ignoring the case of `unknown_name`. */
static size_t get_edit_distance(const char *unknown_name, const char *name) {
    size_t rows = strlen(unknown_name), columns = strlen(name);
    size_t cost[MAX_NAME_LENGTH + 1][MAX_NAME_LENGTH + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = cost[i - 1][j - 1] + (tolower((unsigned char)unknown_name[i - 1]) != name[j - 1]);
                best = cost[i - 1][j] < best ? cost[i - 1][j] + 1 : best;
                best = cost[i][j - 1] < best ? cost[i][j - 1] + 1 : best;
            }
            if (i > 1 && j > 1 && unknown_name[i - 1] == name[j - 2] && unknown_name[i - 2] == name[j - 1])
                best = cost[i - 2][j - 2] < best ? cost[i - 2][j - 2] + 1 : best;
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

/* Other engines' field names, and fields that belong in a nested table. The first requested `suggestion` applies. */
static const struct {
    const char *unknown_name;
    Key suggestion;
} SYNONYMS[] = {
    {"angle", KEY_rotation},
    {"bounciness", KEY_restitution},
    {"collider", KEY_shape},
    {"color", KEY_custom_color},
    {"depth", KEY_dimensions},
    {"diameter", KEY_dimensions},
    {"diameter", KEY_shape},
    {"dimensions", KEY_diameter},
    {"dimensions", KEY_shape},
    {"dynamic", KEY_type},
    {"geometry", KEY_shape},
    {"half_extents", KEY_radius},
    {"half_extents", KEY_shape},
    {"height", KEY_total_height},
    {"height", KEY_dimensions},
    {"kind", KEY_type},
    {"kinematic", KEY_type},
    {"mass", KEY_density},
    {"name", KEY_id},
    {"orientation", KEY_rotation},
    {"points", KEY_vertices},
    {"radius", KEY_half_extents},
    {"radius", KEY_shape},
    {"sensor", KEY_trigger},
    {"size", KEY_dimensions},
    {"size", KEY_diameter},
    {"static", KEY_type},
    {"velocity", KEY_linear_velocity},
    {"vertices", KEY_shape},
    {"width", KEY_dimensions},
};

/* Returns KEY_COUNT if no requested key is similar. */
static Key find_nearest_key(const Fields *fields, const char *unknown_name) {
    for (size_t i = 0; i < COUNT_OF(SYNONYMS); i++)
        if (strcmp(unknown_name, SYNONYMS[i].unknown_name) == 0 &&
            key_set_contains(fields->requested, SYNONYMS[i].suggestion))
            return SYNONYMS[i].suggestion;
    size_t length = strlen(unknown_name), min_distance = SIZE_MAX;
    Key nearest = KEY_COUNT;
    for (int key = 0; key < KEY_COUNT && length <= MAX_NAME_LENGTH; key++) {
        if (!key_set_contains(fields->requested, (Key)key))
            continue;
        const char *name = get_key_name((Key)key);
        size_t distance = get_edit_distance(unknown_name, name);
        bool is_part = length >= 3 && strlen(name) >= 3 && (strstr(name, unknown_name) || strstr(unknown_name, name));
        if (distance < min_distance && (distance <= 1 + length / 4 || is_part)) {
            min_distance = distance;
            nearest = (Key)key;
        }
    }
    return nearest;
}

/* Writes "; its fields are a, b, c", or nothing if they exceed MAX_LISTED_FIELDS. */
static void list_requested_keys(const Fields *fields, char *text, size_t size) {
    int count = 0;
    text[0] = '\0';
    for (int key = 0; key < KEY_COUNT; key++) {
        size_t used = strlen(text);
        if (key_set_contains(fields->requested, (Key)key))
            (void)snprintf(text + used, size - used, "%s%s", count++ ? ", " : "; its fields are ",
                           get_key_name((Key)key));
    }
    if (count > MAX_LISTED_FIELDS)
        text[0] = '\0';
}

[[noreturn]] static void raise_unknown_field(const Fields *fields, int key_index) {
    lua_State *L = fields->input.L;
    char text[512];
    if (lua_type(L, key_index) != LUA_TSTRING) {
        describe_value(L, key_index, text, sizeof text);
        raise_input(fields->input, "must have only named fields, got one whose key is %s", text);
    }
    const char *unknown_name = lua_tostring(L, key_index);
    Key suggestion = find_nearest_key(fields, unknown_name);
    if (suggestion != KEY_COUNT)
        raise_input(fields->input, "has an unknown field '%s'; did you mean '%s'?", unknown_name,
                    get_key_name(suggestion));
    list_requested_keys(fields, text, sizeof text);
    raise_input(fields->input, "has an unknown field '%.*s'%s", 2 * MAX_NAME_LENGTH, unknown_name, text);
}

/* A table that is its own metatable, or a class, has metamethods among its keys. */
static bool is_metamethod(lua_State *L, int index) {
    return lua_type(L, index) == LUA_TSTRING && strncmp(lua_tostring(L, index), "__", 2) == 0;
}

void reject_unknown_fields(const Fields *fields) {
    bool may_have_unknown = fields->has_unknown_key;
    for (int word = 0; word < KEY_SET_WORDS; word++)
        may_have_unknown = may_have_unknown || (fields->present[word] & ~fields->requested[word]);
    if (!may_have_unknown)
        return;
    lua_State *L = fields->input.L;
    for (lua_pushnil(L); lua_next(L, fields->input.index); lua_pop(L, 1)) {
        Key key = find_key(L, get_binding(L), -2);
        if (key == KEY_COUNT ? !is_metamethod(L, -2) : !key_set_contains(fields->requested, key))
            raise_unknown_field(fields, lua_absindex(L, -2));
    }
}

Transform read_pose_fields(Fields *fields, Transform fallback) {
    Transform pose;
    pose.p = read_vector_or(field(fields, KEY_position), MAX_COORDINATE, fallback.p);
    Input rotation = field(fields, KEY_rotation);
    pose.q = read_rotation_or(rotation, fallback.q);
    if (!call_is_planar(fields->input.L))
        return pose;
    Input angle = field(fields, KEY_angle);
    if (is_given(angle) && is_given(rotation))
        raise_input(fields->input, "has both 'angle' and 'rotation': set one of them to nil");
    if (is_given(angle) && angle.type != LUA_TNUMBER)
        raise_expected(angle, "a number");
    pose.q = read_rotation_or(angle, pose.q);
    return pose;
}

Filter read_filter_fields(Fields *fields, Filter fallback) {
    Filter filter = fallback;
    Input category = field(fields, KEY_category_bits);
    if (is_given(category))
        filter.category_bits = read_bits(category);
    Input mask = field(fields, KEY_mask_bits);
    if (is_given(mask))
        filter.mask_bits = read_bits(mask);
    filter.group_index =
        (int32_t)read_integer_or(field(fields, KEY_group_index), INT32_MIN, INT32_MAX, fallback.group_index);
    return filter;
}

Filter read_filter_or(Input input, Filter fallback) {
    Fields fields;
    open_optional_fields(&fields, input);
    Filter filter = read_filter_fields(&fields, fallback);
    reject_unknown_fields(&fields);
    return filter;
}
