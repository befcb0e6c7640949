#!/bin/sh
# Usage: build_busted.sh DIRECTORY LUA_CFLAGS...
# Builds Debian's busted and its dependencies for Lua 5.5, for which Debian has no packages.
set -eu

output_directory=$1
shift
staging=$output_directory.partial
rm -rf "$staging"

sources=$staging/sources
sh "$(dirname "$0")/download_debian_sources.sh" "$sources" lua-filesystem lua-system lua-term

for module in busted cliargs dkjson luassert mediator pl say system term; do
    cp -RL /usr/share/lua/5.4/"$module"* "$staging"
done

# Lua 5.5 makes the control variable of a `for` loop read-only, and these versions assign to some. A local shadows each.
find "$staging/busted" "$staging/pl" -name '*.lua' \
    -exec sed -i -E 's/^\s*for (\w+)\b.* in .* do\s*$/& local \1 = \1/' {} +

# LuaFileSystem 1.8 rejects versions after 5.4, although the structure that it depends on has not changed.
sed -i 's/LUA_VERSION_NUM <= 504/LUA_VERSION_NUM <= 505/' "$sources"/lua-filesystem/src/lfs.c

${CC:-cc} -shared -fPIC -w "$@" -o "$staging/lfs.so" "$sources"/lua-filesystem/src/lfs.c
${CC:-cc} -shared -fPIC -w "$@" -o "$staging/system/core.so" "$sources"/lua-system/src/*.c
${CC:-cc} -shared -fPIC -w "$@" -o "$staging/term/core.so" "$sources"/lua-term/core.c

rm -r "$sources"
mv "$staging" "$output_directory"
