// The item that is being analysed, and reading it in its producer's byte order. No read is checked against its end.
#pragma once

#include <muster_spectcl/types.h>

// The codes that OnOther and getBufferType give. Other items keep their ring type.
#define DATABF 1
#define SCALERBF 2
#define SNAPSCBF 3
#define STATEVARBF 4
#define RUNVARBF 5
#define PKTDOCBF 6
#define BEGRUNBF 11
#define ENDRUNBF 12
#define PAUSEBF 13
#define RESUMEBF 14

#pragma GCC visibility push(default)

class BufferTranslator {
 public:
  Address_t getBuffer() const { return item_; }
  bool isSwapped() const { return swapped_; }

 private:
  friend class muster::spectra::Tailored;

  Address_t item_ = nullptr;
  bool swapped_ = false;
};

template <class T>
class TranslatorPointer {
 public:
  TranslatorPointer() = default;
  TranslatorPointer(const BufferTranslator& translator, const void* at)
      : at_(static_cast<const char*>(at)),
        start_(static_cast<const char*>(translator.getBuffer())),
        swapped_(translator.isSwapped()) {}
  template <class Other>
  TranslatorPointer(const TranslatorPointer<Other>& other)  // NOLINT(google-explicit-constructor)
      : at_(other.at_), start_(other.start_), swapped_(other.swapped_) {}

  T operator*() const {
    T value;
    memcpy(&value, at_, sizeof value);
    return __builtin_expect(swapped_, 0) ? Reversed(value) : value;
  }
  T operator[](long index) const { return *(*this + index); }

  TranslatorPointer& operator+=(long count) { return at_ += count * static_cast<long>(sizeof(T)), *this; }
  TranslatorPointer& operator-=(long count) { return *this += -count; }
  TranslatorPointer& operator++() { return *this += 1; }
  TranslatorPointer& operator--() { return *this -= 1; }
  TranslatorPointer operator++(int) { return (*this += 1) - 1; }
  TranslatorPointer operator--(int) { return (*this -= 1) + 1; }
  TranslatorPointer operator+(long count) const { return TranslatorPointer(*this) += count; }
  TranslatorPointer operator-(long count) const { return TranslatorPointer(*this) -= count; }
  long operator-(const TranslatorPointer& other) const { return (at_ - other.at_) / static_cast<long>(sizeof(T)); }

  bool operator==(const TranslatorPointer& other) const { return at_ == other.at_; }
  bool operator!=(const TranslatorPointer& other) const { return at_ != other.at_; }
  bool operator<(const TranslatorPointer& other) const { return at_ < other.at_; }
  bool operator>(const TranslatorPointer& other) const { return at_ > other.at_; }
  bool operator<=(const TranslatorPointer& other) const { return at_ <= other.at_; }
  bool operator>=(const TranslatorPointer& other) const { return at_ >= other.at_; }

  // In bytes, from the start of the item.
  UInt_t getOffset() const { return static_cast<UInt_t>(at_ - start_); }

 private:
  template <class Other>
  friend class TranslatorPointer;

  static T Reversed(T value) {
    char* const bytes = reinterpret_cast<char*>(&value);
    std::reverse(bytes, bytes + sizeof value);
    return value;
  }

  const char* at_ = nullptr;
  const char* start_ = nullptr;
  bool swapped_ = false;
};

class CBufferDecoder {
 public:
  virtual ~CBufferDecoder();

  BufferTranslator* getBufferTranslator() { return &translator_; }
  Address_t getBuffer() const { return translator_.getBuffer(); }
  Address_t getBody() const { return body_; }
  UInt_t getBodySize() const { return body_bytes_; }
  UInt_t getBufferType() const;

  // 1 for an event; of scalers and strings, how many there are.
  UInt_t getEntityCount() const;

  // The triggers that the last count of events gave.
  UInt_t getSequenceNo() const { return triggers_; }

  // Of the last state change.
  UInt_t getRun() const { return run_; }
  std::string getTitle() const { return title_; }

 protected:
  int format_ = 0;

 private:
  friend class muster::spectra::Tailored;

  BufferTranslator translator_;
  Address_t body_ = nullptr;
  UInt_t body_bytes_ = 0;
  UInt_t triggers_ = 0;
  UInt_t run_ = 0;
  std::string title_;
};

class CRingBufferDecoder : public CBufferDecoder {
 public:
  ~CRingBufferDecoder() override;

  void* getItemPointer() const { return getBuffer(); }
  bool hasBodyHeader() const;
  void* getBodyHeaderPointer() const { return hasBodyHeader() ? static_cast<char*>(getBuffer()) + 8 : nullptr; }
};

#pragma GCC visibility pop
