// The targets that need no file.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "visa/target/description.h"
#include "visa/target/target.h"

namespace spillway::visa {

std::vector<std::string_view> BuiltinTargetNames();

// The name may be any of platforms.h.
absl::StatusOr<TargetDescription> BuiltinDescription(std::string_view name);

// With `-partialInt64`, a PVC has the read banks of a PVCXT.
absl::StatusOr<std::shared_ptr<const Target>> BuiltinTarget(std::string_view name, bool partial_int64 = false);

}  // namespace spillway::visa
