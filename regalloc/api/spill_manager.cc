#include "spillway/spill_manager.h"

#include "regalloc/api/conversions.h"
#include "regalloc/driver/spill_rounds.h"
#include "visa/support/status.h"

namespace spillway {

struct SpillManager::Impl {
  // `rounds` refers to these two.
  Kernel input;
  std::shared_ptr<const Options> options;
  regalloc::SpillRounds rounds;
  Kernel spilled = api::Access::Derive(input, rounds.job().kernel());
};

namespace {

absl::Status ForeignVariable(const Kernel& kernel) {
  return BadInput(api::Access::Of(kernel).path, ": a variable was named that the kernel does not have");
}

// A node's barred registers become edges to precoloured nodes.
void AddRegisterNodes(std::span<const host::Node> nodes, RegisterGraph& result,
                      std::vector<std::pair<int, int>>& edges) {
  for (int color = 0; color < result.color_count; ++color) {
    const int added = result.graph.AddNode({.precolor = color, .spill_cost = kNeverSpill});
    for (int node = 0; node < Count(nodes); ++node) {
      if (nodes[node].barred.Has(color)) edges.emplace_back(node, added);
    }
  }
}

}  // namespace

absl::StatusOr<SpillManager> SpillManager::Create(const Kernel& kernel, const SpillOptions& options) {
  const auto kept = std::make_shared<const Options>(Options{.stage = options.stage,
                                                            .budget = options.budget,
                                                            .reserved_grfs = options.reserved_grfs,
                                                            .message = options.message,
                                                            .spill_offset_bytes = options.spill_offset_bytes,
                                                            .skip_leaf_descriptor = options.skip_leaf_descriptor,
                                                            .verify = options.verify,
                                                            .record_locations = false,
                                                            .spill_sizes = options.spill_sizes});
  SPILLWAY_RETURN_IF_ERROR(api::CheckOptions(kernel, *kept));
  SPILLWAY_ASSIGN_OR_RETURN(regalloc::SpillRounds rounds, regalloc::SpillRounds::Start(api::Access::Of(kernel), *kept));
  return api::Access::Make<SpillManager>(kernel, kept, std::move(rounds));
}

const Kernel& SpillManager::kernel() const { return impl_->spilled; }

int SpillManager::scratch_bytes() const {
  const regalloc::Job& job = impl_->rounds.job();
  return job.spill_end() == job.layout().scratch.base ? 0 : job.spill_end().count;
}

absl::StatusOr<SpillManager> SpillManager::Spill(std::span<const Variable> variables) const {
  std::vector<visa::VarId> ids;
  for (const Variable variable : variables) {
    if (!api::Has(kernel(), variable)) return ForeignVariable(kernel());
    ids.emplace_back(variable.id);
  }
  regalloc::SpillRounds rounds = impl_->rounds;
  SPILLWAY_RETURN_IF_ERROR(rounds.Spill(ids));
  return api::Access::Make<SpillManager>(impl_->input, impl_->options, std::move(rounds));
}

absl::StatusOr<RegisterGraph> SpillManager::Interference(File file) const {
  const visa::Kernel& code = api::Access::Of(kernel());
  if (file >= File::kSpecial) return BadInput(code.path, ": only GRFs, flags and addresses are allocated");
  const auto own_file = static_cast<visa::File>(file);
  SPILLWAY_ASSIGN_OR_RETURN(const host::Analysis analysis, impl_->rounds.Analyze(host::Detail::kInterference));
  RegisterGraph result{.color_bytes = g4::RowBytesOf(code, own_file)};
  result.color_count = code.target->FileBytes(own_file, code.grf_count) / result.color_bytes;
  std::vector<host::Node> nodes;
  std::vector<int> node_of(analysis.nodes.size(), host::kNone);
  for (int index = 0; index < Count(analysis.nodes); ++index) {
    const host::Node& node = analysis.nodes[index];
    if (node.file != g4::NumberOf(code, own_file)) continue;
    const double cost = impl_->rounds.CanSpill(visa::VarId(node.variable)) ? node.weight : kNeverSpill;
    node_of[index] = result.graph.AddNode({.size = node.registers, .alignment = node.alignment, .spill_cost = cost});
    result.variables.push_back({node.variable, api::Access::OwnerOf(kernel())});
    nodes.push_back(node);
  }
  std::vector<std::pair<int, int>> edges;
  for (const auto& [a, b] : analysis.edges) {
    if (node_of[a] != host::kNone) edges.emplace_back(node_of[a], node_of[b]);
  }
  AddRegisterNodes(nodes, result, edges);
  result.graph.AddEdges(edges);
  if (!result.graph.status().ok()) return DoesNotFit(code.path, ": ", result.graph.status().message());
  return result;
}

absl::StatusOr<Result> SpillManager::Finish(std::span<const Assignment> assignments) const {
  const visa::Kernel& code = api::Access::Of(kernel());
  IdVector<visa::VarId, int> first_bytes(code.variables.size(), host::kNone);
  for (const Assignment& each : assignments) {
    if (!api::Has(kernel(), each.variable)) return ForeignVariable(kernel());
    const visa::VarId id(each.variable.id);
    const auto refuse = [&](std::string_view cause) {
      return BadInput(code.path, ": '", code.NameOf(id), "' ", cause);
    };
    if (code.variables[id].placed() || code.variables[id].alias.valid())
      return refuse("is pre-assigned or an alias, so it takes no place");
    if (each.byte < 0) return refuse("would start before its file");
    if (std::exchange(first_bytes[id], each.byte) != host::kNone) return refuse("has been given two places");
  }
  SPILLWAY_ASSIGN_OR_RETURN(regalloc::Allocation allocation, regalloc::SpillRounds(impl_->rounds).Finish(first_bytes));
  Result result = api::ToResult(impl_->input, *impl_->options, std::move(allocation));
  if (impl_->options->verify) SPILLWAY_RETURN_IF_ERROR(result.Verify());
  return result;
}

}  // namespace spillway
