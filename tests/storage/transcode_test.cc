#include "storage/input/transcode.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "support/files.h"

namespace muster::testing {
namespace {

struct TextStream final : ByteStream {
  explicit TextStream(std::string_view text) : rest(text) {}
  size_t Read(char* out, size_t size) override {
    const size_t got = rest.copy(out, size);
    rest.remove_prefix(got);
    return got;
  }
  std::string_view rest;
};

std::string AsUtf8(std::string_view stored, const std::string& encoding) {
  Recorder recorder;
  TextStream source(stored);
  const std::unique_ptr<ByteStream> text = Transcode(source, "f", encoding, recorder);
  std::string all;
  try {
    std::string piece(1001, '\0');
    while (const size_t got = text->Read(piece.data(), piece.size())) all.append(piece, 0, got);
  } catch (const Error& error) {
    return error.what();
  }
  return all;
}

TEST(Transcode, JoinsCharactersThatItsPiecesCut) {
  const std::string_view face_and_a(
      "\x3D\xD8\x00\xDE"
      "a\0",
      6);
  EXPECT_TRUE(AsUtf8("\xFF\xFE" + Repeat(face_and_a, 30'000), "UTF-16") == Repeat("\U0001F600a", 30'000));
  EXPECT_TRUE(AsUtf8(Repeat("\x80", 100'000), "CP1252") == Repeat("€", 100'000));
  EXPECT_EQ(AsUtf8("", "latin-2"), "");
  EXPECT_EQ(AsUtf8("ma", "CP1258"), "ma");  // Its last letter waits for an accent.
}

TEST(Transcode, LocatesBytesThatAreNoCharacter) {
  EXPECT_EQ(AsUtf8(Repeat("a", 50'000) + "\x81", "CP1252"), R"(f: byte 50000: "\x81" is not CP1252 text)");
  EXPECT_THAT(AsUtf8(std::string("a\0b", 3), "UTF-16LE"), ::testing::StartsWith("f: byte 2:"));
}

}  // namespace
}  // namespace muster::testing
