#include "tools/cli/alloc_flags.h"

#include "absl/strings/numbers.h"
#include "regalloc/api/access.h"
#include "visa/support/bit_set.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

absl::StatusOr<std::vector<int>> ParseNumbers(std::string_view flag, std::string_view text) {
  std::vector<int> grfs;
  for (const std::string_view item : Split(text, ", ")) {
    const size_t dash = item.find('-');
    int first = 0;
    int last = 0;
    if (!absl::SimpleAtoi(ToAbsl(item.substr(0, dash)), &first) ||
        !absl::SimpleAtoi(ToAbsl(dash == std::string_view::npos ? item : item.substr(dash + 1)), &last) ||
        first > last || last >= RegisterSet::kSize) {
      return BadInput(flag, ": '", item, "' is neither a number of the GRF file nor a range such as 112-127");
    }
    for (int grf = first; grf <= last; ++grf) grfs.push_back(grf);
  }
  return grfs;
}

}  // namespace

void AllocFlags::DeclareRegisters(Arguments& arguments) {
  arguments.Number("--budget", "N", budget, 1, RegisterSet::kSize,
                   "Keep everything below rN, except what the hardware or the ABI places higher");
  arguments.Text("--reserve", "N,N-M,...", reserve, "Allocate nothing in these GRFs");
}

void AllocFlags::DeclareLimits(Arguments& arguments) {
  DeclareRegisters(arguments);
  arguments.Text("--force-spill", "all|NAME,...", force_spill, "Send these variables through memory at every use");
}

void AllocFlags::Declare(Arguments& arguments) {
  DeclareLimits(arguments);
  arguments.Choice("--mode", mode, {"color", "linear"}, "Colouring, or a quicker linear scan");
  arguments.Choice("--emit", emit, {"intrinsics", "g4", "asm"}, "The stage of the output");
  DeclareScratch(arguments);
}

void AllocFlags::DeclareForSpilling(Arguments& arguments) {
  DeclareRegisters(arguments);
  DeclareScratch(arguments);
}

void AllocFlags::DeclareScratch(Arguments& arguments) {
  arguments.Choice("--message", message, {"auto", "hword", "oword", "lsc"}, "The form of spill messages");
  arguments.Number("--spill-offset", "BYTES", spill_offset, 0, 1 << 26, "Place spills above this much private memory");
  arguments.Text("--spill-sizes", "N,N-M,...", spill_sizes,
                 "The GRFs that one spill or fill may move; 1 must be among them");
  arguments.Flag("--skip-leaf-descriptor", skip_leaf_descriptor,
                 "Let a function that calls nothing omit its frame descriptor");
}

absl::StatusOr<spillway::Options> AllocFlags::OptionsFor(const spillway::Kernel& kernel, std::string_view path) const {
  spillway::Options options;
  options.tier = mode == "linear" ? Tier::kLinear : Tier::kColor;
  options.stage = emit == "intrinsics" ? Stage::kIntrinsics : emit == "asm" ? Stage::kAssembly : Stage::kG4;
  if (message != "auto")
    options.message = message == "hword"   ? SpillMessage::kHword
                      : message == "oword" ? SpillMessage::kOword
                                           : SpillMessage::kLsc;
  options.budget = budget;
  SPILLWAY_ASSIGN_OR_RETURN(options.reserved_grfs, ParseNumbers("--reserve", reserve));
  SPILLWAY_ASSIGN_OR_RETURN(options.spill_sizes, ParseNumbers("--spill-sizes", spill_sizes));
  options.spill_offset_bytes = spill_offset;
  options.skip_leaf_descriptor = skip_leaf_descriptor;
  options.reorder = reorder;
  options.record_locations = false;
  options.force_spill_all = force_spill == "all";
  if (options.force_spill_all) return options;
  SPILLWAY_ASSIGN_OR_RETURN(options.force_spill, FindVariables(kernel, path, "--force-spill", force_spill));
  return options;
}

absl::StatusOr<Options> AllocFlags::For(const visa::Kernel& kernel) const {
  const auto published = api::Access::Make<spillway::Kernel>(kernel, /*owner=*/1U);
  return OptionsFor(published, kernel.path);
}

absl::StatusOr<std::vector<spillway::Variable>> FindVariables(const spillway::Kernel& kernel, std::string_view path,
                                                              std::string_view flag, std::string_view names) {
  std::vector<spillway::Variable> variables;
  for (const std::string_view name : Split(names, ", ")) {
    const std::optional<spillway::Variable> variable = kernel.FindVariable(name);
    if (!variable) return BadInput(path, ": ", flag, ": there is no variable '", name, "'");
    variables.push_back(*variable);
  }
  return variables;
}

}  // namespace spillway::tools
