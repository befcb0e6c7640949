/* The accessors of collision_object and rigid_body for an object's scalar settings. */
#include "binding/runtime/input.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"

typedef struct Setting {
    const char *name;
    size_t offset; /* in Tuning */
    Range range;
    Namespace space;
    bool has_setter;
} Setting;

#define NAMED(member) #member, offsetof(Tuning, member)

static const Setting SETTINGS[] = {
    {NAMED(deactivation_time), {-FLT_MAX, FLT_MAX}, NAMESPACE_COLLISION_OBJECT, true},
    {NAMED(contact_processing_threshold), {-FLT_MAX, FLT_MAX}, NAMESPACE_COLLISION_OBJECT, true},
    {NAMED(ccd_swept_sphere_radius), {0, FLT_MAX}, NAMESPACE_COLLISION_OBJECT, true},
    {NAMED(ccd_motion_threshold), {0, FLT_MAX}, NAMESPACE_COLLISION_OBJECT, true},
    {NAMED(linear_damping), {0, 1}, NAMESPACE_RIGID_BODY, true},
    {NAMED(angular_damping), {0, 1}, NAMESPACE_RIGID_BODY, true},
    {NAMED(linear_sleeping_threshold), {0, FLT_MAX}, NAMESPACE_RIGID_BODY, false},
    {NAMED(angular_sleeping_threshold), {0, FLT_MAX}, NAMESPACE_RIGID_BODY, false},
};

static double *get_setting_pointer(Object *object, const Setting *setting) {
    return (double *)(void *)((char *)&object->tuning + setting->offset);
}

static int get_setting(lua_State *L) {
    const Setting *setting = get_descriptor(L);
    Object *object = setting->space == NAMESPACE_RIGID_BODY ? check_body(L, 1) : check_object(L, 1);
    return return_number(L, *get_setting_pointer(object, setting));
}

static int set_setting(lua_State *L) {
    const Setting *setting = get_descriptor(L);
    double value = read_number(argument(L, 2, setting->name), setting->range);
    Object *object = setting->space == NAMESPACE_RIGID_BODY ? edit_body(L, 1) : edit_object(L, 1);
    *get_setting_pointer(object, setting) = value;
    return 0;
}

static int get_damping(lua_State *L) {
    const Tuning *tuning = &check_body(L, 1)->tuning;
    lua_pushnumber(L, tuning->linear_damping);
    lua_pushnumber(L, tuning->angular_damping);
    return 2;
}

static int set_damping(lua_State *L) {
    double linear = read_number(argument(L, 2, "linear"), RANGE_UNIT);
    double angular = read_number(argument(L, 3, "angular"), RANGE_UNIT);
    Tuning *tuning = &edit_body(L, 1)->tuning;
    tuning->linear_damping = linear;
    tuning->angular_damping = angular;
    return 0;
}

static int set_sleeping_thresholds(lua_State *L) {
    double linear = read_number(argument(L, 2, "linear"), RANGE_NOT_NEGATIVE);
    double angular = read_number(argument(L, 3, "angular"), RANGE_NOT_NEGATIVE);
    Tuning *tuning = &edit_body(L, 1)->tuning;
    tuning->linear_sleeping_threshold = linear;
    tuning->angular_sleeping_threshold = angular;
    return 0;
}

static int get_flags(lua_State *L) {
    return return_integer(L, check_body(L, 1)->tuning.flags);
}

static int set_flags(lua_State *L) {
    int32_t flags = read_unchecked_integer(argument(L, 2, "mask"));
    edit_body(L, 1)->tuning.flags = flags;
    return 0;
}

static int has_flag(lua_State *L) {
    int32_t mask = read_unchecked_integer(argument(L, 2, "mask"));
    return return_boolean(L, (check_body(L, 1)->tuning.flags & mask) == mask);
}

void open_tuning(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"get_damping", get_damping}, {"get_flags", get_flags}, {"has_flag", has_flag},
        {"set_damping", set_damping}, {"set_flags", set_flags}, {"set_sleeping_thresholds", set_sleeping_thresholds},
        {nullptr, nullptr},
    };
    add_methods(L, NAMESPACE_RIGID_BODY, METHODS);
    for (const Setting *setting = SETTINGS; setting < SETTINGS + COUNT_OF(SETTINGS); setting++) {
        add_described_method(L, setting->space, "get_", setting->name, get_setting, setting);
        if (setting->has_setter)
            add_described_method(L, setting->space, "set_", setting->name, set_setting, setting);
    }
}
