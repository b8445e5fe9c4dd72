// The machine that a generated or edited kernel is for.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "tools/gen/generator.h"
#include "tools/gen/vocabulary.h"
#include "visa/support/random.h"

namespace spillway::gen {

// Sets the target, the register mode, the finalizer options and the SIMD size.
absl::Status ChooseAnyMachine(const GenOptions& options, Random& random, Kernel& kernel);

// Any combination, whether or not it suits the machine.
std::string AnyFinalizerOptions(Random& random);

// A valid description that differs from `base` in a few keys.
absl::StatusOr<std::shared_ptr<const Target>> VaryTarget(const Target& base, bool keep_grf_size, Random& random);

}  // namespace spillway::gen
