// A backend with its own colourer: colour, spill what found no colour, and repeat. docs/spill-manager.md is the guide.
//
// usage: classic_loop KERNEL.g4
#include <spillway/spillway.h>

#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

using namespace spillway;  // NOLINT(google-build-using-namespace)

namespace {

struct Round {
  std::vector<Assignment> assignments;
  std::vector<Variable> uncolored;
};

absl::Status ColorFile(const SpillManager& manager, File file, Round& round) {
  const absl::StatusOr<RegisterGraph> registers = manager.Interference(file);
  if (!registers.ok()) return registers.status();
  const absl::StatusOr<GraphColoring> coloring = Color(registers->graph, registers->color_count);
  if (!coloring.ok()) return coloring.status();
  for (size_t node = 0; node < registers->variables.size(); ++node) {
    if (coloring->colors[node] == GraphColoring::kSpilled) {
      round.uncolored.push_back(registers->variables[node]);
    } else {
      round.assignments.push_back({registers->variables[node], coloring->colors[node] * registers->color_bytes});
    }
  }
  return absl::OkStatus();
}

// It ends, because no variable is spilled twice.
absl::StatusOr<Result> ColorAndSpill(const Kernel& kernel) {
  absl::StatusOr<SpillManager> manager = SpillManager::Create(kernel);
  while (manager.ok()) {
    Round round;
    // Addresses and flags spill to GRFs, so they come first.
    for (const File file : {File::kAddress, File::kFlag, File::kGrf}) {
      if (absl::Status status = ColorFile(*manager, file, round); !status.ok()) return status;
      if (!round.uncolored.empty()) break;
    }
    if (round.uncolored.empty()) return manager->Finish(round.assignments);
    std::cout << "spilling " << round.uncolored.size() << " variables\n";
    manager = manager->Spill(round.uncolored);
  }
  return manager.status();
}

absl::Status Compile(const std::string& path) {
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf())) return absl::NotFoundError("cannot read " + path);
  const absl::StatusOr<Kernel> kernel = Kernel::Parse(text.str(), {.path = path});
  if (!kernel.ok()) return kernel.status();
  // Finish has proved and simulated the result.
  const absl::StatusOr<Result> result = ColorAndSpill(*kernel);
  if (!result.ok()) return result.status();
  std::cout << "verified, with " << result->statistics().spills << " spills and " << result->statistics().fills
            << " fills\n";
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 2 ? Compile(argv[1]) : absl::InvalidArgumentError("usage: classic_loop KERNEL.g4");
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}
