#include "regalloc/check/step_writer.h"

namespace spillway::regalloc::check {
namespace {

bool WritesControlRegister(const Instruction& inst) {
  return inst.dst().is_direct(File::kSpecial) && inst.dst().id == static_cast<int>(Special::kCr0);
}

bool DependsOnRounding(const Instruction& inst) {
  if (inst.opcode == Opcode::kMov && inst.src(0).type == inst.dst().type) return false;
  return std::ranges::any_of(inst.operands, [](const Operand& operand) { return IsFloat(operand.type); });
}

}  // namespace

StepWriter::StepWriter(const Subject& subject, Script& script)
    : subject_(subject), script_(script), history_(subject.rows.value_count()) {
  for (const BlockId block : subject.graph.routines()[RoutineId(0)].blocks) {
    first_subroutine_ = subject.input.blocks[block].instructions.last;
    if (!first_call_.valid() && subject.graph[block].callee.valid()) first_call_ = first_subroutine_.previous();
  }
}

void StepWriter::MoveTo(BlockId block, InstId input_inst, InstId output_inst) {
  block_ = block;
  input_inst_ = input_inst;
  output_inst_ = output_inst;
  if (input_inst.valid() && WritesControlRegister(subject_.input.instructions[input_inst])) NoteChange(rounding_mode_);
}

void StepWriter::NoteChange(History& history) const {
  history.last_change = input_inst_;
  history.changes_repeatedly |= subject_.graph[block_].repeats;
}

void StepWriter::Append(Step step, const Slice& slice) {
  step.mask = slice.mask;
  step.lanes = slice.lanes;
  step.shift = static_cast<int16_t>(slice.shift);
  step.inst = output_inst_;
  script_.steps.Add(step);
  if (!step.changes_value()) return;
  History& history = history_[step.value];
  NoteChange(history);
  if (step.action == Action::kForget) return;
  history.rewritten |= history.written & step.mask;
  history.written |= step.mask;
}

void StepWriter::Add(Step pattern, const Extent& values, const Extent& places) {
  values.ForEachSlice(places, [&](const Slice& slice) {
    pattern.value = ValueId(slice.row);
    pattern.place = PlaceId(slice.other_row);
    Append(pattern, slice);
  });
}

void StepWriter::Add(Step pattern, const Extent& values) {
  values.ForEachRow([&](const Slice& slice) {
    pattern.value = ValueId(slice.row);
    Append(pattern, slice);
  });
}

void StepWriter::Add(Action action) { Append({.action = action}, {}); }

void StepWriter::Alias(Step pattern, const Extent& to, const Extent& from) {
  Add({.action = Action::kRead}, from);
  pattern.action = Action::kAlias;
  to.ForEachSlice(from, [&](const Slice& slice) {
    pattern.value = ValueId(slice.row);
    pattern.source = ValueId(slice.other_row);
    if (!pattern.source.valid()) pattern.action = Action::kWrite;
    Append(pattern, slice);
  });
}

void StepWriter::Clobber(const Extent& places, int first_unit) {
  const int width = (places.bits ? 8 : 1) * places.row_bytes;
  places.ForEachRow([&](Slice slice) {
    slice.mask &= ~LowBits(first_unit - (slice.row - places.first_row) * width);
    if (slice.mask != 0) Append({.action = Action::kClobber, .place = PlaceId(slice.row)}, slice);
  });
}

void StepWriter::Arrive(Step pattern, const Extent& values, const Extent& places) {
  values.ForEachSlice(places, [&](const Slice& slice) {
    pattern.shift = static_cast<int16_t>(slice.shift);
    pattern.value = ValueId(slice.row);
    pattern.place = PlaceId(slice.other_row);
    pattern.mask = slice.mask;
    script_.arrivals.push_back(pattern);
    history_[ValueId(slice.row)].written |= slice.mask;
  });
}

void StepWriter::Repeat(InstId definition, const Instruction& inst) {
  const RowTable& rows = subject_.rows;
  const Instruction& original = subject_.input.instructions[definition];
  const StepId first = script_.steps.next_id();
  for (const Port port : kPorts) {
    if (Reads(original, port)) Add({.action = Action::kRead}, rows.OfInput(original, port), rows.OfOutput(inst, port));
  }
  for (const Port port : {Port::kDst, Port::kFlag}) {
    if (!Writes(original, port)) continue;
    Clobber(rows.OfOutput(inst, port));
    Add({.action = Action::kRecompute, .masked = !original.no_mask}, rows.OfInput(original, port),
        rows.OfOutput(inst, port));
  }
  const IdRange<StepId> steps{first, script_.steps.next_id()};
  bool nearby = subject_.input.blocks[block_].instructions.contains(definition);
  if (DependsOnRounding(original)) nearby &= rounding_mode_.last_change < definition;
  for (const StepId id : steps) {
    const Step& step = script_.steps[id];
    if (step.action == Action::kRead) nearby &= history_[step.value].last_change < definition;
    if (step.action == Action::kRecompute) nearby &= history_[step.value].last_change == definition;
  }
  repetitions_.push_back({definition, steps, nearby, !subject_.graph[block_].repeats});
}

// Whether the sources keep their contents for good once the definition has run.
bool StepWriter::HasStableSources(const Repetition& repetition) const {
  // A subroutine is laid out last, but may run from the first call on.
  const InstId first_run = repetition.definition < first_subroutine_ ? repetition.definition : first_call_;
  const auto is_stable = [&](const History& history) {
    return !history.changes_repeatedly && history.last_change < first_run;
  };
  for (const StepId id : repetition.steps) {
    const Step& step = script_.steps[id];
    if (step.action == Action::kRead && !is_stable(history_[step.value])) return false;
  }
  return !DependsOnRounding(subject_.input.instructions[repetition.definition]) || is_stable(rounding_mode_);
}

void StepWriter::JudgeRepeats() {
  for (const Repetition& repetition : repetitions_) {
    const bool stable = HasStableSources(repetition);
    for (const StepId id : repetition.steps) {
      Step& step = script_.steps[id];
      // A repeat for every channel reads the sources of the channels that are off as well.
      const bool every_channel =
          stable && subject_.output.instructions[step.inst].no_mask && !(repetition.nearby && repetition.once);
      step.for_all = step.action == Action::kRead && every_channel;
      if (step.action != Action::kRecompute) continue;
      const uint64_t only_definition = stable ? step.mask & ~history_[step.value].rewritten : 0;
      if (every_channel && only_definition == step.mask) {
        step.masked = false;
      } else if (!repetition.nearby) {
        step.mask = only_definition;
        step.masked &= !every_channel;
        if (step.masked && step.lanes == kNoLanes) step.mask = 0;
      }
    }
  }
}

}  // namespace spillway::regalloc::check
