#include "tests/support/compile.h"

#include "tests/support/fixtures.h"
#include "tools/opencl/process.h"

namespace spillway::tools::emulate {

ElfFile CompileZebin(const std::string& source, const std::string& device, const std::string& options,
                     const std::string& finalizer_options) {
  const testing::TempDir folder;
  const std::string all_options = "-cl-std=CL3.0 -I " + testing::SourcePath("tests/kernels").string() + " " + options;
  const ProcessResult result =
      testing::Must(RunProcess({"ocloc", "compile", "-file", testing::SourcePath(source), "-device", device, "-options",
                                all_options, "-output", "out", "-output_no_suffix"},
                               {"IGC_VISAOptions=" + finalizer_options}, folder.path()));
  EXPECT_TRUE(result.succeeded) << result.output;
  return testing::Must(ReadElf(testing::Slurp(folder.path() / "out.bin")));
}

}  // namespace spillway::tools::emulate
