/* Shell sort with Tokuda's ratio of 2.25 between gaps. It is fast on the nearly sorted lists that a step produces. */
#include "base/sort.h"

static void sort_with_gap(SortItem *items, uint32_t count, uint32_t gap) {
    for (uint32_t i = gap; i < count; i++) {
        if (!sort_item_precedes(&items[i], &items[i - gap]))
            continue;
        SortItem item = items[i];
        uint32_t position = i;
        do {
            items[position] = items[position - gap];
            position -= gap;
        } while (position >= gap && sort_item_precedes(&item, &items[position - gap]));
        items[position] = item;
    }
}

void sort_items(SortItem *items, uint32_t count) {
    uint32_t sorted_count = 1;
    while (sorted_count < count && !sort_item_precedes(&items[sorted_count], &items[sorted_count - 1]))
        sorted_count++;
    if (sorted_count >= count)
        return;
    for (uint64_t gap = count / 3; gap > 2; gap = gap * 4 / 9)
        sort_with_gap(items, count, (uint32_t)gap | 1);
    sort_with_gap(items, count, 1);
}
