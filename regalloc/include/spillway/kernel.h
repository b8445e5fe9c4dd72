// Machines and kernels. Both are immutable, cheap to copy, and safe to share between threads.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "spillway/types.h"

namespace spillway {

class Target {
 public:
  // TGLLP, DG2, MTL, ARL, PVC, PVCXT, XE2, XE3, XE3P_CRI or NVL, or a product such as bmg, in any letter case.
  static absl::StatusOr<Target> Builtin(std::string_view name);
  // From the text of a target file, such as `spillsim target dg2` prints.
  static absl::StatusOr<Target> FromJson(std::string_view text);
  // The same, with the file's `path` in messages.
  static absl::StatusOr<Target> FromNamedJson(std::string_view text, std::string_view path);

  // Moving copies, so that no object is ever empty.
  Target(const Target&) = default;
  Target& operator=(const Target&) = default;

  std::string_view name() const;
  int grf_bytes() const;
  // The register modes, smallest first.
  std::vector<int> grf_counts() const;
  // The finalizer options that Intel's driver passes for it, as far as they bear on allocation.
  std::string_view driver_options() const;

 private:
  friend api::Access;
  struct Impl;
  explicit Target(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<const Impl> impl_;
};

// Whatever is set here replaces what the text says.
struct ParseOptions {
  std::string path = "<input>";  // for messages
  std::optional<Target> target = {};
  int grf_count = 0;
  std::optional<std::string> finalizer_options = {};
  std::string platform = {};  // as a //.platform line would name it; not with `target`
};

// A kernel or a stack-call function, before or after allocation.
class Kernel {
 public:
  // Reads a G4 dump or vISA text, whichever it is.
  static absl::StatusOr<Kernel> Parse(std::string_view text, const ParseOptions& options = {});

  Kernel(const Kernel&) = default;
  Kernel& operator=(const Kernel&) = default;

  std::string_view name() const;
  Target target() const;
  int grf_count() const;
  int simd_size() const;
  int instruction_count() const;
  // It was read from vISA text, so it is an estimate of what IGC's allocator will see.
  bool from_visa() const;
  // All that have bytes of their own, so no alias.
  std::vector<Variable> Variables() const;
  std::optional<Variable> FindVariable(std::string_view variable_name) const;
  // Empty for a variable that the kernel does not have.
  std::string_view NameOf(Variable variable) const;
  // In bytes; 0 for a variable that the kernel does not have.
  int SizeOf(Variable variable) const;

  // G4 dump text, which Parse and spillsim read.
  std::string ToText() const;

 private:
  friend api::Access;
  struct Impl;
  explicit Kernel(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<const Impl> impl_;
};

}  // namespace spillway
