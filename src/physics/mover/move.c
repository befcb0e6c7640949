/* mover_move. A grounded move usually takes two shape casts: one along the slope, and one down for ground snapping. */
#include "base/limits.h"
#include "physics/mover/body_interaction.h"
#include "physics/mover/depenetration.h"
#include "physics/mover/ground_detection.h"
#include "physics/mover/platform.h"
#include "physics/mover/terrain_walk.h"
#include "physics/mover/trigger_sweep.h"

/* A move is split into at most this many segments, each no longer than the radius, so that it follows the ground. */
constexpr int MAX_SEGMENT_COUNT = 1024;

/* A contact with a smaller normal.y cannot support the capsule. */
constexpr double MIN_SUPPORT_NORMAL_Y = 0.005;

typedef struct Move {
    Capsule capsule;
    GroundContact ground;
    MoverHits *hits;
    TriggerSweep triggers;
    double segment_end;       /* the fraction of the whole move at which this segment ends */
    double segment_remaining; /* the fraction of the whole move that remains in this segment */
} Move;

static bool is_grounded(const Move *move) {
    return move->ground.slot.index != 0;
}

static void record_hit(Move *move, const CapsuleHit *hit) {
    hits_add(move->hits, hit, max_double(move->segment_end - move->segment_remaining, 0));
}

/* Steep planes that together support the capsule count as ground. */
static bool find_crease_support(const Move *move, const CollisionPlanes *planes, const CapsuleHit *last,
                                GroundContact *ground_contact) {
    const Mover *mover = move->capsule.mover;
    for (uint32_t i = 0; i < planes->count; i++) {
        if (is_walkable(mover, planes->normals[i]))
            return false;
    }
    Vec3 support = vec3_add(UP, planes_project(planes, vec3_neg(UP)));
    *ground_contact =
        (GroundContact){last->slot->entity.id, move->capsule.position, vec3_normalize_or(support, vec3_zero())};
    return support.y > MIN_SUPPORT_NORMAL_Y && is_walkable(mover, ground_contact->normal);
}

static bool can_land_on(const Move *move, const CapsuleHit *hit, bool rising, const GroundContact *reference,
                        GroundContact *ground_contact) {
    return hit->normal.y > MIN_SUPPORT_NORMAL_Y && (!rising || is_walkable(move->capsule.mover, hit->normal)) &&
           find_ground_contact(&move->capsule, hit, reference, ground_contact);
}

/* Collides and slides until the capsule lands, and returns the remaining fraction of `motion`. With a `reference`, this
 * is the ground snapping of a segment that began there, and no hits are recorded. */
static double move_airborne(Move *move, Vec3 motion, const GroundContact *reference) {
    CollisionPlanes planes;
    planes.count = 0;
    double remaining = 1;
    move->ground = (GroundContact){};
    while (planes.count < MAX_SLIDE_COUNT) {
        Vec3 allowed = planes_deflect(&planes, vec3_scale(motion, remaining));
        CapsuleHit hit;
        if (is_negligible(&move->capsule, allowed) || !capsule_advance(&move->capsule, allowed, &hit))
            break;
        remaining *= 1 - hit.fraction;
        planes_add(&planes, hit.normal);
        GroundContact ground_contact;
        if (can_land_on(move, &hit, motion.y > 0, reference, &ground_contact)) {
            hit.normal = ground_contact.normal;
            move->ground = ground_contact;
        } else if (motion.y < 0 && find_crease_support(move, &planes, &hit, &ground_contact)) {
            move->ground = ground_contact;
        }
        if (!reference) {
            move->segment_remaining *= 1 - hit.fraction;
            record_hit(move, &hit);
        }
        if (is_grounded(move))
            return remaining;
    }
    return 0;
}

/* Moves down to ground within `depth`. Without any, the position is unchanged. */
static bool find_ground(Move *move, double depth, const GroundContact *reference) {
    Vec3 start = move->capsule.position;
    move_airborne(move, vec3(0, -depth - capsule_get_tolerance(&move->capsule), 0), reference);
    if (!is_grounded(move))
        move->capsule.position = start;
    return is_grounded(move);
}

static void probe_ground(Move *move) {
    find_ground(move, 0, &(GroundContact){.point = move->capsule.position, .normal = UP});
}

/* Ends a segment that began on `reference` and rose by `height_gain`. `fall` is the requested downward distance. */
static bool snap_to_ground(Move *move, const GroundContact *reference, double height_gain, double fall) {
    Capsule *capsule = &move->capsule;
    Vec3 start = capsule->position;
    double snap = capsule->mover->snap_distance, tolerance = capsule_get_tolerance(capsule);
    if (!find_ground(move, height_gain + max_double(snap, fall), reference))
        return false;

    /* The capsule descends as it passes over an edge, so `drop` is measured between the two surfaces. */
    double drop =
        min_double(reference->point.y - move->ground.point.y, -compute_height_above(reference, move->ground.point));
    if (drop <= snap + tolerance || start.y - capsule->position.y <= height_gain + fall + tolerance)
        return true;
    capsule->position = start;
    return false;
}

/* Raises the capsule to the height of `step_surface`, unless a ceiling blocks it. */
static bool step_up(Capsule *capsule, const GroundContact *step_surface) {
    Capsule lifted = *capsule;
    CapsuleHit ceiling;
    double height = step_surface->point.y - capsule->position.y;
    if (height < capsule->allowed_penetration || capsule_advance(&lifted, vec3(0, height, 0), &ceiling))
        return false;
    *capsule = lifted;
    return true;
}

/* Moves along the ground by the horizontal `segment`, and returns the total height of the steps climbed. */
static double slide_along_ground(Move *move, Vec3 segment, const GroundContact *reference) {
    Capsule *capsule = &move->capsule;
    bool leaves_slope = capsule->mover->snap_distance == 0 && vec3_dot(segment, reference->normal) > 0;
    Vec3 slope = leaves_slope ? UP : reference->normal;
    CollisionPlanes walls;
    walls.count = 0;
    double lift = 0;
    for (int slide = 0; slide < MAX_SLIDE_COUNT; slide++) {
        Vec3 allowed = planes_follow_slope(&walls, segment, slope);
        CapsuleHit hit;
        if (is_negligible(capsule, allowed) || !capsule_advance(capsule, allowed, &hit))
            break;
        segment = vec3_scale(segment, 1 - hit.fraction);
        move->segment_remaining *= 1 - hit.fraction;
        double height = capsule->position.y;
        GroundContact ground_contact;
        bool has_ground = find_ground_contact(capsule, &hit, reference, &ground_contact);
        if (has_ground && is_walkable(capsule->mover, hit.normal)) {
            slope = hit.normal;
        } else if (has_ground && step_up(capsule, &ground_contact)) {
            lift += capsule->position.y - height;
            slope = UP;
        } else {
            planes_add(&walls, hit.normal);
            record_hit(move, &hit);
        }
    }
    return lift;
}

static void finish_segment(Move *move, const GroundContact *reference, double height_gain, double lift, double fall) {
    if (snap_to_ground(move, reference, height_gain, fall))
        return;
    move_airborne(move, vec3(0, -fall - lift, 0), nullptr);
    if (!is_grounded(move))
        probe_ground(move);
}

static void move_grounded(Move *move, Vec3 segment, double fall) {
    Capsule *capsule = &move->capsule;
    GroundContact reference = move->ground;
    Vec3 start = capsule->position;
    double lift = slide_along_ground(move, segment, &reference);
    finish_segment(move, &reference, max_double(capsule->position.y - start.y, 0), lift, fall);

    /* Curved walls and irregular ground can deflect one segment backwards and the next forwards. Reverting each segment
     * that moves against `segment` prevents that oscillation. */
    if (vec3_dot(vec3_sub(capsule->position, start), segment) < 0) {
        capsule->position = start;
        finish_segment(move, &reference, 0, 0, fall);
    }
}

static void move_segment(Move *move, Vec3 motion) {
    if (is_grounded(move) && motion.y <= 0) {
        move_grounded(move, project_horizontal(motion), -motion.y);
        return;
    }
    Vec3 remainder = vec3_scale(project_horizontal(motion), move_airborne(move, motion, nullptr));
    if (!is_negligible(&move->capsule, remainder))
        move_grounded(move, remainder, 0);
}

static void move_in_segments(Move *move, Vec3 translation) {
    Capsule *capsule = &move->capsule;
    if (!is_grounded(move) && translation.y == 0)
        probe_ground(move);
    int count =
        (int)clamp(ceil(vec3_length(project_horizontal(translation)) / capsule->mover->radius), 1, MAX_SEGMENT_COUNT);
    Vec3 motion = vec3_scale(translation, 1.0 / count);
    for (int i = 1; i <= count; i++) {
        Vec3 before = capsule->position;
        move->segment_end = (double)i / count;
        move->segment_remaining = 1.0 / count;
        move_segment(move, motion);
        trigger_sweep_add_segment(&move->triggers, capsule, before);
        if (vec3_equal(before, capsule->position))
            break;
    }
}

/* Leaves a one-way ground even if `translation` has no downward component. */
static void drop_through_ground(Move *move, Vec3 *translation) {
    const Slot *ground = world_find_slot(move->capsule.world, move->ground.slot);
    if (!ground || capsule_can_collide(&move->capsule, ground))
        return;
    move->ground = (GroundContact){};
    if (translation->y <= 0)
        translation->y = min_double(translation->y, -capsule_get_tolerance(&move->capsule));
}

/* The general method. Returns false if the capsule ends crushed. */
static bool collide_and_slide(Move *move, Vec3 translation, bool *is_inside_one_way) {
    Capsule *capsule = &move->capsule;
    const Mover *mover = capsule->mover;
    Depenetration depenetration = {.ignores_one_sided = mover->dropping || translation.y > 0};
    bool starts_free = capsule_depenetrate(capsule, &depenetration);
    *is_inside_one_way = depenetration.inside_one_way;
    trigger_sweep_add_segment(&move->triggers, capsule, mover->position);
    move->ground.point = vec3_add(move->ground.point, vec3_sub(capsule->position, mover->position));

    move_in_segments(move, translation);
    if (capsule->found_soft_shape)
        capsule_depenetrate(
            capsule, &(Depenetration){.ignores_one_sided = depenetration.ignores_one_sided, .soft_hits = move->hits});
    return starts_free || capsule_is_free(capsule);
}

static void store_contacts(Mover *mover, const MoverHits *hits) {
    mover->contact_count = 0;
    for (const Hit *hit = hits->items; hit < hits->items + hits->count; hit++)
        if (!is_walkable(mover, hit->normal))
            mover->contacts[mover->contact_count++] = (MoverContact){hit->reference.slot, hit->normal};
}

/* Whether the move has only followed the solver noise of the dynamic body that the mover was standing on. */
static bool is_standing_still(const Move *move, Vec3 translation) {
    const Mover *mover = move->capsule.mover;
    const Slot *ground = world_find_slot(move->capsule.world, move->ground.slot);
    return ground && move->ground.slot.index == mover->ground.slot.index && translation.x == 0 && translation.z == 0 &&
           mover_ignores_ground_motion(mover, slot_get_object(ground),
                                       vec3_sub(move->capsule.position, mover->position));
}

bool mover_move(Mover *mover, Vec3 translation, bool drop_through, MoveResult *result, Error *error) {
    if (mover->entity.world->settings.planar)
        translation.z = 0;
    if (!vec3_within(vec3_add(mover_get_object(mover)->transform.p, translation), MAX_COORDINATE))
        return fail(error, "the translation would take the mover more than %g from the origin", MAX_COORDINATE);
    mover_synchronize(mover);
    Geometry storage;
    Move move = {.capsule = make_capsule(mover, &storage), .ground = mover->ground, .hits = &result->hits};
    Capsule *capsule = &move.capsule;
    capsule->drop_through = drop_through;
    /* DEFAULT_PUSH_LIMIT means unlimited, whatever the length of `translation`. */
    capsule->min_push_limit = min_double(vec3_length(translation), DEFAULT_PUSH_LIMIT);
    result->hits.count = 0;

    /* An upward component within rounding error is not a jump. */
    if (translation.y > 0 && translation.y < 0.1 * capsule->allowed_penetration)
        translation.y = 0;
    if (drop_through)
        drop_through_ground(&move, &translation);
    bool is_inside_one_way = false;
    result->crushed = false;
    if (translation.y <= 0 && !drop_through && !mover->dropping &&
        capsule_try_terrain_walk(capsule, project_horizontal(translation), &move.ground))
        trigger_sweep_add_segment(&move.triggers, capsule, mover->position);
    else
        result->crushed = !collide_and_slide(&move, translation, &is_inside_one_way);
    if (!trigger_sweep_finish(&move.triggers, capsule))
        return fail_memory(error);

    mover->dropping = drop_through || (mover->dropping && is_inside_one_way);
    mover->was_teleported = false;
    if (!is_standing_still(&move, translation))
        mover_commit_position(mover, capsule->position, &move.ground);
    store_contacts(mover, &result->hits);
    mover_start_push(mover, translation);
    return true;
}

Vec3 mover_clip_velocity(const Mover *mover, Vec3 velocity) {
    const World *world = mover->entity.world;
    const Slot *ground = world_find_slot(world, mover->ground.slot);
    bool is_supported = ground && ground->properties.clip_velocity;
    CollisionPlanes planes;
    planes.count = 0;
    for (uint32_t i = 0; i < mover->contact_count; i++) {
        const MoverContact *hit = &mover->contacts[i];
        const Slot *slot = world_find_slot(world, hit->slot);
        if (slot && slot->properties.clip_velocity)
            planes_add(&planes,
                       hit->normal.y > 0 ? vec3_normalize_or(project_horizontal(hit->normal), UP) : hit->normal);
    }
    if (is_supported && velocity.y <= 0)
        return planes_follow_slope(&planes, project_horizontal(velocity), UP);
    return planes_project(&planes, velocity);
}
