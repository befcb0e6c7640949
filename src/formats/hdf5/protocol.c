#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700

#include "formats/hdf5/protocol.h"

#include <errno.h>
#include <sys/socket.h>

bool transfer_memory(Channel channel, void *data, size_t size) {
    for (size_t offset = 0; offset < size;) {
        char *start = (char *)data + offset;
        ssize_t count = channel.sending ? send(channel.socket, start, size - offset, MSG_NOSIGNAL)
                                        : recv(channel.socket, start, size - offset, 0);
        if (count > 0)
            offset += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

/* Appends a NUL terminator to received data. */
bool transfer_bytes(Channel channel, FileBytes *bytes) {
    return transfer_memory(channel, &bytes->size, sizeof bytes->size) && bytes->size < SIZE_MAX &&
           (channel.sending || (bytes->data = calloc(bytes->size + 1, 1))) &&
           transfer_memory(channel, bytes->data, bytes->size);
}

static bool transfer_string(Channel channel, char **string) {
    FileBytes bytes = {*string, channel.sending ? strlen(*string) : 0};
    bool succeeded = transfer_bytes(channel, &bytes);
    *string = bytes.data;
    return succeeded;
}

/* When receiving, fills the empty `array` with `item_count` zeroed items. */
#define allocate_items(channel, array, item_count)                                                                     \
    ((channel).sending || (item_count) == 0 ||                                                                         \
     (((array)->items = calloc(item_count, sizeof *(array)->items)) &&                                                 \
      ((array)->count = (array)->capacity = (item_count))))

static bool transfer_members(Channel channel, const ModelField *field, void *group);

static bool transfer_value(Channel channel, const ModelField *field, void *value) {
    uint32_t count = model_count_values(field, value);
    if (!transfer_memory(channel, &count, sizeof count))
        return false;
    if (field->kind == MODEL_GROUP)
        return count == 0 || transfer_members(channel, field, value);
    if (field->kind == MODEL_BLENDINGS) {
        ModelBlendings *list = value;
        bool succeeded = allocate_items(channel, list, count);
        for (uint32_t i = 0; succeeded && i < count; i++)
            succeeded = transfer_members(channel, field, &list->items[i]);
        return succeeded;
    }
    if (field->kind == MODEL_STRINGS) {
        ModelStrings *strings = value;
        bool succeeded = allocate_items(channel, strings, count);
        for (uint32_t i = 0; succeeded && i < count; i++)
            succeeded = transfer_string(channel, &strings->items[i]);
        return succeeded;
    }
    if (field->kind == MODEL_NUMBERS) {
        ModelNumbers *numbers = value;
        return allocate_items(channel, numbers, count) &&
               transfer_memory(channel, numbers->items, count * sizeof(double));
    }
    ModelIntegers *integers = value;
    return allocate_items(channel, integers, count) &&
           transfer_memory(channel, integers->items, count * sizeof(uint32_t));
}

static bool transfer_members(Channel channel, const ModelField *field, void *group) {
    *(bool *)group = true;
    FOR_EACH_MEMBER (member, field)
        if (!transfer_value(channel, member, model_get_member(group, member)))
            return false;
    return true;
}

bool transfer_model(Channel channel, Model *model) {
    return transfer_members(channel, model_get_schema(), model);
}
