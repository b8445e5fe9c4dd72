#include "tools/rewrite/scopes.h"

#include <map>
#include <utility>
#include <vector>

#include "tools/rewrite/names.h"
#include "visa/lower/statement.h"
#include "visa/support/strings.h"

namespace spillway::rewrite {
namespace {

class ScopeRemover {
 public:
  void AddLine(std::string_view code) {
    for (visa::Cursor text(code); !text.done();) {
      const bool declares = text.Take(".decl");
      if (declares) {
        EndDeclaration();
        declared_ = (text.SkipBlanks(), text.TakeName());
        Append(out_, ".decl ", scopes_.empty() ? declared_ : Concat(declared_, "_in_", ++renamed_));
      } else if (const std::string_view name = text.TakeName(); !name.empty()) {
        // After one of these comes a type or a suffix, which may be spelled like a variable.
        out_ += Contains("=:.", {&out_.back(), 1}) ? std::string(name) : NameFor(name);
      } else {
        AddMark(text);
      }
    }
    EndDeclaration();
    out_ += '\n';
  }

  std::string Take() { return std::move(out_); }

 private:
  void AddMark(visa::Cursor& text) {
    const char mark = text.Peek();
    if (mark == '{' && out_.back() == '=') {
      out_ += text.TakeWhile([](char c) { return c != ' ' && c != '\t'; });
      return;
    }
    text.Take(mark);
    if (mark == '{' || mark == '}' || (mark == ';' && !declared_.empty())) EndDeclaration();
    if (mark == '{') scopes_.emplace_back();
    if (mark == '}' && !scopes_.empty()) scopes_.pop_back();
    out_ += mark == '{' || mark == '}' ? '\n' : mark;
  }

  // Until here, an alias could name the variable that this one hides.
  void EndDeclaration() {
    const std::string name = std::exchange(declared_, "");
    if (!name.empty() && !scopes_.empty()) scopes_.back()[name] = Concat(name, "_in_", renamed_);
  }

  std::string NameFor(std::string_view name) const {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->find(name); found != scope->end()) return found->second;
    }
    return std::string(name);
  }

  std::vector<std::map<std::string, std::string, std::less<>>> scopes_;
  std::string out_ = "\n";
  std::string declared_;
  int renamed_ = 0;
};

}  // namespace

std::string WithoutScopes(std::string_view text) {
  ScopeRemover remover;
  bool has_float_mode = false;
  for (const std::string_view line : Split(text, "\n")) {
    const std::string_view code = visa::CodeOf(line);
    if (IsInWrapper(code) || (SetsFloatMode(code) && !std::exchange(has_float_mode, true))) continue;
    remover.AddLine(WithOwnNames(code, 'U'));
  }
  return remover.Take();
}

}  // namespace spillway::rewrite
