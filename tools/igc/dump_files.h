// What the kernels of a dump folder share. Each folder is listed once, and each such file is read once.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/cli/dump_name.h"
#include "tools/igc/llvm_module.h"
#include "tools/igc/metadata.h"

namespace spillway::tools {

// It keeps the files of one program at a time, so a reference holds until another program is asked for.
class DumpFiles {
 public:
  using MetadataByKernel = std::map<std::string, KernelMetadata>;

  // In order of name.
  const std::vector<DumpName>& OfKernel(const DumpName& name);
  // From the program's binary if that is a zebin, or else from its `.zeinfo`. Empty without either.
  const absl::StatusOr<MetadataByKernel>& MetadataOf(const DumpName& name);
  // Null if it is not among those.
  const KernelMetadata* MetadataOf(const DumpName& name, const std::string& kernel);
  // The `.progbin` file. It is empty if it is not there, as are the modules.
  const std::string& BinaryOf(const DumpName& name);
  // Of the name's attempt, at a stage such as `codegen`.
  const LlvmModule& ModuleOf(const DumpName& name, std::string_view stage);

 private:
  using Kernels = std::map<std::pair<std::string, std::string>, std::vector<DumpName>>;
  struct Program {
    std::filesystem::path stem;
    std::optional<std::string> binary;
    std::optional<absl::StatusOr<MetadataByKernel>> metadata;
    std::map<std::pair<int, std::string>, LlvmModule> modules;
  };

  Program& ProgramOf(const DumpName& name);

  std::map<std::filesystem::path, Kernels> folders_;
  Program program_;
};

// From the folder's HardwareCaps.txt: the EUs that can share a work-group. 0 if it is not there.
int EusOfWorkGroup(const DumpName& name);

// For one thread of the attempt that shipped, also where it is not in scratch. Nothing if no file of the dump says.
std::optional<int> StatedPrivateBytes(const DumpName& shipped, const std::string& kernel, DumpFiles& files);

}  // namespace spillway::tools
