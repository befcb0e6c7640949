/* Lists the pairs between the nodes and elements of a soft body and the convex pieces of one collider. */
#include "collision/convex/primitives.h"
#include "collision/distance/separation.h"
#include "physics/soft_body/contact/contact_math.h"

/* The most primitives of a concave shape that one element is tested against. */
constexpr uint32_t MAX_PRIMITIVES = 512;

/* Edges and triangles are skipped on a round piece that can rise between their nodes by at most this many radii. */
constexpr double MAX_SAGITTA = 0.25;

constexpr uint32_t NO_PIECE = UINT32_MAX;

typedef struct PairSearch {
    const SoftSolver *solver;
    BodySolver *body;
    const SoftCollider *collider;
    const Object *object;
    const ProxyPose *pose; /* at the start of the small step */
    double margin;         /* the collider's travel, plus the radius of the nodes */
    Convex piece;
    uint32_t piece_index; /* in BodySolver.pieces, once it has a pair */
    Vec3 solid_side;      /* a pair counts only if its normal is on this side; zero for any */
} PairSearch;

double update_pair_plane(RigidPair *pair, Convex *piece, const Vec3 *positions) {
    Separation found;
    if (pair->node_count == 1 && piece->kind == CORE_POINT) {
        Vec3 offset = vec3_sub(positions[0], piece->center);
        pair->normal = vec3_normalize_or(offset, vec3(0, 1, 0));
        pair->level = vec3_dot(pair->normal, piece->center) + piece->radius;
        return vec3_dot(pair->normal, offset) - piece->radius;
    }
    Convex feature = make_feature(positions, pair->node_count, piece->planar);
    Vec3 axis = vec3_is_zero(pair->normal) ? get_center_axis(piece, &feature) : pair->normal;
    convex_compute_separation(piece, &feature, &(SeparationInput){axis, HUGE_VAL, 0, CONTACT_PRECISION, false}, &found);
    pair->normal = found.normal;
    pair->level = vec3_dot(found.normal, found.point);
    return found.distance;
}

/* Whether the bounds of a node of `pair` come within `margin` of its plane. */
static bool can_reach_plane(const PairSearch *search, const RigidPair *pair, const Vec3 *positions) {
    const BodySolver *body = search->body;
    Float4 normal =
        float4_from_vec3(search->collider->proxy ? mat3_apply(search->pose->matrix, pair->normal) : pair->normal);
    for (int i = 0; i < pair->node_count; i++) {
        FloatBox box = body->node_bounds[pair->nodes[i]];
        Float4 start = body->previous_offsets[pair->nodes[i]];
        Float4 approach = float4_min((box.lower - start) * normal, (box.upper - start) * normal);
        if (vec3_dot(pair->normal, positions[i]) - pair->level + (approach[0] + approach[1] + approach[2]) <
            search->margin)
            return true;
    }
    return false;
}

static bool has_node_on_object(const PairSearch *search, const RigidPair *pair) {
    for (int i = 0; i < pair->node_count; i++)
        if (soft_node_get_object(search->solver->world, &search->body->body->nodes.items[pair->nodes[i]]) ==
            search->object)
            return true;
    return false;
}

static int count_fixed_nodes(const PairSearch *search, const RigidPair *pair) {
    int count = 0;
    for (int i = 0; i < pair->node_count && search->solver->step > 0; i++)
        count += search->body->modes[pair->nodes[i]] == NODE_FIXED;
    return count;
}

/* A feature passes through a one-way shape that it has entered. One that starts inside an object that the body is
 * attached to, or that a fixed node holds inside an immovable object, stays there. */
static bool passes_through(const PairSearch *search, const RigidPair *pair, double depth) {
    const Slot *slot = search->collider->slot;
    if (!slot_is_solid_towards(slot, pair->normal) || vec3_dot(pair->normal, search->solid_side) < 0)
        return true;
    if (depth <= search->body->body->material.radius / 2)
        return false;
    return !vec3_is_zero(slot->properties.one_way) || search->collider->is_attached ||
           (search->object->type != OBJECT_DYNAMIC && count_fixed_nodes(search, pair) > 0);
}

static AllowedOverlap allow_overlap(const PairSearch *search, const RigidPair *pair, double depth) {
    const BodySolver *body = search->body;
    if (depth <= 0)
        return (AllowedOverlap){};
    /* A kinematic object that is moved by its position overlaps by that whole move, and must not overtake the body. */
    if (search->object->type == OBJECT_KINEMATIC)
        return (AllowedOverlap){(float)depth, (float)(depth / count_remaining_steps(search->solver))};
    if (search->object->type == OBJECT_DYNAMIC)
        depth = limit_allowed_depth(depth, get_recorded_overlap(body, pair->nodes, pair->node_count),
                                    body->body->material.radius);
    return make_allowed_overlap(search->solver, depth);
}

static void add_pair(PairSearch *search, const uint32_t *nodes, int node_count) {
    BodySolver *body = search->body;
    RigidPair pair = {.node_count = (uint8_t)node_count};
    Vec3 positions[3];
    for (int i = 0; i < node_count; i++) {
        pair.nodes[i] = nodes[i];
        positions[i] =
            collider_untransform_point(search->collider, search->pose, get_previous_node_position(body, nodes[i]));
    }
    if ((search->collider->is_attached && has_node_on_object(search, &pair)) ||
        (search->object->type != OBJECT_DYNAMIC && count_fixed_nodes(search, &pair) == node_count))
        return;
    double depth = get_pair_radius(body, &pair) - update_pair_plane(&pair, &search->piece, positions);
    if (!can_reach_plane(search, &pair, positions) || passes_through(search, &pair, depth))
        return;
    if (search->piece_index == NO_PIECE) {
        if (!body_push(body, pieces, search->piece))
            return;
        search->piece_index = body->pieces.count - 1;
    }
    pair.piece = search->piece_index;
    pair.overlap = allow_overlap(search, &pair, depth);
    (void)body_push(body, rigid_pairs, pair);
}

/* Whether `bounds` project into one face of a box, whichever way it moves within `margin`. */
static bool is_over_box_face(const PairSearch *search, FloatBox bounds) {
    const Convex *box = &search->piece;
    Vec3 center = collider_untransform_point(search->collider, search->pose,
                                             vec3_from_float4((bounds.lower + bounds.upper) * 0.5F));
    Vec3 distances = vec3_sub(box->half, vec3_abs(mat3_apply_transposed(box->axes, vec3_sub(center, box->origin))));
    double radius = vec3_length(vec3_from_float4(bounds.upper - bounds.lower)) / 2 + search->margin;
    return (distances.x > radius) + (distances.y > radius) + (distances.z > radius) >= 2 &&
           vec3_min_component(vec3_sub(distances, box->half)) < -radius;
}

/* Whether the piece can touch `element` anywhere but at its nodes. */
static bool can_touch_interior(const PairSearch *search, const SoftElement *element, FloatBox bounds) {
    const Convex *piece = &search->piece;
    if (element->node_count == 1 || piece->kind == CORE_PLANE)
        return false;
    if (piece->radius == 0)
        return piece->kind != CORE_BOX || !is_over_box_face(search, bounds);
    const BodySolver *body = search->body;
    Float4 positions[3];
    for (int i = 0; i < 3; i++)
        positions[i] = body->starts[element->nodes[i]] + body->offsets[element->nodes[i]];
    Float4 a = positions[1] - positions[0], b = positions[2] - positions[1], c = positions[0] - positions[2];
    Float4 sum = a * a + b * b + c * c;
    /* A sixteenth of the sum of the squared edges is the sagitta times the radius, for a right triangle or a segment.
     */
    double radius = body->body->material.radius;
    return sum[0] + sum[1] + sum[2] > 16 * MAX_SAGITTA * radius * (piece->radius + radius);
}

static void add_element_pairs(PairSearch *search, const SoftElement *element, FloatBox bounds) {
    for (int i = 0; i < element->node_count; i++)
        if (element->owned_nodes >> i & 1)
            add_pair(search, &element->nodes[i], 1);
    if (can_touch_interior(search, element, bounds))
        add_pair(search, element->nodes, element->node_count);
}

/* The collider's local frame, as a transform to the frame of BodySolver.origin. */
static Transform get_collider_transform(const PairSearch *search) {
    const ProxyPose *pose = search->pose;
    Vec3 center = search->collider->center;
    return transform(vec3_sub(vec3_add(center, pose->translation), mat3_apply(pose->matrix, center)), pose->rotation);
}

/* An element that moves further than get_max_sweep in this small step is cast along its path, nearest primitive first.
 */
static void begin_primitives(const PairSearch *search, const ConcaveView *concave, const SoftElement *element,
                             FloatBox bounds, PrimitiveIterator *iterator) {
    const BodySolver *body = search->body;
    Transform to_concave =
        transform_inverse(transform_mul(get_collider_transform(search), transform(vec3_zero(), concave->frame.q)));
    Vec3 translation = vec3_from_float4(body->offsets[element->nodes[0]] - body->previous_offsets[element->nodes[0]]);
    Aabb box = aabb_pad(aabb(vec3_from_float4(bounds.lower), vec3_from_float4(bounds.upper)), search->margin);
    if (vec3_length(translation) <= get_max_sweep(search->solver, body)) {
        primitive_query_begin(iterator, concave, aabb_transform(box, to_concave));
        return;
    }
    box = aabb_empty();
    for (int i = 0; i < element->node_count; i++) {
        box = aabb_include(box, get_previous_node_position(body, element->nodes[i]));
        box = aabb_include(box, vec3_sub(get_node_position(body, element->nodes[i]), translation));
    }
    primitive_cast_begin(iterator, concave, aabb_transform(aabb_pad(box, search->margin + body->skin), to_concave),
                         quat_rotate(to_concave.q, translation));
}

static void add_concave_pairs(PairSearch *search, const ConcaveView *concave, const SoftElement *element,
                              FloatBox bounds) {
    PrimitiveIterator iterator;
    Primitive primitive;
    Mat3 rotation = mat3_from_quat(concave->frame.q);
    begin_primitives(search, concave, element, bounds, &iterator);
    for (uint32_t count = 0; count < MAX_PRIMITIVES && primitive_iterator_next(&iterator, 1, &primitive); count++) {
        search->piece = convex_transform(&primitive.convex, rotation, vec3_zero());
        search->piece_index = NO_PIECE;
        if (!concave->surface) {
            primitive_orient_towards(&primitive, primitive.convex.center);
            search->solid_side =
                mat3_apply(rotation, primitive.reversed ? vec3_neg(primitive.normal) : primitive.normal);
        }
        add_element_pairs(search, element, bounds);
    }
}

static void refit_node_bounds(BodySolver *body) {
    for (uint32_t i = 0; i < body->mesh->node_count; i++)
        body->node_boxes[i] =
            (FloatBox){body->node_bounds[i].lower + body->starts[i], body->node_bounds[i].upper + body->starts[i]};
    refit_tree(body, body->node_boxes);
    body->has_tree = true;
}

/* Whether `bounds` can touch a convex piece, by the plane between it and their centre. */
static bool can_reach_piece(PairSearch *search, FloatBox bounds) {
    Vec3 center = collider_untransform_point(search->collider, search->pose,
                                             vec3_from_float4((bounds.lower + bounds.upper) * 0.5F));
    RigidPair pair = {.node_count = 1};
    double distance = update_pair_plane(&pair, &search->piece, &center);
    Vec3 normal = vec3_abs(mat3_apply(search->pose->matrix, pair.normal));
    return !(distance > vec3_dot(normal, vec3_from_float4(bounds.upper - bounds.lower)) / 2 + search->margin);
}

void add_rigid_pairs(const SoftSolver *solver, BodySolver *body, SoftCollider *collider, double margin) {
    PairSearch search = {.solver = solver,
                         .body = body,
                         .collider = collider,
                         .object = slot_get_object(collider->slot),
                         .pose = &solver->proxies[collider->proxy].previous_pose,
                         .margin = margin + body->body->material.radius,
                         .piece_index = NO_PIECE};
    Shape shape = slot_get_world_shape(collider->slot);
    shape.transform.p = vec3_sub(shape.transform.p, body->origin);
    bool is_concave = shape_is_surface(&shape) || shape_get_kind(&shape) == GEOMETRY_CHAIN_SEGMENT;
    ConcaveView concave;
    if (is_concave)
        concave_view_init(&concave, &shape, vec3_zero());
    else
        convex_init(&search.piece, &shape, shape.transform);
    Aabb bounds = shape_compute_loose_aabb(&shape);
    FloatBox query = float_box(
        aabb_pad(collider->proxy ? aabb_transform(bounds, get_collider_transform(&search)) : bounds, search.margin));
    if (!body->has_tree)
        refit_node_bounds(body);

    uint32_t stack[64] = {1}, count = 1;
    while (count) {
        uint32_t index = stack[--count];
        FloatBox box = body->tree[index];
        if (!float_boxes_overlap(box, query))
            continue;
        if (index >= body->leaf_start) {
            const SoftElement *element = &body->mesh->elements.items[index - body->leaf_start];
            if (is_concave)
                add_concave_pairs(&search, &concave, element, box);
            else
                add_element_pairs(&search, element, box);
        } else if (is_concave || index >= body->leaf_start / 4 || can_reach_piece(&search, box)) {
            stack[count++] = 2 * index + 1;
            stack[count++] = 2 * index;
        }
    }
}
