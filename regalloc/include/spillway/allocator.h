// Register allocation, and the proof that an allocation is right.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "spillway/kernel.h"
#include "spillway/log.h"
#include "spillway/result.h"

namespace spillway {

enum class Tier : uint8_t {
  kColor,   // the best code
  kLinear,  // the quickest compilation
};

enum class Stage : uint8_t {
  kIntrinsics,  // spills and fills stay Opcode::kSpill and kFill, for a backend with messages of its own
  kG4,          // they are messages
  kAssembly,    // also, markers are gone, r0 is copied, and inserted NoMask code is guarded
};

enum class SpillMessage : uint8_t { kHword, kOword, kLsc };

// Gives a GRF variable one place for the whole kernel.
struct Pin {
  Variable variable;
  int grf = 0;
  int byte = 0;
};

struct Options {
  Tier tier = Tier::kColor;
  Stage stage = Stage::kG4;

  // Keeps everything below this GRF, except what the hardware or the ABI places. 0 means the whole file.
  int budget = 0;
  std::vector<int> reserved_grfs = {};
  std::vector<Pin> pins = {};
  // Picks the smallest register mode whose weighted traffic is at most this many rows, or else the largest.
  std::optional<double> auto_grf_threshold = {};

  std::vector<Variable> forbid_spill = {};
  std::vector<Variable> force_spill = {};
  bool force_spill_all = false;
  std::optional<SpillMessage> message = {};  // by default the target's best
  int spill_offset_bytes = 0;                // spills go above this byte of scratch
  bool skip_leaf_descriptor = false;         // lets a function that calls nothing omit its frame descriptor
  // Fails with kAborted as soon as the weighted traffic is known to be more rows than this.
  std::optional<double> give_up_above_rows = {};

  // Rewrites operands that are in the wrong register bank, instead of refusing them.
  bool legalize = false;
  // Proves and simulates the result, which takes many times as long as allocating it.
  bool verify = false;
  // For Result::LocationsOf. Turn it off to save time.
  bool record_locations = true;
  // Called on the calling thread, with each line of `log_level` or a coarser one. What it throws is ignored.
  std::function<void(std::string_view)> logger = {};
  LogLevel log_level = LogLevel::kPhases;

  // The GRFs that one spill or fill may move. They must include 1. Empty allows any number.
  std::vector<int> spill_sizes = {};
  // Lets instructions change places within their blocks, where that saves cycles. Result::input() has the new order.
  bool reorder = false;
};

absl::StatusOr<Result> Allocate(const Kernel& kernel, const Options& options = {});

// Keeps its memory from one kernel to the next. One object serves one thread at a time; separate ones share nothing.
// A call that is made while another is running, as from a logger, fails with kFailedPrecondition.
class Allocator {
 public:
  Allocator();
  ~Allocator();
  Allocator(Allocator&&) noexcept;
  Allocator& operator=(Allocator&&) noexcept;

  absl::StatusOr<Result> Allocate(const Kernel& kernel, const Options& options = {});
  // Statistics::peak_pressure_grfs, without allocating.
  absl::StatusOr<int> EstimatePressure(const Kernel& kernel);

 private:
  struct Impl;
  Impl& impl();

  std::unique_ptr<Impl> impl_;
};

// What the allocator was allowed to use.
struct CheckLimits {
  int budget = 0;
  int spill_offset_bytes = 0;
  std::optional<int> scratch_bytes = {};  // as Result::scratch_bytes
};

// Proves that `output`, from any allocator, does what `input` does. Fails with kDataLoss if it breaks a rule of the
// hardware or the ABI, and with kUnknown if there is no proof.
absl::Status CheckAllocation(const Kernel& input, const Kernel& output, const CheckLimits& limits = {});

}  // namespace spillway
