#include "spectra/roles/source.h"

#include <filesystem>

#include <fmt/core.h>

#include "spectra/analysis/decoders/parameter_file.h"
#include "spectra/analysis/decoders/xdr_filter.h"
#include "spectra/events/generate.h"
#include "storage/child_process.h"
#include "storage/file_identity.h"
#include "storage/input/decompress.h"

namespace muster::spectra {
namespace {

constexpr size_t kBlocksAhead = 3;
constexpr size_t kSmallestBlock = 4 * kKiB;
constexpr size_t kRoomForLabels = 128;

// The fast path of CutItems: passes over plainly good physics events that end by `end`, and counts them.
size_t SkipPlainEvents(const char* bytes, size_t at, size_t end, int format, uint64_t& events) {
  uint64_t skipped = 0;
  for (; at + 12 <= end && Load<RingType>(bytes + at + 4) == RingType::kPhysicsEvent; ++skipped) {
    const auto size = Load<uint32_t>(bytes + at);
    const uint32_t body_header = format == 10 ? 0 : Load<uint32_t>(bytes + at + 8);
    const bool fits =
        body_header == BodyHeader::kBytes ? size >= 8 + BodyHeader::kBytes : (body_header & ~4U) == 0 && size >= 12;
    if (!fits || size > end - at) break;
    at += size;
  }
  events += skipped;
  return at;
}

}  // namespace

std::string SourceSpec::NameOfInput(uint32_t input) const {
  return kind == Kind::kFiles  ? DisplayName(inputs[input].path)
         : kind == Kind::kPipe ? "the pipe from " + Excerpt(text)
                               : "the test source";
}

Source::Source(Links& links, SourceSpec spec, RingOptions options, size_t block_bytes, Position start)
    : links_(links),
      spec_(std::move(spec)),
      options_(options),
      adapts_(block_bytes == 0),
      block_bytes_(adapts_ ? kSmallestBlock : std::min(block_bytes, links.largest_block)),
      next_(start.from),
      thread_(links.cluster, [this, start](Worker& worker) {
        if (start.first_format != 0) options_.format_of_first = start.first_format;
        Block last{.last = true};
        try {
          ReadAll(worker);
        } catch (const Error& error) {
          last.fault = error.what();
        }
        Queue(worker, std::move(last));
      }) {}

void Source::ReadAll(Worker& worker) {
  if (spec_.kind == SourceSpec::Kind::kPipe) return ReadPipe(worker);
  if (spec_.kind == SourceSpec::Kind::kTest) {
    std::string run;
    Generate({.size = 4 * kMiB}, [&](std::string_view bytes) { run += bytes; });
    size_t at = next_.offset;
    return ReadItems(worker, [&](char* out, size_t size) {
      const size_t got = run.copy(out, size, at);
      at += got;
      return got > 0 ? std::optional(got) : std::nullopt;
    });
  }
  for (uint32_t input = 0; input < next_.input; ++input) links_.cluster.progress()->done += spec_.inputs[input].size;
  for (; next_.input < spec_.inputs.size(); next_ = {.input = next_.input + 1, .events_before = next_.events_before}) {
    ReadInput(worker, FindInput(spec_.inputs[next_.input].path),
              spec_.follow && next_.input + 1 == spec_.inputs.size());
  }
}

void Source::ReadPipe(Worker& worker) {
  ChildProcess child({"sh", "-c", spec_.text}, {.own_group = true});
  const auto pipe = std::make_shared<PeekedPipe>(std::move(child.output()));
  ReadInput(worker, {spec_.NameOfInput(0), kEndOfInput, {}, pipe}, false);
  if (const int code = child.Wait(); code != 0)
    throw Error(fmt::format("{} exited with code {}", Excerpt(spec_.text), code));
}

void Source::ReadInput(Worker& worker, const Input& input, bool follow) {
  Progress& progress = *links_.cluster.progress();
  InputFile file(worker, input.path, follow ? kEndOfInput : input.size, input.peeked.get());
  const std::unique_ptr<ByteStream> decompressed = Decompress(file, worker.recorder(), links_.cluster.budget());
  const std::optional<FileIdentity> opened = IdentityOf(input.path);
  if (next_.offset > 0) decompressed ? decompressed->Pass(worker, next_.offset) : file.Seek(next_.offset);
  uint64_t counted = 0;
  ReadItems(worker, [&](char* out, size_t size) -> std::optional<size_t> {
    const size_t got = decompressed ? decompressed->Read(out, size) : file.ReadSome(out, size);
    progress.done += file.position() - std::exchange(counted, file.position());
    if (got > 0 || (!decompressed && !file.ended())) return got;
    if (!follow || !opened || decompressed || sources_.run_ended()) return std::nullopt;
    std::error_code gone;
    if (const std::optional<FileIdentity> now = IdentityOf(input.path);
        now && (now != opened || std::filesystem::file_size(input.path, gone) < counted)) {
      throw InputError(file.name(), counted, "the file was replaced or cut short while it was being followed");
    }
    worker.Doze([] { return false; });
    return 0;
  });
}

void Source::ReadItems(Worker& worker, ReadSome read) {
  name_ = spec_.NameOfInput(next_.input);
  translating_ = false;
  const uint64_t largest_item = std::max(links_.cluster.sizing().worker_bytes / 16, kMiB);
  Buffer bytes = SpareBuffer();
  for (bool ended = false; !ended;) {
    const size_t held = bytes.size();
    const size_t needed = held < RingHeader::kBytes ? 0 : RingHeader(bytes.data()).size;
    if (needed > largest_item && next_.format != 0) {
      throw InputError(
          name_, next_.offset,
          fmt::format("the item here claims {}; either that is corrupt, or it needs --memory {}", FormatSize(needed),
                      FormatSizeOption(uint64_t{needed} * 16 * links_.cluster.threads())));
    }
    const size_t wanted =
        std::max({block_bytes_, kRingJudgedBytes, held + RingHeader::kBytes, next_.format == 0 ? 0 : needed});
    bytes.Reserve(wanted + kRoomForLabels);
    const std::optional<size_t> got = read(bytes.Extend(wanted - held), wanted - held);
    ended = !got;
    bytes.Resize(held + got.value_or(0));
    if (next_.format == 0) {
      if (BeginsXdrFilter(bytes.view())) return ReadXdrFilter(worker, read, std::move(bytes));
      // A live source is judged by what has come, once that is an item.
      const bool whole = bytes.size() >= RingHeader::kBytes && RingHeader(bytes.data()).size <= bytes.size();
      if (bytes.empty() || (!whole && !ended && bytes.size() < kRingJudgedBytes)) continue;
      next_.format = JudgeRingFormat(bytes.view(), options_);
      if (next_.input == 0) options_.format_of_first = next_.format;
    }
    CutItems(worker, bytes);
  }
  if (bytes.empty()) return;
  RefuseUnlessCutShort(bytes.view(), next_.format, name_, next_.offset);
  Queue(worker, {.warning = CutShortWarning(name_, next_.offset)});
}

void Source::ReadXdrFilter(Worker& worker, ReadSome read, Buffer bytes) {
  next_.format = kFormatOfParameterItems;
  translating_ = true;
  XdrFilterReader reader;
  uint64_t offset = 0;
  for (std::optional<size_t> got = 0; got;) {
    const size_t held = bytes.size();
    got = read(bytes.Extend(kRingJudgedBytes), kRingJudgedBytes);
    bytes.Resize(held + got.value_or(0));
    std::string_view rest = bytes.view();
    for (; rest.size() >= kXdrBlockBytes; rest.remove_prefix(kXdrBlockBytes), offset += kXdrBlockBytes) {
      Buffer items = SpareBuffer();
      try {
        reader.Translate(rest.substr(0, kXdrBlockBytes), items);
      } catch (const Unreadable& fault) {
        throw InputError(name_, offset, fault.what());
      }
      next_.offset = offset;
      CutItems(worker, items);
    }
    bytes = Buffer(rest);
  }
  if (!bytes.empty()) Queue(worker, {.warning = CutShortWarning(name_, offset)});
}

void Source::CutItems(Worker& worker, Buffer& bytes) {
  const PhaseScope phase(worker.recorder(), Phase::kScan);
  const std::string_view all = bytes.view();
  size_t start = 0;
  size_t at = 0;
  uint64_t events = 0;
  std::vector<uint32_t> others;
  const auto emit_copy = [&] {
    if (start == at) return;
    Buffer copy = SpareBuffer();
    copy.Append(all.substr(start, at - start));
    start = at;
    Emit(worker, {std::move(copy), std::exchange(others, {})}, std::exchange(events, 0));
  };
  try {
    for (int format = next_.format;;) {
      at = SkipPlainEvents(all.data(), at, std::min(all.size(), start + block_bytes_), format, events);
      if (all.size() - at < RingHeader::kBytes) break;
      const RingHeader header(all.data() + at);
      if (!IsPossibleItem(header, format)) [[unlikely]] {
        emit_copy();
        RefuseImpossibleItem(header, name_, next_.offset);
      }
      if (header.size > all.size() - at) break;
      if (at + header.size - start > block_bytes_) emit_copy();
      const RingItem item({all.data() + at, header.size}, format);
      if (IsEvent(RingType{header.type})) {
        if (RingType{header.type} == RingType::kPhysicsEvent) item.body();
        ++events;
        at += header.size;
        continue;
      }
      if (item.type() == RingType::kBeginRun) emit_copy();
      const bool ends_block = CheckOther(item, format);
      others.push_back(std::exchange(at, at + header.size) - start);
      if (ends_block) emit_copy();
      next_.format = format;
    }
  } catch (const Unreadable& fault) {
    emit_copy();
    throw InputError(name_, next_.offset, fault.what());
  }
  if (at == 0) return;
  if (start > 0) emit_copy();
  Buffer rest = SpareBuffer();
  rest.Append(all.substr(at));
  std::swap(bytes, rest);
  rest.Resize(at);
  if (start == 0) return Emit(worker, {std::move(rest), std::move(others)}, events);
  links_.spare_blocks.Push(std::move(rest));
}

bool Source::CheckOther(const RingItem& item, int& next_format) {
  using enum RingType;
  const RingType type = item.type();
  if (HasBodyHeaderField(type)) item.body();
  if (type <= kResumeRun) item.AsStateChange();
  if (type == kScalers || type == kTimestampedScalers) item.AsScalers();
  if (type == kEventCount) item.AsEventCount();
  if (type == kPacketTypes || type == kMonitoredVariables) item.AsStrings();
  if (type == kRingFormat && item.AsRingFormat() != next_format && options_.format == 0)
    next_format = item.AsRingFormat();
  sources_.Follow(item);
  return IsMilestone(type) || next_format != item.format();
}

void Source::Emit(Worker& worker, Block block, uint64_t events) {
  using std::chrono::milliseconds;
  block.from = next_;
  block.is_in_place = !translating_;
  next_.offset += block.items.size();
  next_.events_before += events;
  paced_bytes_ += block.items.size();
  Queue(worker, std::move(block));

  // The queue holds this thread to the workers' pace, so the time that eight blocks each take shows what one costs.
  const auto passed = Recorder::Clock::now() - paced_since_;
  if (!adapts_ || paced_bytes_ < uint64_t{8} * links_.cluster.workers() * block_bytes_) return;
  if (passed < milliseconds(80)) block_bytes_ = std::min(block_bytes_ * 2, links_.largest_block);
  if (passed > milliseconds(320)) block_bytes_ = std::max(block_bytes_ / 2, kSmallestBlock);
  paced_bytes_ = 0;
  paced_since_ += passed;
}

void Source::Queue(Worker& worker, Block block) {
  const auto has_room = [&] { return blocks_.size() < kBlocksAhead; };
  while (!has_room()) worker.Doze(has_room);
  block.usual_bytes = block_bytes_;
  blocks_.Push(std::move(block));
  links_.cluster.network().Notify();
  worker.Poll();
}

Buffer Source::SpareBuffer() {
  Buffer buffer = links_.spare_blocks.Take().value_or(Buffer());
  buffer.Clear();
  return buffer;
}

}  // namespace muster::spectra
