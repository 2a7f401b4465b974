// The boundary between the typed templates and the engine, which sees only bytes.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <muster/detail/bytes.h>

namespace muster {

class Worker;

namespace detail {

// The worker that is running.
struct Lane {
  Worker* worker;
  std::size_t thread;
};

// Takes blocks of rows: each a 32-bit key length, a 32-bit value length, the key and the value.
struct Inlet {
  std::function<void(Lane, std::string_view block)> take;
  std::function<void(Lane)> finish;
};

struct Source {
  enum class Format : std::uint8_t { kLines, kEdges, kJson, kCsv, kParquet };
  enum class Type : std::uint8_t { kUint64, kInt64, kDouble, kText };

  Format format = Format::kLines;
  std::vector<std::string> inputs;
  std::vector<std::pair<std::string, Type>> fields;  // Paths, or CSV columns.
  std::optional<bool> header;
  std::optional<char> separator;
  std::optional<std::uint64_t> skip;
  bool plain_quotes = false;
  std::optional<char> escape;
  std::optional<char> comment;
  std::optional<char> decimal_separator;
  bool keep_empty_rows = false;
  bool null_padding = false;
  std::optional<std::string> comment_marks;  // Of an edge list.
};

// A batch of a source's records.
class Records {
 public:
  virtual std::size_t size() const = 0;
  virtual std::uint64_t input() const = 0;
  virtual std::uint64_t offset(std::size_t row) const = 0;
  virtual bool is_null(std::size_t row, std::size_t field) const = 0;
  virtual std::uint64_t bits(std::size_t row, std::size_t field) const = 0;
  virtual std::string_view text(std::size_t row, std::size_t field) const = 0;

  // Ends the job, or counts the record as skipped, as --on-error says.
  virtual void reject(std::size_t row, std::size_t field, std::string_view cause) const = 0;

 protected:
  ~Records() = default;
};

struct Reducer {
  struct Fold {
    char* state;
    const char* value;
  };

  std::function<void(Fold const*, std::size_t)> fold_in_place;  // For values of a fixed width, else empty.
  std::function<std::string_view(std::string_view state, std::string_view value)> combine;
};

// The next value of a group, valid until the next call.
using NextValue = std::function<std::optional<std::string_view>()>;

// A key as findings show it.
using NameOfKey = std::string (*)(std::string_view key);

enum class JoinKind : std::uint8_t { kInner, kLeft, kSemi };

struct Kept;

// One graph of stages, as it is built. What it is given lives until the graph has run.
class Plan {
 public:
  using Finish = std::function<void(Lane)>;

  virtual std::size_t threads() const = 0;
  virtual std::size_t block_bytes() const = 0;
  virtual void own(std::shared_ptr<void> part) = 0;
  virtual void*& outlet_of(const void* node) = 0;
  // For rows that are held back: `flush` passes them on before a checkpoint is saved.
  virtual void on_cut(Finish flush) = 0;

  virtual void scan(const Source& source, std::function<void(Lane, const Records&)> take, Finish finish) = 0;
  virtual void generate(std::uint64_t count, std::function<void(Lane, std::uint64_t)> take, Finish finish) = 0;
  virtual void replay(Kept& kept, Inlet out) = 0;

  virtual Inlet aggregate(Reducer reducer, Inlet out) = 0;
  // Keys end with the 32-bit length of their part that names the group.
  virtual Inlet group(std::function<void(Lane, std::string_view key, const NextValue&)> take, Finish finish,
                      NameOfKey name) = 0;
  virtual std::pair<Inlet, Inlet> join(
      JoinKind kind,
      std::function<void(Lane, std::string_view key, std::string_view left, std::optional<std::string_view> right)>
          take,
      Finish finish, NameOfKey name) = 0;

  virtual Inlet keep(std::shared_ptr<Kept>& kept) = 0;
  virtual Inlet write(const std::string& path) = 0;
  // After the run, `done` gets the values of the `limit` smallest keys, end to end: on rank 0 or on every rank.
  virtual Inlet gather(std::uint64_t limit, std::size_t element_bytes, bool everywhere,
                       std::function<void(std::uint64_t count, std::string_view values)> done) = 0;

 protected:
  ~Plan() = default;
};

// A job on one rank.
class Session {
 public:
  virtual int rank() const = 0;
  virtual int ranks() const = 0;
  virtual const std::vector<std::string>& arguments() const = 0;
  virtual std::string broadcast(std::string_view bytes) = 0;

  // Adds an action to those that the next run_actions runs together. All ranks must give the same `name`.
  virtual void add_action(std::string_view name, std::function<void(Plan&)> wire) = 0;
  virtual void run_actions() = 0;

 protected:
  ~Session() = default;
};

int run(int argc, char** argv, const std::function<void(Session&)>& body);

}  // namespace detail
}  // namespace muster
