-- The globals that Lua 5.4, Lua 5.5 and LuaJIT share. lua/bullet3d/compat.lua provides the others.
stds.portable = {
    read_globals = {
        coroutine = { fields = { "isyieldable" } },
        package = { fields = { "searchpath" } },
        table = { fields = { "move" } },
    },
}
std = "min+portable"
max_line_length = 120
include_files = { "**/*.lua", "**/*.script", "*.rockspec", ".busted", ".luacheckrc" }
exclude_files = { "build", "build-rock", "node_modules" }

files["**/*_spec.lua"] = { std = "+busted" }
files["spec"] = { std = "+busted" }

-- What Defold gives its scripts, and the functions that they define for it.
files["**/*.script"] = {
    read_globals = { "bullet3d", "factory", "go", "hash", "msg", "physics", "timer", "vmath", "window" },
    globals = { "init", "final", "fixed_update", "update", "on_message", "on_input" },
    unused_args = false,
}

files["**/love.lua"] = { read_globals = { "love" } }
files["**/love/*.lua"] = { globals = { "love" } }

-- Annotation files declare parameters and have no bodies to use them.
files["lua/bullet3d/meta"] = { unused_args = false, unused = false }
