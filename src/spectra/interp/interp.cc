#include "spectra/interp/interp.h"

#include <tcl.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include <fmt/core.h>

namespace muster::spectra {
namespace {

// Inside Tcl 8.6, a character beyond 16 bits is two surrogates of three bytes each. Other text is the same in UTF-8.
template <auto convert>
std::string Recoded(std::string_view text, uint8_t least_byte) {
  if (std::ranges::none_of(text, [=](char c) { return static_cast<uint8_t>(c) >= least_byte; }))
    return std::string(text);
  Tcl_DString buffer;
  convert(nullptr, text.data(), static_cast<int>(text.size()), &buffer);
  std::string recoded(Tcl_DStringValue(&buffer), Tcl_DStringLength(&buffer));
  Tcl_DStringFree(&buffer);
  return recoded;
}
std::string ToTcl(std::string_view text) { return Recoded<Tcl_ExternalToUtfDString>(text, 0xF0); }
std::string FromTcl(std::string_view text) { return Recoded<Tcl_UtfToExternalDString>(text, 0xED); }

Tcl_Obj* NewString(const std::string& text) {
  const std::string inner = ToTcl(text);
  return Tcl_NewStringObj(inner.data(), static_cast<int>(inner.size()));
}

std::shared_ptr<Tcl_Obj> Held(Tcl_Obj* object) {
  Tcl_IncrRefCount(object);
  return {object, [](Tcl_Obj* held) { Tcl_DecrRefCount(held); }};
}

// SpecTcl passes values as %f. A whole number is the same without the detour through text.
Tcl_Obj* NewInput(double value) {
  return Tcl_NewDoubleObj(value == std::trunc(value) ? value : ParseReal(fmt::format("{:f}", value)).value_or(value));
}

}  // namespace

Interp::Interp(Worker& worker) : worker_(worker) {
  // Tcl makes its own mutexes at their first use, and looks for them without a lock.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  StartTcl();
  raw_ = Tcl_CreateInterp();
  thread_ = Tcl_GetCurrentThread();
  Tcl_ServiceEvent(0);  // Tcl makes the queue's mutex at its first use, which must come before another thread's Post.
  if (Tcl_Init(raw_) != TCL_OK) throw Error(fmt::format("cannot start Tcl: {}", Tcl_GetStringResult(raw_)));
  // Tcl would end lines with CRLF on a terminal, which mpirun puts even in front of a file.
  for (const int stream : {TCL_STDOUT, TCL_STDERR}) {
    if (Tcl_Channel channel = Tcl_GetStdChannel(stream)) Tcl_SetChannelOption(nullptr, channel, "-translation", "lf");
  }

  // A time limit that is always put off is how Tcl lets us look up from any script or wait.
  const auto look_up = [](ClientData data, Tcl_Interp* /*raw*/) {
    auto& self = *static_cast<Interp*>(data);
    self.Guard([&] { self.worker_.Poll(); });
    self.CheckSoon();
  };
  Tcl_LimitAddHandler(raw_, TCL_LIMIT_TIME, look_up, this, nullptr);
  Tcl_LimitSetGranularity(raw_, TCL_LIMIT_TIME, 100);
  Tcl_LimitTypeSet(raw_, TCL_LIMIT_TIME);
  CheckSoon();
}

Interp::~Interp() {
  Tcl_DeleteInterp(raw_);
  Tcl_FinalizeThread();  // Flushes its standard output.
}

void Interp::CheckSoon() {
  constexpr int kMicroseconds = 1'000'000;
  Tcl_Time time;
  Tcl_GetTime(&time);
  time.usec += kMicroseconds / 10;
  time.sec += time.usec / kMicroseconds;
  time.usec %= kMicroseconds;
  Tcl_LimitSetTime(raw_, &time);
}

int Interp::Guard(FunctionRef<void()> action) {
  try {
    if (!unwinding_) return action(), TCL_OK;
  } catch (const Error& error) {
    Tcl_SetObjResult(raw_, NewString(error.what()));
    return TCL_ERROR;
  } catch (...) {
    unwinding_ = std::current_exception();
  }
  Tcl_CancelEval(raw_, nullptr, nullptr, TCL_CANCEL_UNWIND);
  Tcl_AsyncInvoke(raw_, TCL_ERROR);  // At once, and not a few commands later.
  return TCL_ERROR;
}

void Interp::ThrowIfUnwound() {
  if (unwinding_) std::rethrow_exception(unwinding_);
}

std::string Interp::Result(int code) {
  ThrowIfUnwound();
  if (code == TCL_ERROR) throw Error(FromTcl(Tcl_GetStringResult(raw_)));
  return FromTcl(Tcl_GetStringResult(raw_));
}

void Interp::Define(const std::string& name, Command command, std::string_view usage) {
  const auto call = [](ClientData data, Tcl_Interp* raw, int count, Tcl_Obj* const* objects) {
    const auto& defined = *static_cast<Defined*>(data);
    return defined.interp->Guard([&] {
      Strings strings(count - 1);
      std::transform(objects + 1, objects + count, strings.begin(),
                     [](Tcl_Obj* word) { return FromTcl(Tcl_GetString(word)); });
      Words words(std::move(strings), defined.usage);
      Tcl_SetObjResult(raw, NewString(defined.command(words)));
    });
  };
  commands_.push_back({this, std::move(command), usage});
  Tcl_CreateObjCommand(raw_, name.c_str(), call, &commands_.back(), nullptr);
}

std::string Interp::Eval(const std::string& script) {
  const std::string inner = ToTcl(script);
  return Result(Tcl_EvalEx(raw_, inner.data(), static_cast<int>(inner.size()), TCL_EVAL_GLOBAL));
}

void Interp::EvalFile(const std::string& path) {
  const int code = Tcl_EvalFile(raw_, path.c_str());
  ThrowIfUnwound();
  if (code != TCL_ERROR) return;
  const std::string message = FromTcl(Tcl_GetStringResult(raw_));
  throw Error(PlacedMessage(message, Get("errorInfo").value_or("")));
}

double Interp::Real(const std::string& text) {
  if (const std::optional<double> plain = ParseReal(text)) return *plain;
  double value = 0;
  const int code = Tcl_ExprDouble(raw_, text.c_str(), &value);
  ThrowIfUnwound();
  if (code != TCL_OK || text.empty()) throw Error(fmt::format("expected a number, not {}", Excerpt(text)));
  return value;
}

int64_t Interp::Whole(const std::string& text, int64_t least, int64_t most) {
  const double value = std::trunc(Real(text));
  if (!(value >= static_cast<double>(least) && value <= static_cast<double>(most))) {
    throw Error(fmt::format("expected a whole number from {} to {}, not {}", least, most, Excerpt(text)));
  }
  return static_cast<int64_t>(value);
}

std::optional<std::string> Interp::Get(const std::string& name) const {
  const char* const value = Tcl_GetVar(raw_, ToTcl(name).c_str(), TCL_GLOBAL_ONLY);
  return value == nullptr ? std::nullopt : std::optional(FromTcl(value));
}

void Interp::Set(const std::string& name, const std::string& value) {
  const bool set =
      Tcl_SetVar(raw_, ToTcl(name).c_str(), ToTcl(value).c_str(), TCL_GLOBAL_ONLY | TCL_LEAVE_ERR_MSG) != nullptr;
  Result(set ? TCL_OK : TCL_ERROR);
}

void Interp::SetConstant(const std::string& name, const std::string& value) {
  using Constant = decltype(constants_)::value_type;
  const auto guard = [](ClientData data, Tcl_Interp* raw, const char* /*name*/, const char* /*element*/,
                        int /*flags*/) -> char* {
    const auto& [key, kept] = *static_cast<Constant*>(data);
    const char* const written = Tcl_GetVar(raw, key.c_str(), TCL_GLOBAL_ONLY);
    if (written != nullptr && written == kept) return nullptr;
    Tcl_SetVar(raw, key.c_str(), kept.c_str(), TCL_GLOBAL_ONLY);
    return const_cast<char*>(key.ends_with(')') ? "it is read-only" : "it can be changed only in SpecTclInit.tcl");
  };
  const auto [constant, added] = constants_.insert_or_assign(name, value);
  Set(name, value);
  if (added) Tcl_TraceVar(raw_, name.c_str(), TCL_GLOBAL_ONLY | TCL_TRACE_WRITES, guard, &*constant);
}

void Interp::LinkedVariable::Trace(Tcl_Interp* raw) {
  const auto touched = [](ClientData data, Tcl_Interp* own, const char* /*name*/, const char* /*element*/,
                          int flags) -> char* {
    auto& variable = *static_cast<LinkedVariable*>(data);
    if ((flags & TCL_TRACE_WRITES) != 0) variable.on_write();
    // Tcl makes a linked variable again when it is unset, but without its traces.
    if ((flags & TCL_TRACE_DESTROYED) != 0 && Tcl_InterpDeleted(own) == 0) variable.Trace(own);
    return nullptr;
  };
  Tcl_TraceVar(raw, name.c_str(), TCL_GLOBAL_ONLY | TCL_TRACE_WRITES | TCL_TRACE_UNSETS, touched, this);
}

void Interp::Link(const std::string& name, double& value, std::function<void()> on_write) {
  Result(Tcl_LinkVar(raw_, ToTcl(name).c_str(), reinterpret_cast<char*>(&value), TCL_LINK_DOUBLE));
  links_.push_back({ToTcl(name), std::move(on_write)});
  links_.back().Trace(raw_);
}

void Interp::Update(const std::string& name) {
  Tcl_UpdateLinkedVar(raw_, ToTcl(name).c_str());
  ThrowIfUnwound();
}

void Interp::RunUntil(FunctionRef<bool()> done) {
  for (ThrowIfUnwound(); !done(); ThrowIfUnwound()) Tcl_DoOneEvent(TCL_ALL_EVENTS);
}

void Interp::Post(std::function<void()> action) {
  struct Posted {
    Tcl_Event event;
    Interp* interp;
  };
  const auto run = [](Tcl_Event* event, int /*flags*/) {
    Interp& self = *reinterpret_cast<Posted*>(event)->interp;
    self.InBackground(*self.posted_.Take());
    return 1;
  };
  posted_.Push(std::move(action));
  auto* const posted = new (Tcl_Alloc(sizeof(Posted))) Posted{{run, nullptr}, this};
  Tcl_ThreadQueueEvent(thread_, &posted->event, TCL_QUEUE_TAIL);
  Tcl_ThreadAlert(thread_);
}

void Interp::InBackground(FunctionRef<void()> action) {
  if (Guard(action) == TCL_ERROR && !unwinding_) Tcl_BackgroundException(raw_, TCL_ERROR);
}

Interp::Timer::~Timer() { Tcl_DeleteTimerHandler(token_); }

void Interp::Timer::Start(int milliseconds) {
  const auto fire = [](ClientData data) {
    auto& timer = *static_cast<Timer*>(data);
    timer.token_ = nullptr;
    timer.interp_.InBackground(timer.action_);
  };
  Tcl_DeleteTimerHandler(token_);
  token_ = Tcl_CreateTimerHandler(milliseconds, fire, this);
}

Interp::Procedure::Procedure(Interp& interp, const std::string& name) : interp_(interp), name_(Held(NewString(name))) {}

std::optional<double> Interp::Procedure::Call(std::span<const std::optional<double>> inputs, std::string& fault) {
  Tcl_Interp* const raw = interp_.raw_;
  words_.assign(1, name_.get());
  for (const std::optional<double>& input : inputs) {
    words_.push_back(NewInput(input.value_or(-1)));
    words_.push_back(Tcl_NewIntObj(input ? 1 : 0));
  }
  for (Tcl_Obj* const word : words_) Tcl_IncrRefCount(word);
  const int code = Tcl_EvalObjv(raw, static_cast<int>(words_.size()), words_.data(), TCL_EVAL_GLOBAL);
  for (Tcl_Obj* word : words_) Tcl_DecrRefCount(word);
  interp_.ThrowIfUnwound();

  double value = 0;
  if (code == TCL_OK && Tcl_GetDoubleFromObj(nullptr, Tcl_GetObjResult(raw), &value) == TCL_OK) return value;
  const std::string result = Tcl_GetStringResult(raw);
  if (code != TCL_OK) {
    fault = result.empty() ? "it failed" : result;
  } else if (!result.empty()) {
    fault = fmt::format("its result {} is not a number", Excerpt(result));
  }
  return std::nullopt;
}

std::string PlacedMessage(const std::string& message, const std::string& error_info) {
  // errorInfo lists frames from the inside out, as in: (file "a.tcl" line 3)
  const auto first_frame = [&](std::string_view opening, size_t before) -> std::optional<std::pair<std::string, int>> {
    const size_t begin = error_info.find(fmt::format("\n    ({} \"", opening));
    const size_t end = error_info.find("\" line ", begin);
    if (begin >= before || end == std::string::npos) return std::nullopt;
    const size_t name = error_info.find('"', begin) + 1;
    return std::pair(error_info.substr(name, end - name), std::stoi(error_info.substr(end + 7, 9)));
  };
  const auto file = first_frame("file", std::string::npos);
  const auto procedure = first_frame("procedure", error_info.find("\n    (file \""));
  std::string placed = file ? fmt::format("{}:{}: ", file->first, file->second) : "";
  if (procedure && !procedure->first.starts_with("::muster") && procedure->first != "unknown") {
    placed += fmt::format("in line {} of {}: ", procedure->second, procedure->first);
  }
  placed += message;
  std::ranges::replace(placed, '\n', ' ');
  return placed;
}

}  // namespace muster::spectra
