#pragma once

#include "job/job.h"

namespace muster::tweets {

// The answers for a job's host, which gets four tables in the order of these functions. Each may run on another thread.
class AnswerTables {
 public:
  // On every rank.
  explicit AnswerTables(Job& job);

  void AddAuthor(Worker& worker, uint64_t rank, uint64_t author, uint64_t tweets);
  void AddCity(Worker& worker, std::string_view code, std::string_view city, uint64_t tweets);
  // `by_city` has the codes of the cities, each with its tweets.
  void AddTraveller(Worker& worker, uint64_t rank, uint64_t author,
                    std::span<const std::pair<std::string_view, uint64_t>> by_city);
  void AddPlace(Worker& worker, std::string_view name, uint64_t tweets, std::string_view match);

 private:
  arrow::TableBuilder& authors_;
  arrow::TableBuilder& cities_;
  arrow::TableBuilder& travellers_;
  arrow::TableBuilder& places_;
};

}  // namespace muster::tweets
