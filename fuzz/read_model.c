/* The libFuzzer target for the format FUZZ_FORMAT. Any input must be rejected with a message, or yield a valid model
 * that can be baked and round-trips through JSON. */
#include "formats/readers/readers.h"

#ifndef FUZZ_FORMAT
#define FUZZ_FORMAT "obj"
#endif

/* Larger models reach no new code in the writer, and reduce throughput. */
#define MAX_ROUND_TRIP_COORDINATES 60

static void require(bool condition) {
    if (!condition)
        abort();
}

static void check_round_trip(const Model *model) {
    Error error;
    FileBytes first = {}, second = {};
    if (!mochi_json_write(model, &first, &error))
        return; /* A material's name need not be UTF-8. */
    Model copy = {};
    ModelSource source = {.format = FORMAT_MOCHI_JSON, .bytes = {first.data, first.size}, .bake = make_identity_bake()};
    require(model_load(&source, &copy, &error) && mochi_json_write(&copy, &second, &error));
    require(first.size == second.size && memcmp(first.data, second.data, first.size) == 0);
    model_free(&copy);
    free(first.data);
    free(second.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ModelSource source = {
        .format = model_get_format(FUZZ_FORMAT), .bytes = {(const char *)data, size}, .bake = make_identity_bake()};
    if (size % 8 == 1)
        source.mesh_name = "cube";
    if (size % 8 == 2)
        source.bake = (Bake){vec3(-2, 2, size % 16 == 2 ? 2 : 3), transform(vec3(1, 2, 3), quat(0.6, 0, 0, 0.8))};
    Model model = {};
    Error error = {""};
    if (!model_load(&source, &model, &error))
        require(error.message[0] != '\0');
    else if (source.format == FORMAT_MOCHI_JSON || model.mesh.vertices.count <= MAX_ROUND_TRIP_COORDINATES)
        check_round_trip(&model);
    model_free(&model);
    return 0;
}
