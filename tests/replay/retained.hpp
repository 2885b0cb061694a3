// Logs that have been archived, or are about to be.
#pragma once

#include <future>
#include <thread>

#include "adapters/store/archive.hpp"
#include "replay/bundle.hpp"
#include "tests/replay/stage.hpp"

namespace tipstaff::replay {

inline Result<std::uint64_t> archive_all(const test::ScratchLog& scratch) {
  std::promise<Result<std::uint64_t>> done;
  scratch.log->archive({}, [&](Result<std::uint64_t> moved) { done.set_value(std::move(moved)); });
  return done.get_future().get();
}

inline std::string verdict_of(const store::Folder& folder, const VerifyOptions& options = {}) {
  return to_text(store::must(verify(folder.root, options)));
}

/// A log with a grant, a taint and an open question. The archiver's thread writes its records
/// through the driver, so the test must leave that alone while it works.
struct Retained : test::Stage {
  Retained() {
    recorder = [this](registry::Input input, const auto& done) {
      if (before_record) before_record();
      driver.submit(registry_stream(), std::move(input));
      const Result<void> synced = try_sync();
      if (after_record) after_record();
      done(synced);
    };
    open();

    early = get("evil.test");
    answer(get("deploy.test"), true, Scope::day);
    taint();
    held = post("paste.test", "notes");
  }

  ~Retained() { close(); }

  /// Gives the last record that it archived.
  std::uint64_t cut() {
    const std::uint64_t last = seq();
    store::must(archive_all(*this));
    return last;
  }

  [[nodiscard]] std::filesystem::path bundle(std::size_t at) const {
    return store::bundles_of(reader()).bundles.at(at).file;
  }

  [[nodiscard]] bool comes_to_archive(std::uint64_t last) const {
    for (int look = 0; look < 3000 && log->archived() < last; ++look) {
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
    return log->archived() >= last;
  }

  Verdict early;
  Verdict held;
  std::function<void()> before_record;
  std::function<void()> after_record;
};

/// Two bundles, and records after them.
struct TwiceCut : Retained {
  TwiceCut() {
    sync();
    kept_elsewhere = checkpoint();
    pad_to(40);
    first_cut = cut();
    pad_to(70);
    second_cut = cut();
    late = get("evil.test");
    close();
  }

  std::string kept_elsewhere;
  std::uint64_t first_cut = 0;
  std::uint64_t second_cut = 0;
  Verdict late;
};

}  // namespace tipstaff::replay
