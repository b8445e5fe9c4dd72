// Recognises a name that was typed with a slip.
#pragma once

#include <string>
#include <string_view>

namespace spillway {

// The ASCII letters and digits of a word, in lower case. Quotes, dashes and underscores of any kind fall away.
std::string LettersOf(std::string_view word);

// Whether the letters of `word` are those of `name`, but for one slip, or two in a long name.
bool Resembles(std::string_view word, std::string_view name);

}  // namespace spillway
