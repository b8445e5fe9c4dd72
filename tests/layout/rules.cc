#include "tests/layout/rules.h"

#include <algorithm>
#include <array>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/strong_components.hpp>
#include <filesystem>
#include <string_view>

#include "absl/strings/str_join.h"
#include "visa/support/id.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;
using Faults = std::vector<std::string>;

constexpr std::array kLayers = {"visa/", "spill/", "regalloc/", "tools/"};
constexpr std::array kIr = {"visa/ir/kernel.h", "visa/ir/instruction.h"};
constexpr std::array kClientFolders = {"spill/g4", "regalloc/driver", "regalloc/api"};
constexpr std::array kCoreFolders = {"spill",         "spill/problem",  "spill/ranges",   "spill/plan",
                                     "spill/code",    "spill/order",    "regalloc/color", "regalloc/solve",
                                     "regalloc/host", "regalloc/prove", "regalloc/capi"};
constexpr std::array kHostHeaders = {"spill/include/", "regalloc/include/spillway/host.h",
                                     "regalloc/include/spillway/log.h", "regalloc/include/spillway/spillway_c.h"};
// The one exception. A kernel has its target loaded, and Machine::FromJson would load it again for each allocation.
constexpr std::pair<std::string_view, std::string_view> kWrapsTarget = {"regalloc/driver/job.cc",
                                                                        "spill/problem/machine_access.h"};

std::string FolderOf(const std::string& path) { return std::filesystem::path(path).parent_path().string(); }

template <size_t N>
bool IsAmong(const std::string& name, const std::array<const char*, N>& names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// N if there is none.
template <size_t N>
size_t PrefixOf(const std::string& path, const std::array<const char*, N>& prefixes) {
  return std::find_if(prefixes.begin(), prefixes.end(), [&](const char* each) { return path.starts_with(each); }) -
         prefixes.begin();
}

// What the line includes, as it is written; empty for any other line.
std::string IncludedBy(std::string_view line) {
  const std::vector<std::string_view> words = Split(line, "# \t\r\"<>");
  return Trim(line).starts_with('#') && words.size() >= 2 && words[0] == "include" ? std::string(words[1]) : "";
}

class Layout {
 public:
  explicit Layout(const SourceTree& tree) : includes_(tree.size()) {
    for (const auto& each : tree) paths_.push_back(each.first);
    for (int file = 0; file < Count(paths_); ++file) {
      for (const std::string_view line : Split(tree.at(paths_[file]), "\n")) {
        if (const std::string name = IncludedBy(line); !name.empty()) AddInclude(file, name);
      }
    }
  }

  void FindCycles(Faults& faults) const {
    std::map<std::string, int> number_of;
    for (const std::string& path : paths_) number_of.emplace(FolderOf(path), Count(number_of));
    Graph folders(number_of.size());
    for (const auto& [from, to] : edges_)
      add_edge(number_of[FolderOf(paths_[from])], number_of[FolderOf(paths_[to])], folders);
    std::vector<int> component(number_of.size());
    std::vector<std::vector<std::string>> members(boost::strong_components(folders, component.data()));
    for (const auto& [folder, number] : number_of) members[component[number]].push_back(folder);
    for (const std::vector<std::string>& cycle : members) {
      if (cycle.size() > 1) faults.push_back(Concat("a cycle: ", absl::StrJoin(cycle, ", ")));
    }
  }

  void FindWrongIncludes(Faults& faults) const {
    for (const auto& [from, to] : edges_) {
      const std::string& source = paths_[from];
      const std::string& header = paths_[to];
      if (PrefixOf(source, kLayers) < PrefixOf(header, kLayers))
        faults.push_back(Concat("against the layers: ", source, " includes ", header));
      if (IsAmong(FolderOf(source), kClientFolders) && IsAmong(FolderOf(header), kCoreFolders) &&
          (source != kWrapsTarget.first || header != kWrapsTarget.second))
        faults.push_back(Concat("a private way into the core: ", source, " includes ", header));
    }
  }

  void FindIrInCore(Faults& faults) const {
    for (int file = 0; file < Count(paths_); ++file) {
      const std::string& path = paths_[file];
      if (!IsAmong(FolderOf(path), kCoreFolders) && PrefixOf(path, kHostHeaders) == kHostHeaders.size()) continue;
      std::vector<int> included_by(paths_.size(), -1);
      boost::breadth_first_search(
          includes_, file,
          boost::visitor(boost::make_bfs_visitor(record_predecessors(included_by.data(), boost::on_tree_edge()))));
      for (int reached = 0; reached < Count(paths_); ++reached) {
        if (included_by[reached] < 0 || !IsAmong(paths_[reached], kIr)) continue;
        std::string chain = paths_[reached];
        for (int by = included_by[reached]; by >= 0; by = included_by[by]) chain = Concat(paths_[by], " -> ", chain);
        faults.push_back(Concat("the core reaches the IR: ", chain));
      }
    }
  }

 private:
  // Looks where the compiler would. Any other header is not the project's.
  void AddInclude(int file, const std::string& name) {
    for (const std::string& folder :
         {FolderOf(paths_[file]), std::string(), std::string("regalloc/include"), std::string("spill/include")}) {
      const std::string path = (std::filesystem::path(folder) / name).lexically_normal().string();
      const auto found = std::lower_bound(paths_.begin(), paths_.end(), path);
      if (found == paths_.end() || *found != path) continue;
      edges_.emplace_back(file, static_cast<int>(found - paths_.begin()));
      add_edge(file, edges_.back().second, includes_);
      return;
    }
  }

  std::vector<std::string> paths_;  // sorted
  std::vector<std::pair<int, int>> edges_;
  Graph includes_;
};

}  // namespace

std::vector<std::string> LayoutFaults(const SourceTree& tree) {
  const Layout layout(tree);
  Faults faults;
  layout.FindCycles(faults);
  layout.FindWrongIncludes(faults);
  layout.FindIrInCore(faults);
  return faults;
}

}  // namespace spillway::testing
