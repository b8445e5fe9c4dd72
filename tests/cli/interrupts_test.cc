#include "tools/cli/interrupts.h"

#include <csignal>
#include <cstdio>

#include "tests/support/fixtures.h"

namespace spillway::tools {
namespace {

void InterruptDuringADelay() {
  std::signal(SIGINT, SIG_DFL);
  HandleInterrupts();
  {
    const InterruptDelay delay;
    std::raise(SIGINT);
    std::fputs("tidied", stderr);
  }
  std::fputs(" and went on", stderr);
}

TEST(InterruptsDeathTest, WaitForTheEndOfADelayAndNoLonger) {
  EXPECT_EXIT(InterruptDuringADelay(), ::testing::KilledBySignal(SIGINT), "tidied$");
}

}  // namespace
}  // namespace spillway::tools
