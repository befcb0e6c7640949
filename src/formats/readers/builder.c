#include "formats/readers/builder.h"

#include "formats/model/schema.h"
#include "formats/model/triangulate.h"

#define MAX_NAME_BYTES 4096
#define PREFETCH_DISTANCE 32

void builder_initialize(MeshBuilder *builder, ModelMesh *mesh, Error *error) {
    *builder = (MeshBuilder){.mesh = mesh, .error = error, .material = NO_MATERIAL};
    mesh->present = true;
}

static bool fail_limit(MeshBuilder *builder, const char *item_name) {
    return fail(builder->error, "more than the limit of %d %s", MAX_ELEMENTS, item_name);
}

bool builder_reserve(MeshBuilder *builder, size_t vertices, size_t triangles) {
    ModelMesh *mesh = builder->mesh;
    if (vertices > MAX_ELEMENTS - model_get_vertex_count(mesh))
        return fail_limit(builder, "vertices");
    if (triangles > MAX_ELEMENTS - mesh->indices.count / 3)
        return fail_limit(builder, "triangles");
    return (array_reserve(&mesh->vertices, mesh->vertices.count + 3 * vertices) &&
            array_reserve(&mesh->indices, mesh->indices.count + 3 * triangles)) ||
           fail_memory(builder->error);
}

bool builder_add_vertex(MeshBuilder *builder, Vec3 point) {
    if (!vec3_within(point, MAX_COORDINATE))
        return fail(builder->error, "a vertex must be finite and within %g of the origin, got %g %g %g", MAX_COORDINATE,
                    point.x, point.y, point.z);
    if (!builder_reserve(builder, 1, 0))
        return false;
    array_append(&builder->mesh->vertices, point.x);
    array_append(&builder->mesh->vertices, point.y);
    array_append(&builder->mesh->vertices, point.z);
    return true;
}

bool builder_weld_vertex(MeshBuilder *builder, Vec3 point, uint32_t *index) {
    uint32_t count = model_get_vertex_count(builder->mesh);
    if (!welder_reserve(&builder->welder, (size_t)count + 1))
        return fail_memory(builder->error);
    *index = welder_find(&builder->welder, model_get_points(&builder->mesh->vertices), point, count);
    return *index < count || builder_add_vertex(builder, point);
}

bool builder_use_material(MeshBuilder *builder, Span name) {
    builder->material = NO_MATERIAL;
    if (name.length == 0)
        return true;
    if (name.length > MAX_NAME_BYTES)
        return fail(builder->error, "a material's name is longer than the limit of %d bytes", MAX_NAME_BYTES);
    ModelStrings *names = &builder->mesh->materials;
    if (!builder->material_indices)
        builder->material_indices = json_object();
    if (!builder->material_indices || !model_strings_push(names, name.start, name.length))
        return fail_memory(builder->error);
    char *copy = names->items[names->count - 1];
    json_t *existing = json_object_get(builder->material_indices, copy);
    if (existing) {
        builder->material = (uint32_t)json_integer_value(existing);
        free(names->items[--names->count]);
        return true;
    }
    builder->material = names->count - 1;
    return json_object_set_new_nocheck(builder->material_indices, copy, json_integer(builder->material)) == 0 ||
           fail_memory(builder->error);
}

/* triangle_materials stays empty until the first material is named. */
static bool record_material(MeshBuilder *builder) {
    ModelIntegers *materials = &builder->mesh->triangle_materials;
    uint32_t triangle_count = builder->mesh->indices.count / 3;
    if (!array_reserve(materials, triangle_count))
        return fail_memory(builder->error);
    while (materials->count < triangle_count - 1)
        array_append(materials, NO_MATERIAL);
    array_append(materials, builder->material);
    return true;
}

bool builder_add_triangle(MeshBuilder *builder, uint32_t a, uint32_t b, uint32_t c) {
    if (!builder_reserve(builder, 0, 1))
        return false;
    array_append(&builder->mesh->indices, a);
    array_append(&builder->mesh->indices, b);
    array_append(&builder->mesh->indices, c);
    return builder->mesh->materials.count == 0 || record_material(builder);
}

bool builder_add_face_vertex(MeshBuilder *builder, uint32_t index) {
    uint32_t last = builder->face_last_index;
    builder->face_last_index = index;
    if (builder->face_vertex_count++ == 0)
        builder->face_first_index = index;
    return builder->face_vertex_count < 3 || builder_add_triangle(builder, builder->face_first_index, last, index);
}

bool builder_end_face(MeshBuilder *builder) {
    uint32_t count = builder->face_vertex_count;
    builder->face_vertex_count = 0;
    return count <= 3 ||
           array_push(&builder->fans, ((FanFace){builder->mesh->indices.count - 3 * (count - 2), count})) ||
           fail_memory(builder->error);
}

/* Frees `new_indices`, which maps the vertices from `first_vertex` on. */
static void remap_indices(ModelMesh *mesh, uint32_t first_index, uint32_t first_vertex, uint32_t *new_indices) {
    for (uint32_t i = first_index; i < mesh->indices.count; i++)
        mesh->indices.items[i] = new_indices[mesh->indices.items[i] - first_vertex];
    free(new_indices);
}

bool builder_weld_added(MeshBuilder *builder) {
    Vec3 *vertices = model_get_points(&builder->mesh->vertices);
    uint32_t first = builder->welded_vertices, count = model_get_vertex_count(builder->mesh), kept_count = first;
    uint32_t *new_indices = calloc(count - first + 1, sizeof *new_indices);
    if (!new_indices || !welder_reserve(&builder->welder, count))
        return free(new_indices), fail_memory(builder->error);
    for (uint32_t i = first; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            welder_prefetch(&builder->welder, vertices[i + PREFETCH_DISTANCE]);
        new_indices[i - first] = welder_find(&builder->welder, vertices, vertices[i], kept_count);
        if (new_indices[i - first] == kept_count)
            vertices[kept_count++] = vertices[i];
    }
    remap_indices(builder->mesh, builder->welded_indices, first, new_indices);
    builder->mesh->vertices.count = 3 * kept_count;
    builder->welded_vertices = kept_count;
    builder->welded_indices = builder->mesh->indices.count;
    return true;
}

static bool remove_unused_vertices(ModelMesh *mesh, Error *error) {
    Vec3 *vertices = model_get_points(&mesh->vertices);
    uint32_t count = model_get_vertex_count(mesh), kept_count = 0;
    uint32_t *new_indices = calloc(count, sizeof *new_indices);
    if (!new_indices)
        return fail_memory(error);
    for (uint32_t i = 0; i < mesh->indices.count; i++)
        new_indices[mesh->indices.items[i]] = true;
    for (uint32_t i = 0; i < count; i++) {
        if (new_indices[i]) {
            new_indices[i] = kept_count;
            vertices[kept_count++] = vertices[i];
        }
    }
    remap_indices(mesh, 0, 0, new_indices);
    mesh->vertices.count = 3 * kept_count;
    return true;
}

void builder_clear(MeshBuilder *builder) {
    builder->mesh->vertices.count = builder->mesh->indices.count = builder->fans.count = builder->face_vertex_count = 0;
}

bool builder_finish(MeshBuilder *builder) {
    ModelMesh *mesh = builder->mesh;
    if (mesh->vertices.count == 0)
        return fail(builder->error, "the file has no vertices");
    EarClipper clipper = {};
    bool triangulated = true;
    for (uint32_t i = 0; triangulated && i < builder->fans.count; i++) {
        FanFace fan = builder->fans.items[i];
        triangulated =
            ear_clipper_triangulate(&clipper, model_get_points(&mesh->vertices), &mesh->indices.items[fan.first_index],
                                    fan.face_vertex_count, builder->error);
    }
    ear_clipper_free(&clipper);
    return triangulated &&
           (!builder->remove_unused || mesh->indices.count == 0 || remove_unused_vertices(mesh, builder->error));
}

void builder_free(MeshBuilder *builder) {
    welder_free(&builder->welder);
    array_free(&builder->fans);
    json_decref(builder->material_indices);
}
