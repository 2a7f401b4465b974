#include "formats/csv/csv_fields.h"

#include <algorithm>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv/csv_fields.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muster::HWY_NAMESPACE {

#if HWY_HAVE_FLOAT64 && HWY_TARGET != HWY_SCALAR && !HWY_HAVE_SCALABLE
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Each lane has eight characters of one number, the first lowest.
using WordTag = hn::CappedTag<uint64_t, 8>;
using Words = hn::Vec<WordTag>;
using WordMask = hn::Mask<WordTag>;
constexpr uint64_t kEachByte = LeadingDigits::kEachByte;
constexpr uint64_t kPoint = '.' ^ '0';
constexpr size_t kRowsAtOnce = 256;

HWY_INLINE Words All(uint64_t word) { return hn::Set(WordTag(), word); }
HWY_INLINE WordMask IsZero(Words words) { return hn::Eq(words, All(0)); }
HWY_INLINE WordMask Above(Words words, int64_t limit) {
  const hn::RebindToSigned<WordTag> d;
  return hn::RebindMask(WordTag(), hn::Gt(hn::BitCast(d, words), hn::Set(d, limit)));
}

template <class T>
HWY_INLINE auto As(Words words) {
  return hn::BitCast(hn::Repartition<T, WordTag>(), words);
}

// Each lane's low half times a factor of 32 bits.
HWY_INLINE Words Times(Words words, uint32_t factor) {
  return hn::MulEven(As<uint32_t>(words), As<uint32_t>(All(factor)));
}

// Of eight digits. Neighbouring digits are joined, then pairs, then fours.
HWY_INLINE Words ValueOf(Words digits) {
  const auto join = []<class T>(Words parts, T factor) HWY_ATTR {
    const auto product = hn::Mul(As<T>(parts), hn::Set(hn::Repartition<T, WordTag>(), factor));
    return hn::BitCast(WordTag(), hn::ShiftRight<4 * sizeof(T)>(product));
  };
  const Words fours = join(join(digits, uint16_t{1 + (10 << 8)}), uint32_t{1 + (100 << 16)});
  return hn::Add(Times(fours, 10'000), hn::ShiftRight<32>(fours));
}

// Below 2^52.
HWY_INLINE auto AsDouble(Words numbers) {
  const Words two_to_52 = All(std::bit_cast<uint64_t>(0x1p52));
  return hn::Sub(As<double>(hn::Or(numbers, two_to_52)), As<double>(two_to_52));
}

// The digit 1 where the first point is, and zeros elsewhere.
HWY_INLINE Words FirstPointIn(Words digits) {
  const auto is_point = hn::Eq(As<uint8_t>(digits), As<uint8_t>(All(kEachByte * kPoint)));
  const Words points = hn::BitCast(WordTag(), hn::VecFromMask(hn::Repartition<uint8_t, WordTag>(), is_point));
  return hn::And(points, hn::Sub(All(0), points));
}

// The bytes up to a point and its own; none if there is no point.
HWY_INLINE Words UpTo(Words point) {
  return hn::IfThenZeroElse(IsZero(point), hn::Sub(hn::ShiftLeft<8>(point), All(1)));
}

// Numbers of up to 8 * kWords characters, with each digit's value in its byte and the last at the top of `low`.
template <size_t kWords>
struct Numbers {
  HWY_INLINE Numbers(Words first, Words last, Words size, bool may_have_point)
      : negative(hn::Eq(hn::And(first, All(0xFF)), All('-'))),
        length(hn::Add(size, hn::VecFromMask(WordTag(), negative))) {
    const Words lead = hn::Xor(hn::IfThenElse(negative, hn::ShiftRight<8>(first), first), All(kEachByte * '0'));
    low = lead << hn::And(hn::Sub(All(0), hn::ShiftLeft<3>(length)), All(63));
    if constexpr (kWords == 2) {
      high = hn::IfThenElseZero(Above(length, 8), low);
      low = hn::IfThenElse(Above(size, 8), hn::Xor(last, All(kEachByte * '0')), low);
    }
    // 007 is a code, and .5 is rare.
    const Words start = hn::And(lead, All(0xFF));
    WordMask code = hn::And(IsZero(start), Above(length, 1));
    if (may_have_point) code = hn::AndNot(hn::Eq(hn::And(lead, All(0xFFFF)), All(kPoint << 8)), code);
    odd = hn::Or(hn::Or(code, Above(start, 9)), hn::Or(IsZero(length), Above(size, 8 * kWords)));
  }

  HWY_INLINE Words Whole() {
    const Words beyond_nine = hn::Or(hn::Add(low, All(kEachByte * 0x76)), hn::Add(high, All(kEachByte * 0x76)));
    odd = hn::Or(odd, hn::Not(IsZero(hn::And(hn::Or(beyond_nine, hn::Or(low, high)), All(kEachByte * 0x80)))));
    if constexpr (kWords == 1) return ValueOf(low);
    return hn::Add(Times(ValueOf(high), 100'000'000), ValueOf(low));
  }

  HWY_INLINE Words Ints() {
    const Words sign = hn::VecFromMask(WordTag(), negative);
    return hn::Sub(hn::Xor(Whole(), sign), sign);
  }

  // The digits before the point move up into its place. Up to 15 digits and their power of ten are both exact, so one
  // division rounds correctly.
  HWY_INLINE Words Doubles() {
    const auto close_up = [](Words digits, Words moved, Words carry) HWY_ATTR {
      return hn::IfVecThenElse(moved, hn::Or(hn::ShiftLeft<8>(digits), carry), digits);
    };
    const Words high_point = kWords == 2 ? FirstPointIn(high) : All(0);
    const Words low_point = hn::IfThenElseZero(IsZero(high_point), FirstPointIn(low));
    Words scale = ValueOf(hn::Or(high_point, low_point));
    low = close_up(low, UpTo(low_point), hn::ShiftRight<56>(high));
    if constexpr (kWords == 2) {
      high = close_up(high, hn::IfThenElse(IsZero(low_point), UpTo(high_point), All(UINT64_MAX)), All(0));
      scale = hn::IfThenElse(IsZero(high_point), scale, Times(scale, 100'000'000));
      odd = hn::Or(odd, hn::And(IsZero(scale), Above(length, 15)));
    }
    const auto magnitude = hn::Div(AsDouble(Whole()), AsDouble(hn::IfThenElse(IsZero(scale), All(1), scale)));
    return hn::Or(hn::BitCast(WordTag(), magnitude), hn::IfThenElseZero(negative, All(uint64_t{1} << 63)));
  }

  WordMask negative;
  Words length;  // Without the sign.
  Words high = All(0);
  Words low;
  WordMask odd;  // Whose result is not to be used.
};

// Some fields' sizes, and their first and last eight bytes.
struct LoadedFields {  // NOLINT(cppcoreguidelines-pro-type-member-init)
  // By plain loads, which are faster than gathers on most processors. False if a field needs more than kWords.
  template <size_t kWords, bool kIsFirst>
  HWY_INLINE bool Fill(CsvFields fields, std::span<const CsvRowPlace> rows) {
    fields.is_first = kIsFirst;
#pragma GCC unroll 4
    for (size_t i = 0; i < rows.size(); ++i) {
      const std::string_view field = fields[rows[i]];
      sizes[i] = field.size();
      firsts[i] = Load<uint64_t>(field.data());
      if constexpr (kWords == 2) lasts[i] = Load<uint64_t>(field.data() + std::max<size_t>(field.size(), 8) - 8);
    }
    for (size_t i = rows.size(); i % hn::Lanes(WordTag()) != 0; ++i) {
      sizes[i] = 1;
      firsts[i] = lasts[i] = '0';
    }
    WordMask longer = hn::FirstN(WordTag(), 0);
    for (size_t i = 0; kWords == 1 && i < rows.size(); i += hn::Lanes(WordTag()))
      longer = hn::Or(longer, Above(hn::Load(WordTag(), &sizes[i]), 8));
    return hn::AllFalse(WordTag(), longer);
  }

  alignas(64) std::array<uint64_t, kRowsAtOnce> sizes;
  alignas(64) std::array<uint64_t, kRowsAtOnce> firsts;
  alignas(64) std::array<uint64_t, kRowsAtOnce> lasts;
};

// From row `begin` on. Returns where it met fields that need more than kWords, or the end.
template <size_t kWords>
size_t ReadInWords(const CsvFields& fields, std::span<const CsvRowPlace> rows, size_t begin, bool doubles,
                   uint64_t* cells, uint32_t*& unread) {
  const WordTag d;
  LoadedFields loaded;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (; begin < rows.size(); begin += kRowsAtOnce) {
    const std::span<const CsvRowPlace> some = rows.subspan(begin, std::min(kRowsAtOnce, rows.size() - begin));
    if (!(fields.is_first ? loaded.Fill<kWords, true>(fields, some) : loaded.Fill<kWords, false>(fields, some)))
      return begin;
    for (size_t i = 0; i < some.size(); i += hn::Lanes(d)) {
      Numbers<kWords> numbers(hn::Load(d, &loaded.firsts[i]), kWords == 2 ? hn::Load(d, &loaded.lasts[i]) : All(0),
                              hn::Load(d, &loaded.sizes[i]), doubles);
      hn::StoreU(doubles ? numbers.Doubles() : numbers.Ints(), d, cells + begin + i);
      std::array<uint8_t, 8> odd{};
      hn::StoreMaskBits(d, numbers.odd, odd.data());
      for (unsigned bits = odd[0]; HWY_UNLIKELY(bits != 0); bits &= bits - 1)
        *unread++ = begin + i + std::countr_zero(bits);
    }
  }
  return rows.size();
}

}  // namespace

size_t ReadCsvNumbers(const CsvFields& fields, std::span<const CsvRowPlace> rows, bool doubles, uint64_t* cells,
                      uint32_t* unread) {
  uint32_t* end = unread;
  ReadInWords<2>(fields, rows, ReadInWords<1>(fields, rows, 0, doubles, cells, end), doubles, cells, end);
  return end - unread;
}
#else
size_t ReadCsvNumbers(const CsvFields& fields, std::span<const CsvRowPlace> rows, bool doubles, uint64_t* cells,
                      uint32_t* unread) {
  size_t count = 0;
  for (size_t row = 0; row < rows.size(); ++row) {
    const std::string_view field = fields[rows[row]];
    if (!(doubles ? ReadShortDouble(field, cells[row]) : ReadShortInt(field, cells[row]))) unread[count++] = row;
  }
  return count;
}
#endif

}  // namespace muster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster {

HWY_EXPORT(ReadCsvNumbers);

size_t CsvFields::ReadShortNumbers(std::span<const CsvRowPlace> rows, Reading reading, uint64_t* cells,
                                   uint32_t* unread) const {
  if (reading == Reading::kInt || reading == Reading::kDouble)
    return HWY_DYNAMIC_DISPATCH(ReadCsvNumbers)(*this, rows, reading == Reading::kDouble, cells, unread);
  std::iota(unread, unread + rows.size(), 0);
  return rows.size();
}

}  // namespace muster
#endif
