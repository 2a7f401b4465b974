#include "spectra/analysis/decoders/xdr_filter.h"

#include <fmt/core.h>

#include "base/error.h"
#include "spectra/analysis/decoders/parameter_file.h"

namespace muster::spectra {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kHeaderMark = "\0\0\0\6header\0\0"sv;
constexpr std::string_view kEventMark = "\0\0\0\5event\0\0\0"sv;
constexpr size_t kRoomForRecords = kXdrBlockBytes - sizeof(uint32_t);
constexpr size_t kMostBytesOfNames = 4000;  // In one record, about as SpecTcl has it.

size_t MaskWords(size_t parameters) { return (parameters + 31) / 32; }
size_t PaddedToWords(size_t bytes) { return (bytes + 3) / 4 * 4; }

// The bytes of the event record at the start of `rest`, if each value has `value_bytes`.
size_t EventBytes(RingFields rest, size_t parameters, size_t value_bytes) {
  size_t bytes = kEventMark.size() + 4 * MaskWords(parameters);
  for (size_t word = 0; word < MaskWords(parameters); ++word)
    bytes += value_bytes * std::popcount(rest.u32(kEventMark.size() + 4 * word));
  return bytes;
}

// Old files have floats, and nothing marks them. With the right size, records follow each other to the block's end.
size_t ValueBytesIn(RingFields records, size_t parameters) {
  for (const size_t value_bytes : {sizeof(double), sizeof(float)}) {
    size_t at = 0;
    while (at + kEventMark.size() + 4 * MaskWords(parameters) <= records.size() &&
           records.bytes().substr(at).starts_with(kEventMark))
      at += EventBytes(records.from(at), parameters, value_bytes);
    if (at == records.size()) return value_bytes;
  }
  throw Unreadable("the events in this block of a filter file do not fit the names in its header");
}

}  // namespace

bool BeginsXdrFilter(std::string_view head) {
  return head.size() >= kXdrMarkBytes && head.substr(4).starts_with(kHeaderMark);
}

void XdrFilterReader::Translate(std::string_view block, Buffer& items) {
  const uint32_t used = RingFields(block, true).u32(0);
  if (used < 4 || used > block.size()) throw Unreadable("this block of a filter file has an impossible size");
  RingFields rest(block.substr(4, used - 4), true);
  while (rest.bytes().starts_with(kHeaderMark)) {
    if (std::exchange(is_defined_, false)) names_.clear();  // Files that were joined.
    size_t at = kHeaderMark.size() + 4;
    for (uint32_t left = rest.u32(kHeaderMark.size()); left > 0; --left) {
      names_.emplace_back(rest.part(at + 4, rest.u32(at)).bytes());
      if (names_.back().empty() || names_.back().find('\0') != std::string::npos || names_.size() > kRoomForRecords * 8)
        throw Unreadable("the header of a filter file has an impossible name, or too many");
      at += 4 + PaddedToWords(names_.back().size());
    }
    rest = rest.from(at);
  }
  if (rest.size() == 0) return;
  if (!std::exchange(is_defined_, true)) items.Append(ParameterFileHead(names_, {}).view());
  const size_t value_bytes = ValueBytesIn(rest, names_.size());
  for (std::vector<ParameterValue> values; rest.size() > 0; values.clear()) {
    size_t at = kEventMark.size() + 4 * MaskWords(names_.size());
    for (uint32_t word = 0; word < MaskWords(names_.size()); ++word) {
      ForEachRow(rest.u32(kEventMark.size() + 4 * word), [&](int bit) {
        values.push_back({32 * word + bit, value_bytes == 4 ? std::bit_cast<float>(rest.u32(at)) : rest.f64(at)});
        at += value_bytes;
      });
    }
    AppendParameterItem(events_++, values, items);
    rest = rest.from(at);
  }
}

void XdrFilterWriter::AddHeaders(const std::vector<std::string>& names, Buffer& blocks) {
  parameters_ = names.size();
  for (auto name = names.begin(); name != names.end(); Flush(blocks)) {
    record_.Clear();
    uint32_t count = 0;
    for (; name != names.end() && record_.size() + name->size() <= kMostBytesOfNames; ++name, ++count) {
      record_.Put(BigEndian(static_cast<uint32_t>(name->size())));
      record_.Append(*name + std::string(PaddedToWords(name->size()) - name->size(), '\0'));
    }
    if (count == 0) throw Error(fmt::format("the name {} is too long for an XDR filter", Excerpt(*name)));
    records_.Append(kHeaderMark);
    records_.Put(BigEndian(count));
    records_.Append(record_.view());
  }
}

void XdrFilterWriter::Translate(std::string_view items, Buffer& blocks) {
  for (; !items.empty(); items.remove_prefix(RingHeader(items.data()).size)) {
    const RingItem item(items.substr(0, RingHeader(items.data()).size), kFormatOfParameterItems);
    if (item.type() == RingType::kParameterDefinitions) {
      std::vector<std::string> names;
      for (auto& [id, name] : ParseParameterDefinitions(item.body())) names.push_back(std::move(name));
      AddHeaders(names, blocks);
    }
    if (item.type() != RingType::kParameterData) continue;
    std::vector<uint32_t> masks(MaskWords(parameters_));
    record_.Clear();
    ForEachParameterValue(item.body(), [&](ParameterValue set) {
      masks[set.id / 32] |= BigEndian(uint32_t{1} << set.id % 32);
      record_.Put(BigEndian(std::bit_cast<uint64_t>(set.value)));
    });
    if (record_.empty()) continue;
    const size_t bytes = kEventMark.size() + 4 * masks.size() + record_.size();
    if (bytes > kRoomForRecords) {
      throw Error(
          fmt::format("an event with {} parameters set does not fit a block of an XDR filter; use the format FRIBPipe",
                      record_.size() / sizeof(double)));
    }
    if (records_.size() + bytes > kRoomForRecords) Flush(blocks);
    records_.Append(kEventMark);
    for (const uint32_t mask : masks) records_.Put(mask);
    records_.Append(record_.view());
  }
}

void XdrFilterWriter::Flush(Buffer& blocks) {
  if (records_.empty()) return;
  blocks.Put(BigEndian(static_cast<uint32_t>(4 + records_.size())));
  blocks.Append(records_.view());
  blocks.Append(std::string(kRoomForRecords - records_.size(), '\0'));
  records_.Clear();
}

}  // namespace muster::spectra
