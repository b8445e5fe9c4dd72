// The bodies of the fuzz targets. Bad input may be refused; anything else that goes wrong aborts.
#pragma once

#include <string_view>

namespace spillway::fuzz {

// These two also allocate what they read.
void G4(std::string_view bytes);
void Visa(std::string_view bytes);
void Target(std::string_view bytes);
void Dimacs(std::string_view bytes);
// It also writes the problem again, allocates it, and checks the answer.
void Problem(std::string_view bytes);
// It also makes the report, the page and the statistics.
void Listing(std::string_view bytes);
// As an ELF file, and as its metadata.
void Zebin(std::string_view bytes);
// LLVM text.
void Names(std::string_view bytes);
// The bytes are a seed for generate, allocate and check.
void Generated(std::string_view bytes);

}  // namespace spillway::fuzz
