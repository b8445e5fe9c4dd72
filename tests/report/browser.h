// Drives a page in headless Chromium with real mouse and key events, through its debugging pipe.
#pragma once

#include <sys/types.h>

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "tests/support/fixtures.h"

namespace spillway::testing {

// Throws if the browser or a script fails. With SPILLWAY_SCREENSHOTS=FOLDER, it leaves a picture of each test's end.
class Browser {
 public:
  // Its window is 1366 by 650.
  explicit Browser(std::string_view page);
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  // The value of an expression, once the page has handled what is pending.
  nlohmann::json Value(const std::string& expression);
  // `where` is an expression for `[x, y]` in the window.
  void Mouse(std::string_view event, const std::string& where, std::string_view button = "left", int clicks = 1);
  void Click(const std::string& where, int times = 1);
  void Press(const std::string& key, int times = 1);
  void Type(std::string_view text);
  void Resize(int width, int height);
  void Reload();
  // Only with SPILLWAY_SCREENSHOTS. `suffix` follows the test's name.
  void Screenshot(std::string_view suffix);

 private:
  void Start();
  void AwaitLoad();
  nlohmann::json Call(std::string_view method, nlohmann::json parameters);

  TempDir folder_;
  pid_t process_ = 0;
  int socket_ = -1;
  int calls_ = 0;
  std::string session_;
  std::string received_;
};

}  // namespace spillway::testing
