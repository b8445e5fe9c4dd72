// An explanation as one page that needs no other file. page.html, page.css and page.js are built into the program,
// and the facts go into the page as JSON, which page.js draws.
#pragma once

#include <string>

#include "tools/report/explanation.h"

namespace spillway::tools {

class ExplanationPage {
 public:
  // With more than one kernel, the page has a menu of them.
  void Add(const Explanation& facts, const Timeline& timeline);
  bool empty() const { return reports_.empty(); }
  std::string Render() const;

 private:
  std::string reports_;  // JSON objects, with commas between them
};

}  // namespace spillway::tools
