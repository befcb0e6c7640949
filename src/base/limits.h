/* The accepted ranges of inputs. docs/limits.md states the same values. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

constexpr double MAX_COORDINATE = 1e9;      /* of a position or vertex; a moving body's position is clamped to it */
constexpr double MAX_QUERY_DISTANCE = 1e12; /* of a cast's translation and a query box's corner */
constexpr double MIN_SIZE = 1e-6;           /* of a radius, half extent or spacing, before and after scaling */
constexpr double MAX_SIZE = 1e9;
constexpr double MIN_SCALE = 1e-6;
constexpr double MAX_SCALE = 1e6;
constexpr double MAX_SPEED = 1e6; /* of each component of a linear or angular velocity */
constexpr double MAX_ACCELERATION = 1e9;
constexpr double MIN_MASS = 1e-30; /* of a mass or a moment of inertia that is not zero */
constexpr double MAX_MASS = 1e30;
constexpr double MAX_FORCE = 1e30;      /* of each component of a force, torque or impulse */
constexpr double MAX_COEFFICIENT = 1e6; /* of friction, restitution, rolling resistance and motion factors */
constexpr double MIN_TIME_STEP = 1e-6;
constexpr double MAX_TIME_STEP = 10.0;
constexpr int MAX_SUBSTEPS = 100000; /* in one call */
constexpr int MAX_SOLVER_ITERATIONS = 1000;
constexpr int MAX_SLOTS = 1000000;     /* of one object */
constexpr int MAX_ELEMENTS = 50000000; /* vertices, triangles or samples of one geometry */
constexpr int MAX_SOFT_VERTICES = 250000;
constexpr int MAX_SOFT_ELEMENTS = 1000000;

#endif
