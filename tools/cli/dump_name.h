// The names of the files in a dump folder, such as `OCL_asmHASH_1_simd16_entry_0002.asm`.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spillway::tools {

struct DumpName {
  // A name of any other form has an empty `program`, and all of its stem as `entry`.
  static DumpName Parse(const std::filesystem::path& path);

  std::filesystem::path folder;
  std::string program;  // `OCL_asmHASH`
  int attempt = 0;      // 0 is IGC's first
  int simd_width = 0;
  std::string entry;            // `entry_0002`; empty for a file about the whole program
  std::optional<int> function;  // the N of a stack-call function's `_fN`
  std::string stem;             // of the attempt, so without `_fN`
  std::string ending;           // from the first dot on

  bool is_listing() const { return ending == ".asm"; }
  bool is_visa() const { return ending == ".isaasm" || ending == ".visaasm" || ending == ".inline.visaasm"; }
  bool SameKernel(const DumpName& other) const {
    return folder == other.folder && program == other.program && entry == other.entry;
  }
  std::filesystem::path WithEnding(std::string_view other) const;
};

// Empty if it is no regular file, or cannot be read. A pipe can be read only once, so it is left alone.
std::string BytesIfFile(const std::filesystem::path& path);
// The regular files, in order of name.
std::vector<DumpName> FilesIn(const std::filesystem::path& folder);
// The paths of those that IGC wrote. A command may read any of them beside the one that it is given.
std::vector<std::string> DumpedFilesIn(const std::filesystem::path& folder);
// The regular files of the folder that belong to the same program, in order of name.
std::vector<DumpName> NeighboursOf(const DumpName& name);

bool IsFile(const std::filesystem::path& path);

}  // namespace spillway::tools
