/* The container and JSON of a glTF 2 or GLB file. */
#ifndef FORMATS_GLTF_DOCUMENT_H
#define FORMATS_GLTF_DOCUMENT_H

#include "formats/io/json.h"
#include "formats/readers/formats.h"

/* A long data URI is replaced, before parsing, by this prefix and its index in GltfDocument.long_uris. */
#define GLTF_LONG_URI_PREFIX "data:@"

typedef struct GltfBytes {
    Span bytes;  /* `start` is nullptr until the first use */
    char *owned; /* nullptr if `bytes` is borrowed */
} GltfBytes;

typedef struct GltfDocument {
    const ModelSource *source;
    Error *error;
    json_t *root;
    Span binary_chunk;
    ARRAY(Span) long_uris;
    GltfBytes *buffers;       /* by buffer index */
    GltfBytes *decoded_views; /* by buffer view index, for compressed views */
    size_t loaded_bytes;      /* total size of external buffers and decoded views */
} GltfDocument;

/* Parses `source->bytes`. `source` and `error` must outlive `document`. Call gltf_close also after a failure. */
bool gltf_open(GltfDocument *document, const ModelSource *source, Error *error);
void gltf_close(GltfDocument *document);

/* The length of the top-level array `list`. */
static inline size_t gltf_count_items(const GltfDocument *document, const char *list) {
    return json_array_size(json_object_get(document->root, list));
}

static inline json_t *gltf_get_item(const GltfDocument *document, const char *list, size_t index) {
    return json_array_get(json_object_get(document->root, list), index);
}

static inline json_t *gltf_get_extension(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}

/* The member `key` if it is a string, else nullptr. */
static inline const char *gltf_get_string(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* These two leave the output unchanged if `key` is absent. */
bool gltf_read_integer(const GltfDocument *document, const json_t *object, const char *key, uint32_t *integer);
bool gltf_read_numbers(const GltfDocument *document, const json_t *object, const char *key, uint32_t count,
                       double *numbers);

/* The object at index `reference` of the top-level array `list`, or nullptr on error. `index` may be nullptr. */
json_t *gltf_resolve(const GltfDocument *document, const char *list, const json_t *reference, uint32_t *index);

#endif
