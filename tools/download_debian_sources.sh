#!/bin/sh
# Usage: download_debian_sources.sh DIRECTORY PACKAGE...
# Unpacks the upstream source of each Debian source package into DIRECTORY/PACKAGE. It uses the machine's Debian mirror
# with package lists of its own, so it needs no root and leaves apt's configuration unchanged.
set -eu

mkdir -p "$1/apt/lists/partial"
cd "$1"
shift

# shellcheck disable=SC2016 # apt expands these fields.
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' 'Label: Debian' |
    sort -u > apt/sources.list

run_apt() {
    apt-get -qq -o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o Dir::Etc::SourceParts=/nonexistent \
        -o "Dir::State::Lists=$PWD/apt/lists" -o "Dir::Cache=$PWD/apt" -o "APT::Sandbox::User=$(id -un)" "$@"
}

run_apt update
run_apt source --download-only "$@"
for package in "$@"; do
    mkdir -p "$package"
    tar -xf "$package"_*.orig.tar.?z -C "$package" --strip-components=1
done
