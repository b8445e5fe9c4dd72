// An explanation for programs. The keys are a promise: docs/explain.md lists them, and none may change its meaning.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "tools/report/explanation.h"

namespace spillway::tools {

nlohmann::ordered_json ExplanationJson(const Explanation& facts);

// On one line. Bytes of a name that are not UTF-8 become U+FFFD.
std::string JsonLine(const nlohmann::ordered_json& json);

}  // namespace spillway::tools
