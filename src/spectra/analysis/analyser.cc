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
    : role_(role), worker_(worker), limits_(limits), send_(std::move(send)), chain_(role) {}

Analyser::~Analyser() = default;

void Analyser::Define(Definitions definitions) {
  Flush();
  filling_.reset();
  definitions_ = std::move(definitions);
  split_ = FirstStepOfSink(definitions_.processing) < definitions_.processing.steps.size();
  table_.Define(definitions_.slot_names);
  chain_.Define(definitions_);
  if (split_ != (role_ == events::Role::kSink)) return;
  filling_ = std::make_unique<Filling>(definitions_, table_, limits_, send_);
  if (!pseudos_ && !definitions_.pseudos.empty()) pseudos_ = std::make_unique<Pseudos>(worker_, definitions_.scripts);
  if (pseudos_) pseudos_->Define(definitions_);
}

void Analyser::Flush() {
  const PhaseScope phase(worker_.recorder(), Phase::kReduce);
  if (filling_) filling_->tally.Flush();
}

Analyser::Result Analyser::Analyse(std::string_view items, Provenance from, std::string_view parameters) {
  Result result;
  ByteReader handed(parameters);
  int row = 0;
  RowSet wanted = ~RowSet{0};
  RowSet accepted = 0;
  for (size_t at = 0; at < items.size();) {
    const RingHeader header(items.data() + at);
    const RingItem item({items.data() + at, header.size}, from.format);
    const uint64_t offset = from.offset + std::exchange(at, at + header.size);
    if (!IsEvent(RingType{header.type})) [[unlikely]] {
      chain_.Tell(item);
      continue;
    }
    if (row == 0 && role_ == events::Role::kSink) wanted = table_.Load(handed);
    table_.MoveTo(row);
    offsets_[row] = offset;
    if ((wanted >> row & 1) != 0 && chain_.Process(item, table_, from.input, offset, result.outcome))
      accepted |= RowSet{1} << row;
    if (++row < EventTable::kRows) continue;
    FinishTable(std::exchange(row, 0), std::exchange(accepted, 0), from, result);
    from.events_before += EventTable::kRows;
  }
  if (row > 0) FinishTable(row, accepted, from, result);
  result.outcome.discovered = chain_.TakeDiscovered();
  return result;
}

void Analyser::FinishTable(int rows, RowSet accepted, const Provenance& from, Result& result) {
  Outcome& outcome = result.outcome;
  if (role_ == events::Role::kWorker) outcome.events += rows;
  if (filling_) {
    if (pseudos_) {
      pseudos_->Run(table_, accepted, [&](const std::string& name, int row, const std::string& cause) {
        outcome.Add(Trouble{Trouble::Kind::kPseudo, name, 1, from.input, offsets_[row], cause});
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
    AppendOrdered(accepted, from.events_before, result.ordered);
  } else {
    table_.Save(accepted, result.parameters);
  }
  table_.Clear();
  worker_.Checkpoint();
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
  for (const Filter& filter : definitions_.filters) {
    append({OrderedRecord::Kind::kFilter, *filter.file}, accepted & filling_->gates.Passing(filter.gate),
           [&](int row) { AppendParameterItem(table_, row, filter.parameters, events_before + row, record); });
  }
}

}  // namespace muster::spectra
