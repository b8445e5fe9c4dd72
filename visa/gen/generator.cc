#include "visa/gen/generator.h"

#include <algorithm>
#include <vector>

#include "visa/gen/body.h"
#include "visa/gen/statements.h"
#include "visa/ir/finish.h"
#include "visa/ir/limits.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"
#include "visa/text/reader.h"

namespace spillway::visa {
namespace gen {
namespace {

// Leaves room for the few instructions by which a kernel may overshoot.
constexpr int kMostInstructions = kMaxInstructions / 4 * 3;
constexpr int kLargeModeGrfs = 256;
constexpr int kFirstInputGrf = 2;

std::string AnyPlatform(Random& random) {
  std::vector<std::string_view> names = BuiltinTargetNames();
  std::erase_if(names, [](std::string_view name) {
    const absl::StatusOr<TargetDescription> description = BuiltinDescription(name);
    return !description.ok() || !description->intel;
  });
  return std::string(names[random.Below(Count(names))]);
}

absl::Status ChooseTarget(const GenOptions& options, Random& random, Kernel& kernel) {
  const std::string drawn = AnyPlatform(random);
  SPILLWAY_RETURN_IF_ERROR(ChooseMachine({}, options.platform.empty() ? drawn : options.platform, 0, "", kernel));
  kernel.options_text = random.OneOf({"", "-enablePreemption", "-preserver0"});
  if (kernel.target->intel().fused_eus) {
    if (random.Percent(50)) kernel.options_text += " -noMaskWA";
    if (random.Percent(50)) kernel.options_text += " -fusedCallWA 1";
  }
  kernel.options_text = std::string(Trim(kernel.options_text));
  kernel.options = FinalizerOptions::Parse(kernel.options_text);
  if (random.Percent(6) && kernel.target->ModeOf(kLargeModeGrfs)) kernel.grf_count = kLargeModeGrfs;
  kernel.simd_size = std::max(kernel.target->intel().native_simd, random.OneOf({8, 16, 16, 32}));
  return absl::OkStatus();
}

int AnySize(Random& random) {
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

void EndFunction(Draft& draft) {
  const Operand result = PerChannel(draft.Name(draft.kernel().RequireBuiltin(Builtin::kRetval)));
  draft.EmitInPieces(draft.Make(Opcode::kMov, result, {draft.Component(draft.vectors[0], 0)}));
  draft.Emit(draft.Make(Opcode::kStackReturn, Operand(), {}));
}

void Write(Draft& draft, const Style& style, int instructions) {
  style.function ? StartFunction(draft) : StartKernel(draft);
  draft.flags.push_back({Compare(draft, draft.random.Percent(30)), kPinned});
  BodyWriter body(draft, style);
  body.WriteMain(instructions);
  for (const Small& scalar : draft.scalars) Absorb(draft, scalar.operand);
  for (const Vector& vector : draft.vectors) StoreVector(draft, vector);
  style.function ? EndFunction(draft) : EndThread(draft);
  body.WriteSubroutines();
  draft.ResolveLabels();
}

}  // namespace
}  // namespace gen

absl::StatusOr<Kernel> GenerateKernel(const GenOptions& options) {
  if (options.instructions < 0 || options.instructions > gen::kMostInstructions) {
    return BadInput("a generated kernel has up to ", gen::kMostInstructions, " instructions");
  }
  Random random(options.seed);
  Kernel kernel;
  kernel.name = Concat("gen_", options.seed);
  kernel.path = Concat(kernel.name, ".g4");
  SPILLWAY_RETURN_IF_ERROR(gen::ChooseTarget(options, random, kernel));
  const int instructions = options.instructions != 0 ? options.instructions : gen::AnySize(random);
  kernel.instructions.Reserve(instructions + instructions / 8);
  const gen::Style style = gen::ChooseStyle(options.shape, instructions, kernel.grf_count, random);
  gen::Draft draft(kernel, random);
  gen::Write(draft, style, instructions);
  SPILLWAY_RETURN_IF_ERROR(FinishKernel(kernel));
  return kernel;
}

}  // namespace spillway::visa
