#include "tools/igc/archive.h"

#include <ar.h>

#include <cstddef>
#include <optional>

#include "visa/support/source_text.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// The runtime reads each zebin in place.
constexpr size_t kMemberAlignment = 8;

std::optional<int> MemberSize(std::string_view header) {
  return visa::ParseNumber(Trim(header.substr(offsetof(ar_hdr, ar_size), sizeof(ar_hdr::ar_size))), 0, INT32_MAX);
}

// A long name is `/N`, which stands for the one at offset N of the member `//`.
std::string MemberName(std::string_view header, std::string_view long_names) {
  std::string_view name = Trim(header.substr(0, sizeof(ar_hdr::ar_name)));
  if (name.starts_with('/')) {
    const std::optional<int> offset = visa::ParseNumber(name.substr(1), 0, INT32_MAX);
    if (!offset || *offset >= std::ssize(long_names)) return std::string(name);
    name = long_names.substr(*offset);
  }
  return std::string(name.substr(0, name.find('/')));
}

}  // namespace

bool LooksLikeArchive(std::string_view bytes) { return bytes.starts_with(ARMAG); }

absl::StatusOr<std::vector<ArchiveMember>> ReadArchive(std::string_view bytes, std::string_view path) {
  if (!LooksLikeArchive(bytes)) return BadInput(path, ": this is not an archive");
  bytes.remove_prefix(SARMAG);
  std::vector<ArchiveMember> members;
  std::string_view long_names;
  while (!bytes.empty()) {
    const std::string_view header = bytes.substr(0, sizeof(ar_hdr));
    bytes.remove_prefix(header.size());
    const bool is_whole = header.size() == sizeof(ar_hdr) && header.ends_with(ARFMAG);
    const int size = is_whole ? MemberSize(header).value_or(-1) : -1;
    if (size < 0 || size > std::ssize(bytes))
      return BadInput(path, ": this archive is damaged or cut short, at its member ", members.size() + 1);
    members.push_back({MemberName(header, long_names), std::string(header), std::string(bytes.substr(0, size))});
    if (members.back().name == "//") long_names = bytes.substr(0, size);
    bytes.remove_prefix(std::min<size_t>(bytes.size(), size + size % 2));
  }
  return members;
}

std::string WriteArchive(const std::vector<ArchiveMember>& members) {
  std::string archive = ARMAG;
  for (const ArchiveMember& member : members) {
    const size_t old_size = MemberSize(member.header).value_or(0);
    const size_t size = member.bytes.size() + (old_size - member.bytes.size()) % kMemberAlignment;
    std::string header = member.header;
    if (size != old_size) {
      std::string field = Concat(size);
      field.resize(sizeof(ar_hdr::ar_size), ' ');
      header.replace(offsetof(ar_hdr, ar_size), field.size(), field);
    }
    Append(archive, header, member.bytes, std::string(size - member.bytes.size(), '\0'), size % 2 == 0 ? "" : "\n");
  }
  return archive;
}

}  // namespace spillway::tools
