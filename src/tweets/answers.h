#pragma once

#include <map>
#include <span>

#include "job/job.h"
#include "job/text_table.h"
#include "ops/rows/sorter.h"
#include "tweets/answer_tables.h"
#include "tweets/place_rule.h"

namespace muster::tweets {

// Writes the answers, on rank 0, as their rows arrive: to the CSV files, if there is a folder, and to the tables for
// standard output. Each of the three Add functions may run on another thread, one call at a time.
class Answers {
 public:
  // `folder` may be empty, and `for_host` null.
  Answers(Job& job, const std::string& folder, const std::vector<std::string>& city_codes, AnswerTables* for_host);

  void AddBusiestAuthor(Worker& worker, uint64_t place, uint64_t author, uint64_t tweets);
  // `tweets` has a count for each city code.
  void AddTravelledAuthor(Worker& worker, uint64_t place, uint64_t author, std::span<const uint64_t> tweets);
  void AddPlace(Worker& worker, std::string_view name, uint64_t tweets, PlaceMatch match);

  // Writes the rest, and notes in the summary where the tweets were made.
  void Finish(uint64_t tweets);
  void PrintTables();

 private:
  // A table that shows its first rows and counts the others.
  struct Listing {
    void Add(std::vector<std::string> cells);
    std::string Render(std::string_view title, std::string_view file) const;

    TextTable table;
    uint64_t rows = 0;
  };

  OutputFile* CreateCsv(const std::string& name, std::string_view header);
  void WriteCities();
  void WriteAuthorCities();
  void NotePlaces(uint64_t tweets);

  Job& job_;
  const std::string folder_;
  const std::vector<std::string>& city_codes_;
  AnswerTables* for_host_;
  OutputFile* task1_;
  OutputFile* task2_;
  OutputFile* task3_;
  OutputFile* task3_1_;
  OutputFile* places_;
  Listing busiest_;
  Listing cities_;
  Listing travelled_;
  Sorter author_cities_;
  std::map<std::string_view, uint64_t> tweets_by_city_;
  std::map<std::string_view, uint64_t> tweets_elsewhere_;
};

}  // namespace muster::tweets
