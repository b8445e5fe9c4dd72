// `spillsim gen --check`: many trials, the count of each outcome, and a way to repeat each failure.
#pragma once

#include <string>
#include <vector>

#include "tools/cli/command.h"
#include "tools/stress/stress.h"

namespace spillway::tools {

// The kernels to edit. A seed picks one, and a small one more often, since time grows with size.
class Originals {
 public:
  struct Entry {
    visa::Kernel kernel;
    int pressure_grfs = 0;
    int64_t weight_so_far = 0;
  };

  absl::Status Load(const std::vector<std::string>& paths);
  bool empty() const { return entries_.empty(); }
  const Entry& For(int seed) const;
  const std::vector<std::string>& paths() const { return paths_; }

 private:
  std::vector<std::string> paths_;
  std::vector<Entry> entries_;
};

struct Campaign {
  gen::GenOptions generator;
  Originals originals;  // if there are any, they are edited instead
  int first_seed = 1;
  int count = 0;
  int jobs = 1;
  std::string save_folder;  // for the reduced kernel of each failure
};

Exit RunCampaign(const Campaign& campaign);

}  // namespace spillway::tools
