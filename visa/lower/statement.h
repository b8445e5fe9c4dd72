// One instruction of vISA text, cut into words. What the words mean is up to the instruction.
#pragma once

#include <optional>
#include <string_view>
#include <vector>
#include "visa/support/source_text.h"

namespace spillway::visa {

// `(!P1) mad.sat (M5, 16) V1(0,0)<1> ...`
struct Statement {
  std::string_view predicate;  // `!P1`
  std::string_view mnemonic;   // `mad.sat`
  std::string_view name;       // `mad`
  std::vector<std::string_view> suffixes;
  std::vector<std::string_view> operands;
  // A statement without an execution size acts once for the thread.
  int exec_size = 1;
  int mask_offset = 0;
  bool no_mask = true;

  bool HasSuffix(std::string_view suffix) const;
  // Empty if there is no such suffix.
  std::string_view suffix(int index) const;
};

// The line without its comment and its outer blanks.
std::string_view CodeOf(std::string_view line);

// Splits at blanks that lie outside brackets and quotes.
std::vector<std::string_view> WordsOf(std::string_view code);

// Nothing if the execution size is malformed, or there is no mnemonic.
std::optional<Statement> ParseStatement(std::string_view code);

}  // namespace spillway::visa
