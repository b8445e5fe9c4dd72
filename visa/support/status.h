// Early returns for absl::Status, and the three kinds of failure that the library reports.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "visa/support/strings.h"

#define SPILLWAY_RETURN_IF_ERROR(expression)                                   \
  do {                                                                         \
    if (absl::Status failure_ = (expression); !failure_.ok()) return failure_; \
  } while (false)

#define SPILLWAY_JOIN_TOKENS(a, b) a##b
#define SPILLWAY_UNIQUE_NAME(line) SPILLWAY_JOIN_TOKENS(result_, line)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define SPILLWAY_ASSIGN_OR_RETURN(target, expression)                                       \
  auto SPILLWAY_UNIQUE_NAME(__LINE__) = (expression);                                       \
  if (!SPILLWAY_UNIQUE_NAME(__LINE__).ok()) return SPILLWAY_UNIQUE_NAME(__LINE__).status(); \
  target = *std::move(SPILLWAY_UNIQUE_NAME(__LINE__))
// NOLINTEND(bugprone-macro-parentheses)

namespace spillway {

// The input or the options are wrong.
template <typename... Parts>
absl::Status BadInput(const Parts&... parts) {
  return absl::InvalidArgumentError(Concat(parts...));
}

// The input is sound, but the machine is too small for it.
template <typename... Parts>
absl::Status DoesNotFit(const Parts&... parts) {
  return absl::ResourceExhaustedError(Concat(parts...));
}

// An allocated kernel breaks a rule, or does not compute what its input does.
template <typename... Parts>
absl::Status WrongResult(const Parts&... parts) {
  return absl::DataLossError(Concat(parts...));
}

}  // namespace spillway
