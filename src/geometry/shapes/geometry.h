/* Geometry: immutable, reference-counted, and shared by any number of shapes. */
#ifndef GEOMETRY_SHAPES_GEOMETRY_H
#define GEOMETRY_SHAPES_GEOMETRY_H

#include <stddef.h>

#include "base/aabb.h"
#include "base/error.h"
#include "geometry/mesh/mesh.h"

/* The first five have the values of Defold's constants. */
typedef enum GeometryKind {
    GEOMETRY_SPHERE,
    GEOMETRY_BOX,
    GEOMETRY_CAPSULE,
    GEOMETRY_HULL,
    GEOMETRY_MESH,
    GEOMETRY_CYLINDER,
    GEOMETRY_CONE,
    GEOMETRY_PLANE,
    GEOMETRY_HEIGHTFIELD,
    GEOMETRY_TET_MESH,
    GEOMETRY_POLYLINE,
    GEOMETRY_CIRCLE,
    GEOMETRY_RECTANGLE,
    GEOMETRY_POLYGON,
    GEOMETRY_SEGMENT,
    GEOMETRY_CHAIN_SEGMENT,
    GEOMETRY_KIND_COUNT
} GeometryKind;

typedef struct KindTraits {
    const char *name; /* "tet_mesh" */
    bool convex;      /* convex and bounded: valid as a query shape */
    bool curved;      /* rotation moves its contact points over its surface */
    bool spatial;     /* valid as a rigid shape in a 3D world */
    bool planar;      /* valid as a rigid shape in a planar world */
} KindTraits;

const KindTraits *get_kind_traits(GeometryKind kind);

/* Sample (column, row) lies at x = column * spacing_x, z = row * spacing_z. */
typedef struct Heightfield {
    uint32_t columns, rows;
    double spacing_x, spacing_z;
    double *heights; /* x fastest. nullptr in a Geometry, whose `surface` holds them: see height_tree_copy_heights */
    uint32_t hole_count;
    uint32_t *holes; /* the indices of the cells that have no triangles, x fastest */
} Heightfield;

static inline uint32_t heightfield_count_cells(const Heightfield *field) {
    return (field->columns - 1) * (field->rows - 1);
}

/* New heights for a rectangle of a heightfield's samples. Coordinates are zero-based. */
typedef struct HeightPatch {
    uint32_t first_column, first_row, column_count, row_count;
    const double *heights; /* x fastest */
} HeightPatch;

/* The input of geometry_create. Fields that `kind` does not use keep the values of make_geometry_def(). */
typedef struct GeometryDef {
    GeometryKind kind;
    bool closed;        /* polyline */
    double radius;      /* sphere, capsule, cylinder, cone, circle */
    double half_height; /* cylinder, cone, and a capsule's straight part, which may be 0 */
    Vec3 half_extents;  /* box; rectangle, with z = 0 */
    Transform baked;    /* the centre of a sphere, circle, box or rectangle, and the orientation of the last two */
    Vec3 normal;        /* plane: solid where dot(normal, x) <= distance */
    double distance;

    /* Vertices alone for a hull, polygon, polyline, segment (2) and chain segment (ghost1, point1, point2, ghost2);
     * with elements for a mesh and a tet mesh. */
    Mesh mesh;
    Materials materials; /* mesh, heightfield */
    Heightfield field;
    Vec3 *frame_axes; /* polyline: one for each edge, or nullptr for parallel transport */

    /* From model files, for soft bodies and renderers. */
    Mesh visual;
    uint32_t constrained_count;
    uint32_t *constrained_nodes;
} GeometryDef;

static inline GeometryDef make_geometry_def(GeometryKind kind) {
    return (GeometryDef){.kind = kind, .baked.q.w = 1, .normal.y = 1};
}

static inline uint32_t polyline_count_edges(const GeometryDef *def) {
    return def->closed || def->mesh.vertex_count == 0 ? def->mesh.vertex_count : def->mesh.vertex_count - 1;
}

/* Point1 and point2 of a segment or a chain segment. */
static inline const Vec3 *get_segment_ends(const GeometryDef *def) {
    return def->mesh.vertices + (def->kind == GEOMETRY_CHAIN_SEGMENT);
}

/* Projects `q` to a rotation about Z. Returns false, with `q` unchanged, if its x and y exceed rounding error. */
static inline bool flatten_rotation(Quat *q) {
    if (!(fabs(q->x) + fabs(q->y) <= 1e-6))
        return false;
    if (q->x != 0 || q->y != 0)
        *q = quat_normalize(quat(0, 0, q->z, q->w));
    return true;
}

/* Allocation statistics of one Lua state. Each geometry holds a reference, so they can outlive the state. */
typedef struct GeometryStatistics {
    size_t references;
    size_t live;
    size_t bytes;
    size_t *array_references;
    /* counts the edited heightfields that share the arrays of `def`; else nullptr */ /* total over the live
                                                                                         geometries */
} GeometryStatistics;

GeometryStatistics *geometry_statistics_create();
void geometry_statistics_release(GeometryStatistics *statistics);

typedef struct Hull Hull;       /* geometry/hull/hull.h */
typedef struct Surface Surface; /* geometry/mesh/surface.h */

/* Bounds and moments are in the core frame: that is, before `def.baked`. */
typedef struct Geometry {
    size_t references;
    uint32_t part_count; /* 0 unless it is a hull set: see `hull_set` */
    Hull *hull;          /* of a hull or polygon */
    Surface *surface;    /* of a mesh, tet mesh, heightfield or polyline */
    GeometryDef def;     /* owns its arrays */
    Aabb bounds;
    double hull_radius;      /* of a hull or polygon: the bounding radius about the centre of `bounds` */
    double volume;           /* area, for the kinds that are only planar */
    double effective_volume; /* mass / density: `volume`, or for a flat geometry that of a thin solid */
    double inner_radius;
    bool has_inward_winding;   /* a closed mesh whose triangles wind inward */
    uint32_t *outward_indices; /* for a closed mesh with mixed winding, its indices wound outward; else nullptr */
    Vec3 centroid;
    Mat3 second_moment;             /* the mean of x times x transposed, about the centroid */
    struct Geometry *cached_hull;   /* built by geometry_cache_hull */
    bool cached;                    /* it is a cached_hull, and counts as live only with a second reference */
    uint64_t content_hash;          /* of `def` and the heights, once the state hash has needed it; else 0 */
    GeometryStatistics *statistics; /* nullptr for a geometry that is not counted */
    size_t bytes;                   /* 0 after geometry_init */
    size_t *array_references;       /* counts the edited heightfields that share the arrays of `def`, or nullptr */

    /* Built by geometry_cache_hull_set: a copy of a mesh that borrows its data, and that collides by the hulls in
     * `parts`. Its bounds and mass properties are the mesh's. It is not reference-counted. */
    struct Geometry *hull_set;
    struct Geometry **parts;

    /* The Bullet shape, once geometry_get_native_shape of shim/geometry_shape.h has built it, and its destructor. */
    _Atomic(struct NativeShape *) native;
    void (*destroy_native)(struct NativeShape *native);
} Geometry;

/* Validates `def` (sizes, limits, finite values, indices, convexity) and copies its arrays. The caller owns the only
 * reference. Error messages use the Lua field names and one-based indices. */
Geometry *geometry_create(GeometryStatistics *statistics, const GeometryDef *def, Error *error);

/* A new heightfield: `original` with `patch` applied. It shares all tiles that the patch does not touch. Fails unless
 * the patch lies within the samples and its heights are within the limits. */
Geometry *geometry_edit_heights(Geometry *original, const HeightPatch *patch, Error *error);

/* As geometry_create, but takes ownership of the malloc-allocated arrays of `def`, even on failure. */
Geometry *geometry_adopt(GeometryStatistics *statistics, GeometryDef *def, Error *error);

/* The hull of one or more `points`. Its definition stores only the extreme points. */
Geometry *geometry_create_hull(GeometryStatistics *statistics, const Vec3 *points, uint32_t count, Error *error);

/* Initializes `geometry` in caller-owned memory, for a kind without arrays. It needs no geometry_release. */
bool geometry_init(Geometry *geometry, const GeometryDef *def, Error *error);

/* Whether the only reference is another geometry's cached_hull, which statistics->live does not count. */
static inline bool geometry_is_only_cached(const Geometry *geometry) {
    return geometry->cached && geometry->references == 1 && geometry->statistics;
}

static inline Geometry *geometry_retain(Geometry *geometry) {
    if (geometry_is_only_cached(geometry))
        geometry->statistics->live++;
    geometry->references++;
    return geometry;
}

/* nullptr is ignored. */
void geometry_release(Geometry *geometry);

/* Builds geometry->cached_hull unless it exists. Valid for a box and for kinds with vertices. It writes to shared
 * geometry, so the step and queries must not call it. */
bool geometry_cache_hull(Geometry *geometry, Error *error);

/* The borrowed convex hull, or nullptr before geometry_cache_hull. Read-only, so any thread may call it. */
static inline const Geometry *geometry_get_cached_hull(const Geometry *geometry) {
    return geometry->def.kind == GEOMETRY_HULL ? geometry : geometry->cached_hull;
}

/* Calls geometry_cache_hull and returns a new reference to the hull. */
Geometry *geometry_retain_hull(Geometry *geometry, Error *error);

/* Both include `def.baked`. A plane extends to MAX_QUERY_DISTANCE. */
Aabb geometry_get_aabb(const Geometry *geometry);
double geometry_get_bounding_radius(const Geometry *geometry);

/* Fills `mesh` with the boundary triangles, wound outward and holding only the vertices that they use. Curved kinds
 * are tessellated, and kinds without a finite surface give an empty mesh. The caller frees it. */
bool geometry_build_surface_mesh(const Geometry *geometry, Mesh *mesh, Error *error);

/* Multiplies sizes, vertices and the baked centre by `scale`, in place. The caller must own the arrays of `def`. A
 * negative factor mirrors. Fails, with `def` unchanged, if the kind cannot represent the scaled shape exactly. */
bool geometry_def_scale(GeometryDef *def, Vec3 scale, Error *error);

#endif
