/* The search for the plane by which to cut a piece. */
#ifndef GEOMETRY_DECOMPOSITION_PLANE_SEARCH_H
#define GEOMETRY_DECOMPOSITION_PLANE_SEARCH_H

#include "geometry/decomposition/piece.h"

/* `piece` has a concavity. False if no candidate plane cuts it. */
bool find_cut_plane(Decomposer *decomposer, const Piece *piece, CutPlane *plane);

#endif
