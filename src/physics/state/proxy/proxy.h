/* The broad-phase data of an object. */
#ifndef PHYSICS_STATE_PROXY_PROXY_H
#define PHYSICS_STATE_PROXY_PROXY_H

#include "geometry/bvh/bvh.h"

/* Static objects are seldom tested against each other, and the bounds of planes would degrade the other trees. */
typedef enum BroadphaseLayer : uint8_t {
    LAYER_STATIC,
    LAYER_ACTIVE,
    LAYER_UNBOUNDED,
    LAYER_COUNT,
    LAYER_NONE = LAYER_COUNT
} BroadphaseLayer;

typedef struct Proxy {
    double travel;         /* the sum of the longest distance that a point of the object has moved in each substep */
    Vec3 rotation_sum;     /* of its rotation vectors, likewise; it stays 0 for a sphere or circle */
    uint32_t used_colors;  /* a bit for the colour of each manifold of a dynamic object */
    Aabb bounds;           /* contains the shapes */
    Aabb fat_bounds;       /* `bounds` with padding; objects whose fat bounds overlap have a pair */
    Aabb edited_bounds;    /* holds the slots edited since the last substep; infinite after any other change */
    BvhLeaf leaf;          /* a cache, not part of snapshots */
    BroadphaseLayer layer; /* likewise: the tree that holds `leaf` */
    bool needs_pairs;
    bool needs_sweep; /* in this substep, because a fast kinematic object approaches */
} Proxy;

#endif
