// What the fuzzers of the readers share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>

#include "cluster/transport/transport.h"
#include "formats/record_reader.h"

namespace muster::testing {

inline Cluster& FuzzCluster() {
  static const std::unique_ptr<Transport> transport = std::move(MakeInProcessTransports(1).front());
  static Network network(*transport);
  static Cluster cluster(network, {.threads = 1, .memory = 64 << 20});
  return cluster;
}

inline Window FuzzWindow(size_t chunk_bytes = Window::kDefaultChunkBytes) {
  return {FuzzCluster(), FuzzCluster().worker(0), chunk_bytes};
}

// Reads any bytes in the three ways that a job may: whole, in splits, and as the blocks of a stream. They may be
// refused, but then in every way; otherwise every way gives the same rows.
class ThreeReadings {
 public:
  // `step` is the size of splits, blocks and reads.
  ThreeReadings(std::string_view bytes, Format format, size_t step)
      : bytes_(bytes), format_(std::move(format)), step_(step) {}

  void RequireAgreement() {
    const std::string whole = RowsOf(Way::kWhole);
    for (const Way way : {Way::kSplits, Way::kBlocks}) {
      const std::string rows = RowsOf(way);
      if (rows == whole) continue;
      std::fprintf(stderr, "whole:\n%s\nin %s of %zu:\n%s\n", whole.c_str(), way == Way::kSplits ? "splits" : "blocks",
                   step_, rows.c_str());
      std::abort();
    }
  }

 private:
  enum class Way : uint8_t { kWhole, kSplits, kBlocks };

  struct Rest final : ByteStream {
    size_t Read(char* out, size_t size) override {
      const size_t got = bytes.copy(out, size);
      bytes.remove_prefix(got);
      return got;
    }
    std::string_view bytes;
  };

  std::string RowsOf(Way way) {
    std::map<uint64_t, std::string> rows;  // Batches need not come in order.
    try {
      Read(way, [&](Batch& batch) { Append(batch, rows); });
    } catch (const InputError&) {
      return "refused";
    }
    std::string all;
    for (const auto& [offset, row] : rows) all += std::to_string(offset) + row;
    return all;
  }

  void Read(Way way, RecordReader::Emit emit) {
    const std::unique_ptr<RecordReader> reader = format_();
    Window window = FuzzWindow(way == Way::kWhole ? Window::kDefaultChunkBytes : 64 + step_);
    Rest rest;
    const auto attach_at = [&](uint64_t offset) {
      rest.bytes = bytes_.substr(offset);
      window.Attach(rest, "fuzz", offset);
      window.Slide(offset);
    };
    attach_at(0);
    const auto [first, layout, remarks] = reader->ReadPreamble(window);
    for (uint64_t next = first; next != kEndOfInput;) {
      const RecordReader::Range range{layout, next, way == Way::kWhole ? kEndOfInput : next + step_};
      if (way == Way::kBlocks) {
        Buffer block;
        next = reader->Cut(window, range, block);
        Window of_block = FuzzWindow();
        of_block.Adopt(std::move(block), "fuzz", range.start);
        format_()->ReadBlock(of_block, layout, emit);
        continue;
      }
      if (way == Way::kSplits && range.end < bytes_.size()) {
        attach_at(range.end);
        GuessAndIgnore(*reader, window, layout);
      }
      attach_at(next);
      next = reader->Read(window, range, emit);
    }
  }

  // Under a wrong guess a reader meets bytes that no input could begin with.
  void GuessAndIgnore(RecordReader& reader, Window& window, std::string_view layout) const {
    const uint64_t end = std::min<uint64_t>(window.begin() + step_, bytes_.size());
    try {
      const uint64_t guess = reader.GuessRecordStart(window, layout);
      if (guess < end) reader.Read(window, {layout, guess, end}, [](Batch&) {});
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
    }
  }

  void Append(const Batch& batch, std::map<uint64_t, std::string>& by_offset) const {
    for (size_t row = 0; row < batch.rows(); ++row) {
      std::string& rows = by_offset[batch.offsets[row]];
      for (size_t index = 0; index < batch.columns.size(); ++index) {
        const Column& column = batch.columns[index];
        rows += column.IsNull(row) ? "~" : "|";
        if (column.IsNull(row)) continue;
        rows += WithCell(column.type(), [&]<class T>(T /*cell*/) {
          const T value = column.Get<T>(row);
          if constexpr (std::is_same_v<T, Text>) return std::string(value);
          return std::string(reinterpret_cast<const char*>(&value), sizeof value);
        });
      }
      rows += '\n';
    }
  }

  std::string_view bytes_;
  Format format_;
  size_t step_;
};

// So that the fuzzer varies the settings along with the text, which stays a plain sample file.
inline size_t StepFor(size_t size) { return 1 + size * 7 % 97; }
inline OnError OnErrorFor(size_t size) { return size % 3 == 0 ? OnError::kFail : OnError::kSkip; }

}  // namespace muster::testing
