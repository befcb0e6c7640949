/* bullet3d.hdf5: the codec for .mochi.h5, which the core requires on first use. It runs hdf5_converter, which is
 * installed in the same directory, once for each file. */
#undef _GNU_SOURCE
#define _GNU_SOURCE /* for dladdr */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "binding/runtime/lua_compat.h"
#include "formats/hdf5/protocol.h"
#include "formats/readers/formats.h"

static const char CONVERTER_NAME[] = "hdf5_converter";

/* CPU timeouts. Decoding takes milliseconds for each megabyte, and up to seconds at the highest compression ratio. */
constexpr uint32_t DECODE_SECONDS = 3;
constexpr size_t DECODE_BYTES_PER_SECOND = 100000;
constexpr uint32_t ENCODE_SECONDS = 3600;

typedef struct Codec {
    Hdf5Codec interface;
    char converter_path[PATH_MAX + sizeof CONVERTER_NAME];
} Codec;

/* Starts the converter with `socket` as its standard input, no output, and default signal handling. Returns an error
 * number. Unlike fork, posix_spawn runs none of our code in the child, so it is safe in a multithreaded host. */
static int spawn_converter(const char *path, int socket, pid_t *process) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all_signals, no_signals;
    sigfillset(&all_signals);
    sigemptyset(&no_signals);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all_signals);
    posix_spawnattr_setsigmask(&attributes, &no_signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int status = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    for (int descriptor = STDOUT_FILENO; status == 0 && descriptor <= STDERR_FILENO; descriptor++)
        status = posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_WRONLY, 0);
    if (status == 0)
        status = posix_spawn(process, path, &actions, &attributes, (char *[]){(char *)path, nullptr}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

static bool exchange_messages(int socket, ConverterRequest request, FileBytes *file, Model *model, Error *error) {
    Channel output = {socket, true}, input = {socket, false};
    bool decoding = request.operation == CONVERTER_DECODE;
    if (!transfer_memory(output, &request, sizeof request) ||
        !(decoding ? transfer_bytes(output, file) : transfer_model(output, model)) ||
        !transfer_memory(input, error, sizeof *error))
        return fail(error, "libhdf5 crashed or timed out: the file is corrupt, or memory ran out");
    error->message[sizeof error->message - 1] = '\0';
    return !error->message[0] &&
           ((decoding ? transfer_model(input, model) : transfer_bytes(input, file)) || fail_memory(error));
}

static bool run_converter(const Hdf5Codec *codec, ConverterRequest request, FileBytes *file, Model *model,
                          Error *error) {
    const char *path = ((const Codec *)codec)->converter_path;
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return fail(error, "cannot create a socket for %s: %s", CONVERTER_NAME, strerror(errno));
    pid_t process;
    int status = spawn_converter(path, sockets[1], &process);
    close(sockets[1]);
    bool succeeded = status == 0 ? exchange_messages(sockets[0], request, file, model, error)
                                 : fail(error, "cannot start %.300s: %s", path, strerror(status));
    close(sockets[0]);
    while (status == 0 && waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
    }
    return succeeded;
}

static bool decode_model(const Hdf5Codec *codec, Span bytes, Model *model, Error *error) {
    ConverterRequest request = {CONVERTER_DECODE, DECODE_SECONDS + (uint32_t)(bytes.length / DECODE_BYTES_PER_SECOND)};
    return run_converter(codec, request, &(FileBytes){(char *)bytes.start, bytes.length}, model, error);
}

static bool encode_model(const Hdf5Codec *codec, const Model *model, FileBytes *bytes, Error *error) {
    return run_converter(codec, (ConverterRequest){CONVERTER_ENCODE, ENCODE_SECONDS}, bytes, (Model *)model, error);
}

[[gnu::visibility("default")]] int luaopen_bullet3d_hdf5(lua_State *L);

int luaopen_bullet3d_hdf5(lua_State *L) {
    Codec *codec = lua_newuserdatauv(L, sizeof *codec, 0);
    codec->interface = (Hdf5Codec){decode_model, encode_model};

    /* The path is made absolute now, because the host may change its working directory. */
    Dl_info module;
    if (!dladdr(CONVERTER_NAME, &module) || !realpath(module.dli_fname, codec->converter_path))
        return luaL_error(L, "cannot determine the directory of bullet3d.hdf5");
    memcpy(strrchr(codec->converter_path, '/') + 1, CONVERTER_NAME, sizeof CONVERTER_NAME);

    if (luaL_newmetatable(L, HDF5_CODEC_TYPE)) {
        lua_pushliteral(L, HDF5_CODEC_TYPE);
        lua_setfield(L, -2, "__metatable");
    }
    lua_setmetatable(L, -2);
    return 1;
}
