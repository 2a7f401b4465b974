#include "spectra/analysis/analyser.h"

#include "spectra/analysis/pseudos.h"

namespace muster::spectra {

struct Analyser::Filling {
  Filling(const Definitions& definitions, const EventTable& table, Tally::Limits limits, Tally::Send send)
      : gates(definitions.gates, table),
        tally(definitions.spectra, limits, std::move(send)),
        filler(definitions, table, gates, tally),
        ever_set(definitions.slot_names.size()) {
    for (const Spectrum& spectrum : definitions.spectra) {
      if (spectrum.type == SpectrumType::kStripChart) strip_charts.push_back(&spectrum);
    }
  }

  GateTester gates;
  Tally tally;
  Filler filler;
  std::vector<bool> ever_set;
  std::vector<const Spectrum*> strip_charts;
  Buffer record;
};

Analyser::Analyser(events::Role role, Worker& worker, Tally::Limits limits, Tally::Send send)
    : role_(role), worker_(worker), limits_(limits), send_(std::move(send)), chain_(role) {
  chain_.ReportCrashes();
}

Analyser::~Analyser() = default;

void Analyser::Define(Definitions definitions) {
  Flush();
  filling_.reset();
  definitions_ = std::move(definitions);
  split_ = FirstStepOfSink(definitions_.processing) < definitions_.processing.current().steps.size();
  table_.Define(definitions_.slot_names);
  chain_.Define(definitions_);
  if (split_ != (role_ == events::Role::kSink)) return;
  filling_ = std::make_unique<Filling>(definitions_, table_, limits_, send_);
  if (!pseudos_ && !definitions_.pseudos.empty()) pseudos_ = std::make_unique<Pseudos>(worker_);
  if (pseudos_) pseudos_->Define(definitions_);
}

void Analyser::Flush() {
  const PhaseScope phase(worker_.recorder(), Phase::kReduce);
  if (filling_) filling_->tally.Flush();
}

Analyser::Result Analyser::Analyse(std::string_view items, Provenance from, std::string_view parameters) {
  Result result;
  ByteReader handed(parameters);
  std::array<const char*, EventTable::kRows> gathered{};
  const char* at = items.data();
  for (const char* const end = at + items.size(); at != end;) {
    size_t rows = 0;
    for (; rows < gathered.size() && at != end && IsEvent(RingType{RingHeader(at).type}); at += RingHeader(at).size) {
      gathered[rows++] = at;
      Prefetch(at + 4096);  // Another core has read the block.
    }
    if (rows > 0) {
      AnalyseTable({items.data(), from, std::span(gathered).first(rows)}, handed, result);
      from.events_before += rows;
    } else {
      chain_.Tell({{at, RingHeader(at).size}, from.format}, from.events_before);
      at += RingHeader(at).size;
    }
  }
  result.outcome.discovered = chain_.TakeDiscovered();
  return result;
}

void Analyser::AnalyseTable(const TableEvents& events, ByteReader& handed, Result& result) {
  Outcome& outcome = result.outcome;
  const bool in_sink = role_ == events::Role::kSink;
  const RowSet wanted = in_sink ? table_.Load(handed) : ~RowSet{0} >> (EventTable::kRows - events.items.size());
  const RowSet accepted = chain_.Process(events, wanted, table_, outcome);
  if (!in_sink) outcome.events += events.items.size();
  if (filling_) {
    if (pseudos_) {
      pseudos_->Run(table_, accepted, [&](const std::string& name, int row, const std::string& cause) {
        outcome.Add(Trouble{Trouble::Kind::kPseudo, name, 1, events.from.input, events.OffsetOf(row), cause});
      });
    }
    outcome.accepted += std::popcount(accepted);
    for (const Slot slot : table_.touched()) {
      if (filling_->ever_set[slot] || (table_.rows(slot) & accepted) == 0) continue;
      filling_->ever_set[slot] = true;
      outcome.newly_set.push_back(slot);
    }
    filling_->gates.Forget();
    filling_->filler.Fill(accepted);
    AppendOrdered(accepted, events.from.events_before, result.ordered);
  } else {
    table_.Save(accepted, result.parameters);
  }
  table_.Clear();
  worker_.Poll();
}

void Analyser::AppendOrdered(RowSet accepted, uint64_t events_before, Buffer& out) {
  Buffer& record = filling_->record;
  const auto append = [&](OrderedRecord header, RowSet rows, const auto& write_row) {
    if (rows == 0) return;
    record.Clear();
    ForEachRow(rows, write_row);
    out.Put(header);
    out.PutText(record.view());
  };
  for (const Spectrum* const chart : filling_->strip_charts) {
    const Slot time = chart->parameters[0][0];
    const Slot value = chart->parameters[0][1];
    append({OrderedRecord::Kind::kStripChart, chart->id},
           accepted & table_.rows(time) & table_.rows(value) & filling_->gates.Passing(chart->gate),
           [&](int row) { record.Put(std::array{table_.column(time)[row], table_.column(value)[row]}); });
  }
  std::vector<ParameterValue> values;
  for (const Filter& filter : definitions_.filters) {
    append({OrderedRecord::Kind::kFilter, *filter.file}, accepted & filling_->gates.Passing(filter.gate), [&](int row) {
      values.clear();
      for (uint32_t id = 0; const Slot slot : filter.parameters) {
        if ((table_.rows(slot) >> row & 1) != 0) values.push_back({id, table_.column(slot)[row]});
        ++id;
      }
      AppendParameterItem(events_before + row, values, record);
    });
  }
}

}  // namespace muster::spectra
