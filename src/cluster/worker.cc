#include "cluster/worker.h"

#include <list>

namespace muster {
namespace {

// Sets a variable until the end of the scope.
template <class T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = before_; }

 private:
  T& variable_;
  T before_;
};

}  // namespace

void Worker::Run(std::span<Stage* const> stages) {
  const PhaseScope phase(recorder_, Phase::kCompute);
  const Override running(stages_, stages);
  std::list<Task> tasks;
  for (Stage* stage : stages) tasks.push_back(stage->Run(*this));
  while (!tasks.empty()) {
    const uint64_t seen_rings = doorbell_->rings();
    bool ran = Serve();
    for (Task& task : tasks) ran |= task.Step();
    tasks.remove_if([](const Task& task) { return task.done(); });
    if (!ran) Sleep(seen_rings);
  }
}

void Worker::WaitUntil(FunctionRef<bool()> condition) {
  MUSTER_CHECK(!serving_);
  for (uint64_t seen_rings = doorbell_->rings(); !condition(); seen_rings = doorbell_->rings()) {
    if (!Serve()) Sleep(seen_rings);
  }
}

void Worker::Doze(FunctionRef<bool()> ready, Recorder::Clock::duration longest) {
  Poll();
  const PhaseScope phase(recorder_, Phase::kWait);
  network_->WaitFor(ready, Recorder::Clock::now() + longest);
  Poll();
}

bool Worker::Serve() {
  network_->ThrowIfCancelled();
  if (serving_) return false;
  const Override serving(serving_, true);
  bool served = false;
  for (Stage* stage : stages_) served |= stage->Serve(*this);
  return served;
}

void Worker::Sleep(uint64_t seen_rings) {
  const PhaseScope phase(recorder_, Phase::kWait);
  doorbell_->Wait(seen_rings);
}

}  // namespace muster
