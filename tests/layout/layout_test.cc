// The project keeps the rules for includes, and each rule catches a tree that breaks it.
#include "tests/layout/rules.h"
#include "tests/support/fixtures.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

SourceTree ProjectSources() {
  SourceTree tree;
  for (const std::string layer : {"visa", "spill", "regalloc", "tools"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(SourcePath(layer))) {
      const std::filesystem::path& path = entry.path();
      if (path.extension() == ".h" || path.extension() == ".cc")
        tree[Concat(layer, "/", path.lexically_relative(SourcePath(layer)).string())] = Slurp(path);
    }
  }
  return tree;
}

// Each pair is a file and what it includes. Every file that is named exists.
SourceTree TreeOf(const std::vector<std::pair<std::string, std::string>>& includes) {
  SourceTree tree;
  for (const auto& [file, header] : includes) {
    Append(tree[file], "#include \"", header, "\"\n");
    tree.try_emplace(header);
  }
  return tree;
}

TEST(Layout, TheProjectKeepsTheRules) {
  SourceTree tree = ProjectSources();
  EXPECT_THAT(LayoutFaults(tree), IsEmpty());
  // The rules speak of files that exist.
  tree.at("spill/plan/planner.cc") += "#include \"visa/ir/kernel.h\"\n";
  EXPECT_THAT(LayoutFaults(tree), ::testing::SizeIs(2));
}

TEST(Layout, FindsACycleOfFoldersWhereNoFilesFormOne) {
  EXPECT_THAT(LayoutFaults(TreeOf({{"visa/a/1.h", "visa/b/1.h"}, {"visa/b/2.cc", "visa/c/1.h"}})), IsEmpty());
  EXPECT_THAT(LayoutFaults(
                  TreeOf({{"visa/a/1.h", "visa/b/1.h"}, {"visa/b/2.cc", "visa/c/1.h"}, {"visa/c/2.cc", "visa/a/2.h"}})),
              ElementsAre("a cycle: visa/a, visa/b, visa/c"));
}

TEST(Layout, FindsAnIncludeAgainstTheLayers) {
  EXPECT_THAT(LayoutFaults(TreeOf({{"tools/a/1.h", "visa/a/1.h"}})), IsEmpty());
  for (const auto& [lower, higher] :
       {std::pair("visa/a/1.h", "spill/a/1.h"), std::pair("spill/a/1.h", "regalloc/a/1.h"),
        std::pair("regalloc/a/1.h", "tools/a/1.h")}) {
    EXPECT_THAT(LayoutFaults(TreeOf({{lower, higher}})),
                ElementsAre(Concat("against the layers: ", lower, " includes ", higher)));
  }
}

TEST(Layout, ReadsAnIncludeHoweverItIsWritten) {
  for (const char* const line : {"#include <spillway/x.h>", " #  include\"spillway/x.h\"  // why\r",
                                 "#include \"../../regalloc/include/spillway/x.h\""}) {
    EXPECT_THAT(LayoutFaults({{"spill/a/1.h", line}, {"regalloc/include/spillway/x.h", ""}}),
                ElementsAre("against the layers: spill/a/1.h includes regalloc/include/spillway/x.h"));
  }
  EXPECT_THAT(LayoutFaults({{"spill/a/1.h", "// #include \"tools/a/1.h\""}, {"tools/a/1.h", ""}}), IsEmpty());
}

TEST(Layout, FindsTheIrInTheCore) {
  EXPECT_THAT(LayoutFaults(TreeOf({{"spill/g4/1.cc", "visa/ir/kernel.h"}})), IsEmpty());
  for (const std::string core : {"spill/1.cc", "spill/plan/1.h", "regalloc/color/1.cc", "regalloc/capi/1.cc",
                                 "spill/include/spillway/problem.h", "regalloc/include/spillway/host.h"}) {
    EXPECT_THAT(LayoutFaults(TreeOf({{core, "visa/ir/kernel.h"}})),
                ElementsAre(Concat("the core reaches the IR: ", core, " -> visa/ir/kernel.h")));
    EXPECT_THAT(LayoutFaults(TreeOf({{core, "visa/a/1.h"}, {"visa/a/1.h", "visa/ir/instruction.h"}})),
                ElementsAre(Concat("the core reaches the IR: ", core, " -> visa/a/1.h -> visa/ir/instruction.h")));
  }
}

TEST(Layout, FindsAPrivateWayIntoTheCore) {
  for (const std::string client : {"spill/g4/1.cc", "regalloc/driver/1.h"}) {
    EXPECT_THAT(LayoutFaults(TreeOf({{client, "spill/include/spillway/answer.h"}})), IsEmpty());
    for (const std::string header : {"spill/problem/classes.h", "spill/problem/machine_access.h"}) {
      EXPECT_THAT(LayoutFaults(TreeOf({{client, header}})),
                  ElementsAre(Concat("a private way into the core: ", client, " includes ", header)));
    }
  }
}

}  // namespace
}  // namespace spillway::testing
