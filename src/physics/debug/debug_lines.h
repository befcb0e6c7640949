/* Debug drawing: a world as colored line segments, for any renderer. */
#ifndef PHYSICS_DEBUG_DEBUG_LINES_H
#define PHYSICS_DEBUG_DEBUG_LINES_H

#include "physics/state/world.h"

/* The color table of all debug drawing, as X(name, 0xRRGGBB). The Lua renderers read it through the binding. */
#define DEBUG_COLORS(X)                                                                                                \
    X(static, 0xb4bcc6)                                                                                                \
    X(kinematic, 0xa58ad8)                                                                                             \
    X(awake, 0xf59e42)                                                                                                 \
    X(sleeping, 0x5f9bdc)                                                                                              \
    X(trigger, 0x3fbf7f)                                                                                               \
    X(soft, 0xe8718d)                                                                                                  \
    X(axis_x, 0xe02020)                                                                                                \
    X(axis_y, 0x18a018)                                                                                                \
    X(axis_z, 0x2040f0)                                                                                                \
    X(constraint, 0x404a56)                                                                                            \
    X(limit, 0x9020d0)                                                                                                 \
    X(contact, 0x101820)                                                                                               \
    X(impulse, 0xf01878)                                                                                               \
    X(aabb, 0x98880c)                                                                                                  \
    X(velocity, 0x00a0b0)                                                                                              \
    X(annotation, 0x27313c)

typedef enum DebugColor : uint32_t {
#define DEFINE_COLOR(name, value) DEBUG_COLOR_##name = (value),
    DEBUG_COLORS(DEFINE_COLOR)
#undef DEFINE_COLOR
} DebugColor;

typedef struct DebugLine {
    Vec3 from, to; /* in world coordinates */
    Vec3 color;    /* red, green and blue, from 0 to 1 */
} DebugLine;

typedef ARRAY(DebugLine) DebugLines;

typedef struct DebugLayers {
    bool shapes, constraints, contacts, aabbs, centers_of_mass, velocities;
} DebugLayers;

/* Appends the lines of each enabled layer, in the order of the fields of DebugLayers. False when memory runs out. */
[[nodiscard]] bool world_build_debug_lines(const World *world, DebugLayers layers, DebugLines *lines);

#endif
