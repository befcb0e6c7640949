/* Allocates a BodySolver, and lays out its constraints in SIMD batches. */
#include "physics/soft_body/solver/body_solver.h"

#include <string.h>

#include "physics/soft_body/solver/rod_solver.h"

/* Zeroed memory. Sets `out_of_memory` where it returns nullptr. */
static void *allocate_items(BodySolver *body, size_t count, size_t item_size) {
    void *items = arena_allocate_items(&body->arena, count, item_size);
    body->out_of_memory |= !items;
    return items ? memset(items, 0, count * item_size) : nullptr;
}

#define ALLOCATE(body, field, count) ((body)->field = allocate_items(body, count, sizeof *(body)->field))

/* The constraints from `first` up to `end` of an array of structs that begin with `node_count` node indices. */
typedef struct ConstraintList {
    const void *items;
    size_t item_size;
    uint32_t first, end;
    int node_count;
} ConstraintList;

static const uint32_t *get_constraint_nodes(const ConstraintList *list, uint32_t index) {
    return (const void *)((const char *)list->items + index * list->item_size);
}

/* Greedy colouring. A constraint that finds no free colour gets SOFT_COLOR_COUNT. */
static void assign_colors(const ConstraintList *list, uint64_t *used_colors, uint8_t *colors, uint32_t *counts) {
    for (uint32_t i = list->first; i < list->end; i++) {
        const uint32_t *nodes = get_constraint_nodes(list, i);
        uint64_t used = 0;
        for (int k = 0; k < list->node_count; k++)
            used |= used_colors[nodes[k]];
        colors[i] = (uint8_t)(~used ? __builtin_ctzll(~used) : SOFT_COLOR_COUNT);
        counts[colors[i]]++;
        for (int k = 0; k < list->node_count; k++)
            used_colors[nodes[k]] |= ~used & (used + 1);
    }
}

static bool color_constraints(BodySolver *body, const ConstraintList *list, Coloring *coloring) {
    uint64_t *used_colors = calloc(body->mesh->node_count, sizeof *used_colors);
    uint8_t *colors = calloc((size_t)list->end + 1, 1);
    if (used_colors && colors) {
        uint32_t lanes[SOFT_COLOR_COUNT + 1] = {}; /* first the number of constraints, then the next free lane */
        assign_colors(list, used_colors, colors, lanes);
        for (int color = 0; color < SOFT_COLOR_COUNT && lanes[color]; color++) {
            uint32_t batch_count = (lanes[color] + LANE_COUNT - 1) / LANE_COUNT;
            lanes[color] = coloring->batch_count * LANE_COUNT;
            coloring->batch_count += batch_count;
            coloring->color_starts[++coloring->color_count] = coloring->batch_count;
        }
        uint32_t overflow_count = lanes[SOFT_COLOR_COUNT];
        lanes[SOFT_COLOR_COUNT] = coloring->batch_count * LANE_COUNT;
        coloring->batch_count += overflow_count;
        size_t lane_count = (size_t)coloring->batch_count * LANE_COUNT;
        coloring->constraints = allocate_items(body, lane_count, sizeof(uint32_t));
        for (size_t i = 0; i < lane_count && coloring->constraints; i++)
            coloring->constraints[i] = NO_CONSTRAINT;
        for (uint32_t i = list->first; i < list->end && coloring->constraints; i++) {
            coloring->constraints[lanes[colors[i]]] = i;
            lanes[colors[i]] += colors[i] == SOFT_COLOR_COUNT ? LANE_COUNT : 1;
        }
    }
    free(used_colors);
    free(colors);
    return coloring->constraints != nullptr;
}

/* Colours `list`, and returns its batches with their node indices set. nullptr when memory runs out. */
static void *create_batches(BodySolver *body, const ConstraintList *list, Coloring *coloring, size_t batch_size) {
    if (!color_constraints(body, list, coloring))
        return nullptr;
    char *batches = allocate_items(body, coloring->batch_count, batch_size);
    for (size_t i = 0; i < (size_t)coloring->batch_count * LANE_COUNT && batches; i++) {
        uint32_t (*nodes)[LANE_COUNT] = (void *)(batches + i / LANE_COUNT * batch_size);
        uint32_t index = coloring->constraints[i];
        for (int k = 0; k < 4 && k < (list->node_count + 1) / 2 * 2; k++)
            nodes[k][i % LANE_COUNT] = index != NO_CONSTRAINT && k < list->node_count
                                           ? get_constraint_nodes(list, index)[k]
                                           : body->mesh->node_count;
    }
    return batches;
}

static bool create_constraint_batches(BodySolver *body) {
    const SoftMesh *mesh = body->mesh;
    bool is_rod = mesh->kind == SOFT_ROD;
    ConstraintList links = {mesh->links.items, sizeof(SoftLink), is_rod ? mesh->node_count - 1 : 0, mesh->links.count,
                            2};
    ConstraintList bends = {mesh->bends.items, sizeof(SoftBend), 0, mesh->bends.count, is_rod ? 3 : 4};
    ConstraintList volumes = {mesh->tetrahedra.items, sizeof(SoftTetrahedron), 0, mesh->tetrahedra.count, 4};
    body->links = create_batches(body, &links, &body->link_coloring, sizeof(LinkBatch));
    body->bends = create_batches(body, &bends, &body->bend_coloring, sizeof(BendBatch));
    body->volumes = create_batches(body, &volumes, &body->volume_coloring, sizeof(VolumeBatch));
    for (uint32_t i = 0; i < mesh->bends.count; i++)
        body->has_curved_bends |= mesh->bends.items[i].angle > 0;
    return body->links && body->bends && body->volumes;
}

static void allocate_node_arrays(BodySolver *body) {
    const SoftMesh *mesh = body->mesh;
    size_t count = mesh->node_count, padded_count = (count / LANE_COUNT + 1) * LANE_COUNT;
    ALLOCATE(body, starts, padded_count);
    ALLOCATE(body, offsets, padded_count);
    ALLOCATE(body, previous_offsets, padded_count);
    ALLOCATE(body, accelerations, padded_count);
    ALLOCATE(body, node_bounds, count);
    ALLOCATE(body, node_boxes, count);
    ALLOCATE(body, start_positions, count);
    ALLOCATE(body, inverse_masses, count);
    ALLOCATE(body, modes, count);
    ALLOCATE(body, cached_modes, count);
    ALLOCATE(body, allowed_overlaps, count);
    ALLOCATE(body, vectors, count);
    ALLOCATE(body, residuals, count);
    ALLOCATE(body, queue, count);
    ALLOCATE(body, predicted_offsets, count);
    ALLOCATE(body, predicted_steps, count);
    if (mesh->kind == SOFT_ROD)
        ALLOCATE(body, rod_rows, count);
    if (mesh->kind == SOFT_SHELL) {
        ALLOCATE(body, tethers, count);
        ALLOCATE(body, tether_batches, padded_count / LANE_COUNT);
    }
    if (mesh->bends.count) {
        ALLOCATE(body, bending.order, count);
        ALLOCATE(body, bending.ranks, count);
        ALLOCATE(body, bending.first_columns, count);
        ALLOCATE(body, bending.row_starts, count + 1);
    }
    body->leaf_start = 1;
    while (body->leaf_start < mesh->elements.count)
        body->leaf_start *= 2;
    ALLOCATE(body, tree, 2 * (size_t)body->leaf_start);
}

BodySolver *body_solver_create(const SoftMesh *mesh) {
    BodySolver *body = calloc(1, sizeof *body);
    if (!body)
        return nullptr;
    body->mesh = mesh;
    allocate_node_arrays(body);
    if (!body->out_of_memory && create_constraint_batches(body))
        return body;
    body_solver_destroy(body);
    return nullptr;
}

void body_solver_destroy(BodySolver *body) {
    if (!body)
        return;
    arena_free(&body->arena);
    array_free(&body->bending.values);
    array_free(&body->anchors);
    array_free(&body->candidates);
    array_free(&body->colliders);
    array_free(&body->pieces);
    array_free(&body->rigid_pairs);
    array_free(&body->points);
    array_free(&body->neighbours);
    array_free(&body->soft_pairs);
    free(body);
}
