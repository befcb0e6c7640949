/* STL, binary or text. Equal vertices are welded. Stored normals are ignored: the winding defines the outward side. */
#include "formats/io/bytes.h"
#include "formats/readers/readers.h"

#define COUNT_OFFSET 80
#define HEADER_BYTES 84
#define FACET_BYTES 50
#define NORMAL_BYTES 12

/* Welding is memory-bound, so it runs in batches that allow prefetching. */
#define WELD_BATCH 2048

static bool add_facet_vertex(MeshBuilder *builder, Vec3 point) {
    return builder_add_vertex(builder, point) &&
           builder_add_face_vertex(builder, model_get_vertex_count(builder->mesh) - 1);
}

static bool end_facet(MeshBuilder *builder) {
    return builder_end_face(builder) &&
           (model_get_vertex_count(builder->mesh) - builder->welded_vertices < WELD_BATCH ||
            builder_weld_added(builder));
}

static uint64_t compute_binary_size(Span bytes) {
    return HEADER_BYTES + (uint64_t)FACET_BYTES * bytes_read_uint32(bytes.start + COUNT_OFFSET, false);
}

/* A binary file may also begin with "solid". It is identified by its size or, if truncated, by the most significant
 * byte of its triangle count, which is a control character for any count within MAX_ELEMENTS. */
static bool is_binary(Span bytes) {
    return bytes.length >= HEADER_BYTES &&
           (compute_binary_size(bytes) == bytes.length || (unsigned char)bytes.start[HEADER_BYTES - 1] < '\t');
}

static bool check_binary_size(Span bytes, uint32_t count, Error *error) {
    uint64_t size = compute_binary_size(bytes);
    bool fits = size <= bytes.length;

    /* Padding is accepted, but a complete facet beyond `count` would be silently lost. */
    if (fits && bytes.length - size >= FACET_BYTES)
        for (uint64_t i = size; fits && i < bytes.length; i++)
            fits = bytes.start[i] == 0;
    return fits || fail(error, "byte %d: %u triangles take %llu bytes, but the file has %zu", COUNT_OFFSET, count,
                        (unsigned long long)size, bytes.length);
}

static bool read_binary(Span bytes, MeshBuilder *builder) {
    uint32_t count = bytes_read_uint32(bytes.start + COUNT_OFFSET, false);
    if (!check_binary_size(bytes, count, builder->error) || !builder_reserve(builder, count / 2, count))
        return false;
    if (!welder_reserve(&builder->welder, count / 2))
        return fail_memory(builder->error);
    for (uint32_t facet = 0; facet < count; facet++) {
        const char *cursor = bytes.start + HEADER_BYTES + (size_t)facet * FACET_BYTES + NORMAL_BYTES;
        for (int i = 0; i < 3; i++, cursor += 12) {
            Vec3 point = vec3(bytes_read_scalar(cursor, SCALAR_FLOAT32, false),
                              bytes_read_scalar(cursor + 4, SCALAR_FLOAT32, false),
                              bytes_read_scalar(cursor + 8, SCALAR_FLOAT32, false));
            if (!add_facet_vertex(builder, point))
                return error_prefix(builder->error, "byte %td: ", cursor - bytes.start), false;
        }
        if (!end_facet(builder))
            return false;
    }
    return builder_weld_added(builder);
}

static Span read_next_word(Scanner *scanner) {
    scanner_seek_in_file(scanner);
    return scanner_read_word(scanner);
}

static bool expect_keyword(Scanner *scanner, const char *keyword) {
    Span word = read_next_word(scanner);
    return span_equals_keyword(word, keyword) || scanner_reject_word(scanner, word, keyword);
}

/* Starts after the keyword "facet". If `builder` is nullptr, the facet is skipped. */
static bool read_facet(Scanner *scanner, MeshBuilder *builder) {
    Span word = read_next_word(scanner);
    for (int i = 0; i < 4 && !span_equals_keyword(word, "outer"); i++)
        word = read_next_word(scanner);
    if (!(span_equals_keyword(word, "outer") || scanner_reject_word(scanner, word, "outer loop")) ||
        !expect_keyword(scanner, "loop"))
        return false;
    size_t face_vertex_count = 0;
    for (; span_equals_keyword(word = read_next_word(scanner), "vertex"); face_vertex_count++) {
        Vec3 point;
        if (!scanner_read_number(scanner, &point.x) || !scanner_read_number(scanner, &point.y) ||
            !scanner_read_number(scanner, &point.z))
            return false;
        if (builder && !add_facet_vertex(builder, point))
            return scanner_prefix_line(scanner);
    }
    if (face_vertex_count < 3 || !span_equals_keyword(word, "endloop"))
        return scanner_reject_word(scanner, word, face_vertex_count < 3 ? "vertex" : "endloop");
    return expect_keyword(scanner, "endfacet") && (!builder || end_facet(builder));
}

static bool read_solid(Scanner *scanner, const char *requested_name, MeshBuilder *builder) {
    if (!expect_keyword(scanner, "solid"))
        return false;
    Span name = scanner_read_name(scanner), word;
    while (span_equals_keyword(word = read_next_word(scanner), "facet"))
        if (!read_facet(scanner, !requested_name || span_equals(name, requested_name) ? builder : nullptr))
            return false;
    if (!span_equals_keyword(word, "endsolid"))
        return scanner_reject_word(scanner, word, "facet or endsolid");
    scanner_read_name(scanner);
    return true;
}

bool stl_read(const ModelSource *source, MeshBuilder *builder) {
    Scanner scanner;
    bool text = scanner_open(&scanner, source->bytes, builder->error);
    if (is_binary(source->bytes) && (text || compute_binary_size(source->bytes) == source->bytes.length))
        return source->mesh_name ? fail(builder->error, "mesh_name needs names, and a binary STL file has none")
                                 : read_binary(source->bytes, builder);
    if (!text)
        return false;
    scanner_trim_padding(&scanner);
    do {
        if (!read_solid(&scanner, source->mesh_name, builder))
            return false;
    } while (scanner_seek_in_file(&scanner));
    if (source->mesh_name && builder->mesh->indices.count == 0)
        return fail_no_such_mesh(source, builder->error);
    return builder_weld_added(builder);
}
