/* Creation, reference counting and destruction of geometry. */
#include "geometry/shapes/geometry.h"

#include <stdlib.h>

#include "geometry/hull/hull.h"
#include "geometry/mesh/height_tree.h"
#include "geometry/mesh/surface.h"
#include "geometry/shapes/mass_properties.h"
#include "geometry/shapes/validate.h"

GeometryStatistics *geometry_statistics_create() {
    GeometryStatistics *statistics = calloc(1, sizeof *statistics);
    if (statistics)
        statistics->references = 1;
    return statistics;
}

void geometry_statistics_release(GeometryStatistics *statistics) {
    if (statistics && --statistics->references == 0)
        free(statistics);
}

static bool has_arrays(const GeometryDef *def) {
    return def->mesh.vertices || def->mesh.indices || def->materials.names || def->materials.indices ||
           def->kind == GEOMETRY_HEIGHTFIELD || def->frame_axes || def->visual.vertices || def->visual.indices ||
           def->constrained_nodes;
}

static void free_arrays(GeometryDef *def) {
    mesh_free(&def->mesh);
    mesh_free(&def->visual);
    materials_free(&def->materials);
    free(def->field.heights);
    free(def->field.holes);
    free(def->frame_axes);
    free(def->constrained_nodes);
}

static uint32_t count_material_indices(const GeometryDef *def) {
    return def->kind == GEOMETRY_HEIGHTFIELD ? heightfield_count_cells(&def->field) : def->mesh.element_count;
}

/* Replaces the arrays of `def` with copies. On allocation failure `def` holds only the copies that succeeded. */
static bool copy_arrays(GeometryDef *def) {
    bool copied = mesh_copy(&def->mesh, &def->mesh);
    copied &= mesh_copy(&def->visual, &def->visual);
    copied &= materials_copy(&def->materials, &def->materials, count_material_indices(def));
    def->field.heights = copy_block(def->field.heights, sizeof(double) * def->field.columns * def->field.rows, &copied);
    def->field.holes = copy_block(def->field.holes, def->field.hole_count * sizeof(uint32_t), &copied);
    def->frame_axes = copy_block(def->frame_axes, polyline_count_edges(def) * sizeof(Vec3), &copied);
    def->constrained_nodes = copy_block(def->constrained_nodes, def->constrained_count * sizeof(uint32_t), &copied);
    return copied;
}

static bool shares_arrays(const Geometry *geometry) {
    return geometry->array_references && *geometry->array_references > 1;
}

/* The memory that destroying `geometry` would release now. */
static size_t count_bytes(const Geometry *geometry) {
    const GeometryDef *def = &geometry->def;
    if (!has_arrays(def))
        return sizeof *geometry;
    size_t bytes = sizeof *geometry + mesh_count_bytes(&def->mesh) + mesh_count_bytes(&def->visual);
    bytes += def->constrained_count * sizeof(uint32_t);
    if (!shares_arrays(geometry))
        bytes += ((size_t)def->field.hole_count + (def->materials.indices ? count_material_indices(def) : 0)) *
                 sizeof(uint32_t);
    bytes += def->frame_axes ? polyline_count_edges(def) * sizeof(Vec3) : 0;
    bytes += geometry->outward_indices ? def->mesh.element_count * sizeof(uint32_t[3]) : 0;
    bytes += geometry->hull ? geometry->hull->bytes : 0;
    return bytes + (geometry->surface ? surface_count_bytes(geometry->surface) : 0);
}

static bool build_acceleration_data(Geometry *geometry) {
    const GeometryDef *def = &geometry->def;
    switch (def->kind) {
    case GEOMETRY_HULL:
    case GEOMETRY_POLYGON:
        geometry->hull = hull_create(def->mesh.vertices, def->mesh.vertex_count);
        return geometry->hull != nullptr;
    case GEOMETRY_MESH:
    case GEOMETRY_TET_MESH:
    case GEOMETRY_HEIGHTFIELD:
    case GEOMETRY_POLYLINE:
        geometry->surface = surface_create(def);
        return geometry->surface != nullptr;
    default:
        return true;
    }
}

static void free_acceleration_data(Geometry *geometry) {
    hull_free(geometry->hull);
    surface_free(geometry->surface);
    free(geometry->outward_indices);
}

bool geometry_init(Geometry *geometry, const GeometryDef *def, Error *error) {
    *geometry = (Geometry){.references = 1, .def = *def};
    if (!validate_geometry_def(&geometry->def, error))
        return false;
    if (build_acceleration_data(geometry) && geometry_compute_mass_properties(geometry))
        return true;
    free_acceleration_data(geometry);
    return fail_memory(error);
}

static Geometry *add_to_statistics(Geometry *geometry, GeometryStatistics *statistics) {
    geometry->bytes = count_bytes(geometry);
    geometry->statistics = statistics;
    if (statistics) {
        statistics->references++;
        statistics->live++;
        statistics->bytes += geometry->bytes;
    }
    return geometry;
}

Geometry *geometry_adopt(GeometryStatistics *statistics, GeometryDef *def, Error *error) {
    Geometry *geometry = malloc(sizeof *geometry);
    if (!(geometry ? geometry_init(geometry, def, error) : fail_memory(error))) {
        free(geometry);
        free_arrays(def);
        *def = make_geometry_def(def->kind);
        return nullptr;
    }
    if (has_arrays(def))
        *def = make_geometry_def(def->kind);
    free(geometry->def.field.heights);
    geometry->def.field.heights = nullptr;
    return add_to_statistics(geometry, statistics);
}

Geometry *geometry_create(GeometryStatistics *statistics, const GeometryDef *def, Error *error) {
    GeometryDef copy = *def;
    if (has_arrays(def) && !copy_arrays(&copy)) {
        free_arrays(&copy);
        fail_memory(error);
        return nullptr;
    }
    return geometry_adopt(statistics, &copy, error);
}

Geometry *geometry_edit_heights(Geometry *original, const HeightPatch *patch, Error *error) {
    if (!validate_height_patch(&original->def.field, patch, error))
        return nullptr;
    if (!original->array_references && (original->array_references = malloc(sizeof(size_t))))
        *original->array_references = 1;
    Geometry *geometry = original->array_references ? malloc(sizeof *geometry) : nullptr;
    Surface *surface = geometry ? surface_edit_heights(original->surface, patch) : nullptr;
    if (!surface) {
        free(geometry);
        fail_memory(error);
        return nullptr;
    }
    *geometry = (Geometry){
        .references = 1, .surface = surface, .def = original->def, .array_references = original->array_references};
    ++*geometry->array_references;
    if (original->content_hash)
        geometry->content_hash = original->content_hash +
                                 height_tree_hash_samples(surface_get_height_tree(surface), patch) -
                                 height_tree_hash_samples(surface_get_height_tree(original->surface), patch);
    geometry_compute_mass_properties(geometry); /* allocates nothing for a heightfield */
    return add_to_statistics(geometry, original->statistics);
}

static void release_arrays(Geometry *geometry) {
    if (geometry->array_references && --*geometry->array_references > 0)
        return;
    free(geometry->array_references);
    free_arrays(&geometry->def);
}

static void release_cached_hull(Geometry *cached_hull) {
    if (geometry_is_only_cached(cached_hull))
        cached_hull->statistics->live++;
    cached_hull->cached = false;
    geometry_release(cached_hull);
}

static void free_native_shape(Geometry *geometry) {
    if (geometry->destroy_native)
        geometry->destroy_native(geometry->native);
}

static void free_hull_set(Geometry *set) {
    free_native_shape(set);
    for (uint32_t i = 0; i < set->part_count; i++)
        geometry_release(set->parts[i]);
    free((void *)set->parts);
    free(set);
}

void geometry_release(Geometry *geometry) {
    if (!geometry)
        return;
    if (--geometry->references > 0) {
        if (geometry_is_only_cached(geometry))
            geometry->statistics->live--;
        return;
    }
    if (geometry->statistics) {
        geometry->statistics->live--;
        geometry->statistics->bytes -= geometry->array_references ? count_bytes(geometry) : geometry->bytes;
        geometry_statistics_release(geometry->statistics);
    }
    free_native_shape(geometry);
    if (geometry->hull_set)
        free_hull_set(geometry->hull_set);
    if (geometry->cached_hull)
        release_cached_hull(geometry->cached_hull);
    if (has_arrays(&geometry->def)) {
        free_acceleration_data(geometry);
        release_arrays(geometry);
    }
    free(geometry);
}

Geometry *geometry_create_hull(GeometryStatistics *statistics, const Vec3 *points, uint32_t count, Error *error) {
    Hull *hull = hull_create(points, count);
    if (!hull) {
        fail_memory(error);
        return nullptr;
    }
    Vec3 padded_vertices[4];
    for (uint32_t i = 0; i < 4; i++)
        padded_vertices[i] = hull->vertices[i % hull->vertex_count];
    GeometryDef def = make_geometry_def(GEOMETRY_HULL);
    def.mesh.vertices = hull->vertex_count < 4 ? padded_vertices : hull->vertices;
    def.mesh.vertex_count = hull->vertex_count < 4 ? 4 : hull->vertex_count;
    Geometry *geometry = geometry_create(statistics, &def, error);
    hull_free(hull);
    return geometry;
}

static Geometry *create_hull_geometry(const Geometry *geometry, Error *error) {
    const GeometryDef *def = &geometry->def;
    if (def->mesh.vertex_count > 0)
        return geometry_create_hull(geometry->statistics, def->mesh.vertices, def->mesh.vertex_count, error);
    if (def->kind != GEOMETRY_BOX && def->kind != GEOMETRY_HEIGHTFIELD) {
        error_format(error, "a hull requires a box or a geometry with vertices, got a %s",
                     get_kind_traits(def->kind)->name);
        return nullptr;
    }
    Mesh mesh;
    if (!geometry_build_surface_mesh(geometry, &mesh, error))
        return nullptr;
    Geometry *hull = geometry_create_hull(geometry->statistics, mesh.vertices, mesh.vertex_count, error);
    mesh_free(&mesh);
    return hull;
}

bool geometry_cache_hull(Geometry *geometry, Error *error) {
    if (geometry_get_cached_hull(geometry))
        return true;
    Geometry *hull = create_hull_geometry(geometry, error);
    if (!hull)
        return false;
    hull->cached = true;
    if (geometry_is_only_cached(hull))
        hull->statistics->live--;
    geometry->cached_hull = hull;
    return true;
}

Geometry *geometry_retain_hull(Geometry *geometry, Error *error) {
    if (!geometry_cache_hull(geometry, error))
        return nullptr;
    return geometry_retain(geometry->def.kind == GEOMETRY_HULL ? geometry : geometry->cached_hull);
}
