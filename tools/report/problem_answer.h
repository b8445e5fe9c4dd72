// The answer to a problem, as `spillsim replay` shows it.
#pragma once

#include <string>

#include "spillway/answer.h"
#include "visa/target/description.h"

namespace spillway::tools {

struct Solved {
  std::string name;
  const visa::TargetDescription& machine;
  const host::Problem& problem;
  const host::Answer& answer;
  bool proved = false;
};

std::string SummarizeAnswer(const Solved& solved);
// Each instruction with its places, and the edits between them.
std::string ListAnswer(const Solved& solved);
std::string AnswerJson(const Solved& solved);

}  // namespace spillway::tools
