// The steps that tools/benchmarks/log.py times, each as a process of its own.
#include <fmt/core.h>
#include <rocksdb/db.h>

#include <chrono>
#include <exception>
#include <memory>
#include <string>

#include "adapters/store/fault.hpp"
#include "adapters/store/layout.hpp"
#include "adapters/store/log.hpp"
#include "kernel/base/sha256.hpp"
#include "tools/benchmarks/log_workload.hpp"

namespace tipstaff::bench {
namespace {

/// The peer of `verify`: RocksDB's iterator over the records, and one SHA-256 of each.
std::uint64_t bare_scan(const os::Home& home) {
  rocksdb::DB* opened = nullptr;
  const auto status =
      rocksdb::DB::OpenForReadOnly({}, store::Folder{home.log()}.database(), &opened);
  if (!status.ok()) throw std::runtime_error(status.ToString());
  const std::unique_ptr<rocksdb::DB> database{opened};

  rocksdb::ReadOptions options;
  options.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> row{database->NewIterator(options)};

  std::uint64_t count = 0;
  for (row->Seek("r"); row->Valid() && row->key().starts_with("r"); row->Next()) {
    sha256(row->value().ToStringView());
    ++count;
  }
  return count;
}

/// The seconds until the log takes records again.
double restart(const os::Home& home) {
  const auto start = std::chrono::steady_clock::now();
  const auto log = store::must(store::open_log(home));
  store::must(log->recover());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::string run_step(const std::string& step, const os::Home& home, std::uint64_t records) {
  if (step == "write") return write_history(home, records).text;
  if (step == "crash") write_and_die(home, records);
  if (step == "scan") return std::to_string(bare_scan(home));
  if (step == "restart") return std::to_string(restart(home));
  throw std::invalid_argument("there is no step named " + step);
}

}  // namespace
}  // namespace tipstaff::bench

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: write|crash|scan|restart HOME [RECORDS]");
  const std::uint64_t records = argc > 3 ? std::stoull(argv[3]) : 0;
  fmt::print("{}\n", tipstaff::bench::run_step(argv[1], {argv[2]}, records));
  return 0;
} catch (const std::exception& fault) {
  std::fprintf(stderr, "log-steps: %s\n", fault.what());
  return 1;
}
