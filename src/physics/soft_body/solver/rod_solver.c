/* Newton's method on the implicit Euler step of a chain of links. The Hessian is block tridiagonal. It includes the
 * geometric stiffness of the tension, without which a heavily loaded rope is unstable, and the mass of each attached
 * body at its node. */
#include "physics/soft_body/solver/rod_solver.h"

constexpr int MAX_NEWTON_ITERATIONS = 8;

/* Another iteration runs if a link has rotated by more than this angle. */
constexpr double MAX_LINEAR_ANGLE = 0.02;

/* The whole rod is at most this stiff, in multiples of its mass and its loads over the square of the small step. */
constexpr double MAX_RELATIVE_STIFFNESS = 4;

/* In multiples of the mean node mass. They keep the Hessian within the precision of doubles. */
constexpr double MAX_LOAD_MASS = 1e9;
constexpr double MAX_LINK_STIFFNESS = 1e12;

static inline Cholesky3 factorize(Symmetric3 m) {
    double x = 1 / m.xx, yx = m.xy * x, zx = m.xz * x;
    double y = 1 / (m.yy - yx * m.xy), yz = m.yz - zx * m.xy, zy = yz * y;
    return (Cholesky3){yx, zx, zy, {x, y, 1 / (m.zz - zx * m.xz - zy * yz)}};
}

static inline Vec3 substitute_forward(const Cholesky3 *factor, Vec3 v) {
    double y = v.y - factor->yx * v.x;
    return vec3(v.x, y, v.z - factor->zx * v.x - factor->zy * y);
}

static inline Vec3 apply_inverse(const Cholesky3 *factor, Vec3 v) {
    v = vec3_mul(substitute_forward(factor, v), factor->inverse_pivots);
    double y = v.y - factor->zy * v.z;
    return vec3(v.x - factor->zx * v.z - factor->yx * y, y, v.z);
}

static inline Symmetric3 add_symmetric(Symmetric3 a, Symmetric3 b) {
    return (Symmetric3){a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.xy + b.xy, a.xz + b.xz, a.yz + b.yz};
}

static inline Vec3 apply_symmetric(const Symmetric3 *m, Vec3 v) {
    return vec3(m->xx * v.x + m->xy * v.y + m->xz * v.z, m->xy * v.x + m->yy * v.y + m->yz * v.z,
                m->xz * v.x + m->yz * v.y + m->zz * v.z);
}

static inline Symmetric3 get_link_hessian(const RodRow *row) {
    Vec3 t = row->tangent, scaled = vec3_scale(t, row->stiffness - row->geometric_stiffness);
    double g = row->geometric_stiffness;
    return (Symmetric3){g + scaled.x * t.x, g + scaled.y * t.y, g + scaled.z * t.z,
                        scaled.x * t.y,     scaled.x * t.z,     scaled.y * t.z};
}

static inline Vec3 apply_link_hessian(const RodRow *row, Vec3 v) {
    double along = (row->stiffness - row->geometric_stiffness) * vec3_dot(row->tangent, v);
    return vec3_add_scaled(vec3_scale(v, row->geometric_stiffness), row->tangent, along);
}

/* h - h * inverse(factor) * h: what the rod up to a link adds to the diagonal block of the next node. */
static inline Symmetric3 compute_schur_complement(const Cholesky3 *factor, Symmetric3 h) {
    Vec3 x = substitute_forward(factor, vec3(h.xx, h.xy, h.xz)), y = substitute_forward(factor, vec3(h.xy, h.yy, h.yz));
    Vec3 z = substitute_forward(factor, vec3(h.xz, h.yz, h.zz));
    Vec3 scaled_x = vec3_mul(x, factor->inverse_pivots), scaled_y = vec3_mul(y, factor->inverse_pivots);
    return (Symmetric3){h.xx - vec3_dot(scaled_x, x),
                        h.yy - vec3_dot(scaled_y, y),
                        h.zz - vec3_dot(vec3_mul(z, factor->inverse_pivots), z),
                        h.xy - vec3_dot(scaled_x, y),
                        h.xz - vec3_dot(scaled_x, z),
                        h.yz - vec3_dot(scaled_y, z)};
}

/* The mass matrix of the object of `anchor` at that point. The anchors of one object divide its mass among them, since
 * each is solved without the others (mass splitting). `separation` receives the vector from the node to the anchor. */
static Symmetric3 get_anchor_mass(const SoftSolver *solver, const BodySolver *body, const Anchor *anchor,
                                  Vec3 *separation) {
    const RigidProxy *proxy = &solver->proxies[anchor->proxy];
    Vec3 lever, target = get_anchor_target(solver, anchor, &lever);
    *separation = vec3_sub(target, vec3_add(body->vectors[anchor->node], body->rod_rows[anchor->node].correction));
    Mat3 k = mat3_scale(proxy_compute_inverse_mass_matrix(proxy, lever), proxy->anchor_count);
    double minimum =
        body->mesh->node_count / (MAX_LOAD_MASS * body->body->material.mass) + 1e-12 * (k.x.x + k.y.y + k.z.z);
    Cholesky3 factor = factorize((Symmetric3){k.x.x + minimum, k.y.y + minimum, k.z.z + minimum, k.x.y, k.x.z, k.y.z});
    Vec3 x = apply_inverse(&factor, vec3(1, 0, 0)), y = apply_inverse(&factor, vec3(0, 1, 0));
    return (Symmetric3){x.x, y.y, apply_inverse(&factor, vec3(0, 0, 1)).z, x.y, x.z, y.z};
}

static void begin_rows(const SoftSolver *solver, const BodySolver *body) {
    const SoftMesh *mesh = body->mesh;
    double mass = body->body->material.mass, total_mass = mass;
    for (const Anchor *anchor = body->anchors.items; anchor < body->anchors.items + body->anchors.count; anchor++)
        total_mass += body->modes[anchor->node] == NODE_COUPLED ? anchor->object->mass.total : 0;
    double max_stiffness = min_double(MAX_RELATIVE_STIFFNESS * total_mass * mesh->node_count,
                                      MAX_LINK_STIFFNESS * mass / mesh->node_count);
    double impulse_scale = mass * solver->step_time * solver->step_time;
    for (uint32_t i = 0; i < mesh->node_count; i++) {
        RodRow *row = &body->rod_rows[i];
        body->vectors[i] = get_node_position(body, i);
        row->correction = vec3_zero();
        if (solver->step == 1) {
            row->stiffness = i + 1 < mesh->node_count
                                 ? min_double(get_link_stiffness(body, &mesh->links.items[i]), max_stiffness)
                                 : 0;
            row->tension = body->body->nodes.items[i].tension * impulse_scale;
        }
    }
}

/* Evaluates the links at the current corrections, and sets the residuals of links and inertia. */
static void linearize_links(const BodySolver *body) {
    const SoftMesh *mesh = body->mesh;
    RodRow *rows = body->rod_rows;
    double mass = body->body->material.mass;
    Vec3 previous_impulse = vec3_zero();
    for (uint32_t i = 0; i < mesh->node_count; i++) {
        RodRow *row = &rows[i];
        Vec3 impulse = vec3_zero();
        if (i + 1 < mesh->node_count) {
            Vec3 edge = vec3_add(vec3_sub(body->vectors[i + 1], body->vectors[i]),
                                 vec3_sub(row[1].correction, row->correction));
            double length = vec3_length(edge), rest_length = mesh->links.items[i].length;
            row->inverse_length = 1 / (length + 1e-30);
            row->tangent = vec3_scale(edge, row->inverse_length);
            row->geometric_stiffness =
                rest_length > 0 ? min_double(fabs(row->tension) * row->inverse_length, row->stiffness) : row->stiffness;
            row->tension = row->stiffness * (length - rest_length);
            impulse = vec3_scale(row->tangent, row->tension);
        }
        row->residual =
            vec3_add_scaled(vec3_sub(impulse, previous_impulse), row->correction, -mass * mesh->mass_fractions[i]);
        previous_impulse = impulse;
    }
}

static void eliminate_forward(const SoftSolver *solver, const BodySolver *body) {
    const SoftMesh *mesh = body->mesh;
    const Anchor *anchor = body->anchors.items;
    Symmetric3 block = {};
    Vec3 carried = vec3_zero();
    for (uint32_t i = 0; i < mesh->node_count; i++) {
        RodRow *row = &body->rod_rows[i];
        double mass = body->body->material.mass * mesh->mass_fractions[i];
        Symmetric3 hessian = get_link_hessian(row);
        block = add_symmetric(block, (Symmetric3){hessian.xx + mass, hessian.yy + mass, hessian.zz + mass, hessian.xy,
                                                  hessian.xz, hessian.yz});
        row->residual = vec3_add(row->residual, carried);
        if (body->modes[i] == NODE_COUPLED) {
            while (anchor->node != i)
                anchor++;
            Vec3 separation;
            Symmetric3 anchor_mass = get_anchor_mass(solver, body, anchor, &separation);
            block = add_symmetric(block, anchor_mass);
            row->residual = vec3_add(row->residual, apply_symmetric(&anchor_mass, separation));
        }
        row->factor = body->modes[i] == NODE_FIXED ? (Cholesky3){} : factorize(block);
        block = compute_schur_complement(&row->factor, hessian);
        carried = apply_link_hessian(row, apply_inverse(&row->factor, row->residual));
    }
}

/* Updates the corrections and tensions. Returns whether the linearization was accurate. */
static bool substitute_backward(const BodySolver *body) {
    Vec3 next_change = vec3_zero();
    double max_squared_angle = 0;
    for (uint32_t i = body->mesh->node_count; i-- > 0;) {
        RodRow *row = &body->rod_rows[i];
        Vec3 change = apply_inverse(&row->factor, vec3_add(row->residual, apply_link_hessian(row, next_change)));
        Vec3 edge_change = vec3_sub(next_change, change);
        double stretch = vec3_dot(edge_change, row->tangent);
        row->correction = vec3_add(row->correction, change);
        row->tension += row->stiffness * stretch;
        if (row->geometric_stiffness < row->stiffness)
            max_squared_angle = max_double(max_squared_angle, (vec3_length_squared(edge_change) - stretch * stretch) *
                                                                  row->inverse_length * row->inverse_length);
        next_change = change;
    }
    return max_squared_angle <= MAX_LINEAR_ANGLE * MAX_LINEAR_ANGLE;
}

void solve_rod(const SoftSolver *solver, BodySolver *body) {
    begin_rows(solver, body);
    for (int iteration = 0; iteration < MAX_NEWTON_ITERATIONS; iteration++) {
        linearize_links(body);
        eliminate_forward(solver, body);
        if (substitute_backward(body))
            break;
    }
    for (Anchor *anchor = body->anchors.items; anchor < body->anchors.items + body->anchors.count; anchor++) {
        if (body->modes[anchor->node] != NODE_COUPLED)
            continue;
        Vec3 separation;
        Symmetric3 mass = get_anchor_mass(solver, body, anchor, &separation);
        anchor->impulse = vec3_neg(apply_symmetric(&mass, separation));
    }
    double force_scale = 1 / (body->body->material.mass * solver->step_time * solver->step_time);
    for (uint32_t i = 0; i < body->mesh->node_count; i++) {
        RodRow *row = &body->rod_rows[i];
        move_node(body, i, row->correction);
        row->tension = fabs(row->tension) * force_scale < MAX_STORED_LOAD ? row->tension : 0;
        if (solver->step == solver->step_count)
            body->body->nodes.items[i].tension = (float)(row->tension * force_scale);
    }
}
