#include "physics/mover/mover_schema.h"

#include "physics/state/mover.h"
#include "physics/state/schema/common_schemas.h"

// clang-format off
#define SCHEMA_TYPE MoverContact
DEFINE_SCHEMA(MOVER_CONTACT_SCHEMA,
    {1, MEMBER(slot), AS_ID(ENTITY_SLOT)},
    {2, MEMBER(normal), AS_DIRECTION});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE Mover
DEFINE_SCHEMA(MOVER_SCHEMA,
    ENTITY_FIELDS,
    {3, MEMBER(object), AS_LINK(ENTITY_OBJECT)},
    {4, MEMBER(slot), AS_ID(ENTITY_SLOT)},
    {5, MEMBER(filter), AS_RECORD(Filter, FILTER_SCHEMA)},
    {6, MEMBER(radius), AS_DOUBLES(MIN_SIZE, MAX_SIZE)},
    {7, MEMBER(total_height), AS_DOUBLES(MIN_SIZE, 4 * MAX_SIZE)},
    {8, MEMBER(step_height), AS_DOUBLES(0, MAX_STORED_LENGTH)},
    {9, MEMBER(snap_distance), AS_DOUBLES(0, MAX_STORED_LENGTH)},
    {10, MEMBER(min_ground_normal_y), AS_DOUBLES(0, 1)},
    {11, MEMBER(mass), AS_DOUBLES(0, MAX_MASS)},
    {12, MEMBER(max_push_force), AS_DOUBLES(0, HUGE_VAL)},
    {13, MEMBER(position), AS_POSITION},
    {14, MEMBER(ground.slot), AS_ID(ENTITY_SLOT)},
    {15, MEMBER(ground.point), AS_POSITION},
    {16, MEMBER(ground.normal), AS_DIRECTION},
    {17, MEMBER(ground_transform), AS_TRANSFORM},
    {18, MEMBER(weight_fraction), AS_DOUBLES(0, 1)},
    {19, MEMBER(dropping), AS_BOOL},
    {20, MEMBER(was_teleported), AS_BOOL},
    {21, MEMBER(last_move_time), AS_ANY_DOUBLES},
    {22, MEMBER(push_duration), AS_FINITE},
    {23, MEMBER(push_velocity), AS_FINITE},
    {24, MEMBER(contact_count), AS_UNSIGNED(MAX_MOVER_HITS)},
    {25, MEMBER(contacts), AS_RECORD(MoverContact, MOVER_CONTACT_SCHEMA)},
    {0, MEMBER(next), AS_DERIVED},
    {0, MEMBER(previous), AS_DERIVED},
    {0, MEMBER(scratch), AS_DERIVED});
#undef SCHEMA_TYPE
// clang-format on

static bool load_mover(Entity *entity, Error *error) {
    Mover *mover = (Mover *)entity;
    const Slot *capsule = world_find_slot(entity->world, mover->slot);
    if (mover_get_object(mover)->mover || (capsule && capsule->object != mover->object) ||
        mover->total_height < 2 * mover->radius || mover->total_height / 2 - mover->radius > MAX_SIZE)
        return fail(error, "the mover's object or capsule is invalid");
    mover_attach(mover, mover_get_object(mover));
    return true;
}

const EntityType MOVER_TYPE = {.schema = &MOVER_SCHEMA, .load = load_mover};
