#include "tests/support/fixtures.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tests/support/shell.h"
#include "visa/support/strings.h"
#include "visa/text/reader.h"

namespace spillway::testing {

namespace fs = std::filesystem;

fs::path SourcePath(std::string_view relative) { return fs::path(SPILLWAY_SOURCE_DIR) / relative; }
fs::path SharedPath(std::string_view relative) {
  return fs::path(SPILLWAY_SOURCE_DIR).parent_path() / "shared" / relative;
}

fs::path UnpackedCorpus(std::string_view archive, std::string_view collection) {
  static const TempDir kFolder;
  const fs::path folder = kFolder.path() / collection;
  fs::create_directories(folder);
  fs::path unpacked = folder / archive;
  const std::string command =
      Concat("tar -xf '", SharedPath(collection).string(), "/", archive, ".tar.xz' -C '", folder.string(), "'");
  if (!fs::exists(unpacked) && RunShell(command) != 0) throw std::runtime_error("failed: " + command);
  return unpacked;
}

std::string Slurp(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::vector<fs::path> FilesIn(const fs::path& folder, std::string_view extension) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

visa::Kernel Parse(std::string_view text, std::string_view platform) {
  return Must(visa::ReadKernel(text, {.path = "test.g4", .platform = std::string(platform)}));
}

visa::Kernel Load(const fs::path& path) {
  return Must(visa::ReadKernel(Slurp(path), {.path = path.filename().string()}));
}

TempDir::TempDir() {
  std::string name = (fs::temp_directory_path() / "spillway-test-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempDir::Write(std::string_view name, std::string_view contents) const {
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return (path_ / name).string();
}

}  // namespace spillway::testing
