#include "physics/world/explosion.h"
#include "binding/api/query.h"
#include "binding/runtime/registry.h"

static int apply_explosion(lua_State *L) {
    Fields fields;
    open_fields(&fields, argument(L, 2, "explosion"));
    Input position = field(&fields, KEY_position), radius = field(&fields, KEY_radius);
    Input falloff = field(&fields, KEY_falloff), impulse_per_area = field(&fields, KEY_impulse_per_area);
    Input filter = field(&fields, KEY_filter);
    reject_unknown_fields(&fields);
    Explosion explosion;
    explosion.position = read_vector(position, MAX_COORDINATE);
    explosion.radius = read_number(radius, RANGE(0, MAX_SIZE));
    explosion.falloff = read_number_or(falloff, RANGE(0, MAX_SIZE), 0);
    explosion.impulse_per_area = read_number(impulse_per_area, RANGE_WITHIN(MAX_FORCE));
    FilterInput input;
    input.filter = make_query_filter();
    if (is_given(filter))
        read_query_filter_table(filter, REJECT_UNKNOWN, &input);
    Error error;
    if (!world_apply_explosion(edit_world(L, 1), explosion, &input.filter, &error))
        raise_failure(L, &error);
    return 0;
}

void open_explosion(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"apply_explosion", apply_explosion}, {nullptr, nullptr}};
    add_methods(L, NAMESPACE_WORLD, METHODS);
}
