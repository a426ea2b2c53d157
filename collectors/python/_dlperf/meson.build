foreach module : [
  '__init__',
  'backward',
  'dynamo',
  'imports',
  'layers',
  'modules',
  'onnx_model',
  'onnx_runtime',
  'operators',
  'patching',
  'pytorch',
  'spool',
  'steps',
  'threads',
  'wrappers',
]
  configure_file(
    input: module + '.py',
    output: module + '.py',
    copy: true,
    install_dir: collector_folder / 'python/_dlperf',
  )
endforeach
