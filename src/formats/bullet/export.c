#include "formats/bullet/export.h"

#include "formats/bullet/exporter.h"

static void list_other_entities(Exporter *exporter) {
    const World *world = exporter->world;
    for (uint32_t i = 1; i < world->entities.records.count; i++) {
        const Entity *entity = world_get_entity(world, i);
        if (entity && entity_get_kind(entity) == ENTITY_SOFT_BODY)
            exporter_add_omission(exporter, nullptr, "a soft body is not exported");
        else if (entity && entity_get_kind(entity) == ENTITY_MOVER)
            exporter_add_omission(exporter, nullptr, "a mover is exported as its kinematic capsule only");
        else if (entity && entity_get_kind(entity) == ENTITY_VEHICLE)
            exporter_add_omission(exporter, nullptr, "a vehicle is exported as its chassis only");
    }
}

static NativeStatus run_export(Exporter *exporter) {
    static void (*const STAGES[])(Exporter *) = {export_shapes, export_bodies, export_joints, list_other_entities};
    for (size_t i = 0; i < COUNT_OF(STAGES) && !exporter->out_of_memory; i++)
        STAGES[i](exporter);
    if (exporter->out_of_memory)
        return NATIVE_OUT_OF_MEMORY;
    const WorldDef *settings = &exporter->world->settings;
    NativeScene scene = {.gravity = settings->gravity,
                         .time_step = settings->time_step,
                         .solver_iterations = settings->solver_iterations,
                         .bodies = exporter->bodies.items,
                         .joints = exporter->joints.items,
                         .body_count = exporter->bodies.count,
                         .joint_count = exporter->joints.count};
    return native_serialize_scene(&scene, &exporter->file->bytes, &exporter->file->byte_count);
}

bool world_export_bullet(const World *world, ObjectNameGetter *get_name, void *context, BulletFile *file,
                         Error *error) {
    Exporter exporter = {.world = world, .get_name = get_name, .name_context = context, .file = file};
    exporter.slot_shapes = (NativeShape **)calloc(world->entities.records.count, sizeof(NativeShape *));
    exporter.body_numbers = calloc(world->entities.records.count, sizeof(uint32_t));
    exporter.out_of_memory = !exporter.slot_shapes || !exporter.body_numbers;
    NativeStatus status = run_export(&exporter);

    for (uint32_t i = 0; i < exporter.owned_shapes.count; i++)
        native_shape_destroy(exporter.owned_shapes.items[i]);
    array_free(&exporter.owned_shapes);
    array_free(&exporter.bodies);
    array_free(&exporter.joints);
    free((void *)exporter.slot_shapes);
    free(exporter.body_numbers);
    if (status == NATIVE_FILE_TOO_LARGE)
        return fail(error, "the world needs more than the %d bytes that a .bullet file can hold", INT32_MAX);
    return status == NATIVE_OK || fail_memory(error);
}

void bullet_file_free(BulletFile *file) {
    for (uint32_t i = 0; i < file->omissions.count; i++)
        free(file->omissions.items[i]);
    array_free(&file->omissions);
    free(file->bytes);
}
