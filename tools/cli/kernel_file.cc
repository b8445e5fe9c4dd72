#include "tools/cli/kernel_file.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "tools/cli/dump_name.h"
#include "tools/cli/files.h"
#include "tools/listing/header.h"
#include "visa/lower/platform_hints.h"
#include "visa/lower/visa_reader.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

absl::StatusOr<std::string> ReadDecoded(const std::string& path) {
  SPILLWAY_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  std::string storage;
  SPILLWAY_ASSIGN_OR_RETURN(const std::string_view text, visa::DecodeText(bytes, path, storage));
  return std::string(text);
}

bool DeclaresANameTwice(std::string_view text) {
  absl::flat_hash_set<std::string_view> names;
  for (visa::LineReader lines(text, {}); lines.Next();) {
    visa::Cursor line(Trim(lines.line()));
    if (line.Take(".decl ") && !names.insert(line.TakeWord()).second) return true;
  }
  return false;
}

bool HoldsSeveralRoutines(std::string_view text) {
  const size_t last = text.rfind("\n.global_function ");
  return last != std::string_view::npos &&
         (Contains(text.substr(0, last), "\n.kernel ") || Contains(text.substr(0, last), "\n.global_function "));
}

// The machine that a neighbour states, as lines for the end of vISA text. Empty if it states none.
std::string MachineLinesOf(const DumpName& neighbour) {
  const std::string text = ReadDecoded(neighbour.WithEnding(neighbour.ending).string()).value_or("");
  if (neighbour.is_listing() && !visa::LooksLikeListing(text)) return {};
  const visa::PlatformHints hints = visa::FindPlatformHints(text);
  if (hints.stated.empty()) return {};
  const int grf_count = visa::GrfCountOfCode(Between(text, "//.kernel ", "\n"), hints.grf_count);
  return Concat("\n//.platform ", hints.stated, "\n",
                grf_count == 0 ? "" : Concat("//.thread_config numGRF=", grf_count, "\n"),
                hints.finalizer_options ? Concat("//.full_options \"", *hints.finalizer_options, "\"\n") : "");
}

// Only the attempt's own listing shows a mode that IGC chose for itself, so that is asked even if the text has a
// platform.
std::string MachineBeside(const DumpName& name, bool is_stated) {
  const DumpName own = DumpName::Parse(name.folder / (name.stem + ".asm"));
  std::string stated = IsFile(own.WithEnding(own.ending)) ? MachineLinesOf(own) : "";
  if (is_stated || !stated.empty()) return stated;
  std::vector<DumpName> neighbours = NeighboursOf(name);
  std::erase_if(neighbours,
                [&](const DumpName& each) { return !each.SameKernel(name) || !(each.is_listing() || each.is_visa()); });
  std::ranges::stable_sort(
      neighbours, {}, [&](const DumpName& each) { return std::tuple(each.stem != name.stem, !each.is_listing()); });
  for (const DumpName& neighbour : neighbours) {
    if (std::string lines = MachineLinesOf(neighbour); !lines.empty()) return lines;
  }
  return {};
}

}  // namespace

absl::StatusOr<KernelFile> ReadKernelFile(const std::string& path) {
  KernelFile file{path == "-" ? "<stdin>" : path};
  SPILLWAY_ASSIGN_OR_RETURN(file.text, ReadFile(path));
  if (!visa::LooksLikeVisa(file.text) || !IsFile(path)) return file;
  SPILLWAY_ASSIGN_OR_RETURN(file.text, ReadDecoded(path));
  const DumpName name = DumpName::Parse(path);
  // Today's `.isaasm` has the kernel and then its stack-call functions. Each also has a file of its own.
  if (const std::string alone = name.WithEnding(".visaasm").string();
      name.ending == ".isaasm" && HoldsSeveralRoutines(file.text) && IsFile(alone)) {
    file.path = alone;
    SPILLWAY_ASSIGN_OR_RETURN(file.text, ReadDecoded(alone));
  }
  if (const std::string scoped = name.WithEnding(".inline.visaasm").string();
      IsFile(scoped) && DeclaresANameTwice(file.text)) {
    file.path = scoped;
    SPILLWAY_ASSIGN_OR_RETURN(file.text, ReadDecoded(scoped));
  }
  const visa::PlatformHints hints = visa::FindPlatformHints(file.text);
  // Lines that the user put there win.
  if (!Contains(file.text, "//.platform")) file.text += MachineBeside(name, !hints.stated.empty());
  return file;
}

}  // namespace spillway::tools
