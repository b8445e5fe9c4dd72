// IGC writes one unit for each kernel, whose address is a relocation against that kernel's code.
#include "tools/igc/line_table.h"

#include <algorithm>
#include <filesystem>
#include <string_view>

namespace spillway::tools {
namespace {

// Past its end it gives zeros.
class DwarfBytes {
 public:
  explicit DwarfBytes(std::string_view bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }
  std::string_view Take(uint64_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  uint64_t Fixed(int size) {
    uint64_t value = 0;
    for (int shift = 0; const char byte : Take(size)) value |= uint64_t{static_cast<uint8_t>(byte)} << 8 * shift++;
    return value;
  }
  // LEB128, in two's complement.
  uint64_t Number(bool is_signed = false) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = Fixed(1);
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) return is_signed && byte >= 0x40 ? value | ~uint64_t{0x7F} << shift : value;
    }
    return value;
  }
  std::string_view Text() {
    const std::string_view text = Take(rest_.find('\0'));
    Take(1);
    return text;
  }

 private:
  std::string_view rest_;
};

class LineProgram {
 public:
  explicit LineProgram(std::string_view unit) : code_(unit) {}

  std::vector<LineEntry> Run() {
    if (!ReadHeader()) return {};
    while (!code_.done()) Step(code_.Fixed(1));
    std::ranges::stable_sort(entries_, {}, &LineEntry::byte);
    return std::move(entries_);
  }

 private:
  enum Operation : uint8_t { kExtended, kCopy, kAdvance, kAddToLine, kSetFile, kAdvanceFar = 8, kAdvanceFixed };
  enum Extended : uint8_t { kEndSequence = 1, kSetAddress };

  bool ReadHeader() {
    const uint64_t version = code_.Fixed(2);
    DwarfBytes header(code_.Take(code_.Fixed(4)));
    step_bytes_ = header.Fixed(1);
    header.Take(version == 4 ? 2 : 1);
    line_base_ = header.Fixed(1);
    if (line_base_ > INT8_MAX) line_base_ -= UINT8_MAX + 1;
    line_range_ = header.Fixed(1);
    argument_counts_ = header.Take(header.Fixed(1) - 1);
    std::vector<std::filesystem::path> folders(1);
    while (!folders.emplace_back(header.Text()).empty()) {
    }
    for (std::string_view name = header.Text(); !name.empty(); name = header.Text()) {
      files_.push_back((folders[std::min<uint64_t>(header.Number(), folders.size() - 1)] / name).string());
      header.Number();
      header.Number();
    }
    return version >= 2 && version <= 4 && line_range_ != 0;
  }

  void Step(uint64_t operation) {
    const uint64_t first_special = argument_counts_.size() + 1;
    if (operation >= first_special) {
      byte_ += (operation - first_special) / line_range_ * step_bytes_;
      line_ += line_base_ + (operation - first_special) % line_range_;
      return AddEntry();
    }
    switch (operation) {
      case kExtended:
        return StepExtended(DwarfBytes(code_.Take(code_.Number())));
      case kCopy:
        return AddEntry();
      case kAdvance:
        byte_ += code_.Number() * step_bytes_;
        return;
      case kAddToLine:
        line_ += code_.Number(/*is_signed=*/true);
        return;
      case kSetFile:
        file_ = code_.Number();
        return;
      case kAdvanceFar:
        byte_ += (UINT8_MAX - first_special) / line_range_ * step_bytes_;
        return;
      case kAdvanceFixed:
        byte_ += code_.Fixed(2);
        return;
      default:
        for (int left = static_cast<uint8_t>(argument_counts_[operation - 1]); left > 0; --left) code_.Number();
    }
  }

  void StepExtended(DwarfBytes operation) {
    const uint64_t kind = operation.Fixed(1);
    if (kind == kSetAddress) byte_ = operation.Fixed(8);
    if (kind != kEndSequence) return;
    byte_ = 0;
    file_ = line_ = 1;
  }

  void AddEntry() {
    if (file_ - 1 < files_.size() && line_ <= INT32_MAX)
      entries_.push_back({byte_, files_[file_ - 1], static_cast<int>(line_)});
  }

  DwarfBytes code_;
  uint64_t step_bytes_ = 1;
  uint64_t line_base_ = 0;
  uint64_t line_range_ = 0;
  std::string_view argument_counts_;
  std::vector<std::string> files_;
  uint64_t byte_ = 0;
  uint64_t file_ = 1;
  uint64_t line_ = 1;
  std::vector<LineEntry> entries_;
};

}  // namespace

std::vector<LineEntry> ReadLineTable(const ElfFile& file, const std::string& kernel) {
  const ElfSection* const section = file.Find(".debug_line");
  if (section == nullptr) return {};
  const auto own = std::ranges::find(section->relocations, ".text." + kernel, &ElfRelocation::symbol);
  if (own == section->relocations.end()) return {};
  uint64_t end = 0;
  for (DwarfBytes units(section->bytes); !units.done();) {
    const std::string_view unit = units.Take(units.Fixed(4));
    end += 4 + unit.size();
    if (own->offset < end) return LineProgram(unit).Run();
  }
  return {};
}

}  // namespace spillway::tools
