#include "sql/functions/format_functions.h"

#include <openssl/evp.h>
#include <re2/re2.h>

#include <fmt/args.h>
#include <fmt/printf.h>

#include "base/text.h"
#include "sql/functions/functions.h"

namespace muster::sql {
namespace {

template <class Context>
fmt::dynamic_format_arg_store<Context> ArgumentsAt(const std::vector<Type>& types, const Call& call, size_t row) {
  fmt::dynamic_format_arg_store<Context> store;
  for (size_t i = 1; i < types.size(); ++i) {
    const Vector values = call.args[i];
    if (types[i] == Type::kText) store.push_back(std::string(values.as<Text>()[row]));
    if (types[i] == Type::kDouble) store.push_back(values.as<double>()[row]);
    if (types[i] == Type::kInt) store.push_back(values.as<Int>()[row]);
    if (types[i] == Type::kBool) store.push_back(values.as<Int>()[row] != 0);
  }
  return store;
}

Text HexOf(TextArena& arena, std::span<const uint8_t> bytes, std::string_view digits) {
  char* const out = arena.Allocate(2 * bytes.size());
  for (size_t i = 0; i < bytes.size(); ++i) {
    out[2 * i] = digits[bytes[i] / 16];
    out[2 * i + 1] = digits[bytes[i] % 16];
  }
  return {out, 2 * bytes.size()};
}

}  // namespace

Kernel FormattingKernel(std::vector<Type> types, bool braces) {
  return LiftScalars(
      Type::kText, [types = std::move(types), braces, checked = std::string()](const Call& call, size_t row) mutable {
        static const RE2 kWidePrintf(R"(%[-+ #0-9.$]*(\*|[0-9]{6}))");
        static const RE2 kWideFormat(R"(\{[0-9]*:[^}]*(\{|[0-9]{6}))");
        const Text pattern = call.args[0].as<Text>()[row];
        if (pattern != checked && RE2::PartialMatch(pattern, braces ? kWideFormat : kWidePrintf))
          throw BadValue{"a width in a format is written out, and is below 100,000"};
        checked = pattern;
        try {
          const fmt::string_view spelt(pattern.data(), pattern.size());
          const std::string text =
              braces ? fmt::vformat(spelt, ArgumentsAt<fmt::format_context>(types, call, row))
                     : fmt::vsprintf(spelt, fmt::printf_args(ArgumentsAt<fmt::printf_context>(types, call, row)));
          if (ValidUtf8Bytes(text) < text.size()) throw BadValue{"this format cuts a character in two"};
          return Scalar::Of(call.arena.Keep(text));
        } catch (const fmt::format_error& error) {
          throw BadValue{fmt::format("the format {} does not fit its arguments: {}", Excerpt(pattern), error.what())};
        }
      });
}

void AddDigestFunctions(Functions& functions) {
  using enum Type::Id;
  for (const Type type : {kText, kBlob}) {
    for (const auto& [name, method] : {std::pair("md5", &EVP_md5), {"sha1", &EVP_sha1}, {"sha256", &EVP_sha256}}) {
      functions.Define(name, {type}, kText, [find = method](TextArena& arena, Text text) {
        std::array<uint8_t, EVP_MAX_MD_SIZE> digest{};
        unsigned size = 0;
        if (EVP_Digest(text.data(), text.size(), digest.data(), &size, find(), nullptr) != 1)
          throw BadValue{"this machine's OpenSSL does not allow that digest"};
        return HexOf(arena, {digest.data(), size}, "0123456789abcdef");
      });
    }
    functions.Define("hex", {type}, kText, [](TextArena& arena, Text text) {
      return HexOf(arena, {reinterpret_cast<const uint8_t*>(text.data()), text.size()}, "0123456789ABCDEF");
    });
  }
  functions.Define("hex", {kInt}, kText, [](TextArena& arena, Int number) {
    return arena.Keep(fmt::format("{:X}", static_cast<uint64_t>(number)));
  });
}

}  // namespace muster::sql
