#include "physics/state/compound/slot_array.h"

/* Node n of the Fenwick tree is slots.items[n - 1], and counts the tombstones in the last get_node_span(n) positions
 * before n. */
static uint32_t get_node_span(uint32_t node) {
    return node & -node;
}

bool slot_array_reserve(Object *object, uint32_t extra) {
    size_t used = object->slots.count ? object->slots.count : object->slot_count;
    return used + extra <= 1 || array_reserve(&object->slots, used + extra);
}

static void append_entry(Object *object, uint32_t slot) {
    uint32_t node = object->slots.count + 1, tombstone_count = 0;
    for (uint32_t offset = 1; offset < get_node_span(node); offset *= 2)
        tombstone_count += object->slots.items[node - offset - 1].tombstone_count;
    array_append(&object->slots, ((SlotEntry){slot, tombstone_count}));
}

void slot_array_append(Object *object, Slot *slot) {
    if (object->slot_count == 1)
        append_entry(object, object->first_slot);
    slot->array_position = object->slots.count;
    if (object->slot_count++ == 0)
        object->first_slot = slot->entity.id.index;
    else
        append_entry(object, slot->entity.id.index);
}

static void compact_slots(Object *object) {
    uint32_t count = 0;
    for (uint32_t position = 0; position < object->slots.count; position++) {
        Slot *slot = world_get_slot(object->entity.world, object->slots.items[position].slot);
        if (!slot)
            continue;
        if (position != count)
            entity_mark_modified(&slot->entity);
        slot->array_position = count;
        object->slots.items[count++] = (SlotEntry){slot->entity.id.index, 0};
    }
    object->slots.count = count;
}

void slot_array_remove(Object *object, const Slot *slot) {
    if (--object->slot_count == 0) {
        object->first_slot = 0;
        return;
    }
    if (slot->array_position + 1 == object->slots.count) {
        object->slots.count--;
    } else {
        object->slots.items[slot->array_position].slot = 0;
        for (uint32_t node = slot->array_position + 1; node <= object->slots.count; node += get_node_span(node))
            object->slots.items[node - 1].tombstone_count++;
    }
    if (object->slot_count <= MAX_UNINDEXED_SLOTS || object->slots.count > 2 * object->slot_count)
        compact_slots(object);
    if (object->first_slot == slot->entity.id.index)
        object->first_slot = object_find_slot(object, 0);
    if (object->slot_count == 1)
        object->slots.count = 0;
}

uint32_t object_find_slot(const Object *object, uint32_t index) {
    uint32_t position = 0, span = 1;
    while (2 * span <= object->slots.count)
        span *= 2;
    for (; span > 0; span /= 2) {
        if (position + span > object->slots.count)
            continue;
        uint32_t live_count = span - object->slots.items[position + span - 1].tombstone_count;
        if (live_count <= index) {
            position += span;
            index -= live_count;
        }
    }
    return object->slots.items[position].slot;
}

uint32_t slot_get_index(const Slot *slot) {
    uint32_t index = slot->array_position;
    if (index == 0)
        return 0;
    const Object *object = slot_get_object(slot);
    if (object->slots.count != object->slot_count)
        for (uint32_t node = slot->array_position; node > 0; node -= get_node_span(node))
            index -= object->slots.items[node - 1].tombstone_count;
    return index;
}
