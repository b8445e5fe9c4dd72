// Says which instruction of the input each instruction of the output is, or repeats.
//
// The pairing is a guess that the proof then relies on, so a bad guess can only make the proof fail.
#pragma once

#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "regalloc/check/finding.h"

namespace spillway::regalloc::check {

// At most one is valid. Neither is for other inserted code, and for markers that emit no code.
struct Partner {
  InstId same;
  InstId repeated;
};

class Pairing {
 public:
  Pairing(const Kernel& input, const Kernel& output);

  // Follows the origins if they are indices into the input, as Spillway's are. Otherwise goes by shape and `$N`.
  Finding Build();

  const Partner& operator[](InstId output_inst) const { return partners_[output_inst]; }
  bool guessed() const { return guessed_; }
  // The register in the output's declare of a variable of the input, or Variable::kUnplaced.
  int DeclaredPlaceOf(VarId variable) const;

 private:
  bool OriginsAreIndices() const;
  Finding FollowOrigins();
  void Guess(BlockId block, const absl::flat_hash_map<int, IdRange<InstId>>& by_source_id);
  bool Resembles(const Instruction& original, const Instruction& inst) const;
  bool SameOperands(const Instruction& original, const Instruction& inst) const;
  bool Is(const Instruction& original, const Instruction& inst) const;
  bool Repeats(const Instruction& original, const Instruction& inst) const;

  const Kernel& input_;
  const Kernel& output_;
  IdVector<InstId, Partner> partners_;
  absl::flat_hash_map<std::string_view, int> declared_places_;
  bool guessed_ = false;
};

// Arithmetic that reads and writes nothing but direct operands in allocated files.
bool IsPure(const Instruction& inst);
// A note for the allocator, which emits no code.
bool IsMarker(const Instruction& inst);
// A copy that takes each element from the same position in the source as it has in the destination.
bool IsParallelCopy(const Instruction& inst);

}  // namespace spillway::regalloc::check
