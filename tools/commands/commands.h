// The subcommands of spillsim. docs/cli.md describes them.
#pragma once

#include <memory>

#include "tools/cli/command.h"

namespace spillway::tools {

std::unique_ptr<Command> MakeOptimize();
std::unique_ptr<Command> MakeAlloc();
std::unique_ptr<Command> MakeSpill();
std::unique_ptr<Command> MakeVerify();
std::unique_ptr<Command> MakeExplain();
std::unique_ptr<Command> MakeSweep();
std::unique_ptr<Command> MakeDiff();
std::unique_ptr<Command> MakeStats();
std::unique_ptr<Command> MakeBanks();
std::unique_ptr<Command> MakeTarget();
std::unique_ptr<Command> MakeColor();
std::unique_ptr<Command> MakeGraph();
std::unique_ptr<Command> MakeProblem();
std::unique_ptr<Command> MakeReplay();
std::unique_ptr<Command> MakeGen();
std::unique_ptr<Command> MakeReduce();

}  // namespace spillway::tools
