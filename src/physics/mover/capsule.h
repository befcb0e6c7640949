/* A mover's capsule during a move, and its shape casts and raycasts against the world. */
#ifndef PHYSICS_MOVER_CAPSULE_H
#define PHYSICS_MOVER_CAPSULE_H

#include "physics/mover/collision_planes.h"

/* The maximum number of deflections of one motion, and so of collision planes. */
constexpr int MAX_SLIDE_COUNT = 8;

typedef struct Capsule {
    const Mover *mover;
    World *world;
    const Geometry *geometry;
    Vec3 position;

    /* The capsule rests exactly on a surface, but a cast ignores a penetration below this. So edges between adjacent
     * shapes and rounding error cause no hit, and the capsule passes an opening of exactly its size. */
    double allowed_penetration;

    double min_push_limit;        /* a shape with a smaller push_limit is soft: it cannot block this move */
    const Object *ignored_object; /* nullptr for none */
    const Object *only_object;    /* unless nullptr, all other objects are ignored */
    bool ignores_movers;
    bool drop_through;
    bool found_soft_shape; /* a cast has visited a soft shape */
} Capsule;

GeometryDef make_capsule_def(double radius, double total_height);

/* The capsule at mover->position. `storage` holds its geometry if a script has destroyed the mover's slot. */
Capsule make_capsule(const Mover *mover, Geometry *storage);

/* See Capsule.allowed_penetration. */
static inline double mover_get_allowed_penetration(const Mover *mover) {
    return 1e-4 * max_double(mover->radius, mover->total_height / 6);
}

static inline bool is_walkable(const Mover *mover, Vec3 normal) {
    return normal.y >= mover->min_ground_normal_y;
}

/* The tolerance for comparing heights. */
static inline double capsule_get_tolerance(const Capsule *capsule) {
    return 4 * capsule->allowed_penetration;
}

static inline bool is_negligible(const Capsule *capsule, Vec3 motion) {
    return vec3_within(motion, 1e-4 * capsule->allowed_penetration);
}

Shape capsule_get_shape(const Capsule *capsule);

/* Whether `slot` is solid, belongs to another object and passes the mover's filter. */
static inline bool mover_can_collide(const Mover *mover, const Slot *slot) {
    return slot->object != mover->object && !slot_is_trigger(slot) &&
           filters_match(&mover->filter, &slot->properties.filter);
}

/* The same, less the slots that `capsule` ignores. */
bool capsule_can_collide(const Capsule *capsule, const Slot *slot);

bool slot_is_one_sided(const Slot *slot);

/* Whether `slot` blocks a shape that lies in the direction `outward` from its surface. */
bool slot_blocks_direction(const Slot *slot, Vec3 outward);

/* A hit of a capsule cast or raycast. */
typedef struct CapsuleHit {
    const Slot *slot;
    double fraction;
    Vec3 point, normal; /* on the slot's surface, and outward */
    uint32_t triangle;
} CapsuleHit;

/* Moves the capsule along `motion` up to the first hit. Returns whether there was one. */
bool capsule_advance(Capsule *capsule, Vec3 motion, CapsuleHit *hit);

/* Collide and slide: moves the capsule along `motion`, projected onto each plane that it hits. */
void capsule_slide(Capsule *capsule, Vec3 motion);

/* The closest hit of `ray` on a slot that can block the capsule. */
bool capsule_cast_ray(const Capsule *capsule, Ray ray, CapsuleHit *hit);

/* Appends `hit` unless it duplicates an entry. In a full list it replaces the last entry. */
void hits_add(MoverHits *hits, const CapsuleHit *hit, double fraction);

#endif
