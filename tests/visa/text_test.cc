#include "absl/strings/str_replace.h"
#include "tests/support/kernels.h"
#include "visa/support/limits.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"
#include "visa/text/reader.h"

namespace spillway::testing {
namespace {

using ::testing::HasSubstr;

std::string CleanText() { return Slurp(SourcePath("tests/kernels/own/own-interp-tgllp-simd16.g4")); }
std::string ReadError(std::string_view text) { return ErrorOf(visa::ReadKernel(text, {.path = "k.g4"})); }
std::string BodyError(std::string_view body) { return ReadError(SmallKernelText("V W:128", Concat(body, "\nend"))); }

std::string Utf16(std::string_view text, bool little_endian) {
  std::string bytes = little_endian ? "\xFF\xFE" : "\xFE\xFF";
  for (const char c : text) bytes.append(little_endian ? std::string{c, '\0'} : std::string{'\0', c});
  return bytes;
}

// The `Succs:` of each block header.
std::vector<std::string> SuccessorLists(std::string_view text) {
  std::vector<std::string> lists;
  for (const std::string_view line : Split(text, "\n")) {
    if (Contains(line, "Succs:")) lists.emplace_back(line.substr(line.find("Succs:")));
  }
  return lists;
}

TEST(Text, PrintsWhatItReadsWithTheSameEdgesAsIgc) {
  for (const auto& path : FilesIn(SourcePath("tests/kernels/own"), ".g4")) {
    const std::string printed = PrintKernel(Load(path));
    EXPECT_EQ(PrintKernel(Parse(printed)), printed) << path;
    EXPECT_THAT(SuccessorLists(printed), ::testing::SizeIs(SuccessorLists(Slurp(path)).size())) << path;
  }
  EXPECT_EQ(SuccessorLists(PrintKernel(Parse(CleanText()))), SuccessorLists(CleanText()));
}

TEST(Text, AChainOfAliasesMayBeLongButNotCircular) {
  std::string chain;
  for (int i = 300; i > 0; --i)
    Append(chain, ".declare L", i, " size=4 type=d alias=L", i - 1, "+", i % 100 == 0 ? 4 : 0, "\n");
  const visa::Kernel kernel = SmallKernel("L0", Concat(chain, "(W) mov (1) L300(0,0)<1>:d 0x0:w\nend"));
  EXPECT_EQ(kernel.instructions[visa::InstId(0)].dst().variable(), kernel.FindVariable("L0"));
  EXPECT_EQ(kernel.instructions[visa::InstId(0)].dst().offset, 12);
  EXPECT_THAT(BodyError(Concat(chain, ".declare L0 size=4 type=d alias=L200+0")), HasSubstr("go round in a circle"));
}

TEST(Text, ReadsFilesAsPeopleSaveThem) {
  const std::string clean = CleanText();
  const std::string expected = PrintKernel(Parse(clean));
  const std::string windows = absl::StrReplaceAll(clean, {{"\n", "\r\n"}});
  for (const std::string& variant :
       {windows, "\xEF\xBB\xBF" + clean, Utf16(windows, true), Utf16(clean, false),
        absl::StrReplaceAll(clean, {{"\n", "\r"}}), absl::StrReplaceAll(clean, {{"  ", "\t"}}),
        absl::StrReplaceAll(clean, {{"\n", " \t\n\n"}}), std::string(Trim(clean)),
        "// größer als 128 — 寄存器\n" + clean, absl::StrReplaceAll(clean, {{"TGLLP", "TglLp"}})}) {
    EXPECT_EQ(PrintKernel(Parse(variant)), expected);
  }
}

TEST(Text, ResolvesAliasesToTheirRoots) {
  const visa::Kernel kernel =
      SmallKernel("W:128", ".declare A size=64 type=d alias=W+32\nmov (8) A(1,0)<1>:d W_4(0,1)<0;1,0>:d\nend");
  EXPECT_EQ(PrintInstruction(kernel, kernel.instructions[visa::InstId(0)]), "mov (8) W(2,0)<1>:d W(0,2)<0;1,0>:d");
}

TEST(Text, ErrorsGiveThePlaceTheLineAndTheCause) {
  EXPECT_EQ(BodyError("mov (8) V(0,0)<1>:d Y(0,0)<1;1,0>:d"),
            "k.g4:9:21: 'Y' is not declared\n  mov (8) V(0,0)<1>:d Y(0,0)<1;1,0>:d\n                      ^");
  EXPECT_THAT(BodyError("mov (8) (0,0)<1>:d 0x0:d"), HasSubstr("unnamed temporaries"));
  EXPECT_THAT(BodyError("frob (8) V(0,0)<1>:d 0x0:d"), HasSubstr("unknown instruction 'frob'"));
  EXPECT_THAT(BodyError("add (8) V(0,0)<1>:d 0x0:d"), HasSubstr("takes a destination and 2 sources"));
  EXPECT_THAT(BodyError("mov (16) V(0,0)<1>:d 0x0:d"),
              HasSubstr("k.g4:9:1: the operand runs past the 32 bytes of 'V'"));
  EXPECT_THAT(BodyError("mov (32) W(0,0)<1>:d 0x0:d"), HasSubstr("at most two GRFs"));
  EXPECT_THAT(BodyError("mov (8) V(0,0)<1>:d 0x10000:w"), HasSubstr("does not fit in :w"));
  EXPECT_THAT(BodyError("(W) jmpi (1) nowhere"), HasSubstr("label 'nowhere' is not defined"));
}

TEST(Text, NamesAFileOfTheWrongKind) {
  EXPECT_THAT(ReadError("//.kernel k\n//.platform DG2\n(W) mov (8|M0) r2.0<1>:ud r0.0<1;1,0>:ud {A@1}\n"),
              HasSubstr("assembly listing"));
  EXPECT_THAT(ReadError("{\"name\": 1}"), HasSubstr("JSON"));
  EXPECT_THAT(ReadError(std::string("\177ELF\0\0", 6)), HasSubstr("not a text file"));
  EXPECT_THAT(ReadError("mov (8) V(0,0)<1>:d 0x0:d\n"), HasSubstr("--platform"));
}

TEST(Text, SaysThatACutFileIsTruncated) {
  const std::string clean = CleanText();
  for (size_t size = clean.find("_main_0:") + 40; size < clean.rfind("send"); size += 997) {
    EXPECT_THAT(ReadError(clean.substr(0, size)), HasSubstr("truncated")) << size;
  }
}

TEST(Text, RefusesMoreBlocksThanTheLimit) {
  std::string body;
  for (int i = 0; i <= visa::kMaxBlocks; ++i) Append(body, "L", i, ":\n");
  EXPECT_THAT(BodyError(body), HasSubstr("more than 250000 blocks"));
}

}  // namespace
}  // namespace spillway::testing
