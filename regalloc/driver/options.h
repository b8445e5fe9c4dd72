// What a caller can ask of an allocation.
#pragma once

#include <optional>
#include <vector>

#include "regalloc/log/log.h"
#include "visa/ir/kernel.h"

namespace spillway::regalloc {

enum class Tier : uint8_t { kColor, kLinear };
enum class Stage : uint8_t { kIntrinsics, kG4, kAssembly };

struct AllocOptions {
  Tier tier = Tier::kColor;
  Stage stage = Stage::kG4;
  // Keeps everything below this GRF, except what the hardware or the ABI places. 0 means the whole file.
  int budget = 0;
  std::vector<int> reserved_grfs;
  bool force_spill_all = false;
  std::vector<visa::VarId> force_spill;
  std::optional<visa::Message> message;
  // Spills go above this byte of scratch, and above the kernel's own private memory.
  int spill_offset_bytes = 0;
  std::vector<int> spill_sizes;  // the GRFs that a spill or fill intrinsic may move; empty for any
  bool skip_leaf_frame_descriptor = false;
  // Gives up, with absl::StatusCode::kAborted, once the weighted traffic is known to be more rows than this.
  std::optional<double> give_up_above_rows;
  bool want_insight = false;
  Log::Sink logger;
  LogLevel log_level = LogLevel::kPhases;
};

}  // namespace spillway::regalloc
