#include "tools/graphs/dimacs.h"

#include <charconv>

#include "visa/support/id.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

class DimacsReader {
 public:
  DimacsReader(std::string_view text, std::string_view path) : lines_(text, path), path_(path) {}

  absl::StatusOr<InterferenceGraph> Read() {
    while (lines_.Next()) SPILLWAY_RETURN_IF_ERROR(ReadLine(visa::Cursor(lines_.line())));
    if (!node_count_) return BadInput(path_, ": there is no line `p edge NODES EDGES`, so this is not a DIMACS graph");
    if (Count(edges_) < edge_count_) {
      return BadInput(path_, ": the file announces ", edge_count_, " edges and has ", edges_.size(),
                      ": is it truncated?");
    }
    InterferenceGraph graph(*node_count_);
    graph.AddEdges(edges_);
    return graph;
  }

 private:
  absl::Status ReadLine(visa::Cursor text) {
    const std::string_view kind = text.TakeWord();
    if (kind.empty() || kind.starts_with('c')) return absl::OkStatus();
    if (kind == "p") return node_count_ ? lines_.Error(kind, "a file has one `p` line") : ReadProblem(text);
    if (kind != "e") return lines_.Error(kind, "a line of a DIMACS graph starts with c, p or e");
    if (!node_count_) return lines_.Error(kind, "`p edge NODES EDGES` must come before the edges");
    // Some files list each edge in both directions, and count it once.
    if (Count(edges_) >= 2 * edge_count_) return lines_.Error(kind, "there are more edges than the `p` line announces");
    return ReadEdge(text);
  }

  // Some collections add the chromatic number at the end, which is ignored.
  absl::Status ReadProblem(visa::Cursor text) {
    const std::string_view format = text.TakeWord();
    if (format != "edge" && format != "edges" && format != "col") return lines_.Error(format, "expected `edge`");
    SPILLWAY_ASSIGN_OR_RETURN(node_count_, TakeNumber(text, "the number of nodes", 0, kMaxGraphNodes));
    SPILLWAY_ASSIGN_OR_RETURN(edge_count_, TakeNumber(text, "the number of edges", 0, kMaxDimacsEdges));
    return absl::OkStatus();
  }

  absl::Status ReadEdge(visa::Cursor text) {
    SPILLWAY_ASSIGN_OR_RETURN(const int a, TakeNumber(text, "a node", 1, *node_count_));
    SPILLWAY_ASSIGN_OR_RETURN(const int b, TakeNumber(text, "a node", 1, *node_count_));
    if (a == b) return lines_.Error(lines_.line(), "a node with an edge to itself cannot be coloured");
    if (const std::string_view rest = text.TakeWord(); !rest.empty())
      return lines_.Error(rest, "an edge has two nodes");
    edges_.emplace_back(a - 1, b - 1);
    return absl::OkStatus();
  }

  absl::StatusOr<int> TakeNumber(visa::Cursor& text, std::string_view what, int least, int most) const {
    const std::string_view word = text.TakeWord();
    int value = 0;
    const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error == std::errc() && stop == word.data() + word.size() && value >= least && value <= most) return value;
    return lines_.Error(word, Concat("expected ", what, ", from ", least, " to ", most));
  }

  visa::LineReader lines_;
  std::string_view path_;
  std::optional<int> node_count_;
  int edge_count_ = 0;
  std::vector<std::pair<int, int>> edges_;
};

}  // namespace

absl::StatusOr<InterferenceGraph> ReadDimacs(std::string_view bytes, std::string_view path) {
  std::string storage;
  SPILLWAY_ASSIGN_OR_RETURN(const std::string_view text, visa::DecodeText(bytes, path, storage));
  return DimacsReader(text, path).Read();
}

}  // namespace spillway::tools
