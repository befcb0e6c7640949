/* The line primitives that the debug layers share. Points are in world coordinates. */
#ifndef PHYSICS_DEBUG_LINE_BUILDER_H
#define PHYSICS_DEBUG_LINE_BUILDER_H

#include "physics/debug/debug_lines.h"

constexpr int DEBUG_SECTOR_COUNT = 24; /* line segments in a full circle */

typedef struct LineBuilder {
    DebugLines *lines;
    Vec3 color;   /* of the lines added next */
    double meter; /* in world units; markers have a fixed size in meters */
    bool out_of_memory;
} LineBuilder;

void set_line_color(LineBuilder *builder, DebugColor color);
void add_line(LineBuilder *builder, Vec3 from, Vec3 to);

/* A line with an arrowhead at `to`. Adds nothing if the points are equal. */
void add_arrow(LineBuilder *builder, Vec3 from, Vec3 to);

/* Two lines of length 2 * `half_size` that cross at `center`, perpendicular to the unit vector `normal`. */
void add_cross(LineBuilder *builder, Vec3 center, Vec3 normal, double half_size);

/* The axes of `frame` in red, green and blue. Changes the color of `builder`. */
void add_frame_axes(LineBuilder *builder, Transform frame, double length);

/* The edges of a box centered on the origin of `frame`: twelve, or four if half_extents.z is 0. */
void add_box_edges(LineBuilder *builder, Transform frame, Vec3 half_extents);

/* The points center + u * cos(angle) + v * sin(angle). */
typedef struct Ellipse {
    Vec3 center, u, v;
} Ellipse;

Vec3 get_ellipse_point(Ellipse ellipse, double angle);

/* `end_angle` is above `start_angle` by at most 2 pi. */
void add_arc(LineBuilder *builder, Ellipse ellipse, double start_angle, double end_angle);

/* The layers that have a file of their own. */
void add_shape_lines(LineBuilder *builder, const World *world);
void add_wheel_lines(LineBuilder *builder, const World *world);
void add_constraint_lines(LineBuilder *builder, const World *world);

#endif
