/* The `shapes` layer: the wireframe of each shape and soft body. */
#include "geometry/hull/hull.h"
#include "geometry/mesh/surface.h"
#include "geometry/shapes/tessellate.h"
#include "physics/debug/line_builder.h"
#include "physics/soft_body/soft_body.h"
#include "physics/state/sleep.h"

constexpr int PLANE_GRID_HALF_SIZE = 10; /* meters */

static Vec3 to_world_point(const Shape *shape, Vec3 point) {
    return transform_point(shape->transform, vec3_mul(shape->scale, point));
}

static void add_local_line(LineBuilder *builder, const Shape *shape, Vec3 from, Vec3 to) {
    add_line(builder, to_world_point(shape, from), to_world_point(shape, to));
}

/* The profile, rotated about Y onto `radial`. The radial segments in the caps of a cylinder or cone are omitted. */
static void add_meridian(LineBuilder *builder, const Shape *shape, const Profile *profile, Vec3 radial) {
    for (uint32_t i = 1; i < profile->count; i++) {
        Vec3 from = profile->points[i - 1], to = profile->points[i];
        if (from.y != to.y)
            add_local_line(builder, shape, vec3(radial.x * from.x, from.y, radial.z * from.x),
                           vec3(radial.x * to.x, to.y, radial.z * to.x));
    }
}

/* Four meridians, and a ring at each profile point of full radius. A planar shape has two meridians, and a circle also
 * a radial line that shows its angle. */
static void add_revolved_shape(LineBuilder *builder, const Shape *shape) {
    static const Vec3 RADIALS[] = {{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    const GeometryDef *def = &shape->geometry->def;
    Profile profile = build_profile(def, DEBUG_SECTOR_COUNT);
    for (int i = 0; i < (shape->planar ? 2 : 4); i++)
        add_meridian(builder, shape, &profile, RADIALS[i]);
    if (shape->planar) {
        if (def->half_height == 0)
            add_local_line(builder, shape, vec3_zero(), vec3(def->radius, 0, 0));
        return;
    }
    Vec3 u = quat_rotate(shape->transform.q, vec3(def->radius * shape->scale.x, 0, 0));
    Vec3 v = quat_rotate(shape->transform.q, vec3(0, 0, def->radius * shape->scale.z));
    for (uint32_t i = 0; i < profile.count; i++) {
        if (profile.points[i].x == def->radius)
            add_arc(builder, (Ellipse){to_world_point(shape, vec3(0, profile.points[i].y, 0)), u, v}, 0, 2 * PI);
    }
}

static void add_hull_edges(LineBuilder *builder, const Shape *shape) {
    const Hull *hull = shape->geometry->hull;
    for (uint32_t vertex = 0; vertex < hull->vertex_count; vertex++) {
        for (uint32_t link = hull->first_link[vertex]; link < hull->first_link[vertex + 1]; link++) {
            if (hull->links[link].vertex > vertex)
                add_local_line(builder, shape, hull->vertices[vertex], hull->vertices[hull->links[link].vertex]);
        }
    }
}

static void add_hull_set_edges(LineBuilder *builder, Shape shape) {
    const Geometry *set = shape.geometry;
    for (uint32_t i = 0; i < set->part_count; i++) {
        shape.geometry = set->parts[i];
        add_hull_edges(builder, &shape);
    }
}

/* An edge that two triangles share is added by the one with the lower index. */
static void add_surface_edges(LineBuilder *builder, const Shape *shape) {
    const Surface *surface = shape->geometry->surface;
    bool is_polyline = shape_get_kind(shape) == GEOMETRY_POLYLINE;
    for (uint32_t i = 0; i < surface_count_triangles(surface) && !builder->out_of_memory; i++) {
        if (surface_is_hole(surface, i))
            continue;
        Triangle triangle;
        surface_get_triangle(surface, i, &triangle);
        for (uint32_t k = 0; k < (is_polyline ? 1 : 3); k++) {
            if (is_polyline || surface_get_next_edge(surface, 3 * i + k) > 3 * i + k)
                add_local_line(builder, shape, triangle.vertices[k], triangle.vertices[(k + 1) % 3]);
        }
    }
}

/* A grid centered on the point nearest to the shape's origin, followed by the normal. */
static void add_plane_grid(LineBuilder *builder, const Shape *shape) {
    Vec3 normal = shape->geometry->def.normal, center = vec3_scale(normal, shape->geometry->def.distance);
    Vec3 u = vec3_cross(normal, fabs(normal.z) < 0.9 ? vec3(0, 0, 1) : vec3(1, 0, 0));
    u = vec3_scale(u, builder->meter / vec3_length(u));
    Vec3 axes[] = {u, vec3_cross(normal, u)};
    for (int i = 0; i < 2; i++) {
        Vec3 half_line = vec3_scale(axes[1 - i], PLANE_GRID_HALF_SIZE);
        for (int offset = -PLANE_GRID_HALF_SIZE; offset <= PLANE_GRID_HALF_SIZE; offset++) {
            Vec3 midpoint = vec3_add_scaled(center, axes[i], offset);
            add_local_line(builder, shape, vec3_sub(midpoint, half_line), vec3_add(midpoint, half_line));
        }
    }
    add_local_line(builder, shape, center, vec3_add_scaled(center, normal, builder->meter));
}

static void add_shape(LineBuilder *builder, const Shape *shape) {
    const GeometryDef *def = &shape->geometry->def;
    switch (def->kind) {
    case GEOMETRY_SPHERE:
    case GEOMETRY_CIRCLE:
    case GEOMETRY_CAPSULE:
    case GEOMETRY_CYLINDER:
    case GEOMETRY_CONE:
        add_revolved_shape(builder, shape);
        break;
    case GEOMETRY_BOX:
    case GEOMETRY_RECTANGLE:
        add_box_edges(builder, shape->transform, vec3_mul(shape->scale, def->half_extents));
        break;
    case GEOMETRY_HULL:
    case GEOMETRY_POLYGON:
        add_hull_edges(builder, shape);
        break;
    case GEOMETRY_PLANE:
        add_plane_grid(builder, shape);
        break;
    case GEOMETRY_SEGMENT:
    case GEOMETRY_CHAIN_SEGMENT:
        add_local_line(builder, shape, get_segment_ends(def)[0], get_segment_ends(def)[1]);
        break;
    default:
        if (shape->geometry->part_count > 0)
            add_hull_set_edges(builder, *shape);
        else
            add_surface_edges(builder, shape);
    }
}

static void set_slot_color(LineBuilder *builder, const Slot *slot) {
    const float *custom = slot->properties.material.custom_color;
    const Object *object = slot_get_object(slot);
    if (custom[0] != 0 || custom[1] != 0 || custom[2] != 0 || custom[3] != 0)
        builder->color = vec3(custom[0], custom[1], custom[2]);
    else if (slot_is_trigger(slot))
        set_line_color(builder, DEBUG_COLOR_trigger);
    else if (object->type != OBJECT_DYNAMIC)
        set_line_color(builder, object->type == OBJECT_STATIC ? DEBUG_COLOR_static : DEBUG_COLOR_kinematic);
    else
        set_line_color(builder, object_is_awake(object) ? DEBUG_COLOR_awake : DEBUG_COLOR_sleeping);
}

void add_shape_lines(LineBuilder *builder, const World *world) {
    uint32_t cursor = 0;
    for (const Object *object; (object = world_next_object(world, &cursor));) {
        for (uint32_t i = 0; object->enabled && i < object->slot_count; i++) {
            const Slot *slot = object_get_slot(object, i);
            if (slot->properties.world_drawing) {
                Shape shape = slot_get_world_shape(slot);
                set_slot_color(builder, slot);
                add_shape(builder, &shape);
            }
        }
    }
    set_line_color(builder, DEBUG_COLOR_soft);
    for (const SoftBody *body = world_get_first_soft_body(world); body; body = soft_body_get_next(body)) {
        for (uint32_t i = 0; i < body->model->mesh.links.count; i++) {
            const uint32_t *nodes = body->model->mesh.links.items[i].nodes;
            add_line(builder, soft_body_get_position(body, nodes[0]), soft_body_get_position(body, nodes[1]));
        }
    }
}
