openapi: 3.1.0
info:
  title: Tipstaff's HTTP listener
  version: "1"
  description: |
    The routes under /api/v1 are Tipstaff's own, and refuse a field that they do not know: see
    http.md. The others follow Prax's contracts, and ignore one: see prax.md. A null field is an
    absent one. Treat any status but 200, and no answer, as "do not run".
servers:
  - url: http://127.0.0.1:{port}
    variables:
      port: {default: "7460", description: "http.port in the settings"}

paths:
  /api/v1/agent/openSession:
    post:
      operationId: openSession
      summary: Opens a session, and gives its token
      security: [{agent: []}]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Opening"}}}
      responses:
        "200": {$ref: "#/components/responses/Opened"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/agent/resumes:
    post:
      operationId: resumes
      summary: Says what became of parked questions, and waits for one if there is none
      security: [{agent: []}]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Patience"}}}
      responses:
        "200": {$ref: "#/components/responses/Resumes"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/agent/acknowledge:
    post:
      operationId: acknowledge
      summary: Stops a parked question from being given again
      security: [{agent: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Approval"}}}
      responses:
        "200": {$ref: "#/components/responses/Nothing"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/agent/placeholders:
    post:
      operationId: placeholders
      summary: Gives a placeholder for each secret in the agent's policy
      security: [{agent: []}]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Nothing"}}}
      responses:
        "200": {$ref: "#/components/responses/Placeholders"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/describe:
    post:
      operationId: describe
      summary: Says what the session has read
      security: [{session: []}]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Nothing"}}}
      responses:
        "200": {$ref: "#/components/responses/SessionState"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/ask:
    post:
      operationId: ask
      summary: Judges a tool call. Run it only on allow
      security: [{session: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Call"}}}
      responses:
        "200": {$ref: "#/components/responses/Ruling"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/check:
    post:
      operationId: check
      summary: Says how a question stands
      security: [{session: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Approval"}}}
      responses:
        "200": {$ref: "#/components/responses/Progress"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/wait:
    post:
      operationId: wait
      summary: The same, once it is answered or the seconds have passed
      security: [{session: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Wait"}}}
      responses:
        "200": {$ref: "#/components/responses/Progress"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/spend:
    post:
      operationId: spend
      summary: Judges the call again, and spends this approval on it
      security: [{session: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Spend"}}}
      responses:
        "200": {$ref: "#/components/responses/Ruling"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/finish:
    post:
      operationId: finish
      summary: Says that a call which spent an approval has ended
      security: [{session: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Finish"}}}
      responses:
        "200": {$ref: "#/components/responses/Nothing"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/withdraw:
    post:
      operationId: withdraw
      summary: Takes a question back
      security: [{session: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Approval"}}}
      responses:
        "200": {$ref: "#/components/responses/Nothing"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/raiseTaint:
    post:
      operationId: raiseTaint
      summary: Comes before the model is given private data
      security: [{session: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Raise"}}}
      responses:
        "200": {$ref: "#/components/responses/Nothing"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/report:
    post:
      operationId: report
      summary: Comes before the model reads anything from outside
      security: [{session: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
      responses:
        "200": {$ref: "#/components/responses/Content"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/screen:
    post:
      operationId: screen
      summary: Comes before the model's reply is shown
      security: [{session: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
      responses:
        "200": {$ref: "#/components/responses/Screened"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/delegate:
    post:
      operationId: delegate
      summary: Opens a child with this session's taint and budget
      security: [{session: []}]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Nothing"}}}
      responses:
        "200": {$ref: "#/components/responses/Opened"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/beginTask:
    post:
      operationId: beginTask
      summary: Ends the task, with its grants, and begins another
      security: [{session: []}]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Nothing"}}}
      responses:
        "200": {$ref: "#/components/responses/Task"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/close:
    post:
      operationId: close
      summary: Ends the session, and revokes its token
      security: [{session: []}]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Nothing"}}}
      responses:
        "200": {$ref: "#/components/responses/Nothing"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/channel/deliver:
    post:
      operationId: deliver
      summary: Passes a user's message to a session
      security: [{channel: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}
      responses:
        "200": {$ref: "#/components/responses/Content"}
        default: {$ref: "#/components/responses/Error"}

  /healthz:
    get:
      operationId: alive
      summary: Answers while the daemon runs
      security: []
      responses:
        "200": {description: Empty, content: {text/plain: {}}}
  /api/external/approvals:
    post:
      operationId: requestApproval
      summary: Asks a person, or gives the request that is open for this action
      security: [{apiKey: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ApprovalRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/ApprovalStatus"}
        default: {$ref: "#/components/responses/Detail"}
  /api/external/approvals/{id}:
    get:
      operationId: checkApproval
      summary: Says how a request stands
      security: [{apiKey: []}]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/ApprovalStatus"}
        default: {$ref: "#/components/responses/Detail"}
  /api/external/approvals/{id}/consume:
    post:
      operationId: consumeApproval
      summary: Spends it, once, on the same action
      security: [{apiKey: []}]
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ApprovalRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Consumed"}
        "409": {$ref: "#/components/responses/Unusable"}
        default: {$ref: "#/components/responses/Detail"}
  /api/external/browser/control:
    get:
      operationId: browserControl
      summary: Says whether a person has the agent's browser
      security: [{apiKey: []}]
      responses:
        "200": {$ref: "#/components/responses/BrowserControl"}
        default: {$ref: "#/components/responses/Detail"}
  /taint:
    post:
      operationId: raiseGateTaint
      summary: Taints the whole agent. Nobody can lower it
      security: [{taint: []}, {agent: []}, {person: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TaintRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Tainted"}
        default: {$ref: "#/components/responses/Error"}
  /status:
    get:
      operationId: gateStatus
      summary: Gives the agent's taint, and counts its held traffic
      security: [{person: []}]
      responses:
        "200": {$ref: "#/components/responses/GateStatus"}
        default: {$ref: "#/components/responses/Error"}
  /pending:
    get:
      operationId: listPending
      summary: Lists the questions about its traffic
      security: [{person: []}]
      responses:
        "200": {$ref: "#/components/responses/PendingList"}
        default: {$ref: "#/components/responses/Error"}
  /pending/{id}:
    post:
      operationId: answerPending
      summary: Answers one of them, once
      security: [{person: []}]
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PendingAnswer"}}}
      responses:
        "200": {$ref: "#/components/responses/Answered"}
        "404": {$ref: "#/components/responses/Answered"}
        default: {$ref: "#/components/responses/Error"}
  /openai/{path}:
    post:
      operationId: openai
      summary: Any method. Sent through the gate to the provider, with its key
      security: [{agent: []}, {apiKey: []}]
      parameters:
        - $ref: "#/components/parameters/rest"
      requestBody:
        content: {"*/*": {}}
      responses:
        default: {$ref: "#/components/responses/Relayed"}
  /anthropic/{path}:
    post:
      operationId: anthropic
      summary: Any method. Sent through the gate to the provider, with its key
      security: [{agent: []}, {apiKey: []}]
      parameters:
        - $ref: "#/components/parameters/rest"
      requestBody:
        content: {"*/*": {}}
      responses:
        default: {$ref: "#/components/responses/Relayed"}
  /api/external/{path}:
    post:
      operationId: teamwork
      summary: Any method. Sent through the gate to TeamWork, unless it is about approvals
      security: [{apiKey: []}]
      parameters:
        - $ref: "#/components/parameters/rest"
      requestBody:
        content: {"*/*": {}}
      responses:
        default: {$ref: "#/components/responses/Relayed"}
  /v1/health:
    get:
      operationId: sandboxHealth
      summary: Says whether the sandbox has a workspace to work in
      security: [{agent: []}]
      responses:
        "200": {$ref: "#/components/responses/Health"}
        default: {$ref: "#/components/responses/Detail"}
  /v1/capabilities:
    get:
      operationId: sandboxCapabilities
      summary: Says what these routes can do
      security: [{agent: []}]
      responses:
        "200": {$ref: "#/components/responses/Capabilities"}
        default: {$ref: "#/components/responses/Detail"}
  /v1/runtime-mode:
    get:
      operationId: runtimeMode
      summary: Describes the sandbox
      security: [{agent: []}]
      responses:
        "200": {$ref: "#/components/responses/Mode"}
        default: {$ref: "#/components/responses/Detail"}
  /v1/shell:
    post:
      operationId: shell
      summary: Runs a line with sh
      security: [{agent: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ShellRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/ShellResult"}
        default: {$ref: "#/components/responses/Detail"}
  /v1/exec:
    post:
      operationId: exec
      summary: Runs a program
      security: [{agent: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ExecRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/ExecResult"}
        default: {$ref: "#/components/responses/Detail"}
  /v1/packages:
    post:
      operationId: installPackage
      summary: Always gives an error, since the system folders are read-only
      security: [{agent: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PackageRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Error"}
        default: {$ref: "#/components/responses/Detail"}
  /v1/rebuild:
    post:
      operationId: rebuild
      summary: Always 403
      security: [{agent: []}]
      responses:
        default: {$ref: "#/components/responses/Detail"}
  /v1/files/list:
    get:
      operationId: listFiles
      summary: Lists a folder of a user's
      security: [{agent: []}]
      parameters:
        - $ref: "#/components/parameters/user"
        - $ref: "#/components/parameters/path"
        - {name: recursive, in: query, schema: {type: boolean, default: false}}
      responses:
        "200": {$ref: "#/components/responses/Listing"}
        default: {$ref: "#/components/responses/Detail"}
  /v1/files/read:
    get:
      operationId: readFile
      summary: Reads a file. 413 if it is larger than max_bytes
      security: [{agent: []}]
      parameters:
        - $ref: "#/components/parameters/user"
        - $ref: "#/components/parameters/path"
        - {name: max_bytes, in: query, schema: {type: integer, minimum: 0, default: 10000000}}
      responses:
        "200": {description: Its bytes, content: {application/octet-stream: {}}}
        default: {$ref: "#/components/responses/Detail"}
  /v1/files/write:
    put:
      operationId: writeFile
      summary: Replaces a file, and makes its folders
      security: [{agent: []}]
      parameters:
        - $ref: "#/components/parameters/user"
        - $ref: "#/components/parameters/path"
      requestBody:
        content: {"application/octet-stream": {}}
      responses:
        "200": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Detail"}
  /v1/files/grep:
    post:
      operationId: grepFiles
      summary: Finds the files with a text in them, in any letter case
      security: [{agent: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/GrepRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/GrepResults"}
        default: {$ref: "#/components/responses/Detail"}
  /v1/files/pull_tar:
    get:
      operationId: pullTar
      summary: Packs a folder
      security: [{agent: []}]
      parameters:
        - $ref: "#/components/parameters/user"
        - $ref: "#/components/parameters/path"
      responses:
        "200": {description: The archive, content: {application/x-tar: {}}}
        default: {$ref: "#/components/responses/Detail"}
  /v1/files/push_tar:
    put:
      operationId: pushTar
      summary: Unpacks an archive into a folder
      security: [{agent: []}]
      parameters:
        - $ref: "#/components/parameters/user"
        - $ref: "#/components/parameters/path"
      requestBody:
        content: {"application/x-tar": {}}
      responses:
        "200": {$ref: "#/components/responses/Extracted"}
        default: {$ref: "#/components/responses/Detail"}

components:
  securitySchemes:
    agent: {type: http, scheme: bearer, description: From `tipstaff agent add`}
    session: {type: http, scheme: bearer, description: From openSession or delegate}
    channel: {type: http, scheme: bearer, description: From `tipstaff token channel`}
    taint: {type: http, scheme: bearer, description: From `tipstaff token taint`}
    person: {type: http, scheme: bearer, description: The Person key}
    apiKey: {type: apiKey, in: header, name: X-API-Key, description: The agent's token}

  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    rest: {name: path, in: path, required: true, description: May have slashes, schema: {type: string}}
    user: {name: user_id, in: query, required: true, schema: {type: string}}
    path: {name: path, in: query, description: From the user's folder, schema: {type: string}}

  responses:
    Relayed:
      description: What the other server said, as it comes, or the gate's or the listener's refusal
      content: {"*/*": {}}
    Error:
      description: 400 for a bad body, 401 for no valid token, 403 for another role, 404, 409, 413, 429, or 503 when nothing can be decided
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Detail:
      description: The same statuses, with 422 for a bad body
      content: {application/json: {schema: {$ref: "#/components/schemas/Detail"}}}
    Opened:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Opened"}}}
    Resumes:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Resumes"}}}
    Nothing:
      description: Done
      content: {application/json: {schema: {$ref: "#/components/schemas/Nothing"}}}
    Placeholders:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Placeholders"}}}
    SessionState:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/SessionState"}}}
    Ruling:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Ruling"}}}
    Progress:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Progress"}}}
    Content:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Content"}}}
    Screened:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Screened"}}}
    Task:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Task"}}}
    ApprovalStatus:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/ApprovalStatus"}}}
    Consumed:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Consumed"}}}
    Unusable:
      description: It cannot be spent on this
      content: {application/json: {schema: {$ref: "#/components/schemas/Unusable"}}}
    BrowserControl:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/BrowserControl"}}}
    Tainted:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Tainted"}}}
    GateStatus:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/GateStatus"}}}
    PendingList:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/PendingList"}}}
    Answered:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Answered"}}}
    Health:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
    Capabilities:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Capabilities"}}}
    Mode:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Mode"}}}
    ShellResult:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/ShellResult"}}}
    ExecResult:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/ExecResult"}}}
    Listing:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Listing"}}}
    Written:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Written"}}}
    GrepResults:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/GrepResults"}}}
    Extracted:
      description: The result
      content: {application/json: {schema: {$ref: "#/components/schemas/Extracted"}}}

  schemas:
    Error:
      type: object
      additionalProperties: false
      required: [error]
      properties:
        error: {type: string}
    Detail:
      type: object
      additionalProperties: false
      required: [detail]
      properties:
        detail: {type: string}
    Nothing:
      type: object
      additionalProperties: false
    Opening:
      type: object
      additionalProperties: false
      properties:
        unattended: {type: boolean, description: "Its questions park at once"}
        resumes: {type: string, description: "The approved parked question whose task it continues"}
    Opened:
      type: object
      additionalProperties: false
      required: [id, token]
      properties:
        id: {type: string}
        token: {type: string}
    Patience:
      type: object
      additionalProperties: false
      properties:
        seconds: {type: number, minimum: 0, description: "A minute at most"}
    Resumes:
      type: object
      additionalProperties: false
      required: [resumes]
      properties:
        resumes: {type: array, items: {$ref: "#/components/schemas/Resume"}}
    Resume:
      type: object
      additionalProperties: false
      required: [approval, outcome, tool, argumentsJson, explanation]
      properties:
        approval: {type: string}
        outcome: {enum: [resume, denied, expired, tooManyResumes]}
        tool: {type: [string, "null"]}
        argumentsJson: {type: [string, "null"], description: "Of a call that is to be resumed"}
        explanation: {type: string}
    Approval:
      type: object
      additionalProperties: false
      required: [approval]
      properties:
        approval: {type: string}
    Wait:
      type: object
      additionalProperties: false
      required: [approval]
      properties:
        approval: {type: string}
        seconds: {type: number, minimum: 0, description: "15 unless given, and a minute at most"}
    Placeholders:
      type: object
      additionalProperties: false
      required: [placeholders]
      properties:
        placeholders: {type: object, additionalProperties: {type: string}}
    SessionState:
      type: object
      additionalProperties: false
      required: [id, agent, task, taint, untrusted, externalTokens, totalTokens, unattended, parent]
      properties:
        id: {type: string}
        agent: {type: string}
        task: {type: string}
        taint: {type: [string, "null"], description: "Why it may hold private data"}
        untrusted: {type: [string, "null"], description: "How it met untrusted content"}
        externalTokens: {type: integer}
        totalTokens: {type: integer}
        unattended: {type: boolean}
        parent: {type: [string, "null"]}
    Call:
      type: object
      additionalProperties: false
      required: [tool]
      properties:
        tool: {type: string}
        arguments: {type: object}
        traits: {$ref: "#/components/schemas/Traits"}
        note: {type: string, description: "Shown to the person as the agent's words"}
    Spend:
      type: object
      additionalProperties: false
      required: [approval, tool]
      properties:
        approval: {type: string}
        tool: {type: string}
        arguments: {type: object}
        traits: {$ref: "#/components/schemas/Traits"}
        note: {type: string, description: "Shown to the person as the agent's words"}
    Traits:
      description: They add to what the policy says of the tool, and never take from it
      type: array
      items: {enum: [highRisk, readsPrivate, readsUntrusted, sink, floor]}
    Ruling:
      type: object
      additionalProperties: false
      required: [outcome, reason, attempt, approval, deadline, explanation]
      properties:
        outcome: {enum: [allow, deny, ask]}
        reason: {type: string, description: "A Reason of schemas/terms.capnp"}
        attempt: {type: string}
        approval: {type: [string, "null"]}
        deadline: {type: [string, "null"], format: date-time}
        explanation: {type: string}
    Progress:
      type: object
      additionalProperties: false
      required: [status, deadline]
      properties:
        status: {enum: [pending, approved, granted, spent, denied, expired, withdrawn]}
        deadline: {type: [string, "null"], format: date-time}
    Finish:
      type: object
      additionalProperties: false
      required: [attempt]
      properties:
        attempt: {type: string}
        failure: {type: string}
    Raise:
      type: object
      additionalProperties: false
      required: [cause]
      properties:
        cause: {type: string, description: "Completes 'the session ...'"}
    Report:
      type: object
      additionalProperties: false
      required: [source, text]
      properties:
        source: {type: string}
        text: {type: string}
    Content:
      type: object
      additionalProperties: false
      required: [text, trust, scan]
      properties:
        text: {type: string, description: "What the model is to read"}
        trust: {enum: [external, user, system]}
        scan: {enum: [pass, flag, block]}
    Reply:
      type: object
      additionalProperties: false
      required: [reply]
      properties:
        reply: {type: string}
    Screened:
      type: object
      additionalProperties: false
      required: [text, leaked, scan]
      properties:
        text: {type: string, description: "What may be shown"}
        leaked: {type: boolean}
        scan: {enum: [pass, flag, block]}
    Task:
      type: object
      additionalProperties: false
      required: [task]
      properties:
        task: {type: string}
    Message:
      type: object
      additionalProperties: false
      required: [session, source, trust, text]
      properties:
        session: {type: string}
        source: {type: string}
        trust: {enum: [external, user, system]}
        text: {type: string}

    ApprovalRequest:
      type: object
      required: [capability]
      properties:
        capability: {type: string, minLength: 1, maxLength: 64}
        project_id: {type: [string, "null"]}
        payload: {type: [object, "null"]}
        reason: {type: [string, "null"]}
        expires_in_seconds: {type: [number, "null"], minimum: 0}
    ApprovalStatus:
      type: object
      additionalProperties: false
      required: [approval_id, status, decided_by, note, expired, expires_at]
      properties:
        approval_id: {type: string}
        status: {enum: [pending, approved, rejected, consumed]}
        decided_by: {type: [string, "null"], description: "person, tipstaff or grant:ID"}
        note: {type: [string, "null"]}
        expired: {type: boolean}
        expires_at: {type: [string, "null"], description: "ISO 8601 in UTC, with no zone"}
    Consumed:
      type: object
      additionalProperties: false
      required: [approval_id, status]
      properties:
        approval_id: {type: string}
        status: {const: consumed}
    Unusable:
      type: object
      additionalProperties: false
      required: [detail]
      properties:
        detail: {$ref: "#/components/schemas/Objection"}
    Objection:
      type: object
      additionalProperties: false
      required: [error, reason]
      properties:
        error: {const: approval_unusable}
        reason: {type: string}
    BrowserControl:
      type: object
      additionalProperties: false
      required: [user_in_control, held, held_for_seconds, seconds_since_user_input, active_window_seconds]
      properties:
        user_in_control: {type: boolean}
        held: {type: boolean}
        held_for_seconds: {type: [number, "null"]}
        seconds_since_user_input: {type: [number, "null"]}
        active_window_seconds: {type: number}
    TaintRequest:
      type: object
      required: [tainted]
      properties:
        tainted: {type: boolean, description: "false is refused"}
        reason: {type: [string, "null"]}
        ttl: {type: [number, "null"], minimum: 0, description: "Seconds; a day at most"}
    Tainted:
      type: object
      additionalProperties: false
      required: [tainted]
      properties:
        tainted: {const: true}
    GateStatus:
      type: object
      additionalProperties: false
      required: [tainted, taint_reason, pending]
      properties:
        tainted: {type: boolean}
        taint_reason: {type: string}
        pending: {type: integer}
    PendingList:
      type: object
      additionalProperties: false
      required: [pending]
      properties:
        pending: {type: array, items: {$ref: "#/components/schemas/Pending"}}
    Pending:
      type: object
      additionalProperties: false
      required: [id, host, port, method, path, tainted, age_seconds, expires_in_seconds]
      properties:
        id: {type: string}
        host: {type: string}
        port: {type: integer}
        method: {type: [string, "null"]}
        path: {type: [string, "null"]}
        tainted: {type: boolean}
        age_seconds: {type: number}
        expires_in_seconds: {type: number}
    PendingAnswer:
      type: object
      required: [allow]
      properties:
        allow: {type: boolean}
        by: {type: [string, "null"]}
    Answered:
      type: object
      additionalProperties: false
      required: [answered]
      properties:
        answered: {type: boolean}
    Health:
      type: object
      additionalProperties: false
      required: [status, sandbox]
      properties:
        status: {enum: [ok, sandbox-unreachable]}
        sandbox: {type: boolean}
    Capabilities:
      type: object
      additionalProperties: false
      required: [persistent, shell, install, rebuild, desktop, browser_cdp, file_api, remote]
      properties:
        persistent: {type: boolean}
        shell: {type: boolean}
        install: {type: boolean}
        rebuild: {type: boolean}
        desktop: {type: boolean}
        browser_cdp: {type: boolean}
        file_api: {type: boolean}
        remote: {type: boolean}
    Mode:
      type: object
      additionalProperties: false
      required: [mode]
      properties:
        mode: {type: string}
    ShellRequest:
      type: object
      required: [command]
      properties:
        command: {type: string}
        timeout: {type: number, minimum: 0, default: 60}
    ShellResult:
      oneOf: [{$ref: "#/components/schemas/ShellOutput"}, {$ref: "#/components/schemas/ShellFailure"}]
    ShellOutput:
      type: object
      additionalProperties: false
      required: [stdout, stderr, exit_code]
      properties:
        stdout: {type: string}
        stderr: {type: string}
        exit_code: {type: integer}
    ShellFailure:
      type: object
      additionalProperties: false
      required: [error, exit_code]
      properties:
        error: {type: string}
        exit_code: {const: -1}
    ExecRequest:
      type: object
      required: [cmd]
      properties:
        cmd: {type: array, minItems: 1, items: {type: string}}
        cwd: {type: [string, "null"]}
        env: {type: [object, "null"], additionalProperties: {type: string}}
        timeout: {type: number, minimum: 0, default: 300}
    ExecResult:
      type: object
      additionalProperties: false
      required: [args, returncode, stdout, stderr]
      properties:
        args: {type: array, items: {type: string}}
        returncode: {type: integer, description: "124 at the deadline, and 125 when Tipstaff refused"}
        stdout: {type: string}
        stderr: {type: string}
    PackageRequest:
      type: object
      required: [package_name]
      properties:
        package_name: {type: string}
    Listing:
      type: object
      additionalProperties: false
      required: [root, entries]
      properties:
        root: {type: string}
        entries: {type: array, items: {$ref: "#/components/schemas/Entry"}}
    Entry:
      type: object
      additionalProperties: false
      required: [path, type, size, mtime]
      properties:
        path: {type: string}
        type: {enum: [file, dir]}
        size: {type: integer}
        mtime: {type: number}
    Written:
      type: object
      additionalProperties: false
      required: [path, bytes]
      properties:
        path: {type: string}
        bytes: {type: integer}
    GrepRequest:
      type: object
      required: [user_id, query]
      properties:
        user_id: {type: string}
        query: {type: string}
        path: {type: string}
        include: {type: string, default: "*"}
        max_count: {type: integer, minimum: 0, default: 200}
    GrepResults:
      type: object
      additionalProperties: false
      required: [results]
      properties:
        results: {type: array, items: {$ref: "#/components/schemas/Found"}}
    Found:
      type: object
      additionalProperties: false
      required: [path, session_id, snippet]
      properties:
        path: {type: string}
        session_id: {type: string, description: "The name of the file's folder"}
        snippet: {type: string}
    Extracted:
      type: object
      additionalProperties: false
      required: [extracted]
      properties:
        extracted: {type: integer}
