# yaml-language-server: $schema=../../schemas/bench-plan.schema.json
# Which step of the set-up grows with the model? Run it from the repository's root.
command: [build/examples/fusion-cpu, "{variant}", "{channels}"]
matrix:
  variant: [fused, unfused]
  channels: [1, 16, 128]
phases: [load_weights, load_input, set_memory]
iterations: 3
repeats: 3
