/* glTF buffers and buffer views, loaded on first use. */
#ifndef FORMATS_GLTF_BUFFER_H
#define FORMATS_GLTF_BUFFER_H

#include "formats/gltf/document.h"

typedef struct GltfView {
    Span bytes; /* owned by the document */
    uint32_t index;
    uint32_t stride; /* 0 if the elements are tightly packed */
} GltfView;

/* Reads the view that the member "bufferView" of `owner` references, decoding it if it is meshopt-compressed. */
bool gltf_read_view(GltfDocument *document, const json_t *owner, GltfView *view);

#endif
