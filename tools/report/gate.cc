#include "tools/report/gate.h"

#include <algorithm>

#include "tools/cli/files.h"
#include "tools/report/baseline.h"
#include "tools/report/table.h"
#include "tools/report/wording.h"
#include "visa/support/status.h"

namespace spillway::tools {

namespace {

bool Contradicts(const IgcFacts& igc) {
  const IgcBuild& build = *igc.build;
  if (build.is_binary || igc.has_stack) return false;
  if (igc.header().spill_bytes == 0 && !igc.messages.empty()) return true;
  return build.metadata && !build.metadata->rounded && build.metadata->spill_bytes != igc.header().spill_bytes;
}

}  // namespace

void Gate::Declare(Arguments& arguments) {
  arguments.Number("--max-igc-spill", "BYTES", spill_bytes_, "Exit with 1 if IGC's spill size is above this");
  arguments.Number("--max-igc-private", "BYTES", private_bytes_, "Exit with 1 if IGC's private memory is above this");
  arguments.Number("--max-igc-loop-traffic", "ROWS", loop_rows_, "Exit with 1 if IGC's traffic in loops is above this");
  arguments.Text("--save-baseline", "FILE", saved_, "Write IGC's figures for each kernel and device");
  arguments.Text("--baseline", "FILE", baseline_, "Exit with 1 if a kernel is worse than in this file, or is missing");
}

std::string Gate::ExcessOf(const IgcFacts& igc) const {
  std::string excess;
  const auto check = [&](const std::optional<double>& limit, double figure, std::string_view what,
                         std::string_view flag) {
    if (limit && figure > *limit)
      Append(excess, excess.empty() ? "" : ", and ", WholeNumber(figure), " ", what, ", above ", flag, " ", *limit);
  };
  if (!igc.has_stack || !igc.build->is_binary)
    check(spill_bytes_, SpillBytesInUse(igc), "bytes of spills", "--max-igc-spill");
  check(private_bytes_, igc.header().private_bytes, "bytes of private memory", "--max-igc-private");
  check(loop_rows_, igc.loop_traffic_rows(), "rows of traffic in loops", "--max-igc-loop-traffic");
  return excess;
}

// Why figures that are within the limits do not show that the kernel is.
std::string Gate::DoubtAbout(const IgcFacts& igc) const {
  const IgcBuild& build = *igc.build;
  const int shared_bytes = build.metadata ? build.metadata->shared_scratch_bytes : 0;
  if (build.overwritten)
    return "another device's build has overwritten its files: give each device a folder, or the archive";
  if (loop_rows_ && !igc.knows_traffic())
    return "--max-igc-loop-traffic needs the places of IGC's spills: give its listing";
  if (Contradicts(igc)) return "its listing and its metadata disagree on its spills: a file is damaged, or missing";
  if ((private_bytes_ || uses_baseline()) && build.hides_private_memory)
    return "its listing does not state its private memory: give the .zeinfo file too";
  if ((spill_bytes_ && SpillBytesInUse(igc) > *spill_bytes_) || (uses_baseline() && igc.has_stack && build.is_binary))
    return "a binary gives only the room for its stack: give its listing";
  if (private_bytes_ && build.is_binary && build.spill_accuracy == Accuracy::kAtMost && shared_bytes > *private_bytes_)
    return "this binary does not tell private memory from spills: give its listing";
  return "";
}

absl::Status Gate::Check(const KernelReport& report) const {
  // A function's code is part of its kernel's listing.
  if (report.subject->function) return absl::OkStatus();
  const std::string name = KernelText(report.subject->name);
  if (!report.igc) return BadInput(name, ": the gate needs IGC's result: give its listing, a zebin or a source");
  if (const std::string excess = ExcessOf(*report.igc); !excess.empty()) return DoesNotFit(name, ": IGC has ", excess);
  const std::string doubt = DoubtAbout(*report.igc);
  return doubt.empty() ? absl::OkStatus() : BadInput(name, ": ", doubt);
}

std::vector<absl::Status> Gate::Check(std::span<const KernelReport> reports, bool is_whole) const {
  if (!is_on()) return {};
  if (baseline_ == "" || saved_ == "") return {BadInput("--baseline and --save-baseline need a file")};
  if (!reports.empty() &&
      std::ranges::all_of(reports, [](const KernelReport& each) { return each.subject->function.has_value(); }))
    return {BadInput("IGC's result for a function is part of its kernel's, so give the gate that kernel")};
  std::vector<absl::Status> failures;
  for (const KernelReport& report : reports) failures.push_back(Check(report));
  if (baseline_) failures.push_back(CheckBaseline(*baseline_, reports, is_whole));
  std::erase(failures, absl::OkStatus());
  return failures;
}

absl::Status Gate::Save(std::span<const KernelReport> reports) const {
  return saved_ ? WriteFile(*saved_, BaselineText(reports)) : absl::OkStatus();
}

}  // namespace spillway::tools
