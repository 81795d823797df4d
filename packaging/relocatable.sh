#!/bin/sh
# Starts the program with the loader and libraries that came with it, so the system's own may be older.
root=$(dirname "$(dirname "$(readlink -f "$0")")")
# --library-path takes the place of LD_LIBRARY_PATH, where clusters and containers keep NVIDIA's driver.
exec "$root/lib/ld.so" --library-path "$root/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$root/lib/tensorscope" "$@"
