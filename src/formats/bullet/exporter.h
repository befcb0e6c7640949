/* The state that the stages of world_export_bullet share. */
#ifndef FORMATS_BULLET_EXPORTER_H
#define FORMATS_BULLET_EXPORTER_H

#include "formats/bullet/export.h"
#include "shim/serializer.h"

typedef struct Exporter {
    const World *world;
    ObjectNameGetter *get_name;
    void *name_context;
    BulletFile *file;
    bool out_of_memory;

    ARRAY(NativeBodyDef) bodies;
    ARRAY(NativeJointDef) joints;
    ARRAY(NativeShape *) owned_shapes;

    /* By entity index. */
    NativeShape **slot_shapes;
    uint32_t *body_numbers; /* an object's index in `bodies` plus 1, or 0 where it is not exported */
} Exporter;

/* Appends "object <name>: <message>" to the omissions, or only the message if `object` is nullptr. */
[[gnu::format(printf, 3, 4)]] void exporter_add_omission(Exporter *exporter, const Object *object, const char *format,
                                                         ...);

/* Adds `shape` to owned_shapes and returns it. If it is nullptr or cannot be added, sets out_of_memory. */
NativeShape *exporter_own_shape(Exporter *exporter, NativeShape *shape);

/* The stages, in order. Each stops when it has set out_of_memory. */
void export_shapes(Exporter *exporter);
void export_bodies(Exporter *exporter);
void export_joints(Exporter *exporter);

/* The importer ignores CF_NO_CONTACT_RESPONSE, so an exported trigger would be solid. */
static inline bool is_slot_exported(const Slot *slot) {
    return slot_get_object(slot)->enabled && !slot_is_trigger(slot);
}

#endif
