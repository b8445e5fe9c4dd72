// Target descriptions as JSON files that people can edit. docs/targets.md lists the keys.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "visa/target/description.h"

namespace spillway::visa {

// Files of every earlier version stay readable.
inline constexpr int kTargetFormatVersion = 1;

std::string PrintTarget(const TargetDescription& description);

// The description has passed the checks of Target::Create. Errors start with `path`.
absl::StatusOr<TargetDescription> ReadTarget(std::string_view bytes, std::string_view path);

}  // namespace spillway::visa
