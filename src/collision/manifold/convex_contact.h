/* Contact points between two convex shapes, of which at most one is a plane. */
#ifndef COLLISION_MANIFOLD_CONVEX_CONTACT_H
#define COLLISION_MANIFOLD_CONVEX_CONTACT_H

#include "collision/convex/feature.h"
#include "collision/manifold/manifold.h"

/* Depths within this fraction of a pair's size are equal. */
#define CONTACT_TOLERANCE 1e-4

/* A round surface is large if its radius is this many times the other body's size. */
#define LARGE_RADIUS_RATIO 3

/* The minimum cosine at which a contact normal equals a face normal. */
#define FACE_NORMAL_COSINE (1 - 1e-5)

/* The capacity for the clipped points and the deepest point. */
#define MAX_CONTACT_POINTS (MAX_CLIPPED_POINTS + 1)

/* The penetration of resting shapes. Up to it, a contact keeps its local minimum instead of finding the global one. */
static inline double compute_shallow_depth(double thickness_sum, double margin) {
    return min_double(0.25 * thickness_sum, 2.5 * margin);
}

static inline double get_shallow_depth(const Convex *a, const Convex *b, double margin) {
    return compute_shallow_depth(a->thickness + b->thickness, margin) + get_pair_tolerance(a, b, CONTACT_TOLERANCE);
}

/* The points of `other` that project onto a face. They take its normal. */
typedef struct FaceContact {
    double separation; /* between the face's plane and the nearest point of `other` */
    bool exact;        /* that point projects onto the face, so `separation` is the signed distance */
    int count;
} FaceContact;

FaceContact collide_with_face(const Feature *face, Convex *other, double margin, double size,
                              Separation points[MAX_CONTACT_POINTS]);

/* Builds a manifold from the features at the closest or deepest point. Returns the point count, at least 1. */
int build_manifold(Convex *a, Convex *b, const Separation *deepest, double margin,
                   Separation points[MAX_CONTACT_POINTS]);

/* shape_collide, in the working frame. */
int convex_collide(Convex *a, Convex *b, double margin, ConvexCache *cache, Separation points[MAX_MANIFOLD_POINTS],
                   double *clearance);

#endif
