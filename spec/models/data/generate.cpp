/* Writes the Draco and meshopt streams of the box in spec/models/samples.lua, and legacy_material.mochi.h5.
 * Usage: g++ generate.cpp $(pkg-config --cflags --libs draco hdf5) -lmeshoptimizer -o generate && ./generate */
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <hdf5.h>
#include <meshoptimizer.h>

#include <fstream>
#include <vector>

namespace {

constexpr float VERTICES[8][3] = {{0, 0, 0},   {1, 0, 0},   {1, 2, 0},   {0, 2, 0},
                                  {0, 0, 3.5}, {1, 0, 3.5}, {1, 2, 3.5}, {0, 2, 3.5}};
constexpr unsigned INDICES[36] = {0, 3, 2, 0, 2, 1, 4, 5, 6, 4, 6, 7, 0, 1, 5, 0, 5, 4,
                                  2, 3, 7, 2, 7, 6, 1, 2, 6, 1, 6, 5, 3, 0, 4, 3, 4, 7};

void write_file(const char *path, const void *data, size_t size) {
    std::ofstream(path, std::ios::binary).write(static_cast<const char *>(data), static_cast<std::streamsize>(size));
}

/* Attribute 0 is JOINTS_0 (joint 1 where y = 2, else joint 0), 1 is POSITION, and 2 is WEIGHTS_0. */
void write_draco() {
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(12);
    int joints = builder.AddAttribute(draco::GeometryAttribute::GENERIC, 4, draco::DT_UINT8);
    int positions = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    int weights = builder.AddAttribute(draco::GeometryAttribute::GENERIC, 4, draco::DT_UINT8);
    const uint8_t joint_values[2][4] = {{0, 0, 0, 0}, {1, 0, 0, 0}}, weight_values[4] = {255, 0, 0, 0};
    for (size_t i = 0; i < 36; i += 3) {
        draco::FaceIndex face(i / 3);
        const float *a = VERTICES[INDICES[i]], *b = VERTICES[INDICES[i + 1]], *c = VERTICES[INDICES[i + 2]];
        builder.SetAttributeValuesForFace(positions, face, a, b, c);
        builder.SetAttributeValuesForFace(joints, face, joint_values[a[1] > 0], joint_values[b[1] > 0],
                                          joint_values[c[1] > 0]);
        builder.SetAttributeValuesForFace(weights, face, weight_values, weight_values, weight_values);
    }
    draco::EncoderBuffer buffer;
    if (draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &buffer).ok())
        write_file("box.drc", buffer.data(), buffer.size());
}

void write_meshopt() {
    unsigned char output[1024];
    uint32_t filtered[8][3];
    meshopt_encodeIndexVersion(1);
    meshopt_encodeFilterExp(filtered, 8, 12, 16, VERTICES[0]);
    write_file("attributes.meshopt", output, meshopt_encodeVertexBuffer(output, sizeof output, VERTICES, 8, 12));
    write_file("exponential.meshopt", output, meshopt_encodeVertexBuffer(output, sizeof output, filtered, 8, 12));
    write_file("triangles.meshopt", output, meshopt_encodeIndexBuffer(output, sizeof output, INDICES, 36));
    write_file("indices.meshopt", output, meshopt_encodeIndexSequence(output, sizeof output, INDICES, 36));
}

void write_dataset(hid_t group, const char *name, const std::vector<hsize_t> &dims, const std::vector<double> &values) {
    hid_t space = H5Screate_simple(static_cast<int>(dims.size()), dims.data(), nullptr);
    hid_t dataset = H5Dcreate2(group, name, H5T_IEEE_F32LE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
}

/* libhdf5 closes and flushes the file at exit. */
void write_legacy_material() {
    hid_t file = H5Fcreate("legacy_material.mochi.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t mesh = H5Gcreate2(file, "mesh", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    write_dataset(mesh, "coordinates", {4, 3}, {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1});
    write_dataset(mesh, "connectivity", {1, 4}, {0, 1, 2, 3});
    hid_t material = H5Gcreate2(file, "material", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    write_dataset(material, "mu", {1}, {500});
    write_dataset(material, "shape_targets", {1, 6}, {1, 2, 3, 4, 5, 6});
    const int type = 4;
    H5Awrite(H5Acreate2(material, "material_type", H5T_STD_I32LE, H5Screate(H5S_SCALAR), H5P_DEFAULT, H5P_DEFAULT),
             H5T_NATIVE_INT, &type);
}

} // namespace

int main() {
    write_draco();
    write_meshopt();
    write_legacy_material();
}
