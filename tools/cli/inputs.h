// The flags that say which machine a kernel is for, and loading a kernel with them.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "spillway/kernel.h"
#include "tools/cli/command.h"
#include "tools/cli/kernel_file.h"
#include "visa/text/reader.h"

namespace spillway::tools {

struct MachineFlags {
  std::string platform;
  std::string target_file;
  std::string grf;  // a count, or "auto" where the command allows that
  std::optional<std::string> finalizer_options;
  bool legalize = false;

  void Declare(Arguments& arguments, bool allow_auto_grf = false);
  void DeclareAllButLegalize(Arguments& arguments, bool allow_auto_grf = false);
  // Loads the target file, if there is one.
  absl::StatusOr<ParseOptions> ForParsing() const;
  // The same, for a command that works on the IR.
  absl::StatusOr<visa::ReadOptions> Resolve() const;

 private:
  bool allow_auto_grf_ = false;
};

// A built-in target by its name, or a target file by its path.
absl::StatusOr<std::shared_ptr<const visa::Target>> LoadTarget(const std::string& name_or_path);

// G4 dump text or vISA text, whichever it is. `-` is standard input.
absl::StatusOr<spillway::Kernel> ParseKernel(const std::string& path, ParseOptions options);
// The same, as the IR.
absl::StatusOr<visa::Kernel> LoadKernel(const std::string& path, visa::ReadOptions options);
absl::StatusOr<visa::Kernel> LoadKernel(const KernelFile& file, visa::ReadOptions options);

std::string NameInMessages(const std::string& path);

// The file name without its folder and extension.
std::string StemOf(const std::string& path);

}  // namespace spillway::tools
