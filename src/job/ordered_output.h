#pragma once

#include "exec/graph.h"
#include "job/job.h"
#include "ops/gather.h"
#include "ops/sort.h"

namespace muster {

class SavedOutput;

// A result that is written in the order of its keys: by rank 0 to a file or standard output or, if the path ends in
// a slash, by every rank to its own numbered part of that folder. The parts, joined in order, are the one file.
class OrderedOutput {
 public:
  enum class Rows : uint8_t {
    kInOrder,  // Each worker's rows are sorted already.
    kUnsorted,
  };

  // Collective. `extension` is for the parts, such as ".csv".
  OrderedOutput(Job& job, const std::string& path, std::string_view extension);

  // For rows that the caller has its own place for.
  OrderedOutput() = default;
  explicit OrderedOutput(bool in_parts) : in_parts_(in_parts) {}

  // Null on a rank that writes nothing.
  OutputFile* file() const { return file_; }

  // Collective. Adds the stages that show `write` this rank's share of the rows, in order. If `grouped_keys`, no group
  // is divided between parts.
  RowSink& AddTo(Graph& graph, Rows rows, bool grouped_keys, Gather::Take write) const;

  // The same in two steps, for a result that is formatted between them: `next` gets ranges of `rows`, and gives what it
  // makes of them, under any of their keys, to the gather. The rows that `saved` has already are left out.
  RowSink& AddGather(Graph& graph, Gather::Take write) const;
  void AddSort(Graph& graph, UnsortedRows& rows, RowSink& next, SavedOutput* saved = nullptr) const;

  bool in_parts() const { return in_parts_; }

 private:
  bool in_parts_ = false;
  OutputFile* file_ = nullptr;
};

}  // namespace muster
