#include "formats/bullet/exporter.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void exporter_add_omission(Exporter *exporter, const Object *object, const char *format, ...) {
    char text[512] = "";
    if (object) {
        const char *name = exporter->get_name(exporter->name_context, object);
        Vec3 p = object->transform.p;
        if (name)
            (void)snprintf(text, sizeof text, "object \"%.256s\": ", name);
        else
            (void)snprintf(text, sizeof text, "object at (%g, %g, %g): ", p.x, p.y, p.z);
    }
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + length, sizeof text - length, format, arguments);
    va_end(arguments);
    char *message = strdup(text);
    if (!message || !array_push(&exporter->file->omissions, message)) {
        free(message);
        exporter->out_of_memory = true;
    }
}

NativeShape *exporter_own_shape(Exporter *exporter, NativeShape *shape) {
    if (shape && array_push(&exporter->owned_shapes, shape))
        return shape;
    native_shape_destroy(shape);
    exporter->out_of_memory = true;
    return nullptr;
}
