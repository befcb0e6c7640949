/* Penetrating cores are translated apart along the best known axis, so that GJK sees them separated. Its normal is then
 * an axis of no greater depth, and a fixed point of that iteration is a local minimum of the penetration depth. */
#include "collision/distance/polytope_gjk.h"

#include "collision/distance/separation.h"

constexpr int MAX_ITERATIONS = 32;
constexpr int MAX_PASSES = 6;

/* Fractions of the size of a: the separation that the translation leaves, and the lateral error that it may cause in
 * the closest points. */
constexpr double LIFT = 2e-3;
constexpr double MAX_LATERAL_SHIFT = 1e-3;

typedef struct Search {
    const PolytopePair *pair;
    CoreKind kind_b;
    Simplex simplex;
    Vec3 axis; /* the last that was tested */
    uint32_t support_id;
    Vec3 best_axis; /* of the greatest separation */
    double best_separation;
} Search;

/* The point of b - a with this id. */
[[gnu::always_inline]] static inline Witness get_point(const Search *search, uint32_t id) {
    Vec3 on_a = polytope_get_vertex(&search->pair->a, get_vertex_of_a(id));
    return (Witness){vec3_sub(pair_get_vertex_of_b(search->pair, search->kind_b, get_vertex_of_b(id)), on_a), on_a};
}

/* Finds the closest point of b - a to `target`. On GJK_SEPARATED, the simplex spans it and `axis` is its normal. */
[[gnu::always_inline]] static inline GjkResult run_pass(Search *search, Vec3 target) {
    Simplex *simplex = &search->simplex;
    double tolerance = CONTACT_PRECISION * search->pair->a.size;
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        Vec3 delta = simplex_reduce(simplex, target);
        double length = vec3_length(delta);
        if (simplex->count == 4 || !(length > tolerance))
            return GJK_OVERLAP;
        search->axis = vec3_scale(delta, 1 / length);
        search->support_id = pair_climb(search->pair, search->kind_b, search->axis, simplex->ids[simplex->count - 1]);
        Witness support = get_point(search, search->support_id);
        double separation = vec3_dot(search->axis, support.point);
        if (separation > search->best_separation) {
            search->best_separation = separation;
            search->best_axis = search->axis;
            if (separation > search->pair->limit)
                return GJK_BEYOND_LIMIT;
        }
        if (length + vec3_dot(search->axis, target) - separation <= tolerance ||
            !simplex_add(simplex, support.point, support.on_a, search->support_id))
            return GJK_SEPARATED;
    }
    return GJK_OVERLAP;
}

[[gnu::always_inline]] static inline GjkResult run_passes(Search *search) {
    double size = search->pair->a.size, lift = LIFT * size, shallow_depth = search->pair->shallow_depth;
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        double separation = search->best_separation;
        bool is_lifted = shallow_depth > 0 && separation < lift && (pass > 0 || separation > -shallow_depth);
        Vec3 target = vec3_scale(search->best_axis, is_lifted ? separation - lift : 0);
        GjkResult result = run_pass(search, target);
        if (result == GJK_OVERLAP && (is_lifted || shallow_depth == 0 || search->best_separation < -4 * shallow_depth))
            return GJK_OVERLAP;
        if (result == GJK_BEYOND_LIMIT || (result == GJK_SEPARATED && !is_lifted))
            return result;
        if (result == GJK_OVERLAP) {
            search->simplex.count = 1;
            continue;
        }
        double lateral_shift = vec3_length_squared(vec3_reject(target, search->axis));
        bool is_stationary = search->simplex.count == 3 || search->best_separation - separation <= 1e-6 * size;
        if (is_stationary && lateral_shift <= MAX_LATERAL_SHIFT * MAX_LATERAL_SHIFT * size * size)
            break;
    }
    return search->simplex.count < 4 && search->best_separation > -shallow_depth ? GJK_SEPARATED : GJK_OVERLAP;
}

GjkResult polytope_run_gjk(const PolytopePair *pair, CoreKind kind_b, SimplexCache *cache, uint32_t support_id,
                           PolytopeWitness *witness) {
    Search search;
    search.pair = pair;
    search.kind_b = kind_b;
    search.axis = search.best_axis = witness->normal;
    search.support_id = support_id;
    search.best_separation = witness->distance;
    Simplex *simplex = &search.simplex;
    simplex->count = 0;
    for (uint32_t i = 0; i <= cache->count; i++) {
        uint32_t id = i < cache->count && i < 3 ? cache->ids[i] : support_id;
        Witness point = get_point(&search, id);
        (void)simplex_add(simplex, point.point, point.on_a, id);
    }
    GjkResult result = run_passes(&search);
    if (result != GJK_SEPARATED) {
        *cache = (SimplexCache){0, {search.support_id}};
        witness->normal = search.best_axis;
        witness->distance = search.best_separation;
        return result;
    }
    *cache = (SimplexCache){
        (uint32_t)simplex->count,
        {simplex->ids[0], simplex->ids[simplex->count > 1 ? 1 : 0], simplex->ids[simplex->count > 2 ? 2 : 0]}};
    Witness closest = simplex_get_witness(simplex, vec3_zero());
    Vec3 offset_a = vec3_sub(closest.on_a, simplex->on_a[0]);
    *witness = (PolytopeWitness){search.axis, vec3_dot(search.axis, simplex->points[0]), offset_a,
                                 vec3_add(offset_a, vec3_sub(closest.point, simplex->points[0]))};
    return witness->distance > pair->limit ? GJK_BEYOND_LIMIT : GJK_SEPARATED;
}
