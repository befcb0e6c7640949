#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700

#include "base/limits.h"
#include "formats/hdf5/layout.h"

/* An upper bound on the deflate compression ratio, which bounds the decoded size of a valid file. */
#define MAX_COMPRESSION 1100
#define MAX_VALUES (6.0 * MAX_ELEMENTS) /* of one array */

typedef struct Reader {
    hid_t links;        /* the link access list */
    double byte_budget; /* remaining decoded bytes that the file size permits */
    Error *error;
} Reader;

/* An open dataset or attribute. */
typedef struct StoredArray {
    hid_t id, type;
    bool attribute;
    int rank;
    hsize_t dims[H5S_MAX_RANK];
    size_t count;
} StoredArray;

static bool fail_corrupt(const Reader *reader) {
    return fail(reader->error, "cannot be read: it is corrupt, links to another file, or needs a filter plugin");
}

static herr_t reject_external_link(const char *parent_file, const char *parent_group, const char *file,
                                   const char *object, unsigned *flags, hid_t access, void *context) {
    (void)parent_file, (void)parent_group, (void)file, (void)object, (void)flags, (void)access, (void)context;
    return -1;
}

/* Sets `id` to the object at `location`, or to a negative value if a link on its path is absent. */
static bool open_object(const Reader *reader, const Hdf5Location *location, hid_t *id) {
    Hdf5Location path = *location;
    *id = location->base;
    for (char *rest, *link_name = strtok_r(path.object, "/", &rest); link_name;
         link_name = strtok_r(nullptr, "/", &rest)) {
        htri_t exists = H5Lexists(*id, link_name, reader->links);
        if (exists == 0)
            return *id = H5I_INVALID_HID, true;
        if (exists < 0 || (*id = H5Oopen(*id, link_name, reader->links)) < 0)
            return fail_corrupt(reader);
    }
    return true;
}

static bool check_storage(const Reader *reader, hid_t dataset) {
    hid_t creation = H5Dget_create_plist(dataset);
    if (creation < 0)
        return fail(reader->error, "expected a dataset");
    return (H5Pget_layout(creation) != H5D_VIRTUAL && H5Pget_external_count(creation) == 0) ||
           fail(reader->error, "stores its values in another file");
}

static bool read_dimensions(Reader *reader, StoredArray *stored) {
    hid_t space = stored->attribute ? H5Aget_space(stored->id) : H5Dget_space(stored->id);
    stored->type = stored->attribute ? H5Aget_type(stored->id) : H5Dget_type(stored->id);
    stored->rank = H5Sget_simple_extent_ndims(space);
    if (stored->type < 0 || stored->rank < 0 || stored->rank > H5S_MAX_RANK ||
        H5Sget_simple_extent_dims(space, stored->dims, nullptr) < 0)
        return fail_corrupt(reader);
    double count = H5Sget_simple_extent_type(space) != H5S_NULL;
    for (int i = 0; i < stored->rank; i++)
        count *= (double)stored->dims[i];
    double size = count * (double)H5Tget_size(stored->type);
    double storage_size =
        (double)(stored->attribute ? H5Aget_storage_size(stored->id) : H5Dget_storage_size(stored->id));
    if (!(size <= (storage_size + 64) * MAX_COMPRESSION && (reader->byte_budget -= size) >= 0))
        return fail(reader->error, "the file is too short for its %.0f values", count);
    if (count > MAX_VALUES)
        return fail(reader->error, "more than the limit of %.0f values", MAX_VALUES);
    stored->count = (size_t)count;
    return true;
}

static bool read_raw(const Reader *reader, const StoredArray *stored, hid_t type, void *buffer) {
    return (stored->attribute ? H5Aread(stored->id, type, buffer)
                              : H5Dread(stored->id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer)) >= 0 ||
           fail_corrupt(reader);
}

static bool read_numbers(const Reader *reader, const StoredArray *stored, const ModelField *field, void *value) {
    if (H5Tget_class(stored->type) != H5T_INTEGER && H5Tget_class(stored->type) != H5T_FLOAT)
        return fail(reader->error, "expected numbers");
    if (field->width && stored->rank > 1 && stored->dims[stored->rank - 1] != field->width)
        return fail(reader->error, "expected rows of %u numbers", field->width);
    double *numbers = calloc(stored->count, sizeof *numbers);
    bool read = (numbers || fail_memory(reader->error)) && read_raw(reader, stored, H5T_NATIVE_DOUBLE, numbers) &&
                model_value_reserve(field, value, stored->count, reader->error);
    for (size_t i = 0; read && i < stored->count; i++)
        read = model_value_append(field, value, numbers[i], reader->error);
    free(numbers);
    return read;
}

/* Fixed-length strings are read inline, and variable-length strings as pointers. */
static bool read_strings(const Reader *reader, const StoredArray *stored, ModelStrings *strings) {
    if (H5Tget_class(stored->type) != H5T_STRING)
        return fail(reader->error, "expected text");
    bool pointers = H5Tis_variable_str(stored->type) > 0;
    size_t size = pointers ? sizeof(char *) : H5Tget_size(stored->type);
    char *buffer = calloc(stored->count, size);
    bool read = (buffer || fail_memory(reader->error)) && read_raw(reader, stored, stored->type, buffer);
    for (size_t i = 0; read && i < stored->count; i++) {
        const char *text = pointers ? ((char **)buffer)[i] : buffer + i * size;
        size_t length = text ? strnlen(text, pointers ? SIZE_MAX / 2 : size) : 0;
        read = model_strings_push(strings, text ? text : "", length) || fail_memory(reader->error);
    }
    free(buffer);
    return read;
}

/* Older files store material.type as an integer enumerator. */
static bool read_material_enumerator(const Reader *reader, const StoredArray *stored, ModelStrings *strings) {
    int64_t enumerator = -1;
    if (stored->count == 1 && !read_raw(reader, stored, H5T_NATIVE_INT64, &enumerator))
        return false;
    if (enumerator < 0 || enumerator >= (int64_t)COUNT_OF(MODEL_MATERIAL_TYPES))
        return fail(reader->error, "expected a name, or one integer from 0 to %zu", COUNT_OF(MODEL_MATERIAL_TYPES) - 1);
    const char *name = MODEL_MATERIAL_TYPES[enumerator];
    return model_strings_push(strings, name, strlen(name)) || fail_memory(reader->error);
}

/* Stores the grid dimensions or the row length of `stored` in `shape`, the first member of the group. */
static bool read_shape(const Reader *reader, const StoredArray *stored, const ModelField *first, ModelIntegers *shape) {
    int rank = first->length == 1 ? 2 : (int)first->length;
    if (stored->rank != rank)
        return stored->count == 0 || fail(reader->error, "expected %d dimensions, got %d", rank, stored->rank);
    shape->count = 0;
    if (!model_value_reserve(first, shape, first->length, reader->error))
        return false;
    for (int i = rank - (int)first->length; i < rank; i++)
        if (!model_value_append(first, shape, (double)stored->dims[i], reader->error))
            return false;
    return true;
}

static bool read_array(Reader *reader, const Hdf5Location *location, hid_t id, const ModelField *parent,
                       const ModelField *field, void *group) {
    StoredArray stored = {.id = id, .attribute = location->attribute[0] != '\0'};
    if (stored.attribute)
        stored.id = H5Aopen(stored.id, location->attribute, H5P_DEFAULT);
    if (!(stored.attribute || check_storage(reader, stored.id)) || !read_dimensions(reader, &stored) ||
        (field->shaped && !read_shape(reader, &stored, parent->members, model_get_member(group, parent->members))))
        return false;
    void *value = model_get_member(group, field);
    if (stored.count == 0)
        return true;
    if (field->kind != MODEL_STRINGS)
        return read_numbers(reader, &stored, field, value);
    if (strcmp(field->names[NAMING_LUA], "type") == 0 && H5Tget_class(stored.type) == H5T_INTEGER)
        return read_material_enumerator(reader, &stored, value);
    return read_strings(reader, &stored, value);
}

static bool prefix_location(const Reader *reader, const Hdf5Location *location) {
    error_prefix(reader->error, "%s%s%s: ", location->object, location->attribute[0] ? "@" : "", location->attribute);
    return false;
}

static bool read_members(Reader *reader, const Hdf5Location *location, const ModelField *field, void *group);

/* Reads entries in creation order if the file tracks it, otherwise in name order. */
static bool read_blendings(Reader *reader, hid_t id, const ModelField *field, ModelBlendings *list) {
    H5G_info_t info;
    unsigned order = 0;
    if (H5Gget_info(id, &info) < 0 || H5Pget_link_creation_order(H5Gget_create_plist(id), &order) < 0)
        return fail_corrupt(reader);
    H5_index_t index = order & H5P_CRT_ORDER_TRACKED ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;
    for (hsize_t i = 0; i < info.nlinks; i++) {
        ssize_t length = H5Lget_name_by_idx(id, ".", index, H5_ITER_INC, i, nullptr, 0, reader->links);
        if (length < 0)
            return fail_corrupt(reader);
        if (!array_push(list, (ModelBlending){}) || !array_push(&list->items[i].source_shape, calloc(length + 1, 1)) ||
            !list->items[i].source_shape.items[0])
            return fail_memory(reader->error);
        char *name = list->items[i].source_shape.items[0];
        H5Lget_name_by_idx(id, ".", index, H5_ITER_INC, i, name, (size_t)length + 1, reader->links);
        Hdf5Location entry = {.base = H5Oopen(id, name, reader->links)};
        if (!(entry.base >= 0 || fail_corrupt(reader)) || !read_members(reader, &entry, field, &list->items[i]))
            return error_prefix(reader->error, "%.80s: ", name), false;
    }
    return true;
}

/* Sets `location` and `id` for `field` under its name or else its alias. `id` is negative if neither exists. */
static bool open_member(const Reader *reader, const Hdf5Location *parent, const ModelField *field,
                        Hdf5Location *location, hid_t *id) {
    const char *names[] = {field->names[NAMING_HDF5], field->aliases[NAMING_HDF5]};
    *id = H5I_INVALID_HID;
    for (size_t i = 0; i < COUNT_OF(names) && names[i] && *id < 0; i++) {
        *location = hdf5_join_location(parent, names[i]);
        if (!open_object(reader, location, id))
            return false;
        if (*id >= 0 && !field->members && location->attribute[0] && H5Aexists(*id, location->attribute) == 0)
            *id = H5I_INVALID_HID;
    }
    return true;
}

static bool read_member(Reader *reader, const Hdf5Location *parent_location, const ModelField *parent,
                        const ModelField *field, void *group) {
    Hdf5Location location = *parent_location;
    hid_t id;
    if (!open_member(reader, parent_location, field, &location, &id))
        return prefix_location(reader, &location);
    if (id < 0)
        return true;
    if (!field->members)
        return read_array(reader, &location, id, parent, field, group) || prefix_location(reader, &location);
    if (field->kind == MODEL_BLENDINGS)
        return read_blendings(reader, id, field, model_get_member(group, field)) || prefix_location(reader, &location);
    return read_members(reader, &location, field, model_get_member(group, field));
}

static bool read_members(Reader *reader, const Hdf5Location *location, const ModelField *field, void *group) {
    *(bool *)group = true;
    FOR_EACH_MEMBER (member, field)
        if (member->names[NAMING_HDF5] && !read_member(reader, location, field, member, group))
            return false;
    return true;
}

bool hdf5_read(Span bytes, Model *model, Error *error) {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    H5PLset_loading_state(0);
    Reader reader = {H5Pcreate(H5P_LINK_ACCESS), (double)bytes.length * MAX_COMPRESSION, error};
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    if (H5Pset_elink_cb(reader.links, reject_external_link, nullptr) < 0 || H5Pset_fapl_core(access, 1, false) < 0 ||
        H5Pset_file_image(access, (void *)bytes.start, bytes.length) < 0)
        return fail_memory(error);
    Hdf5Location root = {.base = H5Fopen(HDF5_IMAGE_NAME, H5F_ACC_RDONLY, access)};
    if (root.base < 0)
        return fail(error, "not an HDF5 file, or one that is corrupt or truncated");
    if (!read_members(&reader, &root, model_get_schema(), model))
        return false;

    /* A mesh without connectivity is a polyline. */
    ModelIntegers *nodes = &model->mesh.nodes_per_element;
    return !model->mesh.present || nodes->count > 0 || array_push(nodes, 2) || fail_memory(error);
}
