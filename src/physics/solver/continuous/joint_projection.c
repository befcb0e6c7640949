/* Nonlinear Gauss-Seidel on the poses at the end of the substep. It leaves the velocities to the next solve. */
#include "physics/solver/continuous/joint_projection.h"

#include <string.h>

#include "physics/joint/joint_pose.h"
#include "physics/state/planar.h"

/* The separation of pivots, as a fraction of the smaller body's radius, that starts a projection, and that ends it. */
constexpr double START_FRACTION = 0.2;
constexpr double END_FRACTION = 0.04;

constexpr int MAX_ITERATION_COUNT = 48;

/* A blocked body moves as if its mass were this many times as large. */
constexpr double BLOCKED_MASS_FACTOR = 1e3;

/* One correction is linear, which holds up to about this angle. */
constexpr double MAX_CORRECTION_ANGLE = 0.5;

typedef struct ProjectedBody {
    Pose pose;
    double weight; /* the factor of its inverse mass */
    bool is_moved;
} ProjectedBody;

typedef struct Projection {
    World *world;
    const bool *is_blocked;
    ProjectedBody **bodies; /* by body index; nullptr for one that takes no part */
} Projection;

/* One end of a joint. */
typedef struct JointEnd {
    const Object *object;
    ProjectedBody *body; /* nullptr if the projection does not move it */
    Transform frame;
    Vec3 lever;
} JointEnd;

static bool is_projected(const Constraint *constraint) {
    return constraint_is_active(constraint) && !constraint->settings.angular_only;
}

static JointEnd get_joint_end(const Projection *projection, const Constraint *constraint, int end) {
    const Object *object = constraint_get_object(constraint, end);
    if (!object)
        return (JointEnd){.frame = constraint->frames[end]};
    ProjectedBody *body = projection->bodies ? projection->bodies[object_get_body_index(object)] : nullptr;
    Pose pose = body ? body->pose : object_get_pose_at(object, 1);
    Transform frame = transform_mul(pose.transform, constraint->frames[end]);
    return (JointEnd){object, body, frame, vec3_sub(frame.p, pose.center)};
}

/* The offset of the pivot of the solver's B from where the joint allows it. */
static Vec3 compute_pivot_error(const Constraint *constraint, Transform frame_a, Transform frame_b) {
    if (!joint_has_linear_axes(constraint->type))
        return vec3_sub(frame_b.p, frame_a.p);
    Vec3 offset = untransform_point(frame_a, frame_b.p);
    double errors[3];
    for (int i = 0; i < 3; i++) {
        const AxisSettings *axis = &constraint->settings.axes[LINEAR_X + i];
        double position = vec3_component(offset, i);
        errors[i] = axis_is_limited(axis) ? position - clamp(position, axis->lower, axis->upper) : 0;
    }
    return quat_rotate(frame_a.q, vec3(errors[0], errors[1], errors[2]));
}

/* Sets `ends`, in the solver's order, and returns how much the pivot error has grown in this substep. The result is
 * zero if the error is within `fraction` of the smaller radius. */
static Vec3 measure_joint(const Projection *projection, const Constraint *constraint, JointEnd ends[2],
                          double fraction) {
    double radius = HUGE_VAL;
    for (int side = 0; side < 2; side++) {
        ends[side] = get_joint_end(projection, constraint, side ^ constraint->swapped);
        if (ends[side].object && ends[side].object->type == OBJECT_DYNAMIC)
            radius = min_double(radius, ends[side].object->bounding_radius);
    }
    Vec3 error = project_linear(projection->world, compute_pivot_error(constraint, ends[0].frame, ends[1].frame));
    double length = vec3_length(error), tolerance = max_double(END_FRACTION * radius, projection->world->slop);
    if (length <= max_double(fraction * radius, tolerance))
        return vec3_zero();
    double initial_length =
        vec3_length(compute_pivot_error(constraint, constraint_get_world_frame(constraint, constraint->swapped),
                                        constraint_get_world_frame(constraint, !constraint->swapped)));
    return length > initial_length + tolerance ? vec3_scale(error, 1 - initial_length / length) : vec3_zero();
}

static bool has_open_joint(const Projection *projection, const Object *object) {
    const World *world = projection->world;
    for (uint32_t edge = object->first_joint_edge; edge; edge = get_next_joint_edge(world, edge)) {
        const Constraint *constraint = world_get_constraint(world, edge / 2);
        JointEnd ends[2];
        if (is_projected(constraint) && !vec3_is_zero(measure_joint(projection, constraint, ends, START_FRACTION)))
            return true;
    }
    return false;
}

/* Solves `matrix` x = `vector` for a symmetric matrix, which is regularized because locked axes make it singular. */
static Vec3 solve_regularized(Mat3 matrix, Vec3 vector) {
    double trace = matrix.x.x + matrix.y.y + matrix.z.z;
    if (!(trace > 0))
        return vec3_zero();
    Mat3 m = mat3_add(mat3_scale(matrix, 1 / trace), mat3_diagonal(vec3_splat(1e-6)));
    Mat3 adjugate = mat3(vec3_cross(m.y, m.z), vec3_cross(m.z, m.x), vec3_cross(m.x, m.y));
    return vec3_scale(mat3_apply(adjugate, vector), 1 / (trace * vec3_dot(m.x, adjugate.x)));
}

/* Returns whether the joint needed a correction. */
static bool project_joint(const Projection *projection, const Constraint *constraint) {
    JointEnd ends[2];
    Vec3 error = measure_joint(projection, constraint, ends, END_FRACTION);
    if (vec3_is_zero(error))
        return false;
    /* Linear axes rotate with A, so its lever reaches to B's pivot. */
    if (joint_has_linear_axes(constraint->type))
        ends[0].lever = vec3_add(ends[0].lever, vec3_sub(ends[1].frame.p, ends[0].frame.p));
    Mat3 inverse_mass = {}, inverse_inertias[2] = {};
    Vec3 inverse_masses[2] = {};
    for (int side = 0; side < 2; side++) {
        const ProjectedBody *body = ends[side].body;
        if (!body)
            continue;
        Vec3 r = ends[side].lever;
        inverse_masses[side] = vec3_scale(object_get_inverse_masses(ends[side].object), body->weight);
        inverse_inertias[side] =
            mat3_scale(object_get_inverse_inertia_at(ends[side].object, body->pose.transform.q), body->weight);
        Mat3 cross = mat3(vec3(0, r.z, -r.y), vec3(-r.z, 0, r.x), vec3(r.y, -r.x, 0));
        inverse_mass = mat3_add(mat3_add(inverse_mass, mat3_diagonal(inverse_masses[side])),
                                mat3_rotate_tensor(inverse_inertias[side], cross));
    }
    Vec3 impulse = solve_regularized(inverse_mass, error), rotations[2];
    for (int side = 0; side < 2; side++)
        rotations[side] = mat3_apply(inverse_inertias[side], vec3_cross(ends[side].lever, impulse));
    double angle = max_double(vec3_length(rotations[0]), vec3_length(rotations[1]));
    double fraction = angle > MAX_CORRECTION_ANGLE ? MAX_CORRECTION_ANGLE / angle : 1;
    for (int side = 0; side < 2; side++) {
        ProjectedBody *body = ends[side].body;
        double factor = side ? -fraction : fraction;
        if (!body)
            continue;
        body->pose =
            advance_pose(ends[side].object, body->pose,
                         project_linear(projection->world, vec3_scale(vec3_mul(inverse_masses[side], impulse), factor)),
                         project_angular(projection->world, vec3_scale(rotations[side], factor)));
        body->is_moved = true;
    }
    return true;
}

/* Appends to the workspace's `indices`. */
static void add_body(const Projection *projection, const Object *object) {
    World *world = projection->world;
    uint32_t index = object_get_body_index(object);
    if (!index || object->type != OBJECT_DYNAMIC || projection->bodies[index])
        return;
    ProjectedBody *body = arena_allocate(&world->workspace->arena, ProjectedBody, 1);
    world->out_of_memory |= !body;
    if (!body || !workspace_push(world, indices, index))
        return;
    *body = (ProjectedBody){object_get_pose_at(object, 1), projection->is_blocked[index] ? 1 / BLOCKED_MASS_FACTOR : 1,
                            false};
    projection->bodies[index] = body;
}

/* Extends `indices` to all bodies that are jointed to them, and lists their joints in `items`, oldest first. */
static void collect_joints(const Projection *projection) {
    World *world = projection->world;
    Workspace *workspace = world->workspace;
    workspace->items.count = 0;
    for (uint32_t i = 0; i < workspace->indices.count; i++) {
        const Object *object = world_get_body(world, workspace->indices.items[i]);
        for (uint32_t edge = object->first_joint_edge; edge; edge = get_next_joint_edge(world, edge)) {
            const Constraint *constraint = world_get_constraint(world, edge / 2);
            if (!is_projected(constraint))
                continue;
            const Object *other = follow_joint_edge(world, edge);
            add_body(projection, other);
            if (edge % 2 == 0 || !projection->bodies[object_get_body_index(other)])
                (void)workspace_push(world, items, ((SortItem){constraint->entity.serial, 0, {edge / 2, 0}}));
        }
    }
    sort_items(workspace->items.items, workspace->items.count);
}

/* Keeps only the bodies that have moved in `indices`. */
static void store_motions(const Projection *projection) {
    Workspace *workspace = projection->world->workspace;
    uint32_t count = workspace->indices.count;
    workspace->indices.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = workspace->indices.items[i];
        const ProjectedBody *body = projection->bodies[index];
        if (!body->is_moved)
            continue;
        const Object *object = world_get_body(projection->world, index);
        motion_replace(&workspace->motions[index], object, body->pose);
        array_append(&workspace->indices, index);
    }
}

void project_joints(World *world, const uint32_t *seeds, uint32_t seed_count, const bool *is_blocked) {
    Workspace *workspace = world->workspace;
    Projection projection = {world, is_blocked, nullptr};
    workspace->indices.count = 0;
    for (uint32_t i = 0; i < seed_count; i++) {
        const Object *object = world_get_body(world, seeds[i]);
        if (!has_open_joint(&projection, object))
            continue;
        if (!projection.bodies) {
            projection.bodies = arena_allocate(&workspace->arena, ProjectedBody *, workspace->body_count);
            if (!projection.bodies) {
                world->out_of_memory = true;
                return;
            }
            memset((void *)projection.bodies, 0, workspace->body_count * sizeof *projection.bodies);
        }
        add_body(&projection, object);
    }
    if (!workspace->indices.count)
        return;
    collect_joints(&projection);
    uint32_t count = workspace->items.count;
    bool has_error = true;
    for (int iteration = 0; iteration < MAX_ITERATION_COUNT && has_error; iteration++) {
        has_error = false;
        for (uint32_t i = 0; i < count; i++) {
            const SortItem *item = &workspace->items.items[iteration % 2 ? count - 1 - i : i];
            has_error |= project_joint(&projection, world_get_constraint(world, item->values[0]));
        }
    }
    store_motions(&projection);
}
