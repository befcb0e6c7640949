/* Calls that read or write the transforms or velocities of many objects, as flat arrays of numbers. */
#include <string.h>

#include "binding/runtime/flat_array.h"
#include "binding/runtime/registry.h"
#include "physics/body/motion.h"
#include "physics/body/object.h"

enum { OBJECTS_ARGUMENT = 2, VALUES_ARGUMENT };
enum { VELOCITY_NUMBERS = 6 };

/* An element of a batch. All are validated before any is applied. */
typedef struct BatchItem {
    Object *object;
    union {
        Transform transform;
        struct {
            Vec3 linear_velocity, angular_velocity;
        };
    };
} BatchItem;

typedef struct Batch {
    World *world;
    BatchItem *items;
    uint32_t count;
    int buffer; /* the stack index of `items` */
} Batch;

static uint32_t read_object_count(lua_State *L) {
    pad_arguments(L);
    return read_length(argument(L, OBJECTS_ARGUMENT, "objects"), MAX_ELEMENTS, "objects");
}

/* The objects' pointers stay valid until return_values, the next call that runs scripts. */
static Batch open_batch(lua_State *L, uint32_t count, bool rejects_triggers) {
    Batch batch = {.items = borrow_batch_buffer(L, count, sizeof(BatchItem)), .count = count};
    batch.buffer = lua_gettop(L);
    batch.world = check_world(L, 1);
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    const Binding *binding = get_binding(L);
    const WorldHandle *owner = get_handle_owner(L, 1);
    Input list = argument(L, OBJECTS_ARGUMENT, "objects");
    for (uint32_t i = 0; i < count; i++) {
        lua_rawgeti(L, OBJECTS_ARGUMENT, i + 1);
        const Handle *handle = test_handle(L, binding, -1, ENTITY_OBJECT);
        Entity *entity = handle && handle->owner == owner ? entity_find(&batch.world->entities, handle->id) : nullptr;
        lua_pop(L, 1);
        if (!entity) {
            read_entity(element(&list, i + 1), ENTITY_OBJECT);
            raise_input(element(&list, i + 1), "does not belong to this world");
        }
        batch.items[i].object = (Object *)entity;
        if (rejects_triggers && batch.items[i].object->type == OBJECT_TRIGGER)
            raise_input(element(&list, i + 1), "must be a rigid body, got a trigger");
    }
    return batch;
}

/* Packs the first `numbers_per_object` numbers of each item's union in place, and returns them as the `out` array. */
static int return_values(lua_State *L, const Batch *batch, size_t numbers_per_object) {
    static_assert(sizeof(Transform) == TRANSFORM_NUMBERS * sizeof(double),
                  "a position, then a quaternion in xyzw order");
    double *numbers = (double *)batch->items;
    for (size_t i = 0; i < batch->count; i++)
        memmove(numbers + numbers_per_object * i, &batch->items[i].transform, numbers_per_object * sizeof *numbers);
    set_array_numbers(L, VALUES_ARGUMENT, numbers, numbers_per_object * batch->count);
    trim(L, VALUES_ARGUMENT, (lua_Integer)numbers_per_object * batch->count);
    return_batch_buffer(L, batch->buffer);
    lua_pushvalue(L, VALUES_ARGUMENT);
    return 1;
}

static Input check_values(lua_State *L, const char *name, uint32_t object_count, uint32_t numbers_per_object) {
    Input values = argument(L, VALUES_ARGUMENT, name);
    uint32_t length = read_length(values, UINT32_MAX, "numbers");
    if (length != object_count * numbers_per_object)
        raise_input(values, "must have %u numbers for each of the %u objects, got %u numbers", numbers_per_object,
                    object_count, length);
    return values;
}

/* Starts loading a later object, so that its cache misses overlap the work on this one. */
static void prefetch_ahead(const Batch *batch, uint32_t index) {
    constexpr uint32_t DISTANCE = 4;
    for (size_t offset = 0; index + DISTANCE < batch->count && offset < sizeof(Object); offset += 64)
        __builtin_prefetch((const char *)batch->items[index + DISTANCE].object + offset);
}

static int return_transforms(lua_State *L, bool interpolates) {
    uint32_t count = read_object_count(L);
    prepare_out(L, VALUES_ARGUMENT, TRANSFORM_NUMBERS * count, 0);
    Batch batch = open_batch(L, count, false);
    for (uint32_t i = 0; i < count; i++)
        batch.items[i].transform =
            interpolates ? object_get_interpolated_transform(batch.items[i].object) : batch.items[i].object->transform;
    return return_values(L, &batch, TRANSFORM_NUMBERS);
}

static int get_transforms(lua_State *L) {
    return return_transforms(L, false);
}

static int get_interpolated_transforms(lua_State *L) {
    return return_transforms(L, true);
}

static int set_transforms(lua_State *L) {
    uint32_t count = read_object_count(L);
    Batch batch = open_batch(L, count, false);
    check_not_stepping(L, batch.world);
    Input values = check_values(L, "transforms", count, TRANSFORM_NUMBERS);
    for (uint32_t i = 0; i < count; i++)
        batch.items[i].transform = read_flat_transform(&values, TRANSFORM_NUMBERS * i);
    for (uint32_t i = 0; i < count; i++) {
        prefetch_ahead(&batch, i);
        object_teleport(batch.items[i].object, batch.items[i].transform);
    }
    return_batch_buffer(L, batch.buffer);
    return 0;
}

static int get_velocities(lua_State *L) {
    uint32_t count = read_object_count(L);
    prepare_out(L, VALUES_ARGUMENT, VELOCITY_NUMBERS * count, 0);
    Batch batch = open_batch(L, count, true);
    for (uint32_t i = 0; i < count; i++) {
        batch.items[i].linear_velocity = batch.items[i].object->linear_velocity;
        batch.items[i].angular_velocity = batch.items[i].object->angular_velocity;
    }
    return return_values(L, &batch, VELOCITY_NUMBERS);
}

static int set_velocities(lua_State *L) {
    uint32_t count = read_object_count(L);
    Batch batch = open_batch(L, count, true);
    check_not_stepping(L, batch.world);
    Input values = check_values(L, "velocities", count, VELOCITY_NUMBERS);
    for (uint32_t i = 0; i < count; i++) {
        batch.items[i].linear_velocity = push_flat_vector(&values, VELOCITY_NUMBERS * i, MAX_SPEED);
        batch.items[i].angular_velocity = push_flat_vector(&values, VELOCITY_NUMBERS * i + 3, MAX_SPEED);
        lua_pop(L, VELOCITY_NUMBERS);
    }
    for (uint32_t i = 0; i < count; i++) {
        object_set_linear_velocity(batch.items[i].object, batch.items[i].linear_velocity);
        object_set_angular_velocity(batch.items[i].object, batch.items[i].angular_velocity);
    }
    return_batch_buffer(L, batch.buffer);
    return 0;
}

void open_object_batch(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"get_interpolated_transforms", get_interpolated_transforms},
        {"get_transforms", get_transforms},
        {"get_velocities", get_velocities},
        {"set_transforms", set_transforms},
        {"set_velocities", set_velocities},
        {nullptr, nullptr},
    };
    add_methods(L, NAMESPACE_WORLD, METHODS);
}
