/* A box or hull on a smooth surface touches it with the vertices of its incident face, where the edges of that face
 * cross convex edges of the surface, and where extreme vertices of the surface lie under that face. Flat and concave
 * edges give no points. A triangle whose closest point may be on a sharp or boundary edge is deferred. */
#include "collision/convex/feature.h"
#include "collision/manifold/concave/triangle_contact.h"
#include "collision/manifold/quad_clip.h"

/* An edge is sharp where the tangent of its dihedral angle exceeds this. */
constexpr double MAX_SMOOTH_SLOPE = 1;

/* A surface vertex takes the normal of the incident face if no edge rises from it by more than this slope, so that a
 * resting body does not lose the point to rounding. */
constexpr float EXTREME_VERTEX_SLOPE = 0.01F;

/* The least slope of the plane that is tried between the body and a triangle beside its lowest vertex. */
constexpr double MIN_SEPARATING_SLOPE = 0.08;

/* The vertices of a quadrilateral, two crossings of each triangle edge, and the triangle's vertices. */
constexpr int MAX_TRIANGLE_POINTS = 4 + 6 + 3;

typedef struct PolytopeQuery {
    TriangleQuery *query;
    Polytope polytope;
    const Mat3 *axes;
    Mat3x4 axis_lanes;
    Vec3x4 center; /* of the polytope's bounding box */
    bool has_keys;
    Int4 keys[MAX_BATCH_TRIANGLES / 4][3]; /* hashes of the positions of the vertices in each block */

    /* From the last triangle. Adjacent triangles usually share them. */
    uint32_t vertex;
    Vec3 lowest; /* the position of `vertex` */
    uint32_t face;
    Quad quad;   /* the vertices of `face` */
    Plane plane; /* of `face` */
} PolytopeQuery;

/* The triangle under test. */
typedef struct TriangleContact {
    int index;
    const TriangleBlock *block;
    unsigned lane;
    Vec3 normal; /* from floats */
    double lowest_height;

    /* For each vertex of the incident face: its height, and its distance outside each edge of the triangle. */
    Float4 heights, outside[3];
    Float4 vertex_outside[3]; /* the same, but less below a concave edge; not linear along the edges of the face */

    /* One bit for each edge. */
    unsigned convex_edges, sharp_edges;
    Vec3 neighbor_normals[3]; /* across the convex edges */

    int point_count;
    Vec3 positions[MAX_TRIANGLE_POINTS]; /* anywhere on the line along `normal` through the contact */
    Vec3 normals[MAX_TRIANGLE_POINTS];   /* zero for the face normal */
    int anchors[MAX_TRIANGLE_POINTS];    /* with another normal, the triangle vertex that its plane passes through */
} TriangleContact;

typedef enum TriangleResult { TRIANGLE_SEPARATED, TRIANGLE_TOUCHING, TRIANGLE_DEFERRED } TriangleResult;

static inline Vec3 get_row(const TriangleBatch *batch, int index, int k) {
    const Float4 *row = &batch->rows[k][index];
    return vec3((*row)[0], (*row)[1], (*row)[2]);
}

/* The position of a vertex that is lowest along `normal`, found from `self->vertex`. */
[[gnu::always_inline]] static inline Vec3 find_lowest(const PolytopeQuery *self, Vec3 normal, uint32_t *vertex) {
    *vertex = polytope_climb(&self->polytope, vec3_neg(mat3_apply_transposed(*self->axes, normal)), self->vertex);
    return mat3_apply(*self->axes, polytope_get_vertex(&self->polytope, *vertex));
}

/* Tests a plane through edge `k`, tilted just enough to pass below the lowest vertex, which is `distance` outside. */
static inline bool is_separated_at_edge(const PolytopeQuery *self, const TriangleContact *contact, int k,
                                        double distance) {
    double margin = self->query->margin + 2 * self->query->batch.tolerance;
    double slope = clamp(1.2 * (margin - contact->lowest_height) / distance, MIN_SEPARATING_SLOPE, 10);
    Vec3 axis = vec3_add_scaled(contact->normal, vec3x4_get(&contact->block->sides[k], contact->lane), slope);
    uint32_t vertex;
    double separation = vec3_dot(axis, find_lowest(self, axis, &vertex)) - contact->block->offsets[contact->lane] -
                        slope * contact->block->side_offsets[k][contact->lane];
    return separation > margin * sqrt(1 + slope * slope);
}

static inline void load_face(PolytopeQuery *self, uint32_t face) {
    self->face = face;
    self->quad.count = self->polytope.hull->faces[face].count;
    self->quad.vertices =
        vec3x4_add(mat3x4_apply(&self->axis_lanes, polytope_get_quad(&self->polytope, face)), self->center);
    self->plane = polytope_get_plane(&self->polytope, face);
    self->plane.normal = mat3_apply(*self->axes, self->plane.normal);
}

typedef uint32_t Unsigned4 [[gnu::vector_size(16)]];

static void compute_keys(PolytopeQuery *self) {
    const TriangleBatch *batch = &self->query->batch;
    for (int i = 0; i < batch->block_count; i++) {
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            const Vec3x4 *vertices = &batch->blocks[i].vertices[k];
            Unsigned4 x = (Unsigned4)vertices->x, y = (Unsigned4)vertices->y, z = (Unsigned4)vertices->z;
            self->keys[i][k] = (Int4)((x + (y << 11 | y >> 21)) ^ (z << 22 | z >> 10));
        }
    }
    self->has_keys = true;
}

/* The other triangles of the batch that have both ends of edge `k`. */
static inline TriangleSet find_neighbors(PolytopeQuery *self, const TriangleContact *contact, int k) {
    if (!self->has_keys)
        compute_keys(self);
    const TriangleBatch *batch = &self->query->batch;
    const Int4 *own = self->keys[contact->index / 4];
    int32_t start = own[k][contact->lane], end = own[k == 2 ? 0 : k + 1][contact->lane];
    TriangleSet neighbors = {};
    for (int i = 0; i < batch->block_count; i++) {
        const Int4 *keys = self->keys[i];
        Int4 has_start = (keys[0] == start) | (keys[1] == start) | (keys[2] == start);
        Int4 has_end = (keys[0] == end) | (keys[1] == end) | (keys[2] == end);
        triangle_set_add(&neighbors, 4 * i, int4_get_mask(has_start & has_end & batch->blocks[i].is_used));
    }
    triangle_set_remove(&neighbors, contact->index);
    return neighbors;
}

/* Classifies edge `k`, and tilts its side plane to bisect the dihedral angle. That covers the wedge which the prisms of
 * two triangles leave above a convex edge, or below a concave one. */
static inline void classify_edge(PolytopeQuery *self, TriangleContact *contact, int k) {
    const TriangleBatch *batch = &self->query->batch;
    TriangleSet neighbors = find_neighbors(self, contact, k);
    Vec3 start = get_row(batch, contact->index, k);
    int neighbor, second_neighbor;
    if (!triangle_set_pop(&neighbors, &neighbor)) {
        /* Unless the edge is outside the query, it is a boundary. */
        if (aabb_overlaps(aabb_include(aabb(start, start), get_row(batch, contact->index, k == 2 ? 0 : k + 1)),
                          aabb_pad(batch->bounds, batch->tolerance)))
            contact->sharp_edges |= 1U << k;
        return;
    }
    Float4 sum = batch->rows[0][neighbor] + batch->rows[1][neighbor] + batch->rows[2][neighbor] -
                 3 * batch->rows[k][contact->index];
    Vec3 side = vec3x4_get(&contact->block->sides[k], contact->lane), onward = vec3(sum[0], sum[1], sum[2]);
    double run = vec3_dot(onward, side), rise = vec3_dot(onward, contact->normal);
    if (!(fabs(rise) < MAX_SMOOTH_SLOPE * run) || triangle_set_pop(&neighbors, &second_neighbor)) {
        contact->sharp_edges |= 1U << k;
        return;
    }
    double length = sqrt(run * run + rise * rise);
    Float4 shifts = contact->heights * (float)(rise / (run + length));
    if (rise >= -2 * batch->tolerance) {
        contact->vertex_outside[k] += float4_min(shifts, float4_splat(0));
        return;
    }
    contact->vertex_outside[k] = contact->outside[k] += shifts;
    contact->convex_edges |= 1U << k;
    contact->neighbor_normals[k] =
        vec3_scale(vec3_add_scaled(vec3_scale(contact->normal, run), side, -rise), 1 / length);
}

/* The normal between `first` and `second` that is perpendicular to a body edge with these slopes against them. */
static inline Vec3 interpolate_normals(Vec3 first, double first_slope, Vec3 second, double second_slope) {
    return vec3_normalize_or(vec3_add_scaled(vec3_scale(first, second_slope), second, -first_slope), first);
}

static inline bool is_on_face(const PolytopeQuery *self, Vec3 vertex) {
    return vec3_dot(self->plane.normal, vertex) >= self->plane.distance - 2 * self->query->batch.tolerance;
}

/* For a convex edge `k` that the lowest vertex is outside of. If the body can touch that edge, it must do so with the
 * incident face. */
static inline TriangleResult check_convex_edge(const PolytopeQuery *self, const TriangleContact *contact, int k) {
    const TriangleBatch *batch = &self->query->batch;
    Vec3 start = get_row(batch, contact->index, k), neighbor_normal = contact->neighbor_normals[k];
    uint32_t vertex;
    Vec3 second = find_lowest(self, neighbor_normal, &vertex);
    if (vertex == self->vertex ||
        vec3_dot(vec3_sub(second, start), vec3x4_get(&contact->block->sides[k], contact->lane)) > 0)
        return TRIANGLE_TOUCHING;
    Vec3 edge = vec3_sub(self->lowest, second);
    Vec3 normal = interpolate_normals(contact->normal, min_double(vec3_dot(edge, contact->normal), 0), neighbor_normal,
                                      max_double(vec3_dot(edge, neighbor_normal), 0));
    Vec3 third = find_lowest(self, normal, &vertex);
    if (vec3_dot(normal, vec3_sub(third, start)) > self->query->margin + 2 * batch->tolerance)
        return TRIANGLE_SEPARATED;
    return is_on_face(self, second) && is_on_face(self, third) ? TRIANGLE_TOUCHING : TRIANGLE_DEFERRED;
}

static inline void add_candidate(TriangleContact *contact, Vec3 position, Vec3 normal, int k) {
    contact->anchors[contact->point_count] = k;
    contact->positions[contact->point_count] = position;
    contact->normals[contact->point_count++] = normal;
}

/* Adds the points at which the edges of the incident face cross edge `k`. */
static inline void add_crossings(const PolytopeQuery *self, TriangleContact *contact, int k, float max_height) {
    Float4 outside = contact->outside[k], next = float4_rotate(outside), fractions = outside / (outside - next);
    Float4 before = contact->outside[k == 0 ? 2 : k - 1], after = contact->outside[k == 2 ? 0 : k + 1];
    Float4 rises = float4_rotate(contact->heights) - contact->heights;
    Int4 is_kept = ((outside > 0) ^ (next > 0)) & (contact->heights + fractions * rises <= max_height) &
                   (before + fractions * (float4_rotate(before) - before) <= 0) &
                   (after + fractions * (float4_rotate(after) - after) <= 0);
    for (unsigned lanes = int4_get_mask(is_kept); lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctz(lanes);
        Vec3 start = vec3x4_get(&self->quad.vertices, lane);
        Vec3 edge = vec3_sub(vec3x4_get(&self->quad.vertices, (lane + 1) % 4), start), normal = vec3_zero();

        /* Where the body's edge descends out of the triangle, the normal tilts towards the neighbor's. Beyond that
         * one, the neighbor adds the point. */
        double sign = copysign(1, next[lane] - outside[lane]), slope = sign * rises[lane];
        if (contact->convex_edges >> k & 1 && slope < 0) {
            double neighbor_slope = sign * vec3_dot(edge, contact->neighbor_normals[k]);
            if (neighbor_slope < -2 * self->query->batch.tolerance)
                continue;
            normal = interpolate_normals(contact->normal, slope, contact->neighbor_normals[k],
                                         max_double(neighbor_slope, 0));
        }
        add_candidate(contact, vec3_add_scaled(start, edge, fractions[lane]), normal, k);
    }
}

/* Adds the ends of the convex and sharp edges that lie under the incident face. */
static inline void add_triangle_vertices(const PolytopeQuery *self, TriangleContact *contact, Vec3x4 normal,
                                         float max_height) {
    const TriangleBatch *batch = &self->query->batch;
    Vec3x4 vertices = triangle_batch_get_vertex_lanes(batch, contact->index, 0);
    SidePlanes planes = make_side_planes(self->quad.vertices, (Vec3x4){-normal.x, -normal.y, -normal.z}, 0);
    Float4 outside = float4_max(float4_max(SIDE_DISTANCES(planes, 0, vertices), SIDE_DISTANCES(planes, 1, vertices)),
                                float4_max(SIDE_DISTANCES(planes, 2, vertices), SIDE_DISTANCES(planes, 3, vertices)));
    unsigned edges = contact->convex_edges | contact->sharp_edges;
    unsigned sharp_ends = contact->sharp_edges | contact->sharp_edges << 1 | contact->sharp_edges >> 2;
    for (unsigned lanes = int4_get_mask(outside <= 0) & (edges | edges << 1 | edges >> 2) & 7; lanes;
         lanes &= lanes - 1) {
        int k = __builtin_ctz(lanes);
        Vec3 vertex = triangle_batch_get_vertex(batch, contact->index, k), inward = vec3_neg(self->plane.normal);
        if (vec3_dot(self->plane.normal, vertex) - self->plane.distance > max_height)
            continue;
        if (sharp_ends >> k & 1)
            add_candidate(contact, vertex, vec3_zero(), k);
        else if (triangle_batch_is_extreme_point(batch, vertex, inward, EXTREME_VERTEX_SLOPE))
            add_candidate(contact, vertex, inward, k);
    }
}

/* Computes the distances of the candidates from the planes of the triangle and the face, and adds them. */
static inline bool add_points(const PolytopeQuery *self, const TriangleContact *contact) {
    TriangleQuery *query = self->query;
    Vec3 normal = triangle_batch_compute_normal(&query->batch, contact->index);
    double offset = vec3_dot(normal, triangle_batch_get_vertex(&query->batch, contact->index, 0));
    double inverse_cosine = -1 / vec3_dot(normal, self->plane.normal);
    double max_depth = (contact->sharp_edges ? 1 : 2.5) * query->shallow_depth;
    Separation points[MAX_TRIANGLE_POINTS];
    for (int i = 0; i < contact->point_count; i++) {
        Vec3 position = contact->positions[i];
        double height = vec3_dot(normal, position) - offset;
        points[i] =
            (Separation){vec3_add_scaled(position, normal, -height), normal,
                         height + (vec3_dot(self->plane.normal, position) - self->plane.distance) * inverse_cosine,
                         query->batch.triangles[contact->index].index, NO_TRIANGLE};
        if (!(points[i].distance >= -max_depth))
            return false;
        if (!vec3_is_zero(contact->normals[i])) {
            Vec3 on_body = vec3_add_scaled(points[i].point, normal, points[i].distance);
            Vec3 anchor = triangle_batch_get_vertex(&query->batch, contact->index, contact->anchors[i]);
            points[i].normal = contact->normals[i];
            points[i].distance = vec3_dot(contact->normals[i], vec3_sub(on_body, anchor));
            points[i].point = vec3_add_scaled(on_body, contact->normals[i], -points[i].distance);
        }
    }
    for (int i = 0; i < contact->point_count; i++)
        if (points[i].distance <= query->margin)
            patches_add(query->patches, &points[i]);
    return true;
}

/* How far `point` is outside each edge of the triangle. */
static inline Vec3 get_side_distances(const TriangleContact *contact, Vec3 point) {
    const TriangleBlock *block = contact->block;
    Vec3x4 points = vec3x4_splat(point);
    Float4 distances[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        distances[k] = vec3x4_dot(block->sides[k], points) - block->side_offsets[k];
    return vec3(distances[0][contact->lane], distances[1][contact->lane], distances[2][contact->lane]);
}

/* False if the general routine must test the triangle. */
static inline bool collide_triangle(PolytopeQuery *self, int index) {
    const TriangleQuery *query = self->query;
    float tolerance = query->batch.tolerance;
    TriangleContact contact;
    const TriangleBlock *block = contact.block = &query->batch.blocks[index / 4];
    unsigned lane = contact.lane = (unsigned)index % 4;
    contact.index = index;
    contact.normal = vec3x4_get(&block->normals, lane);
    Vec3 direction = vec3_neg(mat3_apply_transposed(*self->axes, contact.normal));
    self->vertex = polytope_climb(&self->polytope, direction, self->vertex);
    self->lowest = mat3_apply(*self->axes, polytope_get_vertex(&self->polytope, self->vertex));
    contact.lowest_height = vec3_dot(contact.normal, self->lowest) - block->offsets[lane];
    if (contact.lowest_height > query->margin + 2 * tolerance)
        return true;
    Vec3 lowest_outside = get_side_distances(&contact, self->lowest);
    double max_outside = vec3_max_component(lowest_outside);
    if (max_outside > tolerance &&
        is_separated_at_edge(self, &contact,
                             (max_outside != lowest_outside.x) +
                                 (max_outside != lowest_outside.x && max_outside != lowest_outside.y),
                             max_outside))
        return true;

    uint32_t face = polytope_select_face(&self->polytope, self->vertex, direction);
    if (face != self->face)
        load_face(self, face);
    if (self->quad.count > 4 || vec3_dot(self->plane.normal, contact.normal) > -MIN_REFERENCE_COSINE)
        return false;
    Vec3x4 normal = vec3x4_broadcast(&block->normals, lane);
    contact.heights = vec3x4_dot(self->quad.vertices, normal) - block->offsets[lane];
    unsigned crossed_edges = 0;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        contact.outside[k] = vec3x4_dot(self->quad.vertices, vec3x4_broadcast(&block->sides[k], lane)) -
                             (block->side_offsets[k][lane] + tolerance);
        contact.vertex_outside[k] = contact.outside[k];
        crossed_edges |= (unsigned)(int4_get_mask(contact.outside[k] > 0) != 0) << k;
    }
    contact.convex_edges = contact.sharp_edges = 0;
    for (; crossed_edges; crossed_edges &= crossed_edges - 1)
        classify_edge(self, &contact, __builtin_ctz(crossed_edges));
    if (contact.sharp_edges &&
        (max_outside > tolerance || vec3_max_component(get_side_distances(&contact, query->body->center)) > 0))
        return false;
    for (unsigned edges = contact.convex_edges; edges; edges &= edges - 1) {
        int k = __builtin_ctz(edges);
        TriangleResult result =
            vec3_component(lowest_outside, k) > tolerance ? check_convex_edge(self, &contact, k) : TRIANGLE_TOUCHING;
        if (result != TRIANGLE_TOUCHING)
            return result == TRIANGLE_SEPARATED;
    }

    float max_height = (float)query->margin + 2 * tolerance;
    contact.point_count = 0;
    Int4 is_inside =
        float4_max(float4_max(contact.vertex_outside[0], contact.vertex_outside[1]), contact.vertex_outside[2]) <= 0;
    for (unsigned lanes = int4_get_mask(is_inside & (contact.heights <= max_height) & quad_get_lanes(&self->quad));
         lanes; lanes &= lanes - 1)
        add_candidate(&contact, vec3x4_get(&self->quad.vertices, (unsigned)__builtin_ctz(lanes)), vec3_zero(), 0);
    for (unsigned edges = contact.convex_edges | contact.sharp_edges; edges; edges &= edges - 1)
        add_crossings(self, &contact, __builtin_ctz(edges), max_height);
    if (contact.convex_edges | contact.sharp_edges)
        add_triangle_vertices(self, &contact, normal, max_height);
    return contact.point_count == 0 || add_points(self, &contact);
}

void collide_polytope_with_triangles(TriangleQuery *query, Polytope polytope) {
    PolytopeQuery self;
    self.query = query;
    self.polytope = polytope;
    self.axes = &query->body->axes;
    self.axis_lanes = mat3x4_splat(*self.axes);
    self.center = vec3x4_splat(mat3_apply(*self.axes, polytope_get_center(&polytope)));
    self.has_keys = false;
    self.vertex = 0;
    self.face = UINT32_MAX;
    self.quad = (Quad){};
    self.plane = (Plane){};
    Vec3x4 half_extents = vec3x4_splat(polytope_get_half_extents(&polytope));
    BoundingVolume box = {self.center,
                          {vec3x4_scale(self.axis_lanes.x, half_extents.x),
                           vec3x4_scale(self.axis_lanes.y, half_extents.y),
                           vec3x4_scale(self.axis_lanes.z, half_extents.z)},
                          0};
    if (!polytope_is_box(&polytope))
        box.radius = (float)(query->body->geometry->hull_radius * vec3_max_component(polytope.scale));
    TriangleSet near = {};
    for (int i = 0; i < query->batch.block_count; i++) {
        const TriangleBlock *block = &query->batch.blocks[i];
        add_near_triangles(query, &near, i,
                           polytope_is_box(&polytope) ? bound_distances(block, &box, 3)
                                                      : bound_distances(block, &box, 0));
    }
    for (int index; triangle_set_pop(&near, &index);)
        if (!collide_triangle(&self, index))
            triangle_set_add(&query->deferred, index, 1);
}
