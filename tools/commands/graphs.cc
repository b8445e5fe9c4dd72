// `spillsim color` and `spillsim graph`.
#include <nlohmann/json.hpp>

#include "regalloc/driver/allocate.h"
#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/cli/outputs.h"
#include "tools/commands/commands.h"
#include "tools/graphs/dimacs.h"
#include "tools/graphs/kernel_graph.h"
#include "visa/legalize/legalize.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

class ColorCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("GRAPH", file_, "A graph in DIMACS format; - is standard input");
    arguments.Number("--colors", "K", colors_, 1, kMaxColors,
                     "Spill the nodes that do not fit in K colours (default: use as few as can be found)");
    arguments.Text("--json", "FILE|-", json_, "Write the figures and each node's colour");
  }

  Exit Run() override { return Report(ColorFile()); }

 private:
  absl::Status ColorFile() const {
    SPILLWAY_RETURN_IF_ERROR(CheckOutputs({file_}, {{"--json", json_}}));
    SPILLWAY_ASSIGN_OR_RETURN(const std::string text, ReadFile(file_));
    SPILLWAY_ASSIGN_OR_RETURN(const InterferenceGraph graph, ReadDimacs(text, file_ == "-" ? "<stdin>" : file_));
    SPILLWAY_ASSIGN_OR_RETURN(const GraphColoring coloring,
                              Color(graph, colors_ == 0 ? std::nullopt : std::optional(colors_)));
    if (!json_.empty()) SPILLWAY_RETURN_IF_ERROR(WriteFile(json_, JsonOf(graph, coloring)));
    if (IsStandardOutput(json_)) return absl::OkStatus();
    return WriteFile("-", Concat(StemOf(file_), ": ", graph.node_count(), " nodes, ", graph.edge_count(), " edges, ",
                                 coloring.colors_used, " colours, ", coloring.spilled.size(), " spilled\n"));
  }

  std::string JsonOf(const InterferenceGraph& graph, const GraphColoring& coloring) const {
    std::vector<int> spilled = coloring.spilled;
    for (int& node : spilled) ++node;  // as the file counts them
    const nlohmann::ordered_json json = {{"name", StemOf(file_)},       {"nodes", graph.node_count()},
                                         {"edges", graph.edge_count()}, {"colors", coloring.colors_used},
                                         {"spilled", spilled},          {"assignment", coloring.colors}};
    return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
  }

  std::string file_;
  std::string json_;
  int colors_ = 0;
};

class GraphCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("KERNEL", file_, "A G4 dump or a .visaasm file; - is standard input");
    arguments.Choice("--format", format_, {"dimacs", "dot"}, "DIMACS for `spillsim color`, or Graphviz");
    arguments.Text("-o,--output", "FILE", output_, "Write here instead of to standard output");
    machine_.Declare(arguments);
  }

  Exit Run() override { return Report(Export()); }

 private:
  absl::Status Export() const {
    SPILLWAY_RETURN_IF_ERROR(CheckOutputs({file_, machine_.target_file}, {{"-o", output_}}));
    SPILLWAY_ASSIGN_OR_RETURN(const visa::ReadOptions options, machine_.Resolve());
    SPILLWAY_ASSIGN_OR_RETURN(visa::Kernel kernel, LoadKernel(file_, options));
    if (machine_.legalize && !kernel.allocated) {
      SPILLWAY_ASSIGN_OR_RETURN(kernel, visa::Legalize(kernel));
    }
    SPILLWAY_ASSIGN_OR_RETURN(const regalloc::Allocation allocation,
                              regalloc::Allocator().Allocate(kernel, {.record_locations = true}));
    SPILLWAY_ASSIGN_OR_RETURN(const KernelGraph graph, BuildKernelGraph(kernel, allocation.insight));
    return WriteFile(output_, format_ == "dot" ? PrintGraphviz(graph) : PrintDimacs(graph));
  }

  std::string file_;
  std::string format_ = "dimacs";
  std::string output_ = "-";
  MachineFlags machine_;
};

}  // namespace

std::unique_ptr<Command> MakeColor() { return std::make_unique<ColorCommand>(); }
std::unique_ptr<Command> MakeGraph() { return std::make_unique<GraphCommand>(); }

}  // namespace spillway::tools
