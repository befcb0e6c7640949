/* Persistent radix trees from entity indices to immutable images. Snapshots share every node and image that did not
 * change between them, so a snapshot's time and memory follow the entities that did. */
#ifndef PHYSICS_WORLD_SNAPSHOT_IMAGE_TREE_H
#define PHYSICS_WORLD_SNAPSHOT_IMAGE_TREE_H

#include "physics/world/snapshot/copy_plan.h"

typedef struct ImageNode ImageNode;

/* The state of one entity index. */
typedef struct EntityImage {
    uint32_t reference_count;
    uint16_t size_class;
    bool is_live;
    EntityRecord record;
    max_align_t entity[]; /* the image of the entity, if it is live */
} EntityImage;

enum { IMAGE_SIZE_CLASS_COUNT = 160 };

/* The memory of the trees of one world. Freed nodes and images are reused. */
typedef struct ImageHeap {
    CopyPlan plans[ENTITY_KIND_COUNT];
    Pool nodes;
    Pool images[IMAGE_SIZE_CLASS_COUNT];
    size_t used_bytes;
} ImageHeap;

/* Every tree must have been released. */
void image_heap_free(ImageHeap *heap);

/* nullptr is the empty tree. */
ImageNode *image_tree_retain(ImageNode *root);
void image_tree_release(ImageHeap *heap, ImageNode *root);

/* Stores a new image of each index of `indices` in `*root`, copying the nodes that other trees share. When memory runs
 * out, some indices keep their old images. */
[[nodiscard]] bool image_tree_update(ImageHeap *heap, ImageNode **root, const EntityTable *table,
                                     const uint64_t *indices);

/* Remembers a leaf node, which makes lookups of increasing indices cheap. Start with only `root` set. */
typedef struct ImageCursor {
    const ImageNode *root, *leaf;
    uint32_t leaf_number;
} ImageCursor;

/* nullptr for an index that was not in use yet. */
const EntityImage *image_tree_find(ImageCursor *cursor, uint32_t index);

/* Adds to `indices` every index whose images differ. */
void image_tree_add_differences(const ImageNode *a, const ImageNode *b, EntitySet indices);

#endif
