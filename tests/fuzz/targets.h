// The bodies of the fuzz targets. Bad input may be refused; anything else that goes wrong aborts.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace spillway::fuzz {

// By the name of the folder that has their seeds.
std::map<std::string, void (*)(std::string_view bytes)> Targets();

}  // namespace spillway::fuzz
