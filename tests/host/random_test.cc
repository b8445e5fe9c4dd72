// Random problems through the allocator, the checker and the interpreter. SPILLWAY_HOST_SEEDS=N runs N seeds of each,
// from SPILLWAY_HOST_FIRST_SEED on.
#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <optional>

#include "regalloc/driver/allocate.h"
#include "spill/order/orders.h"
#include "spill/order/permutation.h"
#include "spill/problem/machine_access.h"
#include "spill/spill_manager.h"
#include "tests/host/interpreter.h"
#include "tests/host/machines.h"
#include "tests/host/random_problem.h"
#include "tests/support/fixtures.h"
#include "tools/stress/brute_force.h"
#include "visa/support/random.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

int NumberIn(const char* variable, int usual) {
  const char* const given = std::getenv(variable);
  return given != nullptr ? std::stoi(given) : usual;
}

std::vector<int> Seeds(int usual) {
  std::vector<int> seeds(NumberIn("SPILLWAY_HOST_SEEDS", usual));
  std::iota(seeds.begin(), seeds.end(), NumberIn("SPILLWAY_HOST_FIRST_SEED", 0));
  return seeds;
}

std::string DifferenceInRuns(const host::Machine& machine, const host::Problem& problem, const host::Answer& answer,
                             int runs) {
  std::string difference;
  for (int run = 0; run < runs && difference.empty(); ++run) difference = FindDifference(machine, problem, answer, run);
  return difference;
}

// Returns the answer, unless the problem is refused.
std::optional<host::Answer> Trial(MachineKind kind, int seed, host::Allocator& allocator) {
  SCOPED_TRACE(Concat("seed ", seed));
  const host::Machine& machine = MachineOf(kind);
  const host::Problem problem = RandomProblem(kind, seed);
  absl::StatusOr<host::Answer> answer =
      allocator.Allocate(machine, problem, {.linear = seed % 4 == 0, .trace = seed % 5 == 0, .self_check = true});
  if (!answer.ok()) {
    // The file that the error blames must be one that has no room.
    const int file = host::CulpritOf(answer.status()).file;
    EXPECT_TRUE(absl::IsResourceExhausted(answer.status()) && file != host::kNone) << ErrorOf(answer);
    if (file != host::kNone) {
      EXPECT_EQ(stress::FindRoom(machine, problem, file), stress::Room::kTooLittle) << ErrorOf(answer);
    }
    return std::nullopt;
  }
  EXPECT_OK(host::Check(machine, problem, *answer));
  EXPECT_EQ(DifferenceInRuns(machine, problem, *answer, 2), "");
  return *std::move(answer);
}

template <typename T>
T& AnyOf(std::vector<T>& items, Random& random) {
  return items[random.Below(Count(items))];
}

void Shift(host::Place& place, Random& random) {
  if (place.kind == host::PlaceKind::kMemory) {
    place.byte += random.OneOf({-32, -4, 4, 32});
  } else if (random.Percent(85)) {
    place.number += random.OneOf({-4, -2, -1, 1, 2, 4});
  } else {
    place.byte ^= random.OneOf({1, 2, 4, 16});
  }
}

void ShiftVariable(const host::Problem& problem, host::Answer& answer, Random& random) {
  const int variable = random.Below(Count(problem.variables));
  const int by = random.OneOf({-4, -2, -1, 1, 2, 4});
  answer.homes[variable].place.number += by;
  for (int index = 0; index < Count(problem.operands); ++index)
    answer.places[index].number += problem.operands[index].variable == variable ? by : 0;
}

// One change that keeps the indices valid.
void Mutate(const host::Problem& problem, host::Answer& answer, Random& random) {
  const int choice = random.Below(answer.edits.empty() ? 2 : 9);
  if (choice == 0) return Shift(AnyOf(answer.places, random), random);
  if (choice == 1) return ShiftVariable(problem, answer, random);
  const auto edit = answer.edits.begin() + random.Below(Count(answer.edits));
  if (choice <= 3 || edit->kind > host::EditKind::kRepeat) {
    answer.edits.erase(edit);
  } else if (choice == 4 && edit + 1 != answer.edits.end() && edit[1].kind <= host::EditKind::kRepeat) {
    std::swap(edit[0], edit[1]);
    std::swap(edit[0].block, edit[1].block);
    std::swap(edit[0].before, edit[1].before);
  } else if (choice <= 6) {
    edit->block = random.Percent(70) ? edit->block : random.Below(Count(problem.blocks));
    edit->before = random.Between(problem.blocks[edit->block].first_instruction, EndOfBlock(problem, edit->block));
    std::ranges::stable_sort(answer.edits, {},
                             [](const host::Edit& each) { return std::pair(each.block, each.before); });
  } else if (edit->kind == host::EditKind::kRepeat) {
    Shift(AnyOf(answer.repeat_places, random), random);
  } else if (choice == 7 && edit->kind == host::EditKind::kSpill) {
    edit->masked = !edit->masked;
  } else {
    Shift(random.Percent(50) ? edit->from : edit->to, random);
  }
}

// Puts any number into any field.
void Garble(host::Answer& answer, Random& random) {
  std::vector<int*> fields = {&answer.spill_bytes};
  const auto add_place = [&](host::Place& place) {
    fields.insert(fields.end(), {&place.number, &place.byte});
    if (random.Below(300) == 0) place.kind = static_cast<host::PlaceKind>(random.Below(6));
    if (random.Below(300) == 0) place.file = static_cast<int16_t>(random.Between(-1, 5));
  };
  for (host::Place& place : answer.places) add_place(place);
  for (host::Place& place : answer.repeat_places) add_place(place);
  for (host::Home& home : answer.homes) add_place(home.place);
  for (host::FileAnswer& file : answer.files) fields.push_back(&file.spare_register);
  for (host::Part& part : answer.parts)
    fields.insert(fields.end(), {&part.variable, &part.offset, &part.size, &part.at});
  for (host::Edit& edit : answer.edits) {
    add_place(edit.from);
    add_place(edit.to);
    if (random.Below(100) == 0) edit.kind = static_cast<host::EditKind>(random.Below(8));
    fields.insert(fields.end(), {&edit.block, &edit.before, &edit.instruction, &edit.size_bytes, &edit.first_part,
                                 &edit.part_count, &edit.first_place, &edit.address_register, &edit.copies_before});
  }
  *AnyOf(fields, random) = random.OneOf({INT_MIN, -1, 0, 1, 600, INT_MAX - 31, INT_MAX});
}

class RandomProblems : public ::testing::TestWithParam<MachineKind> {
 protected:
  const host::Machine& machine_ = MachineOf(GetParam());
  host::Allocator allocator_;
};

TEST_P(RandomProblems, AreAllocatedAndProved) {
  const int seeds = Count(Seeds(250));
  int answers = 0;
  std::array<int, 6> edits{};
  for (const int seed : Seeds(250)) {
    const std::optional<host::Answer> answer = Trial(GetParam(), seed, allocator_);
    if (!answer) continue;
    ++answers;
    for (const host::Edit& edit : answer->edits) ++edits[static_cast<int>(edit.kind)];
  }
  std::cout << answers << " of " << seeds << " problems were allocated\n";
  EXPECT_GT(answers, 0.85 * seeds);
  EXPECT_THAT(edits, ::testing::Each(::testing::Gt(0)));
}

// Whether two instructions may change places, by the rules of the guide and with no code of the library's.
bool AreIndependent(const host::Problem& problem, int first, int second) {
  const host::Instruction& a = problem.instructions[first];
  const host::Instruction& b = problem.instructions[second];
  for (const host::Instruction* inst : {&a, &b}) {
    const bool is_plain = inst->kind == host::InstructionKind::kOrdinary || inst->kind == host::InstructionKind::kCopy;
    if (!is_plain || inst->memory == host::Memory::kBarrier) return false;
  }
  const bool only_load = a.memory == host::Memory::kLoad && b.memory == host::Memory::kLoad;
  if (a.memory != host::Memory::kUnused && b.memory != host::Memory::kUnused && a.address_space == b.address_space &&
      !only_load)
    return false;
  const auto end = [](const host::Operand& operand) {
    return operand.size == 0 ? INT_MAX : operand.offset + operand.size;
  };
  for (int i = a.first_operand; i < EndOfInstruction(problem, first); ++i) {
    for (int j = b.first_operand; j < EndOfInstruction(problem, second); ++j) {
      const host::Operand& x = problem.operands[i];
      const host::Operand& y = problem.operands[j];
      const bool writes = x.effect != host::Effect::kRead || y.effect != host::Effect::kRead;
      if (writes && x.variable == y.variable && x.offset < end(y) && y.offset < end(x)) return false;
    }
  }
  return true;
}

void ExpectRightInItsOrder(const host::Machine& machine, const host::Problem& problem, const host::Answer& answer) {
  ASSERT_OK(host::Check(machine, problem, answer));
  const std::vector<int>& order = answer.order;
  if (order.empty()) return;
  for (int late = 0; late < Count(order); ++late) {
    for (int early = 0; early < late; ++early)
      ASSERT_TRUE(order[early] < order[late] || AreIndependent(problem, order[early], order[late]));
  }
  const spill::Permutation permuted(problem, order);
  EXPECT_EQ(DifferenceInRuns(machine, permuted.problem(), permuted.FromHost(answer), 2), "");
}

// Few random problems gain by a new order, so the orders that lose are judged too.
TEST_P(RandomProblems, AreProvedInANewOrder) {
  int taken = 0;
  int proposed = 0;
  for (const int seed : Seeds(60)) {
    SCOPED_TRACE(Concat("seed ", seed));
    const host::Problem problem = RandomProblem(GetParam(), seed);
    const bool linear = seed % 4 == 0;
    const auto given = allocator_.Allocate(machine_, problem, {.linear = linear, .trace = true});
    const auto best =
        allocator_.Allocate(machine_, problem, {.linear = linear, .trace = seed % 5 == 0, .reorder = true});
    ASSERT_EQ(best.status(), given.status());
    if (!best.ok()) continue;
    ExpectRightInItsOrder(machine_, problem, *best);
    taken += best->order.empty() ? 0 : 1;
    spill::SpillManager whole;
    ASSERT_OK(whole.Start(host::MachineAccess::Of(machine_), problem, false));
    for (const std::vector<int>& order : ProposeOrders(whole.program(), *given)) {
      const spill::Permutation permuted(problem, order);
      const absl::StatusOr<host::Answer> answer = allocator_.Allocate(machine_, permuted.problem());
      if (answer.ok()) ExpectRightInItsOrder(machine_, problem, permuted.ForHost(*answer));
      proposed += answer.ok() ? 1 : 0;
    }
  }
  std::cout << proposed << " new orders were judged, and " << taken << " taken\n";
  EXPECT_GT(proposed, 0);
}

// Its answer copies an undefined value for a channel that waits.
TEST(RandomFinds, ACopyOfNothingIsProved) {
  host::Allocator allocator;
  EXPECT_TRUE(Trial(MachineKind::kGfx10, 4064329, allocator));
}

// Brute force would justify any refusal if it seldom found room.
TEST_P(RandomProblems, BruteForceFindsRoomWhereTheAllocatorDoes) {
  int allocated = 0;
  int found = 0;
  for (const int seed : Seeds(20)) {
    const host::Problem problem = RandomProblem(GetParam(), seed);
    if (!allocator_.Allocate(machine_, problem).ok()) continue;
    ++allocated;
    found += stress::FindRoom(machine_, problem, 0) == stress::Room::kEnough ? 1 : 0;
  }
  std::cout << "brute force finds room for " << found << " of " << allocated << " problems that were allocated\n";
  EXPECT_GT(found, 0.75 * allocated);
}

TEST_P(RandomProblems, NoWrongMutantIsProved) {
  int mutants = 0;
  int differ = 0;
  int rejected = 0;
  for (const int seed : Seeds(40)) {
    const host::Problem problem = RandomProblem(GetParam(), seed);
    const absl::StatusOr<host::Answer> answer = allocator_.Allocate(machine_, problem);
    Random random(seed);
    for (int round = 0; answer.ok() && !problem.operands.empty() && round < 8; ++round, ++mutants) {
      host::Answer mutant = *answer;
      Mutate(problem, mutant, random);
      const absl::Status verdict = host::Check(machine_, problem, mutant);
      const std::string difference = DifferenceInRuns(machine_, problem, mutant, verdict.ok() ? 6 : 2);
      EXPECT_TRUE(verdict.ok() ? difference.empty() : absl::IsDataLoss(verdict))
          << "seed " << seed << ", round " << round << ": " << difference << ErrorOf(verdict);
      differ += difference.empty() ? 0 : 1;
      rejected += verdict.ok() ? 0 : 1;
    }
  }
  std::cout << "of " << mutants << " mutants, " << differ << " differ in a run and " << rejected << " are rejected\n";
  EXPECT_GT(differ, mutants / 4);
}

TEST_P(RandomProblems, MalformedAnswersAreErrors) {
  int garbled = 0;
  int rejected = 0;
  for (const int seed : Seeds(30)) {
    const host::Problem problem = RandomProblem(GetParam(), seed);
    const absl::StatusOr<host::Answer> answer = allocator_.Allocate(machine_, problem);
    Random random(seed);
    for (int round = 0; answer.ok() && round < 20; ++round, ++garbled) {
      host::Answer mutant = *answer;
      Garble(mutant, random);
      const absl::Status verdict = host::Check(machine_, problem, mutant);
      EXPECT_TRUE(verdict.ok() || absl::IsDataLoss(verdict) || absl::IsInvalidArgument(verdict)) << ErrorOf(verdict);
      rejected += verdict.ok() ? 0 : 1;
    }
  }
  EXPECT_GT(rejected, garbled / 2);
}

INSTANTIATE_TEST_SUITE_P(Machines, RandomProblems,
                         ::testing::Values(MachineKind::kIntel, MachineKind::kGfx10, MachineKind::kScalar),
                         [](const auto& tested) { return std::string(MachineOf(tested.param).name()); });

TEST(LoweredKernels, AreProvedAsProblems) {
  int edits = 0;
  for (const std::filesystem::path& path : FilesIn(SourcePath("tests/kernels/own"), ".g4")) {
    SCOPED_TRACE(path.filename().string());
    const visa::Kernel kernel = Load(path);
    const host::Machine machine = host::MachineAccess::Make(kernel.target);
    const host::Problem problem = Must(regalloc::Allocator::Lower(kernel, {}));
    const host::Answer answer = Must(host::Allocate(machine, problem));
    EXPECT_OK(host::Check(machine, problem, answer));
    edits += Count(answer.edits);
  }
  EXPECT_GT(edits, 100);
}

}  // namespace
}  // namespace spillway::testing
