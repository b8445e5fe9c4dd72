// host::ToText and host::FromText.
#include <cmath>
#include <limits>

#include "regalloc/driver/allocate.h"
#include "spill/problem/machine_access.h"
#include "spillway/host.h"
#include "tests/host/every_key.h"
#include "tests/support/fixtures.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

class ProblemText : public ::testing::Test {
 protected:
  static std::string WithoutMachine(const std::string& text) { return text.substr(text.find("\n  \"mode\"")); }
  std::string With(std::string_view members) const {
    return Concat(R"({"version": 1, "machine": )", machine_.ToJson(), ", ", members, "}");
  }

  const host::Machine machine_ = Must(host::Machine::Builtin("GFX10"));
};

TEST_F(ProblemText, Version1KeepsItsMeaning) {
  const std::string frozen = Slurp(SourcePath("tests/host/problem-version1.json"));
  const auto [machine, problem] = Must(host::FromText(frozen));
  EXPECT_EQ(machine.name(), "GFX10");
  EXPECT_EQ(ToText(machine_, problem), ToText(machine_, ProblemWithEveryKey()));
  EXPECT_EQ(WithoutMachine(ToText(machine, problem)), WithoutMachine(frozen));
}

TEST_F(ProblemText, LeavesOutDefaults) {
  host::Problem problem;
  problem.AddBlock();
  problem.AddInstruction(host::InstructionKind::kOrdinary, {host::Operand::Write(0)});
  EXPECT_THAT(ToText(machine_, problem), ::testing::EndsWith(R"(
  "blocks": [
    {}
  ],
  "instructions": [
    {}
  ],
  "operands": [
    {"effect": "write"}
  ]
}
)"));
}

TEST_F(ProblemText, KeepsValuesThatAllocationRefuses) {
  using Limits = std::numeric_limits<float>;
  host::Problem problem;
  for (const float frequency : {Limits::infinity(), -Limits::infinity(), Limits::max(), Limits::denorm_min(), -1.F})
    problem.AddBlock(frequency);
  problem.AddBlock(Limits::quiet_NaN());
  problem.edges = {{std::numeric_limits<int>::min(), std::numeric_limits<int>::max(), host::EdgeKind{200}}};
  const host::Problem read = Must(host::FromText(ToText(machine_, problem))).second;
  for (int i = 0; i < 5; ++i) EXPECT_EQ(read.blocks[i].frequency, problem.blocks[i].frequency);
  EXPECT_TRUE(std::isnan(read.blocks[5].frequency));
  EXPECT_EQ(read.edges[0].from, problem.edges[0].from);
  EXPECT_EQ(read.edges[0].to, problem.edges[0].to);
  EXPECT_EQ(read.edges[0].kind, problem.edges[0].kind);
}

TEST_F(ProblemText, AKernelsProblemComesBackWithTheSameAnswer) {
  const visa::Kernel kernel = Load(SourcePath("tests/kernels/own/own-topk-dg2-simd16.g4"));
  const host::Machine machine = host::MachineAccess::Make(kernel.target);
  const host::Problem problem = Must(regalloc::Allocator::Lower(kernel, {.budget = 40}));
  const std::string text = ToText(machine, problem);
  const auto read = Must(host::FromText(text));
  EXPECT_EQ(ToText(read.first, read.second), text);
  const auto places = [](const host::Answer& answer) {
    std::vector<int> numbers;
    for (const host::Place& place : answer.places) numbers.insert(numbers.end(), {place.number, place.byte});
    for (const host::Edit& edit : answer.edits) numbers.insert(numbers.end(), {edit.before, edit.to.byte});
    return numbers;
  };
  EXPECT_EQ(places(Must(host::Allocate(read.first, read.second))), places(Must(host::Allocate(machine, problem))));
}

TEST_F(ProblemText, NamesWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "not JSON"},
      {"[]", "a problem file is an object with a 'version'"},
      {R"({"version": 2})", "'version' is 2, but this Spillway reads version 1"},
      {R"({"version": 1})", "needs a 'machine'"},
      {R"({"version": 1, "machine": "GFX10"})", "needs a 'machine', which is an object"},
      {R"({"version": 1, "machine": {"version": 1, "colour": 1}})", "'machine': unknown key 'colour'"},
      {std::string(100, '['), "nest more than 16 deep"},
      {std::string("{\0}", 3), "not a text file"},
      {With(R"("block": [])"), "unknown key 'block'; the keys here are mode,"},
      {With(R"("edges": [{}, {"too": 1}])"), "unknown key 'edges[1].too'"},
      {With(R"("edges": [{"to": 1, "to": 2}])"), "key 'to' appears twice"},
      {With(R"("edges": {})"), "'edges' must be a list"},
      {With(R"("edges": [3])"), "'edges[0]' must be an object"},
      {With(R"("edges": [{"kind": "Both"}])"), "must be one of both, channels, thread, skip"},
      {With(R"("edges": [{"kind": 1}])"), "must be one of"},
      {With(R"("edges": [{"kind": 256}])"), "must be one of"},
      {With(R"("mode": 2147483648)"), "'mode' must be a whole number from -2147483648 to 2147483647"},
      {With(R"("mode": 0.5)"), "'mode' must be a whole number"},
      {With(R"("skips_empty_blocks": 1)"), "must be true or false"},
      {With(R"("operands": [{"pitch": 256}])"), "'operands[0].pitch' must be a whole number from 0 to 255"},
      {With(R"("operands": [{"read_port": -129}])"), "from -128 to 127"},
      {With(R"("operands": [{"pattern": 15}])"), "hexadecimal"},
      {With(R"("operands": [{"pattern": "0x10000000000000000"}])"), "hexadecimal"},
      {With(R"("operands": [{"pattern": "0xfg"}])"), "hexadecimal"},
      {With(R"("blocks": [{"frequency": 1e39}])"), "a number that a float can hold"},
      {With(R"("files": [{"reserved": [[0, 512]]}])"), "'files[0].reserved' must be a list of [first, last]"},
      {With(R"("files": [{"reserved": [[3, 2]]}])"), "[first, last]"},
      {With(R"("files": [{"reserved": [1, 2]}])"), "[first, last]"},
  };
  for (const auto& [text, cause] : cases) {
    const absl::Status status = host::FromText(text).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << cause;
    EXPECT_THAT(ErrorOf(status), ::testing::HasSubstr(cause));
  }
  host::Problem crowded;
  crowded.files.resize(1025);
  EXPECT_EQ(ErrorOf(host::FromText(ToText(machine_, crowded))), "'files' has more than 1024 entries");
}

TEST_F(ProblemText, ThePageHasEveryKeyAndAnExampleThatWorks) {
  const std::string page = Slurp(SourcePath("docs/problem-format.md"));
  const std::string example = Slurp(SourcePath("tests/fuzz/seeds/problem/loop.json"));
  EXPECT_THAT(page, ::testing::HasSubstr(example));
  const auto read = Must(host::FromText(example));
  EXPECT_EQ(Must(host::Allocate(read.first, read.second)).spill_bytes, 4);
  const std::string text = WithoutMachine(ToText(machine_, ProblemWithEveryKey()));
  for (size_t end = text.find("\": "); end != std::string::npos; end = text.find("\": ", end + 1)) {
    const size_t start = text.rfind('"', end - 1) + 1;
    EXPECT_THAT(page, ::testing::HasSubstr(Concat("`", text.substr(start, end - start), "`")));
  }
}

}  // namespace
}  // namespace spillway::testing
