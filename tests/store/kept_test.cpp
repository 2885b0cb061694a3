#include "adapters/store/kept.hpp"

#include "tests/store/scratch_log.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {
namespace {

using store::must;

std::filesystem::path pack_of(const ScratchLog& scratch, int number) {
  return scratch.folder.kept() / "packs" / std::to_string(number);
}

std::string numbered(std::size_t number) {
  return "{\"n\":" + std::to_string(number) + "}";
}

/// Keeps contents until there is a second pack, and says how many.
std::size_t fill_first_pack(const ScratchLog& scratch) {
  std::size_t count = 0;
  while (!exists(pack_of(scratch, 2))) {
    must(scratch.log->keep(numbered(count++)));
  }
  return count;
}

}  // namespace

TEST_CASE("Kept content is encrypted, is mended when kept again, and can be erased") {
  const bool large = GENERATE(false, true);
  const std::string body = "the held body" + std::string(large ? 20'000 : 0, '.');
  ScratchLog scratch;
  scratch.open();
  const Digest digest = must(scratch.log->keep(body));
  const auto file = large ? scratch.folder.kept() / hex(digest) : pack_of(scratch, 1);
  std::string stored = must(os::read_file(file));

  CHECK(digest == sha256(body));
  CHECK(stored.find("held body") == std::string::npos);
  CHECK_FALSE(must(scratch.log->fetch(sha256("never kept"))));
  scratch.open();
  CHECK(must(scratch.log->fetch(digest)) == body);

  stored.back() ^= 1;
  must(os::write_private_file(file, stored));
  CHECK_FALSE(scratch.log->fetch(digest));
  must(scratch.log->keep(body));
  CHECK(must(scratch.log->fetch(digest)) == body);

  CHECK(store::erase_kept(scratch.folder, {digest, sha256("never kept")}) == std::set{digest});
  CHECK_FALSE(must(scratch.log->fetch(digest)));
  CHECK(os::read_file(file).value_or("").find_first_not_of('\0', stored.size() - body.size()) ==
        std::string::npos);
  CHECK(scratch.try_sync());

  must(scratch.log->keep(body));
  CHECK(must(scratch.log->fetch(digest)) == body);
}

TEST_CASE("A full pack is followed by another, and is removed when all of it is erased") {
  ScratchLog scratch;
  scratch.open();
  const std::size_t count = fill_first_pack(scratch);
  CHECK(count > 20'000);
  scratch.open();

  for (std::size_t at = 0; at < count; at += 997) {
    CHECK(must(scratch.log->fetch(sha256(numbered(at)))) == numbered(at));
  }

  // It is now in both packs.
  const Digest twice = must(scratch.log->keep(numbered(0)));
  const std::vector<Digest> all = store::list_kept(scratch.folder);
  CHECK(all.size() == count);
  store::erase_kept(scratch.folder, {twice});
  CHECK_FALSE(must(scratch.log->fetch(twice)));
  CHECK(must(scratch.log->fetch(sha256(numbered(1)))) == numbered(1));

  CHECK(store::erase_kept(scratch.folder, {all.begin(), all.end()}).size() == count - 1);
  CHECK_FALSE(exists(pack_of(scratch, 1)));
  CHECK(must(scratch.log->fetch(must(scratch.log->keep("later")))) == "later");
}

TEST_CASE("A pack that a crash cut short loses only its last content, and takes more") {
  ScratchLog scratch;
  scratch.open();
  const Digest first = must(scratch.log->keep("first"));
  const auto size = file_size(pack_of(scratch, 1));
  const Digest lost = must(scratch.log->keep("lost"));
  scratch.close();
  resize_file(pack_of(scratch, 1), size);

  scratch.open();
  const Digest later = must(scratch.log->keep("later"));
  CHECK(must(scratch.log->fetch(first)) == "first");
  CHECK_FALSE(must(scratch.log->fetch(lost)));
  CHECK(must(scratch.log->fetch(later)) == "later");
  CHECK(store::list_kept(scratch.folder).size() == 2);
}

TEST_CASE("Mending an entry that was cut short spares those after it") {
  const std::string torn(1000, 'x');
  ScratchLog scratch;
  scratch.open();
  const Digest digest = must(scratch.log->keep(torn));
  scratch.close();
  resize_file(pack_of(scratch, 1), file_size(pack_of(scratch, 1)) - 500);

  scratch.open();
  const Digest later = must(scratch.log->keep("later"));
  must(scratch.log->keep(torn));
  CHECK(must(scratch.log->fetch(digest)) == torn);
  CHECK(must(scratch.log->fetch(later)) == "later");
}

}  // namespace tipstaff::test
