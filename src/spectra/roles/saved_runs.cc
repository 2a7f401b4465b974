#include "spectra/roles/saved_runs.h"

#include <fmt/core.h>

#include "base/encoded.h"
#include "base/hash.h"
#include "base/units.h"
#include "spectra/roles/operations.h"

namespace muster::spectra {
namespace {

constexpr std::string_view kBlockRecord = "more of a source";
constexpr std::string_view kCountsRecord = "the counts of a source";

struct SavedBlock {
  std::string items;
  std::vector<uint32_t> others;
  Provenance from;
  std::string warning;
  bool last = false;
  std::string fault;
};

// Parameters that are found in the data get their slots in no fixed order.
void NameSlots(Definitions& definitions) {
  const auto name = [&](Slot& slot) { slot = static_cast<Slot>(HashBytes(definitions.slot_names[slot])); };
  for (Gate& gate : definitions.gates) std::ranges::for_each(gate.parameters, name);
  for (Spectrum& spectrum : definitions.spectra) {
    for (std::vector<Slot>& slots : spectrum.parameters) std::ranges::for_each(slots, name);
  }
  for (Pseudo& pseudo : definitions.pseudos) {
    name(pseudo.output);
    std::ranges::for_each(pseudo.inputs, name);
  }
  definitions.slot_names.clear();
  definitions.slots_of_ids.clear();
}

}  // namespace

SavedRuns::SavedRuns(Root& root, Checkpoint& checkpoint)
    : root_(root),
      checkpoint_(checkpoint),
      steps_(checkpoint.saved().finished_steps),
      replaying_(checkpoint.is_taken_over(0)) {}

void SavedRuns::RefuseUnsaved(const Definitions& definitions) {
  const Processing& processing = definitions.processing;
  for (const uint32_t number : processing.Reached(processing.current().steps)) {
    if (const Step& step = processing.steps[number]; step.keeps_state || step.kind == Step::Kind::kLinked)
      throw UsageError(
          fmt::format("--checkpoint cannot save the state that the processor {} keeps", step.ListedName()));
  }
  if (!definitions.filters.empty())
    throw UsageError(fmt::format("--checkpoint cannot save what the filter {} writes", definitions.filters[0].name));
}

void SavedRuns::Begin(const SourceSpec& source, Definitions definitions) {
  if (source.kind == SourceSpec::Kind::kPipe || source.follow)
    throw UsageError("--checkpoint needs finished files, and neither a pipe nor --follow");
  RefuseUnsaved(definitions);
  std::vector<Input> files = source.inputs;
  for (const Step& step : definitions.processing.steps) {
    if (step.kind == Step::Kind::kPlugin) files.push_back({step.library});
  }
  root_.job().RequireUnchanged(files);
  if (std::exchange(has_begun_, true)) NameSlots(definitions);
  root_.job().RequireUnchanged("the definition of a spectrum, gate, parameter or variable", Encoded(definitions));
  position_ = {};
  scripts_had_turn_ = true;
}

// A script may have read anything, such as a calibration or a saved spectrum; what counts is what it has made of that.
void SavedRuns::RequireSameState() {
  if (!std::exchange(scripts_had_turn_, false)) return;
  root_.Settle();
  Definitions definitions = root_.catalog().Snapshot();
  NameSlots(definitions);
  uint64_t hash = HashBytes(Encoded(definitions));
  for (const auto& [name, spectrum] : root_.catalog().spectra.all()) {
    if (spectrum.snapshot) continue;
    ContentsOf(root_, name).ForEachChannel([&](uint64_t x, uint64_t y, Count count) {
      hash = HashBytes(BytesOf(std::array{hash, x, y, uint64_t{spectrum.id}, static_cast<uint64_t>(count)}));
    });
  }
  checkpoint_.Require("a count or a definition that a script sets", BytesOf(hash));
}

std::optional<Block> SavedRuns::Replay() {
  RequireSameState();
  while (const auto record = replaying_ ? checkpoint_.TakeRecord() : std::nullopt) {
    if (record->first == kBlockRecord) {
      auto saved = decoded<SavedBlock>(record->second);
      return Block{.items = Buffer(saved.items),
                   .others = std::move(saved.others),
                   .from = saved.from,
                   .usual_bytes = std::max<size_t>(saved.items.size(), kKiB),
                   .warning = std::move(saved.warning),
                   .last = saved.last,
                   .fault = std::move(saved.fault)};
    }
    if (record->first != kCountsRecord) checkpoint_.Refuse("its scripts stopped a source that these let run");
    Leases leases;
    RestoreCounts(record->second, leases);
    checkpoint_.KeepToTheEnd(leases);
    outcome_ = {};
    read_bytes_ = 0;
    position_ = {};
  }
  if (!replaying_) return std::nullopt;
  root_.Settle();
  if (checkpoint_.saved().cut) RestoreCounts(*checkpoint_.saved().cut, cut_);
  has_new_events_ = checkpoint_.saved().cut.has_value();
  replaying_ = false;
  return std::nullopt;
}

void SavedRuns::BeforeDealing(const Block& block) {
  RequireSameState();
  if (replaying_ || block.announced) return;
  Committer& committer = checkpoint_.committer();
  if (!block.items.empty()) {
    committer.set_can_cut(block.is_in_place);
    if (position_.first_format == 0 && block.from.input == 0) position_.first_format = block.from.format;
    position_.from = block.from;
    if (block.is_in_place && committer.due() && has_new_events_) {
      root_.Settle();
      cut_.clear();
      std::string cut = SaveCounts(cut_);
      checkpoint_.Post(root_.worker(), steps_, std::move(cut));
    }
  }
  SavedBlock saved{.from = block.from, .warning = block.warning, .last = block.last, .fault = block.fault};
  for (const uint32_t at : block.others) {
    saved.others.push_back(saved.items.size());
    saved.items += block.items.view().substr(at, RingHeader(block.items.data() + at).size);
  }
  read_bytes_ += block.items.size();
  has_new_events_ |= saved.items.size() < block.items.size();
  is_last_ = block.last;
  if (!saved.items.empty() || !saved.warning.empty() || saved.last) being_dealt_ = Encoded(saved);
}

// The counts come first, since they are what scripts see of the block.
void SavedRuns::AfterDealing(bool scripts_have_turn) {
  scripts_had_turn_ = scripts_have_turn;
  if (replaying_) return;
  if (scripts_have_turn && std::exchange(has_new_events_, false)) {
    Leases leases;
    checkpoint_.AddRecord(kCountsRecord, SaveCounts(leases));
    checkpoint_.KeepToTheEnd(leases);
    outcome_ = {};
    read_bytes_ = 0;
  }
  if (!being_dealt_.empty()) checkpoint_.AddRecord(kBlockRecord, std::exchange(being_dealt_, {}));
  if (!std::exchange(is_last_, false)) return;
  cut_.clear();
  checkpoint_.Post(root_.worker(), ++steps_, std::nullopt);
  Rest();
}

void SavedRuns::Add(const Outcome& outcome) {
  outcome_.Add({.events = outcome.events,
                .accepted = outcome.accepted,
                .troubles = outcome.troubles,
                .discovered = outcome.discovered,
                .full_spectra = outcome.full_spectra});
  for (const VariableValue& written : outcome.written) {
    std::erase_if(outcome_.written, [&](const VariableValue& known) { return known.name == written.name; });
    outcome_.written.push_back(written);
  }
}

// For each spectrum its name, its axes, and the stretches of its cells that have counts.
std::string SavedRuns::SaveCounts(Leases& leases) {
  constexpr size_t kStretchCells = 256;
  const uint64_t step = steps_++;
  leases.push_back(checkpoint_.Lease(step, 0));
  BlockFileWriter file = checkpoint_.MakeFile(step, 0, 0);
  try {
    Buffer row;
    for (const auto& [name, spectrum] : root_.catalog().spectra.all()) {
      if (spectrum.snapshot || checkpoint_.committer().given_up()) continue;
      const Histogram histogram = ContentsOf(root_, name);
      Buffer stretches;
      for (size_t first = 0; first < histogram.cells.size(); first += kStretchCells) {
        const auto cells =
            std::span(histogram.cells).subspan(first, std::min(kStretchCells, histogram.cells.size() - first));
        if (std::ranges::all_of(cells, [](Count count) { return count == 0; })) continue;
        stretches.Put<uint64_t>(first);
        stretches.PutText({reinterpret_cast<const char*>(cells.data()), cells.size_bytes()});
      }
      row.Clear();
      row.PutText(name);
      row.PutText(Encoded(histogram.axes));
      row.PutText(stretches.view());
      file.Add(row.view());
    }
    file.Close();
  } catch (const HostError& error) {
    checkpoint_.committer().GiveUp(error.what());
  }
  if (file.written().size > 0) {
    checkpoint_.committer().NoteWritten(file.written().name);
    checkpoint_.AddFile(step, 0, file.written());
  }
  return Encoded(Counts{step, outcome_, root_.EverSet(), position_, read_bytes_});
}

void SavedRuns::RestoreCounts(std::string_view saved, Leases& leases) {
  auto counts = decoded<Counts>(saved);
  root_.Settle();
  leases.push_back(checkpoint_.Lease(counts.step, 0));
  checkpoint_.Read(checkpoint_.SavedFilesOf(counts.step, 0), 0, 1, root_.worker(), [&](std::string_view block) {
    for (ByteReader in(block); !in.done();) {
      const uint32_t id = root_.catalog().spectra.Get(std::string(in.GetText())).id;
      auto axes = decoded<std::vector<Axis>>(in.GetText());
      root_.sink().Call(
          root_.worker(),
          {.kind = Request::Kind::kRestore, .id = id, .axes = std::move(axes), .bytes = std::string(in.GetText())});
    }
  });
  root_.TakeOver(counts.outcome, counts.ever_set);
  checkpoint_.CountTakenOver(read_bytes_ = counts.read_bytes);
  outcome_ = std::move(counts.outcome);
  position_ = counts.position;
}

}  // namespace muster::spectra
