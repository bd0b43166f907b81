#!/bin/sh
# archive.sh FOLDER OBJECTS...: makes libzprof.a, and libzprof.link with the flags that it needs.
# LD, OBJCOPY, AR and NM name the tools.
set -eu
folder=$1
shift
object=$(mktemp -d)/libzprof.o
trap 'rm -r "$(dirname "$object")"' EXIT

"$LD" -r -T "$(dirname "$0")/text.ld" "$@" -o "$object"
# The agent's own names must not meet the program's.
"$OBJCOPY" --localize-hidden "$object"
mkdir -p "$folder"
rm -f "$folder/libzprof.a"
"$AR" rcs "$folder/libzprof.a" "$object"
"$NM" --defined-only "$object" | sed -n 's/.* T __wrap_/-Wl,--wrap=/p' >"$folder/libzprof.link"
