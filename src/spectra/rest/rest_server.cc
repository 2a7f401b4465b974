#include "spectra/rest/rest_server.h"

#include "spectra/net/endpoint.h"
#include "spectra/rest/routes.h"

namespace muster::spectra {
namespace {

// Each file of web/, by its path.
constexpr auto kWebFiles = std::to_array<std::pair<std::string_view, std::string_view>>({
#include <web_files.inc>
});

std::optional<HttpReply> WebFile(const std::string& path) {
  const auto file =
      std::ranges::find(kWebFiles, path.empty() ? "/index.html" : path, &decltype(kWebFiles)::value_type::first);
  if (file == kWebFiles.end()) return std::nullopt;
  const std::string type = path.ends_with(".js") ? "javascript" : path.ends_with(".css") ? "css" : "html";
  return HttpReply{200, std::string(file->second), "text/" + type + "; charset=utf-8"};
}

const Route* FindRoute(const std::string& path) {
  for (const auto& routes : {ParameterRoutes(), SpectrumRoutes(), GateRoutes(), ContentRoutes(), RunRoutes(),
                             FilterRoutes(), PipelineRoutes(), FitRoutes(), DisplayerRoutes()}) {
    if (const auto route = std::ranges::find(routes, path, &Route::path); route != routes.end()) return &*route;
  }
  return nullptr;
}

}  // namespace

RestServer::RestServer(Shell& shell, const AccessOptions& options, int port, bool seek)
    : shell_(shell),
      access_(options),
      listening_(shell.scope().catalog.Listen([this](const Change& change) {
        traces_.Add(change);
        catalog_revision_ += change.kind == Change::Kind::kVariable || change.kind == Change::Kind::kBinding ? 0 : 1;
      })),
      http_(ListenOn(options.listen.empty() ? std::string(kLoopback) : options.listen, port, seek),
            [this](const HttpRequest& request) { return Answer(request); }) {}

RestServer::~RestServer() {
  const std::scoped_lock lock(mutex_);
  closing_ = true;
  changed_.notify_all();
}

HttpReply RestServer::Answer(const HttpRequest& request) {
  try {
    const Query query(request.target);
    const Route* const route = FindRoute(query.path());
    const bool changes = route != nullptr && route->effect == Route::kChanges;
    if (const auto why = access_.WhyForeign(request, query.path().empty(), changes))
      return FailureReply("forbidden", *why, 403);
    if (route == nullptr) return WebFile(query.path()).value_or(FailureReply("no such route", query.path(), 404));
    const bool may_change = access_.MayChange(request, query);
    if (changes && !may_change)
      return FailureReply("forbidden", "this server is read-only without its --token, or --open");
    return Carry(*route, query, may_change);
  } catch (const RestError& error) {
    return FailureReply(error.status(), error.what());
  } catch (const NotFound& missing) {
    return FailureReply("not found", missing.name());
  } catch (const Error& error) {
    return FailureReply("command failed", error.what());
  } catch (const std::bad_alloc&) {
    return FailureReply("command failed", "out of memory");
  } catch (...) {
    return FailureReply("exiting", "muster is ending", 503);
  }
}

HttpReply RestServer::Carry(const Route& route, const Query& query, bool may_change) {
  Scope& scope = shell_.scope();
  Call call{scope.root, scope.catalog, scope.interp, traces_, access_, query, may_change};
  OnRootThread([&] {
    call.catalog_revision = catalog_revision_;
    route.run(call);
    // The client may look at display memory next.
    if (route.effect == Route::kChanges) scope.root.sink().Call(scope.root.worker(), {Request::Kind::kRefreshDisplay});
  });
  if (!call.finish) return SuccessReply(std::move(call.detail));
  copies_.acquire();
  const std::shared_ptr<void> turn(nullptr, [&](void*) { copies_.release(); });
  Worker worker(scope.root.job().network(), 0, 0, Recorder::Clock::now());
  return call.finish(worker);
}

void RestServer::OnRootThread(FunctionRef<void()> action) {
  struct PendingRequest {
    bool withdrawn = false;
    bool begun = false;
    bool done = false;
    std::exception_ptr fault;
  };
  const auto pending = std::make_shared<PendingRequest>();
  shell_.interp().Post([this, pending, action] {
    std::unique_lock lock(mutex_);
    if (pending->withdrawn) return;
    pending->begun = true;
    lock.unlock();
    std::exception_ptr fault;
    try {
      shell_.Perform(action);
    } catch (...) {
      fault = std::current_exception();
    }
    lock.lock();
    pending->fault = std::move(fault);
    pending->done = true;
    changed_.notify_all();
  });
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::seconds(30), [&] { return pending->done || closing_; });
  pending->withdrawn = !pending->begun;
  if (pending->withdrawn && closing_) throw Cancelled();
  if (pending->withdrawn) throw RestError("busy", "a script has kept muster from its event loop for 30 seconds");
  changed_.wait(lock, [&] { return pending->done; });
  if (pending->fault) std::rethrow_exception(std::exchange(pending->fault, nullptr));
}

}  // namespace muster::spectra
