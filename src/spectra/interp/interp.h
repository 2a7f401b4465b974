#pragma once

#include <exception>
#include <functional>
#include <list>
#include <map>
#include <span>

#include "cluster/transport/mailbox.h"
#include "cluster/worker.h"
#include "spectra/interp/words.h"

struct Tcl_Interp;
struct Tcl_Obj;
struct Tcl_ThreadId_;
struct Tcl_TimerToken_;

namespace muster::spectra {

// A Tcl interpreter, for the thread that makes it, which may have only one. A script's error is thrown as Error, and a
// command's Error is a script's error. Any other exception unwinds the script past every `catch`, and is thrown on; so
// a script ends when its worker is cancelled, even in an endless loop.
class Interp {
 public:
  using Command = std::function<std::string(Words&)>;

  // A procedure that is called with each input's value and whether it has one, as a pseudo's is.
  class Procedure {
   public:
    Procedure(Interp& interp, const std::string& name);

    // Nothing if the result is empty, or there is a `fault`.
    std::optional<double> Call(std::span<const std::optional<double>> inputs, std::string& fault);

   private:
    Interp& interp_;
    std::shared_ptr<Tcl_Obj> name_;
    std::vector<Tcl_Obj*> words_;
  };

  // Calls `action` from the event loop, once for each Start.
  class Timer {
   public:
    Timer(Interp& interp, std::function<void()> action) : interp_(interp), action_(std::move(action)) {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer();

    void Start(int milliseconds);

   private:
    Interp& interp_;
    const std::function<void()> action_;
    Tcl_TimerToken_* token_ = nullptr;
  };

  explicit Interp(Worker& worker);
  Interp(const Interp&) = delete;
  Interp& operator=(const Interp&) = delete;
  ~Interp();

  Tcl_Interp* raw() const { return raw_; }

  // `usage` must outlive the interpreter.
  void Define(const std::string& name, Command command, std::string_view usage = "");

  // At the global level.
  std::string Eval(const std::string& script);

  // An error names the file and the line.
  void EvalFile(const std::string& path);

  // A number, or an expression.
  double Real(const std::string& text);
  int64_t Whole(const std::string& text, int64_t least, int64_t most);

  // Of globals. A name may be an array's element.
  std::optional<std::string> Get(const std::string& name) const;
  void Set(const std::string& name, const std::string& value);

  // Set, after which a script may set only the same value.
  void SetConstant(const std::string& name, const std::string& value);

  // Makes a global of `value`, which must stay where it is. `on_write` must not throw.
  void Link(const std::string& name, double& value, std::function<void()> on_write);

  // Fires a linked variable's traces.
  void Update(const std::string& name);

  // Runs the event loop.
  void RunUntil(FunctionRef<bool()> done);

  // From any thread: has the event loop call `action`, as InBackground does.
  void Post(std::function<void()> action);

  // For a callback from Tcl. An Error is shown to `bgerror`.
  void InBackground(FunctionRef<void()> action);

 private:
  struct Defined {
    Interp* interp;
    Command command;
    std::string_view usage;
  };

  // Returns Tcl's code for what `action` did.
  int Guard(FunctionRef<void()> action);
  std::string Result(int code);
  void ThrowIfUnwound();
  void CheckSoon();

  Worker& worker_;
  Tcl_Interp* raw_ = nullptr;
  Tcl_ThreadId_* thread_ = nullptr;
  Mailbox<std::function<void()>> posted_;
  std::exception_ptr unwinding_;
  std::list<Defined> commands_;
  std::map<std::string, std::string> constants_;
  struct LinkedVariable {
    void Trace(Tcl_Interp* raw);

    std::string name;
    std::function<void()> on_write;
  };
  std::list<LinkedVariable> links_;
};

// "FILE:LINE: message", from the errorInfo that came with the message, if that names a file.
std::string PlacedMessage(const std::string& message, const std::string& error_info);

}  // namespace muster::spectra
