// The machine that a problem is allocated for. docs/targets.md describes its files, classes and banks.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "spillway/problem.h"

namespace spillway::host {

// Immutable, cheap to copy, and safe to share between threads. Modes, files and classes are numbered from 0, in the
// order of the description.
class Machine {
 public:
  // GFX10, or any name that Target::Builtin takes.
  static absl::StatusOr<Machine> Builtin(std::string_view name);
  // From the text of a target file, such as `spillsim target gfx10` prints.
  static absl::StatusOr<Machine> FromJson(std::string_view text);

  // Moving copies, so that no object is ever empty.
  Machine(const Machine&) = default;
  Machine& operator=(const Machine&) = default;

  std::string_view name() const;
  std::string ToJson() const;

  // Each gives -1 for a name that the machine does not have.
  int FindMode(std::string_view mode_name) const;
  int FindFile(std::string_view file_name) const;
  int FindClass(std::string_view class_name) const;

  // What a variable takes of its register file.
  struct Shape {
    int file = 0;
    int size_bytes = 0;
    int alignment_bytes = 1;
  };
  // What its class, size and alignment make of a variable. `ShapeOf({register_class})` gives the class's own shape.
  absl::StatusOr<Shape> ShapeOf(const Variable& variable, int mode = kNone) const;
  // The numbers of registers that one spill or fill message moves, in rising order, for FileSettings::spill_sizes.
  // Only the GRFs of an Intel GPU have such a list. For any other file it is empty, which sets no limit.
  std::vector<int> SpillSizes(int file) const;

 private:
  friend struct MachineAccess;
  struct Impl;
  explicit Machine(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<const Impl> impl_;
};

}  // namespace spillway::host
