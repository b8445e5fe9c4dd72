// The code in docs/embedding.md is that of the examples, which tests/api/packaging.sh builds and runs.
#include "tests/support/fixtures.h"

namespace spillway::testing {
namespace {

TEST(Guides, TheEmbeddingGuideQuotesItsExamples) {
  const std::string page = Slurp(SourcePath("docs/embedding.md"));
  std::string code;
  for (const char* file : {"toy_ir/toy.h", "toy_ir/glue.cc", "own_ir/allocate.c"})
    code += Slurp(SourcePath("docs/examples") / file);
  for (const std::string fence : {"```cpp\n", "```c\n"}) {
    ASSERT_THAT(page, ::testing::HasSubstr(fence));
    for (size_t at = page.find(fence); at != std::string::npos; at = page.find(fence, at)) {
      at += fence.size();
      EXPECT_THAT(code, ::testing::HasSubstr(page.substr(at, page.find("```", at) - at)));
    }
  }
}

}  // namespace
}  // namespace spillway::testing
