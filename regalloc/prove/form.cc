#include <algorithm>
#include <utility>

#include "regalloc/prove/rules.h"
#include "spill/problem/culprit.h"
#include "visa/support/status.h"

namespace spillway::regalloc::prove {
namespace {

bool IsSlice(int first, int count, int size) { return first >= 0 && count >= 0 && int64_t{first} + count <= size; }

bool Exists(const Layout& layout, const host::Place& place) {
  if (place.kind == host::PlaceKind::kNowhere) return true;
  if (place.kind == host::PlaceKind::kMemory) return place.byte >= 0;
  return place.kind == host::PlaceKind::kRegister && IsSlice(place.file, 1, layout.memory()) &&
         IsSlice(place.number, 1, layout.file(place.file).registers) &&
         IsSlice(place.byte, 1, layout.file(place.file).register_bytes);
}

// The proof keeps a row's units in one word, and the answer names registers in a RegisterMask.
absl::Status CheckFilesInUse(const Layout& layout) {
  for (int variable = 0; variable < Count(layout.problem().variables); ++variable) {
    for (const Stop& stop : layout.RouteOf(variable)) {
      if (stop.file == layout.memory()) continue;
      const FileShape& file = layout.file(stop.file);
      if (file.row_units() > 64 || file.registers > host::RegisterMask::kSize)
        return spill::Blamed({.variable = variable}, BadInput("it needs a file with too many or too large registers"));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckPosition(const Layout& layout, const host::Edit& edit) {
  const host::Problem& problem = layout.problem();
  if (!IsSlice(edit.block, 1, Count(problem.blocks))) return WrongResult("is in no block");
  const auto [first, end] = layout.InstructionsOf(edit.block);
  if (edit.before < first || edit.before > end) return WrongResult("is outside its block");
  if (IsDrop(edit) && (edit.before != edit.instruction || edit.before == end))
    return WrongResult("is not at the instruction that it drops");
  if (IsDrop(edit) || first == end) return absl::OkStatus();
  using enum host::InstructionKind;
  if (edit.before == first && problem.instructions[first].kind == kJoin) return WrongResult("comes before a join");
  const host::InstructionKind last = problem.instructions[end - 1].kind;
  if (edit.before == end && (last == kBranch || last == kSubroutineReturn)) return WrongResult("comes after a branch");
  return absl::OkStatus();
}

absl::Status CheckEditIndices(const Layout& layout, const host::Answer& answer, const host::Edit& edit) {
  const host::Problem& problem = layout.problem();
  if (edit.kind > host::EditKind::kDropDefinition) return WrongResult("is of no known kind");
  if (!Exists(layout, edit.from) || !Exists(layout, edit.to)) return WrongResult("has a place that does not exist");
  if (!IsSlice(edit.first_part, edit.part_count, Count(answer.parts)))
    return WrongResult("has parts that do not exist");
  for (int i = edit.first_part; i < edit.first_part + edit.part_count; ++i) {
    const host::Part& part = answer.parts[i];
    if (!IsSlice(part.variable, 1, Count(problem.variables)) || part.size == 0 ||
        !IsSlice(part.offset, part.size, layout.variable(part.variable).size_bytes))
      return WrongResult("names bytes that no variable has");
  }
  if (edit.kind != host::EditKind::kRepeat && !IsDrop(edit)) return absl::OkStatus();
  if (!IsSlice(edit.instruction, 1, Count(problem.instructions))) return WrongResult("names no instruction");
  const auto [first, end] = layout.OperandsOf(edit.instruction);
  if (!IsDrop(edit) && !IsSlice(edit.first_place, end - first, Count(answer.repeat_places)))
    return WrongResult("lacks the places of its operands");
  return absl::OkStatus();
}

}  // namespace

absl::Status BlameEdit(const Layout& layout, const host::Answer& answer, int index, const absl::Status& error) {
  const int before = answer.edits[index].before;
  const int last = Count(layout.problem().instructions) - 1;
  return spill::Blamed({.instruction = before < 0 ? host::kNone : std::min(before, last)},
                       WrongResult("edit ", index, " ", error.message()));
}

absl::Status CheckForm(const Layout& layout, const host::Answer& answer) {
  const host::Problem& problem = layout.problem();
  SPILLWAY_RETURN_IF_ERROR(CheckFilesInUse(layout));
  const auto is_variable = [](const host::Place& place) { return place.kind == host::PlaceKind::kVariable; };
  if (!answer.temporaries.empty() || std::ranges::any_of(answer.places, is_variable))
    return BadInput("the answer has variables for places, so there are no registers to check");
  if (answer.places.size() != problem.operands.size() || answer.homes.size() != problem.variables.size() ||
      Count(answer.files) != layout.memory())
    return WrongResult(
        "the answer needs a place for each operand, a home for each variable and an entry for each file");
  if (answer.spill_bytes < 0) return WrongResult("the spill area has a negative size");
  const auto exists = [&](const host::Place& place) { return Exists(layout, place); };
  for (int instruction = 0; instruction < Count(problem.instructions); ++instruction) {
    const auto [first, end] = layout.OperandsOf(instruction);
    if (!std::all_of(answer.places.begin() + first, answer.places.begin() + end, exists))
      return spill::Blamed({.instruction = instruction}, WrongResult("an operand has a place that does not exist"));
  }
  if (!std::ranges::all_of(answer.repeat_places, exists))
    return WrongResult("a repeat has a place that does not exist");
  for (int variable = 0; variable < Count(answer.homes); ++variable) {
    if (!exists(answer.homes[variable].place))
      return spill::Blamed({.variable = variable}, WrongResult("its home does not exist"));
  }
  std::pair<int, int> previous;
  for (int index = 0; index < Count(answer.edits); ++index) {
    const host::Edit& edit = answer.edits[index];
    absl::Status status = CheckPosition(layout, edit);
    status.Update(CheckEditIndices(layout, answer, edit));
    const std::pair position(edit.block, edit.before);
    if (position < std::exchange(previous, position)) status.Update(WrongResult("is out of order"));
    if (!status.ok()) return BlameEdit(layout, answer, index, status);
  }
  return absl::OkStatus();
}

}  // namespace spillway::regalloc::prove
