// The machine that a generated or edited kernel is for.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "tools/gen/generator.h"
#include "tools/gen/vocabulary.h"
#include "visa/support/random.h"

namespace spillway::gen {

// Sets the target, the register mode, the finalizer options, the attributes and the SIMD size.
absl::Status ChooseAnyMachine(const GenOptions& options, Random& random, Kernel& kernel);

// Any combination that the machine takes, whether or not a driver would pass it.
std::string AnyFinalizerOptions(const Target& target, bool efficient_64b, Random& random);

// A valid description that differs from `base` in a few keys.
absl::StatusOr<std::shared_ptr<const Target>> VaryTarget(const Target& base, bool keep_grf_size, Random& random);

}  // namespace spillway::gen
