// Elements are named `base.NN` from `first` on, with as many digits as `first + count` has.
#pragma once

#include <muster_spectcl/parameters.h>
#include <muster_spectcl/variables.h>

#pragma GCC visibility push(default)

namespace muster {
namespace spectra {

std::string ElementName(const std::string& base, Int_t index, UInt_t count, Int_t first);
[[noreturn]] void RefuseIndex(const std::string& base, Int_t index, size_t count, Int_t first);

template <class Element>
class TreeArray {
 public:
  Element& operator[](Int_t index) const {
    const size_t place = static_cast<size_t>(index) - static_cast<size_t>(first_);
    if (__builtin_expect(place >= elements_.size(), 0)) RefuseIndex(base_, index, elements_.size(), first_);
    return elements_[place];
  }

  UInt_t size() const { return static_cast<UInt_t>(elements_.size()); }
  Element* begin() const { return elements_.data(); }
  Element* end() const { return elements_.data() + elements_.size(); }
  Int_t lowIndex() const { return first_; }
  void Bind() {}

 protected:
  template <class... Arguments>
  void Make(const std::string& base, UInt_t count, Int_t first, const Arguments&... arguments) {
    base_ = base;
    first_ = first;
    elements_.clear();
    for (UInt_t i = 0; i < count; ++i)
      elements_.emplace_back(ElementName(base, first + static_cast<Int_t>(i), count, first), arguments...);
  }

  mutable std::vector<Element> elements_;

 private:
  std::string base_;
  Int_t first_ = 0;
};

}  // namespace spectra
}  // namespace muster

// It takes the arguments of any CTreeParameter, and then the count and the first index.
class CTreeParameterArray : public muster::spectra::TreeArray<CTreeParameter> {
 public:
  CTreeParameterArray() = default;
  template <class Second, class... Rest>
  CTreeParameterArray(const std::string& base, Second second, Rest... rest) {
    Initialize(base, second, rest...);
  }

  void Initialize(const std::string& base, UInt_t count, Int_t first) { Make(base, count, first); }
  void Initialize(const std::string& base, const std::string& units, UInt_t count, Int_t first) {
    Make(base, count, first, units);
  }
  void Initialize(const std::string& base, UInt_t bits, UInt_t count, Int_t first) { Make(base, count, first, bits); }
  void Initialize(const std::string& base, double low, double high, const std::string& units, UInt_t count,
                  Int_t first) {
    Make(base, count, first, low, high, units);
  }
  void Initialize(const std::string& base, UInt_t bins, double low, double high, const std::string& units, UInt_t count,
                  Int_t first) {
    Make(base, count, first, bins, low, high, units);
  }
  void Initialize(const std::string& base, UInt_t bits, double low, double width_or_high, const std::string& units,
                  bool is_width, UInt_t count, Int_t first) {
    Make(base, count, first, bits, low, width_or_high, units, is_width);
  }

  void Reset() {
    for (CTreeParameter& element : elements_) element.Reset();
  }
};

class CTreeVariableArray : public muster::spectra::TreeArray<CTreeVariable> {
 public:
  CTreeVariableArray() = default;
  CTreeVariableArray(const std::string& base, double value, const std::string& units, UInt_t count, Int_t first = 0) {
    Initialize(base, value, units, count, first);
  }

  void Initialize(const std::string& base, double value, const std::string& units, UInt_t count, Int_t first = 0) {
    Make(base, count, first, value, units);
  }
};

#pragma GCC visibility pop
