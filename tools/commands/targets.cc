// `spillsim banks` and `spillsim target`.
#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/cli/outputs.h"
#include "tools/commands/commands.h"
#include "tools/report/bank_report.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"
#include "visa/target/target_json.h"

namespace spillway::tools {
namespace {

constexpr const char* kTargetHelp = "TGLLP, DG2, PVC, PVCXT, XE2, XE3, GFX10, or a target file";

class BanksCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("TARGET", target_, kTargetHelp);
    arguments.Text("CLASS", "", class_, "Show only this class, by name or id");
  }

  Exit Run() override { return Report(Show()); }

 private:
  absl::Status Show() const {
    SPILLWAY_ASSIGN_OR_RETURN(const std::shared_ptr<const visa::Target> target, LoadTarget(target_));
    SPILLWAY_ASSIGN_OR_RETURN(const std::string text,
                              class_.empty() ? ReportBanks(*target) : ReportClass(*target, class_));
    return WriteFile("-", text);
  }

  std::string target_;
  std::string class_;
};

class TargetCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("TARGET", target_, kTargetHelp);
    arguments.Text("-o,--output", "FILE", output_, "Write here instead of to standard output");
  }

  Exit Run() override {
    const std::string file = visa::BuiltinDescription(target_).ok() ? "" : target_;
    if (const absl::Status usage = CheckOutputs({file}, {{"-o", output_}}); !usage.ok()) return Report(usage);
    const absl::StatusOr<std::shared_ptr<const visa::Target>> target = LoadTarget(target_);
    return Report(target.ok() ? WriteFile(output_, PrintTarget((*target)->description())) : target.status());
  }

 private:
  std::string target_;
  std::string output_ = "-";
};

}  // namespace

std::unique_ptr<Command> MakeBanks() { return std::make_unique<BanksCommand>(); }
std::unique_ptr<Command> MakeTarget() { return std::make_unique<TargetCommand>(); }

}  // namespace spillway::tools
