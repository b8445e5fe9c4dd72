// Each rewrite of legalisation, confirmed lane by lane on the simulator.
#include "visa/legalize/legalize.h"

#include "regalloc/check/checker.h"
#include "regalloc/driver/allocate.h"
#include "tests/support/fixtures.h"
#include "visa/sim/run.h"
#include "visa/support/strings.h"
#include "visa/target/builtin.h"
#include "visa/text/printer.h"

namespace spillway::visa {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::Must;
using ::testing::Not;

// A SIMD16 kernel for DG2. IN holds random bytes, LANE the channel numbers, and P is set for a random choice of
// channels. OUT starts as a copy of IN, and is sent at the end.
Kernel Program(std::string_view code) {
  constexpr std::string_view kStart = R"(//.platform DG2
.kernel k
//.declare IN (40) rf=r size=128 type=ud align=16 words (r2.0)
//.declare OUT (41) rf=r size=128 type=ud align=16 words
//.declare LANE (42) rf=r size=32 type=uw align=16 words
//.declare D (43) rf=r size=64 type=ud align=16 words
//.declare E (44) rf=r size=64 type=ud align=16 words
//.declare S (45) rf=r size=4 type=ud align=2 words
//.declare P (46) rf=f16 size=2 type=uw align=1 words
//.declare Q (47) rf=f16 size=2 type=uw align=1 words
//.declare A (48) rf=a size=16 type=uw align=8 words
//.declare END (49) rf=r size=32 type=ud align=16 words
(W) mov (16) OUT(0,0)<1>:ud IN(0,0)<1;1,0>:ud
(W) mov (16) OUT(2,0)<1>:ud IN(2,0)<1;1,0>:ud
(W) mov (8) LANE(0,0)<1>:uw 0x76543210:uv
(W) mov (8) LANE(0,8)<1>:uw 0xfedcba98:uv
(W) mov (1) P(0,0)<1>:uw IN(3,3)<0;1,0>:uw
mov (16) E(0,0)<1>:ud LANE(0,0)<1;1,0>:uw
)";
  constexpr std::string_view kEpilogue = R"(
(W) send.gtwy (1) null:ud OUT(0,0) 0x8000004:ud
(W) mov (8) END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W) send.gtwy (1) null:ud END(0,0) 0x2000010:ud {EOT}
)";
  return testing::Parse(Concat(kStart, code, kEpilogue));
}

constexpr SimOptions kExactRuns = {.exact = true};

// Also checks that the kernel needed it, and that the result survives being printed and allocated.
Kernel Legalized(const Kernel& kernel) {
  EXPECT_THAT(ErrorOf(regalloc::Allocator().Allocate(kernel, {.stage = Stage::kAssembly})),
              AllOf(HasSubstr("test.g4:"), HasSubstr("pass --legalize")));
  Kernel legal = Must(Legalize(kernel));
  EXPECT_OK(CheckBanks(testing::Parse(PrintKernel(legal))));
  for (const bool spill_all : {false, true}) {
    const Kernel allocated = Must(regalloc::Allocator().Allocate(legal, {.force_spill_all = spill_all})).kernel;
    EXPECT_OK(CompareRuns(legal, allocated, kExactRuns));
    EXPECT_EQ(regalloc::Check(legal, allocated, {}).reason, "");
  }
  return legal;
}

uint32_t Defined(SimByte byte) {
  EXPECT_EQ(byte.defined, 0xFF);
  return byte.value;
}

uint32_t DwordOf(const ThreadView& view, const Operand& operand, int element = 0) {
  uint32_t value = 0;
  for (int i = 0; i < 4; ++i) {
    const int at = operand.offset + 4 * element + i;
    value |=
        Defined(operand.is_variable() ? view.VariableByte(operand.variable(), at) : view.RegisterByte(operand.file, at))
        << 8 * i;
  }
  return value;
}

// The dwords of OUT at the end of a run.
std::vector<uint32_t> Results(const Kernel& kernel) {
  const Operand out = Operand::Variable(kernel.FindVariable("OUT").value(), File::kGrf, 0, Type::kUD);
  std::vector<uint32_t> dwords;
  EXPECT_OK(ObserveRun(kernel, kExactRuns, [&](InstId id, const ThreadView& view) {
    for (int i = 0; kernel.instructions[id].end_of_thread && i < 32; ++i) dwords.push_back(DwordOf(view, out, i));
  }));
  return dwords;
}

// The simulator understands these kernels as they are, so they are their own reference.
void ExpectSameBehaviour(std::string_view code) {
  SCOPED_TRACE(code);
  const Kernel kernel = Program(code);
  const Kernel legal = Legalized(kernel);
  EXPECT_OK(CompareRuns(kernel, legal, kExactRuns));
  EXPECT_NE(Results(legal), Results(Program("")));
}

TEST(Legalize, CopiesPredicatesIntoFlags) {
  ExpectSameBehaviour("(!IN.1) mov (16) OUT(0,0)<1>:ud 0x7:ud");
  ExpectSameBehaviour("(W) mov (1) A(0,0)<1>:uw 0x5a5a:uw\n(A.0) mov (16) OUT(0,0)<1>:ud 0x7:ud");
  ExpectSameBehaviour("cmp (8|M8) (lt)OUT.0 null<1>:uw LANE(0,8)<1;1,0>:uw 0xb:uw");
}

TEST(Legalize, CopiesIndirectBasesIntoTheAddressRegister) {
  ExpectSameBehaviour(R"((W) mov (1) S(0,0)<1>:uw &OUT+32
                         mov (8) r[S(0,0), 32]<1>:ud r[S(0,0), -32]<1;1,0>:ud)");
  ExpectSameBehaviour(R"((W) shl (16) D(0,0)<1>:uw LANE(0,0)<1;1,0>:uw 0x3:uw
                         (W) add (16) D(0,0)<1>:uw D(0,0)<1;1,0>:uw &IN+0
                         mov (16) OUT(0,0)<1>:ud r[D(0,0), 4]<1,0>:ud)");
}

TEST(Legalize, KeepsFlagsAndAddressesOutOfThreeSourceInstructions) {
  ExpectSameBehaviour("add3 (16) OUT(0,0)<1>:d E(0,0)<1;0>:d -P(0,0)<0;0>:uw E(0,0)<1>:d");
  ExpectSameBehaviour(R"((W) mov (8) A(0,0)<1>:uw LANE(0,0)<1;1,0>:uw
                         (P.0) add3 (8) A(0,0)<1>:uw LANE(0,0)<1;0>:uw A(0,0)<1;0>:uw 0x3:uw
                         mov (8) OUT(0,0)<1>:ud A(0,0)<1;1,0>:uw)");
}

TEST(Legalize, SplitsSixtyFourBitMovesAndLogic) {
  for (const char* code : {
           "mov (8) OUT(0,0)<1>:uq IN(2,0)<4;4,1>:uq",
           "(P.0) mov (8|M8) OUT(2,0)<1>:q 0x123456789abcdef0:q",
           "mov (4) OUT(0,0)<1>:q OUT(0,0)<1;1,0>:d",
           "mov (8) OUT(0,0)<1>:q IN(1,0)<1;1,0>:w",
           "mov (8) OUT(0,0)<1>:uq IN(1,0)<1;1,0>:ud",
           "mov (4) OUT(0,0)<2>:q -5:w",
           "mov (8) OUT(0,0)<1>:ud IN(2,0)<1;1,0>:uq",
           "not (8) OUT(0,0)<1>:uq IN(2,0)<1;1,0>:ud",
           "and (8) OUT(0,0)<1>:uq OUT(0,0)<1;1,0>:uq -IN(2,1)<0;1,0>:uq",
           "or (8) OUT(0,0)<1>:q -IN(2,0)<1;1,0>:d IN(0,0)<1;1,0>:q",
           "xor (8) OUT(0,0)<1>:uq -IN(2,0)<1;1,0>:ud 0xff00ff00ff:uq",
           "(!P.0) sel (8) OUT(0,0)<1>:q IN(2,0)<1;1,0>:q IN(1,0)<1;1,0>:d",
           "(W) mov (1) S(0,0)<1>:uw &IN+8\nmov (4) OUT(0,0)<1>:uq r[S(0,0), 8]<1;1,0>:uq",
       }) {
    ExpectSameBehaviour(code);
    EXPECT_THAT(PrintKernel(Legalized(Program(code))), Not(::testing::ContainsRegex(":u?q")));
  }
}

TEST(Legalize, WidensBooleansBySelect) {
  constexpr uint32_t kBits = 0x9c35;
  const auto expect = [](std::string_view code, int stride, uint32_t if_set, uint32_t if_clear) {
    const std::vector<uint32_t> out = Results(Legalized(Program(Concat("(W) mov (1) Q(0,0)<1>:uw 0x9c35:uw\n", code))));
    for (int i = 0; i < 16; ++i) EXPECT_EQ(out.at(i), (kBits >> i / stride & 1) != 0 ? if_set : if_clear) << code << i;
  };
  expect("mov (16) OUT(0,0)<1>:ud Q(0,0)<1;1,0>:uw", 1, 1, 0);
  expect("mov (16) OUT(0,0)<1>:d Q(0,0)<1;1,0>:w", 1, ~0U, 0);
  expect("add (16) OUT(0,0)<1>:d -Q(0,0)<1;1,0>:uw 0x8:w", 1, 7, 8);
  expect("mov (8) OUT(0,0)<1>:q Q(0,0)<1;1,0>:w", 2, ~0U, 0);
  expect("not (16) P(0,0)<1>:uw Q(0,0)<1;1,0>:uw\nmov (16) OUT(0,0)<1>:ud P(0,0)<1;1,0>:uw", 1, 0, 1);
}

// What each run of the kernel's one UGM message sends, for which channels.
struct Trip {
  uint32_t channels = 0;
  uint32_t descriptor = 0;
  uint32_t extended = 0;

  bool operator==(const Trip&) const = default;
};

std::vector<Trip> Trips(const Kernel& kernel) {
  std::vector<Trip> trips;
  EXPECT_OK(ObserveRun(kernel, kExactRuns, [&](InstId id, const ThreadView& view) {
    const Instruction& send = kernel.instructions[id];
    if (!IsSend(send.opcode) || send.shared_function() != SharedFunction::kUgm) return;
    uint32_t channels = view.active_channels() & ((1U << send.exec_size) - 1) << send.mask_offset;
    if (send.predicated()) {
      const VarId flag = send.flag().variable();
      const uint32_t bits = view.VariableByte(flag, 0).value | view.VariableByte(flag, 1).value << 8;
      channels &= send.predicate_inverted ? ~bits : bits;
    }
    EXPECT_EQ(send.descriptor(), Operand::Register(File::kAddress, 0, Type::kUD));
    trips.push_back(
        {channels, DwordOf(view, send.descriptor()), send.src(2).is_storage() ? DwordOf(view, send.src(2)) : 0});
  }));
  return trips;
}

std::string Send(std::string_view start, std::string_view descriptors = "0x0:ud D(0,0)<1;1,0>:ud") {
  return Concat("\n", start, " OUT(2,0):ud OUT(0,0) null ", descriptors, " // ; dstLen=2, src0Len=2, src1Len=0\n");
}

// Runs `code` for channels 5 and up.
std::string InBranch(std::string_view code) {
  return Concat("\ncmp (16) (lt)Q.0 null<1>:uw LANE(0,0)<1;1,0>:uw 0x5:uw\n(Q.0) goto (16) after after\n", code,
                "\nafter:\njoin (16)\n");
}

TEST(Legalize, CopiesAScalarDescriptor) {
  const Kernel legal =
      Legalized(Program("(W) mov (1) S(0,0)<1>:ud 0x77:ud" + Send("sends.ugm (16)", "0x0:ud S(0,0)<0;1,0>:ud")));
  EXPECT_THAT(Trips(legal), ElementsAre(Trip{0xFFFF, 0x77}));
}

TEST(Legalize, PutsBackWhatTheKernelKeepsInTheAddressRegister) {
  const std::string code = Concat("(W) mov (1) a0.0<1>:ud 0x55:ud", Send("sends.ugm (16)", "0x0:ud E(0,3)<0;1,0>:ud"),
                                  "(W) mov (1) OUT(0,0)<1>:ud a0.0<0;1,0>:ud");
  EXPECT_EQ(Results(Legalized(Program(code))).at(0), 0x55);
}

TEST(Legalize, ReadsAUniformDescriptorFromTheFirstActiveLane) {
  const std::string uniform = "mov (16) D(0,0)<1>:ud E(0,6)<0;1,0>:ud\nadd (16) D(0,0)<1>:ud D(0,0)<1;1,0>:ud 0x10:ud";
  const Kernel kernel = Program(InBranch(uniform + Send("sends.ugm (16)")));
  const Kernel legal = Legalized(kernel);
  EXPECT_EQ(legal.blocks.size(), kernel.blocks.size());
  EXPECT_THAT(Trips(legal), ElementsAre(Trip{0xFFE0, 0x16}));
}

TEST(Legalize, AWaterfallMakesOneTripForEachDescriptor) {
  const std::string descriptors = "mov (8) D(0,0)<1>:ud 0x77779737:uv\nmov (8|M8) D(1,0)<1>:ud 0x77777733:uv";
  const auto trips = [&](const std::string& code) { return Trips(Legalized(Program(descriptors + code))); };
  EXPECT_THAT(trips(Send("sends.ugm (16)")), ElementsAre(Trip{0xFCF5, 7}, Trip{0x0302, 3}, Trip{0x0008, 9}));
  EXPECT_THAT(trips(InBranch(Send("sends.ugm (16)"))), ElementsAre(Trip{0xFCE0, 7}, Trip{0x0300, 3}));
  EXPECT_THAT(trips(Send("sends.ugm (8|M8)", "0x0:ud D(1,0)<1;1,0>:ud")),
              ElementsAre(Trip{0x0300, 3}, Trip{0xFC00, 7}));
  EXPECT_THAT(trips("\n(W) mov (1) P(0,0)<1>:uw 0xfef1:uw" + Send("(!P.0) sends.ugm (16)")),
              ElementsAre(Trip{0x0102, 3}, Trip{0x0004, 7}, Trip{0x0008, 9}));
  EXPECT_THAT(trips("\n(W) mov (1) P(0,0)<1>:uw 0x0:uw" + Send("(P.0) sends.ugm (16)")), ElementsAre());
  EXPECT_THAT(
      trips("\nshr (16) E(0,0)<1>:ud E(0,0)<1;1,0>:ud 0x3:ud" +
            Send("sends.ugm (16)", "E(0,0)<1;1,0>:ud D(0,0)<1;1,0>:ud")),
      ElementsAre(Trip{0x00F5, 7, 0}, Trip{0x0002, 3, 0}, Trip{0x0008, 9, 0}, Trip{0x0300, 3, 1}, Trip{0xFC00, 7, 1}));
}

TEST(Legalize, EveryTripSendsTheOriginalPayload) {
  const Kernel legal = Legalized(
      Program("sends.ugm (16) E(0,0):ud E(0,0) null 0x0:ud E(0,0)<1;1,0>:ud // ; dstLen=2, src0Len=2, src1Len=0"));
  int trips = 0;
  EXPECT_OK(ObserveRun(legal, kExactRuns, [&](InstId id, const ThreadView& view) {
    const Instruction& send = legal.instructions[id];
    if (send.opcode == Opcode::kSends) {
      EXPECT_EQ(DwordOf(view, send.src(0), trips), trips);
      ++trips;
    }
  }));
  EXPECT_EQ(trips, 16);
}

TEST(Legalize, ControlFlowCanMakeUniformValuesDiverge) {
  const std::string one = "mov (16) D(0,0)<1>:ud 0x1:ud\n";
  const auto trips = [&](const std::string& code) {
    return Trips(Legalized(Program(one + code + Send("sends.ugm (16)"))));
  };
  EXPECT_THAT(trips(InBranch("mov (16) D(0,0)<1>:ud 0x2:ud")), ElementsAre(Trip{0x001F, 1}, Trip{0xFFE0, 2}));
  const std::string upper = "cmp (16) (gt)Q.0 null<1>:uw LANE(0,0)<1;1,0>:uw 0x7:uw\n";
  EXPECT_THAT(trips(upper + "(Q.0) mov (16) D(0,0)<1>:ud 0x2:ud"), ElementsAre(Trip{0x00FF, 1}, Trip{0xFF00, 2}));
  EXPECT_THAT(trips(upper + "(Q.0) sel (16) D(0,0)<1>:ud D(0,0)<1;1,0>:ud 0x2:ud"),
              ElementsAre(Trip{0x00FF, 2}, Trip{0xFF00, 1}));
  // Each channel counts the same way, but leaves the loop at its own time.
  EXPECT_THAT(trips(R"(top:
                       shl (16) D(0,0)<1>:ud D(0,0)<1;1,0>:ud 0x3:ud
                       cmp (16) (lt)Q.0 null<1>:ud D(0,0)<1;1,0>:ud E(0,0)<1;1,0>:ud
                       (Q.0) goto (16) after top
                       after:
                       join (16))"),
              ElementsAre(Trip{0x01FF, 8}, Trip{0xFE00, 64}));
}

TEST(Legalize, SaysWhatItCannotDo) {
  const auto refusal = [](const std::string& code) { return ErrorOf(Legalize(Program(code))); };
  EXPECT_EQ(refusal("add (8) OUT(0,0)<1>:q IN(0,0)<1;1,0>:q 0x1:w"), "");  // only assembly refuses it
  EXPECT_THAT(refusal("mov (2) OUT(0,0)<4>:q 0x1:w"), HasSubstr("stride is too large"));
  EXPECT_THAT(refusal(Send("(W) sends.ugm (16)")), HasSubstr("no first active channel"));
  EXPECT_THAT(refusal(Send("sends.ugm (16)", "0x0:ud S(0,0)<1;1,0>:ud")), HasSubstr("past the 4 bytes of 'S'"));
  EXPECT_THAT(refusal("pseudo_fcall (16) E(0,0)<1;1,0>:ud"), HasSubstr("cannot be repeated"));
  EXPECT_THAT(refusal("(P.0) mov (16) Q(0,0)<1>:uw LANE(0,0)<1;1,0>:uw"), HasSubstr("under a predicate"));
}

TEST(Legalize, FollowsTheTransferTable) {
  Kernel kernel = Program("(W) mov (1) A(0,0)<1>:uw 0x5a5a:uw\n(A.0) mov (16) OUT(0,0)<1>:ud 0x7:ud");
  const auto added = [&] { return Must(Legalize(kernel)).instructions.size() - kernel.instructions.size(); };
  EXPECT_EQ(added(), 2);  // through a GRF

  TargetDescription description = Must(BuiltinDescription("DG2"));
  description.transfers.push_back({"ADDRESS", "FLAG", TransferMethod::kMove, 1});
  kernel.target = Must(Target::Create(description));
  EXPECT_EQ(added(), 1);

  description.banks[1].spills_to = "";
  std::erase_if(description.transfers, [](const TransferDescription& transfer) { return transfer.to == "FLAG"; });
  kernel.target = Must(Target::Create(description));
  EXPECT_THAT(ErrorOf(Legalize(kernel)), HasSubstr("no move from bank ADDRESS to bank FLAG"));
}

TEST(CheckBanks, AcceptsTheCorpus) {
  REQUIRE_SHARED();
  const std::vector<std::filesystem::path> files = testing::FilesIn(testing::SharedPath("corpus/kernels"), ".g4");
  ASSERT_FALSE(files.empty());
  for (const std::filesystem::path& path : files) EXPECT_OK(CheckBanks(testing::Load(path)));
}

}  // namespace
}  // namespace spillway::visa
