// What leaves the log and the archive, and when.
#include <fcntl.h>
#include <sys/stat.h>

#include "adapters/store/disk.hpp"
#include "adapters/store/full_state.hpp"
#include "adapters/store/kept.hpp"
#include "kernel/base/limits.hpp"
#include "tests/replay/retained.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::replay {

using test::contains;

TEST_CASE_METHOD(TwiceCut, "A bounded archive loses its oldest bundles, and the log says so") {
  const std::filesystem::path oldest = bundle(0);
  const std::filesystem::path newest = bundle(1);
  retention.archive_max_size = file_size(newest) + file_size(oldest) - 1;
  open();
  std::promise<void> done;
  log->archive(std::chrono::days{365 * 100}, [&](const auto& /*moved*/) { done.set_value(); });
  done.get_future().get();

  CHECK_FALSE(exists(oldest));
  CHECK_THAT(verdict_of(folder),
             contains("intact") &&
                 contains("not verified: records 1 to " + std::to_string(first_cut) + ", deleted"));
  close();

  // That excuses no later bundle, and nobody else can write the excuse.
  const registry::Cut second = store::newest_cut(reader()).value();
  remove(newest);
  CHECK_THAT(verdict_of(folder), contains("truncated"));
  recorder = {};
  open();
  const store::SealingKey stranger{std::string(32, 's')};
  driver.submit(registry_stream(), registry::Input{store::discard(stranger, second)});
  close();
  CHECK_THAT(verdict_of(folder), contains("discards bundles without the log's key"));
}

TEST_CASE_METHOD(Retained, "Records are archived by their age, and younger ones stay") {
  const std::uint64_t old = seq();
  driver.advance_to(std::chrono::floor<Duration>(std::chrono::system_clock::now()));
  const std::uint64_t expiries = seq();
  get("docs.test");
  const std::uint64_t young = seq();

  retention.max_age = std::chrono::days{1};
  open();
  REQUIRE(comes_to_archive(old));
  CHECK(log->archived() <= expiries);
  CHECK(reader().record(young).seq == young);
}

TEST_CASE_METHOD(Retained, "Records are archived when the log is too large, and the newest stay") {
  pad_to(store::records_per_span);
  const std::uint64_t last = seq();
  close();

  retention.max_size =
      store::size_of_files_in(folder.kept()) + store::size_of_files_in(folder.database()) / 2;
  open();
  REQUIRE(comes_to_archive(last / 4));
  CHECK(log->archived() < last);
}

TEST_CASE_METHOD(Retained, "Kept content follows its records, unless something still needs it") {
  const auto large = [](char filling) { return std::string(100 * kibibyte, filling); };
  const Digest done_with = store::must(log->keep(large('a')));
  const Digest kept_again = store::must(log->keep(large('b')));
  const Digest small = store::must(log->keep("a small one"));
  post("paste.test", large('c'));

  // With a later pack there, the first one is full.
  close();
  store::must(os::write_private_file(folder.kept() / "packs" / "2", ""));
  const std::array<timespec, 2> long_ago{{{1'600'000'000, 0}, {1'600'000'000, 0}}};
  for (const auto& file : std::filesystem::recursive_directory_iterator{folder.kept()}) {
    ::utimensat(AT_FDCWD, file.path().c_str(), long_ago.data(), 0);
  }
  open();
  store::must(log->keep(large('b')));
  cut();

  for (const Digest& digest : {sha256("notes"), sha256(large('c')), kept_again}) {
    CHECK(store::must(log->fetch(digest)));
  }
  const std::vector<Digest> moved = store::list_kept(store::content_beside(bundle(0)));
  for (const Digest& digest : {done_with, small}) {
    CHECK_FALSE(store::must(log->fetch(digest)));
    CHECK(std::ranges::count(moved, digest) == 1);
  }
  CHECK(store::archived_content(reader()).size() == 1);
}

TEST_CASE_METHOD(TwiceCut, "A bounded archive loses its oldest content before any record") {
  const std::array content{store::content_beside(bundle(0)).root,
                           store::content_beside(bundle(1)).root};
  for (const std::filesystem::path& one : content) {
    create_directory(one);
    store::must(os::write_private_file(one / "large", std::string(mebibyte, 'x')));
  }
  retention.archive_max_size = 2 * mebibyte;
  open();
  cut();

  CHECK_FALSE(exists(content[0]));
  CHECK(exists(content[1]));
  CHECK_THAT(verdict_of(folder), contains("intact") && contains("3 bundles"));
}

TEST_CASE_METHOD(TwiceCut, "The bound frees room although a cut that was begun keeps failing") {
  const std::filesystem::path oldest = bundle(0);
  recorder = [working = recorder](registry::Input input, const auto& done) {
    if (std::holds_alternative<registry::Attest>(input)) return done(failure("no room"));
    working(std::move(input), done);
  };
  open();
  REQUIRE_FALSE(archive_all(*this));
  close();

  retention.archive_max_size = file_size(bundle(1));
  open();
  REQUIRE_FALSE(archive_all(*this));
  CHECK_FALSE(exists(oldest));
}

TEST_CASE_METHOD(TwiceCut, "A damaged bundle is reported, and stops no cut") {
  const std::filesystem::path damaged = bundle(0);
  resize_file(damaged, 10);
  retention.archive_max_size = mebibyte;
  open();

  const std::uint64_t last = seq();
  CHECK_THAT(archive_all(*this).error(), contains("is not kept") && contains(damaged.string()));
  CHECK(log->archived() == last);
  CHECK(log->trouble());

  remove(damaged);
  CHECK(archive_all(*this));
  CHECK_FALSE(log->trouble());
}

}  // namespace tipstaff::replay
