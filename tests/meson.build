cmocka = dependency('cmocka', required: false)
cmocka_options = {'protocol': 'tap', 'env': {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, 'timeout': 300}

if cmocka.found()
  subdir('unit')
else
  warning('cmocka was not found, so the unit tests are left out')
endif
subdir('doubles')
subdir('fuzz')
play = executable('play', 'tui/play.c', 'tui/random_keys.c', dependencies: ui)
subdir('bench')

# Reports itself as skipped where pytest is missing.
test(
  'pytest',
  find_program('run_pytest.sh'),
  env: {'DLPERF_BUILD': meson.project_build_root()},
  workdir: meson.project_source_root(),
  is_parallel: false,
  timeout: 3600,
)
