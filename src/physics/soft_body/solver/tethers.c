/* Long-range attachments (Kim et al. 2012) for shells of stiffness 1: no node can be further from a fixed node than the
 * length of a path of links between them, however heavy its load. */
#include "physics/soft_body/solver/soft_solver.h"

/* Returns the number of roots. */
static uint32_t queue_roots(BodySolver *body) {
    uint32_t count = 0, node_count = body->mesh->node_count;
    for (uint32_t node = 0; node < node_count; node++) {
        body->tethers[node] = (Tether){node, HUGE_VAL};
        if (body->modes[node] == NODE_FIXED)
            body->queue[count++] = node;
    }
    body->has_fixed_roots = count > 0;
    for (uint32_t node = 0; node < node_count && count == 0; node++)
        if (body->modes[node] == NODE_COUPLED)
            body->queue[count++] = node;
    for (uint32_t i = 0; i < count; i++)
        body->tethers[body->queue[i]].length = 0;
    return count;
}

/* Breadth-first search. A path that is not the shortest only makes its tether longer. */
static void find_paths(BodySolver *body) {
    const SoftMesh *mesh = body->mesh;
    for (uint32_t next = 0, count = queue_roots(body); next < count; next++) {
        uint32_t node = body->queue[next];
        Tether tether = body->tethers[node];
        for (uint32_t i = mesh->link_starts[node]; i < mesh->link_starts[node + 1]; i++) {
            const SoftLink *link = &mesh->links.items[mesh->node_links[i]];
            uint32_t neighbour = link_get_other_node(link, node);
            Tether *other = &body->tethers[neighbour];
            if (other->length == HUGE_VAL)
                body->queue[count++] = neighbour;
            if (tether.length + link->length < other->length)
                *other = (Tether){tether.root, tether.length + link->length};
        }
    }
}

void compute_tethers(BodySolver *body) {
    body->has_tethers = body->tethers && body->body->material.stiffness == 1;
    if (!body->has_tethers)
        return;
    find_paths(body);
    for (uint32_t node = 0; node < body->mesh->node_count; node++) {
        TetherBatch *batch = &body->tether_batches[node / LANE_COUNT];
        if (node % LANE_COUNT == 0)
            *batch = (TetherBatch){.length = float8_splat(HUGE_VALF)};
        if (body->modes[node] == NODE_FIXED)
            continue;
        batch->roots[node % LANE_COUNT] = body->tethers[node].root;
        batch->length[node % LANE_COUNT] = (float)body->tethers[node].length;
    }
}
