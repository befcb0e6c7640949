# Checks that the benchmarks run.

stage make bench SIZE=0.02 ROUNDS=1 LTO=0 JOLT_PREFIX="$conda"
stage make bench-decomposition
