// Conversions between the structs of base/transform.h and Bullet's classes.
#ifndef SHIM_VECTOR_CONVERSION_HPP
#define SHIM_VECTOR_CONVERSION_HPP

#include <BulletCollision/CollisionShapes/btCollisionShape.h>

#include "shim/shape.h"

static_assert(sizeof(btScalar) == sizeof(double), "bullet3d needs Bullet built in double precision");

inline btVector3 to_bullet(Vec3 v) {
    return {v.x, v.y, v.z};
}
inline btQuaternion to_bullet(Quat q) {
    return {q.x, q.y, q.z, q.w};
}
inline btTransform to_bullet(Transform t) {
    return btTransform(to_bullet(t.q), to_bullet(t.p));
}
inline btCollisionShape *to_bullet(NativeShape *shape) {
    return reinterpret_cast<btCollisionShape *>(shape);
}
inline const btCollisionShape *to_bullet(const NativeShape *shape) {
    return reinterpret_cast<const btCollisionShape *>(shape);
}

inline Vec3 from_bullet(const btVector3 &v) {
    return vec3(v.x(), v.y(), v.z());
}
inline NativeShape *from_bullet(btCollisionShape *shape) {
    return reinterpret_cast<NativeShape *>(shape);
}

#endif
