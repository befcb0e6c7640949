# Installs the rock outside the checkout, for each Lua, and runs it.

dist=$scratch/dist
declare -A interpreters=([5.1]=luajit [5.4]=lua5.4 [5.5]=$lua55/bin/lua)

# Runs luarocks for the Lua version $1 and the tree $2 with the other arguments, and fails on any warning.
run_luarocks() {
    local version=$1 tree=$2 luarocks=luarocks
    shift 2
    # Lua 5.5 needs LuaRocks 3.13, and Debian has 3.8.
    [ "$version" != 5.5 ] || luarocks=$lua55/bin/luarocks
    "$luarocks" --lua-version "$version" --tree "$tree" "$@" > "$tree.log" 2>&1 &&
        ! grep -qE '^Warning|: warning:' "$tree.log" || { cat "$tree.log"; false; }
}

# As run_luarocks, unoptimised and through ccache, for the installations that test only the packaging.
run_luarocks_cached() {
    LTO=0 CCACHE_DIR=$scratch/ccache run_luarocks "$@" CC="ccache gcc" CFLAGS=-O0
}

# Runs the README's example and the installed examples from an empty directory, on the rock for Lua $1 in the tree $2.
test_installed_rock() (
    local version=$1 tree=$2 module
    local lua=${interpreters[$version]} examples=$tree/lib/luarocks/rocks-$version/bullet3d/scm-1/examples
    for module in "$tree/lib/lua/$version"/bullet3d/*.so; do
        test -z "$(nm -D --defined-only "$module" | grep -v ' luaopen_')"
        test -z "$(readelf -d "$module" | grep 'NEEDED.*liblua')"
    done
    diff -r "$root/lua" "$tree/share/lua/$version"
    cd "$(mktemp -d -p "$scratch")"
    export LUA_PATH="$tree/share/lua/$version/?.lua;$tree/share/lua/$version/?/init.lua"
    export LUA_CPATH="$tree/lib/lua/$version/?.so;;"
    awk '/^```$/ && found { exit } found; /^```lua$/ { found = 1 }' "$root/README.md" > readme.lua
    "$lua" readme.lua > /dev/null
    test -s crates.svg
    "$lua" "$examples/resize.lua" | grep 'crate 2: mass 8, rests at height 1.0, its own geometry'
    "$lua" "$examples/demo.lua" > /dev/null
    test -s demo.html
    "$lua" - "$examples/data/room.obj" <<'LUA'
        local model = require("bullet3d").model
        assert(model.save(assert(model.load(...)), "room.mochi.h5"))
        assert(model.load "room.mochi.h5")
LUA
)

# The README's command, with the options that users get. They include LTO, which must not change the simulation.
test_rock_from_checkout() {
    local tree=$scratch/from-checkout
    git clone -q "$root" "$scratch/checkout"
    (cd "$scratch/checkout" && run_luarocks 5.4 "$tree" make)
    test_installed_rock 5.4 "$tree"
    LUA_PATH="$tree/share/lua/5.4/?.lua;$tree/share/lua/5.4/?/init.lua;./?/init.lua;;" \
        LUA_CPATH="$tree/lib/lua/5.4/?.so;;" lua5.4 spec/world/parallel_scene.lua 7 20 |
        cmp - "$scratch/expected.digest"
}

test_rocks_from_dist() {
    cd "$scratch"
    run_luarocks_cached "$1" "$scratch/from-rock-$1" install "$dist/bullet3d-scm-1.src.rock"
    test_installed_rock "$1" "$scratch/from-rock-$1"
    run_luarocks_cached "$1" "$scratch/from-git-$1" build "$dist/git/bullet3d-scm-1.rockspec"
    test_installed_rock "$1" "$scratch/from-git-$1"
}

test_rock_with_conda_bullet() {
    local prefix=$scratch/bullet tree=$scratch/with-conda-bullet
    micromamba create -y -q -p "$prefix" -c conda-forge --no-deps bullet-cpp=3.25
    cd "$scratch"
    run_luarocks_cached 5.4 "$tree" install "$dist/bullet3d-scm-1.src.rock" BULLET_DIR="$prefix"
    test_installed_rock 5.4 "$tree"
    LUA_CPATH="$tree/lib/lua/5.4/?.so" lua5.4 -e 'assert(require("bullet3d.core").get_version().minor == 25)'
}

# Expects the installation with the arguments after $1 to stop before it compiles anything, with the message $1.
test_rock_error() {
    local message=$1 output
    shift
    cd "$scratch"
    output=$(luarocks --lua-version 5.4 --tree "$scratch/failed" install "$dist/bullet3d-scm-1.src.rock" "$@" 2>&1) &&
        return 1
    test "$(grep -c -- "$message" <<< "$output")" = 1
    ! grep '^compile ' <<< "$output"
}

run_rock_stages() {
    stage test_rock_from_checkout
    for version in 5.1 5.4 5.5; do
        stage test_rocks_from_dist "$version"
    done
    stage test_rock_with_conda_bullet
    stage test_rock_error 'Could not find header file for BULLET' BULLET_DIR=/nonexistent
    stage test_rock_error 'Could not find header file for JANSSON' JANSSON_DIR=/nonexistent
    stage test_rock_error 'bullet3d needs GCC 16' CC=gcc-12
}

stage install_packages luarocks unzip ccache gcc-12
stage make dist DIST="$dist"
stage make parallel-digest DIGEST="$scratch/expected.digest" WORKERS=1
run_in_background run_rock_stages
