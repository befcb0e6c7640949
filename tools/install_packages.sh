#!/bin/sh
# Installs whichever of the named Debian packages are missing, and says so first. On other systems it does nothing,
# and the build names what it lacks.
set -eu

command -v dpkg-query >/dev/null && command -v apt-get >/dev/null || exit 0

# One name a line: each installed package, and each name that one of them provides.
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' | sed -n 's/^installed //p' | tr ' ,' '\n')

missing=
for package in "$@"; do
    printf '%s\n' "$installed" | grep -Fx -- "$package" >/dev/null || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
if [ "$(id -u)" != 0 ]; then
    if ! command -v sudo >/dev/null; then
        echo "These system packages are missing. As root, run: apt-get install$missing" >&2
        exit 1
    fi
    as_root=sudo
fi

echo "Installing missing system packages with ${as_root:+sudo }apt-get:$missing"
# One unreachable source need not stop the install, which fails by itself if it lacks a package.
$as_root apt-get update -qq || true
# shellcheck disable=SC2086 # A word for each package.
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
