/* Queries on one shape, in world space. */
#include "binding/api/query.h"
#include "binding/runtime/registry.h"
#include "geometry/mesh/surface.h"

static int cast_ray(lua_State *L) {
    Ray ray = read_ray(L);
    const Slot *slot = check_slot(L, 1);
    ray = check_ray(L, slot->entity.world, ray);
    Hit hit;
    return return_hit(L, slot->entity.world, query_slot_ray(slot, &ray, &hit) ? &hit : nullptr, 0);
}

/* The shape and the point of arguments 1 and 2. */
static Shape read_shape_and_point(lua_State *L, Vec3 *point) {
    Vec3 argument_point = read_vector(argument(L, 2, "point"), MAX_COORDINATE);
    const Slot *slot = check_slot(L, 1);
    *point = project_linear(slot->entity.world, argument_point);
    return slot_get_world_shape(slot);
}

static int contains_point(lua_State *L) {
    Vec3 point;
    Shape shape = read_shape_and_point(L, &point);
    return return_boolean(L, shape_contains_point(&shape, point));
}

static int get_closest_point(lua_State *L) {
    Vec3 point;
    Shape shape = read_shape_and_point(L, &point);
    return return_vector(L, shape_find_closest_point(&shape, point), 3);
}

static int get_distance(lua_State *L) {
    const Slot *a = check_slot(L, 1), *b = check_slot(L, 2);
    check_same_world(L, a->entity.world, &b->entity, "shape_b");
    Shape shape_a = slot_get_world_shape(a), shape_b = slot_get_world_shape(b);
    Separation separation;
    if (!shape_compute_distance(&shape_a, &shape_b, HUGE_VAL, &separation))
        raise_error(L, "there is no distance between this %s and this %s",
                    get_kind_traits(shape_get_kind(&shape_a))->name, get_kind_traits(shape_get_kind(&shape_b))->name);
    lua_settop(L, MAX_ARGUMENTS);
    lua_pushnumber(L, separation.distance);
    return 1 + return_vectors(L, separation.point,
                              vec3_add_scaled(separation.point, separation.normal, separation.distance), 3);
}

/* A hit on a shape without triangles has no triangle_index, and so no material. */
static int get_material_name(lua_State *L) {
    Input index = argument(L, 2, "triangle_index");
    const Geometry *geometry = check_slot(L, 1)->geometry;
    const Materials *materials = &geometry->def.materials;
    uint32_t material = NO_MATERIAL;
    if (is_given(index)) {
        lua_Integer count = geometry->surface ? surface_count_triangles(geometry->surface) : MAX_ELEMENTS;
        lua_Integer triangle = read_integer(index, 1, count);
        if (materials->indices)
            material = materials->indices[(triangle - 1) / (geometry->def.kind == GEOMETRY_HEIGHTFIELD ? 2 : 1)];
    }
    lua_pushstring(L, material == NO_MATERIAL ? nullptr : materials->names[material]);
    return 1;
}

void open_shape_queries(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"cast_ray", cast_ray},
                                       {"contains_point", contains_point},
                                       {"get_closest_point", get_closest_point},
                                       {"get_distance", get_distance},
                                       {"get_material_name", get_material_name},
                                       {nullptr, nullptr}};
    add_methods(L, NAMESPACE_SHAPE, METHODS);
}
