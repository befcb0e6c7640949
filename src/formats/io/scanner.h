/* Reads the words and numbers of a text file. A line ends in LF, CRLF or CR; "#" starts a comment, and a backslash
 * joins a line to the next. Error messages include the line number. */
#ifndef FORMATS_IO_SCANNER_H
#define FORMATS_IO_SCANNER_H

#include <stdint.h>
#include <string.h>

#include "base/error.h"
#include "base/vec3.h"

/* A borrowed string without a NUL terminator. */
typedef struct Span {
    const char *start;
    size_t length;
} Span;

typedef struct Scanner {
    const char *start, *cursor, *end;
    Error *error;
} Scanner;

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline char to_ascii_lowercase(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Case-insensitive comparison. */
static inline bool span_equals_keyword(Span word, const char *keyword) {
    if (word.length != strlen(keyword))
        return false;
    for (size_t i = 0; i < word.length; i++)
        if (to_ascii_lowercase(word.start[i]) != to_ascii_lowercase(keyword[i]))
            return false;
    return true;
}

static inline bool span_equals(Span span, const char *text) {
    return span.length == strlen(text) && memcmp(span.start, text, span.length) == 0;
}

/* Skips a UTF-8 byte order mark. Rejects UTF-16. */
bool scanner_open(Scanner *scanner, Span bytes, Error *error);

/* Excludes trailing NUL bytes and DOS end-of-file marks. */
void scanner_trim_padding(Scanner *scanner);

/* Advance to the next word. Return false at the end of the line or file. */
bool scanner_seek_in_line(Scanner *scanner);
bool scanner_seek_in_file(Scanner *scanner);

/* Advances to the line terminator without consuming it. */
void scanner_skip_line(Scanner *scanner);

/* The scanner_read functions stay on the current line. At its end, the word is empty. */
Span scanner_read_word(Scanner *scanner);

/* Reads the rest of the line as a name, which may contain spaces, and "#" as in "Material #25". */
Span scanner_read_name(Scanner *scanner);

bool scanner_read_number(Scanner *scanner, double *number);

/* Reads digits with an optional sign, up to whitespace or a slash. `description` appears in the error message: "a
 * vertex index". */
bool scanner_read_integer(Scanner *scanner, const char *description, int64_t low, int64_t high, int64_t *integer);

/* The same, but a failure sets no error and consumes no word. */
bool scanner_try_integer(Scanner *scanner, int64_t low, int64_t high, int64_t *integer);

/* These return false. The first prefixes the existing error message with the line number. */
bool scanner_prefix_line(const Scanner *scanner);
bool scanner_fail_expected(Scanner *scanner, const char *description);

/* As scanner_fail_expected, for a `word` that was already consumed. */
bool scanner_reject_word(Scanner *scanner, Span word, const char *description);

#endif
