/* The triangle test is watertight, after Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013). */
#include "collision/cast/ray_surface.h"

#include "geometry/mesh/surface.h"

/* One lane for each triangle of a pair. */
typedef double Double2 [[gnu::vector_size(16)]];

/* A sheared frame in which the ray is the point (0, 0) and depth is its fraction. A vertex has the same coordinates in
 * each of its triangles, so the triangles of an edge agree exactly on which side the ray passes. */
typedef struct RaySpace {
    size_t offset_x, offset_y, offset_z; /* of its axes in a Vec3; z is the largest component of the translation */
    double origin_x, origin_y, origin_z;
    double shear_x, shear_y, depth_scale;
} RaySpace;

static inline double get_component(const Vec3 *v, size_t offset) {
    return *(const double *)((const char *)v + offset);
}

static inline RaySpace make_ray_space(const Ray *ray) {
    static const size_t OFFSETS[] = {offsetof(Vec3, x), offsetof(Vec3, y), offsetof(Vec3, z), offsetof(Vec3, x),
                                     offsetof(Vec3, y)};
    const Vec3 *o = &ray->origin, *d = &ray->translation;
    int z_is_largest = fabs(d->z) > max_double(fabs(d->x), fabs(d->y));
    int y_is_largest = (fabs(d->y) > fabs(d->x)) & !z_is_largest;
    const size_t *offsets = OFFSETS + 2 * z_is_largest + y_is_largest;
    size_t x = offsets[1], y = offsets[2], z = offsets[0];
    double length = get_component(d, z);
    return (RaySpace){x,
                      y,
                      z,
                      get_component(o, x),
                      get_component(o, y),
                      get_component(o, z),
                      get_component(d, x) / length,
                      get_component(d, y) / length,
                      1 / length};
}

/* One vertex of each triangle of a pair, in ray space, with `z` not yet scaled. */
typedef struct ProjectedVertices {
    Double2 x, y, z;
} ProjectedVertices;

static inline ProjectedVertices project_vertices(const RaySpace *space, const TrianglePair *pair, int vertex) {
    const Vec3 *first = &pair->vertices[pair->indices[vertex]], *second = &pair->vertices[pair->indices[vertex + 3]];
    Double2 x = {get_component(first, space->offset_x), get_component(second, space->offset_x)};
    Double2 y = {get_component(first, space->offset_y), get_component(second, space->offset_y)};
    Double2 z =
        (Double2){get_component(first, space->offset_z), get_component(second, space->offset_z)} - space->origin_z;
    return (ProjectedVertices){x - space->origin_x - z * space->shear_x, y - space->origin_y - z * space->shear_y, z};
}

static inline Double2 compute_edge_function(ProjectedVertices a, ProjectedVertices b) {
    return a.x * b.y - a.y * b.x;
}

static inline bool straddles_zero(double a, double b, double c) {
    return min_double(a, min_double(b, c)) <= 0 && max_double(a, max_double(b, c)) >= 0;
}

/* The hit on a triangle whose projection contains the ray. `depths` are the fractions of its vertices, and `weights`
 * the unnormalized barycentric coordinates of the hit. */
static inline bool intersect_triangle_plane(const Ray *ray, Vec3 a, Vec3 b, Vec3 c, Vec3 depths, Vec3 weights,
                                            double max_fraction, RayHit *hit) {
    Vec3 normal = vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
    double normal_speed = vec3_dot(normal, ray->translation);
    if (normal_speed == 0)
        return false;

    /* The plane equation is the more exact, and gives 0 for an origin on the plane, but is ill-conditioned for a
     * grazing ray. The interpolated depth always belongs to a point of the triangle. */
    double min_depth = vec3_min_component(depths), max_depth = vec3_max_component(depths);
    double tolerance = 1e-9 * (max_depth - min_depth) + 1e-15 * fabs(max_depth);
    double plane_fraction = vec3_dot(normal, vec3_sub(a, ray->origin)) / normal_speed;
    double fraction = vec3_dot(weights, depths) / (weights.x + weights.y + weights.z);
    if (fabs(plane_fraction - fraction) <= tolerance || (plane_fraction == 0 && min_depth <= 0))
        fraction = plane_fraction;
    if (!(fraction > 0 && fraction <= max_fraction))
        return false;
    hit->fraction = fraction;
    hit->normal = vec3_add(vec3_scale(normal, copysign(1, -normal_speed)), vec3_zero()); /* the sum converts -0 to 0 */
    return true;
}

/* Writes the hits on the triangles of `pair` in order of index, and returns their number. */
[[gnu::always_inline]] static inline int intersect_triangles(const Ray *ray, const RaySpace *space,
                                                             const TrianglePair *pair, double max_fraction,
                                                             RayHit hits[2]) {
    ProjectedVertices a = project_vertices(space, pair, 0), b = project_vertices(space, pair, 1),
                      c = project_vertices(space, pair, 2);
    Double2 u = compute_edge_function(b, c), v = compute_edge_function(c, a), w = compute_edge_function(a, b);
    Int4 has_negative = (Int4)(u < 0) | (Int4)(v < 0) | (Int4)(w < 0),
         has_positive = (Int4)(u > 0) | (Int4)(v > 0) | (Int4)(w > 0);
    int hit_count = 0;
    /* Each triangle has two bits in the mask. One that is seen edge-on has no sign at all. */
    for (unsigned inside = int4_get_mask(has_negative ^ has_positive) & (4 * pair->count - 3); inside;
         inside &= inside - 1) {
        uint32_t i = (uint32_t)__builtin_ctz(inside) / 2;
        const uint8_t *indices = pair->indices + (size_t)3 * i;
        /* Rounding can give equal signs to a triangle that is nearly edge-on and far from the ray. */
        bool is_near = straddles_zero(a.x[i], b.x[i], c.x[i]) && straddles_zero(a.y[i], b.y[i], c.y[i]);
        Vec3 depths = vec3_scale(vec3(a.z[i], b.z[i], c.z[i]), space->depth_scale);
        hits[hit_count].triangle = pair->first_index + i;
        hit_count += is_near && intersect_triangle_plane(ray, pair->vertices[indices[0]], pair->vertices[indices[1]],
                                                         pair->vertices[indices[2]], depths, vec3(u[i], v[i], w[i]),
                                                         max_fraction, &hits[hit_count]);
    }
    return hit_count;
}

/* As with triangles, the edges of one vertex agree on which side of it the ray passes. */
bool cast_ray_at_edge(const Ray *ray, Vec3 start, Vec3 end, bool two_sided, double max_fraction, RayHit *hit) {
    Vec3 to_start = vec3_sub(start, ray->origin), to_end = vec3_sub(end, ray->origin), d = ray->translation;
    double start_side = vec3_cross(d, to_start).z, end_side = vec3_cross(d, to_end).z;
    Vec3 normal = vec3(end.y - start.y, start.x - end.x, 0);
    double normal_speed = vec3_dot(normal, d);
    if (!straddles_zero(start_side, end_side, end_side) || start_side == end_side || normal_speed == 0 ||
        (normal_speed > 0 && !two_sided))
        return false;
    double fraction = vec3_dot(normal, to_start) / normal_speed;
    if (!(fraction > 0 && fraction <= max_fraction))
        return false;
    hit->fraction = fraction;
    hit->normal = normal_speed > 0 ? vec3_sub(vec3_zero(), normal) : normal;
    return true;
}

/* As intersect_triangles, for a polyline. */
static int intersect_edges(const Ray *ray, const TrianglePair *pair, double max_fraction, RayHit hits[2]) {
    int hit_count = 0;
    for (uint32_t i = 0; i < pair->count; i++) {
        const uint8_t *indices = pair->indices + (size_t)3 * i;
        hits[hit_count].triangle = pair->first_index + i;
        hit_count += cast_ray_at_edge(ray, pair->vertices[indices[0]], pair->vertices[indices[1]], true, max_fraction,
                                      &hits[hit_count]);
    }
    return hit_count;
}

/* Passes each hit up to `*max_fraction`, which `visit` may lower, to `visit`. */
[[gnu::always_inline]] static inline void
traverse_surface(const Shape *shape, const Ray *ray, const double *max_fraction, RayVisitor *visit, void *context) {
    TriangleIterator iterator;
    surface_cast_begin(&iterator, shape->geometry->surface, ray->origin, ray->translation, vec3_zero());
    RaySpace space = make_ray_space(ray);
    for (TrianglePair pair; surface_cast_next_pair(&iterator, *max_fraction, &pair);) {
        RayHit hits[2];
        int hit_count = shape->planar ? intersect_edges(ray, &pair, *max_fraction, hits)
                                      : intersect_triangles(ray, &space, &pair, *max_fraction, hits);
        for (int i = 0; i < hit_count; i++)
            if (!visit(context, &hits[i]))
                return;
    }
}

static inline bool keep_nearest_hit(void *context, const RayHit *hit) {
    RayHit *nearest = context;
    if (hit->fraction < nearest->fraction || (hit->fraction == nearest->fraction && hit->triangle < nearest->triangle))
        *nearest = *hit;
    return true;
}

bool cast_ray_at_surface(const Shape *shape, const Ray *ray, double max_fraction, RayHit *hit) {
    hit->fraction = max_fraction;
    hit->triangle = NO_TRIANGLE;
    traverse_surface(shape, ray, &hit->fraction, keep_nearest_hit, hit);
    return hit->triangle != NO_TRIANGLE;
}

void visit_surface_hits(const Shape *shape, const Ray *ray, RayVisitor *visit, void *context) {
    traverse_surface(shape, ray, &(double){1}, visit, context);
}
