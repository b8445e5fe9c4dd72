#include "regalloc/solve/failure.h"

#include <algorithm>
#include <array>

#include "spill/problem/culprit.h"
#include "spill/problem/shorthands.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

// Whose registers are counted at the step.
const char* SubjectAt(const spill::Values& values, int step) {
  for (const spill::Access& access : values.table().accesses) {
    if (access.step == step && !access.operand.valid()) return "the inputs";
    if (access.step == step && access.indirect) return "its operands and indirect targets";
  }
  return "its operands";
}

std::string RangesAt(const spill::Program& program, int file, int step) {
  if (!program.steps.InstAt(step).valid()) return "";
  std::string text;
  const IdRange<spill::OperandId> operands = program.code.OperandsOf(program.steps.InstAt(step));
  for (const spill::OperandId id : operands) {
    const host::Operand& operand = program.code[id];
    if (operand.lowest_register == host::kNone || program.code.FactsOf(spill::VarId(operand.variable)).file != file)
      continue;
    Append(text, text.empty() ? ": " : ", ",
           spill::IsClobber(operand) ? "it overwrites "
                                     : Concat("operand ", id.index() - operands.first.index(), " is to be in "),
           operand.lowest_register, " to ", operand.highest_register);
  }
  return text;
}

}  // namespace

std::string RegisterNameOf(const spill::Program& program, const spill::RowSpace& space) {
  if (!space.settings->register_name.empty()) return space.settings->register_name;
  return Concat("registers of ", program.code.target().description().files[space.file].name);
}

absl::Status CannotPlace(const spill::Program& program, const spill::Values& values, const spill::Pieces& pieces,
                         const spill::Piece& piece, int available) {
  if (!values.RootOf(piece.cell).pinned)
    return CannotFit(program, values, pieces, spill::StepOfTick(piece.ticks.begin), available);
  // Of a shared row, a variable that pins it.
  spill::CellId pinned(0);
  while (values.SharedCellOf(pinned) != piece.cell || !values.RootOf(pinned).pinned) pinned = pinned.next();
  return spill::Blamed(
      {.variable = values.RootOf(pinned).variable.index(), .file = values.space().file},
      DoesNotFit("it cannot be spilled, and none of the ", available, " registers is free for all of its life"));
}

absl::Status CannotFit(const spill::Program& program, const spill::Values& values, const spill::Pieces& pieces,
                       int step, int available) {
  // Operands are counted where they are read or where they are written, whichever needs more.
  std::array<int, 2> operands{};
  int pinned = 0;
  for (const spill::Piece& piece : pieces.pieces) {
    const int rows = values.cell(piece.cell).rows;
    if (piece.ticks.Covers(spill::ReadTick(step)) && !piece.is_use && piece.pinned) pinned += rows;
    for (int half = 0; half < 2; ++half)
      operands[half] += piece.is_use && piece.ticks.Covers(spill::ReadTick(step) + half) ? rows : 0;
  }
  const int most = std::ranges::max(operands);
  const bool too_many = most + pinned > available;
  return spill::Blamed(
      {.instruction = program.HostInstructionNear(step), .file = values.space().file},
      DoesNotFit(SubjectAt(values, step), " need ",
                 too_many ? Concat(most) : Concat("up to ", operands[0] + operands[1]), " ",
                 RegisterNameOf(program, values.space()),
                 pinned == 0 ? "" : Concat(", beside ", pinned, " that cannot be spilled"), ", and ", available,
                 " are available", too_many ? "" : ", but not in places that meet its constraints",
                 too_many ? "" : RangesAt(program, values.space().file, step)));
}

}  // namespace spillway::regalloc
