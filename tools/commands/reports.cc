// explain, sweep and diff. docs/explain.md describes them.
#include <algorithm>

#include "tools/cli/files.h"
#include "tools/cli/outputs.h"
#include "tools/commands/commands.h"
#include "tools/report/difference.h"
#include "tools/report/explanation_json.h"
#include "tools/report/explanation_page.h"
#include "tools/report/explanation_text.h"
#include "tools/report/sweep.h"
#include "tools/report/table.h"
#include "tools/report/timeline.h"
#include "visa/support/bit_set.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

constexpr const char* kReportInputHelp = "A G4 dump, a .visaasm file, or OpenCL C in a .cl file";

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
    inputs.push_back(subjects_.target_file());
    return CheckOutputs(inputs, {{"--json", json_path_}, {"--html", html_path}});
  }

  void Note(const absl::Status& status) { exit_ = std::max(exit_, Report(status)); }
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
    arguments.Required("FILE", file_, kReportInputHelp);
    DeclareCommon(arguments);
    DeclareBudget(arguments);
    arguments.Text("--html", "FILE", html_path_, "Write a page that shows pressure, registers and the listing");
    arguments.Flag("--all", everything_, "List every value and loop, not only the first few");
  }

  Exit Run() override {
    if (const absl::Status usage = CheckPaths({file_}, html_path_); !usage.ok()) return Report(usage);
    const absl::StatusOr<std::vector<Subject>> subjects = subjects_.Load(file_);
    if (!subjects.ok()) return Report(subjects.status());
    for (const Subject& subject : *subjects) Note(Add(subject));
    if (!page_.empty()) Note(WriteFile(html_path_, page_.Render()));
    return Finish(!IsStandardOutput(html_path_));
  }

 private:
  absl::Status Add(const Subject& subject) {
    SPILLWAY_ASSIGN_OR_RETURN(const Explained explained, Explain(subject, budget_));
    AddText(ExplanationText(explained.facts, everything_));
    if (!json_path_.empty()) json_ += JsonLine(ExplanationJson(explained.facts));
    if (!html_path_.empty()) page_.Add(explained.facts, MakeTimeline(subject.kernel, explained));
    return absl::OkStatus();
  }

  std::string file_;
  std::string html_path_;
  bool everything_ = false;
  ExplanationPage page_;
};

class SweepCommand : public ReportCommand {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("FILE", file_, kReportInputHelp);
    DeclareCommon(arguments);
  }

  Exit Run() override {
    if (const absl::Status usage = CheckPaths({file_}); !usage.ok()) return Report(usage);
    const absl::StatusOr<std::vector<Subject>> subjects = subjects_.Load(file_);
    if (!subjects.ok()) return Report(subjects.status());
    for (const Subject& subject : *subjects) Note(Add(subject));
    return Finish();
  }

 private:
  absl::Status Add(const Subject& subject) {
    SPILLWAY_ASSIGN_OR_RETURN(const Sweep sweep, SweepModes(subject.kernel));
    AddText(SweepText(subject, sweep));
    json_ += SweepJson(subject, sweep);
    return absl::OkStatus();
  }

  std::string file_;
};

class DiffCommand : public ReportCommand {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("A", before_, "The earlier version: a G4 dump, a .visaasm file or a .cl file");
    arguments.Required("B", after_, "The later version");
    DeclareCommon(arguments);
    DeclareBudget(arguments);
  }

  Exit Run() override {
    Note(CompareFiles());
    return Finish();
  }

 private:
  // Two single kernels are compared whatever their names. Otherwise kernels pair up by name.
  absl::Status CompareFiles() {
    SPILLWAY_RETURN_IF_ERROR(CheckPaths({before_, after_}));
    SPILLWAY_ASSIGN_OR_RETURN(const std::vector<Subject> before, subjects_.Load(before_));
    SPILLWAY_ASSIGN_OR_RETURN(const std::vector<Subject> after, subjects_.Load(after_));
    if (before.size() == 1 && after.size() == 1) return Compare(before[0], after[0]);
    const auto name_of = [](const Subject& subject) { return subject.kernel.name; };
    for (const Subject& old : before) {
      const auto match = std::ranges::find(after, name_of(old), name_of);
      match == after.end() ? NoteOnlyIn(before_, old) : Note(Compare(old, *match));
    }
    for (const Subject& added : after) {
      if (std::ranges::count(before, name_of(added), name_of) == 0) NoteOnlyIn(after_, added);
    }
    return absl::OkStatus();
  }

  static void NoteOnlyIn(const std::string& file, const Subject& subject) {
    PrintError(Concat("note: ", WithoutControls(subject.kernel.name), " is only in ", file, "\n"));
  }

  absl::Status Compare(const Subject& old_version, const Subject& new_version) {
    SPILLWAY_ASSIGN_OR_RETURN(const Explained before, Explain(old_version, budget_));
    SPILLWAY_ASSIGN_OR_RETURN(const Explained after, Explain(new_version, budget_));
    AddText(DifferenceText(before.facts, after.facts));
    json_ += DifferenceJson(before.facts, after.facts);
    return absl::OkStatus();
  }

  std::string before_;
  std::string after_;
};

}  // namespace

std::unique_ptr<Command> MakeExplain() { return std::make_unique<ExplainCommand>(); }
std::unique_ptr<Command> MakeSweep() { return std::make_unique<SweepCommand>(); }
std::unique_ptr<Command> MakeDiff() { return std::make_unique<DiffCommand>(); }

}  // namespace spillway::tools
