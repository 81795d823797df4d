#!/bin/sh
# Starts the program with the loader and libraries that came with it, so the system's own may be older.
root=$(dirname "$(dirname "$(readlink -f "$0")")")
exec "$root/lib/ld.so" --library-path "$root/lib" "$root/lib/tensorscope" "$@"
