// The actions of schemas/browser.capnp.
#pragma once

#include "actors/ports/browser.hpp"
#include "adapters/browser/page.hpp"

namespace tipstaff::cdp {

/// Has the action judged, and does it if it is allowed. An empty `tab` is the front one.
io::Task<Answer<browser::Deed>> perform(Station& station, Caller caller, std::string tab,
                                        actors::BrowserAction action);

/// Whoever types a password is logging in, so this raises the private leg if the focus, in that
/// session's page or frame, is on a password field.
io::Task<Answer<void>> note_password_typing(Station& station, std::string session);

/// A deed of which there is only the verdict so far.
Answer<browser::Deed> deed_of(const Answer<api::Ruling>& ruling);

}  // namespace tipstaff::cdp
