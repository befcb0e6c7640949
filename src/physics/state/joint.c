#include "physics/state/joint.h"

#include "physics/state/sleep.h"

/* List operations write to the neighbours of a node, so each access marks its constraint. */
static ListLink *edit_link(const void *world, uint32_t edge) {
    Constraint *constraint = world_get_constraint(world, edge / 2);
    entity_mark_modified(&constraint->entity);
    return &constraint->links[edge % 2];
}

void constraint_wake(const Constraint *constraint) {
    entity_mark_modified(&constraint->entity);
    for (int end = 0; end < 2; end++)
        if (constraint->objects[end])
            object_wake(constraint_get_object(constraint, end));
}

/* Wakes the objects, and has the broad phase add or remove their pair. A dynamic object has fewer pairs to review than
 * a level does. */
static void invalidate_pair(const Constraint *constraint) {
    constraint_wake(constraint);
    if (!constraint->objects[1] || !constraint->blocks_contact)
        return;
    Object *object = constraint_get_object(constraint, constraint_get_object(constraint, 0)->type != OBJECT_DYNAMIC);
    object->proxy.needs_pairs = true;
    object_add_to_list(object, LIST_DIRTY);
}

void constraint_insert_edges(Constraint *constraint) {
    constraint->entity.world->joint_count++;
    for (int end = 0; end < 2 && constraint->objects[end]; end++) {
        Object *object = constraint_get_object(constraint, end);
        entity_mark_modified(&object->entity);
        list_insert(object->entity.world, edit_link, &object->first_joint_edge, 0,
                    2 * constraint->entity.id.index + end);
    }
}

void constraint_link(Constraint *constraint) {
    constraint_insert_edges(constraint);
    invalidate_pair(constraint);
}

void constraint_destroy(Constraint *constraint) {
    World *world = constraint->entity.world;
    for (int end = 0; end < 2 && constraint->objects[end]; end++) {
        Object *object = constraint_get_object(constraint, end);
        entity_mark_modified(&object->entity);
        list_remove(world, edit_link, &object->first_joint_edge, 2 * constraint->entity.id.index + end);
    }
    invalidate_pair(constraint);
    world->joint_count--;
    entity_release_id(&constraint->entity);
    entity_free(world, ENTITY_CONSTRAINT, constraint);
}

void constraint_set_enabled(Constraint *constraint, bool enabled) {
    if (constraint->enabled == enabled)
        return;
    constraint->enabled = enabled;
    constraint_reset_warm_start(constraint);
    invalidate_pair(constraint);
}

void constraint_reset_warm_start(Constraint *constraint) {
    entity_mark_modified(&constraint->entity);
    constraint->tension_moments[0] = constraint->tension_moments[1] = 0;
    constraint->linear_impulse = constraint->angular_impulse = vec3_zero();
    constraint->has_history = false;
    for (int axis = 0; axis < JOINT_AXIS_COUNT; axis++)
        constraint->axis_states[axis] = (AxisState){};
}

void object_destroy_joints(const Object *object) {
    while (object->first_joint_edge)
        constraint_destroy(world_get_constraint(object->entity.world, object->first_joint_edge / 2));
}

void object_reset_joint_warm_starts(const Object *object) {
    const World *world = object->entity.world;
    for (uint32_t edge = object->first_joint_edge; edge; edge = get_next_joint_edge(world, edge))
        constraint_reset_warm_start(world_get_constraint(world, edge / 2));
}

void object_wake_jointed_bodies(const Object *object) {
    const World *world = object->entity.world;
    for (uint32_t edge = object->first_joint_edge; edge; edge = get_next_joint_edge(world, edge)) {
        Object *other = follow_joint_edge(world, edge);
        if (other && other->type == OBJECT_DYNAMIC && world_get_constraint(world, edge / 2)->enabled)
            object_wake(other);
    }
}

static bool edge_blocks_contact(const World *world, uint32_t edge, const Object *other) {
    const Constraint *constraint = world_get_constraint(world, edge / 2);
    return constraint->objects[1 - edge % 2] == other->entity.id.index && constraint->enabled &&
           constraint->blocks_contact;
}

/* Such a constraint is in both lists, so the search ends with the shorter one. */
bool joints_block_contact(const Object *a, const Object *b) {
    const World *world = a->entity.world;
    for (uint32_t edge_a = a->first_joint_edge, edge_b = b->first_joint_edge; edge_a && edge_b;
         edge_a = get_next_joint_edge(world, edge_a), edge_b = get_next_joint_edge(world, edge_b))
        if (edge_blocks_contact(world, edge_a, b) || edge_blocks_contact(world, edge_b, a))
            return true;
    return false;
}
