#include "tools/commands/report_command.h"

#include <algorithm>
#include <set>

#include "tools/cli/files.h"
#include "tools/igc/attempts.h"
#include "visa/support/bit_set.h"
#include "visa/support/status.h"

namespace spillway::tools {

void ReportCommand::DeclareCommon(Arguments& arguments) {
  subjects_.Declare(arguments);
  arguments.Text("--json", "FILE|-", json_path_, "Write the facts, one JSON object to a line");
}

void ReportCommand::DeclareBudget(Arguments& arguments) {
  arguments.Number("--budget", "N", budget_, 1, RegisterSet::kSize, "Keep everything below rN");
}

absl::Status ReportCommand::CheckPaths(std::vector<std::string> inputs, std::vector<Output> outputs) const {
  std::set<std::filesystem::path> folders;
  for (const std::string& input : std::vector(inputs)) {
    for (const DumpName& each : FindDumps(input).value_or(std::vector<DumpName>())) {
      inputs.push_back(each.WithEnding(each.ending).string());
      folders.insert(each.folder);
    }
    if (const DumpName name = DumpName::Parse(input); name.is_listing() || name.is_visa()) {
      folders.insert(name.folder);
      for (const char* ending : {".asm", ".isaasm", ".visaasm"}) inputs.push_back(name.WithEnding(ending).string());
    }
  }
  for (const std::filesystem::path& folder : folders)
    std::ranges::move(DumpedFilesIn(folder), std::back_inserter(inputs));
  inputs.push_back(subjects_.target_file());
  outputs.push_back({"--json", json_path_});
  return CheckOutputs(inputs, outputs);
}

void ReportCommand::Note(const absl::Status& status) { exit_ = std::max(exit_, Report(status)); }

Subjects ReportCommand::Usable(Subjects subjects) {
  for (const absl::Status& failure : subjects.failures) Note(failure);
  for (const Subject& subject : subjects.all) {
    Note(subject.failure);
    if (!subject.function) Note(subject.refusal);
  }
  std::erase_if(subjects.all, [](const Subject& subject) { return !subject.refusal.ok(); });
  return subjects;
}

absl::StatusOr<Subjects> ReportCommand::Load(const std::vector<std::string>& paths, const BuildVariant& variant) {
  SPILLWAY_ASSIGN_OR_RETURN(Subjects subjects, subjects_.Load(paths, variant));
  return Usable(std::move(subjects));
}

void ReportCommand::AddText(const std::string& text) { Append(text_, text_.empty() ? "" : "\n", text); }

Exit ReportCommand::Finish(bool print_text) {
  if (print_text && !IsStandardOutput(json_path_)) Note(WriteFile("-", text_));
  if (!json_path_.empty() && !json_.empty()) Note(WriteFile(json_path_, json_));
  return exit_;
}

}  // namespace spillway::tools
