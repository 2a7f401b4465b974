#include "tweets/answer_tables.h"

#include "columns/nested.h"

namespace muster::tweets {
namespace {

arrow::TableBuilder& AddTable(Job& job, arrow::Fields columns) {
  return job.tables().emplace_back(job.MakeTable(std::move(columns)));
}

template <class... Cells>
void AddRowOf(arrow::TableBuilder& table, Worker& worker, Cells... cells) {
  table.AddRow(worker, std::array{Scalar::Of(cells)...});
}

}  // namespace

AnswerTables::AnswerTables(Job& job)
    : authors_(AddTable(job, {{"rank", Type::kInt}, {"author_id", Type::Integer(64, false)}, {"tweets", Type::kInt}})),
      cities_(AddTable(job, {{"code", Type::kText}, {"city", Type::kText}, {"tweets", Type::kInt}})),
      travellers_(AddTable(job, {{"rank", Type::kInt},
                                 {"author_id", Type::Integer(64, false)},
                                 {"cities", Type::kInt},
                                 {"tweets", Type::kInt},
                                 {"by_city", Type::MapOf(Type::kText, Type::kInt)}})),
      places_(AddTable(job, {{"place", Type::kText}, {"tweets", Type::kInt}, {"match", Type::kText}})) {}

void AnswerTables::AddAuthor(Worker& worker, uint64_t rank, uint64_t author, uint64_t tweets) {
  AddRowOf(authors_, worker, rank, Huge(author), tweets);
}

void AnswerTables::AddCity(Worker& worker, std::string_view code, std::string_view city, uint64_t tweets) {
  AddRowOf(cities_, worker, code, city, tweets);
}

void AnswerTables::AddTraveller(Worker& worker, uint64_t rank, uint64_t author,
                                std::span<const std::pair<std::string_view, uint64_t>> by_city) {
  Buffer entries;
  uint64_t total = 0;
  for (const auto& [code, tweets] : by_city) {
    BeginNestedItem(entries);
    AppendTextItem(entries, code);
    AppendItem(entries, Type::kInt, Scalar::Of(tweets));
    EndNestedItem(entries);
    total += tweets;
  }
  AddRowOf(travellers_, worker, rank, Huge(author), uint64_t{by_city.size()}, total, entries.view());
}

void AnswerTables::AddPlace(Worker& worker, std::string_view name, uint64_t tweets, std::string_view match) {
  AddRowOf(places_, worker, name, tweets, match);
}

}  // namespace muster::tweets
