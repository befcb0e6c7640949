/* Explosions: a radial impulse on each dynamic shape in range. */
#ifndef PHYSICS_WORLD_EXPLOSION_H
#define PHYSICS_WORLD_EXPLOSION_H

#include "physics/query/query.h"

typedef struct Explosion {
    Vec3 position;
    double radius, falloff; /* the impulse fades linearly from `radius` to `radius + falloff` */
    double impulse_per_area;
} Explosion;

/* Fails, with no change, only when memory runs out. */
bool world_apply_explosion(World *world, Explosion explosion, const QueryFilter *filter, Error *error);

#endif
