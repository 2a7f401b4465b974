// Preloaded into a job, this numbers the calls that change its checkpoint's files, and spoils one of them.
//
//   DISK_LOG=FILE         a line for each call: its name, the file's, and for fsync the file's size
//   DISK_FAULT=CALL:N:HOW the Nth such call ("any" counts all) fails with errno HOW, or raises signal -HOW. As CALL,
//                         "fsync-output" counts only those of a file whose name ends with "output"
//
// fsync only logs, which is faster, and lets a test take away what a power cut would have.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>

namespace {

template <class Function>
Function* Real(Function* /*own*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::string PathOf(int descriptor) {
  std::array<char, 4096> path{};
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  return readlink(link.c_str(), path.data(), path.size() - 1) > 0 ? path.data() : "";
}

bool IsOfCheckpoint(std::string_view path) {
  return path.ends_with("/ck") || path.find("/ck/") != std::string_view::npos;
}

void Log(const std::string& line) {
  const char* const path = std::getenv("DISK_LOG");
  if (path == nullptr) return;
  const int log = open(path, O_WRONLY | O_APPEND | O_CREAT, 0666);
  Real(write, "write")(log, line.data(), line.size());
  close(log);
}

// False, with errno set, if the call is to fail.
bool Passes(const std::string& call, const std::string& path, off_t size = 0) {
  static int count = 0;
  static std::mutex mutex;  // While a signal is on its way, it holds up the other threads too.
  if (!IsOfCheckpoint(path)) return true;
  const std::scoped_lock lock(mutex);
  const char* const given = std::getenv("DISK_FAULT");
  const std::string fault = given != nullptr ? given : "";
  const std::string counted = fault.substr(0, fault.find(':'));
  const bool is_named = counted.starts_with(call + '-') && path.ends_with(counted.substr(call.size() + 1));
  if ((counted == "any" || counted == call || is_named) && ++count == std::stoi(fault.substr(counted.size() + 1))) {
    const int how = std::stoi(fault.substr(fault.rfind(':') + 1));
    Log("fault\n");
    if (how > 0) return errno = how, false;
    kill(getpid(), -how);
    usleep(250'000);  // The job looks for signals ten times a second, and might otherwise be over by then.
  }
  Log(call + ' ' + path.substr(path.rfind('/') + 1) + ' ' + std::to_string(size) + '\n');
  return true;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t write(int descriptor, const void* bytes, size_t size) {
  return Passes("write", PathOf(descriptor)) ? Real(write, "write")(descriptor, bytes, size) : -1;
}

extern "C" int fsync(int descriptor) {
  struct stat status{};
  fstat(descriptor, &status);
  return Passes("fsync", PathOf(descriptor), status.st_size) ? 0 : -1;
}

extern "C" int rename(const char* from, const char* to) noexcept {
  return Passes("rename", to) ? Real(rename, "rename")(from, to) : -1;
}

extern "C" int unlink(const char* path) noexcept { return Passes("unlink", path) ? Real(unlink, "unlink")(path) : -1; }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
