#include "spectra/roles/sink.h"

#include "base/encoded.h"

namespace muster::spectra {

Sink::Sink(Links& links, Worker& worker)
    : links_(links),
      worker_(worker),
      analyser_(events::Role::kSink, worker, {0, links.tally_limits.parcel_bytes},
                [this](Buffer counts) { TakeCounts(counts.view()); }) {}

void Sink::Run() {
  for (;;) {
    worker_.Doze([&] { return links_.sink_line.HasRequest() || links_.to_sink.HasParcel(0); });
    if (const std::optional<Request> request = links_.sink_line.TakeRequest()) Serve(*request);
    if (std::optional<Exchange::Parcel> parcel = links_.to_sink.Receive(0)) Take(std::move(*parcel));
    AnswerWaiting();
    if (!links_.sink_line.HasRequest()) RefreshDisplay(false);
  }
}

void Sink::Take(Exchange::Parcel parcel) {
  const Order order = Order::Of(parcel.bytes);
  if (order.kind == Order::Kind::kCounts) {
    TakeCounts(Order::PayloadOf(parcel.bytes));
    return links_.to_sink.Acknowledge(parcel);
  }
  early_.emplace(order.number, std::move(parcel));
  for (auto next = early_.begin(); next != early_.end() && next->first == next_number_; next = early_.erase(next)) {
    TakeReport(next->second.bytes);
    links_.to_sink.Acknowledge(next->second);
  }
}

void Sink::TakeReport(const Buffer& report) {
  const Order order = Order::Of(report);
  ByteReader in(Order::PayloadOf(report));
  outcome_.Add(decoded<Outcome>(in.GetText()));
  if (order.kind == Order::Kind::kSettle && ++settled_workers_ < links_.cluster.workers()) return;
  settled_workers_ = 0;
  ++next_number_;

  TakeOrdered(in.GetText());
  const std::string_view parameters = in.GetText();
  const std::string_view payload = in.GetText();
  if (payload.empty()) return analyser_.Flush();
  if (order.kind == Order::Kind::kDefinitions) return analyser_.Define(decoded<Definitions>(payload));
  const Analyser::Result result = analyser_.Analyse(payload, order.from, parameters);
  outcome_.Add(result.outcome);
  TakeOrdered(result.ordered.view());
}

// A spectrum may have been deleted since it was filled.
void Sink::TakeCounts(std::string_view counts) {
  for (ByteReader in(counts); !in.done();) {
    const auto spectrum = spectra_.find(in.Get<uint32_t>());
    const std::string_view increments = in.GetText();
    if (spectrum == spectra_.end()) continue;
    spectrum->second.Add(increments);
    Changed(spectrum->first, spectrum->second);
  }
}

void Sink::TakeOrdered(std::string_view records) {
  for (ByteReader in(records); !in.done();) {
    const auto [kind, id] = in.Get<OrderedRecord>();
    const std::string_view bytes = in.GetText();
    if (kind == OrderedRecord::Kind::kFilter) {
      files_.at(id).Write(worker_, bytes);
    } else if (const auto chart = spectra_.find(id); chart != spectra_.end()) {
      chart->second.AddSamples(bytes);
      Changed(id, chart->second);
    }
  }
}

void Sink::Serve(const Request& request) {
  if (request.kind == Request::Kind::kOutcome) {
    waiting_ = request;
    return;
  }
  try {
    links_.sink_line.Reply(request, Answer(request));
  } catch (const Error& error) {
    links_.sink_line.Refuse(request, error.what());
  }
}

Buffer Sink::Answer(const Request& request) {
  using enum Request::Kind;
  const auto spectrum = [&]() -> StoredSpectrum& {
    if (!spectra_.contains(request.id)) throw Error("the spectrum has been deleted");
    return spectra_.at(request.id);
  };
  Buffer reply;
  switch (request.kind) {
    case kCreate: spectra_.try_emplace(request.id, request.axes, request.cell_type); break;
    case kDelete: spectra_.erase(request.id); break;
    case kClear:
    case kClearChannels:
    case kClearOutliers:
      spectrum().Clear(request.kind != kClearOutliers, request.kind != kClearChannels);
      Changed(request.id, spectrum());
      break;
    case kSet:
      spectrum().Set(request.channels);
      Changed(request.id, spectrum());
      break;
    case kRestore:
      spectrum().Restore(request.axes, request.bytes);
      Changed(request.id, spectrum());
      break;
    case kContents: {
      const Histogram& histogram = spectrum().histogram();
      reply.PutText(Encoded(histogram.axes));
      reply.Append({reinterpret_cast<const char*>(histogram.cells.data()), histogram.cells.size() * sizeof(Count)});
      break;
    }
    case kChannel: reply.Put(spectrum().histogram().At(request.channels[0].x, request.channels[0].y)); break;
    case kOutliers: reply.Put(spectrum().histogram().CountOutliers()); break;
    case kOpenFile:
      files_.try_emplace(request.id, request.path, static_cast<FilterFormat>(request.number))
          .first->second.Write(worker_, request.bytes);
      break;
    case kCloseFile: files_.extract(request.id).mapped().Close(worker_); break;
    case kPublishFiles:
      for (auto& [id, file] : files_) file.PublishSoFar(worker_);
      break;
    case kPing: break;
    default: return AnswerForDisplay(request);
  }
  return reply;
}

Buffer Sink::AnswerForDisplay(const Request& request) {
  using enum Request::Kind;
  Buffer reply;
  switch (request.kind) {
    case kBind: display_.Bind(request.id, decoded<BoundSpectrum>(request.bytes)); break;
    case kUnbind: display_.Unbind(request.id); break;
    case kOpenDisplay: reply.Append(display_.OpenMemory(request.number)); [[fallthrough]];
    case kRefreshDisplay: RefreshDisplay(true); break;
    case kOpenMirror: reply.Put(display_.OpenMirror(request.path, static_cast<int>(request.number))); break;
    case kMirrors:
      reply.Append(Encoded(display_.mirror() == nullptr ? std::vector<Mirror>() : display_.mirror()->Mirrors()));
      break;
    case kStartDisplayer: display_.StartDisplayer(request.words); break;
    default: MUSTER_CHECK(false);
  }
  return reply;
}

void Sink::Changed(uint32_t id, StoredSpectrum& spectrum) {
  display_.Touch(id);
  if (spectrum.TakeNewlyFull()) outcome_.full_spectra.push_back(id);
}

void Sink::RefreshDisplay(bool must) {
  display_.Refresh([&](uint32_t id) -> const Histogram& { return spectra_.at(id).histogram(); }, must);
}

void Sink::AnswerWaiting() {
  if (!waiting_ || next_number_ < waiting_->number) return;
  if (waiting_->number > 0) RefreshDisplay(true);
  if (display_.mirror() != nullptr) outcome_.refused_mirrors = display_.mirror()->TakeRefusals();
  links_.sink_line.Reply(*std::exchange(waiting_, std::nullopt), Buffer(Encoded(std::exchange(outcome_, {}))));
}

}  // namespace muster::spectra
