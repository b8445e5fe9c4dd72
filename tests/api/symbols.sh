#!/bin/bash
# Fails if the library defines a symbol that could take the place of one of a host's.
#
# usage: tests/api/symbols.sh LIBRARY
set -euo pipefail

library=${1:?usage: $0 LIBRARY}
own='^spillway_|^_Z[A-Z]*8spillway'
if [[ $library == *.a ]]; then
  table=--extern-only
  # The renamed libraries, what the interface shares with the host, and what compilers add.
  allowed="$own|[0-9]spillway|^_Z[A-Z]*(St|S[absiod]|4absl|9__gnu_cxx|6__pstl)|^_Z(nw|dl|na|da)|^DW\.ref\.|^__"
else
  table=--dynamic
  allowed=$own
fi
symbols=$(nm $table --defined-only --portability "$library" | awk 'NF > 2 { print $1 }' | sort -u)
grep -qx spillway_allocate <<< "$symbols" || { echo "$library lacks Spillway's own symbols" >&2; exit 1; }

foreign=$(grep -Ev "$allowed" <<< "$symbols" || true; grep -E '5boost|8nlohmann|6spdlog|3fmt' <<< "$symbols" || true)
[[ -z $foreign ]] || { echo "$library defines:"; c++filt <<< "$foreign"; exit 1; } >&2
