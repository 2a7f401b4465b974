#include "spectra/table/event_source.h"

#include <mutex>
#include <set>

#include <fmt/core.h>

#include "cluster/collectives.h"
#include "columns/number_text.h"
#include "exec/graph.h"
#include "exec/scan.h"
#include "formats/table/table_source.h"
#include "spectra/analysis/add_processors.h"
#include "spectra/analysis/decoders/decoders.h"
#include "spectra/analysis/decoders/xdr_filter.h"
#include "spectra/table/event_reader.h"

namespace muster::spectra {
namespace {

class NameCollector final : public BatchSink {
 public:
  void Consume(Worker& /*worker*/, const Batch& batch) override {
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, offset] : batch.unknown_keys) names_.insert(name);
  }
  void Finish(Worker& /*worker*/) override {}

  // Collective. Those of all ranks.
  std::set<std::string> Gather(Cluster& cluster) {
    Buffer mine;
    for (const std::string& name : names_) mine.PutText(name);
    for (const std::string& theirs : AllGather(cluster.network(), cluster.worker(0), mine.view())) {
      for (ByteReader in(theirs); !in.done();) names_.emplace(in.GetText());
    }
    return names_;
  }

 private:
  std::mutex mutex_;
  std::set<std::string> names_;
};

class EventSource final : public TextSource {
 public:
  Traits traits() const override { return {Typing::kCells}; }

  bool SetOption(const TableOption& option) override {
    if (option.name == "variables") {
      if (option.kind != TableOption::Kind::kStruct) option.Require("like {'gain': 1.5}");
      variables_ = option.items;
    }
    if (option.name == "decoder") decoders_ = option.texts();
    if (option.name == "plugin") plugins_ = option.texts();
    if (option.name == "source") source_ = option.count();
    return option.name == "decoder" || option.name == "plugin" || option.name == "source" || option.name == "variables";
  }

  bool Describe(Shapes& shapes) override {
    bool has_parameter_items = false;
    SampleInputs([&](Window& window, bool /*whole*/) {
      const std::string_view head = window.From(0);
      if (BeginsXdrFilter(head))
        throw Error(window.name() +
                    " is an XDR filter file; have a filter of muster spectra write it as a parameter file");
      has_parameter_items = head.size() >= RingHeader::kBytes &&
                            RingType{RingHeader(head.data()).type} == RingType::kParameterDefinitions;
      return true;
    });
    if (decoders_.empty() && (plugins_.empty() || has_parameter_items))
      decoders_ = {std::string(has_parameter_items ? kParameterDecoder : kDefaultDecoder)};
    AddProcessors();
    if (std::ranges::any_of(decoders_, [](const std::string& name) { return name != kDefaultDecoder; }))
      DeclareWhatTheDataHas();
    definitions_ = std::make_shared<Definitions>(catalog_.Snapshot());
    if (definitions_->slot_names.size() == 1) throw Error("the events have no parameters; is another decoder needed?");
    for (const std::string& name : std::span(definitions_->slot_names).subspan(1)) {
      shapes.Declare(shapes.root(), name, Type::kDouble);
      if (!slots_.emplace(shapes.root().members.back(), slots_.size() + 1).second)
        throw Error(fmt::format("the parameter {} differs from another only in its letter case", Excerpt(name)));
    }
    return true;
  }

 private:
  void AddProcessors() {
    for (const std::string& decoder : decoders_) AddDecoder(catalog_, decoder, source_);
    for (const std::string& plugin : plugins_) AddPlugin(catalog_, plugin);
    for (const Step& step : catalog_.processing.steps) {
      if (!step.keeps_state) continue;
      throw Error(fmt::format(
          "the processor {} keeps state between events, which a table cannot; have a filter of muster spectra "
          "write a parameter file, and read that",
          step.name));
    }
    for (const TableOption& variable : variables_) {
      const std::optional<double> value = ParseDouble(variable.text);
      if (!value) variable.Require("a number");
      catalog_.variables.Get(variable.name).value = *value;
    }
  }

  // Collective. Channels have no parameter until the data shows them.
  void DeclareWhatTheDataHas() {
    Cluster& cluster = context().cluster;
    const Format format = DecodedEventFormat(std::make_shared<Definitions>(catalog_.Snapshot()), {}, OnError::kSkip);
    if (std::ranges::count(inputs(), kEndOfInput, &Input::size) > 0)
      throw Error("with this decoder the events are read twice, first to find the columns; so save the pipe to a file");
    const std::unique_ptr<SpillStore> spill = OpenSpillStore("");
    std::vector<Counters> before(cluster.threads());
    for (int thread = 0; thread < cluster.threads(); ++thread) before[thread] = cluster.worker(thread).counters();
    Graph graph({cluster, *spill});
    auto& collector = graph.Add<NameCollector>();
    graph.Add<Scan>(cluster, inputs(), format, 0, std::vector<BatchSink*>{&collector});
    graph.Run();
    for (int thread = 0; thread < cluster.threads(); ++thread) {
      cluster.worker(thread).counters().records = before[thread].records;
      cluster.worker(thread).counters().skipped = before[thread].skipped;
    }
    for (const std::string& name : collector.Gather(cluster)) catalog_.parameters.Declare(name, {});
  }

  Format FormatFor(const ScanRequest& request) override {
    if (request.shapes == nullptr) throw Error("event files can be read as a table only by muster sql and muster plan");
    std::vector<Slot> slots;
    slots.reserve(request.fields.size());
    for (const ScanRequest::Field& field : request.fields) slots.push_back(slots_.at(field.shape));
    return DecodedEventFormat(definitions_, std::move(slots), on_error());
  }

  std::vector<std::string> decoders_;
  std::vector<std::string> plugins_;
  std::optional<uint32_t> source_;
  TableOptions variables_;
  Catalog catalog_{0};
  std::shared_ptr<const Definitions> definitions_;
  std::map<const muster::Shape*, Slot> slots_;
};

}  // namespace

TableFormat EventTableFormat() {
  return {.name = "events",
          .title = "events",
          .extensions = {".evt", ".par"},
          .make_source = []() -> std::unique_ptr<TableSource> { return std::make_unique<EventSource>(); },
          .source_options = "decoder, source, plugin, variables"};
}

}  // namespace muster::spectra
