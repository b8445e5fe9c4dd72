#include "visa/lower/statement.h"

#include <algorithm>

#include "visa/support/id.h"
#include "visa/support/source_text.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

constexpr int kChannels = 32;
constexpr int kChannelsPerMaskStep = 4;

// `(M5_NM, 16)`
bool ReadExecution(Cursor text, Statement& statement) {
  text.Take("(M");
  const std::optional<int> step = text.TakeInteger(1, kChannels / kChannelsPerMaskStep);
  statement.no_mask = text.Take("_NM");
  if (!step || !text.Take(',')) return false;
  text.SkipBlanks();
  statement.exec_size = text.TakeInteger(1, kChannels).value_or(0);
  statement.mask_offset = (*step - 1) * kChannelsPerMaskStep;
  return text.rest() == ")" && IsPowerOfTwo(statement.exec_size) &&
         statement.mask_offset + statement.exec_size <= kChannels;
}

}  // namespace

bool Statement::HasSuffix(std::string_view suffix) const { return std::ranges::count(suffixes, suffix) != 0; }

std::string_view Statement::suffix(int index) const { return index < Count(suffixes) ? suffixes[index] : ""; }

std::string_view CodeOf(std::string_view line) {
  bool quoted = false;
  for (size_t i = 0; i + 1 < line.size(); ++i) {
    quoted ^= line[i] == '"';
    if (!quoted && line[i] == '/' && line[i + 1] == '/') return Trim(line.substr(0, i));
  }
  return Trim(line);
}

std::vector<std::string_view> WordsOf(std::string_view code) {
  std::vector<std::string_view> words;
  Cursor text(code);
  for (text.SkipBlanks(); !text.done(); text.SkipBlanks()) {
    int depth = 0;
    bool quoted = false;
    words.push_back(text.TakeWhile([&](char c) {
      quoted ^= c == '"';
      if (quoted) return true;
      if (c == '(' || c == '[' || c == '<' || c == '{') ++depth;
      if (c == ')' || c == ']' || c == '>' || c == '}') --depth;
      return depth > 0 || (c != ' ' && c != '\t');
    }));
  }
  return words;
}

std::optional<Statement> ParseStatement(std::string_view code) {
  const std::vector<std::string_view> words = WordsOf(code);
  auto word = words.begin();
  Statement statement;
  if (word != words.end() && word->starts_with('(') && word->ends_with(')')) {
    statement.predicate = word->substr(1, word->size() - 2);
    ++word;
  }
  if (word == words.end() || word->starts_with('.')) return std::nullopt;
  statement.mnemonic = *word++;
  statement.suffixes = Split(statement.mnemonic, ".");
  statement.name = statement.suffixes.front();
  statement.suffixes.erase(statement.suffixes.begin());
  if (word != words.end() && word->starts_with("(M")) {
    if (!ReadExecution(Cursor(*word), statement)) return std::nullopt;
    ++word;
  }
  statement.operands.assign(word, words.end());
  return statement;
}

}  // namespace spillway::visa
