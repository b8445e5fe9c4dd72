#include <nlohmann/json.hpp>

#include "tests/support/driver.h"
#include "tests/support/shell.h"
#include "tools/opencl/process.h"
#include "tools/report/difference.h"
#include "tools/report/explanation_text.h"
#include "tools/report/sweep.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Must;
using ::testing::Not;
using testing::TempDir;

Subject Own(const std::string& name) {
  return {name, testing::Load(testing::SourcePath("tests/kernels/own/" + name + ".g4"))};
}
fs::path Programs() { return fs::read_symlink("/proc/self/exe").parent_path(); }

ProcessResult Spillsim(std::vector<std::string> arguments, const TempDir& folder,
                       std::vector<std::string> settings = {}) {
  arguments.insert(arguments.begin(), (Programs() / "spillsim").string());
  return Must(RunProcess(std::move(arguments), std::move(settings), folder.path()));
}

// `outer` waits through the loop, and the twelve `v`s go round it. Each takes two GRFs.
Subject LoopKernel() {
  std::string declares =
      "//.declare outer rf=r size=64 type=d align=16 words\n//.declare P rf=f16 size=2 type=uw align=1 words\n"
      "//.declare M rf=r size=32 type=d align=16 words\n";
  std::string before = "mov (16) outer(0,0)<1>:d r0.1<0;1,0>:d\n";
  std::string inside;
  std::string after;
  for (int i = 0; i < 12; ++i) {
    Append(declares, "//.declare v", i, " rf=r size=64 type=d align=16 words\n");
    Append(before, "add (16) v", i, "(0,0)<1>:d outer(0,0)<1;1,0>:d 0x1:w\n");
    Append(inside, "mul (16) v", i, "(0,0)<1>:d v", i, "(0,0)<1;1,0>:d 0x3:w\n");
    Append(after, "add (16) outer(0,0)<1>:d outer(0,0)<1;1,0>:d v", i, "(0,0)<1;1,0>:d\n");
  }
  return {"loop",
          testing::Parse(Concat(declares, before, "top:\n", inside,
                                "cmp (16) (lt)P.0 null<1>:d v0(0,0)<1;1,0>:d 0x9:w\n(W&P.0) jmpi (1) top\n", after,
                                "(W) mov (8) M(0,0)<1>:d outer(0,0)<1;1,0>:d\n"
                                "(W) send.gtwy (1) null<1>:ud M(0,0) 0x2000010:ud {EOT}\n"),
                         "dg2")};
}

TEST(ExplainTest, AValueThatOnlyPassesThroughALoopDoesNotCountAgainstIt) {
  const Explanation facts = Must(Explain(LoopKernel(), 20)).facts;
  EXPECT_EQ(facts.peak_grfs, 26);
  EXPECT_EQ(facts.shed_to_fit, 26 - facts.available_grfs);
  EXPECT_EQ(facts.hottest_loop, 0);
  EXPECT_EQ(facts.shed_in_hottest_loop, 24 - facts.available_grfs);
  const auto outer = std::ranges::find(facts.spilled, "outer", &SpilledValue::name);
  ASSERT_NE(outer, facts.spilled.end());
  EXPECT_EQ(outer->cause, "pressure");
  EXPECT_LE(outer->traffic_rows, 4);  // at most two GRFs, out before the loop and back after it
}

TEST(ExplainTest, ThePartsAddUpToTheAllocatorsTotals) {
  for (const char* name : {"own-interp-pvc-simd32", "own-subcalls-dg2-simd16", "own-attention-tgllp-simd16"}) {
    const Subject subject = Own(name);
    const KernelReport report = Must(MakeReport(subject, 64));
    const Explanation facts = Must(Explain(subject, 64)).facts;
    SpillCode sum = facts.outside_loops;
    for (const LoopFacts& loop : facts.loops) {
      sum = {sum.spills + loop.code.spills, sum.fills + loop.code.fills, sum.traffic_rows + loop.code.traffic_rows};
    }
    EXPECT_EQ(sum.spills, facts.code.spills) << name;
    EXPECT_EQ(sum.fills, facts.code.fills) << name;
    EXPECT_DOUBLE_EQ(sum.traffic_rows, facts.code.traffic_rows) << name;
    double by_value = 0;
    for (const SpilledValue& value : facts.spilled) by_value += value.traffic_rows;
    EXPECT_NEAR(by_value, facts.code.traffic_rows, 0.05 * facts.code.traffic_rows) << name;
    int live_bytes = 0;
    for (const LiveValue& value : facts.live_at_peak) live_bytes += value.bytes;
    EXPECT_NEAR(live_bytes, facts.peak_grfs * facts.grf_bytes, 0.15 * facts.peak_grfs * facts.grf_bytes) << name;
    EXPECT_LE(std::ranges::count(ExplanationText(report, false), '\n'), 36) << name;
    EXPECT_THAT(ExplanationText(report, true), HasSubstr(facts.spilled.back().name));
  }
}

TEST(ExplainTest, SaysWhyAWriteFetchedItsRowFirst) {
  const Subject subject = Own("own-interp-tgllp-simd16");
  const KernelReport report = Must(MakeReport(subject, 32));
  const Explanation facts = Must(Explain(subject, 32)).facts;
  ASSERT_FALSE(facts.read_modify_writes.empty());
  EXPECT_THAT(ExplanationText(report, true), HasSubstr(facts.read_modify_writes.back().reason));
}

TEST(SweepTest, TheSmallestBudgetFitsAndOneLessDoesNot) {
  const Subject subject = Own("own-topk-xe3-simd32");
  const Sweep sweep = Must(SweepModes(subject.kernel));
  const json printed = json::parse(SweepJson(subject, sweep, {}, {}));
  ASSERT_EQ(printed["modes"].size(), 7);
  EXPECT_EQ(printed["modes"][0]["threads_per_eu"], 10);
  EXPECT_GT(printed["modes"][0]["weighted_traffic_rows"], printed["modes"][3]["weighted_traffic_rows"]);
  Subject roomy = subject;
  roomy.kernel.grf_count = 160;
  EXPECT_EQ(Must(Explain(roomy, printed["smallest_budget_grfs"])).facts.code.traffic_rows, 0);
  EXPECT_GT(Must(Explain(roomy, printed["smallest_budget_grfs"].get<int>() - 1)).facts.code.traffic_rows, 0);
}

TEST(DiffTest, ListsOnlyWhatChanged) {
  const Subject subject = LoopKernel();
  const KernelReport fits = Must(MakeReport(subject, 0));
  const KernelReport spills = Must(MakeReport(subject, 20));
  EXPECT_TRUE(json::parse(DifferenceJson(spills, spills))["traffic_changes"].empty());
  EXPECT_THAT(DifferenceText(spills, fits), ::testing::ContainsRegex("outer +[24] +0 +-[24]"));
}

TEST(ReportCommandTest, RefusesToOverwriteItsInput) {
  const TempDir folder;
  const std::string input = folder.Write("k.g4", "precious");
  EXPECT_THAT(Spillsim({"explain", input, "--html", "./k.g4"}, folder).output, HasSubstr("would overwrite"));
  EXPECT_EQ(testing::Slurp(input), "precious");
}

TEST(OpenClTest, NamesThePackageWhenOclocIsMissing) {
  const TempDir folder;
  const ProcessResult run =
      Spillsim({"explain", folder.Write("k.cl", ""), "--platform", "dg2"}, folder, {"PATH=" + folder.path().string()});
  EXPECT_FALSE(run.succeeded);
  EXPECT_THAT(run.output, HasSubstr("install intel-opencl-icd"));
}

TEST(OpenClTest, ReportsEachKernelAgainstItsOwnLines) {
  REQUIRE_PROGRAM("ocloc");
  const TempDir folder;
  fs::create_directory(folder.path() / "my headers");
  folder.Write("my headers/id.h", "#define ID get_global_id(0)\n");
  folder.Write("two; kernels.cl",
               "#include \"id.h\"\nkernel void one(global int* p) { p[ID] *= N; }\n"
               "kernel void two(global int* p) { p[ID] += N; }\n");
  const ProcessResult run = Spillsim({"explain", "two; kernels.cl", "--platform", "dg2", "-D", "N=1 + 2", "-I",
                                      "my headers", "--simd", "8", "--json", "-"},
                                     folder);
  ASSERT_TRUE(run.succeeded) << run.output;
  std::vector<std::string> seen;
  for (const std::string_view line : Split(run.output, "\n")) {
    const json facts = json::parse(line);
    seen.push_back(Concat(facts["name"].dump(), " ", facts["peak"]["source_line"].dump(), " ",
                          facts["simd_channels"].dump(), " ", facts["igc_spill_bytes"].dump()));
  }
  EXPECT_THAT(seen, ElementsAre("\"one\" 2 8 0", "\"two\" 3 8 0"));
  EXPECT_THAT(
      Spillsim({"explain", folder.Write("bad.cl", "kernel void k() { oops; }"), "--platform", "dg2"}, folder).output,
      HasSubstr("undeclared identifier 'oops'"));
}

void ExpectTutorialToRemoveTheSpill() {
  const TempDir folder;
  fs::create_directory_symlink(testing::SourcePath("tests"), folder.path() / "tests");
  const std::string page = testing::Slurp(testing::SourcePath("docs/tutorial.md"));
  constexpr std::string_view kFence = "```sh\n";
  std::string script = Concat("PATH='", Programs().string(), "':$PATH\n");
  for (size_t at = page.find(kFence); at != std::string::npos; at = page.find(kFence, at)) {
    at += kFence.size();
    Append(script, "echo @\n", page.substr(at, page.find("```", at) - at));
  }
  const ProcessResult run = Must(RunProcess({"sh", "-e", folder.Write("tutorial.sh", script)}, {}, folder.path()));
  ASSERT_TRUE(run.succeeded) << run.output;
  EXPECT_THAT(
      Split(run.output, "@"),
      ElementsAre(HasSubstr("spilled around"),
                  ::testing::AllOf(HasSubstr("in the loop at dpas_gemm.cl:7"), HasSubstr("intel_sub_group_bf16")),
                  HasSubstr("With 128 GRFs, the largest tile that does not spill is -D TN=3"),
                  ::testing::ContainsRegex("IGC's spill size, bytes +[0-9,]+ +0 "),
                  ::testing::AllOf(HasSubstr("IGC does not spill."), Not(HasSubstr("spilled around")))));
}

TEST(TutorialTest, RunsOnTodaysDriver) {
  REQUIRE_TODAYS_DRIVER();
  ExpectTutorialToRemoveTheSpill();
}

TEST(TutorialTest, RunsOnTheSystemsDriver) {
  REQUIRE_PROGRAM("ocloc");
  ExpectTutorialToRemoveTheSpill();
}

}  // namespace
}  // namespace spillway::tools
