// Appends the steps for whole operands to a script, and notes who writes each value, which remats depend on.
#pragma once

#include <vector>

#include "regalloc/check/script.h"

namespace spillway::regalloc::check {

class StepWriter {
 public:
  StepWriter(const Subject& subject, Script& script);

  // The instructions that the next steps stand for. Either may be invalid.
  void MoveTo(BlockId block, InstId input_inst, InstId output_inst);

  // One step like `pattern` for each slice of `values`.
  void Add(Step pattern, const Extent& values, const Extent& places);
  void Add(Step pattern, const Extent& values);
  void Add(Action action);
  void Alias(Step pattern, const Extent& to, const Extent& from);
  // Leaves out the units of the file before `first_unit`.
  void Clobber(const Extent& places, int first_unit = 0);
  // `values` are in `places` at entry.
  void Arrive(Step pattern, const Extent& values, const Extent& places);

  // The steps of an output instruction that repeats `definition`.
  void Repeat(InstId definition, const Instruction& inst);
  // Call last. Keeps the result of a repeat only where it must be what the definition gave.
  void JudgeRepeats();

 private:
  struct History {
    uint64_t written = 0;
    uint64_t rewritten = 0;  // by more than one instruction
    InstId last_change;      // so far, in the layout
    bool changes_repeatedly = false;
  };
  struct Repetition {
    InstId definition;
    IdRange<StepId> steps;
    bool nearby = false;  // the definition is earlier in the block, and none of its operands has changed since
    bool once = false;    // the block does not repeat
  };

  void Append(Step step, const Slice& slice);
  void NoteChange(History& history) const;
  bool HasStableSources(const Repetition& repetition) const;

  const Subject& subject_;
  Script& script_;
  IdVector<ValueId, History> history_;
  History rounding_mode_;
  std::vector<Repetition> repetitions_;
  InstId first_call_;
  InstId first_subroutine_;
  BlockId block_;
  InstId input_inst_;
  InstId output_inst_;
};

}  // namespace spillway::regalloc::check
