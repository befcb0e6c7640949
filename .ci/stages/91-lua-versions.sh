# The specs on LuaJIT and Lua 5.5, and the agreement of the three versions. 90-test.sh runs the specs on Lua 5.4.

# Runs the two suites in parallel, once the objects that they share exist.
test_other_versions() {
    make all WITH_HDF5=1
    make test LUA="$lua55/bin/lua" > "$scratch/lua55.log" 2>&1 &
    local status=0
    make test LUA=luajit || status=1
    wait $! || status=1
    cat "$scratch/lua55.log"
    return $status
}

# Each version must print the same hash, for its own world and for the world that each other version serialized.
compare_versions() {
    local writer reader interpreters=(lua5.4 luajit "$lua55/bin/lua") script=spec/compat/reference_scene.lua
    for writer in "${interpreters[@]}"; do
        make --silent run LUA="$writer" WITH_HDF5=1 FILE="$script save $scratch/world.bin"
        for reader in "${interpreters[@]}"; do
            make --silent run LUA="$reader" WITH_HDF5=1 FILE="$script load $scratch/world.bin"
        done
    done > "$scratch/hashes"
    grep -xE '[0-9a-f]{16}' "$scratch/hashes" | uniq -c | grep -E '^ *12 '
}

stage test_other_versions
stage compare_versions
