#include "tools/cli/interrupts.h"

#include <csignal>
#include <cstdio>
#include <thread>

#include "tests/support/fixtures.h"

namespace spillway::tools {
namespace {

void InterruptDuringADelay() {
  std::signal(SIGINT, SIG_DFL);
  HandleInterrupts();
  {
    const InterruptDelay delay;
    std::raise(SIGINT);
    // A thread that is waited for may still need a delay of its own.
    std::thread([] { const InterruptDelay inner; }).join();
    std::fputs("tidied", stderr);
  }
  std::fputs(" and went on", stderr);
}

TEST(InterruptsDeathTest, WaitForTheEndOfADelayAndNoLonger) {
  EXPECT_EXIT(InterruptDuringADelay(), ::testing::KilledBySignal(SIGINT), "tidied$");
}

}  // namespace
}  // namespace spillway::tools
