// Random documents, layouts and split sizes against simdjson, on each instruction set that this machine has.
#include <gtest/gtest.h>
#include <simdjson.h>

#include "base/random.h"
#include "support/effort.h"
#include "support/files.h"
#include "support/instruction_sets.h"
#include "support/stages.h"

namespace muster::testing {
namespace {

constexpr std::array kKeys = {"a", "b", "ab", "id", "a_key_of_sixteen", "a_key_of_sixteen_and_more", "é"};
constexpr std::array kStringPieces = {"a",   "text", " ",  "\\\"", "\\\\", "\\\\\\\"", "\\n", "\\u00e9",
                                      "},{", "]",    "[{", "語",   "😀",   ":",        ",",   "\\ud83d\\ude00"};

class DocumentMaker {
 public:
  explicit DocumentMaker(uint64_t seed) : random_(seed), spacing_(random_.Below(3)) {}

  // The records as one array for simdjson, and laid out at random for muster.
  void Make(std::string& as_array, std::string& laid_out, JsonOptions& options) {
    std::vector<std::string> records(random_.Between(1, 40));
    for (std::string& record : records) record = random_.Percent(92) ? Container(true, 0) : Value(0);
    const auto joined = [&](const char* separator) {
      std::string text;
      for (const std::string& record : records) text += (text.empty() ? "" : Space() + separator) + Space() + record;
      return text + Space();
    };
    as_array = "[" + joined(",") + "]";
    switch (random_.Below(3)) {
      case 0: laid_out = as_array; break;
      case 1:
        laid_out = joined(" ");
        options.records = JsonPath();
        break;
      default:
        laid_out = "{\"x\":" + Value(0) + ",\"rows\":" + as_array + ",\"y\":" + Value(0) + "}";
        options.records = ParseJsonPath("rows");
    }
    for (uint64_t fields = random_.Between(1, 6); fields > 0; --fields) {
      JsonPath path;
      for (uint64_t steps = random_.Below(4); steps > 0; --steps) {
        path.push_back(random_.Percent(80) ? JsonStep(random_.Pick(kKeys)) : static_cast<uint32_t>(random_.Below(3)));
      }
      options.fields.push_back({{path}, Type::kJson});
    }
  }

 private:
  std::string Space() {
    if (spacing_ == 0) return "";
    return spacing_ == 1 ? "\n" + std::string(random_.Below(20), ' ') : random_.Pick(std::array{"", " ", "\t", "\r\n"});
  }

  std::string Key() {
    const std::string key = random_.Pick(kKeys);
    return '"' + (key[0] == 'a' && random_.Percent(20) ? "\\u0061" + key.substr(1) : key) + '"';
  }

  std::string Value(int depth) {
    const uint64_t kind = random_.Below(depth < 4 ? 6 : 3);
    if (kind == 0)
      return random_.Pick(std::array{"0", "-12", "3.5e-2", "18446744073709551615", "true", "false", "null"});
    if (kind > 2) return Container(kind > 3, depth);
    std::string text = "\"";
    for (uint64_t pieces = random_.Below(random_.Percent(10) ? 80 : 6); pieces > 0; --pieces) {
      text += random_.Pick(kStringPieces);
    }
    return text + '"';
  }

  std::string Container(bool object, int depth) {
    std::string text = object ? "{" : "[";
    for (uint64_t items = random_.Below(6); items > 0; --items) {
      if (object) text += Space() + Key() + Space() + ":";
      text += Space() + Value(depth + 1) + Space() + (items > 1 ? "," : "");
    }
    return text + Space() + (object ? "}" : "]");
  }

  Random random_;
  uint64_t spacing_;
};

std::string Expected(simdjson::dom::element element, const JsonPath& path) {
  for (const JsonStep& step : path) {
    const auto* key = std::get_if<std::string>(&step);
    const auto next = key != nullptr ? element.at_key(*key) : element.at(std::get<uint32_t>(step));
    if (next.error() != simdjson::SUCCESS) return "null";
    element = next.value_unsafe();
  }
  return simdjson::minify(element);
}

// A row of raw values, in simdjson's spelling.
std::string Respelt(std::string row) {
  std::replace(row.begin(), row.end(), '|', ',');
  for (size_t at = 0; (at = row.find('~', at)) != std::string::npos;) row.replace(at, 1, "null");
  simdjson::dom::parser parser;
  return simdjson::minify(parser.parse("[" + row + "]").value());
}

TEST_P(OnEachInstructionSet, TheReaderAgreesWithSimdjson) {
  const TempDir dir;
  simdjson::dom::parser parser;
  for (uint64_t seed = 0; seed < Seeds(150); ++seed) {
    std::string as_array;
    std::string laid_out;
    JsonOptions options;
    DocumentMaker(seed).Make(as_array, laid_out, options);
    Random random(seed);
    const std::string path = dir.Write("f", random.Percent(20) ? Gzip(laid_out) : laid_out);
    const ScanSetup setup{random.Pick(kAwkwardLayouts), 1 + random.Below(uint64_t{1} << random.Between(3, 15))};
    const Scanned scanned = ScanJson({path}, options, setup);
    ASSERT_EQ(scanned.failure, "") << "seed " << seed;

    const simdjson::dom::array records = parser.parse(as_array);
    ASSERT_EQ(scanned.rows.size(), records.size()) << "seed " << seed;
    auto row = scanned.rows.begin();
    for (const simdjson::dom::element record : records) {
      std::string expected;
      for (const JsonField& field : options.fields)
        expected += (expected.empty() ? "[" : ",") + Expected(record, field.paths[0]);
      ASSERT_EQ(Respelt(*row++), expected + "]") << "seed " << seed;
    }
  }
}

TEST_P(OnEachInstructionSet, StringsDecodeAsSimdjsonDecodesThem) {
  const TempDir dir;
  Random random(7);
  std::string text = "[";
  for (int i = 0; i < 2000; ++i) {
    text += "{\"v\":\"";
    for (uint64_t pieces = random.Below(30); pieces > 0; --pieces) text += random.Pick(kStringPieces);
    text += Repeat("\\\\", random.Below(random.Percent(5) ? 70 : 2)) + (i < 1999 ? "\"}," : "\"}]");
  }
  simdjson::dom::parser parser;
  std::vector<std::string> expected;
  for (const simdjson::dom::element record : parser.parse(text)) expected.emplace_back(std::string_view(record["v"]));
  EXPECT_EQ(ScanJson({dir.Write("f", text)}, Field("v"), {{.threads = 2}, 5000}).rows, expected);
}

// Losing a quote or bracket must fail, with the message that one worker gives; other damage may be harmless.
TEST_P(OnEachInstructionSet, DamageGivesOneResultOnEveryLayout) {
  const TempDir dir;
  simdjson::dom::parser parser;
  for (uint64_t seed = 0; seed < Seeds(200); ++seed) {
    std::string text;
    std::string unused;
    JsonOptions options;
    DocumentMaker(seed).Make(text, unused, options);
    options.records.reset();
    Random random(seed);
    const size_t at = text.find_first_of(seed % 2 == 0 ? "{}[]\"" : "{}[]\",:\\a", random.Between(1, text.size() - 1));
    const bool framing_lost = seed % 2 == 0 && text[at] != '"';
    text.replace(at, 1, seed % 2 == 0 ? "" : random.Pick(std::array{"", "\"", "}", "[", "\\", "\n", ","}));

    const std::string path = dir.Write("f", text);
    const Scanned alone = ScanJson({path}, options);
    const Scanned together = ScanJson({path}, options, {{.threads = 3}, random.Between(1, 300)});
    ASSERT_EQ(together.failure, alone.failure) << "seed " << seed;
    ASSERT_EQ(alone.failure.find("internal"), std::string::npos) << alone.failure;
    ASSERT_EQ(alone.failure.find("--memory"), std::string::npos) << alone.failure;
    const bool valid = parser.parse(text).error() == simdjson::SUCCESS;
    if (valid || framing_lost) {
      ASSERT_EQ(alone.failure.empty(), valid) << "seed " << seed << alone.failure;
    }
    if (alone.failure.empty()) {
      ASSERT_EQ(together.rows, alone.rows) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace muster::testing
