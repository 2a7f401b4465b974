#include "storage/input/input_list.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include <fmt/core.h>

#include "cluster/collectives.h"
#include "storage/input/glob.h"
#include "storage/input/input_file.h"
#include "storage/input/input_stamps.h"

namespace muster {
namespace {

namespace fs = std::filesystem;

// A file as one rank sees it. Ranks mean the same file when `pattern` and `name` agree.
struct Sighting {
  uint64_t pattern = 0;
  std::string name;
  std::string path;
  uint64_t size = 0;
  uint64_t fingerprint = 0;  // 0 if none was taken.

  auto key() const { return std::pair(pattern, name); }
};

std::vector<std::string> ExpandGlob(const std::string& pattern, std::set<std::string>& warnings) {
  std::error_code ignored;
  if (pattern == kStandardInput || fs::exists(pattern, ignored)) return {pattern};
  return Glob(pattern, warnings);
}

std::vector<std::string> ExpandFolder(const std::string& path) {
  std::error_code error;
  if (path == kStandardInput || !fs::is_directory(path, error)) return {path};
  std::vector<std::string> files;
  fs::recursive_directory_iterator entry(path, fs::directory_options::follow_directory_symlink, error);
  for (; !error && entry != end(entry); entry.increment(error)) {
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code ignored; !entry->is_directory(ignored)) {
      files.push_back(entry->path());
    }
  }
  if (error) throw HostError(fmt::format("cannot list {}: {}", path, error.message()));
  std::sort(files.begin(), files.end());
  return files;
}

// `by_path` names a file by its whole path. Otherwise the ranks were each given their own folder or files, and it is
// named by what follows that folder.
std::vector<Sighting> Look(const std::vector<std::string>& patterns, bool by_path, bool with_pipes,
                           std::set<std::string>& warnings) {
  std::vector<Sighting> sightings;
  for (size_t index = 0; index < patterns.size(); ++index) {
    for (const std::string& match : ExpandGlob(patterns[index], warnings)) {
      for (const std::string& path : ExpandFolder(match)) {
        const Input input = FindInput(path);
        if (input.size == kEndOfInput && !with_pipes) continue;
        const fs::path short_name =
            path == match ? fs::path(path).filename() : fs::path(path).lexically_relative(match);
        sightings.push_back({by_path ? index : 0, by_path ? path : short_name.native(), path, input.size});
      }
    }
  }
  return sightings;
}

// Tells apart pieces that were cut to one size and given one name on every host.
void TakeFingerprint(Sighting& file) {
  if (file.size == kEndOfInput) return;
  const std::optional<uint64_t> fingerprint = FingerprintOf(file.path, file.size);
  if (!fingerprint) throw SystemError("cannot open", file.path);
  file.fingerprint = *fingerprint;
}

Buffer Pack(const std::vector<Sighting>& sightings, const std::set<std::string>& warnings) {
  Buffer out;
  out.Put<uint64_t>(warnings.size());
  for (const std::string& warning : warnings) out.PutText(warning);
  for (const Sighting& sighting : sightings) {
    out.Put(sighting.pattern);
    out.PutText(sighting.name);
    out.PutText(sighting.path);
    out.Put(sighting.size);
    out.Put(sighting.fingerprint);
  }
  return out;
}

struct Piece {
  Input input;
  uint64_t fingerprint = 0;
  std::map<int, std::string> other_paths;  // By rank, where it differs from input.path.
};
using Pieces = std::map<std::pair<uint64_t, std::string>, Piece>;

void AddSightings(Pieces& pieces, int rank, ByteReader& in, bool local_inputs) {
  while (!in.done()) {
    const Sighting seen{in.Get<uint64_t>(), std::string(in.GetText()), std::string(in.GetText()), in.Get<uint64_t>(),
                        in.Get<uint64_t>()};
    Piece& piece = pieces.try_emplace(seen.key(), Piece{{seen.path, seen.size}, seen.fingerprint}).first->second;
    std::vector<int>& holders = piece.input.ranks;
    if (!holders.empty() && holders.back() == rank) {
      throw Error(fmt::format("rank {} has two inputs named {}; give every rank the same arguments", rank, seen.name));
    }
    const std::string_view advice = local_inputs
                                        ? "pieces that differ need different names"
                                        : "if each host has its own pieces, name them apart and use --local-inputs";
    if (seen.size != piece.input.size) {
      throw Error(fmt::format("{} has {} bytes on rank {} but {} on rank {}; {}", seen.name, piece.input.size,
                              holders.front(), seen.size, rank, advice));
    }
    if (seen.fingerprint != piece.fingerprint && seen.fingerprint != 0 && piece.fingerprint != 0) {
      throw Error(
          fmt::format("{} holds other bytes on rank {} than on rank {}; {}", seen.name, rank, holders.front(), advice));
    }
    holders.push_back(rank);
    if (seen.path != piece.input.path) piece.other_paths[rank] = seen.path;
  }
}

void RequireSeenByAll(const Input& input, int ranks) {
  if (std::ssize(input.ranks) == ranks || input.size == kEndOfInput) return;
  int blind = 0;
  while (blind < std::ssize(input.ranks) && input.ranks[blind] == blind) ++blind;
  throw Error(fmt::format("rank {} sees {} but rank {} does not; without a shared file system, use --local-inputs",
                          input.ranks.front(), input.path, blind));
}

[[noreturn]] void RefuseUnmatched(const std::string& pattern) {
  if (!HasWildcard(pattern)) FindInput(pattern);  // Throws, if it knows why.
  throw Error(fmt::format("there are no files in {}", pattern));
}

void RequireEveryPatternMatched(const Pieces& pieces, const std::vector<std::string>& patterns) {
  for (size_t index = 0; index < patterns.size(); ++index) {
    const auto first = pieces.lower_bound({index, ""});
    if (first == pieces.end() || first->first.first != index) RefuseUnmatched(patterns[index]);
  }
}

Buffer Pack(const Pieces& pieces, int ranks) {
  Buffer out;
  for (const auto& [key, piece] : pieces) {
    out.PutText(piece.input.path);
    out.Put(piece.input.size);
    const bool everywhere = std::ssize(piece.input.ranks) == ranks;
    out.Put<uint64_t>(everywhere ? 0 : piece.input.ranks.size());
    for (const int rank : everywhere ? std::vector<int>() : piece.input.ranks) out.Put(rank);
    out.Put<uint64_t>(piece.other_paths.size());
    for (const auto& [rank, path] : piece.other_paths) {
      out.Put(rank);
      out.PutText(path);
    }
  }
  return out;
}

std::vector<Input> Unpack(std::string_view packed, int own_rank) {
  std::vector<Input> inputs;
  for (ByteReader in(packed); !in.done();) {
    Input& input = inputs.emplace_back(Input{std::string(in.GetText()), in.Get<uint64_t>()});
    input.ranks.resize(in.Get<uint64_t>());
    for (int& rank : input.ranks) rank = in.Get<int>();
    for (auto others = in.Get<uint64_t>(); others > 0; --others) {
      const int rank = in.Get<int>();
      const std::string_view path = in.GetText();
      if (rank == own_rank) input.path = path;
    }
  }
  inputs.shrink_to_fit();
  return inputs;
}

bool SameOnEveryRank(Cluster& cluster, const std::vector<std::string>& patterns) {
  Buffer mine;
  for (const std::string& pattern : patterns) mine.PutText(pattern);
  const bool same = Broadcast(cluster.network(), cluster.worker(0), mine.view()) == mine.view();
  return AllSum(cluster.network(), cluster.worker(0), {same ? 0U : 1U}).front() == 0;
}

}  // namespace

Input FindInput(const std::string& path) {
  if (path == kStandardInput) return {path, kEndOfInput};
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw SystemError("cannot open", path);
  return {path, S_ISREG(status.st_mode) ? static_cast<uint64_t>(status.st_size) : kEndOfInput};
}

std::vector<Input> ListOwnInputs(const std::vector<std::string>& patterns, const WarningSink& warn) {
  std::vector<Input> inputs;
  for (const std::string& pattern : patterns) {
    std::set<std::string> warnings;
    const std::vector<Sighting> sightings = Look({pattern}, true, true, warnings);
    std::ranges::for_each(warnings, warn);
    if (sightings.empty()) RefuseUnmatched(pattern);
    for (const Sighting& seen : sightings) inputs.push_back({seen.path, seen.size});
  }
  return inputs;
}

std::vector<Input> ListInputs(Cluster& cluster, const std::vector<std::string>& patterns, bool local_inputs,
                              const WarningSink& warn) {
  if (std::count(patterns.begin(), patterns.end(), kStandardInput) > 1) throw UsageError("'-' is given twice");
  const bool by_path = SameOnEveryRank(cluster, patterns);
  std::set<std::string> warnings;
  std::vector<Sighting> sightings = Look(patterns, by_path, cluster.rank() == 0, warnings);
  // Files that are said to be shared are only spot-checked: there may be thousands, on a slow file system.
  constexpr size_t kSpotChecks = 4;
  const size_t checked = cluster.ranks() == 1 ? 0
                         : local_inputs       ? sightings.size()
                                              : std::min(sightings.size(), kSpotChecks);
  for (Sighting& file : std::span(sightings).first(checked)) TakeFingerprint(file);
  const Buffer mine = Pack(std::exchange(sightings, {}), warnings);
  const auto merge = [&](const std::vector<std::string_view>& lists) {
    Pieces pieces;
    for (int rank = 0; rank < cluster.ranks(); ++rank) {
      ByteReader in(lists[rank]);
      for (auto count = in.Get<uint64_t>(); count > 0; --count) {
        const std::string warning(in.GetText());
        if (rank == 0) warn(warning);
        if (warnings.insert(warning).second) warn(fmt::format("{} ({})", warning, cluster.network().NameOf(rank)));
      }
      AddSightings(pieces, rank, in, local_inputs);
    }
    if (by_path || pieces.empty()) RequireEveryPatternMatched(pieces, patterns);
    for (const auto& [key, piece] : pieces) {
      if (!local_inputs) RequireSeenByAll(piece.input, cluster.ranks());
    }
    return Pack(pieces, cluster.ranks());
  };
  return Unpack(Decide(cluster.network(), cluster.worker(0), mine.view(), merge), cluster.rank());
}

}  // namespace muster
