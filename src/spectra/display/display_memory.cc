#include "spectra/display/display_memory.h"

#include <sys/shm.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include <fmt/core.h>

#include "base/bytes.h"

namespace muster::spectra {
namespace {

// The header is one array after another, each with an element for every slot.
struct HeaderArray {
  uint64_t At(uint32_t slot) const { return offset + uint64_t{slot} * stride; }

  uint32_t offset;
  uint32_t stride;
};
constexpr HeaderArray kSizes{0, 8};
constexpr HeaderArray kTitles{80'000, 128};
constexpr HeaderArray kInfos{1'360'000, 128};
constexpr HeaderArray kOffsets{2'640'000, 4};
constexpr HeaderArray kTypes{2'680'000, 4};
constexpr HeaderArray kMaps{2'720'000, 272};
constexpr HeaderArray kStatistics{5'440'000, 16};
constexpr size_t kTrailingBytes = 8192;

// A process has one, which an exit without destructors must remove too.
std::atomic<int> segment_id = -1;
void RemoveSegment() {
  if (const int id = segment_id.exchange(-1); id >= 0) shmctl(id, IPC_RMID, nullptr);
}

// A process that was killed outright leaves its segment, and there are only 256 keys.
void RemoveIfAbandoned(key_t key) {
  const int id = shmget(key, 0, 0);
  shmid_ds about{};
  if (id >= 0 && shmctl(id, IPC_STAT, &about) == 0 && about.shm_nattch == 0 && about.shm_perm.cuid == geteuid() &&
      about.shm_segsz > DisplayMemory::kHeaderBytes && kill(about.shm_cpid, 0) != 0 && errno == ESRCH) {
    shmctl(id, IPC_RMID, nullptr);
  }
}

template <class T, size_t kCount>
std::string Packed(const std::array<T, kCount>& values) {
  return {reinterpret_cast<const char*>(values.data()), sizeof values};
}

std::string Padded(const std::string& text) {
  std::string field = text.substr(0, 127);
  field.resize(128);
  return field;
}

// A strip chart's channel may be negative, which an unsigned cell would show as huge.
template <class Cell>
void CopyCells(const Histogram& histogram, char* out) {
  std::ranges::transform(histogram.cells, reinterpret_cast<Cell*>(out),
                         [](Count count) { return static_cast<Cell>(std::max(count, 0)); });
}

}  // namespace

DisplayMemory::DisplayMemory(uint64_t area_bytes) {
  static const bool kRegistered = std::at_quick_exit(RemoveSegment) == 0;
  MUSTER_CHECK(kRegistered);
  for (int tried = 0; segment_id < 0; ++tried) {
    key_ = fmt::format("XA{:02x}", (getpid() + tried) & 0xFF);
    RemoveIfAbandoned(Load<key_t>(key_.data()));
    segment_id =
        shmget(Load<key_t>(key_.data()), kHeaderBytes + area_bytes + kTrailingBytes, IPC_CREAT | IPC_EXCL | 0644);
    if (segment_id < 0 && (errno != EEXIST || tried == 0xFF)) throw SystemError("cannot make", "display memory");
  }
  segment_ = static_cast<char*>(shmat(segment_id, nullptr, 0));
  if (reinterpret_cast<intptr_t>(segment_) != -1) return;
  RemoveSegment();
  throw Error("cannot map display memory; lower DisplayMegabytes");
}

DisplayMemory::~DisplayMemory() {
  shmdt(segment_);
  RemoveSegment();
}

void DisplayMemory::WriteHeader(uint64_t offset, std::string_view bytes) {
  if (bytes == std::string_view(segment_ + offset, bytes.size())) return;
  bytes.copy(segment_ + offset, bytes.size());
  ++header_version_;
}

void DisplayMemory::Show(const BoundSpectrum& spectrum, const Histogram& histogram, bool with_statistics) {
  const auto [slot, offset, bytes] = spectrum.binding;
  const size_t cell_bytes = CellBytes(spectrum.cell_type);
  const bool two = histogram.is_2d();
  const Axis x = histogram.axes[0];
  const Axis y = two ? histogram.axes[1] : Axis();
  const auto limits = std::array{static_cast<float>(x.low), static_cast<float>(x.high), static_cast<float>(y.low),
                                 static_cast<float>(y.high)};
  const std::scoped_lock lock(mutex_);
  char* const cells = segment_ + kHeaderBytes + offset;
  if (histogram.cells.empty()) std::fill_n(cells, bytes, 0);
  (cell_bytes == 4   ? CopyCells<uint32_t>
   : cell_bytes == 2 ? CopyCells<uint16_t>
                     : CopyCells<uint8_t>)(histogram, cells);
  ends_.insert(offset + bytes);

  WriteHeader(kSizes.At(slot), Packed(std::array{x.cells(), two ? y.cells() : 0}));
  WriteHeader(kTitles.At(slot), Padded(spectrum.name));
  WriteHeader(kInfos.At(slot), Padded(spectrum.name));
  WriteHeader(kOffsets.At(slot), Packed(std::array{static_cast<uint32_t>(offset / cell_bytes)}));
  WriteHeader(kMaps.At(slot), Packed(limits) + Padded(spectrum.units[0]) + Padded(two ? spectrum.units[1] : ""));
  if (with_statistics) {
    const auto [under, over] = histogram.CountOutliers();
    const auto narrow = [](int64_t count) { return static_cast<uint32_t>(std::clamp<int64_t>(count, 0, UINT32_MAX)); };
    WriteHeader(kStatistics.At(slot),
                Packed(std::array{narrow(over[0]), narrow(over[1]), narrow(under[0]), narrow(under[1])}));
  }
  // Last, since this is what makes a reader look at the slot.
  WriteHeader(kTypes.At(slot),
              Packed(std::array{static_cast<uint32_t>(cell_bytes == 1 ? 1 : cell_bytes + (two ? 1 : 0))}));
}

void DisplayMemory::Hide(const Binding& binding) {
  const std::scoped_lock lock(mutex_);
  WriteHeader(kTypes.At(binding.slot), Packed(std::array{0U}));
  ends_.erase(binding.offset + binding.bytes);
}

DisplayMemory::Extent DisplayMemory::extent() const {
  const std::scoped_lock lock(mutex_);
  return {header_version_, ends_.empty() ? 1 : *ends_.rbegin()};
}

void DisplayMemory::CopyOut(uint64_t offset, size_t bytes, char* out) const {
  const std::scoped_lock lock(mutex_);
  std::memcpy(out, segment_ + offset, bytes);
}

}  // namespace muster::spectra
