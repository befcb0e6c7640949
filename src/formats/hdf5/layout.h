/* Converts between a model and the bytes of SuperDex's .mochi.h5. These functions leave libhdf5 objects open, so only
 * hdf5_converter may call them. */
#ifndef FORMATS_HDF5_LAYOUT_H
#define FORMATS_HDF5_LAYOUT_H

#include <hdf5.h>
#include <stdio.h>

#include "formats/io/file.h"
#include "formats/model/schema.h"

/* libhdf5 requires a name for an in-memory file. No real file can have this path. */
#define HDF5_IMAGE_NAME "/dev/null/model"

bool hdf5_read(Span bytes, Model *model, Error *error);
bool hdf5_write(const Model *model, FileBytes *bytes, Error *error);

/* A dataset, group or attribute, in the notation of the schema: "sdf/grid@grid_min". */
typedef struct Hdf5Location {
    hid_t base;
    char object[64];    /* from `base` */
    char attribute[32]; /* empty for the object itself */
} Hdf5Location;

static inline Hdf5Location hdf5_join_location(const Hdf5Location *group, const char *name) {
    Hdf5Location location = *group;
    size_t to_object = location.attribute[0] ? 0 : strcspn(name, "@");
    strncat(location.object, name, to_object);
    strncat(location.attribute, name + to_object + (name[to_object] == '@'),
            sizeof location.attribute - strlen(location.attribute) - 1);
    return location;
}

#endif
