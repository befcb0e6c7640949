#include "physics/debug/line_builder.h"

constexpr double MAX_ARROWHEAD_LENGTH = 0.08; /* meters */

void set_line_color(LineBuilder *builder, DebugColor color) {
    builder->color = vec3((color >> 16) / 255.0, (color >> 8 & 255) / 255.0, (color & 255) / 255.0);
}

void add_line(LineBuilder *builder, Vec3 from, Vec3 to) {
    DebugLine line = {from, to, builder->color};
    builder->out_of_memory = builder->out_of_memory || !array_push(builder->lines, line);
}

/* A unit vector perpendicular to the unit vector `direction`. It lies in the XY plane, so a planar world shows it. */
static Vec3 get_side_direction(Vec3 direction) {
    return vec3_normalize_or(vec3(-direction.y, direction.x, 0), vec3(1, 0, 0));
}

void add_arrow(LineBuilder *builder, Vec3 from, Vec3 to) {
    double length = vec3_length(vec3_sub(to, from));
    if (length == 0)
        return;
    Vec3 direction = vec3_scale(vec3_sub(to, from), 1 / length);
    double head_length = min_double(length / 3, MAX_ARROWHEAD_LENGTH * builder->meter);
    Vec3 head_base = vec3_add_scaled(to, direction, -head_length);
    add_line(builder, from, to);
    for (int sign = -1; sign <= 1; sign += 2)
        add_line(builder, to, vec3_add_scaled(head_base, get_side_direction(direction), sign * head_length / 2));
}

void add_cross(LineBuilder *builder, Vec3 center, Vec3 normal, double half_size) {
    Vec3 u = vec3_scale(get_side_direction(normal), half_size), v = vec3_cross(normal, u);
    add_line(builder, vec3_sub(center, u), vec3_add(center, u));
    add_line(builder, vec3_sub(center, v), vec3_add(center, v));
}

void add_frame_axes(LineBuilder *builder, Transform frame, double length) {
    static const DebugColor COLORS[] = {DEBUG_COLOR_axis_x, DEBUG_COLOR_axis_y, DEBUG_COLOR_axis_z};
    for (int axis = 0; axis < 3; axis++) {
        set_line_color(builder, COLORS[axis]);
        add_line(builder, frame.p, transform_point(frame, vec3_scale(vec3(axis == 0, axis == 1, axis == 2), length)));
    }
}

static Vec3 get_box_vertex(Transform frame, Vec3 half_extents, int vertex) {
    Vec3 signs = vec3(vertex & 1 ? 1 : -1, vertex & 2 ? 1 : -1, vertex & 4 ? 1 : -1);
    return transform_point(frame, vec3_mul(half_extents, signs));
}

/* Each bit of a vertex index selects the sign on one axis, and an edge joins vertices that differ in one bit. */
void add_box_edges(LineBuilder *builder, Transform frame, Vec3 half_extents) {
    int vertex_count = half_extents.z > 0 ? 8 : 4;
    for (int vertex = 0; vertex < vertex_count; vertex++) {
        Vec3 from = get_box_vertex(frame, half_extents, vertex);
        for (int bit = 1; bit < vertex_count; bit *= 2) {
            if (!(vertex & bit))
                add_line(builder, from, get_box_vertex(frame, half_extents, vertex | bit));
        }
    }
}

Vec3 get_ellipse_point(Ellipse ellipse, double angle) {
    return vec3_add_scaled(vec3_add_scaled(ellipse.center, ellipse.u, cos(angle)), ellipse.v, sin(angle));
}

void add_arc(LineBuilder *builder, Ellipse ellipse, double start_angle, double end_angle) {
    double range = end_angle - start_angle;
    int segment_count = (int)ceil(range / (2 * PI) * DEBUG_SECTOR_COUNT);
    Vec3 from = get_ellipse_point(ellipse, start_angle);
    for (int i = 1; i <= segment_count; i++) {
        Vec3 to = get_ellipse_point(ellipse, start_angle + range * i / segment_count);
        add_line(builder, from, to);
        from = to;
    }
}
