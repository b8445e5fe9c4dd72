// Inline vISA has scopes. The driver's usual dump leaves them out, and may then declare one name several times.
#pragma once

#include <string>
#include <string_view>

namespace spillway::rewrite {

// Takes the `.inline.visaasm` dump, and gives a text for the driver's wrapper in which each variable has its own name.
std::string WithoutScopes(std::string_view text);

}  // namespace spillway::rewrite
