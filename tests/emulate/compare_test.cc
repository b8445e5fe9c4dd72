// Whole zebins: what stops a comparison.
#include "tools/emulate/compare.h"

#include <algorithm>
#include <fstream>

#include "absl/strings/str_replace.h"
#include "tests/support/compile.h"
#include "tests/support/driver.h"

namespace spillway::tools::emulate {
namespace {

ElfFile WithMetadata(ElfFile file, const std::string& from, const std::string& to) {
  std::string& text = std::ranges::find(file.sections, ".ze_info", &ElfSection::name)->bytes;
  EXPECT_GT(absl::StrReplaceAll({{from, to}}, &text), 0) << text;
  return file;
}

TEST(CompareKernelsTest, HoldsTheCodeToItsMetadata) {
  REQUIRE_TODAYS_DRIVER();
  const ElfFile file = CompileZebin("tests/kernels/today/addresses.cl", "bmg", "-DSTRIDE=n");
  const auto compare = [&](const ElfFile& after) {
    return CompareKernels(file, after, "addresses", "XE2", {}).status();
  };
  EXPECT_OK(compare(file));
  EXPECT_THAT(testing::ErrorOf(compare(WithMetadata(file, "16384", "1024"))), ::testing::HasSubstr("of 1024 bytes"));
  EXPECT_TRUE(absl::IsDataLoss(compare(WithMetadata(file, "arg_byvalue", "buffer_offset"))));
  EXPECT_TRUE(absl::IsInvalidArgument(compare(WithMetadata(file, "grf_count:", "grf_count: ["))));
  EXPECT_TRUE(absl::IsInvalidArgument(CompareKernels(file, file, "absent", "XE2", {}).status()));
}

TEST(CompareKernelsTest, SaysThatTheDisassemblerIsMissingOrCrashed) {
  const ElfFile file{.sections = {{.name = ".ze_info",
                                   .bytes = "kernels: [{name: k, execution_env: {grf_count: 128, simd_size: 16}}]"},
                                  {.name = ".text.k", .bytes = "code"}}};
  const testing::TempDir folder;
  const std::filesystem::path program = folder.path() / "iga64";
  const auto compare = [&] { return CompareKernels(file, file, "k", "XE2", {.iga64 = program}).status(); };
  EXPECT_TRUE(absl::IsUnavailable(compare())) << compare();
  std::ofstream(program) << "#!/bin/sh\nkill -SEGV $$\n";
  std::filesystem::permissions(program, std::filesystem::perms::owner_all);
  EXPECT_TRUE(absl::IsUnavailable(compare()));
  EXPECT_THAT(testing::ErrorOf(compare()), ::testing::HasSubstr("crashed"));
}

}  // namespace
}  // namespace spillway::tools::emulate
