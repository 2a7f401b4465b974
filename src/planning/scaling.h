// What timed runs say about how a job scales. docs/explain.md defines the figures.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace muster::planning {

struct TimedRun {
  double seconds = 0;  // Of the whole command.
  double total_work_s = 0;
  double serial_s = 0;  // Starting, ending, and one worker busy alone.
};

// A median, and the two values between which the true one lies with probability `coverage`.
struct Estimate {
  static Estimate Of(std::vector<double> values);

  double median = 0;
  double low = 0;
  double high = 0;
  double coverage = 0;
};

struct Layout {
  uint64_t workers() const { return ranks * threads; }

  uint64_t ranks = 1;
  uint64_t threads = 1;
  bool oversubscribed = false;
  std::vector<TimedRun> runs;
};

struct Scaling {
  struct Point {
    Layout layout;
    Estimate seconds;
    double speedup = 1;
    double efficiency = 1;
    double total_work_s = 0;
    double work_growth = 1;
    std::optional<double> karp_flatt;  // These three need several workers.
    std::optional<double> serial_s;
    std::optional<double> serial_fraction;  // Of the one worker's time.
  };

  // Of Amdahl's law. Layouts of several ranks have one of their own, since they pay for starting MPI.
  struct Fit {
    bool of_ranks = false;
    double serial_fraction = 0;
    Point largest;  // Of the layouts that it rests on.
  };

  // The first layout is the one worker.
  explicit Scaling(const std::vector<Layout>& layouts);

  std::vector<Point> points;
  std::vector<Fit> fits;  // Of layouts with a core for each worker, if they are faster than one worker.
};

std::string ScalingText(const Scaling& scaling);

// `job` is its command line.
std::string ScalingJson(const Scaling& scaling, const std::string& job);
std::string ScalingPage(const Scaling& scaling, const std::string& job);

}  // namespace muster::planning
