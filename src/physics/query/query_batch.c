/* Batches of casts. They run in the Morton order of their origins, so that consecutive casts share cached nodes. */
#include "physics/query/query.h"

constexpr int CELLS_PER_AXIS = 16;
constexpr int CELL_COUNT = CELLS_PER_AXIS * CELLS_PER_AXIS * CELLS_PER_AXIS;

/* Fewer casts than this share too little to pay for sorting. */
constexpr uint32_t MIN_SORTED_COUNT = 512;

/* The casts in one block of a parallel loop. */
constexpr uint32_t RAY_BLOCK_SIZE = 64;
constexpr uint32_t SHAPE_BLOCK_SIZE = 16;

constexpr uint32_t PREFETCH_DISTANCE = 4;

/* The Morton code of a point whose coordinates are below CELLS_PER_AXIS. */
static uint32_t compute_morton_code(Vec3 point) {
    static const uint16_t SPREAD_BITS[CELLS_PER_AXIS] = {00000, 00001, 00010, 00011, 00100, 00101, 00110, 00111,
                                                         01000, 01001, 01010, 01011, 01100, 01101, 01110, 01111};
    return (uint32_t)(SPREAD_BITS[(int)point.x] | SPREAD_BITS[(int)point.y] << 1 | SPREAD_BITS[(int)point.z] << 2);
}

/* Sets each `sorted_index`, by a counting sort. */
static void sort_by_origin(BatchCast *casts, uint32_t count) {
    Aabb bounds = aabb_empty();
    for (uint32_t i = 0; i < count; i++)
        bounds = aabb_include(bounds, casts[i].path.origin);
    double density =
        (CELLS_PER_AXIS - 0.5) / max_double(vec3_max_component(vec3_sub(bounds.upper, bounds.lower)), 1e-30);
    uint32_t positions[CELL_COUNT] = {};
    for (uint32_t i = 0; i < count; i++) {
        casts[i].cell = compute_morton_code(vec3_scale(vec3_sub(casts[i].path.origin, bounds.lower), density));
        positions[casts[i].cell]++;
    }
    for (uint32_t cell = 1; cell < CELL_COUNT; cell++)
        positions[cell] += positions[cell - 1];
    for (uint32_t i = count; i-- > 0;)
        casts[--positions[casts[i].cell]].sorted_index = i;
}

typedef struct Batch {
    const World *world;
    const Cast *prototype;
    const QueryFilter *filter;
    BatchCast *casts;
} Batch;

static BatchHit run_cast(const Batch *batch, Ray path) {
    Cast cast = {path, nullptr, batch->prototype->rotation_vector};
    Shape shape;
    if (batch->prototype->shape) {
        shape = *batch->prototype->shape;
        shape.transform.p = vec3_add(shape.transform.p, path.origin);
        cast.shape = &shape;
    }
    Hit hit;
    if (!query_cast_closest(batch->world, &cast, batch->filter, &hit))
        return (BatchHit){.fraction = 1};
    return (BatchHit){hit.reference.slot, hit.fraction, hit.normal};
}

/* Runs the casts at sorted positions `begin` to `end`. It writes only their `hit`. */
static void run_cast_range(void *context, uint32_t begin, uint32_t end, uint32_t) {
    const Batch *batch = context;
    BatchCast *casts = batch->casts;
    for (uint32_t i = begin; i < end; i++) {
        if (i + PREFETCH_DISTANCE < end) {
            const Ray *upcoming = &casts[casts[i + PREFETCH_DISTANCE].sorted_index].path;
            __builtin_prefetch(&upcoming->origin.x);
            __builtin_prefetch(&upcoming->translation.z);
        }
        BatchCast *cast = &casts[casts[i].sorted_index];
        cast->hit = run_cast(batch, cast->path);
    }
}

void query_cast_batch(const World *world, ThreadPool *pool, const Cast *prototype, const QueryFilter *filter,
                      BatchCast *casts, uint32_t count) {
    if (count >= MIN_SORTED_COUNT) {
        sort_by_origin(casts, count);
    } else {
        for (uint32_t i = 0; i < count; i++)
            casts[i].sorted_index = i;
    }
    parallel_for(pool, count, prototype->shape ? SHAPE_BLOCK_SIZE : RAY_BLOCK_SIZE, run_cast_range,
                 &(Batch){world, prototype, filter, casts});
}
