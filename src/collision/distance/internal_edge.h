/* Classifies contacts on edges and vertices, to remove ghost collisions. A contact is on an active edge if no adjacent
 * primitive extends beyond it along the contact normal. */
#ifndef COLLISION_DISTANCE_INTERNAL_EDGE_H
#define COLLISION_DISTANCE_INTERNAL_EDGE_H

#include "collision/convex/primitives.h"
#include "collision/distance/distance.h"

/* Ordered: the class of a contact is the maximum over the adjacent primitives. */
typedef enum EdgeClass {
    EDGE_ACTIVE,   /* the contact normal is valid */
    EDGE_INTERNAL, /* the edge is flat or concave, so only the face normal is valid */
    EDGE_OCCLUDED  /* the primitive lies behind another, which generates the contact */
} EdgeClass;

/* A contact between a body and a primitive. */
typedef struct EdgeContact {
    Vec3 point, normal;   /* on the primitive, and pointing out of it */
    Vec3 center;          /* of the body; the primitive is oriented towards it */
    double normal_error;  /* the error bound of `normal`, in radians */
    double smooth_cosine; /* the minimum cosine between face normals at which a convex edge is smooth */
} EdgeContact;

static inline EdgeContact make_edge_contact(const Convex *body, Vec3 point, Vec3 normal) {
    return (EdgeContact){point, normal, body->center, convex_is_curved(body) ? 2e-3 : 1e-6, 0.95};
}

EdgeClass classify_edge_contact(const ConcaveView *concave, const Primitive *primitive, const EdgeContact *contact);

/* Whether all `points`, which share a normal, lie within `depth` of one edge or vertex at which another primitive
 * occludes this one. A body that penetrates a floor of adjacent blocks has such contacts with their interior faces. */
bool primitive_is_occluded(const ConcaveView *concave, const Primitive *primitive, const Convex *body,
                           const Separation *points, int count, double depth);

#endif
