/* How the layers below the binding report failure: they fill an Error and return false or nullptr. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

typedef struct Error {
    char message[512];
} Error;

[[gnu::format(printf, 2, 3)]] void error_format(Error *error, const char *format, ...);

/* Prepends formatted context to the message. */
[[gnu::format(printf, 2, 3)]] void error_prefix(Error *error, const char *format, ...);

/* Sets the message and evaluates to false: `return fail(error, "...", ...)`. */
#define fail(...) (error_format(__VA_ARGS__), false)

static inline bool fail_memory(Error *error) {
    return fail(error, "not enough memory");
}

#endif
