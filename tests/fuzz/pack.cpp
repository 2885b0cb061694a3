// The input is a series of steps on a pack of kept content: adding, erasing, and losing the end of
// the file, as a power cut can. What follows a last step is written over the file, as damage.
#include "adapters/store/pack.hpp"

#include <map>

#include "kernel/base/sha256.hpp"
#include "tests/fuzz/memory_file.hpp"
#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

using store::Pack;

class PackUnderTest {
 public:
  void add(std::string_view content) {
    const Digest digest = sha256(content);
    if (content.empty() || !tried_.insert(digest).second) return;
    require(pack_.add(digest, content), "a pack with room takes an entry");
    whole_[digest] = {std::string{content}, file_.size()};
  }

  void erase(std::uint8_t which) {
    if (tried_.empty()) return;
    const Digest digest = *std::next(tried_.begin(), which % std::ssize(tried_));
    pack_.erase({digest});
    whole_.erase(digest);
    require(!pack_.find(digest), "what was erased is not found");
  }

  void lose(std::size_t bytes) {
    const std::size_t size = file_.size() - std::min(bytes, file_.size() - head_size);
    std::filesystem::resize_file(file_.path(), size);
    std::erase_if(whole_, [&](const auto& entry) { return entry.second.end > size; });
    pack_ = Pack::open_to_add(file_.path());
  }

  void check_whole_entries() const {
    const std::vector<Digest> listed = pack_.list();
    for (const auto& [digest, entry] : whole_) {
      require(pack_.find(digest) == entry.content, "an entry outlives what befalls the others");
      require(std::ranges::count(listed, digest) == 1, "an entry is listed once");
    }
  }

  /// Over the last entries, and over the first slots.
  void damage(std::uint8_t back, std::string_view bytes) {
    file_.overwrite(file_.size() - std::min<std::size_t>(back, file_.size()), bytes);
    file_.overwrite(head_size, bytes);

    const std::vector<Digest> listed = pack_.list();
    for (const Digest& digest : listed) {
      require(pack_.find(digest).value_or("").size() <= Pack::largest_entry,
              "damage does not make a huge entry");
    }
    pack_.erase({listed.begin(), listed.end()});
    for (const Digest& digest : listed) {
      require(!pack_.find(digest), "what a damaged pack lists can be erased");
    }
  }

 private:
  struct Whole {
    std::string content;
    std::size_t end = 0;
  };

  /// The hash table's multiplier. It is given, so that an input always runs the same way.
  static constexpr std::size_t head_size = 8;

  MemoryFile file_{"\x9e\x37\x79\xb9\x7f\x4a\x7c\x15"};
  Pack pack_ = Pack::open_to_add(file_.path());
  std::set<Digest> tried_;
  std::map<Digest, Whole> whole_;
};

}  // namespace

void pack(std::string_view input) {
  constexpr int most_steps = 12;
  Choices choices{input};
  PackUnderTest tested;
  for (int step = 0; step < most_steps; ++step) {
    const std::uint8_t kind = choices.byte() % 4;
    if (kind == 0) break;

    const std::uint8_t number = choices.byte();
    if (kind == 1) tested.add(choices.bytes(number));
    if (kind == 2) tested.erase(number);
    if (kind == 3) tested.lose(number);
  }
  tested.check_whole_entries();

  const std::uint8_t back = choices.byte();
  tested.damage(back, choices.rest());
}

}  // namespace tipstaff::fuzz
