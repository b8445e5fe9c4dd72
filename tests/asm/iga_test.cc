// Allocated kernels, through Intel's own assembler and back.
#include <cstdlib>
#include <set>

#include "absl/strings/str_replace.h"
#include "regalloc/check/checker.h"
#include "regalloc/driver/allocate.h"
#include "tests/asm/listing.h"
#include "tests/support/driver.h"
#include "tests/support/fixtures.h"
#include "tests/support/iga.h"
#include "visa/asm/assembly.h"
#include "visa/ir/forms.h"
#include "visa/ir/message.h"
#include "visa/sim/compare.h"
#include "visa/support/strings.h"

#define REQUIRE_IGA() REQUIRE_PROGRAM("iga64")

namespace spillway::visa {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Iga;
using testing::Must;

fs::path Own(std::string_view name) { return testing::SourcePath(Concat("tests/kernels/own/own-", name, ".g4")); }

Kernel Lowered(const Kernel& input, const Options& options = {}) {
  return Must(LowerForAssembly(Must(regalloc::Allocator().Allocate(input, options)).kernel));
}

std::string TextOf(const Kernel& lowered) {
  return Must(PrintAssembly(lowered, {Contains(lowered.path, "int8") ? "s8.s8" : "bf.bf"})).text;
}

// The assembler accepts the wrong forms of these too, so it is what they become that counts.
TEST(Iga, EncodesTheHardwareCasesAsMeant) {
  REQUIRE_IGA();
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"bti", "[10:6], rd:0; store.ugm.d32.a32.bti[a0."},
      {"brk", "break"},
      {"nbar", ":uw"},
      {"srnd", ":bf8"},
      {"movi", "null<1;1,0>:d"}};
  for (const auto& [name, meant] : cases) {
    const Kernel lowered = Lowered(testing::Load(testing::SourcePath(Concat("tests/kernels/hardware/", name, ".g4"))));
    const Iga iga(lowered);
    EXPECT_THAT(iga.Assemble(TextOf(lowered)), ElementsAre()) << name;
    EXPECT_THAT(iga.Lines(name == "nbar" ? "sync.bar" : ""), ::testing::Contains(HasSubstr(std::string(meant))));
  }
}

TEST(Iga, MakesTheThreadWaitForAFence) {
  REQUIRE_IGA();
  const Kernel lowered = Lowered(testing::Load(Own("dpas_int8-pvc-simd16")));
  const Iga iga(lowered);
  ASSERT_THAT(iga.Assemble(TextOf(lowered)), ElementsAre());
  std::string awaited;
  int fences = 0;
  for (const std::string& line : iga.Lines("")) {
    if (Contains(line, awaited)) awaited.clear();
    if (!Contains(line, " send")) continue;
    EXPECT_EQ(awaited, "") << line;
    if (!Contains(line, "fence")) continue;
    const size_t token = line.rfind('$');
    awaited = line.substr(token, line.find_first_of(",}", token) - token) + ".dst";
    ++fences;
  }
  EXPECT_GT(fences, 0);
}

TEST(Iga, TakesTheOpcodesOfXe3p) {
  REQUIRE_TODAYS_DRIVER();
  std::vector<std::pair<std::string, std::string>> cases = {
      {"bdpas.8x8 (16) r10.0:f null:f r20.0:d r30.0:d r40.0:ub r41.8:ub // ; bf.bf",
       "r10:fnull:fr20:bfr30.0:bfr40.0:ubr41.8:ub"},
      {"bdpas.8x8 (16) r10.0:f r10.0:f r20.0:d r30.0:d r40.4:ud null:ud // ; e2m1.e2m1", "r30.0:e2m1r40.16:ubnull:ub"},
      {"shfl.idx4 (16) r2.0<1>:ud r3.0<1;1,0>:ud r4.0<1;1,0>:ud", "shfl.idx4"}};
  for (const Opcode opcode : {Opcode::kLfsr, Opcode::kDnscl}) {
    for (int form = 0; form < FormCountOf(opcode); ++form) {
      const std::string name = Concat(InfoOf(opcode).name, ".", NameOfForm(opcode, form));
      cases.emplace_back(Concat(name, " (16) r2.0<1>:ud r3.0<1;1,0>:ud r4.0<1;1,0>:ud",
                                opcode == Opcode::kLfsr ? "" : " r5.0<1;1,0>:ud"),
                         name);
    }
  }
  std::string text;
  for (const auto& [line, meant] : cases) Append(text, line, "\n");
  const Kernel kernel =
      testing::Parse(text + "(W) sendg.gtwy (1) null r127 null 0x0 {EOT} // dstLen=0, src0Len=1, src1Len=0\n", "cri");
  const Iga iga(kernel);
  ASSERT_THAT(iga.Assemble(TextOf(kernel)), ElementsAre());
  const std::vector<std::string> lines = iga.Lines("(16|M0)");
  ASSERT_EQ(lines.size(), cases.size());
  for (size_t i = 0; i < lines.size(); ++i)
    EXPECT_THAT(absl::StrReplaceAll(lines[i], {{" ", ""}}), HasSubstr(cases[i].second));
}

TEST(Iga, WouldReportWrongCode) {
  REQUIRE_IGA();
  const Iga iga(testing::Load(Own("topk-dg2-simd16")));
  EXPECT_THAT(iga.Assemble("mov (8|M0) r2.0<1>:d r200.99<0;1,0>:d\n"), ElementsAre(HasSubstr("error")));
  EXPECT_THAT(iga.Assemble("shr (8|M0) r2.0<1>:d r4.0<1;1,0>:ud 1:w // inserted: remat\n"),
              ElementsAre(HasSubstr("type")));
  EXPECT_THAT(iga.Assemble("mov (8|M0) r2.0<1>:d r4.0<16;16,1>:d // inserted: move\n"),
              ::testing::Contains(HasSubstr("region")));
}

// How the disassembler describes a message, worked out from the rows that it should move and not from its descriptor.
std::string Meant(const Instruction& send, const ScratchMessage& form, int grf_bytes) {
  const bool write = send.dst_rows == 0;
  const int bytes = (send.dst_rows + send.src1_rows) * grf_bytes;
  const std::string lengths = Concat("wr:", send.src0_rows, form.form == Message::kLsc ? "+" : "h+", send.src1_rows,
                                     ", rd:", send.dst_rows, "; ");
  if (form.form == Message::kHword)
    return Concat(lengths, "hword scratch block ", write ? "write" : "read", " x", bytes / 32);
  if (form.form == Message::kOword) return Concat(lengths, "oword block ", write ? "write" : "read", " x", bytes / 16);
  const std::string shape = form.scattered ? "d32" : bytes > 256 ? "d64x64t" : Concat("d32x", bytes / 4, "t");
  return Concat(lengths, write ? "store" : "load", ".ugm.", shape, ".a32.ss[a0.2]");
}

// Returns the forms that the kernel's spill code has.
std::set<std::string> ExpectMessagesAsMeant(std::string_view name, SpillMessage message) {
  const Kernel lowered = Lowered(testing::Load(Own(name)), {.force_spill_all = true, .message = message});
  const Iga iga(lowered);
  EXPECT_THAT(iga.Assemble(TextOf(lowered)), ElementsAre()) << name;
  const std::vector<std::string> messages = iga.Lines(" send");
  std::set<std::string> forms;
  size_t next = 0;
  for (const Instruction& inst : lowered.instructions) {
    if (!IsSend(inst.opcode)) continue;
    const std::string& seen = messages.at(next++);
    if (!inst.inserted()) continue;
    const ScratchMessage form = DecodeScratch(inst).value();
    EXPECT_THAT(seen, ::testing::EndsWith(Meant(inst, form, lowered.grf_bytes()))) << name;
    EXPECT_THAT(seen, HasSubstr(Concat(" r", (form.write ? inst.src(1) : inst.dst()).offset / lowered.grf_bytes())));
    forms.insert(form.scattered ? "scattered" : Concat(NameOf(form.form), form.write ? " write" : " read"));
    if (::testing::Test::HasFailure()) break;
  }
  return forms;
}

TEST(Iga, DisassemblesEachMessageFormAsMeant) {
  REQUIRE_IGA();
  for (const char* name : {"flags-tgllp-simd16", "dpas_gemm_4x4-dg2-simd8", "dpas_int8-pvc-simd16"}) {
    EXPECT_THAT(ExpectMessagesAsMeant(name, SpillMessage::kHword), ElementsAre("hword read", "hword write"));
  }
  EXPECT_THAT(ExpectMessagesAsMeant("flags-tgllp-simd16", SpillMessage::kOword),
              ElementsAre("oword read", "oword write"));
  std::set<std::string> lsc;
  for (const char* name : {"subcalls-dg2-simd16", "dpas_int8-pvc-simd16", "interp-pvc-simd32"}) {
    lsc.merge(ExpectMessagesAsMeant(name, SpillMessage::kLsc));
  }
  EXPECT_THAT(lsc, ElementsAre("lsc read", "lsc write", "scattered"));
}

TEST(LoweredKernels, AreRightOnFusedEus) {
  int guards = 0;
  for (const fs::path& path : testing::FilesIn(testing::SourcePath("tests/kernels/own"), ".g4")) {
    if (!Contains(path.filename().string(), "tgllp")) continue;
    const Kernel input = testing::Load(path);
    Kernel reference = input;  // a dump calls WAFlag an output only to keep its register free for the guards
    for (const VarId id : input.variables.ids()) {
      if (input.NameOf(id).starts_with("WAFlag")) reference.variables[id].output = false;
    }
    for (const bool spill_all : {false, true}) {
      const Kernel lowered = Lowered(input, {.force_spill_all = spill_all});
      EXPECT_OK(CompareRuns(reference, lowered, {.runs = 2, .fused_eus = true})) << spill_all;
      EXPECT_EQ(regalloc::Check(input, lowered, {}).reason, "") << spill_all;
      for (const Instruction& inst : lowered.instructions) guards += inst.role == Role::kGuard ? 1 : 0;
    }
  }
  EXPECT_GT(guards, 0);
}

}  // namespace
}  // namespace spillway::visa
