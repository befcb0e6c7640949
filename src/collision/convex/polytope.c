#include "collision/convex/polytope.h"

static const Vec3 CUBE_VERTICES[8] = {{-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1},
                                      {-1, -1, 1},  {1, -1, 1},  {-1, 1, 1},  {1, 1, 1}};

static const HullFace CUBE_FACES[6] = {{{-1, 0, 0}, 1, 0, 4}, {{1, 0, 0}, 1, 4, 4},   {{0, -1, 0}, 1, 8, 4},
                                       {{0, 1, 0}, 1, 12, 4}, {{0, 0, -1}, 1, 16, 4}, {{0, 0, 1}, 1, 20, 4}};

static const uint32_t CUBE_FACE_VERTICES[24] = {4, 6, 2, 0, 7, 5, 1, 3, 1, 5, 4, 0, 7, 3, 2, 6, 2, 3, 1, 0, 7, 6, 4, 5};

static const Vec3x4 CUBE_QUADS[6] = {
    {{-1, -1, -1, -1}, {-1, 1, 1, -1}, {1, 1, -1, -1}}, {{1, 1, 1, 1}, {1, -1, -1, 1}, {1, 1, -1, -1}},
    {{1, 1, -1, -1}, {-1, -1, -1, -1}, {-1, 1, 1, -1}}, {{1, 1, -1, -1}, {1, 1, 1, 1}, {1, -1, -1, 1}},
    {{-1, 1, 1, -1}, {1, 1, -1, -1}, {-1, -1, -1, -1}}, {{1, -1, -1, 1}, {1, 1, -1, -1}, {1, 1, 1, 1}}};

const Hull UNIT_CUBE = {.dimension = 3,
                        .vertex_count = 8,
                        .face_count = 6,
                        .vertices = (Vec3 *)CUBE_VERTICES,
                        .faces = (HullFace *)CUBE_FACES,
                        .face_vertices = (uint32_t *)CUBE_FACE_VERTICES,
                        .quads = (Vec3x4 *)CUBE_QUADS,
                        .half_extents = {1, 1, 1}};
