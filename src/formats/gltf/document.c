#include "formats/gltf/document.h"

#include <stdio.h>

#include "formats/io/bytes.h"

constexpr size_t GLB_HEADER_BYTES = 12;
constexpr size_t CHUNK_HEADER_BYTES = 8;
constexpr size_t LONG_URI_BYTES = 256;

/* Finds the JSON and binary chunks. Chunk lengths are not rounded up, because some writers omit the padding. */
static bool split_glb(GltfDocument *document, Span *json) {
    Span file = document->source->bytes;
    if (file.length < GLB_HEADER_BYTES || bytes_read_uint32(file.start + 8, false) > file.length)
        return fail(document->error, "byte 8: the file is shorter than the length in its GLB header");
    uint32_t version = bytes_read_uint32(file.start + 4, false), size = bytes_read_uint32(file.start + 8, false);
    if (version != 2)
        return fail(document->error, "byte 4: expected GLB version 2, got %u", version);
    *json = (Span){};
    for (size_t offset = GLB_HEADER_BYTES; offset + CHUNK_HEADER_BYTES <= size;) {
        const char *header = file.start + offset;
        Span chunk = {header + CHUNK_HEADER_BYTES, bytes_read_uint32(header, false)};
        if (chunk.length > file.length - offset - CHUNK_HEADER_BYTES)
            return fail(document->error, "byte %zu: a chunk extends past the end of the file", offset);
        if (!json->start && memcmp(header + 4, "JSON", 4) == 0)
            *json = chunk;
        else if (!document->binary_chunk.start && memcmp(header + 4, "BIN", 4) == 0)
            document->binary_chunk = chunk;
        offset += CHUNK_HEADER_BYTES + chunk.length;
    }
    return json->start || fail(document->error, "the GLB file has no JSON chunk");
}

static bool is_supported_extension(const char *name) {
    static const char *const implemented[] = {
        "EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "KHR_collision_shapes",  "KHR_draco_mesh_compression",
        "KHR_implicit_shapes",     "KHR_meshopt_compression", "KHR_mesh_quantization", "KHR_physics_rigid_bodies"};
    /* Extensions whose names contain these do not affect geometry. */
    static const char *const ignored[] = {"_animation",  "_audio",   "_interactivity", "_lights",  "_material",
                                          "_techniques", "_texture", "_xmp",           "KHR_node_"};
    for (size_t i = 0; i < COUNT_OF(implemented); i++)
        if (strcmp(name, implemented[i]) == 0)
            return true;
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        if (strstr(name, ignored[i]))
            return true;
    return false;
}

static bool check_compatibility(const GltfDocument *document) {
    const json_t *asset = json_object_get(document->root, "asset");
    const char *version = gltf_get_string(asset, "version"), *min_version = gltf_get_string(asset, "minVersion");
    if (!version || version[0] != '2' || is_digit(version[1]))
        return fail(document->error, "asset.version: expected glTF 2, got %.20s", version ? version : "no version");
    if (min_version && strcmp(min_version, "2.0") > 0)
        return fail(document->error, "asset.minVersion: the file requires glTF %.20s, but only 2.0 is supported",
                    min_version);
    for (size_t i = 0; i < gltf_count_items(document, "extensionsRequired"); i++) {
        const char *name = json_string_value(gltf_get_item(document, "extensionsRequired", i));
        if (name && !is_supported_extension(name))
            return fail(document->error, "the file requires the unsupported extension %.80s", name);
    }
    return true;
}

/* The first string from `cursor` on that is a long data URI without escapes, or an empty span. */
static Span find_long_uri(const char *cursor, const char *end) {
    for (const char *open = memchr(cursor, '"', (size_t)(end - cursor)), *close; open; open = close) {
        close = memchr(open + 1, '"', (size_t)(end - open - 1));
        Span text = {open + 1, close ? (size_t)(close - open - 1) : 0};
        if (text.length >= LONG_URI_BYTES && memcmp(text.start, "data:", 5) == 0 &&
            !memchr(text.start, '\\', text.length))
            return text;
    }
    return (Span){};
}

/* Embedded buffers and images make up most of a file, and Jansson copies strings one byte at a time. It therefore
 * parses a copy of `json` in which each long data URI is replaced by its index in `long_uris`. */
static bool parse_document(GltfDocument *document, Span json) {
    const char *cursor = json.start, *end = json.start + json.length;
    char *copy = malloc(json.length + 1), *out = copy;
    if (!copy)
        return fail_memory(document->error);
    for (Span uri; (uri = find_long_uri(cursor, end)).start; cursor = uri.start + uri.length) {
        if (!array_push(&document->long_uris, uri))
            return free(copy), fail_memory(document->error);
        memcpy(out, cursor, (size_t)(uri.start - cursor));
        out += uri.start - cursor;
        out += snprintf(out, uri.length, GLTF_LONG_URI_PREFIX "%u", document->long_uris.count - 1);
    }
    memcpy(out, cursor, (size_t)(end - cursor));
    Span text = {copy, (size_t)(out - copy) + (size_t)(end - cursor)};
    document->root = parse_json_object(text, JSON_ALLOW_NUL, document->error);
    free(copy);
    return document->root != nullptr;
}

bool gltf_open(GltfDocument *document, const ModelSource *source, Error *error) {
    *document = (GltfDocument){.source = source, .error = error};
    Span json = source->bytes;
    if (json.length >= 4 && memcmp(json.start, "glTF", 4) == 0 && !split_glb(document, &json))
        return false;
    if (!parse_document(document, json) || !check_compatibility(document))
        return false;
    document->buffers = calloc(gltf_count_items(document, "buffers") + 1, sizeof(GltfBytes));
    document->decoded_views = calloc(gltf_count_items(document, "bufferViews") + 1, sizeof(GltfBytes));
    return (document->buffers && document->decoded_views) || fail_memory(error);
}

static void free_bytes(GltfBytes *items, size_t count) {
    for (size_t i = 0; items && i < count; i++)
        free(items[i].owned);
    free(items);
}

void gltf_close(GltfDocument *document) {
    free_bytes(document->buffers, gltf_count_items(document, "buffers"));
    free_bytes(document->decoded_views, gltf_count_items(document, "bufferViews"));
    array_free(&document->long_uris);
    json_decref(document->root);
}

static bool convert_to_integer(const json_t *json, uint32_t *integer) {
    double value = json_number_value(json);
    if (!json_is_number(json) || value < 0 || value > UINT32_MAX || value != floor(value))
        return false;
    *integer = (uint32_t)value;
    return true;
}

bool gltf_read_integer(const GltfDocument *document, const json_t *object, const char *key, uint32_t *integer) {
    const json_t *json = json_object_get(object, key);
    return !json || convert_to_integer(json, integer) ||
           fail(document->error, "%s must be a non-negative integer", key);
}

bool gltf_read_numbers(const GltfDocument *document, const json_t *object, const char *key, uint32_t count,
                       double *numbers) {
    const json_t *array = json_object_get(object, key);
    for (uint32_t i = 0; array && i < count; i++) {
        if (json_array_size(array) != count || !json_is_number(json_array_get(array, i)))
            return fail(document->error, "%s must hold %u numbers", key, count);
        numbers[i] = json_number_value(json_array_get(array, i));
    }
    return true;
}

json_t *gltf_resolve(const GltfDocument *document, const char *list, const json_t *reference, uint32_t *index) {
    uint32_t integer;
    if (!convert_to_integer(reference, &integer))
        return error_format(document->error, "expected an index into %s", list), nullptr;
    json_t *item = gltf_get_item(document, list, integer);
    if (!json_is_object(item))
        return error_format(document->error, "%s[%u] is missing", list, integer), nullptr;
    if (index)
        *index = integer;
    return item;
}
