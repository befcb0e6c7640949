// Reads the scene files that bench/scene.lua writes, which also says what each field means.
#ifndef BENCH_SCENE_HPP
#define BENCH_SCENE_HPP

#include <array>
#include <istream>
#include <string>
#include <vector>

namespace bench {

using Vector = std::array<float, 3>;
using Rotation = std::array<float, 4>;

// Indices of geometries, bodies and vertices count from 0 once they are read.
struct Geometry {
    std::string type;
    std::vector<float> numbers;
    std::vector<int> indices;
};

struct Body {
    int geometry = 0;
    float mass = 0;
    Vector position{};
    Rotation rotation{};
    Vector velocity{};
};

struct Joint {
    std::string type;
    int a = 0, b = 0;
    Vector pivot{};
    float limit = 0;
};

struct Work {
    std::string kind;
    int repeats = 0, warmup = 0, churn = 0;
    bool asleep = false, events = false;
    std::vector<float> data;
};

struct Scene {
    std::vector<Geometry> geometries;
    std::vector<Body> bodies;
    std::vector<Joint> joints;
    Work work;

    bool may_sleep() const {
        return (work.kind != "steps" && work.kind != "rollback") || work.asleep;
    }
};

template <class T, size_t N> std::istream &operator>>(std::istream &in, std::array<T, N> &values) {
    for (T &value : values)
        in >> value;
    return in;
}

template <class T> std::istream &operator>>(std::istream &in, std::vector<T> &values) {
    size_t count = 0;
    in >> count;
    values.resize(count);
    for (T &value : values)
        in >> value;
    return in;
}

inline std::istream &operator>>(std::istream &in, Geometry &geometry) {
    in >> geometry.type >> geometry.numbers >> geometry.indices;
    if (geometry.type != "heightfield")
        for (int &index : geometry.indices)
            index--;
    return in;
}

inline std::istream &operator>>(std::istream &in, Body &body) {
    in >> body.geometry >> body.mass >> body.position >> body.rotation >> body.velocity;
    body.geometry--;
    return in;
}

inline std::istream &operator>>(std::istream &in, Joint &joint) {
    in >> joint.type >> joint.a >> joint.b >> joint.pivot >> joint.limit;
    joint.a--;
    joint.b--;
    return in;
}

inline std::istream &operator>>(std::istream &in, Scene &scene) {
    Work &work = scene.work;
    in >> scene.geometries >> scene.bodies >> scene.joints;
    return in >> work.kind >> work.repeats >> work.warmup >> work.asleep >> work.events >> work.churn >> work.data;
}

} // namespace bench

#endif
