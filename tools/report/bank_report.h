// A target's tables as text, for `spillsim banks TARGET [CLASS]`.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "visa/target/target.h"

namespace spillway::tools {

// The files, banks, classes and transfers, and the packed class table.
std::string ReportBanks(const visa::Target& target);

// One class, given by name or by id: the banks that cover it, and the one that it resolves to.
absl::StatusOr<std::string> ReportClass(const visa::Target& target, std::string_view name_or_id);

}  // namespace spillway::tools
