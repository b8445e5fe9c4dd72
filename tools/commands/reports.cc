// explain and diff. docs/explain.md describes them.
#include <algorithm>

#include "tools/cli/files.h"
#include "tools/cli/outputs.h"
#include "tools/commands/commands.h"
#include "tools/commands/report_command.h"
#include "tools/igc/attempts.h"
#include "tools/report/difference.h"
#include "tools/report/explanation_json.h"
#include "tools/report/explanation_page.h"
#include "tools/report/explanation_text.h"
#include "tools/report/gate.h"
#include "tools/report/subjects.h"
#include "tools/report/wording.h"
#include "visa/support/bit_set.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

constexpr const char* kReportInputHelp =
    "Dump folders, listings, vISA, G4 dumps, zebins, SPIR-V, or OpenCL C in .cl files";

class ExplainCommand : public ReportCommand {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("FILE", files_, kReportInputHelp);
    DeclareCommon(arguments);
    DeclareBudget(arguments);
    arguments.Text("--html", "FILE", html_path_,
                   "Write a page that shows the answer, pressure, registers and the listing");
    arguments.Flag("--all", everything_, "List every value, loop, spill and fill, not only the first few");
    gate_.Declare(arguments);
  }

  Exit Run() override {
    std::vector<std::string> inputs = files_;
    inputs.push_back(gate_.baseline_path());
    const absl::Status usage = CheckPaths(inputs, {{"--html", html_path_}, {"--save-baseline", gate_.saved_path()}});
    if (!usage.ok()) return Report(usage);
    const absl::StatusOr<Subjects> subjects = Load(files_, {.for_gate = gate_.is_on()});
    if (!subjects.ok()) return Report(subjects.status());
    std::vector<KernelReport> reports;
    for (const Subject& subject : subjects->all) {
      absl::StatusOr<KernelReport> report = MakeReport(subject, budget_);
      Note(report.ok() ? report->failure : report.status());
      if (report.ok()) reports.push_back(*std::move(report));
    }
    const auto is_kernel = [](const KernelReport& report) { return !report.subject->function; };
    const bool overview = subjects->from_many_files && std::ranges::count_if(reports, is_kernel) > 1;
    const bool has_igc =
        std::ranges::any_of(reports, [](const KernelReport& report) { return report.igc.has_value(); });
    if (overview) std::ranges::stable_sort(reports, IsWorse);
    if (overview) AddText(OverviewText(reports));
    for (const KernelReport& report : reports) {
      // IGC's result for a function is part of its kernel's.
      const bool is_covered = !is_kernel(report) && has_igc;
      if (everything_ || (!overview && !is_covered)) AddText(ExplanationText(report, everything_));
      if (!json_path_.empty()) json_ += JsonLine(ExplanationJson(report));
    }
    if (!html_path_.empty() && !reports.empty()) {
      const absl::StatusOr<std::string> page = ExplanationPage(reports);
      Note(page.ok() ? WriteFile(html_path_, *page) : page.status());
    }
    Exit exit = Finish(!IsStandardOutput(html_path_) && !IsStandardOutput(gate_.saved_path()));
    for (const absl::Status& failure : gate_.Check(reports, subjects_.takes_every_kernel()))
      exit = std::max(exit, Report(failure));
    // A baseline of what was only partly read would let the rest go missing unseen.
    return exit == Exit::kSuccess ? Report(gate_.Save(reports)) : exit;
  }

 private:
  std::vector<std::string> files_;
  std::string html_path_;
  bool everything_ = false;
  Gate gate_;
};

class DiffCommand : public ReportCommand {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("A", before_, "The earlier version: anything that explain takes");
    arguments.Text("B", "TEXT", after_, "The later version. Without it, A is built twice");
    DeclareCommon(arguments);
    DeclareBudget(arguments);
    arguments.Text("--before-options", "TEXT", before_options_, "Build options for A alone, beside --cl-options");
    arguments.Text("--after-options", "TEXT", after_options_, "Build options for B alone");
  }

  Exit Run() override {
    Note(CompareFiles());
    return Finish();
  }

 private:
  // Two single kernels are compared whatever their names. Otherwise kernels pair up by name.
  absl::Status CompareFiles() {
    if (after_.empty() && before_options_ == after_options_)
      return BadInput("diff needs a second file, or --before-options and --after-options that differ");
    if (after_.empty()) after_ = before_;
    SPILLWAY_RETURN_IF_ERROR(CheckPaths({before_, after_}));
    SPILLWAY_ASSIGN_OR_RETURN(const Subjects before, Load({before_}, {.build_options = before_options_}));
    SPILLWAY_ASSIGN_OR_RETURN(const Subjects after, Load({after_}, {.build_options = after_options_}));
    if (before.all.size() == 1 && after.all.size() == 1) return Compare(before.all[0], after.all[0]);
    std::vector<const Subject*> unpaired;
    unpaired.reserve(after.all.size());
    for (const Subject& each : after.all) unpaired.push_back(&each);
    for (const Subject& old : before.all) {
      const auto match = std::ranges::find(unpaired, old.kernel_name(), &Subject::kernel_name);
      match == unpaired.end() ? NoteOnlyIn(before_, old) : Note(Compare(old, **match));
      if (match != unpaired.end()) unpaired.erase(match);
    }
    for (const Subject* added : unpaired) NoteOnlyIn(after_, *added);
    return absl::OkStatus();
  }

  static void NoteOnlyIn(const std::string& file, const Subject& subject) {
    PrintError(Concat("note: ", KernelText(subject.kernel_name()), " is only in ", file, "\n"));
  }

  absl::Status Compare(const Subject& old_version, const Subject& new_version) {
    SPILLWAY_ASSIGN_OR_RETURN(const KernelReport before, MakeReport(old_version, budget_));
    SPILLWAY_ASSIGN_OR_RETURN(const KernelReport after, MakeReport(new_version, budget_));
    if (!(before.igc && after.igc) && !(before.ours && after.ours))
      return BadInput("one version has only IGC's result and the other has none, so there is nothing to compare");
    AddText(DifferenceText(before, after));
    json_ += DifferenceJson(before, after);
    return absl::OkStatus();
  }

  std::string before_;
  std::string after_;
  std::string before_options_;
  std::string after_options_;
};

}  // namespace

std::unique_ptr<Command> MakeExplain() { return std::make_unique<ExplainCommand>(); }
std::unique_ptr<Command> MakeDiff() { return std::make_unique<DiffCommand>(); }

}  // namespace spillway::tools
