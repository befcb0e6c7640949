# Formatting, static analysis and type checks.

stage install_packages clang-format-22 clang-tidy-22 lua-check
stage make --keep-going lint LUA_LANGUAGE_SERVER="$conda/bin/lua-language-server" JOLT_PREFIX="$conda"
