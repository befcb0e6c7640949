#include "formats/model/triangulate.h"

/* A polygon with many self-intersections takes cubic time, so the step count of a file is bounded. */
#define STEPS_PER_FILE 50000000
#define STEPS_PER_VERTEX 1000
#define LEAF_SIZE 12

/* A vertex of the polygon, projected to 2D with counter-clockwise winding. */
typedef struct PolygonVertex {
    double x, y;
    uint32_t mesh_index, previous, next;
    uint32_t last_queue_index; /* entries of this vertex at other queue indices are stale */
    bool clipped;
} PolygonVertex;

typedef struct Aabb2 {
    double lower[2], upper[2];
} Aabb2;

/* A node of an implicit k-d tree of the vertices: each range is split at its median, alternately by x and y. */
typedef struct KdNode {
    double position[2];
    uint32_t vertex;
    Aabb2 range; /* bounds of the range whose median is this node */
} KdNode;

typedef struct Ear {
    const PolygonVertex *a, *b, *c;
    Aabb2 bounds;
} Ear;

static Vec3 compute_area_normal(Vec3 a, Vec3 b, Vec3 c) {
    return vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
}

/* A diagonal is interior if the normals of its two triangles point the same way. */
static void triangulate_quad(const Vec3 *vertices, uint32_t *triangles) {
    Vec3 a = vertices[triangles[0]], b = vertices[triangles[1]], c = vertices[triangles[2]], d = vertices[triangles[5]];
    if (vec3_dot(compute_area_normal(a, b, c), compute_area_normal(a, c, d)) > 0 ||
        vec3_dot(compute_area_normal(a, b, d), compute_area_normal(b, c, d)) <= 0)
        return;
    triangles[2] = triangles[5];
    triangles[3] = triangles[1];
}

/* Twice the signed area of the triangle: positive if counter-clockwise. */
static double compute_orientation(const PolygonVertex *a, const PolygonVertex *b, const PolygonVertex *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double compute_vertex_orientation(const PolygonVertex *polygon, const PolygonVertex *vertex) {
    return compute_orientation(&polygon[vertex->previous], vertex, &polygon[vertex->next]);
}

static bool is_coincident(const PolygonVertex *a, const PolygonVertex *b) {
    return a->x == b->x && a->y == b->y;
}

/* Discards the dominant axis of the face normal, which keeps the other two coordinates exact. */
static void project_polygon(PolygonVertex *polygon, const Vec3 *vertices, const uint32_t *fan, uint32_t count) {
    Vec3 normal = vec3_zero();
    for (const uint32_t *t = fan; t < fan + (size_t)3 * (count - 2); t += 3)
        normal = vec3_add(normal, compute_area_normal(vertices[t[0]], vertices[t[1]], vertices[t[2]]));
    double largest = vec3_max_component(vec3_abs(normal));
    int axis = fabs(normal.x) == largest ? 0 : fabs(normal.y) == largest ? 1 : 2;
    double side = vec3_component(normal, axis) < 0 ? -1 : 1;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t mesh_index = i < 2 ? fan[i] : fan[3 * (i - 2) + 2];
        polygon[i] = (PolygonVertex){.x = vec3_component(vertices[mesh_index], (axis + 1) % 3),
                                     .y = vec3_component(vertices[mesh_index], (axis + 2) % 3) * side,
                                     .mesh_index = mesh_index,
                                     .previous = (i + count - 1) % count,
                                     .next = (i + 1) % count};
    }
}

static int compare_on_axis(const KdNode *a, const KdNode *b, int axis) {
    if (a->position[axis] != b->position[axis])
        return a->position[axis] < b->position[axis] ? -1 : 1;
    return (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

static int compare_x(const void *a, const void *b) {
    return compare_on_axis(a, b, 0);
}

static int compare_y(const void *a, const void *b) {
    return compare_on_axis(a, b, 1);
}

static void expand_bounds(Aabb2 *bounds, double x, double y) {
    *bounds = (Aabb2){{min_double(bounds->lower[0], x), min_double(bounds->lower[1], y)},
                      {max_double(bounds->upper[0], x), max_double(bounds->upper[1], y)}};
}

static void build_kd_tree(KdNode *nodes, uint32_t count, int axis) {
    if (count <= LEAF_SIZE)
        return;
    qsort(nodes, count, sizeof *nodes, axis ? compare_y : compare_x);
    Aabb2 range = {{HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL}};
    for (uint32_t i = 0; i < count; i++)
        expand_bounds(&range, nodes[i].position[0], nodes[i].position[1]);
    nodes[count / 2].range = range;
    build_kd_tree(nodes, count / 2, !axis);
    build_kd_tree(nodes + count / 2 + 1, count - count / 2 - 1, !axis);
}

/* If an ear contains any vertex, it contains a non-convex one. A bridge to a hole duplicates vertices, so vertices
 * coincident with those of `ear` are ignored. */
static bool blocks_ear(const PolygonVertex *polygon, const PolygonVertex *vertex, const Ear *ear) {
    return !vertex->clipped && compute_orientation(ear->c, ear->a, vertex) >= 0 &&
           compute_orientation(ear->a, ear->b, vertex) >= 0 && compute_orientation(ear->b, ear->c, vertex) >= 0 &&
           !is_coincident(vertex, ear->a) && !is_coincident(vertex, ear->b) && !is_coincident(vertex, ear->c) &&
           compute_vertex_orientation(polygon, vertex) <= 0;
}

static bool lies_right_of(const Aabb2 *bounds, const PolygonVertex *from, const PolygonVertex *to) {
    PolygonVertex leftmost = {.x = to->y < from->y ? bounds->upper[0] : bounds->lower[0],
                              .y = to->x > from->x ? bounds->upper[1] : bounds->lower[1]};
    return compute_orientation(from, to, &leftmost) < 0;
}

static bool is_disjoint(const Aabb2 *bounds, const Ear *ear) {
    return bounds->lower[0] > ear->bounds.upper[0] || bounds->upper[0] < ear->bounds.lower[0] ||
           bounds->lower[1] > ear->bounds.upper[1] || bounds->upper[1] < ear->bounds.lower[1] ||
           lies_right_of(bounds, ear->c, ear->a) || lies_right_of(bounds, ear->a, ear->b) ||
           lies_right_of(bounds, ear->b, ear->c);
}

static bool is_ear_blocked(EarClipper *clipper, const KdNode *nodes, uint32_t count, const Ear *ear) {
    const PolygonVertex *polygon = clipper->polygon.items;
    clipper->step_count += count <= LEAF_SIZE ? count : 1;
    if (count <= LEAF_SIZE) {
        for (uint32_t i = 0; i < count; i++)
            if (blocks_ear(polygon, &polygon[nodes[i].vertex], ear))
                return true;
        return false;
    }
    const KdNode *middle = &nodes[count / 2];
    return !is_disjoint(&middle->range, ear) &&
           (blocks_ear(polygon, &polygon[middle->vertex], ear) || is_ear_blocked(clipper, nodes, count / 2, ear) ||
            is_ear_blocked(clipper, middle + 1, count - count / 2 - 1, ear));
}

/* A duplicate vertex or the tip of a zero-width spike is an ear; a vertex on a straight edge is not. */
static bool is_ear(EarClipper *clipper, const PolygonVertex *b) {
    const PolygonVertex *a = &clipper->polygon.items[b->previous], *c = &clipper->polygon.items[b->next];
    double orientation = compute_orientation(a, b, c);
    if (orientation <= 0)
        return orientation == 0 && (b->x - a->x) * (c->x - b->x) + (b->y - a->y) * (c->y - b->y) <= 0;
    Ear ear = {a, b, c, {{a->x, a->y}, {a->x, a->y}}};
    expand_bounds(&ear.bounds, b->x, b->y);
    expand_bounds(&ear.bounds, c->x, c->y);
    return !is_ear_blocked(clipper, clipper->nodes.items, clipper->nodes.count, &ear);
}

static void enqueue(EarClipper *clipper, uint32_t vertex) {
    clipper->polygon.items[vertex].last_queue_index = clipper->queue.count;
    array_append(&clipper->queue, vertex);
}

/* Returns the vertex whose triangle has the smallest area. */
static PolygonVertex *enqueue_all(EarClipper *clipper, uint32_t start) {
    PolygonVertex *polygon = clipper->polygon.items, *smallest = &polygon[start];
    clipper->queue.count = clipper->queue_head = 0;
    uint32_t vertex = start;
    do {
        enqueue(clipper, vertex);
        if (fabs(compute_vertex_orientation(polygon, &polygon[vertex])) <
            fabs(compute_vertex_orientation(polygon, smallest)))
            smallest = &polygon[vertex];
    } while ((vertex = polygon[vertex].next) != start);
    clipper->step_count += clipper->queue.count;
    return smallest;
}

static PolygonVertex *dequeue_ear(EarClipper *clipper) {
    while (clipper->queue_head < clipper->queue.count && clipper->step_count <= STEPS_PER_FILE) {
        uint32_t queue_index = clipper->queue_head++;
        PolygonVertex *vertex = &clipper->polygon.items[clipper->queue.items[queue_index]];
        if (vertex->last_queue_index == queue_index && is_ear(clipper, vertex))
            return vertex;
    }
    return nullptr;
}

/* A self-intersecting or zero-area polygon may have no ear; its smallest triangle is clipped instead. */
static PolygonVertex *find_ear(EarClipper *clipper, uint32_t start) {
    PolygonVertex *ear = dequeue_ear(clipper);
    if (ear)
        return ear;
    PolygonVertex *smallest = enqueue_all(clipper, start);
    ear = dequeue_ear(clipper);
    return ear ? ear : smallest;
}

/* Clipping an ear affects only its two neighbors. They are enqueued last, because testing them immediately would
 * produce a fan of slivers. */
static bool clip_ears(EarClipper *clipper, uint32_t *triangles, uint32_t count, Error *error) {
    PolygonVertex *polygon = clipper->polygon.items;
    clipper->queue.count = clipper->queue_head = 0;
    for (uint32_t remaining = 1; count >= 3; count--) {
        PolygonVertex *ear = count > 3 ? find_ear(clipper, remaining) : &polygon[remaining];
        if (clipper->step_count > STEPS_PER_FILE)
            return fail(error,
                        "cannot triangulate a face with %u vertices: ear clipping exceeded the limit of %d steps",
                        clipper->nodes.count, STEPS_PER_FILE);
        *triangles++ = polygon[ear->previous].mesh_index;
        *triangles++ = ear->mesh_index;
        *triangles++ = polygon[ear->next].mesh_index;
        polygon[ear->previous].next = remaining = ear->next;
        polygon[ear->next].previous = ear->previous;
        ear->clipped = true;
        enqueue(clipper, ear->previous);
        enqueue(clipper, ear->next);
    }
    return true;
}

bool ear_clipper_triangulate(EarClipper *clipper, const Vec3 *vertices, uint32_t *triangles, uint32_t face_vertex_count,
                             Error *error) {
    if (face_vertex_count == 4)
        return triangulate_quad(vertices, triangles), true;
    if (!array_reserve(&clipper->polygon, face_vertex_count) || !array_reserve(&clipper->nodes, face_vertex_count) ||
        !array_reserve(&clipper->queue, (size_t)3 * face_vertex_count))
        return fail_memory(error);
    PolygonVertex *polygon = clipper->polygon.items;
    project_polygon(polygon, vertices, triangles, face_vertex_count);
    clipper->nodes.count = 0;
    for (uint32_t i = 0; i < face_vertex_count; i++)
        array_append(&clipper->nodes, ((KdNode){.position = {polygon[i].x, polygon[i].y}, .vertex = i}));
    build_kd_tree(clipper->nodes.items, face_vertex_count, 0);
    clipper->step_count -= (int64_t)STEPS_PER_VERTEX * face_vertex_count;
    return clip_ears(clipper, triangles, face_vertex_count, error);
}

void ear_clipper_free(EarClipper *clipper) {
    array_free(&clipper->polygon);
    array_free(&clipper->nodes);
    array_free(&clipper->queue);
}
