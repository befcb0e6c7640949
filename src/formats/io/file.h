/* Reads and replaces entire files. Error messages give the cause without the path. */
#ifndef FORMATS_IO_FILE_H
#define FORMATS_IO_FILE_H

#include "formats/io/scanner.h"

/* Limit on a model file, and on the total size of the buffers of one glTF file. */
#define MAX_FILE_BYTES 4000000000u

/* `data` is malloc-allocated. */
typedef struct FileBytes {
    char *data;
    size_t size;
} FileBytes;

/* Reads a regular file of at most `limit` bytes. */
bool file_read(const char *path, size_t limit, FileBytes *bytes, Error *error);

/* As file_read, for a path relative to the directory of `base_path`. After resolving symbolic links, the file must be
 * inside that directory or have one of `external_extensions`, a nullptr-terminated list without dots. */
bool file_read_relative(const char *base_path, const char *relative, const char *const *external_extensions,
                        size_t limit, FileBytes *bytes, Error *error);

/* Atomically replaces `path`, or the target of the symbolic link `path`, and preserves its permissions. */
bool file_replace(const char *path, Span bytes, Error *error);

#endif
