/* A concave shape as convex primitives in a working frame: the triangles or edges of a surface, a chain segment, or a
 * plane. */
#ifndef COLLISION_CONVEX_PRIMITIVES_H
#define COLLISION_CONVEX_PRIMITIVES_H

#include "collision/convex/convex.h"
#include "geometry/mesh/surface.h"

/* The working frame has the shape's axes, so that primitives need no rotation. */
typedef struct ConcaveView {
    const Shape *shape;
    const Surface *surface; /* nullptr where the shape is a single primitive */
    Transform frame;        /* from the working frame to the common one */
    Vec3 offset;            /* from the scaled core frame to the working one */
} ConcaveView;

typedef struct Primitive {
    Convex convex;
    Vec3 normal;   /* of unit length, set by primitive_orient_towards */
    bool reversed; /* `normal` is that of the back face */
    uint32_t index;
} Primitive;

/* `origin` is given in the common frame. */
void concave_view_init(ConcaveView *concave, const Shape *shape, Vec3 origin);

static inline Vec3 concave_transform_point(const ConcaveView *concave, Vec3 core_point) {
    return vec3_add(vec3_mul(core_point, concave->shape->scale), concave->offset);
}

static inline Vec3 concave_untransform_point(const ConcaveView *concave, Vec3 point) {
    return vec3_div(vec3_sub(point, concave->offset), concave->shape->scale);
}

static inline Aabb concave_to_core_frame(const ConcaveView *concave, Aabb box) {
    return aabb(concave_untransform_point(concave, box.lower), concave_untransform_point(concave, box.upper));
}

/* Loads triangle `index` of the surface of `concave`. Leaves `normal` and `reversed` unset. */
void primitive_load(Primitive *primitive, const ConcaveView *concave, uint32_t index);

/* The greatest dot product of the unit vector `direction` with a point of the scaled surface of `shape`. */
static inline double compute_surface_extent(const Shape *shape, Vec3 direction) {
    Vec3 scaled = vec3_mul(direction, shape->scale);
    double length = vec3_length(scaled);
    return length * surface_get_support_distance(shape->geometry->surface, vec3_scale(scaled, 1 / length));
}

/* The bounds of the points x of `box` with dot(normal, x) <= offset. */
Aabb clip_aabb_to_plane(Aabb box, Vec3 normal, double offset);

/* Sets `normal` to the side of `point`. Returns true for the front side: above a heightfield or a plane, to the right
 * of an edge, or where the winding is counter-clockwise. */
bool primitive_orient_towards(Primitive *primitive, Vec3 point);

/* Whether the line through `point` along `direction` intersects the primitive. */
bool primitive_intersects_line(const Primitive *primitive, Vec3 point, Vec3 direction);

/* Boxes and translations are in the working frame. See surface.h for the rest. */
typedef struct PrimitiveIterator {
    const ConcaveView *concave;
    bool casting, done;
    TriangleIterator surface;
} PrimitiveIterator;

void primitive_query_begin(PrimitiveIterator *iterator, const ConcaveView *concave, Aabb box);
void primitive_cast_begin(PrimitiveIterator *iterator, const ConcaveView *concave, Aabb box, Vec3 translation);

/* An AABB query ignores `max_fraction`. */
bool primitive_iterator_next(PrimitiveIterator *iterator, double max_fraction, Primitive *primitive);

/* Which shape of a pair is iterated as primitives. The other is iterated as convex pieces. */
typedef enum ConcaveSide { CONCAVE_NEITHER, CONCAVE_A, CONCAVE_B } ConcaveSide;

/* With `sided`, a chain segment counts as concave. */
ConcaveSide select_concave_side(const Shape *a, const Shape *b, bool sided);

/* Iterates over the convex pieces of a shape that may be within `margin` of a concave shape, in the working frame of
 * the latter. A convex shape is one piece; a surface has one for each primitive. */
typedef struct PieceIterator {
    const Shape *shape;
    Quat rotation;       /* from the working frame of `shape` to that of the concave shape */
    ConcaveView concave; /* the remaining fields are used where `shape` is a surface */
    PrimitiveIterator iterator;
    Primitive primitive;
} PieceIterator;

/* The working origin of `concave_view` must be the position of `shape`. */
void piece_iterator_begin(PieceIterator *pieces, const Shape *shape, const ConcaveView *concave_view, double margin);
bool piece_iterator_next(PieceIterator *pieces, Convex *piece);

#endif
