# The specs and the failing allocations under ASan and UBSan. They take longest, so they start first.

run_sanitizer_stages() {
    stage make sanitize
    stage make check-allocations
    # The engine is the same on every version, so these cover the binding: handles, errors, finalizers and misuse.
    stage make sanitize LUA=luajit SPEC="spec/compat spec/vmath spec/world spec/object spec/safety/safety_spec.lua"
    stage make check-allocations LUA=luajit
}

run_in_background run_sanitizer_stages
