#include "tweets/answers.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/units.h"
#include "formats/csv/csv_writer.h"

namespace muster::tweets {
namespace {

constexpr auto kRight = TextTable::Align::kRight;
constexpr size_t kMostRowsShown = 1000;

void WriteLine(OutputFile* file, Worker& worker, const std::string& line) {
  if (file != nullptr) file->Write(worker, line + '\n');
}

std::string_view ShortCityName(std::string_view code) {
  std::string_view label = CityLabel(code);
  if (code == "8acte") return "Canberra";
  if (constexpr std::string_view kGreater = "Greater "; label.starts_with(kGreater))
    label.remove_prefix(kGreater.size());
  return label.empty() ? code : label;
}

}  // namespace

void Answers::Listing::Add(std::vector<std::string> cells) {
  if (++rows <= kMostRowsShown) table.AddRow(std::move(cells));
}

std::string Answers::Listing::Render(std::string_view title, std::string_view file) const {
  std::string text = fmt::format("{}\n{}", title, rows == 0 ? "  none\n" : table.Render());
  if (rows > table.rows()) {
    text += fmt::format("  and {} more, which --out writes to {}\n", FormatCount(rows - table.rows()), file);
  }
  return text;
}

Answers::Answers(Job& job, const std::string& folder, const std::vector<std::string>& city_codes,
                 AnswerTables* for_host)
    : job_(job),
      folder_(folder),
      city_codes_(city_codes),
      for_host_(for_host),
      task1_(CreateCsv("task1.csv", "Rank,Author Id,Number of Tweets Made")),
      task2_(CreateCsv("task2.csv", "Greater Capital City,Number of Tweets Made")),
      task3_(CreateCsv("task3.csv", "Rank,Author Id,Number of Unique City Locations and #Tweets")),
      task3_1_(CreateCsv("task3_1.csv", "author_id,gcc,tweet_count")),
      places_(CreateCsv("places.csv", "place,tweets,match")),
      busiest_{TextTable({{"Rank", kRight}, {"Author", kRight}, {"Tweets", kRight}})},
      cities_{TextTable({{"Code"}, {"City"}, {"Tweets", kRight}})},
      travelled_{TextTable({{"Rank", kRight}, {"Author", kRight}, {"Cities", kRight}, {"Tweets", kRight}, {"Where"}})},
      author_cities_(job.runtime()) {}

OutputFile* Answers::CreateCsv(const std::string& name, std::string_view header) {
  if (folder_.empty()) return nullptr;
  MakeFolder(folder_);
  OutputFile* file = &job_.CreateOutput(folder_ + (folder_.ends_with('/') ? "" : "/") + name);
  WriteLine(file, job_.main_worker(), std::string(header));
  return file;
}

void Answers::AddBusiestAuthor(Worker& worker, uint64_t place, uint64_t author, uint64_t tweets) {
  if (for_host_ != nullptr) for_host_->AddAuthor(worker, place, author, tweets);
  WriteLine(task1_, worker, fmt::format("#{},{},{}", place, author, tweets));
  busiest_.Add({std::to_string(place), std::to_string(author), FormatCount(tweets)});
}

void Answers::AddTravelledAuthor(Worker& worker, uint64_t place, uint64_t author, std::span<const uint64_t> tweets) {
  std::vector<size_t> cities;
  for (size_t city = 0; city < tweets.size(); ++city) {
    if (tweets[city] > 0) cities.push_back(city);
  }
  std::stable_sort(cities.begin(), cities.end(), [&](size_t a, size_t b) { return tweets[a] > tweets[b]; });

  uint64_t total = 0;
  std::string coded;
  std::string named;
  Buffer rows;
  std::vector<std::pair<std::string_view, uint64_t>> by_city;
  for (const size_t city : cities) {
    const std::string_view comma = total == 0 ? "" : ", ";
    coded += fmt::format("{}#{}{}", comma, tweets[city], city_codes_[city].substr(1));
    named += fmt::format("{}{} {}", comma, ShortCityName(city_codes_[city]), FormatCount(tweets[city]));
    total += tweets[city];
    by_city.emplace_back(city_codes_[city], tweets[city]);
    Buffer key;
    for (const uint64_t part : {~tweets[city], ~author, uint64_t{city}}) PutKey(key, part);
    AppendRow(rows, key.view(), "");
  }
  if (for_host_ != nullptr) for_host_->AddTraveller(worker, place, author, by_city);
  author_cities_.Add(worker, rows.view());
  const std::string field = CsvWriter().Field(fmt::format("{} (#{} tweets - {})", cities.size(), total, coded));
  WriteLine(task3_, worker, fmt::format("{},{},{}", place, author, field));
  travelled_.Add(
      {std::to_string(place), std::to_string(author), std::to_string(cities.size()), FormatCount(total), named});
}

void Answers::AddPlace(Worker& worker, std::string_view name, uint64_t tweets, PlaceMatch match) {
  if (for_host_ != nullptr) for_host_->AddPlace(worker, name, tweets, match.text);
  const std::string field = name.empty() ? "" : CsvWriter{.guard = CsvWriter::Guard::kFormulas}.Field(name);
  WriteLine(places_, worker, fmt::format("{},{},{}", field, tweets, match.text));
  if (match.is_city()) {
    tweets_by_city_[match.text] += tweets;
  } else {
    tweets_elsewhere_[match.is_code ? "rural" : match.text] += tweets;
  }
}

void Answers::Finish(uint64_t tweets) {
  WriteCities();
  WriteAuthorCities();
  NotePlaces(tweets);
}

void Answers::PrintTables() {
  job_.CreateOutput(std::string(kStandardOutput))
      .Write(job_.main_worker(), fmt::format("{}\n{}\n{}", busiest_.Render("Authors with the most tweets", "task1.csv"),
                                             cities_.Render("Tweets in each capital city", "task2.csv"),
                                             travelled_.Render("Authors in the most capital cities", "task3.csv")));
}

void Answers::WriteCities() {
  for (const auto& [code, tweets] : tweets_by_city_) {
    if (for_host_ != nullptr) for_host_->AddCity(job_.main_worker(), code, CityLabel(code), tweets);
    WriteLine(task2_, job_.main_worker(), fmt::format("{},{}", code, tweets));
    cities_.Add({std::string(code), std::string(CityLabel(code)), FormatCount(tweets)});
  }
}

void Answers::WriteAuthorCities() {
  Worker& worker = job_.main_worker();
  author_cities_.Sort(worker);
  while (const std::optional<Row> row = author_cities_.Next(worker)) {
    const std::string_view key = row->key();
    WriteLine(task3_1_, worker, fmt::format("{},{},{}", ~KeyAt(key, 8), city_codes_[KeyAt(key, 16)], ~KeyAt(key, 0)));
  }
}

void Answers::NotePlaces(uint64_t tweets) {
  uint64_t placed = 0;
  for (const auto& [code, count] : tweets_by_city_) placed += count;
  std::string note = fmt::format("{}: {} in capital cities", FormatCountOf(tweets, "tweet"), FormatCount(placed));
  for (const auto& [kind, count] : tweets_elsewhere_) {
    note += fmt::format(", {} {}", FormatCount(count), kind);
    placed += count;
  }
  if (placed < tweets) note += fmt::format(", {} with no place", FormatCount(tweets - placed));
  job_.Note(note);
}

}  // namespace muster::tweets
