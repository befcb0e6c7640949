/*
 * The module bullet3d.zip: what the Defold host needs to find and read library archives. A failure returns nil and a
 * message. Each native resource belongs to a userdata, so a Lua error leaks nothing.
 */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier): the standard feature test macro. */

#include "binding/runtime/lua_compat.h"

#include <dirent.h>
#include <errno.h>
#include <sha1.h>
#include <string.h>
#include <zip.h>

static const char ARCHIVE_TYPE[] = "bullet3d.zip.archive", DIRECTORY_TYPE[] = "bullet3d.zip.directory";

/* The largest entry that is read, which bounds the memory that a small archive can make the host allocate. */
static constexpr int MAX_ENTRY_MEGABYTES = 256;

typedef struct {
    zip_t *zip;
    zip_file_t *entry; /* Open only during read_entry, or after an error in it. */
} Archive;

static int return_failure(lua_State *L, const char *message) {
    lua_pushnil(L);
    lua_pushstring(L, message);
    return 2;
}

static void close_entry(Archive *archive) {
    if (archive->entry)
        zip_fclose(archive->entry);
    archive->entry = nullptr;
}

static int close_archive(lua_State *L) {
    Archive *archive = luaL_checkudata(L, 1, ARCHIVE_TYPE);
    close_entry(archive);
    if (archive->zip)
        zip_discard(archive->zip);
    archive->zip = nullptr;
    return 0;
}

static Archive *check_open_archive(lua_State *L) {
    Archive *archive = luaL_checkudata(L, 1, ARCHIVE_TYPE);
    luaL_argcheck(L, archive->zip, 1, "the archive is closed");
    return archive;
}

/* archive:list_entries() returns the names in the order of the central directory. */
static int list_entries(lua_State *L) {
    Archive *archive = check_open_archive(L);
    lua_newtable(L);
    /* A finalizer that runs during an allocation can close the archive. */
    for (int i = 0; archive->zip && i < zip_get_num_entries(archive->zip, 0); i++) {
        const char *name = zip_get_name(archive->zip, (zip_uint64_t)i, ZIP_FL_ENC_RAW);
        lua_pushstring(L, name ? name : "");
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

/* archive:read_entry(name) returns the decompressed bytes. libzip verifies their CRC-32 at the end of the entry. */
static int read_entry(lua_State *L) {
    const char *name = luaL_checkstring(L, 2);
    Archive *archive = check_open_archive(L);
    close_entry(archive);
    archive->entry = zip_fopen(archive->zip, name, ZIP_FL_ENC_RAW);
    if (!archive->entry)
        return return_failure(L, zip_strerror(archive->zip));
    luaL_Buffer buffer;
    luaL_buffinit(L, &buffer);
    for (zip_int64_t byte_count = 0; archive->entry;) {
        char chunk[1 << 14];
        zip_int64_t chunk_size = zip_fread(archive->entry, chunk, sizeof chunk);
        byte_count += chunk_size;
        if (chunk_size < 0 || byte_count > (zip_int64_t)MAX_ENTRY_MEGABYTES << 20) {
            if (chunk_size < 0)
                (void)snprintf(chunk, sizeof chunk, "%s", zip_file_strerror(archive->entry));
            else
                (void)snprintf(chunk, sizeof chunk, "the entry is larger than %d MB", MAX_ENTRY_MEGABYTES);
            close_entry(archive);
            return return_failure(L, chunk);
        }
        if (chunk_size == 0)
            close_entry(archive);
        luaL_addlstring(&buffer, chunk, (size_t)chunk_size);
    }
    luaL_pushresult(&buffer);
    return 1;
}

/* zip.open(path) returns an archive. */
static int open_archive(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    Archive *archive = lua_newuserdatauv(L, sizeof *archive, 0);
    *archive = (Archive){};
    luaL_setmetatable(L, ARCHIVE_TYPE);
    int code;
    archive->zip = zip_open(path, ZIP_RDONLY, &code);
    if (archive->zip)
        return 1;
    char message[256];
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    (void)snprintf(message, sizeof message, "%s", zip_error_strerror(&error));
    zip_error_fini(&error);
    return return_failure(L, message);
}

static int close_directory(lua_State *L) {
    DIR **directory = luaL_checkudata(L, 1, DIRECTORY_TYPE);
    if (*directory)
        closedir(*directory);
    *directory = nullptr;
    return 0;
}

/* zip.list_directory(path) returns the names in a directory of the file system, in any order. */
static int list_directory(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    DIR **directory = (DIR **)lua_newuserdatauv(L, sizeof *directory, 0);
    *directory = nullptr;
    luaL_setmetatable(L, DIRECTORY_TYPE);
    *directory = opendir(path);
    if (!*directory)
        return return_failure(L, strerror(errno));
    lua_newtable(L);
    int name_count = 0;
    for (const struct dirent *entry = readdir(*directory); entry; entry = readdir(*directory)) {
        lua_pushstring(L, entry->d_name);
        lua_rawseti(L, -2, ++name_count);
    }
    closedir(*directory);
    *directory = nullptr;
    return 1;
}

/* zip.compute_sha1(bytes) returns 40 lowercase hexadecimal digits. */
static int compute_sha1(lua_State *L) {
    size_t length;
    const char *bytes = luaL_checklstring(L, 1, &length);
    char digest[SHA1_DIGEST_STRING_LENGTH];
    lua_pushstring(L, SHA1Data((const uint8_t *)bytes, length, digest));
    return 1;
}

static void register_type(lua_State *L, const char *name, const luaL_Reg *methods) {
    luaL_newmetatable(L, name);
    luaL_setfuncs(L, methods, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}

[[gnu::visibility("default")]] int luaopen_bullet3d_zip(lua_State *L);

int luaopen_bullet3d_zip(lua_State *L) {
    static const luaL_Reg ARCHIVE_METHODS[] = {{"__gc", close_archive},
                                               {"close", close_archive},
                                               {"list_entries", list_entries},
                                               {"read_entry", read_entry},
                                               {}};
    static const luaL_Reg DIRECTORY_METHODS[] = {{"__gc", close_directory}, {}};
    static const luaL_Reg FUNCTIONS[] = {
        {"compute_sha1", compute_sha1}, {"list_directory", list_directory}, {"open", open_archive}, {}};
    register_type(L, ARCHIVE_TYPE, ARCHIVE_METHODS);
    register_type(L, DIRECTORY_TYPE, DIRECTORY_METHODS);
    lua_newtable(L);
    luaL_setfuncs(L, FUNCTIONS, 0);
    return 1;
}
