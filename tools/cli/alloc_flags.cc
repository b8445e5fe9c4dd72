#include "tools/cli/alloc_flags.h"

#include "visa/support/bit_set.h"
#include "visa/support/status.h"

namespace spillway::tools {

void AllocFlags::Declare(Arguments& arguments) {
  arguments.Number("--budget", "N", budget, 1, RegisterSet::kSize,
                   "Keep everything below rN, except what the hardware or the ABI places higher");
  arguments.Text("--force-spill", "all|NAME,...", force_spill, "Send these variables through memory at every use");
  arguments.Choice("--mode", mode, {"color", "linear"}, "Colouring, or a quicker linear scan");
  arguments.Choice("--emit", emit, {"intrinsics", "g4", "asm"}, "The stage of the output");
  arguments.Choice("--message", message, {"auto", "hword", "oword", "lsc"}, "The form of spill messages");
  arguments.Number("--spill-offset", "BYTES", spill_offset, 0, 1 << 26, "Place spills above this much private memory");
  arguments.Flag("--skip-leaf-descriptor", skip_leaf_descriptor,
                 "Let a function that calls nothing omit its frame descriptor");
}

absl::StatusOr<regalloc::AllocOptions> AllocFlags::For(const visa::Kernel& kernel) const {
  using regalloc::Stage;
  regalloc::AllocOptions options;
  options.tier = mode == "linear" ? regalloc::Tier::kLinear : regalloc::Tier::kColor;
  options.stage = emit == "intrinsics" ? Stage::kIntrinsics : emit == "asm" ? Stage::kAssembly : Stage::kG4;
  for (const visa::Message form : {visa::Message::kHword, visa::Message::kOword, visa::Message::kLsc}) {
    if (message == NameOf(form)) options.message = form;
  }
  options.budget = budget;
  options.spill_offset_bytes = spill_offset;
  options.skip_leaf_frame_descriptor = skip_leaf_descriptor;
  options.force_spill_all = force_spill == "all";
  if (options.force_spill_all) return options;
  for (const std::string_view name : Split(force_spill, ", ")) {
    const std::optional<visa::VarId> variable = kernel.FindVariable(name);
    if (!variable) return BadInput(kernel.path, ": --force-spill: there is no variable '", name, "'");
    options.force_spill.push_back(*variable);
  }
  return options;
}

}  // namespace spillway::tools
