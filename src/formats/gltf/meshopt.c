#include "formats/gltf/meshopt.h"

#include <meshoptimizer.h>

/* An upper bound for all codecs, which limits the allocation for a stream whose `count` is corrupt. */
constexpr uint64_t MAX_COMPRESSION_RATIO = 1024;

/* The first byte of a stream in version 1 of the vertex codec. */
constexpr unsigned char VERTEX_CODEC_V1_HEADER = 0xa1;

typedef int DecodeFunction(void *destination, size_t count, size_t stride, const unsigned char *buffer, size_t size);
typedef void FilterFunction(void *buffer, size_t count, size_t stride);

/* The library asserts its preconditions on `count` and `stride`, so these two return nullptr if one is violated. */
static DecodeFunction *select_decoder(const char *mode, uint32_t count, uint32_t stride) {
    if (strcmp(mode, "ATTRIBUTES") == 0 && stride > 0 && stride <= 256 && stride % 4 == 0)
        return meshopt_decodeVertexBuffer;
    if (stride != 2 && stride != 4)
        return nullptr;
    if (strcmp(mode, "TRIANGLES") == 0 && count % 3 == 0)
        return meshopt_decodeIndexBuffer;
    return strcmp(mode, "INDICES") == 0 ? meshopt_decodeIndexSequence : nullptr;
}

static FilterFunction *select_filter(const char *name, uint32_t stride) {
    if (strcmp(name, "OCTAHEDRAL") == 0 && (stride == 4 || stride == 8))
        return meshopt_decodeFilterOct;
    if (strcmp(name, "QUATERNION") == 0 && stride == 8)
        return meshopt_decodeFilterQuat;
    return strcmp(name, "EXPONENTIAL") == 0 && stride % 4 == 0 ? meshopt_decodeFilterExp : nullptr;
}

static bool fail_decoding(Span encoded, Error *error) {
    if (MESHOPTIMIZER_VERSION < 230 && (unsigned char)encoded.start[0] == VERTEX_CODEC_V1_HEADER)
        return fail(error,
                    "version 1 of the vertex codec needs meshoptimizer 0.23 or later, but bullet3d was built "
                    "with 0.%d: rebuild it, or export with EXT_meshopt_compression (version 0)",
                    MESHOPTIMIZER_VERSION / 10);
    return fail(error, "the compressed data is corrupt");
}

bool gltf_decode_meshopt(GltfDocument *document, const json_t *extension, Span encoded, GltfBytes *decoded) {
    Error *error = document->error;
    uint32_t count = 0, stride = 0;
    if (!gltf_read_integer(document, extension, "count", &count) ||
        !gltf_read_integer(document, extension, "byteStride", &stride))
        return false;
    const char *mode = gltf_get_string(extension, "mode"), *filter_name = gltf_get_string(extension, "filter");
    DecodeFunction *decode = mode && count > 0 ? select_decoder(mode, count, stride) : nullptr;
    if (!decode)
        return fail(error, "invalid mode '%.20s' for count %u and byteStride %u", mode ? mode : "", count, stride);
    FilterFunction *filter = nullptr;
    if (filter_name && strcmp(filter_name, "NONE") != 0 && !(filter = select_filter(filter_name, stride)))
        return fail(error, "unsupported filter '%.20s' for byteStride %u", filter_name, stride);

    uint64_t size = (uint64_t)count * stride;
    if (size > encoded.length * MAX_COMPRESSION_RATIO)
        return fail(error, "%zu bytes are too few for %u elements", encoded.length, count);
    if (size > MAX_FILE_BYTES - document->loaded_bytes)
        return fail(error, "the decoded buffers exceed the limit of %u bytes", MAX_FILE_BYTES);
    char *data = malloc(size);
    if (!data)
        return fail_memory(error);
    if (decode(data, count, stride, (const unsigned char *)encoded.start, encoded.length) != 0)
        return free(data), fail_decoding(encoded, error);
    if (filter)
        filter(data, count, stride);
    *decoded = (GltfBytes){{data, size}, data};
    document->loaded_bytes += size;
    return true;
}
