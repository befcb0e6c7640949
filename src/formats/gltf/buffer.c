#include "formats/gltf/buffer.h"

#include <limits.h>

#include "formats/gltf/meshopt.h"

/* A buffer outside the model's directory must have one of these, so that a model cannot read arbitrary files. */
static const char *const BUFFER_EXTENSIONS[] = {"bin", "glbin", "glbuf", nullptr};

static bool decode_base64(Span text, FileBytes *bytes, Error *error) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[256];
    memset(values, UINT8_MAX, sizeof values);
    for (uint8_t i = 0; i < 64; i++)
        values[(unsigned char)alphabet[i]] = i;
    char *out = bytes->data = malloc(text.length / 4 * 3 + 3);
    if (!out)
        return fail_memory(error);
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < text.length && text.start[i] != '='; i++) {
        uint8_t value = values[(unsigned char)text.start[i]];
        if (value == UINT8_MAX)
            return fail(error, "the embedded data is not base64 at character %zu", i + 1);
        bits = bits << 6 | value;
        if ((bit_count += 6) >= 8)
            *out++ = (char)(bits >> (bit_count -= 8));
    }
    bytes->size = (size_t)(out - bytes->data);
    return true;
}

static int parse_hex_digit(char c) {
    static const char digits[] = "0123456789abcdef";
    const char *found = c ? strchr(digits, to_ascii_lowercase(c)) : nullptr;
    return found ? (int)(found - digits) : -1;
}

/* Decodes percent escapes, and converts the backslashes that some Windows exporters write to slashes. */
static char *convert_uri_to_path(const char *uri) {
    char *path = malloc(strlen(uri) + 1), *out = path;
    for (; path && *uri; uri++) {
        int high = *uri == '%' ? parse_hex_digit(uri[1]) : -1, low = high >= 0 ? parse_hex_digit(uri[2]) : -1;
        bool escape = low >= 0 && high + low > 0;
        *out++ = (char)(escape ? high * 16 + low : *uri == '\\' ? '/' : *uri);
        uri += escape ? 2 : 0;
    }
    if (path)
        *out = '\0';
    return path;
}

static bool decode_data_uri(GltfDocument *document, const char *uri, FileBytes *bytes) {
    static const char marker[] = ";base64";
    Span text = {uri, strlen(uri)};
    bool is_long = strncmp(uri, GLTF_LONG_URI_PREFIX, strlen(GLTF_LONG_URI_PREFIX)) == 0;
    unsigned long index = is_long ? strtoul(uri + strlen(GLTF_LONG_URI_PREFIX), nullptr, 10) : ULONG_MAX;
    if (index < document->long_uris.count) {
        text = document->long_uris.items[index];
        document->long_uris.items[index].length = 0;
    }
    const char *comma = memchr(text.start, ',', text.length);
    size_t header_length = comma ? (size_t)(comma - text.start) : 0;
    if (header_length < strlen(marker) || memcmp(comma - strlen(marker), marker, strlen(marker)) != 0)
        return fail(document->error, "embedded data must be base64");
    return decode_base64((Span){comma + 1, text.length - header_length - 1}, bytes, document->error);
}

static bool read_uri(GltfDocument *document, const char *uri, FileBytes *bytes) {
    Error *error = document->error;
    if (strncmp(uri, "data:", 5) == 0)
        return decode_data_uri(document, uri, bytes);
    if (!document->source->path)
        return fail(error, "'%.200s' must be embedded, since a model given as bytes has no directory", uri);
    if (uri[strcspn(uri, ":/")] == ':')
        return fail(error, "'%.200s': must be a relative path or a data URI", uri);
    char *path = convert_uri_to_path(uri);
    if (!path)
        return fail_memory(error);
    bool read = file_read_relative(document->source->path, path, BUFFER_EXTENSIONS,
                                   MAX_FILE_BYTES - document->loaded_bytes, bytes, error);
    free(path);
    document->loaded_bytes += bytes->size;
    return read || (error_prefix(error, "'%.200s': ", uri), false);
}

static bool load_buffer(GltfDocument *document, const json_t *json, GltfBytes *buffer) {
    const char *uri = gltf_get_string(json, "uri");
    if (uri) {
        FileBytes bytes = {};
        bool succeeded = read_uri(document, uri, &bytes);
        *buffer = (GltfBytes){{bytes.data, bytes.size}, bytes.data};
        if (!succeeded)
            return false;
    } else if (buffer == document->buffers && document->binary_chunk.start) {
        buffer->bytes = document->binary_chunk;
    } else {
        return fail(document->error, "has no uri, and is not the binary chunk of a GLB file");
    }
    uint32_t length = 0;
    return gltf_read_integer(document, json, "byteLength", &length) &&
           (length <= buffer->bytes.length ||
            fail(document->error, "byteLength is %u, but there are %zu bytes", length, buffer->bytes.length));
}

/* Reads the bytes that the members "buffer", "byteOffset" and "byteLength" of `range` select. */
static bool read_range(GltfDocument *document, const json_t *range, uint32_t view_index, Span *bytes) {
    uint32_t index, offset = 0, length = 0;
    const json_t *json = gltf_resolve(document, "buffers", json_object_get(range, "buffer"), &index);
    if (!json || !gltf_read_integer(document, range, "byteOffset", &offset) ||
        !gltf_read_integer(document, range, "byteLength", &length))
        return false;
    GltfBytes *buffer = &document->buffers[index];
    if (!buffer->bytes.start && !load_buffer(document, json, buffer))
        return error_prefix(document->error, "buffers[%u]: ", index), false;
    if ((uint64_t)offset + length > buffer->bytes.length)
        return fail(document->error, "bufferViews[%u] extends past the end of its buffer", view_index);
    *bytes = (Span){buffer->bytes.start + offset, length};
    return true;
}

/* The meshopt extension object of `view`, or nullptr if the view is uncompressed or has an uncompressed copy. */
static const json_t *get_compression(const GltfDocument *document, const json_t *view) {
    static const char *const names[] = {"EXT_meshopt_compression", "KHR_meshopt_compression"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const json_t *compression = gltf_get_extension(view, names[i]);
        if (!compression)
            continue;
        const json_t *buffer = gltf_resolve(document, "buffers", json_object_get(view, "buffer"), nullptr);
        return gltf_get_string(buffer, "uri") ? nullptr : compression;
    }
    return nullptr;
}

bool gltf_read_view(GltfDocument *document, const json_t *owner, GltfView *view) {
    *view = (GltfView){};
    const json_t *json = gltf_resolve(document, "bufferViews", json_object_get(owner, "bufferView"), &view->index);
    if (!json || !gltf_read_integer(document, json, "byteStride", &view->stride))
        return false;
    const json_t *compression = get_compression(document, json);
    if (!compression)
        return read_range(document, json, view->index, &view->bytes);
    GltfBytes *decoded = &document->decoded_views[view->index];
    if (!decoded->owned) {
        Span encoded;
        if (!read_range(document, compression, view->index, &encoded))
            return false;
        if (!gltf_decode_meshopt(document, compression, encoded, decoded))
            return error_prefix(document->error, "bufferViews[%u]: meshopt: ", view->index), false;
    }
    view->bytes = decoded->bytes;
    return true;
}
