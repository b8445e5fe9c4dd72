#include "visa/sim/compare.h"

#include <vector>

#include "visa/sim/route.h"
#include "visa/sim/run.h"
#include "visa/sim/thread.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

// Steering heads for the end after this many blocks for each block of the program, and some for a small program.
constexpr int64_t kVisitsPerBlock = 4;
constexpr int64_t kSpareVisits = 64;
// The way to the end may still be long, because of nested subroutines.
constexpr int64_t kPatience = 8;
// Without steering, loops run as long as their flags say. An output may also add a loop over the channels.
constexpr int64_t kExactPatience = 2 * sim::kChannelCount;
// Focused runs go on until there have been this many, or until the input has run this many instructions in them.
constexpr int kMostFocusedRuns = 100;
constexpr int64_t kFocusedInstructions = 200'000;

class Comparison {
 public:
  explicit Comparison(const SimOptions& options) : options_(options), steering_(options.seed) {}

  // The outputs may be null, all together.
  absl::Status Load(std::span<const LinkedUnit> program) {
    if (program.empty()) return BadInput("there is no kernel to run");
    inputs_.reserve(program.size());  // outputs point into it
    for (const LinkedUnit& unit : program) {
      if (unit.input->grf_bytes() != program[0].input->grf_bytes() ||
          unit.input->grf_count != program[0].input->grf_count) {
        return BadInput(unit.input->path, ": its registers are not those of ", program[0].input->path);
      }
      SPILLWAY_ASSIGN_OR_RETURN(sim::Unit input, sim::Unit::OfInput(*unit.input));
      inputs_.push_back(std::move(input));
      budget_ += kVisitsPerBlock * unit.input->blocks.size();
      if (unit.output == nullptr) continue;
      SPILLWAY_ASSIGN_OR_RETURN(sim::Unit output, sim::Unit::OfOutput(*unit.output, inputs_.back()));
      outputs_.push_back(std::move(output));
    }
    return absl::OkStatus();
  }

  absl::Status RunFocused(const Focus& focus) {
    probed_in_input_.resize(inputs_.front().kernel().instructions.size());
    probed_in_output_.resize(outputs_.front().kernel().instructions.size());
    for (const auto& [in_input, in_output] : focus.pairs) {
      if (!inputs_.front().kernel().instructions.ids().contains(in_input) ||
          !outputs_.front().kernel().instructions.ids().contains(in_output))
        return BadInput("the focus names an instruction that the kernel does not have");
      probed_in_input_[in_input.index()] = probed_in_output_[in_output.index()] = true;
    }
    sim::Routes routes(inputs_.front(), focus, options_.seed);
    for (int run = 0; run < options_.runs || (run < kMostFocusedRuns && instructions_ < kFocusedInstructions); ++run) {
      steering_.Follow(routes.Next());
      SPILLWAY_RETURN_IF_ERROR(Run(run, {}, {}));
    }
    return absl::OkStatus();
  }

  absl::Status Run(int run, const Observer& on_input, const Observer& on_output) {
    const Kernel& root = inputs_.front().kernel();
    const uint64_t seed = Mix(Mix(options_.seed, 0), run);
    sim::Channels mask = steering_.StartRun(run, root.simd_size);
    if (root.attributes.cm && !root.IsFunction()) mask = static_cast<sim::Channels>(LowBits(root.simd_size));
    const int64_t patience = options_.exact ? kExactPatience : kPatience;
    sim::Trace trace;
    sim::Machine first(root, options_, seed, trace);
    const sim::RunOutcome recorded =
        RunThread(first, {inputs_, mask, steering_, on_input, probed_in_input_, budget_, patience * budget_});
    instructions_ += recorded.instructions;
    if (!first.status().ok() || outputs_.empty()) return first.status();

    trace.StartReplay(recorded.ended);
    sim::Machine second(outputs_.front().kernel(), options_, seed, trace);
    RunThread(second, {outputs_, mask, steering_, on_output, probed_in_output_, 0,
                       patience * (recorded.blocks + kSpareVisits)});
    if (second.status().ok()) return absl::OkStatus();
    return WrongResult(second.status().message(), " (run ", run, ", dispatch mask 0x", absl::Hex(mask), ")");
  }

 private:
  const SimOptions& options_;
  sim::Steering steering_;
  std::vector<sim::Unit> inputs_;
  std::vector<sim::Unit> outputs_;
  std::vector<bool> probed_in_input_;
  std::vector<bool> probed_in_output_;
  int64_t budget_ = kSpareVisits;
  int64_t instructions_ = 0;
};

absl::Status ObserveUnit(const LinkedUnit& unit, const SimOptions& options, const Observer& on_input,
                         const Observer& on_output) {
  Comparison comparison(options);
  SPILLWAY_RETURN_IF_ERROR(comparison.Load({&unit, 1}));
  return comparison.Run(0, on_input, on_output);
}

}  // namespace

absl::Status CompareLinkedRuns(std::span<const LinkedUnit> program, const SimOptions& options) {
  Comparison comparison(options);
  SPILLWAY_RETURN_IF_ERROR(comparison.Load(program));
  for (int run = 0; run < options.runs; ++run) SPILLWAY_RETURN_IF_ERROR(comparison.Run(run, {}, {}));
  return absl::OkStatus();
}

absl::Status CompareRuns(const Kernel& input, const Kernel& output, const SimOptions& options) {
  const LinkedUnit unit{&input, &output};
  return CompareLinkedRuns({&unit, 1}, options);
}

absl::Status CompareFocusedRuns(const Kernel& input, const Kernel& output, const Focus& focus,
                                const SimOptions& options) {
  const LinkedUnit unit{&input, &output};
  Comparison comparison(options);
  SPILLWAY_RETURN_IF_ERROR(comparison.Load({&unit, 1}));
  return comparison.RunFocused(focus);
}

absl::Status ObserveRun(const Kernel& input, const Kernel& output, const SimOptions& options, const Observer& on_input,
                        const Observer& on_output) {
  return ObserveUnit({&input, &output}, options, on_input, on_output);
}

absl::Status ObserveRun(const Kernel& input, const SimOptions& options, const Observer& on_input) {
  return ObserveUnit({&input, nullptr}, options, on_input, {});
}

SimByte ThreadView::VariableByte(VarId variable, int offset) const {
  return ByteOf(machine_.memory().At(machine_.FindVariable(variable), offset).Under(machine_.active()));
}

SimByte ThreadView::RegisterByte(File file, int offset) const {
  return ByteOf(machine_.memory().At(machine_.FileExtent(file), offset).Under(machine_.active()));
}

SimByte ThreadView::ScratchByte(int address) const { return ByteOf(machine_.ScratchAt(address)); }
std::optional<int> ThreadView::FramePointer() const { return machine_.FramePointer(); }
uint32_t ThreadView::active_channels() const { return machine_.active(); }

}  // namespace spillway::visa
