/* EXT_meshopt_compression and KHR_meshopt_compression, decoded by libmeshoptimizer. */
#ifndef FORMATS_GLTF_MESHOPT_H
#define FORMATS_GLTF_MESHOPT_H

#include "formats/gltf/document.h"

/* Decodes `encoded` with the parameters in `extension`, the extension object of a buffer view. */
bool gltf_decode_meshopt(GltfDocument *document, const json_t *extension, Span encoded, GltfBytes *decoded);

#endif
