#include "visa/target/scheduler.h"

#include "tests/support/fixtures.h"
#include "visa/analysis/cycles.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/support/strings.h"
#include "visa/target/builtin.h"
#include "visa/target/target_json.h"

namespace spillway::visa {
namespace {

using ::testing::HasSubstr;
using testing::Must;

constexpr Timing kAdd = {4, 1};
constexpr Timing kLoad = {100, 2, Memory::kLoad};

// An instruction that writes one unit and reads another; -1 for none.
struct Job {
  Timing timing;
  int writes = -1;
  int reads = -1;
};

int CyclesOfBlock(const std::vector<Job>& jobs, int threads = 1) {
  Scheduler scheduler(8, threads);
  for (const Job& job : jobs) {
    scheduler.Add(job.timing);
    if (job.reads >= 0) scheduler.Touch(job.reads, 1, false);
    if (job.writes >= 0) scheduler.Touch(job.writes, 1, true);
  }
  return scheduler.EndBlock();
}

TEST(Scheduler, LoadsOverlapUnlessTheyShareARegister) {
  EXPECT_EQ(CyclesOfBlock({{kLoad, 0}, {kAdd, 2, 0}, {kLoad, 1}, {kAdd, 3, 1}}), 103);
  EXPECT_EQ(CyclesOfBlock({{kLoad, 0}, {kAdd, 2, 0}, {kLoad, 0}, {kAdd, 3, 0}}), 202);
}

TEST(Scheduler, OtherThreadsHideAPartOfALatency) {
  EXPECT_EQ(CyclesOfBlock({{kLoad, 0}}, 8), 25);
  EXPECT_EQ(CyclesOfBlock({{kLoad, 0}}, 4), 50);
}

TEST(Scheduler, ALoadPassesOnlyStoresToOtherAddressSpaces) {
  const auto store = [](uint8_t space) { return Job{{1, 1, Memory::kStore, space}, -1, 0}; };
  EXPECT_EQ(CyclesOfBlock({{kAdd, 0}, store(0), {kLoad, 1}}), 105);
  EXPECT_EQ(CyclesOfBlock({{kAdd, 0}, store(1), {kLoad, 1}}), 100);
}

TEST(Scheduler, ABarrierWaitsForLoadsAndHoldsUpTheRest) {
  EXPECT_EQ(CyclesOfBlock({{kLoad, 0}, {{1, 1, Memory::kBarrier}}, {kAdd, 1}}), 102);
}

// Beyond those of the thread's end. DG2 has 8 threads, so a load takes 50 cycles and an addition 2.
double CyclesOf(std::string_view code) {
  const auto estimate = [](std::string_view body) {
    const Kernel kernel = testing::Parse(
        Concat(".kernel k\nBB0\tPreds: \tSuccs: \n", body,
               "\n(W) send.gtwy (1) null:ud r127 0x2000010:ud {EOT} // ; dstLen=0, src0Len=1, src1Len=0\n"),
        "DG2");
    return EstimateCycles(kernel, Must(FindLoops(kernel, Must(BuildFlowGraph(kernel)))));
  };
  return estimate(code) - estimate("");
}

TEST(EstimatedCycles, ScalarsOfOneGrfDoNotWaitForEachOther) {
  const auto pair = [](std::string_view source) {
    return CyclesOf(Concat("(W) math.inv (1) r2.0<1>:f r3.0<0;1,0>:f null<0;1,0>:f\n", "(W) math.inv (1) r4.0<1>:f ",
                           source, "<0;1,0>:f null<0;1,0>:f\n"));
  };
  EXPECT_EQ(pair("r2.1"), pair("r5.0"));
  const auto add = [](std::string_view source) {
    return CyclesOf(Concat("(W) mov (1) r2.0<1>:d 0x1:d\n(W) mov (8) r4.0<1>:d ", source, ":d\n"));
  };
  EXPECT_EQ(add("r2.1<0;1,0>"), 2);
  EXPECT_EQ(add("r2.0<0;1,0>"), 3);
  EXPECT_EQ(add("r2.0<1;1,0>"), 3);
}

TEST(EstimatedCycles, SamplesOverlapThoughTheyHaveTwoPayloads) {
  const auto sample = [](std::string_view result) {
    return Concat("sends.smpl (16) ", result, ":w r2 r10 0x82:ud 0x22d8001:ud // ; dstLen=2, src0Len=1, src1Len=2\n");
  };
  EXPECT_EQ(CyclesOf(sample("r12") + sample("r14")), CyclesOf(sample("r12")) + 2);
  EXPECT_EQ(CyclesOf(sample("r12") + sample("r12")), 2 * CyclesOf(sample("r12")));
}

TEST(Latencies, ThoseOutOfRangeAreRefused) {
  const auto error_after = [](auto change) {
    TargetDescription target = Must(BuiltinDescription("DG2"));
    change(target);
    return testing::ErrorOf(Target::Create(std::move(target)));
  };
  EXPECT_THAT(error_after([](TargetDescription& each) { each.intel->latencies.dpas = INT32_MAX; }),
              HasSubstr("'dpas'"));
  EXPECT_THAT(error_after([](TargetDescription& each) { each.intel->latencies.message_issue = 256; }),
              HasSubstr("'message_issue'"));
  EXPECT_THAT(error_after([](TargetDescription& each) { each.transfers[0].latency = -1; }), HasSubstr("latency"));
}

}  // namespace
}  // namespace spillway::visa
