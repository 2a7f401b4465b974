// Parameters, by id and by name. What cannot be done throws std::string, which rejects the event.
#pragma once

#include <muster_spectcl/types.h>

#pragma GCC visibility push(default)
// NOLINTBEGIN(google-explicit-constructor)

// One parameter of the event that is being analysed. Events are the rows of a table, in which this is a column.
class CParameterValue {
 public:
  CParameterValue(const CParameterValue&) = delete;

  bool isValid() const { return (*rows_ & current_bit) != 0; }
  void clear() {
    if (isValid()) Unset();
  }

  CParameterValue& operator=(double value) {
    if (__builtin_expect(*rows_ == 0, 0)) SetFirst();
    *rows_ |= current_bit;
    column_[current_row] = value;
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  CParameterValue& operator=(const CParameterValue& other) { return *this = other.value(); }

  operator double&() const { return value(); }
  CParameterValue& operator+=(double other) { return value() += other, *this; }
  CParameterValue& operator-=(double other) { return value() -= other, *this; }
  CParameterValue& operator*=(double other) { return value() *= other, *this; }
  CParameterValue& operator/=(double other) { return value() /= other, *this; }

 protected:
  CParameterValue() = default;
  ~CParameterValue() = default;

 private:
  friend class muster::spectra::TreeRegistry;

  double& value() const {
    if (__builtin_expect(!isValid(), 0)) RefuseUnset();
    return column_[current_row];
  }
  [[noreturn]] void RefuseUnset() const;
  void SetFirst();
  void Unset();

  static size_t current_row;
  static uint64_t current_bit;  // None between events.

  uint64_t* rows_ = nullptr;  // A bit for each that has set it.
  double* column_ = nullptr;
};
using ParamType = CParameterValue;

class CEvent {
 public:
  ParamType& operator[](UInt_t id) { return id < by_id_.size() && by_id_[id] != nullptr ? *by_id_[id] : Find(id); }
  UInt_t size() const { return static_cast<UInt_t>(by_id_.size()); }
  void clear();

 private:
  friend class muster::spectra::TreeRegistry;

  static ParamType& Find(UInt_t id);

  std::vector<ParamType*> by_id_;
};

// A parameter by name. Objects of one name share its value, and the axis that GUIs suggest for it.
class CTreeParameter {
 public:
  CTreeParameter();
  CTreeParameter(const CTreeParameter&) = default;
  CTreeParameter(const std::string& name) : CTreeParameter() { Initialize(name); }
  CTreeParameter(const std::string& name, const std::string& units) : CTreeParameter() { Initialize(name, units); }
  CTreeParameter(const std::string& name, UInt_t bits) : CTreeParameter() { Initialize(name, bits); }
  CTreeParameter(const std::string& name, double low, double high, const std::string& units) : CTreeParameter() {
    Initialize(name, 100, low, high, units);
  }
  CTreeParameter(const std::string& name, UInt_t bins, double low, double high, const std::string& units)
      : CTreeParameter() {
    Initialize(name, bins, low, high, units);
  }
  CTreeParameter(const std::string& name, UInt_t bits, double low, double width_or_high, const std::string& units,
                 bool is_width)
      : CTreeParameter() {
    Initialize(name, bits, low, width_or_high, units, is_width);
  }

  void Initialize(const std::string& name);
  void Initialize(const std::string& name, const std::string& units) { Initialize(name), setUnit(units); }
  void Initialize(const std::string& name, UInt_t bits) { Initialize(name, bits, 0, 1, "unknown", true); }
  void Initialize(const std::string& name, UInt_t bins, double low, double high, const std::string& units);
  void Initialize(const std::string& name, UInt_t bits, double low, double width_or_high, const std::string& units,
                  bool is_width);

  // A parameter is bound as soon as it has a name.
  void Bind() {}
  static void BindParameters() {}
  bool isBound() const { return !getName().empty(); }

  bool isValid() const { return value_->isValid(); }
  void Reset() { value_->clear(); }
  void clear() { value_->clear(); }
  void setInvalid() { value_->clear(); }

  operator double() const { return *value_; }
  double getValue() const { return *value_; }
  void setValue(double value) { *value_ = value; }
  CTreeParameter& operator=(double value) { return *value_ = value, *this; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  CTreeParameter& operator=(const CTreeParameter& other) { return *this = other.getValue(); }
  CTreeParameter& operator+=(double other) { return *value_ += other, *this; }
  CTreeParameter& operator-=(double other) { return *value_ -= other, *this; }
  CTreeParameter& operator*=(double other) { return *value_ *= other, *this; }
  CTreeParameter& operator/=(double other) { return *value_ /= other, *this; }
  CTreeParameter& operator++() { return *this += 1; }
  CTreeParameter& operator--() { return *this -= 1; }
  double operator++(int) { return static_cast<double&>(*value_)++; }
  double operator--(int) { return static_cast<double&>(*value_)--; }

  int getId() const;
  std::string getName() const;
  UInt_t getBins() const;
  double getStart() const;
  double getStop() const;
  double getInc() const { return (getStop() - getStart()) / getBins(); }
  std::string getUnit() const;
  void setBins(UInt_t bins);
  void setStart(double low);
  void setStop(double high);
  void setInc(double width) { setStop(getStart() + width * getBins()); }
  void setUnit(const std::string& units);

 private:
  CParameterValue* value_;
};

// NOLINTEND(google-explicit-constructor)
#pragma GCC visibility pop
