#pragma once

#include <muster_spectcl/types.h>

#pragma GCC visibility push(default)

// A number that outlives events, and is the Tcl global of its name too. Objects of one name share it.
class CTreeVariable {
 public:
  CTreeVariable();
  CTreeVariable(const CTreeVariable&) = default;
  CTreeVariable(const std::string& name, double value, const std::string& units) : CTreeVariable() {
    Initialize(name, value, units);
  }

  // The first value that a name is given stands.
  void Initialize(const std::string& name, double value, const std::string& units);
  void Bind() {}
  template <class Interpreter>
  static void BindVariables(Interpreter&) {}

  operator double() const { return *value_; }  // NOLINT(google-explicit-constructor)
  double getValue() const { return *value_; }
  CTreeVariable& operator=(double value) { return *value_ = value, *this; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  CTreeVariable& operator=(const CTreeVariable& other) { return *this = other.getValue(); }
  CTreeVariable& operator+=(double other) { return *value_ += other, *this; }
  CTreeVariable& operator-=(double other) { return *value_ -= other, *this; }
  CTreeVariable& operator*=(double other) { return *value_ *= other, *this; }
  CTreeVariable& operator/=(double other) { return *value_ /= other, *this; }
  CTreeVariable& operator++() { return *this += 1; }
  CTreeVariable& operator--() { return *this -= 1; }
  double operator++(int) { return (*value_)++; }
  double operator--(int) { return (*value_)--; }

  std::string getName() const { return name_; }
  std::string getUnit() const;

 private:
  double* value_;
  std::string name_;
};

#pragma GCC visibility pop
