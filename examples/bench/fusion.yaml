# yaml-language-server: $schema=../../schemas/bench-plan.schema.json
# Convolution, bias and ReLU as three passes and as one. Run it from the repository's root.
command: [build/examples/fusion-cpu, "{config}"]
configurations:
  - name: unfused
  - name: fused
baseline: unfused
measure: range:conv_bias_relu
iterations: 50
repeats: 5
