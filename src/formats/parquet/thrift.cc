#include "formats/parquet/thrift.h"

#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include "formats/parquet/fault.h"

namespace muster::parquet {
namespace {

namespace wire = apache::thrift::protocol;
using Memory = apache::thrift::transport::TMemoryBuffer;
using Protocol = wire::TCompactProtocolT<Memory>;

template <class Action>
void Guarded(Action action) {
  try {
    action();
  } catch (const apache::thrift::TException&) {
    FailDamaged("its metadata cannot be decoded");
  }
}

}  // namespace

struct ThriftReader::State {
  explicit State(std::string_view bytes)
      : size(static_cast<int32_t>(std::min<size_t>(bytes.size(), INT32_MAX))),
        memory(std::make_shared<Memory>(reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data())), size,
                                        Memory::OBSERVE, std::make_shared<apache::thrift::TConfiguration>(INT32_MAX))),
        protocol(memory, std::max(size, 1), std::max(size, 1)) {}

  void Take(wire::TType expected) {
    RequireSound(std::exchange(next, wire::T_STOP) == expected, "its metadata has a field of the wrong type");
  }
  void Show(wire::TType type, FunctionRef<void()> visit) {
    RequireSound(type != wire::T_STOP, "its metadata has a list of nothing");
    next = type;
    visit();
    if (next != wire::T_STOP) protocol.skip(std::exchange(next, wire::T_STOP));
  }

  int32_t size;
  std::shared_ptr<Memory> memory;
  Protocol protocol;
  wire::TType next = wire::T_STRUCT;  // T_STOP once it has been taken.
};

ThriftReader::ThriftReader(std::string_view bytes) : state_(std::make_unique<State>(bytes)) {}
ThriftReader::~ThriftReader() = default;

size_t ThriftReader::position() const { return state_->size - state_->memory->available_read(); }

// Every other call is made from inside this one, so it catches for all.
void ThriftReader::ForEachField(FunctionRef<void(int id)> visit) {
  state_->Take(wire::T_STRUCT);
  Guarded([&] {
    std::string name;
    state_->protocol.readStructBegin(name);
    while (true) {
      wire::TType type = wire::T_STOP;
      int16_t id = 0;
      state_->protocol.readFieldBegin(name, type, id);
      if (type == wire::T_STOP) break;
      state_->Show(type, [&] { visit(id); });
    }
    state_->protocol.readStructEnd();
  });
}

void ThriftReader::ForEachItem(FunctionRef<void()> visit) {
  state_->Take(wire::T_LIST);
  wire::TType type = wire::T_STOP;
  uint32_t count = 0;
  state_->protocol.readListBegin(type, count);
  for (; count > 0; --count) state_->Show(type, visit);
}

bool ThriftReader::Bool() {
  state_->Take(wire::T_BOOL);
  bool value = false;
  state_->protocol.readBool(value);
  return value;
}

int32_t ThriftReader::Int32() {
  if (state_->next == wire::T_BYTE) {
    state_->Take(wire::T_BYTE);
    int8_t small = 0;
    state_->protocol.readByte(small);
    return small;
  }
  state_->Take(wire::T_I32);
  int32_t value = 0;
  state_->protocol.readI32(value);
  return value;
}

int64_t ThriftReader::Int64() {
  state_->Take(wire::T_I64);
  int64_t value = 0;
  state_->protocol.readI64(value);
  return value;
}

std::string ThriftReader::Bytes() {
  state_->Take(wire::T_STRING);
  std::string value;
  state_->protocol.readBinary(value);
  return value;
}

struct ThriftWriter::State {
  void Begin(int id, wire::TType type) {
    if (id != kItem) protocol.writeFieldBegin("", type, static_cast<int16_t>(id));
  }

  std::shared_ptr<Memory> memory = std::make_shared<Memory>();
  Protocol protocol{memory};
};

void ThriftWriter::Write(Buffer& out, FunctionRef<void(ThriftWriter&)> fields) {
  State state;
  ThriftWriter writer(state);
  writer.Struct(kItem, [&] { fields(writer); });
  uint8_t* bytes = nullptr;
  uint32_t size = 0;
  state.memory->getBuffer(&bytes, &size);
  out.Append({reinterpret_cast<char*>(bytes), size});
}

void ThriftWriter::Bool(int id, bool value) {
  state_.Begin(id, wire::T_BOOL);
  state_.protocol.writeBool(value);
}

void ThriftWriter::Int8(int id, int value) {
  state_.Begin(id, wire::T_BYTE);
  state_.protocol.writeByte(static_cast<int8_t>(value));
}

void ThriftWriter::Int32(int id, int32_t value) {
  state_.Begin(id, wire::T_I32);
  state_.protocol.writeI32(value);
}

void ThriftWriter::Int64(int id, int64_t value) {
  state_.Begin(id, wire::T_I64);
  state_.protocol.writeI64(value);
}

void ThriftWriter::Bytes(int id, std::string_view value) {
  state_.Begin(id, wire::T_STRING);
  state_.protocol.writeBinary(std::string(value));
}

void ThriftWriter::Struct(int id, FunctionRef<void()> fields) {
  state_.Begin(id, wire::T_STRUCT);
  state_.protocol.writeStructBegin("");
  fields();
  state_.protocol.writeFieldStop();
  state_.protocol.writeStructEnd();
}

void ThriftWriter::List(int id, Kind kind, size_t count, FunctionRef<void(size_t index)> item) {
  state_.Begin(id, wire::T_LIST);
  state_.protocol.writeListBegin(std::array{wire::T_I32, wire::T_STRING, wire::T_STRUCT}[static_cast<size_t>(kind)],
                                 count);
  for (size_t index = 0; index < count; ++index) item(index);
}

}  // namespace muster::parquet
