#include "formats/io/scanner.h"

#include <stdio.h>

#include "shim/decimal.h"

#define QUOTED_LENGTH 40
#define DOS_END_OF_FILE '\x1a'

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static bool ends_word(char c) {
    return (unsigned char)c > '#' ? c == '\\' : c == '#' || is_blank(c) || is_line_end(c);
}

static bool starts_with(Span bytes, const char *prefix) {
    return bytes.length >= strlen(prefix) && memcmp(bytes.start, prefix, strlen(prefix)) == 0;
}

bool scanner_open(Scanner *scanner, Span bytes, Error *error) {
    if (starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff"))
        return fail(error, "the file is UTF-16 text: save it as UTF-8");
    const char *start = bytes.start + (starts_with(bytes, "\xef\xbb\xbf") ? 3 : 0);
    *scanner = (Scanner){start, start, bytes.start + bytes.length, error};
    return true;
}

void scanner_trim_padding(Scanner *scanner) {
    while (scanner->end > scanner->cursor && (scanner->end[-1] == '\0' || scanner->end[-1] == DOS_END_OF_FILE))
        scanner->end--;
}

/* Returns the start of the next line if the backslash at `cursor` ends its line, else nullptr. */
static const char *find_continuation(const char *cursor, const char *end) {
    do
        cursor++;
    while (cursor < end && is_blank(*cursor));
    if (cursor == end || !is_line_end(*cursor))
        return cursor == end ? end : nullptr;
    return cursor + 1 + (cursor[0] == '\r' && cursor + 1 < end && cursor[1] == '\n');
}

static void skip_comment(Scanner *scanner) {
    const char *cursor = scanner->cursor;
    while (cursor < scanner->end && !is_line_end(*cursor))
        cursor++;
    scanner->cursor = cursor;
}

static bool skip_whitespace(Scanner *scanner) {
    const char *cursor = scanner->cursor, *end = scanner->end, *next;
    for (;; cursor = next) {
        while (cursor < end && is_blank(*cursor))
            cursor++;
        if (cursor == end || *cursor != '\\' || !(next = find_continuation(cursor, end)))
            break;
    }
    scanner->cursor = cursor;
    if (cursor < end && *cursor == '#')
        return skip_comment(scanner), false;
    return cursor < end && !is_line_end(*cursor);
}

/* Fast path: the next word usually starts at the cursor or after one space. */
static inline bool seek_in_line(Scanner *scanner) {
    if (scanner->end - scanner->cursor < 2)
        return skip_whitespace(scanner);
    scanner->cursor += *scanner->cursor == ' ';
    char c = *scanner->cursor;
    return (c > '#' && c != '\\') || (c != '\n' && skip_whitespace(scanner));
}

bool scanner_seek_in_line(Scanner *scanner) {
    return seek_in_line(scanner);
}

bool scanner_seek_in_file(Scanner *scanner) {
    while (!seek_in_line(scanner)) {
        if (scanner->cursor == scanner->end)
            return false;
        scanner->cursor++;
    }
    return true;
}

void scanner_skip_line(Scanner *scanner) {
    while (seek_in_line(scanner)) {
        const char *cursor = scanner->cursor + 1;
        while (cursor < scanner->end && !is_line_end(*cursor) && *cursor != '#' && *cursor != '\\')
            cursor++;
        scanner->cursor = cursor;
    }
}

Span scanner_read_word(Scanner *scanner) {
    if (!seek_in_line(scanner))
        return (Span){scanner->cursor, 0};
    const char *start = scanner->cursor, *cursor = start + 1;
    while (cursor < scanner->end && !ends_word(*cursor))
        cursor++;
    scanner->cursor = cursor;
    return (Span){start, (size_t)(cursor - start)};
}

Span scanner_read_name(Scanner *scanner) {
    const char *start = scanner->cursor, *end = start;
    skip_comment(scanner);
    for (; end < scanner->cursor; end++)
        if (*end == '#' && is_blank(end[-1]) && !(end + 1 < scanner->cursor && is_digit(end[1])))
            break;
    while (start < end && is_blank(*start))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    return (Span){start, (size_t)(end - start)};
}

bool scanner_read_number(Scanner *scanner, double *number) {
    const char *after = seek_in_line(scanner) ? decimal_parse(scanner->cursor, scanner->end, number) : nullptr;
    if (!after || (after < scanner->end && !ends_word(*after)) || !isfinite(*number))
        return scanner_fail_expected(scanner, "a finite number");
    scanner->cursor = after;
    return true;
}

bool scanner_try_integer(Scanner *scanner, int64_t low, int64_t high, int64_t *integer) {
    if (!seek_in_line(scanner))
        return false;
    bool negative = *scanner->cursor == '-';
    const char *first = scanner->cursor + (negative || *scanner->cursor == '+'), *cursor = first, *end = scanner->end;
    int64_t magnitude = 0;
    for (; cursor < end && is_digit(*cursor) && magnitude <= UINT32_MAX; cursor++)
        magnitude = magnitude * 10 + (*cursor - '0');
    *integer = negative ? -magnitude : magnitude;
    if (cursor == first || (cursor < end && !ends_word(*cursor) && *cursor != '/') || *integer < low || *integer > high)
        return false;
    scanner->cursor = cursor;
    return true;
}

bool scanner_read_integer(Scanner *scanner, const char *description, int64_t low, int64_t high, int64_t *integer) {
    return scanner_try_integer(scanner, low, high, integer) || scanner_fail_expected(scanner, description);
}

bool scanner_prefix_line(const Scanner *scanner) {
    size_t line = 1;
    for (const char *cursor = scanner->start; cursor < scanner->cursor; cursor++)
        line += *cursor == '\n' || (*cursor == '\r' && (cursor + 1 == scanner->end || cursor[1] != '\n'));
    error_prefix(scanner->error, "line %zu: ", line);
    return false;
}

bool scanner_fail_expected(Scanner *scanner, const char *description) {
    Span word = scanner_read_word(scanner);
    if (word.length == 0) {
        error_format(scanner->error, "expected %s, got the end of the %s", description,
                     scanner->cursor == scanner->end ? "file" : "line");
        return scanner_prefix_line(scanner);
    }
    char quoted[QUOTED_LENGTH + sizeof "\\xff"] = "";
    for (size_t i = 0, used = 0; i < word.length && used < QUOTED_LENGTH; i++) {
        unsigned char c = (unsigned char)word.start[i];
        used += (size_t)snprintf(quoted + used, sizeof quoted - used, c >= ' ' && c <= '~' ? "%c" : "\\x%02x", c);
    }
    error_format(scanner->error, "expected %s, got '%s'", description, quoted);
    return scanner_prefix_line(scanner);
}

bool scanner_reject_word(Scanner *scanner, Span word, const char *description) {
    scanner->cursor = word.start;
    return scanner_fail_expected(scanner, description);
}
