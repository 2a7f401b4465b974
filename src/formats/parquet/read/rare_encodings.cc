#include "formats/parquet/read/rare_encodings.h"

#include <absl/numeric/int128.h>

#include "base/array.h"
#include "formats/parquet/fault.h"
#include "formats/parquet/rle.h"

namespace muster::parquet {
namespace {

using Claim = FunctionRef<void(uint64_t bytes)>;

uint64_t TakeZigZag(std::string_view& bytes) {
  const uint64_t number = TakeVarint(bytes);
  return number >> 1 ^ -(number & 1);
}

std::string_view TakeBytes(std::string_view& bytes, uint64_t count) {
  RequireSound(count <= bytes.size(), "a page is cut short");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

// The first number, then blocks of the differences to the next: the least of them, and each one's excess in a few bits.
Array<uint64_t> TakeDeltas(std::string_view& bytes, size_t most_values, Claim claim) {
  const uint64_t block_values = TakeVarint(bytes);
  const uint64_t parts = TakeVarint(bytes);
  const uint64_t count = TakeVarint(bytes);
  uint64_t last = TakeZigZag(bytes);
  RequireSound(parts > 0 && block_values <= INT32_MAX && block_values / parts > 0 && block_values / parts % 8 == 0 &&
                   count <= most_values,
               "a page has impossible blocks of differences");
  claim(count * sizeof last);
  Array<uint64_t> numbers;
  numbers.Reserve(count);
  if (count > 0) numbers.Push(last);
  while (numbers.size() < count) {
    const uint64_t least = TakeZigZag(bytes);
    for (const uint8_t bits : TakeBytes(bytes, parts)) {
      const uint64_t wanted = std::min(block_values / parts, count - numbers.size());
      if (wanted == 0) break;
      RequireSound(bits <= 64 && (wanted * bits + 7) / 8 <= bytes.size(), "a page is cut short");
      const uint64_t mask = bits == 0 ? 0 : UINT64_MAX >> (64 - bits);
      for (uint64_t i = 0; i < wanted; ++i) {
        numbers.Push(last += least + (absl::Uint128Low64(Load<absl::uint128>(bytes.data() + i * bits / 8) >>
                                                         static_cast<int>(i * bits % 8)) &
                                      mask));
      }
      bytes.remove_prefix(std::min<uint64_t>(block_values / parts * bits / 8, bytes.size()));
    }
  }
  return numbers;
}

// Each is the start of the one before it, if there are `prefixes`, and then bytes of its own.
Buffer JoinBytes(const Leaf& leaf, const Array<uint64_t>& prefixes, const Array<uint64_t>& lengths,
                 std::string_view bytes, Claim claim) {
  const size_t head = leaf.physical == Physical::kBytes ? sizeof(uint32_t) : 0;
  const auto prefix_of = [&](size_t i) -> uint64_t {
    return prefixes.empty() ? 0 : static_cast<uint32_t>(prefixes[i]);
  };
  uint64_t total = 0;
  for (uint64_t i = 0, last = 0; i < lengths.size(); ++i, total += head + last) {
    RequireSound(prefix_of(i) <= last && static_cast<uint32_t>(lengths[i]) <= bytes.size(),
                 "a page has a value of an impossible length");
    last = prefix_of(i) + static_cast<uint32_t>(lengths[i]);
    RequireSound(head > 0 ? last <= UINT32_MAX : last == leaf.width(), "a page has a value of an impossible length");
  }
  claim(total);
  Buffer plain;
  plain.Reserve(total);
  for (size_t i = 0, last_at = 0; i < lengths.size(); ++i) {
    const std::string_view own = TakeBytes(bytes, static_cast<uint32_t>(lengths[i]));
    if (head > 0) plain.Put(static_cast<uint32_t>(prefix_of(i) + own.size()));
    const size_t at = plain.size();
    CopyBytes(plain.Extend(prefix_of(i)), plain.data() + std::exchange(last_at, at), prefix_of(i));
    plain.Append(own);
  }
  return plain;
}

}  // namespace

Buffer AsPlain(Encoding encoding, const Leaf& leaf, std::string_view bytes, size_t most_values, Claim claim) {
  const size_t width = leaf.width();
  const bool of_bytes = leaf.physical >= Physical::kBytes;
  Buffer plain;
  if (bytes.empty()) return plain;
  if (encoding == Encoding::kByteStreamSplit && width > 0) {
    claim(bytes.size());
    const size_t count = bytes.size() / width;
    plain.Resize(count * width);
    for (size_t byte = 0; count > 0 && byte < width; ++byte) {
      for (size_t i = 0; i < count; ++i) plain.data()[i * width + byte] = bytes[byte * count + i];
    }
  } else if (encoding == Encoding::kDeltaIntegers &&
             (leaf.physical == Physical::kInt32 || leaf.physical == Physical::kInt64)) {
    const Array<uint64_t> numbers = TakeDeltas(bytes, most_values, claim);
    claim(numbers.size() * width);
    plain.Resize(numbers.size() * width);
    for (size_t i = 0; i < numbers.size(); ++i) Store(plain.data() + i * width, numbers[i]);
  } else if ((encoding == Encoding::kDeltaLengths || encoding == Encoding::kDeltaPrefixes) && of_bytes) {
    const Array<uint64_t> prefixes =
        encoding == Encoding::kDeltaPrefixes ? TakeDeltas(bytes, most_values, claim) : Array<uint64_t>();
    const Array<uint64_t> lengths = TakeDeltas(bytes, most_values, claim);
    RequireSound(prefixes.empty() || prefixes.size() == lengths.size(),
                 "a page has more prefixes than values, or fewer");
    return JoinBytes(leaf, prefixes, lengths, bytes, claim);
  } else {
    throw Fault{"its encoding number " + std::to_string(static_cast<int>(encoding)) +
                " is not supported for this type"};
  }
  return plain;
}

}  // namespace muster::parquet
