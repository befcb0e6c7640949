/* world.get_debug_lines */
#include "physics/debug/debug_lines.h"

#include "binding/runtime/flat_array.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"

enum { OUT = 2, LAYERS };

static void release_lines(void *lines) {
    array_free((DebugLines *)lines);
}

static DebugLayers read_layers(Input input) {
    Fields fields;
    open_optional_fields(&fields, input);
    DebugLayers layers;
    layers.shapes = read_boolean_or(field(&fields, KEY_shapes), true);
    layers.constraints = read_boolean_or(field(&fields, KEY_constraints), false);
    layers.contacts = read_boolean_or(field(&fields, KEY_contacts), false);
    layers.aabbs = read_boolean_or(field(&fields, KEY_aabbs), false);
    layers.centers_of_mass = read_boolean_or(field(&fields, KEY_centers_of_mass), false);
    layers.velocities = read_boolean_or(field(&fields, KEY_velocities), false);
    reject_unknown_fields(&fields);
    return layers;
}

static int get_debug_lines(lua_State *L) {
    check_world(L, 1);
    DebugLayers layers = read_layers(argument(L, LAYERS, "layers"));
    lua_settop(L, OUT);
    prepare_out(L, OUT, 0, 3);
    int points = push_out_array(L, OUT, KEY_points, 0), colors = push_out_array(L, OUT, KEY_colors, 0);
    DebugLines *lines = push_guard(L, sizeof *lines, release_lines);
    int guard = lua_gettop(L);
    if (!world_build_debug_lines(check_world(L, 1), layers, lines))
        raise_error(L, "not enough memory");

    lua_Integer count = lines->count;
    for (lua_Integer i = 0; i < count; i++) {
        set_vector(L, points, 6 * i, lines->items[i].from);
        set_vector(L, points, 6 * i + 3, lines->items[i].to);
        set_vector(L, colors, 3 * i, lines->items[i].color);
    }
    release_guard(L, guard);
    finish_out_array(L, OUT, KEY_points, points, 6 * count);
    finish_out_array(L, OUT, KEY_colors, colors, 3 * count);
    lua_settop(L, OUT);
    put_integer(L, KEY_count, count);
    return 1;
}

void open_debug_lines(lua_State *L) {
    add_method(L, NAMESPACE_WORLD, "get_debug_lines", get_debug_lines);
}
