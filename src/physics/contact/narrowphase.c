#include "physics/contact/narrowphase.h"

#include "physics/contact/contact.h"
#include "physics/contact/contact_events.h"
#include "physics/contact/contact_points.h"
#include "physics/contact/contact_update.h"
#include "physics/contact/ghost_collision.h"
#include "physics/contact/pair_update.h"
#include "physics/state/joint.h"
#include "physics/state/proxy/broadphase_query.h"
#include "physics/state/proxy/proxy_tree.h"
#include "physics/state/sleep.h"

typedef struct UpdateRange {
    const World *world;
    ContactUpdate *updates;
} UpdateRange;

static void update_contact_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const UpdateRange *range = context;
    update_contacts(range->world, range->updates + begin, end - begin, worker);
}

/* A sleeping body wakes when an edit or a teleport brings a shape to it, but not when it was itself just put there. */
static void wake_on_arrival(const World *world, const Contact *contact) {
    for (int side = 0; side < 2; side++) {
        Object *object = contact_get_object(world, contact, side);
        if (object->activation == ISLAND_SLEEPING && object->type == OBJECT_DYNAMIC &&
            !object->list_index[LIST_DIRTY] &&
            world->substep_count >= contact_get_slot(world, contact, !side)->wakes_from &&
            contact_get_deepest_point(world, contact).separation < world->slop)
            object_wake(object);
    }
}

/* An awake dynamic body wakes the sleeping ones that it is solved with. */
static void wake_island(const World *world, const Contact *contact) {
    for (int side = 0; side < 2 && !contact->is_disabled; side++) {
        Object *object = contact_get_object(world, contact, side);
        const Object *other = contact_get_object(world, contact, !side);
        if (object->type == OBJECT_DYNAMIC && object->activation == ISLAND_SLEEPING && other->type == OBJECT_DYNAMIC &&
            object_get_body_index(other))
            object_wake(object);
    }
}

static void replace_manifolds(World *world, Contact *contact, const ContactUpdate *update) {
    const WorkerScratch *scratch = &world->workspace->workers.items[update->worker];
    uint32_t count = update->replacement_count;
    contact_set_manifolds(world, contact, count ? scratch->manifolds.items + update->first_replacement : nullptr,
                          count);
    if (!contact->first_manifold) {
        contact->is_passing = contact->is_disabled = false;
    } else if (contact->is_solid) {
        SortItem item = make_entity_pair_item(&contact_get_slot(world, contact, 0)->entity,
                                              &contact_get_slot(world, contact, 1)->entity);
        item.values[0] = update->contact;
        if (!workspace_push(world, uncolored_contacts, item))
            contact_assign_colors(world, contact);
    }
}

static void finish_update(World *world, const ContactUpdate *update, bool is_awake) {
    Contact *contact = world_get_contact(world, update->contact);
    bool is_arriving = contact->is_dirty && (contact->is_reshaped || !contact->first_manifold);
    contact->is_dirty = contact->is_reshaped = false;
    if (update->is_replaced)
        replace_manifolds(world, contact, update);
    if (!contact->first_manifold) {
        contact_report(world, contact, false, (Event){});
        return;
    }
    if (is_arriving)
        wake_on_arrival(world, contact);
    if (contact->has_listeners)
        prepare_contact_events(world, update->contact, is_awake);
    wake_island(world, contact);
}

/* Processes the workspace's `updates` from `first` on. */
static void run_updates(World *world, uint32_t first, bool is_awake) {
    Workspace *workspace = world->workspace;
    if (first == workspace->updates.count)
        return;
    for (uint32_t worker = 0; worker < workspace->workers.count; worker++)
        workspace->workers.items[worker].manifolds.count = 0;
    world_run_parallel(world, workspace->updates.count - first, 32, update_contact_range,
                       &(UpdateRange){world, workspace->updates.items + first});
    for (uint32_t i = first; i < workspace->updates.count; i++)
        if (workspace->updates.items[i].needs_serial_update)
            finish_update(world, &workspace->updates.items[i], is_awake);
}

static void mark_pair_dirty(World *world, uint32_t index) {
    Pair *pair = world_get_pair(world, index);
    if (!pair->is_dirty && !pair->awake_index)
        (void)workspace_push(world, items, ((SortItem){index, 0, {index, 0}}));
    pair->is_dirty = true;
}

/* The pair is in both objects' lists, so the search ends with the shorter one. */
static bool mark_neighbour_dirty(void *context, Object *other) {
    const Object *object = context;
    World *world = object->entity.world;
    if (other == object)
        return true;
    for (uint32_t own = entity_get_first_edge(&object->entity), edge = entity_get_first_edge(&other->entity);
         own && edge; own = get_next_pair_edge(world, own), edge = get_next_pair_edge(world, edge)) {
        bool is_own = follow_pair_edge(world, own) == other;
        if (is_own || follow_pair_edge(world, edge) == object) {
            mark_pair_dirty(world, (is_own ? own : edge) / 2);
            break;
        }
    }
    return true;
}

/* An edit of part of a compound or heightfield that has no centre of mass to move affects only the pairs near the edit.
 */
static void mark_pairs_dirty(World *world, Object *object) {
    Aabb edited_bounds = object->proxy.edited_bounds;
    object->proxy.edited_bounds = aabb_empty();
    if (object->type != OBJECT_DYNAMIC && !aabb_contains(edited_bounds, object->proxy.bounds)) {
        if (!aabb_is_empty(edited_bounds))
            world_query_objects(world, aabb_pad(edited_bounds, MATCH_MARGINS * world->contact_margin),
                                mark_neighbour_dirty, object);
        return;
    }
    for (uint32_t edge = entity_get_first_edge(&object->entity); edge; edge = get_next_pair_edge(world, edge))
        mark_pair_dirty(world, edge / 2);
}

/* Marks the pairs of the edited objects, and updates those that the pass over the awake pairs will not reach. */
static void update_dirty_pairs(World *world) {
    Workspace *workspace = world->workspace;
    workspace->items.count = workspace->indices.count = 0;
    broadphase_flush(world);
    for (uint32_t i = 0; i < world->lists[LIST_DIRTY].count; i++)
        mark_pairs_dirty(world, world_get_listed_object(world, LIST_DIRTY, i));
    sort_items(workspace->items.items, workspace->items.count);
    for (uint32_t i = 0; i < workspace->items.count; i++)
        (void)workspace_push(world, indices, workspace->items.items[i].values[0]);
    for (uint32_t i = 0; i < workspace->indices.count; i++)
        update_pair(world, workspace->indices.items[i], false);
    run_updates(world, 0, false);
    workspace->updates.count = 0;
}

static void update_awake_pairs(World *world, uint32_t first, uint32_t end) {
    uint32_t first_update = world->workspace->updates.count;
    for (uint32_t i = first; i < end; i++) {
        uint32_t index = world->contacts.awake_pairs.items[i];
        const Pair *pair = world_get_pair(world, index);
        if (pair->is_touching && !pair->is_dirty)
            (void)workspace_push(world, updates, (ContactUpdate){.contact = pair->first_contact});
        else
            update_pair(world, index, false);
    }
    run_updates(world, first_update, true);
}

static void wake_neighbours(const Object *object) {
    const World *world = object->entity.world;
    if (object->type == OBJECT_KINEMATIC) {
        if (!vec3_is_zero(object->linear_velocity) || !vec3_is_zero(object->angular_velocity)) {
            object_wake_contacts(object);
            object_wake_jointed_bodies(object);
        }
        return;
    }
    for (uint32_t edge = object->first_joint_edge; edge; edge = get_next_joint_edge(world, edge)) {
        Object *other = follow_joint_edge(world, edge);
        if (other && other->type == OBJECT_DYNAMIC && other->activation == ISLAND_SLEEPING &&
            constraint_is_active(world_get_constraint(world, edge / 2)))
            object_wake(other);
    }
}

/* Colours and body indices are final only once every body has been woken. Sorting makes the colours of an island
 * independent of all other islands. */
static void finish_summaries(World *world) {
    Workspace *workspace = world->workspace;
    sort_items(workspace->uncolored_contacts.items, workspace->uncolored_contacts.count);
    for (uint32_t i = 0; i < workspace->uncolored_contacts.count; i++)
        contact_assign_colors(world, world_get_contact(world, workspace->uncolored_contacts.items[i].values[0]));
    /* A contact that began in update_dirty_pairs, and woke its body, was summarized before it had a colour. */
    for (uint32_t i = 0; i < workspace->updates.count; i++)
        if (workspace->updates.items[i].needs_serial_update || workspace->updates.items[i].color == NO_COLOR)
            summarize_contact(world, &workspace->updates.items[i]);
}

void narrowphase_update(World *world) {
    Workspace *workspace = world->workspace;
    workspace->updates.count = workspace->event_candidates.count = workspace->uncolored_contacts.count = 0;
    if (world->lists[LIST_DIRTY].count)
        update_dirty_pairs(world);
    /* Waking a body appends to both lists, so each round handles the bodies that the last one woke. */
    for (uint32_t body_count = 0, pair_count = 0;
         body_count < world->lists[LIST_AWAKE].count || pair_count < world->contacts.awake_pairs.count;) {
        uint32_t first_pair = pair_count;
        pair_count = world->contacts.awake_pairs.count;
        update_awake_pairs(world, first_pair, pair_count);
        for (; body_count < world->lists[LIST_AWAKE].count; body_count++)
            wake_neighbours(world_get_listed_object(world, LIST_AWAKE, body_count));
    }
    finish_summaries(world);
    remove_ghost_collisions(world);
    for (uint32_t count = world->lists[LIST_DIRTY].count; count > 0; count--)
        object_remove_from_list(world_get_listed_object(world, LIST_DIRTY, count - 1), LIST_DIRTY);
}

void narrowphase_update_sensors(World *world) {
    for (uint32_t i = 0; i < world->contacts.awake_pairs.count; i++) {
        uint32_t index = world->contacts.awake_pairs.items[i];
        const Pair *pair = world_get_pair(world, index);
        if (!pair->is_touching && (object_has_triggers(world_get_object(world, pair->objects[0])) ||
                                   object_has_triggers(world_get_object(world, pair->objects[1]))))
            update_pair(world, index, true);
    }
}
