#include "spill/problem/shorthands.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "spill/problem/classes.h"
#include "spill/problem/files.h"

namespace spillway::spill {
namespace {

using host::Channels;
using host::Operand;

// The same bytes for the same channels, and no rule about their place.
Operand PlainOperand(const Operand& like, host::Effect effect) {
  return {.variable = like.variable,
          .effect = effect,
          .channels = like.channels,
          .period = like.period,
          .header = like.header,
          .pitch = like.pitch,
          .first_channel = like.first_channel};
}

class ShorthandSpeller {
 public:
  ShorthandSpeller(const visa::Target& target, const host::Problem& problem)
      : target_(target),
        host_(problem),
        all_(HasChannels(target, problem) ? Channels::kAll : Channels::kDefault),
        out_(target, problem) {}

  Expansion Run() && {
    auto tie = host_.ties.begin();
    auto clobber = host_.clobbers.begin();
    for (int index = 0; index < Count(host_.instructions); ++index) {
      host::Instruction inst = host_.instructions[index];
      const std::span<const Operand> given = OperandsOf(host_, index);
      operands_.assign(given.begin(), given.end());
      if (inst.kind == host::InstructionKind::kParallelCopy) {
        for (size_t i = 0; i < given.size(); i += 2) AddPair(given[i], given[i + 1]);
        operands_.clear();
        inst = {.issue = 0};
      }
      const auto first_tie = tie;
      while (tie != host_.ties.end() && tie->result < inst.first_operand + Count(operands_)) ++tie;
      SpellTies({first_tie, tie}, inst.first_operand);
      AddCopiesInOrder();
      for (; clobber != host_.clobbers.end() && clobber->instruction == index; ++clobber) SpellClobber(*clobber);
      out_.AddInstruction(inst, operands_);
    }
    out_.Finish();
    return std::move(out_);
  }

 private:
  struct Pair {
    Operand source;
    Operand result;
  };

  void AddPair(const Operand& source, const Operand& result) {
    if (source.variable != result.variable)
      pairs_.push_back({PlainOperand(source, host::Effect::kRead), PlainOperand(result, host::Effect::kWrite)});
  }

  // Copies the variable to a temporary, for all channels, and returns that.
  int Save(int variable) {
    const host::Variable& like = host_.variables[variable];
    const int saved = out_.AddTemporary(
        {like.register_class, like.size_bytes, like.alignment_bytes, host::kNone, {}, {}, like.channels}, variable);
    out_.AddCopy({.variable = variable, .channels = all_},
                 {.variable = saved, .effect = host::Effect::kWrite, .channels = all_});
    return saved;
  }

  // Another operand that wants the tied source in the registers of the result finds it there, unless a mask may have
  // kept some of it out.
  void ReadResultForSource(const host::Tie& tie) {
    const Operand& result = host_.operands[tie.result];
    const int source = host_.operands[tie.source].variable;
    if (all_ == Channels::kAll || result.overlap != host::Overlap::kAny) return;
    for (Operand& other : operands_) {
      if (other.variable == source && other.effect == host::Effect::kRead && other.overlap == host::Overlap::kAny &&
          other.reach == host::Reach::kNamed && !other.stays && other.lowest_register != host::kNone &&
          other.lowest_register == result.lowest_register && other.highest_register == result.highest_register)
        other.variable = result.variable;
    }
  }

  void SpellTies(std::span<const host::Tie> ties, int first) {
    const auto is_tied = [&](int index) { return std::ranges::count(ties, first + index, &host::Tie::source) != 0; };
    for (const host::Tie& tie : ties) {
      const Operand& result = host_.operands[tie.result];
      AddPair(host_.operands[tie.source], result);
      if (host_.operands[tie.source].variable == result.variable) continue;
      // Another source may want the old value of the result.
      int saved = host::kNone;
      for (int i = 0; i < Count(operands_); ++i) {
        if (operands_[i].variable != result.variable || operands_[i].effect != host::Effect::kRead || is_tied(i))
          continue;
        if (saved == host::kNone) saved = Save(result.variable);
        operands_[i].variable = saved;
      }
    }
    if (ties.size() == 1) ReadResultForSource(ties.front());
    for (const host::Tie& tie : ties)
      operands_[tie.source - first] = PlainOperand(host_.operands[tie.result], host::Effect::kRead);
  }

  // A copy goes once nothing is left that reads its result. What is left then is cycles, and each needs a temporary.
  void AddCopiesInOrder() {
    if (pairs_.empty()) return;
    absl::flat_hash_map<int, int> readers;
    absl::flat_hash_map<int, const Pair*> writers;  // that have not gone
    for (const Pair& pair : pairs_) {
      ++readers[pair.source.variable];
      writers[pair.result.variable] = &pair;
    }
    const auto add_chain = [&](int result, int variable, int saved) {
      while (readers[result] == 0 && writers.contains(result)) {
        Pair pair = *writers.extract(result).mapped();
        result = pair.source.variable;
        if (result == variable) pair.source.variable = saved;
        out_.AddCopy(pair.source, pair.result);
        --readers[result];
      }
    };
    for (const Pair& pair : pairs_) add_chain(pair.result.variable, host::kNone, host::kNone);
    for (const Pair& pair : pairs_) {
      const int variable = pair.result.variable;
      if (!writers.contains(variable)) continue;
      readers[variable] = 0;
      add_chain(variable, variable, Save(variable));
    }
    pairs_.clear();
  }

  // Those that its own range leaves it, and the ranges of the sources that have its place.
  RegisterSet ChoiceOf(const Operand& result, const RegisterSet& pool) const {
    std::optional<RegisterSet> choice;
    for (const Operand& each : operands_) {
      if (each.lowest_register == host::kNone || each.variable != result.variable || each.offset != result.offset)
        continue;
      const RegisterSet range = RangeOf(each);
      if (&each == &result) return range;
      choice = choice.value_or(range);
    }
    return choice.value_or(pool);
  }

  // Binds a result that has no room outside the `clobbered` rows to some of them, and returns those.
  RegisterSet BindResult(Operand& result, int file, const RegisterSet& clobbered) const {
    const OperandRows extent = RowsOf(target_, out_.problem(), result);
    if (extent.facts.file != file || result.effect == host::Effect::kRead || result.effect == host::Effect::kKill)
      return {};
    const int rows = extent.end - extent.first;
    const RegisterSet reserved = host::ToSet(extent.settings->reserved);
    const RegisterSet own = RegisterSet::Range(extent.first, extent.end);
    const bool stays = result.stays || result.reach != host::Reach::kNamed || (own & reserved).Any();
    if (extent.owner == host::kNone && stays) return own;
    const RegisterSet pool =
        RegisterSet::Range(0, RowCountOf(target_, host_, file)) & ~reserved & ~host::ToSet(extent.settings->avoided);
    const RegisterSet choice = ChoiceOf(result, pool);
    const RegisterSet aligned =
        RegisterSet::Every(std::max(1, extent.facts.align_bytes / extent.row_bytes), extent.first);
    RegisterSet starts = choice.RunStarts(rows) & aligned;
    if (starts.None() || (starts & (~clobbered).RunStarts(rows)).Any()) return {};
    for (const Operand& other : operands_) {
      if (other.variable != result.variable && other.lowest_register != host::kNone)
        starts.Prefer((~RangeOf(other)).RunStarts(rows));
    }
    result = result.In(starts.First(), rows);
    return RegisterSet::Range(starts.First(), starts.First() + rows);
  }

  void SpellClobber(const host::Clobber& clobber) {
    const host::FileSettings& settings = SettingsOf(host_, clobber.file);
    const int register_bytes = target_.description().files[clobber.file].register_bits / 8;
    const int row_bytes = RowBytesOf(target_, host_, clobber.file);
    RegisterSet rows = host::ToSet(clobber.registers) & ~host::ToSet(settings.reserved);
    const RegisterSet clobbered = rows;
    for (Operand& operand : operands_) rows &= ~BindResult(operand, clobber.file, clobbered);
    int& register_class = classes_.try_emplace(clobber.file, host::kNone).first->second;
    if (register_class == host::kNone) register_class = ClassToClobber(target_, host_, clobber.file).index();
    for (int first = rows.First(), count = 1; first >= 0; first = rows.First(first + count)) {
      for (count = 1; row_bytes == register_bytes && rows.Contains(first + count);) ++count;
      const int junk = out_.AddTemporary({register_class, count * row_bytes}, host::kNone);
      operands_.push_back(
          Operand{.variable = junk, .effect = host::Effect::kWrite, .channels = all_, .overlap = kOfClobber}.In(first,
                                                                                                                count));
    }
  }

  const visa::Target& target_;
  const host::Problem& host_;
  Channels all_;  // naming channels would give them to a problem that has none
  Expansion out_;
  absl::flat_hash_map<int, int> classes_;  // by file
  // Of the current instruction.
  std::vector<Operand> operands_;
  std::vector<Pair> pairs_;
};

}  // namespace

bool HasShorthands(const host::Problem& problem) {
  return !problem.ties.empty() || !problem.clobbers.empty() ||
         std::ranges::count(problem.instructions, host::InstructionKind::kParallelCopy, &host::Instruction::kind) != 0;
}

Expansion SpellOutShorthands(const visa::Target& target, const host::Problem& problem) {
  return ShorthandSpeller(target, problem).Run();
}

visa::ClassId ClassToClobber(const visa::Target& target, const host::Problem& problem, int file) {
  const auto serves = [&](int index) {
    const visa::ClassFacts& facts = target.FactsOf(visa::ClassId(index));
    return facts.bank.valid() && target.FactsOf(facts.bank).file == file && facts.alignment <= 1;
  };
  // A class that is in use brings in no other bank.
  for (const host::Variable& variable : problem.variables) {
    if (serves(variable.register_class)) return visa::ClassId(variable.register_class);
  }
  for (int index = 0; index < Count(target.description().classes); ++index) {
    if (serves(index)) return visa::ClassId(index);
  }
  return {};
}

}  // namespace spillway::spill
