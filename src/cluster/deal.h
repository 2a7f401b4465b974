// The messages by which inputs are dealt. docs/architecture.md tells the protocol as a story.
#pragma once

#include <cstdint>

namespace muster {

// An offset past every record of an input, and the length of an input that can only be read through.
inline constexpr uint64_t kEndOfInput = UINT64_MAX;
// An offset that nobody knows yet.
inline constexpr uint64_t kUnknownOffset = UINT64_MAX - 1;

// A piece of an input that can be read without those before it: a row group, or a run of compressed frames.
struct InputPart {
  uint64_t begin = 0;      // In the input's own offsets, which count its rows or its decompressed bytes.
  uint64_t stored_at = 0;  // Where to look in the file, and how far if that matters.
  uint64_t stored_bytes = 0;
};

struct Deal {
  enum class Kind : uint32_t {
    // To the ledger, from `worker`.
    kAskIdle,       // It has nothing to do. Answered when there is work, or by kFinished.
    kAskToHelp,     // The same, from a worker that must not open an input.
    kAskAhead,      // It is busy, and wants the next piece at hand. May be answered by kNothing.
    kOpened,        // The first record of `input` is at `start`. The payload is its layout, then its parts.
    kStreaming,     // `input` cannot be split; `worker` reads it through.
    kStreamRead,    // Another `end` stored bytes of a stream have been read.
    kStreamPaused,  // Every record of `input` before `next` has been processed, and no other.
    kStreamEnded,   // Every block of `input` has been processed.
    kReport,        // The split at `begin` was read from `start`, and the record after it is at `next`.

    // Answers to asking.
    kOpen,   // Find where the records of `input` begin. If `start` is known, an earlier run read up to there.
    kSplit,  // Read the records that start in [begin, end): the first is at `start`, if that is known.
    kBlock,  // Read the payload: whole records at `begin` of the stream that `worker` reads.
    kNothing,
    kPaused,  // Every split that was dealt is settled, and no more are dealt for now.
    kFinished,

    // Verdicts on a split whose start was guessed.
    kConfirmed,
    kDiscard,  // No record starts in it.
    kRedo,     // Read it again from `start`.

    // To the reader of a stream.
    kHungry,     // `worker` has asked for work. Owes it a kBlock or a kNothing.
    kPause,      // Answer by kStreamPaused, or by kStreamEnded.
    kBlockDone,  // The block at `begin` has been processed. A payload is the fault found in it.
  };

  Kind kind = Kind::kNothing;
  int32_t worker = 0;
  uint64_t input = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
  uint64_t start = kUnknownOffset;
  uint64_t next = kUnknownOffset;
  uint64_t undealt = 0;  // With kSplit: about how many bytes of all inputs are still to be dealt.

  // For an input that is split at its parts, and not anywhere.
  uint64_t parts = 0;
  bool parts_begin_records = false;  // So that no start is guessed.
  InputPart part;                    // With kSplit: the one that `begin` is in.
  uint64_t size = 0;                 // In its own offsets. With kSplit, that of any input.
};

}  // namespace muster
