/* The contact graph, as plain data in arrays. Index 0 of each array is null.
 *
 * A Pair joins two objects whose fat bounds overlap. It has a Contact for each two of their slots that are near each
 * other, and a Contact that touches has a Manifold for each of its normals. */
#ifndef PHYSICS_STATE_CONTACT_H
#define PHYSICS_STATE_CONTACT_H

#include "base/array.h"
#include "base/float4.h"
#include "base/list.h"
#include "collision/manifold/manifold.h"

constexpr int POINTS_PER_MANIFOLD = 4;

/* The separation of an unused point. */
constexpr float NO_POINT = 1e18F;

/* No two manifolds of one colour share a dynamic body. Those that found no free colour are solved one at a time. */
constexpr uint8_t COLOR_COUNT = 32;
constexpr uint8_t OVERFLOW_COLOR = COLOR_COUNT;
constexpr uint8_t NO_COLOR = COLOR_COUNT + 1;

/* Up to four points with one normal, in world axes. Impulses act on B. They are stored multiplied by the sum of the two
 * inverse masses, which makes them velocities that suit a float at any mass. */
typedef struct ManifoldPoints {
    Float4 normal;                       /* from A to B; the fourth lane is the friction coefficient */
    Float4 anchor_x, anchor_y, anchor_z; /* a lane for each point on B, from B's centre of mass */
    Float4 separations;
    Float4 impulses;
    Float4 friction_impulse;    /* the fourth lane is the twist impulse, about the normal */
    Float4 initial_separations; /* when the points were computed */
    Float4 rolling_impulse;     /* the fourth lane is the preload of the soft step's springs, a distance */
} ManifoldPoints;

typedef struct Manifold {
    uint32_t next;
    uint8_t point_count, color;
    bool follows_impact; /* its impulses stopped an impact, and so are no warm start */
    uint64_t serial;     /* the sort key for any deterministic order */
    ManifoldPoints points;
} Manifold;

/* Side 0, or A, is the larger or immovable object, and side 1, or B, the other. A contact outlasts edits of its slots.
 */
typedef struct Contact {
    uint32_t objects[2]; /* entity indices; 0 in a free contact */
    uint32_t first_manifold;
    uint32_t pair;

    /* Derived from the slots' properties. */
    bool is_sensor;       /* it only reports whether the slots overlap */
    bool is_solid;        /* one object is dynamic */
    bool has_listeners;   /* events, a pre-solve callback or a one-way slot */
    bool has_material;    /* restitution, rolling resistance or a surface velocity */
    bool is_swapped;      /* side 0 is the pair's newer object */
    uint8_t trigger_side; /* of a sensor contact */

    bool is_dirty;     /* an object was teleported or edited, so the manifolds cannot be recycled */
    bool is_reshaped;  /* it is new, or a slot's shape has changed */
    bool needs_filter; /* the filter callback has yet to see it */
    bool is_filtered;  /* out, by the filter callback */
    bool is_reported;  /* a begin event awaits its end */
    bool is_passing;   /* through a one-way slot */
    bool is_disabled;  /* for this substep, by a one-way slot or a pre-solve callback */
    bool is_ghost;     /* for this substep: see physics/contact/ghost_collision.h */

    /* The state in which the manifolds were computed, and how far from it they stay valid. */
    float recycle_distance, radius;
    Vec3 offset;       /* from A's centre of mass to B's */
    Vec3 rotations[2]; /* Proxy.rotation_sum */

    double motion_threshold; /* it cannot touch until the sum of the objects' Proxy.travel exceeds this */
    uint32_t slots[2];
    float friction, restitution;
    float rolling_radius; /* the torque of rolling resistance for a unit of normal force */
    ListLink pair_link;   /* sorted by the slots' serials; `next` also links the free list */
    ListLink slot_links[2];
    ManifoldCache cache;
} Contact;

typedef struct Pair {
    uint32_t objects[2];     /* entity indices, the older first; 0 in a free pair */
    uint32_t first_contact;  /* also links the free list */
    bool is_touching;        /* it has one slot on each side, whose contact has a manifold */
    bool is_dirty;           /* an object was teleported or edited */
    double motion_threshold; /* it needs no update until the sum of the objects' Proxy.travel exceeds this */
    double match_threshold;  /* likewise, for matching the slots of compounds */
    uint32_t awake_index;    /* one-based, in ContactStore.awake_pairs; 0 where it is not listed */
    ListLink links[2];
} Pair;

/* An edge is 2 * index + side, for a pair in the list of an object and for a contact in the list of a slot. */
typedef struct ContactStore {
    ARRAY(Pair) pairs;
    ARRAY(Contact) contacts;
    ARRAY(Manifold) manifolds;
    ARRAY(uint32_t) awake_pairs; /* those with an object in LIST_AWAKE; it has capacity for all pairs */
    uint32_t first_free_pair, first_free_contact, first_free_manifold;
    uint32_t manifold_count; /* in use */
    uint64_t last_manifold_serial;

    /* Derived data: the first edge of each object and slot, by entity index. */
    ARRAY(uint32_t) heads;
} ContactStore;

#endif
