// Thrift's compact protocol, a field at a time. libthrift does the work, and its headers stay in thrift.cc.
#pragma once

#include <memory>
#include <string>

#include "base/buffer.h"
#include "base/function_ref.h"

namespace muster::parquet {

// Bytes that are malformed or cut short, or a field of another type than is asked for, throw Fault.
class ThriftReader {
 public:
  // Begins at a struct. No string or list may claim to be longer than `bytes` are.
  explicit ThriftReader(std::string_view bytes);
  ThriftReader(const ThriftReader&) = delete;
  ThriftReader& operator=(const ThriftReader&) = delete;
  ~ThriftReader();

  size_t position() const;

  // These take the value that is next. One that `visit` does not take is passed over.
  void ForEachField(FunctionRef<void(int id)> visit);
  void ForEachItem(FunctionRef<void()> visit);
  bool Bool();
  int32_t Int32();
  int64_t Int64();
  std::string Bytes();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Each call writes a field of the open struct or, with an id of kItem, an item of the open list.
class ThriftWriter {
 public:
  enum class Kind : uint8_t { kInt32, kBytes, kStruct };
  static constexpr int kItem = 0;

  // Appends to `out` the struct that `fields` writes.
  static void Write(Buffer& out, FunctionRef<void(ThriftWriter&)> fields);

  void Bool(int id, bool value);
  void Int8(int id, int value);
  void Int32(int id, int32_t value);
  void Int64(int id, int64_t value);
  void Bytes(int id, std::string_view value);
  void Struct(int id, FunctionRef<void()> fields);
  void EmptyStruct(int id) {
    Struct(id, [] {});
  }
  void List(int id, Kind kind, size_t count, FunctionRef<void(size_t index)> item);

 private:
  struct State;
  explicit ThriftWriter(State& state) : state_(state) {}

  State& state_;
};

}  // namespace muster::parquet
