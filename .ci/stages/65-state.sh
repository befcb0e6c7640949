# Longer runs of the property tests of rollback and serialization than `make test` makes.

stage make all WITH_HDF5=1 WITH_BULLET_HOST=1
run_in_background stage env ROLLBACK_SEEDS=12 MUTATION_COUNT=150 make test WITH_HDF5=1 SPEC=spec/state
