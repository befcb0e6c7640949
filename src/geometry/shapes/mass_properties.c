#include "geometry/shapes/mass_properties.h"

#include "base/limits.h"
#include "geometry/hull/hull.h"
#include "geometry/mesh/surface.h"
#include "geometry/mesh/topology.h"

/* The thickness of a flat or collinear geometry, as a fraction of its diagonal; also the side of a single point. */
#define SHELL_THICKNESS 0.01

/* Moments of order 0, 1 and 2, about an origin near the geometry. `measure` is a length, an area or a volume. */
typedef struct Integrals {
    double measure;
    Vec3 first;
    Vec3 squares, products; /* xx, yy, zz and yz, zx, xy */
} Integrals;

static Vec3 compute_products(Vec3 v) {
    return vec3(v.y * v.z, v.z * v.x, v.x * v.y);
}

/* Adds a point, segment, triangle or tetrahedron of uniform density. */
static inline void add_simplex(Integrals *sums, const Vec3 *vertices, int count, double measure) {
    Vec3 total = vec3_zero(), squares = vec3_zero(), products = vec3_zero();
    for (int i = 0; i < count; i++) {
        total = vec3_add(total, vertices[i]);
        squares = vec3_add(squares, vec3_mul(vertices[i], vertices[i]));
        products = vec3_add(products, compute_products(vertices[i]));
    }
    double weight = measure * (1.0 / (count * (count + 1)));
    sums->measure += measure;
    sums->first = vec3_add_scaled(sums->first, total, weight * (count + 1));
    sums->squares = vec3_add_scaled(sums->squares, vec3_add(squares, vec3_mul(total, total)), weight);
    sums->products = vec3_add_scaled(sums->products, vec3_add(products, compute_products(total)), weight);
}

/* `sums` is about the centre of the bounds. The variance of a cube with side `thickness` is added on each axis. */
static void set_moments(Geometry *geometry, const Integrals *sums, double thickness) {
    double inverse = 1 / sums->measure;
    Vec3 mean = vec3_scale(sums->first, inverse);
    Vec3 squares = vec3_sub(vec3_scale(sums->squares, inverse), vec3_mul(mean, mean));
    Vec3 products = vec3_sub(vec3_scale(sums->products, inverse), compute_products(mean));
    squares = vec3_add(squares, vec3_splat(thickness * thickness / 12));
    geometry->centroid = vec3_add(aabb_center(geometry->bounds), mean);
    geometry->second_moment = mat3(vec3(squares.x, products.z, products.y), vec3(products.z, squares.y, products.x),
                                   vec3(products.y, products.x, squares.z));
}

static void set_solid_moments(Geometry *geometry, const Integrals *sums) {
    geometry->volume = geometry->effective_volume = fabs(sums->measure);
    geometry->has_inward_winding = sums->measure < 0;
    set_moments(geometry, sums, 0);
}

static double get_diagonal_length(const Geometry *geometry) {
    return 2 * vec3_length(aabb_half_extents(geometry->bounds));
}

/* For a geometry with negligible area: the moments of a rod with the vector `axial`, or of a small cube. */
static void set_rod_moments(Geometry *geometry, Vec3 axial) {
    double length = vec3_length(axial), thickness = length < MIN_SIZE ? SHELL_THICKNESS : SHELL_THICKNESS * length;
    Vec3 ends[2] = {vec3_scale(axial, -0.5), vec3_scale(axial, 0.5)};
    Integrals sums = {};
    add_simplex(&sums, ends, 2, 1);
    set_moments(geometry, &sums, thickness);
    geometry->effective_volume = max_double(length, thickness) * thickness * thickness;
}

static void set_shell_moments(Geometry *geometry, const Integrals *sums) {
    double length = get_diagonal_length(geometry);
    if (length < MIN_SIZE || sums->measure < 1e-9 * length * length) {
        set_rod_moments(geometry, vec3_sub(geometry->bounds.upper, geometry->bounds.lower));
        return;
    }
    set_moments(geometry, sums, SHELL_THICKNESS * length);
    geometry->effective_volume = sums->measure * SHELL_THICKNESS * length;
}

/* The normal, with a length of twice the area. */
static inline Vec3 compute_area_vector(const Vec3 vertices[3]) {
    return vec3_cross(vec3_sub(vertices[1], vertices[0]), vec3_sub(vertices[2], vertices[0]));
}

/* Adds the triangle itself, or the signed tetrahedron between it and the origin. */
static void add_triangle(Integrals *sums, const Vec3 vertices[3], bool solid) {
    Vec3 area_vector = compute_area_vector(vertices),
         tetrahedron[4] = {vertices[0], vertices[1], vertices[2], vec3_zero()};
    if (solid)
        add_simplex(sums, tetrahedron, 4, vec3_dot(area_vector, vertices[0]) / 6);
    else
        add_simplex(sums, vertices, 3, vec3_length(area_vector) / 2);
}

static Aabb compute_points_aabb(const Vec3 *points, uint32_t count) {
    Aabb bounds = aabb_empty();
    for (uint32_t i = 0; i < count; i++)
        bounds = aabb_include(bounds, points[i]);
    return bounds;
}

static Integrals integrate_hull(const Hull *hull, Vec3 origin) {
    Integrals sums = {};
    bool solid = hull->dimension == 3;
    for (const HullFace *face = hull->faces; face < hull->faces + (solid ? hull->face_count : 1); face++) {
        for (uint32_t i = 2; i < face->count; i++) {
            Vec3 vertices[3] = {vec3_sub(hull_get_face_vertex(hull, face, 0), origin),
                                vec3_sub(hull_get_face_vertex(hull, face, i - 1), origin),
                                vec3_sub(hull_get_face_vertex(hull, face, i), origin)};
            add_triangle(&sums, vertices, solid);
        }
    }
    return sums;
}

static double compute_depth_in_hull(const Hull *hull, Vec3 point) {
    double depth = HUGE_VAL;
    for (uint32_t i = 0; i < hull->face_count; i++)
        depth = min_double(depth, hull->faces[i].distance - vec3_dot(hull->faces[i].normal, point));
    return max_double(depth, 0);
}

static double compute_depth_in_polygon(const Hull *hull, Vec3 point) {
    double depth = HUGE_VAL;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        Vec3 edge = vec3_sub(hull->vertices[(i + 1) % hull->vertex_count], hull->vertices[i]);
        depth = min_double(depth, vec3_cross(edge, vec3_sub(point, hull->vertices[i])).z / vec3_length(edge));
    }
    return max_double(depth, 0);
}

static void compute_hull_properties(Geometry *geometry) {
    const Hull *hull = geometry->hull;
    geometry->bounds = compute_points_aabb(geometry->def.mesh.vertices, geometry->def.mesh.vertex_count);
    for (uint32_t i = 0; i < geometry->hull->vertex_count; i++) {
        Vec3 offset = vec3_sub(geometry->hull->vertices[i], aabb_center(geometry->bounds));
        geometry->hull_radius = max_double(geometry->hull_radius, vec3_length(offset) * (1 + 1e-12));
    }
    if (hull->dimension < 2 || get_diagonal_length(geometry) < MIN_SIZE) {
        set_rod_moments(geometry, vec3_sub(hull->vertices[hull->vertex_count - 1], hull->vertices[0]));
        return;
    }
    Integrals sums = integrate_hull(hull, aabb_center(geometry->bounds));
    if (hull->dimension == 3) {
        set_solid_moments(geometry, &sums);
        geometry->inner_radius = compute_depth_in_hull(hull, geometry->centroid);
    } else if (geometry->def.kind == GEOMETRY_POLYGON) {
        set_solid_moments(geometry, &sums);
        geometry->inner_radius = compute_depth_in_polygon(hull, geometry->centroid);
    } else {
        set_shell_moments(geometry, &sums);
    }
}

static inline void get_element_vertices(const Mesh *mesh, uint32_t element, int count, Vec3 origin, Vec3 *vertices) {
    for (int i = 0; i < count; i++)
        vertices[i] = vec3_sub(mesh->vertices[mesh->indices[(size_t)count * element + (size_t)i]], origin);
}

/* Vertices that no element uses do not count. */
static Aabb compute_elements_aabb(const Mesh *mesh) {
    Aabb bounds = aabb_empty();
    for (size_t i = 0; i < (size_t)mesh->element_count * mesh->nodes_per_element; i++)
        bounds = aabb_include(bounds, mesh->vertices[mesh->indices[i]]);
    return bounds;
}

static double compute_max_norm(Mat3 m) {
    return vec3_max_component(vec3_max(vec3_abs(m.x), vec3_max(vec3_abs(m.y), vec3_abs(m.z))));
}

/* By the divergence theorem, the area vectors of a closed surface sum to zero, and their outer products with position
 * sum to the volume times the identity. Unlike edge matching, this tolerates T-junctions and small cracks. */
static bool encloses_volume(const Mesh *mesh, Vec3 origin, double length) {
    Vec3 normals = vec3_zero();
    Mat3 flux = mat3_diagonal(vec3_zero());
    double extent = 0;
    for (uint32_t i = 0; i < mesh->element_count; i++) {
        Vec3 vertices[3];
        get_element_vertices(mesh, i, 3, origin, vertices);
        Vec3 area_vector = compute_area_vector(vertices);
        normals = vec3_add(normals, area_vector);
        extent += vec3_max_component(vec3_abs(area_vector));
        flux = mat3_add(flux, mat3_outer(area_vector, vec3_add(vec3_add(vertices[0], vertices[1]), vertices[2])));
    }
    double mean = (flux.x.x + flux.y.y + flux.z.z) / 3;
    double residual =
        compute_max_norm(mat3_add(flux, mat3_diagonal(vec3_splat(-mean)))) + vec3_length(normals) * length;
    return length >= MIN_SIZE && fabs(mean) > 1e-7 * extent * length && residual < 1e-3 * fabs(mean);
}

static bool compute_mesh_properties(Geometry *geometry) {
    Mesh mesh = geometry->def.mesh;
    geometry->bounds = compute_elements_aabb(&mesh);
    Vec3 origin = aabb_center(geometry->bounds);
    bool solid = encloses_volume(&mesh, origin, get_diagonal_length(geometry));
    const uint32_t *next_edges = surface_get_next_edges(geometry->surface);
    if (!solid && is_closed_manifold(&mesh, next_edges)) {
        mesh.indices = geometry->outward_indices = wind_outward(&mesh, next_edges);
        if (!mesh.indices)
            return false;
        solid = encloses_volume(&mesh, origin, get_diagonal_length(geometry));
    }
    Integrals sums = {};
    for (uint32_t i = 0; i < mesh.element_count; i++) {
        Vec3 vertices[3];
        get_element_vertices(&mesh, i, 3, origin, vertices);
        add_triangle(&sums, vertices, solid);
    }
    if (solid)
        set_solid_moments(geometry, &sums);
    else
        set_shell_moments(geometry, &sums);
    return true;
}

static void compute_tet_mesh_properties(Geometry *geometry) {
    const Mesh *mesh = &geometry->def.mesh;
    geometry->bounds = compute_elements_aabb(mesh);
    Integrals sums = {};
    for (uint32_t i = 0; i < mesh->element_count; i++) {
        Vec3 vertices[4];
        get_element_vertices(mesh, i, 4, aabb_center(geometry->bounds), vertices);
        add_simplex(&sums, vertices, 4,
                    fabs(vec3_dot(compute_area_vector(vertices), vec3_sub(vertices[3], vertices[0]))) / 6);
    }
    double length = get_diagonal_length(geometry);
    if (length >= MIN_SIZE && sums.measure > 1e-15 * length * length * length)
        set_solid_moments(geometry, &sums);
    else
        set_rod_moments(geometry, vec3_sub(geometry->bounds.upper, geometry->bounds.lower));
}

/* For a kind centred in its bounds. `variances` holds the means of x, y and z squared. */
static void set_primitive_properties(Geometry *geometry, Vec3 half, double volume, Vec3 variances,
                                     double inner_radius) {
    geometry->bounds = aabb(vec3_sub(vec3_zero(), half), half);
    geometry->volume = geometry->effective_volume = volume;
    geometry->second_moment = mat3_diagonal(variances);
    geometry->inner_radius = inner_radius;
}

static void compute_capsule_properties(Geometry *geometry, double r, double h) {
    double sphere = 4 * PI / 3 * r * r * r, cylinder = 2 * PI * r * r * h, volume = sphere + cylinder;
    double radial = r * r * (sphere / 5 + cylinder / 4) / volume;
    double axial = (sphere * (r * r / 5 + 0.75 * r * h + h * h) + cylinder * h * h / 3) / volume;
    set_primitive_properties(geometry, vec3(r, h + r, r), volume, vec3(radial, axial, radial), r);
}

static void compute_cone_properties(Geometry *geometry, double r, double h) {
    double inscribed = 2 * h * r / (r + sqrt(r * r + 4 * h * h));
    set_primitive_properties(geometry, vec3(r, h, r), 2 * PI / 3 * r * r * h,
                             vec3_scale(vec3(r * r, h * h, r * r), 0.15), inscribed);
    geometry->centroid.y = -h / 2;
}

static void set_massless_properties(Geometry *geometry, Aabb bounds) {
    geometry->bounds = bounds;
    geometry->centroid = aabb_center(bounds);
}

bool geometry_compute_mass_properties(Geometry *geometry) {
    const GeometryDef *def = &geometry->def;
    double r = def->radius, h = def->half_height;
    Vec3 half = def->half_extents, box_variances = vec3_scale(vec3_mul(half, half), 1.0 / 3);
    switch (def->kind) {
    case GEOMETRY_SPHERE:
        set_primitive_properties(geometry, vec3_splat(r), 4 * PI / 3 * r * r * r, vec3_splat(r * r / 5), r);
        break;
    case GEOMETRY_CIRCLE:
        set_primitive_properties(geometry, vec3(r, r, 0), PI * r * r, vec3(r * r / 4, r * r / 4, 0), r);
        break;
    case GEOMETRY_BOX:
        set_primitive_properties(geometry, half, 8 * half.x * half.y * half.z, box_variances, vec3_min_component(half));
        break;
    case GEOMETRY_RECTANGLE:
        set_primitive_properties(geometry, half, 4 * half.x * half.y, box_variances, min_double(half.x, half.y));
        break;
    case GEOMETRY_CYLINDER:
        set_primitive_properties(geometry, vec3(r, h, r), 2 * PI * r * r * h, vec3(r * r / 4, h * h / 3, r * r / 4),
                                 min_double(r, h));
        break;
    case GEOMETRY_CAPSULE:
        compute_capsule_properties(geometry, r, h);
        break;
    case GEOMETRY_CONE:
        compute_cone_properties(geometry, r, h);
        break;
    case GEOMETRY_HULL:
    case GEOMETRY_POLYGON:
        compute_hull_properties(geometry);
        break;
    case GEOMETRY_MESH:
        return compute_mesh_properties(geometry);
    case GEOMETRY_TET_MESH:
        compute_tet_mesh_properties(geometry);
        break;
    case GEOMETRY_PLANE:
        geometry->centroid = vec3_scale(def->normal, def->distance);
        geometry->bounds = compute_half_space_aabb(def->normal, geometry->centroid);
        break;
    case GEOMETRY_HEIGHTFIELD:
        set_massless_properties(geometry, height_tree_get_bounds(surface_get_height_tree(geometry->surface)));
        break;
    case GEOMETRY_POLYLINE:
        set_massless_properties(geometry, compute_points_aabb(def->mesh.vertices, def->mesh.vertex_count));
        break;
    default:
        set_massless_properties(geometry, compute_points_aabb(get_segment_ends(def), 2));
    }
    return true;
}

static void clip_axis_range(double normal, double position, double *lower, double *upper) {
    *lower = normal < 0 ? position : *lower;
    *upper = normal > 0 ? position : *upper;
}

Aabb compute_half_space_aabb(Vec3 normal, Vec3 point) {
    Aabb box = aabb_around(vec3_zero(), vec3_splat(MAX_QUERY_DISTANCE));

    /* A rotation by 90 degrees leaves rounding error in the other components of `normal`. */
    const double tolerance = 1e-15;
    if (fabs(normal.y) + fabs(normal.z) <= tolerance)
        clip_axis_range(normal.x, point.x, &box.lower.x, &box.upper.x);
    else if (fabs(normal.z) + fabs(normal.x) <= tolerance)
        clip_axis_range(normal.y, point.y, &box.lower.y, &box.upper.y);
    else if (fabs(normal.x) + fabs(normal.y) <= tolerance)
        clip_axis_range(normal.z, point.z, &box.lower.z, &box.upper.z);
    return box;
}
