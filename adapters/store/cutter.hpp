// Moving the log's oldest records into a bundle, in steps after any of which a crash loses nothing.
// Every failure is a Fault.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "adapters/store/archive.hpp"
#include "adapters/store/kept.hpp"
#include "adapters/store/retention.hpp"

namespace tipstaff::store {

/// For one thread, beside the log's writer. Everything that it is given must outlive it.
class Cutter {
 public:
  /// Once `stopping` is set, whatever is under way soon fails.
  Cutter(Reader& log, Kept& kept, const SealingKey& key, std::filesystem::path archive,
         Recorder recorder, std::atomic<bool>& stopping);

  /// Finishes what a crash or a failure has interrupted.
  void resume();

  /// Archives the records up to `last`, as one bundle. `resume` must have succeeded.
  void cut(std::uint64_t last);

  /// Deletes the oldest content, and if need be the oldest bundles, until the rest fit in `size`.
  void discard_down_to(std::uint64_t size);

  /// Fails unless the archive's folder can be written, or made.
  void check_folder() const;

  /// Makes the archive's folder, and tells readers of the log where it is.
  void prepare_folder();

 private:
  std::uint64_t attest_state(std::uint64_t last);
  [[nodiscard]] std::optional<std::uint64_t> find_attestation(std::uint64_t last,
                                                              std::uint64_t from) const;
  void complete(std::uint64_t attestation);
  std::filesystem::path shelve(std::uint64_t attestation, const registry::Cut& cut);
  void drop_rows(std::uint64_t attestation, const registry::Cut& cut);
  void reclaim();
  void move_content(const std::filesystem::path& bundle);
  void record(registry::Input input);
  void keep_going() const;

  Reader& log_;
  Kept& kept_;
  const SealingKey& key_;
  std::filesystem::path archive_;
  Recorder recorder_;
  std::atomic<bool>& stopping_;
};

}  // namespace tipstaff::store
