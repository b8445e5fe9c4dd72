// The names that people, dumps and ocloc use for the built-in targets.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spillway::visa {

// The built-in target's own name, as dumps spell it, or nothing. Letter case does not matter, nor `_` against `-`.
std::string_view TargetNamed(std::string_view name);

// The argument of `ocloc -device`. A name that is not known is passed on as it is.
std::string OclocDeviceOf(std::string_view name);

// The target for the number by which a zebin names its GPU, or nothing.
std::string_view TargetOfProductFamily(int family);
// The same for the version of its graphics IP, such as 20.1.0, as a zebin packs it.
std::string_view TargetOfIpVersion(uint32_t version);

// Every name, in groups, for a message.
std::string ListPlatformNames();

}  // namespace spillway::visa
