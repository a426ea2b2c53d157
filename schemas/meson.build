embed = find_program('embed.py')
embedded_schemas = []
foreach symbol, file : {'built_in_rules': 'rules.yaml', 'profile_schema': 'profile.sql'}
  embedded_schemas += custom_target(
    input: file,
    output: symbol + '.c',
    command: [embed, symbol, '@INPUT@', '@OUTPUT@'],
  )
endforeach

install_data('bench-plan.schema.json', install_dir: get_option('datadir') / 'dlperf-tui')
