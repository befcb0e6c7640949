#include "physics/world/snapshot/world_schema.h"

#include <string.h>

#include "physics/body/body_schema.h"
#include "physics/contact/contact_schema.h"
#include "physics/joint/joint_schema.h"
#include "physics/mover/mover_schema.h"
#include "physics/soft_body/soft_body_schema.h"
#include "physics/state/contact_store.h"
#include "physics/state/native_shapes.h"
#include "physics/state/proxy/proxy_tree.h"
#include "physics/state/schema/common_schemas.h"
#include "physics/vehicle/vehicle_schema.h"

const EntityType *const ENTITY_TYPES[ENTITY_KIND_COUNT] = {
    [ENTITY_OBJECT] = &OBJECT_TYPE,   [ENTITY_SLOT] = &SLOT_TYPE,   [ENTITY_CONSTRAINT] = &CONSTRAINT_TYPE,
    [ENTITY_MOVER] = &MOVER_TYPE,     [ENTITY_CHAIN] = &CHAIN_TYPE, [ENTITY_SOFT_BODY] = &SOFT_BODY_TYPE,
    [ENTITY_VEHICLE] = &VEHICLE_TYPE,
};

// clang-format off
#define SCHEMA_TYPE Event
DEFINE_SCHEMA(EVENT_SCHEMA,
    {1, MEMBER(type), AS_UNSIGNED(EVENT_CONSTRAINT_BROKEN)},
    {2, MEMBER(a), AS_ID(ENTITY_KIND_COUNT)},
    {3, MEMBER(b), AS_ID(ENTITY_SLOT)},
    {4, MEMBER(point), AS_POSITION},
    {5, MEMBER(normal), AS_DIRECTION},
    {6, MEMBER(approach_speed), AS_FINITE},
    {7, MEMBER(impulse), AS_FINITE});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE ForceRecord
DEFINE_SCHEMA(FORCE_SCHEMA,
    {1, MEMBER(object), AS_ID(ENTITY_OBJECT)},
    {2, MEMBER(linear), AS_DOUBLES_WITHIN(4 * MAX_FORCE * MAX_TIME_STEP)},
    {3, MEMBER(angular), AS_DOUBLES_WITHIN(4 * MAX_FORCE * MAX_TIME_STEP)});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE World
DEFINE_SCHEMA(WORLD_SCHEMA,
    {1, MEMBER(settings.gravity), AS_DOUBLES_WITHIN(MAX_ACCELERATION)},
    {2, MEMBER(settings.scale), AS_DOUBLES(MIN_SCALE, MAX_SCALE)},
    {3, MEMBER(settings.time_step), AS_DOUBLES(MIN_TIME_STEP, MAX_TIME_STEP)},
    {4, MEMBER(settings.max_substeps), AS_UNSIGNED(MAX_SUBSTEPS)},
    {5, MEMBER(settings.solver_iterations), AS_UNSIGNED_IN(1, MAX_SOLVER_ITERATIONS)},
    {6, MEMBER(settings.hit_threshold), AS_DOUBLES(0, FLT_MAX)},
    {7, MEMBER(settings.planar), AS_BOOL},
    {8, MEMBER(remainder), AS_DOUBLES(0, MAX_TIME_STEP)},
    {9, MEMBER(substep_count), AS_UNSIGNED(MAX_SERIAL)},
    {10, MEMBER(entities.last_serial), AS_UNSIGNED(MAX_SERIAL)},
    {11, ARRAY_MEMBER(lists[LIST_AWAKE]), AS_LINK(ENTITY_OBJECT)},
    {12, ARRAY_MEMBER(lists[LIST_DIRTY]), AS_LINK(ENTITY_OBJECT)},
    {13, ARRAY_MEMBER(lists[LIST_FORCED]), AS_LINK(ENTITY_OBJECT)},
    {14, ARRAY_MEMBER(deferred_impulses), AS_RECORD(ForceRecord, FORCE_SCHEMA)},
    {15, ARRAY_MEMBER(events.list), AS_RECORD(Event, EVENT_SCHEMA), .is_unhashed = true},
    {16, MEMBER(events.published), AS_UNSIGNED(UINT32_MAX), .is_unhashed = true},
    {17, ARRAY_MEMBER(contacts.pairs), AS_RECORD(Pair, PAIR_SCHEMA)},
    {18, ARRAY_MEMBER(contacts.contacts), AS_RECORD(Contact, CONTACT_SCHEMA)},
    {19, ARRAY_MEMBER(contacts.manifolds), AS_RECORD(Manifold, MANIFOLD_SCHEMA)},
    {20, ARRAY_MEMBER(contacts.awake_pairs), AS_UNSIGNED(UINT32_MAX)},
    {21, MEMBER(contacts.first_free_pair), AS_UNSIGNED(UINT32_MAX)},
    {22, MEMBER(contacts.first_free_contact), AS_UNSIGNED(UINT32_MAX)},
    {23, MEMBER(contacts.first_free_manifold), AS_UNSIGNED(UINT32_MAX)},
    {24, MEMBER(contacts.last_manifold_serial), AS_UNSIGNED(MAX_SERIAL)},
    {0, MEMBER(contacts.manifold_count), AS_DERIVED},
    {0, MEMBER(events.pending_end_count), AS_DERIVED},
    {0, MEMBER(entities.records.count), AS_DERIVED},
    {0, MEMBER(entities.first_released), AS_DERIVED},
    {0, MEMBER(entities.first_free), AS_DERIVED},
    {0, MEMBER(entities.free_count), AS_DERIVED},
    {0, MEMBER(metre), AS_DERIVED},
    {0, MEMBER(contact_margin), AS_DERIVED},
    {0, MEMBER(slop), AS_DERIVED},
    {0, MEMBER(object_count), AS_DERIVED},
    {0, MEMBER(enabled_count), AS_DERIVED},
    {0, MEMBER(static_count), AS_DERIVED},
    {0, MEMBER(plane_count), AS_DERIVED},
    {0, MEMBER(slot_count), AS_DERIVED},
    {0, MEMBER(joint_count), AS_DERIVED},
    {0, MEMBER(trigger_count), AS_DERIVED},
    {0, MEMBER(fluid_count), AS_DERIVED},
    {0, MEMBER(first_mover), AS_DERIVED},
    {0, MEMBER(first_vehicle), AS_DERIVED},
    {0, MEMBER(first_soft_body), AS_DERIVED},
    {0, MEMBER(last_soft_body), AS_DERIVED},
    {0, MEMBER(soft_bytes), AS_DERIVED},
    {0, MEMBER(entities.pointers), AS_CACHE},      /* snapshots store this and the next by entity index */
    {0, MEMBER(entities.records.items), AS_CACHE},
    {0, MEMBER(entities.records.capacity), AS_CACHE},
    {0, MEMBER(entities.last_generations), AS_CACHE},
    {0, MEMBER(entities.modified), AS_CACHE},
    {0, MEMBER(entities.modified_handles), AS_CACHE},
    {0, MEMBER(entities.unsaved), AS_CACHE},
    {0, MEMBER(entities.unhashed), AS_CACHE},
    {0, MEMBER(entities.hashes), AS_CACHE},
    {0, MEMBER(entities.hash_sum), AS_CACHE},
    {0, MEMBER(entities.change_log), AS_CACHE},
    {0, MEMBER(entities.pools), AS_CACHE},
    {0, MEMBER(contacts.heads), AS_CACHE},
    {0, MEMBER(trees), AS_CACHE},
    {0, MEMBER(stepping), AS_CACHE},
    {0, MEMBER(is_substep_pending), AS_CACHE},
    {0, MEMBER(out_of_memory), AS_CACHE},
    {0, MEMBER(hooks), AS_CACHE},
    {0, MEMBER(step_forces), AS_CACHE},
    {0, MEMBER(workspace), AS_CACHE},
    {0, MEMBER(snapshots), AS_CACHE},
    {0, MEMBER(native_objects), AS_CACHE});
#undef SCHEMA_TYPE
// clang-format on

bool world_collect_changes(World *world, Error *error) {
    EntityTable *table = &world->entities;
    uint32_t end = table->records.capacity;
    for (uint32_t word = 0; word < end / 64; word++) {
        table->unsaved[word] |= table->modified[word];
        table->unhashed[word] |= table->modified[word];
    }
    for (uint32_t i = 0; i < world->lists[LIST_AWAKE].count; i++) {
        entity_set_add(table->unsaved, world->lists[LIST_AWAKE].items[i]);
        entity_set_add(table->unhashed, world->lists[LIST_AWAKE].items[i]);
    }
    /* An entity whose type does not mark its changes stays in `modified` for as long as it lives. */
    for (uint32_t index = 0; (index = entity_set_find_next(table->modified, index + 1, end)) < end;) {
        const EntityType *type = ENTITY_TYPES[table->records.items[index].kind];
        if (table->pointers[index] && !type)
            return fail(error, "the world has an entity of kind %d, whose state cannot be saved",
                        table->records.items[index].kind);
        if (!table->pointers[index] || type->marks_changes)
            entity_set_remove(table->modified, index);
    }
    return true;
}

Entity *entity_create_blank(World *world, EntityKind kind) {
    const EntityType *type = ENTITY_TYPES[kind];
    Entity *entity = entity_allocate(world, kind, type->schema->size);
    if (!entity)
        return nullptr;
    memset(entity, 0, type->schema->size);
    entity->world = world;
    if (type->initialize)
        type->initialize(entity);
    return entity;
}

void entity_discard(Entity *entity, EntityKind kind) {
    schema_free_record(ENTITY_TYPES[kind]->schema, entity);
    entity_free(entity->world, kind, entity);
}

void entity_invalidate_caches(Entity *entity, EntityKind kind, const Entity *saved) {
    if (ENTITY_TYPES[kind]->invalidate_caches)
        ENTITY_TYPES[kind]->invalidate_caches(entity, saved);
}

void entity_update_caches(Entity *entity) {
    const EntityType *type = ENTITY_TYPES[entity_get_kind(entity)];
    if (!type->marks_changes)
        entity_mark_modified_unlogged(entity);
    if (type->update_caches)
        type->update_caches(entity);
}

void world_discard_entities(World *world) {
    EntityTable *table = &world->entities;
    for (uint32_t index = 1; index < table->records.count; index++)
        if (table->pointers[index])
            entity_invalidate_caches(table->pointers[index], table->records.items[index].kind, nullptr);
    for (uint32_t index = 1; index < table->records.count; index++) {
        if (table->pointers[index])
            entity_discard(table->pointers[index], table->records.items[index].kind);
        table->pointers[index] = nullptr;
    }
}

static bool load_lists(World *world, Error *error) {
    for (int list = 0; list < LIST_COUNT; list++) {
        for (uint32_t i = 0; i < world->lists[list].count; i++) {
            Object *object = world_get_listed_object(world, (ObjectList)list, i);
            if (object->list_index[list])
                return fail(error, "an object is listed twice");
            object->list_index[list] = i + 1;
        }
    }
    return world_reserve_lists(world, world->object_count) || fail_memory(error);
}

/* The record of a destroyed entity gets its kind from the first event that retains it. */
static bool retain_event_id(World *world, EntityId id, EntityKind kind) {
    EntityRecord *record = &world->entities.records.items[id.index];
    if (!id.generation || (record->kind != kind && (record->retain_count || world_get_entity(world, id.index))))
        return false;
    record->kind = kind;
    entity_retain_id(world, id);
    return true;
}

static bool load_events(World *world, Error *error) {
    Events *events = &world->events;
    bool is_valid = events->published <= events->list.count;
    for (uint32_t i = 0; is_valid && i < events->list.count; i++) {
        const Event *event = &events->list.items[i];
        is_valid = event->type == EVENT_CONSTRAINT_BROKEN
                       ? retain_event_id(world, event->a, ENTITY_CONSTRAINT) && !event->b.index
                       : retain_event_id(world, event->a, ENTITY_SLOT) && retain_event_id(world, event->b, ENTITY_SLOT);
    }
    if (!is_valid)
        return fail(error, "the events are inconsistent");
    return array_reserve(&events->list, (size_t)events->list.count + events->pending_end_count) || fail_memory(error);
}

bool world_load(World *world, Error *error) {
    world_update_tolerances(world);
    if (world->remainder > world->settings.time_step)
        return fail(error, "the remainder exceeds time_step");
    return load_lists(world, error) && contact_store_load(world, error) && load_events(world, error) &&
           (world_reserve_caches(world, world) || fail_memory(error));
}

bool world_reserve_caches(World *world, const World *saved) {
    return broadphase_reserve(world, saved->object_count, saved->static_count, saved->plane_count);
}

void world_invalidate_caches(World *world) {
    world_free_native_objects(world);
    contact_store_clear_heads(&world->contacts);
}

void world_update_caches(World *world) {
    contact_store_rebuild_heads(&world->contacts);
}
