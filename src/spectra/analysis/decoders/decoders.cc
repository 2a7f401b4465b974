#include "spectra/analysis/decoders/decoders.h"

#include <fmt/core.h>

#include "spectra/analysis/decoders/ddas_hit.h"
#include "spectra/analysis/decoders/skeleton.h"

namespace muster::spectra {
namespace {

// The analyser reads parameter items itself, so this meets only raw events.
class ParameterDecoder final : public events::Processor {
 public:
  bool event(Event& event) override { return event.unreadable("it is a raw event, not an item of a parameter file"); }
};

// A crate has thousands of possible channels, so their parameters are looked up as the data names them.
class ModuleDecoder : public events::Processor {
 public:
  bool event(Event& event) final {
    auto& table = static_cast<EventTable&>(event);
    const RingFields body = event.body();
    const char* cause = nullptr;
    if (!ForEachPayload(body, table.format(), [&](const RingItem& item, uint32_t) {
          return (cause = Decode(item.body(), table)) == nullptr;
        })) {
      cause = Decode(body, table);
    }
    return cause == nullptr || event.unreadable(cause);
  }

 protected:
  ModuleDecoder(std::string_view name, SlotNames& names, const std::vector<ChannelMap>& maps) : names_(names) {
    for (const ChannelMap& map : maps) {
      if (map.decoder.starts_with(name)) maps_[map.module] = map;
    }
  }

  // Returns why `body` cannot be read, or null.
  virtual const char* Decode(RingFields body, EventTable& table) = 0;

  const ChannelMap* MapOf(uint32_t module) const { return maps_.contains(module) ? &maps_.at(module) : nullptr; }

  // Empty if the module's map leaves the channel out.
  std::string ChannelName(uint32_t module, uint32_t channel, std::string_view module_name) const {
    const ChannelMap* const map = MapOf(module);
    if (map == nullptr) return fmt::format("{}.{:02}", module_name, channel);
    return channel < map->names.size() ? map->names[channel] : "";
  }

  SlotNames& names_;

 private:
  std::unordered_map<uint32_t, ChannelMap> maps_;
};

class DdasDecoder final : public ModuleDecoder {
 public:
  DdasDecoder(SlotNames& names, const std::vector<ChannelMap>& maps) : ModuleDecoder("ddas", names, maps) {}

 private:
  struct Slots {
    Slot energy = 0, time = 0, cfd = 0, cfd_failed = 0, pile_up = 0, clock = 0;
    std::array<Slot, 4> energy_sums{};
    std::array<Slot, 8> qdc_sums{};
  };

  const char* Decode(RingFields body, EventTable& table) override {
    if (const char* const cause = hit_.Parse(body)) return cause;
    std::unique_ptr<Slots>& slots = channels_[hit_.address];
    if (!slots) slots = LookUp(hit_.address);
    table.put(slots->energy, hit_.energy);
    table.put(slots->time, static_cast<double>(hit_.coarse_ns) + hit_.cfd_ns);
    table.put(slots->cfd, hit_.cfd_ns);
    table.put(slots->cfd_failed, hit_.cfd_failed ? 1 : 0);
    table.put(slots->pile_up, hit_.piled_up ? 1 : 0);
    for (size_t i = 0; i < hit_.energy_sums.size() / 4; ++i)
      table.put(slots->energy_sums[i], hit_.energy_sums.u32(4 * i));
    for (size_t i = 0; i < hit_.qdc_sums.size() / 4; ++i) table.put(slots->qdc_sums[i], hit_.qdc_sums.u32(4 * i));
    if (hit_.external_clock.size() > 0)
      table.put(slots->clock, hit_.external_clock.u32(4) * 0x1p32 + hit_.external_clock.u32(0));
    return nullptr;
  }

  std::unique_ptr<Slots> LookUp(uint32_t address) {
    const std::string name =
        ChannelName(address / 16, address % 16, fmt::format("ddas.{:02}.{:02}", address / 256, address / 16 % 16));
    if (name.empty()) return std::make_unique<Slots>();
    Slots slots{names_.Discover(name),          names_.Discover(name + ".time"), names_.Find(name + ".cfd"),
                names_.Find(name + ".cfdfail"), names_.Find(name + ".pileup"),   names_.Find(name + ".clock")};
    for (size_t i = 0; i < slots.energy_sums.size(); ++i)
      slots.energy_sums[i] = names_.Find(fmt::format("{}.esum.{}", name, i));
    for (size_t i = 0; i < slots.qdc_sums.size(); ++i)
      slots.qdc_sums[i] = names_.Find(fmt::format("{}.qdc.{}", name, i));
    return std::make_unique<Slots>(slots);
  }

  DdasHit hit_;
  std::array<std::unique_ptr<Slots>, 4096> channels_;
};

// CAEN and Mesytec modules share stacks, so this walks both kinds, and sets the parameters of one.
class VmeDecoder final : public ModuleDecoder {
 public:
  VmeDecoder(std::string_view name, SlotNames& names, const std::vector<ChannelMap>& maps)
      : ModuleDecoder(name, names, maps), name_(name), caen_(name == "caen"), slots_(256 * kChannels, kNotLookedUp) {
    for (uint32_t slot = 0; slot < channel_shift_.size(); ++slot) {
      channel_shift_[slot] = MapOf(slot) != nullptr && MapOf(slot)->decoder == "caen16" ? 1 : 0;
    }
  }

 private:
  static constexpr uint32_t kChannels = 32;
  static constexpr Slot kNotLookedUp = UINT32_MAX;

  const char* Decode(RingFields body, EventTable& table) override {
    if (!Unframe(body)) return "it is neither a VM-USB stack nor whole 32-bit words";
    for (size_t at = 0; at < words_.size();) {
      const uint32_t word = words_[at++];
      const uint32_t kind = word >> 24 & 7;
      if (word == UINT32_MAX || word == 0 || kind == 6) continue;
      if (kind != 2 && word >> 24 != 0x40) return "a word between modules is no CAEN or MADC-32 header";
      const size_t count = kind == 2 ? (word >> 8 & 0x3F) + 1 : word & 0xFFF;
      if (count == 0 || count > words_.size() - at) return "a module has fewer words than its header says";
      const std::span<const uint32_t> module(&words_[at], count);
      if (const char* const cause =
              kind == 2 ? ReadCaen(word >> 27, module, table) : ReadMadc(word >> 16 & 0xFF, module, table))
        return cause;
      at += count;
    }
    return nullptr;
  }

  const char* ReadCaen(uint32_t slot, std::span<const uint32_t> words, EventTable& table) {
    if (words.back() >> 24 != (slot << 3 | 4)) return "a CAEN module has no trailer where its header says";
    for (const uint32_t word : words.first(words.size() - 1)) {
      if (word >> 24 != slot << 3) return "a CAEN module holds a word that is not its data";
      if (caen_ && (word & 0x3000) == 0) Set(slot, (word >> 16 & 0x1F) >> channel_shift_[slot], word & 0xFFF, table);
    }
    return nullptr;
  }

  const char* ReadMadc(uint32_t id, std::span<const uint32_t> words, EventTable& table) {
    if (words.back() >> 30 != 3) return "a MADC-32 has no end word where its header says";
    for (const uint32_t word : words.first(words.size() - 1)) {
      if (word == 0 || word >> 21 == 0x024) continue;
      if (word >> 21 != 0x020) return "a MADC-32 holds a word that is not its data";
      if (!caen_ && (word & 0x4000) == 0) Set(id, word >> 16 & 0x1F, word & 0x1FFF, table);
    }
    return nullptr;
  }

  void Set(uint32_t module, uint32_t channel, uint32_t value, EventTable& table) {
    Slot& slot = slots_[module * kChannels + channel];
    if (slot == kNotLookedUp) {
      const std::string name = ChannelName(module, channel, fmt::format("{}.{:02}", name_, module));
      slot = name.empty() ? 0 : names_.Discover(name);
    }
    table.put(slot, value);
  }

  // Leaves the modules' words in words_. Each kind of size word gives the body's length in its own way, so at most one
  // fits.
  bool Unframe(RingFields body) {
    words_.clear();
    if (JoinStack(body)) return true;
    words_.clear();
    if (body.size() % 4 == 2 && body.u16(0) * size_t{2} == body.size()) {
      body = body.from(2);
    } else if (body.size() >= 4 && body.u32(0) * uint64_t{2} == body.size()) {
      body = body.from(4);
    }
    for (size_t at = 0; at + 4 <= body.size(); at += 4) words_.push_back(body.u32(at));
    return body.size() % 4 == 0;
  }

  bool JoinStack(RingFields body) {
    size_t halves = 0;
    size_t at = 0;
    for (bool more = true; more;) {
      if (at + 2 > body.size()) return false;
      more = (body.u16(at) & 0x1000) != 0;
      const size_t end = at + 2 + 2 * (body.u16(at) & 0xFFF);
      if (end > body.size() || (!more && end != body.size())) return false;
      for (at += 2; at < end; at += 2) {
        if (halves++ % 2 == 0)
          words_.push_back(0xFFFF0000 | body.u16(at));  // A lone half may only be filler.
        else
          words_.back() = (words_.back() & 0xFFFF) | uint32_t{body.u16(at)} << 16;
      }
    }
    return halves % 2 == 0 || words_.back() == UINT32_MAX;
  }

  const std::string name_;
  const bool caen_;
  std::array<uint8_t, 32> channel_shift_{};
  std::vector<Slot> slots_;
  std::vector<uint32_t> words_;
};

}  // namespace

std::unique_ptr<events::Processor> MakeDecoder(std::string_view decoder, events::Setup& setup, SlotNames& names,
                                               const std::vector<ChannelMap>& maps) {
  if (decoder == kDefaultDecoder) return std::make_unique<SkeletonDecoder>(setup);
  if (decoder == kParameterDecoder) return std::make_unique<ParameterDecoder>();
  if (decoder == "ddas") return std::make_unique<DdasDecoder>(names, maps);
  if (decoder == "caen" || decoder == "madc32") return std::make_unique<VmeDecoder>(decoder, names, maps);
  throw Error(fmt::format("{} is no decoder; there are skeleton, ddas, caen, madc32 and parameters", Excerpt(decoder)));
}

uint32_t ModuleNumber(std::string_view decoder, const std::vector<int64_t>& address, size_t channels) {
  const auto number = [&](size_t parts, int64_t end, size_t most_channels, std::string_view what) {
    const auto fits = [&](int64_t part) { return part >= 0 && part < end; };
    if (address.size() != parts || !std::ranges::all_of(address, fits))
      throw Error(fmt::format("a {} module is named by {} from 0 to {}", decoder, what, end - 1));
    if (channels > most_channels)
      throw Error(fmt::format("a {} module has {} channels, not {}", decoder, most_channels, channels));
    return static_cast<uint32_t>(parts == 1 ? address[0] : address[0] * end + address[1]);
  };
  if (decoder == "ddas") return number(2, 16, 16, "{crate slot}, each");
  if (decoder == "caen" || decoder == "caen16") return number(1, 32, decoder == "caen" ? 32 : 16, "its slot,");
  if (decoder == "madc32") return number(1, 256, 32, "its id,");
  throw Error(fmt::format("{} has no modules to map; ddas, caen, caen16 and madc32 have", Excerpt(decoder)));
}

}  // namespace muster::spectra
