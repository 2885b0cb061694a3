#include "tests/api/daemon.hpp"

#include <unistd.h>

#include <cstdlib>

#include "adapters/sandbox/files/file_system.hpp"
#include "adapters/store/log.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::test {
namespace {

os::Home temporary_home() {
  std::string name = std::filesystem::temp_directory_path() / "tipstaff-api-XXXXXX";
  REQUIRE(::mkdtemp(name.data()) != nullptr);
  return {name};
}

Result<capabilities::PersonSecret> keep_in_memory(
    const std::optional<capabilities::Verifier>& verifier) {
  if (verifier) return *verifier;
  return sha256(ServedApi::person_key);
}

}  // namespace

bool eventually(const std::function<bool()>& condition) {
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes{1};
  while (!condition()) {
    if (std::chrono::steady_clock::now() > give_up) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }
  return true;
}

Result<actors::Subscription> NoEgress::serve(const AgentName& /*agent*/,
                                             const SessionId& /*session*/,
                                             std::vector<int> listeners) {
  for (const int listener : listeners) {
    ::close(listener);
  }
  return nullptr;
}

ServedApi::ServedApi(const Limits& limits)
    : home_{temporary_home()},
      log_{store::open_log(home_).value()},
      runtime_{actors::Runtime::start(loop_, *log_).value()},
      lock_{loop_, sha256(person_key), keep_in_memory},
      files_{sandbox::open_file_system(loop_, home_)},
      private_files_{std::make_unique<capabilities::PrivateFiles>(*runtime_, *files_)},
      services_{.runtime = *runtime_,
                .egress = egress_,
                .person_lock = lock_,
                .vault = vault_,
                .limits = limits,
                .stop = [] { std::abort(); },
                .forget = [](const AgentName&) {},
                .files = files_.get(),
                .private_files = private_files_.get(),
                .hosting = &hosting_},
      server_{rpc::Server::start(loop_, capabilities::main_door(services_),
                                 {.socket = home_.socket(), .limits = limits})
                  .value()},
      thread_{[this] { loop_.run(); }} {}

ServedApi::~ServedApi() {
  server_.reset();
  loop_.post([this] { runtime_->stop([this] { loop_.post([this] { loop_.stop(); }); }); });
  thread_.join();
  private_files_.reset();
  files_.reset();
  runtime_.reset();
  log_.reset();
  std::filesystem::remove_all(home_.root);
}

Answer<rpc::Login> ServedApi::log_in(const std::string& token) const {
  return rpc::log_in(home_, {.token = token, .start_daemon = false});
}

rpc::Person ServedApi::person() const {
  return must(must(log_in(person_key)).person());
}

std::string ServedApi::add_agent(const std::string& name, const std::string& policy) const {
  const std::string text = policy + "\n[[tool]]\nname = \"deploy\"\nrisk = \"high\"\n";
  return must(person().add_agent({name}, PolicySource{.path = "/" + name + ".toml", .text = text}));
}

rpc::Agent ServedApi::agent(const std::string& name, const std::string& policy) const {
  return must(must(log_in(add_agent(name, policy))).agent());
}

std::vector<Record> ServedApi::records(std::uint64_t from) const {
  rpc::Auditor auditor = person().auditor();
  std::vector<Record> all;
  while (true) {
    const std::vector<Record> page = must(auditor.read(from + all.size(), false));
    if (page.empty()) return all;
    all.insert(all.end(), page.begin(), page.end());
  }
}

ApprovalId question_about(rpc::Session& session, const api::Call& call) {
  const Verdict verdict = must(session.ask(call)).verdict;
  REQUIRE(verdict.outcome != Outcome::allow);
  REQUIRE(verdict.approval);
  return *verdict.approval;
}

}  // namespace tipstaff::test
