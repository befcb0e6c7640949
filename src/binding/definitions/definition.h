/* Shape definitions: the tables like { type = "box", dimensions = ... } that describe geometry. */
#ifndef BINDING_DEFINITIONS_DEFINITION_H
#define BINDING_DEFINITIONS_DEFINITION_H

#include "binding/runtime/input.h"

typedef enum DefinitionMode {
    DEFINITION_CREATE, /* a missing size has a default, and a capsule no taller than it is wide is a sphere or circle */
    DEFINITION_EDIT,   /* for set_shape: sizes are required, the kind is kept, and a mesh is rejected */
    DEFINITION_QUERY   /* sizes are required, and a definition must be of a convex kind */
} DefinitionMode;

/* The value of the kind's SHAPE_TYPE_* constant. */
static inline lua_Integer kind_constant(GeometryKind kind) {
    return kind <= GEOMETRY_MESH ? (lua_Integer)kind : 32 + (lua_Integer)(kind - GEOMETRY_CYLINDER);
}

/* The kind for a SHAPE_TYPE_* constant or its name, or GEOMETRY_KIND_COUNT. */
GeometryKind find_kind(Input input);

/* The fields that hold the vertices of a segment or a chain segment, in order. */
static inline const Key *segment_keys(GeometryKind kind, uint32_t *count) {
    static const Key KEYS[] = {KEY_ghost1, KEY_point1, KEY_point2, KEY_ghost2};
    *count = kind == GEOMETRY_SEGMENT ? 2 : 4;
    return kind == GEOMETRY_SEGMENT ? KEYS + 1 : KEYS;
}

/* Reads `type` and that kind's fields. The arrays of `def` are scratch memory left on the stack. Checks of the whole
 * geometry, such as convexity, are left to geometry_create. */
void read_definition(Fields *fields, DefinitionMode mode, GeometryDef *def);

/* The two stages of read_definition: the `type`, and the fields of that kind. */
GeometryKind read_kind(Input input, DefinitionMode mode);
void read_definition_as(GeometryKind kind, Fields *fields, DefinitionMode mode, GeometryDef *def);

/* A geometry argument that is not retained yet, so that a Lua error leaks nothing. It borrows the values that reading
 * it left on the stack. */
typedef struct GeometrySource {
    const GeometryHandle *handle; /* nullptr if `def` defines the geometry */
    GeometryDef def;
} GeometrySource;

/* Reads a table with either `geometry = g` or the fields of a definition. */
void read_source_fields(Fields *fields, DefinitionMode mode, GeometrySource *source);

/* True, with `source` filled, if `input` is itself a geometry handle. */
bool read_source_handle(Input input, GeometrySource *source);

/* A new reference to the source's geometry. Fails if the handle was released since, or `def` is invalid. Never raises
 * and runs no script. A query on a source with no handle and no `def.mesh.vertices` can use geometry_init instead,
 * which does not allocate. */
Geometry *source_geometry(const Binding *binding, const GeometrySource *source, Error *error);

/* Pushes the inverse of read_definition. The arrays of `def` must stay valid while finalizers run. */
void push_definition(lua_State *L, const GeometryDef *def);

/* The `def` of a geometry that the caller has retained, with the heights of a heightfield copied to scratch memory. */
GeometryDef expand_definition(lua_State *L, const Geometry *geometry);

/* Writes a summary such as "box 1 x 2 x 1", for `tostring`. */
void describe_definition(const GeometryDef *def, Vec3 scale, char *text, size_t size);

#endif
