// The rewrites of legalisation, in the order in which they run. Each has a file of its own.
#pragma once

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

// Predicates go to flags, indirect bases to address registers, and operands that only a GRF can supply to GRFs.
absl::StatusOr<Kernel> CopyBetweenBanks(const Kernel& kernel);

// A flag that is read as one boolean for each channel becomes a select, and one that is written so a test.
absl::StatusOr<Kernel> WidenBooleans(const Kernel& kernel);

// 64-bit moves and logic become two dword instructions, on a target without 64-bit integers.
absl::StatusOr<Kernel> SplitInt64(const Kernel& kernel);

// Descriptors and call targets become scalars: by a copy, by reading the first lane, or by a waterfall loop.
absl::StatusOr<Kernel> MakeScalars(const Kernel& kernel);

}  // namespace spillway::visa
