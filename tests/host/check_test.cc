// host::Check on answers that are written by hand, and the errors for malformed problems.
#include <functional>
#include <string>
#include <vector>

#include "tests/host/interpreter.h"
#include "tests/host/machines.h"
#include "tests/support/fixtures.h"
#include "visa/support/id.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

using host::EditKind;
using Op = host::Operand;
using Mask = host::RegisterMask;
using Does = host::InstructionKind;
using ::testing::HasSubstr;
using ::testing::StartsWith;

host::Place Reg(int number, int file = 0) { return {host::PlaceKind::kRegister, static_cast<int16_t>(file), number}; }
host::Place Slot(int byte) { return {host::PlaceKind::kMemory, 0, 0, byte}; }

// A problem and its answer, which are written together.
struct Solved {
  Solved(MachineKind kind, const std::vector<const char*>& classes) : machine(MachineOf(kind)) {
    for (const char* name : classes) problem.AddVariable({machine.FindClass(name)});
    problem.AddBlock();
    problem.files.emplace_back();
    answer.homes.resize(classes.size());
    answer.files.resize(SizesOfFiles(machine, problem).size());
    for (host::FileAnswer& file : answer.files) file.used = Mask::Range(0, 12);
    answer.spill_bytes = 64;
  }

  // Each operand comes with its register.
  void Add(const std::vector<std::pair<Op, int>>& operands, Does kind = Does::kOrdinary) {
    problem.AddInstruction(kind);
    for (const auto& [operand, reg] : operands) {
      problem.AddOperand(operand);
      answer.places.push_back(Reg(reg, SizesOf(machine, problem, problem.variables[operand.variable]).file));
    }
  }

  host::Edit& AddEdit(EditKind kind, int variable, host::Place from, host::Place to) {
    const int bytes = SizesOf(machine, problem, problem.variables[variable]).bytes;
    const int next = Count(problem.instructions);
    answer.parts.push_back({variable, 0, bytes});
    answer.edits.push_back(
        {kind, false, Count(problem.blocks) - 1, next, next, from, to, bytes, Count(answer.parts) - 1, 1});
    return answer.edits.back();
  }

  std::string Verdict() const { return ErrorOf(host::Check(machine, problem, answer)); }

  std::string Difference() const {
    std::string difference;
    for (int run = 0; run < 30 && difference.empty(); ++run) difference = FindDifference(machine, problem, answer, run);
    return difference;
  }

  host::Machine machine;
  host::Problem problem;
  host::Answer answer;
};

// 0: a = ...      1: pair = a      2: call      3: b = pair      4: cond = b      5: branch on cond
Solved SpillsRoundACall() {
  Solved s(MachineKind::kScalar, {"Word", "Pair", "Word", "Cond"});
  s.Add({{Op::Write(0), 2}});
  s.Add({{Op::Read(0), 2}, {Op::Write(1), 2}});
  s.AddEdit(EditKind::kSpill, 1, Reg(2), Slot(0));
  s.Add({}, Does::kCall);
  s.AddEdit(EditKind::kFill, 1, Slot(0), Reg(4));
  s.Add({{Op::Read(1), 4}, {Op::Write(2), 5}});
  s.Add({{Op::Read(2), 5}, {Op::Write(3), 0}});
  s.Add({{Op::Read(3), 0}}, Does::kBranch);
  return s;
}

struct Breach {
  int instruction;
  const char* message;
  std::function<void(Solved&)> make;
};

void ExpectErrors(const std::vector<Breach>& breaches, const std::function<absl::Status(const Solved&)>& run,
                  absl::StatusCode code) {
  for (const Breach& breach : breaches) {
    SCOPED_TRACE(breach.message);
    Solved solved = SpillsRoundACall();
    ASSERT_OK(run(solved));
    breach.make(solved);
    const absl::Status status = run(solved);
    EXPECT_EQ(status.code(), code);
    EXPECT_THAT(ErrorOf(status), HasSubstr(breach.message));
    EXPECT_EQ(host::CulpritOf(status).instruction, breach.instruction);
    if (breach.instruction == host::kNone) continue;
    EXPECT_THAT(ErrorOf(status), StartsWith(Concat("instruction ", breach.instruction, ": ")));
  }
}

absl::Status CheckOf(const Solved& s) { return host::Check(s.machine, s.problem, s.answer); }
void ExpectRejected(const std::vector<Breach>& breaches) {
  ExpectErrors(breaches, CheckOf, absl::StatusCode::kDataLoss);
}

TEST(ProblemCheck, RejectsPlacesThatBreakAConstraint) {
  using enum host::Overlap;
  ExpectRejected({
      {0, "not in a register of its file", [](Solved& s) { s.answer.places[0].file = 1; }},
      {0, "does not exist", [](Solved& s) { s.answer.places[0].number = 24; }},
      {1, "not aligned", [](Solved& s) { s.answer.places[2].number = 3; }},
      {3, "not aligned", [](Solved& s) { s.problem.variables[2].alignment_bytes = 8; }},
      {0, "below its range", [](Solved& s) { s.problem.operands[0] = Op::Write(0).In(3, 4); }},
      {1, "above its range", [](Solved& s) { s.problem.operands[2] = Op::Write(1).In(1, 2); }},
      {1, "is reserved", [](Solved& s) { s.problem.files[0].reserved = Mask::Range(3, 1); }},
      {1, "is reserved", [](Solved& s) { s.answer.files[0].spare_register = 3; }},
      {0, "to be avoided", [](Solved& s) { s.problem.files[0].avoided = Mask::Range(2, 1); }},
      {3, "not listed as used", [](Solved& s) { s.answer.files[0].used = Mask::Range(0, 5); }},
      {1, "overlaps", [](Solved& s) { s.problem.operands[1].overlap = kApart; }},
      {1, "overlaps", [](Solved& s) { s.problem.operands[2].overlap = kApart; }},
      {1, "overlaps", [](Solved& s) { s.problem.operands[1].overlap = kExact; }},
      {3, "overlaps", [](Solved& s) { s.problem.operands[3].overlap = kHalves; }},
      {3, "not at its home", [](Solved& s) { s.problem.operands[3].reach = host::Reach::kIndirect; }},
      {1, "not at its home", [](Solved& s) { s.problem.variables[1].spilling = host::Spilling::kNever; }},
      {0, "not at its home",
       [](Solved& s) {
         s.problem.variables[0].fixed_byte = 0;
         s.problem.operands[0].stays = true;
       }},
      {0, "must be saved",
       [](Solved& s) {
         s.problem.files[0].must_save = Mask::Range(2, 1);
         s.problem.operands[0].reach = host::Reach::kImplied;
       }},
      {3, "in two places",
       [](Solved& s) {
         s.problem.operands[4].variable = 1;
         s.answer.places[4].number = 6;
       }},
  });
}

TEST(ProblemCheck, RejectsEditsThatBreakARule) {
  ExpectRejected({
      {2, "no legal size",
       [](Solved& s) {
         s.problem.files[0].spill_sizes = {1, 4};
       }},
      {2, "end of the spill area", [](Solved& s) { s.answer.spill_bytes = 4; }},
      {2, "whole registers", [](Solved& s) { s.answer.edits[0].to.byte = 2; }},
      {2, "off the route", [](Solved& s) { s.answer.edits[0].to = Reg(0, 1); }},
      {2, "wrong side", [](Solved& s) { s.answer.edits[0].kind = EditKind::kFill; }},
      {2, "is masked", [](Solved& s) { s.answer.edits[0].masked = true; }},
      {2, "does not move", [](Solved& s) { s.answer.parts[0].at = 4; }},
      {1, "out of order", [](Solved& s) { s.answer.edits[1].before = 1; }},
      {5, "after a branch", [](Solved& s) { s.answer.edits[1].before = 6; }},
      {3, "to be repeatable", [](Solved& s) { s.answer.edits[1].kind = EditKind::kDropDefinition; }},
      {3, "no copy", [](Solved& s) { s.answer.edits[1].kind = EditKind::kDropCopy; }},
      {host::kNone, "spare register", [](Solved& s) { s.problem.files[0].spare_register_above_bytes = 4; }},
      {host::kNone, "a place for each operand", [](Solved& s) { s.answer.places.pop_back(); }},
  });
}

TEST(ProblemCheck, RejectsLostValues) {
  ExpectRejected({
      {1, "never comes", [](Solved& s) { s.answer.places[1].number = 7; }},
      {3, "lost at instruction 2", [](Solved& s) { s.answer.edits.pop_back(); }},
      {3, "never comes", [](Solved& s) { s.answer.edits[1].from.byte = 8; }},
      {3, "lost at edit 0", [](Solved& s) { s.answer.parts[0].size = 4; }},
      {3, "lost at edit 1",
       [](Solved& s) {
         s.answer.parts[1].variable = 0;
         s.answer.parts[1].size = 4;
       }},
  });
}

TEST(ProblemCheck, MalformedProblemsNameTheInstruction) {
  const std::vector<Breach> breaches = {
      {1, "does not exist", [](Solved& s) { s.problem.operands[1].variable = 4; }},
      {1, "outside its variable", [](Solved& s) { s.problem.operands[2].size = 9; }},
      {3, "outside its variable", [](Solved& s) { s.problem.operands[3].offset = -1; }},
      {3, "enumeration", [](Solved& s) { s.problem.operands[3].effect = static_cast<host::Effect>(9); }},
      {3, "only a source", [](Solved& s) { s.problem.operands[4].overlap = host::Overlap::kExact; }},
      {3, "pitch", [](Solved& s) { s.problem.operands[3].pitch = 3; }},
      {3, "whole registers", [](Solved& s) { s.problem.operands[3].period = 6; }},
      {3, "read port", [](Solved& s) { s.problem.operands[3].read_port = 3; }},
      {3, "fixed place", [](Solved& s) { s.problem.operands[3].stays = true; }},
      {3, "outside its file", [](Solved& s) { s.problem.operands[3] = Op::Read(1).In(23, 2); }},
      {3, "larger than its range", [](Solved& s) { s.problem.operands[3] = Op::Read(1).In(4); }},
      {3, "reserved registers outside its range",
       [](Solved& s) {
         s.problem.files = {{.reserved = host::RegisterMask::Range(0, 1)}};
         s.problem.operands[3] = Op::Read(s.problem.AddVariable({.size_bytes = 1, .fixed_byte = 0})).In(4);
       }},
      {3, "a kill",
       [](Solved& s) {
         s.problem.operands[3] = {1, 0, 4, host::Effect::kKill};
       }},
      {3, "a copy", [](Solved& s) { s.problem.instructions[3].kind = Does::kCopy; }},
      {2, "one result", [](Solved& s) { s.problem.instructions[2].repeatable = true; }},
      {2, "first in its block", [](Solved& s) { s.problem.instructions[2].kind = Does::kJoin; }},
      {2, "last in its block", [](Solved& s) { s.problem.instructions[2].kind = Does::kBranch; }},
      {2, "callee", [](Solved& s) { s.problem.instructions[2].kind = Does::kSubroutineCall; }},
      {5, "a return", [](Solved& s) { s.problem.instructions[5].kind = Does::kSubroutineReturn; }},
      {4, "latency", [](Solved& s) { s.problem.instructions[4].latency = -1; }},
      {4, "operands must end", [](Solved& s) { s.problem.instructions[5].first_operand = 99; }},
      {host::kNone, "variable 2", [](Solved& s) { s.problem.variables[2].register_class = 99; }},
      {host::kNone, "edge 0",
       [](Solved& s) {
         s.problem.edges = {{0, 1}};
       }},
  };
  ExpectErrors(breaches, CheckOf, absl::StatusCode::kInvalidArgument);
  ExpectErrors(
      breaches, [](const Solved& s) { return host::Allocate(s.machine, s.problem).status(); },
      absl::StatusCode::kInvalidArgument);
}

TEST(ProblemCheck, ABankWithoutAMoveHasNone) {
  Solved s(MachineKind::kScalar, {"Cond"});
  s.Add({{Op::Write(0), 0}});
  s.AddEdit(EditKind::kMove, 0, Reg(0, 2), Reg(1, 2));
  s.Add({{Op::Read(0), 1}});
  EXPECT_THAT(s.Verdict(), HasSubstr("off the route"));
}

// b = a, then perhaps a change to a, and then a read of each from the given register.
Solved CopyThenRead(int b_in, bool changes_a, int a_from, int b_from) {
  Solved s(MachineKind::kScalar, {"Word", "Word"});
  s.Add({{Op::Write(0), 0}});
  s.Add({{Op::Read(0), 0}, {Op::Write(1), b_in}}, Does::kCopy);
  if (changes_a) s.Add({{Op::Write(0), 0}});
  s.Add({{Op::Read(0), a_from}});
  s.Add({{Op::Read(1), b_from}});
  return s;
}

TEST(ProblemCheck, ACopyMakesEqualValuesUntilOneChanges) {
  for (const std::array<int, 3> places : {std::array{0, 0, 0}, {1, 0, 0}, {1, 1, 1}, {1, 1, 0}}) {
    const Solved same = CopyThenRead(places[0], false, places[1], places[2]);
    EXPECT_EQ(same.Verdict() + same.Difference(), "");
    const Solved changed = CopyThenRead(places[0], true, places[1], places[2]);
    EXPECT_THAT(changed.Verdict(), StartsWith(places[1] == 1 ? "instruction 3: " : "instruction 4: "));
    EXPECT_NE(changed.Difference(), "");
  }
}

TEST(ProblemCheck, SourcesOfOneInstructionStayApartThoughTheyAreEqual) {
  Solved s = CopyThenRead(0, false, 0, 0);
  s.Add({{Op::Read(0), 0}, {Op::Read(1), 0}});
  EXPECT_EQ(s.Verdict(), "instruction 4: variable 1 overlaps variable 0");
}

// Both variables are in one register. The channels that skip a block keep the first, and the others write the second.
Solved SharesWithWaitingChannels(int first_pitch, int second_pitch) {
  Solved s(MachineKind::kIntel, {"Row", "Row"});
  const auto lanes = [](Op operand, int pitch) {
    operand.pitch = static_cast<uint8_t>(pitch);
    return operand;
  };
  s.Add({{lanes(Op::Write(0), first_pitch), 5}});
  s.problem.AddBlock();
  s.Add({{lanes(Op::Write(1), second_pitch), 5}});
  s.Add({{lanes(Op::Read(1), second_pitch), 5}});
  s.problem.AddBlock();
  s.Add({{lanes(Op::Read(0), first_pitch), 5}});
  s.problem.AddBlock();
  using enum host::EdgeKind;
  s.problem.edges = {{0, 1}, {0, 2, kChannels}, {1, 3, kChannels}, {1, 2, kThread}, {2, 3}};
  return s;
}

TEST(ProblemCheck, WaitingChannelsKeepOnlyTheBytesThatTheyOwn) {
  const Solved alike = SharesWithWaitingChannels(4, 4);
  EXPECT_EQ(alike.Verdict() + alike.Difference(), "");
  for (const int pitch : {0, 2}) {
    const Solved unlike = SharesWithWaitingChannels(4, pitch);
    EXPECT_THAT(unlike.Verdict(), HasSubstr("lost at instruction 1"));
    EXPECT_NE(unlike.Difference(), "");
  }
}

TEST(ProblemCheck, ARepeatNeedsUnchangedSources) {
  for (const bool changes : {false, true}) {
    Solved s(MachineKind::kScalar, {"Word", "Word", "Word"});
    s.Add({{Op::Write(0), 0}});
    s.Add({{Op::Read(0), 0}, {Op::Write(1), 1}});
    s.problem.instructions[1].repeatable = true;
    s.Add({{Op::Write(changes ? 0 : 2), changes ? 0 : 1}});
    host::Edit& repeat = s.AddEdit(EditKind::kRepeat, 1, {}, Reg(3));
    repeat.instruction = 1;
    repeat.first_place = 0;
    s.answer.repeat_places = {Reg(0), Reg(3)};
    s.Add({{Op::Read(1), 3}});
    EXPECT_EQ(s.Verdict().empty(), !changes) << s.Verdict();
    EXPECT_EQ(s.Difference().empty(), !changes);
  }
}

}  // namespace
}  // namespace spillway::testing
