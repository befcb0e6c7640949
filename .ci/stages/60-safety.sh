# Data races, determinism and the soak test. 40-rocks.sh checks the determinism of the build with LTO.

stage make check-threads
stage make check-determinism LTO=0
stage make soak
