/* Where the surfaces are separated, their contacts are the local minima of the distance: an extreme vertex over a face,
 * or two crossing edges whose Gauss maps intersect. Those are found in SIMD lanes, between chunks of both surfaces.
 * Only the few pairs of triangles that intersect need a penetration depth. */
#include "collision/manifold/concave/mesh_contact.h"

#include "base/limits.h"
#include "collision/distance/closest.h"
#include "collision/manifold/concave/mesh_features.h"
#include "collision/manifold/convex_contact.h"

/* The slope by which a surface may rise from a contact along its normal, so that a face that rests on another keeps the
 * points on its higher side. */
constexpr float MAX_RISE = 0.03F;

/* A vertex may project outside a triangle by this fraction of its height. That closes the wedge between the prisms of
 * two triangles at a convex edge of up to 28 degrees. */
constexpr float PRISM_FLARE = 0.25F;

typedef struct ChunkPair {
    const MeshQuery *query;
    double size; /* of b */
    float tolerance;
    MeshFeatures a, b;
} ChunkPair;

static inline Int4 get_used_lanes(int count, int block) {
    return (Int4){0, 1, 2, 3} < count - 4 * block;
}

/* `index_a` and `index_b` are those of the triangles in the batches. */
static void add_point(const ChunkPair *pair, Vec3 on_a, Vec3 normal, double distance, int index_a, int index_b) {
    if (distance > pair->query->margin || mesh_query_rejects_normal(pair->query, normal))
        return;
    Separation point = {on_a, normal, distance, pair->a.batch.triangles[index_a].index,
                        pair->b.batch.triangles[index_b].index};
    pair->query->patches->tolerance = CONTACT_TOLERANCE * pair->size;
    patches_add(pair->query->patches, &point);
}

/* Adds the contact of the vertex `id` with triangle `index` of the other surface, if the vertex is an extreme point. */
static void add_vertex_point(const ChunkPair *pair, bool is_face_of_a, bool is_one_sided, int index, int id) {
    const TriangleBatch *faces = is_face_of_a ? &pair->a.batch : &pair->b.batch;
    const TriangleBatch *vertices = is_face_of_a ? &pair->b.batch : &pair->a.batch;
    Vec3 vertex = triangle_batch_get_vertex(vertices, id / 3, id % 3),
         normal = triangle_batch_compute_normal(faces, index);
    double height = vec3_dot(normal, vec3_sub(vertex, triangle_batch_get_vertex(faces, index, 0)));
    if ((is_one_sided ? vec3_dot(normal, pair->query->up) : height) < 0) {
        normal = vec3_neg(normal);
        height = -height;
    }
    /* The vertex's own triangle rejects most candidates. */
    for (int k = 0; k < 3; k++) {
        Vec3 edge = vec3_sub(triangle_batch_get_vertex(vertices, id / 3, k), vertex);
        if (-vec3_dot(edge, normal) > 2 * MAX_RISE * vec3_length(edge))
            return;
    }
    if (!triangle_batch_is_extreme_point(vertices, vertex, vec3_neg(normal), MAX_RISE))
        return;
    /* Beyond a flat or concave edge, the adjacent triangle has the contact. */
    Vec3 closest = find_closest_on_triangle(faces->triangles[index].vertices, vertex);
    if (height > pair->tolerance &&
        !triangle_batch_is_extreme_point(faces, closest, vec3_normalize_or(vec3_sub(vertex, closest), normal), 0))
        return;
    if (is_face_of_a)
        add_point(pair, vec3_add_scaled(vertex, normal, -height), normal, height, index, id / 3);
    else
        add_point(pair, vertex, vec3_neg(normal), height, id / 3, index);
}

static void collide_vertices_with_faces(const ChunkPair *pair, bool is_face_of_a) {
    const TriangleBatch *faces = is_face_of_a ? &pair->a.batch : &pair->b.batch;
    const MeshFeatures *features = is_face_of_a ? &pair->b : &pair->a;
    float margin = (float)pair->query->margin + pair->tolerance;
    for (int index = 0; index < faces->count && features->vertex_count > 0; index++) {
        const TriangleBlock *block = &faces->blocks[index / 4];
        unsigned lane = (unsigned)index % 4;
        double alignment = is_face_of_a ? vec3_dot(vec3x4_get(&block->normals, lane), pair->query->up) : 0;
        bool is_one_sided = fabs(alignment) > 0.1;
        float min_height = is_one_sided && alignment > 0 ? -HUGE_VALF : -margin;
        float max_height = is_one_sided && alignment < 0 ? HUGE_VALF : margin;
        Vec3x4 normal = vec3x4_broadcast(&block->normals, lane), sides[3];
        for (int k = 0; k < 3; k++)
            sides[k] = vec3x4_broadcast(&block->sides[k], lane);
        for (int i = 0; 4 * i < features->vertex_count; i++) {
            Vec3x4 vertices = features->vertices[i];
            Float4 heights = vec3x4_dot(normal, vertices) - block->offsets[lane];
            Float4 outside = float4_splat(-HUGE_VALF);
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++)
                outside = float4_max(outside, vec3x4_dot(sides[k], vertices) - block->side_offsets[k][lane]);
            Int4 is_near = (heights >= min_height) & (heights <= max_height) &
                           (outside <= pair->tolerance + PRISM_FLARE * float4_abs(heights));
            for (unsigned lanes = int4_get_mask(is_near & get_used_lanes(features->vertex_count, i)); lanes;
                 lanes &= lanes - 1)
                add_vertex_point(pair, is_face_of_a, is_one_sided, index,
                                 features->vertex_ids[4 * i + __builtin_ctz(lanes)]);
        }
    }
}

static void add_edge_point(const ChunkPair *pair, int id_a, int id_b) {
    const Vec3 *of_a = pair->a.batch.triangles[id_a / 3].vertices, *of_b = pair->b.batch.triangles[id_b / 3].vertices;
    Vec3 on_a, on_b;
    find_closest_between_segments(of_a[id_a % 3], of_a[(id_a + 1) % 3], of_b[id_b % 3], of_b[(id_b + 1) % 3], &on_a,
                                  &on_b);
    Vec3 delta = vec3_sub(on_b, on_a);
    double distance = vec3_length(delta);
    if (!(distance > 1e-3 * pair->tolerance))
        return;
    Vec3 normal = vec3_scale(delta, 1 / distance);
    if (triangle_batch_is_extreme_point(&pair->a.batch, on_a, normal, MAX_RISE) &&
        triangle_batch_is_extreme_point(&pair->b.batch, on_b, vec3_neg(normal), MAX_RISE))
        add_point(pair, on_a, normal, distance, id_a / 3, id_b / 3);
}

/* An unused lane has a zero vector, and so fails the strict comparison of its distance. */
static void collide_edges(const ChunkPair *pair) {
    float margin = (float)pair->query->margin + pair->tolerance;
    for (int number = 0; number < pair->b.edge_count; number++) {
        const EdgeBlock *block = &pair->b.edges[number / 4];
        unsigned lane = (unsigned)number % 4;
        EdgeBlock b = {vec3x4_broadcast(&block->starts, lane),
                       vec3x4_broadcast(&block->vectors, lane),
                       {vec3x4_broadcast(&block->tangents[0], lane), vec3x4_broadcast(&block->tangents[1], lane)}};
        for (int i = 0; 4 * i < pair->a.edge_count; i++) {
            const EdgeBlock *a = &pair->a.edges[i];
            Vec3x4 axes = vec3x4_cross(a->vectors, b.vectors), offsets = vec3x4_sub(b.starts, a->starts);
            Float4 squared = vec3x4_dot(axes, axes), lengths = float4_sqrt(squared),
                   distances = vec3x4_dot(axes, offsets);
            Vec3x4 normals = vec3x4_scale(axes, (Float4)(((Int4)distances & INT32_MIN) | (Int4)float4_splat(1)));
            Float4 rises =
                float4_max(float4_max(vec3x4_dot(normals, a->tangents[0]), vec3x4_dot(normals, a->tangents[1])),
                           -float4_min(vec3x4_dot(normals, b.tangents[0]), vec3x4_dot(normals, b.tangents[1])));
            unsigned lanes = int4_get_mask((rises <= MAX_RISE * lengths) & (float4_abs(distances) < margin * lengths));
            if (!lanes)
                continue;
            Float4 along_a = vec3x4_dot(vec3x4_cross(offsets, b.vectors), axes),
                   along_b = vec3x4_dot(vec3x4_cross(offsets, a->vectors), axes);
            lanes &= int4_get_mask((float4_min(along_a, along_b) >= 0) & (float4_max(along_a, along_b) <= squared));
            for (; lanes; lanes &= lanes - 1)
                add_edge_point(pair, pair->a.edge_ids[4 * i + __builtin_ctz(lanes)], pair->b.edge_ids[number]);
        }
    }
}

/* The least and the greatest signed distance of the vertices of each triangle from the plane in its lane. */
typedef struct DistanceRange {
    Float4 lower, upper;
} DistanceRange;

[[gnu::always_inline]] static inline DistanceRange project_triangles(const Vec3x4 vertices[3], Vec3x4 normals,
                                                                     Float4 offsets) {
    Float4 first = vec3x4_dot(vertices[0], normals), second = vec3x4_dot(vertices[1], normals),
           third = vec3x4_dot(vertices[2], normals);
    return (DistanceRange){float4_min(float4_min(first, second), third) - offsets,
                           float4_max(float4_max(first, second), third) - offsets};
}

/* Reports the pairs of triangles that none of their face and side planes separates. */
static void find_intersections(const ChunkPair *pair) {
    const TriangleBatch *a = &pair->a.batch, *b = &pair->b.batch;
    for (int index = 0; index < b->count; index++) {
        const TriangleBlock *own = &b->blocks[index / 4];
        unsigned lane = (unsigned)index % 4;
        Vec3x4 vertices[3], normal = vec3x4_broadcast(&own->normals, lane);
        for (int k = 0; k < 3; k++)
            vertices[k] = vec3x4_broadcast(&own->vertices[k], lane);
        for (int i = 0; i < a->block_count; i++) {
            const TriangleBlock *block = &a->blocks[i];
            DistanceRange of_b = project_triangles(vertices, block->normals, block->offsets);
            DistanceRange of_a = project_triangles(block->vertices, normal, float4_splat(own->offsets[lane]));
            Float4 separations = float4_max(float4_max(of_a.lower, -of_a.upper), float4_max(of_b.lower, -of_b.upper));
            if (!int4_get_mask(separations <= pair->tolerance))
                continue;
            for (int k = 0; k < 3; k++) {
                of_b = project_triangles(vertices, block->sides[k], block->side_offsets[k]);
                of_a = project_triangles(block->vertices, vec3x4_broadcast(&own->sides[k], lane),
                                         float4_splat(own->side_offsets[k][lane]));
                separations = float4_max(separations, float4_max(of_a.lower, of_b.lower));
            }
            for (unsigned lanes = int4_get_mask((separations <= pair->tolerance) & block->is_used); lanes;
                 lanes &= lanes - 1)
                pair->query->handle_intersection(pair->query->context, pair->query,
                                                 a->triangles[4 * i + __builtin_ctz(lanes)].index,
                                                 b->triangles[index].index);
        }
    }
}

static Aabb get_view_bounds(const ConcaveView *view) {
    Aabb bounds = view->shape->geometry->bounds;
    return aabb(concave_transform_point(view, bounds.lower), concave_transform_point(view, bounds.upper));
}

/* Limits each region to the slab in which the projections of the surfaces onto the line between their centroids come
 * within the margin. Returns their separation along that line. */
static double limit_to_slab(const MeshQuery *query, Vec3 center_b, MeshRegion *a, MeshRegion *b) {
    Vec3 center_a = concave_transform_point(query->a, query->a->shape->geometry->centroid);
    Vec3 axis = vec3_normalize_or(vec3_sub(center_b, center_a), vec3(0, 1, 0));
    double upper_a = compute_surface_extent(query->a->shape, axis) + vec3_dot(axis, query->a->offset);
    double lower_b = -compute_surface_extent(query->b->shape, mat3_apply_transposed(query->rotation, vec3_neg(axis)));
    a->half_space = (Plane){vec3_neg(axis), query->margin - lower_b};
    b->half_space = (Plane){axis, upper_a + query->margin};
    return lower_b - upper_a;
}

bool collide_meshes(const MeshQuery *query, double *clearance) {
    ChunkPair pair;
    pair.query = query;
    Aabb local_b = get_view_bounds(query->b);
    Mat3 axes = query->rotation;
    Vec3 center_b = mat3_apply(axes, concave_transform_point(query->b, query->b->shape->geometry->centroid));
    Aabb bounds_b =
        aabb_around(mat3_apply(axes, aabb_center(local_b)),
                    mat3_apply(mat3(vec3_abs(axes.x), vec3_abs(axes.y), vec3_abs(axes.z)), aabb_half_extents(local_b)));
    pair.size = vec3_max_component(aabb_half_extents(local_b));
    double padding = query->margin + CONTACT_TOLERANCE * pair.size, max_tolerance = 20 * CONTACT_TOLERANCE * pair.size;
    Vec3 max_depth = vec3_scale(query->up, 2 * pair.size);
    MeshRegion a = {.view = query->a,
                    .rotation = mat3_diagonal(vec3_splat(1)),
                    .bounds = aabb_sweep(aabb_pad(bounds_b, padding), max_depth)};
    MeshRegion b = {.view = query->b, .rotation = axes};
    if (vec3_is_zero(query->up) && vec3_max_component(aabb_half_extents(get_view_bounds(query->a))) < 8 * pair.size) {
        double separation = limit_to_slab(query, center_b, &a, &b);
        if (separation > query->margin) {
            *clearance = min_double(separation, MAX_QUERY_DISTANCE);
            return true;
        }
    }
    MeshChunkIterator chunks_a, chunks_b;
    for (mesh_chunks_begin(&chunks_a, &a); mesh_chunks_next(&chunks_a, &pair.a);) {
        b.bounds = aabb_sweep(aabb_pad(pair.a.batch.bounds, padding), vec3_neg(max_depth));
        bool is_built = false;
        for (mesh_chunks_begin(&chunks_b, &b); mesh_chunks_next(&chunks_b, &pair.b); is_built = true) {
            if (!(is_built || mesh_features_build(&pair.a, &a, center_b, max_tolerance)) ||
                !mesh_features_build(&pair.b, &b, center_b, max_tolerance))
                return false;
            pair.tolerance = pair.a.batch.tolerance + pair.b.batch.tolerance;
            pair.a.batch.tolerance = pair.b.batch.tolerance =
                max_double(pair.a.batch.tolerance, pair.b.batch.tolerance);
            find_intersections(&pair);
            collide_vertices_with_faces(&pair, true);
            collide_vertices_with_faces(&pair, false);
            collide_edges(&pair);
        }
    }
    return true;
}
