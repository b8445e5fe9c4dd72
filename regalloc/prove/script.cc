#include "regalloc/prove/script.h"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "regalloc/prove/rules.h"

namespace spillway::regalloc::prove {
namespace {

class ScriptWriter {
 public:
  ScriptWriter(const Layout& layout, const Paths& paths, const host::Answer& answer)
      : layout_(layout),
        problem_(layout.problem()),
        paths_(paths),
        answer_(answer),
        dropped_(problem_.instructions.size()),
        unplaced_(problem_.instructions.size()) {
    for (const host::Edit& edit : answer.edits) {
      if (edit.kind == host::EditKind::kDropDefinition) dropped_[edit.instruction] = true;
      if (DropsUnplacedCopy(edit, problem_, answer)) dropped_[edit.instruction] = unplaced_[edit.instruction] = true;
    }
    script_.written_for_all.resize(layout.row_count());
  }

  Script Write() {
    int next = 0;
    for (block_ = 0; block_ < Count(problem_.blocks); ++block_) {
      script_.block_starts.push_back(script_.steps.next_id());
      if (block_ == 0) AddArrivals();
      const auto [first, end] = layout_.InstructionsOf(block_);
      for (int index = first; index <= end; ++index) {
        for (;
             next < Count(answer_.edits) && answer_.edits[next].block == block_ && answer_.edits[next].before == index;
             ++next)
          AddEdit(next);
        if (index < end) AddInstruction(index);
      }
    }
    script_.block_starts.push_back(script_.steps.next_id());
    return std::move(script_);
  }

 private:
  Step& Add(Action action, const Slice& slice) {
    script_.steps.Add({.action = action, .block = block_, .instruction = instruction_, .edit = edit_, .slice = slice});
    return script_.steps.back();
  }

  void Clobber(Address address, int bytes) {
    for (int done = 0; done < bytes; done += 64)
      Add(Action::kClobber, {.mask = LowBits(bytes - done), .address = address + Address{8} * done});
  }

  void ClobberRegisters(int file, int first, int count) {
    const FileShape& shape = layout_.file(file);
    Clobber(Layout::StartOf(file) + Address{first} * shape.register_bits(), count * shape.register_bytes);
  }

  void AddWrite(const host::Operand& operand, Address base, bool idle) {
    for (const Slice& slice : layout_.SlicesOf(operand, base)) {
      Step& step = Add(Action::kWrite, slice);
      step.masked = !layout_.IgnoresMask(operand);
      step.conditional = operand.effect == host::Effect::kMayWrite;
      step.idle = idle;
      step.implied = operand.reach == host::Reach::kImplied;
      if (!step.masked) script_.written_for_all[slice.row.index()] = true;
    }
  }

  void AddRead(const host::Operand& operand, const host::Place& place, int blamed, bool follows_thread) {
    follows_thread |= layout_.variable(operand.variable).follows_thread;
    for (const Slice& slice : layout_.SlicesOf(operand, layout_.BaseOf(operand, place))) {
      script_.reads.push_back(
          {slice, script_.steps.next_id(), block_, blamed, operand.variable, follows_thread, edit_ != host::kNone});
    }
  }

  void AddArrivals() {
    for (int variable = 0; variable < Count(problem_.variables); ++variable) {
      const host::Input input = problem_.variables[variable].input;
      if (input == host::Input::kNo) continue;
      host::Operand whole = host::Operand::Write(variable);
      whole.channels = input == host::Input::kForAll ? host::Channels::kAll : host::Channels::kActive;
      AddWrite(whole,
               layout_.IsFixed(variable) ? layout_.FixedAddressOf(variable)
                                         : layout_.AddressOf(answer_.homes[variable].place),
               false);
    }
  }

  // Notes what a copy makes equal, unless its sides overlap so that the order of its rows would matter.
  void NoteCopy(int source_index, int result_index) {
    const host::Operand& source = problem_.operands[source_index];
    const host::Operand& result = problem_.operands[result_index];
    const bool has_one_owner =
        layout_.variable(source.variable).first_row == layout_.variable(result.variable).first_row;
    if (has_one_owner && !unplaced_[instruction_]) return;
    const int unit_bits = layout_.FileOf(source.variable).unit_bits;
    const auto first_bit = [&](int index) {
      return layout_.BaseOf(problem_.operands[index], answer_.places[index]) +
             problem_.operands[index].offset * unit_bits;
    };
    const Address shift = dropped_[instruction_] ? 0 : first_bit(source_index) - first_bit(result_index);
    for (const StepId id : IdRange<StepId>{first_write_, script_.steps.next_id()}) {
      script_.steps[id].copied = result_index;
      script_.steps[id].unplaced = unplaced_[instruction_];
      if (std::abs(shift) >= layout_.UnitsOf(source) * unit_bits) script_.steps[id].source_shift = shift;
    }
  }

  void AddInstruction(int index) {
    instruction_ = index;
    edit_ = host::kNone;
    const auto [first, end] = layout_.OperandsOf(index);
    for (int i = first; i < end; ++i) {
      if (problem_.operands[i].effect == host::Effect::kRead && !dropped_[index])
        AddRead(problem_.operands[i], answer_.places[i], index, false);
    }
    for (int i = first; i < end; ++i) {
      if (problem_.operands[i].effect != host::Effect::kKill) continue;
      for (const Slice& slice : layout_.SlicesOf(host::Operand::Write(problem_.operands[i].variable), kNoAddress))
        Add(Action::kKill, slice);
    }
    const host::InstructionKind kind = problem_.instructions[index].kind;
    if (kind == host::InstructionKind::kCall) AddCall(index);
    first_write_ = script_.steps.next_id();
    const bool idle = !dropped_[index] && IsIdleCopy(layout_, answer_, index);
    for (int i = first; i < end; ++i) {
      const host::Operand& operand = problem_.operands[i];
      if (!IsWrite(operand)) continue;
      AddWrite(operand, dropped_[index] ? kNoAddress : layout_.BaseOf(operand, answer_.places[i]), idle);
      if (kind == host::InstructionKind::kCopy) NoteCopy(first, i);
    }
    end_of_writes_ = script_.steps.next_id();
    if (kind == host::InstructionKind::kSubroutineCall) AddSubroutineCall();
  }

  void AddCall(int index) {
    std::vector<host::RegisterMask> results(layout_.memory());
    const auto [first, end] = layout_.OperandsOf(index);
    for (int i = first; i < end; ++i) {
      host::Operand operand = problem_.operands[i];
      if (!IsWrite(operand)) continue;
      operand.pattern = 0;
      const int file = answer_.places[i].file;
      for (const Slice& slice : layout_.SlicesOf(operand, layout_.BaseOf(operand, answer_.places[i]))) {
        const Address reg = (slice.address - Layout::StartOf(file)) / layout_.file(file).register_bits();
        results[file].words[reg / 64] |= uint64_t{1} << reg % 64;
      }
    }
    ClobberUsed([&](int file, int reg) {
      return !layout_.file(file).settings.kept_by_calls.Has(reg) && !results[file].Has(reg);
    });
  }

  void AddSubroutineCall() {
    const StepId start = script_.steps.next_id();
    ClobberUsed([&](int file, int reg) { return layout_.file(file).settings.overwritten_by_subroutines.Has(reg); });
    for (const StepId id : IdRange<StepId>{start, script_.steps.next_id()}) script_.steps[id].spares_named = true;
    Add(Action::kCall, {});
  }

  // Only a register that is listed as used can hold anything that is tracked.
  template <typename Predicate>
  void ClobberUsed(Predicate is_lost) {
    for (int file = 0; file < layout_.memory(); ++file) {
      for (int reg = 0; reg < layout_.file(file).registers; ++reg) {
        if (answer_.files[file].used.Has(reg) && is_lost(file, reg)) ClobberRegisters(file, reg, 1);
      }
    }
  }

  void AddEdit(int index) {
    const host::Edit& edit = answer_.edits[index];
    edit_ = index;
    if (edit.kind == host::EditKind::kRepeat) {
      AddRepeat(edit);
    } else if (edit.masked) {
      AddMaskedSpill(edit);
    } else if (!IsDrop(edit)) {
      AddTransfer(edit);
    }
  }

  // Calls `visit(slice, from)` for each row that the edit names, with the slice at its destination.
  template <typename Visit>
  void ForEachNamed(const host::Edit& edit, Visit visit) const {
    const Address to = layout_.AddressOf(edit.to);
    for (const host::Part& part : std::span(answer_.parts).subspan(edit.first_part, edit.part_count)) {
      const int units = 8 / layout_.FileOf(part.variable).unit_bits;
      const host::Operand bytes = host::Operand::Read(part.variable, part.offset * units, part.size * units);
      for (const Slice& slice : layout_.SlicesOf(bytes, to + Address{8} * (part.at - part.offset)))
        visit(slice, slice.address - to + layout_.AddressOf(edit.from));
    }
  }

  void AddTransfer(const host::Edit& edit) {
    const StepId start = script_.steps.next_id();
    Clobber(layout_.AddressOf(edit.to), edit.size_bytes);
    for (const StepId id : IdRange<StepId>{start, script_.steps.next_id()}) {
      Step& step = script_.steps[id];
      step.start = start;
      step.other = step.slice.address - layout_.AddressOf(edit.to) + layout_.AddressOf(edit.from);
    }
    ForEachNamed(edit, [&](const Slice& slice, Address from) {
      Step& step = Add(Action::kCarry, slice);
      step.start = start;
      step.other = from;
    });
  }

  // It makes the write before it a write to memory as well.
  void AddMaskedSpill(const host::Edit& edit) {
    const FileShape& shape = layout_.file(edit.from.file);
    for (int byte = 0; byte < edit.size_bytes; byte += shape.register_bytes) {
      const Address from = layout_.AddressOf(edit.from) + 8 * byte;
      const Address to = layout_.AddressOf(edit.to) + 8 * byte;
      bool joined = false;
      for (const StepId id : IdRange<StepId>{first_write_, end_of_writes_}) {
        Step& write = script_.steps[id];
        if (write.slice.address != from || write.other != kNoAddress) continue;
        uint64_t named = 0;
        ForEachNamed(edit, [&](const Slice& slice, Address source) {
          if (slice.row == write.slice.row && source == from) named |= slice.mask;
        });
        write.other_is_named = named == write.slice.mask;
        write.other = to;
        joined = true;
      }
      if (!joined) Clobber(to, shape.register_bytes);
    }
    if (shape.settings.masked_spills_need_addresses)
      ClobberRegisters(edit.from.file, edit.address_register, edit.size_bytes / shape.register_bytes + 1);
  }

  void AddRepeat(const host::Edit& edit) {
    instruction_ = edit.instruction;
    const auto [first, end] = layout_.OperandsOf(edit.instruction);
    const std::span<const host::Place> places = std::span(answer_.repeat_places).subspan(edit.first_place);
    const int blamed = std::min(edit.before, Count(problem_.instructions) - 1);
    for (int i = first; i < end; ++i) {
      if (problem_.operands[i].effect == host::Effect::kRead)
        AddRead(problem_.operands[i], places[i - first], blamed, paths_.MayRunEmpty(block_));
    }
    const StepId start = script_.steps.next_id();
    for (const Action action : {Action::kClobber, Action::kRepeat}) {
      for (int i = first; i < end; ++i) {
        const host::Operand& operand = problem_.operands[i];
        if (!IsWrite(operand)) continue;
        for (const Slice& slice : layout_.SlicesOf(operand, layout_.BaseOf(operand, places[i - first])))
          Add(action, slice).start = start;
      }
    }
  }

  const Layout& layout_;
  const host::Problem& problem_;
  const Paths& paths_;
  const host::Answer& answer_;
  std::vector<bool> dropped_;   // by instruction: it does not run
  std::vector<bool> unplaced_;  // and it is a copy whose result is wherever its source is
  Script script_;
  int block_ = 0;
  int instruction_ = host::kNone;
  int edit_ = host::kNone;
  StepId first_write_;  // of the latest instruction
  StepId end_of_writes_;
};

}  // namespace

Script WriteScript(const Layout& layout, const Paths& paths, const host::Answer& answer) {
  return ScriptWriter(layout, paths, answer).Write();
}

}  // namespace spillway::regalloc::prove
