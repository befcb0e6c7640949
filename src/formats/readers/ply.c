/* Stanford PLY, as text or binary of either byte order: positions, faces and triangle strips. Equal vertices are
 * welded. */
#include "formats/io/bytes.h"
#include "formats/readers/readers.h"

typedef enum PlyRole { ROLE_X, ROLE_Y, ROLE_Z, ROLE_FACE, ROLE_STRIP, ROLE_NONE } PlyRole;

typedef struct PlyProperty {
    PlyRole role;
    bool list;
    Scalar length_type, type;
} PlyProperty;

typedef struct PlyElement {
    Span name;
    uint32_t count, first_property, property_count;
    unsigned roles; /* bit mask of PlyRole values */
} PlyElement;

typedef struct Ply {
    Scanner scanner;
    MeshBuilder *builder;
    bool has_format, binary, big_endian;
    ARRAY(PlyElement) elements;
    ARRAY(PlyProperty) properties;
    int64_t vertex_count;
} Ply;

#define POSITION_ROLES (1u << ROLE_X | 1u << ROLE_Y | 1u << ROLE_Z)

static bool read_format(Ply *ply) {
    Span word = scanner_read_word(&ply->scanner);
    ply->big_endian = span_equals_keyword(word, "binary_big_endian");
    ply->binary = ply->big_endian || span_equals_keyword(word, "binary_little_endian");
    ply->has_format = true;
    return ply->binary || span_equals_keyword(word, "ascii") ||
           scanner_reject_word(&ply->scanner, word, "ascii, binary_little_endian or binary_big_endian");
}

static bool read_element(Ply *ply) {
    PlyElement element = {.name = scanner_read_word(&ply->scanner), .first_property = ply->properties.count};
    int64_t count;
    if (!scanner_read_integer(&ply->scanner, "the number of elements", 0, UINT32_MAX, &count))
        return false;
    element.count = (uint32_t)count;
    return array_push(&ply->elements, element) || fail_memory(ply->scanner.error);
}

static bool parse_type(Ply *ply, Span word, Scalar *type) {
    static const char *const names[][2] = {{"char", "int8"},     {"uchar", "uint8"},   {"short", "int16"},
                                           {"ushort", "uint16"}, {"int", "int32"},     {"uint", "uint32"},
                                           {"float", "float32"}, {"double", "float64"}};
    for (*type = SCALAR_INT8; *type < COUNT_OF(names); (*type)++)
        if (span_equals_keyword(word, names[*type][0]) || span_equals_keyword(word, names[*type][1]))
            return true;
    return scanner_reject_word(&ply->scanner, word, "a property type, such as float or uchar");
}

static PlyRole get_property_role(Span element, Span name, bool list) {
    if (!list && span_equals_keyword(element, "vertex"))
        return span_equals_keyword(name, "x")   ? ROLE_X
               : span_equals_keyword(name, "y") ? ROLE_Y
               : span_equals_keyword(name, "z") ? ROLE_Z
                                                : ROLE_NONE;
    if (list && (span_equals_keyword(name, "vertex_indices") || span_equals_keyword(name, "vertex_index")))
        return span_equals_keyword(element, "face")        ? ROLE_FACE
               : span_equals_keyword(element, "tristrips") ? ROLE_STRIP
                                                           : ROLE_NONE;
    return ROLE_NONE;
}

static bool read_property(Ply *ply) {
    Scanner *scanner = &ply->scanner;
    Span word = scanner_read_word(scanner);
    PlyProperty property = {.list = span_equals_keyword(word, "list")};
    if (property.list && !parse_type(ply, scanner_read_word(scanner), &property.length_type))
        return false;
    if (!parse_type(ply, property.list ? scanner_read_word(scanner) : word, &property.type))
        return false;
    PlyElement *element = &ply->elements.items[ply->elements.count - 1];
    property.role = get_property_role(element->name, scanner_read_word(scanner), property.list);
    element->roles |= 1u << property.role;
    element->property_count++;
    return array_push(&ply->properties, property) || fail_memory(scanner->error);
}

/* Consumes exactly one line terminator, because the first byte of binary data may equal CR or LF. */
static bool end_header(Ply *ply) {
    Scanner *scanner = &ply->scanner;
    if (!ply->has_format)
        return fail(scanner->error, "the header has no format line");
    if (scanner_seek_in_line(scanner))
        return scanner_fail_expected(scanner, "the end of the line");
    scanner->cursor += scanner->cursor < scanner->end && *scanner->cursor == '\r';
    scanner->cursor += scanner->cursor < scanner->end && *scanner->cursor == '\n';
    if (!ply->binary)
        scanner_trim_padding(scanner);
    return true;
}

/* Some exporters write their name before the elements without the keyword "comment". */
static bool is_comment(const Ply *ply, Span word) {
    return span_equals_keyword(word, "comment") || span_equals_keyword(word, "obj_info") ||
           (ply->elements.count == 0 && word.length > 0 && !span_equals_keyword(word, "property"));
}

static bool read_header(Ply *ply) {
    Scanner *scanner = &ply->scanner;
    scanner_seek_in_file(scanner);
    Span word = scanner_read_word(scanner);
    if (!span_equals_keyword(word, "ply"))
        return scanner_reject_word(scanner, word, "the keyword ply");
    for (bool read = true; read; scanner_read_name(scanner)) {
        scanner_seek_in_file(scanner);
        word = scanner_read_word(scanner);
        if (span_equals_keyword(word, "end_header"))
            return end_header(ply);
        if (span_equals_keyword(word, "format"))
            read = read_format(ply);
        else if (span_equals_keyword(word, "element"))
            read = read_element(ply);
        else if (span_equals_keyword(word, "property") && ply->elements.count > 0)
            read = read_property(ply);
        else if (!is_comment(ply, word))
            read = scanner_reject_word(scanner, word, "element, one of its properties, comment or end_header");
    }
    return false;
}

/* A lower bound on the encoded size of all rows of `element`. */
static double get_minimum_element_size(const Ply *ply, const PlyElement *element) {
    size_t row = 0;
    for (uint32_t i = 0; i < element->property_count; i++) {
        const PlyProperty *property = &ply->properties.items[element->first_property + i];
        row += ply->binary ? get_scalar_size(property->list ? property->length_type : property->type) : 2;
    }
    return (double)row * element->count;
}

static bool check_header(Ply *ply) {
    Error *error = ply->scanner.error;
    double remaining_size = (double)(ply->scanner.end - ply->scanner.cursor) + !ply->binary;
    size_t face_count = 0;
    for (uint32_t i = 0; i < ply->elements.count; i++) {
        const PlyElement *element = &ply->elements.items[i];
        if (span_equals_keyword(element->name, "vertex")) {
            if ((element->roles & POSITION_ROLES) != POSITION_ROLES)
                return fail(error, "header: the vertex element needs the properties x, y and z");
            ply->vertex_count += element->count;
        } else if (span_equals_keyword(element->name, "face") && element->count > 0) {
            if (!(element->roles & 1u << ROLE_FACE))
                return fail(error, "header: the face element needs the list property vertex_indices");
            face_count += element->count;
        }
        if ((remaining_size -= get_minimum_element_size(ply, element)) < 0)
            return fail(error, "header: the file is too short for its %u elements '%.*s'", element->count,
                        (int)min_double((double)element->name.length, 40), element->name.start);
    }
    return builder_reserve(ply->builder, (size_t)ply->vertex_count, face_count);
}

static bool prefix_location(const Ply *ply) {
    if (!ply->binary)
        return scanner_prefix_line(&ply->scanner);
    error_prefix(ply->scanner.error, "byte %td: ", ply->scanner.cursor - ply->scanner.start);
    return false;
}

/* If `value` is nullptr, the value is skipped unparsed, so it may be text such as "nan". */
static inline bool read_value(Ply *ply, Scalar type, double *value) {
    Scanner *scanner = &ply->scanner;
    if (!ply->binary) {
        scanner_seek_in_file(scanner);
        return value ? scanner_read_number(scanner, value)
                     : scanner_read_word(scanner).length > 0 || scanner_fail_expected(scanner, "a number");
    }
    if ((size_t)(scanner->end - scanner->cursor) < get_scalar_size(type))
        return error_format(scanner->error, "the file ends before its last element"), prefix_location(ply);
    if (value)
        *value = bytes_read_scalar(scanner->cursor, type, ply->big_endian);
    scanner->cursor += get_scalar_size(type);
    return true;
}

static inline bool read_integer(Ply *ply, Scalar type, const char *description, int64_t low, int64_t high,
                                int64_t *integer) {
    if (!ply->binary && scanner_try_integer(&ply->scanner, low, high, integer))
        return true;
    double value; /* Binary data, a number such as "3.0", or an error. */
    if (!read_value(ply, type, &value))
        return false;
    if (value >= (double)low && value <= (double)high && (double)(*integer = (int64_t)value) == value)
        return true;
    error_format(ply->scanner.error, "expected %s from %lld to %lld, got %.14g", description, (long long)low,
                 (long long)high, value);
    return prefix_location(ply);
}

static bool read_face(Ply *ply, Scalar type, int64_t length) {
    for (int64_t index = 0; length > 0; length--)
        if (!read_integer(ply, type, "a vertex index", 0, ply->vertex_count - 1, &index) ||
            !(builder_add_face_vertex(ply->builder, (uint32_t)index) || prefix_location(ply)))
            return false;
    return builder_end_face(ply->builder);
}

/* An index of -1 restarts the strip. Degenerate triangles, which join strips, are discarded. */
static bool read_strip(Ply *ply, Scalar type, int64_t length) {
    int64_t a = -1, b = -1, c = -1;
    for (bool odd = false; length > 0; length--, a = b, b = c) {
        if (!read_integer(ply, type, "a vertex index", -1, ply->vertex_count - 1, &c))
            return false;
        if (a >= 0 && b >= 0 && c >= 0 && a != b && b != c && c != a &&
            !builder_add_triangle(ply->builder, (uint32_t)(odd ? b : a), (uint32_t)(odd ? a : b), (uint32_t)c))
            return prefix_location(ply);
        odd = c >= 0 && !odd;
    }
    return true;
}

static bool read_list(Ply *ply, const PlyProperty *property) {
    int64_t length = 0;
    if (!read_integer(ply, property->length_type, "a list length", 0, UINT32_MAX, &length))
        return false;
    if (property->role == ROLE_FACE)
        return read_face(ply, property->type, length);
    if (property->role == ROLE_STRIP)
        return read_strip(ply, property->type, length);
    for (; length > 0; length--)
        if (!read_value(ply, property->type, nullptr))
            return false;
    return true;
}

static bool read_row(Ply *ply, const PlyElement *element) {
    double xyz[3] = {};
    for (uint32_t i = 0; i < element->property_count; i++) {
        const PlyProperty *property = &ply->properties.items[element->first_property + i];
        if (property->list
                ? !read_list(ply, property)
                : !read_value(ply, property->type, property->role <= ROLE_Z ? &xyz[property->role] : nullptr))
            return false;
    }
    if (!ply->binary && scanner_seek_in_line(&ply->scanner))
        return scanner_fail_expected(&ply->scanner, "the end of the line, after the properties that the header lists");
    return !(element->roles & POSITION_ROLES) || builder_add_vertex(ply->builder, vec3(xyz[0], xyz[1], xyz[2])) ||
           prefix_location(ply);
}

static bool read_body(Ply *ply) {
    for (uint32_t i = 0; i < ply->elements.count; i++) {
        const PlyElement *element = &ply->elements.items[i];
        for (uint32_t row = 0; element->property_count > 0 && row < element->count; row++)
            if (!read_row(ply, element))
                return false;
    }
    scanner_trim_padding(&ply->scanner);
    if (!scanner_seek_in_file(&ply->scanner))
        return true;
    return error_format(ply->scanner.error, "there is more data than the header counts"), prefix_location(ply);
}

bool ply_read(const ModelSource *source, MeshBuilder *builder) {
    Ply ply = {.builder = builder};
    bool read = scanner_open(&ply.scanner, source->bytes, builder->error) && read_header(&ply) && check_header(&ply) &&
                read_body(&ply) && builder_weld_added(builder);
    array_free(&ply.elements);
    array_free(&ply.properties);
    return read;
}
