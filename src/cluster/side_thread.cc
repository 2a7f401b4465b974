#include "cluster/side_thread.h"

namespace muster {

SideThread::SideThread(Cluster& cluster, std::function<void(Worker&)> body)
    : network_(cluster.network()), body_(std::move(body)) {
  thread_ = std::thread([this, &cluster, stage = static_cast<Stage*>(this)] {
    Worker worker(network_, 0, cluster.FirstWorkerOf(cluster.rank()), cluster.origin());
    try {
      worker.Run({&stage, 1});
    } catch (...) {
      network_.FailWithCurrentException();
    }
  });
}

SideThread::~SideThread() {
  stopping_ = true;
  network_.Rouse();
  thread_.join();
}

Task SideThread::Run(Worker& worker) {
  body_(worker);
  co_return;
}

bool SideThread::Serve(Worker& /*worker*/) {
  if (stopping_) throw Cancelled();
  return false;
}

}  // namespace muster
