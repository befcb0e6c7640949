/* bullet3d.chain, and the calls on objects and shapes that concern chains. */
#include "physics/body/chain.h"

#include <stdio.h>

#include "binding/api/object/properties.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"

static Chain *check_chain(lua_State *L) {
    return (Chain *)check_entity(L, 1, ENTITY_CHAIN);
}

/* Pushes an array of `count` blank shape handles that hold `values`, and returns its index. */
static int push_segment_handles(lua_State *L, uint32_t count, const ScriptValues *values) {
    lua_createtable(L, (int)count, 0);
    int handles = lua_gettop(L);
    for (uint32_t i = 1; i <= count; i++) {
        store_script_values(L, push_blank_handle(L, ENTITY_SLOT), 1, values);
        lua_rawseti(L, handles, i);
    }
    return handles;
}

static int add_chain(lua_State *L) {
    check_object(L, 1);
    Fields fields;
    open_fields(&fields, argument(L, 2, "definition"));
    ChainDef def = {.loop = read_boolean_or(field(&fields, KEY_loop), false), .segment = make_slot_def(nullptr)};
    ScriptValues values = {};
    read_property_fields(&fields, &def.segment, &values);
    Input user_data = field(&fields, KEY_user_data), vertices = field(&fields, KEY_vertices);
    values.indices[SLOT_USER_DATA] = is_given(user_data) ? user_data.index : 0;
    vertices.flat = true;
    def.vertices = read_points(vertices, &def.vertex_count);
    reject_unknown_fields(&fields);
    bool needs_handles = has_script_values(&values) && def.vertex_count <= MAX_SLOTS + 1;
    int handles = needs_handles ? push_segment_handles(L, def.vertex_count, &values) : 0;

    int blank = push_blank_handle(L, ENTITY_CHAIN);
    Object *object = edit_object(L, 1);
    reserve_handles(L, 1, (size_t)def.vertex_count + 1);
    Error error;
    Chain *chain = chain_create(object, get_binding(L)->statistics, &def, &error);
    if (!chain) {
        release_dead_handles(L, 1);
        raise_failure(L, &error);
    }
    for (uint32_t i = 0; needs_handles && i < chain->segment_count; i++) {
        lua_rawgeti(L, handles, i + 1);
        bind_handle(L, blank + 1, 1, &chain_get_segment(chain, i)->entity);
        lua_settop(L, blank);
    }
    bind_handle(L, blank, 1, &chain->entity);
    return 1;
}

static int destroy(lua_State *L) {
    chain_destroy((Chain *)edit_entity(L, 1, ENTITY_CHAIN));
    release_dead_handles(L, 1);
    return 0;
}

static int get_segments(lua_State *L) {
    uint32_t count = check_chain(L)->segment_count;
    EntityId *ids = push_scratch(L, count, sizeof *ids);
    const Chain *chain = check_chain(L);
    for (uint32_t i = 0; i < count; i++)
        ids[i] = chain_get_segment(chain, i)->entity.id;
    push_entities(L, 1, ENTITY_SLOT, ids, count);
    return 1;
}

static int get_chain(lua_State *L) {
    const Slot *slot = check_slot(L, 1);
    const Entity *chain = world_get_entity(slot->entity.world, slot->chain);
    if (chain)
        push_entity(L, 1, ENTITY_CHAIN, chain->id);
    else
        lua_pushnil(L);
    return 1;
}

static int is_chain_segment(lua_State *L) {
    return return_boolean(L, shape_get_kind(&check_slot(L, 1)->shape) == GEOMETRY_CHAIN_SEGMENT);
}

static void describe_chain(const Entity *entity, char *text, size_t size) {
    const Chain *chain = (const Chain *)entity;
    snprintf(text, size, "(%s, %u segments)", chain->loop ? "loop" : "open", chain->segment_count);
}

void open_chain(lua_State *L) {
    static const EntityText TEXT = {nullptr, describe_chain};
    static const luaL_Reg METHODS[] = {
        {"get_segments", get_segments}, {"destroy", destroy}, {"is_valid", entity_is_valid}, {nullptr, nullptr}};
    set_entity_text(L, ENTITY_CHAIN, &TEXT);
    add_methods(L, NAMESPACE_CHAIN, METHODS);
    add_method(L, NAMESPACE_COLLISION_OBJECT, "add_chain", add_chain);
    add_method(L, NAMESPACE_SHAPE, "get_chain", get_chain);
    add_method(L, NAMESPACE_SHAPE, "is_chain_segment", is_chain_segment);
}
