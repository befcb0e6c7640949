#include "physics/body/chain.h"

#include "base/limits.h"
#include "physics/state/world.h"

void chain_destroy(Chain *chain) {
    slot_destroy_range(chain_get_segment(chain, 0), chain->segment_count);
}

static bool check_chain(const Object *object, const ChainDef *def, Error *error) {
    if (!object->entity.world->settings.planar)
        return fail(error, "a chain needs a planar world, made with world.create{ planar = true }");
    if (!object->compound)
        return fail(error, "a chain needs a compound object, made with `shapes` rather than `shape`");
    uint32_t min_vertex_count = def->loop ? 3 : 2;
    if (def->vertex_count < min_vertex_count)
        return fail(error, "vertices must hold at least %u distinct points for %s, got %u", min_vertex_count,
                    def->loop ? "a loop" : "an open chain", def->vertex_count);
    if (def->vertex_count - !def->loop > MAX_SLOTS - object->slot_count)
        return fail(error, "an object can have at most %d shapes", MAX_SLOTS);
    for (uint32_t i = 0; i < def->vertex_count; i++) {
        uint32_t next = (i + 1) % def->vertex_count;
        if (def->vertices[i].z != 0)
            return fail(error, "vertex %u must lie in the plane, got z = %g", i + 1, def->vertices[i].z);
        if ((next != 0 || def->loop) && vec3_length(vec3_sub(def->vertices[next], def->vertices[i])) < 2 * MIN_SIZE)
            return fail(error, "vertex %u repeats vertex %u", next + 1, i + 1);
    }
    return true;
}

/* `index` is from -1 to vertex_count. The ghost vertices of an open chain extend its end segments. */
static Vec3 get_vertex_or_ghost(const ChainDef *def, int64_t index) {
    const Vec3 *vertices = def->vertices;
    int64_t count = def->vertex_count;
    if (def->loop || (index >= 0 && index < count))
        return vertices[(index + count) % count];
    return index < 0 ? vec3_lerp(vertices[1], vertices[0], 2) : vec3_lerp(vertices[count - 2], vertices[count - 1], 2);
}

static bool add_segment(Chain *chain, Object *object, GeometryStatistics *statistics, const ChainDef *def, bool is_last,
                        Error *error) {
    Vec3 points[4];
    for (int i = 0; i < 4; i++)
        points[i] = get_vertex_or_ghost(def, (int64_t)chain->segment_count + i - 1);
    GeometryDef geometry = make_geometry_def(GEOMETRY_CHAIN_SEGMENT);
    geometry.mesh = (Mesh){.vertex_count = 4, .vertices = points};
    SlotDef entry = def->segment;
    entry.geometry = geometry_create(statistics, &geometry, error);
    if (!entry.geometry)
        return false;
    entry.start_mass_update &= is_last;
    Slot *slot = slot_create(object, &entry, error);
    geometry_release(entry.geometry);
    if (!slot)
        return false;
    slot->chain = chain->entity.id.index;
    if (chain->segment_count++ == 0)
        chain->first_segment = slot->entity.id.index;
    return true;
}

Chain *chain_create(Object *object, GeometryStatistics *statistics, const ChainDef *def, Error *error) {
    ChainDef normalized = *def;
    if (def->loop && def->vertex_count > 1 && vec3_equal(def->vertices[0], def->vertices[def->vertex_count - 1]))
        normalized.vertex_count--;
    if (!check_chain(object, &normalized, error))
        return nullptr;

    uint32_t count = normalized.vertex_count - !normalized.loop;
    World *world = object->entity.world;
    Chain *chain = entity_reserve(world, 1) ? entity_allocate(world, ENTITY_CHAIN, sizeof *chain) : nullptr;
    if (!chain) {
        fail_memory(error);
        return nullptr;
    }
    *chain = (Chain){.loop = normalized.loop};
    entity_register(world, &chain->entity, ENTITY_CHAIN);
    for (uint32_t i = 0; i < count; i++) {
        if (add_segment(chain, object, statistics, &normalized, i + 1 == count, error))
            continue;
        if (i > 0) {
            chain_destroy(chain);
        } else {
            entity_release_id(&chain->entity);
            entity_free(world, ENTITY_CHAIN, chain);
        }
        return nullptr;
    }
    return chain;
}
