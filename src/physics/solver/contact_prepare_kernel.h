/* Builds groups from manifolds, and stores their impulses back. Only kernels.h includes this. */
#ifndef PHYSICS_SOLVER_CONTACT_PREPARE_KERNEL_H
#define PHYSICS_SOLVER_CONTACT_PREPARE_KERNEL_H

#include "physics/solver/contact_kernel.h"
#include "physics/state/contact_store.h"

/* The fraction of a penetration that position correction removes in a substep. */
constexpr float PENETRATION_REDUCTION = 0.4F;

/* A penetration of this fraction of World.slop is left alone. */
constexpr float ALLOWED_PENETRATION = 0.01F;

/* In metres a second: the impulses that stop a faster approach are no warm start for the next substep. */
constexpr float IMPACT_SPEED = 1;

/* A row with a smaller inverse effective mass, relative to the bodies' inverse masses, cannot move them. */
constexpr float MIN_INVERSE_MASS = 1e-7F;

/* The soft step's springs are preloaded until they carry their load without penetration. These are the fractions of the
 * depth that the preload takes up in a substep, the second beyond a multiple of World.slop, and then the limit of the
 * preload, in multiples of the spring's compression. Higher rates make tall structures sway. */
constexpr float PRELOAD_RATE = 0.02F;
constexpr float FAST_PRELOAD_RATE = 0.08F;
constexpr float FAST_PRELOAD_DEPTH = 0.5F;
constexpr float MAX_PRELOAD = 2;

#define FIELD_INDEX(type, member) ((int)(offsetof(type, member) / sizeof(Float4)))

/* What the unused lanes of a group read. */
static const Manifold EMPTY_MANIFOLD = {
    .points = {.normal = {0, 1, 0, 0}, .separations = {NO_POINT, NO_POINT, NO_POINT, NO_POINT}}};

/* The inputs of one group that its rows are built from. */
typedef struct GroupInput {
    Float4 *manifolds[LANE_COUNT], *materials[LANE_COUNT];
    bool has_materials;
    WideTwist velocity; /* of B relative to A */
    Vec3x8 angular_velocities[2];
    Float8 max_separation;
    Int8 is_warm;
    Float8 anchors[3][POINTS_PER_MANIFOLD], separations[POINTS_PER_MANIFOLD];
    Float8 speeds[POINTS_PER_MANIFOLD]; /* along the normal */
} GroupInput;

SIMD_INLINE Float8 invert_or_zero(Float8 value, float minimum) {
    return float8_mask(float8_less(float8_splat(minimum), value), 1 / value);
}

SIMD_INLINE bool is_soft_group(const Solver *solver, const ContactGroup *group) {
    return group >= solver->groups + solver->layouts[REGIME_RIGID].end;
}

SIMD_INLINE void scale_friction_impulses(ContactGroup *group, float factor) {
    group->friction_impulse = vec3x8_scale(group->friction_impulse, float8_splat(factor));
    group->twist_impulse *= factor;
    if (group->has_rolling)
        group->rolling_impulse = vec3x8_scale(group->rolling_impulse, float8_splat(factor));
}

SIMD_INLINE const Manifold *get_lane_manifold(const Solver *solver, const ContactEdge *edge) {
    return edge->manifold ? world_get_manifold(solver->world, edge->manifold) : &EMPTY_MANIFOLD;
}

SIMD_INLINE void read_edges(const Solver *solver, const ContactEdge *edges, ContactGroup *group, GroupInput *input) {
    int max_point_count = 1;
    uint32_t any_material = 0, any_body_a = 0, island_differences = 0;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        const ContactEdge *edge = &edges[lane];
        const Manifold *manifold = get_lane_manifold(solver, edge);
        input->manifolds[lane] = (Float4 *)&manifold->points;
        input->materials[lane] = (Float4 *)&solver->materials[edge->material];
        input->is_warm[lane] = manifold->follows_impact - 1;
        group->has_several_points[lane] = -(manifold->point_count > 1);
        max_point_count = manifold->point_count > max_point_count ? manifold->point_count : max_point_count;
        for (int side = 0; side < 2; side++)
            group->bodies[side][lane] =
                solver->contact_bodies[edge->bodies[side]].linear_velocity[3] > 0 ? edge->bodies[side] : 0;
        uint32_t body = group->bodies[1][lane] ? group->bodies[1][lane] : group->bodies[0][lane];
        group->islands[lane] = body ? solver->islands[body] : group->islands[0];
        island_differences |= group->islands[lane] ^ group->islands[0];
        any_material |= edge->material;
        any_body_a |= group->bodies[0][lane];
    }
    group->point_count = max_point_count > 2 ? POINTS_PER_MANIFOLD : max_point_count;
    group->has_body_a = any_body_a != 0;
    group->has_one_island = island_differences == 0;
    input->has_materials = any_material != 0;
}

SIMD_INLINE void read_bodies(const Solver *solver, const ContactEdge *edges, ContactGroup *group, GroupInput *input) {
    Float4 *records[2][LANE_COUNT], *edge_records[LANE_COUNT];
    FOR_EACH_LANE(lane) {
        edge_records[lane] = (Float4 *)&edges[lane];
        records[0][lane] = (Float4 *)&solver->contact_bodies[edges[lane].bodies[0]];
        records[1][lane] = (Float4 *)&solver->contact_bodies[edges[lane].bodies[1]];
    }
    group->offset = gather_vector(edge_records, 0, &input->max_separation);
    Float8 inverse_masses[2];
    Vec3x8 linear_a = gather_vector(records[0], 0, &inverse_masses[0]),
           linear_b = gather_vector(records[1], 0, &inverse_masses[1]);
    Float8 mass = invert_or_zero(inverse_masses[0] + inverse_masses[1], 0);
#pragma GCC unroll 2
    for (int side = 0; side < 2; side++) {
        Float8 weight = inverse_masses[side] * mass;
        Vec3x8 factor;
        input->angular_velocities[side] = gather_vector(records[side], 1, &factor.x);
        Vec3x8 diagonal = vec3x8_scale(gather_vector(records[side], 2, &factor.y), weight);
        Vec3x8 products = vec3x8_scale(gather_vector(records[side], 3, &factor.z), weight);
        group->inverse_masses[side] = vec3x8_scale(factor, weight);
        group->inverse_inertias[side] =
            (Symmetric3x8){diagonal.x, diagonal.y, diagonal.z, products.x, products.y, products.z};
    }
    GroupState state = {{linear_a, input->angular_velocities[0]}, {linear_b, input->angular_velocities[1]}};
    input->velocity = get_relative_twist(group, true, &state);
}

/* The least normal speed of each point: a gap may close within the substep, and a bounce sets its own. */
SIMD_INLINE void get_target_speeds(const Solver *solver, const GroupInput *input, Float8 speeds[POINTS_PER_MANIFOLD],
                                   int count) {
    Float8 bounce_speeds[POINTS_PER_MANIFOLD];
    if (input->has_materials)
        float8_gather(input->materials, FIELD_INDEX(EdgeMaterial, bounce_speeds), bounce_speeds);
    FOR_EACH_POINT(i, count) {
        speeds[i] = float8_max(input->separations[i], (Float8){}) * (float)(-1 / solver->dt);
        speeds[i] = input->has_materials ? float8_max(speeds[i], bounce_speeds[i]) : speeds[i];
    }
}

SIMD_INLINE Vec3x8 get_anchor(const GroupInput *input, int i) {
    return (Vec3x8){input->anchors[0][i], input->anchors[1][i], input->anchors[2][i]};
}

SIMD_INLINE void add_bounce_impulses(ContactGroup *group, GroupInput *input, int count) {
    Float8 impulses[POINTS_PER_MANIFOLD];
    float8_gather(input->materials, FIELD_INDEX(EdgeMaterial, bounce_impulses), impulses);
    FOR_EACH_POINT(i, count) {
        group->points[i].impulse += impulses[i];
        group->warm_load += impulses[i];
        group->is_impact |= float8_less((Float8){}, impulses[i]);
    }
}

SIMD_INLINE void prepare_normal_rows(const Solver *solver, ContactGroup *group, GroupInput *input, int count) {
    Float8 impulses[POINTS_PER_MANIFOLD], target_speeds[POINTS_PER_MANIFOLD];
    group->normal = gather_vector(input->manifolds, FIELD_INDEX(ManifoldPoints, normal), &group->friction);
    for (int axis = 0; axis < 3; axis++)
        float8_gather(input->manifolds, FIELD_INDEX(ManifoldPoints, anchor_x) + axis, input->anchors[axis]);
    float8_gather(input->manifolds, FIELD_INDEX(ManifoldPoints, separations), input->separations);
    float8_gather(input->manifolds, FIELD_INDEX(ManifoldPoints, impulses), impulses);
    FOR_EACH_POINT(i, count)
    input->separations[i] = float8_select(float8_less(input->max_separation, input->separations[i]),
                                          float8_splat(NO_POINT), input->separations[i]);
    get_target_speeds(solver, input, target_speeds, count);

    Vec3x8 normal = group->normal, offset_moment = vec3x8_cross(group->offset, normal), moments_a[POINTS_PER_MANIFOLD];
    Float8 linear_coupling =
        vec3x8_dot(vec3x8_mul(normal, normal), vec3x8_add(group->inverse_masses[0], group->inverse_masses[1]));
    Float8 normal_speed = vec3x8_dot(normal, input->velocity.linear), load = {};
    Int8 is_impact = {};
    FOR_EACH_POINT(i, count) {
        WidePoint *point = &group->points[i];
        point->moment = vec3x8_cross(get_anchor(input, i), normal);
        moments_a[i] = vec3x8_add(point->moment, offset_moment);
        Vec3x8 response_a = symmetric3x8_apply(&group->inverse_inertias[0], moments_a[i]);
        Vec3x8 response_b = symmetric3x8_apply(&group->inverse_inertias[1], point->moment);
        FOR_EACH_POINT(j, i + 1)
        group->couplings[get_coupling_index(i, j)] =
            linear_coupling + vec3x8_dot(moments_a[j], response_a) + vec3x8_dot(group->points[j].moment, response_b);
        point->mass = invert_or_zero(group->couplings[get_coupling_index(i, i)], MIN_INVERSE_MASS);
        input->speeds[i] = normal_speed + vec3x8_dot(point->moment, input->velocity.angular);
        point->bias = input->speeds[i] - target_speeds[i];
        point->push_offset = input->separations[i] * (float)(1 / solver->dt) + target_speeds[i];
        point->impulse = float8_mask(input->is_warm, impulses[i]);
        load += point->impulse;
        is_impact |= float8_less(point->bias, float8_splat(-IMPACT_SPEED * (float)solver->world->metre)) &
                     ~float8_less((Float8){}, impulses[i]);
    }
    group->warm_load = load;
    group->is_impact = is_impact;
    if (input->has_materials)
        add_bounce_impulses(group, input, count);
}

/* The friction anchor is the centroid of the points that are about as deep as the deepest. */
SIMD_INLINE void prepare_friction_anchor(const Solver *solver, ContactGroup *group, const GroupInput *input,
                                         int count) {
    Float8 deepest = input->separations[0], total_weight = {};
    FOR_EACH_POINT(i, count)
    deepest = float8_min(input->separations[i], deepest);
    Vec3x8 sum = {};
    FOR_EACH_POINT(i, count) {
        Float8 weight =
            float8_max(1 - (input->separations[i] - deepest) * (float)(0.5 / solver->world->slop), (Float8){});
        sum = vec3x8_add_scaled(sum, get_anchor(input, i), weight);
        total_weight += weight;
    }
    group->friction_anchor = count > 1 ? vec3x8_scale(sum, 1 / total_weight) : get_anchor(input, 0);
    FOR_EACH_POINT(i, count) {
        Vec3x8 radius = vec3x8_sub(get_anchor(input, i), group->friction_anchor);
        group->points[i].twist_radius = count > 1 ? float8_sqrt(vec3x8_dot(radius, radius)) : (Float8){};
    }
}

/* The largest eigenvalue of the inverse effective mass in the tangent plane. */
SIMD_INLINE Float8 get_friction_inverse_mass(const ContactGroup *group) {
    Vec3x8 normal = group->normal, tangents[2], moments[2][2], responses[2][2];
    Float8 sign = (Float8)(((Int8)normal.z & INT32_MIN) | (Int8)float8_splat(1)), a = -1 / (sign + normal.z),
           b = normal.x * normal.y * a;
    tangents[0] = (Vec3x8){1 + sign * normal.x * normal.x * a, sign * b, -sign * normal.x};
    tangents[1] = (Vec3x8){b, sign + normal.y * normal.y * a, -normal.y};
    Vec3x8 anchors[2] = {vec3x8_add(group->friction_anchor, group->offset), group->friction_anchor};
    Vec3x8 inverse_mass = vec3x8_add(group->inverse_masses[0], group->inverse_masses[1]);
    Float8 couplings[3];
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
#pragma GCC unroll 2
        for (int side = 0; side < 2; side++) {
            moments[i][side] = vec3x8_cross(anchors[side], tangents[i]);
            responses[i][side] = symmetric3x8_apply(&group->inverse_inertias[side], moments[i][side]);
        }
        FOR_EACH_POINT(j, i + 1)
        couplings[i + j] = vec3x8_dot(vec3x8_mul(tangents[i], tangents[j]), inverse_mass) +
                           vec3x8_dot(moments[j][0], responses[i][0]) + vec3x8_dot(moments[j][1], responses[i][1]);
    }
    Float8 difference = (couplings[0] - couplings[2]) * 0.5F;
    return (couplings[0] + couplings[2]) * 0.5F + float8_sqrt(difference * difference + couplings[1] * couplings[1]);
}

/* Bodies move in straight lines during a substep, so one that sticks to a rotating support must follow the chord of its
 * arc. Following the tangent would make it drift outward. This is the difference, for the rotation that both share. */
SIMD_INLINE Vec3x8 get_chord_correction(const Solver *solver, const ContactGroup *group, const GroupInput *input) {
    Vec3x8 spin = input->angular_velocities[0];
    Float8 squared_speed = vec3x8_dot(spin, spin), dt = float8_splat((float)solver->dt);
    Float8 fraction = float8_min(float8_max(vec3x8_dot(spin, input->angular_velocities[1]) / squared_speed, (Float8){}),
                                 float8_splat(1));
    Float8 factor = float8_mask(float8_less(squared_speed * dt * dt, float8_splat(1)), 0.5F * dt * fraction * fraction);
    return vec3x8_scale(vec3x8_cross(spin, vec3x8_cross(spin, group->offset)), factor);
}

SIMD_INLINE void prepare_rolling_rows(ContactGroup *group, const GroupInput *input) {
    const Symmetric3x8 *a = &group->inverse_inertias[0], *b = &group->inverse_inertias[1];
    Float8 xy = float8_abs(a->xy + b->xy), xz = float8_abs(a->xz + b->xz), yz = float8_abs(a->yz + b->yz);
    Float8 eigenvalue_bound =
        float8_max(float8_max(a->xx + b->xx + xy + xz, a->yy + b->yy + xy + yz), a->zz + b->zz + xz + yz);
    group->rolling_mass = invert_or_zero(eigenvalue_bound, 1e-30F);
    group->rolling_speed_factor = float8_sqrt(eigenvalue_bound);
    group->rolling_bias = input->velocity.angular;
    Int8 is_warm = input->is_warm & float8_less((Float8){}, group->rolling_radius);
    group->rolling_impulse =
        mask_vector(is_warm, gather_vector(input->manifolds, FIELD_INDEX(ManifoldPoints, rolling_impulse), nullptr));
}

SIMD_INLINE void prepare_friction_rows(const Solver *solver, ContactGroup *group, const GroupInput *input, int count) {
    prepare_friction_anchor(solver, group, input, count);
    group->friction_inverse_mass = get_friction_inverse_mass(group);
    group->friction_mass = invert_or_zero(group->friction_inverse_mass, MIN_INVERSE_MASS);
    Vec3x8 normal = group->normal,
           slip = vec3x8_add(input->velocity.linear, vec3x8_cross(input->velocity.angular, group->friction_anchor));
    slip = vec3x8_sub(slip, get_chord_correction(solver, group, input));
    group->has_rolling = false;
    if (input->has_materials) {
        slip = vec3x8_add(
            slip, gather_vector(input->materials, FIELD_INDEX(EdgeMaterial, surface_velocity), &group->rolling_radius));
        group->has_rolling = int8_get_mask(float8_less((Float8){}, group->rolling_radius)) != 0;
        prepare_rolling_rows(group, input);
    }
    group->friction_bias = vec3x8_reject(slip, normal);
    Float8 twist_impulse;
    Vec3x8 impulse = gather_vector(input->manifolds, FIELD_INDEX(ManifoldPoints, friction_impulse), &twist_impulse);
    group->friction_impulse = mask_vector(input->is_warm, vec3x8_reject(impulse, normal));
    group->twist_impulse = float8_mask(input->is_warm & group->has_several_points, twist_impulse);
    if (count == 1)
        return;
    Vec3x8 response = vec3x8_add(symmetric3x8_apply(&group->inverse_inertias[0], normal),
                                 symmetric3x8_apply(&group->inverse_inertias[1], normal));
    Float8 inverse_mass = float8_max(vec3x8_dot(normal, response), (Float8){});
    group->twist_mass = invert_or_zero(inverse_mass, 1e-30F);
    group->twist_speed_factor = float8_sqrt(inverse_mass);
    group->twist_bias = vec3x8_dot(normal, input->velocity.angular);
}

/* The impulses become those of one iteration. */
SIMD_INLINE void prepare_soft_rows(const Solver *solver, ContactGroup *group, const GroupInput *input, int count) {
    Float8 bounce_speeds[POINTS_PER_MANIFOLD];
    float fraction = 1 / (float)solver->soft_step.iteration_count;
    gather_vector(input->manifolds, FIELD_INDEX(ManifoldPoints, rolling_impulse), &group->preload);
    if (input->has_materials)
        float8_gather(input->materials, FIELD_INDEX(EdgeMaterial, bounce_speeds), bounce_speeds);
    group->warm_load = (Float8){};
    FOR_EACH_POINT(i, count) {
        WidePoint *point = &group->points[i];
        point->bias = input->speeds[i];
        point->initial_separation = input->separations[i] - group->preload;
        point->separation = point->initial_separation;
        point->max_bias = float8_splat(HUGE_VALF);
        if (input->has_materials)
            point->max_bias = -bounce_speeds[i];
        point->impulse *= fraction;
        point->total_impulse = (Float8){};
        group->warm_load += point->impulse;
    }
    scale_friction_impulses(group, fraction);
}

SIMD_INLINE void prepare_rows(const Solver *solver, ContactGroup *group, GroupInput *input, int count) {
    prepare_normal_rows(solver, group, input, count);
    prepare_friction_rows(solver, group, input, count);
    if (is_soft_group(solver, group))
        prepare_soft_rows(solver, group, input, count);
}

static void prepare_contacts(const Solver *solver, uint32_t begin, uint32_t end) {
    for (uint32_t index = begin; index < end; index++) {
        ContactGroup *group = &solver->groups[index];
        const ContactEdge *edges = &solver->edges[index * LANE_COUNT];
        for (int lane = 0; lane < LANE_COUNT && index + 1 < end; lane++) {
            const char *next = (const char *)world_get_manifold(solver->world, edges[LANE_COUNT + lane].manifold);
            for (size_t offset = 0; offset < sizeof(Manifold); offset += 64)
                __builtin_prefetch(next + offset);
        }
        GroupInput input;
        read_edges(solver, edges, group, &input);
        read_bodies(solver, edges, group, &input);
        DISPATCH_POINT_COUNT(group, prepare_rows, solver, group, &input);
        group->residuals = (Float8){};
    }
}

/* How far the springs of the soft step would be compressed by the present impulses, at the points that have any. */
SIMD_INLINE Float8 get_spring_compression(const Solver *solver, const ContactGroup *group, int count) {
    Float8 load = {}, mass = {};
    FOR_EACH_POINT(i, count) {
        load += group->points[i].impulse;
        mass += float8_mask(float8_less((Float8){}, group->points[i].impulse), group->points[i].mass);
    }
    return load * invert_or_zero(mass, 0) * solver->soft_step.sag;
}

/* A spring sags under its load, so its preload integrates the penetration until a resting body is at its exact height.
 * The preload falls with the load, so that no spring pushes across a gap. One value for all points adds no lag to
 * tilting, which would make a wall sway. */
SIMD_INLINE void update_preload(const Solver *solver, ContactGroup *group, int count) {
    Float8 sum = {}, point_count = {};
    FOR_EACH_POINT(i, count) {
        Int8 is_loaded = float8_less((Float8){}, group->points[i].impulse);
        sum += float8_mask(is_loaded, group->points[i].separation);
        point_count += float8_mask(is_loaded, float8_splat(1));
    }
    Float8 depth = -(sum * invert_or_zero(point_count, 0) + group->preload);
    Float8 increment =
        depth * PRELOAD_RATE +
        float8_max(depth - FAST_PRELOAD_DEPTH * (float)solver->world->slop, (Float8){}) * FAST_PRELOAD_RATE;
    group->preload = float8_max(
        float8_min(group->preload + increment, get_spring_compression(solver, group, count) * MAX_PRELOAD), (Float8){});
}

/* The last iteration's impulses are the best warm start, unless an impact has made the earlier ones much larger. */
SIMD_INLINE void finish_soft_rows(const Solver *solver, ContactGroup *group, int count) {
    float iteration_count = (float)solver->soft_step.iteration_count;
    Float8 last = {}, total = {};
    FOR_EACH_POINT(i, count) {
        last += group->points[i].impulse;
        total += group->points[i].total_impulse;
    }
    group->is_impact = float8_less(last * (2 * iteration_count), total);
    FOR_EACH_POINT(i, count)
    group->points[i].impulse =
        float8_select(group->is_impact, group->points[i].total_impulse, group->points[i].impulse * iteration_count);
    scale_friction_impulses(group, iteration_count);
    update_preload(solver, group, count);
}

static bool has_taken_impact(const Solver *solver, uint32_t body) {
    Twist change = solver->changes[body] + solver->bodies[body].forced_change;
    double speed = IMPACT_SPEED * solver->world->metre;
    return vec3_length_squared(twist_get_linear(&change)) > speed * speed;
}

/* Adds the manifolds that only transmitted an impact, such as those within a stack that lands. */
SIMD_INLINE Int8 find_impact_lanes(const Solver *solver, const ContactGroup *group, Float8 load) {
    Int8 is_impact = group->is_impact;
    Int8 has_grown = float8_less(group->warm_load * 2 + IMPACT_SPEED * (float)solver->world->metre, load);
    for (int lane = 0; lane < LANE_COUNT; lane++)
        if (has_grown[lane] &&
            (has_taken_impact(solver, group->bodies[0][lane]) || has_taken_impact(solver, group->bodies[1][lane])))
            is_impact[lane] = -1;
    return is_impact;
}

/* Stores the impulses in the manifolds. A lane that has diverged stores zeros. */
SIMD_INLINE void store_impulses(const Solver *solver, const ContactGroup *group, const ContactEdge *edges, int count) {
    Float8 impulses[POINTS_PER_MANIFOLD] = {}, load = {};
    FOR_EACH_POINT(i, count)
    load += group->points[i].impulse;
    Float8 magnitude = load + float8_abs(group->friction_impulse.x + group->friction_impulse.y +
                                         group->friction_impulse.z + group->twist_impulse);
    Int8 is_valid = float8_less(magnitude, float8_splat(NO_POINT));
    FOR_EACH_POINT(i, count)
    impulses[i] = float8_mask(is_valid, group->points[i].impulse);
    Int8 is_impact = find_impact_lanes(solver, group, load);
    Manifold discarded;
    Float4 *records[LANE_COUNT];
    FOR_EACH_LANE(lane) {
        Manifold *manifold =
            edges[lane].manifold ? world_get_manifold(solver->world, edges[lane].manifold) : &discarded;
        manifold->follows_impact = is_impact[lane] != 0;
        records[lane] = (Float4 *)&manifold->points;
    }
    Vec3x8 friction = mask_vector(is_valid, group->friction_impulse);
    float8_scatter(records, FIELD_INDEX(ManifoldPoints, impulses), impulses[0], impulses[1], impulses[2], impulses[3]);
    float8_scatter(records, FIELD_INDEX(ManifoldPoints, friction_impulse), friction.x, friction.y, friction.z,
                   float8_mask(is_valid, group->twist_impulse));
    Vec3x8 rolling = group->has_rolling ? mask_vector(is_valid, group->rolling_impulse) : (Vec3x8){};
    float8_scatter(records, FIELD_INDEX(ManifoldPoints, rolling_impulse), rolling.x, rolling.y, rolling.z,
                   float8_mask(is_valid, group->preload));
}

/* Turns the normal rows into those of position correction, from the separations that the new velocities will leave. */
SIMD_INLINE void prepare_push_rows(const Solver *solver, ContactGroup *group, int count) {
    GroupState state = load_state(solver->changes, group, group->has_body_a);
    WideTwist relative = get_relative_twist(group, true, &state);
    Float8 normal_speed = vec3x8_dot(group->normal, relative.linear), least_bias = {};
    float allowed_speed = ALLOWED_PENETRATION * (float)(solver->world->slop / solver->dt);
    FOR_EACH_POINT(i, count) {
        WidePoint *point = &group->points[i];
        Float8 gap_speed = normal_speed + vec3x8_dot(point->moment, relative.angular) + point->bias +
                           point->push_offset + allowed_speed;
        point->bias = float8_max(gap_speed, gap_speed * PENETRATION_REDUCTION);
        point->impulse = (Float8){};
        least_bias = float8_min(point->bias, least_bias);
    }
    request_passes(solver, group, int8_get_mask(float8_less(least_bias, float8_splat(-allowed_speed))));
}

SIMD_INLINE void store_group(const Solver *solver, ContactGroup *group, const ContactEdge *edges, int count) {
    if (is_soft_group(solver, group))
        finish_soft_rows(solver, group, count);
    else
        group->preload = float8_mask(~group->is_impact, get_spring_compression(solver, group, count));
    store_impulses(solver, group, edges, count);
    if (!is_soft_group(solver, group))
        prepare_push_rows(solver, group, count);
}

static void store_contacts(const Solver *solver, uint32_t begin, uint32_t end) {
    for (uint32_t index = begin; index < end; index++)
        DISPATCH_POINT_COUNT(&solver->groups[index], store_group, solver, &solver->groups[index],
                             &solver->edges[index * LANE_COUNT]);
}

#endif
