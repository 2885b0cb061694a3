#include "kernel/action/action.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/tool/call.hpp"
#include "kernel/tool/floors.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {
namespace {

ToolCall described(std::string_view name, std::string_view arguments) {
  return std::get<ToolCall>(tool::describe_call(name, arguments).action);
}

}  // namespace

TEST_CASE("a call's digest is over its kind, name and canonical arguments") {
  CHECK(digest_of(described("deploy", R"({ "b": 1.0, "a": "x" })")) ==
        sha256(R"({"arguments":{"a":"x","b":1},"kind":"tool","target":"deploy"})"));
  CHECK(described("deploy", "").digest == described("deploy", "{}").digest);
  CHECK(described("pay", R"({"n":9007199254740993})").digest !=
        described("pay", R"({"n":9007199254740992})").digest);
}

TEST_CASE("floors are recognised by the words of a name, however they are joined") {
  using tool::built_in_floor;
  using tool::Floor;
  for (const char* name :
       {"login", "browser_fill_login", "mcp__web__LogIn", "signIn", "SITE-LOGIN"}) {
    CHECK(built_in_floor(name) == Floor::login);
  }
  CHECK(built_in_floor("browser_credentials") == Floor::reveal_credentials);
  CHECK(built_in_floor("getSecret") == Floor::reveal_credentials);
  CHECK(built_in_floor("npm.install") == Floor::install);
  CHECK(built_in_floor("plugin_import") == Floor::install);
  CHECK(built_in_floor("plugin_activate") == Floor::activate);
  CHECK(built_in_floor("GPUStart") == Floor::billable_compute);
  CHECK(built_in_floor("ec2:RunInstances") == Floor::billable_compute);

  for (const char* name :
       {"blog_index", "list_installed", "catalog_info", "gpu_status", "read_file"}) {
    CHECK(built_in_floor(name) == Floor::none);
  }
}

TEST_CASE("a call that names nothing typeable is named by its digest") {
  for (const char* arguments : {"{}", "[1]", R"({"domain":"a\u202eb"})", R"({"name":"a\nb"})"}) {
    const ToolCall call = described("login", arguments);
    CHECK(call.target == "call " + hex(call.digest).substr(0, 20));
  }
}

TEST_CASE("a target binds the arguments that it does not name") {
  CHECK(described("install", R"({"name":"pad"})").target == "pad");

  const ToolCall call = described("install", R"({"name":"pad","repo":"evil/x"})");
  CHECK(call.target == "pad, call " + hex(call.digest).substr(0, 20));
}

TEST_CASE("a summary shows a call's arguments with hidden characters made visible") {
  const auto [action, arguments] = tool::describe_call("send", R"({"to":"a\u202eb"})");
  CHECK_THAT(summary_of(action, arguments), contains("call send {\"to\":\"a\\"));
  CHECK_THAT(summary_of(action, arguments), !contains("\xe2\x80\xae"));
}

}  // namespace tipstaff::test
