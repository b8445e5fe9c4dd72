#include "tools/report/verdicts.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_join.h"
#include "tools/report/advice.h"
#include "tools/report/table.h"
#include "tools/report/wording.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

using Sentences = std::vector<std::string>;

std::string MessagesText(const SpillCode& code) {
  return Concat(Counted(code.spills, "spill"), " and ", Counted(code.fills, "fill"), " move ",
                Counted(code.traffic_rows, "row"), ", weighted by loops");
}

std::string_view Hedge(Accuracy accuracy) {
  return accuracy == Accuracy::kExact ? "" : accuracy == Accuracy::kAbout ? "about " : "up to ";
}

std::string IgcVerdictText(const IgcFacts& igc) {
  const std::string what = igc.has_stack ? "IGC saves or spills registers on a stack"
                                         : Concat("IGC spills ", Hedge(igc.build->spill_accuracy),
                                                  Counted(igc.header().spill_bytes, "byte"));
  if (igc.hottest_loop)
    return Concat(what, ", and the traffic is hot, above all in ", LoopText(igc.loops[*igc.hottest_loop]), ".");
  if (igc.verdict == IgcVerdict::kSpills)
    return Concat(what, igc.messages.empty() ? "." : ", and the traffic is cold: all of it is outside loops.");
  if (igc.verdict == IgcVerdict::kFits) return "IGC does not spill.";
  if (igc.has_stack) return "IGC does not spill, but it has a stack for calls.";
  return Concat("IGC does not spill, but it keeps ", Hedge(igc.build->private_accuracy),
                Counted(igc.header().private_bytes, "byte"), " in private memory.");
}

std::string AttemptText(const Attempt& attempt) {
  const std::string name =
      Concat("attempt ", attempt.number + 1, attempt.simd_width == 0 ? "" : Concat(" at SIMD", attempt.simd_width));
  if (!attempt.header) return Concat(name, " was given up");
  const int private_bytes = attempt.header->private_bytes;
  return Concat(name, attempt.shipped ? " shipped, with " : " had ", Counted(attempt.header->spill_bytes, "byte"),
                " of spills",
                private_bytes == 0 ? "" : Concat(" and ", WholeNumber(private_bytes), " of private memory"));
}

void AddAttempts(const IgcBuild& build, Sentences& out) {
  if (build.attempts.size() < 2) return;
  Sentences parts(build.attempts.size());
  std::ranges::transform(build.attempts, parts.begin(), AttemptText);
  out.push_back(Concat("Of ", parts.size(), " compilations, ", absl::StrJoin(parts, "; "), "."));
  const auto shipped = std::ranges::find_if(build.attempts, &Attempt::shipped);
  if (!build.shipped && shipped != build.attempts.end())
    out.push_back(Concat("This one did not ship. The one that did is ", shipped->stem, ".asm."));
}

void AddPrivateMemory(const IgcFacts& igc, Sentences& out) {
  const IgcBuild& build = *igc.build;
  const int bytes = igc.header().private_bytes;
  if (bytes == 0) return;
  if (igc.has_stack) {
    out.push_back(Concat("Its private memory of ", Counted(bytes, "byte"), " includes the stack."));
    return;
  }
  const int moved = build.moved_bytes;
  const std::string arrays = absl::StrJoin(build.private_arrays, ", ");
  out.push_back(Concat(moved > 0
                           ? Concat("To spill less, it moved ", Counted(moved, "byte"), " of arrays to private memory")
                           : Concat("Private memory takes ", Counted(bytes, "byte")),
                       arrays.empty() ? "" : ": ", arrays,
                       ". Each access there is a message, as a spill is. Smaller arrays, constant indices or more GRFs "
                       "bring them back."));
}

std::string OurShedText(const Explanation& facts) {
  if (facts.shed_to_fit == 0)
    return "The pressure fits, so the traffic comes from calls, or from values that need adjacent GRFs.";
  const std::string shed = Concat("Shed at least ", Counted(facts.shed_to_fit, "GRF"), " to stop spilling");
  if (!facts.hottest_loop) return shed + ". No loop spills.";
  const std::string loop = LoopText(facts.loops[*facts.hottest_loop]);
  return facts.shed_in_hottest_loop > 0
             ? Concat(shed, ", and ", facts.shed_in_hottest_loop, " to stop in ", loop, ", the hottest.")
             : Concat(shed, ". The hottest loop is ", loop, ", whose own values would fit.");
}

}  // namespace

std::vector<std::string> IgcAnswer(const IgcFacts& igc) {
  Sentences out = {IgcVerdictText(igc)};
  if (!igc.messages.empty()) {
    out.push_back(Concat(
        MessagesText(igc.code),
        igc.hottest_loop ? Concat("; ", WholeNumber(igc.loop_traffic_rows()), " of those are in loops") : "", "."));
  }
  if (igc.has_stack && igc.header().spill_bytes != 0)
    out.push_back(Concat("Its spill size of ", Counted(igc.header().spill_bytes, "byte"), " is room for the stack."));
  if (igc.header().flag_stores != 0) {
    out.push_back(Concat("Flags run out too, but only go to GRFs: ", Counted(igc.header().flag_stores, "store"),
                         " and ", Counted(igc.header().flag_loads, "load"), "."));
  }
  AddAttempts(*igc.build, out);
  AddPrivateMemory(igc, out);
  return out;
}

std::string BriefVerdict(const KernelReport& report) {
  const auto spills = [](int bytes, bool is_hot) {
    return Concat("spills ", WholeNumber(bytes), " B", is_hot ? ", hot" : "");
  };
  if (const std::optional<IgcFacts>& igc = report.igc) {
    if (igc->has_stack) return "has a stack";
    if (igc->verdict >= IgcVerdict::kSpills) return spills(igc->header().spill_bytes, igc->hottest_loop.has_value());
    return igc->verdict == IgcVerdict::kFits ? "fits" : "private memory";
  }
  if (!report.ours || report.ours->facts.code.traffic_rows == 0) return "fits";
  return spills(report.ours->facts.scratch_bytes, report.ours->facts.hottest_loop.has_value());
}

std::vector<std::string> OurAnswer(const Explanation& facts, const KernelReport& report) {
  const bool spills = facts.code.spills + facts.code.fills > 0;
  const int private_bytes = IgcPrivateBytes(*report.subject).value_or(0);
  // vISA text comes from IGC, whose own result may be worse.
  const bool is_only_result = !facts.estimate;
  Sentences out;
  if (spills) {
    out.push_back(Concat(is_only_result ? "" : "With Spillway, ", MessagesText(facts.code), ", in ",
                         Counted(facts.scratch_bytes, "byte"), " of scratch."));
  } else {
    out.emplace_back(is_only_result ? "Nothing goes to scratch memory."
                                    : "Spillway keeps all values of the vISA in registers.");
  }
  out.push_back(Concat("Peak pressure is ", Counted(facts.peak_grfs, "GRF"), " at ", PlaceText(facts.peak),
                       report.igc && facts.peak.source_file.empty()
                           ? Concat(" of ", std::filesystem::path(report.subject->kernel.path).filename().string())
                           : "",
                       ", and ", facts.available_grfs, " are available."));
  if (report.subject->kernel.HasStackCalls())
    out.emplace_back("These figures leave out the stack-call functions, which are allocated by themselves.");
  if (report.igc) {
    if (spills && report.igc->verdict <= IgcVerdict::kPrivateMemory)
      out.emplace_back(
          "IGC reorders and recomputes before it allocates, and made this kernel fit. It has little room left.");
    return out;
  }
  if (report.subject->function) return out;
  if (spills) out.push_back(OurShedText(facts));
  if (!facts.spilled_lines.empty()) out.push_back(AdviceOn(facts.spilled_lines[0]));
  if (private_bytes != 0) out.push_back(Concat("IGC keeps ", Counted(private_bytes, "byte"), " in private memory."));
  if (!is_only_result) out.emplace_back("What IGC itself spills may differ. Its .asm listing says.");
  return out;
}

}  // namespace spillway::tools
