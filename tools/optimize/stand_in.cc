#include "tools/optimize/stand_in.h"

#include <set>
#include <vector>

#include "visa/lower/statement.h"
#include "visa/support/source_text.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

struct AttemptText {
  std::vector<std::string_view> interface;  // without the names of variables, which differ between attempts
  std::set<std::string_view> surfaces;
  std::vector<std::string_view> statements;
};

AttemptText PartsOf(std::string_view visa) {
  AttemptText parts;
  for (const std::string_view line : Split(visa, "\n")) {
    const std::string_view code = visa::CodeOf(line);
    if (code.starts_with(".input ") || code.starts_with(".implicit")) {
      parts.interface.push_back(code.substr(std::min(code.find(" offset="), code.size())));
    } else if (code.starts_with(".kernel_attr ")) {
      if (!Contains(code, "OutputAsmPath")) parts.interface.push_back(code);
    } else if (!code.empty() && !code.starts_with('.')) {
      parts.statements.push_back(code);
      if (const size_t at = code.find("bti(0x"); at != std::string_view::npos)
        parts.surfaces.insert(code.substr(at, code.find(')', at) - at));
      if (code.starts_with("movs ") && code.ends_with(":ud")) parts.surfaces.insert(code.substr(code.rfind(' ')));
    }
  }
  return parts;
}

}  // namespace

bool MayStandIn(std::string_view other, std::string_view shipped) {
  const AttemptText one = PartsOf(other);
  const AttemptText two = PartsOf(shipped);
  return one.interface == two.interface && one.surfaces == two.surfaces && one.statements != two.statements;
}

}  // namespace spillway::tools
