#include <algorithm>
#include <span>
#include <vector>

#include "regalloc/prove/rules.h"
#include "spill/problem/culprit.h"
#include "visa/support/status.h"

namespace spillway::regalloc::prove {
namespace {

// In registers, for a file whose settings list no sizes.
constexpr int kLargestSpill = 128;

class EditRules {
 public:
  EditRules(const Layout& layout, const host::Answer& answer)
      : layout_(layout),
        problem_(layout.problem()),
        answer_(answer),
        dropped_(problem_.instructions.size()),
        spill_ends_(layout.memory()) {}

  absl::Status Run() {
    for (int index = 0; index < Count(answer_.edits); ++index) {
      const host::Edit& edit = answer_.edits[index];
      absl::Status status = IsDrop(edit)                           ? CheckDrop(edit)
                            : edit.kind == host::EditKind::kRepeat ? CheckRepeatable(edit.instruction)
                                                                   : CheckTransfer(edit);
      if (edit.is_copy) status.Update(WrongResult("is for a copy that its instruction does not have"));
      if (status.ok() && edit.masked) status = CheckMasked(index);
      if (!status.ok()) return BlameEdit(layout_, answer_, index, status);
    }
    for (int file = 0; file < layout_.memory(); ++file) {
      if (absl::Status status = CheckFile(file); !status.ok()) return spill::Blamed({.file = file}, status);
    }
    return absl::OkStatus();
  }

 private:
  std::span<const host::Part> PartsOf(const host::Edit& edit) const {
    return std::span(answer_.parts).subspan(edit.first_part, edit.part_count);
  }

  absl::Status CheckRepeatable(int instruction) const {
    if (!problem_.instructions[instruction].repeatable)
      return WrongResult("needs instruction ", instruction, " to be repeatable");
    const auto [first, end] = layout_.OperandsOf(instruction);
    for (const host::Operand& operand : std::span(problem_.operands).subspan(first, end - first)) {
      if (!layout_.IsFixed(operand.variable)) continue;
      const FileShape& shape = layout_.FileOf(operand.variable);
      const int begin = layout_.variable(operand.variable).first_unit + operand.offset;
      for (int reg = begin / shape.row_units(); reg * shape.row_units() < begin + layout_.UnitsOf(operand); ++reg) {
        if (shape.settings.reserved.Has(reg)) return WrongResult("repeats what names a reserved register");
      }
    }
    return absl::OkStatus();
  }

  absl::Status CheckDrop(const host::Edit& edit) {
    if (dropped_[edit.instruction]) return WrongResult("drops an instruction twice");
    dropped_[edit.instruction] = true;
    if (edit.kind == host::EditKind::kDropDefinition) return CheckRepeatable(edit.instruction);
    if (!DropsUnplacedCopy(edit, problem_, answer_) && !IsIdleCopy(layout_, answer_, edit.instruction))
      return WrongResult("drops what is no copy within one place");
    return absl::OkStatus();
  }

  absl::Status CheckSide(const host::Edit& edit, const host::Place& place) const {
    if (place.kind == host::PlaceKind::kNowhere) return WrongResult("has a side that is nowhere");
    const int64_t end = int64_t{place.byte} + edit.size_bytes;
    if (place.kind == host::PlaceKind::kMemory)
      return end <= answer_.spill_bytes ? absl::OkStatus() : WrongResult("runs off the end of the spill area");
    const FileShape& shape = layout_.file(place.file);
    const host::FileAnswer& file = answer_.files[place.file];
    const bool may_use_avoided = std::ranges::any_of(PartsOf(edit), [&](const host::Part& part) {
      return layout_.variable(part.variable).may_use_avoided && layout_.variable(part.variable).file == place.file;
    });
    for (int reg = place.number; int64_t{reg - place.number} * shape.register_bytes < end; ++reg) {
      if (reg >= shape.registers) return WrongResult("runs off the end of a file");
      if (shape.settings.reserved.Has(reg) || reg == file.spare_register ||
          (shape.settings.avoided.Has(reg) && !may_use_avoided))
        return WrongResult("uses register ", reg, ", which is withheld");
      if (!file.used.Has(reg)) return WrongResult("uses register ", reg, ", which is not listed as used");
    }
    return absl::OkStatus();
  }

  // `near` is the side that is closer to the variable's own bank.
  absl::Status CheckPart(const host::Edit& edit, const host::Part& part, int near, int far) const {
    if (part.at < 0 || part.at > edit.size_bytes - part.size) return WrongResult("names bytes that it does not move");
    if (layout_.variable(part.variable).pinned)
      return WrongResult("moves variable ", part.variable, ", which has to keep its place");
    const std::vector<Stop>& route = layout_.RouteOf(part.variable);
    for (int stop = 0; stop < Count(route); ++stop) {
      if (route[stop].file != near) continue;
      if (edit.kind == host::EditKind::kMove ? near == far && route[stop].has_moves
                                             : stop + 1 < Count(route) && route[stop + 1].file == far)
        return absl::OkStatus();
    }
    return WrongResult("takes variable ", part.variable, " off the route of its bank");
  }

  absl::Status CheckTransfer(const host::Edit& edit) {
    if (edit.size_bytes <= 0 || edit.part_count == 0) return WrongResult("moves nothing");
    SPILLWAY_RETURN_IF_ERROR(CheckSide(edit, edit.from));
    SPILLWAY_RETURN_IF_ERROR(CheckSide(edit, edit.to));
    const host::Place& near = edit.kind == host::EditKind::kFill ? edit.to : edit.from;
    const host::Place& far = edit.kind == host::EditKind::kFill ? edit.from : edit.to;
    if (near.kind != host::PlaceKind::kRegister) return WrongResult("has memory on the wrong side");
    for (const host::Part& part : PartsOf(edit))
      SPILLWAY_RETURN_IF_ERROR(CheckPart(edit, part, near.file, Layout::FileAt(layout_.AddressOf(far))));
    const FileShape& shape = layout_.file(near.file);
    const bool is_move = edit.kind == host::EditKind::kMove;
    const bool to_memory = far.kind == host::PlaceKind::kMemory;
    if (near.byte != 0 || edit.size_bytes % shape.register_bytes != 0 ||
        ((is_move || to_memory) && far.byte % shape.register_bytes != 0))
      return WrongResult("does not move whole registers");
    const int registers = edit.size_bytes / shape.register_bytes;
    const std::vector<int>& sizes = shape.settings.spill_sizes;
    if (!is_move && (sizes.empty() ? registers > kLargestSpill : std::ranges::count(sizes, registers) == 0))
      return WrongResult("has ", registers, " registers, which is no legal size");
    if (to_memory) spill_ends_[near.file] = std::max(spill_ends_[near.file], far.byte + edit.size_bytes);
    return absl::OkStatus();
  }

  bool Meet(const host::Place& a, int a_bytes, const host::Place& b, int b_bytes) const {
    return layout_.AddressOf(a) < layout_.AddressOf(b) + Address{8} * b_bytes &&
           layout_.AddressOf(b) < layout_.AddressOf(a) + Address{8} * a_bytes;
  }

  // The proof takes a masked spill as a part of the write before it, so nothing may come between the two.
  absl::Status CheckMasked(int index) {
    const host::Edit& spill = answer_.edits[index];
    if (spill.kind != host::EditKind::kSpill || spill.to.kind != host::PlaceKind::kMemory ||
        WriteSpilledBy(layout_, answer_, spill) == host::kNone)
      return WrongResult("is masked, but is no spill of a write that allows that");
    if (layout_.problem().instructions[spill.before - 1].kind == host::InstructionKind::kSubroutineCall)
      return WrongResult("is masked, but a subroutine runs between it and its write");
    for (int i = index - 1; i >= 0 && answer_.edits[i].block == spill.block && answer_.edits[i].before == spill.before;
         --i) {
      const host::Edit& other = answer_.edits[i];
      if (IsDrop(other)) continue;
      if (other.kind == host::EditKind::kRepeat || Meet(other.to, other.size_bytes, spill.from, spill.size_bytes) ||
          Meet(other.to, other.size_bytes, spill.to, spill.size_bytes) ||
          Meet(other.from, other.size_bytes, spill.to, spill.size_bytes))
        return WrongResult("is masked, but edit ", i, " parts it from its write");
    }
    masked_files_.push_back(spill.from.file);
    return layout_.file(spill.from.file).settings.masked_spills_need_addresses ? CheckAddresses(spill)
                                                                               : absl::OkStatus();
  }

  absl::Status CheckAddresses(const host::Edit& spill) const {
    const FileShape& shape = layout_.file(spill.from.file);
    const host::FileAnswer& file = answer_.files[spill.from.file];
    const int stored = spill.size_bytes / shape.register_bytes;
    if (spill.address_register < 0 || spill.address_register >= shape.registers - stored)
      return WrongResult("has no registers for its addresses");
    for (int reg = spill.address_register; reg <= spill.address_register + stored; ++reg) {
      if (shape.settings.reserved.Has(reg) || shape.settings.avoided.Has(reg) || reg == file.spare_register ||
          (shape.settings.must_save.Has(reg) && !file.used.Has(reg)) ||
          (reg >= spill.from.number && reg < spill.from.number + stored))
        return WrongResult("has its addresses in register ", reg, ", which is not free");
    }
    return absl::OkStatus();
  }

  absl::Status CheckFile(int index) const {
    const FileShape& shape = layout_.file(index);
    const host::FileAnswer& file = answer_.files[index];
    const int limit = shape.settings.spare_register_above_bytes;
    if (file.spare_register == host::kNone) {
      if (limit != host::kNone && spill_ends_[index] > limit) return WrongResult("the spills need a spare register");
    } else if (file.spare_register < 0 || file.spare_register >= shape.registers ||
               shape.settings.reserved.Has(file.spare_register)) {
      return WrongResult("the spare register is not a free one");
    }
    for (int reg = 0; reg < shape.registers; ++reg) {
      if (file.reserved.Has(reg) != (shape.settings.reserved.Has(reg) || reg == file.spare_register))
        return WrongResult("the list of reserved registers is wrong about register ", reg);
    }
    if (std::ranges::count(masked_files_, index) != 0 && spill_ends_[index] > shape.settings.masked_spill_bytes)
      return WrongResult("the spills take too many bytes for one to be masked");
    return absl::OkStatus();
  }

  const Layout& layout_;
  const host::Problem& problem_;
  const host::Answer& answer_;
  std::vector<bool> dropped_;    // by instruction
  std::vector<int> spill_ends_;  // by file: the end of the memory that its registers go to
  std::vector<int> masked_files_;
};

}  // namespace

bool IsIdleCopy(const Layout& layout, const host::Answer& answer, int instruction) {
  const host::Problem& problem = layout.problem();
  if (problem.instructions[instruction].kind != host::InstructionKind::kCopy) return false;
  const auto [source, end] = layout.OperandsOf(instruction);
  const auto first_bit = [&](int index) {
    const host::Operand& operand = problem.operands[index];
    return layout.BaseOf(operand, answer.places[index]) + operand.offset * layout.FileOf(operand.variable).unit_bits;
  };
  for (int index = source + 1; index < end; ++index) {
    if (IsWrite(problem.operands[index])) return first_bit(index) == first_bit(source);
  }
  return false;
}

int WriteSpilledBy(const Layout& layout, const host::Answer& answer, const host::Edit& spill) {
  if (spill.before == layout.InstructionsOf(spill.block).first) return host::kNone;
  const Address from = layout.AddressOf(spill.from);
  const auto [first, end] = layout.OperandsOf(spill.before - 1);
  for (int index = first; index < end; ++index) {
    const host::Operand& operand = layout.problem().operands[index];
    if (operand.effect != host::Effect::kWrite || !operand.may_spill_masked) continue;
    const FileShape& file = layout.FileOf(operand.variable);
    const auto is_spilled = [&](const Slice& slice) {
      return slice.mask == LowBits(file.row_units()) && slice.address >= from &&
             slice.address < from + Address{8} * spill.size_bytes;
    };
    const std::vector<Slice> slices = layout.SlicesOf(operand, layout.BaseOf(operand, answer.places[index]));
    if (std::ranges::count_if(slices, is_spilled) * file.register_bytes == spill.size_bytes) return index;
  }
  return host::kNone;
}

absl::Status CheckEdits(const Layout& layout, const host::Answer& answer) { return EditRules(layout, answer).Run(); }

}  // namespace spillway::regalloc::prove
