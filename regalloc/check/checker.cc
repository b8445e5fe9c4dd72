#include "regalloc/check/checker.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "regalloc/check/constraints.h"
#include "regalloc/check/declarations.h"
#include "regalloc/check/full_mask.h"
#include "regalloc/check/hardware_code.h"
#include "regalloc/check/proof.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/analysis/own_scratch.h"
#include "visa/ir/order.h"

namespace spillway::regalloc {
namespace check {
namespace {

// A run records every value that these pairs read, so there is a limit to how far from the failure they may be.
constexpr int kPairReach = 50'000;

// With the origins, every instruction is held to the input's reads. Other allocators leave junk in lanes that an
// instruction reads to no effect, so there only the read that failed is.
void AddPairs(const Subject& subject, Suspicion& suspicion) {
  suspicion.has_origins = !subject.pairing.guessed();
  const int centre = std::max(0, suspicion.read.index());
  for (const InstId id : subject.output.instructions.ids()) {
    const Partner& partner = subject.pairing[id];
    const bool near = subject.pairing.guessed() ? id == suspicion.read : std::abs(id.index() - centre) <= kPairReach;
    if (near && partner.same.valid() && partner.certain) suspicion.pairs.emplace_back(partner.same, id);
  }
}

Finding WriteAndProve(const Subject& subject) {
  Script script;
  if (Finding finding = WriteScript(subject, script)) return finding;
  return Prove(subject, script);
}

Finding FindFaultInCode(const Kernel& input, const Kernel& output, const CheckOptions& options,
                        const FlowGraph& graph) {
  Pairing pairing(input, output);
  Finding finding = pairing.Build();
  if (IsWrong(finding)) return finding;
  const RowTable rows(input, graph);
  const bool guarded = std::any_of(output.instructions.begin(), output.instructions.end(),
                                   [](const Instruction& inst) { return inst.role == Role::kGuard; });
  const bool is_function = input.IsFunction();
  const Subject subject{
      input, output, options, graph, rows, pairing, guarded, is_function, is_function || input.HasStackCalls()};
  if (Finding breach = CheckConstraints(subject); !finding || IsWrong(breach)) finding = std::move(breach);
  if (!finding) finding = WriteAndProve(subject);
  if (finding && !IsWrong(finding)) AddPairs(subject, finding->suspicion);
  return finding;
}

// With no size, no byte of scratch is known to be free.
Finding CheckOwnScratch(const Kernel& input, const Kernel& output, const CheckOptions& options) {
  const auto count = [](const Kernel& kernel) {
    return std::count_if(kernel.instructions.begin(), kernel.instructions.end(), [](const Instruction& inst) {
      return IsScratchIntrinsic(inst.opcode) || IsSend(inst.opcode);
    });
  };
  if (options.spill_offset_bytes != 0 || (count(output) <= count(input) && !input.HasStackCalls())) return std::nullopt;
  const InstId access = FindUnsizedScratchAccess(input);
  if (!access.valid()) return std::nullopt;
  return Wrong(input, input.instructions[access], "uses scratch of no stated size, which spills and frames overwrite; ",
               "`//.private_bytes N` states it");
}

Finding FindFault(const Kernel& input, const Kernel& output, const CheckOptions& options) {
  if (Finding finding = CheckMachine(input, output)) return finding;
  if (const absl::Status valid = Validate(output); !valid.ok())
    return CheckResult{Verdict::kWrong, std::string(valid.message())};
  if (Finding finding = CheckDeclares(input, output)) return finding;
  if (Finding finding = CheckOwnScratch(input, output, options)) return finding;
  if (Finding finding = CheckHardwareCode(input, output, options)) return finding;
  const absl::StatusOr<FlowGraph> graph = BuildFlowGraph(input);
  if (!graph.ok()) return CheckResult{Verdict::kNotProved, std::string(graph.status().message())};

  if (!input.attributes.cm || input.IsFunction() || input.blocks.size() != output.blocks.size())
    return FindFaultInCode(input, output, options, *graph);
  return FindFaultInCode(WithFullMask(input, *graph), WithFullMask(output, *graph), options, *graph);
}

}  // namespace
}  // namespace check

CheckResult Check(const visa::Kernel& input, const visa::Kernel& output, const CheckOptions& options) {
  const std::vector<int> order = OrderBetween(input, output);
  if (order.empty()) return check::FindFault(input, output, options).value_or(CheckResult());
  const absl::StatusOr<visa::Kernel> reordered = InProvedOrder(input, order);
  if (!reordered.ok()) return {Verdict::kWrong, std::string(reordered.status().message())};
  return check::FindFault(*reordered, output, options).value_or(CheckResult());
}

}  // namespace spillway::regalloc
