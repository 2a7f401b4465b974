#pragma once

#include "cluster/worker.h"
#include "spectra/analysis/filler.h"
#include "spectra/analysis/processor_chain.h"

namespace muster::spectra {

class Pseudos;

// What the sink must take in file order: records of this header, then a text of (time, value) doubles or of items.
struct OrderedRecord {
  enum class Kind : uint32_t { kStripChart, kFilter };

  Kind kind = Kind::kStripChart;
  uint32_t id = 0;  // Of the spectrum, or of the filter's file.
};

// Takes items through processors, pseudos and gates into counts. Each worker has one. If a processor keeps state, the
// workers' stop before it, and the sink's does the rest.
class Analyser {
 public:
  struct Result {
    Outcome outcome;
    Buffer ordered;
    Buffer parameters;  // For the sink's analyser.
  };

  Analyser(events::Role role, Worker& worker, Tally::Limits limits, Tally::Send send);
  ~Analyser();

  // Flushes first.
  void Define(Definitions definitions);

  // Whether the sink's analyser has a part.
  bool is_split() const { return split_; }

  // The items must be whole and checked. In the sink, `parameters` are what a worker made of the same items.
  Result Analyse(std::string_view items, Provenance from, std::string_view parameters = {});

  void Flush();

  ProcessorChain& processors() { return chain_; }

 private:
  // What is made anew for each set of definitions.
  struct Filling;

  void AnalyseTable(const TableEvents& events, ByteReader& handed, Result& result);
  void AppendOrdered(RowSet accepted, uint64_t events_before, Buffer& out);

  const events::Role role_;
  Worker& worker_;
  const Tally::Limits limits_;
  const Tally::Send send_;
  Definitions definitions_;
  bool split_ = false;
  EventTable table_;
  ProcessorChain chain_;
  std::unique_ptr<Pseudos> pseudos_;
  std::unique_ptr<Filling> filling_;  // Null in a worker that hands its events on.
};

}  // namespace muster::spectra
