#include "spectra/roles/analysis_stage.h"

#include "base/encoded.h"

namespace muster::spectra {

Task AnalysisStage::Run(Worker& worker) {
  Analyser analyser(events::Role::kWorker, worker, links_.tally_limits,
                    [&](Buffer counts) { SendToSink(worker, std::move(counts), {Order::Kind::kCounts}); });
  Recorder::Clock::time_point next_flush;
  for (;;) {
    co_await Until([&] { return links_.to_workers.HasParcel(worker.thread()); });
    Exchange::Parcel parcel = *links_.to_workers.Receive(worker.thread());
    const Order order = Order::Of(parcel.bytes);
    if (order.kind == Order::Kind::kEnd) co_return;
    Obey(worker, analyser, parcel.bytes, next_flush);
    links_.to_workers.Acknowledge(parcel);
    if (order.kind == Order::Kind::kItems && order.owned != 0 && links_.cluster.rank() == 0) {
      links_.spare_blocks.Push(std::move(parcel.bytes));
    }
  }
}

void AnalysisStage::Obey(Worker& worker, Analyser& analyser, const Buffer& parcel,
                         Recorder::Clock::time_point& next_flush) {
  const Order order = Order::Of(parcel);
  const std::string_view payload = Order::PayloadOf(parcel);
  const Recorder::Clock::time_point start = Recorder::Clock::now();
  Analyser::Result result;
  if (order.kind == Order::Kind::kItems) {
    result = analyser.Analyse(payload, order.from);
    Counters& counters = worker.counters();
    counters.records += result.outcome.events;
    counters.bytes += order.owned * payload.size();
    counters.splits += order.owned;
    result.outcome.loads = {{worker.id(), std::chrono::duration<double>(Recorder::Clock::now() - start).count()}};
    counters.scanning_s += result.outcome.loads[0].busy_s;
  } else if (order.kind == Order::Kind::kDefinitions) {
    analyser.Define(decoded<Definitions>(payload));
  } else if (order.kind == Order::Kind::kSourceEnded) {
    analyser.processors().EndSource();
  } else if (order.kind == Order::Kind::kSettle || start >= next_flush) {
    analyser.Flush();
    if (worker.id() == 0) result.outcome.written = analyser.processors().TakeWrites();
    next_flush = start + 20 * (Recorder::Clock::now() - start);
  }
  if (order.owned == 0) return;
  Buffer report;
  report.PutText(Encoded(result.outcome));
  report.PutText(result.ordered.view());
  report.PutText(result.parameters.view());
  report.PutText(analyser.is_split() ? payload : std::string_view());
  SendToSink(worker, std::move(report), order);
}

void AnalysisStage::SendToSink(Worker& worker, Buffer bytes, const Order& order) {
  bytes.Put(order);
  links_.to_sink.Send(worker, links_.cluster.FirstWorkerOf(links_.sink_rank), std::move(bytes));
}

}  // namespace muster::spectra
