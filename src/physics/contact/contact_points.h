/* The points of a contact's manifolds, in double precision and real units. */
#ifndef PHYSICS_CONTACT_CONTACT_POINTS_H
#define PHYSICS_CONTACT_CONTACT_POINTS_H

#include "physics/state/contact_store.h"

typedef struct ContactPoint {
    Vec3 anchor; /* on B, from B's centre of mass */
    Vec3 normal; /* from A to B */
    double separation;
    double impulse; /* as stored: see ManifoldPoints */
} ContactPoint;

static inline ContactPoint manifold_get_point(const Manifold *manifold, int index) {
    const ManifoldPoints *points = &manifold->points;
    return (ContactPoint){{points->anchor_x[index], points->anchor_y[index], points->anchor_z[index]},
                          {points->normal[0], points->normal[1], points->normal[2]},
                          points->separations[index],
                          points->impulses[index]};
}

static inline bool manifold_has_impulse(const Manifold *manifold) {
    return int4_get_mask(manifold->points.impulses > float4_splat(0)) != 0;
}

static inline float manifold_get_min_separation(const Manifold *manifold) {
    Float4 separations = manifold->points.separations;
    separations = float4_min(separations, __builtin_shufflevector(separations, separations, 2, 3, 0, 1));
    return separations[0] < separations[1] ? separations[0] : separations[1];
}

/* Whether the last solve gave the contact an impulse. */
bool contact_has_impulse(const World *world, const Contact *contact);

/* Converts a stored impulse to real units. */
double contact_get_real_impulse(const World *world, const Contact *contact, double impulse);

/* The point with the least separation. The contact must have a manifold. */
ContactPoint contact_get_deepest_point(const World *world, const Contact *contact);

/* The position that scripts are given: on the surface of an immovable object, or else midway. */
Vec3 contact_get_point_position(const World *world, const Contact *contact, const ContactPoint *point);

/* The velocity of B relative to A, at `anchor` from B's centre of mass. */
Vec3 contact_get_relative_velocity(const World *world, const Contact *contact, Vec3 anchor);

/* A contact point as one of its objects sees it. */
typedef struct ContactData {
    Slot *own, *other;
    Vec3 point;      /* on `own`; the point on `other` is point + normal * distance */
    Vec3 normal;     /* from `own` to `other` */
    double distance; /* negative for penetration */
    double impulse;  /* along the normal */
} ContactData;

/* Writes up to `capacity` of the object's solid contact points that touched in the last substep, in a deterministic
 * order with those of one contact adjacent, and returns how many there are. Without a dynamic object, a pair has
 * contacts only if one of its slots has contact events. */
size_t object_get_contact_data(const Object *object, ContactData *data, size_t capacity);

#endif
