#include "physics/solver/block_cholesky.h"

#include <math.h>
#include <string.h>

/* The limits of block_matrix_analyze: the degree of a node when it is eliminated, and the number of block products. */
constexpr uint32_t MAX_DEGREE = 16;
constexpr uint32_t MAX_PRODUCTS_PER_NODE = 12;
constexpr uint32_t MAX_EXTRA_PRODUCTS = 500;

constexpr uint32_t NOT_ELIMINATED = UINT32_MAX;

typedef struct Adjacency {
    uint32_t node, block;
    uint32_t next; /* 0 at the end */
} Adjacency;

typedef struct GraphNode {
    uint32_t first;          /* into Graph.adjacencies; the list keeps eliminated nodes */
    uint32_t length, degree; /* of that list, and of its nodes that remain */
    bool is_queued;
} GraphNode;

typedef struct Graph {
    BlockMatrix *matrix;
    GraphNode *nodes;
    Adjacency *adjacencies;
    uint32_t *queue;
    uint32_t adjacency_count, queue_count, eliminated_count, entry_count, product_count, max_product_count;
} Graph;

static void add_adjacency(Graph *graph, uint32_t from, uint32_t to, uint32_t block) {
    GraphNode *node = &graph->nodes[from];
    graph->adjacencies[++graph->adjacency_count] = (Adjacency){to, block, node->first};
    node->first = graph->adjacency_count;
    node->length++;
    node->degree++;
}

static uint32_t find_or_add_block(Graph *graph, uint32_t a, uint32_t b) {
    bool is_a_shorter = graph->nodes[a].length <= graph->nodes[b].length;
    for (uint32_t i = graph->nodes[is_a_shorter ? a : b].first; i; i = graph->adjacencies[i].next)
        if (graph->adjacencies[i].node == (is_a_shorter ? b : a))
            return graph->adjacencies[i].block;
    add_adjacency(graph, a, b, graph->matrix->block_count);
    add_adjacency(graph, b, a, graph->matrix->block_count);
    return graph->matrix->block_count++;
}

static void enqueue_node(Graph *graph, uint32_t index, uint32_t max_degree) {
    GraphNode *node = &graph->nodes[index];
    if (node->is_queued || node->degree > max_degree || graph->matrix->ranks[index] != NOT_ELIMINATED)
        return;
    node->is_queued = true;
    graph->queue[graph->queue_count++] = index;
}

static bool eliminate_node(Graph *graph, uint32_t index, uint32_t max_degree) {
    BlockMatrix *matrix = graph->matrix;
    uint32_t degree = graph->nodes[index].degree, first = graph->entry_count;
    if (degree && graph->product_count + degree * (degree - 1) / 2 > graph->max_product_count)
        return false;
    matrix->ranks[index] = graph->eliminated_count;
    matrix->order[graph->eliminated_count++] = index;
    for (uint32_t i = graph->nodes[index].first; i; i = graph->adjacencies[i].next) {
        Adjacency adjacency = graph->adjacencies[i];
        if (matrix->ranks[adjacency.node] != NOT_ELIMINATED)
            continue;
        for (uint32_t k = first; k < graph->entry_count; k++)
            matrix->fill_blocks[graph->product_count++] =
                find_or_add_block(graph, matrix->entries[k].node, adjacency.node);
        matrix->entries[graph->entry_count++] = (BlockEntry){adjacency.node, adjacency.block};
        graph->nodes[adjacency.node].degree--;
    }
    matrix->column_starts[graph->eliminated_count] = graph->entry_count;
    for (uint32_t k = first; k < graph->entry_count; k++)
        enqueue_node(graph, matrix->entries[k].node, max_degree);
    return true;
}

static bool order_nodes(Graph *graph) {
    uint32_t node_count = graph->matrix->node_count;
    for (uint32_t max_degree = 1; max_degree <= MAX_DEGREE && graph->eliminated_count < node_count; max_degree++) {
        for (uint32_t index = 0; index < node_count; index++)
            enqueue_node(graph, index, max_degree);
        while (graph->queue_count) {
            uint32_t index = graph->queue[--graph->queue_count];
            graph->nodes[index].is_queued = false;
            if (graph->nodes[index].degree <= max_degree && !eliminate_node(graph, index, max_degree))
                return false;
        }
    }
    return graph->eliminated_count == node_count;
}

AnalysisResult block_matrix_analyze(BlockMatrix *matrix, Arena *arena, uint32_t node_count, BlockEdge *edges,
                                    uint32_t edge_count) {
    uint32_t max_product_count = MAX_PRODUCTS_PER_NODE * node_count + MAX_EXTRA_PRODUCTS;
    size_t max_entry_count = (size_t)edge_count + max_product_count;
    *matrix = (BlockMatrix){.node_count = node_count,
                            .block_count = node_count,
                            .order = arena_allocate(arena, uint32_t, node_count),
                            .ranks = arena_allocate(arena, uint32_t, node_count),
                            .column_starts = arena_allocate(arena, uint32_t, node_count + 1),
                            .entries = arena_allocate(arena, BlockEntry, max_entry_count),
                            .fill_blocks = arena_allocate(arena, uint32_t, max_product_count)};
    Graph graph = {.matrix = matrix,
                   .nodes = arena_allocate(arena, GraphNode, node_count),
                   .adjacencies = arena_allocate(arena, Adjacency, 2 * max_entry_count + 1),
                   .queue = arena_allocate(arena, uint32_t, node_count),
                   .max_product_count = max_product_count};
    if (!matrix->order || !matrix->ranks || !matrix->column_starts || !matrix->entries || !matrix->fill_blocks ||
        !graph.nodes || !graph.adjacencies || !graph.queue)
        return ANALYSIS_OUT_OF_MEMORY;
    for (uint32_t i = 0; i < node_count; i++) {
        graph.nodes[i] = (GraphNode){};
        matrix->ranks[i] = NOT_ELIMINATED;
    }
    matrix->column_starts[0] = 0;
    for (uint32_t i = 0; i < edge_count; i++)
        edges[i].block = find_or_add_block(&graph, edges[i].nodes[0], edges[i].nodes[1]);
    if (!order_nodes(&graph))
        return ANALYSIS_TOO_DENSE;
    matrix->blocks = arena_allocate(arena, Block, matrix->block_count);
    return matrix->blocks ? ANALYSIS_DONE : ANALYSIS_OUT_OF_MEMORY;
}

void block_matrix_set_identity(const BlockMatrix *matrix) {
    memset(matrix->blocks, 0, matrix->block_count * sizeof(Block));
    for (uint32_t node = 0; node < matrix->node_count; node++)
        for (int i = 0; i < BLOCK_SIZE; i++)
            matrix->blocks[node].columns[i].values[i] = 1;
}

/* Leaves L in the lower triangle, with the reciprocals of its diagonal. Rounding could make a pivot less than 1. */
static void factorize_diagonal(Block *block) {
#pragma GCC unroll 6
    for (int k = 0; k < BLOCK_SIZE; k++) {
        double *column = block->columns[k].values, reciprocal = 1 / sqrt(column[k] > 1 ? column[k] : 1);
        column[k] = reciprocal;
#pragma GCC unroll 6
        for (int i = k + 1; i < BLOCK_SIZE; i++) {
            column[i] *= reciprocal;
#pragma GCC unroll 6
            for (int j = k + 1; j <= i; j++)
                block->columns[j].values[i] -= column[i] * column[j];
        }
    }
}

/* block = block * transpose(L)^-1 */
static void divide_block(Block *restrict block, const Block *restrict factor) {
#pragma GCC unroll 6
    for (int k = 0; k < BLOCK_SIZE; k++) {
        BlockVector column = block->columns[k];
#pragma GCC unroll 6
        for (int j = 0; j < k; j++)
            block_vector_add_scaled(&column, &block->columns[j], -factor->columns[j].values[k]);
#pragma GCC unroll 6
        for (int i = 0; i < BLOCK_SIZE; i++)
            block->columns[k].values[i] = column.values[i] * factor->columns[k].values[k];
    }
}

/* target -= a * transpose(b) */
static void subtract_product(Block *restrict target, const Block *a, const Block *b) {
    for (int column = 0; column < BLOCK_SIZE; column++) {
        BlockVector sum = target->columns[column];
#pragma GCC unroll 6
        for (int k = 0; k < BLOCK_SIZE; k++)
            block_vector_add_scaled(&sum, &a->columns[k], -b->columns[k].values[column]);
        target->columns[column] = sum;
    }
}

void block_matrix_factorize(const BlockMatrix *matrix) {
    Block *blocks = matrix->blocks;
    const uint32_t *fill_block = matrix->fill_blocks;
    for (uint32_t rank = 0; rank < matrix->node_count; rank++) {
        Block *diagonal = &blocks[matrix->order[rank]];
        factorize_diagonal(diagonal);
        const BlockEntry *first = matrix->entries + matrix->column_starts[rank],
                         *end = matrix->entries + matrix->column_starts[rank + 1];
        for (const BlockEntry *entry = first; entry < end; entry++) {
            divide_block(&blocks[entry->block], diagonal);
            subtract_product(&blocks[entry->node], &blocks[entry->block], &blocks[entry->block]);
            for (const BlockEntry *other = first; other < entry; other++) {
                bool is_later = matrix->ranks[entry->node] > matrix->ranks[other->node];
                subtract_product(&blocks[*fill_block++], &blocks[(is_later ? entry : other)->block],
                                 &blocks[(is_later ? other : entry)->block]);
            }
        }
    }
}

void block_matrix_solve(const BlockMatrix *matrix, BlockVector *x) {
    for (uint32_t rank = 0; rank < matrix->node_count; rank++) {
        const Block *factor = &matrix->blocks[matrix->order[rank]];
        double *values = x[matrix->order[rank]].values;
#pragma GCC unroll 6
        for (int k = 0; k < BLOCK_SIZE; k++) {
            values[k] *= factor->columns[k].values[k];
#pragma GCC unroll 6
            for (int i = k + 1; i < BLOCK_SIZE; i++)
                values[i] -= factor->columns[k].values[i] * values[k];
        }
        for (uint32_t i = matrix->column_starts[rank]; i < matrix->column_starts[rank + 1]; i++)
            for (int k = 0; k < BLOCK_SIZE; k++)
                block_vector_add_scaled(&x[matrix->entries[i].node],
                                        &matrix->blocks[matrix->entries[i].block].columns[k], -values[k]);
    }
    for (uint32_t rank = matrix->node_count; rank-- > 0;) {
        const Block *factor = &matrix->blocks[matrix->order[rank]];
        double *values = x[matrix->order[rank]].values;
        for (uint32_t i = matrix->column_starts[rank]; i < matrix->column_starts[rank + 1]; i++)
            for (int k = 0; k < BLOCK_SIZE; k++)
                values[k] -=
                    block_vector_dot(&matrix->blocks[matrix->entries[i].block].columns[k], &x[matrix->entries[i].node]);
#pragma GCC unroll 6
        for (int k = BLOCK_SIZE - 1; k >= 0; k--) {
#pragma GCC unroll 6
            for (int i = k + 1; i < BLOCK_SIZE; i++)
                values[k] -= factor->columns[k].values[i] * values[i];
            values[k] *= factor->columns[k].values[k];
        }
    }
}
