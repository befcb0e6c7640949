#include "physics/mover/body_interaction.h"

#include "physics/body/mass.h"
#include "physics/body/motion.h"
#include "physics/mover/collision_planes.h"
#include "physics/state/sleep.h"

/* In seconds. A longer interval between two moves is not used to estimate the mover's speed. */
constexpr double MAX_MOVE_DURATION = 0.1;

/* The duration of a move is the simulated time since the previous move. */
void mover_start_push(Mover *mover, Vec3 translation) {
    const World *world = mover->entity.world;
    double time_step = world->settings.time_step, now = (double)world->substep_count * time_step + world->remainder;
    double duration =
        now > mover->last_move_time ? min_double(now - mover->last_move_time, MAX_MOVE_DURATION) : time_step;
    mover->last_move_time = now;
    mover->push_duration = mover->contact_count > 0 ? duration : 0;
    if (mover->contact_count == 0)
        return;
    /* min_duration limits the speed to one radius per substep. */
    double min_duration = vec3_length(translation) / mover->radius * time_step;
    mover->push_velocity = vec3_scale(translation, 1 / max_double(duration, min_duration));
}

/* Returns the magnitude of the impulse. A lateral impulse acts at the height of the centre of mass, so it does not
 * topple the body. */
static double push_body(const Mover *mover, Object *body, Vec3 normal, Vec3 velocity, double max_impulse) {
    Vec3 direction = vec3_neg(normal);
    Vec3 top_center = vec3_add_scaled(mover->position, UP, mover->total_height - mover->radius);
    Vec3 offset = vec3_sub(vec3_add_scaled(top_center, direction, mover->radius), body->center);
    if (direction.y < 0.5) {
        direction = vec3_normalize_or(project_horizontal(direction), vec3_zero());
        offset.y = 0;
    }
    double target_speed = vec3_dot(velocity, direction);
    double deficit = target_speed - vec3_dot(object_get_velocity_at(body, offset), direction);
    double inverse_mass = object_compute_inverse_effective_mass(body, direction, offset);
    if (target_speed <= 0 || deficit <= 0 || inverse_mass <= 0)
        return 0;
    double impulse = min_double(deficit / inverse_mass, max_impulse);
    object_apply_impulse(body, vec3_scale(direction, impulse), offset);
    return impulse;
}

void mover_push_bodies(Mover *mover, double dt) {
    if (mover->push_duration <= 0)
        return;
    mover->push_duration = mover->push_duration > 1.5 * dt ? mover->push_duration - dt : 0;
    const World *world = mover->entity.world;
    const Slot *ground = world_find_slot(world, mover->ground.slot);
    Vec3 velocity = vec3_add(mover->push_velocity, mover_get_ground_velocity(mover));
    double remaining_impulse = mover->max_push_force * dt;
    for (uint32_t i = 0; i < mover->contact_count && remaining_impulse > 0; i++) {
        const Slot *slot = world_find_slot(world, mover->contacts[i].slot);
        Object *body = slot ? slot_get_object(slot) : nullptr;
        /* A push on its own ground object would cancel with the reaction at its feet. */
        if (body && body->type == OBJECT_DYNAMIC && body->enabled && (!ground || slot->object != ground->object))
            remaining_impulse -= push_body(mover, body, mover->contacts[i].normal, velocity, remaining_impulse);
    }
}

/* The moment grows with the mass, so that contacts stay well conditioned, and at least by that of the mover. */
static double add_inverse_moment(double inverse_moment, double mass_ratio, double mover_moment) {
    return inverse_moment / max_double(mass_ratio, 1 + mover_moment * inverse_moment);
}

/* The weight as a plain force would accelerate a light body by many times g before its contacts are solved. With the
 * mass added too, the body accelerates at about g at most, whatever the mass ratio. The velocities are written
 * directly, because an impulse would reset the sleep timer. */
void mover_load_ground(Mover *mover, double dt) {
    const World *world = mover->entity.world;
    Object *body = slot_get_object(world_find_slot(world, mover->ground.slot));
    if (mover->mass == 0 || !object_responds(body) || !object_is_awake(body))
        return;
    MoverScratch *scratch = &mover->scratch;
    scratch->loaded_object = body->entity.id.index;
    scratch->inverse_mass = body->mass.inverse;
    scratch->inverse_inertia = body->mass.inverse_inertia;
    scratch->linear_velocity = body->linear_velocity;

    Vec3 offset = vec3_sub(mover->ground.point, body->center), *inverse_inertia = &body->mass.inverse_inertia;
    double mass_ratio = 1 + mover->mass * body->mass.inverse;
    double moment = mover->mass * vec3_length_squared(project_horizontal(offset));
    body->mass.inverse /= mass_ratio;
    *inverse_inertia = vec3(add_inverse_moment(inverse_inertia->x, mass_ratio, moment),
                            add_inverse_moment(inverse_inertia->y, mass_ratio, moment),
                            add_inverse_moment(inverse_inertia->z, mass_ratio, moment));

    /* The step applies body->gravity to the added mass, at the centre of mass. These are the differences to that. */
    Vec3 gravity = world->settings.gravity;
    Vec3 linear_change = vec3_scale(vec3_sub(gravity, body->gravity), mover->mass * body->mass.inverse * dt);
    Vec3 angular_impulse = vec3_scale(vec3_cross(offset, gravity), mover->mass * mover->weight_fraction * dt);
    Vec3 angular_change = mat3_apply(object_get_inverse_inertia(body), angular_impulse);
    body->linear_velocity =
        clamp_linear_velocity(world, vec3_add(body->linear_velocity, vec3_mul(linear_change, body->linear_factor)));
    body->angular_velocity =
        clamp_angular_velocity(world, vec3_add(body->angular_velocity, vec3_mul(angular_change, body->angular_factor)));
}

void mover_unload_ground(Mover *mover, double dt) {
    const World *world = mover->entity.world;
    const MoverScratch *scratch = &mover->scratch;
    Object *body = world_get_object(world, scratch->loaded_object);
    mover->weight_fraction = 1;
    if (!body)
        return;
    body->mass.inverse = scratch->inverse_mass;
    body->mass.inverse_inertia = scratch->inverse_inertia;
    entity_mark_modified(&body->entity);

    Vec3 gravity = world->settings.gravity, velocity_change = vec3_sub(body->linear_velocity, scratch->linear_velocity);
    double free_fall_change = vec3_length_squared(gravity) * dt;
    if (free_fall_change > 0)
        mover->weight_fraction = clamp(1 - vec3_dot(velocity_change, gravity) / free_fall_change, 0, 1);
}
