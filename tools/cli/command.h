// A subcommand of spillsim, and how it declares its arguments.
//
// Only arguments.cc sees CLI11, whose headers would otherwise be compiled once for each command.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace CLI {
class App;
}

namespace spillway::tools {

enum class Exit : uint8_t {
  kSuccess = 0,
  kFailure = 1,   // a kernel cannot be allocated, or fails a check
  kBadInput = 2,  // or bad usage
};

// `names` is `-o,--output` for an option, and a word in capitals for a positional argument.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  void Required(const std::string& name, std::string& value, const std::string& help);
  void Required(const std::string& name, std::vector<std::string>& values, const std::string& help);
  void Flag(const std::string& names, bool& value, const std::string& help);
  // Counts how often it is given.
  void Flag(const std::string& names, int& times, const std::string& help);
  void Text(const std::string& names, const std::string& placeholder, std::string& value, const std::string& help);
  void Text(const std::string& names, const std::string& placeholder, std::optional<std::string>& value,
            const std::string& help);
  // May be given several times.
  void List(const std::string& names, const std::string& placeholder, std::vector<std::string>& values,
            const std::string& help);
  // Takes all the words up to the next flag.
  void Words(const std::string& names, const std::string& placeholder, std::vector<std::string>& values,
             const std::string& help);
  void Number(const std::string& names, const std::string& placeholder, int& value, int least, int most,
              const std::string& help);
  void Number(const std::string& names, const std::string& placeholder, std::optional<double>& value,
              const std::string& help);
  // `value` holds the default, and is given back in lower case.
  void Choice(const std::string& names, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);

 private:
  CLI::App& app_;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual void Declare(Arguments& arguments) = 0;
  virtual Exit Run() = 0;
};

struct CommandInfo {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  std::unique_ptr<Command> (*make)();
};

// Parses the command line and runs the command that it names.
Exit Dispatch(std::span<const CommandInfo> commands, int argc, const char* const* argv);

// Prints a failure on standard error, and gives the exit code for it.
Exit Report(const absl::Status& status);
void PrintError(std::string_view text);

}  // namespace spillway::tools
