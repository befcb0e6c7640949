/* Clusters contact points into patches of similar normals, and reduces each patch to four points. */
#ifndef COLLISION_MANIFOLD_POINT_REDUCTION_H
#define COLLISION_MANIFOLD_POINT_REDUCTION_H

#include "base/vec3x4.h"
#include "collision/manifold/manifold.h"

#define PATCH_POINTS 4
#define MAX_PATCHES 8
#define PATCH_CAPACITY 24

/* The most points that one reduction takes. */
#define MAX_REDUCTION_POINTS 36

/* Whether more than PATCH_POINTS bits of `mask` are set. */
static inline bool exceeds_patch_size(uint64_t mask) {
    mask &= mask - 1;
    mask &= mask - 1;
    mask &= mask - 1;
    return mask & (mask - 1);
}

/* The selection of patch_reduce, on blocks of four points that share `normal`. An unused lane has finite coordinates
 * and an infinite distance. Returns a bit for each selected point. */
uint64_t select_patch_points(const Vec3x4 *points, const Float4 *distances, int block_count, Vec3 normal,
                             double tolerance);

/* Keeps up to four points that span the largest area, including the deepest. Points within `tolerance` of each other
 * are merged. The selection depends little on depth, so a resting body keeps its points. Returns the new count. */
int patch_reduce(Separation *points, int count, double tolerance);

typedef struct Patch {
    Vec3 normal;
    int count;
    Separation points[PATCH_CAPACITY];
} Patch;

typedef struct PatchSet {
    int count;
    bool merges_normals; /* all points of a patch get their mean normal */
    double radius;       /* of shape b around its core, whose points stay in place when a normal changes */
    double tolerance;    /* for patch_reduce */
    double min_distance; /* of the points added */
    Patch patches[MAX_PATCHES];
} PatchSet;

static inline void patches_begin(PatchSet *set, bool merges_normals, double radius) {
    set->count = 0;
    set->merges_normals = merges_normals;
    set->radius = radius;
    set->tolerance = 0;
    set->min_distance = HUGE_VAL;
}

void patches_add(PatchSet *set, const Separation *point);

/* Writes the manifold and returns its point count. */
int patches_finish(PatchSet *set, Separation points[MAX_MANIFOLD_POINTS]);

#endif
