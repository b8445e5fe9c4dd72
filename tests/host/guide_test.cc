// The code in the embedding guides is that of the examples, which tests/api/packaging.sh builds and runs.
#include "tests/support/fixtures.h"

namespace spillway::testing {
namespace {

void ExpectQuotes(const char* guide, const std::string& fence, std::initializer_list<const char*> files) {
  const std::string page = Slurp(SourcePath("docs") / guide);
  std::string code;
  for (const char* file : files) code += Slurp(SourcePath("docs/examples") / file);
  ASSERT_THAT(page, ::testing::HasSubstr(fence));
  for (size_t at = page.find(fence); at != std::string::npos; at = page.find(fence, at)) {
    at += fence.size();
    EXPECT_THAT(code, ::testing::HasSubstr(page.substr(at, page.find("```", at) - at)));
  }
}

TEST(Guides, TheEmbeddingGuideQuotesItsExamples) {
  ExpectQuotes("embedding.md", "```cpp\n", {"toy_ir/toy.h", "toy_ir/glue.cc", "ssa_ir/glue.cc"});
  ExpectQuotes("embedding.md", "```c\n", {"own_ir/allocate.c"});
}

TEST(Guides, TheIntelGuideQuotesItsExample) {
  ExpectQuotes("embedding-intel.md", "```cpp\n", {"intel_ir/ir.h", "intel_ir/glue.cc"});
}

}  // namespace
}  // namespace spillway::testing
