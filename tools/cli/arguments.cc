#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>

#include "absl/strings/numbers.h"
#include "tools/cli/command.h"
#include "visa/support/id.h"
#include "visa/support/strings.h"

namespace spillway::tools {

void Arguments::Required(const std::string& name, std::string& value, const std::string& help) {
  app_.add_option(name, value, help)->required()->type_name("");
}

void Arguments::Required(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  app_.add_option(name, values, help)->required()->type_name("");
}

void Arguments::Flag(const std::string& names, bool& value, const std::string& help) {
  app_.add_flag(names, value, help);
}

void Arguments::Flag(const std::string& names, int& times, const std::string& help) {
  app_.add_flag(names, times, help);
}

void Arguments::Text(const std::string& names, const std::string& placeholder, std::string& value,
                     const std::string& help) {
  app_.add_option(names, value, help)->type_name(placeholder);
}

void Arguments::Text(const std::string& names, const std::string& placeholder, std::optional<std::string>& value,
                     const std::string& help) {
  app_.add_option_function<std::string>(
          names, [&value](const std::string& given) { value = given; }, help)
      ->type_name(placeholder);
}

void Arguments::List(const std::string& names, const std::string& placeholder, std::vector<std::string>& values,
                     const std::string& help) {
  app_.add_option(names, values, help)->type_name(placeholder)->allow_extra_args(false);
}

void Arguments::Words(const std::string& names, const std::string& placeholder, std::vector<std::string>& values,
                      const std::string& help) {
  app_.add_option(names, values, help)->type_name(placeholder);
}

void Arguments::Number(const std::string& names, const std::string& placeholder, int& value, int least, int most,
                       const std::string& help) {
  const auto check = [least, most](std::string& text) {
    int number = 0;
    if (!absl::SimpleAtoi(text, &number) || number < least || number > most)
      return Concat("'", text, "' is not a whole number from ", least, " to ", most);
    text = Concat(number);  // a leading zero does not make it octal
    return std::string();
  };
  app_.add_option(names, value, help)->type_name(placeholder)->transform(CLI::Validator(check, ""));
}

void Arguments::Number(const std::string& names, const std::string& placeholder, std::optional<double>& value,
                       const std::string& help) {
  const auto check = [](const std::string& text) {
    double number = 0;
    return absl::SimpleAtod(text, &number) && number >= 0 ? std::string()
                                                          : Concat("'", text, "' is not a number from 0 up");
  };
  app_.add_option_function<double>(
          names, [&value](double given) { value = given; }, help)
      ->type_name(placeholder)
      ->check(check);
}

void Arguments::Choice(const std::string& names, std::string& value, const std::vector<std::string>& choices,
                       const std::string& help) {
  const std::string all = CLI::detail::join(choices, "|");
  const auto check = [choices, all](std::string& text) {
    absl::AsciiStrToLower(&text);
    return std::ranges::count(choices, text) != 0 ? std::string() : Concat("'", text, "' is not one of ", all);
  };
  app_.add_option(names, value, Concat(help, " (default: ", value, ")"))
      ->type_name(all)
      ->transform(CLI::Validator(check, ""));
}

void PrintError(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

Exit Report(const absl::Status& status) {
  if (status.ok()) return Exit::kSuccess;
  PrintError(Concat(status.message(), "\n"));
  return absl::IsInvalidArgument(status) || absl::IsNotFound(status) ? Exit::kBadInput : Exit::kFailure;
}

Exit Dispatch(std::span<const CommandInfo> commands, int argc, const char* const* argv) {
  CLI::App app("Spillway: a register allocator and spill manager for Intel GPUs.", "spillsim");
  app.set_version_flag("--version", "spillsim " SPILLWAY_VERSION);
  app.footer(
      "Each command has --help, with an example. Exit codes: 0 success, 1 a kernel does not fit or fails a check,\n2 "
      "bad input or usage.");
  app.require_subcommand(0, 1);
  std::vector<std::unique_ptr<Command>> made;
  for (const CommandInfo& info : commands) {
    CLI::App* const subcommand = app.add_subcommand(std::string(info.name), std::string(info.summary));
    made.push_back(info.make());
    // Declaring the options of all the commands takes longer than allocating a small kernel.
    if (std::find(argv + 1, argv + argc, info.name) == argv + argc) continue;
    subcommand->footer(Concat("Example:\n  ", info.example));
    Arguments arguments(*subcommand);
    made.back()->Declare(arguments);
  }
  if (argc > 1 && argv[1][0] != '-' &&
      std::ranges::count(commands, std::string_view(argv[1]), &CommandInfo::name) == 0) {
    PrintError(Concat("there is no command '", argv[1], "': `spillsim --help` lists them\n"));
    return Exit::kBadInput;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Exit::kSuccess : Exit::kBadInput;
  }
  for (int i = 0; i < Count(commands); ++i) {
    if (app.got_subcommand(std::string(commands[i].name))) return made[i]->Run();
  }
  PrintError(app.help());
  return Exit::kBadInput;
}

}  // namespace spillway::tools
