#include "regalloc/check/declarations.h"

#include <algorithm>
#include <string_view>
#include <tuple>

#include "absl/container/flat_hash_map.h"

namespace spillway::regalloc::check {
namespace {

template <typename... Parts>
Finding Contradiction(const Kernel& output, const Parts&... parts) {
  return CheckResult{Verdict::kWrong, Concat(output.path, ": ", parts...)};
}

// A name that is declared twice maps to no variable.
absl::flat_hash_map<std::string_view, VarId> VariablesByName(const Kernel& kernel) {
  absl::flat_hash_map<std::string_view, VarId> variables;
  variables.reserve(kernel.variables.size());
  for (const VarId id : kernel.variables.ids()) {
    const auto [entry, added] = variables.try_emplace(kernel.NameOf(id), id);
    if (!added) entry->second = VarId();
  }
  return variables;
}

// An allocator may tighten an alignment, and may let go of NoSpill to save a variable round a call.
std::string_view ChangeBetween(const Variable& before, const Variable& after) {
  if (before.file != after.file) return "register file";
  if (before.size_bytes != after.size_bytes) return "size";
  if (before.align_words > after.align_words) return "alignment";
  if ((before.input && !after.input) || (before.output && !after.output)) return "Input or Output attribute";
  return before.placed() && after.placed() && before.location != after.location ? "register" : "";
}

Finding CheckBoundaryPlace(const Kernel& input, const Kernel& output, VarId id, int start) {
  const Variable& variable = input.variables[id];
  if (const std::string fault = FaultInPlace(input, id, start); !fault.empty())
    return Contradiction(output, "a declare ", fault);
  if (start + variable.size_bytes > input.target->FileBytes(variable.file, input.grf_count))
    return Contradiction(output, "a declare puts ", input.NameOf(id), " outside the register file");
  if (variable.file == File::kGrf && start < WithheldGrfs(input) * input.grf_bytes())
    return Contradiction(output, "a declare puts ", input.NameOf(id), " in a register that is withheld");
  return std::nullopt;
}

// Without preemption r0 may stand for its own copy.
Finding CheckR0Copy(const Kernel& input, const Kernel& output) {
  const std::optional<VarId> copy = output.FindBuiltin(Builtin::kR0Copy);
  if (!copy || !output.variables[*copy].placed()) return std::nullopt;
  const Variable& declared = output.variables[*copy];
  const int grf = declared.location / input.grf_bytes();
  if (declared.file != File::kGrf || declared.size_bytes != input.grf_bytes() ||
      declared.location % input.grf_bytes() != 0 || grf >= input.grf_count) {
    return Contradiction(output, "the copy of r0 is not one of the GRFs");
  }
  if (input.options.preemption && grf < WithheldGrfs(input))
    return Contradiction(output, "the copy of r0 is in r", grf, ", which is withheld");
  return std::nullopt;
}

}  // namespace

int WithheldGrfs(const Kernel& input) {
  const FinalizerOptions& options = input.options;
  if (options.withholds_r1) return 2;
  return options.preemption || options.preserve_r0 || options.reserve_r0 || input.attributes.cm ? 1 : 0;
}

std::string FaultInPlace(const Kernel& input, VarId id, int start, int least_alignment) {
  constexpr int kFlagHalfBytes = 2;
  const Variable& variable = input.variables[id];
  const int row = input.grf_bytes();
  int alignment = std::max({2 * variable.align_words, SizeOf(variable.type), least_alignment});
  if (variable.file == File::kGrf && variable.size_bytes >= row) alignment = std::max(alignment, row);
  if (variable.file == File::kFlag)
    alignment = std::max(least_alignment, variable.size_bytes > kFlagHalfBytes ? 2 * kFlagHalfBytes : kFlagHalfBytes);
  if (start % alignment != 0) return Concat("does not align ", input.NameOf(id), " to ", alignment, " bytes");
  const bool crosses = variable.size_bytes < row && (start & (row - 1)) + variable.size_bytes > row;
  return variable.file == File::kGrf && crosses ? Concat("puts ", input.NameOf(id), " across a GRF boundary") : "";
}

Finding CheckMachine(const Kernel& input, const Kernel& output) {
  if (input.target->name() != output.target->name() || input.grf_bytes() != output.grf_bytes())
    return Contradiction(output, "it is for ", output.target->name(), ", but the input is for ", input.target->name());
  if (input.grf_count != output.grf_count)
    return Contradiction(output, "it is for ", output.grf_count, " GRFs, but the input is for ", input.grf_count);
  if (input.options != output.options) {
    return Contradiction(output, "it is for the options \"", output.options_text, "\", but the input is for \"",
                         input.options_text, "\"");
  }
  if (output.private_bytes != 0 && output.private_bytes < input.private_bytes) {
    return Contradiction(output, "it has ", output.private_bytes, " bytes of private memory, but the input has ",
                         input.private_bytes);
  }
  // The workaround for fused EUs comes after allocation, and goes by these tags.
  for (const BlockId block : input.blocks.size() == output.blocks.size() ? input.blocks.ids() : IdRange<BlockId>()) {
    if (input.blocks[block].Has(BlockTag::kNoMaskWa) && !output.blocks[block].Has(BlockTag::kNoMaskWa))
      return Contradiction(output, "the block ", output.NameOf(block), " has lost its tag NoMaskWA");
  }
  return std::nullopt;
}

Finding CheckDeclares(const Kernel& input, const Kernel& output) {
  const absl::flat_hash_map<std::string_view, VarId> declared = VariablesByName(output);
  for (const VarId id : input.variables.ids()) {
    const Variable& before = input.variables[id];
    if (before.alias.valid() || !visa::IsAllocated(before.file) || input.NameOf(id).empty()) continue;
    const auto found = declared.find(input.NameOf(id));
    if (found == declared.end() || !found->second.valid() || before.builtin != Builtin::kNone) continue;
    const Variable& after = output.variables[found->second];
    if (const std::string_view change = ChangeBetween(before, after); !change.empty())
      return Contradiction(output, "the declare of ", input.NameOf(id), " has another ", change, " than the input's");
    if (before.placed() || !after.placed() || !(before.input || before.output)) continue;
    if (Finding finding = CheckBoundaryPlace(input, output, id, after.location)) return finding;
  }
  return CheckR0Copy(input, output);
}

}  // namespace spillway::regalloc::check
