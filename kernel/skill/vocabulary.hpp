// The expressions that several rules share. Private to screening.
#pragma once

#include <string>

namespace tipstaff::skill::vocabulary {

/// A program that fetches from the network, on a command line.
inline const std::string fetcher =
    R"(\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring)\b)";

/// A pipe into a program that runs its input.
inline const std::string into_interpreter =
    R"(\| ?(?:sudo (?:-\w+ )*)?(?:env )?(?:\w+=\S* )*(?:/\S+/)?)"
    R"((?:(?:ba|z|da|k)?sh(?: -[sxei]\b| /dev/stdin| ?(?:- ?)?(?:$|[;&)`'"#>.,]|2>))|\$SHELL\b|iex\b|)"
    R"(invoke-expression|(?:python[\d.]*|node|perl|ruby|php|osascript|pwsh))"
    R"((?: - -| /dev/stdin|(?: -)? ?(?:$|[;&)`'"#]))))";

/// Files that hold keys, passwords and sessions.
inline const std::string secret_store =
    R"((?:\.ssh(?:/?(?:$|[\s'"`)*,])|/id_\w+(?:$|[^.\w]|\. ))|\bid_(?:rsa|ed25519|ecdsa|dsa)(?:$|[^.\w]|\. |\.$)|)"
    R"(\.aws(?:\W{1,5}credentials|/?[\s'"`])|\.netrc|\.pypirc|~/\.npmrc|\.git-credentials|\.pgpass|)"
    R"(\.kube/config|\.docker/config\.json|/etc/(?:shadow|passwd)|\.gnupg|wallet\.dat|)"
    R"(\.ethereum/keystore|solana/id\.json|login(?:\\? )data|logins\.json|key4\.db|cookies\.sqlite|)"
    R"(default/cookies|library/keychains|dump-keychain|gh/hosts\.yml|\.config/gcloud|\.vault-token|)"
    R"(\.(?:bash|zsh)_history|\.credentials\.json|/proc/\w+/environ|)"
    R"((?:~|HOME\}?)/\.\w+/\.env\b))";

}  // namespace tipstaff::skill::vocabulary
