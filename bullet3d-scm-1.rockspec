rockspec_format = "3.0"
package = "bullet3d"
version = "scm-1"

-- The archive that `make dist` writes and packs into the source rock. `luarocks make` builds the checkout instead.
source = { url = "bullet3d-scm.tar.gz" }

description = {
    summary = "3D physics for game scripts, on Bullet, with Defold's bullet3d API",
    detailed = [[
        Rigid and soft bodies, shared geometry, exact queries, joints, characters and model files for Lua 5.4, Lua 5.5
        and LuaJIT 2.1. Needs GCC 16, pkg-config, Bullet in double precision, Jansson, Draco and meshoptimizer, and for
        LuaJIT also compat-5.3. It reads HDF5 models if HDF5 is installed when it is built.
    ]],
    license = "MIT",
    labels = { "physics", "game" },
}

-- LuaJIT counts as 5.1.
dependencies = { "lua >= 5.1, ~= 5.2, ~= 5.3, < 5.6" }

-- pkg-config supplies the flags, so only the headers are checked here.
external_dependencies = {
    BULLET = { header = "bullet/btBulletDynamicsCommon.h" },
    JANSSON = { header = "jansson.h" },
}

build = {
    type = "make",
    -- The install target also builds, with the options of an installation.
    build_pass = false,
    build_variables = { CFLAGS = "$(CFLAGS)" },
    -- luarocks warns of each variable here that is not set, so the Makefile's options come from the environment.
    install_variables = {
        -- Apart from build/, so that `sudo luarocks make` leaves no file owned by root where a later `make` writes.
        BUILD = "build-rock",
        CFLAGS = "$(CFLAGS)",
        LUA = "$(LUA)",
        LUA_INCDIR = "$(LUA_INCDIR)",
        LUADIR = "$(LUADIR)",
        LIBDIR = "$(LIBDIR)",
        BULLET_DIR = "$(BULLET_DIR)",
    },
    copy_directories = { "docs", "examples" },
}
