#include "physics/world/explosion.h"

#include "geometry/measure/measure.h"
#include "physics/body/motion.h"
#include "physics/state/planar.h"
#include "physics/state/proxy/proxy_tree.h"

/* Below this distance, in metres, two points give no direction. */
constexpr double MIN_DISTANCE = 1e-6;

static void apply_to_slot(const Explosion *explosion, const Slot *slot) {
    Object *object = slot_get_object(slot);
    if (object->type != OBJECT_DYNAMIC || slot_is_trigger(slot))
        return;
    Shape shape = slot_get_world_shape(slot);
    Vec3 point = shape_find_closest_point(&shape, explosion->position);
    double distance = vec3_length(vec3_sub(point, explosion->position)), excess = distance - explosion->radius;
    if (excess > 0 && excess >= explosion->falloff)
        return;
    double min_distance = MIN_DISTANCE * slot->entity.world->metre;
    if (distance < min_distance)
        point = shape_compute_mass(&shape, 1).center;
    Vec3 offset = vec3_sub(point, explosion->position);
    double length = vec3_length(offset);
    Vec3 direction = length < min_distance ? object_get_up_direction(object) : vec3_scale(offset, 1 / length);
    double impulse = explosion->impulse_per_area * shape_compute_projected_area(&shape, direction) *
                     (excess > 0 ? 1 - excess / explosion->falloff : 1);
    if (impulse != 0)
        object_apply_impulse(object, vec3_scale(direction, impulse), vec3_sub(point, object->center));
}

bool world_apply_explosion(World *world, Explosion explosion, const QueryFilter *filter, Error *error) {
    explosion.position = project_linear(world, explosion.position);
    broadphase_flush(world);
    /* The results are sorted, so the order of the sums and of waking does not depend on the shape of the trees. */
    QueryResults results;
    query_overlap_aabb(world, aabb_around(explosion.position, vec3_splat(explosion.radius + explosion.falloff)),
                       &(OverlapQuery){.filter = filter, .every_slot = true}, &results);
    bool is_complete = !results.out_of_memory;
    const SlotReference *references = results.items;
    for (uint32_t i = 0; is_complete && i < results.count; i++)
        apply_to_slot(&explosion, world_get_slot(world, references[i].slot.index));
    query_results_free(&results);
    return is_complete || fail_memory(error);
}
