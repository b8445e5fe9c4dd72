#include "tools/report/gate.h"

#include <algorithm>

#include "tools/report/table.h"
#include "tools/report/wording.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// The room for a stack says nothing about the kernel, so its largest frame stands in.
int SpillBytesInUse(const IgcFacts& igc) {
  if (!igc.has_stack || igc.messages.empty()) return igc.header().spill_bytes;
  int end = 0;
  for (const IgcMessage& message : igc.messages)
    end = std::max(end, message.offset + message.rows * igc.kernel().grf_bytes());
  return end;
}

}  // namespace

void Gate::Declare(Arguments& arguments) {
  arguments.Number("--max-igc-spill", "BYTES", spill_bytes_, "Exit with 1 if IGC's spill size is above this");
  arguments.Number("--max-igc-private", "BYTES", private_bytes_, "Exit with 1 if IGC's private memory is above this");
  arguments.Number("--max-igc-loop-traffic", "ROWS", loop_rows_, "Exit with 1 if IGC's traffic in loops is above this");
}

absl::Status Gate::Check(const KernelReport& report) const {
  // A function's code is part of its kernel's listing.
  if ((!spill_bytes_ && !private_bytes_ && !loop_rows_) || report.subject->function) return absl::OkStatus();
  const std::string name = KernelText(report.subject->name);
  if (!report.igc) return BadInput(name, ": --max-igc-* needs IGC's result: give its listing, a zebin or a source");
  const IgcFacts& igc = *report.igc;
  if (loop_rows_ && igc.messages.empty() && igc.header().spill_bytes != 0 && !igc.has_stack)
    return BadInput(name, ": --max-igc-loop-traffic needs the places of IGC's spills: give its listing");
  std::string excess;
  const auto check = [&](const std::optional<double>& limit, double figure, std::string_view what,
                         std::string_view flag) {
    if (!limit || figure <= *limit) return;
    Append(excess, excess.empty() ? "" : "\n", name, ": IGC has ", WholeNumber(figure), " ", what, ", above ", flag,
           " ", *limit);
  };
  check(spill_bytes_, SpillBytesInUse(igc), "bytes of spills", "--max-igc-spill");
  check(private_bytes_, igc.header().private_bytes, "bytes of private memory", "--max-igc-private");
  check(loop_rows_, igc.loop_traffic_rows(), "rows of traffic in loops", "--max-igc-loop-traffic");
  return excess.empty() ? absl::OkStatus() : DoesNotFit(excess);
}

}  // namespace spillway::tools
