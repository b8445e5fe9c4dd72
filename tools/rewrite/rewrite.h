// vISA as a client of the allocator: a program goes in, and its text comes out with our places and our spill code.
// docs/rewriting.md explains the form.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "tools/rewrite/plan.h"
#include "tools/rewrite/program.h"

namespace spillway::rewrite {

struct Rewritten {
  std::string text;
  int grfs = 0;  // that we could take
  int spill_bytes = 0;
  int scratch_bytes = 0;  // with the private memory below the spills
};

// host::Check has proved the answer behind the text.
absl::StatusOr<Rewritten> Rewrite(const Program& program, const Plan& plan);

}  // namespace spillway::rewrite
