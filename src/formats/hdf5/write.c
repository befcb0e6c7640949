#include "formats/hdf5/layout.h"

#define DEFLATE_LEVEL 4
#define IMAGE_GROWTH_BYTES (1 << 20)

typedef struct Extent {
    int rank;
    hsize_t dims[3];
} Extent;

static Extent get_extent(const ModelField *parent, const ModelField *field, const void *group) {
    hsize_t count = model_count_values(field, model_get_member(group, field)), width = field->width;
    if (field->shaped) {
        const ModelIntegers *shape = model_get_member(group, parent->members);
        if (shape->count == 3)
            return (Extent){3, {shape->items[0], shape->items[1], shape->items[2]}};
        width = shape->items[0];
    }
    return width ? (Extent){2, {count / width, width}} : (Extent){field->length != 1, {count}};
}

static hid_t create_string_type() {
    hid_t type = H5Tcopy(H5T_C_S1);
    return H5Tset_size(type, H5T_VARIABLE) < 0 || H5Tset_cset(type, H5T_CSET_UTF8) < 0 ? H5I_INVALID_HID : type;
}

/* One shuffled, deflated chunk without timestamps, so that the output is deterministic. */
static hid_t create_dataset_options(const ModelField *field, Extent extent) {
    hid_t options = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(options, false);
    if (extent.dims[0] > 0 && field->kind != MODEL_STRINGS && H5Zfilter_avail(H5Z_FILTER_DEFLATE) > 0) {
        H5Pset_chunk(options, extent.rank, extent.dims);
        H5Pset_shuffle(options);
        H5Pset_deflate(options, DEFLATE_LEVEL);
    }
    return options;
}

/* Numbers are stored as float64 and integers as int32, in which MODEL_NO_INDEX is -1. */
static bool write_array(const Hdf5Location *location, const ModelField *field, const void *value, Extent extent) {
    hid_t in_memory = H5T_NATIVE_INT32, in_file = H5T_STD_I32LE;
    const void *items;
    if (field->kind == MODEL_NUMBERS) {
        in_memory = H5T_NATIVE_DOUBLE;
        in_file = H5T_IEEE_F64LE;
        items = ((const ModelNumbers *)value)->items;
    } else if (field->kind == MODEL_STRINGS) {
        in_memory = in_file = create_string_type();
        items = ((const ModelStrings *)value)->items;
    } else {
        items = ((const ModelIntegers *)value)->items;
    }
    hid_t space = H5Screate_simple(extent.rank, extent.dims, nullptr);
    if (location->attribute[0]) {
        hid_t attribute = H5Acreate_by_name(location->base, location->object, location->attribute, in_file, space,
                                            H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        return H5Awrite(attribute, in_memory, items) >= 0 && H5Aclose(attribute) >= 0;
    }
    hid_t dataset = H5Dcreate2(location->base, location->object, in_file, space, H5P_DEFAULT,
                               create_dataset_options(field, extent), H5P_DEFAULT);
    return (!items || H5Dwrite(dataset, in_memory, H5S_ALL, H5S_ALL, H5P_DEFAULT, items) >= 0) &&
           H5Dclose(dataset) >= 0;
}

static hid_t create_group(hid_t base, const char *name, bool ordered) {
    hid_t options = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_obj_track_times(options, false);
    if (ordered)
        H5Pset_link_creation_order(options, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    return H5Gcreate2(base, name, H5P_DEFAULT, options, H5P_DEFAULT);
}

static bool write_members(const Hdf5Location *location, const ModelField *field, const void *group, Error *error);

static bool write_blendings(hid_t id, const ModelField *field, const ModelBlendings *list, Error *error) {
    for (uint32_t i = 0; i < list->count; i++) {
        const char *name = list->items[i].source_shape.items[0];
        Hdf5Location entry = {strchr(name, '/') ? H5I_INVALID_HID : create_group(id, name, false), ".", ""};
        if (entry.base < 0)
            return fail(error, "blending[%u].source_shape must be unique and contain no '/' for HDF5", i + 1);
        if (!write_members(&entry, field, &list->items[i], error))
            return false;
    }
    return true;
}

static bool write_member(const Hdf5Location *location, const ModelField *parent, const ModelField *field,
                         const void *group, Error *error) {
    const void *value = model_get_member(group, field);
    if (!field->members) {
        /* An empty connectivity dataset distinguishes a point cloud from a polyline. */
        Extent extent = get_extent(parent, field, group);
        bool required = model_count_values(field, value) > 0 || (field->shaped && extent.dims[1] > 2);
        return !required || write_array(location, field, value, extent) ||
               fail(error, "libhdf5 could not write %s", location->object);
    }
    if (model_count_values(field, value) == 0)
        return true;
    hid_t id = location->attribute[0] ? location->base
                                      : create_group(location->base, location->object, field->kind != MODEL_GROUP);
    if (id < 0)
        return fail(error, "libhdf5 could not write %s", location->object);
    return field->kind == MODEL_GROUP ? write_members(location, field, value, error)
                                      : write_blendings(id, field, value, error);
}

static bool write_members(const Hdf5Location *location, const ModelField *field, const void *group, Error *error) {
    FOR_EACH_MEMBER (member, field) {
        if (!member->names[NAMING_HDF5])
            continue;
        Hdf5Location member_location = hdf5_join_location(location, member->names[NAMING_HDF5]);
        if (!write_member(&member_location, field, member, group, error))
            return false;
    }
    return true;
}

bool hdf5_write(const Model *model, FileBytes *bytes, Error *error) {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    if (H5Pset_fapl_core(access, IMAGE_GROWTH_BYTES, false) < 0)
        return fail_memory(error);
    Hdf5Location root = {.base = H5Fcreate(HDF5_IMAGE_NAME, H5F_ACC_TRUNC, H5P_DEFAULT, access)};
    if (!write_members(&root, model_get_schema(), model, error))
        return false;
    ssize_t size = H5Fflush(root.base, H5F_SCOPE_GLOBAL) < 0 ? -1 : H5Fget_file_image(root.base, nullptr, 0);
    *bytes = (FileBytes){size > 0 ? malloc((size_t)size) : nullptr, (size_t)size};
    return (bytes->data && H5Fget_file_image(root.base, bytes->data, bytes->size) == size) || fail_memory(error);
}
