#include "shim/epa.h"

#include <BulletCollision/CollisionShapes/btSphereShape.h>
#include <BulletCollision/CollisionShapes/btTriangleShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpa2.h>

#include "shim/vector_conversion.hpp"

namespace {

// Bullet's own local scaling is a property of the shape, which other slots share, so the scale is applied here.
class TransformedShape {
public:
    explicit TransformedShape(const EpaOperand &operand)
        : m_operand(operand),
          m_triangle(to_bullet(operand.triangle[0]), to_bullet(operand.triangle[1]), to_bullet(operand.triangle[2])),
          m_shape(operand.shape ? static_cast<const btConvexShape *>(to_bullet(operand.shape)) : &m_triangle) {
    }

    [[nodiscard]] Vec3 get_support(Vec3 direction) const {
        const btVector3 local_direction = to_bullet(mat3_apply_transposed(m_operand.basis, direction));
        const Vec3 local_point = from_bullet(m_shape->localGetSupportingVertexWithoutMargin(local_direction));
        return vec3_add(mat3_apply(m_operand.basis, local_point), m_operand.origin);
    }

private:
    const EpaOperand &m_operand;
    btTriangleShape m_triangle;
    const btConvexShape *m_shape;
};

// EPA has absolute tolerances, so it runs on the difference at unit size instead of on the two shapes as they are.
class MinkowskiDifference final : public btConvexInternalShape {
public:
    MinkowskiDifference(const EpaOperand operands[2], double scale, double padding)
        : m_a(operands[0]), m_b(operands[1]), m_scale(scale), m_box_half_extent(padding) {
        m_shapeType = CUSTOM_CONVEX_SHAPE_TYPE;
        m_collisionMargin = 0;
    }

    [[nodiscard]] btVector3 localGetSupportingVertexWithoutMargin(const btVector3 &direction) const override {
        const Vec3 axis = from_bullet(direction);
        const Vec3 point = vec3_scale(vec3_sub(m_a.get_support(axis), m_b.get_support(vec3_neg(axis))), m_scale);
        return {point.x + copysign(m_box_half_extent, axis.x), point.y + copysign(m_box_half_extent, axis.y),
                point.z + copysign(m_box_half_extent, axis.z)};
    }

    void batchedUnitVectorGetSupportingVertexWithoutMargin(const btVector3 *directions, btVector3 *points,
                                                           int count) const override {
        for (int i = 0; i < count; i++)
            points[i] = localGetSupportingVertexWithoutMargin(directions[i]);
    }

    void calculateLocalInertia(btScalar /*mass*/, btVector3 &inertia) const override {
        inertia.setZero();
    }

    [[nodiscard]] const char *getName() const override {
        return "MinkowskiDifference";
    }

private:
    TransformedShape m_a, m_b;
    double m_scale, m_box_half_extent;
};

} // namespace

bool native_run_epa(const EpaOperand operands[2], double scale, double padding, Vec3 *direction) {
    const MinkowskiDifference difference(operands, scale, padding);
    const btSphereShape origin(0);
    const btTransform identity(btQuaternion(0, 0, 0, 1));
    btGjkEpaSolver2::sResults results{};
    if (!btGjkEpaSolver2::Penetration(&difference, identity, &origin, identity, btVector3(1, 0, 0), results, false))
        return false;
    *direction = from_bullet(-results.normal);
    return results.normal.length2() > 0.5;
}
