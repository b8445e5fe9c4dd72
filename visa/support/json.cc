#include "visa/support/json.h"

#include <set>

#include "visa/support/limits.h"

namespace spillway {
namespace {

// Reads a text before any memory is spent on it. The library lets the last of two equal keys win, which would hide an
// edit, and its parser with a callback takes quadratic time over a list of objects.
class JsonScout final : public nlohmann::json_sax<Json> {
 public:
  const absl::Status& status() const { return status_; }

  bool null() override { return CountValue(); }
  bool boolean(bool /*value*/) override { return CountValue(); }
  bool number_integer(number_integer_t /*value*/) override { return CountValue(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return CountValue(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return CountValue(); }
  bool string(string_t& /*value*/) override { return CountValue(); }
  bool binary(binary_t& /*value*/) override { return CountValue(); }
  bool start_object(size_t /*size*/) override { return Open(); }
  bool start_array(size_t /*size*/) override { return Open(); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }

  bool key(string_t& name) override {
    return open_.back().insert(name).second || Refuse("key '", name, "' appears twice in one object");
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    const std::string_view what = error.what();  // starts with the library's own id, in brackets
    return Refuse("not JSON: ", Trim(what.substr(what.find(']') + 1)));
  }

 private:
  template <typename... Parts>
  bool Refuse(const Parts&... parts) {
    status_ = BadInput(parts...);
    return false;
  }

  bool CountValue() {
    return ++values_ <= visa::kMaxJsonValues || Refuse("it has more than ", visa::kMaxJsonValues, " values");
  }

  bool Open() {
    if (open_.size() > visa::kMaxJsonDepth) return Refuse("values nest more than ", visa::kMaxJsonDepth, " deep");
    open_.emplace_back();
    return CountValue();
  }

  bool Close() {
    open_.pop_back();
    return true;
  }

  absl::Status status_;
  std::vector<std::set<std::string>> open_;  // the keys so far of each open object or list
  size_t values_ = 0;
};

struct VersionReader : JsonReader<VersionReader> {};

}  // namespace

std::string JsonPath::ToString() const {
  const std::string outer = parent == nullptr ? "" : parent->ToString();
  return index ? Concat(outer, "[", *index, "]") : Concat(outer, outer.empty() ? "" : ".", key);
}

absl::StatusOr<Json> ParseVersioned(std::string_view text, std::string_view what, int version) {
  JsonScout scout;
  if (!Json::sax_parse(text, &scout)) return scout.status();
  Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object() || !json.contains("version")) return BadInput(what, " is an object with a 'version'");
  int found = 0;
  SPILLWAY_RETURN_IF_ERROR(VersionReader::ReadWhole(json["version"], {nullptr, "version"}, found, /*least=*/0));
  if (found != version) return BadInput("'version' is ", found, ", but this Spillway reads version ", version);
  json.erase("version");
  return json;
}

}  // namespace spillway
