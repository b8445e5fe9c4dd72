// What explain, sweep and diff share. docs/explain.md describes them.
#pragma once

#include <string>
#include <vector>

#include "tools/cli/command.h"
#include "tools/cli/outputs.h"
#include "tools/report/subjects.h"

namespace spillway::tools {

// Gathers the text and the JSON of each kernel. One kernel that fails does not stop the rest.
class ReportCommand : public Command {
 protected:
  void DeclareCommon(Arguments& arguments);
  void DeclareBudget(Arguments& arguments);
  // `outputs` are those beside --json.
  absl::Status CheckPaths(std::vector<std::string> inputs, std::vector<Output> outputs = {}) const;

  void Note(const absl::Status& status);
  // Notes what failed, and leaves out the kernels that the driver did not build as it was asked to.
  Subjects Usable(Subjects subjects);
  absl::StatusOr<Subjects> Load(const std::vector<std::string>& paths, const BuildVariant& variant = {});

  void AddText(const std::string& text);
  Exit Finish(bool print_text = true);

  SubjectFlags subjects_;
  std::string json_path_;
  std::string json_;
  int budget_ = 0;

 private:
  std::string text_;
  Exit exit_ = Exit::kSuccess;
};

}  // namespace spillway::tools
