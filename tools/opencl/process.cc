#include "tools/opencl/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <system_error>
#include <thread>

#include "tools/cli/files.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

bool IsDriverSetting(std::string_view setting) {
  return setting.starts_with("IGC_") || setting.starts_with("NEOReadDebugKeys=");
}

void InheritEnvironment(std::vector<std::string>& settings) {
  const std::vector<std::string> own = settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    if (IsDriverSetting(inherited)) continue;
    const std::string_view name = inherited.substr(0, inherited.find('=') + 1);
    if (std::ranges::none_of(own, [&](const std::string& setting) { return setting.starts_with(name); })) {
      settings.emplace_back(inherited);
    }
  }
}

// The child leads a process group of its own.
absl::StatusOr<pid_t> Spawn(std::vector<std::string>& arguments, std::vector<std::string>& settings,
                            const std::filesystem::path& folder, const std::string& log) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0].c_str(), &actions, &attributes, NullTerminated(arguments).data(),
                                 NullTerminated(settings).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) return absl::NotFoundError(Concat(arguments[0], " is not on the PATH"));
  if (error != 0) return BadInput("cannot run ", arguments[0], ": ", std::generic_category().message(error));
  return child;
}

// Returns whether the child had to be killed. It is not reaped while it may be, so its id cannot pass to another
// process.
bool AwaitEnd(pid_t child, std::chrono::seconds limit) {
  const KillOnInterrupt interruptible(child);
  bool timed_out = false;
  std::jthread watchdog;
  if (limit != kNoTimeLimit) {
    watchdog = std::jthread([&](const std::stop_token& ended) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      timed_out = !std::condition_variable_any().wait_for(lock, ended, limit, [&] { return ended.stop_requested(); });
      if (timed_out) kill(-child, SIGKILL);
    });
  }
  for (siginfo_t ended; waitid(P_PID, child, &ended, WEXITED | WNOWAIT) < 0 && errno == EINTR;) {
  }
  watchdog = std::jthread();
  return timed_out;
}

bool DiedOfASignal(int status) {
  constexpr int kShellSignalBase = 128;
  return WIFSIGNALED(status) ||
         (WEXITSTATUS(status) > kShellSignalBase && WEXITSTATUS(status) <= kShellSignalBase + SIGSYS);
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
                                         const std::filesystem::path& folder, std::chrono::seconds limit) {
  const std::string log = (folder / Concat("process-", gettid(), ".log")).string();
  // What the program leaves behind if it is killed then goes with the folder.
  settings.push_back(Concat("TMPDIR=", folder.string()));
  InheritEnvironment(settings);
  const InterruptDelay until_reaped;
  SPILLWAY_ASSIGN_OR_RETURN(const pid_t child, Spawn(arguments, settings, folder, log));
  const bool killed = AwaitEnd(child, limit);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return BadInput("lost track of ", arguments[0], ": ", std::generic_category().message(errno));
  }
  if (IsInterrupted()) return absl::CancelledError("interrupted");
  SPILLWAY_ASSIGN_OR_RETURN(std::string output, ReadFile(log));
  unlink(log.c_str());
  const bool timed_out = killed && WIFSIGNALED(status);
  return ProcessResult{.succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0,
                       .output = std::move(output),
                       .crashed = !timed_out && DiedOfASignal(status),
                       .timed_out = timed_out};
}

std::vector<std::string> DriverSettings() {
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (IsDriverSetting(*entry)) settings.emplace_back(*entry);
  }
  return settings;
}

}  // namespace spillway::tools
