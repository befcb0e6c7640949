#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700
#undef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* for madvise */

#include "formats/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_ATTEMPTS 1000
#define MAX_LINK_DEPTH 40

static bool fail_errno(Error *error) {
    if (strerror_r(errno, error->message, sizeof error->message) != 0)
        error_format(error, "unknown system error");
    return false;
}

static bool check_regular(const struct stat *status, Error *error) {
    return S_ISREG(status->st_mode) || fail(error, S_ISDIR(status->st_mode) ? "Is a directory" : "Not a regular file");
}

/* Without huge pages, the page faults of a large file's buffer add up to 30% to `make bench BENCH=models`. */
static void request_huge_pages([[maybe_unused]] char *buffer, [[maybe_unused]] size_t size) {
#ifdef MADV_HUGEPAGE
    constexpr size_t HUGE_PAGE_BYTES = 2 << 20;
    size_t padding = -(uintptr_t)buffer % HUGE_PAGE_BYTES;
    if (size >= padding + HUGE_PAGE_BYTES)
        madvise(buffer + padding, size - padding, MADV_HUGEPAGE);
#endif
}

static bool read_open_file(int file, size_t limit, FileBytes *bytes, Error *error) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return fail_errno(error);
    if (!check_regular(&status, error))
        return false;
    if ((uintmax_t)status.st_size > limit)
        return fail(error, "larger than the limit of %u bytes", MAX_FILE_BYTES);
    size_t size = (size_t)status.st_size;
    if (!(bytes->data = malloc(size + 1)))
        return fail_memory(error);
    request_huge_pages(bytes->data, size);
    while (bytes->size < size) {
        ssize_t read_count = read(file, bytes->data + bytes->size, size - bytes->size);
        if (read_count == 0)
            break;
        if (read_count < 0 && errno != EINTR)
            return fail_errno(error);
        bytes->size += read_count > 0 ? (size_t)read_count : 0;
    }
    return true;
}

bool file_read(const char *path, size_t limit, FileBytes *bytes, Error *error) {
    *bytes = (FileBytes){};

    /* Without O_NONBLOCK, opening a FIFO blocks until it has a writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return fail_errno(error);
    bool succeeded = read_open_file(file, limit, bytes, error);
    close(file);
    if (!succeeded) {
        free(bytes->data);
        *bytes = (FileBytes){};
    }
    return succeeded;
}

/* Returns the malloc-allocated path of `name` in the directory of `path`. */
static char *make_sibling_path(const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    size_t directory = slash ? (size_t)(slash + 1 - path) : 0, size = strlen(name) + 1;
    char *joined = malloc(directory + size);
    if (joined) {
        memcpy(joined, path, directory);
        memcpy(joined + directory, name, size);
    }
    return joined;
}

static char *resolve_sibling(const char *path, const char *name, Error *error) {
    char *joined = make_sibling_path(path, name), *resolved = joined ? realpath(joined, nullptr) : nullptr;
    if (!resolved)
        fail_errno(error);
    free(joined);
    return resolved;
}

/* A lexical test, so that error messages do not reveal whether an external file exists. */
static bool escapes_directory(const char *relative) {
    int depth = 0;
    for (const char *cursor = relative; *cursor && depth >= 0; cursor += *cursor == '/') {
        Span segment = {cursor, strcspn(cursor, "/")};
        depth += span_equals(segment, "..") ? -1 : segment.length > 0 && !span_equals(segment, ".");
        cursor += segment.length;
    }
    return depth < 0;
}

static bool is_inside_directory(const char *path, const char *directory) {
    size_t length = strlen(directory);
    return strncmp(path, directory, length) == 0 && (length == 1 || path[length] == '/');
}

static bool check_external_extension(const char *path, const char *const *extensions, Error *error) {
    const char *dot = strrchr(path, '.');
    for (const char *const *extension = extensions; dot && *extension; extension++)
        if (span_equals_keyword((Span){dot + 1, strlen(dot + 1)}, *extension))
            return true;
    return fail(error, "must be inside the model's directory, or have an extension such as .%s", extensions[0]);
}

bool file_read_relative(const char *base_path, const char *relative, const char *const *external_extensions,
                        size_t limit, FileBytes *bytes, Error *error) {
    if (relative[0] == '/')
        return fail(error, "must be a relative path");
    if (escapes_directory(relative) && !check_external_extension(relative, external_extensions, error))
        return false;
    char *directory = resolve_sibling(base_path, ".", error);
    char *path = directory ? resolve_sibling(base_path, relative, error) : nullptr;
    bool succeeded =
        path && (is_inside_directory(path, directory) || check_external_extension(path, external_extensions, error)) &&
        file_read(path, limit, bytes, error);
    free(directory);
    free(path);
    return succeeded;
}

/* Unlike mkstemp, respects the umask. The caller frees `temporary`. */
static int create_temporary(const char *path, char **temporary) {
    int file = -1;
    for (int attempt = 0; attempt < TEMPORARY_ATTEMPTS; attempt++) {
        char name[64];
        snprintf(name, sizeof name, ".bullet3d-%ld-%d.tmp", (long)getpid(), attempt);
        free(*temporary);
        if (!(*temporary = make_sibling_path(path, name)))
            break;
        file = open(*temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST)
            break;
    }
    return file;
}

static bool write_and_close(int file, Span bytes, Error *error) {
    while (bytes.length > 0) {
        ssize_t written = write(file, bytes.start, bytes.length);
        if (written < 0 && errno != EINTR)
            break;
        if (written > 0)
            bytes = (Span){bytes.start + written, bytes.length - (size_t)written};
    }
    bool succeeded = (bytes.length == 0 && fsync(file) == 0) || fail_errno(error);
    return (close(file) == 0 || fail_errno(error)) && succeeded;
}

static bool replace_resolved(const char *path, Span bytes, Error *error) {
    struct stat previous;
    bool exists = stat(path, &previous) == 0;
    if (exists && !(check_regular(&previous, error) && (access(path, W_OK) == 0 || fail_errno(error))))
        return false;
    char *temporary = nullptr;
    int file = create_temporary(path, &temporary);
    bool succeeded = file >= 0 || fail_errno(error);
    if (succeeded) {
        /* Best effort: changing the owner needs privileges, and some file systems have no permissions. */
        if (exists) {
            [[maybe_unused]] bool owned =
                fchown(file, previous.st_uid, previous.st_gid) == 0 || fchown(file, (uid_t)-1, previous.st_gid) == 0;
            fchmod(file, previous.st_mode & 0777);
        }
        succeeded = write_and_close(file, bytes, error) && (rename(temporary, path) == 0 || fail_errno(error));
        if (!succeeded)
            unlink(temporary);
    }
    free(temporary);
    return succeeded;
}

/* Returns the malloc-allocated path that `path` refers to. Unlike realpath, follows a dangling symbolic link. */
static char *follow_links(const char *path) {
    char *current = strdup(path), target[PATH_MAX];
    for (int depth = 0; current && depth < MAX_LINK_DEPTH; depth++) {
        ssize_t length = readlink(current, target, sizeof target - 1);
        if (length < 0)
            return current;
        target[length] = '\0';
        char *next = target[0] == '/' ? strdup(target) : make_sibling_path(current, target);
        free(current);
        current = next;
    }
    errno = current ? ELOOP : ENOMEM;
    free(current);
    return nullptr;
}

bool file_replace(const char *path, Span bytes, Error *error) {
    char *resolved = follow_links(path);
    bool succeeded = resolved ? replace_resolved(resolved, bytes, error) : fail_errno(error);
    free(resolved);
    return succeeded;
}
