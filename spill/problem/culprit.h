// Errors that say which instruction or variable of a problem they are about.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "spillway/problem.h"

namespace spillway::spill {

struct Blame {
  int instruction = host::kNone;
  int variable = host::kNone;
  int file = host::kNone;
};

// The same error, with `instruction N: ` or else `variable N: ` before its message.
absl::Status Blamed(const Blame& blame, const absl::Status& error);
// The way back. An error that blames nothing gives its whole message.
std::pair<Blame, std::string> BlameOf(const absl::Status& error);

}  // namespace spillway::spill
