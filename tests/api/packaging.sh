#!/bin/bash
# Uses Spillway as a client does, outside the checkout: from an installed prefix, through pkg-config, from the .deb,
# and through FetchContent. The last builds the commit at HEAD, without uncommitted changes. It builds it with
# ThreadSanitizer, and so also serves to run the thread tests.
#
# usage: tests/api/packaging.sh BUILD_DIR [installed|deb|fetched]...
# BUILD_DIR has the library and spillsim built, without sanitizers.
set -euo pipefail

build=$(realpath "${1:?usage: $0 BUILD_DIR [installed|deb|fetched]...}")
shift
source=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$source/docs/examples" "$work/examples"
cd "$work"

fail() {
  echo "packaging: $*" >&2
  exit 1
}

# Shows a command's output only if it fails.
quietly() {
  "$@" > "$work/log" 2>&1 || { cat "$work/log" >&2; fail "failed: $*"; }
}

# Runs a program that prints assembly for PVC, and assembles that.
assemble() {
  rm -f out.krn
  "$@" > out.asm 2> err.txt || { cat err.txt >&2; fail "failed: $*"; }
  quietly iga64 -a -Xauto-deps -p 12p72 out.asm -o out.krn
  [ -s out.krn ] || fail "$1 printed no code"
}

run_gemm() {
  for grfs in 128 256; do
    assemble "$1" $grfs
    grep -q dpas out.asm || fail "$1 printed no dpas"
  done
}

# Runs a compiler that compares its code before and after allocation.
run_host() {
  quietly "$@"
  grep -q "same results" log || fail "$1 compared nothing"
}

# The examples with an IR of their own, in C99 and C++17, through CMake and through pkg-config.
check_hosts() {
  local strict="-pedantic-errors -Wall -Wextra -Wno-missing-field-initializers -Werror" flags
  quietly cmake -S examples/own_ir -B own_ir -GNinja -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_C_FLAGS="$strict"
  quietly cmake -S examples/toy_ir -B toy_ir -GNinja -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_CXX_FLAGS="$strict"
  [[ $(ninja -C toy_ir -t commands) != *++2* ]] || fail "spillway::host asks for C++20"
  quietly cmake -S examples/intel_ir -B intel_ir -GNinja -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_CXX_FLAGS="$strict"
  quietly cmake -S examples/ssa_ir -B ssa_ir -GNinja -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_CXX_FLAGS="$strict"
  for example in own_ir toy_ir intel_ir ssa_ir; do quietly cmake --build $example; done
  run_host toy_ir/toy_ir
  run_host intel_ir/intel_ir
  run_host ssa_ir/ssa_ir
  run_host own_ir/own_ir problem.json
  quietly prefix/bin/spillsim replay problem.json

  flags="$(pkg-config --cflags --libs spillway) -Wl,-rpath,$(pkg-config --variable=libdir spillway)"
  # shellcheck disable=SC2086 # the flags are separate words
  quietly "${CC:-gcc}" -std=c99 $strict examples/own_ir/*.c -o own_ir_pc $flags
  # shellcheck disable=SC2086
  quietly "${CXX:-g++}" -std=c++17 -pedantic -fno-exceptions examples/toy_ir/*.cc -o toy_ir_pc $flags
  run_host ./own_ir_pc
  run_host ./toy_ir_pc
}

check_installed() {
  quietly cmake --install "$build" --prefix "$work/prefix"
  for example in gemm_jit guide classic_loop; do
    quietly cmake -S examples/$example -B $example -GNinja -DCMAKE_PREFIX_PATH="$work/prefix"
    quietly cmake --build $example
  done
  run_gemm gemm_jit/gemm_jit
  assemble guide/guide
  quietly classic_loop/classic_loop "$source/tests/kernels/own/own-topk-dg2-simd16.g4"
  grep -q spilling log && grep -q verified log || fail "classic_loop spilled or verified nothing"
  # The tests compile and run the released examples. Here their CMake files have to find the package.
  for example in "$source"/tests/release/*/examples/*; do
    quietly cmake -S "$example" -B "released/${example#"$source"/}" -GNinja -DCMAKE_PREFIX_PATH="$work/prefix"
  done

  PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name spillway.pc)")
  export PKG_CONFIG_PATH
  # shellcheck disable=SC2046 # the flags are separate words
  quietly "${CXX:-g++}" -std=c++20 -fno-exceptions examples/guide/guide.cc -o guide_pc \
    $(pkg-config --cflags --libs spillway) -Wl,-rpath,"$(pkg-config --variable=libdir spillway)"
  assemble ./guide_pc
  check_hosts
}

check_deb() {
  quietly cpack --config "$build/CPackConfig.cmake" -B "$work/deb"
  [[ $(dpkg-deb --field deb/spillway_*.deb Depends) == *libc6* ]] || fail "the .deb lacks its dependencies"
  dpkg-deb --extract deb/spillway_*.deb root
  quietly root/usr/bin/spillsim alloc "$source/tests/kernels/own/own-topk-dg2-simd16.g4" --verify -o topk.g4
  [ -s topk.g4 ] || fail "spillsim from the .deb wrote no kernel"
}

check_fetched() {
  quietly cmake -S examples/gemm_jit -B fetched -GNinja -DCMAKE_CXX_COMPILER=clang++ -DBUILD_SHARED_LIBS=ON \
    -DCMAKE_CXX_FLAGS="-O0 -fsanitize=thread" \
    -DSPILLWAY_GIT_URL="file://$source" -DSPILLWAY_GIT_TAG="$(git -C "$source" rev-parse HEAD)"
  ninja -C fetched -t targets all > targets.txt
  if grep -E 'spillsim|_tests' targets.txt; then fail "FetchContent builds the tools or the tests"; fi
  quietly cmake --install fetched --prefix "$work/unwanted"
  [ ! -e unwanted ] || fail "FetchContent adds install rules"
  quietly cmake --build fetched
  run_gemm fetched/gemm_jit
  local library
  library=$(find "$work/fetched" -name libspillway.so)
  quietly bash "$source/tests/api/symbols.sh" "$library"
  # shellcheck disable=SC2046 # the flags are separate words
  quietly clang++ -std=c++20 -fsanitize=thread -I"$source" -I"$source/regalloc/include" -I"$source/spill/include" \
    -DSPILLWAY_SOURCE_DIR="\"$source\"" "$source/tests/api/threads_test.cc" -o threads "$library" \
    -Wl,-rpath,"${library%/*}" $(pkg-config --libs gtest_main absl_statusor)
  quietly ./threads
}

[ $# -gt 0 ] || set -- installed deb fetched
for part in "$@"; do
  "check_$part"
  echo "packaging: $part works"
done
