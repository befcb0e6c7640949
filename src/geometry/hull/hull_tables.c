#include "geometry/hull/hull_tables.h"

#include <stdlib.h>

#include "base/aabb.h"
#include "base/limits.h"

/* The tables take about 350 bytes for each vertex. */
constexpr uint32_t MAX_TABLE_VERTICES = 4096;

static uint32_t count_fans(const Hull *hull) {
    uint32_t count = 0;
    for (uint32_t vertex = 0; vertex < hull->vertex_count; vertex++)
        count += (hull->first_link[vertex + 1] - hull->first_link[vertex] + HULL_FAN_WIDTH - 1) / HULL_FAN_WIDTH;
    return count;
}

static void fill_fan(HullFan *fan, const Hull *hull, uint32_t vertex, uint32_t first_link) {
    for (uint32_t lane = 0; lane < HULL_FAN_WIDTH; lane++) {
        HullLink link = hull->links[first_link + lane < hull->first_link[vertex + 1] ? first_link + lane : first_link];
        Vec3 edge = vec3_sub(hull->vertices[link.vertex], hull->vertices[vertex]);
        vec3x4_set(&fan->edges[lane / 4], lane % 4, vec3_normalize_or(edge, vec3_zero()));
        vec3x4_set(&fan->normals[lane / 4], lane % 4, hull->faces[link.face].normal);
        fan->vertices[lane] = (uint16_t)link.vertex;
        fan->faces[lane] = (uint16_t)link.face;
    }
}

static void fill_fans(Hull *hull) {
    uint32_t fan_count = hull->vertex_count;
    for (uint32_t vertex = 0; vertex < hull->vertex_count; vertex++) {
        HullFan *fan = &hull->fans[vertex];
        uint32_t link = hull->first_link[vertex];
        fill_fan(fan, hull, vertex, link);
        while ((link += HULL_FAN_WIDTH) < hull->first_link[vertex + 1]) {
            fan->next = fan_count++;
            fan = &hull->fans[fan->next];
            fill_fan(fan, hull, vertex, link);
        }
    }
}

static void fill_quads(Hull *hull) {
    for (uint32_t index = 0; index < hull->face_count; index++) {
        const HullFace *face = &hull->faces[index];
        for (uint32_t lane = 0; lane < 4; lane++)
            vec3x4_set(&hull->quads[index], lane,
                       vec3_sub(hull_get_face_vertex(hull, face, lane % face->count), hull->center));
    }
}

bool hull_build_tables(Hull *hull) {
    Aabb bounds = aabb_empty();
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        bounds = aabb_include(bounds, hull->vertices[i]);
    hull->center = aabb_center(bounds);
    hull->half_extents = aabb_half_extents(bounds);
    if (hull->dimension < 3 || hull->vertex_count > MAX_TABLE_VERTICES ||
        vec3_max_component(hull->half_extents) < MIN_SIZE)
        return true;
    uint32_t fan_count = count_fans(hull);
    size_t bytes = fan_count * sizeof(HullFan) + hull->face_count * sizeof(Vec3x4);
    hull->fans = calloc(1, bytes);
    if (!hull->fans)
        return false;
    hull->quads = (Vec3x4 *)(hull->fans + fan_count);
    hull->bytes += bytes;
    fill_fans(hull);
    fill_quads(hull);
    return true;
}
