// The state of one simulated thread, and the access to it that all kinds of instruction share.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "visa/sim/compare.h"
#include "visa/sim/memory.h"
#include "visa/sim/trace.h"
#include "visa/sim/unit.h"
#include "visa/support/strings.h"

namespace spillway::visa::sim {

// One call of a kernel or a function.
struct Activation {
  const Unit* unit = nullptr;
  IdVector<VarId, Extent> variables;  // empty until the variable is first used
  int first_cell = 0;
  // The scratch that it may address.
  int scratch_begin = 0;
  int scratch_end = 0;
  std::vector<Cell> registers_at_entry;
};

// The lanes of one instruction, counted from its first channel.
struct Enables {
  Channels on = 0;
  Channels unsure = 0;       // the predicate is undefined
  Channels passed_over = 0;  // what it writes goes stale: those that are off, if it has no predicate

  Channels touched() const { return on | unsure; }
};

class Machine {
 public:
  // Where the accumulator's second part starts, which holds the extra precision that `madm` keeps.
  static constexpr int kMacroAccumulatorByte = 1024;

  Machine(const Kernel& root, const SimOptions& options, uint64_t seed, Trace& trace);

  const SimOptions& options() const { return options_; }
  // The source of all data in the run. It is the same for the input and the output.
  uint64_t seed() const { return seed_; }
  Memory& memory() { return memory_; }
  const Memory& memory() const { return memory_; }
  Trace& trace() { return trace_; }
  Channels active() const { return active_; }
  void set_active(Channels channels);

  Activation& Push(const Unit& unit);
  void Pop();
  int depth() const { return Count(activations_); }
  const Activation& activation() const { return activations_.back(); }
  const Unit& unit() const { return *activation().unit; }
  const Kernel& kernel() const { return unit().kernel(); }
  int grf_bytes() const { return grf_bytes_; }

  Extent FileExtent(File file) const { return files_[static_cast<int>(file)]; }
  Extent Grfs(int first, int count) const {
    return FileExtent(File::kGrf).Part(first * grf_bytes_, count * grf_bytes_);
  }
  // The GRFs, the flags and a0.
  Extent AllocatedFiles() const { return {0, FileExtent(File::kAccumulator).base}; }
  // Empty for a variable with storage of its own that nothing has used.
  Extent FindVariable(VarId id) const;
  Extent VariableExtent(VarId id);
  // What the operand's offset counts from.
  Extent ExtentOf(const Operand& operand);
  Value Load(Extent extent, int offset, int bytes) const { return memory_.Load(extent, offset, bytes, active_); }
  std::vector<Cell> Read(Extent extent, int offset, int bytes) const {
    return memory_.Read(extent, offset, bytes, active_);
  }

  PointerId PointerTo(Extent target);
  Extent TargetOf(PointerId pointer) const;

  // A bit for each of the first `lanes` lanes. All are set if there is no predicate.
  Value PredicateOf(const Instruction& inst, int lanes);
  Channels UnmaskedLanes(const Instruction& inst) const;
  Enables EnablesOf(const Instruction& inst);

  // The dword of r0, the thread's header, at that byte.
  uint32_t HeaderDword(int byte) const;
  // What s0.7:uq held at the start.
  uint64_t scratch_surface() const { return scratch_surface_; }
  // A return address has as many bytes as the ABI says, all of which follow from one number.
  void StoreReturnAddress(Extent extent, int offset, uint64_t number);
  bool HoldsReturnAddress(Extent extent, int offset, uint64_t number) const;
  // SP or FP, in bytes.
  std::optional<int> StackRegister(int byte) const;
  std::optional<int> FramePointer() const;
  Cell ScratchAt(int address) const;
  void SetScratch(int address, Cell cell);
  void ForgetScratchFrom(int address);

  // Events, and failures, belong to the instruction that was last announced.
  void Announce(const Instruction& inst) { current_ = {&kernel(), &inst}; }
  void Open(EventKind kind);
  void Show(const Subject& subject, std::span<const Cell> cells);
  void Show(std::string_view what, Value value, int bytes);

  // Fails unless `fault` is empty.
  void Check(std::string_view fault);
  template <typename... Parts>
  void Fail(const Parts&... parts) {
    Check(Concat(parts...));
  }
  // What the input does next is not defined, so its run ends here. For the output, that is a failure.
  void GiveUp(std::string_view cause);
  void Stop() { running_ = false; }
  bool running() const { return running_; }
  const absl::Status& status() const { return status_; }

 private:
  const SimOptions& options_;
  uint64_t seed_;
  Trace& trace_;
  int grf_bytes_;
  Memory memory_;  // the register files, then the variables of each activation
  std::array<Extent, static_cast<int>(File::kSpecial) + 1> files_;
  Memory scratch_;  // from the first byte that the outermost activation may address
  std::vector<Activation> activations_;
  IdVector<PointerId, Extent> targets_;
  absl::flat_hash_map<std::pair<int, int>, PointerId> pointers_;
  uint64_t scratch_surface_ = 0;
  Channels active_ = 0;
  std::pair<const Kernel*, const Instruction*> current_;
  bool running_ = true;
  absl::Status status_;
};

}  // namespace spillway::visa::sim
