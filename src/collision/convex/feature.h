/* Support features (vertex, edge or face) of cores, and their clipping. */
#ifndef COLLISION_CONVEX_FEATURE_H
#define COLLISION_CONVEX_FEATURE_H

#include "collision/convex/convex.h"
#include "collision/distance/distance.h"

/* A face with more vertices is subsampled to this count, keeping the support vertex. */
#define MAX_FEATURE_POINTS 16
#define MAX_CLIPPED_POINTS (2 * MAX_FEATURE_POINTS)

/* A face whose normal has a smaller cosine to the contact normal cannot be the reference. */
#define MIN_REFERENCE_COSINE 0.05

/* A vertex, an edge, or a face wound counter-clockwise about `normal`. In a planar world an edge is a face. The face of
 * a plane has `count` 0, and `points[0]` lies on it. */
typedef struct Feature {
    int count;
    bool is_face;
    Vec3 normal;             /* of a face: outward, of unit length */
    double radius;           /* of the shape */
    double curvature_radius; /* of the surface, perpendicular to an edge */
    Vec3 points[MAX_FEATURE_POINTS];
} Feature;

static inline Vec3 get_right_perpendicular(Vec3 travel) {
    return vec3(travel.y, -travel.x, 0);
}

/* The feature best aligned with the unit vector `direction`. It contains a support point for `direction`. */
void convex_get_feature(Convex *convex, Vec3 direction, Feature *feature);

/* Clips the features against each other along `normal`, and writes the vertices of the intersection whose distance is
 * at most `margin`. `size` is from get_pair_size. Returns the point count. */
int features_clip(const Feature *a, const Feature *b, Vec3 normal, double margin, double size,
                  Separation points[MAX_CLIPPED_POINTS]);

#endif
