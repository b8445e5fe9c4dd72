#include "spill/problem/side_lists.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "spill/problem/classes.h"
#include "spill/problem/culprit.h"
#include "spill/problem/files.h"
#include "spill/problem/shorthands.h"
#include "visa/support/status.h"

namespace spillway::spill {
namespace {

using host::Effect;
using host::InstructionKind;
using host::Operand;

class SideListValidator {
 public:
  SideListValidator(const visa::Target& target, const host::Problem& problem)
      : target_(target), problem_(problem), mode_(ModeOf(target, problem)) {}

  absl::Status Run() {
    for (int id = 0; id < Count(problem_.instructions); ++id) {
      if (problem_.instructions[id].kind != InstructionKind::kParallelCopy) continue;
      if (const char* fault = FaultOfParallelCopy(OperandsOf(problem_, id))) return Blamed({id}, BadInput(fault));
    }
    SPILLWAY_RETURN_IF_ERROR(CheckEach("tie ", problem_.ties));
    SPILLWAY_RETURN_IF_ERROR(CheckEach("clobber ", problem_.clobbers));
    SPILLWAY_RETURN_IF_ERROR(CheckEach("ordering ", problem_.orderings));
    return CheckEach("preference ", problem_.preferences);
  }

 private:
  static bool Exists(int index, const auto& list) { return index >= 0 && index < Count(list); }

  absl::Status CheckEach(const char* noun, const auto& list) {
    for (int id = 0; id < Count(list); ++id) {
      if (const char* fault = FaultOf(list[id], id == 0 ? nullptr : &list[id - 1]))
        return BadInput(noun, id, ": ", fault);
    }
    return absl::OkStatus();
  }

  VariableFacts FactsOfVariable(int variable) const { return FactsOf(target_, mode_, problem_.variables[variable]); }

  const char* FaultOfPair(const Operand& source, const Operand& result) const {
    const VariableFacts facts = FactsOfVariable(source.variable);
    const int units = facts.size_bytes * (SettingsOf(problem_, facts.file).counts_bits ? 8 : 1);
    if (source.effect != Effect::kRead || result.effect == Effect::kRead || result.effect == Effect::kKill)
      return "it must pair a read with a write";
    if (source.lowest_register != host::kNone) return "its source can have no range of registers";
    for (const Operand* operand : {&source, &result}) {
      const VariableFacts own = FactsOfVariable(operand->variable);
      if (own.file != facts.file || own.size_bytes != facts.size_bytes || operand->offset != 0 ||
          (operand->size != 0 && operand->size != units) || operand->pattern != 0 ||
          operand->reach != host::Reach::kNamed)
        return "both sides must name whole variables of one file and size";
    }
    const host::Variable& variable = problem_.variables[result.variable];
    if (variable.fixed_byte != host::kNone || variable.spilling == host::Spilling::kNever ||
        variable.spilling == host::Spilling::kOnlyAtCalls)
      return "its result can be neither fixed nor kept in one place";
    if (source.stays) return "its source cannot be told to stay";
    return target_.FactsOf(facts.bank).copy_cost < 0 ? "its bank has no moves" : nullptr;
  }

  const char* FaultOfParallelCopy(std::span<const Operand> operands) const {
    if (operands.size() % 2 != 0) return "a parallel copy has a source and then a result for each pair";
    absl::flat_hash_set<int> results;
    for (size_t i = 0; i < operands.size(); i += 2) {
      const Operand& result = operands[i + 1];
      if (const char* fault = FaultOfPair(operands[i], result)) return fault;
      if (result.effect != Effect::kWrite || result.lowest_register != host::kNone)
        return "a result of a parallel copy is a plain write, with no range of registers";
      if (!results.insert(result.variable).second) return "a parallel copy writes a variable only once";
    }
    return nullptr;
  }

  bool TakesShorthands(int instruction) const {
    const host::Instruction& inst = problem_.instructions[instruction];
    return !inst.repeatable && inst.kind != InstructionKind::kCopy && inst.kind != InstructionKind::kParallelCopy &&
           inst.kind != InstructionKind::kJoin;
  }

  int InstructionOf(int operand) const {
    const auto after = std::ranges::upper_bound(problem_.instructions, operand, {}, &host::Instruction::first_operand);
    return static_cast<int>(after - problem_.instructions.begin()) - 1;
  }

  const char* FaultOf(const host::Tie& tie, const host::Tie* previous) {
    if (!Exists(tie.source, problem_.operands) || !Exists(tie.result, problem_.operands) ||
        InstructionOf(tie.source) != InstructionOf(tie.result))
      return "it must name two operands of one instruction";
    if (previous != nullptr && previous->result >= tie.result) return "ties must be in the order of their results";
    if (!tied_sources_.insert(tie.source).second) return "its source is tied already";
    if (!TakesShorthands(InstructionOf(tie.result))) return "a copy or a repeatable instruction can have none";
    const Operand& result = problem_.operands[tie.result];
    for (const Operand& other : OperandsOf(problem_, InstructionOf(tie.result))) {
      if (&other != &result && other.variable == result.variable &&
          (other.effect != Effect::kRead || other.reach != host::Reach::kNamed))
        return "other operands may only read the variable of its result, and by name";
    }
    return FaultOfPair(problem_.operands[tie.source], result);
  }

  const char* FaultOf(const host::Clobber& clobber, const host::Clobber* previous) {
    if (!Exists(clobber.instruction, problem_.instructions) || !Exists(clobber.file, target_.description().files))
      return "its instruction or its file does not exist";
    if (previous != nullptr && previous->instruction > clobber.instruction)
      return "clobbers must be in the order of their instructions";
    if (!TakesShorthands(clobber.instruction)) return "a copy, a join or a repeatable instruction can have none";
    if (problem_.instructions[clobber.instruction].kind == InstructionKind::kSubroutineCall)
      return "a subroutine call has `overwritten_by_subroutines` instead";
    if (host::ToSet(clobber.registers).Last() >= RowCountOf(target_, problem_, clobber.file))
      return "its registers are outside its file";
    if (target_.description().files[clobber.file].register_bits < 8 ||
        (clobbered_files_.insert(clobber.file).second && !ClassToClobber(target_, problem_, clobber.file).valid()))
      return "its file needs registers of whole bytes, and a class with no alignment";
    return nullptr;
  }

  const char* FaultOf(const host::Preference& preference, const host::Preference* /*previous*/) const {
    if (!Exists(preference.variable, problem_.variables)) return "its variable does not exist";
    if (problem_.variables[preference.variable].fixed_byte != host::kNone) return "its variable is fixed";
    const int rows =
        std::min(RowCountOf(target_, problem_, FactsOfVariable(preference.variable).file), host::RegisterMask::kSize);
    return preference.first_register < 0 || preference.first_register >= rows ? "its register is outside its file"
                                                                              : nullptr;
  }

  const char* FaultOf(const host::Ordering& ordering, const host::Ordering* /*previous*/) const {
    if (!Exists(ordering.first, problem_.instructions) || !Exists(ordering.second, problem_.instructions))
      return "its instructions do not exist";
    if (ordering.second <= ordering.first) return "its second instruction must be later than its first";
    const bool starts_block =
        std::ranges::binary_search(problem_.blocks, ordering.second, {}, &host::Block::first_instruction);
    return ordering.adjacent && (ordering.second != ordering.first + 1 || starts_block)
               ? "its instructions are not side by side in one block"
               : nullptr;
  }

  const visa::Target& target_;
  const host::Problem& problem_;
  int mode_;
  absl::flat_hash_set<int> tied_sources_;
  absl::flat_hash_set<int> clobbered_files_;
};

}  // namespace

absl::Status ValidateSideLists(const visa::Target& target, const host::Problem& problem) {
  return SideListValidator(target, problem).Run();
}

}  // namespace spillway::spill
