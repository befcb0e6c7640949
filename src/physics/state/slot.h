/* Slots: the child shapes of an object. physics/body/slot.h creates, edits and destroys them. */
#ifndef PHYSICS_STATE_SLOT_H
#define PHYSICS_STATE_SLOT_H

#include "geometry/bvh/bvh.h"
#include "geometry/shapes/shape.h"
#include "physics/state/entity/entity.h"
#include "physics/state/properties.h"

/* How a mesh or tet mesh collides. COLLIDER_DEFAULT is valid on static objects only. */
typedef enum Collider : uint8_t { COLLIDER_DEFAULT, COLLIDER_HULL, COLLIDER_MESH, COLLIDER_DECOMPOSITION } Collider;

/* The fields that queries and the narrow phase read come first. */
struct Slot {
    Entity entity;
    uint32_t object;         /* entity index */
    uint32_t array_position; /* in the object's `slots`: see slot_get_index */
    Shape shape;             /* the scaled collision shape, in the object's frame */
    bool at_origin;          /* shape.transform is the identity */
    Collider collider;
    bool has_leaf;  /* false while a restore has taken `leaf` out of the tree */
    uint32_t chain; /* entity index of the chain that owns the slot, or 0 */
    ShapeProperties properties;
    uint64_t wakes_from; /* before this substep it wakes no sleeping body that it overlaps */
    Geometry *geometry;  /* retained, as given: `shape` may have its hull or its hull set instead */
    Transform local;     /* unscaled */
    BvhLeaf leaf;        /* in the object's compound_bvh */
};

static inline Slot *world_get_slot(const World *world, uint32_t index) {
    return (Slot *)world_get_entity(world, index);
}

/* The zero-based index among the slots of its object. */
uint32_t slot_get_index(const Slot *slot);

/* In scaled dimensions: the object's scale is applied. */
Transform slot_get_local_transform(const Slot *slot);

/* The object's scale along the slot's axes, which geometry_def_scale needs to give scaled dimensions. */
Vec3 slot_get_scale(const Slot *slot);

/* The object's transform times the local transform. */
Transform slot_get_world_transform(const Slot *slot);

/* Rotates `direction` from the slot's frame to the world frame. */
Vec3 slot_get_world_direction(const Slot *slot, Vec3 direction);

/* Whether a one-way slot blocks a shape that lies in the world direction `outward` from its surface. True for a slot
 * that is not one-way. */
bool slot_is_solid_towards(const Slot *slot, Vec3 outward);

#endif
