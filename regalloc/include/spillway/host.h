// Register allocation for a compiler that has an IR of its own: a problem goes in, and places and edits come out.
// docs/embedding.md is the guide. This header needs only C++17.
//
// Failures are values: kInvalidArgument for a malformed problem, kResourceExhausted if the machine is too small,
// kAborted for giving up, and kDataLoss for an answer that fails its check. Nothing throws, prints or aborts.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "spillway/answer.h"
#include "spillway/log.h"
#include "spillway/machine.h"
#include "spillway/problem.h"

namespace spillway::host {

struct Options {
  bool linear = false;  // the quickest allocation instead of the best
  bool trace = false;   // fills in Answer::trace
  // Fails with kAborted once the registers filled from memory, each times its block's frequency, must be more than
  // this.
  std::optional<double> give_up_above = {};
  // Called on the calling thread, with each line of `log_level` or a coarser one. What it throws is ignored.
  std::function<void(LogLevel, std::string_view)> logger = {};
  LogLevel log_level = LogLevel::kPhases;
  // Checks what each phase hands on, and fails with kInternal if that shows a bug. It is for tests, and slow.
  bool self_check = false;
  // Lets instructions change places within their blocks, where that saves cycles of spill code: see Answer::order.
  bool reorder = false;
};

// A variable as a colourer sees it, if it keeps one place for all its life.
struct Node {
  int variable = 0;
  int file = 0;
  int registers = 1;
  int alignment = 1;    // in registers
  RegisterMask barred;  // none of its registers may be one of these
  double weight = 0;    // the frequencies of the instructions that name it, summed
};

enum class Detail : uint8_t { kPressure, kLives, kInterference };

// Each detail includes those before it.
struct Analysis {
  std::vector<int> peak_pressure;  // by the machine's files
  std::vector<Life> lives;
  std::vector<Node> nodes;                 // for the variables that are not fixed, and that some operand names
  std::vector<std::pair<int, int>> edges;  // nodes that may share no register
};

// Keeps its memory from one problem to the next. One object serves one thread at a time; separate ones share nothing.
// A call that is made while another is running, as from a logger, fails with kFailedPrecondition.
class Allocator {
 public:
  Allocator();
  ~Allocator();
  Allocator(Allocator&&) noexcept;
  Allocator& operator=(Allocator&&) noexcept;

  // The problem is read in place, and not kept.
  absl::StatusOr<Answer> Allocate(const Machine& machine, const Problem& problem, const Options& options = {});

  // For a host that colours by itself. Spill makes the edits for the variables with Spilling::kAlways, and for fixed
  // ones that calls would overwrite. It chooses no register: places are variables, and the spilled ones get
  // temporaries.
  absl::StatusOr<Answer> Spill(const Machine& machine, const Problem& problem);
  absl::StatusOr<Analysis> Analyze(const Machine& machine, const Problem& problem, Detail detail);

 private:
  struct Impl;
  Impl& impl();

  std::unique_ptr<Impl> impl_;
};

absl::StatusOr<Answer> Allocate(const Machine& machine, const Problem& problem, const Options& options = {});

// Proves that the code with the answer's places and edits computes what the problem does, on every path and for every
// channel, and that it keeps every constraint. It shares no analysis with the allocator.
absl::Status Check(const Machine& machine, const Problem& problem, const Answer& answer);

// What an error of these functions is about, so that a host can name it in its own terms.
struct Culprit {
  int instruction = kNone;
  int variable = kNone;
  int file = kNone;
  std::string cause;  // the message, without the words that say where
};
Culprit CulpritOf(const absl::Status& status);

// A problem with its machine, as one text that `spillsim replay` reads. A malformed problem can be written too.
std::string ToText(const Machine& machine, const Problem& problem);
absl::StatusOr<std::pair<Machine, Problem>> FromText(std::string_view text);

}  // namespace spillway::host
