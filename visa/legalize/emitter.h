// Writes the code that replaces one instruction. Copies between banks follow the target's transfer table.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

class Emitter {
 public:
  // The first failure goes to `status`, and makes the rest of `out` meaningless.
  Emitter(Kernel& out, const Instruction& served, absl::Status& status) : out_(out), served_(served), status_(status) {}

  // A new variable, as a scalar operand.
  Operand Temp(std::string_view stem, File file, Type type, int elements = 1);
  // A new flag with a bit for each of the first `channels` channels, typed as a whole.
  Operand FlagTemp(std::string_view stem, int channels);

  // An unpredicated instruction on the channels of the served one. Sources keep their regions.
  Instruction OnChannels(Opcode opcode, const Operand& dst, const Operand& src0, const Operand& src1 = Operand()) const;
  // Sets each channel's bit of `flag`.
  Instruction Compare(Condition condition, const Operand& flag, const Operand& a, const Operand& b) const;

  void Add(const Instruction& inst);
  // Adds a mov, or two that pass through a GRF if the table has no move between its banks.
  void Move(const Instruction& move);
  void MoveScalar(const Operand& to, const Operand& from) { Move(MakeNoMask(Opcode::kMov, 1, to, from)); }
  void Refuse(std::string_view cause);

 private:
  bool CanMove(File from, File to) const;

  Kernel& out_;
  const Instruction& served_;
  absl::Status& status_;
};

// The type that has a bit for each of that many channels.
constexpr Type FlagTypeFor(int channels) { return channels > 8 * SizeOf(Type::kUW) ? Type::kUD : Type::kUW; }

// Element i for channel i.
inline Operand Lanes(const Operand& operand) { return operand.AsSource(Region::Strided(1)); }

// The operand without its source modifiers, and `replacement` with them.
Operand Unmodified(Operand operand);
Operand WithModifiersOf(const Operand& original, Operand replacement);

// Builds the kernel that has, for each instruction, whatever `rewrite(inst, emitter)` adds.
template <typename Rewrite>
absl::StatusOr<Kernel> RewriteEach(const Kernel& kernel, Rewrite rewrite) {
  absl::Status status;
  Kernel rewritten = RewriteInstructions(kernel, 0, [&](BlockId, InstId id, Kernel& out) {
    Emitter emitter(out, kernel.instructions[id], status);
    rewrite(kernel.instructions[id], emitter);
  });
  if (!status.ok()) return status;
  return rewritten;
}

}  // namespace spillway::visa
