#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700

#include "formats/io/json.h"

#include <locale.h>

#include "base/array.h"

/* Jansson converts numbers with the decimal point of the current locale, and aborts if that is longer than one byte.
 * This selects the C locale for the calling thread. Returns the previous locale, or 0 on failure. */
static locale_t enter_c_locale() {
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return c_locale ? uselocale(c_locale) : (locale_t)0;
}

static void restore_locale(locale_t previous) {
    freelocale(uselocale(previous));
}

json_t *parse_json_object(Span bytes, size_t flags, Error *error) {
    Scanner text;
    if (!scanner_open(&text, bytes, error))
        return nullptr;
    scanner_trim_padding(&text);
    locale_t previous = enter_c_locale();
    if (!previous)
        return fail_memory(error), nullptr;
    json_error_t cause;
    json_t *root = json_loadb(text.cursor, (size_t)(text.end - text.cursor), flags | JSON_DECODE_INT_AS_REAL, &cause);
    restore_locale(previous);
    if (json_is_object(root))
        return root;
    if (root)
        error_format(error, "expected a JSON object, got an array");
    else if (cause.text[0])
        error_format(error, "line %d, column %d: invalid JSON: %s", cause.line, cause.column, cause.text);
    else
        fail_memory(error);
    json_decref(root);
    return nullptr;
}

typedef ARRAY(char) Output;

static int append_output(const char *text, size_t length, void *context) {
    Output *output = context;
    if (!array_reserve(output, output->count + length))
        return -1;
    memcpy(output->items + output->count, text, length);
    output->count += (uint32_t)length;
    return 0;
}

bool serialize_json(const json_t *root, FileBytes *bytes, Error *error) {
    locale_t previous = enter_c_locale();
    if (!previous)
        return fail_memory(error);
    Output output = {};
    bool succeeded = json_dump_callback(root, append_output, &output, JSON_COMPACT) == 0 && array_push(&output, '\n');
    restore_locale(previous);
    *bytes = (FileBytes){output.items, output.count};
    return succeeded || fail_memory(error);
}
