// muster's library: typed datasets that are worked on by threads or MPI ranks, in bounded memory. docs/library.md is
// the guide. Everything outside muster::detail keeps working in later releases.
#pragma once

#include <charconv>

#include <muster/dataset.h>
#include <muster/exact_sum.h>

namespace muster {

// What a JSON value can be read as.
template <class T>
concept JsonScalar = std::same_as<T, std::string> || std::same_as<T, std::int64_t> || std::same_as<T, std::uint64_t> ||
                     std::same_as<T, double>;

// What a CSV field can be read as.
template <class T>
concept CsvScalar = std::same_as<T, std::string> || std::same_as<T, std::int64_t> || std::same_as<T, double>;

// What is unset is judged from each file, as docs/csv.md says.
struct CsvOptions {
  std::optional<bool> header{};
  std::optional<char> separator{};
  std::optional<std::uint64_t> skip{};      // Lines above the table.
  bool plain_quotes = false;                // A double quote is text like any other.
  std::optional<char> escape{};             // Inside quotes it stands before a quote, as a backslash may.
  std::optional<char> comment{};            // Rows that begin with it are left out.
  std::optional<char> decimal_separator{};  // '.' or ','
  bool keep_empty_rows = false;             // As rows with nothing in any column.
  bool null_padding = false;                // A row may lack its last fields.
};

namespace detail {

// Context::EdgeOptions. What is unset is judged from each file.
struct EdgeListOptions {
  std::optional<bool> header{};          // As muster friends' --header and --no-header.
  std::optional<std::string> comment{};  // As its --comment.
};

}  // namespace detail

// A rank's view of the job, and the sources of datasets. Use it only on the thread that muster::run gives it to.
//
// An input is a file, a folder, a glob or "-", plain or compressed. Elements come in the order of the inputs.
class Context {
 public:
  using Inputs = std::vector<std::string>;

  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  int rank() const { return session_.rank(); }
  int ranks() const { return session_.ranks(); }

  // The program's arguments, without muster's own options. Those that begin with a dash must follow "--".
  const std::vector<std::string>& arguments() const { return session_.arguments(); }

  // Each line, without its line break.
  Dataset<std::string> lines(Inputs inputs) const {
    return scan<std::string>(source_of(detail::Source::Format::kLines, std::move(inputs)),
                             [](const detail::Records& records, std::size_t row, std::string& line) {
                               return parse(records, row, 0, line);
                             });
  }

  using EdgeOptions = detail::EdgeListOptions;

  // The source and target of each row of an edge list, repeats and self loops included.
  template <class Id = std::uint64_t>
    requires std::integral<Id> || std::same_as<Id, std::string>
  Dataset<std::pair<Id, Id>> edges(Inputs inputs, const EdgeOptions& options = {}) const {
    detail::Source source = source_of(detail::Source::Format::kEdges, std::move(inputs));
    source.header = options.header;
    source.comment_marks = options.comment;
    return scan<std::pair<Id, Id>>(source,
                                   [](const detail::Records& records, std::size_t row, std::pair<Id, Id>& edge) {
                                     return parse(records, row, 0, edge.first) && parse(records, row, 1, edge.second);
                                   });
  }

  // The values at the given paths of each JSON record, empty where it has null or nothing.
  //   json<std::uint64_t, std::string>(inputs, {"data.author_id", "includes.places[0].full_name"})
  template <JsonScalar... Fields>
  Dataset<std::tuple<std::optional<Fields>...>> json(Inputs inputs,
                                                     const std::array<std::string, sizeof...(Fields)>& paths) const {
    return scan_fields<Fields...>(source_of(detail::Source::Format::kJson, std::move(inputs)), paths);
  }

  // The named columns of each row, empty where the field is. Names match in any letter case; without a header they are
  // "column0", "column1" and so on.
  //   csv<std::string, double>(inputs, {"station", "temperature"})
  template <CsvScalar... Fields>
  Dataset<std::tuple<std::optional<Fields>...>> csv(Inputs inputs,
                                                    const std::array<std::string, sizeof...(Fields)>& columns,
                                                    const CsvOptions& options = {}) const {
    detail::Source source = source_of(detail::Source::Format::kCsv, std::move(inputs));
    source.header = options.header;
    source.separator = options.separator;
    source.skip = options.skip;
    source.plain_quotes = options.plain_quotes;
    source.escape = options.escape;
    source.comment = options.comment;
    source.decimal_separator = options.decimal_separator;
    source.null_padding = options.null_padding;
    source.keep_empty_rows = options.keep_empty_rows;
    return scan_fields<Fields...>(std::move(source), columns);
  }

  // The named columns of each row, or fields of its structs, empty where the value is null. Any column can be read as
  // text, any number as a double, and a whole number as any type that holds it.
  //   parquet<std::string, double>(inputs, {"station", "reading.temperature"})
  template <JsonScalar... Fields>
  Dataset<std::tuple<std::optional<Fields>...>> parquet(Inputs inputs,
                                                        const std::array<std::string, sizeof...(Fields)>& paths) const {
    return scan_fields<Fields...>(source_of(detail::Source::Format::kParquet, std::move(inputs)), paths);
  }

  // function(0), function(1), ..., function(count - 1).
  template <std::invocable<std::uint64_t> Function>
  auto generate(std::uint64_t count, Function function) const {
    using T = detail::Result<Function, std::uint64_t>;
    return Dataset<T>(session_, detail::make_node<T>([=](detail::Plan& plan, const detail::Outlet<T>& out) {
                        const auto make = [&](detail::Lane lane, std::uint64_t index) {
                          const std::uint64_t position = detail::big_endian(index);
                          out.push(function(index), {lane, detail::bytes_of(position)});
                        };
                        plan.generate(count, make, out.finisher());
                      }));
  }

  // Collective. Rank 0's value, on every rank.
  template <class T>
  T broadcast(const T& value) const {
    detail::Bytes bytes;
    detail::encode(bytes, value);
    return detail::decoded<T>(session_.broadcast(bytes.view()));
  }

 private:
  friend int run(int argc, char** argv, const std::function<void(Context&)>& body);

  explicit Context(detail::Session& session) : session_(session) {}

  static detail::Source source_of(detail::Source::Format format, Inputs inputs) {
    detail::Source source;
    source.format = format;
    source.inputs = std::move(inputs);
    return source;
  }

  template <class... Fields>
  auto scan_fields(detail::Source source, const std::array<std::string, sizeof...(Fields)>& names) const {
    using Record = std::tuple<std::optional<Fields>...>;
    std::size_t next = 0;
    source.fields = {{names[next++], type_of<Fields>()}...};
    return scan<Record>(source, [](const detail::Records& records, std::size_t row, Record& record) {
      std::size_t field = 0;
      std::apply([&](auto&... values) { (read_field(records, row, field++, values), ...); }, record);
      return true;
    });
  }

  template <class T, class Fill>
  Dataset<T> scan(const detail::Source& source, Fill fill) const {
    return {session_, detail::make_node<T>([=](detail::Plan& plan, const detail::Outlet<T>& out) {
              const auto take = [&, elements = detail::PerLane<T>(plan)](detail::Lane lane,
                                                                         const detail::Records& records) {
                std::array<std::uint64_t, 2> position = {detail::big_endian(records.input())};
                for (std::size_t row = 0, rows = records.size(); row < rows; ++row) {
                  position[1] = detail::big_endian(records.offset(row));
                  if (fill(records, row, elements[lane])) out.push(elements[lane], {lane, detail::bytes_of(position)});
                }
              };
              plan.scan(source, take, out.finisher());
            })};
  }

  template <class T>
  static bool parse(const detail::Records& records, std::size_t row, std::size_t field, T& value) {
    const std::string_view text = records.text(row, field);
    if constexpr (std::integral<T>) {
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
      const bool padded = text.size() > 1 && text[0] == '0';  // 007 is not the user 7.
      if (error == std::errc() && end == text.data() + text.size() && !padded) return true;
      records.reject(row, field, "is not a whole number of the type that the program reads");
      return false;
    } else {
      value.assign(text);
      return true;
    }
  }

  template <class T>
  static void read_field(const detail::Records& records, std::size_t row, std::size_t field, std::optional<T>& value) {
    if (records.is_null(row, field)) {
      value.reset();
    } else if constexpr (std::same_as<T, std::string>) {
      value = records.text(row, field);
    } else {
      value = std::bit_cast<T>(records.bits(row, field));
    }
  }

  template <class T>
  static constexpr detail::Source::Type type_of() {
    using enum detail::Source::Type;
    return std::same_as<T, std::string> ? kText
           : std::same_as<T, double>    ? kDouble
           : std::is_signed_v<T>        ? kInt64
                                        : kUint64;
  }

  detail::Session& session_;
};

// All of main: reads the options of every job, joins the ranks that a launcher started, calls `body` on each rank, and
// returns the exit code. If anything throws on any rank, all ranks end and its what() is printed once. It has the
// signals that end a job only until it returns, and may then be called again.
inline int run(int argc, char** argv, const std::function<void(Context&)>& body) {
  return detail::run(argc, argv, [&](detail::Session& session) {
    Context context(session);
    body(context);
  });
}

}  // namespace muster
