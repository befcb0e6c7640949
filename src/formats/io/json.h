/* Jansson, made independent of the host's locale and of its json_set_alloc_funcs. */
#ifndef FORMATS_IO_JSON_H
#define FORMATS_IO_JSON_H

#include <jansson.h>

#include "formats/io/file.h"

/* Returns a new reference to the object in `bytes`, or nullptr. All numbers are decoded as reals. `flags` are
 * additional flags for json_loadb. */
json_t *parse_json_object(Span bytes, size_t flags, Error *error);

/* Writes `root` as one line. Reals have 17 significant digits, so they round-trip exactly. The caller frees
 * `bytes->data`, also after a failure. */
bool serialize_json(const json_t *root, FileBytes *bytes, Error *error);

#endif
