#include "spectra/roles/root.h"

#include <fmt/ranges.h>

#include "base/encoded.h"
#include "spectra/display/display_memory.h"
#include "spectra/events/cluster_file.h"
#include "spectra/events/event_inputs.h"
#include "storage/file_identity.h"

namespace muster::spectra {
namespace {

constexpr std::chrono::milliseconds kLongestStep{20};
constexpr std::chrono::milliseconds kFlushEvery{200};

}  // namespace

Root::Root(Job& job, Links& links, Worker& worker, uint64_t room_for_spectra)
    : job_(job),
      links_(links),
      worker_(worker),
      catalog_(room_for_spectra),
      listening_(catalog_.Listen([this](const Change& change) { TellSink(change); })),
      dispatcher_(links, worker) {
  status_.loads.resize(links.cluster.workers());
  if (job.checkpoint() != nullptr) saved_.emplace(*this, *job.checkpoint());
}

void Root::TellSink(const Change& change) {
  using enum Request::Kind;
  const bool added = change.action == Change::Action::kAdd;
  unpublished_ |= change.kind != Change::Kind::kBinding;
  gate_history_.Follow(change, catalog_.spectra, status_.total.events);
  if (change.kind != Change::Kind::kSpectrum && change.kind != Change::Kind::kBinding) return;
  if (!added) return sink().Post({change.kind == Change::Kind::kSpectrum ? kDelete : kUnbind, change.number});
  const Spectrum& spectrum = catalog_.spectra.Get(change.name);
  if (change.kind == Change::Kind::kSpectrum) {
    return sink().Post({.kind = kCreate, .id = spectrum.id, .axes = spectrum.axes, .cell_type = spectrum.cell_type});
  }
  BoundSpectrum bound{catalog_.bindings.all().at(change.name), change.name, spectrum.cell_type};
  const SpectrumSpec spec = catalog_.spectra.SpecOf(spectrum);
  for (size_t axis = 0; axis < spectrum.axes.size(); ++axis) {
    const std::vector<std::string> names = spec.ParametersAlong(IsSummary(spec.type) ? 1 - axis : axis);
    const auto parameter = catalog_.parameters.all().find(names.empty() ? "" : names[0]);
    bound.units.push_back(parameter == catalog_.parameters.all().end() ? "" : parameter->second.units());
  }
  sink().Post({.kind = kBind, .id = spectrum.id, .bytes = Encoded(bound)});
}

void Root::Warn(const std::string& text) {
  constexpr size_t kKept = 8;
  job_.Warn(text);
  status_.warnings.emplace_back(std::time(nullptr), text);
  if (status_.warnings.size() > kKept) status_.warnings.pop_front();
}

void Root::Attach(SourceSpec spec, const std::vector<std::string>& patterns) {
  if (status_.analysing) throw Error("cannot attach while a run is active; stop it first");
  spec.is_cluster |= std::ranges::any_of(patterns, IsClusterFile);
  if (!spec.is_cluster) {
    spec.inputs = ListOwnInputs(patterns, [this](const std::string& line) { Warn(line); });
    OrderSegments(job_, spec.inputs);
  }
  for (const std::string& pattern : spec.is_cluster ? patterns : std::vector<std::string>()) {
    for (const std::string& path : IsClusterFile(pattern) ? ReadClusterFile(pattern) : std::vector{pattern})
      spec.inputs.push_back(FindInput(path));
  }
  for (const Input& input : spec.inputs) {
    for (const auto& [name, filter] : catalog_.filters()) {
      if (filter.file && IsSameFile(filter.path, input.path)) {
        throw Error(fmt::format("the filter {} writes {}; disable it first", Excerpt(name), input.path));
      }
    }
    job_.ProtectInput(input.path);
  }
  source_.reset();
  block_.reset();
  attached_ = std::move(spec);
  ++attachments_;
  exhausted_ = false;
  status_.sources = {};
  status_.failure.clear();
  ever_set_.clear();
}

void Root::Start() {
  if (status_.analysing) throw Error("Run is already active");
  before_start();
  const bool is_new = !was_started(attachments_);
  if (saved_ && is_new) saved_->Begin(attached_, catalog_.Snapshot());
  if (attachments_ == 0 && is_new) Warn("no source is attached, so this run is of invented test data");
  if (is_new) {
    Progress& progress = *links_.cluster.progress();
    for (const Input& input : attached_.inputs) progress.total += input.size == kEndOfInput ? 0 : input.size;
    if (attached_.kind != SourceSpec::Kind::kFiles || attached_.follow ||
        std::ranges::count(attached_.inputs, kEndOfInput, &Input::size) > 0) {
      progress.total_known = false;
    }
    // Not as it was attached: the source too takes each file as it is now. One that is followed is meant to grow.
    stamps_ = {};
    for (const Input& input : attached_.inputs) {
      if (!attached_.follow || &input != &attached_.inputs.back()) stamps_.Add(input.path, kEndOfInput);
    }
    if (!saved_ || !saved_->replaying()) OpenSource({});
  }
  started_.insert(attachments_);
  since_start_ = {};
  unpublished_ = true;  // Pseudos may use any global, and nothing says when one changes.
  status_.analysing = true;
}

void Root::OpenSource(Source::Position start) {
  source_ = std::make_unique<Source>(links_, attached_, ring_options, job_.options().split_bytes, start);
}

std::optional<Block> Root::TakeBlock() {
  if (!source_) {
    if (std::optional<Block> earlier = saved_.value().Replay()) return earlier;
    OpenSource(saved_.value().position());
  }
  return source_->Take();
}

void Root::Stop() {
  if (!status_.analysing) throw Error("Run is already halted");
  Settle();
  status_.analysing = false;
  if (saved_ && !exhausted_) saved_->Rest();
  if (!failure_) sink().Call(worker_, {Request::Kind::kPublishFiles});
  ReportRun();
}

void Root::Step() {
  const Recorder::Clock::time_point deadline = Recorder::Clock::now() + kLongestStep;
  if (exhausted_) return Stop();
  for (auto now = Recorder::Clock::now(); now < deadline; now = Recorder::Clock::now()) {
    if (now >= next_flush_ && unsettled_) {
      dispatcher_.SendToAll(Order::Kind::kFlush);
      Collect(0);
      next_flush_ = now + kFlushEvery;
    }
    if (!block_) block_ = TakeBlock();
    if (!block_) {
      worker_.Doze([&] { return source_->HasBlock(); }, deadline - now);
    } else if (const std::optional<int> owner = dispatcher_.Idlest(block_->usual_bytes)) {
      if (saved_) saved_->BeforeDealing(*block_);
      const bool scripts_have_turn = Deal(*owner);
      if (saved_) saved_->AfterDealing(scripts_have_turn);
      if (scripts_have_turn) return;
    } else {
      worker_.Doze([&] { return dispatcher_.Idlest(block_->usual_bytes).has_value(); }, deadline - now);
    }
  }
}

bool Root::Deal(int owner) {
  // Scripts hear of a new run before processors do, which may read variables as it begins.
  if (const std::string_view items = block_->items.view();
      !items.empty() && RingType{RingHeader(items.data()).type} == RingType::kBeginRun &&
      !std::exchange(block_->announced, true)) {
    return Follow({items, block_->from.format});
  }
  Block block = *std::exchange(block_, std::nullopt);
  if (!block.warning.empty()) Warn(block.warning);
  if (block.items.empty()) links_.cluster.network().Notify();
  bool milestone = false;
  if (const uint64_t end = block.from.offset + block.items.size(); !block.items.empty()) {
    Publish();
    dispatcher_.Deal(block, owner);
    unsettled_ = true;
    for (std::string_view rest = block.announced ? "" : block.items.view(); !rest.empty();
         rest.remove_prefix(RingHeader(rest.data()).size)) {
      try {
        milestone = Follow({rest.substr(0, RingHeader(rest.data()).size), block.from.format});
      } catch (const Unreadable& fault) {
        block.last = true;
        block.fault = InputError(attached_.NameOfInput(block.from.input), end - rest.size(), fault.what()).what();
      }
    }
  }
  if (!block.last) return milestone;
  try {
    for (const std::string& warning : stamps_.Check()) Warn(warning);
  } catch (const Error& changed) {
    block.fault = changed.what();  // It explains any other fault.
  }
  if (!block.fault.empty()) failure_ = status_.failure = block.fault;
  Publish();
  dispatcher_.SendToAll(Order::Kind::kSourceEnded);
  unsettled_ = true;
  exhausted_ = true;
  status_.online_state = "Halted";
  Stop();
  return true;
}

bool Root::Follow(const RingItem& item) {
  using enum RingType;
  if (IsMilestone(item.type())) Settle();
  status_.Follow(item);
  if (!IsMilestone(item.type())) return false;
  if (item.type() <= kAbnormalEnd) {
    unpublished_ |= item.type() == kBeginRun && !catalog_.pseudos().empty();
  } else if (catalog_.processing.reads_parameter_items && item.type() == kParameterDefinitions) {
    for (const auto& [id, name] : ParseParameterDefinitions(item.any_body())) catalog_.parameters.Declare(name, {});
  } else if (catalog_.processing.reads_parameter_items) {
    for (const SavedVariable& saved : ParseVariableValues(item.any_body()))
      catalog_.variables.Declare(saved.name, saved.value, saved.units);
  }
  return true;
}

void Root::Publish() {
  if (!std::exchange(unpublished_, false)) return;
  Definitions definitions = catalog_.Snapshot();
  if (saved_) SavedRuns::RefuseUnsaved(definitions);
  definitions.attachment = {attachments_, attached_.text};
  for (uint32_t input = 0; input < std::max<size_t>(attached_.inputs.size(), 1); ++input)
    definitions.attachment.inputs.push_back(attached_.NameOfInput(input));
  if (!definitions.pseudos.empty()) definitions.tcl_state = tcl_state();
  sink().Call(worker_, {Request::Kind::kPing});  // It must have made the spectra before any counts come.
  dispatcher_.SendToAll(Order::Kind::kDefinitions, Encoded(definitions));
}

void Root::Settle() {
  if (!std::exchange(unsettled_, false)) return;
  dispatcher_.SendToAll(Order::Kind::kSettle);
  Collect(dispatcher_.sent());
}

void Root::Collect(uint64_t number) {
  Outcome outcome = decoded<Outcome>(sink().Call(worker_, {.kind = Request::Kind::kOutcome, .number = number}).view());
  if (saved_ && saved_->replaying()) outcome.troubles.clear();  // They are among those that were saved.
  if (saved_) saved_->Add(outcome);
  Heed(std::move(outcome));
}

std::vector<std::string> Root::EverSet() const {
  std::vector<std::string> names;
  for (const auto& [name, parameter] : catalog_.parameters.all()) {
    if (ever_set_.contains(parameter.slot)) names.push_back(name);
  }
  return names;
}

void Root::TakeOver(const Outcome& outcome, const std::vector<std::string>& ever_set) {
  Heed(outcome);
  for (const std::string& name : ever_set) {
    if (const auto found = catalog_.parameters.all().find(name); found != catalog_.parameters.all().end())
      ever_set_.insert(found->second.slot);
  }
}

void Root::Heed(Outcome outcome) {
  status_.Add(outcome);
  if (outcome.refused_mirrors > 0) Warn("a mirror client was turned away, since 32 are connected, which is the limit");
  ever_set_.insert(outcome.newly_set.begin(), outcome.newly_set.end());
  std::ranges::sort(outcome.discovered);
  for (const std::string& name : outcome.discovered) ever_set_.insert(catalog_.parameters.Declare(name, {}));
  for (const VariableValue& written : outcome.written) {
    // What a script has written since then is on its way to the worker.
    catalog_.variables.Declare(written.name, written.value, "");
    if (Variable& variable = catalog_.variables.Get(written.name); variable.writes == written.writes)
      variable.value = written.value;
  }
  for (const Trouble& trouble : outcome.troubles) {
    const size_t known = since_start_.troubles.size();
    since_start_.Add(trouble);
    if (trouble.kind == Trouble::Kind::kPseudo && since_start_.troubles.size() > known) {
      pseudo_faults_.push_back(fmt::format("the pseudo {} fails at {}", trouble.name, Describe(trouble)));
    }
  }
  if (outcome.full_spectra.empty()) return;
  for (const auto& [name, spectrum] : catalog_.spectra.all()) {
    if (std::ranges::count(outcome.full_spectra, spectrum.id) == 0) continue;
    Warn(fmt::format("a channel of {} is full at {} counts, and takes no more", Excerpt(name),
                     FormatCount(LargestCount(spectrum.cell_type))));
  }
}

std::string Root::Describe(const Trouble& trouble) const {
  return InputError(attached_.NameOfInput(trouble.input), trouble.offset, trouble.cause).what();
}

void Root::ReportRun() {
  constexpr size_t kNamesShown = 20;
  for (const Trouble& trouble : since_start_.troubles) {
    Warn(fmt::format("{} {} {}; the first is at {}", trouble.name,
                     trouble.kind == Trouble::Kind::kPseudo ? "failed on" : "could not read, and so rejected,",
                     FormatCountOf(trouble.events, "event"), Describe(trouble)));
  }
  const std::vector<std::string> names = exhausted_ && !failure_ ? NeverSet() : std::vector<std::string>();
  if (names.empty()) return;
  Warn(fmt::format("{} never set: {}{}", FormatCountOf(names.size(), "parameter"),
                   fmt::join(std::span(names).first(std::min(names.size(), kNamesShown)), ", "),
                   names.size() > kNamesShown ? ", ...; parameter -neverset lists them all" : ""));
}

std::vector<std::string> Root::NeverSet() const {
  std::set<Slot> used;
  for (const Gate& gate : catalog_.gates.all()) used.insert(gate.parameters.begin(), gate.parameters.end());
  for (const Pseudo& pseudo : catalog_.pseudos()) used.insert(pseudo.inputs.begin(), pseudo.inputs.end());
  for (const auto& [name, spectrum] : catalog_.spectra.all()) {
    for (const std::vector<Slot>& slots : spectrum.parameters)
      used.insert(slots.begin(), spectrum.snapshot ? slots.begin() : slots.end());
  }
  std::vector<std::string> names;
  for (const auto& [name, parameter] : catalog_.parameters.all()) {
    const bool wanted = parameter.origin != Parameter::Origin::kProcessor || used.contains(parameter.slot);
    if (wanted && !ever_set_.contains(parameter.slot)) names.push_back(name);
  }
  return names;
}

void Root::End() {
  if (status_.analysing) Stop();
  source_.reset();
  dispatcher_.SendToAll(Order::Kind::kEnd);
}

}  // namespace muster::spectra
