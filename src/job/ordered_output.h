#pragma once

#include "exec/graph.h"
#include "job/job.h"
#include "ops/gather.h"

namespace muster {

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

  // Null on a rank that writes nothing.
  OutputFile* file() const { return file_; }

  // Collective. Adds the stages that show `write` this rank's share of the rows, in order. If `grouped_keys`, no group
  // is divided between parts.
  RowSink& AddTo(Graph& graph, Rows rows, bool grouped_keys, Gather::Take write) const;

 private:
  bool in_parts_;
  OutputFile* file_ = nullptr;
};

}  // namespace muster
