#include "visa/lower/attributes.h"

#include <algorithm>
#include <array>

#include "visa/ir/kernel_attributes.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

constexpr auto kNeutralVariableAttributes =
    std::to_array<std::string_view>({"ForceSpill", "NoWidening", "Scope", "SurfaceUsage"});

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
  for (const std::string_view word : words) {
    const Attribute attribute = Attribute::Parse(word);
    const AttributeEffect effect = ApplyKernelAttribute(attribute, in.kernel);
    if (!effect.refusal.empty()) in.Fail(effect.blamed, effect.refusal);
    if (!effect.known) in.MarkInexact(attribute.name);
  }
}

void ReadVariableAttributes(std::span<const std::string_view> words, const Operand& declared, Lowering& in) {
  if (!declared.is_variable()) return;
  Variable& variable = in.kernel.variables[declared.variable()];
  if (variable.builtin != Builtin::kNone) return;
  for (std::string_view word : words) {
    Cursor list(word);
    if (!list.Take("attrs=")) continue;
    for (const std::string_view item : Split(list.rest(), "{, }")) {
      ReadVariableAttribute(Attribute::Parse(item).name, variable, in);
    }
  }
}

}  // namespace spillway::visa
