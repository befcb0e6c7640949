#include "physics/mover/capsule.h"

#include "physics/state/proxy/broadphase_query.h"

typedef struct CastContext {
    const Capsule *capsule;
    Shape shape;
    Ray path;
    CapsuleHit *closest;
    bool found_soft_shape;
} CastContext;

GeometryDef make_capsule_def(double radius, double total_height) {
    GeometryDef def = make_geometry_def(GEOMETRY_CAPSULE);
    def.radius = radius;
    def.half_height = max_double(total_height / 2 - radius, 0);
    return def;
}

Capsule make_capsule(const Mover *mover, Geometry *storage) {
    const Slot *slot = world_find_slot(mover->entity.world, mover->slot);
    if (!slot) {
        GeometryDef def = make_capsule_def(mover->radius, mover->total_height);
        Error unused; /* this size has been validated */
        geometry_init(storage, &def, &unused);
    }
    return (Capsule){.mover = mover,
                     .world = mover->entity.world,
                     .geometry = slot ? slot->geometry : storage,
                     .position = mover->position,
                     .allowed_penetration = mover_get_allowed_penetration(mover)};
}

Shape capsule_get_shape(const Capsule *capsule) {
    const GeometryDef *def = &capsule->geometry->def;
    Vec3 center = vec3_add_scaled(capsule->position, UP, def->half_height + def->radius);
    return (Shape){capsule->geometry, transform(center, quat_identity()), vec3_splat(1),
                   capsule->world->settings.planar};
}

bool capsule_can_collide(const Capsule *capsule, const Slot *slot) {
    if (!mover_can_collide(capsule->mover, slot))
        return false;
    const Object *object = slot_get_object(slot);
    return object != capsule->ignored_object && (!capsule->only_object || object == capsule->only_object) &&
           !(capsule->ignores_movers && object->mover) &&
           (!capsule->drop_through || vec3_is_zero(slot->properties.one_way));
}

static bool can_block(const Capsule *capsule, const Slot *slot) {
    return capsule_can_collide(capsule, slot) && slot->properties.push_limit >= capsule->min_push_limit;
}

bool slot_is_one_sided(const Slot *slot) {
    return !vec3_is_zero(slot->properties.one_way) || shape_get_kind(&slot->shape) == GEOMETRY_CHAIN_SEGMENT;
}

bool slot_blocks_direction(const Slot *slot, Vec3 outward) {
    if (shape_get_kind(&slot->shape) == GEOMETRY_CHAIN_SEGMENT) {
        Shape shape = slot_get_world_shape(slot);
        const Vec3 *points = shape.geometry->def.mesh.vertices;
        Vec3 along = quat_rotate(shape.transform.q, vec3_mul(vec3_sub(points[2], points[1]), shape.scale));
        if (vec3_cross(outward, along).z <= 0)
            return false;
    }
    return slot_is_solid_towards(slot, outward);
}

static double keep_closest_hit(CapsuleHit *closest, const CapsuleHit *hit) {
    if (!closest->slot || hit->fraction < closest->fraction ||
        (hit->fraction == closest->fraction && hit->slot->entity.serial < closest->slot->entity.serial))
        *closest = *hit;
    return closest->fraction;
}

static bool is_blocking_normal(const void *slot, Vec3 normal) {
    return slot_blocks_direction(slot, normal);
}

static double visit_shape_cast(void *context, Slot *slot, double max_fraction) {
    CastContext *query = context;
    if (!can_block(query->capsule, slot)) {
        query->found_soft_shape |= capsule_can_collide(query->capsule, slot);
        return max_fraction;
    }
    Sweep sweep = {.translation = query->path.translation, .target_separation = -query->capsule->allowed_penetration};
    if (slot_is_one_sided(slot)) {
        sweep.max_initial_depth = 2 * query->capsule->allowed_penetration;
        sweep.accepts_hit = is_blocking_normal;
        sweep.context = slot;
    }
    Shape target = slot_get_world_shape(slot);
    SweepHit hit;
    if (!shape_sweep(&query->shape, &sweep, &target, max_fraction, &hit))
        return max_fraction;
    return keep_closest_hit(query->closest, &(CapsuleHit){slot, hit.fraction, hit.point, hit.normal, hit.triangle});
}

bool capsule_advance(Capsule *capsule, Vec3 motion, CapsuleHit *hit) {
    const GeometryDef *def = &capsule->geometry->def;
    CastContext query = {capsule, capsule_get_shape(capsule), {capsule->position, motion}, hit, false};
    Vec3 half_extents = vec3(def->radius, def->half_height + def->radius, def->radius);
    hit->slot = nullptr;
    hit->fraction = 1;
    world_cast(capsule->world, query.shape.transform.p, motion, half_extents, visit_shape_cast, &query);
    capsule->found_soft_shape |= query.found_soft_shape;
    if (hit->slot) {
        /* Move back along `motion`, which is free, by allowed_penetration along the normal. */
        double approach = -vec3_dot(motion, hit->normal);
        hit->fraction = hit->fraction * approach > capsule->allowed_penetration
                            ? hit->fraction - capsule->allowed_penetration / approach
                            : 0;
    }
    capsule->position = vec3_add_scaled(capsule->position, motion, hit->fraction);
    return hit->slot != nullptr;
}

void capsule_slide(Capsule *capsule, Vec3 motion) {
    CollisionPlanes planes;
    planes.count = 0;
    while (planes.count < MAX_SLIDE_COUNT) {
        Vec3 allowed = planes_project(&planes, motion);
        CapsuleHit hit;
        if (is_negligible(capsule, allowed) || !capsule_advance(capsule, allowed, &hit))
            return;
        motion = vec3_scale(motion, 1 - hit.fraction);
        planes_add(&planes, hit.normal);
    }
}

static double visit_ray(void *context, Slot *slot, double max_fraction) {
    CastContext *query = context;
    if (!can_block(query->capsule, slot))
        return max_fraction;
    Shape target = slot_get_world_shape(slot);
    RayHit hit;
    if (!shape_cast_ray(&target, &query->path, max_fraction, &hit) || !slot_is_solid_towards(slot, hit.normal))
        return max_fraction;
    Vec3 point = vec3_add_scaled(query->path.origin, query->path.translation, hit.fraction);
    return keep_closest_hit(query->closest, &(CapsuleHit){slot, hit.fraction, point, hit.normal, hit.triangle});
}

bool capsule_cast_ray(const Capsule *capsule, Ray ray, CapsuleHit *hit) {
    CastContext query = {.capsule = capsule, .path = ray, .closest = hit};
    hit->slot = nullptr;
    world_cast(capsule->world, ray.origin, ray.translation, vec3_zero(), visit_ray, &query);
    return hit->slot != nullptr;
}

void hits_add(MoverHits *hits, const CapsuleHit *hit, double fraction) {
    const Slot *slot = hit->slot;
    for (uint32_t i = 0; i < hits->count; i++) {
        const Hit *listed = &hits->items[i];
        if (listed->reference.slot.index == slot->entity.id.index && vec3_dot(listed->normal, hit->normal) > 1 - 1e-9)
            return;
    }
    /* The last hit is kept, since the mover ends in contact with it. */
    hits->count -= hits->count == MAX_MOVER_HITS;
    hits->items[hits->count++] =
        (Hit){make_slot_reference(slot), fraction, hit->point, hit->normal, hit->triangle, HIT_ENTRY};
}
