// The part of NSCLDAQ's library that event processors use, for items of the formats 11 and 12.
#pragma once

#include <muster_spectcl/core.h>

const uint32_t BEGIN_RUN = 1;
const uint32_t END_RUN = 2;
const uint32_t PAUSE_RUN = 3;
const uint32_t RESUME_RUN = 4;
const uint32_t PERIODIC_SCALERS = 20;
const uint32_t PHYSICS_EVENT = 30;
const uint32_t PHYSICS_EVENT_COUNT = 31;

#pragma GCC visibility push(default)

// A copy of one item. Without a body header, asking for its fields throws std::string.
class CRingItem {
 public:
  explicit CRingItem(const void* item);
  virtual ~CRingItem();

  uint32_t type() const;
  uint32_t size() const { return static_cast<uint32_t>(bytes_.size()); }
  bool hasBodyHeader() const;
  uint64_t getEventTimestamp() const;
  uint32_t getSourceId() const;
  uint32_t getBarrierType() const;
  void* getItemPointer() const { return const_cast<char*>(bytes_.data()); }
  void* getBodyPointer() const;
  size_t getBodySize() const;

 private:
  std::vector<char> bytes_;
};

class CPhysicsEventItem : public CRingItem {
 public:
  using CRingItem::CRingItem;
  ~CPhysicsEventItem() override;
};

// The caller deletes what these give.
class CRingItemFactory {
 public:
  static CRingItem* createRingItem(const void* item);
  static CRingItem* createRingItem(const CRingItem& item) { return createRingItem(item.getItemPointer()); }
};

struct FragmentInfo {
  uint64_t s_timestamp = 0;
  uint32_t s_sourceId = 0;
  uint32_t s_size = 0;  // Of the payload, in bytes.
  uint32_t s_barrier = 0;
  uint16_t* s_itemhdr = nullptr;   // The payload, which is a ring item.
  uint16_t* s_itembody = nullptr;  // After that item's body header.
};

// The fragments of a built event.
class FragmentIndex {
 public:
  using iterator = std::vector<FragmentInfo>::iterator;

  explicit FragmentIndex(uint16_t* body);

  size_t getNumberFragments() const { return fragments_.size(); }
  FragmentInfo getFragment(size_t index) const { return fragments_.at(index); }
  iterator begin() { return fragments_.begin(); }
  iterator end() { return fragments_.end(); }

 private:
  std::vector<FragmentInfo> fragments_;
};

#pragma GCC visibility pop
