#include <algorithm>

#include "tools/gen/rare.h"
#include "tools/gen/statements.h"
#include "visa/ir/abi.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::gen {
namespace {

// The first byte of a run of GRFs that no other variable has, or Variable::kUnplaced.
int ClaimGrfs(Draft& draft, int rows, const RegisterSet& allowed) {
  const RegisterSet starts = (draft.rare.free_grfs & allowed).RunStarts(rows);
  const int first =
      draft.random.Percent(20) ? starts.Last() : starts.First(draft.random.Below(draft.kernel().grf_count));
  if (first < 0) return Variable::kUnplaced;
  draft.rare.free_grfs &= ~RegisterSet::Range(first, first + rows);
  return first * draft.grf_bytes();
}

bool ClaimNoSpill(Draft& draft, VarId id) {
  const int rows = CeilDiv(draft.BytesIn(id), draft.grf_bytes());
  if (rows > draft.rare.no_spill_rows) return false;
  draft.rare.no_spill_rows -= rows;
  return true;
}

// Gives the variable a register, not always at the start of one.
void PlaceAnywhere(Draft& draft, VarId id, bool pinned) {
  Variable& variable = draft.kernel().variables[id];
  const int lead = variable.size_bytes < draft.grf_bytes() ? 8 * draft.random.Below(draft.grf_bytes() / 8) : 0;
  // Stack calls overwrite the others.
  const RegisterSet allowed = pinned && draft.rare.has_stack ? Abi(draft.kernel()).CalleeSave() : ~RegisterSet();
  const int start = ClaimGrfs(draft, CeilDiv(lead + variable.size_bytes, draft.grf_bytes()), allowed);
  if (start != Variable::kUnplaced) variable.location = start + lead;
}

void DeclareBoundaryBlob(Draft& draft, bool function) {
  Random& random = draft.random;
  const int size = random.OneOf({4, 8, draft.grf_bytes(), 2 * draft.grf_bytes(), random.Between(1, draft.grf_bytes())});
  // The fused-EU workaround knows its own variables by such names.
  const std::string_view prefix = random.Percent(12) ? random.OneOf({"WAFlag", "WATemp"}) : "Edge";
  const VarId id = draft.Declare(prefix, File::kGrf, size % 4 == 0 ? Type::kUD : Type::kUB, size);
  if (!ClaimNoSpill(draft, id)) return;
  Variable& variable = draft.kernel().variables[id];
  variable.input = random.Percent(45);
  variable.output = random.Percent(45);
  // What arrives in a function is in a register that its calls overwrite.
  variable.no_spill = random.Percent(35) && !(function && variable.input);
  // A function hands the callee-save registers back as it got them.
  if (random.Percent(50) && (!function || !variable.output || draft.rare.unsupported))
    PlaceAnywhere(draft, id, variable.no_spill);
  if (!variable.input && (!variable.placed() || random.Percent(40))) FillBytes(draft, draft.Name(id), size);
  draft.blobs.push_back({draft.Name(id), random.Percent(50) ? kPinned : 0});
}

void DeclareBoundaryFlag(Draft& draft) {
  Random& random = draft.random;
  const Operand flag = draft.NewFlag();
  Variable& variable = draft.kernel().variables[flag.variable()];
  variable.input = random.Percent(50);
  variable.output = random.Percent(50);
  variable.no_spill = random.Percent(25);
  if (random.Percent(30)) variable.location = 4 * random.Below(2);
  if (!variable.input) draft.Emit(MakeNoMask(Opcode::kMov, 1, flag, draft.AnyScalar()));
  draft.flags.push_back({flag, random.Percent(50) ? kPinned : 0});
}

void DeclareBoundaryAddress(Draft& draft) {
  const VarId id = draft.Declare("A", File::kAddress, Type::kUW, 2);
  Variable& variable = draft.kernel().variables[id];
  variable.input = draft.random.Percent(50);
  variable.output = draft.random.Percent(50);
  variable.no_spill = draft.random.Percent(25);
  if (!variable.input) draft.Emit(MakeNoMask(Opcode::kMov, 1, draft.Name(id), draft.AnyScalar()));
  const Operand scalar = draft.Name(draft.Declare("S", File::kGrf, Type::kUW, 2));
  draft.Emit(MakeNoMask(Opcode::kMov, 1, scalar, draft.Name(id)));
  draft.scalars.push_back({scalar, 0});
}

void AddAlias(Draft& draft, VarId root) {
  const Variable base = draft.kernel().variables[root];
  if (base.size_bytes < 4 || base.alias.valid()) return;
  const int offset = 2 * draft.random.Below(base.size_bytes / 2);
  const VarId id = draft.Declare("View", base.file, Type::kUW, (base.size_bytes - offset) / 2 * 2);
  draft.kernel().variables[id].alias = root;
  draft.kernel().variables[id].alias_offset = offset;
}

}  // namespace

void DeclareBoundaryValues(Draft& draft, bool function) {
  Random& random = draft.random;
  for (int count = random.OneOf({0, 0, 1, 2, 4}); count > 0; --count) DeclareBoundaryBlob(draft, function);
  if (random.Percent(15)) DeclareBoundaryFlag(draft);
  if (random.Percent(8)) DeclareBoundaryAddress(draft);
  if (!function && random.Percent(20)) {
    // As local ids do, it arrives in r1, which preemption withholds.
    const VarId id = draft.Declare("Ids", File::kGrf, Type::kUW, draft.grf_bytes());
    draft.kernel().variables[id].location = draft.grf_bytes();
    draft.blobs.push_back({draft.Name(id), 0});
  }
}

void UseBuiltin(Draft& draft) {
  Random& random = draft.random;
  const Builtin builtin = random.OneOf(
      {Builtin::kR0Copy, Builtin::kR0Copy, Builtin::kSamplerHeader, Builtin::kThreadId, Builtin::kSp, Builtin::kFp});
  const bool of_stack = builtin == Builtin::kSp || builtin == Builtin::kFp;
  if (of_stack && !draft.rare.has_stack) return;
  const VarId id = draft.kernel().RequireBuiltin(builtin);
  Operand dword = draft.Name(id).As(Type::kUD).Plus(4 * random.Below(draft.BytesIn(id) / 4));
  // Callees and spill messages need a register that still has the bytes of r0.
  const bool needed = builtin == Builtin::kR0Copy && (draft.rare.has_stack || draft.kernel().options.preemption);
  if (random.Percent(50) && (!needed || draft.rare.unsupported))
    draft.Emit(MakeNoMask(Opcode::kMov, 1, dword, draft.AnyScalar()));
  if (builtin == Builtin::kR0Copy && random.Percent(30)) dword = Operand::Register(File::kGrf, dword.offset, Type::kUD);
  const Operand scalar = draft.Name(draft.Declare("S", File::kGrf, Type::kUD, SizeOf(Type::kUD)));
  draft.Emit(MakeNoMask(Opcode::kMov, 1, scalar, dword));
  draft.scalars.push_back({scalar, draft.depth});
}

// A value that the program itself puts in a register, which it then names either way.
void UsePlacedTemporary(Draft& draft) {
  const Vector vector = draft.NewVector(draft.AnyType(), 1);
  const int start = ClaimGrfs(draft, draft.RowsOf(vector), ~RegisterSet());
  draft.kernel().variables[vector.id].location = start;
  const Operand dst = draft.Component(vector, 0);
  draft.EmitInPieces(draft.Make(Opcode::kMov, dst, {draft.AnyComponent(draft.AnyVector())}));
  draft.vectors.push_back(vector);
}

void ForbidSpill(Draft& draft) {
  const VarId id = AnyVariable(draft);
  Variable& variable = draft.kernel().variables[id];
  if (!variable.placed() && !variable.input && ClaimNoSpill(draft, id)) variable.no_spill = true;
}

void Decorate(Draft& draft) {
  Random& random = draft.random;
  Kernel& kernel = draft.kernel();
  const int realigned = random.OneOf({0, 0, 3, 30});
  for (const VarId id : kernel.variables.ids()) {
    Variable& variable = kernel.variables[id];
    if (variable.placed() || variable.builtin != Builtin::kNone) continue;
    const int most = variable.file == File::kGrf ? 6 : variable.file == File::kFlag ? 1 : 2;
    if (random.Percent(realigned)) variable.align_words = static_cast<uint8_t>(1 << random.Between(0, most));
    if (random.Percent(2)) AddAlias(draft, id);
  }
  const int weighed = random.OneOf({0, 0, 0, 20, 100});
  const int tagged = random.OneOf({0, 0, 0, 0, 30});
  for (Block& block : kernel.blocks) {
    if (random.Percent(weighed)) block.SetFrequency(random.OneOf({0.001F, 0.5F, 1.0F, 12.5F, 1e6F, 1e14F}));
    if (random.Percent(tagged)) block.Tag(random.OneOf({BlockTag::kKeep, BlockTag::kNoMaskWa}));
  }
  if (random.Percent(15)) kernel.private_bytes = random.OneOf({4, 100, 4096, 65'500, 131'040});
}

}  // namespace spillway::gen
