#include "tweets/generate.h"

#include <cmath>

#include <fmt/core.h>

#include "formats/json/json_writer.h"
#include "tweets/invented_places.h"

namespace muster::tweets {
namespace {

constexpr std::array kWords = {"the",   "tram",    "was",   "on",     "time",  "for",   "once",    "coffee", "footy",
                               "beach", "weather", "today", "great",  "never", "again", "council", "vote",   "long",
                               "rain",  "weekend", "mate",  "really", "just",  "saw",   "a",       "magpie", "and"};
constexpr std::array kSpice = {"🌊", "🚋", "café", "語", "’s", R"(\"quoted\")", R"(\n\n)", "[sic]", "{so}", "&amp;"};

// Draws are never two to an expression, where their order would depend on the compiler.
class TweetMaker {
 public:
  TweetMaker(const GenerateOptions& options, JsonWriter& json)
      : options_(options), json_(json), random_(options.seed) {}

  void WriteMembers() {
    // The busiest author makes about 1% of the tweets.
    const double draw = random_.Fraction();
    const auto author = static_cast<uint64_t>(draw * draw * std::sqrt(draw) * static_cast<double>(options_.authors));
    Random traits(Random(options_.seed).Next() + author * 0x10001);
    const uint64_t author_id =
        traits.Percent(55) ? 10'000'000 + author * 20'011 : 700'000'000'000'000'000 + author * 7'000'000'019;
    const size_t home = InventedPlaces::PickState(traits);
    const bool away = random_.Percent(traits.Percent(10) ? 30 : 1);
    const std::string& place = places_.PickPlace(random_, away ? InventedPlaces::PickState(random_) : home);
    const std::string id = std::to_string(next_id_ += random_.Between(1, 1'000'000'000));
    const std::string place_id = Hex();

    json_.Text("_id", id);
    std::string revision = "1-" + Hex();
    json_.Text("_rev", revision += Hex());
    json_.Object("data", [&] { WriteData(author_id, id, place_id); });
    json_.Object("includes",
                 [&] { json_.List("places", [&] { json_.Object("", [&] { WritePlace(place, place_id); }); }); });
    json_.List("matching_rules", [&] {
      json_.Object("", [&] {
        json_.Number("id", 1'400'000'000'000'000'000);
        json_.Text("tag", "Tweets with a place in Australia, or from an account that is based there");
      });
    });
  }

 private:
  void WriteData(uint64_t author_id, const std::string& id, const std::string& place_id) {
    json_.Text("author_id", std::to_string(author_id));
    SomeObjects("context_annotations", 25, 4, [&] {
      for (const char* part : {"domain", "entity"}) {
        json_.Object(part, [&] {
          json_.Text("id", std::to_string(random_.Next() >> (*part == 'd' ? 57 : 4)));
          json_.Text("name", Words(1, 3));
          if (random_.Percent(70)) json_.Text("description", Words(5, 16));
        });
      }
    });
    json_.Text("conversation_id", id);
    const std::array when = {random_.Between(1, 12), random_.Between(1, 28), random_.Below(24), random_.Below(60)};
    json_.Text("created_at", fmt::format("2022-{:02}-{:02}T{:02}:{:02}:00.000Z", when[0], when[1], when[2], when[3]));
    json_.Object("entities", [&] { WriteEntities(); });
    json_.Object("geo", [&] {
      if (random_.Percent(7)) {
        json_.Object("coordinates", [&] {
          json_.Text("type", "Point");
          json_.List("coordinates", [&] { WritePoint(); });
        });
      }
      json_.Text("place_id", place_id);
    });
    json_.Text("lang", random_.Percent(88) ? "en" : "und");
    json_.Object("public_metrics", [&] {
      for (const char* count : {"retweet_count", "reply_count", "like_count", "quote_count"}) {
        json_.Number(count, random_.Percent(70) ? 0 : random_.Below(30));
      }
    });
    std::string text = Words(2, 20);
    if (random_.Percent(60)) text.append(" ").append(random_.Pick(kSpice));
    json_.Text("text", text.append(" ").append(Words(1, 24)));
    if (random_.Percent(83)) {
      const double sentiment = random_.Percent(40) ? 0 : (static_cast<double>(random_.Below(15)) - 5) / 29;
      json_.Number("sentiment", fmt::format("{}", sentiment));
    }
  }

  void WriteEntities() {
    SomeObjects("annotations", 29, 2, [&] {
      WriteRange();
      json_.Number("probability", fmt::format("0.{}", random_.Between(3000, 9999)));
      json_.Text("type", "Place");
      json_.Text("normalized_text", Words(1, 2));
    });
    SomeObjects("hashtags", 16, 5, [&] {
      WriteRange();
      json_.Text("tag", Words(1, 1));
    });
    SomeObjects("mentions", 63, 3, [&] {
      WriteRange();
      json_.Text("username", "user_" + Hex().substr(0, 6));
      json_.Text("id", std::to_string(random_.Next() >> 24));
    });
    SomeObjects("urls", 41, 1, [&] {
      WriteRange();
      const std::string page = Hex();
      json_.Text("url", "https://t.example/" + page.substr(0, 6));
      json_.Text("expanded_url", fmt::format("https://photos.example/status/{}/photo/1", page));
      json_.Text("display_url", "photos.example/" + page.substr(0, 10));
      if (!random_.Percent(20)) return;
      json_.Number("status", 200);
      json_.Text("title", Words(4, 10));
      json_.Text("description", Words(10, 30));
      json_.Text("unwound_url", "https://news.example/" + page);
    });
  }

  void WritePlace(const std::string& place, const std::string& place_id) {
    json_.Text("full_name", place);
    json_.Object("geo", [&] {
      json_.Text("type", "Feature");
      json_.List("bbox", [&] {
        WritePoint();
        WritePoint();
      });
      json_.Object("properties", [] {});
    });
    json_.Text("id", place_id);
  }

  // With `percent` chance, a list of 1 to `most` objects.
  void SomeObjects(std::string_view key, uint64_t percent, uint64_t most, FunctionRef<void()> members) {
    if (!random_.Percent(percent)) return;
    json_.List(key, [&] {
      for (uint64_t left = random_.Between(1, most); left > 0; --left) json_.Object("", members);
    });
  }

  void WriteRange() {
    const uint64_t start = random_.Below(200);
    json_.Number("start", start);
    json_.Number("end", start + random_.Between(3, 23));
  }

  void WritePoint() {
    json_.Number("", fmt::format("{:.9f}", 115 + 38 * random_.Fraction()));
    json_.Number("", fmt::format("{:.9f}", -43 + 31 * random_.Fraction()));
  }

  std::string Words(uint64_t least, uint64_t most) {
    std::string text = random_.Pick(kWords);
    for (uint64_t left = random_.Between(least, most); left > 1; --left) text.append(" ").append(random_.Pick(kWords));
    return text;
  }

  std::string Hex() { return fmt::format("{:016x}", random_.Next()); }

  const GenerateOptions& options_;
  JsonWriter& json_;
  Random random_;
  const InventedPlaces places_;
  uint64_t next_id_ = 1'410'000'000'000'000'000;
};

}  // namespace

uint64_t Generate(const GenerateOptions& options, FunctionRef<void(std::string_view)> write) {
  std::string text;
  JsonWriter json(text, options.layout == Layout::kIndented);
  TweetMaker maker(options, json);
  const auto members = [&] { maker.WriteMembers(); };

  uint64_t tweets = 0;
  uint64_t written = 0;
  const auto write_all = [&](FunctionRef<void()> write_one) {
    for (; options.tweets > 0 ? tweets < options.tweets : written + text.size() < options.size || tweets == 0;
         ++tweets) {
      write_one();
      if (text.size() < kMiB) continue;
      write(text);
      written += text.size();
      text.clear();
    }
  };
  if (options.layout == Layout::kNdjson) {
    write_all([&] {
      json.Object("", members);
      text += '\n';
    });
  } else if (options.layout == Layout::kCouchDb) {
    text += "{\"offset\":0,\"rows\":[\n";
    write_all([&] {
      json.Object("", [&] {
        json.Text("id", std::to_string(tweets));
        json.Object("doc", members);
      });
      text += ",\n";
    });
    text += "{}]}\n";
  } else {
    json.List("", [&] { write_all([&] { json.Object("", members); }); });
    text += '\n';
  }
  write(text);
  return tweets;
}

}  // namespace muster::tweets
