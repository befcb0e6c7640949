/* Wavefront OBJ: positions, faces, material names, and object and group names. Vertices are not welded. */
#include "formats/readers/readers.h"

typedef struct Obj {
    Scanner scanner;
    MeshBuilder *builder;
    const char *requested_name; /* the object or group to keep, or nullptr for all */
    bool in_object, in_group;
    Span material; /* registered when a face first uses it */
    bool material_changed;
    int64_t highest_index; /* validated at the end, because a face may precede its vertices */
    const char *highest_index_cursor;
} Obj;

static bool read_vertex(Obj *obj) {
    Vec3 point;
    return scanner_read_number(&obj->scanner, &point.x) && scanner_read_number(&obj->scanner, &point.y) &&
           scanner_read_number(&obj->scanner, &point.z) &&
           (builder_add_vertex(obj->builder, point) || scanner_prefix_line(&obj->scanner));
}

static bool read_face_vertex(Obj *obj) {
    static const char description[] = "a vertex index (from 1, or back from -1)";
    Scanner *scanner = &obj->scanner;
    const char *start = scanner->cursor;
    int64_t count = model_get_vertex_count(obj->builder->mesh), index;
    if (!scanner_read_integer(scanner, description, -count, MAX_ELEMENTS, &index))
        return false;
    if (index == 0)
        return scanner_reject_word(scanner, (Span){start, 0}, description);
    if (index > obj->highest_index) {
        obj->highest_index = index;
        obj->highest_index_cursor = start;
    }
    if (scanner->cursor < scanner->end && *scanner->cursor == '/')
        scanner_read_word(scanner);
    return builder_add_face_vertex(obj->builder, (uint32_t)(index < 0 ? count + index : index - 1)) ||
           scanner_prefix_line(scanner);
}

static bool read_face(Obj *obj) {
    if (obj->requested_name && !obj->in_object && !obj->in_group)
        return true;
    if (obj->material_changed && !builder_use_material(obj->builder, obj->material))
        return false;
    obj->material_changed = false;
    while (obj->builder->face_vertex_count < 3 || scanner_seek_in_line(&obj->scanner))
        if (!read_face_vertex(obj))
            return false;
    return builder_end_face(obj->builder);
}

/* The format defines each word as a separate group, but many exporters write one name with spaces. */
static bool contains_requested_group(const Obj *obj, Span names) {
    Scanner words = {names.start, names.start, names.start + names.length, nullptr};
    while (scanner_seek_in_line(&words))
        if (span_equals(scanner_read_word(&words), obj->requested_name))
            return true;
    return span_equals(names, obj->requested_name);
}

/* Exporters add custom statements, so unknown alphabetic keywords are ignored. Any other word indicates corruption:
 * ignoring a corrupt vertex would shift all later indices. */
static bool is_statement(Span word) {
    for (size_t i = 0; i < word.length; i++) {
        char c = to_ascii_lowercase(word.start[i]);
        if ((c < 'a' || c > 'z') && c != '_')
            return span_equals_keyword(word, "curv2");
    }
    return true;
}

static bool read_statement(Obj *obj) {
    Scanner *scanner = &obj->scanner;
    Span word = scanner_read_word(scanner);
    if (span_equals_keyword(word, "v"))
        return read_vertex(obj);
    if (span_equals_keyword(word, "f") || span_equals_keyword(word, "fo"))
        return read_face(obj);
    if (span_equals_keyword(word, "usemtl")) {
        obj->material = scanner_read_name(scanner);
        obj->material_changed = true;
    } else if (span_equals_keyword(word, "o")) {
        Span name = scanner_read_name(scanner);
        obj->in_object = obj->requested_name && span_equals(name, obj->requested_name);
        obj->in_group = false;
    } else if (span_equals_keyword(word, "g")) {
        Span names = scanner_read_name(scanner);
        obj->in_group = obj->requested_name && contains_requested_group(obj, names);
    } else if (span_equals_keyword(word, "surf")) {
        return scanner_reject_word(scanner, word, "polygons (export free-form surfaces as a mesh)");
    } else if (!is_statement(word)) {
        return scanner_reject_word(scanner, word, "an OBJ statement");
    }
    return true;
}

bool obj_read(const ModelSource *source, MeshBuilder *builder) {
    Obj obj = {.builder = builder, .requested_name = source->mesh_name};
    if (!scanner_open(&obj.scanner, source->bytes, builder->error))
        return false;
    scanner_trim_padding(&obj.scanner);
    for (; scanner_seek_in_file(&obj.scanner); scanner_skip_line(&obj.scanner))
        if (!read_statement(&obj))
            return false;
    if (obj.highest_index > model_get_vertex_count(builder->mesh)) {
        error_format(builder->error, "a face uses vertex %lld, but the file has %u", (long long)obj.highest_index,
                     model_get_vertex_count(builder->mesh));
        obj.scanner.cursor = obj.highest_index_cursor;
        return scanner_prefix_line(&obj.scanner);
    }
    builder->remove_unused = obj.requested_name != nullptr;
    return !obj.requested_name || builder->mesh->indices.count > 0 || fail_no_such_mesh(source, builder->error);
}
