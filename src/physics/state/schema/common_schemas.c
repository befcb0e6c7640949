#include "physics/state/schema/common_schemas.h"

#include "physics/state/properties.h"

// clang-format off
#define SCHEMA_TYPE Transform
DEFINE_SCHEMA(TRANSFORM_SCHEMA,
    {1, MEMBER(p), AS_POSITION},
    {2, MEMBER(q), AS_ROTATION});
#undef SCHEMA_TYPE

#define SCHEMA_TYPE Filter
DEFINE_SCHEMA(FILTER_SCHEMA,
    {1, MEMBER(category_bits), AS_UNSIGNED(UINT64_MAX)},
    {2, MEMBER(mask_bits), AS_UNSIGNED(UINT64_MAX)},
    {3, MEMBER(group_index), AS_SIGNED});
#undef SCHEMA_TYPE

#define DEFINE_COUNTER(name, count)                                                                                    \
    static size_t name(const void *record) {                                                                           \
        const GeometryDef *def = record;                                                                               \
        return count;                                                                                                  \
    }

DEFINE_COUNTER(count_vertices, def->mesh.vertex_count)
DEFINE_COUNTER(count_indices, (size_t)def->mesh.element_count * def->mesh.nodes_per_element)
DEFINE_COUNTER(count_weights, (size_t)def->mesh.vertex_count * def->mesh.skinning.weights_per_node)
DEFINE_COUNTER(count_material_indices, def->kind == GEOMETRY_HEIGHTFIELD ? heightfield_count_cells(&def->field)
                                                                         : def->mesh.element_count)
DEFINE_COUNTER(count_holes, def->field.hole_count)
DEFINE_COUNTER(count_materials, def->materials.count)
DEFINE_COUNTER(count_heights, (size_t)def->field.columns * def->field.rows)
DEFINE_COUNTER(count_edges, polyline_count_edges(def))
DEFINE_COUNTER(count_visual_vertices, def->visual.vertex_count)
DEFINE_COUNTER(count_visual_indices, (size_t)def->visual.element_count * def->visual.nodes_per_element)
DEFINE_COUNTER(count_visual_weights, (size_t)def->visual.vertex_count * def->visual.skinning.weights_per_node)
DEFINE_COUNTER(count_constrained_nodes, def->constrained_count)

#define SCHEMA_TYPE GeometryDef
DEFINE_SCHEMA(GEOMETRY_DEF_SCHEMA,
    {1, MEMBER(kind), AS_UNSIGNED(GEOMETRY_KIND_COUNT - 1)},
    {2, MEMBER(closed), AS_BOOL},
    {3, MEMBER(radius), AS_DOUBLES(0, MAX_SIZE)},
    {4, MEMBER(half_height), AS_DOUBLES(0, MAX_SIZE)},
    {5, MEMBER(half_extents), AS_DOUBLES(0, MAX_SIZE)},
    {6, MEMBER(baked), AS_TRANSFORM},
    {7, MEMBER(normal), AS_DIRECTION},
    {8, MEMBER(distance), AS_DOUBLES_WITHIN(MAX_COORDINATE)},
    {9, MEMBER(mesh.nodes_per_element), AS_UNSIGNED(4)},
    {10, MEMBER(mesh.vertex_count), AS_UNSIGNED(MAX_ELEMENTS)},
    {11, MEMBER(mesh.element_count), AS_UNSIGNED(MAX_ELEMENTS)},
    {12, BUFFER_MEMBER(mesh.vertices, count_vertices), AS_DOUBLES_WITHIN(MAX_COORDINATE)},
    {13, BUFFER_MEMBER(mesh.indices, count_indices), AS_UNSIGNED(MAX_ELEMENTS)},
    {14, MEMBER(mesh.skinning.weights_per_node), AS_UNSIGNED(UINT32_MAX)},
    {15, BUFFER_MEMBER(mesh.skinning.indices, count_weights), AS_UNSIGNED(UINT32_MAX)},
    {16, BUFFER_MEMBER(mesh.skinning.weights, count_weights), AS_DOUBLES_WITHIN(DBL_MAX)},
    {17, MEMBER(field.columns), AS_UNSIGNED(MAX_ELEMENTS)},
    {18, MEMBER(field.rows), AS_UNSIGNED(MAX_ELEMENTS)},
    {19, MEMBER(field.spacing_x), AS_DOUBLES(0, MAX_SIZE)},
    {20, MEMBER(field.spacing_z), AS_DOUBLES(0, MAX_SIZE)},
    {21, BUFFER_MEMBER(field.heights, count_heights), AS_DOUBLES_WITHIN(MAX_COORDINATE)},
    {22, MEMBER(materials.count), AS_UNSIGNED(MAX_ELEMENTS)},
    {23, BUFFER_MEMBER(materials.names, count_materials), AS_STRING},
    {24, BUFFER_MEMBER(materials.indices, count_material_indices), AS_UNSIGNED(UINT32_MAX), .is_nullable = true},
    {25, BUFFER_MEMBER(frame_axes, count_edges), AS_DIRECTION, .is_nullable = true},
    {26, MEMBER(visual.nodes_per_element), AS_UNSIGNED(4)},
    {27, MEMBER(visual.vertex_count), AS_UNSIGNED(MAX_ELEMENTS)},
    {28, MEMBER(visual.element_count), AS_UNSIGNED(MAX_ELEMENTS)},
    {29, BUFFER_MEMBER(visual.vertices, count_visual_vertices), AS_DOUBLES_WITHIN(MAX_COORDINATE)},
    {30, BUFFER_MEMBER(visual.indices, count_visual_indices), AS_UNSIGNED(MAX_ELEMENTS)},
    {31, MEMBER(visual.skinning.weights_per_node), AS_UNSIGNED(UINT32_MAX)},
    {32, BUFFER_MEMBER(visual.skinning.indices, count_visual_weights), AS_UNSIGNED(UINT32_MAX)},
    {33, BUFFER_MEMBER(visual.skinning.weights, count_visual_weights), AS_DOUBLES_WITHIN(DBL_MAX)},
    {34, MEMBER(constrained_count), AS_UNSIGNED(MAX_ELEMENTS)},
    {35, BUFFER_MEMBER(constrained_nodes, count_constrained_nodes), AS_UNSIGNED(MAX_ELEMENTS)},
    {36, MEMBER(field.hole_count), AS_UNSIGNED(MAX_ELEMENTS)},
    {37, BUFFER_MEMBER(field.holes, count_holes), AS_UNSIGNED(MAX_ELEMENTS)});
#undef SCHEMA_TYPE
// clang-format on

bool geometry_def_check_unused_arrays(const GeometryDef *def, Error *error) {
    GeometryKind kind = def->kind;
    bool has_elements = kind == GEOMETRY_MESH || kind == GEOMETRY_TET_MESH;
    bool has_vertices = has_elements || kind == GEOMETRY_HULL || kind == GEOMETRY_POLYLINE ||
                        kind == GEOMETRY_POLYGON || kind == GEOMETRY_SEGMENT || kind == GEOMETRY_CHAIN_SEGMENT;
    bool has_frame =
        kind == GEOMETRY_SPHERE || kind == GEOMETRY_CIRCLE || kind == GEOMETRY_BOX || kind == GEOMETRY_RECTANGLE;
    bool is_valid =
        (has_vertices || !def->mesh.vertex_count) && (has_frame || transform_is_identity(def->baked)) &&
        (kind == GEOMETRY_MESH || kind == GEOMETRY_HEIGHTFIELD || (!def->materials.count && !def->materials.indices)) &&
        (kind == GEOMETRY_HEIGHTFIELD || (!def->field.columns && !def->field.rows && !def->field.hole_count)) &&
        (kind == GEOMETRY_POLYLINE || !def->frame_axes) && (def->visual.vertex_count || !def->visual.element_count);
    for (size_t i = 0; !has_elements && i < count_indices(def); i++)
        is_valid &= def->mesh.indices[i] < def->mesh.vertex_count;
    return is_valid || fail(error, "a %s has data of another kind of geometry", get_kind_traits(kind)->name);
}
