# Every program is declared here, so that they end up side by side and can find each other.

cli11_dep = dependency('CLI11', include_type: 'system')
command_line_dep = declare_dependency(
  link_with: static_library(
    'command-line',
    'cli/command.cpp',
    'cli/description.cpp',
    'cli/usage.cpp',
    dependencies: [cli11_dep, kernel_dep],
    override_options: ['unity=on'],
  ),
  dependencies: [cli11_dep, kernel_dep],
)

# `tipstaff` starts often, so it links neither RocksDB nor CAF.
cli_sources = files(
  'cli/access.cpp',
  'cli/browser.cpp',
  'cli/chromium.cpp',
  'cli/consent.cpp',
  'cli/console.cpp',
  'cli/demo/child.cpp',
  'cli/demo/origin.cpp',
  'cli/demo/stage.cpp',
  'cli/demo/tour.cpp',
  'cli/hook.cpp',
  'cli/main.cpp',
  'cli/mcp.cpp',
  'cli/mcp_server.cpp',
  'cli/monitor.cpp',
  'cli/output.cpp',
  'cli/doctor.cpp',
  'cli/exec.cpp',
  'cli/exec_relay.cpp',
  'cli/exec_signals.cpp',
  'cli/own_session.cpp',
  'cli/package_sources.cpp',
  'cli/plugin.cpp',
  'cli/policy.cpp',
  'cli/policy_apply.cpp',
  'cli/policy_file.cpp',
  'cli/policy_history.cpp',
  'cli/policy_import.cpp',
  'cli/policy_init.cpp',
  'cli/policy_learn.cpp',
  'cli/side_programs.cpp',
  'cli/private_files.cpp',
  'cli/question_text.cpp',
  'cli/roster.cpp',
  'cli/watch.cpp',
  'cli/workspace_agent.cpp',
  'cli/run.cpp',
  'cli/run_again.cpp',
  'cli/run_attachment.cpp',
  'cli/run_foreground.cpp',
  'cli/run_gateway.cpp',
  'cli/run_notices.cpp',
  'cli/run_request.cpp',
  'cli/run_skills.cpp',
  'cli/run_spec.cpp',
  'cli/run_streams.cpp',
  'cli/run_summary.cpp',
  'cli/run_terminal.cpp',
  'daemon/settings.cpp',
  'cli/secret.cpp',
  'cli/secret_value.cpp',
  'cli/credential.cpp',
  'cli/session_gate.cpp',
)

# Binding Cap'n Proto's shared libraries would be a third of the command's start. Its archives come
# first, where the distribution has them, so the shared ones are not needed.
capnp_archives = []
foreach name : ['capnp-rpc', 'capnp', 'kj-async', 'kj']
  capnp_archives += cxx.find_library(name, static: true, required: false)
endforeach

cli_libraries = [
  capnp_archives,
  command_line_dep,
  console_options_dep,
  hook_dep,
  mcp_dep,
  import_dep,
  os_dep,
  parent_dep,
  plugin_dep,
  prax_options_dep,
  render_dep,
  rpc_client_dep,
  sandbox_dep,
  skill_files_dep,
  threads_dep,
]
tipstaff = executable('tipstaff', cli_sources, dependencies: cli_libraries, install: true)
programs = [tipstaff]

programs += executable(
  'tipstaff-mcp-relay',
  'relay/main.cpp',
  mcp_relay_sources,
  dependencies: mcp_relay_libraries,
  override_options: ['unity=on'],
  install: true,
)

seccomp_filter = custom_target(
  output: 'seccomp_filter.inc',
  command: executable(
    'seccomp-rules',
    'init/seccomp_rules.cpp',
    dependencies: dependency('libseccomp', version: '>=2.5'),
    cpp_args: '-fno-sanitize=all',
    link_args: '-fno-sanitize=all',
  ),
  capture: true,
)

# Static, so that it runs in any root file system. Sanitizers need shared libraries.
programs += executable(
  'tipstaff-init',
  'init/command.cpp',
  'init/contain.cpp',
  'init/descendants.cpp',
  'init/enclose.cpp',
  'init/limit_watch.cpp',
  'init/main.cpp',
  'init/supervise.cpp',
  sandbox_channel_source,
  seccomp_filter,
  include_directories: root,
  cpp_args: '-fno-sanitize=all',
  link_args: ['-static', '-fno-sanitize=all'],
  override_options: ['unity=on', 'unity_size=32'],
  install: true,
)

programs += executable(
  'tipstaff-docker',
  'docker/berth.cpp',
  'docker/keeper.cpp',
  'docker/main.cpp',
  'docker/order.cpp',
  'docker/spare.cpp',
  'docker/sweep.cpp',
  dependencies: [docker_dep, sandbox_dep],
  override_options: ['unity=on', 'unity_size=32'],
  install: true,
)

programs += executable(
  'tipstaff-replay',
  'cli/policy_file.cpp',
  'daemon/settings.cpp',
  'replay/console.cpp',
  'replay/copies.cpp',
  'replay/erase.cpp',
  'replay/main.cpp',
  'replay/review.cpp',
  'replay/verify.cpp',
  dependencies: [command_line_dep, console_options_dep, parent_dep, prax_options_dep, replay_dep],
  install: true,
)

programs += executable(
  'tipstaff-skill',
  'cli/access.cpp',
  'cli/output.cpp',
  'cli/workspace_agent.cpp',
  'skill/main.cpp',
  'skill/reports.cpp',
  'skill/scan.cpp',
  'skill/screening.cpp',
  'skill/sync.cpp',
  'daemon/settings.cpp',
  dependencies: [
    command_line_dep,
    console_options_dep,
    parent_dep,
    prax_options_dep,
    render_dep,
    rpc_client_dep,
    skill_dep,
    skill_files_dep,
  ],
  override_options: ['unity=on', 'unity_size=32'],
  install: true,
)

programs += executable(
  'tipstaff-screen',
  'cli/own_session.cpp',
  'screen/evaluation.cpp',
  'screen/main.cpp',
  dependencies: [command_line_dep, render_dep, rpc_client_dep, scan_dep, screen_dep, skill_dep],
  override_options: ['unity=on', 'unity_size=32'],
  install: true,
)

executable(
  'log-steps',
  'benchmarks/log_steps.cpp',
  'benchmarks/log_workload.cpp',
  dependencies: [replay_dep, rocksdb_dep],
  build_by_default: false,
)

tipstaffd = executable(
  'tipstaffd',
  'daemon/children.cpp',
  'daemon/daemon.cpp',
  'daemon/installer.cpp',
  'daemon/main.cpp',
  'daemon/notifier.cpp',
  'daemon/orphans.cpp',
  'daemon/parent_environment.cpp',
  'daemon/person_secret.cpp',
  'daemon/process.cpp',
  'daemon/rerunner.cpp',
  'daemon/settings.cpp',
  dependencies: [
    actors_dep,
    browser_dep,
    command_line_dep,
    console_dep,
    daemon_sandboxes_dep,
    skill_files_dep,
    http_dep,
    metrics_dep,
    prax_dep,
    plugin_dep,
    rpc_server_dep,
    sandbox_dep,
    sandbox_files_dep,
    screen_dep,
    store_dep,
    vault_dep,
  ],
  install: true,
)
programs += tipstaffd

subdir('packaging')

executable(
  'tipstaff-example-harness',
  'examples/harness.cpp',
  dependencies: [boost_json_dep, client_dep, fmt_dep],
  build_by_default: get_option('tests'),
)

executable(
  'bench-verdicts',
  'benchmarks/verdicts.cpp',
  dependencies: kernel_dep,
  build_by_default: get_option('tests'),
)

executable(
  'bench-calls',
  'benchmarks/calls.cpp',
  dependencies: [cli11_dep, rpc_client_dep],
  build_by_default: get_option('tests'),
)

executable(
  'bench-engine-exec',
  'benchmarks/engine_exec.cpp',
  dependencies: docker_dep,
  build_by_default: get_option('tests'),
)

executable(
  'bench-load',
  'benchmarks/load.cpp',
  dependencies: [cli11_dep, os_dep, fmt_dep, ssl_dep],
  build_by_default: false,
)
