#pragma once

#include "exec/kept_rows.h"
#include "exec/scan.h"
#include "graph/ids.h"

namespace muster::graph {

// What is known about a graph once its rows have been read.
struct Census {
  enum class IdType : uint8_t { kNarrow, kWide, kText };

  uint64_t rows = 0;  // Self loops aside.
  uint64_t self_loops = 0;
  uint64_t id_bytes = 0;  // About what one id of every row takes up in memory.
  IdType id_type = IdType::kNarrow;
  uint64_t bias = 0;             // Added to every integer id.
  bool ids_need_quotes = false;  // In a CSV.
  std::string stray_id;          // The least id that is no integer, if under 1% of the ids in the rows are such.
};

// The id that the input spells as `text`, if the graph's type can hold it.
template <class Id>
std::optional<Id> ParseId(const Census& census, std::string_view text) {
  if constexpr (TextId<Id>) {
    return text;
  } else {
    const std::optional<Integer> number = ParseInteger(text);
    if (!number || (number->bits >= kSignBias && number->negative != (census.bias != 0))) return std::nullopt;
    const uint64_t id = number->bits + census.bias;
    return id == static_cast<Id>(id) ? std::optional(static_cast<Id>(id)) : std::nullopt;
  }
}

// Keeps the rows of an edge list, compactly, on the workers that read them: the type of the ids is known only at the
// end, and a pipe cannot be read twice. Self loops are dropped.
class EdgeStore final : public BatchSink {
 public:
  explicit EdgeStore(Runtime runtime) : cluster_(runtime.cluster), kept_(runtime), tallies_(cluster_.threads()) {}

  // Before the scan.
  void SaveIn(Graph& graph);

  void Consume(Worker& worker, const Batch& batch) override;
  void Finish(Worker& worker) override { kept_.Finish(worker); }

  // Collective, after the scan.
  Census TakeCensus();

  // Shows `visit` this worker's rows as source, target, source, target, ..., and frees them.
  template <class Id>
  void Drain(Worker& worker, const Census& census, FunctionRef<void(std::span<const Id>)> visit);

 private:
  struct Counts {
    uint64_t rows = 0;
    uint64_t self_loops = 0;
    uint64_t text_bytes = 0;
    uint64_t largest = 0;
    bool negative = false;
    uint64_t text_ids = 0;
    std::string least_text_id;
    bool needs_quotes = false;
  };
  struct Tally : Counts {
    Array<uint64_t> numbers;
    Buffer row;
  };

  std::string LeastTextId();
  static bool PackNumbers(const Batch& batch, Tally& tally);
  static void PackText(const Batch& batch, Tally& tally);

  Cluster& cluster_;
  KeptRows kept_;
  RowSink* inlet_ = &kept_;
  PerWorker<Tally> tallies_;
};

}  // namespace muster::graph
