/* Geomview OFF, text only. A vertex or face may span lines; its colors and normals are ignored. */
#include "formats/readers/readers.h"

/* Minimum encoded sizes, including the separator before each number. */
#define VERTEX_BYTES 6
#define FACE_BYTES 2

/* As `extra_column_count`: each vertex ends its line, whatever follows its coordinates. */
constexpr int REST_OF_LINE = -1;

/* The keyword is optional. Letters before "OFF" declare extra columns, and some files omit the space before the vertex
 * count. */
static bool read_keyword(Scanner *scanner, int *extra_column_count) {
    scanner_seek_in_file(scanner);
    Span word = scanner_read_word(scanner), keyword = word;
    while (keyword.length > 0 && is_digit(keyword.start[keyword.length - 1]))
        keyword.length--;
    scanner->cursor = keyword.start + keyword.length;
    static const struct {
        const char *name;
        int extra_column_count;
    } keywords[] = {{"", 0},      {"off", 0},   {"coff", 4},   {"noff", 3},   {"cnoff", 7},
                    {"ncoff", 7}, {"stoff", 2}, {"stcoff", 6}, {"stnoff", 5}, {"stcnoff", 9}};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        *extra_column_count = keywords[i].extra_column_count;
        if (span_equals_keyword(keyword, keywords[i].name))
            return true;
    }
    return scanner_reject_word(scanner, word, "the keyword OFF, of a mesh in three dimensions");
}

static bool read_integer(Scanner *scanner, const char *description, int64_t high, int64_t *integer) {
    scanner_seek_in_file(scanner);
    return scanner_read_integer(scanner, description, 0, high, integer);
}

static bool read_counts(Scanner *scanner, int64_t *vertex_count, int64_t *face_count) {
    int64_t edge_count;
    if (!read_integer(scanner, "the number of vertices, as text", UINT32_MAX, vertex_count))
        return false;
    bool one_count_per_line = !scanner_seek_in_line(scanner);
    if (!read_integer(scanner, "the number of faces", UINT32_MAX, face_count) ||
        ((one_count_per_line || scanner_seek_in_line(scanner)) &&
         !read_integer(scanner, "the number of edges", UINT32_MAX, &edge_count)))
        return false;
    if (*vertex_count * VERTEX_BYTES + *face_count * FACE_BYTES <= scanner->end - scanner->cursor)
        return true;
    error_format(scanner->error, "the file is too short for its %lld vertices and %lld faces", (long long)*vertex_count,
                 (long long)*face_count);
    return scanner_prefix_line(scanner);
}

static bool read_vertex(Scanner *scanner, MeshBuilder *builder, int extra_column_count) {
    double xyz[3];
    for (int axis = 0; axis < 3; axis++) {
        scanner_seek_in_file(scanner);
        if (!scanner_read_number(scanner, &xyz[axis]))
            return false;
    }
    if (extra_column_count == REST_OF_LINE)
        scanner_skip_line(scanner);
    for (int i = 0; i < extra_column_count && scanner_seek_in_file(scanner); i++)
        scanner_read_word(scanner);
    return builder_add_vertex(builder, vec3(xyz[0], xyz[1], xyz[2])) || scanner_prefix_line(scanner);
}

static bool read_face(Scanner *scanner, MeshBuilder *builder) {
    int64_t face_vertex_count, index, last = (int64_t)model_get_vertex_count(builder->mesh) - 1;
    if (!read_integer(scanner, "the vertex count of a face", MAX_ELEMENTS, &face_vertex_count))
        return false;
    for (; face_vertex_count > 0; face_vertex_count--) {
        if (!read_integer(scanner, "a vertex index, from 0 and below the number of vertices", last, &index))
            return false;
        if (!builder_add_face_vertex(builder, (uint32_t)index))
            return scanner_prefix_line(scanner);
    }
    scanner_skip_line(scanner);
    return builder_end_face(builder);
}

static bool read_body(Scanner scanner, MeshBuilder *builder, int64_t vertex_count, int64_t face_count,
                      int extra_column_count) {
    for (int64_t i = 0; i < vertex_count; i++)
        if (!read_vertex(&scanner, builder, extra_column_count))
            return false;
    for (int64_t i = 0; i < face_count; i++)
        if (!read_face(&scanner, builder))
            return false;
    return !scanner_seek_in_file(&scanner) || scanner_fail_expected(&scanner, "no more faces than the header counts");
}

bool off_read(const ModelSource *source, MeshBuilder *builder) {
    Scanner scanner;
    if (!scanner_open(&scanner, source->bytes, builder->error))
        return false;
    scanner_trim_padding(&scanner);
    int extra_column_count;
    int64_t vertex_count, face_count;
    if (!read_keyword(&scanner, &extra_column_count) || !read_counts(&scanner, &vertex_count, &face_count) ||
        !builder_reserve(builder, (size_t)vertex_count, (size_t)face_count))
        return false;

    /* Exporters write one vertex to a line, often with colors that the keyword does not declare. The format also allows
     * several vertices on a line. Such a file runs out of lines in the first pass, and is read again by column count.
     */
    if (read_body(scanner, builder, vertex_count, face_count, REST_OF_LINE))
        return true;
    Error first_error = *builder->error;
    builder_clear(builder);
    if (read_body(scanner, builder, vertex_count, face_count, extra_column_count))
        return true;
    *builder->error = first_error;
    return false;
}
