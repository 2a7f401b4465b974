// Vector helpers that turn 64 bytes of text into 64-bit masks. Included once for each of Highway's targets.
#if defined(MUSTER_BYTE_MASKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef MUSTER_BYTE_MASKS_INL_H
#undef MUSTER_BYTE_MASKS_INL_H
#else
#define MUSTER_BYTE_MASKS_INL_H
#endif

#include <array>
#include <cstdint>
#include <span>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muster::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr size_t kBlockBytes = 64;
using ByteTag = hn::CappedTag<uint8_t, kBlockBytes>;
using Bytes = hn::Vec<ByteTag>;
using ByteMask = hn::Mask<ByteTag>;

HWY_INLINE Bytes LoadBytes(const char* from) { return hn::LoadU(ByteTag(), reinterpret_cast<const uint8_t*>(from)); }

HWY_INLINE ByteMask Is(Bytes bytes, uint8_t c) { return hn::Eq(bytes, hn::Set(ByteTag(), c)); }

// One table look-up. The characters must be ASCII, and differ in their low four bits.
template <char... kChars>
HWY_INLINE ByteMask IsOneOf(Bytes bytes) {
#if HWY_TARGET == HWY_SCALAR
  return hn::MaskFromVec(hn::Set(ByteTag(), ((hn::GetLane(bytes) == kChars) || ...) ? 0xFF : 0));
#else
  alignas(16) static constexpr std::array<uint8_t, 16> kTable = [] {
    std::array<uint8_t, 16> table{1};  // An unused entry must not equal its own index.
    ((table[kChars & 15] = kChars), ...);
    return table;
  }();
  const ByteTag d;
#if HWY_ARCH_X86 && HWY_TARGET != HWY_EMU128
  const Bytes index = bytes;  // The instruction ignores bits 4 to 6, and gives 0 where bit 7 is set.
#else
  const Bytes index = hn::And(bytes, hn::Set(d, 15));
#endif
  return hn::Eq(bytes, hn::TableLookupBytes(hn::LoadDup128(d, kTable.data()), index));
#endif
}

HWY_INLINE uint64_t Bits(ByteMask mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(ByteTag(), mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

HWY_INLINE uint64_t Matches(const char* block, uint8_t c) {
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (size_t at = 0; at < kBlockBytes; at += hn::Lanes(ByteTag())) bits |= Bits(Is(LoadBytes(block + at), c)) << at;
  return bits;
}

// Those that are not ASCII.
HWY_INLINE uint64_t HighBytes(const char* block) {
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (size_t at = 0; at < kBlockBytes; at += hn::Lanes(ByteTag()))
    bits |= Bits(hn::TestBit(LoadBytes(block + at), hn::Set(ByteTag(), 0x80))) << at;
  return bits;
}

// The place of the lowest set bit; anything if there is none. std::countr_zero would test for that with a branch.
HWY_INLINE uint32_t LowestBit(uint64_t bits) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  uint64_t place = 0;
  asm("tzcnt %1, %0" : "=r"(place) : "r"(bits) : "cc");  // The intrinsic comes with a second instruction.
  return place;
#else
  return __builtin_ctzll(bits | uint64_t{1} << 63);
#endif
}

// Bit i of the result is the parity of bits 0 to i.
HWY_INLINE uint64_t PrefixXor(uint64_t bits) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_SSE4
  const hn::Full128<uint64_t> d;
  return hn::GetLane(hn::CLMulLower(hn::Set(d, bits), hn::Set(d, ~uint64_t{0})));
#else  // Where there is no carry-less multiply, Highway's stand-in is far slower than six shifts.
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
#endif
}

// Appends the place of each set bit, counting from `base`, and returns the new end. It writes up to 16 entries too
// many: a loop that stopped exactly would be mispredicted in most blocks.
HWY_INLINE uint32_t* AppendPositions(std::span<const uint64_t> masks, uint32_t base, uint32_t* out) {
  for (uint64_t bits : masks) {
    uint32_t* const end = out + hwy::PopCount(bits);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
    // On AMD's processors, the form that fills with zeros waits for the last result.
    __m512i places = _mm512_mask_compress_epi8(hn::Iota(ByteTag(), 0).raw, bits, hn::Iota(ByteTag(), 0).raw);
    do {
      const hn::Full512<uint32_t> d;
      const auto sixteen = hn::LowerHalf(hn::LowerHalf(Bytes{places}));
      hn::StoreU(hn::Add(hn::PromoteTo(d, sixteen), hn::Set(d, base)), d, out);
      places = _mm512_maskz_alignr_epi32(0xFFFF, places, places, 4);
      out += 16;
    } while (HWY_UNLIKELY(out < end));
#else
    do {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        out[i] = base + LowestBit(bits);
        asm("" ::: "memory");  // Or GCC gathers the four into a vector, which is slower.
        bits &= bits - 1;
      }
      out += 4;
    } while (HWY_UNLIKELY(bits != 0));
#endif
    out = end;
    base += kBlockBytes;
  }
  return out;
}

}  // namespace muster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
