// The `ar` archive that ocloc writes for several devices: a zebin for each, with padding members between them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace spillway::tools {

struct ArchiveMember {
  std::string name;    // such as `64.bmg` or `pad_0`
  std::string header;  // as it was read
  std::string bytes;
};

bool LooksLikeArchive(std::string_view bytes);

absl::StatusOr<std::vector<ArchiveMember>> ReadArchive(std::string_view bytes, std::string_view path);

// A member whose size has changed is filled up with zeros, so that those after it keep their alignment.
std::string WriteArchive(const std::vector<ArchiveMember>& members);

}  // namespace spillway::tools
