/* Movers: kinematic character controllers with an upright capsule. Up is +Y. Callers check that values are finite and
 * within their limits, and that the world is not stepping. */
#ifndef PHYSICS_MOVER_MOVER_H
#define PHYSICS_MOVER_MOVER_H

#include "physics/query/query.h"
#include "physics/state/mover.h"

typedef struct MoverDef {
    double radius, total_height; /* a height up to the diameter makes a sphere */
    Vec3 position;
    double step_height, max_slope, snap_distance;
    double mass, max_push_force; /* either may be 0, and the force HUGE_VAL */
    Filter filter;
} MoverDef;

/* The walls, ceilings and landings of one move, in order. */
typedef struct MoverHits {
    uint32_t count;
    Hit items[MAX_MOVER_HITS];
} MoverHits;

typedef struct MoveResult {
    bool crushed; /* the capsule still overlaps a solid shape, since no free position is near */
    MoverHits hits;
} MoveResult;

MoverDef make_mover_def();

Mover *mover_create(World *world, GeometryStatistics *statistics, const MoverDef *def, Error *error);

/* Destroys its object too. */
void mover_destroy(Mover *mover);

bool mover_set_position(Mover *mover, Vec3 position, Error *error);

/* Keeps `position`. If the new capsule would overlap a shape, succeeds with `*fits` false and changes nothing. */
bool mover_set_size(Mover *mover, GeometryStatistics *statistics, double radius, double total_height, bool *fits,
                    Error *error);

/* Updates mover->position and mover->ground. Fails if the mover would exceed MAX_COORDINATE, or if there is no memory
 * for trigger events. */
bool mover_move(Mover *mover, Vec3 translation, bool drop_through, MoveResult *result, Error *error);

/* The velocity of the ground at `position`, including its surface velocity. Zero when airborne. */
Vec3 mover_get_ground_velocity(const Mover *mover);

/* Removes the components of `velocity` into the last move's ground and hits. A steep slope is clipped as a vertical
 * wall, so horizontal velocity never becomes upward and a slide down it accelerates. */
Vec3 mover_clip_velocity(const Mover *mover, Vec3 velocity);

#endif
