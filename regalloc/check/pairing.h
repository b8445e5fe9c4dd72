// Says which instruction of the input each instruction of the output is, or repeats.
//
// The proof does not trust the pairing, so a bad guess can only make it fail. A verdict of `wrong` rests on the
// pairing only where that is certain.
#pragma once

#include <algorithm>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "regalloc/check/likeness.h"

namespace spillway::regalloc::check {

// At most one id is valid. Neither is for other inserted code, and for markers that emit no code.
struct Partner {
  InstId same;
  InstId repeated;
  bool certain = true;  // no other reading of the output is as likely

  InstId original() const { return std::max(same, repeated); }
};

class Pairing {
 public:
  Pairing(const Kernel& input, const Kernel& output);

  // Follows the origins if they are indices into the input, as Spillway's are. Otherwise goes by shape and `$N`.
  // Unless the finding is kWrong, the partners are as good as they can be made.
  Finding Build();

  const Partner& operator[](InstId output_inst) const { return partners_[output_inst]; }
  bool guessed() const { return guessed_; }
  bool same_blocks() const { return likeness_.same_blocks(); }
  // The register in the output's declare of a variable of the input, or Variable::kUnplaced.
  int DeclaredPlaceOf(VarId variable) const;

 private:
  bool OriginsAreIndices() const;
  Finding FollowOrigins();

  Finding Guess();
  bool IsEssential(const Instruction& inst) const;
  Finding CompareEssentials() const;
  void GuessIn(IdRange<InstId> originals, IdRange<InstId> code);
  void RateGuesses(IdRange<InstId> originals, IdRange<InstId> code);
  Finding FindChanged() const;
  Finding FindCodeAfterBranch() const;
  // Nothing if the output does not say where the original's destination is.
  std::optional<bool> WritesDeclaredPlace(const Instruction& original, const Instruction& inst) const;

  const Kernel& input_;
  const Kernel& output_;
  Likeness likeness_;
  IdVector<InstId, Partner> partners_;
  absl::flat_hash_map<std::string_view, int> declared_places_;
  bool guessed_ = false;
  // Of the input, and only for guessing.
  absl::flat_hash_map<int, IdRange<InstId>> by_source_id_;
  absl::flat_hash_set<uint64_t> shapes_;
};

}  // namespace spillway::regalloc::check
