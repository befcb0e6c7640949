// Times a scene's work on an engine, as bench/engine.lua does on bullet3d, and prints what bench/ours.lua prints.
#ifndef BENCH_DRIVER_HPP
#define BENCH_DRIVER_HPP

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <optional>

#include "scene.hpp"

namespace bench {

inline int get_worker_count() {
    const char *text = std::getenv("BENCH_WORKERS");
    return text ? std::stoi(text) : 1;
}

// CPU time for one worker, and wall-clock time for more.
inline double get_seconds() {
    if (get_worker_count() == 1)
        return double(std::clock()) / CLOCKS_PER_SEC;
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

constexpr float TIME_STEP = 1.0F / 60, GRAVITY = 10, FRICTION = 0.5F;
constexpr float CAPSULE_RADIUS = 0.3F, CAPSULE_HEIGHT = 1.2F, CAPSULE_HALF = CAPSULE_RADIUS + CAPSULE_HEIGHT / 2;
constexpr float OVERLAP_RADIUS = 2, RESIZED_HALF_EXTENT = 0.6F, STEP_HEIGHT = 0.3F, MAX_SLOPE = 0.785398F;

struct Hit {
    float fraction;
    Vector point, normal;
};

struct Footing {
    bool grounded;
    float height;
};

template <class Engine> class Driver {
public:
    explicit Driver(const Scene &source) : scene(source), work(source.work), engine(source) {
        for (int i = 0; i < int(scene.bodies.size()); i++) {
            if (scene.bodies[i].mass > 0)
                dynamic.push_back(i);
            if (scene.bodies[i].mass == 0 || work.kind != "create")
                engine.add(i);
        }
        for (const Joint &joint : scene.joints)
            engine.join(joint);
        engine.optimize();
        for (int i = 0; i < work.warmup; i++)
            engine.step();
        if (work.asleep) {
            for (int index : dynamic)
                engine.put_to_sleep(index);
            engine.step();
        }
        if (work.kind == "walk")
            engine.create_mover(work.data.data());
    }

    void run() {
        double start = get_seconds();
        for (int i = 0; i < work.repeats; i++)
            pass();
        double seconds = get_seconds() - start - double(untimed_ticks) / CLOCKS_PER_SEC;
        std::printf("%g %.0f %f\n", seconds / operations, count, sum);
        if (work.kind == "steps")
            for (int index : dynamic)
                for (float number : engine.pose(index))
                    std::printf("%.9g ", number);
    }

private:
    void pass() {
        if (work.kind == "rays" || work.kind == "batch")
            each_query([&](const float *q) { note(engine.cast_ray(q, q + 3)); });
        else if (work.kind == "sweeps" || work.kind == "batch_sweeps")
            each_query([&](const float *q) { note(engine.cast_capsule(q, q + 3)); });
        else if (work.kind == "overlaps")
            each_query([&](const float *q) { count += engine.overlap({q[0] + q[3], q[1] + q[4], q[2] + q[5]}); });
        else if (work.kind == "steps")
            step();
        else if (work.kind == "walk")
            walk();
        else if (work.kind == "rollback")
            roll_back();
        else
            edit();
    }

    template <class Query> void each_query(Query query) {
        for (size_t i = 0; i < work.data.size(); i += 6, operations++)
            query(&work.data[i]);
    }

    // Storing the whole hit keeps the compiler from leaving out the work on its point and normal.
    void note(const std::optional<Hit> &hit) {
        if (hit) {
            last_hit = *hit;
            count++;
            sum += hit->fraction;
        }
    }

    void step() {
        for (int i = 0; i < work.churn; i++) {
            int index = dynamic[renewed++ % dynamic.size()];
            engine.remove(index);
            engine.add(index);
        }
        count += engine.step();
        operations++;
    }

    void walk() {
        for (size_t i = 3; i < work.data.size(); i += 2, operations++) {
            Footing footing = engine.walk(work.data[i], work.data[i + 1]);
            count += footing.grounded;
            sum += footing.height;
        }
    }

    void step_untimed() {
        std::clock_t start = std::clock();
        engine.step();
        untimed_ticks += std::clock() - start;
    }

    void roll_back() {
        if constexpr (requires { engine.save_state(); }) {
            step_untimed();
            engine.save_state();
            step_untimed();
            engine.restore_state();
            operations++;
        }
    }

    void edit() {
        if (work.kind == "create")
            each_dynamic([&](int index, const Vector &) { engine.add(index); });
        else if (work.kind == "teleport")
            each_dynamic([&](int index, const Vector &start) { engine.teleport(index, {-start[2], 3, start[0]}); });
        else if (work.kind == "set_velocity")
            each_dynamic([&](int index, const Vector &start) {
                engine.set_velocity(index, {start[2], 1, start[0]}, {0, 1, 0});
            });
        else if (work.kind == "get_velocity")
            each_dynamic([&](int index, const Vector &) { velocities[index] = engine.get_velocity(index); });
        else if (work.kind == "resize")
            each_dynamic([&](int index, const Vector &) { engine.resize(index); });
        else
            each_dynamic([&](int index, const Vector &) { engine.remove(index); });
        engine.cast_ray(Vector{0, 100, 0}.data(), Vector{0, -200, 0}.data());
    }

    template <class Edit> void each_dynamic(Edit change) {
        for (int index : dynamic)
            change(index, scene.bodies[index].position);
        operations += double(dynamic.size());
    }

    const Scene &scene;
    const Work &work;
    Engine engine;
    std::vector<int> dynamic;
    size_t renewed = 0;
    std::vector<std::array<float, 6>> velocities{scene.bodies.size()};
    std::clock_t untimed_ticks = 0;
    double operations = 0, count = 0, sum = 0;
    Hit last_hit{};
};

template <class Engine> int run(int argc, char **argv) {
    Scene scene;
    std::ifstream file(argc == 2 ? argv[1] : "");
    if (!(file >> scene)) {
        std::fprintf(stderr, "usage: %s SCENE_FILE\n", argv[0]);
        return 1;
    }
    // Never destroyed: taking a large stock world apart takes longer than the benchmark.
    static auto *driver = new Driver<Engine>(scene);
    driver->run();
    return 0;
}

} // namespace bench

#endif
