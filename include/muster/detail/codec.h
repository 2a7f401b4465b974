// How values become bytes. There is one encoding, for keys and values alike: its bytes compare as the values do, and
// none is the beginning of another, so encodings can be joined and still sort.
#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string>
#include <vector>

#include <muster/detail/bytes.h>
#include <muster/detail/fields.h>

namespace muster::detail {

template <class T>
struct Codec {
  static_assert(sizeof(T) == 0,
                "muster: only numbers, enums, std::string, and vectors, arrays, optionals, pairs, tuples and plain "
                "structs of those can travel between workers; pointers and views cannot");
};

template <class T>
void encode(Bytes& out, const T& value) {
  Codec<T>::encode(out, value);
}

template <class T>
void decode(const char*& at, T& value) {
  Codec<T>::decode(at, value);
}

template <class T>
T decoded(std::string_view bytes) {
  T value{};
  const char* at = bytes.data();
  detail::decode(at, value);
  return value;
}

template <class T>
  requires(std::is_arithmetic_v<T> && sizeof(T) <= 8)
struct Codec<T> {
  using Bits = std::tuple_element_t<std::bit_width(sizeof(T)) - 1, std::tuple<uint8_t, uint16_t, uint32_t, uint64_t>>;
  // Whether char is signed depends on the processor; its order here must not.
  static constexpr Bits kSign = std::is_signed_v<T> && !std::is_same_v<T, char> ? Bits{1} << (8 * sizeof(T) - 1) : 0;
  static constexpr bool kFixedWidth = true;

  static void encode(Bytes& out, T value) {
    const auto bits = std::bit_cast<Bits>(value);
    out.put(big_endian<Bits>(std::is_floating_point_v<T> && (bits & kSign) != 0 ? ~bits : bits ^ kSign));
  }
  static void decode(const char*& at, T& value) {
    const Bits bits = big_endian(take<Bits>(at));
    value =
        std::bit_cast<T>(static_cast<Bits>(std::is_floating_point_v<T> && (bits & kSign) == 0 ? ~bits : bits ^ kSign));
  }
};

template <class T>
  requires std::is_enum_v<T>
struct Codec<T> {
  using Number = std::underlying_type_t<T>;
  static constexpr bool kFixedWidth = true;

  static void encode(Bytes& out, T value) { detail::encode(out, static_cast<Number>(value)); }
  static void decode(const char*& at, T& value) {
    Number number{};
    detail::decode(at, number);
    value = static_cast<T>(number);
  }
};

// A NUL ends a string. Inside one, the bytes 0 and 1 are written as 1 1 and 1 2.
template <>
struct Codec<std::string> {
  static constexpr bool kFixedWidth = false;

  static void encode(Bytes& out, std::string_view text) {
    const std::size_t start = out.size();
    char* to = out.extend(text.size() + 1);
    bool plain = true;
    for (const char c : text) {
      plain &= (c & ~1) != 0;
      *to++ = c;
    }
    *to = '\0';
    if (plain) return;
    out.truncate(start);
    for (const char c : text) {
      if ((c & ~1) == 0) out.put('\1');
      out.put(static_cast<char>((c & ~1) == 0 ? c + 1 : c));
    }
    out.put('\0');
  }

  static void decode(const char*& at, std::string& text) {
    text.assign(at);
    at += text.size() + 1;
    std::size_t to = text.find('\1');
    if (to == std::string::npos) return;
    for (std::size_t from = to; from < text.size(); ++from) {
      text[to++] = text[from] == '\1' ? static_cast<char>(text[++from] - 1) : text[from];
    }
    text.resize(to);
  }
};

template <class T>
struct Codec<std::optional<T>> {
  static constexpr bool kFixedWidth = false;

  static void encode(Bytes& out, const std::optional<T>& value) {
    out.put(value.has_value());
    if (value) detail::encode(out, *value);
  }
  static void decode(const char*& at, std::optional<T>& value) {
    T& inside = value.emplace();
    if (take<bool>(at)) return detail::decode(at, inside);
    value.reset();
  }
};

template <class T>
struct Codec<std::vector<T>> {
  static constexpr bool kFixedWidth = false;

  static void encode(Bytes& out, const std::vector<T>& items) {
    for (const T& item : items) {
      out.put(true);
      detail::encode(out, item);
    }
    out.put(false);
  }
  static void decode(const char*& at, std::vector<T>& items) {
    for (items.clear(); take<bool>(at);) {
      T item{};
      detail::decode(at, item);
      items.push_back(std::move(item));
    }
  }
};

template <class T, std::size_t kSize>
struct Codec<std::array<T, kSize>> {
  static constexpr bool kFixedWidth = Codec<T>::kFixedWidth;

  static void encode(Bytes& out, const std::array<T, kSize>& items) {
    for (const T& item : items) detail::encode(out, item);
  }
  static void decode(const char*& at, std::array<T, kSize>& items) {
    for (T& item : items) detail::decode(at, item);
  }
};

template <class... Members>
struct MembersCodec {
  static constexpr bool kFixedWidth = (Codec<std::remove_cvref_t<Members>>::kFixedWidth && ...);

  static void encode(Bytes& out, const auto& tuple) {
    std::apply([&](const auto&... members) { (detail::encode(out, members), ...); }, tuple);
  }
  static void decode(const char*& at, auto& tuple) {
    std::apply([&](auto&... members) { (detail::decode(at, members), ...); }, tuple);
  }
};

template <class... Members>
struct Codec<std::tuple<Members...>> : MembersCodec<Members...> {};

template <class First, class Second>
struct Codec<std::pair<First, Second>> : MembersCodec<First, Second> {};

template <class T>
  requires(std::is_class_v<T> && std::is_aggregate_v<T> && !requires { std::tuple_size<T>::value; })
struct Codec<T> {
  static constexpr bool kFixedWidth = Codec<decltype(tie_fields(std::declval<T&>()))>::kFixedWidth;

  static void encode(Bytes& out, const T& value) { detail::encode(out, tie_fields(value)); }
  static void decode(const char*& at, T& value) {
    auto fields = tie_fields(value);
    detail::decode(at, fields);
  }
};

}  // namespace muster::detail
