#include "regalloc/driver/debug_info.h"
#include "regalloc/driver/grf_modes.h"
#include "regalloc/driver/verify.h"
#include "tests/support/kernels.h"
#include "tools/report/bound.h"
#include "visa/asm/assembly.h"
#include "visa/ir/footprint.h"
#include "visa/ir/message.h"
#include "visa/sim/run.h"
#include "visa/support/strings.h"
#include "visa/target/builtin.h"
#include "visa/text/printer.h"
#include "visa/text/reader.h"

namespace spillway::testing {
namespace {

using regalloc::Allocation;
using ::testing::HasSubstr;
using visa::Message;

std::string Refusal(const visa::Kernel& kernel, const Options& options) {
  return ErrorOf(regalloc::Allocator().Allocate(kernel, options));
}

// `count` lines, with each `#` replaced by the line's number.
std::string Each(int count, std::string_view line, std::string_view separator = "\n") {
  std::string text;
  for (int i = 0; i < count; ++i) {
    for (const char c : line) text += c == '#' ? Concat(i) : std::string(1, c);
    text += separator;
  }
  return text;
}

std::string Define(int count, std::string_view stem) {
  return Each(count, Concat("mul (8) ", stem, "#(0,0)<1>:f X(0,0)<1;1,0>:f #.5:f"));
}

constexpr std::string_view kTest = "cmp (8) (gt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w\n";

TEST(Allocate, KeepsSpillCodeOutOfALoopThatDoesNotUseTheValue) {
  const std::string body = Concat(Define(6, "A"), "loop:\n", Define(6, "B"), Each(6, "out B#"), kTest,
                                  "(W&P.0) jmpi (1) loop\n", Each(6, "out A#"), "end");
  // r1 to r11 hold the inputs, six values of the loop, and three of the others.
  const Allocation result = AllocateVerified(SmallKernel(Each(6, "A# B#", " "), body), {.budget = 12});
  EXPECT_EQ(result.stats.peak_pressure_grfs, 14);
  EXPECT_EQ(result.stats.weighted_rows, 6);
}

TEST(Allocate, TheTwoSidesOfABranchShareRegisters) {
  const std::string body =
      Concat(Define(6, "A"), kTest, "(P.0) goto (8) other other\n", Define(6, "B"), Each(6, "out B#"),
             "goto (8) other done\nother:\njoin (8) done\n", Each(6, "out A#"), "done:\njoin (8)\nend");
  const Allocation result = AllocateVerified(SmallKernel(Each(6, "A# B#", " "), body), {.budget = 10});
  EXPECT_GT(result.stats.peak_pressure_grfs, result.stats.available_grfs);
  EXPECT_EQ(result.stats.weighted_rows, 0);
}

visa::Kernel Reduced(std::string_view name) { return Load(SourcePath(Concat("tests/kernels/reduced/", name, ".g4"))); }

TEST(Allocate, AMaskedStoreLeavesAFillThatARematReads) {
  const Allocation result =
      AllocateVerified(Reduced("remat_before_masked_write"), {.budget = 18, .force_spill_all = true});
  EXPECT_EQ(CountRole(result.kernel, visa::Role::kRemat), 1);
}

TEST(Allocate, BranchesThatReadOneFlagMayEachHaveTheirOwnRegister) {
  for (const std::string_view name : {"flag_of_two_branches", "flag_across_full_subroutine"}) {
    for (const Tier tier : {Tier::kColor, Tier::kLinear})
      EXPECT_GT(AllocateVerified(Reduced(name), {.tier = tier}).stats.flag_and_address_spills, 0) << name;
  }
}

TEST(Allocate, AResultTakesTheFlagOfASourceThatLivesOn) {
  EXPECT_GT(AllocateVerified(Reduced("three_flags_in_two")).stats.flag_and_address_spills, 0);
}

TEST(Allocate, APinnedVariableTakesFromTheShareOfASubroutine) {
  EXPECT_EQ(AllocateVerified(Reduced("pinned_beside_subroutine"), {.budget = 24}).stats.available_grfs, 21);
}

// The code is lowered after allocation, as an embedder may do.
TEST(Allocate, InsertedCodeMayRunForAFusedCallWhileNoChannelIsOn) {
  for (const std::string_view name : {"fused_call_untagged_move", "fused_call_skipped_write"}) {
    for (const bool spill_all : {false, true}) {
      const visa::Kernel kernel = Reduced(name);
      Options options{.budget = spill_all ? 40 : 0, .force_spill_all = spill_all};
      Allocation result = AllocateVerified(kernel, options);
      result.kernel = Must(visa::LowerForAssembly(result.kernel));
      options.stage = Stage::kAssembly;
      EXPECT_OK(Verify(kernel, result, options)) << name;
      EXPECT_THAT(PrintKernel(result.kernel), HasSubstr("|M16)"));
      EXPECT_EQ(CountRole(result.kernel, visa::Role::kGuard), 0);
    }
  }
}

TEST(Allocate, NothingIsOwedToAWhileThatNoChannelReaches) {
  EXPECT_GT(AllocateVerified(Reduced("break_to_empty_while")).stats.flag_and_address_spills, 0);
}

TEST(Allocate, TheResultAreaLiesBeyondABudgetEvenWithoutACall) {
  const visa::Kernel kernel = SmallKernel("V", "not (8) V(0,0)<1>:d %retval(0,0)<1;1,0>:d\nout V\nend");
  EXPECT_THAT(PrintKernel(AllocateVerified(kernel, {.budget = 12}).kernel), HasSubstr("r26.0"));
}

TEST(Allocate, RecomputesRatherThanSpills) {
  const std::string body = Concat(Each(8, "add (8) A#(0,0)<1>:d X(0,0)<1;1,0>:d #:w"), Each(8, "out A#"), "out X\nend");
  const Allocation result = AllocateVerified(SmallKernel(Each(8, "A#", " "), body), {.budget = 6});
  EXPECT_EQ(result.stats.weighted_rows, 0);
  EXPECT_GT(result.stats.rematerializations, 0);
}

TEST(Allocate, RemovesACopyButNotOneOntoItself) {
  const visa::Kernel kernel = SmallKernel("U V",
                                          "not (8) U(0,0)<1>:d X(0,0)<1;1,0>:d\nmov (8) V(0,0)<1>:d "
                                          "U(0,0)<1;1,0>:d\nmov (8) V(0,0)<1>:d V(0,0)<1;1,0>:d\nout V\nend");
  EXPECT_EQ(AllocateVerified(kernel).stats.removed_instructions, 1);
}

TEST(Allocate, ASubroutineDoesNotRecomputeFromWhatTheKernelRewrites) {
  const visa::Kernel kernel = SmallKernel("S V", R"(
      mul (8) S(0,0)<1>:f X(0,0)<1;1,0>:f 2.0:f
      call (8) sub
      mul (8) S(0,0)<1>:f S(0,0)<1;1,0>:f 3.0:f
      out V
      out S
      end
    sub:
      add (8) V(0,0)<1>:d S(0,0)<1;1,0>:d 0x1:w
      return (8))");
  EXPECT_EQ(AllocateVerified(kernel, {.force_spill = {HandleOf(kernel, "V")}}).stats.rematerializations, 0);
}

TEST(Allocate, NamesTheInstructionThatCannotFit) {
  const visa::Kernel kernel =
      SmallKernel("W:256", "sends.ugm (8) W(0,0):d OUT(0,0) null 0x0:ud 0x2805500:ud\nout W(7,0)\nend");
  EXPECT_THAT(Refusal(kernel, {.budget = 8}), ::testing::AllOf(HasSubstr("test.g4:8: cannot fit `sends.ugm (8) W(0,0)"),
                                                               HasSubstr("need 8 GRFs, and 7 are")));
  EXPECT_EQ(Refusal(kernel, {.budget = 10}), "");
}

TEST(Allocate, LeavesReservedRegistersAlone) {
  const visa::Kernel kernel = OwnKernel("attention-tgllp-simd16");
  const Allocation result = AllocateVerified(kernel, {.reserved_grfs = {40, 41}});
  for (const visa::Instruction& inst : result.kernel.instructions) {
    if (inst.dst().is_direct(visa::File::kGrf)) {
      EXPECT_NE(inst.dst().offset / 64, 20) << PrintInstruction(result.kernel, inst);
    }
  }
}

std::vector<Message> FormsOf(const Allocation& result) {
  std::vector<Message> forms;
  for (const visa::Instruction& inst : result.kernel.instructions) {
    const std::optional<visa::ScratchMessage> message = inst.inserted() ? DecodeScratch(inst) : std::nullopt;
    if (message && std::ranges::count(forms, message->form) == 0) forms.push_back(message->form);
  }
  return forms;
}

TEST(Messages, SwitchFormWhereAnOffsetOutgrowsOne) {
  using ::testing::UnorderedElementsAre;
  const Options straddling{.spill_offset_bytes = 128 * 1024 - 256};
  EXPECT_THAT(FormsOf(AllocateVerified(OwnKernel("attention-tgllp-simd16"))), UnorderedElementsAre(Message::kHword));
  EXPECT_THAT(FormsOf(AllocateVerified(OwnKernel("attention-tgllp-simd16"), straddling)),
              UnorderedElementsAre(Message::kHword, Message::kOword));
  EXPECT_THAT(FormsOf(AllocateVerified(OwnKernel("dpas_gemm_4x5-pvc-simd16"), straddling)),
              UnorderedElementsAre(Message::kHword, Message::kLsc));
  EXPECT_THAT(FormsOf(AllocateVerified(OwnKernel("dpas_gemm_4x5-xe3-simd16"))), UnorderedElementsAre(Message::kLsc));
}

TEST(Messages, RefusalsStateTheCause) {
  EXPECT_THAT(Refusal(OwnKernel("attention-tgllp-simd16"), {.message = SpillMessage::kLsc}),
              HasSubstr("TGLLP has no lsc"));
  EXPECT_THAT(Refusal(OwnKernel("treewalk-pvc-simd32"), {.message = SpillMessage::kHword}), HasSubstr("stack"));
  EXPECT_THAT(Refusal(OwnKernel("dpas_gemm_4x5-pvc-simd16"), {.spill_offset_bytes = 262'080}),
              HasSubstr("bytes of scratch for each thread, and PVCXT allows 262144"));
}

TEST(Messages, AScatteredStoreReplacesAMergeInALoop) {
  const visa::Kernel kernel = SmallKernel(
      "V",
      Concat("nop\nloop:\n", kTest,
             "mul (8) V(0,0)<1>:f X(0,0)<1;1,0>:f 2.0:f\n(P.0) goto (8) after loop\nafter:\njoin (8)\nout V\nend"));
  const Allocation result =
      AllocateVerified(kernel, {.force_spill = {HandleOf(kernel, "V")}, .message = SpillMessage::kLsc});
  EXPECT_THAT(PrintKernel(result.kernel), HasSubstr("store.ugm.d32.a32 ss"));
  EXPECT_EQ(result.stats.fills, 1);
}

TEST(Frames, ALeafStoresOnlyItsDescriptorAndMayOptOut) {
  const visa::Kernel leaf = OwnKernel("funcptr-dg2-simd8_symtab_f0");
  EXPECT_EQ(AllocateVerified(leaf).stats.weighted_rows, 1);
  EXPECT_EQ(AllocateVerified(leaf).frame_bytes, 64);
  EXPECT_EQ(AllocateVerified(leaf, {.skip_leaf_descriptor = true}).stats.weighted_rows, 0);
}

TEST(Frames, AKernelKeepsValuesInCalleeSaveRegisters) {
  const std::string body =
      Concat(Define(4, "A"), "mov (8) %arg(0,0)<1>:d X(0,0)<1;1,0>:d\npseudo_fcall (8) f\nout %retval\n",
             Each(4, "out A#"), "end");
  const visa::Kernel kernel = SmallKernel(Each(4, "A#", " "), body);
  EXPECT_EQ(AllocateVerified(kernel).stats.weighted_rows, 0);
  EXPECT_EQ(AllocateVerified(kernel, {.budget = 60}).stats.weighted_rows, 10);
}

TEST(Modes, AutoPicksTheSmallestModeThatDoesNotSpill) {
  visa::Kernel kernel = OwnKernel("dpas_gemm_4x5-xe3-simd16");
  regalloc::Allocator allocator;
  EXPECT_TRUE(absl::IsAborted(allocator.Allocate(kernel, {.give_up_above_rows = 10}).status()));
  const Allocation result = Must(AllocateInSmallestMode(allocator, kernel, {}, 0, kernel));
  EXPECT_EQ(result.stats.weighted_rows, 0);
  EXPECT_GT(result.kernel.grf_count, Must(allocator.EstimatePressure(kernel)));
  EXPECT_GT(AllocateVerified(Must(regalloc::WithGrfCount(kernel, 160))).stats.weighted_rows, 0);
}

TEST(Targets, EditingTheDescriptionChangesTheAllocationAndTheSpillRoute) {
  std::string body =
      Each(6, ".declare F# rf=f16 size=2 type=uw") + Each(6, "cmp (8) (gt)F#.0 null<1>:d X(0,0)<1;1,0>:d #:w");
  Append(body, Each(6, "(F#.0) sel (8) V(0,0)<1>:d X(0,0)<1;1,0>:d #:w\nout V"), "end");
  const auto allocate = [&](const auto& edit) {
    visa::TargetDescription description = Must(visa::BuiltinDescription("DG2"));
    edit(description);
    const visa::ReadOptions options{.target = Must(visa::Target::Create(description))};
    return PrintKernel(AllocateVerified(Must(visa::ReadKernel(SmallKernelText("V", body), options))).kernel);
  };
  EXPECT_THAT(allocate([](visa::TargetDescription&) {}), ::testing::ContainsRegex("r[0-9.]+<1>:uw +f[01].*spill"));
  EXPECT_THAT(allocate([](visa::TargetDescription& target) {
                target.files[1].registers = {8, 8};
              }),
              ::testing::Not(HasSubstr("spill")));
  const auto through_addresses = [](visa::TargetDescription& target) {
    target.banks[1].spills_to = "ADDRESS";
    target.transfers.push_back({"FLAG", "ADDRESS", visa::TransferMethod::kMove, 1});
    target.transfers.push_back({"ADDRESS", "FLAG", visa::TransferMethod::kMove, 1});
  };
  EXPECT_THAT(allocate(through_addresses), ::testing::ContainsRegex("a0[0-9.]+<1>:uw +f[01].*spill"));
}

TEST(Bound, IsMetWhereTheBestPlanIsPlain) {
  // 136 values and an address, of which 127 fit beside r0.
  const visa::Kernel kernel = SmallKernel(
      Each(136, "A#", " "),
      Concat(Each(136, "sends.ugm (8) A#(0,0):d OUT(0,0) null 0x0:ud 0x2100500:ud"), Each(136, "out A#"), "end"));
  const tools::RunTraffic run = Must(tools::MeasureRun(kernel, AllocateVerified(kernel).kernel, 1));
  EXPECT_EQ(run.bound_rows, 2 * (136 - 128));
  EXPECT_EQ(run.moved_rows, 2 * (137 - 127));
}

// Records the input's variables before each instruction, then finds those bytes in the output where it is told to.
class DebugInfoFollower {
 public:
  DebugInfoFollower(const visa::Kernel& input, const Allocation& result)
      : input_(input),
        output_(result.kernel),
        locations_(regalloc::OutputIndex(output_).Translate(result.insight.locations)),
        index_of_(input.instructions.size()) {
    for (const visa::InstId id : output_.instructions.ids()) {
      if (!output_.instructions[id].inserted()) index_of_[output_.instructions[id].origin] = id;
    }
  }

  // Returns the defined bytes that were found, by the kind of place.
  std::array<int, 3> Follow() {
    EXPECT_OK(visa::ObserveRun(
        input_, output_, {}, [this](visa::InstId id, const visa::ThreadView& thread) { Record(id, thread); },
        [this](visa::InstId id, const visa::ThreadView& thread) { Compare(id, thread); }));
    EXPECT_EQ(next_, expected_.size());
    return found_;
  }

 private:
  // A row that is written in steps has its place from the first. The bytes that are still to be written are dead.
  bool IsWrittenNext(visa::VarId variable, int byte, visa::InstId from) const {
    for (visa::InstId id = from; !input_.instructions[id].ends_block(); id = id.next()) {
      const visa::Instruction& inst = input_.instructions[id];
      const auto touches = [&](visa::Port port) {
        return inst[port].is_direct(visa::File::kGrf) && inst[port].variable() == variable &&
               FootprintOf(inst, port, input_.grf_bytes()).MaskAt(byte, 1) != 0;
      };
      if (std::ranges::any_of(visa::kPorts, [&](visa::Port port) { return Reads(inst, port) && touches(port); })) break;
      if (touches(visa::Port::kDst)) return !inst.predicated();
    }
    return false;
  }

  template <typename Visit>
  void ForEachByte(visa::InstId id, Visit visit) const {
    for (const regalloc::Location& location : locations_) {
      if (location.kind == regalloc::Location::Kind::kRecomputed || !location.span.instructions.contains(id)) continue;
      for (int byte = 0; byte < location.span.size_bytes; byte += 5) visit(location, byte);
    }
  }

  void Record(visa::InstId id, const visa::ThreadView& thread) {
    // Under divergence a variable also has bytes that no channel wants any more.
    all_active_.push_back(thread.active_channels() == LowBits(input_.simd_size));
    if (!index_of_[id].valid()) all_active_.pop_back();
    if (!index_of_[id].valid() || !all_active_.back()) return;
    ForEachByte(index_of_[id], [&](const regalloc::Location& location, int byte) {
      expected_.push_back(thread.VariableByte(location.span.variable, location.span.byte_offset + byte));
    });
  }

  void Compare(visa::InstId id, const visa::ThreadView& thread) {
    if (output_.instructions[id].inserted() || !all_active_[executed_++]) return;
    ForEachByte(id, [&](const regalloc::Location& location, int byte) {
      using enum regalloc::Location::Kind;
      const int at = location.byte + byte + (location.kind == kFrame ? thread.FramePointer().value_or(0) : 0);
      const visa::SimByte actual =
          location.kind == kRegister ? thread.RegisterByte(location.file, at) : thread.ScratchByte(at);
      const visa::SimByte expected = expected_.at(next_++);
      found_[static_cast<int>(location.kind)] += expected.defined != 0 ? 1 : 0;
      if (actual.Matches(expected)) return;
      if (IsWrittenNext(location.span.variable, location.span.byte_offset + byte, output_.instructions[id].origin))
        return;
      if (++wrong_ < 4) ADD_FAILURE() << input_.NameOf(location.span.variable) << " before instruction " << id.index();
    });
  }

  const visa::Kernel& input_;
  const visa::Kernel& output_;
  std::vector<regalloc::Location> locations_;
  IdVector<visa::InstId, visa::InstId> index_of_;
  std::vector<bool> all_active_;
  std::vector<visa::SimByte> expected_;
  size_t next_ = 0;
  size_t executed_ = 0;
  int wrong_ = 0;
  std::array<int, 3> found_{};
};

TEST(DebugInfo, LeadsToEachValueThroughASimulatedRun) {
  std::array<int, 3> found{};
  for (const std::string_view name : {"dpas_gemm_4x4-dg2-simd8", "flags-tgllp-simd16", "treewalk-xe2-simd32_f0"}) {
    const visa::Kernel kernel = OwnKernel(name);
    const Allocation result =
        AllocateVerified(kernel, {.stage = Stage::kAssembly, .budget = 64, .record_locations = true});
    const std::array<int, 3> here = DebugInfoFollower(kernel, result).Follow();
    for (int kind = 0; kind < 3; ++kind) found[kind] += here[kind];
  }
  EXPECT_THAT(found, ::testing::Each(::testing::Gt(1000)));
}

}  // namespace
}  // namespace spillway::testing
