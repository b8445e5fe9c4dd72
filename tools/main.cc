#include <array>
#include <csignal>
#include <cstdlib>
#include <new>

#include "tools/cli/heap.h"
#include "tools/cli/interrupts.h"
#include "tools/commands/commands.h"

namespace spillway::tools {
namespace {

constexpr std::array kCommands = {
    CommandInfo{"optimize", "Replace the kernels of a GPU binary that spill with faster ones",
                "spillsim optimize kernel.cl --platform bmg -o kernel.bin", MakeOptimize},
    CommandInfo{"alloc", "Allocate registers and insert spill code",
                "spillsim alloc kernel.g4 -o allocated.g4 --verify", MakeAlloc},
    CommandInfo{"spill", "Spill the named variables, and assign no registers",
                "spillsim spill kernel.g4 --variables A,B -o spilled.g4", MakeSpill},
    CommandInfo{"verify", "Check an allocated kernel, from any allocator, against its input",
                "spillsim verify kernel.g4 allocated.g4", MakeVerify},
    CommandInfo{"explain", "Say what IGC spilled, where, and which lines to change",
                "spillsim explain dump-folder --html report.html", MakeExplain},
    CommandInfo{"sweep", "Try a kernel in each register mode and width, and find its smallest budget",
                "spillsim sweep kernel.visaasm --platform xe3", MakeSweep},
    CommandInfo{"diff", "Compare two versions of a kernel", "spillsim diff old.cl new.cl --platform pvc", MakeDiff},
    CommandInfo{"stats", "Count the cycles, spill traffic and bank conflicts of an allocated kernel",
                "spillsim stats allocated.g4 --input kernel.g4", MakeStats},
    CommandInfo{"banks", "Show a target's register classes and banks", "spillsim banks gfx10 SReg_32", MakeBanks},
    CommandInfo{"target", "Print a target description as JSON, to edit and load with --target",
                "spillsim target dg2 -o mine.json", MakeTarget},
    CommandInfo{"color", "Colour an interference graph in DIMACS format",
                "spillsim color graph.col --colors 32 --json -", MakeColor},
    CommandInfo{"graph", "Export the interference graph of a kernel",
                "spillsim graph kernel.g4 --format dot -o kernel.dot", MakeGraph},
    CommandInfo{"problem", "Write what the allocator's core is asked for a kernel",
                "spillsim problem kernel.g4 --budget 64 -o problem.json", MakeProblem},
    CommandInfo{"replay", "Allocate and check a problem from any compiler", "spillsim replay problem.json --list",
                MakeReplay},
    CommandInfo{"gen", "Generate a random kernel, or check the allocator on many", "spillsim gen --seed 7 -o random.g4",
                MakeGen},
    CommandInfo{"reduce", "Shrink a kernel on which allocation fails",
                "spillsim reduce failing.g4 --budget 8 -o small.g4", MakeReduce},
};

// It may run on any thread. Output files are renamed into place, so none is left half written.
[[noreturn]] void ReportNoMemory() {
  PrintError("spillsim: out of memory\n");
  std::_Exit(static_cast<int>(Exit::kFailure));
}

}  // namespace
}  // namespace spillway::tools

int main(int argc, char** argv) {
  spillway::tools::TuneHeap();
  std::set_new_handler(spillway::tools::ReportNoMemory);
  // A file that outgrows its limit is an error to report, with the old file intact, and no reason to die.
  std::signal(SIGXFSZ, SIG_IGN);
  spillway::tools::HandleInterrupts();
  return static_cast<int>(spillway::tools::Dispatch(spillway::tools::kCommands, argc, argv));
}
