// Decomposes a mesh with CoACD's default settings: coacd MESH_FILE MAX_HULLS THRESHOLD.
// MESH_FILE has the vertex and triangle counts, then coordinates, then one-based indices. It prints the CPU seconds,
// the hull count and the total volume of the hulls.
#include <coacd/coacd.h>

#include <cstdio>
#include <ctime>
#include <fstream>

namespace {

double compute_volume(const coacd::Mesh &mesh) {
    double volume = 0;
    for (const auto &triangle : mesh.indices) {
        const auto &a = mesh.vertices[triangle[0]], &b = mesh.vertices[triangle[1]], &c = mesh.vertices[triangle[2]];
        for (int i = 0; i < 3; i++)
            volume += a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]) / 6;
    }
    return volume;
}

coacd::Mesh read_mesh(const char *path) {
    std::ifstream file(path);
    size_t vertex_count = 0, triangle_count = 0;
    file >> vertex_count >> triangle_count;
    coacd::Mesh mesh{std::vector<std::array<double, 3>>(vertex_count), std::vector<std::array<int, 3>>(triangle_count)};
    for (auto &vertex : mesh.vertices)
        file >> vertex[0] >> vertex[1] >> vertex[2];
    for (auto &triangle : mesh.indices) {
        for (int &index : triangle) {
            file >> index;
            index--;
        }
    }
    return mesh;
}

} // namespace

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    const coacd::Mesh mesh = read_mesh(argv[1]);
    coacd::set_log_level("off");
    const std::clock_t start = std::clock();
    const std::vector<coacd::Mesh> hulls = coacd::CoACD(mesh, std::stod(argv[3]), std::stoi(argv[2]));
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    double volume = 0;
    for (const coacd::Mesh &hull : hulls)
        volume += compute_volume(hull);
    std::printf("%.9g %zu %.17g\n", seconds, hulls.size(), volume);
}
