#include "spectra/table/event_reader.h"

#include <fmt/core.h>

#include "formats/forwarding_reader.h"
#include "formats/ring/ring_reader.h"
#include "spectra/analysis/processor_chain.h"

namespace muster::spectra {
namespace {

// Any worker may begin anywhere, so processors hear only the items that come before a file's first event. Those are in
// the layout, after the ring reader's own byte.
class DecodedEventReader final : public ForwardingReader {
 public:
  DecodedEventReader(std::shared_ptr<const Definitions> definitions, std::vector<Slot> slots, OnError on_error)
      : ForwardingReader(RingFormat({})()),
        definitions_(std::move(definitions)),
        slots_(std::move(slots)),
        on_error_(on_error) {
    table_.Define(definitions_->slot_names);
    for (size_t i = 0; i < slots_.size(); ++i) batch_.columns.emplace_back(Type::kDouble);
  }

  uint64_t expansion() const override { return 2 + slots_.size() / 4; }
  OnError on_error() const override { return on_error_; }

  Preamble ReadPreamble(Window& window) override {
    Preamble preamble = reader_->ReadPreamble(window);
    if (preamble.first_record == kEndOfInput) return preamble;
    const auto reach = [&](uint64_t end) {
      while (window.end() < end && window.Slide(0) == Window::Slid::kMore) continue;
      return window.end() >= end;
    };
    for (uint64_t at = 0; reach(at + RingHeader::kBytes);) {
      const RingHeader header(window.At(at));
      const auto type = RingType{header.type};
      if (IsEvent(type) || !IsPossibleItem(header, preamble.layout[0]) || !reach(at + header.size)) break;
      if (type == RingType::kBeginRun || type == RingType::kParameterDefinitions)
        preamble.layout.append(window.At(at), header.size);
      at += header.size;
    }
    return preamble;
  }

  uint64_t Read(Window& window, const Range& range, Emit emit) override {
    Begin(range.layout, window);
    return reader_->Read(window, range, [&](Batch& items) { Decode(items, window, emit); });
  }
  void ReadBlock(Window& window, std::string_view layout, Emit emit) override {
    Begin(layout, window);
    reader_->ReadBlock(window, layout, [&](Batch& items) { Decode(items, window, emit); });
  }

 private:
  void Begin(std::string_view layout, const Window& window) {
    if (chain_ && layout == layout_) return;
    layout_ = layout;
    chain_.emplace(events::Role::kWorker).Define(*definitions_);
    for (std::string_view rest = layout.substr(1); !rest.empty(); rest.remove_prefix(RingHeader(rest.data()).size)) {
      const RingItem item(rest.substr(0, RingHeader(rest.data()).size), layout[0]);
      try {
        if (item.type() == RingType::kParameterDefinitions) {
          for (auto& [id, name] : ParseParameterDefinitions(item.any_body())) {
            if (std::ranges::count(definitions_->slot_names, name) == 0) unknown_.push_back(std::move(name));
          }
        }
      } catch (const Unreadable& fault) {
        window.Fail(0, fault.what());
      }
      chain_->Tell(item, 0);
    }
  }

  void Decode(const Batch& items, const Window& window, Emit emit) {
    batch_.Clear();
    std::array<const char*, EventTable::kRows> events{};
    size_t count = 0;
    const char* const block = items.columns[kItemColumn].GetText(0).data();
    const auto flush = [&] {
      AddRows({block, {layout_[0], 0, items.offsets[0]}, std::span(events).first(std::exchange(count, 0))}, window);
      if (batch_.full()) emit(batch_), batch_.Clear();
    };
    for (size_t row = 0; row < items.rows(); ++row) {
      const std::string_view item = items.columns[kItemColumn].GetText(row);
      if (item.empty()) {
        batch_.remarks.push_back(
            {.what = "it ends inside an item", .advice = "all before that is read", .offset = items.offsets[row]});
      } else if (const auto type = RingType{RingHeader(item.data()).type}; IsEvent(type)) {
        events[count++] = item.data();
      } else if (type == RingType::kParameterDefinitions && layout_.find(item) == std::string::npos) {
        window.Fail(items.offsets[row],
                    "other parameters are defined from here on; read the files that were joined one by one");
      }
      if (count == events.size()) flush();
    }
    if (count > 0) flush();
    std::ranges::move(chain_->TakeDiscovered(), std::back_inserter(unknown_));
    for (std::string& name : std::exchange(unknown_, {})) batch_.unknown_keys.emplace_back(std::move(name), 0);
    if (!batch_.empty() || !batch_.unknown_keys.empty()) emit(batch_);
  }

  void AddRows(const TableEvents& events, const Window& window) {
    Outcome outcome;
    const RowSet accepted =
        chain_->Process(events, ~RowSet{0} >> (EventTable::kRows - events.items.size()), table_, outcome);
    const size_t first = batch_.rows();
    ForEachRow(accepted, [&](int row) { batch_.offsets.Push(events.OffsetOf(row)); });
    for (size_t i = 0; i < slots_.size(); ++i) {
      Column& column = batch_.columns[i];
      column.Resize(batch_.rows());
      double* cell = column.cells<double>() + first;
      uint8_t* present = column.present() + first;
      ForEachRowFast(accepted, [&, values = table_.column(slots_[i]), set = table_.rows(slots_[i])](int row) {
        *cell++ = values[row];
        *present++ = set >> row & 1;
      });
    }
    table_.Clear();
    for (const Trouble& trouble : outcome.troubles) batch_.skipped += trouble.events;
    if (outcome.troubles.empty() || on_error_ == OnError::kSkip) return;
    const Trouble& trouble = outcome.troubles.front();
    window.Fail(trouble.offset, fmt::format("{} cannot read the event: {}", trouble.name, trouble.cause));
  }

  const std::shared_ptr<const Definitions> definitions_;
  const std::vector<Slot> slots_;
  const OnError on_error_;
  std::string layout_;
  std::optional<ProcessorChain> chain_;
  EventTable table_;
  std::vector<std::string> unknown_;
  Batch batch_;
};

}  // namespace

Format DecodedEventFormat(std::shared_ptr<const Definitions> definitions, std::vector<Slot> slots, OnError on_error) {
  return [definitions = std::move(definitions), slots = std::move(slots), on_error] {
    return std::make_unique<DecodedEventReader>(definitions, slots, on_error);
  };
}

}  // namespace muster::spectra
