#include "adapters/store/frames.hpp"

#include "kernel/base/limits.hpp"
#include "tests/store/scratch_log.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::store {
namespace {

struct Framed : test::ScratchLog {
  Framed() {
    FrameWriter writer{file};
    for (const std::string& part : parts) {
      writer.add(part);
    }
    writer.finish();
  }

  /// Whether the file gives back exactly what was written.
  [[nodiscard]] bool reads_back() const {
    try {
      FrameReader reader{file};
      for (const std::string& part : parts) {
        if (reader.next(mebibyte) != part) return false;
      }
      return reader.ends_cleanly();
    } catch (const Fault& fault) {
      if (!fault.damaged()) throw;
      return false;
    }
  }

  std::filesystem::path file = home.root / "frames";
  std::vector<std::string> parts{"", "short", std::string(mebibyte, 'x'),
                                 os::random_bytes(300 * kibibyte), ""};
};

}  // namespace

TEST_CASE_METHOD(Framed, "Frames of any size come back as they were written") {
  CHECK(holds_frames(file));
  CHECK(reads_back());
  CHECK(file_size(file) < 310 * kibibyte);
}

TEST_CASE_METHOD(Framed, "A file of frames that was changed, cut or added to does not read back") {
  SECTION("changed") {
    test::flip_middle_byte(file);
  }
  SECTION("without its checksum") {
    resize_file(file, file_size(file) - 1);
  }
  SECTION("added to") {
    must(os::write_private_file(file, must(os::read_file(file)) + "more"));
  }
  CHECK_FALSE(reads_back());
}

TEST_CASE_METHOD(Framed, "A frame that is longer than its reader allows is damage") {
  FrameReader reader{file};
  CHECK(reader.next(4) == "");
  CHECK_THROWS_WITH(reader.next(4), test::contains("impossible length"));
}

}  // namespace tipstaff::store
