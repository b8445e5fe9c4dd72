// Invariants. No input can break one, so a failure is a bug in Spillway and stops the program.
#pragma once

#include <cassert>

// Checked in every build. It is for the places where going on would corrupt a result.
#define SPILLWAY_CHECK(condition)    \
  do {                               \
    if (!(condition)) [[unlikely]] { \
      assert(false && #condition);   \
      __builtin_trap();              \
    }                                \
  } while (false)

// Checked in the debug and sanitizer builds.
#define SPILLWAY_DCHECK(condition) assert(condition)

namespace spillway {

// Whether each phase of allocation checks what it hands on.
#ifdef NDEBUG
inline constexpr bool kChecksInvariants = false;
#else
inline constexpr bool kChecksInvariants = true;
#endif

}  // namespace spillway
