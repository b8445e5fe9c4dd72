#include "tools/gen/generator.h"

#include <algorithm>
#include <vector>

#include "tools/gen/body.h"
#include "tools/gen/machines.h"
#include "tools/gen/rare.h"
#include "tools/gen/statements.h"
#include "visa/ir/abi.h"
#include "visa/ir/finish.h"
#include "visa/ir/kernel_attributes.h"
#include "visa/support/limits.h"
#include "visa/support/status.h"

namespace spillway::gen {
namespace {

// Leaves room for the few instructions by which a kernel may overshoot.
constexpr int kMostInstructions = kMaxInstructions / 4 * 3;
constexpr int kFirstInputGrf = 2;

// The faults of rare forms show in small kernels, of which many more can be checked.
int AnySize(GenOptions::Forms forms, Random& random) {
  if (forms != GenOptions::kCommon && random.Percent(95)) return random.Between(20, 120);
  if (random.Percent(12)) return random.Between(10, 150);
  return random.Percent(92) ? random.Between(150, 300) : random.Between(300, 1200);
}

Style ChooseStyle(GenOptions::Shape shape, int instructions, int grf_count, Random& random) {
  Style style;
  const int pressure_percent = random.Percent(15) ? random.Between(10, 90) : random.Between(95, 150);
  style.rows = grf_count * (shape == GenOptions::kHighPressure ? random.Between(200, 400) : pressure_percent) / 100;
  // Loading and storing that many rows must leave room for other code.
  style.rows = std::min(style.rows, instructions * (shape == GenOptions::kHighPressure ? 3 : 2) / 2);
  style.flags = random.OneOf({2, 3, 6, 12});
  style.structured = random.Percent(35);
  style.control_percent = shape == GenOptions::kOneBlock ? 0 : random.OneOf({5, 12, 20});
  style.loop_percent = 40;
  style.max_depth = 5;
  style.max_region = 60;
  if (shape == GenOptions::kManyBlocks) {
    style.control_percent = 60;
    style.max_region = 12;
  } else if (shape == GenOptions::kDeepLoops) {
    style.control_percent = 70;
    style.loop_percent = 85;
    style.max_depth = 24;
    style.max_region = 5000;
  } else if (shape == GenOptions::kMixed) {
    style.function = random.Percent(12);
    style.subroutine_percent = random.Percent(25) ? 6 : 0;
    style.stack_call_percent = random.Percent(style.function ? 50 : 15) ? 6 : 0;
  }
  return style;
}

// Two arguments and a result, each with a dword for every channel.
bool StackCallsFit(const Kernel& kernel) {
  const Abi abi(kernel);
  const int slot_rows = kernel.simd_size * SizeOf(Type::kUD) / kernel.grf_bytes();
  if (kernel.attributes.separate_spill_surface || kernel.options.last_caller_save >= abi.first_reserved) return false;
  return abi.first_argument + abi.argument_rows + (abi.version3 ? 1 : 0) <= abi.first_callee_save &&
         abi.argument_rows >= 2 * slot_rows && abi.result_rows >= slot_rows;
}

Rarities ChooseRarities(GenOptions::Forms forms, const Style& style, const Kernel& kernel, Random& random) {
  constexpr int kFirstFreeGrf = 16;  // above the usual inputs
  if (forms == GenOptions::kCommon) return {};
  Rarities rare{.enabled = true, .has_stack = style.function || style.stack_call_percent != 0};
  rare.wrong_banks = random.Percent(25) && forms == GenOptions::kAny;
  rare.unsupported = random.Percent(5) && forms == GenOptions::kAny;
  rare.int64 = random.Percent(20) && !rare.wrong_banks;
  rare.opaque_addresses = random.Percent(30) || rare.wrong_banks;
  rare.no_spill_rows = random.Below(kernel.grf_count / 16 + 1);
  rare.addressed_rows = kernel.grf_count / 10;
  rare.free_grfs = RegisterSet::Range(kFirstFreeGrf, rare.has_stack ? Abi(kernel).first_reserved : kernel.grf_count);
  rare.free_grfs &= ~GrfsReservedByOptions(kernel);
  rare.free_grfs.Reset(kernel.target->intel().null_grf);
  if (rare.has_stack) rare.free_grfs.Reset(Abi(kernel).header);
  return rare;
}

// Pre-assigned inputs: two vectors, which stay to the end, another that does not, and some scalars in one GRF.
void DeclareInputs(Draft& draft) {
  int location = kFirstInputGrf * draft.grf_bytes();
  for (const int depth : {kPinned, kPinned, 0}) {
    Vector vector = draft.NewVector(depth == kPinned ? Type::kUD : Type::kUW, 1);
    vector.depth = depth;
    draft.kernel().variables[vector.id].location = location;
    location += draft.RowsOf(vector) * draft.grf_bytes();
    draft.vectors.push_back(vector);
  }
  for (int i = 0, count = draft.random.Between(1, 4); i < count; ++i) {
    const VarId id = draft.Declare("In", File::kGrf, Type::kUD, SizeOf(Type::kUD));
    draft.kernel().variables[id].location = location + i * SizeOf(Type::kUD);
    draft.scalars.push_back({draft.Name(id), i == 0 ? kPinned : 0});
  }
}

// Most kernels work on copies of their inputs, which can be spilled.
void CopyPinnedVectors(Draft& draft, const Operand& first, const Operand& second) {
  draft.vectors.resize(std::max(Count(draft.vectors), 2));
  for (int i = 0; i < 2; ++i) {
    Vector& copy = draft.vectors[i] = draft.NewVector(Type::kUD, 1);
    copy.depth = kPinned;
    draft.EmitInPieces(draft.Make(Opcode::kMov, draft.Component(copy, 0), {i == 0 ? first : second}));
  }
}

void DeclareReserved(Draft& draft) {
  Kernel& kernel = draft.kernel();
  if (kernel.options.no_mask_wa) {
    const VarId id = draft.Declare("WAFlag", File::kGrf, Type::kUD, 2 * SizeOf(Type::kUD));
    kernel.variables[id].input = kernel.variables[id].output = kernel.variables[id].no_spill = true;
  }
  if (!draft.random.Percent(30)) return;
  const VarId id = draft.Declare("Out", File::kGrf, Type::kUD, SizeOf(Type::kUD));
  kernel.variables[id].output = draft.random.Percent(70);
  kernel.variables[id].no_spill = !kernel.variables[id].output || draft.random.Percent(50);
  draft.Emit(MakeNoMask(Opcode::kNot, 1, draft.Name(id), draft.AnyScalar()));
  draft.scalars.push_back({draft.Name(id), kPinned});
}

void StartKernel(Draft& draft) {
  DeclareInputs(draft);
  if (draft.random.Percent(75)) {
    const Operand first = draft.Component(draft.vectors[0], 0);
    CopyPinnedVectors(draft, first, draft.Component(draft.vectors[1], 0));
  }
  DeclareReserved(draft);
}

void StartFunction(Draft& draft) {
  Kernel& kernel = draft.kernel();
  if (kernel.options.no_mask_wa) kernel.blocks.back().Tag(BlockTag::kNoMaskWa);
  draft.set_nested(true);
  const Operand arguments = PerChannel(draft.Name(kernel.RequireBuiltin(Builtin::kArg)));
  CopyPinnedVectors(draft, arguments, arguments.Plus(draft.simd() * SizeOf(Type::kUD)));
  const Operand scalar = draft.Name(draft.Declare("S", File::kGrf, Type::kUD, SizeOf(Type::kUD)));
  const Operand group_id = draft.Name(kernel.RequireBuiltin(Builtin::kR0Copy)).Plus(SizeOf(Type::kUD));
  draft.Emit(
      MakeNoMask(Opcode::kAdd, 1, scalar, draft.Name(kernel.RequireBuiltin(Builtin::kSp)).As(Type::kUD), group_id));
  draft.scalars.push_back({scalar, kPinned});
}

void Write(Draft& draft, const Style& style, int instructions) {
  style.function ? StartFunction(draft) : StartKernel(draft);
  draft.flags.push_back({Compare(draft, draft.random.Percent(30)), kPinned});
  if (draft.rare.enabled) DeclareBoundaryValues(draft, style.function);
  BodyWriter body(draft, style);
  body.WriteMain(instructions);
  body.EndMain();
  body.WriteSubroutines();
  draft.ResolveLabels();
  if (draft.rare.enabled) Decorate(draft);
}

// What a dump leaves out. Nothing needs it, except that a kernel that uses scratch cannot spill without its size.
void StateSizes(bool is_legal, Random& random, Kernel& kernel) {
  kernel.attributes.states_private_bytes = is_legal || random.Percent(90);
  const auto any_size = [&] { return random.Percent(60) ? std::optional(random.Below(6)) : std::nullopt; };
  if (kernel.IsFunction()) kernel.attributes.sizes = {any_size(), any_size()};
  for (Instruction& inst : kernel.instructions) {
    if (inst.opcode != Opcode::kStackCall) continue;
    if (const std::string sizes = NameOf(visa::CallSizes{any_size(), any_size()}); !sizes.empty())
      inst.note = kernel.text.Add(sizes);
  }
}

}  // namespace

absl::StatusOr<Kernel> GenerateKernel(const GenOptions& options) {
  if (options.instructions < 0 || options.instructions > kMostInstructions) {
    return BadInput("a generated kernel has up to ", kMostInstructions, " instructions");
  }
  Random random(options.seed);
  Kernel kernel;
  kernel.name = Concat("gen_", options.seed);
  kernel.path = Concat(kernel.name, ".g4");
  SPILLWAY_RETURN_IF_ERROR(ChooseAnyMachine(options, random, kernel));
  const int instructions = options.instructions != 0 ? options.instructions : AnySize(options.forms, random);
  kernel.instructions.Reserve(instructions + instructions / 8);
  Style style = ChooseStyle(options.shape, instructions, kernel.grf_count, random);
  if (options.forms != GenOptions::kCommon && options.shape != GenOptions::kHighPressure)
    style.rows = std::min(style.rows, instructions * random.OneOf({1, 1, 1, 2, 6}) / 4);
  if (!StackCallsFit(kernel)) {
    style.function = false;
    style.stack_call_percent = 0;
  }
  const Rarities rare = ChooseRarities(options.forms, style, kernel, random);
  Draft draft(kernel, random);
  draft.rare = rare;
  Write(draft, style, instructions);
  StateSizes(options.forms != GenOptions::kAny, random, kernel);
  SPILLWAY_RETURN_IF_ERROR(FinishKernel(kernel));
  return kernel;
}

}  // namespace spillway::gen
