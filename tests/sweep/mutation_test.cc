// Corrupts allocated kernels, and holds the checker to the simulator: no mutant that runs wrongly may be proved.
#include <array>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "absl/strings/str_format.h"
#include "regalloc/check/checker.h"
#include "regalloc/driver/allocate.h"
#include "tests/support/fixtures.h"
#include "tools/gen/generator.h"
#include "visa/ir/footprint.h"
#include "visa/ir/message.h"
#include "visa/ir/validate.h"
#include "visa/sim/compare.h"
#include "visa/support/random.h"
#include "visa/text/printer.h"

namespace spillway::regalloc {
namespace {

using visa::File;
using visa::InstId;
using visa::Instruction;
using visa::Kernel;
using visa::Operand;
using visa::Role;

// One instruction of an allocated kernel, about to be corrupted.
struct Victim {
  const Kernel& input;
  Kernel& kernel;
  InstId id;
  Random& random;

  Instruction& inst() const { return kernel.instructions[id]; }
  int NearbyRows() const { return kernel.grf_bytes() * random.OneOf({-2, -1, 1, 2}); }
};

// Each mutation returns false if it does not apply to the victim.
bool Shift(Operand& operand, int bytes) {
  if (!operand.is_direct(File::kGrf)) return false;
  operand.offset += bytes;
  return true;
}

bool Drop(const Victim& victim, Role role) {
  if (victim.inst().role != role) return false;
  victim.inst() = Serving(victim.inst(), role, Instruction());
  return true;
}

bool MoveSource(const Victim& victim) { return Shift(victim.inst().src(victim.random.Below(2)), victim.NearbyRows()); }
bool MoveDestination(const Victim& victim) { return Shift(victim.inst().dst(), victim.NearbyRows()); }
bool DropFill(const Victim& victim) { return Drop(victim, Role::kFill); }
bool DropSpill(const Victim& victim) { return Drop(victim, Role::kSpill); }
bool DropRemat(const Victim& victim) { return Drop(victim, Role::kRemat) || Drop(victim, Role::kMove); }
bool DropSetUp(const Victim& victim) { return Drop(victim, Role::kSetup) || Drop(victim, Role::kFrame); }

bool MoveScalar(const Victim& victim) {
  Operand& dst = victim.inst().dst();
  return victim.inst().exec_size == 1 && Shift(dst, SizeOf(dst.type));
}

// Every reference follows, so only interference can give this one away.
bool MoveVariable(const Victim& victim) {
  if (victim.inst().inserted() || !victim.inst().dst().is_direct(File::kGrf)) return false;
  const Operand& moved = victim.input.instructions[victim.inst().origin].dst();
  const int distance = victim.NearbyRows();
  if (!moved.is_variable()) return false;
  for (Instruction& inst : victim.kernel.instructions) {
    for (const visa::Port port : visa::kPorts) {
      if (inst.inserted()) continue;
      const Operand& before = victim.input.instructions[inst.origin][port];
      if (before.is_variable() && before.variable() == moved.variable()) Shift(inst[port], distance);
    }
  }
  return true;
}

bool ChangeFlag(const Victim& victim) {
  Operand& flag = victim.inst().flag();
  flag.offset ^= 4;
  return flag.is_direct(File::kFlag);
}

// The next slot, wherever the message takes its address from.
bool ChangeSlot(const Victim& victim) {
  Instruction& inst = victim.inst();
  const auto add = [](Operand& immediate, int amount) {
    if (immediate.is_immediate()) immediate = Operand::Immediate(immediate.bits() + amount, immediate.type);
    return immediate.is_immediate();
  };
  const int row = victim.kernel.grf_bytes();
  if (inst.role == Role::kSetup) return add(inst.src(Count(inst.sources()) - 1), row);
  const std::optional<visa::ScratchMessage> message = inst.inserted() ? DecodeScratch(inst) : std::nullopt;
  if (!message) return false;
  if (message->form == visa::Message::kHword) return add(inst.src(Count(inst.sources()) - 1), row / visa::kHwordBytes);
  inst.message_offset += row;
  return victim.kernel.target->intel().lsc_immediate_offsets;
}

bool FlipMask(const Victim& victim) {
  Instruction& inst = victim.inst();
  inst.no_mask = !inst.no_mask;
  return inst.inserted();
}

bool SwapWithNext(const Victim& victim) {
  if (victim.inst().ends_block()) return false;
  Instruction& next = victim.kernel.instructions[victim.id.next()];
  std::swap(victim.inst(), next);
  return victim.inst().inserted() || next.inserted();
}

struct Mutation {
  std::string_view name;
  bool (*apply)(const Victim&);
};

constexpr auto kMutations = std::to_array<Mutation>({
    {"Read another GRF", MoveSource},
    {"Write another GRF", MoveDestination},
    {"Write the next element", MoveScalar},
    {"Move a whole variable", MoveVariable},
    {"Use another flag", ChangeFlag},
    {"Drop a fill", DropFill},
    {"Drop a spill", DropSpill},
    {"Drop a remat or a move", DropRemat},
    {"Drop set-up or frame code", DropSetUp},
    {"Address the next slot", ChangeSlot},
    {"Flip NoMask on inserted code", FlipMask},
    {"Swap inserted code with its neighbour", SwapWithNext},
});

class Campaign {
 public:
  // Tries each mutation once on the kernel's allocation, if it has one.
  void Attack(const Kernel& input, const Options& options) {
    const absl::StatusOr<Allocation> allocation = allocator_.Allocate(input, options);
    if (!allocation.ok()) return;
    const CheckOptions bounds{options.budget, options.spill_offset_bytes, allocation->scratch_bytes};
    ASSERT_EQ(Check(input, allocation->kernel, bounds).reason, "");
    for (int kind = 0; kind < Count(kMutations); ++kind) {
      Kernel mutant = allocation->kernel;
      const std::optional<InstId> changed = Mutate(input, kMutations[kind], allocation->kernel, mutant);
      if (!changed) continue;
      const absl::Status run = visa::CompareRuns(
          input, mutant, {.spill_offset_bytes = bounds.spill_offset_bytes, .scratch_bytes = bounds.scratch_bytes});
      const bool proved = Check(input, mutant, bounds).verdict == Verdict::kProved;
      EXPECT_TRUE(run.ok() || !proved) << input.name << ": " << kMutations[kind].name << ": "
                                       << PrintInstruction(mutant, mutant.instructions[*changed]) << ": " << run;
      ++tallies_[kind].mutants;
      tallies_[kind].by_simulator += run.ok() ? 0 : 1;
      tallies_[kind].by_checker += proved ? 0 : 1;
    }
  }

  // Prints the rows of the table in docs/checker.md.
  void Conclude() const {
    for (int kind = 0; kind < Count(kMutations); ++kind) {
      const Tally& tally = tallies_[kind];
      const std::string name(kMutations[kind].name);
      std::cout << absl::StrFormat("| %s | %d | %d | %d |\n", name, tally.mutants, tally.by_simulator,
                                   tally.by_checker);
      EXPECT_GT(tally.by_simulator, 0) << name << " never did any harm, so it tested nothing";
    }
  }

 private:
  struct Tally {
    int mutants = 0;
    int by_simulator = 0;
    int by_checker = 0;
  };

  // A mutant must still be well formed, or rejecting it would be too easy.
  std::optional<InstId> Mutate(const Kernel& input, const Mutation& mutation, const Kernel& allocated, Kernel& mutant) {
    constexpr int kAttempts = 200;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      const InstId id(random_.Below(allocated.instructions.size() - 1));
      if (!mutation.apply({input, mutant, id, random_})) {
        for (const InstId touched : {id, id.next()}) mutant.instructions[touched] = allocated.instructions[touched];
      } else if (Validate(mutant).ok()) {
        return id;
      } else {
        mutant.instructions = allocated.instructions;
      }
    }
    return std::nullopt;
  }

  Allocator allocator_;
  Random random_{1};
  std::array<Tally, kMutations.size()> tallies_;
};

// SPILLWAY_MUTATION_ROUNDS=N makes the tests N times as long.
int Rounds() {
  const char* rounds = std::getenv("SPILLWAY_MUTATION_ROUNDS");  // NOLINT(concurrency-mt-unsafe)
  return rounds != nullptr ? static_cast<int>(std::strtol(rounds, nullptr, 10)) : 1;
}

Options ModeFor(int number) {
  Options options;
  options.budget = number % 3 == 0 ? 64 : 0;
  options.force_spill_all = number % 3 == 1;
  options.spill_offset_bytes = number % 4 == 0 ? visa::kHwordReachBytes : 0;
  return options;
}

TEST(Mutation, CheckerRejectsEveryMutantThatTheSimulatorRejects) {
  constexpr int kGeneratedKernels = 100;
  Campaign campaign;
  int number = 0;
  for (const std::filesystem::path& path : testing::FilesIn(testing::SourcePath("tests/kernels/own"), ".g4")) {
    const Kernel input = testing::Load(path);
    for (int round = 0; round < Rounds(); ++round) campaign.Attack(input, ModeFor(number++));
  }
  for (int seed = 0; seed < kGeneratedKernels * Rounds(); ++seed) {
    campaign.Attack(testing::Must(gen::GenerateKernel({.seed = static_cast<uint64_t>(seed)})), ModeFor(seed));
  }
  campaign.Conclude();
}

}  // namespace
}  // namespace spillway::regalloc
