#include "spill/problem/duplicates.h"

#include <algorithm>

#include "spill/problem/classes.h"
#include "spill/problem/files.h"

namespace spillway::spill {
namespace {

using host::Operand;

bool HasRange(const Operand& operand) { return operand.lowest_register != host::kNone; }
bool IsBoundSource(const Operand& operand) { return HasRange(operand) && operand.effect == host::Effect::kRead; }

class Duplicator {
 public:
  Duplicator(const visa::Target& target, const host::Problem& problem) : target_(target), host_(problem) {}

  std::optional<Expansion> Run() {
    for (int index = 0; index < Count(host_.operands); ++index) {
      if (IsBoundSource(host_.operands[index]) && NeedsDuplicate(index)) chosen_.push_back(index);
    }
    if (chosen_.empty()) return std::nullopt;
    all_ = HasChannels(target_, host_) ? host::Channels::kAll : host::Channels::kDefault;
    Expansion out(target_, host_);
    auto next = chosen_.begin();
    for (int index = 0; index < Count(host_.instructions); ++index) {
      const host::Instruction& inst = host_.instructions[index];
      const std::span<const Operand> given = OperandsOf(host_, index);
      std::vector<Operand> operands(given.begin(), given.end());
      const auto end = std::lower_bound(next, chosen_.end(), inst.first_operand + Count(given));
      // What has come in a given register leaves it first, since another argument may want that.
      std::stable_partition(next, end, [this](int each) { return UsesOf(host_.operands[each].variable).is_bound; });
      for (; next != end; ++next) Duplicate(*next - inst.first_operand, operands, out);
      out.AddInstruction(inst, operands);
    }
    out.Finish();
    return out;
  }

 private:
  OperandRows ExtentOf(const Operand& operand) const { return RowsOf(target_, host_, operand); }

  static bool ShareRow(const OperandRows& a, const OperandRows& b) {
    return a.facts.file == b.facts.file && a.owner == b.owner && a.first < b.end && b.first < a.end;
  }

  bool CanMove(const Operand& source, const OperandRows& extent) const {
    const host::Variable& variable = host_.variables[source.variable];
    if (source.reach != host::Reach::kNamed || source.stays || target_.FactsOf(extent.facts.bank).copy_cost < 0 ||
        variable.spilling == host::Spilling::kNever || variable.spilling == host::Spilling::kOnlyAtCalls)
      return false;
    return variable.fixed_byte == host::kNone ||
           (variable.fixed_byte % std::max(extent.row_bytes, extent.facts.align_bytes) == 0 &&
            (host::ToSet(extent.settings->reserved) & RegisterSet::Range(extent.first, extent.end)).None());
  }

  // Whether one place for the variable puts both operands in their ranges.
  static bool Agree(const Operand& a, const OperandRows& of_a, const Operand& b, const OperandRows& of_b) {
    return !HasRange(b) || std::max(a.lowest_register - of_a.first, b.lowest_register - of_b.first) <=
                               std::min(a.highest_register - of_a.end, b.highest_register - of_b.end) + 1;
  }

  // A read of the very same rows, which can go along to the duplicate.
  bool IsCompanion(const Operand& source, const Operand& other) const {
    if (other.variable != source.variable || other.effect != host::Effect::kRead) return false;
    const OperandRows own = ExtentOf(source);
    const OperandRows theirs = ExtentOf(other);
    return theirs.first == own.first && theirs.end == own.end && other.reach == host::Reach::kNamed && !other.stays &&
           (!HasRange(other) || RangeOf(other) == RangeOf(source));
  }

  bool NeedsDuplicate(int index) {
    const Operand& source = host_.operands[index];
    const OperandRows extent = ExtentOf(source);
    const auto inst = std::ranges::upper_bound(host_.instructions, index, {}, &host::Instruction::first_operand) - 1;
    if (inst->kind == host::InstructionKind::kCopy || !CanMove(source, extent)) return false;
    bool is_overwritten = inst->kind == host::InstructionKind::kCall &&
                          (RangeOf(source) & ~host::ToSet(extent.settings->kept_by_calls)).Any();
    bool must_share = false;
    for (const Operand& other : OperandsOf(host_, static_cast<int>(inst - host_.instructions.begin()))) {
      const OperandRows theirs = ExtentOf(other);
      if (&other == &source || theirs.facts.file != extent.facts.file) continue;
      const bool writes = other.effect != host::Effect::kRead;
      is_overwritten |= writes && (RangeOf(other) & RangeOf(source)).Any();
      if (!ShareRow(extent, theirs)) continue;
      if (Agree(source, extent, other, theirs)) {
        must_share |= !IsCompanion(source, other);
      } else if (writes || &other < &source) {
        return true;
      }
    }
    return is_overwritten && !must_share && !IsOnlyUse(source, static_cast<int>(inst - host_.instructions.begin()));
  }

  struct Uses {
    int reads = 0;
    int copied_at = host::kNone;
    bool is_bound = false;  // it is fixed, or written in given registers
  };

  const Uses& UsesOf(int variable) {
    if (!uses_.empty()) return uses_[variable];
    for (const host::Variable& each : host_.variables) uses_.push_back({.is_bound = each.fixed_byte != host::kNone});
    for (int index = 0; index < Count(host_.instructions); ++index) {
      for (const Operand& operand : OperandsOf(host_, index)) {
        Uses& uses = uses_[operand.variable];
        const bool reads = operand.effect == host::Effect::kRead;
        uses.reads += reads ? 1 : 0;
        uses.is_bound |= !reads && HasRange(operand);
        if (!reads && host_.instructions[index].kind == host::InstructionKind::kCopy) uses.copied_at = index;
      }
    }
    return uses_[variable];
  }

  // Whether the host has made the duplicate itself, earlier in the block.
  bool IsOnlyUse(const Operand& source, int instruction) {
    const Uses& uses = UsesOf(source.variable);
    const auto block = std::ranges::upper_bound(host_.blocks, instruction, {}, &host::Block::first_instruction) - 1;
    return uses.reads == 1 && uses.copied_at >= block->first_instruction && uses.copied_at < instruction;
  }

  void Duplicate(int index, std::span<Operand> operands, Expansion& out) const {
    const Operand source = operands[index];
    // It has gone along with a companion.
    if (source.variable >= Count(host_.variables)) return;
    const OperandRows extent = ExtentOf(source);
    host::Variable& like = out.VariableAt(source.variable);
    // A move cannot shift bytes within a register.
    if (extent.facts.align_bytes < extent.row_bytes) like.alignment_bytes = extent.row_bytes;
    const int start = std::max(0, like.fixed_byte);
    const int duplicate = out.AddTemporary(
        {like.register_class, like.size_bytes, like.alignment_bytes, host::kNone, {}, {}, like.channels},
        source.variable);
    const int units = extent.settings->counts_bits ? 8 : 1;
    const int begin = extent.first * extent.row_bytes - start;
    const int size = std::min(extent.end * extent.row_bytes - start, extent.facts.size_bytes) - begin;
    Operand from = Operand::Read(source.variable, units * begin, units * size);
    Operand to = Operand::Write(duplicate, units * begin, units * size);
    from.channels = to.channels = all_;
    out.AddCopy(from, to);
    // A companion with no range stays if it has to share its place with a third operand.
    const bool has_third = std::ranges::any_of(operands, [&](const Operand& each) {
      return each.variable < Count(host_.variables) && !IsCompanion(source, each) && ShareRow(extent, ExtentOf(each));
    });
    for (Operand& other : operands) {
      if (IsCompanion(source, other) && (HasRange(other) || !has_third)) other.variable = duplicate;
    }
  }

  const visa::Target& target_;
  const host::Problem& host_;
  host::Channels all_ = host::Channels::kDefault;
  std::vector<int> chosen_;  // operands
  std::vector<Uses> uses_;   // by variable
};

}  // namespace

std::optional<Expansion> AddDuplicates(const visa::Target& target, const host::Problem& problem) {
  return Duplicator(target, problem).Run();
}

}  // namespace spillway::spill
