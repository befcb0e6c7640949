/* Polygon triangulation by ear clipping. */
#ifndef FORMATS_MODEL_TRIANGULATE_H
#define FORMATS_MODEL_TRIANGULATE_H

#include "formats/model/model.h"

/* Scratch memory shared by all faces of a file. Zero-initialize it. */
typedef struct EarClipper {
    ARRAY(struct PolygonVertex) polygon;
    ARRAY(struct KdNode) nodes;
    ModelIntegers queue; /* indices into `polygon` of candidate ears, from `queue_head` on */
    uint32_t queue_head;
    int64_t step_count; /* steps taken, minus STEPS_PER_VERTEX for each face vertex */
} EarClipper;

/* `triangles` holds a face of four or more vertices as a fan around its first vertex. Rewrites it in place, with the
 * same triangle count and winding, to cover a face that is concave or has bridged holes. */
bool ear_clipper_triangulate(EarClipper *clipper, const Vec3 *vertices, uint32_t *triangles, uint32_t face_vertex_count,
                             Error *error);

void ear_clipper_free(EarClipper *clipper);

#endif
