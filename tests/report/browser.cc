#include "tests/report/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <map>

#include "absl/strings/escaping.h"
#include "visa/support/strings.h"

namespace spillway::testing {

using nlohmann::json;

Browser::Browser(std::string_view page) {
  const std::string file = folder_.Write("page.html", page);
  Start();
  const json target = Call("Target.createTarget", {{"url", "about:blank"}});
  session_ = Call("Target.attachToTarget", {{"targetId", target["targetId"]}, {"flatten", true}})["sessionId"];
  Resize(1366, 650);
  Call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
  Call("Page.navigate", {{"url", "file://" + file}});
  AwaitLoad();
}

void Browser::AwaitLoad() {
  Value("new Promise((done) => document.readyState === 'complete' ? done() : addEventListener('load', done))");
  Value("addEventListener('error', (event) => { window.failure = event.message; }), state.kernel.toString()");
}

void Browser::Resize(int width, int height) {
  Call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
}

// Unlike a reload, a navigation has happened by the time that it is answered.
void Browser::Reload() {
  const json url = Value("location.href");
  Call("Page.navigate", {{"url", "about:blank"}});
  Call("Page.navigate", {{"url", url}});
  AwaitLoad();
}

void Browser::Screenshot(std::string_view suffix) {
  const char* const folder = std::getenv("SPILLWAY_SCREENSHOTS");
  if (folder == nullptr) return;
  std::string picture;
  absl::Base64Unescape(Call("Page.captureScreenshot", json::object())["data"].get<std::string>(), &picture);
  std::ofstream(Concat(folder, "/", ::testing::UnitTest::GetInstance()->current_test_info()->name(), suffix, ".png"))
      << picture;
}

// Chromium reads from descriptor 3 and writes to 4.
void Browser::Start() {
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw std::runtime_error("no socket pair");
  socket_ = ends[0];
  const timeval patience = {.tv_sec = 120};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
  std::vector<std::string> words = {"chromium",
                                    "--headless",
                                    "--disable-gpu",
                                    "--disable-quic",
                                    "--no-first-run",
                                    "--disable-background-networking",
                                    "--disable-component-update",
                                    "--disable-sync",
                                    "--remote-debugging-pipe",
                                    "--user-data-dir=" + (folder_.path() / "profile").string()};
  if (geteuid() == 0) words.emplace_back("--no-sandbox");
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int descriptor : {3, 4}) posix_spawn_file_actions_adddup2(&actions, ends[1], descriptor);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const int error = posix_spawnp(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) throw std::runtime_error("cannot start chromium");
}

Browser::~Browser() {
  try {
    Screenshot("");
    session_.clear();
    Call("Browser.close", json::object());
  } catch (const std::exception&) {
    kill(process_, SIGKILL);
  }
  close(socket_);
  waitpid(process_, nullptr, 0);
}

json Browser::Call(std::string_view method, json parameters) {
  json call = {{"id", ++calls_}, {"method", method}, {"params", std::move(parameters)}};
  if (!session_.empty()) call["sessionId"] = session_;
  const std::string text = call.dump();
  if (send(socket_, text.c_str(), text.size() + 1, MSG_NOSIGNAL) < 0) throw std::runtime_error("chromium has gone");
  for (std::array<char, 1 << 16> buffer = {};;) {
    for (size_t end = 0; (end = received_.find('\0')) != std::string::npos;) {
      json reply = json::parse(received_.substr(0, end));
      received_.erase(0, end + 1);
      if (reply["id"] != calls_) continue;
      if (reply.contains("error") || reply["result"].contains("exceptionDetails"))
        throw std::runtime_error(text + reply.dump());
      return reply["result"];
    }
    const ssize_t count = recv(socket_, buffer.data(), buffer.size(), 0);
    if (count <= 0) throw std::runtime_error("chromium does not answer " + text);
    received_.append(buffer.data(), count);
  }
}

json Browser::Value(const std::string& expression) {
  const std::string later =
      Concat("new Promise((done) => setTimeout(() => requestAnimationFrame(() => setTimeout(done)))).then(() => {",
             "if (window.failure) throw new Error(failure); return (", expression, "); })");
  return Call("Runtime.evaluate",
              {{"expression", later}, {"awaitPromise", true}, {"returnByValue", true}})["result"]["value"];
}

void Browser::Mouse(std::string_view event, const std::string& where, std::string_view button, int clicks) {
  const json point = Value(where);
  Call("Input.dispatchMouseEvent",
       {{"type", event}, {"x", point[0]}, {"y", point[1]}, {"button", button}, {"clickCount", clicks}});
}

void Browser::Click(const std::string& where, int times) {
  const std::string point = Value(where).dump();
  for (int click = 1; click <= times; ++click) {
    Mouse("mousePressed", point, "left", click);
    Mouse("mouseReleased", point, "left", click);
  }
}

void Browser::Press(const std::string& key, int times) {
  const std::map<std::string, int> codes = {
      {"Tab", 9}, {"Enter", 13}, {"Escape", 27}, {"ArrowRight", 39}, {"ArrowDown", 40}};
  json event = {{"key", key}, {"windowsVirtualKeyCode", codes.contains(key) ? codes.at(key) : 0}};
  if (key == "Enter") event["text"] = "\r";
  for (int i = 0; i < 2 * times; ++i) {
    event["type"] = i % 2 == 0 ? "keyDown" : "keyUp";
    Call("Input.dispatchKeyEvent", event);
  }
}

void Browser::Type(std::string_view text) { Call("Input.insertText", {{"text", text}}); }

}  // namespace spillway::testing
