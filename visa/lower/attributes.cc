#include "visa/lower/attributes.h"

#include <algorithm>
#include <array>

#include "visa/support/bit_set.h"
#include "visa/support/limits.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

// These size the dispatch or other resources, or promise something that an allocation need not use.
constexpr auto kNeutralKernelAttributes =
    std::to_array<std::string_view>({"AllLaneActive", "ArgSize", "AsmName", "CrossThreadInputSize", "Entry", "Extern",
                                     "LTO_InvokeOptTarget", "MaxRegThreadDispatch", "NBarrierCnt", "NoBarrier",
                                     "OutputAsmPath", "PerThreadInputSize", "RetValSize", "SLMSize"});
constexpr auto kNeutralVariableAttributes =
    std::to_array<std::string_view>({"ForceSpill", "NoWidening", "Scope", "SurfaceUsage"});
// A linker joins such kernels in one thread, with their registers shared and no end of thread between them.
constexpr auto kCompositeAttributes = std::to_array<std::string_view>({"Callable", "Caller", "Composable"});

struct Attribute {
  std::string_view name;
  std::string_view value;
};

Attribute SplitAttribute(std::string_view word) {
  Cursor text(word);
  const std::string_view name = text.TakeWhile([](char c) { return c != '='; });
  text.Take('=');
  return {name, WithoutQuotes(text.rest())};
}

void ReadTarget(std::string_view value, Lowering& in) {
  // Old text has the numbers, and `cs` for a compute shader.
  const bool cm = value == "cm" || value == "0";
  if (!cm && value != "3d" && value != "cs" && value != "1" && value != "2")
    in.Fail(value, R"(Target is "3d" or "cm")");
  in.kernel.attributes.cm = cm;
}

void ReadKernelAttribute(const Attribute& attribute, Lowering& in) {
  const auto [name, value] = attribute;
  if (name == "SimdSize") {
    // 0 leaves it to the instructions.
    in.kernel.simd_size = ParseNumber(value, 0, 32).value_or(-1);
    if (in.kernel.simd_size != 0 && !IsPowerOfTwo(in.kernel.simd_size)) in.Fail(value, "SimdSize is 8, 16 or 32");
  } else if (name == "SpillMemOffset") {
    in.kernel.private_bytes = ParseNumber(value, 0, kMaxScratchBytes).value_or(-1);
    if (in.kernel.private_bytes < 0) in.Fail(value, "expected a number of bytes");
  } else if (name == "NumGRF") {
    // The mode is chosen before the first declaration is read: see platform_hints.h.
    if (!ParseNumber(value, 0, RegisterSet::kSize)) in.Fail(name, "NumGRF is a number of GRFs, or 0 for the default");
  } else if (name == "Target") {
    ReadTarget(value, in);
  } else if (name == "SepSpillPvtSS") {
    in.kernel.attributes.separate_spill_surface = value != "0";
  } else if (std::ranges::count(kCompositeAttributes, name) != 0) {
    in.Fail(name, Concat(name, " marks a part of a composite kernel, which Spillway does not allocate"));
  } else if (std::ranges::count(kNeutralKernelAttributes, name) == 0) {
    in.MarkInexact(name);
  }
}

void ReadVariableAttribute(std::string_view name, Variable& variable, Lowering& in) {
  const bool input = name == "Input" || name == "Input_Output";
  const bool output = name == "Output" || name == "Input_Output" || name == "PayloadLiveOut";
  const bool no_spill = name == "DoNotSpill";
  variable.input |= input;
  variable.output |= output;
  variable.no_spill |= no_spill;
  if (!input && !output && !no_spill && std::ranges::count(kNeutralVariableAttributes, name) == 0) in.MarkInexact(name);
}

}  // namespace

void ReadKernelAttributes(std::span<const std::string_view> words, Lowering& in) {
  for (const std::string_view word : words) ReadKernelAttribute(SplitAttribute(word), in);
}

void ReadVariableAttributes(std::span<const std::string_view> words, const Operand& declared, Lowering& in) {
  if (!declared.is_variable()) return;
  Variable& variable = in.kernel.variables[declared.variable()];
  if (variable.builtin != Builtin::kNone) return;
  for (std::string_view word : words) {
    Cursor list(word);
    if (!list.Take("attrs=")) continue;
    for (const std::string_view item : Split(list.rest(), "{, }")) {
      ReadVariableAttribute(SplitAttribute(item).name, variable, in);
    }
  }
}

}  // namespace spillway::visa
