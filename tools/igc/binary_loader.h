// The kernels of a zebin, or of ocloc's archive of several, as the subjects of reports.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/igc/subject.h"

namespace spillway::tools {

// `platform` is for a zebin that names none. In an archive, each kernel is named for its device too, as in
// `64.bmg/gemm`.
absl::StatusOr<std::vector<Subject>> LoadBinary(const std::string& path, std::string bytes,
                                                const std::string& platform);

}  // namespace spillway::tools
