// The scene file that bench/soft_bodies/run.lua writes, and the loop that times a peer on it.
#ifndef BENCH_SOFT_BODIES_SCENE_HPP
#define BENCH_SOFT_BODIES_SCENE_HPP

#include <array>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <string>
#include <vector>

namespace soft_bench {

constexpr float TIME_STEP = 1.0F / 60, GRAVITY = 10, FRICTION = 0.5F, NODE_RADIUS = 0.01F;

template <class Number, size_t SIZE> using Rows = std::vector<std::array<Number, SIZE>>;

struct Scene {
    int frame_count = 0;
    float sphere_radius = 0; // of a static sphere at the origin; 0 for none
    float floor_height = 0;  // of the top of a static box
    Rows<float, 4> nodes;    // x, y, z and the inverse mass
    Rows<unsigned, 2> edges, bending_edges;
    Rows<unsigned, 3> triangles;
    Rows<unsigned, 4> tetrahedra;
};

template <class Number, size_t SIZE> void read_rows(std::istream &input, Rows<Number, SIZE> &rows) {
    size_t count = 0;
    input >> count;
    rows.resize(count);
    for (auto &row : rows)
        for (Number &number : row)
            input >> number;
}

template <class GetPosition> double measure_edge(const std::array<unsigned, 2> &edge, GetPosition get_position) {
    auto a = get_position(edge[0]), b = get_position(edge[1]);
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

// For the arguments FILE QUALITY, prints the CPU seconds of a frame, the mean absolute strain of the edges over all
// frames, and the final mean height of the nodes.
template <class Engine> int run_peer(int argument_count, char **arguments) {
    if (argument_count != 3)
        return 2;
    std::ifstream input(arguments[1]);
    Scene scene;
    input >> scene.frame_count >> scene.sphere_radius >> scene.floor_height;
    read_rows(input, scene.nodes);
    read_rows(input, scene.edges);
    read_rows(input, scene.bending_edges);
    read_rows(input, scene.triangles);
    read_rows(input, scene.tetrahedra);
    if (!input)
        return 1;
    Engine engine(scene, std::stoi(arguments[2]));
    double seconds = 0, strain = 0, height = 0;
    for (int frame = 0; frame < scene.frame_count; frame++) {
        std::clock_t start = std::clock();
        engine.step();
        seconds += double(std::clock() - start) / CLOCKS_PER_SEC;
        for (const auto &edge : scene.edges)
            strain += std::abs(measure_edge(edge, [&](unsigned node) { return engine.get_position(node); }) /
                                   measure_edge(edge, [&](unsigned node) { return scene.nodes[node]; }) -
                               1);
    }
    for (unsigned node = 0; node < scene.nodes.size(); node++)
        height += engine.get_position(node)[1] / double(scene.nodes.size());
    std::printf("%g %g %g\n", seconds / scene.frame_count, strain / scene.frame_count / double(scene.edges.size()),
                height);
    return 0;
}

} // namespace soft_bench

#endif
