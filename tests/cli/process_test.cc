#include "tools/opencl/process.h"

#include <cstdlib>
#include <thread>

#include "tests/support/fixtures.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

ProcessResult RunScript(const std::string& script, const ScratchFolder& folder,
                        std::chrono::seconds limit = std::chrono::seconds(60)) {
  return testing::Must(RunProcess({"sh", "-c", script}, {"IGC_Given=yes"}, folder.path(), limit));
}

TEST(Process, TellsAFailureFromACrash) {
  const ScratchFolder folder;
  const ProcessResult failed = RunScript("echo no; exit 245", folder);
  EXPECT_EQ(failed.output, "no\n");
  EXPECT_FALSE(failed.succeeded || failed.crashed || failed.timed_out);
  EXPECT_TRUE(RunScript("kill -KILL $$", folder).crashed);
  EXPECT_TRUE(RunScript("sh -c 'kill -KILL $$'; exit $?", folder).crashed);
  EXPECT_TRUE(absl::IsNotFound(RunProcess({"no-such-program"}, {}, folder.path()).status()));
}

TEST(Process, TheTimeLimitEndsAllThatItStarted) {
  const ScratchFolder folder;
  const ProcessResult hung = RunScript("mkfifo pipe; sleep 300 3<>pipe & wait", folder, std::chrono::seconds(1));
  EXPECT_TRUE(hung.timed_out);
  EXPECT_FALSE(hung.succeeded || hung.crashed);
  // Reading ends only when no other process has the pipe open.
  EXPECT_TRUE(RunScript("exec 3<>pipe 4<pipe 3>&-; cat <&4", folder, std::chrono::seconds(10)).succeeded);
}

TEST(Process, SeveralRunAtOnceInOneFolder) {
  const ScratchFolder folder;
  std::vector<std::string> outputs(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) {
      threads.emplace_back([&, i] {
        outputs[i] =
            RunScript(Concat("touch ", i, "; until ls 0 1 2 3 >/dev/null 2>&1; do sleep 0.01; done; echo ", i), folder)
                .output;
      });
    }
  }
  EXPECT_THAT(outputs, ::testing::ElementsAre("0\n", "1\n", "2\n", "3\n"));
}

TEST(Process, InheritsNoSettingOfTheDriver) {
  setenv("IGC_Inherited", "yes", 1);
  EXPECT_THAT(DriverSettings(), ::testing::Contains("IGC_Inherited=yes"));
  EXPECT_EQ(RunScript("echo $IGC_Given/$IGC_Inherited", ScratchFolder()).output, "yes/\n");
  unsetenv("IGC_Inherited");
}

}  // namespace
}  // namespace spillway::tools
