#include "tools/opencl/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "tools/cli/files.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

void InheritEnvironment(std::vector<std::string>& settings) {
  const std::vector<std::string> own = settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const std::string_view name = inherited.substr(0, inherited.find('=') + 1);
    if (std::ranges::none_of(own, [&](const std::string& setting) { return setting.starts_with(name); })) {
      settings.emplace_back(inherited);
    }
  }
}

}  // namespace

ScratchFolder::ScratchFolder() {
  std::error_code error;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
  if (error) return;
  std::string name = std::filesystem::absolute(parent / "spillway-XXXXXX", error).string();
  if (!error && mkdtemp(name.data()) != nullptr) path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

absl::StatusOr<ProcessResult> RunProcess(std::vector<std::string> arguments, std::vector<std::string> settings,
                                         const std::filesystem::path& folder) {
  const std::string log = (folder / "process.log").string();
  // What the program leaves behind if it is killed then goes with the folder.
  settings.push_back(Concat("TMPDIR=", folder.string()));
  InheritEnvironment(settings);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0].c_str(), &actions, nullptr, NullTerminated(arguments).data(),
                                 NullTerminated(settings).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) return absl::NotFoundError(Concat(arguments[0], " is not on the PATH"));
  if (error != 0) return BadInput("cannot run ", arguments[0], ": ", std::strerror(error));
  // The child is not reaped while an interrupt may kill it, so its id cannot pass to another process.
  KillOnInterrupt(child);
  for (siginfo_t ended; waitid(P_PID, child, &ended, WEXITED | WNOWAIT) < 0 && errno == EINTR;) {
  }
  KillOnInterrupt(0);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return BadInput("lost track of ", arguments[0], ": ", std::strerror(errno));
  }
  SPILLWAY_ASSIGN_OR_RETURN(std::string output, ReadFile(log));
  return ProcessResult{WIFEXITED(status) && WEXITSTATUS(status) == 0, std::move(output)};
}

}  // namespace spillway::tools
