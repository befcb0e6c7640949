#include "collision/distance/penetration.h"

#include "shim/epa.h"
#include "shim/geometry_shape.h"

/* `storage` holds the shape of a primitive that cannot own one: after geometry_init, or on allocation failure. */
static bool init_operand(EpaOperand *operand, const Convex *convex, NativePrimitiveStorage *storage) {
    if (convex->kind <= CORE_TRIANGLE) {
        *operand = (EpaOperand){.basis = mat3_diagonal(vec3_splat(1))};
        for (int i = 0; i < 3; i++)
            operand->triangle[i] = convex->vertices[i < (int)convex->kind ? i : 0];
        return true;
    }
    const Geometry *geometry = convex->geometry;
    const NativeShape *shape = geometry->bytes > 0 ? geometry_get_native_shape(geometry) : nullptr;
    Vec3 scale = convex->half;
    if (convex->kind != CORE_HULL) {
        scale = vec3_div(convex->half, geometry->bounds.upper);
        if (!shape)
            shape = native_construct_primitive(storage, geometry_get_native_primitive(geometry, vec3_splat(1)));
    }
    *operand =
        (EpaOperand){.shape = shape, .basis = mat3_mul(convex->axes, mat3_diagonal(scale)), .origin = convex->origin};
    return shape != nullptr;
}

bool compute_penetration_direction(const Convex *a, const Convex *b, double scale, double padding, Vec3 *direction) {
    NativePrimitiveStorage storage[2];
    EpaOperand operands[2];
    return init_operand(&operands[0], a, &storage[0]) && init_operand(&operands[1], b, &storage[1]) &&
           native_run_epa(operands, scale, padding, direction);
}
