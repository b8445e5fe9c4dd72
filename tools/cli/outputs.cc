#include "tools/cli/outputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "tools/cli/files.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// Equal for two names of one regular file, whether or not it exists yet. Nothing for any other kind of file.
std::optional<std::string> IdentityOf(const std::string& path, int standard_descriptor) {
  if (path.empty()) return std::nullopt;
  struct stat info = {};
  if ((path == "-" ? fstat(standard_descriptor, &info) : stat(path.c_str(), &info)) == 0)
    return S_ISREG(info.st_mode) ? std::optional(Concat(info.st_dev, ":", info.st_ino)) : std::nullopt;
  std::error_code error;
  const std::filesystem::path whole =
      std::filesystem::weakly_canonical(std::filesystem::absolute(EndOfLinks(path).value_or(path), error), error);
  return error ? path : whole.string();
}

}  // namespace

absl::Status CheckOutputs(const std::vector<std::string>& inputs, const std::vector<Output>& outputs) {
  absl::flat_hash_map<std::string, const Output*> written;
  bool standard_output_taken = false;
  for (const Output& output : outputs) {
    if (output.path == "-" && std::exchange(standard_output_taken, true))
      return BadInput("only one output can go to standard output");
    const std::optional<std::string> identity = IdentityOf(output.path, STDOUT_FILENO);
    if (!identity) continue;
    const Output& first = *written.try_emplace(*identity, &output).first->second;
    // What is written to open descriptors adds up.
    if (&first != &output && !(DescriptorNamedBy(first.path) && DescriptorNamedBy(output.path)))
      return BadInput(first.what, " and ", output.what, " would both be written to ", output.path);
  }
  for (const std::string& input : inputs) {
    const std::optional<std::string> identity = IdentityOf(input, STDIN_FILENO);
    if (identity && written.contains(*identity))
      return BadInput(input == "-" ? "<stdin>" : input, ": the output would overwrite this input");
  }
  return absl::OkStatus();
}

}  // namespace spillway::tools
