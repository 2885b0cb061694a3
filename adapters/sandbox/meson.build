# Also compiled into the static `tipstaff-init`.
sandbox_channel_source = files('channel.cpp')

sandbox_dep = declare_dependency(
  link_with: static_library(
    'sandbox',
    sandbox_channel_source,
    'bubblewrap.cpp',
    'container_plan.cpp',
    'docker.cpp',
    'control_group.cpp',
    'environment.cpp',
    'file_version.cpp',
    'git_files.cpp',
    'git_guard.cpp',
    'git_sweep.cpp',
    'host_ports.cpp',
    'java_keystore.cpp',
    'mount_plan.cpp',
    'namespaces.cpp',
    'place.cpp',
    'policy_plan.cpp',
    'private_home.cpp',
    'process.cpp',
    'providers.cpp',
    'publisher.cpp',
    'sandbox.cpp',
    'skill_tools.cpp',
    'spec.cpp',
    'subprocess.cpp',
    'survey.cpp',
    'toolchains.cpp',
    'trust.cpp',
    dependencies: os_dep,
    # Small files that share their headers build several times faster as one.
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: [os_dep, threads_dep],
)

# The sandboxes that the daemon runs.
daemon_sandboxes_dep = declare_dependency(
  link_with: static_library(
    'daemon-sandboxes',
    'berth.cpp',
    'daemon_sandboxes.cpp',
    'job_line.cpp',
    'job_plan.cpp',
    'job_skills.cpp',
    'job_streams.cpp',
    'mount_points.cpp',
    'policy_mounts.cpp',
    dependencies: sandbox_dep,
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: sandbox_dep,
)

subdir('files')
