#include "adapters/browser/guard.hpp"

#include <algorithm>

#include "adapters/browser/actions.hpp"
#include "adapters/browser/login.hpp"

namespace tipstaff::cdp {
namespace {

constexpr std::size_t most_actions = 64;

constexpr std::string_view empty_passwords = R"js(() => {
  for (const e of all("input[type=password], input[autocomplete$=password]")) e.value = "";
})js";

/// Gives `then` the task's answer, or a refusal if the guard goes first.
template <class Value>
io::Task<> deliver(actors::Loop& loop, io::Task<Answer<Value>> work, Then<Value> then) {
  Answer<Value> answer = browser_ended();
  const auto give = [&](void*) { loop.post([then, answer] { then(answer); }); };
  const std::shared_ptr<void> promise{nullptr, give};
  answer = co_await work;
}

bool types(const actors::PersonInput& input) {
  using Kind = actors::PersonInput::Kind;
  return input.kind == Kind::key_down || input.kind == Kind::paste ||
         (input.kind == Kind::accept_dialog && !input.text.empty());
}

io::Task<> host_login(Station& station, Tab tab) {
  Page page{station, tab};
  co_await let_person_log_in(page, tab.url);
}

}  // namespace

Guard::Guard(std::shared_ptr<capabilities::Session> session, io::Socket pipe, io::Socket listener,
             std::string key)
    : station_{std::move(pipe), std::move(session)},
      screen_{station_},
      endpoint_{station_, std::move(listener), std::move(key)} {
  tasks_.spawn(listen());
  tasks_.spawn(keep_turns());
}

io::Task<> Guard::listen() {
  const std::function<void(CdpMessage&)> heard = [this](CdpMessage& message) { route(message); };
  co_await station_.link.run(heard);
  for (Driver& driver : endpoint_.drivers()) {
    driver.dismiss(browser_ended().value().message);
  }
}

void Guard::route(CdpMessage& message) {
  for (Driver& driver : endpoint_.drivers()) {
    if (driver.owns(message.session())) return driver.hear(message);
  }
  const bool opens = message.method() == "Target.targetCreated";
  if (opens && station_.turn.private_tabs && !admit_private(message.params())) return;
  station_.tabs.see(message);
  screen_.see(message);

  // A dialog that nobody would answer would stop its page for good.
  const bool attended = station_.turn.persons || !endpoint_.drivers().empty();
  if (message.method() == "Page.javascriptDialogOpening" && !attended) {
    station_.link.tell(message.session(), "Page.handleJavaScriptDialog",
                       {{"accept", text_at(message.params(), "type") == "beforeunload"}});
  }
}

/// A window that one of the agent's tabs opens now could pass for the person's, and is closed.
bool Guard::admit_private(const json::object& created) {
  const json::object& info = object_at(created, "targetInfo");
  if (text_at(info, "type") != "page") return true;

  const std::string id{text_at(info, "targetId")};
  const std::string opener{text_at(info, "openerId")};
  if (opener.empty() || private_tabs_.contains(opener)) {
    private_tabs_.insert(id);
    return true;
  }
  station_.link.tell("", "Target.closeTarget", {{"targetId", id}});
  return false;
}

void Guard::act(std::shared_ptr<capabilities::Session> caller, std::weak_ptr<void> wanted,
                actors::BrowserAction action, Then<browser::Deed> then) {
  if (actions_.size() >= most_actions) {
    return then(refused(RefusalCode::over_limit, "too many browser actions are under way"));
  }
  auto work = perform(station_, {std::move(caller), std::move(wanted)}, "", std::move(action));
  actions_.spawn(deliver(station_.loop, std::move(work), std::move(then)));
}

void Guard::take_control() {
  station_.turn.control.take(station_.loop.now());
  announce_turn();
}

void Guard::hand_back() {
  station_.turn.control.hand_back();
  station_.turn.handed_back = true;
  announce_turn();
}

void Guard::give_input(std::vector<actors::PersonInput> events, Then<void> then) {
  station_.turn.control.note_input(station_.loop.now());
  announce_turn();
  tasks_.spawn(deliver(station_.loop, pass_input(std::move(events)), std::move(then)));
}

void Guard::watch(std::uint64_t seen, Then<actors::BrowserView> then) {
  station_.turn.control.renew(station_.loop.now());
  tasks_.spawn(deliver(station_.loop, next_view(seen), std::move(then)));
}

io::Task<Answer<actors::BrowserView>> Guard::next_view(std::uint64_t seen) {
  co_return co_await screen_.watch(seen);
}

io::Task<Answer<void>> Guard::pass_input(std::vector<actors::PersonInput> events) {
  Referee& referee = station_.referee;
  Answer<void> given = co_await referee.record(gate::Handover::taken);
  if (given) given = co_await referee.raise_untrusted("was browsed by a person");

  // Whatever they type may be a login.
  if (given && std::ranges::any_of(events, types)) {
    given = co_await referee.raise_private("was typed into by a person");
    station_.turn.typed = true;
  }
  for (const actors::PersonInput& input : events) {
    if (given) given = pass_one(input);
  }
  co_return given;
}

Answer<void> Guard::pass_one(const actors::PersonInput& input) {
  using Kind = actors::PersonInput::Kind;
  if (!station_.turn.control.paused(station_.loop.now())) {
    return refused(RefusalCode::conflict, "the browser has been handed back");
  }
  if (input.kind == Kind::log_in) return begin_private_login();

  // The agent's tab shows the same page as the person's, and is easily taken for it.
  const Tab* front = station_.tabs.front();
  const bool is_agents = front != nullptr && !private_tabs_.contains(front->id);
  if (station_.turn.private_tabs && is_agents && (types(input) || input.kind == Kind::key_up)) {
    return refused(RefusalCode::conflict, "this tab is the agent's: log in in your own");
  }

  Answer<void> given = screen_.give(input);
  if (given && front != nullptr && types(input)) typed_in_.insert(front->id);
  return given;
}

Answer<void> Guard::begin_private_login() {
  if (station_.turn.private_tabs) return {};
  const Tab* front = station_.tabs.front();
  if (front == nullptr || front->session.empty() || !front->url.starts_with("https://")) {
    return refused(RefusalCode::conflict, std::string{no_login_page});
  }
  tasks_.spawn(host_login(station_, *front));
  take_control();
  return {};
}

void Guard::announce_turn() {
  Turn& turn = station_.turn;
  if (turn.control.paused(station_.loop.now())) {
    turn.persons = true;
    turn.handed_back = false;
  }
  turn.changed.ring();
  station_.tabs.touch();
}

io::Task<> Guard::keep_turns() {
  Turn& turn = station_.turn;
  io::Loop& loop = station_.loop;
  const auto is_free = [&] { return !turn.control.paused(loop.now()); };

  while (true) {
    while (!turn.persons) {
      co_await turn.changed.wait();
    }
    for (Driver& driver : endpoint_.drivers()) {
      driver.interrupt();
    }
    // If this fails, the person's input tries again, and is refused until it has succeeded.
    co_await station_.referee.record(gate::Handover::taken);

    // A hold can come to lapse sooner than a login would have, so no wait is long.
    while (!is_free()) {
      const Duration left = std::min(turn.control.free_at() - loop.now(), browser::hold_patience);
      co_await until(loop, turn.changed, left, is_free);
    }

    co_await clear_up();
    co_await record_return();
    turn.persons = !is_free();
    if (!turn.persons) {
      for (Driver& driver : endpoint_.drivers()) {
        driver.resume();
      }
    }
    announce_turn();
  }
}

/// The agent stays out for as long as its return cannot be recorded.
io::Task<> Guard::record_return() {
  const Turn& turn = station_.turn;
  while (!turn.control.paused(station_.loop.now()) && !ended()) {
    const auto handover = turn.handed_back ? gate::Handover::handed_back : gate::Handover::lapsed;
    const Answer<void> recorded = co_await station_.referee.record(handover);
    if (recorded) break;
    co_await io::sleep(station_.loop, std::chrono::seconds{1});
  }
}

/// Removes what the agent could read a password from.
io::Task<> Guard::clear_up() {
  Tabs& tabs = station_.tabs;
  const auto are_closed = [&] {
    std::erase_if(private_tabs_, [&](const std::string& id) { return tabs.find(id) == nullptr; });
    return private_tabs_.empty();
  };
  while (!are_closed() && !ended()) {
    for (const std::string& id : private_tabs_) {
      station_.link.tell("", "Target.closeTarget", {{"targetId", id}});
    }
    co_await until(station_.loop, tabs.changed(), browser::hold_patience, are_closed);
  }
  station_.turn.private_tabs = false;

  for (const Tab& tab : tabs.all()) {
    if (tab.dialog)
      station_.link.tell(tab.session, "Page.handleJavaScriptDialog", {{"accept", false}});
  }
  const std::set<std::string> typed_in = std::exchange(typed_in_, {});
  const json::array none;
  for (const std::string& id : typed_in) {
    if (tabs.find(id) == nullptr) continue;
    Page page{station_, *tabs.find(id), Page::Hands::guards};
    co_await page.search(empty_passwords, none);
    co_await page.call("Runtime.discardConsoleEntries");
  }
}

}  // namespace tipstaff::cdp
