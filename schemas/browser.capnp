@0xc7d2a9e41b6f3058;
# The guarded browser, as a session drives it. What api.capnp says of every method holds here too.

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
using T = import "terms.capnp";
$Cxx.namespace("tipstaff::wire::browser");

interface Browser {
  # The newest browser that `tipstaff browser` runs for this session's agent, and its front tab.
  #
  # Each action is judged as a call of the tool that its comment names, and returns once a person
  # has answered, if one must. Dropping the capability abandons those that still wait. While a person
  # controls the browser, each is refused as a `conflict`, with the message "paused: a person is
  # controlling the browser". None can safely be repeated.
  #
  # A selector is CSS, and is tried in the page and then in its frames.

  navigate @0 (url :Text) -> (refusal :T.Refusal, deed :Deed);
  # browser_navigate. It returns when the page has loaded.

  click @1 (selector :Text) -> (refusal :T.Refusal, deed :Deed);
  # browser_click.

  fill @2 (selector :Text, text :Text) -> (refusal :T.Refusal, deed :Deed);
  # browser_type. The text takes the place of what the field holds.

  press @3 (key :Text) -> (refusal :T.Refusal, deed :Deed);
  # browser_press. One character or a key's name, after any modifiers: "Enter", "Control+a".

  read @4 (selector :Text) -> (refusal :T.Refusal, deed :Deed);
  # browser_read. The text of that element, or with an empty selector of the page. It has been
  # through `Session.report`.

  screenshot @5 () -> (refusal :T.Refusal, deed :Deed);
  # browser_screenshot.

  fillLogin @6 (login :Login) -> (refusal :T.Refusal, deed :Deed);
  # browser_fill_login, a floor. It fills those of the two fields that the page has, and does not
  # submit them. The password field gets a placeholder that works once.

  requestLogin @7 () -> (refusal :T.Refusal, deed :Deed);
  # browser_request_login, a floor. The person logs in on the present page's site, in a tab that the
  # agent cannot see. It returns when they hand the browser back.

  logins @8 () -> (refusal :T.Refusal, accounts :List(Account));
  # What `fillLogin` can fill.
}

struct Login {
  # Whatever is left empty is taken from the page.

  site @0 :Text;
  username @1 :Text;  # Needed only where a site has several credentials.
  usernameSelector @2 :Text;
  passwordSelector @3 :Text;
}

struct Account {
  site @0 :Text;
  username @1 :Text;
}

struct Deed {
  # Unless the verdict allows, nothing was done and only the first two are set.

  verdict @0 :T.Verdict;
  explanation @1 :Text;
  url @2 :Text;  # Of the page afterwards. Untrusted.
  text @3 :Text;  # From `read`.
  image @4 :Data;  # From `screenshot`, as PNG.
  filled @5 :List(Text);  # From `fillLogin`: "username", "password" or both.
}
