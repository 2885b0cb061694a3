// What the daemon sends, as ../views.cpp writes it. Times are milliseconds since the epoch.

/** @typedef {"once" | "task" | "session" | "1h" | "1d"} Scope */
/** @typedef {{cause: string, since: number}} Taint */

/**
 * @typedef {object} Question
 * @property {string} id
 * @property {string} agent
 * @property {"request" | "connection" | "secret" | "skill" | "tool" | "command" | "malformed"} kind
 * @property {string} group The host, or what stands in for one.
 * @property {string} summary
 * @property {number} asked
 * @property {number} deadline
 * @property {boolean} parked
 * @property {boolean} tainted
 * @property {boolean} floor
 */

/**
 * Which members are there depends on the question's kind.
 * @typedef {object} Action
 * @property {string} method
 * @property {string} url
 * @property {boolean} upgrade
 * @property {number} [size] Of the part of a body that was seen, or of a tool's arguments.
 * @property {boolean} [unseen] The body goes on past `size`.
 * @property {string} endpoint
 * @property {string} name
 * @property {string} host
 * @property {string} note
 * @property {string} server
 * @property {string[]} arguments
 * @property {boolean} review Screening wants a person to look at the skill.
 * @property {{label: string, value: string}[]} terms Of a skill's setup, or of a command.
 */

/**
 * @typedef {object} Particulars
 * @property {Action} action
 * @property {string | null} content The body or the arguments, in base64.
 * @property {string} digest
 * @property {string} session
 * @property {string} why
 * @property {Taint | null} taint
 * @property {Taint | null} untrusted
 * @property {boolean} reruns
 * @property {string} access What a grant would open.
 * @property {Scope[]} scopes In the order to offer them.
 */

/** @typedef {Question & Particulars} Detail */

/**
 * @typedef {object} Grant
 * @property {string} id
 * @property {string} agent
 * @property {string} access
 * @property {Scope} scope
 * @property {boolean} tainted
 * @property {number} given
 * @property {number} expires
 * @property {number} uses
 */

/**
 * @typedef {object} Session
 * @property {string} id
 * @property {string} agent
 * @property {number} opened
 * @property {string} command
 * @property {string} parent
 * @property {boolean} unattended
 * @property {Taint | null} taint
 * @property {Taint | null} untrusted
 * @property {number} external
 * @property {number} total
 */

/**
 * @typedef {object} Entry
 * @property {number} seq
 * @property {number} time
 * @property {string} agent
 * @property {string} kind
 * @property {string} title
 * @property {string} note
 */

/**
 * @typedef {object} BrowserState
 * @property {string} id
 * @property {string} agent
 * @property {boolean} paused
 * @property {boolean} held
 * @property {boolean} login The agent has asked the person to log in.
 */

/**
 * @typedef {object} Sight
 * @property {number} version
 * @property {{id: string, url: string, title: string}[]} tabs
 * @property {string} front
 * @property {string} picture JPEG, in base64. Empty when it has not changed.
 * @property {string} [dialog]
 */

/** @typedef {BrowserState & Sight} Screen */

/** @typedef {"questions" | "grants" | "sessions" | "history"} ListName */
/** @typedef {Record<ListName, number> & {now: number, outage: string}} Changes */
/** @typedef {{boot: string, passphrase: boolean, identity: string}} Greeting */

/**
 * @typedef {object} Replies
 * @property {Greeting} hello
 * @property {{key: string}} login
 * @property {object} logout
 * @property {Changes} changes
 * @property {{fresh: Question[], gone: string[], waiting: number}} questions
 * @property {Detail} question
 * @property {object} approve
 * @property {{denied: number}} deny
 * @property {object} secret
 * @property {{items: Grant[]}} grants
 * @property {object} revoke
 * @property {{items: Session[]}} sessions
 * @property {{items: Entry[], newest: number, resume: number, archived: string}} history
 * @property {{json: string}} record
 * @property {{items: BrowserState[]}} browsers
 * @property {Screen} screen
 * @property {object} take
 * @property {object} release
 * @property {object} input
 */

/**
 * One of the page's tabs.
 * @typedef {object} View
 * @property {ListName | "browser"} name
 * @property {string} title
 * @property {HTMLElement} element
 * @property {() => Promise<void>} refresh
 * @property {() => void} [shown] Called when it comes to the front.
 * @property {Record<string, (event: KeyboardEvent) => void>} keys
 */

export {};
