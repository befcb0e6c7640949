/* Stepping a world: the callbacks inside a step, and the events after it. */
#include <string.h>

#include "binding/runtime/input.h"
#include "binding/runtime/registry.h"
#include "binding/runtime/results.h"

static const struct {
    const char *type, *method;
    Key first, second;
    bool has_point;
    int field_count;
} EVENTS[] = {
    [EVENT_CONTACT_BEGIN] = {"contact_begin", "on_contact_begin", KEY_shape_a, KEY_shape_b, true, 5},
    [EVENT_CONTACT_END] = {"contact_end", "on_contact_end", KEY_shape_a, KEY_shape_b, false, 3},
    [EVENT_HIT] = {"hit", "on_hit", KEY_shape_a, KEY_shape_b, true, 7},
    [EVENT_TRIGGER_BEGIN] = {"trigger_begin", "on_trigger_begin", KEY_trigger_shape, KEY_visitor_shape, false, 3},
    [EVENT_TRIGGER_END] = {"trigger_end", "on_trigger_end", KEY_trigger_shape, KEY_visitor_shape, false, 3},
    [EVENT_CONSTRAINT_BROKEN] = {"constraint_broken", nullptr, KEY_constraint, KEY_COUNT, false, 3},
};

/* Every function here has the world at 1. `step` keeps the first error of a script, and two functions, beside it. */
enum { WORLD = 1, FIRST_ERROR = 3, CALL_TARGET, QUEUE_EVENTS };

/* A delivery is three elements of WORLD_DELIVERIES: a target, an event's type and the event. */
enum { DELIVERY_SIZE = 3 };

typedef struct Step {
    lua_State *L;
    bool failed;
} Step;

/* The arguments of a filter or pre-solve callback. */
typedef struct CallbackArguments {
    const char *method;
    EntityId own, other;
    bool has_point;
    Vec3 point, normal;
} CallbackArguments;

static void push_event(lua_State *L, Event event) {
    lua_createtable(L, 0, EVENTS[event.type].field_count);
    put_string(L, KEY_type, EVENTS[event.type].type);
    if (event.type == EVENT_CONSTRAINT_BROKEN) {
        put_entity(L, KEY_constraint, WORLD, ENTITY_CONSTRAINT, event.a);
        put_number(L, KEY_impulse, event.impulse);
        return;
    }
    put_entity(L, EVENTS[event.type].first, WORLD, ENTITY_SLOT, event.a);
    put_entity(L, EVENTS[event.type].second, WORLD, ENTITY_SLOT, event.b);
    if (EVENTS[event.type].has_point) {
        put_vector(L, KEY_point, event.point);
        put_vector(L, KEY_normal, event.normal);
    }
    if (event.type == EVENT_HIT) {
        put_number(L, KEY_approach_speed, event.approach_speed);
        put_number(L, KEY_impulse, event.impulse);
    }
}

static size_t count_events(lua_State *L) {
    return check_world(L, WORLD)->events.published;
}

static int get_events(lua_State *L) {
    Event *events = push_scratch_for(L, count_events, sizeof *events);
    const Events *source = &check_world(L, WORLD)->events;
    uint32_t count = source->published;
    if (count > 0)
        memcpy(events, source->list.items, count * sizeof *events);
    lua_createtable(L, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        push_event(L, events[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

/* Pushes a shape's callback target if it has one, and else nothing. */
static bool push_target(lua_State *L, EntityId slot) {
    if (!push_known_entity(L, WORLD, slot))
        return false;
    if (lua_getiuservalue(L, -1, SLOT_CALLBACK_TARGET) == LUA_TNIL) {
        lua_pop(L, 2);
        return false;
    }
    lua_replace(L, -2);
    return true;
}

/* Leaves one result, which is nil after an error. */
static void call_protected(Step *step, int argument_count) {
    lua_State *L = step->L;
    if (lua_pcall(L, argument_count, 1, 0) == LUA_OK)
        return;
    if (!step->failed)
        lua_copy(L, -1, FIRST_ERROR);
    step->failed = true;
    lua_pop(L, 1);
    lua_pushnil(L);
}

/* Protected. Takes the world, a target and a Question, and returns the callback's result. */
static int call_target(lua_State *L) {
    const CallbackArguments *arguments = lua_touserdata(L, 3);
    if (lua_getfield(L, 2, arguments->method) == LUA_TNIL)
        return 0;
    lua_pushvalue(L, 2);
    push_entity(L, WORLD, ENTITY_SLOT, arguments->own);
    push_entity(L, WORLD, ENTITY_SLOT, arguments->other);
    if (arguments->has_point) {
        push_vector(L, arguments->point);
        push_vector(L, arguments->normal);
    }
    lua_call(L, arguments->has_point ? 5 : 3, 1);
    return 1;
}

/* This runs below world_run_substep on the C stack, so nothing outside the protected call may raise. */
static bool target_allows(Step *step, CallbackArguments *arguments) {
    lua_State *L = step->L;
    int top = lua_gettop(L);
    bool allows = true;
    lua_pushvalue(L, CALL_TARGET);
    lua_pushvalue(L, WORLD);
    if (push_target(L, arguments->own)) {
        lua_pushlightuserdata(L, arguments);
        call_protected(step, 3);
        allows = !lua_isboolean(L, -1) || lua_toboolean(L, -1);
    }
    lua_settop(L, top);
    return allows;
}

/* Calls both targets, whatever the first returns. For each, the normal points away from its own shape. */
static bool targets_allow(Step *step, CallbackArguments arguments) {
    bool first_allows = target_allows(step, &arguments);
    CallbackArguments mirrored = arguments;
    mirrored.own = arguments.other;
    mirrored.other = arguments.own;
    mirrored.normal = vec3_neg(arguments.normal);
    return target_allows(step, &mirrored) && first_allows;
}

static bool filter_contact(void *context, Slot *a, Slot *b) {
    return targets_allow(
        context, (CallbackArguments){.method = "on_contact_filter", .own = a->entity.id, .other = b->entity.id});
}

static bool pre_solve(void *context, Slot *a, Slot *b, Vec3 point, Vec3 normal) {
    return targets_allow(context, (CallbackArguments){"on_pre_solve", a->entity.id, b->entity.id, true, point, normal});
}

static void queue_event(lua_State *L, int queue, Event event) {
    WorldHandle *owner = get_handle_owner(L, WORLD);
    int target_count = push_target(L, event.a);
    target_count += push_target(L, event.b);
    if (target_count > 0)
        push_event(L, event);
    for (int target = 1; target <= target_count; target++) {
        lua_pushvalue(L, queue + target);
        lua_rawseti(L, queue, owner->queued_count + 1);
        lua_pushinteger(L, event.type);
        lua_rawseti(L, queue, owner->queued_count + 2);
        lua_pushvalue(L, -1);
        lua_rawseti(L, queue, owner->queued_count + 3);
        owner->queued_count += DELIVERY_SIZE;
    }
    lua_settop(L, queue);
}

/* Protected. Takes the world. The queue belongs to the world, so where a target steps again, the events of that step
 * follow the rest of these. */
static int queue_events(lua_State *L) {
    if (lua_getiuservalue(L, WORLD, WORLD_DELIVERIES) == LUA_TNIL) {
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, WORLD, WORLD_DELIVERIES);
    }
    int queue = lua_gettop(L);
    const World *world;
    for (uint32_t i = 0; (world = get_handle_world(L, WORLD)) && i < world->events.published; i++)
        if (EVENTS[world->events.list.items[i].type].method)
            queue_event(L, queue, world->events.list.items[i]);
    return 0;
}

/* Protected. Takes a delivery. */
static int deliver(lua_State *L) {
    if (lua_getfield(L, 1, EVENTS[lua_tointeger(L, 2)].method) == LUA_TNIL)
        return 0;
    lua_pushvalue(L, 1);
    lua_pushvalue(L, 3);
    lua_call(L, 2, 0);
    return 0;
}

static void deliver_queued(Step *step) {
    lua_State *L = step->L;
    WorldHandle *owner = get_handle_owner(L, WORLD);
    lua_pushcfunction(L, deliver);
    lua_getiuservalue(L, WORLD, WORLD_DELIVERIES);
    int queue = lua_gettop(L);
    while (get_handle_world(L, WORLD) && owner->delivered_count < owner->queued_count) {
        lua_pushvalue(L, queue - 1);
        for (int i = 0; i < DELIVERY_SIZE; i++) {
            lua_rawgeti(L, queue, ++owner->delivered_count);
            lua_pushboolean(L, false);
            lua_rawseti(L, queue, owner->delivered_count);
        }
        call_protected(step, DELIVERY_SIZE);
        lua_settop(L, queue);
    }
    owner->delivered_count = owner->queued_count = 0;
}

static void deliver_casts(Step *step) {
    lua_State *L = step->L;
    if (lua_getiuservalue(L, WORLD, WORLD_CASTS) == LUA_TNIL)
        return;
    push_function(L, get_binding(L)->after_step);
    lua_pushvalue(L, WORLD);
    if (get_handle_world(L, WORLD))
        call_protected(step, 1);
}

/* `queue` is true if there are new events and callback targets. */
static void finish_step(Step *step, bool queue) {
    lua_State *L = step->L;
    WorldHandle *owner = get_handle_owner(L, WORLD);
    if (owner->abandoned) {
        destroy_world(L, WORLD);
        return;
    }
    release_dead_handles(L, WORLD);
    if (queue) {
        owner->is_busy = true;
        lua_pushvalue(L, QUEUE_EVENTS);
        lua_pushvalue(L, WORLD);
        call_protected(step, 1);
        owner->is_busy = false;
    }
    deliver_casts(step);
    if (owner->queued_count > 0)
        deliver_queued(step);
}

static void call_substep_callback(Step *step, double time_step) {
    lua_State *L = step->L;
    WorldHandle *owner = get_handle_owner(L, WORLD);
    if (lua_getiuservalue(L, WORLD, WORLD_SUBSTEP_CALLBACK) != LUA_TNIL) {
        lua_pushvalue(L, WORLD);
        lua_pushnumber(L, time_step);
        owner->is_busy = true;
        call_protected(step, 2);
        owner->is_busy = false;
    }
    lua_pop(L, 1);
}

/* Returns nullptr if the substep callback destroyed the world. Nothing here may raise. */
static World *run_substeps(Step *step, World *world, StepPlan *plan) {
    const WorldHandle *owner = get_handle_owner(step->L, WORLD);
    StepHooks hooks = {filter_contact, pre_solve, step};
    while (plan->finished_count < plan->substep_count) {
        world_begin_substep(world, plan);
        call_substep_callback(step, world->settings.time_step);
        if (!get_handle_world(step->L, WORLD))
            return nullptr;
        world_run_substep(world, plan, owner->has_targets ? &hooks : nullptr);
    }
    return world;
}

static int step_world(lua_State *L) {
    double dt = read_number(argument(L, 2, "dt"), RANGE_NOT_NEGATIVE);
    check_world(L, WORLD);
    const WorldHandle *owner = get_handle_owner(L, WORLD);
    lua_settop(L, 2);
    lua_pushnil(L);
    /* A substep callback may add the first callback target. */
    bool has_substep_callback = lua_getiuservalue(L, WORLD, WORLD_SUBSTEP_CALLBACK) != LUA_TNIL;
    lua_pop(L, 1);
    if (owner->has_targets || has_substep_callback) {
        push_function(L, call_target);
        push_function(L, queue_events);
    }
    World *world = check_idle_world(L, WORLD);

    Step step = {.L = L};
    StepPlan plan;
    Error error;
    if (!world_begin_step(world, dt, &plan, &error))
        raise_failure(L, &error);
    double remainder = world->remainder;
    world = run_substeps(&step, world, &plan);
    bool stepped = !world || world_end_step(world, &plan, &error);
    if (world)
        finish_step(&step, owner->has_targets && world->events.published > 0);
    if (step.failed) {
        lua_settop(L, FIRST_ERROR);
        return lua_error(L);
    }
    if (!stepped)
        raise_failure(L, &error);
    lua_pushinteger(L, plan.finished_count);
    lua_pushnumber(L, remainder);
    return 2;
}

static int set_substep_callback(lua_State *L) {
    Input callback = argument(L, 2, "callback");
    if (is_given(callback) && callback.type != LUA_TFUNCTION)
        raise_expected(callback, "a function or nil");
    edit_world(L, WORLD);
    lua_settop(L, 2);
    lua_setiuservalue(L, WORLD, WORLD_SUBSTEP_CALLBACK);
    return 0;
}

void open_step(lua_State *L) {
    add_method(L, NAMESPACE_WORLD, "get_events", get_events);
    add_method(L, NAMESPACE_WORLD, "set_substep_callback", set_substep_callback);
    add_method(L, NAMESPACE_WORLD, "step", step_world);
}
