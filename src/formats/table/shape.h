// What is known of the values in an input.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "formats/reading.h"

namespace muster {

// Of a column, or of one path of JSON records. All the items of an array share one.
struct Shape {
  Reading reading() const { return readings.Best(); }
  Type type() const { return declared.value_or(TypeOf(reading())); }
  bool seen() const { return !readings.Has(Reading::kAbsent); }
  bool has_objects() const { return !readings.Has(Reading::kAnythingButObjects); }

  // Text, because of some values among numbers.
  bool has_strays() const { return reading() == Reading::kText && !readings.ambiguous() && numbers.has_value(); }

  bool has_short_years() const { return IsLocalTime(reading()) && !readings.Has(Reading::kAnythingButShortYears); }

  bool has_zones() const { return IsTime(type()) && !declared && !readings.Has(Reading::kAnythingButZones); }

  // True if that makes the shape text or JSON, so that the value is the one to blame.
  bool Narrow(Readings fitting);

  // For a column that is ambiguous.
  std::string_view SettlingOption() const {
    return readings.Has(Reading::kCommaDouble) ? "decimal_separator" : "dateformat";
  }

  // "includes.places[].full_name"
  std::string Path() const;
  std::vector<std::string> SeenMembers() const;

  // All that have been seen at any depth, parents first.
  std::vector<const Shape*> Descendants() const;

  size_t id = 0;  // The same on every rank.
  std::string name;
  Shape* parent = nullptr;
  std::optional<Type> declared;  // By the file itself; then nothing is guessed.
  Readings readings;
  std::optional<Readings> numbers;  // Of those values that are numbers.
  bool has_amounts = false;         // Among any others. See Reading.
  bool has_local_times = false;
  bool has_iso_times = false;
  std::string blame;
  std::vector<Shape*> members;
  Shape* items = nullptr;
};

class Shapes {
 public:
  Shapes() { shapes_.emplace_back(); }

  Shape& root() { return shapes_.front(); }
  Shape& operator[](size_t id) { return shapes_[id]; }
  const Shape& operator[](size_t id) const { return shapes_[id]; }

  // Both make the shape if there is none. A key matches in any letter case, but prefers its own.
  Shape& Member(Shape& object, const std::string& key);
  Shape& ItemsOf(Shape& array);

  // Adds a member with the fields that its type has.
  void Declare(Shape& parent, const std::string& name, Type type);

  // Calls `sample` to make all the shapes, and again while it finds more keys that need to be exact.
  void Learn(FunctionRef<void()> sample);
  void MakeExact(const std::string& key) {
    if (!IsExact(key)) exact_keys_.push_back(LowerCase(key));
  }

  // In lower case, the keys that some object has in two spellings.
  const std::vector<std::string>& exact_keys() const { return exact_keys_; }
  bool IsExact(const std::string& key) const { return std::ranges::count(exact_keys_, LowerCase(key)) > 0; }

 private:
  Shape& Add(Shape& parent, std::string name);

  std::deque<Shape> shapes_;
  std::map<std::pair<size_t, std::string>, Shape*> members_;  // By parent, and the key as spelt or in lower case.
  std::vector<std::string> exact_keys_;
  bool learning_ = false;
};

}  // namespace muster
