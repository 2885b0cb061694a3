// What an agent and its chat front end hold.
#include "adapters/rpc/export_plugins.hpp"
#include "adapters/rpc/export_sandbox.hpp"
#include "adapters/rpc/exports.hpp"
#include "adapters/rpc/relay.hpp"

namespace tipstaff::rpc {
namespace {

auto put_opened(Site& site) {
  return [&site](auto results, const capabilities::OpenedSession& opened) {
    wire::write(results.initOpened(), opened.facts);
    results.setSession(exported(site, opened.session));
  };
}

const auto put_ruling = [](auto results, const api::Ruling& ruling) {
  wire::write(results.initRuling(), ruling);
};

const auto put_progress = [](auto results, const api::Progress& progress) {
  wire::write(results.initProgress(), progress);
};

const auto put_content = [](auto results, const api::Content& content) {
  wire::write(results.initContent(), content);
};

template <class Params>
ApprovalId approval_in(Params params) {
  return read_text<ApprovalId>(params.getApproval());
}

class AgentServer final : public wire::api::Agent::Server, Relay<capabilities::Agent> {
 public:
  using Relay::Relay;

 private:
  using Agent = capabilities::Agent;

  kj::Promise<void> openSession(OpenSessionContext context) override {
    return relay<capabilities::OpenedSession>(context, put_opened(site()), &Agent::open_session,
                                              wire::read(context.getParams().getOpening()));
  }

  kj::Promise<void> conversation(ConversationContext context) override {
    return relay<std::shared_ptr<capabilities::Session>>(context, put_conversation(site()),
                                                         &Agent::conversation,
                                                         read_text(context.getParams().getName()));
  }

  kj::Promise<void> launch(LaunchContext context) override {
    return relay<capabilities::Launched>(context, put_launched(site()), &Agent::launch,
                                         wire::read(context.getParams().getLaunch()));
  }

  kj::Promise<void> resumes(ResumesContext context) override {
    const auto put = [](auto results, const auto& due) {
      write_list(results.initResumes(due.size()), due);
    };
    return relay<std::vector<api::Resume>>(context, put, &Agent::resumes,
                                           Duration{context.getParams().getHeartbeat()});
  }

  kj::Promise<void> acknowledge(AcknowledgeContext context) override {
    return tell(context, &Agent::acknowledge, approval_in(context.getParams()));
  }

  kj::Promise<void> placeholders(PlaceholdersContext context) override {
    const auto put = [](auto results, const auto& all) {
      write_list(results.initPlaceholders(all.size()), all);
    };
    return relay<std::vector<api::Variable>>(context, put, &Agent::placeholders);
  }
};

class SessionServer final : public wire::api::Session::Server, Relay<capabilities::Session> {
 public:
  using Relay::Relay;

 private:
  using Session = capabilities::Session;

  kj::Promise<void> describe(DescribeContext context) override {
    const auto put = [](auto results, const auto& state) {
      wire::write(results.initState(), state);
    };
    return relay<api::SessionState>(context, put, &Session::describe);
  }

  kj::Promise<void> raiseTaint(RaiseTaintContext context) override {
    return tell(context, &Session::raise_taint, read_text(context.getParams().getCause()));
  }

  kj::Promise<void> close(CloseContext context) override { return tell(context, &Session::close); }

  kj::Promise<void> define(DefineContext context) override {
    const auto params = context.getParams();
    std::vector<std::string> definitions;
    for (const auto definition : params.getDefinitions()) {
      definitions.push_back(read_text(definition));
    }
    const auto put = [](auto results, const std::vector<std::string>& texts) {
      auto list = results.initStandIns(texts.size());
      for (unsigned at = 0; at < list.size(); ++at) {
        list.set(at, wire::as_text(texts[at]));
      }
    };
    return relay<std::vector<std::string>>(context, put, &Session::define,
                                           read_text(params.getServer()), std::move(definitions));
  }

  kj::Promise<void> ask(AskContext context) override {
    return relay<api::Ruling>(context, put_ruling, &Session::ask,
                              wire::read(context.getParams().getCall()));
  }

  kj::Promise<void> check(CheckContext context) override {
    return relay<api::Progress>(context, put_progress, &Session::check,
                                approval_in(context.getParams()));
  }

  kj::Promise<void> wait(WaitContext context) override {
    const auto params = context.getParams();
    return relay<api::Progress>(context, put_progress, &Session::wait, approval_in(params),
                                Duration{params.getHeartbeat()});
  }

  kj::Promise<void> spend(SpendContext context) override {
    const auto params = context.getParams();
    return relay<api::Ruling>(context, put_ruling, &Session::spend, approval_in(params),
                              wire::read(params.getCall()));
  }

  kj::Promise<void> finish(FinishContext context) override {
    const auto params = context.getParams();
    return tell(context, &Session::finish, read_text<AttemptId>(params.getAttempt()),
                read_text(params.getFailure()));
  }

  kj::Promise<void> withdraw(WithdrawContext context) override {
    return tell(context, &Session::withdraw, approval_in(context.getParams()));
  }

  kj::Promise<void> report(ReportContext context) override {
    const auto params = context.getParams();
    return relay<api::Content>(context, put_content, &Session::report,
                               read_text(params.getSource()), read_text(params.getText()));
  }

  kj::Promise<void> screen(ScreenContext context) override {
    const auto put = [](auto results, const auto& safe) {
      wire::write(results.initScreened(), safe);
    };
    return relay<api::Screened>(context, put, &Session::screen,
                                read_text(context.getParams().getReply()));
  }

  kj::Promise<void> plugins(PluginsContext context) override {
    const auto put = [&site = site()](auto results, const auto& held) {
      results.setToolbox(exported(site, held));
    };
    return relay<std::shared_ptr<capabilities::Toolbox>>(context, put, &Session::plugins);
  }

  kj::Promise<void> delegate(DelegateContext context) override {
    return relay<capabilities::OpenedSession>(context, put_opened(site()), &Session::delegate);
  }

  kj::Promise<void> launch(LaunchContext context) override {
    return relay<capabilities::Launched>(context, put_launched(site()), &Session::launch,
                                         wire::read(context.getParams().getLaunch()));
  }

  kj::Promise<void> skills(SkillsContext context) override {
    const auto put = [](auto results, const auto& all) {
      write_list(results.initSkills(all.size()), all);
    };
    return relay<std::vector<api::SkillState>>(context, put, &capabilities::Session::skills);
  }

  kj::Promise<void> beginTurn(BeginTurnContext context) override {
    return relay<capabilities::OpenedSession>(context, put_opened(site()), &Session::begin_turn,
                                              Duration{context.getParams().getLifetime()});
  }

  kj::Promise<void> openSandbox(OpenSandboxContext context) override {
    const auto put = [&site = site()](auto results, const auto& sandbox) {
      results.setSandbox(exported(site, sandbox));
    };
    return relay<std::shared_ptr<capabilities::Sandbox>>(
        context, put, &Session::open_sandbox, wire::read(context.getParams().getOptions()));
  }

  kj::Promise<void> permit(PermitContext context) override {
    const auto put = [&site = site()](auto results, const capabilities::Permitted& permitted) {
      put_ruling(results, permitted.ruling);
      if (permitted.permit) results.setPermit(exported(site, permitted.permit));
    };
    const auto params = context.getParams();
    return relay<capabilities::Permitted>(context, put, &Session::permit,
                                          wire::read(params.getCall()), approval_in(params));
  }

  kj::Promise<void> browser(BrowserContext context) override {
    // Only a session that can still describe itself is given one.
    const auto put = [&site = site(), session = capability()](auto results, const auto& /*facts*/) {
      results.setBrowser(browser_of(site, session));
    };
    return relay<api::SessionState>(context, put, &Session::describe);
  }

  kj::Promise<void> files(FilesContext context) override {
    return relay<std::shared_ptr<capabilities::Files>>(context, put_files(site()), &Session::files,
                                                       read_text(context.getParams().getMount()));
  }

  kj::Promise<void> beginTask(BeginTaskContext context) override {
    const auto put = [](auto results, const TaskId& task) { results.setTask(wire::as_text(task)); };
    return relay<TaskId>(context, put, &Session::begin_task);
  }
};

class ChannelServer final : public wire::api::Channel::Server, Relay<capabilities::Channel> {
 public:
  using Relay::Relay;

 private:
  kj::Promise<void> deliver(DeliverContext context) override {
    const auto params = context.getParams();
    return relay<api::Content>(
        context, put_content, &capabilities::Channel::deliver,
        read_text<SessionId>(params.getSession()), read_text(params.getSource()),
        read_choice(params.getTrust(), Trust::system), read_text(params.getText()));
  }
};

}  // namespace

wire::api::Agent::Client exported(Site& site, std::shared_ptr<capabilities::Agent> agent) {
  return kj::heap<AgentServer>(site, std::move(agent));
}

wire::api::Session::Client exported(Site& site, std::shared_ptr<capabilities::Session> session) {
  return kj::heap<SessionServer>(site, std::move(session));
}

wire::api::Channel::Client exported(Site& site, std::shared_ptr<capabilities::Channel> channel) {
  return kj::heap<ChannelServer>(site, std::move(channel));
}

}  // namespace tipstaff::rpc
