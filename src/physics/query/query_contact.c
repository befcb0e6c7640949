#include "collision/manifold/manifold.h"
#include "physics/query/query.h"
#include "physics/state/proxy/broadphase_query.h"

/* Collides one slot with the slots that a broad-phase query visits. */
typedef struct ContactContext {
    const Slot *slot;
    Shape shape;
    bool slot_is_b;            /* the query runs over the slots of object a */
    const QueryFilter *filter; /* nullptr accepts all */
    QueryResults *results;
} ContactContext;

static int compare_contacts(const void *first, const void *second) {
    const ContactResult *p = first, *q = second;
    int order = compare_slot_references(&p->b, &q->b);
    if (order == 0)
        order = compare_slot_references(&p->a, &q->a);
    return order != 0 ? order : ORDER(p->point_index, q->point_index);
}

static bool add_contacts(const Slot *a, const Shape *shape_a, const Slot *b, const Shape *shape_b,
                         QueryResults *results) {
    Separation points[MAX_MANIFOLD_POINTS];
    ManifoldCache cache = {};
    double separation_bound;
    int count = shape_collide(shape_a, shape_b, a->entity.world->slop, &cache, points, &separation_bound);
    for (int i = 0; i < count; i++) {
        ContactResult *contact = query_results_add(results);
        if (!contact)
            return false;
        *contact = (ContactResult){make_slot_reference(a), make_slot_reference(b), points[i], (uint32_t)i};
    }
    return true;
}

static bool visit_slot(void *context, Slot *other) {
    ContactContext *state = context;
    if (slot_get_object(other) == slot_get_object(state->slot) ||
        (state->filter && !query_accepts(state->filter, other)))
        return true;
    Shape shape = slot_get_world_shape(other);
    return state->slot_is_b ? add_contacts(other, &shape, state->slot, &state->shape, state->results)
                            : add_contacts(state->slot, &state->shape, other, &shape, state->results);
}

/* Queries `other`, or the whole world if that is nullptr, around each slot of `object`. */
static void find_contacts(const Object *object, const Object *other, ContactContext state, uint32_t max_results) {
    const World *world = object->entity.world;
    query_results_init(state.results, sizeof(ContactResult));
    for (uint32_t i = 0; i < object->slot_count; i++) {
        state.slot = object_get_slot(object, i);
        state.shape = slot_get_world_shape(state.slot);
        Aabb box = aabb_pad(shape_compute_loose_aabb(&state.shape), world->slop);
        if (!(other ? object_query_slots(other, box, visit_slot, &state)
                    : broadphase_query_slots(world, box, visit_slot, &state)))
            break;
    }
    query_results_sort(state.results, 0, compare_contacts);
    query_results_truncate(state.results, max_results);
}

void query_contacts(const Object *object, const QueryFilter *filter, uint32_t max_results, QueryResults *results) {
    find_contacts(object, nullptr, (ContactContext){.filter = filter, .results = results}, max_results);
}

void query_pair_contacts(const Object *a, const Object *b, uint32_t max_results, QueryResults *results) {
    if (a->slot_count <= b->slot_count)
        find_contacts(a, b, (ContactContext){.results = results}, max_results);
    else
        find_contacts(b, a, (ContactContext){.slot_is_b = true, .results = results}, max_results);
}
