#include "tools/report/explanation_page.h"

#include "absl/strings/str_replace.h"
#include "report_page_assets.h"
#include "tools/report/explanation_json.h"
#include "tools/report/explanation_text.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"

namespace spillway::tools {
namespace {

using PageJson = nlohmann::ordered_json;

// Stays and listing lines are most of a large page, so they are arrays without keys.
PageJson VariableJson(const VariableLife& life) {
  PageJson stays = PageJson::array();
  for (const Stay& stay : life.stays) stays.push_back({stay.first, stay.last, stay.grf, stay.rows});
  return {{"name", life.name},
          {"bytes", life.bytes},
          {"origin", PlaceText(life.defined)},
          {"traffic", life.traffic_rows},
          {"reason", life.reason},
          {"stays", std::move(stays)}};
}

PageJson LineJson(const ListingLine& line) {
  const std::string role(line.role == visa::Role::kSource ? "" : visa::NameOf(line.role));
  return PageJson::array({line.instruction, role, line.code, line.variables});
}

}  // namespace

void ExplanationPage::Add(const Explanation& facts, const Timeline& timeline) {
  PageJson report = {{"facts", ExplanationJson(facts)},
                     {"machine", MachineText(facts)},
                     {"text", ExplanationText(facts, /*everything=*/true)},
                     {"pressure", timeline.pressure}};
  report["places"] = report["variables"] = report["listing"] = PageJson::array();
  for (const Place& place : timeline.places) report["places"].push_back(PlaceText(place));
  for (const VariableLife& life : timeline.variables) report["variables"].push_back(VariableJson(life));
  for (const ListingLine& line : timeline.listing) report["listing"].push_back(LineJson(line));
  // Inside a script element only `<` can start markup.
  Append(reports_, empty() ? "" : ",", absl::StrReplaceAll(JsonLine(report), {{"<", "\\u003c"}}));
}

std::string ExplanationPage::Render() const {
  const std::string data = Concat("[", reports_, "]");
  return absl::StrReplaceAll(kPageHtml, {{"{{style}}", kPageCss}, {"{{script}}", kPageScript}, {"{{data}}", data}});
}

}  // namespace spillway::tools
