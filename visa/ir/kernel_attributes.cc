#include "visa/ir/kernel_attributes.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "visa/support/bit_set.h"
#include "visa/support/limits.h"
#include "visa/support/source_text.h"
#include "visa/support/spelling.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

// These size the dispatch or other resources, or promise something that an allocation need not use.
constexpr auto kNeutralKernelAttributes = std::to_array<std::string_view>(
    {"AllLaneActive", "AsmName", "CrossThreadInputSize", "Entry", "Extern", "LTO_InvokeOptTarget",
     "MaxRegThreadDispatch", "NBarrierCnt", "NoBarrier", "OutputAsmPath", "PerThreadInputSize", "SLMSize"});
// A linker joins such kernels in one thread, with their registers shared and no end of thread between them.
constexpr auto kCompositeAttributes = std::to_array<std::string_view>({"Callable", "Caller", "Composable"});

// Whether the attribute has that name, give or take a slip.
bool IsNamed(const Attribute& attribute, std::string_view name) { return Resembles(attribute.name, name); }

AttributeEffect Refused(std::string_view blamed, std::string why) { return {true, std::move(why), blamed}; }

AttributeEffect ApplyTarget(std::string_view value, Kernel& kernel) {
  // Old text has the numbers, and `cs` for a compute shader.
  const auto is = [&](std::string_view name) { return absl::EqualsIgnoreCase(ToAbsl(value), ToAbsl(name)); };
  kernel.attributes.states_target = true;
  kernel.attributes.cm = is("cm") || is("0");
  const bool valid = kernel.attributes.cm || is("3d") || is("cs") || is("1") || is("2");
  return valid ? AttributeEffect() : Refused(value, R"(Target is "3d" or "cm")");
}

bool ReadCallSize(const Attribute& attribute, CallSizes& sizes) {
  const std::optional<int> rows = ParseNumber(attribute.value, 0, RegisterSet::kSize);
  if (IsNamed(attribute, "ArgSize")) sizes.arguments = rows;
  if (IsNamed(attribute, "RetValSize")) sizes.results = rows;
  return rows.has_value();
}

}  // namespace

// vISA numbers a kernel's own variables from 32. The compiler of OpenCL writes that as V0032.
bool LooksLikeCm(const Kernel& kernel) {
  int lowest = INT32_MAX;
  for (const VarId id : kernel.variables.ids()) {
    const std::string_view name = kernel.NameOf(id);
    if (name.size() == 3 && name[0] == 'V')
      lowest = std::min(lowest, ParseNumber(name.substr(1), 10, 99).value_or(lowest));
  }
  constexpr int kFirstOwnVariable = 32;
  return lowest >= kFirstOwnVariable && lowest != INT32_MAX &&
         std::any_of(kernel.instructions.begin(), kernel.instructions.end(),
                     [](const Instruction& inst) { return IsSimdBranch(inst.opcode); });
}

CallSizes ParseCallSizes(std::string_view words) {
  CallSizes sizes;
  for (const std::string_view word : Split(words, " \t")) ReadCallSize(Attribute::Parse(word), sizes);
  return sizes;
}

std::string NameOf(const CallSizes& sizes) {
  return Concat(sizes.arguments ? Concat("ArgSize=", *sizes.arguments) : "",
                sizes.arguments && sizes.results ? " " : "",
                sizes.results ? Concat("RetValSize=", *sizes.results) : "");
}

Attribute Attribute::Parse(std::string_view word) {
  Cursor text(word);
  const std::string_view name = text.TakeWhile([](char c) { return c != '=' && c != ':'; });
  if (!text.Take('=')) text.Take(':');
  return {name, WithoutQuotes(text.rest())};
}

int Attribute::GrfCount() const {
  return IsNamed(*this, "NumGRF") ? ParseNumber(value, 0, RegisterSet::kSize).value_or(0) : 0;
}

AttributeEffect ApplyKernelAttribute(const Attribute& attribute, Kernel& kernel) {
  const auto [name, value] = attribute;
  if (IsNamed(attribute, "Target")) return ApplyTarget(value, kernel);
  if (IsNamed(attribute, "SimdSize")) {
    // 0 leaves it to the instructions.
    kernel.simd_size = ParseNumber(value, 0, 32).value_or(-1);
    if (kernel.simd_size != 0 && !IsPowerOfTwo(kernel.simd_size)) return Refused(value, "SimdSize is 8, 16 or 32");
  } else if (IsNamed(attribute, "SpillMemOffset")) {
    const std::optional<int> bytes = ParseNumber(value, 0, kMaxScratchBytes);
    if (!bytes) return Refused(value, "expected a number of bytes");
    kernel.private_bytes = std::max(kernel.private_bytes, *bytes);
    kernel.attributes.states_private_bytes = true;
  } else if (IsNamed(attribute, "ArgSize") || IsNamed(attribute, "RetValSize")) {
    if (!ReadCallSize(attribute, kernel.attributes.sizes)) return Refused(value, "expected a number of GRFs");
  } else if (IsNamed(attribute, "NumGRF")) {
    if (!ParseNumber(value, 0, RegisterSet::kSize))
      return Refused(name, "NumGRF is a number of GRFs, or 0 for the default");
  } else if (IsNamed(attribute, "SepSpillPvtSS")) {
    kernel.attributes.separate_spill_surface = value != "0" && LettersOf(value) != "false";
  } else if (std::ranges::count(kCompositeAttributes, LettersOf(name), LettersOf) != 0) {
    return Refused(name, Concat(name, " marks a part of a composite kernel, which Spillway does not allocate"));
  } else {
    return {.known = std::ranges::count(kNeutralKernelAttributes, name) != 0};
  }
  return {};
}

}  // namespace spillway::visa
