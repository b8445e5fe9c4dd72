// explain, sweep and diff. docs/explain.md describes them.
#include <algorithm>

#include "tools/cli/files.h"
#include "tools/cli/outputs.h"
#include "tools/commands/commands.h"
#include "tools/igc/attempts.h"
#include "tools/report/difference.h"
#include "tools/report/explanation_json.h"
#include "tools/report/explanation_page.h"
#include "tools/report/explanation_text.h"
#include "tools/report/gate.h"
#include "tools/report/subjects.h"
#include "tools/report/sweep.h"
#include "tools/report/wording.h"
#include "visa/support/bit_set.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

constexpr const char* kReportInputHelp =
    "Dump folders, listings, vISA, G4 dumps, zebins, SPIR-V, or OpenCL C in .cl files";

// Gathers the text and the JSON of each kernel. One kernel that fails does not stop the rest.
class ReportCommand : public Command {
 protected:
  void DeclareCommon(Arguments& arguments) {
    subjects_.Declare(arguments);
    arguments.Text("--json", "FILE|-", json_path_, "Write the facts, one JSON object to a line");
  }

  void DeclareBudget(Arguments& arguments) {
    arguments.Number("--budget", "N", budget_, 1, RegisterSet::kSize, "Keep everything below rN");
  }

  absl::Status CheckPaths(std::vector<std::string> inputs, const std::string& html_path = "") const {
    // Those of a dump folder are read too.
    for (const std::string& input : std::vector(inputs)) {
      const DumpName name = DumpName::Parse(input);
      const std::vector<DumpName> beside =
          name.is_listing() || name.is_visa() ? NeighboursOf(name) : std::vector<DumpName>();
      for (const DumpName& each : FindDumps(input).value_or(beside)) {
        if (each.is_listing() || each.is_visa()) inputs.push_back(each.WithEnding(each.ending).string());
      }
    }
    inputs.push_back(subjects_.target_file());
    return CheckOutputs(inputs, {{"--json", json_path_}, {"--html", html_path}});
  }

  void Note(const absl::Status& status) { exit_ = std::max(exit_, Report(status)); }
  absl::StatusOr<Subjects> Load(const std::vector<std::string>& paths, const BuildVariant& variant = {}) {
    SPILLWAY_ASSIGN_OR_RETURN(Subjects subjects, subjects_.Load(paths, variant));
    for (const absl::Status& failure : subjects.failures) Note(failure);
    return subjects;
  }
  void AddText(const std::string& text) { Append(text_, text_.empty() ? "" : "\n", text); }

  Exit Finish(bool print_text = true) {
    if (print_text && !IsStandardOutput(json_path_)) Note(WriteFile("-", text_));
    if (!json_path_.empty() && !json_.empty()) Note(WriteFile(json_path_, json_));
    return exit_;
  }

  SubjectFlags subjects_;
  std::string json_path_;
  std::string json_;
  int budget_ = 0;

 private:
  std::string text_;
  Exit exit_ = Exit::kSuccess;
};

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
    if (const absl::Status usage = CheckPaths(files_, html_path_); !usage.ok()) return Report(usage);
    const absl::StatusOr<Subjects> subjects = Load(files_);
    if (!subjects.ok()) return Report(subjects.status());
    std::vector<KernelReport> reports;
    for (const Subject& subject : subjects->all) {
      absl::StatusOr<KernelReport> report = MakeReport(subject, budget_);
      report.ok() ? reports.push_back(*std::move(report)) : Note(report.status());
    }
    const auto is_kernel = [](const KernelReport& report) { return !report.subject->function; };
    const bool overview = subjects->from_many_files && std::ranges::count_if(reports, is_kernel) > 1;
    if (overview) std::ranges::stable_sort(reports, IsWorse);
    if (overview) AddText(OverviewText(reports));
    for (const KernelReport& report : reports) {
      if (!overview || everything_) AddText(ExplanationText(report, everything_));
      if (!json_path_.empty()) json_ += JsonLine(ExplanationJson(report));
    }
    if (!html_path_.empty() && !reports.empty()) {
      const absl::StatusOr<std::string> page = ExplanationPage(reports);
      Note(page.ok() ? WriteFile(html_path_, *page) : page.status());
    }
    Exit exit = Finish(!IsStandardOutput(html_path_));
    for (const KernelReport& report : reports) exit = std::max(exit, Report(gate_.Check(report)));
    return exit;
  }

 private:
  std::vector<std::string> files_;
  std::string html_path_;
  bool everything_ = false;
  Gate gate_;
};

class SweepCommand : public ReportCommand {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("FILE", file_, "A dump folder, a listing with its vISA, vISA, a G4 dump, SPIR-V or OpenCL C");
    DeclareCommon(arguments);
  }

  Exit Run() override {
    if (const absl::Status usage = CheckPaths({file_}); !usage.ok()) return Report(usage);
    const absl::StatusOr<Subjects> subjects = Load({file_}, {.want_lines = false});
    if (!subjects.ok()) return Report(subjects.status());
    if (IsSource(file_) && subjects->all[0].has_input()) CompileVariants(subjects->all[0].kernel);
    for (const Subject& subject : subjects->all) Note(Add(subject));
    return Finish();
  }

 private:
  // A build that fails leaves no row: the compiler refuses some widths for some kernels.
  void CompileVariants(const visa::Kernel& first) {
    constexpr int kWidest = 32;
    for (const int grfs : first.target->FileOf(visa::File::kGrf).registers) {
      const auto compile = [&](int width) {
        absl::StatusOr<Subjects> built =
            subjects_.Load({file_}, {.grf_count = grfs, .simd_width = width, .want_lines = false});
        if (built.ok()) std::ranges::move(built->all, std::back_inserter(builds_));
      };
      if (grfs != first.grf_count) compile(0);
      for (int width = first.target->intel().native_simd; width <= kWidest && !subjects_.fixes_width(); width *= 2)
        compile(width);
    }
  }

  absl::Status Add(const Subject& subject) {
    if (!subject.has_input())
      return BadInput(subject.name, ": a sweep needs the source or the vISA, and there is only IGC's result");
    SPILLWAY_ASSIGN_OR_RETURN(Sweep sweep, SweepModes(subject.kernel));
    if (subject.igc || IsSource(file_)) SPILLWAY_RETURN_IF_ERROR(AddBuild(subject, sweep));
    for (const Subject& build : builds_) {
      if (build.name == subject.name) SPILLWAY_RETURN_IF_ERROR(AddBuild(build, sweep));
    }
    AddText(SweepText(subject, sweep));
    json_ += SweepJson(subject, sweep);
    return absl::OkStatus();
  }

  std::string file_;
  std::vector<Subject> builds_;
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
std::unique_ptr<Command> MakeSweep() { return std::make_unique<SweepCommand>(); }
std::unique_ptr<Command> MakeDiff() { return std::make_unique<DiffCommand>(); }

}  // namespace spillway::tools
