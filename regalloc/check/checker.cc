#include "regalloc/check/checker.h"

#include <algorithm>

#include "regalloc/check/constraints.h"
#include "regalloc/check/proof.h"

namespace spillway::regalloc {
namespace check {
namespace {

Finding FindFault(const Kernel& input, const Kernel& output, const CheckOptions& options) {
  if (input.target->name() != output.target->name() || input.grf_count != output.grf_count) {
    return CheckResult{Verdict::kNotProved, Concat(output.path, ": the output is for another machine than the input")};
  }
  if (const absl::Status valid = Validate(output); !valid.ok())
    return CheckResult{Verdict::kWrong, std::string(valid.message())};
  const absl::StatusOr<FlowGraph> graph = FlowGraph::Build(input);
  if (!graph.ok()) return CheckResult{Verdict::kNotProved, std::string(graph.status().message())};

  Pairing pairing(input, output);
  if (Finding finding = pairing.Build()) return finding;
  const RowTable rows(input, *graph);
  const bool guarded = std::any_of(output.instructions.begin(), output.instructions.end(),
                                   [](const Instruction& inst) { return inst.role == Role::kGuard; });
  const bool is_function = input.IsFunction();
  const Subject subject{
      input, output, options, *graph, rows, pairing, guarded, is_function, is_function || input.HasStackCalls()};
  if (Finding finding = CheckConstraints(subject)) return finding;
  Script script;
  if (Finding finding = WriteScript(subject, script)) return finding;
  return Prove(subject, script);
}

}  // namespace
}  // namespace check

CheckResult Check(const visa::Kernel& input, const visa::Kernel& output, const CheckOptions& options) {
  return check::FindFault(input, output, options).value_or(CheckResult());
}

}  // namespace spillway::regalloc
