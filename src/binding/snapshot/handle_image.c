#include "binding/snapshot/handle_image.h"

enum { WORLD = 1 };

/* A page has ENTRY_SIZE elements for each of PAGE_ENTRY_COUNT entity indices: the handle at ENTRY_HANDLE, each user
 * value after HANDLE_CACHE at its own number, and the owner key. The root has the pages from index 1. */
enum { ENTRY_HANDLE = HANDLE_CACHE, ENTRY_OWNER_KEY = MAX_ENTITY_VALUE_COUNT + 1, ENTRY_SIZE = ENTRY_OWNER_KEY };
enum { PAGE_ENTRY_COUNT = 32, PAGE_SIZE = PAGE_ENTRY_COUNT * ENTRY_SIZE };

/* A page or root may be written only while this element equals WorldHandle.image_epoch. */
enum { EPOCH = 0 };

static lua_Integer get_page_number(uint32_t index) {
    return index / PAGE_ENTRY_COUNT + 1;
}

static lua_Integer get_entry_start(uint32_t index) {
    return (lua_Integer)(index % PAGE_ENTRY_COUNT) * ENTRY_SIZE;
}

/* Pushes table[key], or nil if the value at `table` is nil. */
static int push_element(lua_State *L, int table, lua_Integer key) {
    if (lua_istable(L, table))
        return lua_rawgeti(L, table, key);
    lua_pushnil(L);
    return LUA_TNIL;
}

static bool is_writable(lua_State *L, int table) {
    bool is_current =
        push_element(L, table, EPOCH) == LUA_TNUMBER && lua_tointeger(L, -1) == get_handle_owner(L, WORLD)->image_epoch;
    lua_pop(L, 1);
    return is_current;
}

/* Pushes the root of the world's image, and then the page of `index`. Either may be nil. */
static void push_current_page(lua_State *L, uint32_t index) {
    lua_getiuservalue(L, WORLD, WORLD_HANDLE_IMAGE);
    push_element(L, lua_gettop(L), get_page_number(index));
}

static void fill_writable_copy(lua_State *L, int copy, int source, lua_Integer length) {
    for (lua_Integer i = 1; i <= length; i++) {
        push_element(L, source, i);
        lua_rawseti(L, copy, i);
    }
    lua_pushinteger(L, get_handle_owner(L, WORLD)->image_epoch);
    lua_rawseti(L, copy, EPOCH);
}

/* Replaces the root, or if that is writable the page of `index`, with a writable copy. A finalizer can change the world
 * and its image while the table is allocated, so both are read afterwards. */
static void unshare_table(lua_State *L, uint32_t index, int expected_length) {
    lua_createtable(L, expected_length, 1);
    int copy = lua_gettop(L), root = copy + 1, page = copy + 2;
    const World *world = check_world(L, WORLD);
    push_current_page(L, index);
    if (!is_writable(L, root)) {
        fill_writable_copy(L, copy, root, get_page_number(world->entities.records.capacity));
        lua_pushvalue(L, copy);
        lua_setiuservalue(L, WORLD, WORLD_HANDLE_IMAGE);
    } else if (!is_writable(L, page)) {
        fill_writable_copy(L, copy, page, PAGE_SIZE);
        lua_pushvalue(L, copy);
        lua_rawseti(L, root, get_page_number(index));
    }
}

/* `handle` is the stack index of a handle of `kind`, or of nil. */
static void write_entry(lua_State *L, int page, uint32_t index, int handle, EntityKind kind) {
    const Handle *contents = lua_touserdata(L, handle);
    for (int element = ENTRY_HANDLE; element <= ENTRY_SIZE; element++) {
        if (element == ENTRY_HANDLE)
            lua_pushvalue(L, handle);
        else if (contents && element == ENTRY_OWNER_KEY && contents->owner_key)
            lua_pushinteger(L, contents->owner_key);
        else if (contents && element <= get_handle_value_count((int)kind))
            lua_getiuservalue(L, handle, element);
        else
            lua_pushnil(L);
        lua_rawseti(L, page, get_entry_start(index) + element);
    }
}

/* Takes one step towards recording `index`, and returns whether that was the last. Only the others run scripts. Every
 * entity gets a handle, or one that a script obtained later would not be the one that a restore brings back. */
static bool try_record_index(lua_State *L, const World *world, uint32_t index) {
    EntityRecord record = world->entities.records.items[index];
    EntityId id = {index, record.generation};
    bool needs_handle = world_get_entity(world, index) || record.retain_count > 0;
    if (needs_handle && !push_known_entity(L, WORLD, id)) {
        push_entity(L, WORLD, record.kind, id);
        return false;
    }
    if (!needs_handle)
        lua_pushnil(L);
    int handle = lua_gettop(L), root = handle + 1, page = handle + 2;
    push_current_page(L, index);
    bool has_root = is_writable(L, root);
    if (!has_root || !is_writable(L, page)) {
        unshare_table(L, index, has_root ? PAGE_SIZE : (int)get_page_number(world->entities.records.capacity));
        return false;
    }
    write_entry(L, page, index, handle, record.kind);
    return true;
}

void push_handle_image(lua_State *L) {
    int top = lua_gettop(L);
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    /* A finalizer can modify an index behind the cursor, so the last pass must start at 0 and find nothing. */
    for (uint32_t cursor = 0;; lua_settop(L, top)) {
        World *world = check_world(L, WORLD);
        EntityTable *table = &world->entities;
        uint32_t index = entity_set_find_next(table->modified_handles, cursor, table->records.capacity);
        if (index == table->records.capacity && cursor == 0)
            break;
        cursor = index == table->records.capacity ? 0 : index;
        if (index < table->records.capacity && try_record_index(L, world, index))
            entity_set_remove(table->modified_handles, index);
    }
    get_handle_owner(L, WORLD)->image_epoch++;
    lua_getiuservalue(L, WORLD, WORLD_HANDLE_IMAGE);
}

static void mark_different_pages(lua_State *L, int image, EntityTable *table) {
    lua_getiuservalue(L, WORLD, WORLD_HANDLE_IMAGE);
    int current = lua_gettop(L);
    for (uint32_t first = 0; !lua_rawequal(L, image, current) && first < table->records.capacity;
         first += PAGE_ENTRY_COUNT) {
        push_element(L, image, get_page_number(first));
        push_element(L, current, get_page_number(first));
        for (uint32_t i = 0; i < PAGE_ENTRY_COUNT && !lua_rawequal(L, -1, -2); i++)
            entity_set_add(table->modified_handles, first + i);
        lua_pop(L, 2);
    }
    lua_pop(L, 1);
}

/* Pushes the page of `index` in `image`, and then its handle. Either may be nil. */
static void push_saved_handle(lua_State *L, int image, uint32_t index) {
    push_element(L, image, get_page_number(index));
    push_element(L, lua_gettop(L), get_entry_start(index) + ENTRY_HANDLE);
}

void prepare_handle_image(lua_State *L, int image) {
    EntityTable *table = &get_handle_world(L, WORLD)->entities;
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    mark_different_pages(L, image, table);
    lua_getiuservalue(L, WORLD, WORLD_IDS);
    int ids = lua_gettop(L), page = ids + 1, handle = ids + 2, id = ids + 3;
    uint32_t end = table->records.capacity;
    for (uint32_t index = 0; (index = entity_set_find_next(table->modified_handles, index + 1, end)) < end;) {
        push_saved_handle(L, image, index);
        if (test_handle(L, get_binding(L), handle, ENTITY_OBJECT) &&
            lua_rawgeti(L, page, get_entry_start(index) + OBJECT_ID) == LUA_TSTRING) {
            /* Adds the key with the value false, so that setting it later allocates nothing. */
            lua_pushvalue(L, id);
            if (lua_rawget(L, ids) == LUA_TNIL) {
                lua_pop(L, 1);
                lua_pushboolean(L, false);
                lua_rawset(L, ids);
            }
        }
        lua_settop(L, ids);
    }
    lua_pop(L, 1);
}

static void install_saved_handle(lua_State *L, int cache, int page, uint32_t index, EntityKind kind) {
    int handle = lua_gettop(L);
    for (int value = HANDLE_CACHE + 1; value <= get_handle_value_count((int)kind); value++) {
        lua_rawgeti(L, page, get_entry_start(index) + value);
        lua_setiuservalue(L, handle, value);
    }
    lua_rawgeti(L, page, get_entry_start(index) + ENTRY_OWNER_KEY);
    ((Handle *)lua_touserdata(L, handle))->owner_key = lua_tointeger(L, -1);
    lua_pushvalue(L, handle);
    lua_rawseti(L, cache, index);
    lua_getiuservalue(L, WORLD, WORLD_IDS);
    if (kind == ENTITY_OBJECT && lua_getiuservalue(L, handle, OBJECT_ID) == LUA_TSTRING) {
        lua_pushvalue(L, handle);
        lua_rawset(L, -3);
    }
}

void apply_handle_image(lua_State *L, int image) {
    EntityTable *table = &get_handle_world(L, WORLD)->entities;
    lua_getiuservalue(L, WORLD, HANDLE_CACHE);
    int cache = lua_gettop(L);
    uint32_t end = table->records.capacity;
    /* All evictions come first, since an id may have passed from one object to another. */
    for (uint32_t index = 0; (index = entity_set_find_next(table->modified_handles, index + 1, end)) < end;)
        evict_from_cache(L, cache, index);
    for (uint32_t index = 0; (index = entity_set_find_next(table->modified_handles, index + 1, end)) < end;) {
        push_saved_handle(L, image, index);
        if (!lua_isnil(L, -1))
            install_saved_handle(L, cache, cache + 1, index, table->records.items[index].kind);
        lua_settop(L, cache);
    }
    entity_set_clear(table->modified_handles, end);
    get_handle_owner(L, WORLD)->image_epoch++;
    lua_pushvalue(L, image);
    lua_setiuservalue(L, WORLD, WORLD_HANDLE_IMAGE);
    lua_pop(L, 1);
}

void discard_handle_image(lua_State *L, int world) {
    EntityTable *table = &get_handle_world(L, world)->entities;
    entity_set_fill(table->modified_handles, table->records.count);
    lua_pushnil(L);
    lua_setiuservalue(L, world, WORLD_HANDLE_IMAGE);
}
