#include "spectra/analysis/crash_report.h"

#include <unistd.h>

#include <csignal>
#include <mutex>

#include <fmt/core.h>

#include "storage/descriptor.h"

namespace muster::spectra {
namespace {

constexpr std::array<std::pair<int, const char*>, 5> kCrashes = {{{SIGSEGV, "a segmentation fault"},
                                                                  {SIGBUS, "a bus error"},
                                                                  {SIGFPE, "an arithmetic fault"},
                                                                  {SIGILL, "an illegal instruction"},
                                                                  {SIGABRT, "an abort"}}};
std::array<struct sigaction, kCrashes.size()> earlier_actions;
[[gnu::tls_model("initial-exec")]] thread_local const ProcessorActivity* watched = nullptr;

// Whether this thread is in a processor. It takes no lock and no memory.
bool ReportProcessor(const char* verb, const char* cause) {
  const ProcessorActivity* const at = watched;
  if (at == nullptr || at->step == nullptr) return false;
  std::array<char, 2048> line{};
  char* end = fmt::format_to_n(line.data(), 512, "muster: the processor {} {} {}", at->step->name, verb, cause).out;
  if (at->events != nullptr && at->events->from.input < at->attachment->inputs.size()) {
    end = fmt::format_to_n(end, 1024, ", on the event at byte {} of {}", at->events->OffsetOf(at->table->row()),
                           at->attachment->inputs[at->events->from.input])
              .out;
  }
  *end++ = '\n';
  WriteAll(STDERR_FILENO, {line.data(), end});
  return true;
}

// Its status might pass for that of a finished job.
void ReportExit() {
  if (!ReportProcessor("called", "exit")) return;
  std::fflush(nullptr);
  std::_Exit(1);
}

void ReportCrash(int signal, siginfo_t* info, void* /*context*/) {
  const size_t kind = std::ranges::find(kCrashes, signal, &std::pair<int, const char*>::first) - kCrashes.begin();
  ReportProcessor("crashed with", kCrashes[kind].second);
  // A faulty instruction raises it again by itself, with its own address for a debugger.
  sigaction(signal, &earlier_actions[kind], nullptr);
  if (info->si_code <= 0) raise(signal);
}

bool HasSignalStack() {
  stack_t stack{};
  return sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) == 0;
}

}  // namespace

CrashReport::CrashReport(const ProcessorActivity& activity) {
  static std::once_flag once;
  std::call_once(once, [] {
    std::atexit(ReportExit);
    struct sigaction action{};
    action.sa_sigaction = ReportCrash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (size_t kind = 0; kind < kCrashes.size(); ++kind)
      sigaction(kCrashes[kind].first, &action, &earlier_actions[kind]);
  });
  watched = &activity;
  if (HasSignalStack()) return;
  stack_.resize(size_t{128} << 10);
  const stack_t stack{.ss_sp = stack_.data(), .ss_flags = 0, .ss_size = stack_.size()};
  sigaltstack(&stack, nullptr);
}

CrashReport::~CrashReport() {
  watched = nullptr;
  const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
  if (!stack_.empty()) sigaltstack(&none, nullptr);
}

}  // namespace muster::spectra
