// An explanation for programs. The keys are a promise: docs/explain.md lists them, and none may change its meaning.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "tools/report/kernel_report.h"

namespace spillway::tools {

nlohmann::ordered_json ExplanationJson(const KernelReport& report);

// Sets `igc_spill_bytes`, `igc_private_bytes` and `igc`.
void AddIgcJson(const Subject& subject, const std::optional<IgcFacts>& igc, nlohmann::ordered_json& json);

// On one line. Bytes of a name that are not UTF-8 become U+FFFD.
std::string JsonLine(const nlohmann::ordered_json& json);

}  // namespace spillway::tools
