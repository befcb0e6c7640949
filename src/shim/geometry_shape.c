#include "shim/geometry_shape.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "geometry/hull/hull.h"
#include "geometry/mesh/surface.h"

static bool is_unscaled(Vec3 scale) {
    return vec3_equal(scale, vec3_splat(1));
}

/* The diagonal of the AABB, so that the minimum translation between two extruded shapes is never along Z. */
static double get_extrusion_half_depth(const Geometry *geometry, Vec3 scale) {
    return 2 * vec3_length(vec3_mul(aabb_half_extents(geometry->bounds), scale));
}

NativePrimitive geometry_get_native_primitive(const Geometry *geometry, Vec3 scale) {
    const GeometryDef *def = &geometry->def;
    Vec3 size = vec3(def->radius * scale.x, def->half_height * scale.y, 0);
    Vec3 half_extents = vec3_mul(def->half_extents, scale);
    switch (def->kind) {
    case GEOMETRY_BOX:
        return (NativePrimitive){NATIVE_BOX, half_extents};
    case GEOMETRY_RECTANGLE:
        half_extents.z = get_extrusion_half_depth(geometry, scale);
        return (NativePrimitive){NATIVE_BOX, half_extents};
    case GEOMETRY_CAPSULE:
        return (NativePrimitive){NATIVE_CAPSULE, size};
    case GEOMETRY_CYLINDER:
        return (NativePrimitive){NATIVE_CYLINDER, size};
    case GEOMETRY_CONE:
        return (NativePrimitive){NATIVE_CONE, size};
    default:
        return (NativePrimitive){NATIVE_SPHERE, size};
    }
}

static uint32_t find_hull_support(const void *hull, Vec3 direction) {
    return hull_support(hull, direction, 0);
}

static NativeShape *create_hull(const Hull *hull, Vec3 scale) {
    if (is_unscaled(scale))
        return native_create_hull(hull->vertices, hull->vertex_count, find_hull_support, hull);
    Vec3 *vertices = malloc(hull->vertex_count * sizeof *vertices);
    if (!vertices)
        return nullptr;
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        vertices[i] = vec3_mul(hull->vertices[i], scale);
    NativeShape *shape = native_create_hull(vertices, hull->vertex_count, nullptr, nullptr);
    free(vertices);
    return shape;
}

/* Returns an array from malloc in which `points[i]`, scaled, is at 2i with negative z and at 2i + 1 with positive z. */
static Vec3 *extrude_points(const Geometry *geometry, const Vec3 *points, uint32_t count, Vec3 scale) {
    Vec3 *vertices = malloc(count * sizeof(Vec3[2]));
    double half_depth = get_extrusion_half_depth(geometry, scale);
    for (uint32_t i = 0; vertices && i < 2 * count; i++)
        vertices[i] = vec3(points[i / 2].x * scale.x, points[i / 2].y * scale.y, i % 2 ? half_depth : -half_depth);
    return vertices;
}

static NativeShape *create_prism(const Geometry *geometry, const Vec3 *points, uint32_t count, Vec3 scale) {
    Vec3 *vertices = extrude_points(geometry, points, count, scale);
    NativeShape *shape = vertices ? native_create_hull(vertices, 2 * count, nullptr, nullptr) : nullptr;
    free(vertices);
    return shape;
}

static NativeShape *create_triangle_strip(const Geometry *geometry, Vec3 scale) {
    const Mesh *polyline = &geometry->def.mesh;
    uint32_t edge_count = polyline_count_edges(&geometry->def), vertex_count = 2 * polyline->vertex_count;
    Vec3 *vertices = extrude_points(geometry, polyline->vertices, polyline->vertex_count, scale);
    uint32_t *indices = vertices ? malloc(edge_count * sizeof(uint32_t[6])) : nullptr;
    if (!indices) {
        free(vertices);
        return nullptr;
    }
    static constexpr uint32_t QUAD_OFFSETS[6] = {0, 1, 2, 1, 3, 2};
    for (uint32_t i = 0; i < 6 * edge_count; i++)
        indices[i] = (i / 6 * 2 + QUAD_OFFSETS[i % 6]) % vertex_count;
    return native_create_mesh((NativeTriangles){vertices, indices, vertex_count, 2 * edge_count, .is_owned = true});
}

/* False for a tet mesh without a boundary, and a heightfield of holes alone. btBvhTriangleMeshShape crashes on an empty
 * mesh. */
static bool has_triangles(const Geometry *geometry) {
    for (uint32_t i = 0; i < surface_count_triangles(geometry->surface); i++)
        if (!surface_is_hole(geometry->surface, i))
            return true;
    return false;
}

static NativeShape *create_mesh(const Geometry *geometry, Vec3 scale) {
    /* Bullet's raycast on a btScaledBvhTriangleMeshShape returns the normal of the unscaled triangle. */
    if (scale.x != scale.y || scale.x != scale.z)
        return geometry_create_native_mesh(geometry, scale);
    if (!is_unscaled(scale)) {
        NativeShape *unscaled = geometry_get_native_shape(geometry);
        return unscaled ? native_create_scaled_mesh(unscaled, scale) : nullptr;
    }
    return native_create_mesh((NativeTriangles){.vertices = geometry->def.mesh.vertices,
                                                .indices = (uint32_t *)surface_get_indices(geometry->surface),
                                                .vertex_count = geometry->def.mesh.vertex_count,
                                                .triangle_count = surface_count_triangles(geometry->surface)});
}

NativeShape *geometry_create_native_mesh(const Geometry *geometry, Vec3 scale) {
    if (!has_triangles(geometry))
        return native_create_compound();
    Mesh mesh;
    Error error;
    if (!geometry_build_surface_mesh(geometry, &mesh, &error))
        return nullptr;
    for (uint32_t i = 0; i < mesh.vertex_count; i++)
        mesh.vertices[i] = vec3_mul(mesh.vertices[i], scale);
    return native_create_mesh(
        (NativeTriangles){mesh.vertices, mesh.indices, mesh.vertex_count, mesh.element_count, .is_owned = true});
}

/* btHeightfieldTerrainShape has no holes, so a heightfield with holes becomes a triangle mesh. */
static NativeShape *create_heightfield(const Geometry *geometry, Vec3 scale) {
    const Heightfield *field = &geometry->def.field;
    if (field->hole_count > 0)
        return geometry_create_native_mesh(geometry, scale);
    double *heights = malloc(sizeof(double) * field->columns * field->rows);
    if (!heights)
        return nullptr;
    height_tree_copy_heights(surface_get_height_tree(geometry->surface), heights);
    return native_create_heightfield(heights, field->columns, field->rows, geometry->bounds.lower.y,
                                     geometry->bounds.upper.y,
                                     vec3_mul(scale, vec3(field->spacing_x, 1, field->spacing_z)));
}

static NativeShape *create_hull_set(const Geometry *set, Vec3 scale) {
    NativeShape *compound = native_create_owning_compound();
    for (uint32_t i = 0; compound && i < set->part_count; i++) {
        NativeShape *hull = create_hull(set->parts[i]->hull, scale);
        if (!hull || !native_compound_set_child(compound, i, hull, transform_identity())) {
            native_shape_destroy(hull);
            native_shape_destroy(compound);
            return nullptr;
        }
    }
    return compound;
}

NativeShape *geometry_create_native_shape(const Geometry *geometry, Vec3 scale) {
    if (geometry->part_count > 0)
        return create_hull_set(geometry, scale);
    const GeometryDef *def = &geometry->def;
    switch (def->kind) {
    case GEOMETRY_HULL:
        return create_hull(geometry->hull, scale);
    case GEOMETRY_POLYGON:
        return create_prism(geometry, geometry->hull->vertices, geometry->hull->vertex_count, scale);
    case GEOMETRY_SEGMENT:
    case GEOMETRY_CHAIN_SEGMENT:
        return create_prism(geometry, get_segment_ends(def), 2, scale);
    case GEOMETRY_POLYLINE:
        return create_triangle_strip(geometry, scale);
    case GEOMETRY_MESH:
    case GEOMETRY_TET_MESH:
        return has_triangles(geometry) ? create_mesh(geometry, scale) : native_create_compound();
    case GEOMETRY_HEIGHTFIELD:
        return create_heightfield(geometry, scale);
    case GEOMETRY_PLANE: {
        Vec3 normal = vec3_div(def->normal, scale);
        return native_create_plane(normal, def->distance / vec3_length(normal));
    }
    default:
        return native_create_primitive(geometry_get_native_primitive(geometry, scale));
    }
}

NativeShape *geometry_get_native_shape(const Geometry *geometry) {
    Geometry *owner = (Geometry *)geometry; /* `native` is a cache, and no part of the geometry's value */
    NativeShape *published = atomic_load_explicit(&owner->native, memory_order_acquire);
    if (published)
        return published;
    NativeShape *created = geometry_create_native_shape(geometry, vec3_splat(1));
    if (!created)
        return nullptr;
    if (!atomic_compare_exchange_strong(&owner->native, &published, created)) {
        native_shape_destroy(created);
        return published;
    }
    owner->destroy_native = native_shape_destroy;
    return created;
}

Transform shape_get_native_transform(const Shape *shape) {
    if (shape_get_kind(shape) != GEOMETRY_HEIGHTFIELD || shape->geometry->def.field.hole_count > 0)
        return shape->transform;
    Vec3 center = aabb_center(shape_get_scaled_bounds(shape));
    return transform(transform_point(shape->transform, center), shape->transform.q);
}
