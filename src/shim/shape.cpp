#include "shim/shape.h"

#include <BulletCollision/BroadphaseCollision/btDbvt.h>
#include <BulletCollision/CollisionShapes/btBoxShape.h>
#include <BulletCollision/CollisionShapes/btCapsuleShape.h>
#include <BulletCollision/CollisionShapes/btCompoundShape.h>
#include <BulletCollision/CollisionShapes/btConeShape.h>
#include <BulletCollision/CollisionShapes/btConvexHullShape.h>
#include <BulletCollision/CollisionShapes/btCylinderShape.h>
#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <BulletCollision/CollisionShapes/btScaledBvhTriangleMeshShape.h>
#include <BulletCollision/CollisionShapes/btSphereShape.h>
#include <BulletCollision/CollisionShapes/btStaticPlaneShape.h>
#include <BulletCollision/CollisionShapes/btTriangleIndexVertexArray.h>

#include <bit>

#include "shim/allocation.hpp"
#include "shim/vector_conversion.hpp"

namespace {

// A quantized BVH node has 21 bits for the triangle index.
constexpr uint32_t MAX_QUANTIZED_TRIANGLE_COUNT = (1U << 21) - 1;

// An upper bound of what a constructor allocates besides its arrays.
constexpr size_t FIXED_BYTES = 4096;

// btCapsuleShape replaces a direction shorter than 0.01 by +X, which makes about 1% of raycasts miss.
class CapsuleShape final : public btCapsuleShape {
public:
    using btCapsuleShape::btCapsuleShape;

    [[nodiscard]] btVector3 localGetSupportingVertexWithoutMargin(const btVector3 &direction) const override {
        return {0, direction.y() < 0 ? -getHalfHeight() : getHalfHeight(), 0};
    }
};

class HullShape final : public btConvexHullShape {
public:
    HullShape(const Vec3 *vertices, uint32_t vertex_count, SupportSearch *search, const void *context)
        : btConvexHullShape(&vertices->x, static_cast<int>(vertex_count), sizeof(Vec3)), m_search(search),
          m_context(context) {
        m_collisionMargin = 0;
        recalcLocalAabb();
    }

    [[nodiscard]] btVector3 localGetSupportingVertexWithoutMargin(const btVector3 &direction) const override {
        if (!m_search)
            return btConvexHullShape::localGetSupportingVertexWithoutMargin(direction);
        return getScaledPoint(static_cast<int>(m_search(m_context, from_bullet(direction * m_localScaling))));
    }

private:
    SupportSearch *m_search;
    const void *m_context;
};

void free_triangles(const NativeTriangles &triangles) {
    if (triangles.is_owned) {
        std::free(triangles.vertices);
        std::free(triangles.indices);
    }
}

// A base class of MeshShape, so that it is constructed before btBvhTriangleMeshShape reads it.
struct MeshData {
    explicit MeshData(const NativeTriangles &source) : triangles(source) {
        btIndexedMesh part;
        part.m_numTriangles = static_cast<int>(source.triangle_count);
        part.m_triangleIndexBase = reinterpret_cast<const unsigned char *>(source.indices);
        part.m_triangleIndexStride = sizeof(uint32_t[3]);
        part.m_numVertices = static_cast<int>(source.vertex_count);
        part.m_vertexBase = reinterpret_cast<const unsigned char *>(source.vertices);
        part.m_vertexStride = sizeof(Vec3);
        part.m_vertexType = PHY_DOUBLE;
        arrays.addIndexedMesh(part, PHY_INTEGER);
    }

    NativeTriangles triangles;
    btTriangleIndexVertexArray arrays;
};

class MeshShape final : private MeshData, public btBvhTriangleMeshShape {
public:
    explicit MeshShape(const NativeTriangles &source)
        : MeshData(source), btBvhTriangleMeshShape(&arrays, source.triangle_count <= MAX_QUANTIZED_TRIANGLE_COUNT) {
    }

    ~MeshShape() override {
        free_triangles(triangles);
    }
};

class HeightfieldShape final : public btHeightfieldTerrainShape {
public:
    HeightfieldShape(double *heights, int column_count, int row_count, double min_height, double max_height)
        : btHeightfieldTerrainShape(column_count, row_count, heights, min_height, max_height, UP_AXIS, false),
          m_heights(heights) {
    }

    ~HeightfieldShape() override {
        std::free(m_heights);
    }

private:
    static constexpr int UP_AXIS = 1;
    double *m_heights;
};

class CompoundShape : public btCompoundShape {
public:
    // The new revision makes a btCollisionWorld discard its collision algorithms for the old child.
    void replace_child(int index, btCollisionShape *shape, const btTransform &transform) {
        btCompoundShapeChild &child = m_children[index];
        child.m_childShape = shape;
        child.m_childShapeType = shape->getShapeType();
        child.m_childMargin = shape->getMargin();
        updateChildTransform(index, transform, false);
        m_updateRevision++;
    }

    bool append_child(btCollisionShape *shape, const btTransform &transform) {
        const auto count = static_cast<size_t>(m_children.size());
        const size_t array_bytes = std::has_single_bit(count) ? 2 * count * sizeof(btCompoundShapeChild) : 0;
        if (!can_allocate(array_bytes + FIXED_BYTES))
            return false;
        addChildShape(transform, shape);
        return true;
    }
};

class OwningCompoundShape final : public CompoundShape {
public:
    ~OwningCompoundShape() override {
        for (int i = 0; i < getNumChildShapes(); i++)
            InstanceDeleter()(getChildShape(i));
    }
};

template <typename Class, typename... Arguments>
Class *construct_primitive(NativePrimitiveStorage *storage, Arguments... arguments) {
    static_assert(sizeof(Class) <= sizeof storage->bytes && alignof(Class) <= alignof(NativePrimitiveStorage));
    return ::new (storage->bytes) Class(arguments...);
}

// setMargin would subtract and add the default margin, which rounds the half extents.
NativeShape *remove_margin(btConvexInternalShape *shape, const btVector3 &dimensions) {
    shape->setMargin(0);
    shape->setImplicitShapeDimensions(dimensions);
    return from_bullet(shape);
}

} // namespace

NativeShape *native_construct_primitive(NativePrimitiveStorage *storage, NativePrimitive primitive) {
    const double radius = primitive.size.x, height = 2 * primitive.size.y;
    const btVector3 half_extents = to_bullet(primitive.size), cylinder_extents(radius, primitive.size.y, radius);
    switch (primitive.kind) {
    case NATIVE_SPHERE:
        return from_bullet(construct_primitive<btSphereShape>(storage, radius));
    case NATIVE_CAPSULE:
        return from_bullet(construct_primitive<CapsuleShape>(storage, radius, height));
    case NATIVE_BOX:
        return remove_margin(construct_primitive<btBoxShape>(storage, half_extents), half_extents);
    case NATIVE_CYLINDER:
        return remove_margin(construct_primitive<btCylinderShape>(storage, cylinder_extents), cylinder_extents);
    default:
        return remove_margin(construct_primitive<btConeShape>(storage, radius, height), {radius, height, radius});
    }
}

NativeShape *native_create_primitive(NativePrimitive primitive) {
    auto *storage = static_cast<NativePrimitiveStorage *>(std::malloc(sizeof(NativePrimitiveStorage)));
    return storage ? native_construct_primitive(storage, primitive) : nullptr;
}

NativeShape *native_create_plane(Vec3 normal, double distance) {
    return from_bullet(create_instance<btStaticPlaneShape>(to_bullet(normal), distance));
}

NativeShape *native_create_hull(const Vec3 *vertices, uint32_t vertex_count, SupportSearch *search,
                                const void *context) {
    if (!can_allocate(sizeof(HullShape) + (vertex_count + 1) * sizeof(btVector3)))
        return nullptr;
    return from_bullet(create_instance<HullShape>(vertices, vertex_count, search, context));
}

NativeShape *native_create_mesh(NativeTriangles triangles) {
    // The build holds the leaf array, with capacity for up to 2n nodes, and the 2n nodes of the tree.
    const size_t node_bytes = triangles.triangle_count <= MAX_QUANTIZED_TRIANGLE_COUNT ? sizeof(btQuantizedBvhNode)
                                                                                       : sizeof(btOptimizedBvhNode);
    const bool has_memory = can_allocate(4 * node_bytes * triangles.triangle_count + FIXED_BYTES);
    MeshShape *shape = has_memory ? create_instance<MeshShape>(triangles) : nullptr;
    if (!shape)
        free_triangles(triangles);
    return from_bullet(shape);
}

NativeShape *native_create_scaled_mesh(NativeShape *mesh, Vec3 scale) {
    auto *unscaled = static_cast<btBvhTriangleMeshShape *>(to_bullet(mesh));
    return from_bullet(create_instance<btScaledBvhTriangleMeshShape>(unscaled, to_bullet(scale)));
}

NativeShape *native_create_heightfield(double *heights, uint32_t column_count, uint32_t row_count, double min_height,
                                       double max_height, Vec3 scale) {
    auto *shape = create_instance<HeightfieldShape>(heights, static_cast<int>(column_count),
                                                    static_cast<int>(row_count), min_height, max_height);
    if (shape)
        shape->setLocalScaling(to_bullet(scale));
    else
        std::free(heights);
    return from_bullet(shape);
}

NativeShape *native_create_compound() {
    return can_allocate(FIXED_BYTES) ? from_bullet(create_instance<CompoundShape>()) : nullptr;
}

NativeShape *native_create_owning_compound() {
    return can_allocate(FIXED_BYTES) ? from_bullet(create_instance<OwningCompoundShape>()) : nullptr;
}

bool native_compound_set_child(NativeShape *compound, uint32_t index, NativeShape *child, Transform transform) {
    auto *parent = static_cast<CompoundShape *>(to_bullet(compound));
    if (std::cmp_equal(index, parent->getNumChildShapes()))
        return parent->append_child(to_bullet(child), to_bullet(transform));
    parent->replace_child(static_cast<int>(index), to_bullet(child), to_bullet(transform));
    return true;
}

void native_compound_finish_edit(NativeShape *compound, uint32_t child_count) {
    auto *parent = static_cast<CompoundShape *>(to_bullet(compound));
    while (std::cmp_greater(parent->getNumChildShapes(), child_count))
        parent->removeChildShapeByIndex(parent->getNumChildShapes() - 1);
    parent->recalculateLocalAabb();
}

const char *native_shape_get_name(const NativeShape *shape) {
    return to_bullet(shape)->getName();
}

void native_shape_destroy(NativeShape *shape) {
    if (shape)
        InstanceDeleter()(to_bullet(shape));
}
