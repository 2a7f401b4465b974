// What the statements of a script can name.
#pragma once

#include "formats/arrow/arrow_source.h"
#include "sql/sources/source.h"
#include "sql/sources/stored_rows.h"

namespace muster::sql {

enum class Clock : uint8_t;

// What CREATE TABLE has made.
struct StoredTable {
  struct Column {
    std::string name;
    Type type;
    Source* source = nullptr;  // Which knows the types of its fields, if it is JSON from a file.
    Shape* shape = nullptr;
    Clock clock{};
  };

  std::vector<Column> columns;  // The rows have one more before these, which orders them.
  std::shared_ptr<StoredRows> rows = std::make_shared<StoredRows>();
};

// A view or a table; or neither, for DROP.
struct Definition {
  Alias name;
  std::shared_ptr<const Query> view;
  std::shared_ptr<StoredTable> table;
};

class Catalog {
 public:
  // Collective.
  explicit Catalog(Job& job, std::span<const arrow::GivenTable> given = {});

  // Collective. Equal sources are shared, and so are their scans.
  Source& Open(const SourceSpec& spec);
  std::deque<Source>& sources() { return sources_; }

  // The tables of the job's host, which any definition hides. OpenGiven is as Open.
  std::span<const arrow::GivenTable> given() const { return given_; }
  Source& OpenGiven(const std::string& name);

  // In the order of the script. A statement or a view sees those before it, and of one name the last.
  std::vector<Definition>& definitions() { return definitions_; }

  // When the script began, on rank 0 of its first run.
  Int now() const { return now_; }

  // The values of a PIVOT's column, as text, once a pass has looked for them.
  std::map<const void*, std::vector<std::string>>& pivot_values() { return pivot_values_; }

 private:
  Job& job_;
  std::span<const arrow::GivenTable> given_;
  Int now_;
  std::map<std::string, arrow::HeldTable> held_;
  std::deque<Source> sources_;
  std::vector<Definition> definitions_;
  std::map<const void*, std::vector<std::string>> pivot_values_;
};

}  // namespace muster::sql
