#include "regalloc/check/pairing.h"

#include <vector>

#include "regalloc/check/rows.h"
#include "visa/ir/message.h"
#include "visa/support/random.h"

namespace spillway::regalloc::check {
namespace {

// How far a guess looks, so that a hostile file cannot make it quadratic.
constexpr int kGuessWindow = 256;

bool ClaimsToBeOriginal(const Instruction& inst) { return !inst.inserted() && !IsMarker(inst.opcode); }
bool IsControlFlow(const Instruction& inst) { return IsBranch(inst.opcode) || IsJoin(inst.opcode); }

}  // namespace

Pairing::Pairing(const Kernel& input, const Kernel& output)
    : input_(input), output_(output), likeness_(input, output), partners_(output.instructions.size()) {}

int Pairing::DeclaredPlaceOf(VarId variable) const {
  const auto known = declared_places_.find(input_.NameOf(variable));
  return known == declared_places_.end() ? Variable::kUnplaced : known->second;
}

Finding Pairing::Build() {
  declared_places_.reserve(output_.variables.size());
  for (const VarId id : output_.variables.ids()) {
    if (output_.variables[id].placed()) declared_places_.emplace(output_.NameOf(id), output_.variables[id].location);
  }
  guessed_ = !OriginsAreIndices();
  if (Finding finding = guessed_ ? Guess() : FollowOrigins()) return finding;
  if (same_blocks()) return std::nullopt;
  if (Finding finding = guessed_ ? std::nullopt : FindCodeAfterBranch()) return finding;
  return CheckResult{Verdict::kNotProved, Concat(output_.path, ": the output has ", output_.blocks.size(),
                                                 " blocks, and the input has ", input_.blocks.size())};
}

// Inserted code goes before the branch of the block that it serves. After it, it makes a block of its own.
Finding Pairing::FindCodeAfterBranch() const {
  const Instruction* last = nullptr;
  for (const BlockId block : output_.blocks.ids()) {
    const IdRange<InstId> body = output_.blocks[block].instructions;
    if (body.empty()) continue;
    const Instruction& first = output_.instructions[body.first];
    const bool ends_inserted = output_.instructions[body.last.previous()].inserted();
    if (last != nullptr && ends_inserted && first.inserted() && first.role != Role::kRemat &&
        first.origin <= last->origin)
      return Wrong(output_, first, "comes after ", Quote(output_, *last), ", which ends the block that it serves");
    last = output_.TerminatorOf(block);
  }
  return std::nullopt;
}

// IGC writes `&N` too, but counts its own instructions. Its count drifts, and so does not end where the input does.
bool Pairing::OriginsAreIndices() const {
  const auto fits = [this](const Instruction& inst) {
    return !ClaimsToBeOriginal(inst) || (input_.instructions.ids().contains(inst.origin) &&
                                         input_.instructions[inst.origin].source_id == inst.source_id);
  };
  return output_.instructions.back().origin.next() == input_.instructions.next_id() &&
         std::all_of(output_.instructions.begin(), output_.instructions.end(), fits);
}

Finding Pairing::FollowOrigins() {
  InstId latest;
  for (const BlockId block : output_.blocks.ids()) {
    for (const InstId id : output_.blocks[block].instructions) {
      const Instruction& inst = output_.instructions[id];
      if (IsMarker(inst.opcode) || !input_.instructions.ids().contains(inst.origin)) continue;
      const Instruction& original = input_.instructions[inst.origin];
      if (inst.role == Role::kRemat && likeness_.Repeats(original, inst)) partners_[id].repeated = inst.origin;
      if (inst.inserted()) continue;
      if (!likeness_.Is(original, inst)) return Differs(input_, original, output_, inst);
      if (inst.origin == latest) return Wrong(output_, inst, "runs twice");
      if (inst.origin < latest)
        return Wrong(output_, inst, "comes after ", Quote(input_, input_.instructions[latest]), ", not before it");
      if (same_blocks() && !input_.blocks[block].instructions.contains(inst.origin))
        return Wrong(output_, inst, "is in another block than in the input");
      partners_[id].same = latest = inst.origin;
    }
  }
  return CompareEssentials();
}

Finding Pairing::Guess() {
  for (const InstId id : input_.instructions.ids()) {
    by_source_id_.try_emplace(input_.instructions[id].source_id, IdRange<InstId>{id, id}).first->second.last =
        id.next();
    shapes_.insert(ShapeOf(input_.instructions[id]));
  }
  if (Finding finding = CompareEssentials()) return finding;
  if (same_blocks()) {
    for (const BlockId block : output_.blocks.ids())
      GuessIn(input_.blocks[block].instructions, output_.blocks[block].instructions);
  } else {
    GuessIn(input_.instructions.ids(), output_.instructions.ids());
  }
  return FindChanged();
}

// Whether an allocator can neither add such an instruction nor take it away.
bool Pairing::IsEssential(const Instruction& inst) const {
  if (!ClaimsToBeOriginal(inst) || IsIdle(inst.opcode) || IsPure(inst) || DecodeScratch(inst)) return false;
  if (IsControlFlow(inst)) return same_blocks();
  // Inserted code may read a special register.
  const auto is_indirect = [](const Operand& operand) { return operand.indirect; };
  return !IsArithmetic(inst.opcode) || inst.touches_accumulator() || inst.dst().is_direct(File::kSpecial) ||
         std::ranges::any_of(inst.operands, is_indirect);
}

// This needs no pairing: both kernels must have the same essential instructions, in the same order.
Finding Pairing::CompareEssentials() const {
  const auto is_essential = [this](const Instruction& inst) { return IsEssential(inst); };
  const auto end = input_.instructions.end();
  auto original = std::find_if(input_.instructions.begin(), end, is_essential);
  for (const Instruction& inst : output_.instructions) {
    if (!IsEssential(inst)) continue;
    if (original == end) return Wrong(output_, inst, "is not in the input");
    const auto next = std::find_if(original + 1, end, is_essential);
    if (!likeness_.Is(*original, inst)) {
      if (next != end && likeness_.Is(*next, inst)) break;
      return Differs(input_, *original, output_, inst);
    }
    original = next;
  }
  return original == end ? std::nullopt : Wrong(input_, *original, "is missing from the output, or comes late");
}

void Pairing::GuessIn(IdRange<InstId> originals, IdRange<InstId> code) {
  IdRange<InstId> ahead = originals;
  const auto find_ahead = [&](const Instruction& inst) {
    for (const InstId id : ahead) {
      const Instruction& original = input_.instructions[id];
      // An inserted mov looks like any other, so a mov is also held to the registers of the declares.
      if (original.source_id == inst.source_id && likeness_.Is(original, inst) &&
          (inst.opcode != Opcode::kMov || WritesDeclaredPlace(original, inst).value_or(true)))
        return id;
      if (IsEssential(original) || id.index() - ahead.first.index() > kGuessWindow) break;
    }
    return InstId();
  };
  const auto find_repeated = [&](const Instruction& inst) {
    const auto known = by_source_id_.find(inst.source_id);
    if (known == by_source_id_.end() || known->second.size() > kGuessWindow) return InstId();
    for (const InstId id : known->second) {
      if (likeness_.Repeats(input_.instructions[id], inst) && !inst.is_copy()) return id;
    }
    return InstId();
  };
  for (const InstId id : code) {
    const Instruction& inst = output_.instructions[id];
    if (IsMarker(inst.opcode) || (inst.inserted() && inst.role != Role::kRemat)) continue;
    Partner& partner = partners_[id];
    if (!inst.inserted()) partner.same = find_ahead(inst);
    if (partner.same.valid()) {
      ahead.first = partner.same.next();
    } else {
      partner.repeated = find_repeated(inst);
    }
  }
  RateGuesses(originals, code);
}

// A guess is certain if all the instructions that look like it are paired, on both sides. Code that is not paired is
// certain to be inserted if it says so, or if nothing in the input looks like it.
void Pairing::RateGuesses(IdRange<InstId> originals, IdRange<InstId> code) {
  const auto looks_of = [](const Instruction& inst) { return Mix(ShapeOf(inst), inst.source_id); };
  absl::flat_hash_map<uint64_t, int> unpaired;
  for (const InstId id : originals) ++unpaired[looks_of(input_.instructions[id])];
  for (const InstId id : code) {
    const Instruction& inst = output_.instructions[id];
    if (ClaimsToBeOriginal(inst)) unpaired[looks_of(inst)] += partners_[id].same.valid() ? -1 : 1;
  }
  for (const InstId id : code) {
    const Instruction& inst = output_.instructions[id];
    Partner& partner = partners_[id];
    partner.certain = partner.same.valid()
                          ? unpaired[looks_of(inst)] == 0
                          : !partner.repeated.valid() &&
                                ((inst.inserted() && inst.role != Role::kRemat) || !shapes_.contains(ShapeOf(inst)));
  }
}

// An instruction that the input does not have, where one is missing, and with the destination of the missing one.
Finding Pairing::FindChanged() const {
  std::vector<bool> survives(input_.instructions.size());
  for (const Partner& partner : partners_) {
    if (partner.original().valid()) survives[partner.original().index()] = true;
  }
  InstId next(0);
  for (const InstId id : output_.instructions.ids()) {
    const Instruction& inst = output_.instructions[id];
    if (partners_[id].same.valid()) next = partners_[id].same.next();
    if (partners_[id].original().valid() || !partners_[id].certain || !ClaimsToBeOriginal(inst) || inst.is_copy())
      continue;
    while (next < input_.instructions.next_id() && IsMarker(input_.instructions[next].opcode)) next = next.next();
    if (next == input_.instructions.next_id() || survives[next.index()]) continue;
    const Instruction& original = input_.instructions[next];
    if (original.source_id == inst.source_id && WritesDeclaredPlace(original, inst).value_or(false))
      return Differs(input_, original, output_, inst);
  }
  return std::nullopt;
}

std::optional<bool> Pairing::WritesDeclaredPlace(const Instruction& original, const Instruction& inst) const {
  if (!original.dst().is_variable() || original.dst().indirect) return std::nullopt;
  const int declared = DeclaredPlaceOf(original.dst().variable());
  if (declared == Variable::kUnplaced) return std::nullopt;
  return inst.dst().is_direct(original.dst().file) && declared + original.dst().offset == inst.dst().offset;
}

}  // namespace spillway::regalloc::check
