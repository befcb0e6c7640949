#include "physics/world/snapshot/image_tree.h"

constexpr unsigned BITS_PER_LEVEL = 4;
constexpr unsigned BRANCH_COUNT = 1U << BITS_PER_LEVEL;
constexpr unsigned ROOT_SHIFT = 32 - BITS_PER_LEVEL;

/* A node at shift s selects its child by bits s to s + 3 of an index. Leaf nodes are at shift 0. */
struct ImageNode {
    uint32_t reference_count;
    union {
        ImageNode *children[BRANCH_COUNT];
        EntityImage *images[BRANCH_COUNT];
    };
};

/* Size classes are 64 bytes apart up to 2 KB, and four to a power of two above. */
constexpr size_t LINEAR_CLASS_STEP = 64;
constexpr unsigned LINEAR_CLASS_COUNT = 32;
constexpr unsigned FIRST_GEOMETRIC_WIDTH = 12;

static size_t get_size_class(size_t size) {
    if (size <= LINEAR_CLASS_STEP * LINEAR_CLASS_COUNT)
        return (size - 1) / LINEAR_CLASS_STEP;
    unsigned width = 64 - (unsigned)__builtin_clzll(size - 1);
    return LINEAR_CLASS_COUNT + 4 * (width - FIRST_GEOMETRIC_WIDTH) + ((size - 1) >> (width - 3)) % 4;
}

static size_t get_class_size(size_t size_class) {
    if (size_class < LINEAR_CLASS_COUNT)
        return (size_class + 1) * LINEAR_CLASS_STEP;
    size_t step = size_class - LINEAR_CLASS_COUNT;
    return (5 + step % 4) << (FIRST_GEOMETRIC_WIDTH - 3 + step / 4);
}

static EntityImage *create_image(ImageHeap *heap, const EntityTable *table, uint32_t index) {
    const Entity *entity = table->pointers[index];
    EntityRecord record = table->records.items[index];
    const CopyPlan *plan = &heap->plans[record.kind];
    size_t size_class = get_size_class(sizeof(EntityImage) + (entity ? image_count_bytes(plan, entity) : 0));
    if (size_class >= IMAGE_SIZE_CLASS_COUNT)
        return nullptr;
    EntityImage *image = pool_allocate(&heap->images[size_class], get_class_size(size_class));
    if (!image)
        return nullptr;
    heap->used_bytes += get_class_size(size_class);
    *image = (EntityImage){1, (uint16_t)size_class, entity != nullptr, record};
    if (entity)
        image_write(plan, image->entity, entity);
    return image;
}

static void release_image(ImageHeap *heap, EntityImage *image) {
    if (!image || --image->reference_count > 0)
        return;
    if (image->is_live)
        image_release_references(&heap->plans[image->record.kind], image->entity);
    heap->used_bytes -= get_class_size(image->size_class);
    pool_free(&heap->images[image->size_class], image);
}

void image_heap_free(ImageHeap *heap) {
    for (int kind = 0; kind < ENTITY_KIND_COUNT; kind++)
        copy_plan_free(&heap->plans[kind]);
    for (int size_class = 0; size_class < IMAGE_SIZE_CLASS_COUNT; size_class++)
        pool_destroy(&heap->images[size_class]);
    pool_destroy(&heap->nodes);
}

ImageNode *image_tree_retain(ImageNode *root) {
    if (root)
        root->reference_count++;
    return root;
}

static void release_node(ImageHeap *heap, ImageNode *node, unsigned shift) {
    if (!node || --node->reference_count > 0)
        return;
    for (unsigned branch = 0; branch < BRANCH_COUNT; branch++) {
        if (shift == 0)
            release_image(heap, node->images[branch]);
        else
            release_node(heap, node->children[branch], shift - BITS_PER_LEVEL);
    }
    heap->used_bytes -= sizeof *node;
    pool_free(&heap->nodes, node);
}

void image_tree_release(ImageHeap *heap, ImageNode *root) {
    release_node(heap, root, ROOT_SHIFT);
}

/* Makes `*link` a node that no other tree shares, and returns it. */
static ImageNode *unshare_node(ImageHeap *heap, ImageNode **link, unsigned shift) {
    ImageNode *shared = *link;
    if (shared && shared->reference_count == 1)
        return shared;
    ImageNode *node = pool_allocate(&heap->nodes, sizeof *node);
    if (!node)
        return nullptr;
    heap->used_bytes += sizeof *node;
    *node = shared ? *shared : (ImageNode){.children = {}};
    node->reference_count = 1;
    for (unsigned branch = 0; branch < BRANCH_COUNT; branch++) {
        if (shift > 0)
            image_tree_retain(node->children[branch]);
        else if (node->images[branch])
            node->images[branch]->reference_count++;
    }
    if (shared)
        shared->reference_count--;
    return *link = node;
}

static ImageNode *unshare_leaf(ImageHeap *heap, ImageNode **link, uint32_t index) {
    for (unsigned shift = ROOT_SHIFT;; shift -= BITS_PER_LEVEL) {
        ImageNode *node = unshare_node(heap, link, shift);
        if (!node || shift == 0)
            return node;
        link = &node->children[(index >> shift) % BRANCH_COUNT];
    }
}

bool image_tree_update(ImageHeap *heap, ImageNode **root, const EntityTable *table, const uint64_t *indices) {
    ImageNode *leaf = nullptr;
    uint32_t leaf_number = 0, end = table->records.count;
    for (uint32_t index = 0; (index = entity_set_find_next(indices, index + 1, end)) < end;) {
        if (!leaf || index / BRANCH_COUNT != leaf_number)
            leaf = unshare_leaf(heap, root, index);
        leaf_number = index / BRANCH_COUNT;
        EntityImage *image = leaf ? create_image(heap, table, index) : nullptr;
        if (!image)
            return false;
        release_image(heap, leaf->images[index % BRANCH_COUNT]);
        leaf->images[index % BRANCH_COUNT] = image;
    }
    return true;
}

const EntityImage *image_tree_find(ImageCursor *cursor, uint32_t index) {
    if (!cursor->leaf || cursor->leaf_number != index / BRANCH_COUNT) {
        cursor->leaf = cursor->root;
        cursor->leaf_number = index / BRANCH_COUNT;
        for (unsigned shift = ROOT_SHIFT; cursor->leaf && shift > 0; shift -= BITS_PER_LEVEL)
            cursor->leaf = cursor->leaf->children[(index >> shift) % BRANCH_COUNT];
    }
    return cursor->leaf ? cursor->leaf->images[index % BRANCH_COUNT] : nullptr;
}

static void add_differences(const ImageNode *a, const ImageNode *b, uint32_t first, unsigned shift, EntitySet indices) {
    for (unsigned branch = 0; a != b && branch < BRANCH_COUNT; branch++) {
        if (shift > 0)
            add_differences(a ? a->children[branch] : nullptr, b ? b->children[branch] : nullptr,
                            first + (branch << shift), shift - BITS_PER_LEVEL, indices);
        else if ((a ? a->images[branch] : nullptr) != (b ? b->images[branch] : nullptr))
            entity_set_add(indices, first + branch);
    }
}

void image_tree_add_differences(const ImageNode *a, const ImageNode *b, EntitySet indices) {
    add_differences(a, b, 0, ROOT_SHIFT, indices);
}
