/* Exports a world as a .bullet file. */
#ifndef FORMATS_BULLET_EXPORT_H
#define FORMATS_BULLET_EXPORT_H

#include "physics/state/world.h"

typedef struct BulletFile {
    char *bytes;
    size_t byte_count;
    ARRAY(char *) omissions; /* a message for each thing that the file cannot express */
} BulletFile;

/* Returns the name of `object`, or nullptr. The string must stay valid until world_export_bullet returns. */
typedef const char *ObjectNameGetter(void *context, const Object *object);

/* Fills the zeroed `file`, which the caller frees even on failure. */
[[nodiscard]] bool world_export_bullet(const World *world, ObjectNameGetter *get_name, void *context, BulletFile *file,
                                       Error *error);

void bullet_file_free(BulletFile *file);

#endif
