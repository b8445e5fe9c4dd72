#include "tools/cli/dump_name.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "tools/cli/files.h"
#include "visa/support/source_text.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

// Takes `PREFIXdigits_` off the front, if it is there.
std::optional<int> TakeNumberedPart(std::string_view prefix, visa::Cursor& text) {
  visa::Cursor part = text;
  if (!part.Take(prefix)) return std::nullopt;
  const std::optional<int> number = visa::ParseNumber(part.TakeWhile(absl::ascii_isdigit), 0, INT16_MAX);
  if (!number || !part.Take('_')) return std::nullopt;
  text = part;
  return number;
}

// Dots may be part of a name that its owner chose, but not of one that IGC did.
size_t StartOfEnding(const std::string& file, bool by_igc) {
  constexpr std::string_view kInline = ".inline.visaasm";
  if (file.ends_with(kInline)) return file.size() - kInline.size();
  return std::min(by_igc ? file.find('.') : file.rfind('.'), file.size());
}

}  // namespace

DumpName DumpName::Parse(const std::filesystem::path& path) {
  const std::string file = path.filename().string();
  const size_t hash_at = file.find("_asm");
  const bool by_igc = hash_at != std::string::npos && absl::ascii_isxdigit(file[hash_at + std::size("asm")]) &&
                      absl::ascii_isupper(file[0]) && file.find('.') > hash_at;
  const size_t dot = StartOfEnding(file, by_igc);
  DumpName name{.folder = path.parent_path(), .stem = file.substr(0, dot), .ending = file.substr(dot)};
  if (const size_t f = name.stem.rfind("_f"); by_igc && f != std::string::npos && f > hash_at) {
    name.function = visa::ParseNumber(std::string_view(name.stem).substr(f + 2), 0, INT16_MAX);
    if (name.function) name.stem.resize(f);
  }
  name.entry = name.stem;
  if (!by_igc) return name;
  name.program = name.stem.substr(0, name.stem.find('_', hash_at + 1));
  visa::Cursor rest(std::string_view(name.stem).substr(name.program.size()));
  rest.Take('_');
  name.attempt = TakeNumberedPart("", rest).value_or(0);
  name.simd_width = TakeNumberedPart("simd", rest).value_or(0);
  name.entry = rest.rest();
  return name;
}

std::filesystem::path DumpName::WithEnding(std::string_view other) const {
  return folder / Concat(stem, function ? Concat("_f", *function) : "", other);
}

std::string BytesIfFile(const std::filesystem::path& path) {
  return IsFile(path) ? ReadFile(path.string()).value_or("") : "";
}

std::vector<DumpName> FilesIn(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  std::error_code error;
  for (fs::directory_iterator each(folder.empty() ? "." : folder, error); !error && each != end(each);
       each.increment(error)) {
    if (std::error_code ignored; each->is_regular_file(ignored)) files.push_back(each->path().filename().string());
  }
  std::ranges::sort(files);
  std::vector<DumpName> names(files.size());
  std::ranges::transform(files, names.begin(), [&](const std::string& file) { return DumpName::Parse(folder / file); });
  return names;
}

std::vector<std::string> DumpedFilesIn(const std::filesystem::path& folder) {
  constexpr std::string_view kEndings =
      ".asm .isaasm .visaasm .inline.visaasm .visa.ll .ll .zeinfo .progbin .kernbin .dat .cos .cl";
  std::vector<std::string> paths;
  for (const DumpName& each : FilesIn(folder)) {
    if ((!each.program.empty() && std::ranges::count(Split(kEndings, " "), each.ending) != 0) ||
        each.stem == "HardwareCaps")
      paths.push_back(each.WithEnding(each.ending).string());
  }
  return paths;
}

std::vector<DumpName> NeighboursOf(const DumpName& name) {
  std::vector<DumpName> names = FilesIn(name.folder);
  std::erase_if(names, [&](const DumpName& each) {
    return name.program.empty() ? !each.SameKernel(name) : each.program != name.program;
  });
  return names;
}

bool IsFile(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

}  // namespace spillway::tools
