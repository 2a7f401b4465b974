#include "planning/scale.h"

#include <filesystem>
#include <fstream>
#include <random>

#include <absl/strings/str_split.h>
#include <fmt/core.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include "base/text.h"
#include "base/units.h"
#include "planning/child.h"
#include "planning/scaling.h"
#include "profile/timeline.h"
#include "report/profile_file.h"
#include "storage/file_identity.h"
#include "storage/input/input_file.h"

namespace muster::planning {
namespace {

class Digest {
 public:
  Digest() { XXH3_64bits_reset(&state_); }
  void Add(std::string_view bytes) { XXH3_64bits_update(&state_, bytes.data(), bytes.size()); }
  uint64_t value() const { return XXH3_64bits_digest(&state_); }

 private:
  XXH3_state_t state_{};
};

void ForEachPiece(Worker& worker, const std::string& path, FunctionRef<void(std::string_view)> take) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw SystemError("cannot read", path);
  for (std::string piece(kMiB, '\0'); file.read(piece.data(), std::ssize(piece)).gcount() > 0; worker.Poll()) {
    take({piece.data(), static_cast<size_t>(file.gcount())});
  }
}

class Study {
 public:
  Study(Job& job, const ScaleOptions& options)
      : job_(job),
        options_(options),
        // Rank 0 may be on another host, which more likely shares the working folder.
        profile_path_(
            (options.ranks.empty() ? std::filesystem::temp_directory_path() : std::filesystem::current_path()) /
            fmt::format(".muster-{:08x}.profile", std::random_device()())) {}
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;
  ~Study() { unlink(profile_path_.c_str()); }

  std::vector<Layout> Run() {
    std::vector<Layout> layouts = ListLayouts();
    Say("warming up on 1 x 1");
    RunOnce(layouts.front());
    std::vector<Layout*> order;
    order.reserve(layouts.size());
    for (Layout& layout : layouts) order.push_back(&layout);
    // Shuffled within each round, so that a drift in the machine's speed hits all layouts alike.
    std::mt19937 random(std::random_device{}());
    for (uint64_t round = 1; round <= options_.repeats; ++round) {
      Say(fmt::format("round {} of {}", round, options_.repeats));
      std::ranges::shuffle(order, random);
      for (Layout* layout : order) layout->runs.push_back(RunOnce(*layout));
    }
    return layouts;
  }

 private:
  void Say(const std::string& line) const {
    if (!options_.quiet) job_.Say(line);
  }

  std::vector<Layout> ListLayouts() const {
    std::set<std::pair<uint64_t, uint64_t>> shapes = {{1, 1}};
    for (const uint64_t threads : options_.threads) {
      shapes.emplace(1, threads);
      for (const uint64_t ranks : options_.ranks) shapes.emplace(ranks, threads);
    }
    std::vector<Layout> layouts;
    layouts.reserve(shapes.size());
    for (const auto& [ranks, threads] : shapes) layouts.push_back({ranks, threads});
    return layouts;
  }

  std::vector<std::string> CommandFor(const Layout& layout) const {
    std::vector<std::string> words;
    if (layout.ranks > 1) {
      words = absl::StrSplit(options_.launcher, ' ', absl::SkipEmpty());
      words.insert(words.end(), {"-n", std::to_string(layout.ranks)});
    }
    const auto own_arguments = std::ranges::find(options_.job, "--");
    words.insert(words.end(), options_.job.begin(), own_arguments);
    words.insert(words.end(), {"--threads", std::to_string(layout.threads), "--profile", profile_path_, "--quiet"});
    words.insert(words.end(), own_arguments, options_.job.end());
    return words;
  }

  void CheckFiles(const Profile& profile) const {
    if (std::ranges::count(profile.inputs, kStandardInput) > 0)
      throw UsageError("the job reads standard input, which cannot be read again; give it a file");
    const auto refuse_if_report = [&](const std::string& path) {
      if (!options_.report.empty() && IsSameFile(path, options_.report)) {
        throw UsageError(fmt::format("--report would replace {}, which the job reads or writes", path));
      }
    };
    std::ranges::for_each(profile.inputs, refuse_if_report);
    for (const RankProfile& rank : profile.ranks) std::ranges::for_each(rank.outputs, refuse_if_report);
  }

  TimedRun RunOnce(Layout& layout) {
    const std::string name =
        fmt::format("{} of {}", FormatCountOf(layout.ranks, "rank"), FormatCountOf(layout.threads, "thread"));
    unlink(profile_path_.c_str());
    Digest digest;
    const Exit exit =
        RunChild(job_.main_worker(), CommandFor(layout), [&](std::string_view bytes) { digest.Add(bytes); });
    if (exit.code != 0) {
      throw Error(fmt::format("the job failed on {}, with exit code {}:\n{}", name, exit.code,
                              exit.errors.substr(0, exit.errors.find_last_not_of('\n') + 1)));
    }
    if (!std::filesystem::exists(profile_path_))
      throw Error("the job wrote no profile; it must be muster, or a program built on its library");
    std::string text;
    ForEachPiece(job_.main_worker(), profile_path_, [&](std::string_view piece) { text += piece; });
    const Profile profile = ParseProfile(text, "the job's profile");
    if (profile.ranks.size() != layout.ranks) {
      throw Error(fmt::format("the launcher started {} instead of {}", FormatCountOf(profile.ranks.size(), "rank"),
                              layout.ranks));
    }
    CheckFiles(profile);
    layout.oversubscribed |= profile.CrowdedRank().has_value();

    // In the order of their names, the ranks' parts are the one file.
    std::set<std::string> files;
    for (const RankProfile& rank : profile.ranks) files.insert(rank.outputs.begin(), rank.outputs.end());
    for (const std::string& path : files)
      ForEachPiece(job_.main_worker(), path, [&](std::string_view piece) { digest.Add(piece); });
    if (expected_.value_or(digest.value()) != digest.value()) {
      throw Error(fmt::format("the output on {} differs from that of the first run, on one worker", name));
    }
    expected_ = digest.value();
    return {exit.seconds, profile.total_work_s(),
            std::max(exit.seconds - profile.wall_s, 0.0) + SerialTime(profile).total_s};
  }

  Job& job_;
  const ScaleOptions& options_;
  const std::string profile_path_;
  std::optional<uint64_t> expected_;
};

}  // namespace

void StudyScaling(Job& job, const ScaleOptions& options) {
  // Unless told otherwise, Open MPI binds a rank's threads to one core, and refuses more ranks than cores.
  setenv("OMPI_MCA_hwloc_base_binding_policy", "none", 0);
  setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", 0);
  OutputFile* const page = options.report.empty() ? nullptr : &job.CreateOutput(options.report);

  const Scaling scaling(Study(job, options).Run());
  std::vector<std::string> words = options.job;
  words[0].erase(0, words[0].rfind('/') + 1);
  if (page != nullptr) page->Write(job.main_worker(), ScalingPage(scaling, CommandText(words)));
  job.CreateOutput(std::string(kStandardOutput))
      .Write(job.main_worker(), options.json ? ScalingJson(scaling, CommandText(words)) : ScalingText(scaling));
}

}  // namespace muster::planning
