/* The program hdf5_converter: serves one request of formats/hdf5/protocol.h on the socket that is its standard input.
 */
#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700

#include <sys/resource.h>
#include <unistd.h>

#include "formats/hdf5/layout.h"
#include "formats/hdf5/protocol.h"

/* The wall-clock timeout, as a multiple of the CPU timeout, ends a converter that blocks. */
constexpr unsigned WALL_TIMEOUT_FACTOR = 20;

static bool serve_request() {
    static FileBytes file;
    static Model model;
    Channel input = {STDIN_FILENO, false}, output = {STDIN_FILENO, true};
    ConverterRequest request;
    if (!transfer_memory(input, &request, sizeof request))
        return false;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){request.cpu_timeout, request.cpu_timeout});
    alarm(request.cpu_timeout * WALL_TIMEOUT_FACTOR);

    bool decoding = request.operation == CONVERTER_DECODE;
    if (!(decoding ? transfer_bytes(input, &file) : transfer_model(input, &model)))
        return false;
    Error error = {""};
    bool converted =
        decoding ? hdf5_read((Span){file.data, file.size}, &model, &error) : hdf5_write(&model, &file, &error);
    return transfer_memory(output, &error, sizeof error) && converted &&
           (decoding ? transfer_model(output, &model) : transfer_bytes(output, &file));
}

/* _exit skips the exit handler of libhdf5, which would close every object that is still open. */
int main() {
    _exit(serve_request() ? EXIT_SUCCESS : EXIT_FAILURE);
}
